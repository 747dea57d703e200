//! Logs, measures, dates and charts.

use desim_runtime::factory::{Action, Equipment, Gantt, Job, Log, Logbook, Plant, Source, Step};
use desim_runtime::prelude::*;

use super::{SMALL_FACTORY, build, job, station};

#[test]
fn the_three_logs_follow_the_small_factory() {
    let mut run = build(Plant::read(SMALL_FACTORY).unwrap());
    let logbook = run.env.observe(Logbook::default());
    run.env.run().unwrap();
    let logbook = logbook.get(&run.env);

    let done = logbook
        .about(Log::Job, "J3")
        .find(|it| it.action == Action::MoveOut && it.time == 575.0);
    assert_eq!(
        done.unwrap().to_string(),
        "575 MOVE_OUT log=job job=J3 quantity=1 operation=bake equipment=O queued=115 travelled=10 processed=200"
    );
    let bake = logbook
        .about(Log::Operation, "bake")
        .map(|it| format!("{} {} {}", it.time, it.action, it.queue_jobs.unwrap()));
    assert_eq!(
        bake.collect::<Vec<_>>(),
        [
            "110 PUSHED 0",
            "115 PUSHED 0",
            "200 ENQUEUED 1",
            "315 PULLED 0"
        ]
    );
    let tester = logbook
        .about(Log::Equipment, "T")
        .take_while(|it| it.time < 500.0);
    assert_eq!(
        tester
            .map(|it| format!("{} {}", it.time, it.action))
            .collect::<Vec<_>>()
            .join(", "),
        "0 NOTHING_TO_PULL, 325 IDLE_END, 325 MOVE_IN, 325 PROCESS_START, 325 MOVE_IN, 325 FULL, \
         325 WAITING_FOR_CHANNEL, 395 PROCESS_END, 395 PROCESS_START, 395 MOVE_OUT, \
         395 NOTHING_TO_PULL, 475 PROCESS_END, 475 MOVE_OUT, 475 IDLE_START, 475 NOTHING_TO_PULL"
    );
}

#[test]
fn a_warm_up_resets_the_measures_and_not_the_counts() {
    let mut run = build(station(|it| it).source(Source::new(job("a", 1.0), 4.0)));
    run.env.run_until(6.0).unwrap();
    run.env.reset_statistics();
    run.env.run_until(14.0).unwrap();
    assert_eq!(
        (
            run.states("M")[..2].to_vec(),
            run.factory.counts(&run.env).done
        ),
        (vec![2.0, 6.0], 4)
    );
    let figures = run.env.figures();
    let headlines = figures.measures.iter().filter(|it| it.is_headline);
    assert_eq!(
        headlines
            .map(|it| (&*it.name, it.value.unwrap()))
            .collect::<Vec<_>>(),
        [
            ("flow_time", 1.0),
            ("wip", 0.25),
            ("jobs_done", 2.0),
            ("throughput", 0.25),
            ("jobs_held", 0.0),
            ("M_utilisation", 0.25)
        ]
    );
}

#[test]
fn named_plants_share_an_env() {
    let mut env = Env::new();
    for (name, time) in [("east", 1.0), ("west", 2.0)] {
        station(|it| it)
            .job(job("a", time))
            .named(name)
            .build(&mut env)
            .unwrap();
    }
    env.run().unwrap();
    let figures = env.figures();
    assert_eq!(
        (figures["east_M_utilisation"], figures["west_flow_time"]),
        (Some(0.5), Some(2.0))
    );
}

#[test]
fn times_are_told_as_dates() {
    let run = build(station(|it| it).dates("2024-02-28 23:00", 60.0));
    assert_eq!(
        run.factory.date(&run.env, 90.5).unwrap(),
        "2024-02-29 00:30:30"
    );
    assert_eq!(run.factory.date(&run.env, 1e300), None);
}

fn chart(plant: Plant, from: f64, to: f64) -> String {
    let mut run = build(plant);
    run.env.run_until(from).unwrap();
    let gantt = run.env.observe(Gantt::new(&run.env, run.factory));
    run.env.run_until(to).unwrap();
    gantt.get(&run.env).svg(&run.env)
}

#[test]
fn a_chart_puts_each_portion_at_its_times() {
    let plant = Plant::read(SMALL_FACTORY).unwrap();
    let whole = chart(plant.clone(), 0.0, 1000.0);
    // The axis starts at 150, with a pixel for each unit of time.
    let bar = whole
        .lines()
        .find(|it| it.contains("J3: bake, 375 to 575"))
        .unwrap();
    assert!(
        bar.contains(r#"x="525.0""#) && bar.contains(r#"width="200.0""#),
        "{bar}"
    );
    assert_eq!(whole.matches("<title>J").count(), 10);
    assert!(chart(plant, 400.0, 500.0).contains("J3: bake, 400 to 500"));
}

#[test]
fn a_chart_keeps_names_as_text_and_does_not_grow_with_the_jobs() {
    let name = "<script>\"&";
    let plant = Plant::new()
        .equipment(Equipment::new(name))
        .operation(name, [name]);
    let plant = plant.source(Source::new(
        Job::new(name).steps([Step::new(name).time(1.0)]),
        2.0,
    ));
    let few = chart(plant.clone(), 0.0, 3.0);
    assert!(few.contains("&#60;script&#62;&#34;&#38;#2") && !few.contains("<script"));
    let many = chart(plant, 0.0, 2_000.0);
    assert!(
        many.contains(r#"width="1000.0" height="20" style="fill-opacity:0.5""#)
            && many.len() < 10_000,
        "{many}"
    );
}
