//! State diagrams, drawn from a blueprint.

use std::collections::BTreeSet;
use std::fmt::{self, Display};

use super::blueprint::Blueprint;

/// The states of a process and the ways between them, for Mermaid or Graphviz to draw.
///
/// There is a box for each yield, with its line. A small diamond is a place where paths both meet
/// and part. The way out that an uncaught interrupt takes is not drawn, since every yield has it.
///
/// ```
/// use desim_runtime::prelude::*;
///
/// #[process]
/// fn car(env: &mut Env) {
///     loop {
///         yield_!(timeout(5.0));
///         yield_!(timeout(2.0));
///     }
/// }
///
/// let drawing = car().diagram().graphviz();
/// assert!(drawing.contains("yield_!(timeout(5.0))"));
/// ```
#[derive(Clone, Copy)]
pub struct Diagram {
    blueprint: &'static Blueprint,
    marked: Option<usize>,
}

enum Shape {
    Start,
    Yield { line: u32, text: &'static str },
    Junction,
    End,
}

const MARK_COLOUR: &str = "#ffe08a";

impl Diagram {
    pub(crate) fn new(blueprint: &'static Blueprint, marked: Option<usize>) -> Self {
        Self { blueprint, marked }
    }

    /// As a Mermaid flowchart, which GitHub and many editors show in Markdown.
    #[must_use]
    pub fn mermaid(&self) -> String {
        self.lines(
            "flowchart TD",
            "",
            |number, shape| {
                let node = match shape {
                    Shape::Start => format!("([\"{}\"])", for_mermaid(&self.title())),
                    Shape::Yield { line, text } => {
                        format!("[\"line {line}<br>{}\"]", for_mermaid(text))
                    }
                    Shape::Junction => "{\" \"}".to_owned(),
                    Shape::End => "([\"end\"])".to_owned(),
                };
                let style = format!("\n    style s{number} fill:{MARK_COLOUR}");
                node + self.if_marked(number, &style)
            },
            "-->",
        )
    }

    /// In Graphviz's language, for `dot -Tsvg`.
    #[must_use]
    pub fn graphviz(&self) -> String {
        let opening = "digraph {\n    node [shape=box, fontname=monospace]";
        self.lines(
            opening,
            "}\n",
            |number, shape| {
                let look = match shape {
                    Shape::Start => {
                        format!("label=\"{}\", shape=oval", for_graphviz(&self.title()))
                    }
                    Shape::Yield { line, text } => {
                        format!("label=\"line {line}\\n{}\"", for_graphviz(text))
                    }
                    Shape::Junction => {
                        "label=\"\", shape=diamond, width=0.25, height=0.25".to_owned()
                    }
                    Shape::End => "label=\"end\", shape=oval".to_owned(),
                };
                let style = format!(", style=filled, fillcolor=\"{MARK_COLOUR}\"");
                format!(" [{look}{}]", self.if_marked(number, &style))
            },
            "->",
        )
    }

    fn title(&self) -> String {
        let Blueprint { name, file, states } = self.blueprint;
        format!("{name} ({file}:{})", states[0].line)
    }

    fn if_marked<'a>(&self, number: usize, style: &'a str) -> &'a str {
        if self.marked == Some(number) {
            style
        } else {
            ""
        }
    }

    fn lines(
        &self,
        opening: &str,
        closing: &str,
        node: impl Fn(usize, Shape) -> String,
        arrow: &str,
    ) -> String {
        let edges = self.edges();
        let mut drawn: BTreeSet<_> = edges.iter().map(|&(_, to)| to).collect();
        drawn.insert(0);
        fmt::from_fn(|f| {
            writeln!(f, "{opening}")?;
            for &number in &drawn {
                writeln!(f, "    s{number}{}", node(number, self.shape(number)))?;
            }
            for (from, to) in &edges {
                writeln!(f, "    s{from} {arrow} s{to}")?;
            }
            f.write_str(closing)
        })
        .to_string()
    }

    fn shape(&self, number: usize) -> Shape {
        match self.blueprint.states.get(number) {
            None => Shape::End,
            Some(_) if number == 0 => Shape::Start,
            Some(state) if state.text.is_empty() => Shape::Junction,
            Some(state) => Shape::Yield {
                line: state.line,
                text: state.text,
            },
        }
    }

    /// The macro's edges, led past each junction that would save none of them. Leaving out every
    /// junction could take the square of the number of yields.
    fn edges(&self) -> BTreeSet<(usize, usize)> {
        let states = self.blueprint.states.iter().enumerate();
        let mut edges: BTreeSet<_> = states
            .flat_map(|(from, state)| state.next.iter().map(move |&to| (from, to)))
            .collect();
        for junction in 0..self.blueprint.states.len() {
            if !matches!(self.shape(junction), Shape::Junction) {
                continue;
            }
            edges.remove(&(junction, junction));
            let (into, out_of): (Vec<_>, Vec<_>) = (edges.iter().copied())
                .filter(|&(from, to)| from == junction || to == junction)
                .partition(|&(_, to)| to == junction);
            if !out_of.is_empty() && into.len() * out_of.len() <= into.len() + out_of.len() {
                edges.retain(|&(from, to)| from != junction && to != junction);
                for &(from, _) in &into {
                    edges.extend(out_of.iter().map(|&(_, to)| (from, to)));
                }
            }
        }
        edges
    }
}

impl fmt::Debug for Diagram {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Diagram").field(&self.title()).finish()
    }
}

/// Mermaid reads HTML, Markdown, icons and formulas in a label, but none in its entity codes.
fn for_mermaid(text: &str) -> impl Display {
    fmt::from_fn(move |f| {
        let earlier = std::iter::once(' ').chain(text.chars());
        text.chars().zip(earlier).try_for_each(|(it, earlier)| {
            // An underscore cannot start an emphasis inside a word.
            let is_inside = it == '_' && earlier.is_alphanumeric();
            if it.is_alphanumeric() || is_inside || " !().,/|+-=[]".contains(it) {
                write!(f, "{it}")
            } else {
                write!(f, "#{};", u32::from(it))
            }
        })
    })
}

fn for_graphviz(text: &str) -> String {
    let text = text.replace('\\', "\\\\").replace('"', "\\\"");
    text.replace('&', "&amp;")
}
