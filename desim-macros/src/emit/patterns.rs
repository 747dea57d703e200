//! Matching on a flagged local for the last time.
//!
//! Whether anything moves depends on the arm. So the arm is chosen first, by a pattern that binds
//! nothing, and then the local is opened and matched again.

use proc_macro2::{Ident, TokenStream};
use syn::visit_mut::{self, VisitMut};
use syn::{BinOp, Expr, ExprLet, ExprMatch, Lit, Pat, Stmt};

use super::names::{numbered, private, quiet, shown_at, typed_only};
use super::parts::rooted_at;
use super::uses::Rewriter;
use crate::resolve::locals::UseKind;
use crate::syntax::pattern::{
    as_tuple, bindings, change_patterns, has, has_rest, split_guard, split_type, strip_mut,
    without_bindings,
};
use crate::syntax::place::{plain_name, root_mut};
use crate::syntax::tokens::{code, end, hidden, hidden_ident, start, tokens};

/// The second match.
struct Rematch {
    pattern: Pat,
    value: Expr,
    /// The value is a tuple of the bindings, and not a place.
    is_tuple: bool,
}

/// The pattern with a name for each `_`, and those names.
fn name_wildcards(pattern: &Pat) -> (Pat, Vec<Ident>) {
    let (mut named, mut rests) = (pattern.clone(), Vec::new());
    change_patterns(&mut named, |inner| {
        if let Pat::Wild(it) = inner {
            let rest = Ident::new(&format!("__rest_{}", rests.len()), it.underscore_token.span);
            *inner = code!(it.underscore_token.span => #rest);
            rests.push(rest);
        }
    });
    (named, rests)
}

/// Whether it matches a reference to a value as it matches the value.
fn is_plain(pattern: &Pat) -> bool {
    !has(pattern, |inner| match inner {
        Pat::Ident(it) => {
            it.by_ref.is_some()
                || it
                    .subpat
                    .as_ref()
                    .is_some_and(|it| !matches!(*it.1, Pat::Wild(_)))
        }
        Pat::Lit(it) => matches!(it.lit, Lit::Str(_) | Lit::ByteStr(_)),
        other => matches!(other, Pat::Reference(_) | Pat::Type(_)),
    })
}

impl Rewriter<'_> {
    /// How an arm is matched again, if it may take something from the slot.
    fn rematch(&self, place: &Expr, arm: usize, typed: &Pat) -> Option<Rematch> {
        let (scrutinee, pattern) = (self.usage(Self::root_use(place)?), split_type(typed).0);
        let UseKind::Scrutinee(arms) = &scrutinee.kind else {
            return None;
        };
        let (number, can_hollow) = (arms[arm]?, is_plain(typed) && scrutinee.path.is_only_fields);
        let is_last = self.ending_local(number).is_some();
        if !(is_last || (can_hollow && self.ends_part(number))) {
            return None;
        }
        let (span, private, names) = (scrutinee.name.span(), private(), bindings(pattern));
        let has_unnamed_part = plain_name(place).is_none()
            || has_rest(pattern)
            || names.iter().any(|it| it.by_ref.is_some())
            || has(pattern, |it| {
                matches!(it, Pat::Or(_)) && has(it, |it| matches!(it, Pat::Wild(_)))
            });
        let (spelt_out, rests) = if has_unnamed_part {
            (pattern.clone(), Vec::new())
        } else {
            name_wildcards(pattern)
        };
        let is_tuple = can_hollow && (has_unnamed_part || !rests.is_empty());
        let question = hidden_ident(if is_tuple { "part" } else { "read" }, span);
        let taken: Vec<_> = names
            .iter()
            .filter(|it| it.by_ref.is_none())
            .map(|it| &it.ident)
            .collect();
        let parts: Vec<_> = (0..taken.len()).map(|it| numbered("part", it)).collect();
        let remainders: Vec<_> = (0..rests.len())
            .map(|it| numbered("rest_type", it))
            .collect();
        let view = self.passive(place);
        let ties = typed_only(&tokens!(span => if let #spelt_out = #view {
            #(#parts.is(&#private::Type::of(&#taken).#question().verdict());)*
            #(#remainders.is(&#rests);)*
        }));
        let checks = shown_at(
            span,
            tokens!(span => #(#remainders.left_behind_by(__verdict);)*),
        );
        let probe = tokens!(span =>
            #(let #parts = #private::Type::ANY;)*
            #(let #remainders = #private::Type::ANY;)*
            #ties
            #(let #parts = #parts.answer();)*
            let __verdict = #private::Stays #(.or_moves(#parts))*;
            #checks
        );
        Some(if is_tuple {
            let value = self.last_bindings(number, place, pattern, &probe, has_unnamed_part);
            Rematch {
                pattern: as_tuple(pattern).1,
                value,
                is_tuple,
            }
        } else {
            let value = rooted_at(
                place,
                self.opened(number, &probe, has_unnamed_part, scrutinee.may_write),
            );
            Rematch {
                pattern: typed.clone(),
                value,
                is_tuple,
            }
        })
    }

    pub fn matching(&mut self, it: &mut ExprMatch) {
        for (position, arm) in it.arms.iter_mut().enumerate() {
            visit_mut::visit_arm_mut(self, arm);
            if Self::root_use(&it.expr)
                .and_then(|it| self.viewed_local(it))
                .is_none()
            {
                continue;
            }
            let (pattern, guard) = split_guard(arm.pat.clone());
            let Some(Rematch {
                pattern: binder,
                value: opened,
                ..
            }) = self.rematch(&it.expr, position, &pattern)
            else {
                continue;
            };
            let (span, test, body) = (start(&pattern), without_bindings(&pattern), &arm.body);
            let is_guarded = guard
                .as_ref()
                .map(|_| tokens!(span => #[allow(unused_variables)]));
            let again = tokens!(span => match #opened {
                #is_guarded #binder => (#body),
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
        if bindings(pattern).is_empty() {
            return quote::quote!(#guard);
        }
        tokens!(span => ('__guard: {
            #quiet match #view { #pattern if (#guard) && break '__guard true => {}, _ => {} };
            false
        }))
    }

    /// The test of an `if let`, and the `let` that binds once it has passed.
    fn split_test(&self, it: &ExprLet) -> Option<(TokenStream, TokenStream)> {
        let Rematch {
            mut pattern,
            mut value,
            is_tuple,
        } = self.rematch(&it.expr, 0, &it.pat)?;
        if !is_tuple {
            let (values, names) = as_tuple(&pattern);
            strip_mut(&mut pattern);
            let again = tokens!(it.let_token.span => match #value { #pattern => #values, #[allow(unreachable_patterns)] _ => ::core::unreachable!() });
            (pattern, value) = (
                names,
                Expr::Verbatim(tokens!(it.let_token.span => (#again))),
            );
        }
        let (test, view) = (without_bindings(&it.pat), self.passive(&it.expr));
        let span = it.let_token.span;
        Some((
            tokens!(span => let #test = #view),
            tokens!(span => let #pattern = #value),
        ))
    }

    pub fn opened_in_test(&self, it: &ExprLet) -> Option<TokenStream> {
        let (test, binding) = self.split_test(it)?;
        Some(tokens!(it.let_token.span => #test && #binding))
    }

    /// Rewrites a condition's last `let`, and returns the statement that is to open its block. rustc
    /// takes any `let` in a condition to be able to fail, and the `else` may need the local.
    pub fn open_in_block(&self, condition: &mut Expr) -> Option<Stmt> {
        match condition {
            Expr::Binary(it) if matches!(it.op, BinOp::And(_)) => self.open_in_block(&mut it.right),
            Expr::Let(it) => {
                let (span, (test, binding)) = (it.let_token.span, self.split_test(it)?);
                *condition = Expr::Verbatim(test);
                Some(Stmt::Expr(
                    Expr::Verbatim(binding),
                    Some(syn::Token![;](hidden(span))),
                ))
            }
            _ => None,
        }
    }

    /// Says whether it has rewritten the statement.
    pub fn open_in_let(&mut self, local: &mut syn::Local) -> bool {
        let Some(init) = &mut local.init else {
            return false;
        };
        let Some(Rematch {
            pattern,
            mut value,
            is_tuple,
        }) = self.rematch(&init.expr, 0, &local.pat)
        else {
            return false;
        };
        if let Some((else_token, mut otherwise)) = init.diverge.take() {
            self.visit_expr_mut(&mut otherwise);
            let (span, test, view) = (
                else_token.span,
                without_bindings(split_type(&local.pat).0),
                self.passive(&init.expr),
            );
            let test = tokens!(span => let #test = #view else #otherwise;);
            if is_tuple {
                value = Expr::Verbatim(tokens!(span => { #test #value }));
            } else {
                // The root is `(..).value`, and only the part in brackets may be put inside a block.
                let root = root_mut(&mut value);
                let held = quote::quote!(#root).into_iter().next();
                // With the view's span, an error in the pattern is the same error, and is shown once.
                let (block, at) = (tokens!(span => { #test #held }), start(&held));
                *root = Expr::Verbatim(quote::quote_spanned!(at => (#block).value));
                init.diverge = Some((else_token, code!(span => { ::core::unreachable!() })));
            }
        }
        (local.pat, *init.expr) = (pattern, value);
        true
    }
}
