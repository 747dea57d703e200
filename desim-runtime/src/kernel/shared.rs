//! State that processes share.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use super::body::{Cell, Cloner};
use super::env::Env;
use super::handle::{Key, handle};
use super::node::Role;

/// A handle to a value that lives in the `Env`. Read and write it as `env[handle]`.
///
/// ```
/// use desim_runtime::prelude::*;
///
/// #[process]
/// fn counter(env: &mut Env, ticks: Shared<u32>) {
///     loop {
///         yield_!(timeout(1.0));
///         env[ticks] += 1;
///     }
/// }
///
/// let mut env = Env::new();
/// let ticks = env.shared(0);
/// env.process(counter(ticks));
/// env.run_until(3.5)?;
/// assert_eq!(env[ticks], 3);
/// # Ok::<(), SimError>(())
/// ```
pub struct Shared<T>(pub(super) Key, pub(super) PhantomData<fn() -> T>);

handle!(Shared<T>, |shared| shared.0);

impl Env {
    /// Moves a value into the `Env`, for processes to share.
    #[inline]
    #[must_use]
    #[track_caller]
    pub fn shared<T: Clone + Send + 'static>(&mut self, value: T) -> Shared<T> {
        self.share::<T, Shared<T>>("shared state", value, Some(T::clone))
    }

    /// As [`shared`](Self::shared), for a value that is not `Clone`. The model cannot be forked
    /// while it exists.
    #[must_use]
    #[track_caller]
    pub fn shared_no_fork<T: Send + 'static>(&mut self, value: T) -> Shared<T> {
        self.share::<T, Shared<T>>("shared state", value, None)
    }

    #[inline]
    #[track_caller]
    pub(crate) fn share<T: Send + 'static, Tag: 'static>(
        &mut self,
        noun: &'static str,
        value: T,
        clone: Cloner<T>,
    ) -> Shared<T> {
        let kind = self.nodes.kind::<Tag>(noun);
        let value = Some(value);
        let key = self.make(kind, Role::State, Cell { value, clone });
        self.adopt(key);
        Shared(key, PhantomData)
    }
}

impl<T: 'static> Index<Shared<T>> for Env {
    type Output = T;

    #[inline]
    #[track_caller]
    fn index(&self, shared: Shared<T>) -> &T {
        self.expect_live(shared.0);
        self.state_of(shared.0)
    }
}

impl<T: 'static> IndexMut<Shared<T>> for Env {
    #[inline]
    #[track_caller]
    fn index_mut(&mut self, shared: Shared<T>) -> &mut T {
        // Were the two ways to meet again, the node would have to be looked up twice.
        if self.is_in_plain_use(shared.0) {
            self.state_of_mut(shared.0)
        } else {
            self.index_with_care(shared.0)
        }
    }
}

impl Env {
    /// Shared state that belongs to no process, and stays for good.
    pub(crate) fn permanent<T: Clone + Send + 'static>(&mut self, value: T) -> Shared<T> {
        let kind = self.nodes.kind::<Cell<Shared<T>>>("statistics");
        let (value, clone) = (Some(value), Some(T::clone as fn(&T) -> T));
        let key = self.make(kind, Role::State, Cell { value, clone });
        self.claim(key.id);
        Shared(key, PhantomData)
    }

    /// Live state of a known type. Unlike indexing, this is no use by the model, so it does not
    /// put off the state's reclaiming.
    #[inline]
    pub(crate) fn state_of<T: 'static>(&self, key: Key) -> &T {
        debug_assert!(self.is_live(key));
        let cell = self.nodes[key.id].body::<Cell<T>>();
        cell.and_then(|it| it.value.as_ref()).expect(UNTYPED)
    }

    /// As [`state_of`](Self::state_of), to change it.
    #[inline]
    pub(crate) fn state_of_mut<T: 'static>(&mut self, key: Key) -> &mut T {
        debug_assert!(self.is_live(key));
        let cell = self.nodes[key.id].body_mut::<Cell<T>>();
        cell.and_then(|it| it.value.as_mut()).expect(UNTYPED)
    }

    #[cold]
    #[inline(never)]
    #[track_caller]
    fn index_with_care<T: 'static>(&mut self, key: Key) -> &mut T {
        self.expect_live(key);
        self.state_of_mut(key)
    }
}

const UNTYPED: &str = "the key was kept with its type";
