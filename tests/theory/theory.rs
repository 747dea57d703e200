//! The statistics agree with published results and with queueing theory, and take flat memory.

mod coverage;
mod crowds;
mod law;
mod long_runs;
mod memory;
mod models;
mod queues;
