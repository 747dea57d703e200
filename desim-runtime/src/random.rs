//! Seeding and sampling, with no knowledge of the kernel.

use std::convert::Infallible;
use std::fmt::Display;

use rand::{Rng, SeedableRng, TryRng};
use rand_distr::{Distribution, Exp1};
use rand_xoshiro::SplitMix64;

/// The generator behind every stream that a model does not bring itself: xoshiro256++.
pub type DefaultRng = rand_xoshiro::Xoshiro256PlusPlus;

/// What all of a run's streams are derived from.
#[derive(Clone, Copy)]
pub(crate) struct Origin {
    pub(crate) seed: u64,
    pub(crate) replication: u64,
    /// Tells apart the forks with fresh streams. It is 0 in a run that descends from none.
    pub(crate) lineage: u64,
}

impl Origin {
    /// Odd, so no two replications share a key, and unrelated to the step of `SplitMix64`, which
    /// expands the key.
    const STRIDE: u64 = 0xd134_2543_de82_ef95;

    pub(crate) fn new(seed: u64, replication: u64) -> Self {
        Self {
            seed,
            replication,
            lineage: 0,
        }
    }

    /// The generator of this name. It depends on nothing else, so adding a stream moves no other.
    pub(crate) fn generator(self, name: impl Iterator<Item = u8>) -> DefaultRng {
        let run = scramble(self.seed).wrapping_add(self.replication.wrapping_mul(Self::STRIDE));
        let step = |key, byte| scramble(key ^ u64::from(byte));
        DefaultRng::seed_from_u64(name.fold(run ^ self.lineage, step))
    }

    /// The origin of the fork that has this number among those of one parent.
    pub(crate) fn child(self, number: u64) -> Self {
        let lineage = scramble(scramble(self.lineage).wrapping_add(number));
        Self { lineage, ..self }
    }
}

fn scramble(state: u64) -> u64 {
    SplitMix64::seed_from_u64(state).next_u64()
}

/// The item at this share, from 0 up to 1, of the total weight.
pub(crate) fn pick<T>(items: &[(T, f64)], share: f64) -> Result<&T, String> {
    let weights = || items.iter().map(|item| item.1);
    if let Some(weight) = weights().find(|it| !(it.is_finite() && *it >= 0.0)) {
        return Err(format!("an item cannot have the weight {weight}"));
    }
    let (target, mut sum) = (share * weights().sum::<f64>(), 0.0);
    let reaches = |item: &&(T, f64)| {
        sum += item.1;
        sum > target
    };
    let item = items.iter().find(reaches).map(|item| &item.0);
    item.ok_or_else(|| "the weights must add up to a finite number above 0".to_owned())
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

/// Draws from the exponential distribution with mean 1, exactly as [`Exp1`] does.
///
/// Its ziggurat needs a second number once in fifty draws. It is first tried without one, which
/// leaves so little code that the usual case is a few instructions with no call.
#[inline(always)]
pub(crate) fn standard_exponential<R: Rng>(rng: &mut R) -> f64 {
    let first = rng.next_u64();
    let mut asked_again = false;
    let value = Exp1.sample(&mut Primed(Some(first), || {
        asked_again = true;
        0
    }));
    if asked_again {
        finish_exponential(first, rng)
    } else {
        value
    }
}

#[cold]
#[inline(never)]
fn finish_exponential<R: Rng>(first: u64, rng: &mut R) -> f64 {
    Exp1.sample(&mut Primed(Some(first), || rng.next_u64()))
}

/// A generator with its first number, and the source of the rest.
struct Primed<F>(Option<u64>, F);

impl<F: FnMut() -> u64> TryRng for Primed<F> {
    type Error = Infallible;

    #[inline(always)]
    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        Ok(self.0.take().unwrap_or_else(&mut self.1))
    }

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        unreachable!("the ziggurat draws whole words")
    }

    fn try_fill_bytes(&mut self, _: &mut [u8]) -> Result<(), Infallible> {
        unreachable!("the ziggurat draws whole words")
    }
}

#[test]
fn the_exponential_is_that_of_rand_distr() {
    let mut ours = DefaultRng::seed_from_u64(1);
    let mut theirs = ours.clone();
    // Enough draws to reach the ziggurat's tail about forty times.
    for _ in 0..100_000 {
        let expected: f64 = Exp1.sample(&mut theirs);
        assert_eq!(standard_exponential(&mut ours), expected);
    }
}
