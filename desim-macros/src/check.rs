//! The mistakes that show in the syntax alone.

use syn::visit::{self, Visit};
use syn::{Block, Error, Expr, ExprLoop, Item, ItemFn, Macro, Stmt};

use crate::parse::{Flavor, Function};
use crate::syntax::errors::Errors;
use crate::syntax::macro_call::{Arguments, Family, family, name};
use crate::syntax::marker::{Forms, Marker, suspends};
use crate::syntax::pattern::whole_binding;
use crate::syntax::place::{callee, plain_name};
use crate::syntax::tokens::idents;

pub fn check(function: &Function, body: &Block, errors: &mut Errors) {
    Checker { function, errors }.visit_block(body);
}

struct Checker<'a> {
    function: &'a Function,
    errors: &'a mut Errors,
}

impl Checker<'_> {
    fn refuse_forms(&mut self, forms: &Forms, place: &str, advice: &str) {
        if let Some((form, span)) = forms.0.first() {
            let form = form.spelling().unwrap_or_default();
            self.errors.add(Error::new(
                *span,
                format!("`{form}` cannot be inside {place}; {advice}"),
            ));
        }
    }

    fn refuse_forms_in(&mut self, expr: &Expr, place: &str, advice: &str) {
        let mut forms = Forms::default();
        forms.visit_expr(expr);
        self.refuse_forms(&forms, place, advice);
    }

    /// The scope is `{ let name = request; body }`.
    fn check_hold(&mut self, scope: &Expr) {
        if let Expr::Block(scope) = scope
            && let [Stmt::Local(local), body] = &scope.block.stmts[..]
            && let Some(syn::PatIdent { ident: name, .. }) = whole_binding(&local.pat)
            && !name.to_string().starts_with('_')
            && !idents(body).contains(name)
        {
            let message = format!(
                "`{name}` is never waited for, so the block would run without it; start the block with `yield_!({name});`"
            );
            self.errors.at(name, message);
        }
    }

    fn check_process_expr(&mut self, expr: &Expr) {
        match expr {
            Expr::MethodCall(call)
                if call.method == "timeout"
                    && plain_name(&call.receiver) == Some(&self.function.env) =>
            {
                let message = "write `timeout(delay)`, without `env.`; for a timeout that starts at \
                               once and can be shared, write `env.timer(delay)`";
                self.errors.at(&call.method, message);
            }
            _ if let Some((Marker::With, call)) = Marker::of_call(expr) => {
                self.check_hold(&call.args[0]);
            }
            Expr::Loop(endless) if !suspends(expr) && !can_leave(endless) => {
                let message = "this loop never yields and never ends, so simulated time would stand \
                               still; wait inside it, as in `yield_!(timeout(1.0))`";
                self.errors.at(endless.loop_token, message);
            }
            _ => {}
        }
    }
}

impl Visit<'_> for Checker<'_> {
    fn visit_stmt(&mut self, statement: &Stmt) {
        if let Stmt::Expr(expr, Some(_)) = statement
            && self.function.flavor == Flavor::Process
            && is_surely_a_wait(expr)
        {
            self.errors.at(
                expr,
                "this wait does nothing by itself; put it in `yield_!(..)`",
            );
        }
        visit::visit_stmt(self, statement);
    }

    fn visit_expr(&mut self, expr: &Expr) {
        match expr {
            Expr::Closure(_) => {
                let advice = "use a `for` loop, or move the closure's body to a function of its own \
                              and run that with `yield_from_!`";
                return self.refuse_forms_in(expr, "a closure, which cannot be suspended", advice);
            }
            Expr::Async(block) => {
                let message =
                    "remove `async`: a simulation has no executor, and waits with `yield_!`";
                return self.errors.at(block.async_token, message);
            }
            Expr::Await(it) => self.errors.at(
                it.await_token,
                "write `yield_!(wait)` in place of `wait.await`",
            ),
            Expr::Yield(it) => {
                return self
                    .errors
                    .at(it.yield_token, "write `yield_!(..)` in place of `yield ..`");
            }
            Expr::Const(_) => return self.refuse_forms_in(expr, "a `const` block", "move it out"),
            Expr::Unsafe(_) => {
                return self.refuse_forms_in(expr, "an `unsafe` block", "end the block before it");
            }
            _ if self.function.flavor == Flavor::Process => self.check_process_expr(expr),
            _ => {
                if let Some((Marker::With, call)) = Marker::of_call(expr) {
                    self.errors.at(
                        &call.func,
                        "`with_!` needs a simulation, so it belongs in a `#[process]`",
                    );
                }
            }
        }
        visit::visit_expr(self, expr);
    }

    fn visit_macro(&mut self, call: &Macro) {
        if let Some(arguments) = Arguments::of_known(call) {
            return arguments
                .exprs
                .iter()
                .for_each(|argument| self.visit_expr(argument));
        }
        let mut forms = Forms::default();
        forms.visit_macro(call);
        let place = format!(
            "`{}!`, since it is not known when that evaluates its arguments",
            name(call)
        );
        self.refuse_forms(&forms, &place, "write `let value = yield_!(..);` first");
    }

    fn visit_item(&mut self, item: &Item) {
        if let Item::Fn(nested) = item
            && !is_lowered(nested)
            && let Some(form) = idents(&nested.block)
                .iter()
                .find(|it| *it == "yield_" || *it == "yield_from_")
        {
            let message = format!(
                "`{form}!` cannot be inside a nested function; put `#[{}]` on `{}` too, and run it \
                 with `yield_from_!`",
                self.function.flavor.name(),
                nested.sig.ident,
            );
            self.errors.at(form, message);
        }
    }
}

fn is_lowered(function: &ItemFn) -> bool {
    let mut names = function
        .attrs
        .iter()
        .filter_map(|it| it.path().segments.last());
    names.any(|it| it.ident == "process" || it.ident == "generator")
}

fn is_surely_a_wait(expr: &Expr) -> bool {
    match expr {
        Expr::Binary(condition) => {
            matches!(condition.op, syn::BinOp::BitOr(_) | syn::BinOp::BitAnd(_))
                && (is_surely_a_wait(&condition.left) || is_surely_a_wait(&condition.right))
        }
        Expr::MethodCall(call) => call.method == "interruptible" && call.args.is_empty(),
        Expr::Call(call) => {
            let is_ours =
                |name: &syn::Ident| name == "timeout" || name == "any_of" || name == "all_of";
            call.args.len() == 1 && plain_name(&call.func).is_some_and(is_ours)
        }
        _ => false,
    }
}

/// Whether anything in the loop might end it. An unknown macro might.
fn can_leave(endless: &ExprLoop) -> bool {
    struct Exits(bool);

    impl Visit<'_> for Exits {
        fn visit_expr(&mut self, expr: &Expr) {
            match expr {
                // The last two are reported for themselves.
                Expr::Break(_)
                | Expr::Return(_)
                | Expr::Try(_)
                | Expr::Await(_)
                | Expr::Yield(_) => self.0 = true,
                Expr::Continue(it) if it.label.is_some() => self.0 = true,
                _ if is_surely_a_wait(expr) => self.0 = true,
                Expr::MethodCall(it) if it.method == "timeout" => self.0 = true,
                _ if callee(expr).is_some_and(|it| it == "exit" || it == "abort") => self.0 = true,
                Expr::Closure(_) => {}
                _ => visit::visit_expr(self, expr),
            }
        }

        fn visit_macro(&mut self, call: &Macro) {
            self.0 |= matches!(
                family(call),
                Family::Unknown | Family::Panic | Family::Assert { .. }
            );
            for argument in Arguments::of_known(call).iter().flat_map(|it| &it.exprs) {
                self.visit_expr(argument);
            }
        }
    }

    let mut exits = Exits(false);
    exits.visit_block(&endless.body);
    exits.0
}
