//! The steps of a job, once they have been checked.

use std::ops::Deref;
use std::sync::Arc;

use super::job::Step;

/// A step.
pub(super) struct Stage {
    pub(super) step: Step,
    pub(super) operation: usize,
    /// A place among the operation's tools, which is also a lane.
    pub(super) pin: Option<usize>,
}

/// A clone shares the steps.
#[derive(Clone, Default)]
pub(super) struct Route(Arc<Stages>);

#[derive(Default)]
struct Stages {
    in_order: Vec<Arc<Stage>>,
    /// Their places, in order of name and then of place.
    by_name: Vec<usize>,
}

impl Route {
    /// The place of the first step of this name, from the place `first` on.
    pub(super) fn find(&self, name: &str, first: usize) -> Option<usize> {
        let (by_name, key) = (&self.0.by_name, |it: usize| (self[it].step.name(), it));
        let found = by_name.get(by_name.partition_point(|&it| key(it) < (name, first)));
        found.copied().filter(|&it| key(it).0 == name)
    }
}

impl FromIterator<Arc<Stage>> for Route {
    fn from_iter<I: IntoIterator<Item = Arc<Stage>>>(stages: I) -> Self {
        let in_order = Vec::from_iter(stages);
        let mut by_name: Vec<_> = (0..in_order.len()).collect();
        by_name.sort_by_key(|&it| in_order[it].step.name());
        Self(Arc::new(Stages { in_order, by_name }))
    }
}

impl Deref for Route {
    type Target = [Arc<Stage>];

    fn deref(&self) -> &Self::Target {
        &self.0.in_order
    }
}
