//! Moving a field out of a flagged local.
//!
//! Rust cannot move what is left of a value into the frame. But a `String`, a `Vec` or an `Option`
//! can be swapped for an empty one, which nothing uses again and whose drop does nothing. Both ways
//! are written out, and the verdict's type makes one of them code that rustc does not check.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote_spanned};
use syn::{Expr, ExprUnary, Pat, UnOp};

use super::names::{flagged, numbered, private, quiet, shown_at, typed_only};
use super::probes::inferred;
use super::uses::Rewriter;
use crate::syntax::pattern::{as_tuple, bindings, strip_mut};
use crate::syntax::place::{bare, plain_name, root_mut};
use crate::syntax::tokens::{hidden_ident, tokens};

/// The same place, in another value.
pub fn rooted_at(place: &Expr, root: impl ToTokens) -> Expr {
    let mut place = place.clone();
    *root_mut(&mut place) = Expr::Verbatim(root.into_token_stream());
    place
}

impl Rewriter<'_> {
    /// Whether a use may take a field of a flagged local, whose other fields are used later.
    pub fn ends_part(&self, number: usize) -> bool {
        !self.is_passive
            && self.machine.plan.ends_part[number]
            && self.viewed_local(number).is_some()
    }

    /// What stands for a place whose value is read for the last time.
    pub fn last_read(&self, number: usize, place: &Expr) -> Expr {
        let usage = self.usage(number);
        let (span, private, view) = (usage.name.span(), private(), self.passive(place));
        let question = hidden_ident(
            if usage.path.is_only_fields {
                "part"
            } else {
                "read"
            },
            span,
        );
        let probe = inferred(
            &tokens!(span => #private::Type::of(&#view).#question().verdict()),
            span,
        );
        // Only a `Box` can be moved out of, and it leaves nothing whose end could be seen.
        let is_unboxing = matches!(bare(place), Expr::Unary(ExprUnary { op: UnOp::Deref(_), expr, .. }) if plain_name(expr).is_some());
        // For some types this refuses sooner, and so more plainly, than the general check.
        let here = shown_at(span, &private);
        let refusal =
            tokens!(span => #here::moved_out(#here::Type::of(&#view).owner().verdict(), &#view););
        let refusal = (!is_unboxing).then(|| typed_only(&refusal));
        let probe = tokens!(span => #refusal let __verdict = #probe.answer(););
        if !usage.path.is_only_fields {
            return rooted_at(place, self.opened(number, &probe, !is_unboxing, false));
        }
        let read = |place: &Expr| tokens!(span => #place);
        self.by_either_way(
            number,
            place,
            &probe,
            true,
            read,
            |place| tokens!(span => __verdict.extract(&mut #place)),
        )
    }

    /// The values of a pattern's bindings, as a tuple. `probe` has set a `__part_N` for each.
    pub fn last_bindings(
        &self,
        number: usize,
        place: &Expr,
        pattern: &Pat,
        probe: &TokenStream,
        has_unnamed_part: bool,
    ) -> Expr {
        let (span, (values, _), mut pattern) = (
            self.usage(number).name.span(),
            as_tuple(pattern),
            pattern.clone(),
        );
        strip_mut(&mut pattern);
        let names: Vec<Ident> = bindings(&pattern).into_iter().map(|it| it.ident).collect();
        let verdicts: Vec<_> = (0..names.len()).map(|it| numbered("part", it)).collect();
        let read = |place: &Expr| tokens!(span => match #place { #pattern => #values, _ => ::core::unreachable!() });
        let extract = |place: &Expr| {
            let place = quote_spanned!(span => &mut #place);
            tokens!(span => match #place {
                #pattern => (#(#verdicts.extract(__verdict.access(#names)),)*),
                _ => ::core::unreachable!(),
            })
        };
        self.by_either_way(number, place, probe, has_unnamed_part, read, extract)
    }

    fn by_either_way(
        &self,
        number: usize,
        place: &Expr,
        probe: &TokenStream,
        leaves_a_part: bool,
        read: impl Fn(&Expr) -> TokenStream,
        extract: impl Fn(&Expr) -> TokenStream,
    ) -> Expr {
        let local = self.viewed_local(number).expect("the caller has seen that");
        let (span, flagged, private, quiet) = (
            self.usage(number).name.span(),
            flagged(local),
            private(),
            quiet(),
        );
        let (usual, view) = if self.ending_local(number).is_some() {
            (
                rooted_at(
                    place,
                    self.opened(number, &TokenStream::new(), leaves_a_part, false),
                ),
                None,
            )
        } else {
            (self.passive(place), Some(self.machine.view(local)))
        };
        // Nothing may be moved out through a reference, or out of a type that has a `Drop`.
        let here = shown_at(span, &flagged);
        let whole = Ident::new("__whole", span);
        let as_written = read(&rooted_at(place, &whole));
        let (usual, extracted) = (
            read(&usual),
            extract(&rooted_at(
                place,
                quote_spanned!(span => (*#here.get_mut())),
            )),
        );
        let value = tokens!(span => {
            #probe
            #quiet
            let __value = if !__verdict.hollows() {
                __verdict.unless_hollow();
                #usual
            } else {
                __verdict.if_hollow();
                if false {
                    let #whole = #private::Type::of_slot(&#flagged).value();
                    ::core::mem::drop(#as_written);
                }
                let __value = #extracted;
                #view
                __value
            };
            __value
        });
        Expr::Verbatim(quote_spanned!(span => (#value)))
    }
}
