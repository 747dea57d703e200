//! What things are called in messages.

use std::collections::HashSet;
use std::fmt;
use std::sync::Arc;

use super::env::Env;
use super::handle::Key;
use super::node::Role;
use super::schedule::Id;
use crate::machine::Site;

/// A model may give each of its customers a name of its own, so only this many are remembered.
const KNOWN_NAMES: usize = 1_000;

#[derive(Clone, Copy)]
pub(super) struct Label {
    /// The line that made it.
    pub(super) site: Site,
    /// The model's index, or else a serial within its kind.
    number: u64,
    is_named: bool,
    is_indexed: bool,
    /// Tells which occupant of the node was named or indexed, since a label outlasts it.
    mark: u32,
}

#[expect(clippy::cast_possible_truncation, reason = "it only chooses a name")]
fn mark(key: Key) -> u32 {
    key.serial() as u32
}

/// Kept apart from the nodes, since a run hardly reads them. Those of one name share its text.
#[derive(Clone, Default)]
pub(super) struct Labels {
    by_id: Vec<Label>,
    /// By id, for the labels that are named.
    names: Vec<Option<Arc<str>>>,
    known: HashSet<Arc<str>>,
}

impl Labels {
    #[inline]
    pub(super) fn reset(&mut self, id: Id, serial: u64, site: Site) {
        let label = Label {
            site,
            number: serial,
            is_named: false,
            is_indexed: false,
            mark: 0,
        };
        match self.by_id.get_mut(id as usize) {
            Some(old) => *old = label,
            None => self.by_id.resize(id as usize + 1, label),
        }
    }

    pub(super) fn get(&self, id: Id) -> Label {
        self.by_id[id as usize]
    }

    pub(super) fn set_name(&mut self, key: Key, name: &str) {
        let id = key.id;
        let name = self
            .known
            .get(name)
            .cloned()
            .unwrap_or_else(|| self.learn(name));
        if self.names.len() <= id as usize {
            self.names.resize(id as usize + 1, None);
        }
        self.names[id as usize] = Some(name);
        let label = &mut self.by_id[id as usize];
        (label.is_named, label.mark) = (true, mark(key));
    }

    fn learn(&mut self, name: &str) -> Arc<str> {
        if self.known.len() == KNOWN_NAMES {
            self.known.clear();
        }
        let name = Arc::<str>::from(name);
        self.known.insert(name.clone());
        name
    }

    pub(super) fn set_index(&mut self, key: Key, index: u64) {
        let label = &mut self.by_id[key.id as usize];
        (label.number, label.is_indexed, label.mark) = (index, true, mark(key));
    }
}

/// Enough to name a node after it has gone.
#[derive(Clone)]
pub(super) struct Identity {
    label: Label,
    name: Option<Arc<str>>,
    kind: &'static str,
    role: Role,
}

impl fmt::Display for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Label { site, number, .. }, kind) = (self.label, self.kind);
        match (&self.name, self.label.is_indexed) {
            (Some(name), true) => write!(f, "{name}[{number}]"),
            (Some(name), false) => f.write_str(name),
            (None, true) => write!(f, "{kind}[{number}]"),
            (None, false) if self.role == Role::Process => write!(f, "{kind}#{number}"),
            (None, false) => write!(f, "the {kind} made at {}:{}", site.file(), site.line()),
        }
    }
}

impl Env {
    pub(super) fn identity(&self, id: Id) -> Identity {
        let label = self.labels.get(id);
        let name = self.labels.names.get(id as usize);
        Identity {
            label,
            name: name.filter(|_| label.is_named).cloned().flatten(),
            kind: self.kind_name(id),
            role: self.nodes[id].role,
        }
    }

    /// The name and the index that the model has given to a live node, and the line that made it.
    pub(crate) fn naming(&self, key: Key) -> (Option<Arc<str>>, Option<u64>, Site) {
        let Identity { label, name, .. } = self.identity(key.id);
        (name, label.is_indexed.then_some(label.number), label.site)
    }

    /// A node keeps its kind when it is reused.
    pub(super) fn kind_name(&self, id: Id) -> &'static str {
        self.nodes.kinds[self.nodes[id].kind as usize].name
    }

    /// As `describe`, for something that may have been reclaimed. A name that the model gave it
    /// lasts until its node is reused.
    pub(super) fn recall(&self, key: Key) -> String {
        let label = self.labels.get(key.id);
        let is_remembered = (label.is_named || label.is_indexed) && label.mark == mark(key);
        if is_remembered || self.is_live(key) {
            self.describe(key.id)
        } else {
            format!("a former {}", self.kind_name(key.id))
        }
    }

    pub(super) fn describe(&self, id: Id) -> String {
        self.identity(id).to_string()
    }
}
