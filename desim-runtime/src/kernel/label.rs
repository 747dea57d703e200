//! What things are called in messages.

use std::collections::HashMap;
use std::sync::Arc;

use super::env::Env;
use super::node::Role;
use super::schedule::Id;
use crate::machine::Site;

const UNNAMED: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub(super) struct Label {
    /// The line that made it.
    pub(super) site: Site,
    /// The model's index, or else a serial within its kind.
    number: u64,
    name: u32,
    is_indexed: bool,
}

/// Kept apart from the nodes, since a run hardly reads them. Each distinct name is stored once.
#[derive(Clone, Default)]
pub(super) struct Labels {
    labels: Vec<Label>,
    names: Vec<Arc<str>>,
    numbers: HashMap<Arc<str>, u32>,
}

impl Labels {
    #[inline]
    pub(super) fn reset(&mut self, id: Id, serial: u64, site: Site) {
        let label = Label {
            site,
            number: serial,
            name: UNNAMED,
            is_indexed: false,
        };
        match self.labels.get_mut(id as usize) {
            Some(old) => *old = label,
            None => self.labels.resize(id as usize + 1, label),
        }
    }

    pub(super) fn get(&self, id: Id) -> Label {
        self.labels[id as usize]
    }

    pub(super) fn set_name(&mut self, id: Id, name: &str) {
        self.labels[id as usize].name = self.numbers.get(name).copied().unwrap_or_else(|| {
            let number = u32::try_from(self.names.len()).expect("names take more memory than that");
            let name = Arc::<str>::from(name);
            self.names.push(name.clone());
            self.numbers.insert(name, number);
            number
        });
    }

    pub(super) fn set_index(&mut self, id: Id, index: u64) {
        let label = &mut self.labels[id as usize];
        (label.number, label.is_indexed) = (index, true);
    }
}

/// Enough to name a node after it has gone.
#[derive(Clone, Copy)]
pub(super) struct Identity {
    label: Label,
    kind: u32,
    role: Role,
}

impl Env {
    pub(super) fn identity(&self, id: Id) -> Identity {
        Identity {
            label: self.labels.get(id),
            kind: self.nodes[id].kind,
            role: self.nodes[id].role,
        }
    }

    pub(super) fn describe(&self, id: Id) -> String {
        self.name_of(self.identity(id))
    }

    pub(super) fn name_of(&self, Identity { label, kind, role }: Identity) -> String {
        let Label { site, number, .. } = label;
        let given = self.labels.names.get(label.name as usize);
        let kind = self.nodes.kinds[kind as usize].name;
        match (given, label.is_indexed) {
            (Some(name), true) => format!("{name}[{number}]"),
            (Some(name), false) => name.to_string(),
            (None, true) => format!("{kind}[{number}]"),
            (None, false) if role == Role::Process => format!("{kind}#{number}"),
            (None, false) => format!("the {kind} made at {}:{}", site.file(), site.line()),
        }
    }
}
