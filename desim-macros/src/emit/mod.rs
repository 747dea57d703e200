//! Writes the function that makes the state machine.
//!
//! The machine is an enum of states, a frame with a slot for each saved local, and a closure that
//! runs one segment. Only in a closure does rustc infer the types of the slots.

mod frame;
mod lints;
mod names;
mod parts;
mod patterns;
mod probes;
mod scopes;
mod states;
mod uses;
mod viewer;

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::{AttrStyle, Item};

use self::names::{States, private};
use crate::graph::Segment;
use crate::parse::{Flavor, Function};
use crate::plan::Plan;
use crate::resolve::locals::Locals;
use crate::syntax::runtime::runtime;
use crate::syntax::tokens::{hidden, tokens};

/// What the earlier stages have found.
struct Machine<'a> {
    function: &'a Function,
    locals: &'a Locals,
    plan: &'a Plan,
    segments: &'a [Segment],
    states: States,
}

pub fn emit(
    function: &Function,
    items: &[Item],
    locals: &Locals,
    mut segments: Vec<Segment>,
    plan: &Plan,
) -> TokenStream {
    let bodies: Vec<_> = segments
        .iter_mut()
        .map(|it| std::mem::take(&mut it.body))
        .collect();
    let machine = Machine {
        function,
        locals,
        plan,
        states: States::of(&segments),
        segments: &segments,
    };
    let arms = bodies
        .into_iter()
        .enumerate()
        .map(|(number, body)| machine.arm(number, body));
    let (span, private) = (function.signature.ident.span(), private());
    let (variants, env, env_type) = (&machine.states.0, &function.env, context_type(function));
    let (yielded, output) = (yielded_type(function), &function.output_in_body);
    let frame::Frame {
        slots,
        initial,
        copies,
        sendable,
    } = machine.frame();
    let mutability = function.env_mutability;
    let (witnesses, settlements) = machine.witnesses(None);
    let lowered = tokens!(span => #private::Machine::new(
        __State::Start,
        __frame,
        |__state, (#(#slots,)*), #mutability #env: #env_type| -> #private::Next<#yielded, #output> {
            #witnesses
            #[allow(clippy::borrow_deref_ref, clippy::explicit_auto_deref, clippy::deref_addrof)]
            #[allow(clippy::used_underscore_binding, clippy::redundant_pattern_matching)]
            match *__state { #(#arms)* }
            #settlements
            #[allow(unreachable_code)]
            #private::Next::Jumped
        },
        |(#(#slots,)*), __refusal| #copies,
    ));
    let (calls, name) = (
        function.calls(hidden(span)),
        function.signature.ident.to_string(),
    );
    let made = match function.flavor {
        Flavor::Process => {
            let viewer = machine.viewer();
            tokens!(span => #calls::Lowered::new(#lowered, |__state, (#(#slots,)*), __inspector| { #viewer }, |(#(#slots,)*)| (#(#sendable,)*), |__output| #private::Profile {
                name: #name,
                clone: __output.cloner(),
                is_err: __output.is_err(),
            }))
        }
        Flavor::Generator => {
            let (reply, thrown) = (reply_type(function), function.thrown_type());
            tokens!(span => #calls::start(#lowered, |__mail: #calls::CloneMail<(_, #reply, #thrown, _)>| __mail.copier()))
        }
    };
    let (quiet, forms) = (names::quiet(), &function.forms);
    let body = tokens!(span =>
        #(#items)*
        #(#forms!(__imported);)*
        #[derive(::core::clone::Clone, ::core::marker::Copy)]
        enum __State { #(#variants,)* }
        #quiet
        let __frame = (#(#initial,)*);
        #made
    );
    with_signature(function, &body)
}

/// The function without its body, so that its callers raise no errors of their own.
pub fn stub(function: &Function) -> TokenStream {
    let calls = function.calls(Span::mixed_site());
    let stub = with_signature(function, &quote!(#calls::stub()));
    quote!(#[allow(unused)] #stub)
}

fn with_signature(function: &Function, body: &TokenStream) -> TokenStream {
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

fn yielded_type(function: &Function) -> TokenStream {
    or_unit(function.options.yields.as_ref())
}

fn reply_type(function: &Function) -> TokenStream {
    or_unit(function.options.reply.as_ref())
}

fn context_type(function: &Function) -> TokenStream {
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
