//! `#[cfg]` inside the function.
//!
//! A macro cannot evaluate a predicate, and must not reason about code that may not be there. So
//! it emits the function twice, under `cfg(p)` and `cfg(not(p))`, and is called again on the copy
//! that survives.

use proc_macro2::{Delimiter, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Block, Expr, ItemFn, Macro, Signature};

use super::Flavor;
use crate::syntax::macro_call::{change_arguments, name};
use crate::syntax::runtime::runtime;
use crate::syntax::tokens::map_levels;

pub fn split_on_cfg(flavor: Flavor, options: &TokenStream, item: &ItemFn) -> Option<TokenStream> {
    let (signature, block) = (&item.sig, &item.block);
    let mut first = None;
    map_levels(quote!(#signature #block), &mut |level| {
        first = first
            .take()
            .or_else(|| level.windows(2).find_map(predicate_of));
        level.into_iter().collect()
    });
    let predicate = first?;
    let attribute = Ident::new(flavor.name(), Span::call_site());
    let runtime = runtime(Span::call_site());
    let copy = |holds: bool| {
        let mut item = item.clone();
        let predicate = predicate.to_string();
        if !holds {
            Remover(&predicate).visit_item_fn_mut(&mut item);
        }
        let (attrs, vis, signature, block) = (&item.attrs, &item.vis, &item.sig, &item.block);
        let mut is_left = false;
        let rest = map_levels(quote!(#signature #block), &mut |mut level| {
            while let Some(at) = level.windows(2).position(|it| is_cfg(it, &predicate)) {
                is_left = !holds;
                level.drain(at..at + 2);
            }
            level.into_iter().collect()
        });
        if is_left {
            let message =
                "this `#[cfg]` is in a position that cannot be lowered; put it on a statement";
            return quote!(::core::compile_error!(#message););
        }
        quote!(#[#runtime::#attribute(#options)] #(#attrs)* #vis #rest)
    };
    let (with, without) = (copy(true), copy(false));
    Some(quote!(#[cfg(#predicate)] #with #[cfg(not(#predicate))] #without))
}

/// The `p` of the tokens `#` and `[cfg(p)]`.
fn predicate_of(pair: &[TokenTree]) -> Option<TokenStream> {
    let [TokenTree::Punct(pound), TokenTree::Group(brackets)] = pair else {
        return None;
    };
    let inside: Vec<_> = brackets.stream().into_iter().collect();
    let [TokenTree::Ident(name), TokenTree::Group(predicate)] = &inside[..] else {
        return None;
    };
    let is_attribute = pound.as_char() == '#' && brackets.delimiter() == Delimiter::Bracket;
    (is_attribute && name == "cfg").then(|| predicate.stream())
}

fn is_cfg(pair: &[TokenTree], predicate: &str) -> bool {
    predicate_of(pair).is_some_and(|it| it.to_string() == predicate)
}

/// Removes whatever has this predicate.
struct Remover<'a>(&'a str);

impl Remover<'_> {
    fn keeps(&self, node: &impl ToTokens) -> bool {
        let leading = |input: ParseStream| {
            let attrs = Attribute::parse_outer(input)?;
            input.parse::<TokenStream>().map(|_| attrs)
        };
        let attrs = leading.parse2(node.to_token_stream()).unwrap_or_default();
        !attrs.iter().any(|attr| {
            is_cfg(
                &attr.to_token_stream().into_iter().collect::<Vec<_>>(),
                self.0,
            )
        })
    }

    fn sift<T: ToTokens, P: Default>(&self, list: &mut Punctuated<T, P>) {
        if !list.iter().all(|it| self.keeps(it)) {
            let kept = std::mem::take(list)
                .into_pairs()
                .filter(|it| self.keeps(it.value()));
            *list = kept.collect();
        }
    }
}

impl VisitMut for Remover<'_> {
    fn visit_signature_mut(&mut self, signature: &mut Signature) {
        self.sift(&mut signature.inputs);
    }

    fn visit_block_mut(&mut self, block: &mut Block) {
        block.stmts.retain(|it| self.keeps(it));
        visit_mut::visit_block_mut(self, block);
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Match(it) => it.arms.retain(|arm| self.keeps(arm)),
            Expr::Struct(it) => self.sift(&mut it.fields),
            Expr::Call(it) => self.sift(&mut it.args),
            Expr::MethodCall(it) => self.sift(&mut it.args),
            Expr::Array(it) => self.sift(&mut it.elems),
            Expr::Tuple(it) => self.sift(&mut it.elems),
            _ => {}
        }
        visit_mut::visit_expr_mut(self, expr);
    }

    fn visit_fields_named_mut(&mut self, fields: &mut syn::FieldsNamed) {
        self.sift(&mut fields.named);
    }

    fn visit_item_enum_mut(&mut self, item: &mut syn::ItemEnum) {
        self.sift(&mut item.variants);
        visit_mut::visit_item_enum_mut(self, item);
    }

    fn visit_item_impl_mut(&mut self, item: &mut syn::ItemImpl) {
        item.items.retain(|it| self.keeps(it));
        visit_mut::visit_item_impl_mut(self, item);
    }

    fn visit_macro_mut(&mut self, call: &mut Macro) {
        if name(call) != "macro_rules" {
            change_arguments(call, |argument| self.visit_expr_mut(argument));
        }
    }
}
