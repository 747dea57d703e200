//! Whether the later operands of an expression may change a local that an earlier one reads.

use proc_macro2::Ident;
use syn::Expr;
use syn::visit::{self, Visit};

use super::Desugarer;
use crate::syntax::macro_call::{Arguments, Family};
use crate::syntax::methods;
use crate::syntax::operator::is_compound;
use crate::syntax::place::{is_place, root_name};
use crate::syntax::tokens::mentions;

impl Desugarer<'_> {
    pub(super) fn may_change(&self, name: &Ident, exprs: &[&Expr]) -> bool {
        self.mutable.contains(name) && may_write(name, exprs)
    }
}

/// Whether they may write to a local, or through it, were it `mut` or a `&mut`.
pub fn may_write(name: &Ident, exprs: &[&Expr]) -> bool {
    let mut writes = Writes { name, found: false };
    for expr in exprs {
        writes.visit_expr(expr);
    }
    writes.found
}

/// Looks for anything that may write to a local.
struct Writes<'a> {
    name: &'a Ident,
    found: bool,
}

impl Visit<'_> for Writes<'_> {
    fn visit_expr(&mut self, expr: &Expr) {
        let written = match expr {
            Expr::Assign(it) => {
                self.found |= !is_place(&it.left) && mentions(&it.left, self.name);
                Some(&it.left)
            }
            Expr::Binary(it) if is_compound(it.op) => Some(&it.left),
            Expr::Reference(it) if it.mutability.is_some() => Some(&it.expr),
            Expr::MethodCall(it) if !methods::only_reads(&it.method) => Some(&it.receiver),
            Expr::Call(it) => Some(&it.func),
            _ => None,
        };
        self.found |= written.is_some_and(|it| root_name(it) == Some(self.name));
        visit::visit_expr(self, expr);
    }

    fn visit_pat_ident(&mut self, it: &syn::PatIdent) {
        self.found |= it.by_ref.is_some() && it.mutability.is_some();
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        let Some(arguments) = Arguments::of_known(call) else {
            return self.found |= mentions(&call.tokens, self.name);
        };
        let destination = arguments
            .exprs
            .first()
            .filter(|_| arguments.family == Family::Write);
        self.found |= destination.is_some_and(|it| mentions(it, self.name));
        for argument in &arguments.exprs {
            self.visit_expr(argument);
        }
    }
}
