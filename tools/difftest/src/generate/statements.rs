//! Blocks, `let` and assignment.

use super::scope::{Lock, Scope, join};
use super::{Production, Type, Writer, rules};
use crate::tree::{Grip, Kind, Node};

pub fn statement() -> Node {
    Node::new(Kind::Statement, Grip::Loose)
}

impl Writer {
    pub(super) fn statement(&mut self) -> Node {
        self.budget = self.budget.saturating_sub(1);
        let is_deep = self.budget == 0 || self.nesting > 4;
        let compound = |weight| if is_deep { 0 } else { weight };
        let productions: &[(usize, Production)] = &[
            (24, Self::binding),
            (18, Self::pause),
            (10, |this, _| {
                let template = this.dice.pick(rules::STATEMENTS)?;
                this.fill(template, Kind::Statement)
            }),
            (8, |this, _| {
                Some(statement().child(this.by_rule(Type::Unit)?).text(";"))
            }),
            (10, |this, _| {
                Some(statement().child(this.by_rule(Type::Num)?).text(";"))
            }),
            (8, Self::assignment),
            (4, Self::update),
            (3, Self::destructuring),
            (compound(2), Self::deferred),
            (compound(1), Self::inferred_later),
            (compound(8), Self::conditional),
            (compound(6), Self::matching),
            (compound(5), Self::early_exit),
            (compound(3), Self::plain_block),
            (compound(2), Self::labelled_block),
            (compound(2), Self::endless_loop),
            (compound(3), Self::while_loop),
            (compound(4), Self::for_loop),
            (compound(3), |this, ty| {
                Some(statement().child(this.holding(ty)?).text(";"))
            }),
            (compound(3), |this, ty| {
                Some(
                    statement()
                        .text("let _ = ")
                        .child(this.try_block(ty)?)
                        .text(";"),
                )
            }),
        ];
        statement()
            .child(self.choose(Type::Unit, productions))
            .text("\n")
    }

    /// Adds a few statements to a block.
    pub(super) fn statements(&mut self, mut block: Node) -> Node {
        for _ in 0..self.dice.below(if self.budget == 0 { 2 } else { 4 }) {
            block = block.child(self.statement());
        }
        block
    }

    /// Braces and a scope around whatever `fill` adds.
    pub(super) fn scoped(&mut self, fill: impl FnOnce(&mut Self, Node) -> Node) -> Node {
        let depth = self.scope.locals.len();
        let block = fill(self, Node::new(Kind::Fixed, Grip::Loose).text("{\n"));
        self.scope.truncate(depth);
        block.text("\n}")
    }

    pub(super) fn block(&mut self, ty: Type) -> Node {
        self.scoped(|this, block| {
            let block = this.statements(block);
            if ty == Type::Unit {
                block
            } else {
                block.child(this.value(ty))
            }
        })
    }

    /// Some have no yield, so that their locals can be partly moved.
    pub(super) fn plain_block(&mut self, ty: Type) -> Option<Node> {
        let before = self.scope.quiet_from;
        if before.is_none() && self.dice.percent(30) {
            self.scope.quiet_from = Some(self.scope.locals.len());
        }
        let block = self.block(ty);
        self.scope.quiet_from = before;
        Some(Node::new(Kind::Value(ty), Grip::Loose).child(block))
    }

    fn binding(&mut self, _: Type) -> Option<Node> {
        let ty = self.dice.weighted(&Type::weighted());
        let value = self.dice.percent(93).then(|| self.value(ty));
        let mut local = self.invent(ty, &[]);
        local.is_mutable |= value.is_none();
        let mut node = statement().text(format!("let {}", local.binding()));
        if value.is_none() || self.dice.percent(15) {
            node = node.text(format!(": {}", ty.spelling()));
        }
        self.scope.declare(local, value.is_some());
        Some(
            value
                .into_iter()
                .fold(node, |node, it| node.text(" = ").child(it))
                .text(";"),
        )
    }

    fn assignment(&mut self, _: Type) -> Option<Node> {
        let local = self.local(None, Scope::can_assign)?;
        let value = self.value(self.scope.locals[local].ty);
        Some(self.assign(local, value))
    }

    pub(super) fn assign(&mut self, local: usize, value: Node) -> Node {
        self.scope.end_borrows();
        self.scope.set_live(local, true);
        let name = self.scope.locals[local].name;
        statement()
            .text(format!("{name} = "))
            .child(value)
            .text(";\n")
    }

    fn update(&mut self, _: Type) -> Option<Node> {
        let (owner, operator, ty) = self.dice.pick(rules::UPDATES)?;
        let (place, locks) = match self.local(Some(owner), Scope::can_write) {
            Some(local) => {
                let locks = self.scope.locks();
                // A number can be changed by the right side, since that comes first.
                if owner != Type::Num {
                    self.scope.lock(local, Lock::Shared);
                }
                (self.scope.locals[local].name, locks)
            }
            None if owner == Type::Num && self.scope.calm_from.is_none() => {
                ("env[world.total]", Vec::new())
            }
            None => return None,
        };
        let value = self.value(ty);
        self.scope.unlock(locks);
        self.scope.end_borrows();
        Some(
            statement()
                .text(place)
                .text(operator)
                .child(value)
                .text(";"),
        )
    }

    /// `let x;`, which is then assigned once on some paths or on all.
    fn deferred(&mut self, _: Type) -> Option<Node> {
        let (ty, index) = (self.any_type(), self.scope.locals.len());
        let mut local = self.invent(ty, &[]);
        (local.is_mutable, local.is_pinned) = (false, true);
        let node = statement().text(format!("let {};\n", local.name));
        self.scope.declare(local, false);
        let node = node
            .child(self.statement())
            .text("if ")
            .operand(self.value(Type::Bool), Grip::Head)
            .text(" ");
        let branch = |this: &mut Self| {
            this.scoped(|this, block| {
                let (block, value) = (this.statements(block), this.value(ty));
                let block = block.child(this.assign(index, value));
                this.statements(block)
            })
        };
        let mut other = self.scope.flow.clone();
        let mut node = node.child(branch(self));
        std::mem::swap(&mut other, &mut self.scope.flow);
        if self.dice.percent(70) {
            node = node.text(" else ").child(branch(self));
        }
        self.scope.flow = join(self.scope.flow.take(), other);
        self.scope.locals[index].is_pinned = false;
        Some(node)
    }

    /// A local whose type is settled only by a later statement.
    fn inferred_later(&mut self, _: Type) -> Option<Node> {
        let forms = [
            (Type::List, "Vec::new()", ".push("),
            (Type::Maybe, "None", " = Some("),
        ];
        let ((ty, empty, fill), index) = (self.dice.pick(&forms)?, self.scope.locals.len());
        let mut local = self.invent(ty, &[]);
        (local.is_mutable, local.is_pinned, local.lock) = (true, true, Lock::Unique);
        let name = local.name;
        self.scope.declare(local, true);
        let node = statement()
            .text(format!("let mut {name} = {empty};\n"))
            .child(self.statement());
        let node = node
            .text(format!("{name}{fill}"))
            .child(self.value(Type::Token));
        let local = &mut self.scope.locals[index];
        (local.is_pinned, local.lock) = (false, Lock::Free);
        Some(node.text(");"))
    }
}
