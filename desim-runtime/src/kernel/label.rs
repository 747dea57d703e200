//! What things are called in messages.

use std::collections::HashSet;
use std::fmt;
use std::sync::Arc;

use super::env::Env;
use super::handle::{Key, Stamp};
use super::node::{Nodes, Role};
use super::schedule::Id;
use crate::machine::Site;

/// A model may give each of its customers a name of its own, so only this many are remembered.
const KNOWN_NAMES: usize = 1_000;

/// What the model has called a node.
#[derive(Clone)]
struct Given {
    /// Which occupant of the node it is for, since it outlasts that one.
    stamp: Stamp,
    serial: u64,
    name: Option<Arc<str>>,
    index: Option<u64>,
}

impl Given {
    const NOTHING: Self = Self {
        stamp: Stamp::NONE,
        serial: 0,
        name: None,
        index: None,
    };
}

/// Kept apart from the nodes, since a run hardly reads them. Those of one name share its text.
#[derive(Clone, Default)]
pub(super) struct Labels {
    /// By id: the line that made it.
    sites: Vec<Site>,
    /// By id, as far as any has been named or indexed.
    given: Vec<Given>,
    known: HashSet<Arc<str>>,
}

impl Labels {
    #[inline]
    pub(super) fn set_site(&mut self, id: Id, site: Site) {
        match self.sites.get_mut(id as usize) {
            Some(old) => *old = site,
            None => self.sites.resize(id as usize + 1, site),
        }
    }

    pub(super) fn site(&self, id: Id) -> Site {
        self.sites[id as usize]
    }

    fn given(&self, key: Key) -> Option<&Given> {
        self.given
            .get(key.id as usize)
            .filter(|it| it.stamp == key.stamp)
    }

    fn given_mut(&mut self, key: Key, nodes: &Nodes) -> &mut Given {
        if self.given.len() <= key.id as usize {
            self.given.resize(nodes.len(), Given::NOTHING);
        }
        let given = &mut self.given[key.id as usize];
        if given.stamp != key.stamp {
            *given = Given {
                stamp: key.stamp,
                serial: nodes[key.id].serial(),
                ..Given::NOTHING
            };
        }
        given
    }

    fn learn(&mut self, name: &str) -> Arc<str> {
        if self.known.len() == KNOWN_NAMES {
            self.known.clear();
        }
        let name = Arc::<str>::from(name);
        self.known.insert(name.clone());
        name
    }
}

/// Enough to name a node after it has gone.
#[derive(Clone)]
pub(super) struct Identity {
    site: Site,
    serial: u64,
    given: Given,
    kind: &'static str,
    role: Role,
}

impl fmt::Display for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            site, serial, kind, ..
        } = self;
        match (&self.given.name, self.given.index) {
            (Some(name), Some(index)) => write!(f, "{name}[{index}]"),
            (Some(name), None) => f.write_str(name),
            (None, Some(index)) => write!(f, "{kind}[{index}]"),
            (None, None) if self.role == Role::Process => write!(f, "{kind}#{serial}"),
            (None, None) => write!(f, "the {kind} made at {}:{}", site.file(), site.line()),
        }
    }
}

impl Env {
    pub(super) fn set_name(&mut self, key: Key, name: &str) {
        let known = self.labels.known.get(name).cloned();
        let name = known.unwrap_or_else(|| self.labels.learn(name));
        self.labels.given_mut(key, &self.nodes).name = Some(name);
    }

    pub(super) fn set_index(&mut self, key: Key, index: u64) {
        self.labels.given_mut(key, &self.nodes).index = Some(index);
    }

    pub(super) fn identity(&self, id: Id) -> Identity {
        self.identity_of(self.nodes.key(id))
    }

    fn identity_of(&self, key: Key) -> Identity {
        let node = &self.nodes[key.id];
        Identity {
            site: self.labels.site(key.id),
            serial: node.serial(),
            given: self.labels.given(key).cloned().unwrap_or(Given::NOTHING),
            kind: self.kind_name(key.id),
            role: node.role,
        }
    }

    /// The name and the index that the model has given to a live node, and the line that made it.
    pub(crate) fn naming(&self, key: Key) -> (Option<Arc<str>>, Option<u64>, Site) {
        let Identity { given, site, .. } = self.identity_of(key);
        (given.name, given.index, site)
    }

    /// A node keeps its kind when it is reused.
    pub(super) fn kind_name(&self, id: Id) -> &'static str {
        self.nodes.kinds[self.nodes[id].kind as usize].name
    }

    /// As `describe`, for something that may have been reclaimed. A name that the model gave it
    /// lasts until its node is reused.
    pub(crate) fn recall(&self, key: Key) -> String {
        self.recall_as("a former", key)
    }

    /// The same, with other words before the kind of one that has no name left.
    pub(super) fn recall_as(&self, words: &str, key: Key) -> String {
        let serial = self.nodes[key.id].serial();
        if self.labels.given(key).is_some_and(|it| it.serial == serial) || self.is_live(key) {
            self.identity_of(key).to_string()
        } else {
            format!("{words} {}", self.kind_name(key.id))
        }
    }

    pub(super) fn describe(&self, id: Id) -> String {
        self.identity(id).to_string()
    }
}
