//! Loops, labelled blocks and the ways out of them.

use super::scope::{Construct, Lock, Target, join};
use super::statements::statement;
use super::{Type, Writer};
use crate::tree::{Grip, Kind, Node};

fn is_loop(target: &Target) -> bool {
    matches!(target.construct, Construct::Loop(_))
}

impl Writer {
    pub(super) fn open(&mut self, construct: Construct, ty: Type) -> String {
        self.labels += 1;
        let label = format!("'l{}", self.labels);
        self.scope.targets.push(Target {
            is_named: construct == Construct::Block,
            construct,
            label: label.clone(),
            ty,
            depth: self.scope.locals.len(),
            exit: None,
            is_sealed: false,
            is_in_head: false,
            has_paid: false,
        });
        label
    }

    /// Gives the target's label. A twin always has it, since its `try_!` is a labelled block.
    pub(super) fn close(&mut self) -> Node {
        let target = self.scope.targets.pop().expect("it was opened");
        self.scope.flow = join(self.scope.flow.take(), target.exit);
        let label = format!("{}: ", target.label);
        let written = if target.is_named { &label } else { "" };
        Node::new(Kind::Value(target.ty), Grip::Loose).either(written, &label)
    }

    fn open_loop(&mut self, ty: Type) -> usize {
        self.scope.end_borrows();
        self.open(
            Construct::Loop(self.scope.flow.clone().unwrap_or_default()),
            ty,
        );
        self.scope.targets.len() - 1
    }

    /// Gives new values to the locals that this round has moved.
    fn restore(&mut self, target: usize, mut block: Node) -> Node {
        for local in self.scope.owed(target) {
            let value = self.scope.locals[local].ty.simplest();
            block = block.child(self.assign(local, value));
        }
        block
    }

    fn round(&mut self, target: usize, first: impl FnOnce(&mut Self, Node) -> Node) -> Node {
        let block = self.scoped(|this, block| {
            let block = first(this, block);
            this.scope.targets[target].has_paid = true;
            let block = block.child(this.statement());
            let block = this.statements(block);
            this.restore(target, block)
        });
        self.scope.truncate(self.scope.targets[target].depth);
        self.scope.flow = None;
        block
    }

    pub(super) fn endless_loop(&mut self, ty: Type) -> Option<Node> {
        let target = self.open_loop(ty);
        let round = self.round(target, |this, block| {
            let (block, flow) = (this.statements(block), this.scope.flow.clone());
            let exit = this.escape_to(Some((target, false)));
            this.scope.flow = flow;
            block.text("if !more() ").child(exit).text("\n")
        });
        Some(self.close().text("loop ").child(round))
    }

    pub(super) fn while_loop(&mut self, _: Type) -> Option<Node> {
        let target = self.open_loop(Type::Unit);
        self.scope.leave(target);
        self.scope.targets[target].is_in_head = true;
        let mut head = Node::new(Kind::Fixed, Grip::Head).text("more()");
        if self.dice.percent(75) {
            let pays_first = self.dice.percent(50);
            self.scope.targets[target].has_paid = pays_first;
            let (condition, failed) = self.condition(true);
            let it = &mut self.scope.targets[target];
            it.exit = join(it.exit.take(), failed);
            head = if pays_first {
                head.text(" && ").child(condition)
            } else {
                self.scope.leave(target);
                Node::new(Kind::Fixed, Grip::Head)
                    .child(condition)
                    .text(" && more()")
            };
        }
        self.scope.targets[target].is_in_head = false;
        let round = self.round(target, |_, block| block);
        Some(
            self.close()
                .text("while ")
                .child(head)
                .text(" ")
                .child(round),
        )
    }

    pub(super) fn for_loop(&mut self, _: Type) -> Option<Node> {
        let (pattern, items) = self.dice.pick(&[
            ("#Num", "0..$Num % 3"),
            ("_", "0..2"),
            ("#Token", "$List"),
            ("#Token", "$Items"),
            ("_", "$List"),
            ("#Token", "[$Token, $Token]"),
            ("#Token", "$ref:List.clone()"),
            ("(_, #Token)", "$List.into_iter().enumerate()"),
            ("#Num", "$List.into_iter().map(|it| it.peek())"),
        ])?;
        let items = self.fill(items, Kind::Fixed)?;
        let target = self.open_loop(Type::Unit);
        self.scope.leave(target);
        let pattern = self.declare_pattern(pattern, None);
        let round = self.round(target, |_, block| block);
        let node = self.close().text(format!("for {pattern} in "));
        Some(node.operand(items, Grip::Head).text(" ").child(round))
    }

    pub(super) fn labelled_block(&mut self, ty: Type) -> Option<Node> {
        self.open(Construct::Block, ty);
        let block = self.block(ty);
        Some(self.close().child(block))
    }

    pub(super) fn early_exit(&mut self, _: Type) -> Option<Node> {
        let node = statement()
            .text("if ")
            .operand(self.value(Type::Bool), Grip::Head);
        let flow = self.scope.flow.clone();
        let node = node.text(" ").child(self.escape());
        self.scope.flow = flow;
        Some(node)
    }

    pub(super) fn question_mark(&mut self, ty: Type) -> Option<Node> {
        let operand = match (self.output, ty) {
            _ if self.scope.calm_from.is_some() => return None,
            (Type::Maybe, Type::Token) | (Type::Outcome, Type::Num) => self.value(self.output),
            _ => return None,
        };
        Some(
            Node::new(Kind::Value(ty), Grip::Tight)
                .operand(operand, Grip::Tight)
                .text("?"),
        )
    }

    /// A block that ends with a `break`, a `continue` or a `return`.
    pub(super) fn escape(&mut self) -> Node {
        let mut ways = vec![(2, None)];
        let inside_closure = self
            .scope
            .targets
            .iter()
            .enumerate()
            .skip(self.scope.calm_from.unwrap_or(0));
        for (index, target) in inside_closure.filter(|it| !it.1.is_sealed) {
            if target.construct != Construct::Try {
                ways.push((3, Some((index, false))));
            }
            // A split local could not be given a new value for the next round.
            if target.has_paid && !self.scope.locks().contains(&Lock::Split) {
                ways.push((3, Some((index, true))));
            }
        }
        let way = self.dice.weighted(&ways);
        self.escape_to(way)
    }

    /// The way out is a target and whether to go round it again, or else a `return`.
    fn escape_to(&mut self, way: Option<(usize, bool)>) -> Node {
        let sealed: Vec<_> = self.scope.targets.iter().map(|it| it.is_sealed).collect();
        let first_left = way.map_or(0, |(target, goes_round)| target + usize::from(goes_round));
        let left = &mut self.scope.targets[first_left..];
        if left.iter().all(|it| it.construct != Construct::Try) {
            for it in left {
                it.is_sealed = true;
            }
        }
        let block = self.scoped(|this, block| {
            let block = this.statements(block);
            let block = this.jump(way, block);
            block.text(if this.dice.percent(70) { ";" } else { "" })
        });
        for (target, is_sealed) in self.scope.targets.iter_mut().zip(sealed) {
            target.is_sealed = is_sealed;
        }
        self.scope.flow = None;
        block
    }

    fn jump(&mut self, way: Option<(usize, bool)>, block: Node) -> Node {
        let (block, ty) = match way {
            None if self.scope.calm_from.is_some() => (block.text("return"), Type::Num),
            None => (block.text("return"), self.output),
            Some((target, true)) => {
                let block = self.restore(target, block).text("continue");
                return self.name_target(target, block);
            }
            Some((target, false)) => (
                self.name_target(target, block.text("break")),
                self.scope.targets[target].ty,
            ),
        };
        let block = if ty == Type::Unit {
            block
        } else {
            block.text(" ").operand(self.value(ty), Grip::Head)
        };
        if let Some((target, _)) = way {
            self.scope.leave(target);
        }
        block
    }

    fn name_target(&mut self, target: usize, jump: Node) -> Node {
        let (it, inner) = self.scope.targets[target..]
            .split_first_mut()
            .expect("it is open");
        let can_omit =
            is_loop(it) && !it.is_in_head && inner.iter().all(|it| it.construct == Construct::Try);
        let label = format!(" {}", it.label);
        if can_omit && self.dice.percent(80) {
            return jump.either("", label);
        }
        it.is_named = true;
        jump.text(label)
    }
}
