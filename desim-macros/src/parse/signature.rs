//! The signature: what callers see, and what the body is given.

use proc_macro2::Ident;
use syn::visit::{self, Visit};
use syn::visit_mut::{self, VisitMut};
use syn::{
    Attribute, Block, FnArg, ItemFn, Pat, PatIdent, PatType, ReceiverKind, ReturnType, Safety,
    Signature, Stmt, Type, TypeReference,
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
    let (env, env_type) = match flavor {
        Flavor::Process => take_env(&mut signature, errors),
        Flavor::Generator => (None, None),
    };
    // A name that says it is unused would be linted wherever the generated code uses it.
    let env = env.filter(|it| !it.ident.to_string().starts_with('_') || mentions(&body, &it.ident));
    if flavor == Flavor::Process {
        for input in &signature.inputs {
            refuse_borrows(input, errors);
        }
        attrs.extend(require_send(&mut signature));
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
        env_mutability: env.as_ref().and_then(|it| it.mutability),
        env: env.map_or_else(|| hidden_ident("__context", span), |it| it.ident),
        env_type: env_type.unwrap_or_else(|| code!(span => &mut _)),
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
fn take_env(signature: &mut Signature, errors: &mut Errors) -> (Option<PatIdent>, Option<Type>) {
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
    (whole_binding(&env.pat).cloned(), Some(*env.ty))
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
            } else if reference.mutability.is_some() {
                "to change what others see, take a `Shared<_>` made by `env.shared(..)`, and write \
                 `env[handle]`"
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

/// Adds the bounds that every process needs, so that a model need not write them. Returns the
/// attribute that keeps lints off them.
fn require_send(signature: &mut Signature) -> Option<Attribute> {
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
    let has_impl = idents(&signature.inputs).iter().any(|it| it == "impl");
    (has_impl || !signature.generics.params.is_empty()).then(|| {
        code!(span => #[allow(clippy::multiple_bound_locations, clippy::implied_bounds_in_impls)])
    })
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
