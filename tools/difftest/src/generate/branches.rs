//! `if`, `match`, short circuits and patterns.

use super::scope::{Flow, Local, Lock, Scope, join};
use super::statements::statement;
use super::{Type, Writer};
use crate::tree::{Grip, Kind, Node};

/// What a pattern is matched against.
pub struct Subject {
    node: Node,
    ty: Type,
    local: Option<usize>,
    patterns: &'static [&'static str],
}

/// A pattern, and what it binds.
struct Bound(String, Vec<Local>);

impl Writer {
    fn subject(&mut self, must_be_refutable: bool) -> Option<Subject> {
        let (ty, is_daring) = (self.any_type(), self.is_daring);
        let sets: Vec<_> = ty
            .patterns()
            .filter(|it| it.len() > 1 || !must_be_refutable)
            .collect();
        let patterns = self.dice.pick(&sets)?;
        let is_partial = patterns[0].starts_with('~') && !is_daring;
        let fits = |scope: &Scope, it| scope.can_move(it) && (!is_partial || scope.can_split(it));
        let local = self.local(Some(ty), fits).filter(|_| self.dice.percent(70));
        let node = match local {
            Some(local) => {
                Node::new(Kind::Value(ty), Grip::Tight).text(self.scope.locals[local].name)
            }
            None if is_partial && self.scope.quiet_from.is_none() => return None,
            None => self.temporary(ty),
        };
        Some(Subject {
            node,
            ty,
            local,
            patterns,
        })
    }

    /// Names a pattern's bindings, and moves the subject if one of them takes from it.
    fn bind(&mut self, pattern: &str, subject: Option<usize>) -> Bound {
        let mut pieces = pattern.trim_start_matches('~').split('#');
        let mut bound = Bound(pieces.next().unwrap_or_default().to_owned(), Vec::new());
        for piece in pieces {
            let (name, rest) = piece.split_at(
                piece
                    .find(|it: char| !it.is_alphabetic())
                    .unwrap_or(piece.len()),
            );
            let ty = Type::named(name);
            if let Some(subject) = subject.filter(|_| !ty.is_copy()) {
                self.scope.consume(subject);
            }
            let local = self.invent(ty, &bound.1);
            bound.0.extend([&local.binding(), rest]);
            bound.1.push(local);
        }
        bound
    }

    pub(super) fn declare_pattern(&mut self, pattern: &str, subject: Option<usize>) -> String {
        let Bound(text, locals) = self.bind(pattern, subject);
        for local in locals {
            self.scope.declare(local, true);
        }
        text
    }

    /// A `let` with a pattern, and an `else` if that can fail.
    pub(super) fn destructuring(&mut self, _: Type) -> Option<Node> {
        let subject = self.subject(false)?;
        let mut tail = statement().text(" = ").operand(
            subject.node,
            if subject.patterns.len() > 1 {
                Grip::Tight
            } else {
                Grip::Loose
            },
        );
        let mut pattern = subject.patterns[0].to_owned();
        if subject.patterns.len() > 1 {
            let flow = self.scope.flow.clone();
            tail = tail.text(" else ").child(self.escape());
            self.scope.flow = flow;
            if pattern.contains(" | ") && !pattern.contains('{') {
                pattern = format!("({pattern})");
            }
        }
        let pattern = self.declare_pattern(&pattern, subject.local);
        tail.kind = Kind::Fixed;
        Some(
            statement()
                .text(format!("let {pattern}"))
                .child(tail)
                .text(";"),
        )
    }

    /// The condition of an `if` or a `while`, whose bindings are left in scope. Also gives the
    /// flow if it fails.
    pub(super) fn condition(&mut self, is_in_chain: bool) -> (Node, Flow) {
        let mut node = Node::new(Kind::Value(Type::Bool), Grip::Head);
        let (depth, mut failed) = (self.scope.locals.len(), None);
        let parts = self.dice.weighted(&[(8, 1), (2, 2), (1, 3)]);
        for part in 0..parts {
            let grip = if parts > 1 || is_in_chain {
                Grip::Tight
            } else {
                Grip::Head
            };
            let subject = self.dice.percent(65).then(|| self.subject(true)).flatten();
            node = node.text(if part > 0 { " && " } else { "" });
            let boolean = subject.is_none().then(|| self.value(Type::Bool));
            failed = join(failed, self.scope.flow_outside(depth));
            if let Some(subject) = subject {
                let pattern = self.declare_pattern(subject.patterns[0], subject.local);
                node = node
                    .text(format!("let {pattern} = "))
                    .operand(subject.node, Grip::Tight);
            }
            node = boolean
                .into_iter()
                .fold(node, |node, it| node.operand(it, grip));
        }
        (node, failed)
    }

    pub(super) fn conditional(&mut self, ty: Type) -> Option<Node> {
        let depth = self.scope.locals.len();
        let (condition, failed) = self.condition(false);
        let mut node = Node::new(Kind::Value(ty), Grip::Loose)
            .text("if ")
            .operand(condition, Grip::Head);
        node = node.text(" ").child(self.block(ty));
        self.scope.truncate(depth);
        let then = std::mem::replace(&mut self.scope.flow, failed);
        if ty != Type::Unit || self.dice.percent(50) {
            node = node.text(" else ").child(match self.dice.below(8) {
                0 if self.budget > 0 => {
                    self.budget -= 1;
                    let chained = self.conditional(ty)?;
                    Node {
                        kind: Kind::Fixed,
                        ..chained
                    }
                }
                1 => self.escape(),
                _ => self.block(ty),
            });
        }
        self.scope.flow = join(then, self.scope.flow.take());
        Some(node)
    }

    pub(super) fn short_circuit(&mut self, ty: Type) -> Option<Node> {
        let node = Node::new(Kind::Value(ty), Grip::Head).operand(self.value(ty), Grip::Tight);
        let (skipped, operator) = (self.scope.flow.clone(), self.dice.pick(&[" && ", " || "])?);
        let node = node.text(operator).operand(self.value(ty), Grip::Tight);
        self.scope.flow = join(skipped, self.scope.flow.take());
        Some(node)
    }

    pub(super) fn matching(&mut self, ty: Type) -> Option<Node> {
        let subject = self.subject(false)?;
        let mut node = Node::new(Kind::Value(ty), Grip::Loose).text("match ");
        node = node.operand(subject.node.clone(), Grip::Head).text(" {\n");
        let mut after = None;
        for &pattern in subject.patterns {
            // A guard may run once for each alternative, so could move a local twice.
            if self.dice.percent(20) && !pattern.contains('|') {
                node = node
                    .child(statement().child(self.arm(&subject, pattern, true, ty, &mut after)));
            }
            node = node.child(self.arm(&subject, pattern, false, ty, &mut after));
        }
        self.scope.flow = after;
        Some(node.text("}"))
    }

    /// Leaves the flow as the next arm finds it.
    fn arm(
        &mut self,
        subject: &Subject,
        pattern: &str,
        has_guard: bool,
        ty: Type,
        after: &mut Flow,
    ) -> Node {
        let (depth, mut next) = (self.scope.locals.len(), self.scope.flow.clone());
        let text = self.declare_pattern(pattern, subject.local);
        let mut arm = Node::new(Kind::Fixed, Grip::Loose).text(text);
        if has_guard {
            let (locks, quiet_from) = (self.scope.locks(), self.scope.quiet_from);
            for local in (depth..locks.len()).chain(subject.local) {
                self.scope.lock(local, Lock::Shared);
            }
            // A guard that yields cannot hold on to its subject.
            if !(subject.ty.is_copy() || self.is_daring) {
                self.scope.quiet_from = quiet_from.or(Some(locks.len()));
            }
            arm = arm.text(" if ").child(self.value(Type::Bool));
            self.scope.quiet_from = quiet_from;
            self.scope.unlock(locks);
            let mut failed = self.scope.flow.clone();
            if let (Some(failed), Some(next), Some(local)) = (&mut failed, &next, subject.local) {
                failed[local] = next[local];
            }
            next = join(next, failed);
        }
        let body = match self.dice.below(8) {
            0 if after.is_some() => self.escape(),
            1..4 if ty != Type::Unit => self.value(ty),
            _ => self.block(ty),
        };
        self.scope.truncate(depth);
        *after = join(after.take(), std::mem::replace(&mut self.scope.flow, next));
        arm.text(" => ").child(body).text(",\n")
    }
}
