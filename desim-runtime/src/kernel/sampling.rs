//! Random streams inside an `Env`.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::iter;
use std::marker::PhantomData;

use rand::distr::uniform::{SampleRange, SampleUniform};
use rand::{Rng, RngExt};
use rand_distr::{Exp1, StandardNormal};

use super::env::Env;
use super::error::ErrorKind;
use super::handle::{Handle, Key, handle};
use super::shared::Shared;
#[cfg(feature = "distributions")]
use crate::input::Dist;
use crate::input::RateTable;
use crate::random::{DefaultRng, Origin, Sampler, pick, standard_exponential};

#[derive(Clone)]
pub(super) struct Streams {
    origin: Origin,
    default: DefaultRng,
    named: BTreeMap<String, Key>,
}

impl Streams {
    pub(super) fn new(seed: u64) -> Self {
        let origin = Origin {
            seed,
            replication: 0,
        };
        Self {
            origin,
            default: origin.generator(iter::empty()),
            named: BTreeMap::new(),
        }
    }
}

/// A source of random numbers of its own, so that what one part of a model draws does not shift
/// what another gets.
///
/// ```
/// use desim_runtime::prelude::*;
/// use desim_runtime::rand_distr::Gamma;
///
/// let mut env = Env::new().with_seed(7);
/// let service = env.stream("service");
/// let first = service.exp(&mut env, 3.0);
/// let second = service.sample(&mut env, Gamma::new(2.0, 1.5));
/// assert!(first > 0.0 && second > 0.0);
/// ```
pub struct Stream<R = DefaultRng>(Shared<R>);

handle!(Stream<R>, |stream| stream.0.key());

impl Env {
    /// Restarts the default stream and every named one from `seed`, in the same replication.
    #[must_use]
    pub fn with_seed(mut self, seed: u64) -> Self {
        self.streams.origin.seed = seed;
        self.restart_streams()
    }

    /// Restarts the default stream and every named one as those of another replication, with the
    /// same seed. A new `Env` is replication 0.
    #[must_use]
    pub fn with_replication(mut self, replication: u64) -> Self {
        self.streams.origin.replication = replication;
        self.restart_streams()
    }

    /// The seed that the streams are derived from.
    #[must_use]
    pub fn seed(&self) -> u64 {
        self.streams.origin.seed
    }

    /// The replication that the streams are derived from.
    #[must_use]
    pub fn replication(&self) -> u64 {
        self.streams.origin.replication
    }

    fn restart_streams(mut self) -> Self {
        let (origin, named) = (self.streams.origin, std::mem::take(&mut self.streams.named));
        for (name, &key) in &named {
            self[Shared::<DefaultRng>(key, PhantomData)] = named_generator(origin, name);
        }
        self.streams.default = origin.generator(iter::empty());
        self.streams.named = named;
        self
    }

    /// The stream of this name. It depends only on the seed, the replication and the name.
    #[track_caller]
    pub fn stream(&mut self, name: &str) -> Stream {
        if let Some(&key) = self.streams.named.get(name) {
            return Stream(Shared(key, PhantomData));
        }
        let stream = self.stream_from(named_generator(self.streams.origin, name));
        // Unlike `keep`, a pin cannot be discarded.
        self.pin(stream);
        stream.named(self, name).discard(self);
        self.streams.named.insert(name.to_owned(), stream.key());
        stream
    }

    /// A stream that draws from the model's own generator.
    #[track_caller]
    pub fn stream_from<R: Rng + Clone + Send + 'static>(&mut self, rng: R) -> Stream<R> {
        Stream(self.share::<R, Stream<R>>("stream", rng, Some(R::clone)))
    }

    /// The default stream's generator, for anything in `rand` that takes one.
    #[inline]
    pub fn rng(&mut self) -> &mut DefaultRng {
        &mut self.streams.default
    }

    #[inline]
    #[track_caller]
    fn drawn<T>(&self, drawn: Result<T, impl Display>) -> T {
        match drawn {
            Ok(value) => value,
            Err(why) => self.raise(ErrorKind::BadArgument, format!("cannot sample: {why}")),
        }
    }

    #[inline]
    #[track_caller]
    fn require(&self, holds: bool, complaint: impl FnOnce() -> String) {
        if !holds {
            self.raise(ErrorKind::BadArgument, complaint());
        }
    }
}

fn named_generator(origin: Origin, name: &str) -> DefaultRng {
    // The mark keeps the stream named "" apart from the default one.
    origin.generator(iter::once(b'/').chain(name.bytes()))
}

impl<R: 'static> Stream<R> {
    /// This stream's generator, for anything in `rand` that takes one.
    #[inline]
    #[track_caller]
    pub fn rng(self, env: &mut Env) -> &mut R {
        &mut env[self.0]
    }
}

/// The same draws for `Env` and for `Stream`, which differ in how they reach a generator.
macro_rules! draws {
    (($($receiver:tt)*) $env:expr, $rng:expr) => {
        /// Draws from a `Dist`, an `Empirical` or any `rand_distr`
        /// distribution, or from the `Result` of its constructor.
        #[inline]
        #[track_caller]
        pub fn sample<T, Form>($($receiver)*, distribution: impl Sampler<T, Form>) -> T {
            let drawn = distribution.draw($rng);
            $env.drawn(drawn)
        }

        /// Draws from the exponential distribution with this **mean** (not rate).
        #[inline]
        #[track_caller]
        pub fn exp($($receiver)*, mean: f64) -> f64 {
            $env.require(mean >= 0.0, || format!("an exponential cannot have the mean {mean}"));
            mean * standard_exponential($rng)
        }

        /// Draws from the normal distribution. The value may be negative.
        #[inline]
        #[track_caller]
        pub fn normal($($receiver)*, mean: f64, deviation: f64) -> f64 {
            $env.require(mean.is_finite() && deviation.is_finite() && deviation >= 0.0, || {
                format!("a normal cannot have the mean {mean} and the deviation {deviation}")
            });
            mean + deviation * $rng.sample::<f64, _>(StandardNormal)
        }

        /// Draws from the lognormal whose values (not their logarithms) have this mean and
        /// deviation.
        #[cfg(feature = "distributions")]
        #[inline]
        #[track_caller]
        pub fn lognormal($($receiver)*, mean: f64, deviation: f64) -> f64 {
            let drawn = Dist::lognormal(mean, deviation).draw($rng);
            $env.drawn(drawn)
        }

        /// Draws from the triangular with these least, likeliest and greatest values.
        #[cfg(feature = "distributions")]
        #[inline]
        #[track_caller]
        pub fn triangular($($receiver)*, min: f64, mode: f64, max: f64) -> f64 {
            let drawn = Dist::triangular(min, mode, max).draw($rng);
            $env.drawn(drawn)
        }

        /// Draws the **time** of the next Poisson arrival, to wait for with [`until`](crate::until).
        /// It is infinite if no more will come.
        #[inline]
        #[track_caller]
        pub fn next_arrival($($receiver)*, rates: &RateTable) -> f64 {
            rates.advance($env.now(), $rng.sample(Exp1))
        }

        /// Draws evenly from a range of whole or real numbers, such as `1..=6` or `0.5..2.0`.
        #[inline]
        #[track_caller]
        pub fn uniform<T: SampleUniform>($($receiver)*, range: impl SampleRange<T>) -> T {
            let drawn = range.sample_single($rng);
            $env.drawn(drawn)
        }

        /// Draws one of the items, each as likely as the others.
        #[inline]
        #[track_caller]
        pub fn choose<T: Clone>($($receiver)*, items: &[T]) -> T {
            $env.require(!items.is_empty(), || "cannot choose from an empty list".to_owned());
            items[$rng.random_range(0..items.len())].clone()
        }

        /// Draws one of the items by its weight, which may be a count, a share or a percentage.
        #[inline]
        #[track_caller]
        pub fn choose_weighted<T: Clone>($($receiver)*, items: &[(T, f64)]) -> T {
            let drawn = pick(items, $rng.random());
            $env.drawn(drawn).clone()
        }

        /// Draws `true` with this probability.
        #[inline]
        #[track_caller]
        pub fn chance($($receiver)*, probability: f64) -> bool {
            $env.require((0.0..=1.0).contains(&probability), || {
                format!("{probability} is not a probability")
            });
            // `random_bool` draws nothing for a certainty, which would put scenarios out of step.
            $rng.random::<f64>() < probability
        }
    };
}

impl Env {
    draws!((&mut self) self, self.rng());
}

impl<R: Rng + 'static> Stream<R> {
    draws!((self, env: &mut Env) env, self.rng(env));
}
