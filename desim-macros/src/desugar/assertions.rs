//! Yields inside `assert!` and its kin.

use proc_macro2::{Ident, Span};
use syn::{Expr, ExprMacro};

use super::Desugarer;
use crate::syntax::macro_call::{Arguments, Family, name};
use crate::syntax::marker::{Marker, suspends};
use crate::syntax::tokens::{code, start};

impl Desugarer<'_> {
    /// Rewrites an assertion that does not always evaluate its yields, or would quote them.
    pub(super) fn simplify_assertion(&mut self, expr: &Expr) -> Option<Expr> {
        let Expr::Macro(ExprMacro { mac, .. }) = expr else {
            return None;
        };
        let Arguments {
            family: Family::Assert { operands, is_debug },
            exprs,
            ..
        } = Arguments::of_known(mac)?
        else {
            return None;
        };
        let (span, (tested, message)) = (start(mac), exprs.split_at_checked(operands)?);
        if is_debug {
            let always = Ident::new(&name(mac)["debug_".len()..], span);
            return Some(
                code!(span => if ::core::cfg!(debug_assertions) { ::core::#always!(#(#exprs),*); }),
            );
        }
        // With the user's span, it reports the user's line.
        let panic = quote::quote_spanned!(span => ::core::panic);
        match tested {
            [condition] if message.is_empty() => {
                let text = span_text(condition);
                Some(code!(span => if !(#condition) { #panic!("assertion failed: {}", #text); }))
            }
            [condition] => Some(code!(span => if !(#condition) { #panic!(#(#message),*); })),
            _ => {
                if let Some(yielding) = message.iter().find(|it| suspends(it)) {
                    self.errors.at(
                        yielding,
                        "this message cannot yield; write an `if` and a `panic!`",
                    );
                }
                None
            }
        }
    }
}

/// An expression as the user wrote it, near enough.
fn span_text(expr: &Expr) -> String {
    let forms = [Marker::Yield, Marker::YieldFrom, Marker::With, Marker::Try];
    forms
        .into_iter()
        .fold(quote::quote!(#expr).to_string(), |text, form| {
            let marker = form.ident(Span::call_site()).to_string();
            text.replace(&format!("{marker} "), &marker)
                .replace(&marker, form.spelling().unwrap_or_default())
        })
}
