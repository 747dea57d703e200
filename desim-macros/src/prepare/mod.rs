//! Rewrites that keep the body ordinary Rust.

mod claims;
mod gathering;
mod items;

use syn::{Block, Item};

use crate::parse::{Flavor, Function};
use crate::syntax::errors::Errors;

/// Returns the items that have been lifted out of the body.
pub fn prepare(function: &Function, body: &mut Block, errors: &mut Errors) -> Vec<Item> {
    if function.flavor == Flavor::Process {
        gathering::note(function, body);
        claims::shorten(function, body);
    }
    items::lift(body, errors)
}
