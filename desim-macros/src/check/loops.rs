//! Loops in which simulated time would stand still for ever.

use proc_macro2::Ident;
use syn::visit::{self, Visit};
use syn::{Block, Expr, ExprWhile, Macro};

use super::slips::is_surely_a_wait;
use crate::syntax::errors::Errors;
use crate::syntax::macro_call::{Family, family, visit_arguments};
use crate::syntax::marker::suspends;
use crate::syntax::methods::{only_reads, only_reads_env};
use crate::syntax::operator::is_compound;
use crate::syntax::place::{bare, base, callee, plain_name, root_name};
use crate::syntax::tokens::{idents, mentions};

pub fn check(expr: &Expr, env: &Ident, errors: &mut Errors) {
    match expr {
        Expr::Loop(it) if !suspends(expr) && !can_leave(&it.body) => {
            let message = "this loop never yields and never ends, so simulated time would stand \
                           still; wait inside it, as in `yield_!(timeout(1.0))`";
            errors.at(it.loop_token, message);
        }
        Expr::While(it) if !suspends(expr) && !can_leave(&it.body) && awaits_others(it, env) => {
            let message = "this loop never yields, so the clock stands still and no other process \
                           can change its condition; wait inside it, as in `yield_!(timeout(1.0))`, \
                           or wait for the condition with a `Gate` or a `Watched`";
            errors.at(it.while_token, message);
        }
        _ => {}
    }
}

/// Whether the condition only looks at the simulation, and the body leaves alone all that it reads.
fn awaits_others(it: &ExprWhile, env: &Ident) -> bool {
    let mut names = Vec::new();
    mentions(&it.cond, env)
        && collect_reads(&it.cond, env, &mut names)
        && !idents(&it.body).iter().any(|it| names.contains(&it))
}

/// Lists the names on which a value depends, and says whether evaluating it changes nothing.
fn collect_reads<'e>(value: &'e Expr, env: &Ident, names: &mut Vec<&'e Ident>) -> bool {
    let is_env = |it: &Expr| plain_name(it) == Some(env);
    let parts: Vec<&Expr> = match bare(value) {
        Expr::Lit(_) | Expr::Path(_) => {
            names.extend(plain_name(value));
            Vec::new()
        }
        // Only a yield moves the clock.
        Expr::MethodCall(it) if it.method == "now" && is_env(&it.receiver) => Vec::new(),
        Expr::MethodCall(it)
            if (only_reads(&it.method) && root_name(&it.receiver) == Some(env))
                || (only_reads_env(&it.method) && it.args.iter().any(is_env)) =>
        {
            it.args.iter().chain([&*it.receiver]).collect()
        }
        Expr::Binary(it) if !is_compound(it.op) => vec![&it.left, &it.right],
        Expr::Index(it) => vec![&it.expr, &it.index],
        Expr::Unary(it) => vec![&it.expr],
        other => return base(other).is_some_and(|it| collect_reads(it, env, names)),
    };
    parts.into_iter().all(|it| collect_reads(it, env, names))
}

/// Whether anything in a loop's body might end it. An unknown macro might.
fn can_leave(body: &Block) -> bool {
    struct Exits(bool);

    impl Visit<'_> for Exits {
        fn visit_expr(&mut self, expr: &Expr) {
            match expr {
                Expr::Break(_) | Expr::Return(_) | Expr::Try(_) => self.0 = true,
                Expr::Continue(it) if it.label.is_some() => self.0 = true,
                _ if callee(expr).is_some_and(|it| it == "exit" || it == "abort") => self.0 = true,
                _ if is_misspelt_yield(expr) => self.0 = true,
                Expr::Closure(_) => {}
                _ => visit::visit_expr(self, expr),
            }
        }

        fn visit_macro(&mut self, call: &Macro) {
            self.0 |= matches!(
                family(call),
                Family::Unknown | Family::Panic | Family::Assert { .. }
            );
            visit_arguments(self, call);
        }
    }

    let mut exits = Exits(false);
    exits.visit_block(body);
    exits.0
}

/// These are reported for themselves.
fn is_misspelt_yield(expr: &Expr) -> bool {
    match expr {
        Expr::Await(_) | Expr::Yield(_) => true,
        Expr::MethodCall(it) if it.method == "timeout" => true,
        other => is_surely_a_wait(other),
    }
}
