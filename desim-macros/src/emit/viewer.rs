//! The closure that shows a suspended process: its graph, its locals and its wait.

use proc_macro2::{Literal, Span, TokenStream};
use quote::quote;

use super::Machine;
use super::names::{private, slot, wait};
use crate::desugar::tree::Suspension;
use crate::graph::Entry;
use crate::resolve::locals::Local;
use crate::syntax::tokens::tokens;

/// A diagram shows at most this many characters of a yield's argument.
const LONGEST_QUOTE: usize = 60;

/// What a local is shown as. The macro's temporaries are not shown.
fn shown_name(local: &Local) -> Option<String> {
    match local.name.to_string() {
        _ if local.is_self() => Some("self".to_owned()),
        _ if local.is_iterator() => Some("(for)".to_owned()),
        name => (!local.is_generated()).then_some(name),
    }
}

fn quotation(suspension: Suspension) -> String {
    let form = if suspension.delegates {
        "yield_from_!"
    } else {
        "yield_!"
    };
    // Code that another macro has put together has no text.
    let written = suspension.brackets.source_text().unwrap_or_default();
    let mut inside = written.chars();
    let inside = match (inside.next(), inside.next_back()) {
        (Some('(' | '[' | '{'), Some(_)) => inside.as_str(),
        _ => "..",
    };
    let mut text = inside.split_whitespace().collect::<Vec<_>>().join(" ");
    if let Some((cut, _)) = text.char_indices().nth(LONGEST_QUOTE) {
        text.replace_range(cut.., "..");
    }
    format!("{form}({text})")
}

impl Machine<'_> {
    /// The closure's body, which has `__state`, the slots and `__inspector` in scope.
    pub(super) fn viewer(&self) -> TokenStream {
        let (span, blueprint) = (Span::call_site(), self.blueprint());
        let mut out = tokens!(span => __inspector.function(*__state as usize, &#blueprint););
        for (number, (local, plan)) in self.locals.all.iter().zip(&self.plan.locals).enumerate() {
            let Some(name) = shown_name(local).filter(|_| plan.has_slot) else {
                continue;
            };
            let (slot, states) = (
                slot(number),
                plan.shown_in.iter().map(|it| {
                    let (start, end) = (
                        Literal::usize_unsuffixed(it.start),
                        Literal::usize_unsuffixed(it.end),
                    );
                    quote!((#start, #end))
                }),
            );
            out.extend(
                tokens!(span => #slot.viewer().show(#slot, #name, &[#(#states),*], __inspector);),
            );
        }
        for (number, segment) in self.segments.iter().enumerate() {
            let wait = wait(number);
            out.extend(match segment.entry {
                Entry::Resume(it) if it.delegates => {
                    tokens!(span => #wait.callee().show(#wait, __inspector);)
                }
                Entry::Resume(_) => tokens!(span => __inspector.wait(#wait);),
                Entry::Start | Entry::Join => continue,
            });
        }
        out
    }

    fn blueprint(&self) -> TokenStream {
        let (private, ident) = (private(), &self.function.signature.ident);
        let states = self
            .segments
            .iter()
            .zip(&self.plan.segments)
            .map(|(segment, plan)| {
                let line = Literal::usize_unsuffixed(segment.span.start().line);
                let text = match segment.entry {
                    Entry::Resume(suspension) => quotation(suspension),
                    Entry::Start | Entry::Join => String::new(),
                };
                let mut next: Vec<_> = plan.exits.keys().copied().collect();
                next.extend(plan.returns.then_some(self.segments.len()));
                next.sort_unstable();
                let next = next.into_iter().map(Literal::usize_unsuffixed);
                quote!(#private::State { line: #line, text: #text, next: &[#(#next),*] })
            });
        let (name, file) = (ident.to_string(), ident.span().file());
        quote!(#private::Blueprint { name: #name, file: #file, states: &[#(#states),*] })
    }
}
