//! Cuts the tree into segments, and finds how control flows through them.
//!
//! A segment is the code that one state of the machine runs. It starts at the top of the function,
//! after a yield, or where several segments meet, and it takes in all the code that it alone
//! reaches. So a borrow that crosses no yield stays inside one segment.

mod entries;
pub mod flow;
mod segments;

use proc_macro2::Span;
use syn::Stmt;

pub use self::flow::flow;
use crate::desugar::tree::{List, Suspension};
use crate::resolve::locals::Locals;

pub struct Segment {
    pub entry: Entry,
    pub span: Span,
    /// The locals in scope at its entry, in the order of their declaration.
    pub scope: Vec<usize>,
    /// The same, grouped as the `Restore` markers of the body number them.
    pub restores: Vec<Restore>,
    /// Ordinary Rust with markers. An `Exit` has the number of the segment that it leads to.
    pub body: Vec<Stmt>,
}

impl Segment {
    pub fn has_in_scope(&self, local: usize) -> bool {
        self.scope.binary_search(&local).is_ok()
    }
}

#[derive(Clone, Copy)]
pub enum Entry {
    Start,
    Resume(Suspension),
    Join,
}

pub struct Restore {
    pub locals: Vec<usize>,
    /// The segment may run past the end of their scope.
    pub ends: bool,
}

/// The segments, in the order of the source, which is the order that type inference needs.
pub fn cut(tree: &List, locals: &Locals, start: Span) -> Vec<Segment> {
    let entries = entries::find(tree, locals, start);
    (0..entries.all.len())
        .map(|number| segments::build(&entries, locals, number))
        .collect()
}
