//! Processes in the style of Simula and JavaSim, which hold, passivate and activate each other.
//!
//! They are ordinary `#[process]` functions, so the two styles mix in one model and in one body.
//! [`Env::passive`](crate::Env::passive) makes a process that waits to be activated, and
//! [`Scheduling`] has the calls on its handle.
//!
//! ```
//! use desim_runtime::prelude::*;
//! use desim_runtime::simula::*;
//!
//! #[process]
//! fn barber(env: &mut Env, waiting: Shared<u32>) {
//!     loop {
//!         while env[waiting] > 0 {
//!             env[waiting] -= 1;
//!             yield_!(hold(15.0));
//!         }
//!         yield_!(passivate());
//!     }
//! }
//!
//! let mut env = Env::new();
//! let waiting = env.shared(2);
//! let barber = env.passive(barber(waiting));
//! barber.activate(&mut env, At(9.0));
//! env.run()?;
//! assert_eq!(env.now(), 39.0);
//! assert!(barber.is_passivated(&env));
//! # Ok::<(), SimError>(())
//! ```

mod interruptible;
mod pause;
mod placement;
mod refusal;
mod register;
mod scheduling;
mod semaphore;
mod triggers;

pub use self::interruptible::{Interrupted, timed_wait, wait_for};
pub use self::pause::{hold, passivate, reactivate};
pub use self::placement::{After, At, Before, Delay, Now, Placement};
pub use self::scheduling::Scheduling;
pub use self::semaphore::Semaphore;
pub use self::triggers::TriggerQueue;
pub use crate::terminate;

/// The types of this style's waits, which a model seldom names.
pub mod waits {
    pub use super::interruptible::{TimedWait, WaitFor};
    pub use super::pause::Pause;
    pub use super::semaphore::SemaphoreGet;
    pub use super::triggers::TriggerWait;
}
