//! Checks that a process means what its body would mean as a plain function.
//!
//! [`generate`] writes a random body from a seed. A [`batch`] compiles many bodies twice over, as
//! processes and as plain *twins*, and the [`harness`] runs each pair to every kind of ending and
//! compares their logs. [`shrink`] cuts a failing body down.

#![forbid(unsafe_code)]

pub mod batch;
mod dice;
pub mod generate;
pub mod harness;
pub mod shrink;
pub mod toolchain;
pub mod tree;
