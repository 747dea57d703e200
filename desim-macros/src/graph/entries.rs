//! Decides where segments start.

use std::collections::{BTreeSet, HashMap};

use proc_macro2::Span;
use syn::{Expr, Lifetime};

use super::Entry;
use super::flow::{Jumps, jumps_of_expr, jumps_of_statement};
use crate::desugar::tree::{Kind, List, Node};
use crate::resolve::locals::{Locals, Origin};
use crate::syntax::pattern::guard;
use crate::syntax::tokens::each_token;

/// A position in one of the scopes around an entry.
#[derive(Clone, Copy)]
pub struct Level<'a> {
    pub list: &'a List,
    pub index: usize,
    pub label: Option<&'a Lifetime>,
    /// What is bound ahead of the list: the parameters, or an arm's pattern.
    pub binding: Option<usize>,
}

pub struct Start<'a> {
    pub entry: Entry,
    pub span: Span,
    /// Outermost first.
    pub path: Vec<Level<'a>>,
}

type Address = *const Node;

#[derive(Default)]
pub struct Entries<'a> {
    pub all: Vec<Start<'a>>,
    /// The user's statements that nothing reaches, each with the one before it.
    pub unreachable: Vec<(Span, Span)>,
    joins: HashMap<Address, usize>,
    resumes: HashMap<Address, usize>,
    jumps: HashMap<Address, Jumps>,
}

impl Entries<'_> {
    pub fn join_at(&self, node: &Node) -> Option<usize> {
        self.joins.get(&std::ptr::from_ref(node)).copied()
    }

    pub fn resume_after(&self, node: &Node) -> usize {
        self.resumes[&std::ptr::from_ref(node)]
    }

    /// The jumps of a node's own code, without those of the lists inside it.
    pub fn jumps(&self, node: &Node) -> &Jumps {
        &self.jumps[&std::ptr::from_ref(node)]
    }

    fn note_jumps(&mut self, list: &List, locals: &Locals) {
        for node in list {
            let mut exprs = Vec::<&Expr>::new();
            match &node.kind {
                Kind::Suspend(_, expr) | Kind::If(expr, ..) => exprs.push(expr),
                Kind::Match(expr, arms) => exprs.extend(
                    arms.iter()
                        .filter_map(|it| guard(&it.pattern))
                        .chain([expr]),
                ),
                _ => {}
            }
            let jumps = if let Kind::Plain { statement, .. } = &node.kind {
                jumps_of_statement(statement, locals)
            } else {
                let labels = exprs
                    .into_iter()
                    .flat_map(|it| jumps_of_expr(it, locals).labels);
                Jumps {
                    finishes: true,
                    labels: labels.collect(),
                }
            };
            self.jumps.insert(node, jumps);
            node.kind
                .lists()
                .into_iter()
                .for_each(|it| self.note_jumps(it, locals));
        }
    }
}

/// The segments that reach a point.
type Reach = BTreeSet<usize>;

pub fn find<'a>(tree: &'a List, locals: &Locals, start: Span) -> Entries<'a> {
    let mut last_use = vec![0; locals.all.len()];
    for (number, local) in locals
        .uses
        .iter()
        .enumerate()
        .filter_map(|(at, it)| Some((at, it.local?)))
    {
        last_use[local] = number;
    }
    let mut finder = Finder {
        locals,
        last_use,
        entries: Entries::default(),
        path: Vec::new(),
        breaks: HashMap::new(),
        native_loops: 0,
    };
    finder.entries.note_jumps(tree, locals);
    let level = Level {
        list: tree,
        index: 0,
        label: None,
        binding: Some(0),
    };
    finder.entries.all.push(Start {
        entry: Entry::Start,
        span: start,
        path: vec![level],
    });
    finder.list(level, Reach::from([0]));
    finder.entries
}

struct Finder<'a, 'l> {
    locals: &'l Locals,
    last_use: Vec<usize>,
    entries: Entries<'a>,
    path: Vec<Level<'a>>,
    breaks: HashMap<String, Reach>,
    /// How many loops around this point stay loops, inside one segment.
    native_loops: usize,
}

impl<'a> Finder<'a, '_> {
    fn add(&mut self, entry: Entry, span: Span) -> usize {
        self.entries.all.push(Start {
            entry,
            span,
            path: self.path.clone(),
        });
        self.entries.all.len() - 1
    }

    fn move_to(&mut self, index: usize) {
        self.path.last_mut().expect("a list is open").index = index;
    }

    fn inner(&mut self, list: &'a List, binding: Option<usize>, reach: Reach) -> Reach {
        self.list(
            Level {
                list,
                index: 0,
                label: None,
                binding,
            },
            reach,
        )
    }

    fn list(&mut self, level: Level<'a>, mut reach: Reach) -> Reach {
        self.path.push(level);
        // The segment that would run on past code which is cut out of it, and that code.
        let mut bypass: Option<&Node> = None;
        for (index, node) in level.list.iter().enumerate() {
            if reach.is_empty() {
                if !matches!(
                    node.kind,
                    Kind::Plain {
                        is_generated: true,
                        ..
                    } | Kind::Item(_)
                ) {
                    self.entries
                        .unreachable
                        .push((level.list[index - 1].span, node.span));
                }
                break;
            }
            self.move_to(index);
            let is_repeated =
                matches!(&node.kind, Kind::Loop(body) if self.resumes_next_round(body));
            let is_met = reach.len() > 1 || bypass.is_some_and(|it| self.settles_a_type(it));
            if is_repeated || (is_met && !is_trivial(node)) {
                let join = self.add(Entry::Join, node.span);
                self.entries.joins.insert(node, join);
                (reach, bypass) = (Reach::from([join]), None);
            }
            let known = self.entries.all.len();
            reach = self.node(node, index, is_repeated, reach);
            if self.entries.all.len() > known {
                let is_overtaken = reach
                    .last()
                    .is_some_and(|it| it + 1 < self.entries.all.len());
                bypass = (is_overtaken && self.native_loops == 0).then_some(node);
            }
        }
        self.path.pop();
        reach
    }

    fn node(&mut self, node: &'a Node, index: usize, is_repeated: bool, reach: Reach) -> Reach {
        let jumps = self.entries.jumps(node);
        for label in &jumps.labels {
            self.breaks.entry(label.clone()).or_default().extend(&reach);
        }
        match &node.kind {
            Kind::Plain { .. } if !jumps.finishes => Reach::new(),
            Kind::Plain { .. } | Kind::Item(_) => reach,
            Kind::Suspend(suspension, _) => {
                self.move_to(index + 1);
                let resume = self.add(Entry::Resume(*suspension), node.span);
                self.entries.resumes.insert(node, resume);
                Reach::from([resume])
            }
            Kind::Block(label, list) => {
                let mut end = self.list(
                    Level {
                        list,
                        index: 0,
                        label: label.as_ref(),
                        binding: None,
                    },
                    reach,
                );
                end.extend(
                    label
                        .as_ref()
                        .and_then(|it| self.breaks.remove(&it.ident.to_string()))
                        .unwrap_or_default(),
                );
                end
            }
            Kind::Loop(body) => {
                self.native_loops += usize::from(!is_repeated);
                self.inner(body, None, reach);
                self.native_loops -= usize::from(!is_repeated);
                Reach::new()
            }
            Kind::If(_, then, otherwise) => {
                &self.inner(then, None, reach.clone()) | &self.inner(otherwise, None, reach)
            }
            Kind::Match(_, arms) => arms
                .iter()
                .flat_map(|arm| self.inner(&arm.body, arm.binding, reach.clone()))
                .collect(),
        }
    }

    /// Whether the code after a node should wait its turn, because the node may settle a type that
    /// it needs. It cannot if it needs a borrow from before.
    fn settles_a_type(&self, node: &Node) -> bool {
        let is_needed = |local: usize| self.last_use[local] >= node.uses.end;
        let used = self.locals.uses[node.uses.clone()]
            .iter()
            .filter_map(|it| it.local);
        let is_borrow = |local: usize| {
            !self.locals.all[local].lenders.is_empty()
                || matches!(
                    self.locals.all[local].origin,
                    Origin::Lent(Some(_)) | Origin::Closure { is_move: false, .. }
                )
        };
        let mut in_scope = self.path.iter().flat_map(|level| {
            let earlier = level.list[..level.index]
                .iter()
                .filter_map(|it| it.kind.binding());
            earlier
                .chain(level.binding)
                .flat_map(|it| &self.locals.bindings[it].locals)
        });
        let mut vague =
            used.filter(|&it| self.locals.all[it].is_vague && !self.locals.all[it].is_generated());
        vague.any(is_needed) && !in_scope.any(|&it| is_borrow(it) && is_needed(it))
    }

    /// Whether the end of a loop's body can be reached from a yield inside it.
    fn resumes_next_round(&self, body: &List) -> bool {
        self.reach_after_yield(body, false, &mut HashMap::new()) == Some(true)
    }

    /// `None` if the end is not reached, and otherwise whether a yield may have come first.
    fn reach_after_yield(
        &self,
        list: &List,
        mut resumed: bool,
        breaks: &mut HashMap<String, bool>,
    ) -> Option<bool> {
        for node in list {
            let jumps = self.entries.jumps(node);
            for label in &jumps.labels {
                *breaks.entry(label.clone()).or_default() |= resumed;
            }
            resumed = match &node.kind {
                Kind::Plain { .. } | Kind::Item(_) => jumps.finishes.then_some(resumed)?,
                Kind::Suspend(..) => true,
                Kind::Block(label, list) => {
                    let end = self.reach_after_yield(list, resumed, breaks);
                    end.max(
                        label
                            .as_ref()
                            .and_then(|it| breaks.remove(&it.ident.to_string())),
                    )?
                }
                Kind::Loop(body) => {
                    if self.reach_after_yield(body, resumed, breaks) == Some(true) && !resumed {
                        self.reach_after_yield(body, true, breaks);
                    }
                    return None;
                }
                other => other
                    .lists()
                    .into_iter()
                    .map(|it| self.reach_after_yield(it, resumed, breaks))
                    .max()??,
            };
        }
        Some(resumed)
    }
}

/// Whether each segment that reaches it can as well have a copy of its own.
fn is_trivial(node: &Node) -> bool {
    const MOST_TOKENS: usize = 60;
    let Kind::Plain {
        statement,
        is_generated: true,
        binding: None,
    } = &node.kind
    else {
        return matches!(node.kind, Kind::Item(_));
    };
    let (mut tokens, mut has_identity) = (0, false);
    each_token(quote::quote!(#statement), &mut |token| {
        tokens += 1;
        has_identity |= matches!(token.to_string().as_str(), "|" | "static" | "impl");
    });
    node.uses.is_empty() && tokens <= MOST_TOKENS && !has_identity
}
