//! Lint attributes inside the body.

use std::collections::HashSet;

use quote::ToTokens;
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Block, Expr, Item, Meta, Stmt};

use crate::syntax::marker::{block_suspends, suspends};

/// Code that yields is spread over several statements, and so is a local that is saved. What has
/// been allowed on either is returned, to be allowed on the whole function.
pub fn lift_allowances(body: &mut Block) -> Vec<Attribute> {
    let mut lifter = Lifter {
        lifted: Vec::new(),
        is_spread: false,
    };
    lifter.visit_block_mut(body);
    let mut seen = HashSet::new();
    lifter
        .lifted
        .retain(|it| seen.insert(it.to_token_stream().to_string()));
    lifter.lifted
}

struct Lifter {
    lifted: Vec<Attribute>,
    is_spread: bool,
}

impl VisitMut for Lifter {
    fn visit_block_mut(&mut self, block: &mut Block) {
        if !block_suspends(block) {
            return;
        }
        for statement in &mut block.stmts {
            self.is_spread = matches!(statement, Stmt::Local(_));
            self.visit_stmt_mut(statement);
        }
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if suspends(expr) {
            self.is_spread = true;
            visit_mut::visit_expr_mut(self, expr);
        }
    }

    fn visit_attribute_mut(&mut self, attribute: &mut Attribute) {
        if let Meta::List(list) = &mut attribute.meta
            && (list.path.is_ident("allow") || list.path.is_ident("expect"))
            && self.is_spread
        {
            list.path = syn::parse_quote!(allow);
            self.lifted.push(attribute.clone());
        }
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}
}
