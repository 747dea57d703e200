//! Spells out what later stages would otherwise misread.

use proc_macro2::Ident;
use syn::visit::{self, Visit};
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, ExprParen, ItemFn, Macro, Pat, PatIdent, Stmt};

use crate::syntax::macro_call::{change_arguments, visit_arguments};
use crate::syntax::marker::first_form;
use crate::syntax::pattern::{change_patterns, is_binding};
use crate::syntax::place::{is_capitalised, plain_name, take};
use crate::syntax::tokens::{code, hidden};

pub fn normalise(function: &mut ItemFn) {
    let mut names = PatternNames(Vec::new());
    names.visit_item_fn(function);
    Normaliser {
        in_patterns: names.0,
        is_near_yield: false,
    }
    .visit_item_fn_mut(function);
}

struct PatternNames(Vec<Ident>);

impl Visit<'_> for PatternNames {
    fn visit_pat_ident(&mut self, name: &PatIdent) {
        self.0.push(name.ident.clone());
        visit::visit_pat_ident(self, name);
    }

    fn visit_macro(&mut self, call: &Macro) {
        visit_arguments(self, call);
    }
}

struct Normaliser {
    in_patterns: Vec<Ident>,
    /// The innermost statement has a yield, which its temporaries may have to outlast.
    is_near_yield: bool,
}

impl Normaliser {
    /// A unit struct that is borrowed looks like a place, but is a temporary with a scope.
    fn mark_temporary(&self, borrowed: &mut Expr) {
        let is_unit_struct = |name: &&Ident| {
            let has_small_letter = name.to_string().contains(char::is_lowercase);
            is_capitalised(name)
                && has_small_letter
                && *name != "None"
                && !self.in_patterns.contains(name)
        };
        if let Some(name) = plain_name(borrowed).filter(is_unit_struct) {
            *borrowed = code!(name.span() => ({ #name }));
        }
    }
}

/// A pattern that cannot fail has no constants, so in `let N = 3` the name is a new local.
fn mark_bindings(pattern: &mut Pat) {
    change_patterns(pattern, |inner| {
        if let Pat::Ident(name) = inner
            && !is_binding(name)
            && name.ident != "None"
        {
            let span = name.ident.span();
            name.subpat = Some((syn::Token![@](hidden(span)), Box::new(code!(span => _))));
        }
    });
}

impl VisitMut for Normaliser {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        visit_mut::visit_expr_mut(self, expr);
        match expr {
            // rustc forgets the invisible brackets around a `$x:expr` that has been through a macro.
            Expr::Group(group) if has_operator(&group.expr) => {
                let paren_token = syn::token::Paren(hidden(group.group_token.span));
                let (attrs, inner) = (std::mem::take(&mut group.attrs), take(&mut group.expr));
                *expr = Expr::Paren(ExprParen {
                    attrs,
                    paren_token,
                    expr: Box::new(inner),
                });
            }
            Expr::Reference(it) => self.mark_temporary(&mut it.expr),
            Expr::MethodCall(it) if self.is_near_yield => self.mark_temporary(&mut it.receiver),
            Expr::ForLoop(it) => mark_bindings(&mut it.pat),
            _ => {}
        }
    }

    fn visit_stmt_mut(&mut self, statement: &mut Stmt) {
        let has_yield = first_form(|it| it.visit_stmt(statement)).is_some();
        let outside = std::mem::replace(&mut self.is_near_yield, has_yield);
        visit_mut::visit_stmt_mut(self, statement);
        self.is_near_yield = outside;
    }

    fn visit_local_mut(&mut self, local: &mut syn::Local) {
        visit_mut::visit_local_mut(self, local);
        if local.init.as_ref().is_none_or(|it| it.diverge.is_none()) {
            mark_bindings(&mut local.pat);
        }
    }

    fn visit_macro_mut(&mut self, call: &mut Macro) {
        change_arguments(call, |argument| self.visit_expr_mut(argument));
    }
}

fn has_operator(expr: &Expr) -> bool {
    !matches!(
        expr,
        Expr::Array(_)
            | Expr::Call(_)
            | Expr::Group(_)
            | Expr::Index(_)
            | Expr::Lit(_)
            | Expr::Macro(_)
            | Expr::MethodCall(_)
            | Expr::Paren(_)
            | Expr::Path(_)
            | Expr::Tuple(_)
    )
}
