//! The timeline. `tools/perfetto-check` loads one in Perfetto itself.

use std::collections::HashMap;
use std::time::Duration;

use desim_runtime::prelude::*;
use serde_json::Value;

use super::{Page, customer, queue};

/// A slice or an instant, with its times in seconds.
#[derive(Debug)]
struct Slice {
    group: String,
    tid: u64,
    depth: usize,
    name: String,
    times: (f64, f64),
    args: Value,
}

#[derive(Debug, Default)]
struct Trace {
    slices: Vec<Slice>,
    counters: Vec<(String, f64, f64)>,
}

impl Trace {
    /// Reads a trace by the rules of the format: each track has a name and belongs to one group,
    /// no time is negative, and an `E` ends the latest `B` of its track.
    fn read(text: &str) -> Self {
        let (mut trace, mut groups, mut owners) = (Self::default(), HashMap::new(), HashMap::new());
        let mut stacks = HashMap::<u64, Vec<usize>>::new();
        for event in serde_json::from_str::<Vec<Value>>(text).unwrap() {
            let [pid, tid] = ["pid", "tid"].map(|it| event[it].as_u64().unwrap());
            let (phase, args) = (event["ph"].as_str().unwrap(), &event["args"]);
            if phase == "M" {
                assert_eq!(owners.insert(tid, pid), None);
                if event["name"] == "process_name" {
                    groups.insert(pid, args["name"].as_str().unwrap().to_owned());
                }
                continue;
            }
            let (time, stack) = (
                event["ts"].as_f64().unwrap() / 1e6,
                stacks.entry(tid).or_default(),
            );
            assert!(time >= 0.0 && owners[&tid] == pid);
            match phase {
                "C" => {
                    let (name, value) = args.as_object().unwrap().iter().next().unwrap();
                    (trace.counters).push((name.clone(), time, value.as_f64().unwrap()));
                }
                "E" => {
                    let slice = &mut trace.slices[stack.pop().unwrap()];
                    slice.times.1 = time;
                    let added = args.as_object().unwrap().clone();
                    slice.args.as_object_mut().unwrap().extend(added);
                }
                _ => {
                    trace.slices.push(Slice {
                        group: groups[&pid].clone(),
                        tid,
                        depth: stack.len(),
                        name: event["name"].as_str().unwrap().to_owned(),
                        times: (time, time),
                        args: args.clone(),
                    });
                    stack.extend((phase == "B").then(|| trace.slices.len() - 1));
                }
            }
        }
        assert!(stacks.values().all(Vec::is_empty));
        trace
    }

    fn of(set_up: impl FnOnce(Timeline) -> Timeline, run: impl FnOnce(&mut Env)) -> Self {
        let (mut env, page) = (Env::new(), Page::default());
        env.observe(set_up(Timeline::to(page.clone())));
        run(&mut env);
        drop(env);
        Self::read(&page.text())
    }

    fn row(&self, group: &str, depth: usize) -> Vec<(&str, f64, f64)> {
        let slices = self.slices.iter();
        let slices = slices.filter(|it| it.group == group && it.depth == depth);
        slices
            .map(|it| (&*it.name, it.times.0, it.times.1))
            .collect()
    }

    fn counter(&self, name: &str) -> Vec<(f64, f64)> {
        let points = self.counters.iter().filter(|it| it.0 == name);
        points.map(|it| (it.1, it.2)).collect()
    }
}

fn run_queue(env: &mut Env) {
    queue(env);
    env.run().unwrap();
}

#[test]
fn processes_have_their_waits_under_them_and_a_resource_its_holders_and_queue() {
    let trace = Trace::of(|it| it, run_queue);
    let lives = [
        ("customer#0", 0.0, 2.0),
        ("customer#1", 0.0, 4.0),
        ("customer#2", 0.0, 6.0),
    ];
    assert_eq!(trace.row("customer", 0), lives);
    let waits = trace.row("customer", 1);
    assert!(waits.len() == 5 && waits.contains(&("waits for desk", 0.0, 4.0)));
    let holds = [
        ("customer#0", 0.0, 2.0),
        ("customer#1", 2.0, 4.0),
        ("customer#2", 4.0, 6.0),
    ];
    assert_eq!(trace.row("desk", 0), holds);
    let lengths = [(0.0, 0.0), (0.0, 1.0), (0.0, 2.0), (2.0, 1.0), (4.0, 0.0)];
    assert_eq!(trace.counter("queue"), lengths);
}

#[test]
fn a_window_cuts_the_slices_at_its_edges_and_starts_the_counters_where_they_stand() {
    let trace = Trace::of(|it| it.filter(Filter::new().during(3.0..5.0)), run_queue);
    assert_eq!(
        trace.row("desk", 0),
        [("customer#1", 3.0, 4.0), ("customer#2", 4.0, 5.0)]
    );
    assert_eq!(
        trace.row("customer", 0),
        [("customer#1", 3.0, 4.0), ("customer#2", 3.0, 5.0)]
    );
    assert_eq!(trace.counter("queue"), [(3.0, 1.0), (4.0, 0.0)]);
    let trace = Trace::of(|it| it.filter(Filter::new().during(2.5..3.5)), run_queue);
    assert_eq!(trace.row("desk", 0), [("customer#1", 2.5, 3.5)]);
    assert!(
        Trace::of(|it| it.filter(Filter::new().during(9.0..)), run_queue)
            .slices
            .is_empty()
    );
}

#[test]
fn what_is_open_at_the_end_lasts_until_then_and_is_marked() {
    let trace = Trace::of(
        |it| it,
        |env| {
            queue(env);
            env.run_until(3.0).unwrap();
        },
    );
    assert_eq!(
        trace.row("desk", 0),
        [("customer#0", 0.0, 2.0), ("customer#1", 2.0, 3.0)]
    );
    assert!(
        trace
            .slices
            .iter()
            .all(|it| (it.args["unfinished"] == true) == (it.times.1 == 3.0))
    );
}

#[test]
fn tracks_are_reused_and_spans_that_overlap_never_share_one() {
    #[process]
    fn door(env: &mut Env, desk: Resource) {
        for number in 0..200 {
            env.process(customer(desk, 2.5));
            env.report(|| Happening::begin("job", number).about("oven"));
            yield_!(timeout(1.0));
            if let Some(earlier) = number.checked_sub(1) {
                env.report(|| Happening::end("job", earlier));
            }
        }
    }
    let trace = Trace::of(
        |it| it,
        |env| {
            let desk = Resource::new(env, 9).named(env, "desk");
            env.process(door(desk));
            env.run().unwrap();
        },
    );
    for (group, tracks, length) in [("customer", 3, 2.5), ("desk", 3, 2.5), ("oven", 2, 2.0)] {
        let row = trace.row(group, 0);
        assert!(row.len() == 200 && row[..199].iter().all(|it| it.2 - it.1 == length));
        let slices = trace.slices.iter().filter(|it| it.group == group);
        let used: std::collections::HashSet<_> = slices.map(|it| it.tid).collect();
        assert_eq!(used.len(), tracks, "{group}");
    }
}

#[test]
fn a_request_for_two_resources_is_a_slice_on_each() {
    #[process]
    fn patient(env: &mut Env, needs: [Resource; 2]) {
        with_!(turn = request_all(needs), {
            yield_!(turn);
            yield_!(timeout(4.0));
        });
    }
    let trace = Trace::of(
        |it| it,
        |env| {
            let needs = ["doctor", "room"].map(|name| Resource::new(env, 1).named(env, name));
            env.process(patient(needs));
            env.run().unwrap();
        },
    );
    for group in ["doctor", "room"] {
        assert_eq!(trace.row(group, 0), [("patient#0", 0.0, 4.0)]);
    }
}

#[test]
fn any_text_and_any_number_leave_the_file_valid() {
    let text = "a \"b\" \\ \n \u{0} é </script>";
    let trace = Trace::of(
        |it| it,
        |env| {
            env.report(|| {
                Happening::begin("job", u64::MAX)
                    .about(text)
                    .text(text)
                    .field("due", f64::NAN)
            });
            env.report(|| Happening::end("job", u64::MAX).field("good", true));
            env.report(|| Happening::end("job", 1));
            env.report(|| Happening::counter("heat", f64::INFINITY));
        },
    );
    assert_eq!(trace.row(text, 0), [(text, 0.0, 0.0)]);
    let args = &trace.slices[0].args;
    assert!(args["due"] == "NaN" && args["good"] == true && args["id"] == "18446744073709551615");
}

#[test]
fn time_is_scaled_by_the_unit_and_a_negative_start_is_shown_as_zero() {
    let (mut env, page) = (Env::new().starting_at(-3.0), Page::default());
    env.observe(Timeline::to(page.clone()).unit(Duration::from_mins(1)));
    run_queue(&mut env);
    drop(env);
    assert_eq!(
        Trace::read(&page.text()).row("desk", 0)[2],
        ("customer#2", 240.0, 360.0)
    );
}

#[test]
fn a_time_that_perfetto_cannot_show_is_an_error_that_says_what_to_do() {
    let mut env = Env::new().starting_at(1e12);
    env.observe(Timeline::to(std::io::sink()));
    queue(&mut env);
    assert!(
        env.run()
            .unwrap_err()
            .to_string()
            .contains("a shorter `unit`")
    );
}

#[test]
fn a_file_that_is_written_step_by_step_is_valid_all_along() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let read = || std::fs::read_to_string(&file).unwrap();
    let mut env = Env::new();
    env.observe(Timeline::to_file(&file));
    queue(&mut env);
    while env.step().unwrap() {
        serde_json::from_str::<Value>(&read()).unwrap();
    }
    drop(env);
    assert_eq!(
        Trace::read(&read()).row("desk", 0),
        Trace::of(|it| it, run_queue).row("desk", 0)
    );
}
