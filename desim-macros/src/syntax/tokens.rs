//! Making and searching tokens.

use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::ToTokens;

/// A span for generated code. Errors show at `span`, but lints pass over it and its names cannot
/// meet the user's.
pub fn hidden(span: Span) -> Span {
    Span::mixed_site().located_at(span)
}

pub fn hidden_ident(name: &str, span: Span) -> Ident {
    Ident::new(name, hidden(span))
}

/// Parses generated code, which is shown at the given span.
macro_rules! code {
    ($span:expr => $($tokens:tt)*) => {{
        let span = $crate::syntax::tokens::hidden($span);
        ::syn::parse_quote_spanned!(span => $($tokens)*)
    }};
}
pub(crate) use code;

/// As `code!`, without parsing.
macro_rules! tokens {
    ($span:expr => $($tokens:tt)*) => {{
        let span = $crate::syntax::tokens::hidden($span);
        ::quote::quote_spanned!(span => $($tokens)*)
    }};
}
pub(crate) use tokens;

/// The span of the first token, which is cheaper to get than that of the whole.
pub fn start(tokens: &impl ToTokens) -> Span {
    let first = tokens.to_token_stream().into_iter().next();
    first.map_or_else(Span::call_site, |token| token.span())
}

pub fn end(tokens: &impl ToTokens) -> Span {
    let last = tokens.to_token_stream().into_iter().last();
    last.map_or_else(Span::call_site, |token| token.span())
}

/// Calls `visit` on every token that is not a group, at any depth.
pub fn each_token(tokens: TokenStream, visit: &mut impl FnMut(TokenTree)) {
    for token in tokens {
        match token {
            TokenTree::Group(group) => each_token(group.stream(), visit),
            leaf => visit(leaf),
        }
    }
}

pub fn idents(tokens: &impl ToTokens) -> Vec<Ident> {
    let mut found = Vec::new();
    each_token(tokens.to_token_stream(), &mut |token| {
        if let TokenTree::Ident(ident) = token {
            found.push(ident);
        }
    });
    found
}

pub fn mentions(tokens: &impl ToTokens, name: &Ident) -> bool {
    idents(tokens).contains(name)
}

/// Rewrites each level of a token stream, innermost first.
pub fn map_levels(
    tokens: TokenStream,
    map: &mut impl FnMut(Vec<TokenTree>) -> TokenStream,
) -> TokenStream {
    let level = tokens.into_iter().map(|token| match token {
        TokenTree::Group(group) => {
            let mut mapped = Group::new(group.delimiter(), map_levels(group.stream(), map));
            mapped.set_span(group.span());
            mapped.into()
        }
        leaf => leaf,
    });
    let level = level.collect();
    map(level)
}

/// Tells apart names that are spelt alike but come from different `macro_rules!` expansions.
///
/// Stable Rust shows a span's hygiene only in its `Debug` form, as in `#4 bytes(10..12)`. Should
/// that change, all names fall into one context, which is right for code outside macros.
pub fn hygiene(ident: &Ident) -> u32 {
    let text = format!("{:?}", ident.span());
    let context = text.strip_prefix('#').and_then(|it| it.split(' ').next());
    context.and_then(|it| it.parse().ok()).unwrap_or(0)
}

/// The innermost of `candidates` that `name` can mean. They are given outermost first.
pub fn look_up<'a, T>(
    name: &Ident,
    candidates: impl DoubleEndedIterator<Item = (&'a Ident, T)>,
) -> Option<T> {
    let context = hygiene(name);
    let mut alike = candidates.rev().filter(|(candidate, _)| *candidate == name);
    let innermost = alike.next()?;
    if hygiene(innermost.0) == context {
        return Some(innermost.1);
    }
    Some(
        alike
            .find(|it| hygiene(it.0) == context)
            .unwrap_or(innermost)
            .1,
    )
}
