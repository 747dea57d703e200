//! Closures that capture a local whose name is a view, or that are made later than they are written.

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::Expr;

use super::names::{flagged, private, quiet, shown_at};
use super::uses::{Rewriter, viewed};
use crate::resolve::locals::{Capture, Use, UseKind};
use crate::syntax::tokens::tokens;

impl Rewriter<'_> {
    /// What stands for a local inside the closure that `wrapper` gives it to, if not its name.
    pub fn spelling_in_closure(&self, name: &Ident, wrapper: usize) -> Option<TokenStream> {
        let UseKind::Capture(capture) = self.usage(wrapper).kind else {
            unreachable!("only a capture speaks for other uses")
        };
        if capture.is_postponed {
            Some(viewed(name))
        } else if capture.is_move || self.viewed_local(wrapper).is_none() {
            None
        } else if capture.takes && self.ending_local(wrapper).is_some() {
            Some(tokens!(name.span() => #name.value))
        } else {
            Some(viewed(name))
        }
    }

    /// Gives a closure a viewed local in the way that it would have captured a plain one.
    pub fn capturing(
        &self,
        number: usize,
        capture: Capture,
        closure: &Expr,
    ) -> Option<TokenStream> {
        let (name, local) = (&self.usage(number).name, self.viewed_local(number)?);
        let (span, flagged, private, quiet) = (name.span(), flagged(local), private(), quiet());
        let is_taken = capture.takes && self.ending_local(number).is_some();
        let open = self.opener(local, !capture.has_inner_move);
        let value = match capture {
            Capture { is_move: true, .. } if is_taken => tokens!(span => #flagged.take()),
            Capture { is_move: true, .. } => tokens!(span => *#name),
            _ if is_taken => {
                tokens!(span => match #private::Type::of_slot(&#flagged).read().verdict() { __verdict => #flagged[__verdict].#open() })
            }
            Capture {
                has_inner_move: true,
                ..
            } => tokens!(span => &*#name),
            _ => return None,
        };
        Some(tokens!(span => ({ #quiet let mut #name = #value; #closure })))
    }

    /// Lends a local to a closure that is made too late to take it.
    pub fn lending(&self, number: usize, capture: Capture, closure: &Expr) -> Option<TokenStream> {
        let Use {
            name,
            local,
            may_write,
            ..
        } = self.usage(number);
        let (span, private, quiet) = (name.span(), private(), quiet());
        let place = self
            .viewed_local(number)
            .map_or_else(|| quote!(#name), |_| viewed(name));
        let mutability = self.machine.locals.all[(*local)?].mutability;
        let mutability = mutability.filter(|_| *may_write && !capture.has_inner_move);
        let refusal = shown_at(span, tokens!(span => #private::taken_late(&#place);));
        let refusal = capture.gives_away.then_some(refusal);
        Some(tokens!(span => ({ #refusal #quiet let #name = &#mutability #place; #closure })))
    }
}
