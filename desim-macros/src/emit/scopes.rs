//! Brings locals into a segment's scope: those that it declares, and those from the frame.

use proc_macro2::{Span, TokenStream};
use quote::quote;

use super::Machine;
use super::names::{alias, flagged, guard, private, quiet, slot, typed_only, witness};
use crate::plan::{Mode, Presence};
use crate::syntax::tokens::tokens;

impl Machine<'_> {
    pub(super) fn mode(&self, segment: usize, local: usize) -> Option<Mode> {
        self.plan.segments[segment]
            .locals
            .get(&local)
            .map(|it| it.0)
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
            let (local, plan) = (&self.locals.all[number], &self.plan.locals[number]);
            let (name, span) = (&local.name, local.name.span());
            let is_flagged = self.mode(segment, number) == Some(Mode::Flagged);
            let is_rebound =
                is_flagged || (follows_flagged && !local.is_copy && !local.is_deferred);
            out.extend(self.declaration_lints(number, is_rebound));
            if plan.has_witness {
                let witness = witness(number);
                out.extend(typed_only(&tokens!(span => #witness.is(&#name);)));
            }
            if local.is_deferred
                && !local.is_annotated
                && local.is_generated()
                && plan.used_in.is_empty()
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
        let held = &self.plan.segments[segment].locals;
        let locals = self.segments[segment].restores[restore].locals.iter();
        let mut out = TokenStream::new();
        for (&number, &(mode, presence)) in locals.filter_map(|it| held.get_key_value(it)) {
            let (span, slot, guard) = (
                self.locals.all[number].name.span(),
                slot(number),
                guard(number),
            );
            out.extend(match (mode, presence) {
                (Mode::Guarded, _) => tokens!(span => let #guard = #slot.guard();),
                (Mode::InPlace, _) => self.view_in_place(segment, number),
                (Mode::Native, _) => self.take_out(segment, number, presence),
                (Mode::Flagged, Presence::Absent) => {
                    let witness = witness(number);
                    self.flag_vacant(number, &tokens!(span => #witness.value()))
                }
                (Mode::Flagged, _) => {
                    let is_live = presence == Presence::Live;
                    self.flag(number, &tokens!(span => #slot.lift()), is_live)
                }
            });
            if matches!(mode, Mode::Native | Mode::Flagged) {
                out.extend(self.alias(number));
            }
        }
        out
    }

    fn view_in_place(&self, segment: usize, number: usize) -> TokenStream {
        let local = &self.locals.all[number];
        let (name, slot, guard, quiet) = (&local.name, slot(number), guard(number), quiet());
        let view = if local.mutability.is_some() {
            quote!(#guard.get_mut())
        } else if self.plan.locals[number].written_in.contains(&segment) {
            quote!(#guard.view())
        } else {
            quote!(&*#guard.get_mut())
        };
        tokens!(name.span() => let mut #guard = #slot.guard(); #quiet let #name = #view;)
    }

    /// Declares an ordinary local again, with the value from its slot if it has one.
    fn take_out(&self, segment: usize, number: usize, presence: Presence) -> TokenStream {
        let local = &self.locals.all[number];
        let (name, span, slot) = (&local.name, local.name.span(), slot(number));
        let declaration = self.redeclaration(segment, number);
        if presence == Presence::Absent {
            let witness = witness(number);
            let tie = typed_only(&tokens!(span => #name = #witness.value();));
            tokens!(span => #declaration; #tie)
        } else if local.is_fixed_parameter() {
            tokens!(span => #declaration = #slot.lender().take(#slot);)
        } else {
            tokens!(span => #declaration = #slot.take();)
        }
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
        let (local, alias) = (&self.locals.all[number], alias(number));
        let name = &local.name;
        (local.is_shadowed && self.plan.locals[number].has_slot)
            .then(|| tokens!(name.span() => #[allow(unused_macros)] macro_rules! #alias { () => { #name }; }))
    }
}
