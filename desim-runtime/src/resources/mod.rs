//! Resources, stores, containers and notifiers, on the kernel's public API.

pub(crate) mod batcher;
pub(crate) mod container;
pub(crate) mod down_times;
pub(crate) mod exchange;
mod filter;
pub(crate) mod gate;
pub(crate) mod line;
pub(crate) mod notifier;
pub(crate) mod processor;
mod queue;
pub(crate) mod resource;
pub(crate) mod shifts;
pub(crate) mod store;
mod unsent;
pub(crate) mod watched;
