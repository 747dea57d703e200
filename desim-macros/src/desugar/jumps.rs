//! Finishes code that has no yield, by redirecting its jumps to what has been taken apart.

use proc_macro2::Ident;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, ExprAssign, Item, Label, Lifetime, Macro, Stmt};

use super::{Destination, Desugarer, Sink, Target, env_arguments};
use crate::syntax::macro_call::change_arguments;
use crate::syntax::place::{is_place, plain_name, take};
use crate::syntax::runtime::support;
use crate::syntax::tokens::{code, hidden, hidden_ident, hygiene, look_up, start};

/// The local that a finished `return` returns.
pub const RESULT: &str = "__result";

impl Desugarer<'_> {
    fn redirector(&self) -> Redirector<'_> {
        Redirector {
            desugarer: self,
            inner: Vec::new(),
            closures: 0,
        }
    }

    pub(super) fn finish_statement(&self, statement: &mut Stmt) {
        self.redirector().visit_stmt_mut(statement);
    }

    pub(super) fn finish_expr(&self, expr: &mut Expr) {
        self.redirector().visit_expr_mut(expr);
    }

    pub(super) fn target(&self, label: Option<&Lifetime>) -> Option<&Target> {
        match label {
            Some(label) => {
                let labelled = self
                    .targets
                    .iter()
                    .filter_map(|it| Some((it.user_label.as_ref()?, it)));
                look_up(&label.ident, labelled)
            }
            None => self.targets.iter().rfind(|it| it.next_round.is_some()),
        }
    }
}

struct Redirector<'a> {
    desugarer: &'a Desugarer<'a>,
    /// The loops and labelled blocks that are open in this code, and whether each is a loop.
    inner: Vec<(Option<Ident>, bool)>,
    closures: usize,
}

impl Redirector<'_> {
    fn outer_target(&self, label: Option<&Lifetime>) -> Option<&Target> {
        let is_inner = match label {
            Some(label) => {
                let is_same =
                    |it: &Ident| *it == label.ident && hygiene(it) == hygiene(&label.ident);
                self.inner
                    .iter()
                    .any(|it| it.0.as_ref().is_some_and(is_same))
            }
            None => self.inner.iter().any(|it| it.1),
        };
        self.desugarer.target(label).filter(|_| !is_inner)
    }

    fn within(&mut self, label: Option<&Label>, is_loop: bool, visit: impl FnOnce(&mut Self)) {
        self.inner
            .push((label.map(|it| it.name.ident.clone()), is_loop));
        visit(self);
        self.inner.pop();
    }

    /// What a jump becomes. Its operand has been visited.
    fn redirect(&self, expr: &mut Expr) -> Option<Expr> {
        let desugarer = self.desugarer;
        let returning = Destination::new(Sink::Return, 0);
        match expr {
            Expr::Return(it) if !is_finished(it) => {
                let (span, value) = (it.return_token.span, it.expr.take().map(|it| *it));
                let delivery = desugarer.delivery(value, span, &returning);
                Some(code!(span => #(#delivery)*))
            }
            Expr::Try(it) => {
                let (span, value) = (it.question_token.span, &it.expr);
                let support = support(hidden(span));
                let residue = code!(span => #support::Leave::leave(__residue));
                let delivery = desugarer.delivery(Some(residue), span, &returning);
                Some(
                    code!(span => match #support::Unwrap::unwrap_or_leave(#value) {
                        ::core::result::Result::Ok(__output) => __output,
                        ::core::result::Result::Err(__residue) => #(#delivery)*
                    }),
                )
            }
            Expr::Break(it) => {
                let Target {
                    exit, destination, ..
                } = self.outer_target(it.label.as_ref())?;
                let (span, value) = (it.break_token.span, it.expr.take().map(|it| *it));
                let delivery = desugarer.delivery(value, span, destination);
                Some(match destination.sink {
                    Sink::Return | Sink::Never => code!(span => { #(#delivery)* }),
                    _ => code!(span => { #(#delivery)* break #exit; }),
                })
            }
            Expr::Continue(it) => {
                let (next_round, depth) =
                    self.outer_target(it.label.as_ref())?.next_round.as_ref()?;
                let span = it.continue_token.span;
                let leave = desugarer.leave(*depth, span);
                Some(code!(span => { #leave break #next_round; }))
            }
            _ => None,
        }
    }
}

/// Whether this is the `return Next::done(__result)` that a delivery has made.
fn is_finished(it: &syn::ExprReturn) -> bool {
    matches!(it.expr.as_deref(), Some(Expr::Call(call))
        if call.args.first().and_then(plain_name).is_some_and(|it| it == RESULT))
}

impl VisitMut for Redirector<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Loop(it) => self.within(it.label.as_ref(), true, |this| {
                this.visit_block_mut(&mut it.body);
            }),
            Expr::While(it) => self.within(it.label.as_ref(), true, |this| {
                this.visit_expr_mut(&mut it.cond);
                this.visit_block_mut(&mut it.body);
            }),
            Expr::ForLoop(it) => {
                self.visit_expr_mut(&mut it.expr);
                self.within(it.label.as_ref(), true, |this| {
                    this.visit_block_mut(&mut it.body);
                });
            }
            Expr::Block(it) => self.within(it.label.as_ref(), false, |this| {
                this.visit_block_mut(&mut it.block);
            }),
            Expr::Closure(it) => {
                self.closures += 1;
                self.visit_expr_mut(&mut it.body);
                self.closures -= 1;
            }
            _ => visit_mut::visit_expr_mut(self, expr),
        }
        if let Expr::Assign(it) = expr
            && let Some(assignments) = one_by_one(it)
        {
            *expr = assignments;
        }
        env_arguments::hoist(expr, &self.desugarer.function.env);
        if let Some(redirected) = (self.closures == 0).then(|| self.redirect(expr)).flatten() {
            *expr = redirected;
        }
    }

    fn visit_macro_mut(&mut self, call: &mut Macro) {
        change_arguments(call, |argument| self.visit_expr_mut(argument));
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}
}

/// `(a, b) = value` as Rust defines it, so that each local is seen to be assigned.
fn one_by_one(assignment: &mut ExprAssign) -> Option<Expr> {
    let Expr::Tuple(places) = &*assignment.left else {
        return None;
    };
    if !places.elems.iter().all(is_place) {
        return None;
    }
    let span = start(places);
    let parts: Vec<_> = (0..places.elems.len())
        .map(|at| hidden_ident(&format!("__part_{at}"), span))
        .collect();
    let (places, value) = (places.elems.iter(), take(&mut assignment.right));
    Some(code!(span => { let (#(#parts,)*) = #value; #(#places = #parts;)* }))
}
