//! The attribute's own arguments.

use proc_macro2::{Ident, Span, TokenStream};
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::{Error, Token, Type};

use super::Flavor;
use crate::syntax::errors::Errors;

#[derive(Default)]
pub struct Options {
    /// `no_fork` or `no_clone`.
    pub never_copied: bool,
    pub yields: Option<Type>,
    pub reply: Option<Type>,
    pub error: Option<Type>,
}

pub fn parse(flavor: Flavor, tokens: TokenStream, errors: &mut Errors) -> Options {
    let mut options = Options::default();
    let list = |input: ParseStream| {
        while !input.is_empty() {
            let name = Ident::parse_any(input)?;
            let typed = || {
                input
                    .parse::<Token![=]>()
                    .and_then(|_| input.parse())
                    .map(Some)
            };
            match (flavor, name.to_string().as_str()) {
                (Flavor::Process, "no_fork") | (Flavor::Generator, "no_clone") => {
                    options.never_copied = true;
                }
                (Flavor::Generator, "yield") => options.yields = typed()?,
                (Flavor::Generator, "reply") => options.reply = typed()?,
                (Flavor::Generator, "error") => options.error = typed()?,
                (Flavor::Process, _) => {
                    return Err(Error::new(name.span(), "the only option is `no_fork`"));
                }
                (Flavor::Generator, _) => {
                    let message =
                        "the options are `yield = T`, `reply = R`, `error = E` and `no_clone`";
                    return Err(Error::new(name.span(), message));
                }
            }
            if !input.is_empty() {
                input.parse::<Token![,]>()?;
            }
        }
        if flavor == Flavor::Generator && options.yields.is_none() {
            let message = "say what the generator yields, as in `#[generator(yield = u32)]`";
            return Err(Error::new(Span::call_site(), message));
        }
        Ok(())
    };
    if let Err(error) = list.parse2(tokens) {
        errors.add(error);
    }
    options
}
