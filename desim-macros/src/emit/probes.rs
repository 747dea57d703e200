//! Code that finds out from types what a use does. The runtime has the other half.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, ExprMethodCall, Member, Type};

use super::names::{flagged, moved, private, quiet, shown_at, typed_only};
use super::uses::Rewriter;
use crate::resolve::locals::UseKind;
use crate::syntax::macro_call;
use crate::syntax::marker::Marker;
use crate::syntax::methods::{family, only_reads};
use crate::syntax::place::{bare, is_inert, plain_name};
use crate::syntax::runtime::support;
use crate::syntax::tokens::{code, end, hidden, start, tokens};

impl Rewriter<'_> {
    /// The method that opens a slot. It borrows mutably only for a local that may be written to.
    pub fn opener(&self, local: usize, may_write: bool) -> Ident {
        let is_mutable = may_write && self.machine.locals.all[local].mutability.is_some();
        Ident::new(
            if is_mutable { "open_mut" } else { "open" },
            Span::mixed_site(),
        )
    }

    /// Stands for the local of a last use, moved or borrowed as `probe` finds. That sets `__verdict`.
    pub fn opened(
        &self,
        number: usize,
        probe: &TokenStream,
        leaves_a_part: bool,
        may_write: bool,
    ) -> TokenStream {
        let usage = self.usage(number);
        let local = usage.local.expect("a flagged use has a local");
        let (span, flagged, private, quiet) =
            (usage.name.span(), flagged(local), private(), quiet());
        let (open, plan) = (
            self.opener(local, may_write),
            &self.machine.plan.locals[local],
        );
        let is_writable = may_write && open == "open";
        let access = is_writable.then(|| tokens!(span => let __verdict = __verdict.or_moves(#private::Type::of_slot(&#flagged).access().verdict());));
        let check = leaves_a_part.then(|| self.remainder_check(number));
        let moved = moved(local);
        let note =
            (plan.decisive_use == Some(number)).then(|| tokens!(span => #moved.is(&__verdict);));
        let opened = tokens!(span => { #quiet let __opened = { #probe #access #check #note #flagged[__verdict].#open() }; __opened });
        quote_spanned!(span => (#opened).value)
    }

    /// Fails to compile if `__verdict` is a move of a part, and the local has anything to drop.
    fn remainder_check(&self, number: usize) -> TokenStream {
        let usage = self.usage(number);
        let (span, private, flagged) = (usage.name.span(), private(), usage.local.map(flagged));
        shown_at(
            span,
            tokens!(span => #private::Type::of_slot(&#flagged).left_behind_by(__verdict);),
        )
    }

    pub fn opened_by_call(&self, number: usize, call: &ExprMethodCall) -> TokenStream {
        self.opened(
            number,
            &self.call_probe(number, call),
            plain_name(&call.receiver).is_none(),
            true,
        )
    }

    /// What `..base` leaves are the fields that are given. If those are `Copy`, it may as well move.
    pub fn opened_by_update<'m>(
        &self,
        number: usize,
        given: impl Iterator<Item = &'m Member>,
    ) -> TokenStream {
        let (name, private) = (&self.usage(number).name, private());
        let is_needed = tokens!(name.span() =>
            #private::Type::of(&*#name).destructor().verdict() #(.or_moves(#private::Type::of(&#name.#given).read().verdict()))*
        );
        let probe = inferred(&is_needed, name.span());
        self.opened(
            number,
            &tokens!(name.span() => let __verdict = #probe.answer().opposite();),
            false,
            false,
        )
    }

    /// Takes the receiver of a call whose arguments are still to come, if the method will.
    pub fn lift(&self, sketch: &Expr) -> TokenStream {
        let Expr::MethodCall(call) = sketch else {
            unreachable!("desugaring made it")
        };
        let number =
            Self::root_use(&call.receiver).filter(|&it| self.usage(it).kind == UseKind::Receiver);
        let Some((number, local)) = number.and_then(|it| Some((it, self.ending_local(it)?))) else {
            return tokens!(call.method.span() => ());
        };
        let (span, probe, flagged, quiet) = (
            start(sketch),
            self.call_probe(number, call),
            flagged(local),
            quiet(),
        );
        let check = plain_name(&call.receiver)
            .is_none()
            .then(|| self.remainder_check(number));
        tokens!(span => { #quiet let __lifted = { #probe #check #flagged.lift_if(__verdict) }; __lifted })
    }

    pub fn refill(&self, call: &syn::ExprCall) -> TokenStream {
        let (span, mut lifted) = (start(call), call.args[0].clone());
        Self { ..*self }.visit_expr_mut(&mut lifted);
        let Some(local) = Self::root_use(&call.args[1]).and_then(|it| self.viewed_local(it)) else {
            return tokens!(span => _ = #lifted);
        };
        let (flagged, view) = (flagged(local), self.machine.view(local));
        tokens!(span => { #flagged.refill(#lifted); #view })
    }

    /// A blanket trait's method of the same name takes `self`. So it loses to an inherent method
    /// that does too, and beats one that borrows. rustc suggests that trait if the model misspells
    /// the method, hence its name.
    fn call_probe(&self, number: usize, call: &ExprMethodCall) -> TokenStream {
        let (span, private, receiver) = (
            self.usage(number).name.span(),
            private(),
            self.passive(&call.receiver),
        );
        let method = Ident::new_raw(
            call.method.to_string().trim_start_matches("r#"),
            hidden(call.method.span()),
        );
        let family = Ident::new(family(&call.method), hidden(span));
        let (parameters, arguments): (Vec<_>, Vec<_>) = call
            .args
            .iter()
            .map(|argument| match bare(argument) {
                _ if has_own_type(argument) => (
                    quote!(impl ::core::marker::Sized),
                    self.passive(argument).into_token_stream(),
                ),
                _ if let Some(arity) = self.closure_arity(argument) => {
                    let (units, holes) = (vec![quote!(()); arity], vec![quote!(_); arity]);
                    (
                        quote!(impl ::core::ops::FnOnce(#(#units),*)),
                        tokens!(span => |#(#holes),*| loop {}),
                    )
                }
                _ => (quote!(()), tokens!(span => #private::Type::ANY.value())),
            })
            .unzip();
        let mut turbofish = call.turbofish.clone();
        if let Some(turbofish) = &mut turbofish {
            FillHoles.visit_angle_bracketed_generic_arguments_mut(turbofish);
        }
        let generics = (0..turbofish.as_ref().map_or(0, |it| it.args.len()))
            .map(|it| Ident::new(&format!("G{it}"), hidden(span)));
        // With the user's spans, rustc's advice on a by-value trait method is right as it stands.
        let (support, name) = (support(span), &call.method);
        let stand_in = quote_spanned!(end(&call.receiver) => #support::Type::of(&#receiver).receiver().#family());
        let tried = quote_spanned!(call.paren_token.span.join() => #stand_in.#name #turbofish (#(#arguments),*));
        let result = inferred(
            &tokens!(span => {
                trait NoSuchMethodSoIgnoreThis: ::core::marker::Sized {
                    fn #method<#(#generics),*>(self, #(_: #parameters),*) -> #private::Blanket<Self> {
                        #private::Blanket(self)
                    }
                }
                impl<T> NoSuchMethodSoIgnoreThis for T {}
                #tried
            }),
            span,
        );
        tokens!(span => let __verdict = #result.call().verdict();)
    }

    fn closure_arity(&self, argument: &Expr) -> Option<usize> {
        match (bare(argument), Marker::of_call(argument)) {
            (Expr::Closure(closure), _) => Some(closure.inputs.len()),
            (_, Some((Marker::Use(number), call))) if self.usage(number).kind.is_wrapper() => {
                self.closure_arity(&call.args[0])
            }
            _ => None,
        }
    }
}

/// The `Type` of an expression that is not evaluated.
pub fn inferred(expr: &TokenStream, span: Span) -> TokenStream {
    let (private, tie) = (private(), typed_only(&tokens!(span => __type.is(&#expr);)));
    tokens!(span => { let __type = #private::Type::ANY; #tie __type })
}

/// Whether an argument has a type without a parameter to take one from.
fn has_own_type(argument: &Expr) -> bool {
    match bare(argument) {
        Expr::Lit(_) | Expr::Cast(_) => true,
        Expr::Macro(it) => macro_call::name(&it.mac) == "format",
        Expr::MethodCall(it) => {
            only_reads(&it.method) && it.method != "as_ref" && has_own_type(&it.receiver)
        }
        Expr::Binary(it) => has_own_type(&it.left) && has_own_type(&it.right),
        Expr::Range(it) => it.start.iter().chain(&it.end).all(|it| has_own_type(it)),
        Expr::Reference(it) => has_own_type(&it.expr),
        other => is_inert(other) && Rewriter::root_use(other).is_some(),
    }
}

/// Nothing could infer a `_` in the turbofish of the blanket method.
struct FillHoles;

impl VisitMut for FillHoles {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        match ty {
            Type::Infer(it) => *ty = code!(it.underscore_token.span => ()),
            _ => visit_mut::visit_type_mut(self, ty),
        }
    }
}
