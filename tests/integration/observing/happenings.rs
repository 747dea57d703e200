//! What an observer is told.

use std::io;

use desim_runtime::observe::{Field, Kind, Observer};
use desim_runtime::prelude::*;

use super::{Notes, customer, queue};

/// The notes of a run that contain any of the words.
fn notes(words: &[&str], build: impl FnOnce(&mut Env)) -> Vec<String> {
    let mut env = Env::new();
    let notes = env.observe(Notes::default());
    build(&mut env);
    _ = env.run();
    let mut notes = notes.detach(&mut env).unwrap().0;
    notes.retain(|note| words.iter().any(|it| note.contains(it)));
    notes
}

#[test]
fn a_process_is_followed_from_its_spawn_to_its_end() {
    let expected = [
        "0 spawn customer#1",
        "0 resume customer#1",
        "0 request customer#1 desk",
        "0 wait customer#1 desk",
        "2 grant customer#1 desk",
        "2 resume customer#1",
        "2 wait customer#1 time 4",
        "4 resume customer#1",
        "4 release customer#1 desk",
        "4 end customer#1",
    ];
    assert_eq!(notes(&["#1"], |env| _ = queue(env)), expected);
}

#[test]
fn a_spawn_has_the_name_that_is_given_just_after_it() {
    #[process]
    fn door(env: &mut Env, desk: Resource) {
        env.process(customer(desk, 1.0)).named(env, "Ada");
    }
    let build = |env: &mut Env| {
        let desk = Resource::new(env, 1);
        env.process(door(desk));
    };
    let expected = ["0 spawn door#0", "0 spawn Ada", "0 end door#0", "1 end Ada"];
    assert_eq!(notes(&["spawn", "end"], build), expected);
}

#[test]
fn an_eviction_is_followed_by_its_interrupt_and_no_release() {
    #[process]
    fn patient(env: &mut Env, bed: Resource, arrival: f64) {
        yield_!(timeout(arrival));
        with_!(turn = bed.request().priority(-arrival), {
            yield_!(turn);
            _ = yield_!(timeout(5.0).interruptible());
        });
    }
    let notes = notes(&["evict", "interrupt", "grant", "release"], |env| {
        let bed = Resource::preemptive(env, 1).named(env, "bed");
        env.process(patient(bed, 0.0));
        env.process(patient(bed, 1.0));
    });
    let expected = [
        "0 grant patient#0 bed",
        "1 evict patient#0 bed",
        "1 interrupt patient#0 Preempted",
        "1 grant patient#1 bed",
        "1 resume patient#0 interrupted: Preempted",
        "6 release patient#1 bed",
    ];
    assert_eq!(notes.len(), expected.len(), "{notes:#?}");
    let starts = |(note, start): (&String, &str)| note.starts_with(start);
    assert!(notes.iter().zip(expected).all(starts), "{notes:#?}");
}

#[test]
fn a_failure_is_told_at_the_end_of_its_process_and_as_the_error_of_the_run() {
    #[process]
    fn doomed(env: &mut Env) -> Result<(), &'static str> {
        yield_!(timeout(1.0));
        Err("no parts")
    }
    let notes = notes(&["no parts"], |env| _ = env.process(doomed()));
    assert_eq!(notes.len(), 2);
    assert_eq!(
        notes[0],
        "1 end doomed#0 a process returned an error: no parts"
    );
    assert!(notes[1].starts_with("1 error at time 1, in doomed#0"));
}

/// The area under a queue's counter.
#[derive(Default)]
struct Area {
    last: (f64, f64),
    total: f64,
}

impl Observer for Area {
    fn observe(&mut self, env: &Env, happening: &Happening) -> io::Result<()> {
        if let (Kind::Counter("queue"), Some(length)) = (happening.kind, happening.value) {
            self.total += self.last.1 * (env.now() - self.last.0);
            self.last = (env.now(), length);
        }
        Ok(())
    }
}

#[test]
fn the_counter_of_a_queue_adds_up_to_its_waits_from_whenever_it_is_watched() {
    let mut env = Env::new();
    let whole = env.observe(Area::default());
    queue(&mut env);
    env.run_until(1.0).unwrap();
    let late = env.observe(Area::default());
    env.run().unwrap();
    assert_eq!(whole.get(&env).total, 2.0 + 4.0);
    assert_eq!(late.get(&env).total, 1.0 + 3.0);
}

#[test]
fn a_report_reaches_an_observer_with_its_types_and_costs_nothing_without_one() {
    struct Part(u32);
    struct Parts(Vec<u32>);
    impl Observer for Parts {
        fn observe(&mut self, env: &Env, happening: &Happening) -> io::Result<()> {
            assert_eq!(happening.fields, [("grade", Field::Text("B".into()))]);
            assert!(happening.location.unwrap().0.ends_with("happenings.rs"));
            self.0.extend(happening.item_as::<Part>().map(|it| it.0));
            env.report(|| unreachable!("an observer reports nothing"));
            Ok(())
        }
    }
    let mut env = Env::new();
    env.report(|| unreachable!("nobody observes"));
    let (parts, part) = (env.observe(Parts(Vec::new())), Part(7));
    env.report(|| Happening::instant("made").field("grade", "B").item(&part));
    assert_eq!(parts.detach(&mut env).unwrap().0, [7]);
    env.report(|| unreachable!("nobody observes any more"));
    env.run().unwrap();
}

#[test]
fn a_process_can_observe_a_part_of_the_run() {
    #[process]
    fn spy(env: &mut Env) -> Vec<String> {
        yield_!(timeout(3.0));
        let notes = env.observe(Notes::default());
        yield_!(timeout(2.0));
        notes.detach(env).unwrap().0
    }
    let mut env = Env::new();
    queue(&mut env);
    let spy = env.process(spy());
    let mut notes = env.run_until(spy).unwrap();
    notes.retain(|it| it.contains("desk"));
    assert_eq!(
        notes,
        ["4 release customer#1 desk", "4 grant customer#2 desk"]
    );
    env.run().unwrap();
    assert_eq!((env.now(), env.is_observed()), (6.0, false));
}

#[test]
fn stepping_tells_what_running_tells() {
    let mut env = Env::new();
    let stepped = env.observe(Notes::default());
    queue(&mut env);
    while env.step().unwrap() {}
    assert_eq!(stepped.get(&env).0, notes(&[""], |env| _ = queue(env)));
}

#[test]
fn a_fork_leaves_the_observers_with_the_original_and_can_have_its_own() {
    let mut env = Env::new();
    let notes = env.observe(Notes::default());
    queue(&mut env);
    env.run_until(3.0).unwrap();
    let (mut fork, told) = (env.fork().unwrap(), notes.get(&env).0.len());
    let own = fork.observe(Notes::default());
    fork.run().unwrap();
    assert_eq!(notes.get(&env).0.len(), told);
    let error = notes.detach(&mut fork).err().unwrap();
    assert!(error.to_string().contains("a fork has no observers"));
    env.run().unwrap();
    assert_eq!(notes.get(&env).0[told..], own.get(&fork).0);
}

#[test]
fn looking_at_a_value_does_not_keep_it_from_being_reclaimed() {
    type Watched = Option<ProcessHandle<u32>>;
    struct Peeker(Shared<Watched>);
    impl Observer for Peeker {
        fn observe(&mut self, env: &Env, _: &Happening) -> io::Result<()> {
            env[self.0].map(|it| it.name(env));
            Ok(())
        }
    }
    #[process]
    fn child(env: &mut Env) -> u32 {
        yield_!(timeout(1.0));
        7
    }
    #[process]
    fn parent(env: &mut Env, watched: Shared<Watched>) {
        for number in 0..3_000 {
            let child = env.process(child());
            // A process keeps the first few things that it makes.
            if number == 100 {
                env[watched] = Some(child);
            }
            yield_!(child);
        }
    }
    let outcomes = [false, true].map(|is_observed| {
        let mut env = Env::new();
        let watched = env.shared(None);
        is_observed.then(|| env.observe(Peeker(watched)));
        env.process(parent(watched));
        env.run().unwrap();
        env.run_until(env[watched].unwrap()).map_err(|it| it.kind())
    });
    assert_eq!(outcomes, [Err(ErrorKind::StaleHandle); 2]);
}
