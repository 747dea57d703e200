//! Turns `yield_!` and its kin into marked calls, so that later stages see their arguments as
//! ordinary syntax.

use proc_macro2::Span;
use syn::parse::ParseStream;
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Error, Expr, ExprMacro, Item, Macro, Pat, Path, Result, Stmt, Token, Type};

use crate::syntax::errors::Errors;
use crate::syntax::macro_call::{as_expr, change_arguments, expand_matches, name};
use crate::syntax::marker::Marker;
use crate::syntax::tokens::{code, idents, start};

/// Returns the paths by which the function's own scope names the forms, each once.
pub fn mark(body: &mut Block, errors: &mut Errors) -> Vec<Path> {
    let mut marking = Marking {
        errors,
        paths: Vec::new(),
        is_under_import: false,
    };
    visit_mut::visit_block_mut(&mut marking, body);
    marking.paths
}

struct Marking<'a> {
    errors: &'a mut Errors,
    paths: Vec<Path>,
    /// An inner block around this point has a `use`, which the function's scope lacks.
    is_under_import: bool,
}

impl Marking<'_> {
    fn note_path(&mut self, path: &Path) {
        let known = |it: &Path| idents(it) == idents(path);
        if !self.is_under_import && !self.paths.iter().any(known) {
            self.paths.push(path.clone());
        }
    }
}

impl VisitMut for Marking<'_> {
    fn visit_block_mut(&mut self, block: &mut Block) {
        let outside = self.is_under_import;
        let is_import = |it: &Stmt| matches!(it, Stmt::Item(Item::Use(_)));
        self.is_under_import |= block.stmts.iter().any(is_import);
        visit_mut::visit_block_mut(self, block);
        self.is_under_import = outside;
    }

    fn visit_stmt_mut(&mut self, statement: &mut Stmt) {
        // Later stages then meet macro calls in one form only.
        if let Stmt::Macro(it) = statement
            && (it.semi_token.is_some() || is_form(&it.mac))
        {
            *statement = Stmt::Expr(as_expr(it.clone()), it.semi_token);
        }
        visit_mut::visit_stmt_mut(self, statement);
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if let Expr::Macro(ExprMacro { mac, .. }) = expr {
            if is_form(mac) {
                self.note_path(&mac.path);
            }
            match parse_form(mac).or_else(|| expand_matches(mac).map(Ok)) {
                Some(Ok(form)) => *expr = form,
                Some(Err(error)) => return self.errors.add(error),
                None => {}
            }
        }
        visit_mut::visit_expr_mut(self, expr);
        if let Expr::Macro(ExprMacro { mac, .. }) = expr
            && let Some(visible) = with_visible_return(mac)
        {
            *expr = visible;
        }
    }

    fn visit_macro_mut(&mut self, call: &mut Macro) {
        change_arguments(call, |argument| self.visit_expr_mut(argument));
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}
}

fn is_form(call: &Macro) -> bool {
    matches!(
        name(call).as_str(),
        "yield_" | "yield_from_" | "with_" | "try_"
    )
}

fn parse_form(call: &Macro) -> Option<Result<Expr>> {
    let span = call.path.segments.last()?.ident.span();
    let single = |marker: Marker| {
        call.parse_body_with(|input: ParseStream| {
            let argument = input.parse()?;
            input.parse::<Option<Token![,]>>()?;
            Ok(marker.call(span, Some(argument)))
        })
    };
    let (form, usage) = match name(call).as_str() {
        "yield_" => (single(Marker::Yield), "yield_!(timeout(5.0))"),
        "yield_from_" => (single(Marker::YieldFrom), "yield_from_!(child())"),
        "try_" => (single(Marker::Try), "try_!({ .. })"),
        "with_" => (
            call.parse_body_with(|input: ParseStream| parse_with(input, span)),
            "with_!(turn = resource.request(), { .. })",
        ),
        _ => return None,
    };
    let form = form.map(|mut form| {
        if let Expr::Call(marked) = &mut form {
            marked.paren_token.span = *call.delimiter.span();
        }
        form
    });
    Some(form.map_err(|error| Error::new(error.span(), format!("{error}; the form is `{usage}`"))))
}

/// `a = x, b = y, { .. }` is one `with_!` inside another.
fn parse_with(input: ParseStream, span: Span) -> Result<Expr> {
    let pattern = Pat::parse_single(input)?;
    let ty = input
        .parse::<Option<Token![:]>>()?
        .map(|_| input.parse::<Type>());
    let ty = ty.transpose()?.into_iter();
    let (_, request, _): (Token![=], Expr, Token![,]) =
        (input.parse()?, input.parse()?, input.parse()?);
    let body = if input.peek(syn::token::Brace) {
        let body = input.parse()?;
        input.parse::<Option<Token![,]>>()?;
        body
    } else {
        parse_with(input, span)?
    };
    let scope = code!(start(&pattern) => { let #pattern #(: #ty)* = #request; #body });
    Ok(Marker::With.call(span, Some(scope)))
}

/// `bail!` and `ensure!` hide a `return Err(..)`, which has to be rewritten like any other. So they
/// return from a closure instead. A namesake that does anything else does not compile there.
fn with_visible_return(call: &Macro) -> Option<Expr> {
    let (span, result) = (start(&call.path), quote::quote!(::core::result::Result));
    let (passed, tail) = match name(call).as_str() {
        "bail" => (quote::quote!(::core::convert::Infallible), None),
        "ensure" => (
            quote::quote!([(); 0]),
            Some(quote::quote!(; #result::Ok([]))),
        ),
        _ => return None,
    };
    let otherwise = tail.as_ref().map(|_| quote::quote!(#result::Ok(_) => {}));
    Some(
        code!(span => match (|| -> #result<#passed, _> { #call #tail })() {
            #result::Err(__error) => return #result::Err(__error),
            #otherwise
        }),
    )
}
