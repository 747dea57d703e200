//! Markers: reserved names by which one stage leaves notes in the syntax tree for the next.
//!
//! They are names because those survive inside the tokens of a macro call.

use proc_macro2::{Ident, Span};
use syn::visit::Visit;
use syn::{Block, Expr, ExprCall, Item, Local, Macro, Stmt};

use super::place::{path_to, plain_name};
use super::tokens::idents;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Marker {
    /// `yield_!(argument)`, as a call.
    Yield,
    YieldFrom,
    /// `with_!`, as a call with the block `{ let name = request; body }`.
    With,
    Try,
    /// A call with a block that must not finish.
    Never,
    /// A call with a sketch of a method call, whose receiver it takes if the method would.
    Lift,
    /// A call that gives what was lifted back to the local.
    Refill,
    /// An attribute on a closure that is made later than it is written.
    Postponed,
    /// Stands for a local. Around a `move` closure that captures it, it is a call.
    Use(usize),
    /// A statement that follows a binding of locals.
    Bind(usize),
    /// A statement that opens a scope which an earlier segment began.
    Restore(usize),
    /// A call that leaves the segment.
    Exit(usize),
}

const PREFIX: &str = "__desim_";

impl Marker {
    pub fn ident(self, span: Span) -> Ident {
        let name = match self {
            Self::Yield => "yield".to_owned(),
            Self::YieldFrom => "from".to_owned(),
            Self::With => "with".to_owned(),
            Self::Try => "try".to_owned(),
            Self::Never => "never".to_owned(),
            Self::Lift => "lift".to_owned(),
            Self::Refill => "refill".to_owned(),
            Self::Postponed => "postponed".to_owned(),
            Self::Use(number) => format!("use_{number}"),
            Self::Bind(number) => format!("bind_{number}"),
            Self::Restore(number) => format!("restore_{number}"),
            Self::Exit(number) => format!("exit_{number}"),
        };
        Ident::new(&format!("{PREFIX}{name}"), span)
    }

    pub fn of_ident(ident: &Ident) -> Option<Self> {
        let text = ident.to_string();
        let name = text.strip_prefix(PREFIX)?;
        let (name, number) = name.split_once('_').unwrap_or((name, "0"));
        let number = number.parse().ok()?;
        Some(match name {
            "yield" => Self::Yield,
            "from" => Self::YieldFrom,
            "with" => Self::With,
            "try" => Self::Try,
            "never" => Self::Never,
            "lift" => Self::Lift,
            "refill" => Self::Refill,
            "postponed" => Self::Postponed,
            "use" => Self::Use(number),
            "bind" => Self::Bind(number),
            "restore" => Self::Restore(number),
            "exit" => Self::Exit(number),
            _ => return None,
        })
    }

    /// The number of the use that a name stands for.
    pub fn use_of(ident: &Ident) -> Option<usize> {
        match Self::of_ident(ident)? {
            Self::Use(number) => Some(number),
            _ => None,
        }
    }

    pub fn of_path(expr: &Expr) -> Option<Self> {
        Self::of_ident(plain_name(expr)?)
    }

    pub fn of_call(expr: &Expr) -> Option<(Self, &ExprCall)> {
        let Expr::Call(call) = expr else { return None };
        Some((Self::of_path(&call.func)?, call))
    }

    pub fn of_statement(statement: &Stmt) -> Option<Self> {
        match statement {
            Stmt::Expr(expr, _) => Self::of_path(expr),
            _ => None,
        }
    }

    pub fn path(self, span: Span) -> Expr {
        path_to(self.ident(span))
    }

    pub fn statement(self) -> Stmt {
        Stmt::Expr(
            self.path(Span::call_site()),
            Some(syn::token::Semi::default()),
        )
    }

    pub fn call(self, span: Span, argument: Option<Expr>) -> Expr {
        Expr::Call(ExprCall {
            attrs: Vec::new(),
            func: Box::new(self.path(span)),
            paren_token: syn::token::Paren(span),
            args: argument.into_iter().collect(),
        })
    }

    /// What the user wrote, for the four markers that stand for a macro.
    pub fn spelling(self) -> Option<&'static str> {
        match self {
            Self::Yield => Some("yield_!"),
            Self::YieldFrom => Some("yield_from_!"),
            Self::With => Some("with_!"),
            Self::Try => Some("try_!"),
            _ => None,
        }
    }
}

/// Finds the first `yield_!` or its kin, outside nested items.
pub struct FormSearch(Option<(Marker, Span)>);

impl Visit<'_> for FormSearch {
    fn visit_ident(&mut self, ident: &Ident) {
        let is_form = |it: &Marker| it.spelling().is_some() || *it == Marker::Never;
        let found = || Some((Marker::of_ident(ident).filter(is_form)?, ident.span()));
        self.0 = self.0.or_else(found);
    }

    fn visit_macro(&mut self, call: &Macro) {
        for ident in idents(&call.tokens) {
            self.visit_ident(&ident);
        }
    }

    fn visit_item(&mut self, _: &Item) {}
}

pub fn first_form(visit: impl FnOnce(&mut FormSearch)) -> Option<(Marker, Span)> {
    let mut search = FormSearch(None);
    visit(&mut search);
    search.0
}

/// Whether an expression must be taken apart, because it has `yield_!` or one of its kin.
pub fn suspends(expr: &Expr) -> bool {
    first_form(|it| it.visit_expr(expr)).is_some()
}

pub fn block_suspends(block: &Block) -> bool {
    first_form(|it| it.visit_block(block)).is_some()
}

/// The two parts of the argument of [`Marker::With`].
pub fn held_scope(scope: &Expr) -> (&Local, &Expr) {
    if let Expr::Block(scope) = scope
        && let [Stmt::Local(request), Stmt::Expr(body, _)] = &scope.block.stmts[..]
    {
        return (request, body);
    }
    unreachable!("parsing made it")
}
