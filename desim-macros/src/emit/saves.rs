//! Puts a segment's locals back in the frame at an exit.

use proc_macro2::{Span, TokenStream};

use super::Machine;
use super::names::{alias, flagged, guard, leftover, private, shown_at, slot};
use super::probes::inferred;
use crate::plan::{Mode, Presence};
use crate::syntax::tokens::tokens;

impl Machine<'_> {
    pub(super) fn saves(&self, from: usize, to: usize, exit: Span) -> TokenStream {
        let save = |&(number, presence): &(usize, Presence)| {
            let at = self.locals.all[number].name.span();
            let (private, name) = (
                shown_at(at, private()),
                self.name_at_exit(number, presence, to, exit),
            );
            let (flagged, guard) = (shown_at(at, flagged(number)), guard(number));
            let mode = self.plan.segments[from].locals[&number].0;
            let fill = |value| self.fill(number, mode, &value);
            match (mode, presence) {
                (Mode::Guarded | Mode::InPlace, _) => tokens!(exit => #guard.keep();),
                (Mode::Flagged, Presence::Absent) => tokens!(exit => ::core::mem::drop(#flagged);),
                (Mode::Flagged, Presence::Live) => {
                    fill(tokens!(exit => { #private::touch(&*#name); #flagged }))
                }
                (Mode::Flagged, _) => fill(flagged),
                (Mode::Native, Presence::Absent) => TokenStream::new(),
                (Mode::Native, Presence::Captured) => {
                    let probe = inferred(
                        &tokens!(at => #private::Type::of(&#name).pointer().verdict()),
                        at,
                    );
                    let fill = fill(tokens!(exit => #private::Slot::new(#name)));
                    tokens!(at => let __verdict = #probe.answer(); if __verdict.stays() { __verdict.if_stays(); #fill })
                }
                (Mode::Native, _) => fill(tokens!(exit => #private::Slot::new(#name))),
            }
        };
        self.plan.segments[from].exits[&to]
            .iter()
            .map(save)
            .collect()
    }

    /// It stands at a later use, if there is one, so that an error about a value that is not there
    /// points at the use that needs it.
    fn name_at_exit(
        &self,
        number: usize,
        presence: Presence,
        to: usize,
        exit: Span,
    ) -> TokenStream {
        let local = &self.locals.all[number];
        if local.is_shadowed {
            let alias = alias(number);
            return tokens!(exit => #alias!());
        }
        let uses = &self.plan.locals[number].used_in;
        let later = uses.range(to..).chain(uses).next();
        let later = later.filter(|_| presence == Presence::Live);
        let span = later.map_or(exit, |it| self.locals.uses[*it.1].name.span());
        shown_at(span, &local.name)
    }

    /// Stores `value`, which is a `Slot`, in the frame.
    fn fill(&self, number: usize, mode: Mode, value: &TokenStream) -> TokenStream {
        let local = &self.locals.all[number];
        let at = local.name.span();
        let (slot, leftover) = (shown_at(at, slot(number)), shown_at(at, leftover(number)));
        if self.plan.locals[number].is_leftover {
            tokens!(at => if #leftover.is_kept() { #leftover.proof(); #slot.fill(#leftover.save(#value)); })
        } else if local.is_fixed_parameter() && mode == Mode::Native {
            tokens!(at => #slot.lender().fill(#slot, #value);)
        } else {
            tokens!(at => #slot.fill(#value);)
        }
    }
}
