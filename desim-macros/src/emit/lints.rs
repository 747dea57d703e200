//! Keeps the lints about a local as they would be in a plain function.
//!
//! Saving a local uses it, and each segment sees only its own uses. So false warnings are silenced,
//! and true ones are provoked where the lowering would hide them.

use proc_macro2::{Span, TokenStream};
use syn::Attribute;
use syn::token::Mut;

use super::Machine;
use super::names::{private, quiet};
use crate::plan::Mode;
use crate::resolve::locals::Local;
use crate::syntax::tokens::{code, tokens};

impl Machine<'_> {
    /// Whether segments other than the one that declares it have a say in its lints.
    pub(super) fn is_used_elsewhere(&self, local: usize) -> bool {
        let plan = &self.plan.locals[local];
        plan.used_in.keys().any(|&it| it != plan.home)
    }

    /// `is_rebound` says that the declared local is moved at once, to one that takes its place.
    pub(super) fn declaration_lints(&self, number: usize, is_rebound: bool) -> TokenStream {
        let (local, plan) = (&self.locals.all[number], &self.plan.locals[number]);
        let (name, span, private, quiet) = (&local.name, local.name.span(), private(), quiet());
        let is_written_unseen = plan
            .written_in
            .iter()
            .any(|&it| is_rebound || it != plan.home);
        let first = syn::LitInt::new("0", span);
        let is_overwritten = local.is_copy
            && plan.is_assigned
            && !self.plan.starts_live[number]
            && self.is_used_elsewhere(number);
        match local.mutability {
            Some(_) if is_overwritten && !local.is_deferred => tokens!(span =>
                #quiet { #private::touch(&mut #name); }
                #[allow(non_snake_case, clippy::all, clippy::pedantic)]
                { let mut #name = #first; #name = 1; #private::touch(&#name); }
            ),
            _ if local.is_deferred || local.is_generated() => TokenStream::new(),
            Some(_) if is_written_unseen => {
                tokens!(span => #quiet { #private::touch(&mut #name); })
            }
            _ if self.is_used_elsewhere(number) => {
                tokens!(span => #quiet { #private::touch(&#name); })
            }
            _ if !local.is_mentioned
                && plan.used_in.is_empty()
                && (plan.has_slot || is_rebound) =>
            {
                unused(local, None)
            }
            _ => TokenStream::new(),
        }
    }

    /// For a `let` without a value, where rustc does not see the assignments that follow.
    pub(super) fn deferral_lints(
        &self,
        segment: usize,
        binding: usize,
        span: Span,
    ) -> Option<Attribute> {
        let is_unjudged = |&it: &usize| {
            self.locals.all[it].is_deferred
                && (self.is_used_elsewhere(it) || self.mode(segment, it) == Some(Mode::Flagged))
        };
        let mut locals = self.locals.bindings[binding].locals.iter();
        locals
            .any(is_unjudged)
            .then(|| code!(span => #[allow(unused, clippy::needless_late_init)]))
    }

    pub(super) fn parameter_lints(&self) -> TokenStream {
        let parameters = self
            .locals
            .all
            .iter()
            .zip(&self.plan.locals)
            .take_while(|it| it.0.is_parameter);
        let lints = parameters.filter(|it| !it.0.name.to_string().starts_with("__")).map(|(local, plan)| {
            let (name, mutability, private) = (&local.name, local.mutability, private());
            if plan.used_in.is_empty() {
                unused(local, mutability)
            } else if mutability.is_some() && plan.written_in.is_empty() {
                tokens!(name.span() => #[allow(non_snake_case, clippy::all, clippy::pedantic)] { let #mutability #name = (); #private::touch(&#name); })
            } else {
                TokenStream::new()
            }
        });
        lints.collect()
    }

    /// `let name`, for a segment that restores a local. If only that segment may write to it, then
    /// rustc can tell there whether `mut` is needed.
    pub(super) fn redeclaration(&self, segment: usize, number: usize) -> TokenStream {
        let (local, plan) = (&self.locals.all[number], &self.plan.locals[number]);
        let (name, mutability) = (&local.name, local.mutability);
        let is_judge = !plan.is_assigned
            && !name.to_string().starts_with("__")
            && plan.written_in.iter().eq([&segment])
            && self.mode(segment, number) == Some(Mode::Native);
        if is_judge {
            return tokens!(name.span() => #[allow(unused_variables, unused_assignments, non_snake_case, clippy::all, clippy::pedantic)] let #mutability #name);
        }
        let quiet = quiet();
        tokens!(name.span() => #quiet let #mutability #name)
    }
}

fn unused(local: &Local, mutability: Option<Mut>) -> TokenStream {
    let name = &local.name;
    if name.to_string().starts_with('_') {
        return TokenStream::new();
    }
    tokens!(name.span() => #[allow(non_snake_case, clippy::all, clippy::pedantic)] { let #mutability #name = (); })
}
