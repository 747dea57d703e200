//! Brings locals into a segment's scope, and saves them at its exits.

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;

use super::Machine;
use super::names::{flagged, numbered, private, quiet, shown_at, slot, typed_only};
use super::probes::inferred;
use crate::plan::{Mode, Presence};
use crate::syntax::tokens::tokens;

impl Machine<'_> {
    pub(super) fn mode(&self, segment: usize, local: usize) -> Option<Mode> {
        self.plan.stages[segment].locals.get(&local).map(|it| it.0)
    }

    /// What follows a declaration.
    pub(super) fn bind(&self, segment: usize, binding: usize) -> TokenStream {
        let binding = &self.locals.bindings[binding];
        let (private, quiet, mut out) = (private(), quiet(), TokenStream::new());
        for constant in &binding.constants {
            // Were it a new local after all, it would go unsaved. This fails unless it is an item.
            out.extend(tokens!(constant.span() => #quiet { use #constant as _; }));
        }
        let mut follows_flagged = false;
        for &number in &binding.locals {
            let (local, keeping) = (&self.locals.all[number], &self.plan.locals[number]);
            let (name, span) = (&local.name, local.name.span());
            let is_flagged = self.mode(segment, number) == Some(Mode::Flagged);
            let is_rebound =
                is_flagged || (follows_flagged && !local.is_copy && !local.is_deferred);
            out.extend(self.declaration_lints(number, is_rebound));
            if keeping.has_witness {
                let witness = numbered("type", number);
                out.extend(typed_only(&tokens!(span => #witness.is(&#name);)));
            }
            if local.is_deferred
                && !local.is_annotated
                && local.is_generated()
                && keeping.used_in.is_empty()
            {
                // Its value never comes, so nothing else gives it a type.
                out.extend(typed_only(&tokens!(span => #name = ();)));
            }
            if is_flagged && local.is_deferred {
                out.extend(self.flag_vacant(number, &quote!(#name)));
            } else if is_flagged {
                out.extend(self.flag(
                    number,
                    &tokens!(span => #private::Slot::new(#name)),
                    self.plan.starts_live[number],
                ));
            } else if is_rebound {
                // It must still be dropped before the one that has moved to a slot.
                out.extend(tokens!(span => #quiet let mut #name = #name;));
            }
            follows_flagged |= is_flagged;
            out.extend(self.alias(number));
        }
        out
    }

    pub(super) fn restore(&self, segment: usize, restore: usize) -> TokenStream {
        let mut out = TokenStream::new();
        let (locals, held) = (
            &self.segments[segment].restores[restore].locals,
            &self.plan.stages[segment].locals,
        );
        for (&number, &(mode, presence)) in locals.iter().filter_map(|it| held.get_key_value(it)) {
            let name = &self.locals.all[number].name;
            let (span, slot, witness) = (name.span(), slot(number), numbered("type", number));
            out.extend(match (mode, presence) {
                (Mode::Guarded, _) => {
                    let guard = numbered("guard", number);
                    out.extend(tokens!(span => let #guard = #slot.guard();));
                    continue;
                }
                (Mode::InPlace, _) => {
                    let (guard, quiet) = (numbered("guard", number), quiet());
                    let view = if self.locals.all[number].mutability.is_some() {
                        quote!(#guard.get_mut())
                    } else if self.plan.locals[number].written_in.contains(&segment) {
                        quote!(#guard.view())
                    } else {
                        quote!(&*#guard.get_mut())
                    };
                    out.extend(
                        tokens!(span => let mut #guard = #slot.guard(); #quiet let #name = #view;),
                    );
                    continue;
                }
                (Mode::Native, Presence::Absent) => {
                    let (declaration, tie) = (
                        self.redeclaration(segment, number),
                        typed_only(&tokens!(span => #name = #witness.value();)),
                    );
                    tokens!(span => #declaration; #tie)
                }
                (Mode::Native, _) if self.locals.all[number].is_fixed_parameter() => {
                    let declaration = self.redeclaration(segment, number);
                    tokens!(span => #declaration = #slot.lender().take(#slot);)
                }
                (Mode::Native, _) => {
                    let declaration = self.redeclaration(segment, number);
                    tokens!(span => #declaration = #slot.take();)
                }
                (Mode::Flagged, Presence::Absent) => {
                    self.flag_vacant(number, &tokens!(span => #witness.value()))
                }
                (Mode::Flagged, _) => self.flag(
                    number,
                    &tokens!(span => #slot.lift()),
                    presence == Presence::Live,
                ),
            });
            out.extend(self.alias(number));
        }
        out
    }

    /// Declares a flagged local's slot, and its name as a view of that.
    fn flag(&self, local: usize, slot: &TokenStream, is_live: bool) -> TokenStream {
        let (name, flagged, quiet) = (&self.locals.all[local].name, flagged(local), quiet());
        let view = self.view(local);
        let view = if is_live { view } else { typed_only(&view) };
        tokens!(name.span() => #quiet let mut #flagged = #slot; #quiet let mut #name; #view)
    }

    fn flag_vacant(&self, local: usize, typed_like: &TokenStream) -> TokenStream {
        let private = private();
        let tie =
            typed_only(&tokens!(Span::call_site() => __vacant = #private::Slot::new(#typed_like);));
        self.flag(local, &tokens!(Span::call_site() => { let mut __vacant = #private::Slot::empty(); #tie __vacant }), false)
    }

    /// Points a flagged local's name at the value in its slot.
    pub(super) fn view(&self, number: usize) -> TokenStream {
        let (local, flagged, private, quiet) = (
            &self.locals.all[number],
            flagged(number),
            private(),
            quiet(),
        );
        let (name, span) = (&local.name, local.name.span());
        let view = if local.mutability.is_some() {
            tokens!(span => #flagged.get_mut())
        } else if self.plan.locals[number].written_in.is_empty() || local.is_deferred {
            tokens!(span => #flagged[#private::Stays].view())
        } else {
            tokens!(span => match #private::Type::of_slot(&#flagged).access().verdict() { __access => #flagged[__access].view() })
        };
        tokens!(span => #quiet { #name = #view; })
    }

    /// A macro sees the locals of the place where it is defined, so it reaches one that is shadowed.
    fn alias(&self, number: usize) -> Option<TokenStream> {
        let (local, alias) = (&self.locals.all[number], numbered("shadowed", number));
        let name = &local.name;
        (local.is_shadowed && self.plan.locals[number].has_slot)
            .then(|| tokens!(name.span() => #[allow(unused_macros)] macro_rules! #alias { () => { #name }; }))
    }

    pub(super) fn saves(&self, from: usize, to: usize, span: Span) -> TokenStream {
        let mut out = TokenStream::new();
        for &(number, presence) in &self.plan.stages[from].exits[&to] {
            let local = &self.locals.all[number];
            let at = local.name.span();
            let here = |name: Ident| shown_at(at, quote!(#name));
            let (slot, flagged, leftover) = (
                here(slot(number)),
                here(flagged(number)),
                here(numbered("leftover", number)),
            );
            let private = shown_at(at, private());
            let (mut name, alias) = (local.name.clone(), numbered("shadowed", number));
            // An error about a value that is not there then points at the use that needs it.
            let uses = &self.plan.locals[number].used_in;
            let later = uses
                .range(to..)
                .chain(uses)
                .next()
                .filter(|_| presence == Presence::Live);
            name.set_span(
                name.span()
                    .located_at(later.map_or(span, |it| self.locals.uses[*it.1].name.span())),
            );
            let name = if local.is_shadowed {
                tokens!(span => #alias!())
            } else {
                quote!(#name)
            };

            let saved = match (self.mode(from, number), presence) {
                (Some(Mode::Guarded | Mode::InPlace), _) => {
                    let guard = numbered("guard", number);
                    out.extend(tokens!(span => #guard.keep();));
                    continue;
                }
                (Some(Mode::Flagged), Presence::Absent) => {
                    out.extend(tokens!(span => ::core::mem::drop(#flagged);));
                    continue;
                }
                (_, Presence::Absent) => continue,
                (Some(Mode::Flagged), Presence::Live) => {
                    tokens!(span => { #private::touch(&*#name); #flagged })
                }
                (Some(Mode::Flagged), _) => quote!(#flagged),
                _ => tokens!(span => #private::Slot::new(#name)),
            };

            let save = if self.plan.locals[number].is_leftover {
                tokens!(at => if #leftover.is_kept() { #leftover.proof(); #slot.fill(#leftover.save(#saved)); })
            } else if local.is_fixed_parameter() && self.mode(from, number) == Some(Mode::Native) {
                tokens!(at => #slot.lender().fill(#slot, #saved);)
            } else {
                tokens!(at => #slot.fill(#saved);)
            };
            out.extend(if presence == Presence::Captured && self.mode(from, number) == Some(Mode::Native) {
                let probe = inferred(&tokens!(at => #private::Type::of(&#name).pointer().verdict()), at);
                tokens!(at => let __verdict = #probe.answer(); if __verdict.stays() { __verdict.if_stays(); #save })
            } else {
                save
            });
        }
        out
    }
}
