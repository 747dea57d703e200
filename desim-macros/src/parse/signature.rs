//! The signature: what callers see, and what the body is given.

use proc_macro2::Ident;
use syn::visit::{self, Visit};
use syn::visit_mut::{self, VisitMut};
use syn::{
    Block, FnArg, ItemFn, Pat, PatType, ReceiverKind, ReturnType, Safety, Signature, Stmt, Type,
    TypeReference,
};

use super::options::Options;
use super::{Flavor, Function, Parameter};
use crate::syntax::errors::Errors;
use crate::syntax::pattern::whole_binding;
use crate::syntax::tokens::{code, hidden_ident, idents, mentions, start};

pub fn parse(
    flavor: Flavor,
    options: Options,
    forms: Vec<syn::Path>,
    item: ItemFn,
    errors: &mut Errors,
) -> (Function, Block) {
    let (mut attrs, mut signature, mut body) = (item.attrs, item.sig, *item.block);
    refuse_qualifiers(&mut signature, errors);
    let span = signature.ident.span();
    let mut env = (hidden_ident("__context", span), code!(span => &mut _));
    if flavor == Flavor::Process {
        let (name, ty) = take_env(&mut signature, errors);
        // A name that says it is unused would be linted wherever the generated code uses it.
        let is_silenced =
            |name: &Ident| name.to_string().starts_with('_') && !mentions(&body, name);
        env = (
            name.filter(|it| !is_silenced(it)).unwrap_or(env.0),
            ty.unwrap_or(env.1),
        );
        signature
            .inputs
            .iter()
            .for_each(|input| refuse_borrows(input, errors));
        require_send(&mut signature);
        if !signature.generics.params.is_empty()
            || idents(&signature.inputs).iter().any(|it| it == "impl")
        {
            attrs.push(code!(span => #[allow(clippy::multiple_bound_locations, clippy::implied_bounds_in_impls)]));
        }
    }
    let parameters = name_parameters(&mut signature, &mut body);
    let output = match std::mem::replace(&mut signature.output, ReturnType::Default) {
        ReturnType::Default => code!(span => ()),
        ReturnType::Type(_, ty) if matches!(*ty, Type::Never(_)) => {
            code!(span => ::core::convert::Infallible)
        }
        ReturnType::Type(_, ty) => *ty,
    };
    let mut output_in_body = output.clone();
    EraseImpl.visit_type_mut(&mut output_in_body);
    let function = Function {
        flavor,
        options,
        forms,
        attrs,
        vis: item.vis,
        signature,
        env: env.0,
        env_type: env.1,
        parameters,
        output,
        output_in_body,
    };
    (function, body)
}

fn refuse_qualifiers(signature: &mut Signature, errors: &mut Errors) {
    if let Some(token) = signature.asyncness.take() {
        errors.at(
            token,
            "remove `async`: this function is a state machine already, and waits with `yield_!`",
        );
    }
    if let Some(token) = signature.constness.take() {
        errors.at(
            token,
            "remove `const`: a function that yields cannot be evaluated at compile time",
        );
    }
    if let Safety::Unsafe(token) = signature.safety {
        errors.at(
            token,
            "remove `unsafe`: the body runs after the call has returned",
        );
    }
}

fn last_segment_is_env(ty: &Type) -> bool {
    match ty {
        Type::Reference(reference) => last_segment_is_env(&reference.elem),
        Type::Group(group) => last_segment_is_env(&group.elem),
        Type::Path(path) => path
            .path
            .segments
            .last()
            .is_some_and(|it| it.ident == "Env"),
        _ => false,
    }
}

fn is_unique_reference(ty: &Type) -> bool {
    match ty {
        Type::Group(group) => is_unique_reference(&group.elem),
        other => matches!(
            other,
            Type::Reference(TypeReference {
                mutability: Some(_),
                ..
            })
        ),
    }
}

/// Removes `env: &mut Env` from the signature.
fn take_env(signature: &mut Signature, errors: &mut Errors) -> (Option<Ident>, Option<Type>) {
    let is_env = |input: &FnArg| {
        matches!(input, FnArg::Typed(it) if last_segment_is_env(&it.ty)
            || whole_binding(&it.pat).is_some_and(|name| name.ident == "env"))
    };
    let Some(position) = signature.inputs.iter().position(is_env) else {
        errors.at(
            &signature.ident,
            "a process takes `env: &mut Env` as its first parameter",
        );
        return (None, None);
    };
    let mut inputs: Vec<_> = std::mem::take(&mut signature.inputs).into_iter().collect();
    let FnArg::Typed(env) = inputs.remove(position) else {
        unreachable!("it was found by its type")
    };
    signature.inputs = inputs.into_iter().collect();
    if position != usize::from(signature.receiver().is_some()) {
        errors.at(
            &env,
            "`env: &mut Env` must be the first parameter, after `self` if there is one",
        );
    } else if !is_unique_reference(&env.ty) {
        errors.at(
            &env.ty,
            "write `&mut Env`: a process borrows its environment mutably",
        );
    }
    (
        whole_binding(&env.pat).map(|it| it.ident.clone()),
        Some(*env.ty),
    )
}

fn refuse_borrows(input: &FnArg, errors: &mut Errors) {
    struct Borrows<'a>(&'a mut Errors);

    impl Visit<'_> for Borrows<'_> {
        fn visit_type_reference(&mut self, reference: &TypeReference) {
            if reference
                .lifetime
                .as_ref()
                .is_some_and(|it| it.ident == "static")
            {
                return visit::visit_type_reference(self, reference);
            }
            let advice = if matches!(&*reference.elem, Type::Path(it) if it.path.is_ident("str")) {
                "take a `String` or a `&'static str`"
            } else {
                "take the value itself (handles such as `Resource` are `Copy`), or a `Shared<_>` \
                 made by `env.shared(..)`"
            };
            self.0.at(
                reference,
                format!("a process outlives its call, so it cannot borrow an argument; {advice}"),
            );
        }

        fn visit_type_fn_ptr(&mut self, _: &syn::TypeFnPtr) {}

        fn visit_parenthesized_generic_arguments(
            &mut self,
            _: &syn::ParenthesizedGenericArguments,
        ) {
        }
    }

    match input {
        FnArg::Receiver(it) if matches!(it.kind, ReceiverKind::Reference(..)) => errors.at(
            it,
            "a process outlives its call, so it cannot borrow `self`; take `self`, or write \
             `(env: &mut Env, me: Shared<Self>)` and use `env[me]`",
        ),
        FnArg::Receiver(_) => {}
        FnArg::Typed(it) => Borrows(errors).visit_type(&it.ty),
    }
}

/// Adds the bounds that every process needs, so that a model need not write them.
fn require_send(signature: &mut Signature) {
    struct BoundImpls;

    impl VisitMut for BoundImpls {
        fn visit_type_impl_trait_mut(&mut self, it: &mut syn::TypeImplTrait) {
            it.bounds
                .push(code!(it.impl_token.span => ::core::marker::Send));
            it.bounds.push(code!(it.impl_token.span => 'static));
        }
    }

    let span = signature.ident.span();
    let mut bounded: Vec<_> = signature
        .generics
        .type_params()
        .map(|it| it.ident.clone())
        .collect();
    if signature.receiver().is_some() {
        bounded.push(Ident::new("Self", span));
    }
    for name in bounded {
        let bound = code!(span => #name: ::core::marker::Send + 'static);
        signature
            .generics
            .make_where_clause()
            .predicates
            .push(bound);
    }
    signature
        .inputs
        .iter_mut()
        .for_each(|input| BoundImpls.visit_fn_arg_mut(input));
}

/// Gives each parameter a plain name. From the first one that is a pattern, the body binds them
/// itself, which keeps the order in which they are dropped.
fn name_parameters(signature: &mut Signature, body: &mut Block) -> Vec<Parameter> {
    let mut lets = Vec::<Stmt>::new();
    let mut parameters = Vec::new();
    for input in &mut signature.inputs {
        let (name, mutability, ty) = match input {
            FnArg::Receiver(it) => (
                Ident::new("self", it.self_token.span),
                it.mutability.take(),
                None,
            ),
            FnArg::Typed(PatType { pat, ty, .. }) => {
                let mut erased = (**ty).clone();
                EraseImpl.visit_type_mut(&mut erased);
                match &mut **pat {
                    Pat::Ident(it)
                        if lets.is_empty() && it.by_ref.is_none() && it.subpat.is_none() =>
                    {
                        (it.ident.clone(), it.mutability.take(), Some(erased))
                    }
                    pattern => {
                        let span = start(pattern);
                        let name = hidden_ident(&format!("__argument_{}", parameters.len()), span);
                        lets.push(code!(span => let #pattern = #name;));
                        *pattern = code!(span => #name);
                        (name, None, Some(erased))
                    }
                }
            }
        };
        parameters.push(Parameter {
            name,
            mutability,
            ty,
        });
    }
    body.stmts.splice(..0, lets);
    parameters
}

struct EraseImpl;

impl VisitMut for EraseImpl {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        match ty {
            Type::ImplTrait(it) => *ty = code!(it.impl_token.span => _),
            _ => visit_mut::visit_type_mut(self, ty),
        }
    }
}
