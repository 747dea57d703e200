//! The mistakes that show in the syntax alone. This file has those of a form in the wrong place.

mod loops;
mod slips;

use proc_macro2::Span;
use syn::visit::{self, Visit};
use syn::{Block, Error, Expr, Item, ItemFn, Macro};

use crate::parse::{Flavor, Function};
use crate::syntax::errors::Errors;
use crate::syntax::macro_call::{Arguments, name};
use crate::syntax::marker::{Marker, first_form};
use crate::syntax::tokens::idents;

pub fn check(function: &Function, body: &Block, errors: &mut Errors) {
    let flavor = function.flavor;
    Checker { flavor, errors }.visit_block(body);
    if flavor == Flavor::Process {
        slips::check(function, body, errors);
    }
}

struct Checker<'a> {
    flavor: Flavor,
    errors: &'a mut Errors,
}

impl Checker<'_> {
    fn refuse(&mut self, form: Option<(Marker, Span)>, place: &str, advice: &str) {
        if let Some((form, span)) = form {
            let form = form.spelling().unwrap_or_default();
            let message = format!("`{form}` cannot be inside {place}; {advice}");
            self.errors.add(Error::new(span, message));
        }
    }
}

impl Visit<'_> for Checker<'_> {
    fn visit_expr(&mut self, expr: &Expr) {
        let form = || first_form(|it| it.visit_expr(expr));
        match expr {
            Expr::Closure(_) => {
                let advice = "use a `for` loop, or move the closure's body to a function of its own \
                              and run that with `yield_from_!`";
                self.refuse(form(), "a closure, which cannot be suspended", advice);
            }
            Expr::Const(_) => self.refuse(form(), "a `const` block", "move it out"),
            Expr::Unsafe(_) => self.refuse(form(), "an `unsafe` block", "end the block before it"),
            Expr::Async(it) => {
                let message =
                    "remove `async`: a simulation has no executor, and waits with `yield_!`";
                self.errors.at(it.async_token, message);
            }
            Expr::Await(it) => {
                let message = "write `yield_!(wait)` in place of `wait.await`";
                self.errors.at(it.await_token, message);
                self.visit_expr(&it.base);
            }
            Expr::Yield(it) => {
                let message = "write `yield_!(..)` in place of `yield ..`";
                self.errors.at(it.yield_token, message);
            }
            _ => {
                if let Some((Marker::With, call)) = Marker::of_call(expr)
                    && self.flavor == Flavor::Generator
                {
                    let message = "`with_!` needs a simulation, so it belongs in a `#[process]`";
                    self.errors.at(&call.func, message);
                }
                visit::visit_expr(self, expr);
            }
        }
    }

    fn visit_macro(&mut self, call: &Macro) {
        if let Some(arguments) = Arguments::of_known(call) {
            return arguments.exprs.iter().for_each(|it| self.visit_expr(it));
        }
        let place = format!(
            "`{}!`, since it is not known when that evaluates its arguments",
            name(call)
        );
        let form = first_form(|it| it.visit_macro(call));
        self.refuse(form, &place, "write `let value = yield_!(..);` first");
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
                self.flavor.name(),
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
