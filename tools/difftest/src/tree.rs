//! A body, as text with just enough structure to be printed in two ways and to be shrunk.

use crate::generate::Type;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Process,
    Plain,
}

/// How well an expression holds together, or how well a position needs it to.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Grip {
    /// A block, a struct literal or the like, which stands only between delimiters.
    Loose,
    /// An operator, which can also follow `if` or `match`.
    Head,
    /// It can be an operand.
    Tight,
}

#[derive(Clone)]
pub enum Part {
    Text(String),
    /// Text that only one side has.
    Only(Side, String),
    /// It is put in parentheses if it has less than this grip.
    Child(Node, Grip),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// Can be replaced by any value of its type.
    Value(Type),
    /// Can be left out.
    Statement,
    /// Its parent needs it.
    Fixed,
}

#[derive(Clone)]
pub struct Node {
    pub kind: Kind,
    pub grip: Grip,
    pub parts: Vec<Part>,
}

impl Node {
    #[must_use]
    pub fn new(kind: Kind, grip: Grip) -> Self {
        let parts = Vec::new();
        Self { kind, grip, parts }
    }

    #[must_use]
    pub fn text(mut self, text: impl Into<String>) -> Self {
        self.parts.push(Part::Text(text.into()));
        self
    }

    #[must_use]
    pub fn either(mut self, process: impl Into<String>, plain: impl Into<String>) -> Self {
        self.parts.push(Part::Only(Side::Process, process.into()));
        self.parts.push(Part::Only(Side::Plain, plain.into()));
        self
    }

    #[must_use]
    pub fn child(self, child: Self) -> Self {
        self.operand(child, Grip::Loose)
    }

    #[must_use]
    pub fn operand(mut self, child: Self, grip: Grip) -> Self {
        self.parts.push(Part::Child(child, grip));
        self
    }

    pub fn children(&self) -> impl Iterator<Item = &Self> {
        self.parts.iter().filter_map(|part| match part {
            Part::Child(child, _) => Some(child),
            _ => None,
        })
    }

    fn write(&self, side: Side, out: &mut String) {
        for part in &self.parts {
            match part {
                Part::Only(only, _) if *only != side => {}
                Part::Text(text) | Part::Only(_, text) => out.push_str(text),
                Part::Child(child, grip) if child.grip >= *grip => child.write(side, out),
                Part::Child(child, _) => {
                    out.push('(');
                    child.write(side, out);
                    out.push(')');
                }
            }
        }
    }

    /// The source, indented.
    #[must_use]
    pub fn print(&self, side: Side) -> String {
        let (mut flat, mut out, mut depth) = (String::new(), String::new(), 0_usize);
        self.write(side, &mut flat);
        for line in flat.lines().map(str::trim).filter(|it| !it.is_empty()) {
            depth = depth.saturating_sub(usize::from(line.starts_with('}')));
            out.extend([&"    ".repeat(depth), line, "\n"]);
            depth += usize::from(line.ends_with('{'));
        }
        out
    }
}

/// A function called `body`.
#[derive(Clone)]
pub struct Body {
    pub function: Node,
    /// What it is called with, after `world`.
    pub arguments: String,
    pub output: &'static str,
}
