//! Buffers: bounded queues between the stages of a component.

use std::collections::VecDeque;

use crate::extend::{Facility, Side};
use crate::observe::Happening;
use crate::{Env, ErrorKind, Handle, Shared};

/// A bounded first-in, first-out queue that observers can watch.
///
/// It wakes nobody, so it belongs inside one component. It stays until it is
/// [discarded](Handle::discard).
///
/// ```
/// use desim_runtime::prelude::*;
/// use desim_runtime::ticking::Buffer;
///
/// let mut env = Env::new();
/// let misses = Buffer::new(&mut env, 1).named(&mut env, "misses");
/// misses.push(&mut env, 0x40);
/// assert!(!misses.can_push(&env));
/// assert_eq!(misses.pop(&mut env), Some(0x40));
/// ```
pub struct Buffer<T>(Shared<Queue<T>>);

crate::handle!(Buffer<T>, |buffer| buffer.0.key());

#[derive(Clone)]
struct Queue<T> {
    items: VecDeque<T>,
    capacity: usize,
}

type Cloner<T> = Option<fn(&Queue<T>) -> Queue<T>>;

impl<T: Send + 'static> Facility for Queue<T> {
    const NOUN: &'static str = "buffer";

    fn scan(_: &mut Env, _: Shared<Self>, _: Side) {}
}

impl<T: Send + 'static> Buffer<T> {
    /// An empty buffer for `capacity` items, which must be at least 1.
    #[track_caller]
    pub fn new(env: &mut Env, capacity: usize) -> Self
    where
        T: Clone,
    {
        Self::make(env, capacity, Some(Queue::clone))
    }

    /// As [`new`](Self::new), for items that are not `Clone`. The model cannot then be forked.
    #[track_caller]
    pub fn no_fork(env: &mut Env, capacity: usize) -> Self {
        Self::make(env, capacity, None)
    }

    #[track_caller]
    fn make(env: &mut Env, capacity: usize, clone: Cloner<T>) -> Self {
        if capacity == 0 {
            let message = "a buffer's capacity must be at least 1";
            env.reject(ErrorKind::BadArgument, message);
        }
        let items = VecDeque::new();
        Self(env.facility(Queue { items, capacity }, clone).keep(env))
    }

    /// How many items it can hold.
    #[must_use]
    #[track_caller]
    pub fn capacity(self, env: &Env) -> usize {
        env[self.0].capacity
    }

    /// How many items it holds.
    #[must_use]
    #[track_caller]
    pub fn len(self, env: &Env) -> usize {
        env[self.0].items.len()
    }

    /// Whether it holds none.
    #[must_use]
    #[track_caller]
    pub fn is_empty(self, env: &Env) -> bool {
        self.len(env) == 0
    }

    /// Whether it has room.
    #[must_use]
    #[track_caller]
    pub fn can_push(self, env: &Env) -> bool {
        let queue = &env[self.0];
        queue.items.len() < queue.capacity
    }

    /// Adds an item. It is an error if there is no room.
    #[track_caller]
    pub fn push(self, env: &mut Env, item: T) {
        let queue = &mut env[self.0];
        if queue.items.len() == queue.capacity {
            let message = format!("{} is full; ask `can_push` first", self.name(env));
            return env.reject(ErrorKind::Misuse, message);
        }
        queue.items.push_back(item);
        if env.is_observed() {
            self.report(env, "push", env[self.0].items.back());
        }
    }

    /// The oldest item.
    #[must_use]
    #[track_caller]
    pub fn peek(self, env: &Env) -> Option<&T> {
        env[self.0].items.front()
    }

    /// Removes the oldest item.
    #[track_caller]
    pub fn pop(self, env: &mut Env) -> Option<T> {
        let item = env[self.0].items.pop_front();
        if env.is_observed() {
            self.report(env, "pop", item.as_ref());
        }
        item
    }

    /// Drops every item. Observers see each as a pop.
    #[track_caller]
    pub fn clear(self, env: &mut Env) {
        while self.pop(env).is_some() {}
    }

    #[cold]
    #[track_caller]
    fn report(self, env: &Env, name: &'static str, item: Option<&T>) {
        if let Some(item) = item {
            env.report(|| Happening::instant(name).about(self).item(item));
            env.report(|| Happening::counter("length", self.len(env) as f64).about(self));
        }
    }
}
