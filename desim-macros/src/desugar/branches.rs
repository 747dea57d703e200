//! `if`, `match` and loops.

use proc_macro2::{Ident, Span};
use syn::{BinOp, Block, Expr, ExprBreak, ExprIf, ExprMatch, Pat};

use super::tree::{Arm, ITERATOR, Kind, List, Node};
use super::{Destination, Desugarer, Sink, Target};
use crate::syntax::marker::suspends;
use crate::syntax::operator::has_let;
use crate::syntax::pattern::{
    self, bindings, guard, guard_mut, has, is_binding, split_guard, strip_mut,
};
use crate::syntax::place::{bare, base, is_place, root_name, take};
use crate::syntax::tokens::{code, end, hidden, start};

fn as_expr(block: Block) -> Expr {
    Expr::Block(syn::ExprBlock {
        attrs: Vec::new(),
        label: None,
        block,
    })
}

/// The parts of a let chain. Any other condition is one part.
fn conjuncts(condition: Expr) -> Vec<Expr> {
    // Splitting at a yield too lets rustc see what has been assigned on the way to the first branch.
    let is_chain = has_let(&condition)
        || matches!(&condition, Expr::Binary(it) if matches!(it.op, BinOp::And(_)) && suspends(&it.right));
    match condition {
        Expr::Binary(it) if is_chain => [conjuncts(*it.left), conjuncts(*it.right)].concat(),
        single => vec![single],
    }
}

impl Desugarer<'_> {
    pub(super) fn conditional(&mut self, it: ExprIf, to: &Destination, out: &mut List) {
        let span = it.if_token.span;
        let (mut parts, then) = (conjuncts(*it.cond), as_expr(it.then_branch));
        let otherwise = |this: &mut Self| {
            let mut list = List::new();
            match it.else_branch {
                Some((_, otherwise)) => this.lower(*otherwise, to, &mut list),
                None => this.deliver(None, span, to, &mut list),
            }
            list
        };
        let mut scope = List::new();
        let mut label = None;
        if let [single] = &mut parts[..]
            && !matches!(single, Expr::Let(_))
        {
            let condition = self.condition(take(single), &mut scope);
            let then = self.branch(then, to);
            scope.push(Node::new(span, Kind::If(condition, then, otherwise(self))));
        } else {
            // What the chain has bound or made is dropped before the `else`, so that stands after.
            let done = self.label("__if", span);
            let (mut yields_later, mut body) = (suspends(&then), self.branch(then, to));
            self.push_generated(&mut body, span, code!(span => break #done;));
            for part in parts.into_iter().rev() {
                let has_yield = suspends(&part);
                body = self.conjunct(part, body, yields_later, span);
                yields_later |= has_yield;
            }
            scope.push(Node::new(span, Kind::Block(None, body)));
            scope.extend(otherwise(self));
            label = Some(done);
        }
        out.push(Node::new(span, Kind::Block(label, scope)));
    }

    fn condition(&mut self, mut condition: Expr, out: &mut List) -> Expr {
        if suspends(&condition) {
            return self.evaluate(condition, None, out);
        }
        self.finish_expr(&mut condition);
        condition
    }

    /// Runs `body` if one part of a let chain holds.
    fn conjunct(&mut self, part: Expr, body: List, yields: bool, span: Span) -> List {
        let mut list = List::new();
        if let Expr::Let(test) = part {
            let arm = |pattern, body, is_generated| Arm {
                pattern,
                body,
                is_generated,
                end: hidden(span),
                binding: None,
            };
            let arms = vec![
                (arm(*test.pat, body, false), yields),
                (arm(code!(span => _), List::new(), true), false),
            ];
            self.select(*test.expr, arms, span, &mut list);
        } else {
            let condition = self.condition(part, &mut list);
            list.push(Node::new(span, Kind::If(condition, body, List::new())));
        }
        list
    }

    pub(super) fn matching(&mut self, mut it: ExprMatch, to: &Destination, out: &mut List) {
        let span = it.match_token.span;
        if let Some(position) = it
            .arms
            .iter()
            .position(|arm| guard(&arm.pat).is_some_and(suspends))
        {
            let mut scope = List::new();
            *it.expr = self.place(take(&mut it.expr), true, true, &mut scope);
            let simpler = self.without_yielding_guard(it, position);
            self.lower(simpler, to, &mut scope);
            return out.push(Node::new(span, Kind::Block(None, scope)));
        }
        let mut arms = Vec::new();
        for arm in it.arms {
            let (yields, is_generated) = (
                suspends(&arm.body),
                arm.attrs.iter().any(|it| it.path().is_ident("allow")),
            );
            let (end, body) = (end(&arm.body), self.branch(*arm.body, to));
            arms.push((
                Arm {
                    pattern: arm.pat,
                    body,
                    is_generated,
                    end,
                    binding: None,
                },
                yields,
            ));
        }
        let mut scope = List::new();
        self.select(*it.expr, arms, span, &mut scope);
        out.push(Node::new(span, Kind::Block(None, scope)));
    }

    /// Adds a `match`. Each arm comes with whether it yields.
    fn select(&mut self, scrutinee: Expr, mut arms: Vec<(Arm, bool)>, span: Span, out: &mut List) {
        let yields = arms.iter().any(|it| it.1);
        let is_temporary = base(bare(&scrutinee)).is_none() && !is_place(&scrutinee);
        let can_take_apart = arms
            .iter()
            .all(|(arm, yields)| !yields || is_transparent(&arm.pattern));
        let mut scrutinee = if is_temporary && can_take_apart {
            for (arm, _) in arms.iter_mut().filter(|it| it.1) {
                self.keep_wildcards(arm, span);
            }
            self.value(scrutinee, yields, out)
        } else {
            self.place(scrutinee, yields, false, out)
        };
        self.finish_expr(&mut scrutinee);
        for guard in arms
            .iter_mut()
            .filter_map(|it| guard_mut(&mut it.0.pattern))
        {
            self.finish_expr(guard);
        }
        out.push(Node::new(
            span,
            Kind::Match(scrutinee, arms.into_iter().map(|it| it.0).collect()),
        ));
    }

    /// Binds what a pattern leaves of a temporary, to be dropped after the arm's own bindings.
    fn keep_wildcards(&mut self, arm: &mut Arm, span: Span) {
        let named = bindings(&arm.pattern);
        let mut rest = Vec::new();
        self.name_wildcards(&mut arm.pattern, &mut rest);
        if rest.is_empty() || (rest.len() == 1 && named.is_empty()) {
            return;
        }
        strip_mut(&mut arm.pattern);
        let mut order = List::new();
        for name in rest.iter().rev() {
            self.push_generated(&mut order, span, code!(span => let #name = #name;));
        }
        let is_guarded = guard(&arm.pattern).map(|_| quote::quote!(#[allow(unused_variables)]));
        for syn::PatIdent {
            mutability, ident, ..
        } in named
        {
            let statement = code!(span => #is_guarded let #mutability #ident = #ident;);
            self.push_generated(&mut order, span, statement);
        }
        arm.body.splice(..0, order);
    }

    fn name_wildcards(&mut self, pattern: &mut Pat, names: &mut Vec<Ident>) {
        match pattern {
            Pat::Wild(it) => {
                let name = self.fresh("__rest", it.underscore_token.span);
                *pattern = code!(name.span() => #name);
                names.push(name);
            }
            Pat::Guard(it) => self.name_wildcards(&mut it.pat, names),
            Pat::Paren(it) => self.name_wildcards(&mut it.pat, names),
            Pat::Tuple(syn::PatTuple { elems, .. })
            | Pat::TupleStruct(syn::PatTupleStruct { elems, .. }) => {
                elems
                    .iter_mut()
                    .for_each(|it| self.name_wildcards(it, names));
            }
            _ => {}
        }
    }

    /// Splits a `match` after the arm whose guard yields. If that arm's bindings are not `Copy`,
    /// the second half does not compile.
    fn without_yielding_guard(&mut self, mut it: ExprMatch, position: usize) -> Expr {
        let span = it.match_token.span;
        let later = it.arms.split_off(position + 1);
        let arm = it.arms.pop().expect("it has the guard");
        let ((pattern, guard), body) = (split_guard(arm.pat), arm.body);
        if has(&pattern, |it| matches!(it, Pat::Or(_)))
            || root_name(&it.expr) == Some(&self.function.env)
        {
            let message = "this guard cannot yield, since the match may have to look again; move the \
                           test into the arm, as an `if`";
            self.errors.at(&pattern, message);
        }
        let (done, value) = (self.label("__match", span), *it.expr);
        let unguarded = it
            .arms
            .iter()
            .filter(|arm| pattern::guard(&arm.pat).is_none());
        let covered: Vec<_> = unguarded
            .map(|arm| pattern::without_bindings(&arm.pat))
            .collect();
        let (patterns, bodies): (Vec<_>, Vec<_>) =
            it.arms.into_iter().map(|arm| (arm.pat, arm.body)).unzip();
        code!(span => #done: {
            match #value {
                #(#patterns => break #done (#bodies),)*
                #pattern => if #guard { break #done (#body); },
                #[allow(unreachable_patterns)]
                _ => {}
            }
            match #value { #(#covered => ::core::unreachable!(),)* #(#later)* }
        })
    }

    pub(super) fn looping(&mut self, it: Expr, span: Span, to: &Destination, out: &mut List) {
        let mut scope = List::new();
        let (label, round): (_, Expr) = match it {
            Expr::Loop(it) => (it.label, as_expr(it.body)),
            Expr::While(syn::ExprWhile {
                label, cond, body, ..
            }) => {
                let mut round: ExprIf = code!(span => if true #body else { break });
                round.cond = cond;
                (label, Expr::If(round))
            }
            Expr::ForLoop(syn::ExprForLoop {
                label,
                pat,
                expr,
                body,
                ..
            }) => {
                let at = start(&expr);
                let (iterator, items) = (
                    self.fresh(ITERATOR, at),
                    self.value(*expr, true, &mut scope),
                );
                let items: Expr = code!(at => ::core::iter::IntoIterator::into_iter(#items));
                self.push_generated(&mut scope, at, code!(at => let mut #iterator = #items;));
                let round = code!(at => match ::core::iter::Iterator::next(&mut #iterator) {
                    ::core::option::Option::Some(#pat) => #body,
                    ::core::option::Option::None => break,
                });
                (label, round)
            }
            _ => unreachable!("the caller has seen a loop"),
        };
        let (exit, next_round) = (self.label("__loop", span), self.label("__round", span));
        self.targets.push(Target {
            user_label: label.map(|it| it.name.ident),
            exit: exit.clone(),
            destination: to.clone(),
            next_round: Some((next_round.clone(), self.depth)),
        });
        let round = self.branch(round, &self.here(Sink::Discard));
        self.targets.pop();
        let round = Node::new(span, Kind::Block(Some(next_round), round));
        scope.push(Node::new(span, Kind::Loop(vec![round])));
        out.push(Node::new(span, Kind::Block(Some(exit), scope)));
    }

    /// A `break` whose value yields.
    pub(super) fn breaking(&mut self, it: ExprBreak, out: &mut List) {
        let span = it.break_token.span;
        let Some(Target {
            exit, destination, ..
        }) = self.target(it.label.as_ref()).cloned()
        else {
            return self.errors.at(
                it.break_token,
                "this `break` is not inside a loop or block that it can leave",
            );
        };
        self.lower_part(
            *it.expr.expect("the yield is in the value"),
            &destination,
            out,
        );
        self.push_generated(out, span, code!(span => break #exit;));
    }
}

/// Whether every part of a value that this matches is bound, or can be, or has nothing to drop.
fn is_transparent(pattern: &Pat) -> bool {
    let is_std = |path: &syn::Path, names: &[&str]| {
        path.segments
            .last()
            .is_some_and(|last| names.iter().any(|it| last.ident == it))
            && (path.segments.len() == 1 || path.leading_colon.is_some())
    };
    match pattern {
        Pat::Wild(_) | Pat::Lit(_) | Pat::Range(_) | Pat::Reference(_) => true,
        Pat::Ident(it) if is_binding(it) => pattern::whole_binding(pattern).is_some(),
        Pat::Ident(it) => it.ident == "None",
        Pat::Path(it) => is_std(&it.path, &["None"]),
        Pat::Guard(it) => is_transparent(&it.pat),
        Pat::Paren(it) => is_transparent(&it.pat),
        Pat::Or(it) => it
            .cases
            .iter()
            .all(|case| matches!(case, Pat::Lit(_) | Pat::Range(_))),
        Pat::Tuple(it) => it.elems.iter().all(is_transparent),
        Pat::TupleStruct(it) => {
            is_std(&it.path, &["Some", "Ok", "Err"]) && it.elems.iter().all(is_transparent)
        }
        _ => false,
    }
}
