//! The frame, and the values that carry types from one segment to another.

use proc_macro2::{Ident, TokenStream};

use super::Machine;
use super::names::{leftover, moved, private, shown_at, slot, typed_only, wait, witness};
use crate::graph::Entry;
use crate::parse::Flavor;
use crate::resolve::locals::{Local, Origin};
use crate::syntax::tokens::tokens;

pub struct Frame {
    /// In the order in which they are dropped: waits, then locals from the last to the first.
    pub slots: Vec<Ident>,
    pub initial: Vec<TokenStream>,
    /// The expression that copies them all.
    pub copies: TokenStream,
    /// The checks that each local is `Send`.
    pub sendable: Vec<TokenStream>,
}

fn describe(local: &Local) -> String {
    let (name, span) = (local.name.to_string(), local.name.span());
    let what = match name {
        _ if local.is_self() => "`self`".to_owned(),
        _ if local.is_iterator() => "the iterator of the `for` loop".to_owned(),
        _ if local.is_generated() => "a value".to_owned(),
        _ => format!("`{name}`"),
    };
    format!(
        "{what} at {}:{} is not `Clone`",
        span.file(),
        span.start().line
    )
}

impl Machine<'_> {
    pub(super) fn frame(&self) -> Frame {
        let (private, span) = (private(), self.function.signature.ident.span());
        let empty = tokens!(span => #private::Slot::empty());
        let (mut slots, mut initial, mut copies) = (Vec::new(), Vec::new(), Vec::new());
        let mut add = |slot: Ident, value, reason: String, span| {
            copies.push(shown_at(
                span,
                tokens!(span => #slot.copier().copy(#slot, #reason, __refusal)),
            ));
            slots.push(slot);
            initial.push(value);
        };
        for (number, segment) in self.segments.iter().enumerate() {
            if matches!(segment.entry, Entry::Resume(it) if it.delegates || self.function.flavor == Flavor::Process)
            {
                add(
                    wait(number),
                    empty.clone(),
                    "what it waits for cannot be copied".to_owned(),
                    segment.span,
                );
            }
        }
        let saved = self
            .locals
            .all
            .iter()
            .enumerate()
            .rev()
            .filter(|it| self.plan.locals[it.0].has_slot);
        for (number, local) in saved.clone() {
            let name = self.function.parameters.get(number).map(|it| &it.name);
            let value = name.map_or(
                empty.clone(),
                |name| tokens!(name.span() => #private::Slot::new(#name)),
            );
            add(slot(number), value, describe(local), local.name.span());
        }
        let copies = if self.function.options.never_copied {
            let option = if self.function.flavor == Flavor::Process {
                "no_fork"
            } else {
                "no_clone"
            };
            let reason = format!("`{}` is declared `{option}`", self.function.signature.ident);
            let empties = slots.iter().map(|_| &empty);
            tokens!(span => { __refusal.refuse(#reason); (#(#empties,)*) })
        } else {
            tokens!(span => (#(#copies,)*))
        };
        let sendable = saved.filter(|it| !it.1.is_copy).map(|(number, local)| {
            let (span, slot) = (local.name.span(), slot(number));
            shown_at(
                span,
                tokens!(span => #private::process::sendable(#slot).confirm()),
            )
        });
        Frame {
            slots,
            initial,
            copies,
            sendable: sendable.collect(),
        }
    }

    /// What goes before the segments, and what goes after them, when all types are known.
    ///
    /// With a segment, it is those that no other needs. The sooner that a type is settled, the less
    /// work it makes for inference.
    pub(super) fn witnesses(&self, segment: Option<usize>) -> (TokenStream, TokenStream) {
        let (private, mut before, mut after) = (private(), TokenStream::new(), TokenStream::new());
        for (number, (local, plan)) in self.locals.all.iter().zip(&self.plan.locals).enumerate() {
            let span = local.name.span();
            if plan.has_witness && segment.is_none() {
                let (witness, slot) = (witness(number), slot(number));
                before.extend(tokens!(span => let #witness = #private::Type::ANY;));
                before.extend(
                    local
                        .is_parameter
                        .then(|| typed_only(&tokens!(span => #witness.is(&#slot.take());))),
                );
            }
            let is_confined = || !local.is_vague && !self.is_used_elsewhere(number);
            if plan.is_leftover
                && segment.is_none_or(|it| it == plan.home)
                && is_confined() == segment.is_some()
            {
                let leftover = leftover(number);
                before.extend(tokens!(span => let #leftover = #private::Leftover::NEW;));
                let mut verdict = match local.origin {
                    Origin::Closure { .. } => tokens!(span => #private::Skip),
                    Origin::Lent(_) => tokens!(span => #leftover.probe_lent().verdict()),
                    Origin::Other | Origin::Timeout | Origin::Handle => {
                        tokens!(span => #leftover.probe().verdict())
                    }
                };
                if plan.decisive_use.is_some() {
                    let moved = moved(number);
                    before.extend(tokens!(span => let #moved = #private::Type::ANY;));
                    verdict = tokens!(span => #moved.answer().gone_or(#verdict));
                }
                after.extend(shown_at(span, tokens!(span => #leftover.settle(#verdict);)));
            }
        }
        let after = if after.is_empty() {
            after
        } else {
            typed_only(&after)
        };
        (before, after)
    }
}
