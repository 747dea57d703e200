//! Seeding and sampling, with no knowledge of the kernel.

use std::fmt::Display;

use rand::{Rng, SeedableRng};
use rand_distr::Distribution;
use rand_xoshiro::SplitMix64;

/// The generator behind every stream that a model does not bring itself: xoshiro256++.
pub type DefaultRng = rand_xoshiro::Xoshiro256PlusPlus;

/// The generator for one seed and name. It depends on nothing else, so adding a stream moves no
/// other.
pub(crate) fn generator(seed: u64, name: &str) -> DefaultRng {
    let scramble = |state: u64| SplitMix64::seed_from_u64(state).next_u64();
    let key = name
        .bytes()
        .fold(scramble(seed), |key, byte| scramble(key ^ u64::from(byte)));
    DefaultRng::seed_from_u64(key)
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
