//! Writes a random body that type-checks and borrow-checks as a plain function.

#![expect(
    clippy::unnecessary_wraps,
    reason = "all productions have one signature"
)]

mod branches;
mod forms;
mod jumps;
mod rules;
mod scope;
mod statements;
mod template;
mod types;

use self::scope::Scope;
pub use self::types::Type;
use crate::dice::Dice;
use crate::tree::{Body, Grip, Kind, Node};

/// The body for a seed.
///
/// An ordinary body keeps within the macro's documented limits, so it must compile. A daring one
/// also leaves partly moved values and borrows at yields: it may be refused, but must not differ.
#[must_use]
pub fn body(seed: u64, is_daring: bool) -> Body {
    Writer::new(seed, is_daring).function()
}

struct Writer {
    dice: Dice,
    scope: Scope,
    is_daring: bool,
    /// How many more compound expressions and statements may be written.
    budget: usize,
    /// How deep in expressions and blocks the writer is.
    nesting: usize,
    output: Type,
    labels: usize,
    /// The templates that have been filled.
    used: Vec<&'static str>,
}

type Production = fn(&mut Writer, Type) -> Option<Node>;

impl Writer {
    fn new(seed: u64, is_daring: bool) -> Self {
        let mut dice = Dice::new(seed);
        let outputs = [
            (4, Type::Unit),
            (2, Type::Num),
            (2, Type::Token),
            (2, Type::Maybe),
            (2, Type::Outcome),
        ];
        Self {
            budget: 8 + dice.below(32),
            output: dice.weighted(&outputs),
            dice,
            scope: Scope {
                flow: Some(Vec::new()),
                ..Scope::default()
            },
            is_daring,
            nesting: 0,
            labels: 0,
            used: Vec::new(),
        }
    }

    fn function(&mut self) -> Body {
        let mut function = Node::new(Kind::Fixed, Grip::Loose)
            .either("#[process]\n", "")
            .text("pub fn body(env: &mut Env, world: World");
        let mut arguments = String::new();
        for _ in 0..self.dice.below(4) {
            let (ty, others) = (self.any_type(), self.scope.locals.clone());
            let (local, value) = (
                self.invent(ty, &others),
                ty.simplest().print(crate::tree::Side::Plain),
            );
            let (name, ty, value) = (local.binding(), ty.spelling(), value.trim_end());
            let (parameter, argument) = if self.dice.percent(15) {
                (
                    format!(", ({name}, _): ({ty}, u32)"),
                    format!(", ({value}, 0)"),
                )
            } else {
                (format!(", {name}: {ty}"), format!(", {value}"))
            };
            function = function.text(parameter);
            arguments.push_str(&argument);
            self.scope.declare(local, true);
        }
        function = match self.output {
            Type::Unit => function.text(") {\n"),
            output => function.text(format!(") -> {} {{\n", output.spelling())),
        };
        function = function.either("", "start();\n");
        while self.budget > 0 {
            function = function.child(self.statement());
        }
        self.budget = 3;
        let function = match self.output {
            output if self.dice.percent(15) => {
                function.text("return ").child(self.value(output)).text(";")
            }
            Type::Unit => function,
            output => function.child(self.value(output)),
        };
        let function = function.text("\n}");
        Body {
            function,
            arguments,
            output: self.output.spelling(),
        }
    }

    /// Leans towards the types of the locals, so that they get used.
    fn any_type(&mut self) -> Type {
        match self.local(None, Scope::can_read) {
            Some(local) if self.dice.percent(50) => self.scope.locals[local].ty,
            _ => self.dice.weighted(&Type::weighted()),
        }
    }

    /// Whether there is room for something compound, which is then paid for.
    fn spend(&mut self) -> bool {
        let has_room = self.budget > 0 && self.dice.below(7) >= self.nesting.saturating_sub(1);
        self.budget -= usize::from(has_room);
        has_room
    }

    /// The first that can be written here of some randomly chosen productions.
    fn choose(&mut self, ty: Type, productions: &[(usize, Production)]) -> Node {
        self.nesting += 1;
        let node = (0..50).find_map(|_| self.dice.weighted(productions)(self, ty));
        self.nesting -= 1;
        node.expect("some production needs no local")
    }

    fn value(&mut self, ty: Type) -> Node {
        if self.dice.percent(25) || !self.spend() {
            return self.leaf(ty);
        }
        let productions: &[(usize, Production)] = &[
            (50, Self::by_rule),
            (16, Self::yielding),
            (3, Self::delegating),
            (if ty == Type::Caught { 60 } else { 0 }, Self::catching),
            (if ty == Type::Bool { 20 } else { 0 }, Self::short_circuit),
            (4, Self::question_mark),
            (4, Self::conditional),
            (4, Self::matching),
            (3, Self::plain_block),
            (1, Self::labelled_block),
            (1, Self::endless_loop),
            (2, Self::holding),
        ];
        self.choose(ty, productions)
    }

    fn leaf(&mut self, ty: Type) -> Node {
        match self.local(Some(ty), Scope::can_move) {
            Some(local) if self.dice.percent(70) => {
                self.scope.consume(local);
                Node::new(Kind::Value(ty), Grip::Tight).text(self.scope.locals[local].name)
            }
            _ if ty == Type::Num && self.dice.percent(50) => {
                Node::new(Kind::Value(ty), Grip::Tight).text("roll()")
            }
            _ => ty.simplest(),
        }
    }

    fn by_rule(&mut self, ty: Type) -> Option<Node> {
        let templates = rules::VALUES.iter().find(|it| it.0 == ty)?.1;
        (0..4).find_map(|_| {
            let template = self.dice.pick(templates)?;
            self.fill(template, Kind::Value(ty))
        })
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn every_rule_is_reached() {
        let mut used = HashSet::new();
        // Few bodies call a borrowing closure before a yield or a move has ended its borrow.
        for seed in 0..40_000 {
            let mut writer = Writer::new(seed, true);
            writer.function();
            used.extend(writer.used);
        }
        let all = rules::VALUES
            .iter()
            .flat_map(|it| it.1)
            .chain(rules::STATEMENTS);
        let missed: Vec<_> = all.filter(|it| !used.contains(*it)).collect();
        assert!(missed.is_empty(), "{missed:?}");
    }
}
