//! Lifts items out of the blocks that will be cut up, so that every piece still sees them.
//!
//! `macro_rules!` and an inner block's `use` stay, and are repeated in each piece instead.

use syn::visit_mut::{self, VisitMut};
use syn::{Block, Ident, Item, Stmt};

use crate::syntax::errors::Errors;
use crate::syntax::marker::block_suspends;
use crate::syntax::tokens::idents;

pub fn lift(body: &mut Block, errors: &mut Errors) -> Vec<Item> {
    let mut lifter = Lifter {
        names: idents(body),
        items: Vec::new(),
        errors,
    };
    lifter.take_items(body, true);
    visit_mut::visit_block_mut(&mut lifter, body);
    lifter.items
}

struct Lifter<'a> {
    /// Every name in the whole body.
    names: Vec<Ident>,
    items: Vec<Item>,
    errors: &'a mut Errors,
}

impl Lifter<'_> {
    fn take_items(&mut self, block: &mut Block, is_outermost: bool) {
        let inside = if is_outermost {
            Vec::new()
        } else {
            idents(block)
        };
        for statement in std::mem::take(&mut block.stmts) {
            match statement {
                Stmt::Item(item) if !stays(&item, is_outermost) => {
                    let count =
                        |names: &[Ident], name| names.iter().filter(|it| *it == name).count();
                    if let Some(name) = name_of(&item)
                        && !is_outermost
                        && count(&inside, name) != count(&self.names, name)
                    {
                        let message = format!(
                            "`{name}` is declared in a block that yields, and the same name is used \
                             outside that block; rename it, or declare it at the top of the function"
                        );
                        self.errors.at(name, message);
                    }
                    self.items.push(item);
                }
                // A macro that is defined here may be called by a lifted item.
                Stmt::Item(Item::Macro(definition))
                    if is_outermost && definition.ident.is_some() =>
                {
                    self.items
                        .push(syn::parse_quote!(#[allow(unused_macros)] #definition));
                    block.stmts.push(Stmt::Item(Item::Macro(definition)));
                }
                other => block.stmts.push(other),
            }
        }
        // An import holds in the whole of its block.
        block
            .stmts
            .sort_by_key(|it| !matches!(it, Stmt::Item(Item::Use(_))));
    }
}

impl VisitMut for Lifter<'_> {
    fn visit_block_mut(&mut self, block: &mut Block) {
        if block_suspends(block) {
            if block.stmts.iter().any(|it| matches!(it, Stmt::Item(_))) {
                self.take_items(block, false);
            }
            visit_mut::visit_block_mut(self, block);
        }
    }
}

fn stays(item: &Item, is_outermost: bool) -> bool {
    match item {
        Item::Macro(_) => true,
        Item::Use(_) => !is_outermost,
        _ => false,
    }
}

fn name_of(item: &Item) -> Option<&Ident> {
    match item {
        Item::Const(it) => Some(&it.ident).filter(|it| *it != "_"),
        Item::Enum(it) => Some(&it.ident),
        Item::Fn(it) => Some(&it.sig.ident),
        Item::Mod(it) => Some(&it.ident),
        Item::Static(it) => Some(&it.ident),
        Item::Struct(it) => Some(&it.ident),
        Item::Trait(it) => Some(&it.ident),
        Item::Type(it) => Some(&it.ident),
        Item::Union(it) => Some(&it.ident),
        _ => None,
    }
}
