//! Blocks and `let`.

use proc_macro2::Span;
use syn::visit::{self, Visit};
use syn::{Block, Expr, ExprBlock, Item, Local, LocalInit, Pat, Stmt, Type};

use super::operands::{has_temporary, is_own_scope};
use super::tree::{Kind, List, Node};
use super::{Destination, Desugarer, Sink, Target, as_written};
use crate::syntax::macro_call::as_expr;
use crate::syntax::marker::{Marker, suspends};
use crate::syntax::pattern::{as_tuple, has, split_type, strip_mut, whole_binding};
use crate::syntax::place::{
    bare, callee, is_capitalised, is_constant, is_place, root, root_mut, take,
};
use crate::syntax::tokens::{code, start};

impl Desugarer<'_> {
    pub(super) fn block(&mut self, block: Block, to: &Destination) -> List {
        let (mut statements, end) = (block.stmts, block.brace_token.span.close());
        let wants_unit = match to.sink {
            Sink::Discard => true,
            Sink::Return => matches!(&self.function.output, Type::Tuple(it) if it.elems.is_empty()),
            _ => false,
        };
        let tail = match statements.pop() {
            Some(Stmt::Expr(tail, None)) => Some(tail),
            Some(Stmt::Macro(it)) if it.semi_token.is_none() => Some(as_expr(it)),
            // It may never finish, and then the block has any type. Only rustc can tell.
            Some(Stmt::Expr(last, Some(semi))) if !wants_unit && !suspends(&last) => {
                let (span, last) = (start(&last), Stmt::Expr(last, Some(semi)));
                Some(code!(span => { #last }))
            }
            other => {
                statements.extend(other);
                None
            }
        };
        let mut list = List::new();
        for statement in statements {
            self.statement(statement, &mut list);
        }
        match tail {
            Some(tail) => self.lower(tail, to, &mut list),
            None => self.deliver(None, end, to, &mut list),
        }
        list
    }

    pub(super) fn labelled_block(
        &mut self,
        it: ExprBlock,
        span: Span,
        to: &Destination,
        out: &mut List,
    ) {
        let exit = it.label.map(|label| {
            let exit = self.label("__block", span);
            self.targets.push(Target {
                user_label: Some(label.name.ident),
                exit: exit.clone(),
                destination: to.clone(),
                next_round: None,
            });
            exit
        });
        let body = self.block(it.block, to);
        if exit.is_some() {
            self.targets.pop();
        }
        out.push(Node::new(span, Kind::Block(exit, body)));
    }

    fn statement(&mut self, statement: Stmt, out: &mut List) {
        let span = start(&statement);
        match statement {
            Stmt::Local(local) => self.binding(local, out),
            Stmt::Item(item @ (Item::Use(_) | Item::Macro(_))) => {
                out.push(Node::new(span, Kind::Item(item)));
            }
            Stmt::Macro(it) if suspends(&as_expr(it.clone())) => {
                self.lower(as_expr(it), &self.here(Sink::Discard), out);
            }
            // The value outlives the locals of the blocks that it comes out of.
            Stmt::Expr(expr, Some(_)) if suspends(&expr) && has_inner_value(&expr) => {
                let mut scope = List::new();
                let value = as_written(&self.value(expr, false, &mut scope), span);
                self.push_generated(&mut scope, span, code!(span => #value;));
                out.push(Node::new(span, Kind::Block(None, scope)));
            }
            Stmt::Expr(expr, _) if suspends(&expr) => {
                self.lower_part(expr, &self.here(Sink::Discard), out);
            }
            plain => self.push(out, span, plain, false),
        }
    }

    pub(super) fn binding(&mut self, mut local: Local, out: &mut List) {
        let span = local.let_token.span;
        if let Some(LocalInit {
            expr,
            diverge: Some((_, otherwise)),
            ..
        }) = &local.init
            && (suspends(otherwise) || (suspends(expr) && has_temporary(expr)))
        {
            return self.binding(let_else_as_if(local), out);
        }
        let (pattern, ty) = split_type(&local.pat);
        if let Some(LocalInit {
            expr: init,
            diverge,
            ..
        }) = &mut local.init
        {
            let is_by_ref = |it: &Pat| matches!(it, Pat::Ident(name) if name.by_ref.is_some());
            let (binds_by_reference, is_whole) =
                (has(pattern, is_by_ref), whole_binding(pattern).is_some());
            let leaves_rest_of_match = matches!(bare(init), Expr::Match(_)) && !is_whole;
            if binds_by_reference || extends_temporary(init) {
                // These temporaries last as long as the local, so they become locals too.
                **init = self.extended(take(init), binds_by_reference, out);
            } else if suspends(init) && is_own_scope(init) && !leaves_rest_of_match {
                **init = self.evaluate(take(init), ty, out);
            } else if suspends(init) {
                let (before, mut scope) = (self.place_temporaries, List::new());
                **init = self.value(take(init), false, &mut scope);
                if self.place_temporaries == before {
                    out.append(&mut scope);
                } else {
                    let leaves_parts = !is_whole && diverge.is_none();
                    self.end_temporaries(&mut local.pat, init, leaves_parts, span, scope, out);
                }
            }
        }
        self.push(out, span, Stmt::Local(local), false);
    }

    /// Finishes the initialiser of a `let` inside `scope`, which holds its temporaries, so that they
    /// end with the statement.
    fn end_temporaries(
        &mut self,
        typed: &mut Pat,
        init: &mut Expr,
        leaves_parts: bool,
        span: Span,
        mut scope: List,
        out: &mut List,
    ) {
        let name = self.fresh("__value", span);
        let mut rest = std::mem::replace(init, code!(span => { #name }));
        if leaves_parts {
            // What the pattern leaves is dropped ahead of the other temporaries.
            let (values, names) = as_tuple(split_type(typed).0);
            let mut pattern = std::mem::replace(typed, names);
            strip_mut(&mut pattern);
            rest = code!(span => { let #pattern = #rest; #values });
        }
        let ty = split_type(typed).1.map(|it| quote::quote!(: #it));
        self.push_generated(out, span, code!(span => let #name #ty;));
        self.deliver(Some(rest), span, &self.here(Sink::Assign(name)), &mut scope);
        out.push(Node::new(span, Kind::Block(None, scope)));
    }

    fn extended(&mut self, mut init: Expr, is_borrowed: bool, out: &mut List) -> Expr {
        if is_borrowed {
            if is_place(&init) && !suspends(&init) {
                return init;
            }
            let root = root_mut(&mut init);
            if !matches!(root, Expr::Path(_)) {
                let value = self.evaluate(take(root), None, out);
                *root = self.temporary("__extended", &value, out);
            }
            return self.take_apart(init, false, out);
        }
        let mut parts = extending_parts(&mut init);
        let last = parts
            .iter()
            .rposition(|it| extends_temporary(it) || suspends(it));
        match (last, &mut parts[..]) {
            (None, _) => {}
            (Some(last), parts) => {
                for part in &mut parts[..=last] {
                    **part = if extends_temporary(part) {
                        self.extended(take(part), false, out)
                    } else {
                        self.evaluate(take(part), None, out)
                    };
                }
                return init;
            }
        }
        if let Expr::Reference(reference) = &mut init {
            *reference.expr = self.extended(take(&mut reference.expr), true, out);
        }
        init
    }
}

/// The parts of an initialiser through which Rust extends the life of a temporary.
fn extending_parts(expr: &mut Expr) -> Vec<&mut Expr> {
    let is_constructor = callee(expr).is_some_and(is_capitalised);
    match expr {
        Expr::Paren(it) => vec![&mut it.expr],
        Expr::Group(it) => vec![&mut it.expr],
        Expr::Cast(it) => vec![&mut it.expr],
        Expr::Tuple(it) => it.elems.iter_mut().collect(),
        Expr::Array(it) => it.elems.iter_mut().collect(),
        Expr::Call(it) if is_constructor => it.args.iter_mut().collect(),
        Expr::Struct(it) => it
            .fields
            .iter_mut()
            .map(|field| {
                field.colon_token.get_or_insert_default();
                &mut field.expr
            })
            .collect(),
        _ => Vec::new(),
    }
}

/// Whether a `let` with this initialiser keeps a temporary alive, as `let guard = &lock();` does.
fn extends_temporary(init: &Expr) -> bool {
    match init {
        Expr::Reference(it) => !is_place(&it.expr) && !is_constant(root(&it.expr)),
        Expr::Paren(_)
        | Expr::Group(_)
        | Expr::Cast(_)
        | Expr::Tuple(_)
        | Expr::Array(_)
        | Expr::Call(_)
        | Expr::Struct(_) => extending_parts(&mut init.clone())
            .iter()
            .any(|it| extends_temporary(it)),
        _ => false,
    }
}

/// `let P = e else { .. };` is `let (a, b) = if let P = e { (a, b) } else { .. };`.
fn let_else_as_if(mut local: Local) -> Local {
    let init = local.init.as_mut().expect("it has an `else`");
    let (else_token, otherwise) = init.diverge.take().expect("it has an `else`");
    let (pattern, ty) = split_type(&local.pat);
    let ((values, names), mut pattern) = (as_tuple(pattern), pattern.clone());
    strip_mut(&mut pattern);
    let (span, mut value) = (else_token.span, take(&mut init.expr));
    if let Some(ty) = ty.filter(|_| !is_place(&value)) {
        value = code!(span => ::core::convert::identity::<#ty>(#value));
    }
    let otherwise = Marker::Never.call(span, Some(*otherwise));
    *init.expr = code!(span => if let #pattern = (#value) { #values } else { #otherwise });
    local.pat = names;
    local
}

/// Whether it may give something other than `()` from inside a block.
fn has_inner_value(expr: &Expr) -> bool {
    fn gives_value(expr: &Expr) -> bool {
        match bare(expr) {
            Expr::Tuple(it) => !it.elems.is_empty(),
            Expr::Assign(_) | Expr::Return(_) | Expr::Break(_) | Expr::Continue(_) => false,
            Expr::Block(_)
            | Expr::If(_)
            | Expr::Match(_)
            | Expr::While(_)
            | Expr::ForLoop(_)
            | Expr::Loop(_) => has_inner_value(expr),
            other => {
                !matches!(Marker::of_call(other), Some((Marker::With, _))) || has_inner_value(other)
            }
        }
    }
    let tail =
        |block: &Block| matches!(block.stmts.last(), Some(Stmt::Expr(it, None)) if gives_value(it));
    match bare(expr) {
        Expr::Block(it) => it.label.is_some() || tail(&it.block),
        Expr::If(it) => it
            .else_branch
            .as_ref()
            .is_some_and(|other| tail(&it.then_branch) || gives_value(&other.1)),
        Expr::Match(it) => it.arms.iter().any(|arm| gives_value(&arm.body)),
        Expr::Loop(it) => breaks_with_value(&it.body),
        other => match Marker::of_call(other) {
            Some((Marker::With, call)) => has_inner_value(&call.args[0]),
            Some((Marker::Try, _)) => true,
            _ => false,
        },
    }
}

fn breaks_with_value(body: &Block) -> bool {
    struct Search(bool);

    impl Visit<'_> for Search {
        fn visit_expr_break(&mut self, it: &syn::ExprBreak) {
            self.0 |= it.expr.is_some();
            visit::visit_expr_break(self, it);
        }
    }

    let mut search = Search(false);
    search.visit_block(body);
    search.0
}
