//! Spots the common ways of borrowing, so that a borrow across a yield gets an error of ours.

use syn::{Expr, Stmt};

use super::Resolver;
use super::locals::{Origin, UseKind};
use crate::syntax::marker::Marker;
use crate::syntax::methods;
use crate::syntax::place::{bare, callee, is_place, plain_name, root_name, take};
use crate::syntax::tokens::{hidden_ident, start};

pub struct Loan {
    /// The marker around the borrow.
    pub check: Option<usize>,
    pub lenders: Vec<usize>,
}

/// Whether a chain of calls makes an iterator, if it borrows at all.
fn iterates(expr: &Expr) -> bool {
    match bare(expr) {
        Expr::MethodCall(it) if methods::is_lazy_adapter(&it.method) => iterates(&it.receiver),
        Expr::MethodCall(it) => methods::lends_iterator(&it.method) || it.method == "items",
        other => plain_name(other).is_some_and(|it| it.to_string().starts_with("__")),
    }
}

/// Whether a chain of calls gives references to the items of a collection.
fn lends_items(expr: &Expr) -> bool {
    match bare(expr) {
        Expr::MethodCall(it) if methods::keeps_items(&it.method) => lends_items(&it.receiver),
        Expr::MethodCall(it) => methods::is_in(&it.method, "iter iter_mut keys values values_mut"),
        _ => false,
    }
}

impl Resolver<'_> {
    /// The borrow that a value holds. This comes before the expression is visited.
    pub(super) fn loan(&mut self, expr: &mut Expr, is_tracked: bool) -> Option<Loan> {
        let is_into_iter = callee(expr).is_some_and(|it| it == "into_iter");
        let (place, is_certain) = match expr {
            Expr::Paren(it) => return self.loan(&mut it.expr, is_tracked),
            Expr::Group(it) => return self.loan(&mut it.expr, is_tracked),
            Expr::Block(it) => {
                let [Stmt::Expr(only @ Expr::Path(_), None)] = &mut it.block.stmts[..] else {
                    return None;
                };
                return self.loan(only, is_tracked);
            }
            Expr::Call(it) if is_into_iter => return self.loan(it.args.first_mut()?, is_tracked),
            Expr::Path(_) => {
                let local = &self.locals.all[self.find(plain_name(expr)?)?];
                let Origin::Lent(check) = local.origin else {
                    return None;
                };
                // A temporary that is only thought to borrow may have been consumed to make this.
                let is_known = check.is_some() || !local.lenders.is_empty();
                return is_known.then(|| Loan {
                    check,
                    lenders: local.lenders.clone(),
                });
            }
            Expr::Reference(it) => (&*it.expr, true),
            Expr::MethodCall(it) => {
                if methods::unwraps(&it.method)
                    || (methods::is_lazy_adapter(&it.method) && iterates(&it.receiver))
                    || (methods::picks_item(&it.method) && lends_items(&it.receiver))
                {
                    return self.loan(&mut it.receiver, is_tracked);
                }
                if !methods::lends(&it.method) {
                    // As in `store.items(env)`. This matters only if it gives an iterator.
                    let reads_env = it.args.iter().any(|it| plain_name(it) == Some(self.env));
                    return reads_env.then(|| Loan {
                        check: None,
                        lenders: Vec::new(),
                    });
                }
                (
                    &*it.receiver,
                    it.method == "iter" || it.method == "iter_mut",
                )
            }
            _ => return None,
        };
        let name = root_name(place).filter(|_| is_place(place))?;
        let root = self.find(name);
        if root.is_none() && name != self.env {
            return None;
        }
        let lenders = self
            .find_tracked(name)
            .filter(|_| is_certain)
            .into_iter()
            .collect();
        let check = is_tracked.then(|| {
            let span = start(expr);
            let number = self.add_use(&hidden_ident("__loan", span), None, UseKind::Loan, false);
            *expr = Marker::Use(number).call(span, Some(take(expr)));
            number
        });
        Some(Loan { check, lenders })
    }
}
