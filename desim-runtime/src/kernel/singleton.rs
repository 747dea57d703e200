//! State of which an `Env` has at most one, for the layers above the kernel.

use std::any::TypeId;
use std::marker::PhantomData;

use super::body::Cell;
use super::env::Env;
use super::node::Role;
use super::shared::Shared;

impl Env {
    /// The `Env`'s own `T`, if it has been made.
    #[must_use]
    pub fn find_singleton<T: 'static>(&self) -> Option<Shared<T>> {
        let found = self.singletons.iter().find(|it| it.0 == TypeId::of::<T>());
        found.map(|it| Shared(it.1, PhantomData))
    }

    /// The `Env`'s own `T`, which is made on first use and stays for good. A layer of waits keeps
    /// its tables in one.
    pub fn singleton<T: Clone + Default + Send + 'static>(&mut self) -> Shared<T> {
        self.find_singleton().unwrap_or_else(|| {
            let made = self.permanent(T::default());
            self.singletons.push((TypeId::of::<T>(), made.0));
            made
        })
    }

    /// Shared state that belongs to no process, and stays for good.
    pub(crate) fn permanent<T: Clone + Send + 'static>(&mut self, value: T) -> Shared<T> {
        let kind = self.nodes.kind::<Cell<Shared<T>>>("statistics");
        let (value, clone) = (Some(value), Some(T::clone as fn(&T) -> T));
        let key = self.make(kind, Role::State, Cell { value, clone });
        self.claim(key.id);
        Shared(key, PhantomData)
    }

    pub(crate) fn is_running(&self) -> bool {
        self.turn.running
    }

    /// Whether the model is still being set up: it is between runs, or its clock has not moved.
    pub(crate) fn is_setting_up(&self) -> bool {
        !self.turn.running || self.now() == self.start
    }
}
