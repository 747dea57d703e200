//! `yield_!` and its kin, each with its plain twin.

use super::scope::Construct;
use super::statements::statement;
use super::{Type, Writer};
use crate::tree::{Grip, Kind, Node};

impl Writer {
    fn suspension(
        &mut self,
        ty: Type,
        form: &str,
        wait: impl FnOnce(&mut Self, Node) -> Node,
    ) -> Option<Node> {
        if self.scope.quiet_from.is_some() {
            return None;
        }
        let node = Node::new(Kind::Value(ty), Grip::Tight).either(format!("{form}!("), "wait!(");
        let node = wait(self, node);
        self.scope.end_borrows();
        let targets = &self.scope.targets;
        let Some(catcher) = targets
            .iter()
            .rposition(|it| it.construct == Construct::Try)
        else {
            return Some(node.text(")"));
        };
        let label = format!(", {}", targets[catcher].label);
        self.scope.leave(catcher);
        Some(node.either("", label).text(")"))
    }

    pub(super) fn pause(&mut self, _: Type) -> Option<Node> {
        let wait = if self.dice.percent(10) {
            "timeout(1.0).interruptible()"
        } else {
            "timeout(1.0)"
        };
        let node = self.suspension(Type::Unit, "yield_", |_, node| node.text(wait))?;
        Some(statement().child(node).text(";"))
    }

    pub(super) fn yielding(&mut self, ty: Type) -> Option<Node> {
        let (echoed, end) = match ty {
            // A wait in progress must be `Clone`.
            Type::Guard => return None,
            Type::Caught => (Type::Token, ").interruptible()"),
            _ => (ty, ")"),
        };
        self.suspension(ty, "yield_", |this, node| {
            node.text("echo(").child(this.value(echoed)).text(end)
        })
    }

    pub(super) fn delegating(&mut self, ty: Type) -> Option<Node> {
        let template = match ty {
            Type::Token => "relay($Token, $Num)",
            Type::Num => "instant($Token)",
            _ => return None,
        };
        self.suspension(ty, "yield_from_", |this, node| {
            node.child(this.fill(template, Kind::Fixed).expect("it needs no local"))
        })
    }

    pub(super) fn catching(&mut self, _: Type) -> Option<Node> {
        let node = self.try_block(Type::Token)?;
        Some(Node::new(Kind::Value(Type::Caught), Grip::Tight).child(node))
    }

    pub(super) fn try_block(&mut self, ty: Type) -> Option<Node> {
        if self.scope.quiet_from.is_some() {
            return None;
        }
        let label = self.open(Construct::Try, ty);
        let block = self.block(ty);
        self.close();
        let node = Node::new(Kind::Fixed, Grip::Tight)
            .either("try_!(", format!("({label}: {{ Ok::<_, Interrupt>("));
        Some(node.child(block).either(")", ") })"))
    }

    pub(super) fn holding(&mut self, ty: Type) -> Option<Node> {
        if self.scope.quiet_from.is_some() {
            return None;
        }
        self.scope.end_borrows();
        let node = Node::new(Kind::Value(ty), Grip::Tight).either(
            "with_!(turn = world.pool.request(), {\nyield_!(turn);\n",
            "({\nlet _turn = holding();\n",
        );
        if let Some(catcher) = self
            .scope
            .targets
            .iter()
            .rposition(|it| it.construct == Construct::Try)
        {
            self.scope.leave(catcher);
        }
        let depth = self.scope.locals.len();
        let mut node = self.statements(node);
        if ty != Type::Unit {
            node = node.child(self.value(ty));
        }
        self.scope.truncate(depth);
        Some(node.text("\n})"))
    }
}
