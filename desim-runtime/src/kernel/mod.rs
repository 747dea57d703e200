//! The clock, the schedule, processes, events and conditions. It knows nothing of resources:
//! they are built on [`Facility`](facility::Facility) and [`Wait`](wait::Wait), as a user's are.

mod body;
pub(crate) mod boxed;
mod callback;
pub(crate) mod cause;
pub(crate) mod condition;
mod counting;
mod dispatch;
pub(crate) mod either;
pub(crate) mod env;
pub(crate) mod error;
pub(crate) mod event;
pub(crate) mod facility;
pub(crate) mod failure;
pub(crate) mod handle;
pub(crate) mod hold;
pub(crate) mod interrupt;
mod label;
mod lifetime;
pub(crate) mod list;
pub(crate) mod list_condition;
pub(crate) mod lowered;
mod node;
pub(crate) mod observer;
mod panic;
mod pool;
mod prefetch;
pub(crate) mod process;
pub(crate) mod run;
pub(crate) mod sampling;
pub(crate) mod schedule;
pub(crate) mod shared;
mod singleton;
pub(crate) mod timeout;
pub(crate) mod timer;
pub(crate) mod wait;
pub(crate) mod yielding;
