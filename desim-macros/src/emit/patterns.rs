//! Matching on a flagged local for the last time.
//!
//! Whether anything moves depends on the arm. So the arm is chosen first, by a pattern that binds
//! nothing, and then the local is opened and matched again.

use proc_macro2::TokenStream;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, ExprLet, ExprMatch, Pat};

use super::names::{numbered, private, quiet, shown_at, typed_only};
use super::uses::Rewriter;
use crate::resolve::locals::UseKind;
use crate::syntax::pattern::{bindings, has, has_rest, split_guard, split_type, without_bindings};
use crate::syntax::place::{plain_name, root_mut};
use crate::syntax::tokens::{code, end, hidden, mentions, start, tokens};

impl Rewriter<'_> {
    /// The place that an arm is to be matched against, if it may empty the slot.
    fn opened_by_pattern(&self, place: &Expr, arm: usize, pattern: &Pat) -> Option<Expr> {
        let scrutinee = self.usage(Self::root_use(place)?);
        let UseKind::Scrutinee(arms) = &scrutinee.kind else {
            return None;
        };
        let number = arms[arm].filter(|&it| self.ending_local(it).is_some())?;
        let (span, private, names) = (scrutinee.name.span(), private(), bindings(pattern));
        let has_unnamed_part = plain_name(place).is_none()
            || has_rest(pattern)
            || names.iter().any(|it| it.by_ref.is_some())
            || has(pattern, |it| {
                matches!(it, Pat::Or(_)) && has(it, |it| matches!(it, Pat::Wild(_)))
            });
        let (mut named, mut rests) = (pattern.clone(), Vec::new());
        if !has_unnamed_part {
            crate::syntax::pattern::change_patterns(&mut named, |inner| {
                if let Pat::Wild(_) = inner {
                    let rest = numbered("rest", rests.len());
                    *inner = code!(span => #rest);
                    rests.push(rest);
                }
            });
        }
        let types: Vec<_> = (0..rests.len())
            .map(|it| numbered("rest_type", it))
            .collect();
        let (view, taken) = (
            self.passive(place),
            names
                .iter()
                .filter(|it| it.by_ref.is_none())
                .map(|it| &it.ident),
        );
        let ties = typed_only(&tokens!(span => if let #named = #view {
            __type.is(&#private::Stays #(.or_moves(#private::Type::of(&#taken).read().verdict()))*);
            #(#types.is(&#rests);)*
        }));
        let checks = shown_at(span, tokens!(span => #(#types.left_behind_by(__verdict);)*));
        let probe = tokens!(span =>
            let __type = #private::Type::ANY;
            #(let #types = #private::Type::ANY;)*
            #ties
            let __verdict = __type.answer();
            #checks
        );
        let mut place = place.clone();
        *root_mut(&mut place) =
            Expr::Verbatim(self.opened(number, &probe, has_unnamed_part, scrutinee.may_write));
        Some(place)
    }

    pub fn matching(&mut self, it: &mut ExprMatch) {
        for (position, arm) in it.arms.iter_mut().enumerate() {
            visit_mut::visit_arm_mut(self, arm);
            if Self::root_use(&it.expr)
                .and_then(|it| self.flagged_local(it))
                .is_none()
            {
                continue;
            }
            let (pattern, guard) = split_guard(arm.pat.clone());
            let Some(opened) = self.opened_by_pattern(&it.expr, position, &pattern) else {
                continue;
            };
            let (span, test, body) = (start(&pattern), without_bindings(&pattern), &arm.body);
            let is_guarded = guard
                .as_ref()
                .map(|_| tokens!(span => #[allow(unused_variables)]));
            let again = tokens!(span => match #opened {
                #is_guarded #pattern => #body,
                #[allow(unreachable_patterns)]
                _ => ::core::unreachable!(),
            });
            // rustc suggests a missing arm at the end of this span.
            *arm.body = Expr::Verbatim(quote::quote_spanned!(end(body) => { #again }));
            arm.comma = Some(syn::Token![,](hidden(span)));
            let guard = guard
                .map(|guard| self.guard_on_view(&it.expr, &pattern, &guard))
                .into_iter();
            arm.pat = Pat::Verbatim(tokens!(span => #test #(if #guard)*));
        }
        self.visit_expr_mut(&mut it.expr);
    }

    /// A guard with its bindings. Since it leaves before the arm is entered, they move nothing.
    fn guard_on_view(&self, place: &Expr, pattern: &Pat, guard: &Expr) -> TokenStream {
        let (span, view, quiet) = (start(guard), self.passive(place), quiet());
        if !bindings(pattern)
            .iter()
            .any(|it| mentions(guard, &it.ident))
        {
            return quote::quote!(#guard);
        }
        tokens!(span => ('__guard: {
            #quiet match #view { #pattern if (#guard) && break '__guard true => {}, _ => {} };
            false
        }))
    }

    pub fn opened_in_test(&self, it: &ExprLet) -> Option<TokenStream> {
        let (opened, pattern) = (self.opened_by_pattern(&it.expr, 0, &it.pat)?, &it.pat);
        let (test, view) = (without_bindings(pattern), self.passive(&it.expr));
        Some(tokens!(it.let_token.span => let #test = #view && let #pattern = #opened))
    }

    /// Says whether it has rewritten the statement.
    pub fn open_in_let(&mut self, local: &mut syn::Local) -> bool {
        let (pattern, span) = (split_type(&local.pat).0, local.let_token.span);
        let Some(init) = &mut local.init else {
            return false;
        };
        let Some(mut opened) = self.opened_by_pattern(&init.expr, 0, pattern) else {
            return false;
        };
        if let Some((_, otherwise)) = &mut init.diverge {
            self.visit_expr_mut(otherwise);
            let (test, view, root) = (
                without_bindings(pattern),
                self.passive(&init.expr),
                root_mut(&mut opened),
            );
            // The root is `(..).value`, and only the part in brackets may be put inside a block.
            let held = quote::quote!(#root).into_iter().next();
            *root = Expr::Verbatim(
                tokens!(span => ({ let #test = #view else #otherwise; #held }).value),
            );
            **otherwise = code!(span => { ::core::unreachable!() });
        }
        *init.expr = opened;
        true
    }
}
