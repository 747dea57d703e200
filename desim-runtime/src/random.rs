//! Seeding and sampling, with no knowledge of the kernel.

use std::fmt::Display;

use rand::{Rng, SeedableRng};
use rand_distr::Distribution;
use rand_xoshiro::SplitMix64;

/// The generator behind every stream that a model does not bring itself: xoshiro256++.
pub type DefaultRng = rand_xoshiro::Xoshiro256PlusPlus;

/// What all of a run's streams are derived from.
#[derive(Clone, Copy)]
pub(crate) struct Origin {
    pub(crate) seed: u64,
    pub(crate) replication: u64,
}

impl Origin {
    /// Odd, so no two replications share a key, and unrelated to the step of `SplitMix64`, which
    /// expands the key.
    const STRIDE: u64 = 0xd134_2543_de82_ef95;

    /// The generator of this name. It depends on nothing else, so adding a stream moves no other.
    pub(crate) fn generator(self, name: impl Iterator<Item = u8>) -> DefaultRng {
        let scramble = |state: u64| SplitMix64::seed_from_u64(state).next_u64();
        let run = scramble(self.seed).wrapping_add(self.replication.wrapping_mul(Self::STRIDE));
        DefaultRng::seed_from_u64(name.fold(run, |key, byte| scramble(key ^ u64::from(byte))))
    }
}

/// A [`Distribution`], or the `Result` that its constructor returned.
///
/// `Form` only tells the two apart, and is always inferred.
pub trait Sampler<T, Form> {
    /// Draws one value.
    ///
    /// # Errors
    /// The constructor's complaint, if it refused its parameters.
    fn draw<R: Rng>(self, rng: &mut R) -> Result<T, String>;
}

#[doc(hidden)]
pub struct Checked;

#[doc(hidden)]
pub struct Unchecked;

impl<T, D: Distribution<T>> Sampler<T, Checked> for D {
    #[inline]
    fn draw<R: Rng>(self, rng: &mut R) -> Result<T, String> {
        Ok(self.sample(rng))
    }
}

impl<T, D: Distribution<T>, E: Display> Sampler<T, Unchecked> for Result<D, E> {
    #[inline]
    fn draw<R: Rng>(self, rng: &mut R) -> Result<T, String> {
        self.map_err(|error| error.to_string())?.draw(rng)
    }
}
