//! Non-stationary Poisson arrivals. Tolerances are about four standard errors.

use desim_runtime::prelude::*;

type Checked = Result<(), InputError>;

#[process]
fn source(env: &mut Env, rates: RateTable, times: Shared<Vec<f64>>) {
    let stream = env.stream("arrivals");
    loop {
        yield_!(timeout(stream.time_to_arrival(env, &rates)));
        env[times].push(env.now());
    }
}

fn arrivals(mut env: Env, rates: &RateTable, end: f64) -> Vec<f64> {
    let times = env.shared(Vec::new());
    env.process(source(rates.clone(), times));
    env.run_until(end).unwrap();
    env[times].clone()
}

#[test]
fn each_period_of_a_day_gets_a_poisson_count_of_its_own_rate() -> Checked {
    let day = RateTable::new([(0.0, 0.0), (8.0, 2.0), (12.0, 0.5)])?.repeating(24.0)?;
    let times = arrivals(Env::new(), &day, 240_000.0);
    let daily = |from: f64, to: f64| {
        let before = |time| times.partition_point(|&it| it < time) as f64;
        let days = (0..10_000).map(|day| 24.0 * f64::from(day));
        let counts: Vec<_> = days.map(|it| before(it + to) - before(it + from)).collect();
        let mean = counts.iter().sum::<f64>() / 1e4;
        let squares = counts.iter().map(|it| (it - mean).powi(2));
        (mean, squares.sum::<f64>() / 1e4)
    };
    assert_eq!(daily(0.0, 8.0), (0.0, 0.0));
    for (from, to, expected, tolerance) in [
        (8.0, 12.0, 8.0, 0.12),
        (12.0, 24.0, 6.0, 0.10),
        (8.0, 9.0, 2.0, 0.06),
    ] {
        let (mean, variance) = daily(from, to);
        assert!((mean - expected).abs() < tolerance, "{mean}");
        let error = ((expected + 2.0 * expected * expected) / 1e4).sqrt();
        assert!((variance - expected).abs() < 4.0 * error, "{variance}");
    }
    Ok(())
}

#[test]
fn a_gap_may_span_many_cycles_and_miss_no_short_peak() -> Checked {
    let rare = RateTable::new([(0.25, 1.0), (0.26, 0.0)])?.repeating(1.0)?;
    let times = arrivals(Env::new().starting_at(-5e5), &rare, 5e5);
    assert!((times.len() as f64 - 1e4).abs() < 400.0, "{}", times.len());
    let in_peak = |time: &f64| (0.25..0.26).contains(&time.rem_euclid(1.0));
    assert!(times.iter().all(in_peak));
    Ok(())
}

#[test]
fn a_table_that_does_not_repeat_ends_or_keeps_its_last_rate() -> Checked {
    let closing = RateTable::per_period(60.0, [0.0, 900.0])?;
    let times = arrivals(Env::new(), &closing, 1e9);
    assert!((times.len() as f64 - 900.0).abs() < 120.0);
    assert!(times.iter().all(|it| (60.0..120.0).contains(it)));

    let open = RateTable::new([(100.0, 3.0)])?;
    let times = arrivals(Env::new(), &open, 400.0);
    assert!((times.len() as f64 - 900.0).abs() < 120.0 && times[0] >= 100.0);

    let never = open.repeating(200.0)?.scaled(0.0)?;
    assert_eq!(Env::new().time_to_arrival(&never), f64::INFINITY);
    assert_eq!(never.expected(0.0, f64::INFINITY), 0.0);
    Ok(())
}

#[test]
fn a_table_gives_its_rates_and_their_integral() -> Checked {
    let once = RateTable::per_period(0.5, [1.0, 3.0])?.scaled(2.0)?;
    let again = once.clone().repeating(2.0)?;
    let times = [-1.5, 0.0, 0.5, 1.0, 2.0];
    assert_eq!(times.map(|it| once.rate_at(it)), [0.0, 4.0, 12.0, 0.0, 0.0]);
    assert_eq!(
        times.map(|it| again.rate_at(it)),
        [12.0, 4.0, 12.0, 0.0, 4.0]
    );
    assert_eq!(once.expected(0.25, f64::INFINITY), 7.0);
    assert_eq!(again.expected(-1.25, 4.25), 3.0 + 16.0 + 1.0);
    RateTable::per_period(0.1, [1.0; 3])?.repeating(0.3)?;
    Ok(())
}

#[test]
fn a_table_in_hours_keeps_its_day_in_a_model_in_minutes() -> Checked {
    let hours = RateTable::new([(8.0, 30.0), (12.0, 15.0)])?.repeating(24.0)?;
    let minutes = RateTable::new([(480.0, 0.5), (720.0, 0.25)])?.repeating(1440.0)?;
    assert_eq!(hours.time_unit(60.0)?, minutes);
    Ok(())
}

#[test]
fn main_can_return_a_refused_input_as_a_sim_error() {
    let main = || -> Result<RateTable, SimError> { Ok(RateTable::new([])?) };
    let (error, line) = (main().unwrap_err(), line!() - 1);
    let expected = format!("{}:{line}: a rate table needs at least one rate", file!());
    assert_eq!(error.to_string(), expected);
}

#[test]
fn an_impossible_table_is_refused() -> Checked {
    let table = RateTable::new([(0.0, 1.0), (30.0, 2.0)])?;
    for (made, words) in [
        (RateTable::new([]), "at least one"),
        (RateTable::per_period(1.0, [0.0; 0]), "at least one"),
        (RateTable::new([(8.0, -1.0)]), "from time 8 cannot be -1"),
        (RateTable::new([(f64::NAN, 1.0)]), "start at NaN"),
        (RateTable::new([(8.0, 1.0), (8.0, 2.0)]), "8 follows 8"),
        (RateTable::per_period(0.0, [1.0]), "the length 0"),
        (
            RateTable::per_period(60.0, [1.0, -3.0]),
            "60 cannot have -3",
        ),
        (table.clone().repeating(24.0), "at time 30"),
        (table.clone().repeating(0.0), "every 0"),
        (table.clone().repeating(1e-320), "every 1e-320"),
        (table.clone().repeating(1e300), "1e15 arrivals at most"),
        (RateTable::new([(-1e308, 9.0)]), "1e15 arrivals at most"),
        (table.scaled(-1.0), "by -1"),
    ] {
        let error = made.unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
    Ok(())
}

fn read(name: &str, text: &str) -> Result<RateTable, InputError> {
    let path = format!("{}/rates-{name}.csv", env!("CARGO_TARGET_TMPDIR"));
    std::fs::write(&path, text).unwrap();
    RateTable::read(path)
}

#[test]
fn a_table_is_read_from_a_file() -> Checked {
    let starts = read("starts", "Start;Rate\n8;2\n12;0,5\n")?;
    assert_eq!(starts, RateTable::new([(8.0, 2.0), (12.0, 0.5)])?);
    let ends = read("ends", "start,end,rate\n8,12,2\n12,13,1\n14,18,3\n")?;
    let steps = [
        (8.0, 2.0),
        (12.0, 1.0),
        (13.0, 0.0),
        (14.0, 3.0),
        (18.0, 0.0),
    ];
    assert_eq!(ends, RateTable::new(steps)?);
    for (row, words) in [
        ("12,13,-1", "at least 0"),
        ("7,8,1", "out of order"),
        ("11,13,1", "lasts until 12"),
        ("13,13,1", "`end` is 13"),
    ] {
        let error = read("bad", &format!("start,end,rate\n8,12,2\n{row}\n")).unwrap_err();
        assert_eq!(error.line(), Some(3));
        assert!(error.to_string().contains(words), "{error}");
    }
    Ok(())
}
