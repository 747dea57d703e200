//! What callers see of a lowered function, and the types that its closure is given.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::AttrStyle;

use crate::parse::{Flavor, Function};
use crate::syntax::runtime::runtime;
use crate::syntax::tokens::{hidden, tokens};

/// The function without its body, so that its callers raise no errors of their own.
pub fn stub(function: &Function) -> TokenStream {
    let calls = function.calls(Span::mixed_site());
    let stub = with_signature(function, &quote!(#calls::stub()));
    quote!(#[allow(unused)] #stub)
}

pub fn with_signature(function: &Function, body: &TokenStream) -> TokenStream {
    let Function { vis, output, .. } = function;
    let attrs = function.attrs.iter().map(|it| syn::Attribute {
        style: AttrStyle::Outer,
        ..it.clone()
    });
    let mut signature = function.signature.clone();
    let span = signature.ident.span();
    let runtime = runtime(hidden(span));
    let result = match function.flavor {
        Flavor::Process => tokens!(span => impl #runtime::Process<Output = #output>),
        Flavor::Generator => {
            let (yielded, reply, thrown) = (
                yielded_type(function),
                reply_type(function),
                function.thrown_type(),
            );
            let types = quote!(#yielded, #reply, #thrown, #output);
            tokens!(span => #runtime::Generator<impl #runtime::GeneratorBody<#types>, #types>)
        }
    };
    signature.output =
        syn::ReturnType::Type(syn::Token![->](span), Box::new(syn::Type::Verbatim(result)));
    quote!(#(#attrs)* #vis #signature { #body })
}

fn or_unit(ty: Option<&syn::Type>) -> TokenStream {
    ty.map_or_else(|| quote!(()), |it| quote!(#it))
}

pub fn yielded_type(function: &Function) -> TokenStream {
    or_unit(function.options.yields.as_ref())
}

pub fn reply_type(function: &Function) -> TokenStream {
    or_unit(function.options.reply.as_ref())
}

pub fn context_type(function: &Function) -> TokenStream {
    let (calls, reply, thrown) = (
        function.calls(Span::mixed_site()),
        reply_type(function),
        function.thrown_type(),
    );
    match (function.flavor, &function.env_type) {
        (Flavor::Process, ty) => quote!(#ty),
        (Flavor::Generator, _) => quote!(&mut #calls::Inbox<#reply, #thrown>),
    }
}
