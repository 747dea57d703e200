//! Takes apart whatever contains a yield, until each yield is a statement of its own.
//!
//! Each expression is lowered towards a [`Destination`] that says what becomes of its value.

mod assertions;
mod branches;
mod env_arguments;
mod jumps;
mod operands;
mod statements;
pub mod tree;
mod writes;

use proc_macro2::{Ident, Span};
use quote::quote_spanned;
use syn::visit::Visit;
use syn::{Block, Expr, ExprCall, Lifetime, PatIdent, Result, Stmt, Type};

use self::tree::{Kind, List, Node, RESUMED, Suspension};
use crate::parse::{Flavor, Function};
use crate::syntax::errors::Errors;
use crate::syntax::marker::{Marker, held_scope, suspends};
use crate::syntax::operator::is_lazy;
use crate::syntax::place::{bare, callee};
use crate::syntax::runtime::{runtime, support};
use crate::syntax::tokens::{code, hidden, hidden_ident, start};

pub fn desugar(function: &Function, body: Block) -> Result<List> {
    let mut mutable = MutableNames(Vec::new());
    mutable.visit_block(&body);
    let parameters = function
        .parameters
        .iter()
        .filter(|it| it.mutability.is_some());
    mutable.0.extend(parameters.map(|it| it.name.clone()));
    let mut desugarer = Desugarer {
        function,
        mutable: mutable.0,
        targets: Vec::new(),
        catchers: Vec::new(),
        depth: 0,
        names: 0,
        place_temporaries: 0,
        pending: Vec::new(),
        errors: Errors::default(),
    };
    let list = desugarer.block(body, &Destination::new(Sink::Return, 0));
    desugarer.errors.finish().map(|()| list)
}

/// Gives a generated value the user's span, so that the warning for not using it shows there.
fn as_written(value: &Expr, span: Span) -> Expr {
    syn::parse_quote_spanned!(span => ::core::convert::identity(#value))
}

struct MutableNames(Vec<Ident>);

impl Visit<'_> for MutableNames {
    fn visit_pat_ident(&mut self, name: &PatIdent) {
        self.0.extend(name.mutability.map(|_| name.ident.clone()));
    }
}

#[derive(Clone)]
enum Sink {
    Discard,
    Assign(Ident),
    Return,
    /// The `else` of a `let`, which must not finish.
    Never,
}

#[derive(Clone)]
struct Destination {
    sink: Sink,
    /// How many `with_!` are still open once the value has arrived.
    depth: usize,
    /// How many `try_!` the value leaves, each of which wraps it in `Ok`.
    oks: usize,
}

impl Destination {
    fn new(sink: Sink, depth: usize) -> Self {
        Self {
            sink,
            depth,
            oks: 0,
        }
    }
}

/// A loop, labelled block or `try_!` that has been taken apart.
#[derive(Clone)]
struct Target {
    user_label: Option<Ident>,
    exit: Lifetime,
    destination: Destination,
    /// For a loop: the label that `continue` breaks to, and the depth there.
    next_round: Option<(Lifetime, usize)>,
}

struct Desugarer<'a> {
    function: &'a Function,
    /// Every name that is declared `mut` anywhere.
    mutable: Vec<Ident>,
    targets: Vec<Target>,
    catchers: Vec<Target>,
    /// How many `with_!` are open.
    depth: usize,
    names: usize,
    /// Counts the temporaries that are only borrowed, and so need a scope to end with.
    place_temporaries: usize,
    /// The operands that have been evaluated in this temporary scope, and are yet to be used.
    pending: Vec<Ident>,
    errors: Errors,
}

impl Desugarer<'_> {
    fn fresh(&mut self, stem: &str, span: Span) -> Ident {
        self.names += 1;
        hidden_ident(&format!("{stem}_{}", self.names), span)
    }

    fn label(&mut self, stem: &str, span: Span) -> Lifetime {
        Lifetime {
            apostrophe: hidden(span),
            ident: self.fresh(stem, span),
        }
    }

    fn here(&self, sink: Sink) -> Destination {
        Destination::new(sink, self.depth)
    }

    fn push(&mut self, out: &mut List, span: Span, mut statement: Stmt, is_generated: bool) {
        self.finish_statement(&mut statement);
        out.push(Node::new(
            span,
            Kind::Plain {
                statement,
                is_generated,
                binding: None,
            },
        ));
    }

    fn push_generated(&mut self, out: &mut List, span: Span, statement: Stmt) {
        self.push(out, span, statement, true);
    }

    /// The statement that ends the `with_!` blocks above `depth`, if there are any.
    fn leave(&self, depth: usize, span: Span) -> Option<Stmt> {
        let (calls, env) = (self.function.calls(hidden(span)), &self.function.env);
        let scopes = syn::Index::from(self.depth - depth);
        (self.depth > depth).then(|| code!(span => #calls::leave(#env, #scopes);))
    }

    /// The statements that send a value, or `()`, where it is wanted.
    fn delivery(&self, value: Option<Expr>, span: Span, to: &Destination) -> Vec<Stmt> {
        let has_value = value.is_some();
        let mut value = value.unwrap_or_else(|| code!(span => ()));
        let thrown = self.function.thrown_type();
        for _ in 0..to.oks {
            value = code!(span => ::core::result::Result::Ok::<_, #thrown>(#value));
        }
        let first: Option<Stmt> = match &to.sink {
            Sink::Discard => {
                has_value.then(|| Stmt::Expr(value, Some(syn::Token![;](hidden(span)))))
            }
            Sink::Assign(name) => Some(code!(span => #name = #value;)),
            Sink::Never => {
                let support = support(hidden(span));
                return code!(span => let _: #support::ElseMustLeave = #value; ::core::unreachable!(););
            }
            Sink::Return => {
                let (output, leave) = (&self.function.output_in_body, self.leave(0, span));
                let (result, support) = (hidden_ident(jumps::RESULT, span), support(span));
                let done = quote_spanned!(span => #support::Next::done(#result));
                return vec![
                    code!(span => { let #result: #output = #value; #leave return #done; }),
                ];
            }
        };
        first
            .into_iter()
            .chain(self.leave(to.depth, span))
            .collect()
    }

    fn deliver(&mut self, value: Option<Expr>, span: Span, to: &Destination, out: &mut List) {
        for statement in self.delivery(value, span, to) {
            self.push_generated(out, span, statement);
        }
    }

    /// Lowers an expression that is a temporary scope, in a scope of its own.
    fn branch(&mut self, expr: Expr, to: &Destination) -> List {
        let mut list = List::new();
        self.lower_part(expr, to, &mut list);
        list
    }

    fn lower(&mut self, expr: Expr, to: &Destination, out: &mut List) {
        self.lower_as(expr, true, to, out);
    }

    /// As `lower`, for an expression whose temporaries belong to the statement, arm or jump around it.
    fn lower_part(&mut self, expr: Expr, to: &Destination, out: &mut List) {
        self.lower_as(expr, false, to, out);
    }

    fn lower_as(&mut self, expr: Expr, is_scope: bool, to: &Destination, out: &mut List) {
        let span = start(&expr);
        let marker = Marker::of_call(&expr).map(|it| it.0);
        if !suspends(&expr) {
            return self.deliver(Some(expr), span, to, out);
        }
        match (marker, expr) {
            (Some(marker), Expr::Call(call)) => self.form(marker, call, span, to, out),
            (_, Expr::Paren(inner)) => self.lower_as(*inner.expr, is_scope, to, out),
            (_, Expr::Group(inner)) => self.lower_as(*inner.expr, is_scope, to, out),
            (_, Expr::Block(block)) => self.labelled_block(block, span, to, out),
            (_, Expr::If(it)) => self.conditional(it, to, out),
            (_, Expr::Match(it)) => self.matching(it, to, out),
            (_, it @ (Expr::Loop(_) | Expr::While(_) | Expr::ForLoop(_))) => {
                self.looping(it, span, to, out);
            }
            (_, Expr::Binary(it)) if is_lazy(it.op) && suspends(&it.right) => {
                let (left, right) = (it.left, it.right);
                let choice = if let syn::BinOp::And(_) = it.op {
                    code!(span => if (#left) { (#right) } else { false })
                } else {
                    code!(span => if (#left) { true } else { (#right) })
                };
                self.conditional(choice, to, out);
            }
            (_, Expr::Return(it)) => {
                let value = *it.expr.expect("the yield is in the value");
                self.lower_part(value, &Destination::new(Sink::Return, 0), out);
            }
            (_, Expr::Break(it)) => self.breaking(it, out),
            (_, other) => {
                if let Some(simpler) = self.simplify_assertion(&other) {
                    return self.lower(simpler, to, out);
                }
                let mut scope = List::new();
                let rest = self.split(other, false, is_scope, &mut scope);
                self.deliver(Some(rest), span, to, &mut scope);
                out.push(Node::new(span, Kind::Block(None, scope)));
            }
        }
    }

    /// Evaluates an expression in a temporary scope of its own, and names its value.
    fn evaluate(&mut self, expr: Expr, ty: Option<&Type>, out: &mut List) -> Expr {
        let span = start(&expr);
        let (name, ty) = (self.fresh("__value", span), ty.into_iter());
        if let Some((marker @ (Marker::Yield | Marker::YieldFrom), call)) =
            Marker::of_call(bare(&expr))
            && !suspends(&call.args[0])
        {
            let value = self.suspend(
                marker,
                call.args[0].clone(),
                span,
                call.paren_token.span.join(),
                out,
            );
            self.push_generated(out, span, code!(span => let #name #(: #ty)* = #value;));
        } else {
            self.push_generated(out, span, code!(span => let #name #(: #ty)*;));
            let pending = std::mem::take(&mut self.pending);
            self.lower(expr, &self.here(Sink::Assign(name.clone())), out);
            self.pending = pending;
        }
        // The braces make it a temporary again, as the expression was.
        code!(span => { #name })
    }

    fn form(
        &mut self,
        marker: Marker,
        mut call: ExprCall,
        span: Span,
        to: &Destination,
        out: &mut List,
    ) {
        let argument = call.args.pop().expect("a form has one argument");
        let mut scope = List::new();
        let mut label = None;
        match marker {
            Marker::Yield | Marker::YieldFrom => {
                // The argument is a temporary scope of its own, which ends before the wait.
                let has_yield = suspends(&argument);
                let argument = if has_yield {
                    self.evaluate(argument, None, &mut scope)
                } else {
                    argument
                };
                let list = if has_yield { &mut scope } else { &mut *out };
                let mut value =
                    self.suspend(marker, argument, span, call.paren_token.span.join(), list);
                if matches!(to.sink, Sink::Discard) {
                    value = as_written(&value, span);
                }
                self.deliver(Some(value), span, to, list);
            }
            Marker::With => self.hold(&argument, to, &mut scope),
            Marker::Try => {
                let exit = self.label("__try", span);
                label = Some(exit.clone());
                self.catchers.push(Target {
                    user_label: None,
                    exit,
                    destination: to.clone(),
                    next_round: None,
                });
                self.lower(
                    argument,
                    &Destination {
                        oks: to.oks + 1,
                        ..to.clone()
                    },
                    &mut scope,
                );
                self.catchers.pop();
            }
            Marker::Never => self.lower(argument, &self.here(Sink::Never), &mut scope),
            _ => unreachable!("later stages make the other markers"),
        }
        if !scope.is_empty() {
            out.push(Node::new(span, Kind::Block(label, scope)));
        }
    }

    /// Adds the yield, and returns its value, which the very next node must use.
    fn suspend(
        &mut self,
        marker: Marker,
        mut argument: Expr,
        span: Span,
        brackets: Span,
        out: &mut List,
    ) -> Expr {
        let delegates = marker == Marker::YieldFrom;
        if delegates && self.function.flavor == Flavor::Process && self.is_recursive(&argument) {
            let (runtime, env) = (runtime(hidden(span)), &self.function.env);
            argument = code!(span => #runtime::Process::boxed(#argument, #env));
        }
        self.finish_expr(&mut argument);
        let catcher = self.catchers.last().cloned();
        let suspension = Suspension {
            delegates,
            is_caught: catcher.is_some(),
            scopes: self.depth,
            span,
            brackets,
        };
        out.push(Node::new(span, Kind::Suspend(suspension, argument)));
        let resumed = hidden_ident(RESUMED, span);
        let Some(Target {
            exit, destination, ..
        }) = catcher
        else {
            return code!(span => { #resumed });
        };
        let caught = code!(span => ::core::result::Result::Err(__thrown));
        let delivery = self.delivery(Some(caught), span, &destination);
        code!(span => match #resumed {
            ::core::result::Result::Ok(__output) => __output,
            #[allow(unreachable_code)]
            ::core::result::Result::Err(__thrown) => { #(#delivery)* break #exit; }
        })
    }

    fn is_recursive(&self, call: &Expr) -> bool {
        let name = match bare(call) {
            Expr::MethodCall(it) => Some(&it.method),
            other => callee(other),
        };
        name == Some(&self.function.signature.ident)
    }

    /// Lowers `{ let name = request; body }`.
    fn hold(&mut self, scope: &Expr, to: &Destination, out: &mut List) {
        let (local, body) = held_scope(scope);
        let mut local = local.clone();
        let request = &mut local.init.as_mut().expect("parsing made it").expr;
        let (span, env) = (start(request), &self.function.env);
        let calls = self.function.calls(span);
        **request = syn::parse_quote_spanned!(span => #calls::enter(#request, #env));
        self.binding(local, out);
        self.depth += 1;
        self.lower(body.clone(), to, out);
        self.depth -= 1;
    }
}
