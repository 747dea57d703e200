//! The (s, S) inventory of A. M. Law's *Simulation Modeling and Analysis*, section 1.5. It prints
//! the book's table of monthly costs for nine ordering policies.
//!
//! It shows levels that are averaged over time, a counter, and a model with its own generator.

mod lcg;
mod model;

use desim_runtime::prelude::*;

fn main() -> Result<(), SimError> {
    let mut random = lcg::Lcg::START;
    println!("  s    S     total  ordering   holding  shortage");
    for (low, high) in model::POLICIES {
        print!("{low:3} {high:4}");
        for cost in model::costs((low, high), &mut random)? {
            print!("{cost:10.2}");
        }
        println!();
    }
    Ok(())
}
