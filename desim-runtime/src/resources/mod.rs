//! Resources, stores, containers and notifiers, on the kernel's public API.

pub(crate) mod container;
pub(crate) mod down_times;
pub(crate) mod exchange;
pub(crate) mod line;
pub(crate) mod notifier;
pub(crate) mod resource;
pub(crate) mod shifts;
pub(crate) mod store;
