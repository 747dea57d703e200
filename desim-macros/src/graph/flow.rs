//! The control-flow graph, down to single uses, of code with markers.

use proc_macro2::Ident;
use syn::visit::{self, Visit};
use syn::{BinOp, Block, Expr, Item, Label, Lifetime, Macro, Pat, Stmt, Type, UnOp};

use super::Segment;
use crate::resolve::locals::{Locals, UseKind};
use crate::syntax::macro_call::{Arguments, Family};
use crate::syntax::marker::Marker;
use crate::syntax::operator::is_compound;
use crate::syntax::pattern::guard;
use crate::syntax::place::{bare, root};
use crate::syntax::tokens::{idents, look_up};

#[derive(Clone, Copy)]
pub enum Event {
    Use(usize),
    Bind(usize),
    /// Goes to this segment.
    Exit(usize),
}

#[derive(Default)]
pub struct BasicBlock {
    pub segment: usize,
    pub events: Vec<Event>,
    pub successors: Vec<usize>,
    is_reached: bool,
}

pub struct Flow {
    /// The first are the entries of the segments.
    pub blocks: Vec<BasicBlock>,
    /// For each segment, whether it has a `return`.
    pub returns: Vec<bool>,
}

impl Flow {
    /// Every event, with its segment.
    pub fn events(&self) -> impl Iterator<Item = (usize, Event)> {
        let blocks = self.blocks.iter();
        blocks.flat_map(|block| block.events.iter().map(|&it| (block.segment, it)))
    }

    /// The number of every use, after that of its segment.
    pub fn uses(&self) -> impl Iterator<Item = (usize, usize)> {
        self.events().filter_map(|(segment, event)| match event {
            Event::Use(number) => Some((segment, number)),
            _ => None,
        })
    }
}

/// The ways out of a piece of code.
pub struct Jumps {
    pub finishes: bool,
    pub labels: Vec<String>,
}

pub fn flow(segments: &[Segment], locals: &Locals) -> Flow {
    let mut walker = Walker::new(locals, segments.len());
    let returns = segments.iter().enumerate().map(|(number, segment)| {
        (walker.segment, walker.current, walker.returns) = (number, number, false);
        segment.body.iter().for_each(|it| walker.visit_stmt(it));
        walker.returns
    });
    Flow {
        returns: returns.collect(),
        blocks: walker.blocks,
    }
}

pub fn jumps_of_statement(statement: &Stmt, locals: &Locals) -> Jumps {
    Walker::new(locals, 1).jumps(|it| it.visit_stmt(statement))
}

pub fn jumps_of_expr(expr: &Expr, locals: &Locals) -> Jumps {
    Walker::new(locals, 1).jumps(|it| it.visit_expr(expr))
}

struct Target {
    label: Option<Ident>,
    exit: usize,
    /// Only a loop has one.
    header: Option<usize>,
}

struct Walker<'a> {
    locals: &'a Locals,
    blocks: Vec<BasicBlock>,
    segment: usize,
    current: usize,
    targets: Vec<Target>,
    /// The labels outside the code that it breaks to.
    escapes: Vec<String>,
    returns: bool,
}

impl<'a> Walker<'a> {
    fn new(locals: &'a Locals, segments: usize) -> Self {
        let entry = |segment| BasicBlock {
            segment,
            is_reached: true,
            ..BasicBlock::default()
        };
        let blocks = (0..segments).map(entry).collect();
        Self {
            locals,
            blocks,
            segment: 0,
            current: 0,
            targets: Vec::new(),
            escapes: Vec::new(),
            returns: false,
        }
    }

    fn jumps(mut self, walk: impl FnOnce(&mut Self)) -> Jumps {
        walk(&mut self);
        Jumps {
            finishes: self.blocks[self.current].is_reached,
            labels: self.escapes,
        }
    }

    fn fresh(&mut self) -> usize {
        self.blocks.push(BasicBlock {
            segment: self.segment,
            ..BasicBlock::default()
        });
        self.blocks.len() - 1
    }

    fn edge(&mut self, to: usize) {
        if self.blocks[self.current].is_reached {
            self.blocks[self.current].successors.push(to);
            self.blocks[to].is_reached = true;
        }
    }

    fn go_on_at(&mut self, block: usize) {
        self.edge(block);
        self.current = block;
    }

    /// Goes either to `other`, or on.
    fn fork(&mut self, other: usize) {
        self.edge(other);
        let next = self.fresh();
        self.go_on_at(next);
    }

    fn diverge(&mut self) {
        self.current = self.fresh();
    }

    fn event(&mut self, event: Event) {
        self.blocks[self.current].events.push(event);
    }

    fn maybe(&mut self, walk: impl FnOnce(&mut Self)) {
        let after = self.fresh();
        self.fork(after);
        walk(self);
        self.go_on_at(after);
    }

    /// What an arm's pattern takes from the scrutinee.
    fn enter_arm(&mut self, scrutinee: &Expr, arm: usize) {
        if let Some(Marker::Use(number)) = Marker::of_path(root(scrutinee))
            && let UseKind::Scrutinee(arms) = &self.locals.uses[number].kind
            && let Some(taking) = arms[arm]
        {
            self.event(Event::Use(taking));
        }
    }

    /// Goes on where a condition holds, and to `otherwise` where it does not.
    fn test(&mut self, condition: &Expr, otherwise: usize) {
        match bare(condition) {
            Expr::Binary(it) if matches!(it.op, BinOp::And(_)) => {
                self.test(&it.left, otherwise);
                self.test(&it.right, otherwise);
            }
            Expr::Binary(it) if matches!(it.op, BinOp::Or(_)) => {
                let (second, holds) = (self.fresh(), self.fresh());
                self.test(&it.left, second);
                self.edge(holds);
                self.current = second;
                self.test(&it.right, otherwise);
                self.go_on_at(holds);
            }
            Expr::Unary(it) if matches!(it.op, UnOp::Not(_)) => {
                let holds = self.fresh();
                self.test(&it.expr, holds);
                self.edge(otherwise);
                self.current = holds;
            }
            Expr::Let(it) => {
                self.visit_expr(&it.expr);
                self.fork(otherwise);
                self.enter_arm(&it.expr, 0);
            }
            other => {
                self.visit_expr(other);
                self.fork(otherwise);
            }
        }
    }

    /// `start` is given the block that follows the loop.
    fn looping(
        &mut self,
        label: Option<&Label>,
        body: &Block,
        start: impl FnOnce(&mut Self, usize),
    ) {
        let (header, exit) = (self.fresh(), self.fresh());
        self.go_on_at(header);
        self.targets.push(Target {
            label: label.map(|it| it.name.ident.clone()),
            exit,
            header: Some(header),
        });
        start(self, exit);
        self.visit_block(body);
        self.targets.pop();
        self.edge(header);
        self.current = exit;
    }

    fn jump(
        &mut self,
        label: Option<&Lifetime>,
        destination: impl FnOnce(&Target) -> Option<usize>,
    ) {
        let target = match label {
            Some(label) => look_up(
                &label.ident,
                self.targets
                    .iter()
                    .filter_map(|it| Some((it.label.as_ref()?, it))),
            ),
            None => self.targets.iter().rfind(|it| it.header.is_some()),
        };
        match target.and_then(destination) {
            Some(block) => self.edge(block),
            None if self.blocks[self.current].is_reached => {
                self.escapes.extend(label.map(|it| it.ident.to_string()));
            }
            None => {}
        }
        self.diverge();
    }

    fn matching(&mut self, it: &syn::ExprMatch) {
        self.visit_expr(&it.expr);
        let after = self.fresh();
        for (position, arm) in it.arms.iter().enumerate() {
            let next = self.fresh();
            self.fork(next);
            if let Some(guard) = guard(&arm.pat) {
                self.test(guard, next);
            }
            self.enter_arm(&it.expr, position);
            self.visit_expr(&arm.body);
            self.edge(after);
            self.current = next;
        }
        self.current = after;
    }

    fn in_turn(&mut self, exprs: &[&Expr]) {
        for expr in exprs {
            self.visit_expr(expr);
        }
    }

    fn known_macro(&mut self, mut arguments: Arguments) {
        let family = arguments.family;
        let values: Vec<&Expr> = arguments.values_mut().map(|it| &*it).collect();
        let Family::Assert { operands, is_debug } = family else {
            self.in_turn(&values);
            if family == Family::Panic {
                self.diverge();
            }
            return;
        };
        let (tested, message) = values.split_at(operands.min(values.len()));
        let after = self.fresh();
        if is_debug {
            self.fork(after);
        }
        self.in_turn(tested);
        self.fork(after);
        self.in_turn(message);
        self.current = after;
    }

    /// It may evaluate its arguments or not, and may leave the loop that it is in.
    fn unknown_macro(&mut self, call: &Macro) {
        let tokens: Vec<_> = idents(call);
        for number in tokens.iter().filter_map(Marker::use_of) {
            self.event(Event::Use(number));
        }
        self.returns |= tokens.iter().any(|it| it == "return");
        for pair in tokens
            .windows(2)
            .filter(|it| it[0] == "break" || it[0] == "continue")
        {
            let label = Lifetime {
                apostrophe: pair[1].span(),
                ident: pair[1].clone(),
            };
            self.maybe(|this| {
                this.jump(Some(&label), |it| {
                    if pair[0] == "break" {
                        Some(it.exit)
                    } else {
                        it.header
                    }
                });
            });
        }
        if let Some(&Target {
            exit,
            header: Some(header),
            ..
        }) = self.targets.iter().rfind(|it| it.header.is_some())
        {
            self.edge(header);
            self.fork(exit);
        }
    }
}

impl Visit<'_> for Walker<'_> {
    fn visit_expr(&mut self, expr: &Expr) {
        match expr {
            Expr::Path(_) => match Marker::of_path(expr) {
                Some(Marker::Use(number)) => self.event(Event::Use(number)),
                Some(Marker::Bind(number)) => self.event(Event::Bind(number)),
                _ => {}
            },
            Expr::Call(call) if let Some(Marker::Exit(target)) = Marker::of_path(&call.func) => {
                call.args.iter().for_each(|it| self.visit_expr(it));
                self.event(Event::Exit(target));
                self.edge(target);
                self.diverge();
            }
            Expr::Assign(it) => [&it.right, &it.left]
                .into_iter()
                .for_each(|it| self.visit_expr(it)),
            Expr::Binary(it) if is_compound(it.op) => [&it.right, &it.left]
                .into_iter()
                .for_each(|it| self.visit_expr(it)),
            Expr::Binary(it) if matches!(it.op, BinOp::And(_) | BinOp::Or(_)) => {
                let after = self.fresh();
                self.test(expr, after);
                self.go_on_at(after);
            }
            Expr::If(it) => {
                let (otherwise, after) = (self.fresh(), self.fresh());
                self.test(&it.cond, otherwise);
                self.visit_block(&it.then_branch);
                self.edge(after);
                self.current = otherwise;
                it.else_branch.iter().for_each(|it| self.visit_expr(&it.1));
                self.go_on_at(after);
            }
            Expr::Match(it) => self.matching(it),
            Expr::Loop(it) => self.looping(it.label.as_ref(), &it.body, |_, _| {}),
            Expr::While(it) => self.looping(it.label.as_ref(), &it.body, |this, exit| {
                this.test(&it.cond, exit);
            }),
            Expr::ForLoop(it) => {
                self.visit_expr(&it.expr);
                self.looping(it.label.as_ref(), &it.body, Self::fork);
            }
            Expr::Block(syn::ExprBlock {
                label: Some(label),
                block,
                ..
            }) => {
                let exit = self.fresh();
                self.targets.push(Target {
                    label: Some(label.name.ident.clone()),
                    exit,
                    header: None,
                });
                self.visit_block(block);
                self.targets.pop();
                self.go_on_at(exit);
            }
            Expr::Break(it) => {
                it.expr.iter().for_each(|it| self.visit_expr(it));
                self.jump(it.label.as_ref(), |it| Some(it.exit));
            }
            Expr::Continue(it) => self.jump(it.label.as_ref(), |it| it.header),
            Expr::Return(it) => {
                it.expr.iter().for_each(|it| self.visit_expr(it));
                self.returns = true;
                self.diverge();
            }
            Expr::Closure(_) | Expr::Const(_) => {}
            _ => visit::visit_expr(self, expr),
        }
    }

    fn visit_local(&mut self, local: &syn::Local) {
        let Some(init) = &local.init else { return };
        self.visit_expr(&init.expr);
        if let Some((_, otherwise)) = &init.diverge {
            let matched = self.fresh();
            self.fork(matched);
            self.visit_expr(otherwise);
            self.current = matched;
        }
        self.enter_arm(&init.expr, 0);
    }

    fn visit_macro(&mut self, call: &Macro) {
        match Arguments::of_known(call) {
            Some(arguments) => self.known_macro(arguments),
            None => self.unknown_macro(call),
        }
    }

    fn visit_item(&mut self, _: &Item) {}

    fn visit_pat(&mut self, _: &Pat) {}

    fn visit_type(&mut self, _: &Type) {}

    fn visit_attribute(&mut self, _: &syn::Attribute) {}
}
