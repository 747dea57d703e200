//! The part of a node whose type is the model's.

use std::any::Any;

use super::env::Env;
use super::inspect::parts::Inspector;
use crate::machine::Site;
use crate::machine::copy::Uncopyable;

/// How far one resume got.
pub(super) enum Progress {
    Waiting,
    Returned,
    ReturnedErr(Site),
    /// An interrupt or a failure went uncaught.
    Aborted,
}

pub(super) trait Body: Any + Send {
    /// Drops what the model put here. The box stays, for the next node of this kind.
    fn clear(&mut self);

    fn try_copy(&self) -> Result<Box<dyn Body>, Uncopyable>;

    fn resume(&mut self, _: &mut Env) -> Progress {
        unreachable!("only processes and callbacks run")
    }

    /// Shows a suspended process.
    fn inspect(&self, _: &mut Inspector<'_>) {}

    /// Drops a process that has not started.
    fn abandon(&mut self) {}

    /// Reads a little of it, to bring it into the cache.
    fn prefetch(&self) {}

    /// Puts an event's value or a process's result into an `Option` of its type.
    fn read(&mut self, _into: &mut dyn Any) {
        unreachable!("only events and processes have an outcome")
    }

    /// The `Err` that a process returned, in words.
    fn describe_error(&self) -> Option<String> {
        None
    }
}

pub(super) type Cloner<T> = Option<fn(&T) -> T>;

/// A value of the model's, and the way to copy it if there is one.
pub(super) struct Cell<T> {
    pub(super) value: Option<T>,
    pub(super) clone: Cloner<T>,
}

impl<T> Cell<T> {
    pub(super) const EMPTY: Self = Self {
        value: None,
        clone: None,
    };
}

/// Gives a copy to each reader, or the value itself to the first.
pub(super) fn read<T: 'static>(value: &mut Option<T>, clone: Cloner<T>, into: &mut dyn Any) {
    *into.downcast_mut().expect("handles are typed") = match clone {
        Some(clone) => value.as_ref().map(clone),
        None => value.take(),
    };
}

pub(super) fn try_clone<T>(value: Option<&T>, clone: Cloner<T>) -> Result<Option<T>, Uncopyable> {
    let refusal = Uncopyable("it holds a value that is not `Clone`");
    value.map(|it| Ok(clone.ok_or(refusal)?(it))).transpose()
}

impl<T: Send + 'static> Body for Cell<T> {
    fn clear(&mut self) {
        self.value = None;
    }

    fn try_copy(&self) -> Result<Box<dyn Body>, Uncopyable> {
        let value = try_clone(self.value.as_ref(), self.clone)?;
        Ok(Box::new(Self { value, ..*self }))
    }

    fn read(&mut self, into: &mut dyn Any) {
        read(&mut self.value, self.clone, into);
    }
}
