//! Handles: small `Copy` values that name something inside an `Env`.

use std::num::NonZeroU64;
use std::sync::atomic::{AtomicU64, Ordering};

use super::env::Env;
use super::error::{ErrorKind, SimError};
use super::node::flag;
use super::schedule::Id;

/// A node, and which of its occupants is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key {
    pub(super) id: Id,
    pub(super) stamp: Stamp,
}

/// Tells one occupant of a node from the others. A later one has a greater stamp.
///
/// It is packed and never zero, so that a handle takes 12 bytes, in an `Option` too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(Rust, packed(4))]
pub(super) struct Stamp(NonZeroU64);

impl Stamp {
    /// Less than any that is issued.
    pub(super) const NONE: Self = Self(NonZeroU64::MIN);
    pub(super) const MAX: Self = Self(NonZeroU64::MAX);

    fn bits(self) -> u64 {
        self.0.get()
    }
}

const ENV_BITS: u32 = 20;
const STEP: NonZeroU64 = NonZeroU64::new(1 << ENV_BITS).unwrap();
const ENV_MASK: u64 = STEP.get() - 1;

/// A fork knows the handles of this many of its ancestors, and takes older ones on trust, so that
/// a line of forks does not grow for ever.
const ANCESTORS: usize = 1_000;

/// Issues stamps. The high bits count up, and the low bits tell one `Env` from another.
pub(super) struct Stamps {
    last: u64,
    /// The last stamp of each `Env` that this one descends from, at the time of the fork. The
    /// oldest is first.
    inherited: Vec<u64>,
}

impl Stamps {
    pub(super) fn new() -> Self {
        static ENVS: AtomicU64 = AtomicU64::new(0);
        Self {
            last: ENVS.fetch_add(1, Ordering::Relaxed) & ENV_MASK,
            inherited: Vec::new(),
        }
    }

    pub(super) fn branch(&self) -> Self {
        let known = &self.inherited[self.inherited.len().saturating_sub(ANCESTORS)..];
        Self {
            last: self.last & !ENV_MASK | Self::new().last,
            inherited: [known, &[self.last]].concat(),
        }
    }

    #[inline]
    pub(super) fn next(&mut self) -> Stamp {
        let next = STEP.checked_add(self.last);
        let next = next.expect("a model can make at most 2^44 processes, events and requests");
        self.last = next.get();
        Stamp(next)
    }

    fn has_issued(&self, stamp: Stamp) -> bool {
        let stamp = stamp.bits();
        let has_reached = |last: u64| last | ENV_MASK >= stamp;
        let issuer = self.inherited.partition_point(|&it| !has_reached(it));
        let last = *self.inherited.get(issuer).unwrap_or(&self.last);
        let is_forgotten = issuer == 0 && self.inherited.len() > ANCESTORS;
        is_forgotten || has_reached(last) && last & ENV_MASK == stamp & ENV_MASK
    }
}

impl Env {
    #[inline]
    pub(super) fn is_live(&self, key: Key) -> bool {
        self.nodes
            .get(key.id)
            .is_some_and(|node| node.stamp == key.stamp)
    }

    /// Whether it is live, and a use of it needs no noting.
    #[inline]
    pub(super) fn is_in_plain_use(&self, key: Key) -> bool {
        let node = self.nodes.get(key.id);
        node.is_some_and(|it| it.stamp == key.stamp && !it.has(flag::SPARED))
    }

    /// As `is_live`, for a use by the model.
    #[inline]
    fn touch(&self, key: Key) -> bool {
        let node = self.nodes.get(key.id).filter(|it| it.stamp == key.stamp);
        if node.is_some_and(|it| it.has(flag::SPARED)) {
            self.note_late_use(key.id);
        }
        node.is_some()
    }

    /// The node of a handle, or `None` if it has been reclaimed. A foreign handle is an error.
    #[inline]
    #[track_caller]
    pub(super) fn find(&self, key: Key) -> Option<Id> {
        if self.touch(key) {
            return Some(key.id);
        }
        if !self.is_own(key) {
            self.raise_gone(key);
        }
        None
    }

    #[inline]
    #[track_caller]
    pub(super) fn expect_live(&self, key: Key) -> Id {
        if self.touch(key) {
            key.id
        } else {
            self.raise_gone(key)
        }
    }

    #[cold]
    #[track_caller]
    pub(super) fn raise_gone(&self, key: Key) -> ! {
        self.unwind(self.gone(key))
    }

    /// Whether this `Env`, or one that it was forked from, made the handle.
    pub(super) fn is_own(&self, key: Key) -> bool {
        self.stamps.has_issued(key.stamp) && self.nodes.get(key.id).is_some()
    }

    /// The error for a handle that names nothing here.
    #[cold]
    #[track_caller]
    pub(super) fn gone(&self, key: Key) -> SimError {
        if !self.is_own(key) {
            let message = "this handle belongs to another `Env`";
            return self.error(ErrorKind::ForeignHandle, message);
        }
        let kind = self.kind_name(key.id);
        self.error(
            ErrorKind::StaleHandle,
            format_args!(
                "this handle is stale: its `{kind}` was discarded, or went unused long after its \
                 maker had let it go; call `.keep(env)` where it is made, so that it stays"
            ),
        )
    }
}

/// What every handle to a process, event, resource or shared state can do.
///
/// ```
/// use desim_runtime::prelude::*;
///
/// let mut env = Env::new();
/// let till = Resource::new(&mut env, 1).named(&mut env, "till").indexed(&mut env, 2);
/// assert_eq!(till.name(&env), "till[2]");
/// ```
pub trait Handle: Copy {
    /// A handle of your own that wraps another returns that one's key.
    fn key(self) -> Key;

    /// Gives it a name for messages. Using a name again allocates nothing.
    ///
    /// A process is otherwise called by its function and a serial, as in `customer#3`, and
    /// anything else by the line that made it.
    #[track_caller]
    #[expect(clippy::return_self_not_must_use, reason = "returned for chaining")]
    fn named(self, env: &mut Env, name: &str) -> Self {
        env.expect_live(self.key());
        env.set_name(self.key(), name);
        self
    }

    /// Adds an index to its name, as in `nurse[2]`.
    #[track_caller]
    #[expect(clippy::return_self_not_must_use, reason = "returned for chaining")]
    fn indexed(self, env: &mut Env, index: impl TryInto<u64>) -> Self {
        env.expect_live(self.key());
        match index.try_into() {
            Ok(index) => env.set_index(self.key(), index),
            Err(_) => env.reject(ErrorKind::BadArgument, "an index cannot be negative"),
        }
        self
    }

    /// What messages call it. Once it has been reclaimed, that is "a former" of its kind, but a
    /// name or index that the model gave it lasts until a new one of that kind takes its place.
    #[track_caller]
    fn name(self, env: &Env) -> String {
        env.find(self.key());
        env.recall(self.key())
    }

    /// Makes it stay until it is [discarded](Self::discard), whatever becomes of its maker.
    #[track_caller]
    #[expect(clippy::return_self_not_must_use, reason = "returned for chaining")]
    fn keep(self, env: &mut Env) -> Self {
        if env.find(self.key()).is_some() || !env.is_known_success(self.key()) {
            let id = env.expect_live(self.key());
            env.keep(id);
        }
        self
    }

    /// Gives up this process's claim on it, and undoes [`keep`](Self::keep). It is reclaimed as
    /// soon as nothing else needs it. A process that is still alive goes on running.
    #[track_caller]
    fn discard(self, env: &mut Env) {
        if env.find(self.key()).is_some() {
            env.discard(self.key());
        }
    }
}

/// Implements [`Handle`], `Copy`, `Eq`, `Hash` and `Debug` for a wrapper of a handle, without the
/// bounds that a derive would put on its parameter.
///
/// ```
/// use desim_runtime::prelude::*;
///
/// struct Shelf<T>(Shared<Vec<T>>);
///
/// desim_runtime::handle!(Shelf<T>, |shelf| shelf.0.key());
///
/// let mut env = Env::new();
/// let shelf = Shelf(env.shared(vec![0.5])).named(&mut env, "top");
/// assert_eq!(shelf.name(&env), "top");
/// ```
///
/// It is hashed and printed as its key's [serial](Key::serial). A third argument gives another
/// number for that, which must be the same for equal keys and in every run of a model.
#[macro_export]
macro_rules! handle {
    ($name:ident $(<$param:ident>)?, |$this:ident| $key:expr) => {
        $crate::handle!($name $(<$param>)?, |$this| $key, $crate::Handle::key($this).serial());
    };
    ($name:ident $(<$param:ident>)?, |$this:ident| $key:expr, $number:expr) => {
        impl$(<$param>)? $crate::Handle for $name$(<$param>)? {
            #[inline]
            fn key(self) -> $crate::extend::Key {
                let $this = self;
                $key
            }
        }

        impl$(<$param>)? Copy for $name$(<$param>)? {}

        #[allow(clippy::expl_impl_clone_on_copy, reason = "the parameter need not be `Clone`")]
        impl$(<$param>)? Clone for $name$(<$param>)? {
            #[inline]
            fn clone(&self) -> Self {
                *self
            }
        }

        impl$(<$param>)? Eq for $name$(<$param>)? {}

        impl$(<$param>)? PartialEq for $name$(<$param>)? {
            fn eq(&self, other: &Self) -> bool {
                $crate::Handle::key(*self) == $crate::Handle::key(*other)
            }
        }

        impl$(<$param>)? std::hash::Hash for $name$(<$param>)? {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                let $this = *self;
                std::hash::Hash::hash(&$number, state);
            }
        }

        impl$(<$param>)? std::fmt::Debug for $name$(<$param>)? {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                let $this = *self;
                write!(f, "{}({})", stringify!($name), $number)
            }
        }
    };
}
pub(crate) use handle;

impl Key {
    /// A number that no other key of its `Env` has, and that is the same in every run of a model.
    #[must_use]
    pub fn serial(self) -> u64 {
        self.stamp.bits() >> ENV_BITS
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::event::EventLike;

    fn env_that_has_made(things: u64) -> Env {
        let mut env = Env::new();
        env.stamps.last += things << ENV_BITS;
        env
    }

    #[test]
    fn a_handle_stays_stale_however_many_come_after_it() {
        let mut env = Env::new();
        let old = env.shared(1);
        old.discard(&mut env);
        env.stamps.last += ((1 << 32) - 1) << ENV_BITS;
        let new = env.shared(2);
        assert_eq!(new.key().id, old.key().id);
        assert_eq!(new.key().serial() - old.key().serial(), 1 << 32);
        env.call_after(0.0, move |env| env[old] += 1);
        assert_eq!(env.run().unwrap_err().kind(), ErrorKind::StaleHandle);
        assert_eq!(env[new], 2);
    }

    #[test]
    fn the_last_stamp_works_and_one_more_is_refused() {
        let mut env = env_that_has_made((1 << 44) - 4);
        let last = env.event::<()>();
        env.call_after(1.0, move |env| {
            assert!(!last.is_triggered(env));
            _ = env.event::<()>();
        });
        let error = env.run().unwrap_err();
        assert_eq!(error.time(), 1.0);
        assert!(error.message().contains("at most 2^44"), "{error}");
    }

    #[test]
    fn a_long_line_of_forks_knows_its_own_handles_in_bounded_memory() {
        let (mut stamps, mut own, mut foreign) = (Stamps::new(), Vec::new(), Vec::new());
        for generation in 0..3 * ANCESTORS {
            own.extend((generation % 3 > 0).then(|| stamps.next()));
            let fork = stamps.branch();
            foreign.push(std::mem::replace(&mut stamps, fork).next());
        }
        assert_eq!(stamps.inherited.len(), ANCESTORS + 1);
        assert!(own.iter().all(|&it| stamps.has_issued(it)));
        let mut latest = foreign.iter().rev().take(ANCESTORS);
        assert!(latest.all(|&it| !stamps.has_issued(it)));
    }
}
