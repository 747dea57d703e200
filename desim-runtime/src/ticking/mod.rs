//! Components that are written cycle by cycle, and cost nothing while they are idle.
//!
//! A [`Component`] has one function, [`Tick::tick`], which is called on the edges of its
//! [`Frequency`] for as long as it makes progress. Then it sleeps until one of its [`Port`]s
//! changes. A [`Connection`] carries messages between ports, and a process can use a port too.
//! One unit of the `Env`'s time is one picosecond.
//!
//! ```
//! use desim_runtime::prelude::*;
//! use desim_runtime::ticking::*;
//!
//! /// Answers each number with its double.
//! #[derive(Clone)]
//! struct Doubler(Port<u32>);
//!
//! impl Tick for Doubler {
//!     fn tick(&mut self, env: &mut Env, _: Component<Self>) -> bool {
//!         if self.0.can_send(env) && let Some(request) = self.0.retrieve(env) {
//!             return self.0.try_reply(env, request.id, request.body * 2).is_ok();
//!         }
//!         false
//!     }
//! }
//!
//! #[process]
//! fn ask(env: &mut Env, port: Port<u32>, doubler: Port<u32>) -> u32 {
//!     yield_!(port.send(doubler, 21));
//!     yield_!(port.receive()).body
//! }
//!
//! let mut env = Env::new();
//! let clock = Frequency::ghz(1);
//! let (near, far) = (Port::new(&mut env, 4), Port::new(&mut env, 4));
//! Connection::new(&mut env, clock).plug(&mut env, near).plug(&mut env, far);
//! Component::new(&mut env, clock, Doubler(far)).with_port(&mut env, far);
//! let asker = env.process(ask(near, far));
//! assert_eq!(env.run_until(asker)?, 42);
//! assert_eq!(env.now(), 1000.0);
//! # Ok::<(), SimError>(())
//! ```

mod agenda;
mod buffer;
mod component;
mod connection;
mod edges;
mod frequency;
mod handles;
mod hooks;
mod message;
mod network;
mod phases;
mod pipeline;
mod port;
mod queue;
mod stranded;
mod task;
mod tracer;
mod traffic;
mod transfers;

pub use self::buffer::Buffer;
pub use self::component::{Component, Tick};
pub use self::connection::Connection;
pub use self::frequency::{Frequency, picoseconds};
pub use self::message::{Message, MessageId};
pub use self::network::tick_every_cycle_until;
pub use self::pipeline::Pipeline;
pub use self::port::Port;
pub use self::stranded::{Stranded, allow_stranded, stranded};
pub use self::task::Task;
pub use self::tracer::{TaskRecord, Tracer};

/// The types of this style's waits, which a model seldom names.
pub mod waits {
    pub use super::edges::Edge;
    pub use super::transfers::{Receive, Transmit};
}
