//! Declarations, and the values that patterns are matched against.

use std::collections::HashSet;

use proc_macro2::Ident;
use syn::visit_mut::VisitMut;
use syn::{Expr, Pat};

use super::Resolver;
use super::hints;
use super::loans::Loan;
use super::locals::{Origin, UseKind};
use super::uses::{Context, Path};
use crate::desugar::tree::{Arm, TRANSIENT};
use crate::syntax::operator::has_let;
use crate::syntax::pattern::{
    bindings, each_pattern, guard, guard_mut, has, is_binding, split_type, whole_binding,
};
use crate::syntax::place::{bare, callee, is_place};

/// What a pattern's bindings come from.
#[derive(Default)]
pub struct Source {
    /// The local at the root of a place.
    root: Option<usize>,
    loan: Option<Loan>,
}

/// The names in a pattern that are taken for constants, and might not be.
pub fn constants(pattern: &Pat) -> Vec<Ident> {
    let mut found = Vec::new();
    each_pattern(pattern, |inner| match inner {
        Pat::Path(it) => found.extend(it.path.get_ident().filter(|it| *it != "None").cloned()),
        Pat::Ident(name) if !is_binding(name) && name.ident != "None" => {
            found.push(name.ident.clone());
        }
        _ => {}
    });
    found
}

/// A name that would make the user's later arms unreachable is a constant, however it is spelt.
pub fn mark_constants(arms: &mut [Arm]) {
    let last = arms.iter().rposition(|it| !it.is_generated).unwrap_or(0);
    for arm in &mut arms[..last] {
        if let Pat::Ident(
            it @ syn::PatIdent {
                by_ref: None,
                mutability: None,
                subpat: None,
                ..
            },
        ) = &arm.pattern
        {
            arm.pattern = Pat::Path(syn::ExprPath {
                attrs: Vec::new(),
                qself: None,
                path: it.ident.clone().into(),
            });
        }
    }
}

/// Whether it has alternatives that bind and may overlap, so that a guard chooses between them.
fn may_bind_twice(pattern: &Pat) -> bool {
    let Pat::Or(alternatives) = pattern else {
        return false;
    };
    let variants = alternatives.cases.iter().filter_map(|case| match case {
        Pat::TupleStruct(syn::PatTupleStruct { path, .. })
        | Pat::Struct(syn::PatStruct { path, .. }) => Some(path.segments.last()?.ident.to_string()),
        _ => None,
    });
    !bindings(pattern).is_empty()
        && variants.collect::<HashSet<_>>().len() < alternatives.cases.len()
}

/// Whether matching this may move something, in a way that can be put off until the arm is chosen.
fn may_move(pattern: &Pat) -> bool {
    let is_entangled =
        guard(pattern).is_some_and(|guard| has(pattern, may_bind_twice) || has_let(guard));
    !is_entangled && bindings(pattern).iter().any(|it| it.by_ref.is_none())
}

impl Resolver<'_> {
    pub(super) fn local(&mut self, local: &mut syn::Local, is_tracked: bool) {
        let (pattern, ty) = split_type(&local.pat);
        let is_whole = whole_binding(pattern).is_some();
        let (mut source, mut origin) = (Source::default(), None);
        let (mut is_copy, mut is_vague) = (
            ty.is_some_and(hints::is_copy_type),
            ty.is_none_or(hints::has_hole),
        );
        let mut lenders = Vec::new();
        if let Some(init) = &mut local.init {
            is_copy |= self.is_copy_value(&init.expr);
            is_vague &= hints::is_vague_value(&init.expr);
            let is_timeout = callee(&init.expr).is_some_and(|it| it == "timeout");
            origin = is_timeout.then_some(Origin::Timeout);
            if let Expr::Closure(_) = bare(&init.expr) {
                let (closure, borrowed) = self.bound_closure(&mut init.expr);
                (origin, lenders) = (Some(closure), borrowed);
            } else if is_whole {
                source.loan = self.loan(&mut init.expr, is_tracked);
                self.visit_expr_mut(&mut init.expr);
            } else {
                source = self.scrutinee(&mut init.expr, &[pattern], is_tracked);
            }
            init.diverge
                .iter_mut()
                .for_each(|it| self.visit_expr_mut(&mut it.1));
        }
        let first = self.locals.all.len();
        self.declare_pattern(pattern, &source);
        for declared in &mut self.locals.all[first..] {
            declared.is_deferred = local.init.is_none();
            declared.is_annotated = ty.is_some();
            declared.is_copy = is_copy && is_whole;
            declared.is_vague = is_vague;
            declared.lenders.extend(&lenders);
            if let Some(origin) = origin.filter(|_| is_whole) {
                declared.origin = origin;
            } else if matches!(declared.origin, Origin::Other)
                && declared.name.to_string().starts_with(TRANSIENT)
            {
                declared.origin = Origin::Lent(None);
            }
        }
    }

    /// Visits what these patterns are matched against.
    pub(super) fn scrutinee(
        &mut self,
        expr: &mut Expr,
        patterns: &[&Pat],
        is_tracked: bool,
    ) -> Source {
        let root = self.root_local(expr);
        let loan = self.loan(expr, is_tracked);
        let can_move = is_place(expr)
            && !Path::of(expr).has_index
            && root.is_some_and(|it| !self.is_held(it, false));
        let writes = |it: &syn::PatIdent| it.by_ref.is_some() && it.mutability.is_some();
        let may_write = patterns.iter().any(|it| bindings(it).iter().any(writes));
        if let Some(number) = self.place(expr, Context::Matched { may_write })
            && can_move
            && self.closure.is_none()
        {
            let name = self.locals.uses[number].name.clone();
            let arms = patterns
                .iter()
                .map(|it| may_move(it).then(|| self.add_use(&name, root, UseKind::Pattern, false)));
            let arms: Vec<_> = arms.collect();
            for &arm in arms.iter().flatten() {
                self.locals.uses[arm].path = self.locals.uses[number].path.clone();
            }
            self.locals.uses[number].kind = UseKind::Scrutinee(arms);
        }
        Source { root, loan }
    }

    pub(super) fn arm_pattern(&mut self, pattern: &mut Pat, source: &Source) {
        self.declare_pattern(pattern, source);
        if let Some(guard) = guard_mut(pattern) {
            self.holding(source.root, true, |this| this.visit_expr_mut(guard));
        }
    }

    pub(super) fn declare_pattern(&mut self, pattern: &Pat, source: &Source) {
        // What is bound under `&` has been copied out of the borrow.
        let mut copied = Vec::new();
        each_pattern(pattern, |inner| {
            if let Pat::Reference(it) = inner {
                copied.extend(bindings(&it.pat).into_iter().map(|it| it.ident));
            }
        });
        for binding in bindings(pattern) {
            let mutability = binding.mutability.filter(|_| binding.by_ref.is_none());
            let local = self.declare(&binding.ident, mutability);
            if binding.by_ref.is_some() {
                local.origin = Origin::Lent(None);
                local.lenders.extend(source.root);
            } else if let Some(loan) = source
                .loan
                .as_ref()
                .filter(|_| !copied.contains(&binding.ident))
            {
                local.origin = Origin::Lent(loan.check);
                // A reference that can be pointed elsewhere says nothing about its first lender.
                if mutability.is_none() {
                    local.lenders.clone_from(&loan.lenders);
                }
            }
        }
    }
}
