//! The observers that write files. They keep only what is open in the model, so their memory does
//! not grow with the length of a run.

pub(super) mod csv_log;
pub(super) mod event_log;
pub(super) mod filter;
mod output;
pub(super) mod timeline;
mod trace_file;
mod tracks;
