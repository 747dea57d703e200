//! The path of `desim-runtime`, to which a model's `Cargo.toml` may give any name.
//!
//! A procedural macro has no `$crate`. A hidden name in the prelude would serve only those who
//! import all of the prelude, so the name is read from the manifest.

use std::cell::RefCell;

use proc_macro_crate::{FoundCrate, crate_name};
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote_spanned;

thread_local! {
    /// `None` inside the runtime itself, and in a build without Cargo.
    static NAME: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// Each expansion starts with this, since an editor expands for many crates on one thread.
pub fn find() {
    NAME.set(match crate_name("desim-runtime") {
        Ok(FoundCrate::Name(name)) => Some(name),
        Ok(FoundCrate::Itself) | Err(_) => None,
    });
}

/// The path of the crate.
///
/// A `#[track_caller]` function reports the user's line only if its whole call has the user's own
/// span, so this takes the span as it is.
pub fn runtime(span: Span) -> TokenStream {
    let name = NAME.with_borrow(|it| Ident::new(it.as_deref().unwrap_or("desim_runtime"), span));
    quote_spanned!(span => ::#name)
}

/// The path of its hidden module, which holds what only generated code uses.
pub fn support(span: Span) -> TokenStream {
    let runtime = runtime(span);
    quote_spanned!(span => #runtime::__private)
}
