//! What a withdrawn wait had with it, until its process takes it back.

use std::collections::VecDeque;

use crate::kernel::process::ProcessId;

/// The belongings of the waits that one process has just withdrawn.
#[derive(Clone)]
pub(super) struct Unsent<T> {
    owner: Option<ProcessId>,
    items: VecDeque<T>,
}

impl<T> Unsent<T> {
    pub(super) fn new() -> Self {
        let (owner, items) = (None, VecDeque::new());
        Self { owner, items }
    }

    /// A new wait begins, so nobody is still to take anything back.
    #[inline]
    pub(super) fn clear(&mut self) {
        if !self.items.is_empty() {
            std::hint::cold_path();
            self.items.clear();
        }
    }

    pub(super) fn keep(&mut self, owner: Option<ProcessId>, item: Option<T>) {
        if std::mem::replace(&mut self.owner, owner) != owner {
            self.clear();
        }
        self.items.extend(item);
    }

    pub(super) fn take(&mut self, owner: Option<ProcessId>) -> Option<T> {
        self.items.pop_front_if(|_| self.owner == owner)
    }
}
