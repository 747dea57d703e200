//! Fills the holes of a rule.

use super::scope::{Local, Lock, Scope};
use super::{Type, Writer};
use crate::tree::{Grip, Kind, Node, Side};

/// Splits `role:Type` off the front of what follows a `$`.
fn hole(text: &str) -> (&str, Option<Type>, &str) {
    let has_role = text.starts_with(char::is_lowercase);
    let (role, text) = text
        .split_once(':')
        .filter(|_| has_role)
        .unwrap_or(("", text));
    let (name, rest) = text.split_at(
        text.find(|it: char| !it.is_alphabetic())
            .unwrap_or(text.len()),
    );
    (role, (name != "Any").then(|| Type::named(name)), rest)
}

fn grip_of(template: &str) -> Grip {
    let (mut depth, mut outside) = (0, String::new());
    for character in template.chars() {
        depth -= i32::from(")]}".contains(character));
        outside.extend((depth == 0).then_some(character));
        depth += i32::from("([{".contains(character));
    }
    if outside.contains('{') {
        Grip::Loose
    } else if outside.replace(", ", "").contains(' ') || outside.starts_with(['!', '*']) {
        Grip::Head
    } else {
        Grip::Tight
    }
}

/// Whether the value of a template is a place, which is not moved by being mentioned.
pub fn is_place(node: &Node) -> bool {
    let text = node.print(Side::Process);
    let text = text.trim_end();
    let last = text.rsplit('.').next().unwrap_or(text);
    last.chars().all(char::is_alphanumeric) && !text.starts_with(char::is_numeric)
        || text.starts_with('*')
        || text.starts_with("env[")
}

impl Writer {
    /// `None`, with nothing changed, if the template needs a local that is not to be had.
    pub(super) fn fill(&mut self, template: &'static str, kind: Kind) -> Option<Node> {
        let text = template.trim_start_matches('?');
        // A closure leaves `env` alone.
        if (text != template && !self.is_daring)
            || (self.scope.calm_from.is_some() && text.contains("env"))
        {
            return None;
        }
        let before = self.scope.clone();
        let node = self.fill_holes(text, kind);
        match node {
            Some(_) => self.used.push(template),
            None => self.scope = before,
        }
        node
    }

    fn fill_holes(&mut self, template: &str, kind: Kind) -> Option<Node> {
        let mut pieces = template.split('$');
        let mut before = pieces.next().unwrap_or_default();
        let mut node = Node::new(kind, grip_of(template)).text(before);
        let (locks, mut declared) = (self.scope.locks(), Vec::<Local>::new());
        for piece in pieces {
            let (role, ty, after) = hole(piece);
            let is_delimited = ["(", "[", ", ", ": ", " = "]
                .iter()
                .any(|it| before.ends_with(it))
                && [")", "]", ",", ";", " }"]
                    .iter()
                    .any(|it| after.starts_with(it));
            let child = self.fill_hole(role, ty, &mut declared)?;
            // The macro refuses a receiver that is moved, and then assigned beside a yield.
            if after.starts_with('.') && !self.is_daring {
                let name = child.print(Side::Process);
                let locals = &self.scope.locals;
                if let Some(local) = locals.iter().rposition(|it| it.name == name.trim_end()) {
                    self.scope.lock(local, Lock::Shared);
                }
            }
            let grip = if is_delimited {
                Grip::Loose
            } else {
                Grip::Tight
            };
            node = node.operand(child, grip).text(after);
            before = after;
        }
        self.scope.unlock(locks);
        for local in declared {
            // Its name was chosen before the later holes moved anything.
            let hides_debt =
                |it: usize| self.scope.locals[it].name == local.name && !self.scope.is_live(it);
            let outer = self.scope.targets.last().map_or(0, |it| it.depth);
            if (0..outer).any(hides_debt) {
                return None;
            }
            self.scope.declare(local, true);
        }
        Some(node)
    }

    fn fill_hole(
        &mut self,
        role: &str,
        ty: Option<Type>,
        declared: &mut Vec<Local>,
    ) -> Option<Node> {
        let fixed = |text: &str| Node::new(Kind::Fixed, Grip::Tight).text(text);
        let is_daring = self.is_daring;
        let local = match role {
            "" => {
                let ty = ty.unwrap_or_else(|| self.any_type());
                return Some(self.value(ty));
            }
            "ref" => {
                let ty = ty.unwrap_or_else(|| self.any_type());
                return Some(self.borrowed(ty));
            }
            "calm" => return Some(self.calm(ty?)),
            "new" => {
                let local = self.invent(ty?, declared);
                let node = fixed(&local.binding());
                declared.push(local);
                return Some(node);
            }
            "see" => self.local(ty, Scope::can_read)?,
            "mut" | "own" => self.local(ty, Scope::can_write)?,
            "same" => {
                let is_split = |it: &Local| Some(it.ty) == ty && it.lock == Lock::Split;
                return Some(fixed(
                    self.scope.locals.iter().find(|it| is_split(it))?.name,
                ));
            }
            "split" if self.scope.locks().contains(&Lock::Split) => return None,
            "move" | "split" => self.local(ty, Scope::can_move)?,
            "part" => self.local(ty, |scope, it| {
                scope.can_move(it) && (is_daring || scope.can_split(it))
            })?,
            _ => panic!("a rule has a hole `{role}`"),
        };
        match role {
            "move" | "part" => self.scope.consume(local),
            "split" => {
                self.scope.consume(local);
                self.scope.lock(local, Lock::Split);
            }
            "see" => self.scope.lock(local, Lock::Shared),
            _ => {
                self.scope.end_borrows();
                self.scope.lock(
                    local,
                    if role == "own" {
                        Lock::Unique
                    } else {
                        Lock::Shared
                    },
                );
            }
        }
        Some(fixed(self.scope.locals[local].name))
    }

    /// A local, which is left locked, or else a temporary.
    fn borrowed(&mut self, ty: Type) -> Node {
        match self.local(Some(ty), Scope::can_read) {
            Some(local) if self.dice.percent(70) => {
                self.scope.lock(local, Lock::Shared);
                Node::new(Kind::Value(ty), Grip::Tight).text(self.scope.locals[local].name)
            }
            _ => self.temporary(ty),
        }
    }

    /// A value that is not a place.
    pub(super) fn temporary(&mut self, ty: Type) -> Node {
        let value = self.value(ty);
        if !is_place(&value) {
            return value;
        }
        Node::new(Kind::Value(ty), Grip::Loose)
            .text("{ ")
            .child(value)
            .text(" }")
    }

    fn calm(&mut self, ty: Type) -> Node {
        let (locks, quiet_from, calm_from) = (
            self.scope.locks(),
            self.scope.quiet_from,
            self.scope.calm_from,
        );
        (0..locks.len()).for_each(|local| self.scope.lock(local, Lock::Shared));
        (self.scope.quiet_from, self.scope.calm_from) =
            (Some(locks.len()), Some(self.scope.targets.len()));
        let value = self.value(ty);
        (self.scope.quiet_from, self.scope.calm_from) = (quiet_from, calm_from);
        self.scope.unlock(locks);
        value
    }
}
