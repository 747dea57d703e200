//! Factories: describe a [`Plant`] in Rust or in a TOML file, and get its throughput.
//!
//! ```
//! use desim_runtime::factory::{Equipment, Job, Plant, Source, Step};
//! use desim_runtime::prelude::*;
//!
//! let plant = Plant::new()
//!     .equipment(Equipment::new("saw"))
//!     .equipment(Equipment::new("oven").batch(2, 60.0))
//!     .operation("cut", ["saw"])
//!     .operation("bake", ["oven"])
//!     .route("tile", [Step::new("cut").time(10.0), Step::new("bake").time(30.0)])
//!     .source(Source::new(Job::new("tile").route("tile"), 20.0).limit(100));
//!
//! let mut env = Env::new();
//! let factory = plant.build(&mut env)?;
//! env.run()?;
//! assert_eq!(factory.counts(&env).done, 100);
//! assert_eq!(env.figures()["flow_time"], Some(50.0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A plant, its [`Equipment`] and its [`Job`]s are plain descriptions. Their counterparts in a
//! running `Env` are the handles [`Factory`], [`Machine`] and [`Lot`], which policies are given.

// The description.
mod equipment;
mod job;
mod origin;
mod plant;
mod policy;
mod time;

// Reading and checking it.
mod check;
mod document;
mod file;
mod layout;
mod limits;
mod route;

// The run.
mod dispatch;
mod down;
mod draw;
mod floor;
mod life;
mod queue;
mod reservations;
mod standstill;
mod start;
mod stop;
mod work;

// What a model sees of it.
mod access;
mod gantt;
mod log;
mod lot;
mod measures;
mod outcome;

pub use equipment::{Channel, Equipment, State};
pub use floor::{Factory, Lot, Machine, Status};
pub use gantt::Gantt;
pub use job::{Job, Source, Step};
pub use log::{Action, Entry, Log, Logbook};
pub use outcome::{Counts, Fate, Outcome, StepOutcome};
pub use plant::{Drain, Plant};
pub use policy::{Offer, Rule};
pub use time::{Move, Time, Window};
