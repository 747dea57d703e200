//! Processor sharing.

use desim_runtime::prelude::*;
use desim_runtime::stats::Summary;

use crate::journal::{Journal, interrupt_after};

#[process]
fn job(env: &mut Env, cpu: Processor, arrival: f64, work: f64) -> f64 {
    yield_!(until(arrival));
    yield_!(cpu.work(work));
    env.now()
}

fn ends(env: &mut Env, cpu: Processor, jobs: &[(f64, f64)]) -> Vec<f64> {
    let start = |&(arrival, work)| env.process(job(cpu, arrival, work));
    let jobs: Vec<_> = jobs.iter().map(start).collect();
    jobs.iter().map(|&it| env.run_until(it).unwrap()).collect()
}

#[test]
fn two_jobs_split_the_rate() {
    let mut env = Env::new();
    let cpu = Processor::new(&mut env, 1.0).named(&mut env, "cpu");
    assert_eq!(ends(&mut env, cpu, &[(0.0, 4.0), (1.0, 1.0)]), [5.0, 3.0]);
    env.run_until(10.0).unwrap();
    let figures = env.figures();
    assert_eq!(figures["cpu_time"], Some(3.5));
    assert_eq!(figures["cpu_population"], Some(0.7));
    assert_eq!(figures["cpu_utilisation"], Some(0.5));
}

#[test]
fn a_job_uses_at_most_one_core() {
    let mut env = Env::new();
    let cpu = Processor::new(&mut env, 1.0).with_cores(&mut env, 2);
    let jobs = [(0.0, 6.0), (1.0, 2.0), (1.0, 2.0), (2.0, 0.0)];
    assert_eq!(ends(&mut env, cpu, &jobs), [7.0, 4.0, 4.0, 2.0]);
    assert_eq!(cpu.statistics(&env).utilisation, Some(10.0 / 14.0));
}

#[test]
fn work_pauses_at_rate_zero_which_offers_no_capacity() {
    let mut env = Env::new();
    let cpu = Processor::new(&mut env, 1.0);
    env.call_after(1.0, move |env| cpu.set_rate(env, -0.0));
    env.call_after(5.0, move |env| cpu.set_rate(env, 2.0));
    assert_eq!(ends(&mut env, cpu, &[(0.0, 2.0), (3.0, 2.0)]), [6.0, 6.5]);
    assert_eq!(cpu.statistics(&env).utilisation, Some(1.0));
}

#[test]
fn a_job_that_leaves_frees_its_share_and_knows_what_is_left() {
    #[process]
    fn fickle(env: &mut Env, log: Journal, cpu: Processor) {
        yield_!(cpu.work(10.0) | timeout(2.0));
        let left = cpu.take_back(env).unwrap();
        log.note(env, left);
        let interrupt = yield_!(cpu.work(left).interruptible()).unwrap_err();
        log.note(env, interrupt.remaining());
    }

    let (mut env, log) = Journal::start();
    let cpu = Processor::new(&mut env, 1.0);
    let fickle = env.process(fickle(log, cpu));
    interrupt_after(&mut env, 6.0, fickle);
    assert_eq!(ends(&mut env, cpu, &[(0.0, 5.0)]), [8.0]);
    assert_eq!(log.take(&mut env), "9@2 7@6");
    assert_eq!(cpu.statistics(&env).abandoned, 2);
}

#[test]
fn work_that_is_done_just_in_time_wins_its_race() {
    #[process]
    fn punctual(env: &mut Env, cpu: Processor) -> bool {
        yield_!(timeout(4.0) | cpu.work(2.0)).1.is_some()
    }

    let mut env = Env::new();
    let cpu = Processor::new(&mut env, 1.0);
    env.process(job(cpu, 0.0, f64::INFINITY));
    let punctual = env.process(punctual(cpu));
    assert!(env.run_until(punctual).unwrap());
    env.run().unwrap();
    assert_eq!((env.now(), cpu.count(&env)), (4.0, 1));
}

#[test]
fn impossible_work_and_rates_are_refused_by_name() {
    let refusal = |mistake: &dyn Fn(&mut Env, Processor)| {
        let mut env = Env::new();
        let cpu = Processor::new(&mut env, 1.0).named(&mut env, "cpu");
        mistake(&mut env, cpu);
        env.run().unwrap_err().to_string()
    };
    for bad in [-1.0, f64::NAN] {
        let error = refusal(&|env, cpu| _ = env.process(job(cpu, 0.0, bad)));
        assert!(
            error.contains(&format!("cpu cannot do {bad} of work")),
            "{error}"
        );
        assert!(error.contains("sharing.rs"), "{error}");
    }
    for bad in [-1.0, f64::NAN, f64::INFINITY] {
        let error = refusal(&|env, cpu| cpu.set_rate(env, bad));
        assert!(
            error.contains(&format!("cpu cannot have the rate {bad}")),
            "{error}"
        );
    }
    assert!(refusal(&|env, cpu| _ = cpu.with_cores(env, 0)).contains("cpu cannot have 0 cores"));
}

/// Keeps each job's remaining work, and charges every job at every step.
fn ends_by_bookkeeping(jobs: &[(f64, f64)], cores: f64) -> Vec<f64> {
    let (mut left, mut ends): (Vec<_>, _) = (jobs.iter().map(|it| it.1).collect(), vec![]);
    ends.resize(jobs.len(), f64::NAN);
    let mut now = 0.0;
    while ends.iter().any(|it| it.is_nan()) {
        let is_present = |&job: &usize| jobs[job].0 <= now && ends[job].is_nan();
        let present: Vec<_> = (0..jobs.len()).filter(is_present).collect();
        let speed = (cores / present.len() as f64).min(1.0);
        let arrivals = jobs.iter().map(|it| it.0).filter(|&it| it > now);
        let departures = present.iter().map(|&job| now + left[job] / speed);
        let next = arrivals.chain(departures).fold(f64::INFINITY, f64::min);
        for job in present {
            left[job] -= (next - now) * speed;
            if left[job] < 1e-11 {
                ends[job] = next;
            }
        }
        now = next;
    }
    ends
}

#[test]
fn random_jobs_end_as_they_do_when_each_is_charged_at_every_step() {
    for seed in 0..30 {
        let mut env = Env::new().with_seed(seed);
        let cores = env.uniform(1..=3);
        let cpu = Processor::new(&mut env, 1.0).with_cores(&mut env, cores);
        let random = |_| (env.uniform(0.0..30.0), env.exp(2.0));
        let jobs: Vec<_> = (0..40).map(random).collect();
        let expected = ends_by_bookkeeping(&jobs, cores as f64);
        for (end, expected) in ends(&mut env, cpu, &jobs).iter().zip(expected) {
            assert!(
                (end - expected).abs() < 1e-9,
                "seed {seed}: {end}, {expected}"
            );
        }
    }
}

/// In M/G/1-PS at load ρ the mean population is ρ / (1 - ρ), and a job of size x stays for
/// x / (1 - ρ) on average, whatever the distribution of the sizes. First come, first served would
/// give the short jobs here a mean time of 3.4, and not 1.
#[test]
fn a_job_stays_in_proportion_to_its_size() {
    #[process]
    fn timed(env: &mut Env, cpu: Processor, size: f64, times: Tally) {
        let came = env.now();
        yield_!(cpu.work(size));
        times.record(env, env.now() - came);
    }

    #[process]
    fn source(env: &mut Env, cpu: Processor) {
        let kinds = [
            ((0.5, env.tally("short")), 0.9),
            ((5.5, env.tally("long")), 0.1),
        ];
        loop {
            yield_!(timeout(env.exp(2.0)));
            let (size, times) = env.choose_weighted(&kinds);
            env.process(timed(cpu, size, times));
        }
    }

    let run = |replication| {
        let mut env = Env::new().with_replication(replication);
        let cpu = Processor::new(&mut env, 1.0).named(&mut env, "cpu");
        env.process(source(cpu));
        env.run_until(200.0).unwrap();
        env.reset_statistics();
        env.run_until(10_200.0).unwrap();
        env.figures()
    };
    let runs: Vec<_> = (0..20).map(run).collect();
    for (measure, exact) in [
        ("short", 1.0),
        ("long", 11.0),
        ("cpu_time", 2.0),
        ("cpu_population", 1.0),
        ("cpu_utilisation", 0.5),
    ] {
        let values: Summary = runs.iter().map(|it| it[measure].unwrap()).collect();
        let interval = values.interval(0.999).unwrap();
        assert!(
            (interval.low()..interval.high()).contains(&exact),
            "{measure}: {interval:?}"
        );
        assert!(
            interval.high() - interval.low() < 0.15 * exact,
            "{measure}: {interval:?}"
        );
    }
}
