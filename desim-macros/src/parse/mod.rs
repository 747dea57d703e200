//! Reads the attribute and the function.

mod attributes;
mod configure;
mod forms;
mod normalise;
mod options;
mod signature;

use proc_macro2::{Ident, TokenStream};
use syn::{Attribute, Block, ItemFn, Path, Result, Signature, Type, Visibility};

use crate::syntax::errors::Errors;
use crate::syntax::runtime::{runtime, support};
use crate::syntax::tokens::{hidden, tokens};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flavor {
    Process,
    Generator,
}

impl Flavor {
    pub fn name(self) -> &'static str {
        match self {
            Self::Process => "process",
            Self::Generator => "generator",
        }
    }
}

/// Everything but the body.
pub struct Function {
    pub flavor: Flavor,
    pub options: options::Options,
    /// The paths by which it names `yield_!` and its kin.
    pub forms: Vec<Path>,
    pub attrs: Vec<Attribute>,
    pub vis: Visibility,
    /// What callers see, but for the return type.
    pub signature: Signature,
    /// What the body calls its `Env`. A generator's inbox has a hidden name here.
    pub env: Ident,
    pub env_mutability: Option<syn::token::Mut>,
    pub env_type: Type,
    pub parameters: Vec<Parameter>,
    /// The result type as it is written.
    pub output: Type,
    /// The same where `impl Trait` cannot be written.
    pub output_in_body: Type,
}

pub struct Parameter {
    /// In the signature. It may be `self`.
    pub name: Ident,
    pub mutability: Option<syn::token::Mut>,
    pub ty: Option<Type>,
}

impl Parameter {
    /// The last name in the path of its type.
    pub fn type_name(&self) -> Option<&Ident> {
        match self.ty.as_ref()? {
            Type::Path(it) => it.path.segments.last().map(|it| &it.ident),
            _ => None,
        }
    }
}

impl Function {
    /// The runtime's calls for this flavour, with the span as it is given.
    pub fn calls(&self, span: proc_macro2::Span) -> TokenStream {
        let (support, module) = (support(span), Ident::new(self.flavor.name(), span));
        quote::quote_spanned!(span => #support::#module)
    }

    /// The type of what `try_!` catches.
    pub fn thrown_type(&self) -> TokenStream {
        let runtime = runtime(hidden(self.env.span()));
        match (self.flavor, &self.options.error) {
            (Flavor::Process, _) => tokens!(self.env.span() => #runtime::Interrupt),
            (Flavor::Generator, Some(error)) => quote::quote!(#error),
            (Flavor::Generator, None) => tokens!(self.env.span() => ::core::convert::Infallible),
        }
    }
}

#[expect(clippy::large_enum_variant, reason = "there is only ever one")]
pub enum Parsed {
    Function(Function, Block),
    /// The function again, once for each value of a `#[cfg]` inside it.
    Configured(TokenStream),
}

pub fn parse(
    flavor: Flavor,
    options: TokenStream,
    item: TokenStream,
    errors: &mut Errors,
) -> Result<Parsed> {
    let mut item: ItemFn = syn::parse2(item).map_err(|error| {
        let message = format!(
            "`#[{}]` goes on a function with a body: {error}",
            flavor.name()
        );
        syn::Error::new(error.span(), message)
    })?;
    if let Some(copies) = configure::split_on_cfg(flavor, &options, &item) {
        return Ok(Parsed::Configured(copies));
    }
    let options = options::parse(flavor, options, errors);
    let forms = forms::mark(&mut item.block, errors);
    normalise::normalise(&mut item);
    item.attrs
        .extend(attributes::lift_allowances(&mut item.block));
    let (function, body) = signature::parse(flavor, options, forms, item, errors);
    Ok(Parsed::Function(function, body))
}
