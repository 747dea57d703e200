//! Ends a process's claim on what it makes as soon as it can no longer have a handle to it.
//!
//! By default, what a process makes stays until that process and its descendants have ended. An
//! endless process would pile things up. So a handle that is thrown away is never claimed, and
//! one that visibly stays in its `let` is claimed only to the end of that block.

use proc_macro2::Ident;
use syn::visit::{self, Visit};
use syn::visit_mut::{self, VisitMut};
use syn::{BinOp, Block, Expr, ExprMethodCall, Item, Macro, Pat, Stmt};

use crate::parse::Function;
use crate::syntax::macro_call::visit_arguments;
use crate::syntax::marker::Marker;
use crate::syntax::methods::{makes_handle, only_uses_handle, returns_handle};
use crate::syntax::pattern::whole_binding;
use crate::syntax::place::{bare, callee, plain_name, take};
use crate::syntax::tokens::{code, hidden, idents, start};

pub fn shorten(function: &Function, body: &mut Block) {
    Shortener {
        function,
        scoped: Vec::new(),
    }
    .visit_block_mut(body);
}

struct Shortener<'a> {
    function: &'a Function,
    /// The handles whose claim ends with a block that is open here.
    scoped: Vec<Ident>,
}

fn call_on<'e>(env: &Ident, expr: &'e Expr) -> Option<&'e ExprMethodCall> {
    match bare(expr) {
        Expr::MethodCall(call) if plain_name(&call.receiver) == Some(env) => Some(call),
        _ => None,
    }
}

pub(super) fn is_new_handle(env: &Ident, expr: &Expr) -> bool {
    match bare(expr) {
        Expr::MethodCall(call) if returns_handle(&call.method) => {
            is_new_handle(env, &call.receiver)
        }
        _ => call_on(env, expr).is_some_and(|it| makes_handle(&it.method)),
    }
}

/// The arguments `a, b` of `env.process(child(a, b))`.
fn spawn_arguments<'e>(env: &Ident, expr: &'e Expr) -> Vec<&'e Expr> {
    let spawn = call_on(env, expr)
        .filter(|it| it.method == "process" || it.method == "__process_unclaimed");
    match spawn.and_then(|it| it.args.first()).map(bare) {
        Some(Expr::Call(child)) => child.args.iter().collect(),
        _ => Vec::new(),
    }
}

/// Calls `visit` on each wait that a yield's argument is made of.
fn each_arm(wait: &mut Expr, visit: &mut impl FnMut(&mut Expr)) {
    let is_list = callee(wait).is_some_and(|it| it == "any_of" || it == "all_of");
    match wait {
        Expr::Paren(inner) => each_arm(&mut inner.expr, visit),
        Expr::Binary(it) if matches!(it.op, BinOp::BitOr(_) | BinOp::BitAnd(_)) => {
            each_arm(&mut it.left, visit);
            each_arm(&mut it.right, visit);
        }
        Expr::MethodCall(it) if it.method == "interruptible" || it.method == "fallible" => {
            each_arm(&mut it.receiver, visit);
        }
        Expr::Call(it) if is_list => {
            if let Some(Expr::Array(arms)) = it.args.first_mut() {
                arms.elems.iter_mut().for_each(|arm| each_arm(arm, visit));
            }
        }
        arm => visit(arm),
    }
}

impl Shortener<'_> {
    /// Gives up the claim on something new. One that is still to be awaited must be a process,
    /// which stays by itself: a timer may be infinite, and so never scheduled.
    fn unclaim(&self, expr: &mut Expr, is_awaited: bool) {
        let env = &self.function.env;
        match expr {
            Expr::MethodCall(it)
                if it.method == "process" && plain_name(&it.receiver) == Some(env) =>
            {
                it.method = Ident::new("__process_unclaimed", it.method.span());
            }
            _ if is_new_handle(env, expr) && (!is_awaited || makes_process(expr)) => {
                let (span, made) = (start(expr), take(expr));
                let calls = self.function.calls(hidden(span));
                *expr = code!(span => #calls::unclaimed(#made, #env));
            }
            _ => {}
        }
    }

    /// The name that a statement binds to a new handle, if `rest` lets no copy of it get away.
    fn contained_handle(&self, statement: &Stmt, rest: &[Stmt]) -> Option<Ident> {
        let Stmt::Local(local) = statement else {
            return None;
        };
        let (name, init) = (whole_binding(&local.pat)?, local.init.as_ref()?);
        let env = &self.function.env;
        if !is_new_handle(env, &init.expr) || name.mutability.is_some() {
            return None;
        }
        let mut harmless = HarmlessUses {
            env,
            name: &name.ident,
            count: 0,
        };
        for statement in rest {
            harmless.visit_stmt(statement);
        }
        let all = rest.iter().flat_map(idents).filter(|it| *it == name.ident);
        let has_items = rest.iter().any(|it| matches!(it, Stmt::Item(_)));
        (all.count() == harmless.count && !has_items).then(|| name.ident.clone())
    }
}

/// The value that a statement throws away.
fn discarded(statement: &mut Stmt) -> Option<&mut Expr> {
    match statement {
        Stmt::Local(it) if matches!(it.pat, Pat::Wild(_)) => Some(&mut it.init.as_mut()?.expr),
        Stmt::Expr(Expr::Assign(it), Some(_)) => {
            matches!(*it.left, Expr::Infer(_)).then_some(&mut it.right)
        }
        Stmt::Expr(value, Some(_)) => Some(value),
        _ => None,
    }
}

fn makes_process(expr: &Expr) -> bool {
    match bare(expr) {
        Expr::MethodCall(it) if returns_handle(&it.method) => makes_process(&it.receiver),
        Expr::MethodCall(it) => it.method == "process",
        _ => false,
    }
}

impl VisitMut for Shortener<'_> {
    fn visit_block_mut(&mut self, block: &mut Block) {
        for position in 0..block.stmts.len() {
            let contained =
                self.contained_handle(&block.stmts[position], &block.stmts[position + 1..]);
            if let Some(value) = discarded(&mut block.stmts[position]) {
                self.unclaim(value, false);
            }
            self.visit_stmt_mut(&mut block.stmts[position]);
            if let Some(name) = contained {
                let mut rest = Block {
                    brace_token: block.brace_token,
                    stmts: block.stmts.split_off(position + 1),
                };
                let (binding, span) = (block.stmts.pop(), name.span());
                self.scoped.push(name);
                self.visit_block_mut(&mut rest);
                self.scoped.pop();
                let rest = rest.stmts;
                let scope = code!(span => { #binding { #(#rest)* } });
                return block
                    .stmts
                    .push(Stmt::Expr(Marker::With.call(span, Some(scope)), None));
            }
        }
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let marker = Marker::of_call(expr).map(|it| it.0);
        match (marker, &mut *expr) {
            (_, Expr::Closure(_)) => return,
            (Some(Marker::Yield), Expr::Call(call)) => {
                each_arm(&mut call.args[0], &mut |arm| self.unclaim(arm, true));
            }
            // The `let` of a `with_!` has its scope already.
            (Some(Marker::With), Expr::Call(call)) => {
                if let Expr::Block(scope) = &mut call.args[0] {
                    return visit_mut::visit_block_mut(self, &mut scope.block);
                }
            }
            _ => {}
        }
        visit_mut::visit_expr_mut(self, expr);
        let env = &self.function.env;
        let arguments = spawn_arguments(env, expr)
            .into_iter()
            .filter_map(plain_name);
        let lent: Vec<_> = arguments
            .filter(|it| self.scoped.contains(it))
            .cloned()
            .collect();
        for handle in lent {
            let (spawn, calls) = (take(expr), self.function.calls(hidden(handle.span())));
            *expr = code!(handle.span() => #calls::lend(#spawn, #handle, #env));
        }
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}
}

/// Counts the uses of a handle that keep no copy of it, other than one that `lend` looks after.
struct HarmlessUses<'a> {
    env: &'a Ident,
    name: &'a Ident,
    count: usize,
}

impl HarmlessUses<'_> {
    fn note(&mut self, expr: &Expr) {
        self.count += usize::from(plain_name(expr) == Some(self.name));
    }
}

impl Visit<'_> for HarmlessUses<'_> {
    fn visit_expr(&mut self, expr: &Expr) {
        match expr {
            Expr::Closure(_) => return,
            Expr::Index(it) if plain_name(&it.expr) == Some(self.env) => self.note(&it.index),
            Expr::MethodCall(it) if only_uses_handle(&it.method) => self.note(&it.receiver),
            _ => spawn_arguments(self.env, expr)
                .into_iter()
                .for_each(|it| self.note(it)),
        }
        if let Some((Marker::Yield, call)) = Marker::of_call(expr) {
            each_arm(&mut call.args[0].clone(), &mut |arm| self.note(arm));
        }
        visit::visit_expr(self, expr);
    }

    fn visit_macro(&mut self, call: &Macro) {
        // A spawn in here would not be reached by `lend`.
        if !idents(&call.tokens).iter().any(|it| it == "process") {
            visit_arguments(self, call);
        }
    }
}
