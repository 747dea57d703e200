//! Keeps the lints about a local as they would be in a plain function.
//!
//! Saving a local uses it, and each segment sees only its own uses. So false warnings are silenced,
//! and true ones are provoked where the lowering would hide them.

use proc_macro2::TokenStream;

use super::Machine;
use super::names::{private, quiet};
use crate::plan::Mode;
use crate::syntax::tokens::tokens;

impl Machine<'_> {
    /// Whether segments other than the one that declares it have a say in its lints.
    pub(super) fn is_used_elsewhere(&self, local: usize) -> bool {
        let keeping = &self.plan.locals[local];
        keeping.used_in.keys().any(|&it| it != keeping.home)
    }

    /// `is_rebound` says that the declared local is moved at once, to one that takes its place.
    pub(super) fn declaration_lints(&self, number: usize, is_rebound: bool) -> TokenStream {
        let (local, keeping) = (&self.locals.all[number], &self.plan.locals[number]);
        let (name, span, private, quiet) = (&local.name, local.name.span(), private(), quiet());
        let is_written_unseen = keeping
            .written_in
            .iter()
            .any(|&it| is_rebound || it != keeping.home);
        let first = syn::LitInt::new("0", span);
        let is_overwritten = local.is_copy
            && keeping.is_assigned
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
                && keeping.used_in.is_empty()
                && (keeping.has_slot || is_rebound) =>
            {
                unused(local, None)
            }
            _ => TokenStream::new(),
        }
    }

    pub(super) fn parameter_lints(&self) -> TokenStream {
        let parameters = self
            .locals
            .all
            .iter()
            .zip(&self.plan.locals)
            .take_while(|it| it.0.is_parameter);
        let lints = parameters.filter(|it| !it.0.name.to_string().starts_with("__")).map(|(local, keeping)| {
            let (name, mutability, private) = (&local.name, local.mutability, private());
            if keeping.used_in.is_empty() {
                unused(local, mutability)
            } else if mutability.is_some() && keeping.written_in.is_empty() {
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
        let (local, keeping) = (&self.locals.all[number], &self.plan.locals[number]);
        let (name, mutability) = (&local.name, local.mutability);
        let is_judge = !keeping.is_assigned
            && !name.to_string().starts_with("__")
            && keeping.written_in.iter().eq([&segment])
            && self.mode(segment, number) == Some(Mode::Native);
        if is_judge {
            return tokens!(name.span() => #[allow(unused_variables, unused_assignments, non_snake_case, clippy::all, clippy::pedantic)] let #mutability #name);
        }
        let quiet = quiet();
        tokens!(name.span() => #quiet let #mutability #name)
    }
}

fn unused(
    local: &crate::resolve::locals::Local,
    mutability: Option<syn::token::Mut>,
) -> TokenStream {
    let name = &local.name;
    if name.to_string().starts_with('_') {
        return TokenStream::new();
    }
    tokens!(name.span() => #[allow(non_snake_case, clippy::all, clippy::pedantic)] { let #mutability #name = (); })
}
