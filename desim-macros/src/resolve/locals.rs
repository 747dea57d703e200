//! What is known of each local, and of each use of one.

use proc_macro2::{Ident, Span};
use syn::token::Mut;

use crate::desugar::tree::ITERATOR;

#[derive(Default)]
pub struct Locals {
    /// In the order of their declaration, parameters first.
    pub all: Vec<Local>,
    /// The first is that of the parameters.
    pub bindings: Vec<Binding>,
    pub uses: Vec<Use>,
}

#[expect(clippy::struct_excessive_bools, reason = "they are independent facts")]
pub struct Local {
    pub name: Ident,
    pub mutability: Option<Mut>,
    /// Its scope has been taken apart. The others are numbered only because they shadow.
    pub is_tracked: bool,
    /// It is named somewhere, if only in its arm's guard.
    pub is_mentioned: bool,
    pub is_parameter: bool,
    /// Declared without a value.
    pub is_deferred: bool,
    pub is_annotated: bool,
    /// A later local of the same name hides it.
    pub is_shadowed: bool,
    /// Its declaration shows that it is `Copy`.
    pub is_copy: bool,
    /// Its type may be left for later code to settle.
    pub is_vague: bool,
    pub origin: Origin,
    /// The locals that it certainly borrows, and that are therefore in use as long as it is.
    pub lenders: Vec<usize>,
}

#[derive(Clone, Copy, Default)]
pub enum Origin {
    #[default]
    Other,
    Timeout,
    /// A parameter that seems to be one of our handles, and is not `mut`.
    Handle,
    Closure {
        is_move: bool,
        /// It owns only what it gives away, so a call leaves nothing of it to drop.
        is_spent_by_call: bool,
        /// Where it starts, if it certainly captures something by reference.
        borrow: Option<Span>,
    },
    /// Probably a borrow. The use is the [`UseKind::Loan`] that checks it, if there is one.
    Lent(Option<usize>),
}

/// The locals of one pattern.
#[derive(Default)]
pub struct Binding {
    pub locals: Vec<usize>,
    /// The names that were taken for constants.
    pub constants: Vec<Ident>,
}

pub struct Use {
    /// What the marker has replaced.
    pub name: Ident,
    pub local: Option<usize>,
    /// Locals that are used here without being named.
    pub lenders: Vec<usize>,
    pub kind: UseKind,
    pub may_write: bool,
    pub path: Fields,
}

/// The fields that lead from a local to the place that is used, as far as there are only fields.
#[derive(Clone, Default)]
pub struct Fields {
    pub fields: Vec<String>,
    /// No index or dereference follows them.
    pub is_only_fields: bool,
}

#[derive(Clone, PartialEq, Eq)]
pub enum UseKind {
    /// Leaves the local where it is. If that is a wrong guess, rustc refuses the result.
    Borrow,
    /// As `Borrow`, among the tokens of an unknown macro.
    Opaque,
    /// Assigns to a field, which may have been moved out.
    Overwrite,
    /// A borrow by a format string, which has been given a named argument to hold the marker.
    Formatted,
    Assign,
    /// Undoes a [`Marker::Lift`](crate::syntax::marker::Marker::Lift).
    Refill,
    /// Passes the whole local by value.
    Move,
    /// Passes a field, or what it points to, by value.
    Read,
    Receiver,
    /// The `..base` of a struct expression.
    Update,
    /// A borrow, followed in some arms by a [`UseKind::Pattern`].
    Scrutinee(Vec<Option<usize>>),
    /// Binds parts of the local by value. It has no marker.
    Pattern,
    /// Wraps a closure that mentions the local.
    Capture(Capture),
    /// Inside a closure, for which the given use speaks.
    Captured(usize),
    /// Wraps an expression that seems to borrow from a local.
    Loan,
    /// The name of a macro whose expansion is not known.
    Macro {
        may_declare: bool,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
#[expect(clippy::struct_excessive_bools, reason = "they are independent facts")]
pub struct Capture {
    pub is_move: bool,
    /// The closure is made later than it is written, so it is only lent the local.
    pub is_postponed: bool,
    /// The closure takes the whole local, unless that is `Copy`.
    pub takes: bool,
    /// It reaches a field of the local.
    pub reads_fields: bool,
    /// Its body passes the whole local by value.
    pub gives_away: bool,
    /// It is mentioned in a `move` closure inside this one.
    pub has_inner_move: bool,
}

impl Local {
    pub fn is_fixed_parameter(&self) -> bool {
        self.is_parameter && self.mutability.is_none()
    }

    pub fn is_self(&self) -> bool {
        self.name == super::SELF
    }

    /// Whether it is the iterator of a `for`.
    pub fn is_iterator(&self) -> bool {
        self.name.to_string().starts_with(ITERATOR)
    }

    pub fn is_generated(&self) -> bool {
        self.name.to_string().starts_with("__") && !self.is_self()
    }
}

impl UseKind {
    /// Whether nothing is left to drop after it.
    pub fn consumes(&self) -> bool {
        matches!(
            self,
            Self::Move | Self::Capture(Capture { takes: true, .. })
        )
    }

    /// Whether its marker is a call around an expression.
    pub fn is_wrapper(&self) -> bool {
        matches!(self, Self::Capture(_) | Self::Loan | Self::Formatted)
    }

    /// Whether only the types can tell if it moves the local.
    pub fn is_ambiguous(&self) -> bool {
        matches!(
            self,
            Self::Read | Self::Receiver | Self::Update | Self::Pattern
        )
    }
}
