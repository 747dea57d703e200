//! Uses inside macro calls. An unknown macro is taken to borrow whatever it names.

use proc_macro2::{Ident, Spacing, TokenStream, TokenTree};
use syn::visit_mut::VisitMut;
use syn::{ItemMacro, Lit, Macro};

use super::Resolver;
use super::locals::UseKind;
use super::uses::{SHARED, UNIQUE};
use crate::syntax::macro_call::{Arguments, Family, captures, family};
use crate::syntax::marker::Marker;
use crate::syntax::tokens::{code, map_levels};

/// A `macro_rules!` inside the function.
pub struct Definition {
    name: Ident,
    /// The tracked locals that it names.
    locals: Vec<usize>,
    may_declare: bool,
}

/// Whether the name at this position can be a local, going by its neighbours.
fn may_be_local(level: &[TokenTree], at: usize) -> bool {
    let punct = |at: Option<usize>| match level.get(at?)? {
        TokenTree::Punct(it) => Some((it.as_char(), it.spacing())),
        _ => None,
    };
    let is_joined = |symbol| punct(at.checked_sub(2)) == Some((symbol, Spacing::Joint));
    let is_qualified = match punct(at.checked_sub(1)) {
        Some(('.', _)) => !is_joined('.'),
        Some((':', _)) => is_joined(':'),
        Some(('$' | '\'', _)) => true,
        _ => false,
    };
    let is_other_name = match punct(Some(at + 1)) {
        Some((':', Spacing::Joint) | ('!', Spacing::Alone)) => true,
        Some((':', _)) => matches!(punct(at.checked_sub(1)), None | Some((',', _))),
        _ => false,
    };
    !is_qualified && !is_other_name
}

/// Whether an expansion may leave a local behind in the caller's block.
fn may_declare(rules: TokenStream) -> bool {
    fn declares(tokens: TokenStream) -> bool {
        let mut is_repetition = false;
        tokens.into_iter().any(|token| {
            let follows_dollar = std::mem::replace(&mut is_repetition, token.to_string() == "$");
            match token {
                TokenTree::Ident(it) => it == "let" || it == "stmt" || it == "tt",
                TokenTree::Group(it) => follows_dollar && declares(it.stream()),
                _ => false,
            }
        })
    }
    rules
        .into_iter()
        .any(|it| matches!(it, TokenTree::Group(rule) if declares(rule.stream())))
}

impl Resolver<'_> {
    pub(super) fn define_macro(&mut self, definition: &mut ItemMacro) {
        let Some(name) = definition.ident.clone() else {
            return;
        };
        let (first, may_declare) = (
            self.locals.uses.len(),
            may_declare(definition.mac.tokens.clone()),
        );
        let mut locals = self.mark_tokens(&mut definition.mac.tokens);
        locals.extend(self.locals.uses[first..].iter().filter_map(|it| it.local));
        self.macros.push(Definition {
            name,
            locals,
            may_declare,
        });
    }

    pub(super) fn macro_call(&mut self, call: &mut Macro) {
        let last = &call
            .path
            .segments
            .last()
            .expect("a path has a segment")
            .ident;
        let definition = self.macros.iter().rfind(|it| call.path.is_ident(&it.name));
        let is_known = definition.is_none() && family(call) != Family::Unknown;
        if is_known && let Some(arguments) = Arguments::of(call) {
            return self.known_call(call, arguments);
        }
        if is_known && family(call) == Family::Inert {
            return;
        }
        let may_declare = definition.is_none_or(|it| it.may_declare);
        let (name, mut unnamed) = (
            last.clone(),
            definition.map(|it| it.locals.clone()).unwrap_or_default(),
        );
        unnamed.extend(self.mark_tokens(&mut call.tokens));
        let number = self.add_use(&name, None, UseKind::Macro { may_declare }, true);
        self.borrow_unnamed(number, unnamed);
        call.path
            .segments
            .last_mut()
            .expect("a path has a segment")
            .ident = Marker::Use(number).ident(name.span());
    }

    fn known_call(&mut self, call: &mut Macro, mut arguments: Arguments) {
        let (first, family, formatted) = (
            self.locals.uses.len(),
            arguments.family,
            arguments.captures(),
        );
        self.holding(None, false, |this| {
            for (position, value) in arguments.values_mut().enumerate() {
                let root = this.root_local(value);
                match (family, position) {
                    (Family::Values, _) | (Family::Assert { operands: 1, .. }, 0) => {
                        this.visit_expr_mut(value);
                        continue;
                    }
                    (Family::Write, 0) => this.place(value, UNIQUE),
                    _ => this.place(value, SHARED),
                };
                this.held.extend(root.map(|it| (it, true)));
            }
        });
        for name in formatted {
            if let Some(number) = self.mention(&name, UseKind::Borrow, false, true) {
                let inner = Marker::Use(number).path(name.span());
                let wrapper = self.add_use(&name, None, UseKind::Formatted, false);
                let value = Marker::Use(wrapper).call(name.span(), Some(inner));
                arguments.exprs.push(code!(name.span() => #name = #value));
            }
        }
        if self.locals.uses.len() > first {
            arguments.store(call);
        }
    }

    /// Marks the locals among some tokens. Returns those that are reached in other ways.
    fn mark_tokens(&mut self, tokens: &mut TokenStream) -> Vec<usize> {
        let mut unnamed = Vec::new();
        *tokens = map_levels(std::mem::take(tokens), &mut |mut level| {
            for at in 0..level.len() {
                match &level[at] {
                    TokenTree::Ident(name) if may_be_local(&level, at) => {
                        if let Some(number) = self.mention(name, UseKind::Opaque, true, false) {
                            level[at] = Marker::Use(number).ident(name.span()).into();
                        }
                    }
                    TokenTree::Ident(name) => {
                        let called = self.macros.iter().rfind(|it| it.name == *name);
                        unnamed.extend(called.iter().flat_map(|it| &it.locals));
                    }
                    TokenTree::Literal(literal) => {
                        if let Lit::Str(text) = Lit::new(literal.clone()) {
                            unnamed.extend(
                                captures(&text)
                                    .iter()
                                    .filter_map(|it| self.find_tracked(it)),
                            );
                        }
                    }
                    _ => {}
                }
            }
            level.into_iter().collect()
        });
        unnamed
    }
}
