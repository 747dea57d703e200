//! Seeds, streams and distributions. Tolerances are four standard errors.

use std::collections::HashSet;

use desim_runtime::DefaultRng;
use desim_runtime::prelude::*;
use desim_runtime::rand::seq::SliceRandom;
use desim_runtime::rand::{Rng, SeedableRng};
use desim_runtime::rand_distr::{Gamma, LogNormal, Poisson, Triangular, Weibull};

const DRAWS: u32 = 40_000;

#[track_caller]
pub fn assert_moments(mean: f64, variance: f64, mut draw: impl FnMut(&mut Env) -> f64) {
    let (mut env, n) = (Env::new(), f64::from(DRAWS));
    let deviations: Vec<_> = (0..DRAWS).map(|_| draw(&mut env) - mean).collect();
    let moment = |k| deviations.iter().map(|it| it.powi(k)).sum::<f64>() / n;
    assert!(moment(1).abs() < 4.0 * (variance / n).sqrt(), "the mean");
    let error = ((moment(4) - moment(2).powi(2)) / n).sqrt();
    assert!((moment(2) - variance).abs() < 4.0 * error, "the variance");
}

#[test]
fn draws_have_the_moments_of_their_distributions() {
    assert_moments(3.0, 9.0, |env| env.exp(3.0));
    assert_moments(-2.0, 0.25, |env| env.normal(-2.0, 0.5));
    assert_moments(4.0, 3.0, |env| env.uniform(1.0..7.0));
    assert_moments(3.5, 35.0 / 12.0, |env| env.uniform(1..=6).into());
    assert_moments(0.2, 0.16, |env| env.chance(0.2).into());
    assert_moments(3.0, 14.0 / 3.0, |env| env.choose(&[1.0, 2.0, 6.0]));
    assert_moments(3.0, 4.5, |env| env.sample(Gamma::new(2.0, 1.5)));
    assert_moments(4.0, 4.0, |env| env.sample(Poisson::new(4.0)));
    assert_moments(5.0, 4.0, |env| env.lognormal(5.0, 2.0));
    assert_moments(3.0, 57.0 / 18.0, |env| env.triangular(0.0, 1.0, 8.0));
    let weighted = [(9.0, 0.0), (0.0, 1.0), (4.0, 3.0), (9.0, 0.0)];
    assert_moments(3.0, 3.0, |env| env.choose_weighted(&weighted));
    let triangle = Triangular::new(0.0, 6.0, 3.0).unwrap();
    assert_moments(3.0, 1.5, |env| env.sample(triangle));
    assert_moments(3.0, 9.0, |env| env.stream("named").exp(env, 3.0));
}

/// Guards against a change in a dependency, which would change every model's results.
#[test]
fn samples_are_pinned() {
    let mut env = Env::new();
    let stream = env.stream("service");
    let words = [env.rng().next_u64(), stream.rng(&mut env).next_u64()];
    assert_eq!(words, [0x84f0_9bf3_07c1_073a, 0xb7c2_f935_5db1_1703]);
    let mut later = Env::new().with_seed(1).with_replication(2);
    assert_eq!(
        later.stream("service").rng(&mut later).next_u64(),
        0x6f0a_0a7f_a480_dbf6
    );
    let samples = [
        env.exp(1.0),
        env.normal(0.0, 1.0),
        env.uniform(0.0..1.0),
        env.uniform(1..=1000).into(),
        env.sample(Gamma::new(2.0, 1.5)),
        env.sample(LogNormal::new(0.0, 1.0)),
        env.sample(Weibull::new(1.0, 2.0)),
    ];
    let pinned = [
        2.991_495_699_260_57,
        0.915_613_837_569_099,
        0.913_477_437_713_496,
        678.0,
        8.348_169_290_712_947,
        0.670_774_432_559_113,
        0.411_456_802_486_709,
    ];
    // The last bit of `ln` and `exp` may differ between platforms.
    let is_close = |(a, b): (&f64, f64)| (a - b).abs() < 1e-12;
    assert!(samples.iter().zip(pinned).all(is_close), "{samples:?}");
}

fn hundred(env: &mut Env, name: Option<&str>) -> Vec<u64> {
    let mut draw = || match name {
        Some(name) => env.stream(name).uniform(env, 0..=u64::MAX),
        None => env.uniform(0..=u64::MAX),
    };
    (0..100).map(|_| draw()).collect()
}

#[test]
fn each_seed_and_name_has_a_sequence_of_its_own_that_repeats() {
    let mut seen = HashSet::new();
    for seed in [0, 1] {
        for name in [None, Some(""), Some("arrivals"), Some("service")] {
            let draws = hundred(&mut Env::new().with_seed(seed), name);
            assert_eq!(draws, hundred(&mut Env::new().with_seed(seed), name));
            seen.extend(draws);
        }
    }
    assert_eq!(seen.len(), 800);
    let unseeded = hundred(&mut Env::new(), None);
    assert_eq!(unseeded, hundred(&mut Env::new().with_seed(0), None));
}

#[test]
fn each_replication_has_sequences_of_its_own_that_repeat() {
    let draws = |seed, replication, name| {
        let mut env = Env::new().with_seed(seed).with_replication(replication);
        hundred(&mut env, name)
    };
    let mut seen = HashSet::new();
    // Seeds 1 and 2 show that a seed and a replication cannot stand in for each other.
    for (seed, replication) in [(0, 0), (0, 1), (1, 0), (1, 1), (1, 2), (2, 1)] {
        for name in [None, Some("arrivals"), Some("service")] {
            let first = draws(seed, replication, name);
            assert_eq!(first, draws(seed, replication, name));
            seen.extend(first);
        }
    }
    assert_eq!(seen.len(), 1800);
}

#[test]
fn neighbouring_replications_and_names_are_uncorrelated() {
    let first_draw = |replication, name| {
        let mut env = Env::new().with_replication(replication);
        env.stream(name).normal(&mut env, 0.0, 1.0)
    };
    for (step, name) in [(1, "a"), (2, "a"), (0, "b"), (1, "b")] {
        let mut replications = 0..;
        // The product of two independent standard normals.
        assert_moments(0.0, 1.0, |_| {
            let replication = replications.next().unwrap();
            first_draw(replication, "a") * first_draw(replication + step, name)
        });
    }
}

#[test]
fn a_fork_can_become_another_replication() {
    let mut env = Env::new().with_replication(3).with_seed(9);
    hundred(&mut env, Some("service"));
    let mut fork = env.fork().unwrap().with_replication(4);
    assert_eq!(
        (env.replication(), fork.seed(), fork.replication()),
        (3, 9, 4)
    );
    let mut fresh = Env::new().with_seed(9).with_replication(4);
    for name in [None, Some("service")] {
        assert_eq!(hundred(&mut fork, name), hundred(&mut fresh, name));
    }
}

#[test]
fn a_stream_is_not_moved_by_any_other() {
    let mut busy = Env::new();
    hundred(&mut busy, None);
    hundred(&mut busy, Some("arrivals"));
    let alone = hundred(&mut Env::new(), Some("service"));
    assert_eq!(hundred(&mut busy, Some("service")), alone);
}

#[test]
fn a_named_stream_outlives_the_process_that_first_asked_for_it() {
    #[process]
    fn drawer(env: &mut Env) -> u64 {
        let stream = env.stream("service");
        let value = stream.uniform(env, 0..=u64::MAX);
        stream.discard(env);
        value
    }

    let mut env = Env::new();
    let drawers = [(); 100].map(|()| env.process(drawer()));
    let draws = drawers.map(|it| env.run_until(it).unwrap());
    assert_eq!(draws[..], hundred(&mut Env::new(), Some("service")));
}

#[test]
fn a_fork_repeats_the_original_until_it_is_given_a_new_seed() {
    let mut env = Env::new();
    hundred(&mut env, Some("service"));
    let (mut same, mut other) = (env.fork().unwrap(), env.fork().unwrap().with_seed(5));
    for name in [None, Some("service")] {
        assert_eq!(hundred(&mut same, name), hundred(&mut env, name));
        let fresh = hundred(&mut Env::new().with_seed(5), name);
        assert_eq!(hundred(&mut other, name), fresh);
    }
}

#[test]
fn a_model_can_bring_its_own_generator() {
    let mut reference = DefaultRng::seed_from_u64(99);
    let mut env = Env::new();
    let own = env.stream_from(reference.clone());
    let [mut ours, mut theirs] = [[1, 2, 3, 4, 5, 6, 7, 8]; 2];
    ours.shuffle(own.rng(&mut env));
    theirs.shuffle(&mut reference);
    assert_eq!(ours, theirs);
    let word = own.uniform(&mut env.fork().unwrap(), 0..=u64::MAX);
    assert_eq!(word, reference.next_u64());
}
