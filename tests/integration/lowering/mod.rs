//! A process means what its body would mean as a plain function.

mod borrows;
mod catching;
mod configuration;
mod control;
mod drops;
mod env_arguments;
mod everyday;
mod forking;
mod inference;
mod names;
mod order;
mod regressions;
mod signatures;
mod twins;
