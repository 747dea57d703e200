//! Descriptions that cannot work, from the builder.

use desim_runtime::factory::{Drain, Equipment, Job, Plant, Source, State, Step};
use desim_runtime::prelude::*;

use super::{job, station, work};

fn plant() -> Plant {
    station(|it| it)
}

fn with_step(step: Step) -> Plant {
    plant()
        .equipment(Equipment::new("X"))
        .job(Job::new("a").steps([step, work(1.0)]))
}

/// The fault must be written within three lines of the call.
#[track_caller]
fn refused(plant: &Plant, words: &str) {
    let mut env = Env::new();
    let error = plant.build(&mut env).unwrap_err();
    assert!(error.to_string().contains(words), "{error}");
    let line = u64::from(std::panic::Location::caller().line());
    assert!(
        error.path().unwrap().ends_with("refusals.rs") && error.line().unwrap().abs_diff(line) <= 3,
        "{error}"
    );
    assert!(env.peek().is_none() && env.figures().measures.is_empty());
}

#[test]
fn a_refusal_has_the_line_of_the_very_call() {
    let step = work(1.0);
    let (step, line) = (step.pinned_to("X"), line!());
    let error = with_step(step).build(&mut Env::new()).unwrap_err();
    let message = "the step `work` of the job `a` is pinned to `X`, which does not serve `work`";
    assert_eq!(
        error.to_string(),
        format!("{}, line {line}: {message}", file!())
    );
}

#[test]
fn unknown_names() {
    refused(
        &with_step(Step::new("wrok")),
        "unknown operation `wrok`; the plant has `work`",
    );
    refused(
        &with_step(work(1.0).pinned_to("Y")),
        "unknown equipment `Y`",
    );
    refused(
        &plant().operation("b", ["Y"]),
        "`b` names the unknown equipment `Y`",
    );
    refused(&plant().job(Job::new("a").route("r")), "unknown route `r`");
    refused(&plant().job(job("a", 1.0).enter_at("s")), "enters at `s`");
    refused(
        &plant().move_time_between("work", "b", 1.0),
        "operation `b`",
    );
    refused(&station(|it| it.reserved_for("z")), "unknown job `z`");
    for name in ["s#0", "s#01", "s#3"] {
        let source = Source::new(job("s", 1.0), 1.0).limit(2);
        let plant = station(|it| it.reserved_for(name)).source(source);
        refused(&plant, "reserved for the unknown job");
    }
    refused(
        &with_step(work(1.0).queue_limit("b", 1.0)),
        "not a later step",
    );
}

#[test]
fn doubled_names() {
    refused(&plant().equipment(Equipment::new("M")), "`M` is used twice");
    refused(&plant().operation("work", ["M"]), "`work` is used twice");
    refused(&plant().operation("b", ["M", "M"]), "lists `M` twice");
    let one = plant().job(job("a", 1.0));
    refused(&one.job(Job::new("a")), "job name `a` is used twice");
    let fed = plant().source(Source::new(job("a", 1.0), 1.0));
    refused(&fed.job(Job::new("a#2")), "a name that a source gives");
    refused(&plant().equipment(Equipment::new("wip")), "measure `wip`");
}

#[test]
fn missing_parts() {
    refused(&Plant::new(), "no operations");
    refused(&plant().operation("b", [""; 0]), "`b` has no equipment");
    refused(&plant().job(Job::new("a")), "no route and no steps");
    refused(&plant().job(Job::new(" ")), "needs a name");
    refused(&with_step(Step::new("work")), "has no time");
    refused(&station(|it| it.channels(0)), "no channels");
    refused(&station(|it| it.pipelined(1.0)), "say with `ports`");
}

#[test]
fn empty_windows() {
    refused(&with_step(work(1.0).move_in(5.0..=4.0)), "empty move-in");
    refused(&with_step(work(1.0).move_out(f64::NAN..)), "empty move-out");
    let step = work(1.0).move_in(5.0..);
    refused(&with_step(step.move_out(..=4.0)), "must move out by 4");
    let step = work(1.0).min_wait("work", 5.0);
    refused(&with_step(step.queue_limit("work", 4.0)), "empty window");
}

#[test]
fn impossible_numbers() {
    let normal = Dist::normal(5.0, 1.0).unwrap();
    refused(&with_step(work(1.0).time(normal)), "can be negative");
    refused(&plant().move_time(f64::NAN), "the move time must be finite");
    refused(&plant().job(job("a", 1.0).quantity(0)), "a quantity of 1");
    refused(&station(|it| it.batch(2, 1.0).ports(3)), "a batch of 2");
    refused(&station(|it| it.batch(usize::MAX, 1.0)), "1000000 channels");
    refused(&plant().source(Source::new(job("a", 1.0), 0.0)), "a limit");
    let times = DownTimes::listed([(0.0, 1.0)]).unwrap();
    refused(
        &station(|it| it.down(State::Standby, times)),
        "cannot be down",
    );
    refused(&plant().dates("1/2/2024", 1.0), "is not a date");
    let drain = Drain {
        from: 0.0,
        every: 0.0,
        max_queue_time: 0.0,
        deadline: 1.0,
    };
    refused(&plant().drain(drain), "cannot check every 0");
}
