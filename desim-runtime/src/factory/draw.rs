//! A job's random times.
//!
//! Each is derived from a named stream, the job's name, the step and the portion, and from nothing
//! else. So a job has the same times in every scenario, whoever overtakes it, and none are stored.

use super::floor::Lot;
use super::time::Time;
use crate::rand::{Rng, SeedableRng};
use crate::{DefaultRng, Env};

#[derive(Clone, Copy)]
pub(super) enum Purpose {
    Portion,
    Travel,
}

/// Odd, so that no two draws of one job share a seed.
const STRIDE: u64 = 0xd134_2543_de82_ef95;

fn scramble(key: u64) -> u64 {
    DefaultRng::seed_from_u64(key).next_u64()
}

pub(super) fn key_of(name: &str, salt: u64) -> u64 {
    name.as_bytes()
        .chunks(8)
        .fold(scramble(salt), |key, bytes| {
            let word = bytes.iter().fold(0, |word, &it| word << 8 | u64::from(it));
            scramble(key ^ word)
        })
}

impl Lot {
    pub(super) fn draw(self, env: &Env, time: &Time, purpose: Purpose) -> f64 {
        time.draw(|| {
            let lot = self.get(env);
            let count = match purpose {
                Purpose::Portion => u64::from(lot.progress.portions_started) << 1,
                Purpose::Travel => 1,
            };
            let base = env[self.factory.0].work.peek(env).next_u64();
            let draw = (lot.step as u64) << 33 | count;
            DefaultRng::seed_from_u64(
                scramble(base ^ lot.key).wrapping_add(draw.wrapping_mul(STRIDE)),
            )
        })
    }
}
