//! What every stage knows about Rust's syntax.

pub mod errors;
pub mod macro_call;
pub mod marker;
pub mod methods;
pub mod operator;
pub mod pattern;
pub mod place;
pub mod runtime;
pub mod tokens;
