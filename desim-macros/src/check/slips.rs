//! A modeller's slips in a process: those that would compile and give a wrong run, and those for
//! which rustc's own message leads nowhere.

use proc_macro2::{Ident, TokenTree};
use quote::ToTokens;
use syn::visit::{self, Visit};
use syn::{BinOp, Block, Expr, ExprMethodCall, Item, Local, Macro, PatIdent, Stmt};

use super::loops;
use crate::parse::Function;
use crate::syntax::errors::Errors;
use crate::syntax::macro_call::visit_arguments;
use crate::syntax::marker::{Marker, held_scope};
use crate::syntax::methods::{adds_item, is_in, mutates};
use crate::syntax::pattern::whole_binding;
use crate::syntax::place::{bare, plain_name};
use crate::syntax::tokens::{each_token, hygiene, idents, mentions};

pub fn check(function: &Function, body: &Block, errors: &mut Errors) {
    let mut names = Names::default();
    names.visit_block(body);
    let mut slips = Slips {
        function,
        names,
        blind_turns: Vec::new(),
        turns: Vec::new(),
        filled: Vec::new(),
        errors,
    };
    slips.visit_block(body);
    slips.check_filled_arguments(body);
}

/// What the body binds.
#[derive(Default)]
struct Names<'a> {
    all: Vec<&'a Ident>,
    /// Those that are given the value of a `.request()`.
    requests: Vec<&'a Ident>,
}

impl<'a> Visit<'a> for Names<'a> {
    fn visit_local(&mut self, local: &'a Local) {
        if let Some(name) = whole_binding(&local.pat)
            && method_of(local).is_some_and(|it| it == "request")
        {
            self.requests.push(&name.ident);
        }
        visit::visit_local(self, local);
    }

    fn visit_pat_ident(&mut self, name: &'a PatIdent) {
        self.all.push(&name.ident);
        visit::visit_pat_ident(self, name);
    }
}

struct Slips<'a> {
    function: &'a Function,
    names: Names<'a>,
    /// The variables of the `with_!` blocks that are open.
    turns: Vec<Ident>,
    /// Those among them that are named only once, and so never asked whether they were granted.
    blind_turns: Vec<Ident>,
    /// The name of a collection, for each statement that only adds to one.
    filled: Vec<Ident>,
    errors: &'a mut Errors,
}

impl<'a> Slips<'a> {
    /// The name of the type of a parameter that nothing shadows.
    fn type_of(&self, expr: &Expr) -> Option<&'a Ident> {
        let name = plain_name(expr).filter(|it| !self.names.all.contains(it))?;
        let mut parameters = self.function.parameters.iter();
        parameters.find(|it| it.name == *name)?.type_name()
    }

    /// Whether a name is bound once, to a request. The variable of a `with_!` is a hold already.
    fn is_request(&self, name: &Ident) -> bool {
        self.names.requests.contains(&name)
            && self.names.all.iter().filter(|it| **it == name).count() == 1
            && !self.turns.contains(name)
    }

    fn is_env(&self, expr: &Expr) -> bool {
        plain_name(expr) == Some(&self.function.env)
    }

    fn advice_on_call(&self, call: &ExprMethodCall) -> Option<String> {
        let (method, receiver) = (&call.method, &*call.receiver);
        let is_a = |name: &str| self.type_of(receiver).is_some_and(|it| it == name);
        let is_request = plain_name(receiver).is_some_and(|it| self.is_request(it));
        if self.is_env(receiver) {
            advice_on_env(call).map(str::to_owned)
        } else if method == "release" && (is_a("Resource") || is_request) {
            Some(
                "only the hold that a request yields can be released; write `let hold = \
                  yield_!(resource.request());` and `hold.release(env);`, or let `with_!` do it"
                    .to_owned(),
            )
        } else if method == "wait_until" && is_a("Shared") {
            Some("a `Shared` cannot be waited for; make it a `Watched` instead".to_owned())
        } else if is_a("Shared")
            && (mutates(method) || is_in(method, "len is_empty iter"))
            && !call.args.iter().any(|it| self.is_env(it))
        {
            plain_name(receiver).map(only_a_handle)
        } else {
            None
        }
    }

    /// Checks an expression whose value is thrown away.
    fn check_statement(&mut self, expr: &Expr) {
        if is_surely_a_wait(expr) {
            let message = "this wait does nothing by itself; put it in `yield_!(..)`";
            self.errors.at(expr, message);
        } else if let Some((Marker::Yield, call)) = Marker::of_call(expr) {
            self.check_unread_race(&call.args[0]);
        } else if let Expr::MethodCall(call) = expr {
            if self.is_env(&call.receiver) && is_in(&call.method, "timer timer_at") {
                let message = "nothing waits for this timer, so the process goes on at once; to let \
                               time pass, write `yield_!(timeout(delay));`";
                self.errors.at(expr, message);
            } else if adds_item(&call.method) {
                self.filled.extend(plain_name(&call.receiver).cloned());
            }
        }
    }

    fn check_unread_race(&mut self, race: &Expr) {
        let arms = race_arms(race);
        let is_rival = |arm: &&Expr| !self.turns.iter().any(|turn| mentions(arm, turn));
        let mut named = arms.iter().copied().filter_map(plain_name);
        if let Some(turn) = named.find(|it| self.blind_turns.contains(it))
            && arms.iter().any(is_rival)
        {
            let message = format!(
                "nothing looks at who won this race, so the block would go on without `{turn}`; write \
                 `let (served, _) = yield_!({turn} | ..);` and test `served.is_some()`"
            );
            self.errors.at(race, message);
        }
    }

    fn check_hold(&mut self, scope: &Expr) {
        let (request, body) = held_scope(scope);
        self.visit_local(request);
        let depths = (self.turns.len(), self.blind_turns.len());
        // A visit to a zone is not waited for.
        let is_visit = method_of(request).is_some_and(|it| is_in(it, "enter enter_at"));
        if let Some(PatIdent { ident: turn, .. }) =
            whole_binding(&request.pat).filter(|_| !is_visit)
        {
            self.turns.push(turn.clone());
            match idents(body).iter().filter(|it| *it == turn).count() {
                _ if turn.to_string().starts_with('_') => {}
                0 => {
                    let message = format!(
                        "`{turn}` is never waited for, so the block would run without it; start the \
                         block with `yield_!({turn});`, or name it `_{turn}` if it is not a request"
                    );
                    self.errors.at(turn, message);
                }
                1 => self.blind_turns.push(turn.clone()),
                _ => {}
            }
        }
        self.visit_expr(body);
        self.turns.truncate(depths.0);
        self.blind_turns.truncate(depths.1);
    }

    /// A collection that is passed by value is the process's own, and ends with it.
    fn check_filled_arguments(&mut self, body: &Block) {
        let is_collection = |it| is_in(it, "Vec VecDeque HashMap BTreeMap HashSet BTreeSet");
        for parameter in &self.function.parameters {
            let name = &parameter.name;
            let fills = self.filled.iter().filter(|it| *it == name).count();
            if fills > 0
                && parameter.type_name().is_some_and(is_collection)
                && !self.names.all.contains(&name)
                && fills == count_mentions(body, name)
            {
                let message = format!(
                    "`{name}` is this process's own copy, so nobody will see what is put in it; take a \
                     `Shared<_>` made by `env.shared(..)`, and write `env[{name}]`"
                );
                self.errors.at(name, message);
            }
        }
    }
}

impl Visit<'_> for Slips<'_> {
    fn visit_stmt(&mut self, statement: &Stmt) {
        if let Stmt::Expr(expr, Some(_)) = statement {
            self.check_statement(expr);
        }
        visit::visit_stmt(self, statement);
    }

    fn visit_expr(&mut self, expr: &Expr) {
        if let Some((Marker::With, call)) = Marker::of_call(expr) {
            return self.check_hold(&call.args[0]);
        }
        match expr {
            Expr::Closure(_) | Expr::Async(_) | Expr::Yield(_) => return,
            Expr::MethodCall(call) => {
                if let Some(advice) = self.advice_on_call(call) {
                    self.errors.at(&call.method, advice);
                }
            }
            Expr::Field(it) if self.type_of(&it.base).is_some_and(|it| it == "Shared") => {
                if let Some(name) = plain_name(&it.base) {
                    self.errors.at(name, only_a_handle(name));
                }
            }
            _ => loops::check(expr, &self.function.env, self.errors),
        }
        visit::visit_expr(self, expr);
    }

    /// Generated code calls the environment by this name too.
    fn visit_pat_ident(&mut self, it: &PatIdent) {
        let env = &self.function.env;
        if it.ident == *env && hygiene(&it.ident) == hygiene(env) {
            let message = format!("this would hide the process's `{env}`; give it another name");
            self.errors.at(&it.ident, message);
        }
        visit::visit_pat_ident(self, it);
    }

    fn visit_macro(&mut self, call: &Macro) {
        visit_arguments(self, call);
    }

    fn visit_item(&mut self, _: &Item) {}
}

/// For the calls that come from SimPy and Python's `random`.
fn advice_on_env(call: &ExprMethodCall) -> Option<&'static str> {
    Some(match (&*call.method.to_string(), call.args.len()) {
        ("timeout", _) => {
            "write `timeout(delay)`, without `env.`; for a timeout that starts at once and can be \
             shared, write `env.timer(delay)`"
        }
        ("expovariate", _) => {
            "write `env.exp(mean)`, which takes the mean and not the rate: `expovariate(1.0 / 3.0)` \
             is `env.exp(3.0)`"
        }
        ("lognormvariate", _) => {
            "write `env.lognormal(mean, deviation)`, which takes those of the values and not of \
             their logarithms"
        }
        ("uniform" | "randint", 2) => {
            "`env.uniform` takes a range: write `env.uniform(3.0..7.0)`, or `env.uniform(1..=6)` for \
             whole numbers"
        }
        _ => return None,
    })
}

/// The method whose result a `let` binds.
fn method_of(local: &Local) -> Option<&Ident> {
    match bare(&local.init.as_ref()?.expr) {
        Expr::MethodCall(call) => Some(&call.method),
        _ => None,
    }
}

fn only_a_handle(name: &Ident) -> String {
    format!("`{name}` is only a handle; write `env[{name}]` to reach the value")
}

fn race_arms(race: &Expr) -> Vec<&Expr> {
    match bare(race) {
        Expr::Binary(it) if matches!(it.op, BinOp::BitOr(_)) => {
            [race_arms(&it.left), race_arms(&it.right)].concat()
        }
        arm => vec![arm],
    }
}

/// Counts any string that has the name too, since that may be a format string.
fn count_mentions(body: &Block, name: &Ident) -> usize {
    let mut count = 0;
    each_token(body.to_token_stream(), &mut |token| {
        count += usize::from(match token {
            TokenTree::Ident(it) => it == *name,
            other => other.to_string().contains(&name.to_string()),
        });
    });
    count
}

pub fn is_surely_a_wait(expr: &Expr) -> bool {
    match expr {
        Expr::Binary(condition) => {
            matches!(condition.op, BinOp::BitOr(_) | BinOp::BitAnd(_))
                && (is_surely_a_wait(&condition.left) || is_surely_a_wait(&condition.right))
        }
        Expr::MethodCall(call) => call.method == "interruptible" && call.args.is_empty(),
        Expr::Call(call) => {
            let is_ours = |name| is_in(name, "timeout any_of all_of");
            call.args.len() == 1 && plain_name(&call.func).is_some_and(is_ours)
        }
        _ => false,
    }
}
