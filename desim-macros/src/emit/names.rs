//! The names and stock phrases of generated code.

use std::collections::HashMap;

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::ToTokens;

use crate::graph::{Entry, Segment};
use crate::syntax::runtime::support;
use crate::syntax::tokens::{map_levels, tokens};

/// For each segment, its variant of the enum, named after its line.
pub struct States(pub Vec<Ident>);

impl States {
    pub fn of(segments: &[Segment]) -> Self {
        let mut taken = HashMap::<String, usize>::new();
        let name = |segment: &Segment| {
            let stem = match segment.entry {
                Entry::Start => "Start".to_owned(),
                Entry::Resume(_) => format!("Line{}", segment.span.start().line),
                Entry::Join => format!("Join{}", segment.span.start().line),
            };
            let count = *taken
                .entry(stem.clone())
                .and_modify(|it| *it += 1)
                .or_insert(1);
            let name = if count == 1 {
                stem
            } else {
                format!("{stem}No{count}")
            };
            Ident::new(&name, Span::mixed_site())
        };
        Self(segments.iter().map(name).collect())
    }
}

pub fn numbered(stem: &str, number: usize) -> Ident {
    Ident::new(&format!("__{stem}_{number}"), Span::mixed_site())
}

/// A local's slot in the frame.
pub fn slot(local: usize) -> Ident {
    numbered("slot", local)
}

/// The slot of its own that a flagged local has inside a segment.
pub fn flagged(local: usize) -> Ident {
    numbered("flagged", local)
}

/// What drops a local that stays in the frame, if the segment leaves its scope.
pub fn guard(local: usize) -> Ident {
    numbered("guard", local)
}

/// What carries a local's type to the segments that declare it again without a value.
pub fn witness(local: usize) -> Ident {
    numbered("type", local)
}

/// What decides, by its type, whether a local that is never used again is saved.
pub fn leftover(local: usize) -> Ident {
    numbered("leftover", local)
}

/// What carries the verdict on a leftover's decisive use.
pub fn moved(local: usize) -> Ident {
    numbered("moved", local)
}

/// The macro that reaches a local after another has shadowed it.
pub fn alias(local: usize) -> Ident {
    numbered("shadowed", local)
}

/// The slot of what a segment is resumed from.
pub fn wait(segment: usize) -> Ident {
    numbered("wait", segment)
}

/// The runtime's hidden module, where no error is expected to show.
pub fn private() -> TokenStream {
    support(Span::mixed_site())
}

/// Code that takes part in type inference, but neither runs nor is borrow-checked.
pub fn typed_only(code: &TokenStream) -> TokenStream {
    tokens!(Span::call_site() => #[allow(unused, non_snake_case, clippy::all, clippy::pedantic)] if false { loop {} #code })
}

/// Goes on a generated statement that has some of the user's names in it.
pub fn quiet() -> TokenStream {
    tokens!(Span::call_site() => #[allow(unused, non_snake_case, clippy::all, clippy::pedantic)])
}

/// Moves generated code to the user's token, which is where its errors then show.
pub fn shown_at(span: Span, code: impl ToTokens) -> TokenStream {
    let relocate = |mut token: TokenTree| {
        token.set_span(token.span().located_at(span));
        token
    };
    map_levels(code.into_token_stream(), &mut |level| {
        level.into_iter().map(relocate).collect()
    })
}
