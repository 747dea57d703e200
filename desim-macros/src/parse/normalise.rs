//! Spells out what later stages would otherwise misread.

use syn::visit_mut::{self, VisitMut};
use syn::{Expr, ExprParen, ItemFn, Macro, Pat};

use crate::syntax::macro_call::change_arguments;
use crate::syntax::pattern::{change_patterns, is_binding};
use crate::syntax::place::take;
use crate::syntax::tokens::{code, hidden};

pub fn normalise(function: &mut ItemFn) {
    Normaliser.visit_item_fn_mut(function);
}

struct Normaliser;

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
            Expr::ForLoop(it) => mark_bindings(&mut it.pat),
            _ => {}
        }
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
