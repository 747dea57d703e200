//! Patterns: what they bind, and what they leave.

use syn::visit::{self, Visit};
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, FieldPat, Pat, PatIdent, Type};

use super::place::is_capitalised;
use super::tokens::{code, start};

/// A macro cannot see whether a name is a constant, so it goes by convention. Where that matters,
/// the generated code checks the guess.
pub fn is_binding(name: &PatIdent) -> bool {
    let is_decorated = name.by_ref.is_some() || name.mutability.is_some() || name.subpat.is_some();
    is_decorated || !is_capitalised(&name.ident)
}

/// Calls `inspect` on a pattern and on every pattern inside it, but not inside its guard.
pub fn each_pattern<'a>(pattern: &'a Pat, inspect: impl FnMut(&'a Pat)) {
    struct Each<F>(F);

    impl<'a, F: FnMut(&'a Pat)> Visit<'a> for Each<F> {
        fn visit_pat(&mut self, pattern: &'a Pat) {
            self.0(pattern);
            visit::visit_pat(self, pattern);
        }

        fn visit_expr(&mut self, _: &'a Expr) {}
    }

    Each(inspect).visit_pat(pattern);
}

/// As [`each_pattern`], innermost first, for changing them.
pub fn change_patterns(pattern: &mut Pat, change: impl FnMut(&mut Pat)) {
    struct Each<F>(F);

    impl<F: FnMut(&mut Pat)> VisitMut for Each<F> {
        fn visit_pat_mut(&mut self, pattern: &mut Pat) {
            visit_mut::visit_pat_mut(self, pattern);
            self.0(pattern);
        }

        fn visit_field_pat_mut(&mut self, field: &mut FieldPat) {
            self.visit_pat_mut(&mut field.pat);
            if !matches!(*field.pat, Pat::Ident(_)) {
                field.colon_token.get_or_insert_default();
            }
        }

        fn visit_expr_mut(&mut self, _: &mut Expr) {}
    }

    Each(change).visit_pat_mut(pattern);
}

pub fn has(pattern: &Pat, test: impl Fn(&Pat) -> bool) -> bool {
    let mut found = false;
    each_pattern(pattern, |inner| found |= test(inner));
    found
}

/// The names that it binds, in order, each once.
pub fn bindings(pattern: &Pat) -> Vec<PatIdent> {
    let mut found = Vec::<PatIdent>::new();
    let mut repeats = false;
    each_pattern(pattern, |inner| match inner {
        Pat::Or(_) => repeats = true,
        Pat::Ident(name)
            if is_binding(name) && !(repeats && found.iter().any(|it| it.ident == name.ident)) =>
        {
            found.push(name.clone());
        }
        _ => {}
    });
    found
}

/// Whether it has `..`, in a struct or anywhere else.
pub fn has_rest(pattern: &Pat) -> bool {
    has(pattern, |inner| match inner {
        Pat::Struct(fields) => fields.rest.is_some(),
        other => matches!(other, Pat::Rest(_)),
    })
}

/// The same test, binding nothing.
pub fn without_bindings(pattern: &Pat) -> Pat {
    let mut pattern = pattern.clone();
    change_patterns(&mut pattern, |inner| {
        if let Pat::Ident(name) = inner
            && is_binding(name)
        {
            // With the same span, an error in the pattern is the same error, and is shown once.
            let wildcard = syn::parse_quote_spanned!(name.ident.span() => _);
            *inner = name.subpat.take().map_or(wildcard, |(_, test)| *test);
        }
    });
    pattern
}

/// Takes `mut` off the by-value bindings.
pub fn strip_mut(pattern: &mut Pat) {
    change_patterns(pattern, |inner| {
        if let Pat::Ident(name) = inner
            && name.by_ref.is_none()
        {
            name.mutability = None;
        }
    });
}

/// A tuple of its bindings as a value, and a pattern that binds them again from that.
pub fn as_tuple(pattern: &Pat) -> (Expr, Pat) {
    let bindings = bindings(pattern);
    let names: Vec<_> = bindings.iter().map(|it| &it.ident).collect();
    let muts = bindings
        .iter()
        .map(|it| it.mutability.filter(|_| it.by_ref.is_none()));
    let span = start(pattern);
    (
        code!(span => (#(#names,)*)),
        code!(span => (#(#muts #names,)*)),
    )
}

pub fn split_type(pattern: &Pat) -> (&Pat, Option<&Type>) {
    match pattern {
        Pat::Type(typed) => (&typed.pat, Some(&typed.ty)),
        other => (other, None),
    }
}

pub fn split_guard(pattern: Pat) -> (Pat, Option<Expr>) {
    match pattern {
        Pat::Guard(guarded) => (*guarded.pat, Some(*guarded.guard)),
        other => (other, None),
    }
}

pub fn guard(pattern: &Pat) -> Option<&Expr> {
    match pattern {
        Pat::Guard(guarded) => Some(&guarded.guard),
        _ => None,
    }
}

pub fn guard_mut(pattern: &mut Pat) -> Option<&mut Expr> {
    match pattern {
        Pat::Guard(guarded) => Some(&mut guarded.guard),
        _ => None,
    }
}

/// The name, if it binds the whole value and does nothing else.
pub fn whole_binding(pattern: &Pat) -> Option<&PatIdent> {
    match pattern {
        Pat::Type(typed) => whole_binding(&typed.pat),
        Pat::Guard(guarded) => whole_binding(&guarded.pat),
        Pat::Ident(name) if is_binding(name) && name.by_ref.is_none() => {
            let is_alone = name
                .subpat
                .as_ref()
                .is_none_or(|it| bindings(&it.1).is_empty());
            is_alone.then_some(name)
        }
        _ => None,
    }
}
