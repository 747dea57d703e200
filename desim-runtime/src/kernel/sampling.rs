//! Random streams inside an `Env`.

use std::any::{Any, TypeId};
use std::collections::BTreeMap;
use std::fmt::Display;
use std::iter;
use std::marker::PhantomData;
use std::sync::Arc;

use rand::distr::uniform::{SampleRange, SampleUniform};
use rand::{Rng, RngExt, SeedableRng};
use rand_distr::{Exp1, StandardNormal};

use super::env::Env;
use super::error::{ErrorKind, SimError};
use super::handle::{Handle, Key, handle};
use super::node::Role;
use super::shared::Shared;
#[cfg(feature = "distributions")]
use crate::input::Dist;
use crate::input::RateTable;
use crate::random::{DefaultRng, Origin, Sampler, pick, standard_exponential};

#[derive(Clone)]
pub(super) struct Streams {
    origin: Origin,
    default: DefaultRng,
    /// Forks share the table until one of them adds a name.
    named: Arc<BTreeMap<String, Named>>,
    /// How many forks with fresh streams have been made from this origin.
    children: u64,
}

#[derive(Clone, Copy)]
struct Named {
    key: Key,
    generator: TypeId,
    restart: fn(&mut Env, Key, DefaultRng),
}

/// The noun of the streams that the model has seeded itself.
const SELF_SEEDED: &str = "stream";

impl Streams {
    pub(super) fn new(seed: u64) -> Self {
        let origin = Origin::new(seed, 0);
        Self {
            origin,
            default: origin.generator(iter::empty()),
            named: Arc::default(),
            children: 0,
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
    pub fn with_seed(self, seed: u64) -> Self {
        let replication = self.replication();
        self.restart_streams(Origin::new(seed, replication))
    }

    /// Restarts the default stream and every named one as those of another replication, with the
    /// same seed. A new `Env` is replication 0.
    #[must_use]
    pub fn with_replication(self, replication: u64) -> Self {
        let seed = self.seed();
        self.restart_streams(Origin::new(seed, replication))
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

    /// As [`fork`](Self::fork), with another future: the copy's default stream and named streams
    /// start afresh, under the handles that processes already have.
    ///
    /// They are independent of the original's, and of those of every other call. The original's
    /// streams are left alone, and the same calls give the same forks in every run of a program.
    ///
    /// ```
    /// use desim_runtime::prelude::*;
    ///
    /// let mut env = Env::new();
    /// let (mut first, mut second) = (env.fork_fresh()?, env.fork_fresh()?);
    /// assert_ne!(first.exp(1.0), second.exp(1.0));
    /// # Ok::<(), SimError>(())
    /// ```
    ///
    /// # Errors
    /// As [`fork`](Self::fork). Also a stream from [`stream_from`](Self::stream_from), which
    /// would repeat the original's.
    #[track_caller]
    pub fn fork_fresh(&mut self) -> Result<Self, SimError> {
        let fork = self.fork()?;
        let mut nodes = (0..).map_while(|id| Some((id, self.nodes.get(id)?)));
        if let Some((id, _)) =
            nodes.find(|(id, it)| it.role == Role::State && self.kind_name(*id) == SELF_SEEDED)
        {
            let message = format!(
                "cannot start {} afresh, since the model has seeded it; make it with `stream_of`",
                self.describe(id)
            );
            return Err(self.error(ErrorKind::Unforkable, message));
        }
        self.streams.children += 1;
        Ok(fork.restart_streams(self.streams.origin.child(self.streams.children)))
    }

    fn restart_streams(mut self, origin: Origin) -> Self {
        for (name, stream) in &*Arc::clone(&self.streams.named) {
            (stream.restart)(&mut self, stream.key, named_generator(origin, name));
        }
        self.streams.default = origin.generator(iter::empty());
        (self.streams.origin, self.streams.children) = (origin, 0);
        self
    }

    /// The stream of this name. It depends only on the seed, the replication and the name.
    #[track_caller]
    pub fn stream(&mut self, name: &str) -> Stream {
        self.stream_of(name)
    }

    /// As [`stream`](Self::stream), with another kind of generator.
    #[track_caller]
    pub fn stream_of<R>(&mut self, name: &str) -> Stream<R>
    where
        R: Rng + SeedableRng + Clone + Send + 'static,
    {
        if let Some(known) = self.streams.named.get(name) {
            self.require(known.generator == TypeId::of::<R>(), || {
                format!("the stream `{name}` has been made with another kind of generator")
            });
            return Stream(Shared(known.key, PhantomData));
        }
        let rng = seeded::<R>(named_generator(self.streams.origin, name));
        let stream = Stream(self.share::<R, (Named, R)>("named stream", rng, Some(R::clone)));
        // Unlike `keep`, a pin cannot be discarded.
        self.pin(stream);
        stream.named(self, name).discard(self);
        let named = Named {
            key: stream.key(),
            generator: TypeId::of::<R>(),
            restart: |env, key, source| env[Shared::<R>(key, PhantomData)] = seeded(source),
        };
        Arc::make_mut(&mut self.streams.named).insert(name.to_owned(), named);
        stream
    }

    /// A stream that draws from a generator that the model has seeded itself.
    #[track_caller]
    pub fn stream_from<R: Rng + Clone + Send + 'static>(&mut self, rng: R) -> Stream<R> {
        Stream(self.share::<R, Stream<R>>(SELF_SEEDED, rng, Some(R::clone)))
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

/// `source` itself if that is an `R`, and otherwise one that it has seeded.
fn seeded<R: SeedableRng + Clone + 'static>(mut source: DefaultRng) -> R {
    let same = (&source as &dyn Any).downcast_ref().cloned();
    same.unwrap_or_else(|| R::from_rng(&mut source))
}

impl<R: 'static> Stream<R> {
    /// This stream's generator, for anything in `rand` that takes one.
    #[inline]
    #[track_caller]
    pub fn rng(self, env: &mut Env) -> &mut R {
        &mut env[self.0]
    }

    /// A copy of its generator. What is drawn from that leaves the stream where it is.
    #[must_use]
    #[track_caller]
    pub fn peek(self, env: &Env) -> R
    where
        R: Clone,
    {
        env[self.0].clone()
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
        pub fn normal($($receiver)*, mean: f64, sd: f64) -> f64 {
            $env.require(mean.is_finite() && sd.is_finite() && sd >= 0.0, || {
                format!("a normal cannot have the mean {mean} and the sd {sd}")
            });
            mean + sd * $rng.sample::<f64, _>(StandardNormal)
        }

        /// Draws from the lognormal whose values (not their logarithms) have this mean and
        /// deviation.
        #[cfg(feature = "distributions")]
        #[inline]
        #[track_caller]
        pub fn lognormal($($receiver)*, mean: f64, sd: f64) -> f64 {
            let drawn = Dist::lognormal(mean, sd).draw($rng);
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

        /// Draws the time from now to the next Poisson arrival, for a [`timeout`](crate::timeout).
        /// It is infinite if no more will come.
        #[inline]
        #[track_caller]
        pub fn time_to_arrival($($receiver)*, rates: &RateTable) -> f64 {
            let (now, expected) = ($env.now(), $rng.sample(Exp1));
            let gap = rates.advance(now, expected) - now;
            if gap == 0.0 {
                $env.mind_rounding(expected / rates.rate_at(now));
            }
            gap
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
