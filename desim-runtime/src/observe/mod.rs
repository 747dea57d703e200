//! Watching a model run, without changing what it does.
//!
//! An [`Observer`] that is attached with [`Env::observe`](crate::Env::observe) is told of every
//! [`Happening`]: the kernel's, and those that a model reports with
//! [`Env::report`](crate::Env::report).

pub use crate::kernel::observer::happening::{Field, Happening, Kind, Subject};
pub use crate::kernel::observer::{Observer, ObserverHandle};
