//! The pipeline.

use proc_macro2::TokenStream;
use syn::{Block, Result};

use crate::parse::{self, Flavor, Function, Parsed};
use crate::syntax::errors::Errors;
use crate::{check, desugar, emit, graph, liveness, plan, prepare, resolve};

pub fn expand(flavor: Flavor, options: TokenStream, item: &TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    match parse::parse(flavor, options, item.clone(), &mut errors) {
        Ok(Parsed::Configured(copies)) => copies,
        Ok(Parsed::Function(function, body)) => {
            lower(&function, body, errors).unwrap_or_else(|error| {
                [error.into_compile_error(), emit::stub(&function)]
                    .into_iter()
                    .collect()
            })
        }
        Err(error) => error.into_compile_error(),
    }
}

fn lower(function: &Function, mut body: Block, mut errors: Errors) -> Result<TokenStream> {
    check::check(function, &body, &mut errors);
    let items = prepare::prepare(function, &mut body, &mut errors);
    errors.finish()?;
    let mut tree = desugar::desugar(function, body)?;
    let locals = resolve::resolve(function, &mut tree);
    let segments = graph::cut(&tree, &locals, function.signature.ident.span());
    let flow = graph::flow(&segments, &locals);
    let facts = liveness::analyse(&flow, &segments, &locals);
    let plan = plan::plan(&locals, &segments, &flow, facts)?;
    Ok(emit::emit(function, &items, &locals, segments, &plan))
}

#[cfg(test)]
mod tests;
