//! The tree that desugaring gives. Only what contains a yield has structure here; the rest stays
//! as the user wrote it.

use proc_macro2::Span;
use syn::{Expr, Item, Lifetime, Pat, Stmt};

/// A scope.
pub type List = Vec<Node>;

pub struct Node {
    pub kind: Kind,
    pub span: Span,
    /// Filled in by `resolve`: the numbers of the uses inside it.
    pub uses: std::ops::Range<usize>,
}

pub enum Kind {
    /// Has no yield. It jumps out only by `return`, or by a `break` to a `Block`, with no value.
    Plain {
        statement: Stmt,
        is_generated: bool,
        /// Filled in by `resolve`, for a `let`.
        binding: Option<usize>,
    },
    /// A `use` or a `macro_rules!`, which each piece of its scope repeats.
    Item(Item),
    /// The next node finds what the yield gave under the name [`RESUMED`].
    Suspend(Suspension, Expr),
    Block(Option<Lifetime>, List),
    Loop(List),
    If(Expr, List, List),
    Match(Expr, Vec<Arm>),
}

pub struct Arm {
    /// With its guard.
    pub pattern: Pat,
    pub body: List,
    pub is_generated: bool,
    /// Where it ends, which is where rustc suggests another arm.
    pub end: Span,
    /// Filled in by `resolve`.
    pub binding: Option<usize>,
}

#[derive(Clone, Copy)]
pub struct Suspension {
    /// `yield_from_!`.
    pub delegates: bool,
    /// It is inside `try_!`, so it gives a `Result`.
    pub is_caught: bool,
    /// How many `with_!` are open.
    pub scopes: usize,
    pub span: Span,
    /// With what is between them.
    pub brackets: Span,
}

pub const RESUMED: &str = "__resumed";

/// Starts the name of a temporary that is thought to borrow, or to be consumed.
pub const TRANSIENT: &str = "__transient";

/// Starts the name of the iterator of a `for`.
pub const ITERATOR: &str = "__iterator";

impl Node {
    pub fn new(span: Span, kind: Kind) -> Self {
        Self {
            kind,
            span,
            uses: 0..0,
        }
    }
}

impl Kind {
    /// The scopes directly inside it.
    pub fn lists(&self) -> Vec<&List> {
        match self {
            Self::Block(_, list) | Self::Loop(list) => vec![list],
            Self::If(_, then, otherwise) => vec![then, otherwise],
            Self::Match(_, arms) => arms.iter().map(|arm| &arm.body).collect(),
            Self::Plain { .. } | Self::Item(_) | Self::Suspend(..) => Vec::new(),
        }
    }

    /// What it declares in the scope around it.
    pub fn binding(&self) -> Option<usize> {
        match self {
            Self::Plain { binding, .. } => *binding,
            _ => None,
        }
    }
}
