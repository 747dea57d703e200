//! Distributions by mean and deviation, from data, and truncated. Expected values are from theory.

use std::f64::consts::PI;

use desim_runtime::prelude::*;
use desim_runtime::rand::Rng;
use desim_runtime::rand_distr::Distribution;

use crate::randomness::assert_moments;

type Checked = Result<(), InputError>;

#[track_caller]
fn assert_has(mean: f64, variance: f64, distribution: impl Distribution<f64>) {
    assert_moments(mean, variance, |env| env.sample(&distribution));
}

#[test]
fn the_mean_and_deviation_are_those_of_the_values() -> Checked {
    for family in [Dist::normal, Dist::lognormal, Dist::gamma, Dist::weibull] {
        for (mean, deviation) in [(5.0, 1.5), (2.0, 2.5), (300.0, 0.1)] {
            assert_has(mean, deviation * deviation, family(mean, deviation)?);
        }
        assert_eq!(Env::new().sample(family(4.0, 0.0)), 4.0);
    }
    assert_has(3.0, 9.0, Dist::exp(3.0)?);
    assert_has(6.0, 12.0, Dist::erlang(6.0, 3)?);
    Ok(())
}

#[test]
fn bounded_families_have_their_moments() -> Checked {
    assert_has(4.0, 3.0, Dist::uniform(1.0..7.0)?);
    assert_has(3.0, 57.0 / 18.0, Dist::triangular(0.0, 1.0, 8.0)?);
    assert_has(2.0, 2.0, Dist::triangular(0.0, 0.0, 6.0)?);
    assert_has(4.0, 3.0 * 8.0 / 7.0, Dist::pert(1.0, 2.75, 12.0)?);
    for point in [Dist::triangular(2.0, 2.0, 2.0), Dist::pert(2.0, 2.0, 2.0)] {
        assert_eq!(Env::new().sample(point), 2.0);
    }
    Ok(())
}

/// Kolmogorov's test at the 0.1% level, against the integral of a density that need not be scaled.
#[track_caller]
fn assert_density(whole: Result<Dist, InputError>, [low, high]: [f64; 2], density: fn(f64) -> f64) {
    let (truncated, mut env) = (whole.unwrap().truncated(low..high).unwrap(), Env::new());
    let mut draws: Vec<f64> = (0..4000).map(|_| env.sample(truncated)).collect();
    draws.sort_by(f64::total_cmp);
    assert!(draws.iter().all(|it| (low..high).contains(it)));
    let (mut from, mut total) = (low, 0.0);
    let mut integral_to = |to: f64| {
        total += (density(from) + 4.0 * density(from.midpoint(to)) + density(to)) * (to - from);
        from = to;
        total
    };
    let below: Vec<_> = draws.iter().map(|&draw| integral_to(draw)).collect();
    let (total, n) = (integral_to(high), draws.len() as f64);
    for (rank, below) in below.into_iter().enumerate() {
        assert!((below / total - rank as f64 / n).abs() < 1.95 / n.sqrt());
    }
}

#[test]
fn truncation_keeps_the_shape_in_wide_ranges_narrow_ones_and_far_tails() {
    for range in [[-1.0, 2.0], [2.0, 4.0], [20.0, 20.5], [-9.0, -8.0]] {
        assert_density(Dist::normal(0.0, 1.0), range, |x| (-x * x / 2.0).exp());
    }
    for range in [[0.5, 4.0], [0.01, 0.03], [60.0, 63.0]] {
        assert_density(Dist::exp(1.0), range, |x| (-x).exp());
        assert_density(Dist::erlang(3.0, 3), range, |x| x * x * (-x).exp());
        let (mean, deviation) = (0.5_f64.exp(), (2_f64.exp() - 1_f64.exp()).sqrt());
        let lognormal = |x: f64| (-x.ln().powi(2) / 2.0).exp() / x;
        assert_density(Dist::lognormal(mean, deviation), range, lognormal);
        let rayleigh = Dist::weibull(5.0 * PI.sqrt(), 5.0 * (4.0 - PI).sqrt());
        assert_density(rayleigh, range, |x| x * (-x * x / 100.0).exp());
    }
    for range in [[0.5, 3.0], [0.0, 0.1], [3.9, 4.0]] {
        assert_density(Dist::uniform(0.0..4.0), range, |_| 1.0);
        let triangle = |x: f64| x.min((4.0 - x) / 3.0);
        assert_density(Dist::triangular(0.0, 1.0, 4.0), range, triangle);
        assert_density(Dist::pert(0.0, 1.0, 4.0), range, |x| x * (4.0 - x).powi(3));
    }
}

#[test]
fn a_range_may_be_open_and_truncations_add_up() -> Checked {
    let half = Dist::normal(0.0, 1.0)?.truncated(0.0..)?;
    assert_has((2.0 / PI).sqrt(), 1.0 - 2.0 / PI, half);
    assert_has(52.0, 4.0, Dist::exp(2.0)?.truncated(50.0..)?);
    let twice = Dist::uniform(0.0..9.0)?
        .truncated(1.0..)?
        .truncated(..7.0)?;
    assert_has(4.0, 3.0, twice);
    Ok(())
}

#[test]
fn data_gives_its_own_moments() -> Checked {
    let observed = vec![6.0, 1.0, 2.0];
    assert_has(3.0, 14.0 / 3.0, Empirical::new(&observed)?);
    // Half is uniform on 1 to 2, and half on 2 to 6.
    let (mean, variance) = (2.75, (1.0 + 16.0) / 24.0 + 1.25 * 1.25);
    assert_has(mean, variance, Empirical::interpolated(observed)?);
    let bins = Empirical::histogram([(2.0..6.0, 7.0), (1.0..2.0, 7.0)])?;
    assert_has(mean, variance, &bins);
    assert_has(4.5, 0.75, bins.truncated(3.0..)?);
    let counts = Empirical::weighted([(4.0, 30.0), (9.0, 0.0), (0.0, 10.0), (20.0, 5.0)])?;
    assert_has(3.0, 3.0, counts.truncated(..20.0)?);
    assert_eq!(Env::new().sample(counts.truncated(20.0..)), 20.0);
    assert_eq!(Env::new().sample(Empirical::interpolated([7.0])), 7.0);
    Ok(())
}

#[test]
fn scenarios_stay_in_step_whatever_their_parameters() -> Checked {
    let next_word = |draw: &dyn Fn(&mut Env) -> f64| {
        let mut env = Env::new();
        (0..100).for_each(|_| _ = draw(&mut env));
        env.rng().next_u64()
    };
    let expected = next_word(&|env| env.rng().next_u64() as f64);
    let tail = Dist::normal(0.0, 1.0)?.truncated(2.0..)?;
    for dist in [Dist::constant(1.0)?, Dist::gamma(1.0, 3.0)?, tail] {
        assert_eq!(next_word(&|env| env.sample(dist)), expected);
    }
    let data = Empirical::interpolated([1.0, 2.0, 5.0])?;
    assert_eq!(next_word(&|env| env.sample(&data)), expected);
    for chance in [0.0, 0.5, 1.0] {
        assert_eq!(next_word(&|env| env.chance(chance).into()), expected);
    }
    Ok(())
}

#[test]
fn impossible_parameters_are_refused_with_their_values() -> Checked {
    let dists = [
        (Dist::constant(f64::NAN), "NaN"),
        (Dist::exp(-2.0), "the mean -2"),
        (Dist::normal(1.0, -3.0), "the sd -3"),
        (Dist::lognormal(0.0, 1.0), "the mean 0"),
        (Dist::gamma(1.0, f64::INFINITY), "the sd inf"),
        (Dist::weibull(f64::NAN, 1.0), "the mean NaN"),
        (Dist::erlang(1.0, 0), "0 stages"),
        (Dist::uniform(2.0..1.0), "from 2 to 1"),
        (Dist::triangular(1.0, 4.0, 2.0), "not 1, 4 and 2"),
        (Dist::triangular(0.0, 1.0, 1e200), "the width 1e200"),
        (Dist::pert(3.0, 2.0, 4.0), "not 3, 2 and 4"),
        (Dist::exp(1.0)?.truncated(..0.0), "from -inf to 0"),
        (Dist::normal(0.0, 1.0)?.truncated(99.0..), "from 99"),
        (Dist::constant(1.0)?.truncated(2.0..), "from 2"),
        (Dist::exp(1.0)?.truncated(f64::NAN..), "NaN"),
    ];
    let data = [
        (Empirical::new([0.0; 0]), "needs a value"),
        (Empirical::interpolated([1.0, f64::NAN]), "NaN"),
        (Empirical::weighted([(1.0, -1.0)]), "the weight -1"),
        (Empirical::histogram([(2.0..1.0, 1.0)]), "from 2 to 1"),
        (Empirical::new([1.0])?.truncated(2.0..), "from 2"),
    ];
    let dists = dists.map(|(made, words)| (made.unwrap_err(), words));
    let data = data.map(|(made, words)| (made.unwrap_err(), words));
    for (error, words) in dists.into_iter().chain(data) {
        assert!(error.to_string().contains(words), "{error}");
    }
    Ok(())
}

#[test]
fn a_bad_draw_ends_the_run_with_the_cause() {
    #[process]
    fn draw(env: &mut Env, weight: f64) {
        yield_!(timeout(env.choose_weighted(&[(1.0, weight)])));
        yield_!(timeout(env.lognormal(-1.0, 1.0)));
    }

    for (weight, words) in [(-1.0, "weight -1"), (0.0, "above 0"), (1.0, "the mean -1")] {
        let mut env = Env::new();
        env.process(draw(weight));
        let error = env.run().unwrap_err();
        assert_eq!(error.kind(), ErrorKind::BadArgument);
        assert!(error.to_string().contains(words), "{error}");
    }
}

#[test]
fn inputs_fork_with_their_process_and_drawing_allocates_nothing() -> Checked {
    #[process]
    fn source(env: &mut Env, rates: RateTable, data: Empirical, dist: Dist, total: Shared<f64>) {
        let stream = env.stream("source");
        loop {
            yield_!(timeout(stream.time_to_arrival(env, &rates)));
            env[total] += stream.sample(env, &data) + env.sample(dist) + env.lognormal(1.0, 1.0);
            env[total] += env
                .stream("kind")
                .choose_weighted(env, &[(1.0, 2.0), (2.0, 1.0)]);
        }
    }

    let rates = RateTable::per_period(5.0, [0.0, 20.0])?.repeating(10.0)?;
    let (data, tail) = (
        Empirical::new([1.0, 2.0])?,
        Dist::exp(1.0)?.truncated(4.0..)?,
    );
    let mut env = Env::new();
    let total = env.shared(0.0);
    env.process(source(rates, data, tail, total));
    env.run_until(17.0).unwrap();
    let mut fork = env.fork().unwrap();
    let used = allocation_counter::measure(|| env.run_until(500.0).unwrap());
    fork.run_until(500.0).unwrap();
    assert!(env[total] > 5000.0);
    assert_eq!((fork[total], used.count_total), (env[total], 0));
    Ok(())
}

#[test]
fn an_erlang_has_the_whole_stages_that_its_deviation_allows() -> Checked {
    assert_eq!(Dist::erlang_by_sd(6.0, 3.2)?, Dist::erlang(6.0, 3)?);
    for stages in 1..200 {
        let deviation = 7.3 / f64::from(stages).sqrt();
        assert_eq!(
            Dist::erlang_by_sd(7.3, deviation)?,
            Dist::erlang(7.3, stages)?
        );
    }
    assert!(Dist::erlang_by_sd(6.0, 6.1).is_err());
    Ok(())
}

#[test]
fn a_hyperexponential_has_two_phases_of_equal_weight() -> Checked {
    assert_has(2.0, 9.0, Dist::hyperexponential(2.0, 3.0)?);
    // One draw in five has the mean 2.5, and the others 0.625.
    for range in [[0.0, 6.0], [40.0, 45.0]] {
        let density = |x: f64| 0.08 * (-0.4 * x).exp() + 1.28 * (-1.6 * x).exp();
        assert_density(
            Dist::hyperexponential(1.0, 2.125_f64.sqrt()),
            range,
            density,
        );
    }
    for deviation in [2.0, 1.0, f64::NAN, f64::INFINITY] {
        assert!(Dist::hyperexponential(2.0, deviation).is_err());
    }
    Ok(())
}

#[test]
fn a_gamma_with_hardly_any_spread_has_the_tail_of_a_normal() -> Checked {
    // Beyond three deviations, the mean of a normal is at 3.2831 of them, with a spread of 0.27.
    for sd in [1e-4, 1e-10] {
        let (tail, mut env) = (
            Dist::gamma(1.0, sd)?.truncated(1.0 + 3.0 * sd..)?,
            Env::new(),
        );
        let total: f64 = (0..2_000).map(|_| (env.sample(tail) - 1.0) / sd).sum();
        assert!((total / 2e3 - 3.2831).abs() < 0.025, "{total}");
    }
    Ok(())
}

#[test]
fn a_distribution_is_read_from_text() {
    let normal = Dist::normal(16.0, 8.0).unwrap();
    let forms = [
        (" 2.5 ", Dist::constant(2.5)),
        ("uniform(3, 7.5)", Dist::uniform(3.0..7.5)),
        ("uniform(3.0..7.5)", Dist::uniform(3.0..7.5)),
        ("Exp(3)", Dist::exp(3.0)),
        ("erlang(6, 3)", Dist::erlang(6.0, 3)),
        ("erlang_by_sd(6, 3.2)", Dist::erlang(6.0, 3)),
        ("HyperExponential(2, 3)", Dist::hyperexponential(2.0, 3.0)),
        ("pert (1,2, 1e1)", Dist::pert(1.0, 2.0, 10.0)),
        ("normal(16, 8).truncated(0..)", normal.truncated(0.0..)),
        (
            "normal(16, 8).truncated(0.5..=30.0)",
            normal.truncated(0.5..=30.0),
        ),
    ];
    for (text, dist) in forms {
        assert_eq!(text.parse::<Dist>().unwrap(), dist.unwrap());
    }
    let slips = [
        ("exp(1,5)", "is not a distribution"),
        ("exp(ten)", "\"ten\" is not a number"),
        ("exp(-1)", "cannot have the mean -1"),
        ("erlang(6, 2.5)", "2.5 stages"),
        ("exp(3) + 2", "not \"+ 2\""),
        ("exp(3).truncated(0...30)", "only a range such as"),
        ("exp(exp(3))", "is not a number"),
    ];
    for (text, words) in slips {
        let error = text.parse::<Dist>().unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}
