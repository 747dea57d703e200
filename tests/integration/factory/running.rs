//! Releasing, stopping, randomness and memory.

use desim_runtime::factory::{Drain, Equipment, Fate, Job, Plant, Rule, Source, State, Step};
use desim_runtime::prelude::*;

use super::{Run, build, job, run, station, work};

#[test]
fn a_source_numbers_its_jobs_and_ends_at_its_limit_or_time() {
    let source = Source::new(job("a", 1.0).release_at(5.0), 10.0);
    let expected = [("a#1", 6.0), ("a#2", 16.0)];
    assert_eq!(
        run(station(|it| it).source(source.clone().limit(2))).endings(),
        expected
    );
    let run = run(station(|it| it).source(source.until(25.0).due_after(0.25)));
    assert_eq!(run.endings(), expected);
    assert_eq!(run.env.figures()["tardiness"], Some(0.75));
}

#[test]
fn rounding_gives_a_source_no_job_at_its_end() {
    for (every, until, jobs) in [
        (0.1, 1.0, 10),
        (0.3, 0.9, 3),
        (0.1, 1.01, 11),
        (5.0, 0.0, 0),
    ] {
        let run = run(station(|it| it).source(Source::new(job("a", 0.0), every).until(until)));
        assert_eq!(run.factory.counts(&run.env).released, jobs);
    }
}

#[test]
fn a_model_releases_jobs_or_loads_them_past_the_queue() {
    let mut run = build(
        station(|it| it)
            .job_selector(|_, _, _| None)
            .job(job("a", 10.0)),
    );
    let (factory, machine) = (run.factory, run.factory.machine(&run.env, "M"));
    factory.release(&mut run.env, &job("b", 1.0)).unwrap();
    run.env.run_until(5.0).unwrap();
    let refusal = machine.load(&mut run.env, &job("c", 1.0)).unwrap_err();
    assert!(
        refusal
            .to_string()
            .contains("cannot load `c` on `M`, which is full")
    );
    let refusal = factory.release(&mut run.env, &job("b", 1.0)).unwrap_err();
    assert!(refusal.to_string().contains("`b` is in progress already"));
    run.env.run_until(20.0).unwrap();
    machine.load(&mut run.env, &job("c", 1.0)).unwrap();
    run.env.run().unwrap();
    assert_eq!(run.endings(), [("a", 10.0), ("c", 21.0)]);
    assert_eq!(
        (
            factory.counts(&run.env).released,
            factory.queue_len(&run.env, "work")
        ),
        (3, 1)
    );
}

#[test]
fn a_policy_can_release_the_next_job() {
    let plant = station(|it| it).job(job("a", 2.0)).rerouting(|env, lot| {
        if env.now() < 5.0 {
            let name = format!("after {}", env.now());
            lot.factory().release(env, &job(&name, 2.0)).unwrap();
        }
    });
    assert_eq!(
        run(plant).endings(),
        [("a", 2.0), ("after 2", 4.0), ("after 4", 6.0)]
    );
}

#[test]
fn a_plant_is_not_empty_while_a_job_travels_or_is_planned() {
    let nightly = DownTimes::listed([(900.0, 901.0)])
        .unwrap()
        .repeating(1000.0)
        .unwrap();
    let plant = station(|it| it.down(State::NonScheduled, nightly)).move_time(50.0);
    let plant = plant.job(Job::new("a").steps([work(1.0), work(1.0)]));
    assert!(plant.is_endless() && !plant.clone().stop_when_empty(0.0).is_endless());
    assert_eq!(run(plant.clone().stop_when_empty(0.0)).env.now(), 52.0);
    assert_eq!(run(plant.clone().stop_when_empty(20.0)).env.now(), 60.0);
    assert_eq!(
        run(plant
            .job(job("b", 1.0).release_at(95.0))
            .stop_when_empty(20.0))
        .env
        .now(),
        100.0
    );
}

/// Gives the time at which the run stops, and the jobs left, for equipment that is down from 10 to
/// 20 of every 100, beside some that is down for the rest.
fn nightly(
    equipment: impl FnOnce(Equipment) -> Equipment,
    meddle: impl FnOnce(&mut Run),
) -> (f64, u64) {
    let daily = |window| {
        DownTimes::listed([window])
            .unwrap()
            .repeating(100.0)
            .unwrap()
    };
    let plant = station(|it| equipment(it).down(State::NonScheduled, daily((10.0, 20.0))))
        .equipment(Equipment::new("X").down(State::NonScheduled, daily((20.0, 110.0))))
        .job(job("a", 150.0))
        .job(job("b", 1.0).release_at(15.0));
    let mut run = build(plant.stop_when_empty(0.0));
    meddle(&mut run);
    run.env.run_until(5_000.0).unwrap();
    (run.env.now(), run.factory.counts(&run.env).in_progress)
}

#[test]
fn down_times_do_not_keep_a_stuck_plant_running() {
    let for_good = DownTimes::listed([(5.0, f64::INFINITY)]).unwrap();
    let ends = [
        nightly(Equipment::disabled, |_| {}),
        nightly(|it| it.down(State::UnscheduledDown, for_good), |_| {}),
        nightly(|it| it.batch(3, f64::INFINITY), |_| {}),
        nightly(|it| it.job_selector(|_, _, _| None), |_| {}),
    ];
    assert_eq!(ends, [(15.0, 2), (15.0, 2), (20.0, 2), (170.0, 1)]);
}

#[test]
fn a_plant_is_not_stuck_while_a_down_time_or_the_model_may_free_its_jobs() {
    let enable_at_450 = |run: &mut Run| {
        let machine = run.factory.machine(&run.env, "M");
        (run.env).call_after(450.0, move |env| machine.set_enabled(env, true));
    };
    let ends = [
        nightly(|it| it, |_| {}),
        nightly(|it| it.batch(2, f64::INFINITY), |_| {}),
        nightly(|it| it.batch(3, 15.0).reserved_for("a"), |_| {}),
        nightly(Equipment::disabled, enable_at_450),
    ];
    assert_eq!(ends, [(171.0, 0), (180.0, 0), (180.0, 0), (621.0, 0)]);
}

#[test]
fn a_drain_forces_jobs_on_until_all_are_done_or_the_deadline() {
    let plant = station(|it| it)
        .equipment(Equipment::new("X").disabled())
        .operation("stuck", ["X"]);
    let stuck = Step::new("stuck").time(1.0);
    let plant = plant.job(Job::new("a").steps([stuck.clone(), work(4.0), stuck]));
    let drain = Drain {
        from: 0.0,
        every: 10.0,
        max_queue_time: 20.0,
        deadline: 500.0,
    };
    let drained = run(plant.clone().drain(drain));
    assert_eq!(drained.steps("a"), [("M", [30.0, 30.0, 30.0, 34.0, 34.0])]);
    assert_eq!(
        (drained.end("a"), drained.env.now()),
        ((Fate::Done, 60.0), 60.0)
    );
    assert_eq!(drained.env.figures()["jobs_forced_on"], Some(2.0));
    let cut_short = run(plant.drain(Drain {
        deadline: 45.0,
        ..drain
    }));
    assert_eq!(
        (
            cut_short.env.now(),
            cut_short.factory.counts(&cut_short.env).in_progress
        ),
        (45.0, 1)
    );
}

fn queue(service: f64) -> Plant {
    let job = Job::new("a").steps([Step::new("work").time(Dist::exp(service).unwrap())]);
    station(|it| it).source(Source::new(job, Dist::exp(1.0).unwrap()))
}

#[test]
fn a_job_has_the_same_times_under_every_rule_and_others_in_another_replication() {
    let times = |run: &Run| -> Vec<_> {
        let steps = (1..=50).map(|it| run.steps(&format!("a#{it}"))[0].1);
        steps
            .map(|it| format!("{} {:.9}", it[0], it[3] - it[2]))
            .collect()
    };
    let [fifo, shortest] =
        [Rule::Fifo, Rule::ShortestTime].map(|it| run(queue(0.8).rule(it).stop_at(300.0)));
    assert_ne!(fifo.order(), shortest.order());
    assert_eq!(times(&fifo), times(&shortest));

    let job = Job::new("a").steps([Step::new("work").time(Dist::exp(1.0).unwrap())]);
    let mut first = build(station(|it| it).job(job));
    let mut second = first.env.fork().unwrap().with_replication(1);
    first.env.run().unwrap();
    second.run().unwrap();
    assert_ne!(first.env.now(), second.now());
}

#[test]
fn a_study_of_one_machine_finds_the_figures_of_its_queue() {
    #[derive(Parameters)]
    struct Shop {
        #[param(default = 0.5)]
        service: f64,
    }

    let study = Study::new(|env: &mut Env, shop: &Shop| queue(shop.service).build(env).map(drop));
    let results = study
        .warm_up(50.0)
        .run_length(1_000.0)
        .replications(10)
        .run()
        .unwrap();
    // M/M/1 at a load of 0.5. Each tolerance is about four standard errors.
    let exact = [
        ("throughput", 1.0, 0.04),
        ("flow_time", 1.0, 0.12),
        ("wip", 1.0, 0.14),
        ("M_utilisation", 0.5, 0.03),
    ];
    for (name, value, tolerance) in exact {
        let mean = results
            .scenario("base")
            .unwrap()
            .measure(name)
            .unwrap()
            .summary
            .mean
            .unwrap();
        assert!((mean - value).abs() < tolerance, "{name} is {mean}");
    }
}

#[test]
fn a_warm_factory_allocates_nothing() {
    let service = DownTimes::listed([(3.0, 4.5)])
        .unwrap()
        .repeating(20.0)
        .unwrap();
    let wear = DownTimes::random(Dist::constant(7.0), Dist::constant(0.125)).by_busy_time();
    let steps = [
        work(1.0).min_wait("bake", 0.5),
        Step::new("bake").time(2.0),
        work(0.5).pinned_to("M"),
    ];
    let plant = station(|it| {
        it.pipelined(0.25)
            .ports(2)
            .batch_size(1)
            .rule(Rule::ShortestTime)
    })
    .equipment(
        Equipment::new("O")
            .batch(2, 2.5)
            .down(State::UnscheduledDown, wear)
            .down(State::ScheduledDown, service),
    )
    .operation("bake", ["O"])
    .job_selector(|_, _, offer| offer.first().copied())
    .equipment_selector(|_, _, offer| offer.reverse())
    .source(Source::new(Job::new("a").quantity(2).steps(steps), 2.0));
    let mut env = Env::new();
    let factory = plant.build(&mut env).unwrap();
    env.run_until(1_500.0).unwrap();
    let used = allocation_counter::measure(|| env.run_until(4_000.0).unwrap());
    assert!(factory.counts(&env).done > 1_990);
    assert_eq!(used.count_total, 0);
}

#[test]
fn each_rule_can_be_a_parameter() {
    use desim_runtime::experiment::Value;

    for name in Rule::CHOICES {
        assert_eq!(Rule::parse(name).unwrap().show(), *name);
    }
    assert_eq!(Rule::parse("shortest_time"), Ok(Rule::ShortestTime));
}
