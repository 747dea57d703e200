//! Keeps the manual's expansion true.

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Block, Expr, File, LitStr, Path, Stmt};

use super::expand;
use crate::parse::Flavor;

const MANUAL: &str = include_str!("../../../docs/process-bodies.md");

/// Leaves out what the manual says that it does.
struct Abridger;

impl VisitMut for Abridger {
    fn visit_attributes_mut(&mut self, attributes: &mut Vec<Attribute>) {
        attributes.retain(|it| !it.path().is_ident("allow"));
        for attribute in attributes {
            if attribute.path().is_ident("derive") {
                *attribute = syn::parse_quote!(#[derive(Clone, Copy)]);
            }
        }
    }

    fn visit_path_mut(&mut self, path: &mut Path) {
        if path.leading_colon.take().is_some() {
            let is_module =
                |name: String| name.starts_with(|it: char| !it.is_uppercase()) || name == "Option";
            while path.segments.len() > 1 && is_module(path.segments[0].ident.to_string()) {
                path.segments = path.segments.iter().skip(1).cloned().collect();
            }
        }
        visit_mut::visit_path_mut(self, path);
    }

    fn visit_lit_str_mut(&mut self, text: &mut LitStr) {
        if text.value().contains(' ') {
            *text = LitStr::new("a text", text.span());
        }
    }

    fn visit_block_mut(&mut self, block: &mut Block) {
        visit_mut::visit_block_mut(self, block);
        for statement in std::mem::take(&mut block.stmts) {
            match statement {
                Stmt::Expr(Expr::Block(inner), _) if inner.label.is_none() => {
                    block.stmts.extend(inner.block.stmts);
                    if let Some(Stmt::Expr(Expr::Path(_), semi)) = block.stmts.last_mut() {
                        semi.get_or_insert_default();
                    }
                }
                other => block.stmts.push(other),
            }
        }
    }
}

fn abridged(tokens: TokenStream) -> String {
    let mut file: File = syn::parse2(tokens).unwrap();
    Abridger.visit_file_mut(&mut file);
    prettyplease::unparse(&file)
}

#[test]
fn the_manual_shows_what_the_macro_emits() {
    let (_, section) = MANUAL.split_once("## What it becomes").unwrap();
    let blocks = section.split("```").skip(1).step_by(2);
    let blocks: Vec<TokenStream> = blocks
        .map(|it| it.split_once('\n').unwrap().1.parse().unwrap())
        .collect();
    let mut source: File = syn::parse2(blocks[0].clone()).unwrap();
    let Some(syn::Item::Fn(mut function)) = source.items.pop() else {
        panic!("the example ends with its process")
    };
    function.attrs.clear();
    let emitted = abridged(expand(
        Flavor::Process,
        TokenStream::new(),
        &function.into_token_stream(),
    ));
    assert!(
        emitted == abridged(blocks[1].clone()),
        "the macro now emits:\n{emitted}"
    );
}
