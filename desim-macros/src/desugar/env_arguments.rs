//! Lets a call use `env` twice, as in `env.process(child(env.exp(3.0)))`.
//!
//! Rust borrows `env` for the outer call before it evaluates the inner one, and refuses. Here the
//! arguments are evaluated first. That is done only where nothing can tell the difference.

use proc_macro2::Ident;
use quote::{ToTokens, quote};
use syn::Expr;
use syn::visit::{self, Visit};
use syn::visit_mut::{self, VisitMut};

use super::writes::may_write;
use crate::syntax::macro_call::{change_arguments, visit_arguments};
use crate::syntax::methods::{leaves_state_alone, mutates, only_reads};
use crate::syntax::place::{
    bare, base, is_constant, is_inert, is_only_fields, path_to, plain_name, root_name,
};
use crate::syntax::tokens::{code, each_token, hidden_ident, idents, mentions, start};

pub fn hoist(call: &mut Expr, env: &Ident) {
    hoist_arguments(call, env);
    hoist_clock(call, env);
}

/// The clock stands still between yields, so it can be read ahead of any chain of calls on `env`.
fn hoist_clock(call: &mut Expr, env: &Ident) {
    struct Reads<'a>(&'a Ident, Option<Expr>);

    impl VisitMut for Reads<'_> {
        fn visit_expr_mut(&mut self, expr: &mut Expr) {
            match expr {
                Expr::MethodCall(it)
                    if it.method == "now" && plain_name(&it.receiver) == Some(self.0) =>
                {
                    let now = path_to(hidden_ident("__now", it.method.span()));
                    self.1 = Some(std::mem::replace(expr, now));
                }
                Expr::Closure(it) if mentions(&it.inputs, self.0) => {}
                Expr::Block(_) => {}
                _ => visit_mut::visit_expr_mut(self, expr),
            }
        }

        fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
            change_arguments(call, |argument| self.visit_expr_mut(argument));
        }
    }

    let Expr::MethodCall(it) = call else { return };
    let mut links = std::iter::successors(Some(&*it.receiver), |link| match link {
        Expr::MethodCall(inner) => Some(&inner.receiver),
        other => base(other),
    });
    if links.any(|link| matches!(link, Expr::Index(it) if plain_name(&it.expr) == Some(env))) {
        let mut reads = Reads(env, None);
        for argument in &mut it.args {
            reads.visit_expr_mut(argument);
        }
        if let Some(read) = reads.1 {
            *call = code!(start(call) => match #read { __now => #call });
        }
    }
}

fn hoist_arguments(call: &mut Expr, env: &Ident) {
    let is_env = |it: &Expr| match bare(it) {
        Expr::Reference(it) => it.mutability.is_some() && root_name(&it.expr) == Some(env),
        other => plain_name(other) == Some(env),
    };
    let (first, method, arguments) = match call {
        Expr::Call(it) => (&*it.func, None, &mut it.args),
        Expr::MethodCall(it) => (&*it.receiver, Some(&it.method), &mut it.args),
        _ => return,
    };
    let is_on_env = method.is_some() && root_name(first) == Some(env);
    let Some(borrowed_from) = is_on_env.then_some(0).or(arguments.iter().position(is_env)) else {
        return;
    };
    let can_move = |it: &Expr| !is_env(it) && !matches!(bare(it), Expr::Closure(_));
    let Some(last) = arguments
        .iter()
        .rposition(|it| can_move(it) && mentions(it, env))
    else {
        return;
    };
    // A receiver inside shared state may be copied at once, and an argument may then change it.
    let is_in_state = is_on_env && plain_name(first).is_none() && !method.is_some_and(mutates);
    if last < borrowed_from
        || !is_inert(first)
        || (is_in_state && arguments.iter().any(|it| may_write_state(it, env)))
    {
        return;
    }
    let names: Vec<_> = arguments.iter().take(last + 1).flat_map(idents).collect();
    let is_hoisted = |it: &Expr| can_move(it) && !is_constant(it) && !is_reborrow(it, &names, env);
    let (hoisted, mut overtaken): (Vec<_>, Vec<_>) = arguments
        .iter()
        .take(last + 1)
        .partition(|it| is_hoisted(it));
    overtaken.extend(method.map(|_| first));
    let Some(held) = overtaking(&hoisted, &overtaken, env) else {
        return;
    };
    let (mut locals, mut values) = (Vec::new(), Vec::new());
    for argument in arguments
        .iter_mut()
        .take(last + 1)
        .filter(|it| is_hoisted(it))
    {
        let local = hidden_ident(&format!("__early_{}", locals.len()), start(argument));
        values.push(std::mem::replace(argument, path_to(local.clone())));
        locals.push(local);
    }
    let holes = held.iter().map(|_| quote!(_));
    *call = code!(start(call) => match (#(&#held,)* #(#values,)*) { (#(#holes,)* #(#locals,)*) => #call });
}

/// Whether some operands can be evaluated ahead of others that are written before them. If so, it
/// gives the places to keep borrowed meanwhile, so that rustc refuses any change to them.
fn overtaking(hoisted: &[&Expr], overtaken: &[&Expr], env: &Ident) -> Option<Vec<Expr>> {
    let mut places = Places(Vec::new());
    for operand in overtaken {
        places.visit_expr(operand);
    }
    let mut places = places.0;
    // A jump would have dropped what had been moved already.
    let may_be_moved = |it: &&Expr| {
        !is_constant(it) && !matches!(bare(it), Expr::Reference(_)) && root_name(it) != Some(env)
    };
    if overtaken.iter().any(may_be_moved) && hoisted.iter().copied().any(may_jump) {
        return None;
    }
    let may_change = |name: &Ident| name != env && may_write(name, hoisted);
    let is_captured =
        |it: &&Expr| matches!(bare(it), Expr::Closure(_)) && idents(it).iter().any(may_change);
    if overtaken.iter().any(is_captured) {
        return None;
    }
    places.retain(|it| root_name(it).is_some_and(may_change));
    Some(places)
}

/// Finds the names that are read, each with the fields that follow it.
struct Places(Vec<Expr>);

impl Visit<'_> for Places {
    fn visit_expr(&mut self, expr: &Expr) {
        match expr {
            Expr::Closure(_) => {}
            _ if is_only_fields(expr) => self.0.push(expr.clone()),
            _ => visit::visit_expr(self, expr),
        }
    }
}

fn may_jump(expr: &Expr) -> bool {
    let mut found = false;
    each_token(expr.to_token_stream(), &mut |token| {
        found |= matches!(&*token.to_string(), "return" | "break" | "continue" | "?");
    });
    found
}

/// A plain name that no other argument mentions stays in the call, where a `&mut` is reborrowed.
fn is_reborrow(argument: &Expr, names: &[Ident], env: &Ident) -> bool {
    plain_name(argument)
        .is_some_and(|name| name != env && names.iter().filter(|it| *it == name).count() == 1)
}

fn may_write_state(argument: &Expr, env: &Ident) -> bool {
    struct Reads<'a>(&'a Ident, usize);

    impl Visit<'_> for Reads<'_> {
        fn visit_expr(&mut self, expr: &Expr) {
            match expr {
                Expr::MethodCall(it) if root_name(&it.receiver) == Some(self.0) => {
                    let is_direct = plain_name(&it.receiver).is_some();
                    let is_harmless = if is_direct {
                        leaves_state_alone(&it.method)
                    } else {
                        only_reads(&it.method)
                    };
                    self.1 += usize::from(is_harmless);
                    it.args.iter().for_each(|it| self.visit_expr(it));
                }
                Expr::Index(it) if plain_name(&it.expr) == Some(self.0) => self.1 += 1,
                Expr::Block(_) | Expr::Assign(_) | Expr::Closure(_) => {}
                Expr::Reference(it) if it.mutability.is_some() => {}
                _ => visit::visit_expr(self, expr),
            }
        }

        fn visit_block(&mut self, _: &syn::Block) {}

        fn visit_macro(&mut self, call: &syn::Macro) {
            visit_arguments(self, call);
        }
    }

    let mut reads = Reads(env, 0);
    reads.visit_expr(argument);
    reads.1 < idents(argument).iter().filter(|it| *it == env).count()
}
