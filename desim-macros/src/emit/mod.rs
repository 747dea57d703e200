//! Writes the state machine.
pub fn stub(_: &crate::parse::Function) -> proc_macro2::TokenStream {
    proc_macro2::TokenStream::new()
}
