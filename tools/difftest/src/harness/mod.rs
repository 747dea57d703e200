//! What the generated crates link to.

mod compare;
mod journal;
pub mod lowered;
pub mod twin;
pub mod values;

pub use compare::{Case, compare, serve};
