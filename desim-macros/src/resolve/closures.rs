//! Closures. Whatever one does with a local, it takes or borrows it where it is written.

use proc_macro2::Ident;
use syn::visit_mut::VisitMut;
use syn::{Attribute, Expr};

use super::Resolver;
use super::locals::{Capture, Origin, UseKind};
use super::patterns::Source;
use crate::syntax::marker::Marker;
use crate::syntax::place::{root_mut, take};
use crate::syntax::tokens::{mentions, start};

pub struct Open {
    is_move: bool,
    is_postponed: bool,
    /// How many `move` closures are open inside it.
    inner_moves: usize,
    /// One use for each local that it mentions.
    wrappers: Vec<usize>,
}

impl Resolver<'_> {
    /// Visits a closure, and returns the markers that it has been wrapped in.
    pub(super) fn closure(&mut self, expr: &mut Expr) -> Vec<usize> {
        let Expr::Closure(closure) = expr else {
            unreachable!("the caller has seen a closure")
        };
        let (is_move, outer) = (
            closure.capture.is_some(),
            self.closure.as_ref().map(|it| it.inner_moves),
        );
        let is_mark = |it: &mut Attribute| {
            it.path().get_ident().and_then(Marker::of_ident) == Some(Marker::Postponed)
        };
        let is_postponed = closure.attrs.extract_if(.., is_mark).count() > 0;
        match &mut self.closure {
            Some(open) => open.inner_moves += usize::from(is_move),
            None => {
                self.closure = Some(Open {
                    is_move,
                    is_postponed,
                    inner_moves: 0,
                    wrappers: Vec::new(),
                });
            }
        }
        self.scoped(|this| {
            for input in &closure.inputs {
                this.declare_pattern(input, &Source::default());
            }
            this.visit_expr_mut(&mut closure.body);
        });
        let mut open = self.closure.take().expect("it was opened above");
        if let Some(inner_moves) = outer {
            open.inner_moves = inner_moves;
            self.closure = Some(open);
            return Vec::new();
        }
        for &wrapper in &open.wrappers {
            let span = self.locals.uses[wrapper].name.span();
            *expr = Marker::Use(wrapper).call(span, Some(take(expr)));
        }
        open.wrappers
    }

    /// Visits a closure that a `let` binds. Also returns the locals that it certainly borrows.
    pub(super) fn bound_closure(&mut self, expr: &mut Expr) -> (Origin, Vec<usize>) {
        let expr = root_mut(expr);
        let (span, is_move) = (
            start(expr),
            matches!(expr, Expr::Closure(it) if it.capture.is_some()),
        );
        let is_parameter = matches!(expr, Expr::Closure(it) if mentions(&it.inputs, self.env));
        let uses_env = mentions(expr, self.env) && !is_parameter;
        let wrappers = self.closure(expr);
        let borrowed = wrappers
            .iter()
            .map(|&it| &self.locals.uses[it])
            .filter_map(|it| {
                it.local.filter(|&local| {
                    !is_move && (!it.kind.consumes() || self.locals.all[local].is_copy)
                })
            });
        let borrowed: Vec<_> = borrowed.collect();
        let borrow = (uses_env || !borrowed.is_empty()).then_some(span);
        let is_spent_by_call = !is_move
            || wrappers.iter().map(|&it| &self.locals.uses[it]).all(|it| {
                matches!(
                    it.kind,
                    UseKind::Capture(Capture {
                        gives_away: true,
                        ..
                    })
                ) || it.local.is_some_and(|it| self.locals.all[it].is_copy)
            });
        (
            Origin::Closure {
                is_move,
                is_spent_by_call,
                borrow,
            },
            borrowed,
        )
    }

    /// Notes a use inside a closure, and returns the wrapper that speaks for it.
    pub(super) fn capture(
        &mut self,
        name: &Ident,
        local: usize,
        kind: &UseKind,
        may_write: bool,
        is_whole: bool,
    ) -> Option<usize> {
        let Open {
            is_move,
            is_postponed,
            inner_moves,
            wrappers,
        } = self.closure.as_ref()?;
        let (is_move, is_inner) = (*is_move, *inner_moves > 0);
        let is_postponed = *is_postponed && !self.locals.all[local].is_copy;
        let known = wrappers
            .iter()
            .copied()
            .find(|&it| self.locals.uses[it].local == Some(local));
        let number = known.unwrap_or_else(|| {
            let capture = Capture {
                is_move,
                is_postponed,
                takes: false,
                reads_fields: false,
                gives_away: false,
                has_inner_move: false,
            };
            self.add_use(name, Some(local), UseKind::Capture(capture), false)
        });
        self.closure
            .as_mut()?
            .wrappers
            .extend(known.is_none().then_some(number));
        let wrapper = &mut self.locals.uses[number];
        wrapper.may_write |= may_write;
        if let UseKind::Capture(capture) = &mut wrapper.kind {
            capture.takes |= if is_postponed {
                false
            } else if is_move || is_inner {
                is_whole
            } else {
                *kind == UseKind::Move
            };
            capture.gives_away |= *kind == UseKind::Move;
            capture.has_inner_move |= is_inner;
        }
        Some(number)
    }

    /// Keeps locals in use at a closure that reaches them without naming them.
    pub(super) fn capture_unnamed(&mut self, lenders: &[usize]) {
        if self.closure.is_some() && !lenders.is_empty() {
            let name = self.locals.all[lenders[0]].name.clone();
            let number = self.add_use(&name, None, UseKind::Loan, false);
            self.locals.uses[number].lenders = lenders.to_vec();
            self.closure
                .iter_mut()
                .for_each(|it| it.wrappers.push(number));
        }
    }
}
