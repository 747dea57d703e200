//! Copying a suspended machine, local by local, with no derive on the model's part.

use std::fmt;

use super::probe_steps;
use super::slot::Slot;

/// Says which part of a suspended process or generator cannot be copied.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Uncopyable(pub(crate) &'static str);

impl fmt::Display for Uncopyable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}

impl std::error::Error for Uncopyable {}

/// A machine, which can be copied if its locals can.
pub trait TryCopy: Sized {
    fn try_copy(&self) -> Result<Self, Uncopyable>;
}

/// The first reason why a frame cannot be copied. Returning at each slot instead would take code
/// that grows with the square of their number.
#[derive(Default)]
pub struct Refusal(pub(super) Option<Uncopyable>);

impl Refusal {
    pub fn refuse(&mut self, reason: &'static str) {
        self.0.get_or_insert(Uncopyable(reason));
    }

    fn or_empty<T>(&mut self, copy: Result<Slot<T>, Uncopyable>) -> Slot<T> {
        copy.unwrap_or_else(|Uncopyable(reason)| {
            self.refuse(reason);
            Slot::empty()
        })
    }
}

probe_steps!(IsMachine, IsClone, IsOpaque);

impl<T> Slot<T> {
    pub fn copier(&self) -> IsMachine<T> {
        IsMachine::NEW
    }
}

impl<T: TryCopy> IsMachine<T> {
    pub fn copy(&self, slot: &Slot<T>, _: &'static str, refusal: &mut Refusal) -> Slot<T> {
        refusal.or_empty(slot.try_map(T::try_copy))
    }
}

/// `Clone`, with advice for a closure, of which a probe cannot tell in time.
#[diagnostic::on_unimplemented(
    message = "this closure has captured something that is not `Clone`, and is kept across a yield",
    note = "make what it captures `Clone`, or write `#[process(no_fork)]` (in a generator, `no_clone`)"
)]
pub trait Duplicate {
    fn duplicate(&self) -> Self;
}

#[diagnostic::do_not_recommend]
impl<T: Clone> Duplicate for T {
    fn duplicate(&self) -> Self {
        self.clone()
    }
}

impl<T: Duplicate> IsClone<T> {
    pub fn copy(&self, slot: &Slot<T>, _: &'static str, refusal: &mut Refusal) -> Slot<T> {
        refusal.or_empty(slot.try_map(|value| Ok(value.duplicate())))
    }
}

impl<T> IsOpaque<T> {
    pub fn copy(&self, slot: &Slot<T>, reason: &'static str, refusal: &mut Refusal) -> Slot<T> {
        refusal.or_empty(slot.try_map(|_| Err(Uncopyable(reason))))
    }
}
