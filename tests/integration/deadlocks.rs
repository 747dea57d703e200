//! Cycles of holds and joins.

use desim_runtime::prelude::*;
use desim_runtime::waits::{Request, Wanted};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn resources<const N: usize>(env: &mut Env, made: [(&str, usize); N]) -> [Resource; N] {
    made.map(|(name, capacity)| Resource::new(env, capacity).named(env, name))
}

#[track_caller]
fn deadlock(outcome: Result<(), SimError>) -> SimError {
    let error = outcome.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Deadlock, "{error}");
    error
}

const SECOND_WAIT: u32 = line!() + 7;
#[process]
fn take_two(env: &mut Env, first: Resource, pause: f64, second: Resource, patience: f64) {
    with_!(turn = first.request(), {
        yield_!(turn);
        yield_!(timeout(pause));
        with_!(turn = second.request(), {
            _ = yield_!((turn | timeout(patience)).interruptible());
        });
    });
}

#[process]
fn take_one(env: &mut Env, resource: Resource, time: f64) {
    with_!(turn = resource.request(), {
        yield_!(turn);
        yield_!(timeout(time));
    });
}

const FOR_EVER: f64 = f64::INFINITY;

fn crossed(env: &mut Env, [x, y]: [Resource; 2], patience: f64) -> [ProcessHandle; 2] {
    [
        env.process(take_two(x, 1.0, y, FOR_EVER)).named(env, "P"),
        env.process(take_two(y, 2.0, x, patience)).named(env, "Q"),
    ]
}

#[test]
fn two_processes_that_each_hold_what_the_other_wants() {
    let mut env = Env::new();
    let both = resources(&mut env, [("X", 1), ("Y", 1)]);
    let [p, q] = crossed(&mut env, both, FOR_EVER);
    env.run_until(1.5).unwrap();
    let error = deadlock(env.run());
    assert_eq!((error.time(), env.now()), (2.0, 2.0));
    assert_eq!(error.processes(), [p.id(), q.id()]);
    assert_eq!(error.location(), (file!(), SECOND_WAIT));
    let text = error.to_string().replace(" or a time that never comes", "");
    for line in ["P holds X, and waits for Y", "Q holds Y, and waits for X"] {
        assert!(
            text.contains(&format!("{line} at {}:{SECOND_WAIT}", file!())),
            "{text}"
        );
    }
}

#[test]
fn the_run_can_be_continued_and_the_cycle_broken() {
    let mut env = Env::new();
    let both = resources(&mut env, [("X", 1), ("Y", 1)]);
    let [p, q] = crossed(&mut env, both, FOR_EVER);
    deadlock(env.run_until(5.0));
    deadlock(env.fork().unwrap().run());
    deadlock(env.run_until(p));
    let victim = deadlock(env.run()).processes()[1];
    victim.interrupt(&mut env);
    env.run().unwrap();
    assert!(!p.is_alive(&env) && !q.is_alive(&env));
}

#[test]
fn the_check_can_be_turned_off_and_on_again() {
    let mut env = Env::new();
    env.allow_deadlocks(true);
    let both = resources(&mut env, [("X", 1), ("Y", 1)]);
    crossed(&mut env, both, FOR_EVER);
    env.run().unwrap();
    env.fork().unwrap().run().unwrap();
    env.allow_deadlocks(false);
    deadlock(env.run());
}

#[test]
fn a_race_with_a_timeout_is_no_deadlock() {
    let mut env = Env::new();
    let both = resources(&mut env, [("X", 1), ("Y", 1)]);
    crossed(&mut env, both, 100.0);
    env.run_until(50.0).unwrap();
    env.run().unwrap();
}

#[test]
fn another_holder_can_break_the_cycle_until_it_is_stuck_too() {
    for joins_in in [false, true] {
        let mut env = Env::new();
        let [x, y] = resources(&mut env, [("X", 1), ("Y", 2)]);
        crossed(&mut env, [x, y], FOR_EVER);
        let third = if joins_in {
            x
        } else {
            Resource::new(&mut env, 1)
        };
        env.process(take_two(y, 9.0, third, FOR_EVER))
            .named(&mut env, "R");
        env.run_until(5.0).unwrap();
        match env.run() {
            Ok(()) => assert!(!joins_in),
            Err(error) => assert!(
                joins_in && error.to_string().contains("R holds Y"),
                "{error}"
            ),
        }
    }
}

#[test]
fn arrivals_that_go_on_do_not_hide_the_cycle() {
    #[process]
    fn source(env: &mut Env, resource: Resource) {
        loop {
            yield_!(timeout(1.0));
            env.process(take_one(resource, 1.0));
        }
    }
    let mut env = Env::new();
    let both = resources(&mut env, [("X", 1), ("Y", 1)]);
    env.process(source(both[0]));
    let [p, q] = crossed(&mut env, both, FOR_EVER);
    assert_eq!(
        deadlock(env.run_until(1_000.0)).processes(),
        [p.id(), q.id()]
    );
}

#[test]
fn waiting_with_no_cycle_is_no_error() {
    #[process]
    fn server(env: &mut Env, desk: Resource, jobs: Store<u8>) {
        with_!(turn = desk.request(), {
            yield_!(turn);
            yield_!(jobs.get());
        });
    }
    let mut env = Env::new();
    let [desk, door, bed] = resources(&mut env, [("desk", 1), ("door", 2), ("bed", 1)]);
    let jobs = Store::new(&mut env);
    env.process(server(desk, jobs));
    env.process(take_one(bed, FOR_EVER));
    env.process(take_two(door, 1.0, desk, FOR_EVER));
    env.process(take_two(door, 1.0, bed, FOR_EVER));
    env.run().unwrap();
    assert_eq!(env.processes().len(), 4);
}

#[test]
fn a_process_can_wait_for_itself_or_for_its_child() {
    #[process]
    fn parent(env: &mut Env, desk: Resource) {
        let hold = yield_!(desk.request());
        yield_!(env.process(take_one(desk, 1.0)));
        hold.release(env);
    }
    let mut env = Env::new();
    let [desk] = resources(&mut env, [("desk", 1)]);
    let mut alone = env.fork().unwrap();
    alone.process(take_two(desk, 1.0, desk, FOR_EVER));
    assert!(
        deadlock(alone.run())
            .to_string()
            .contains("waits for itself")
    );

    env.process(parent(desk));
    let text = deadlock(env.run()).to_string();
    assert!(
        text.contains("parent#0 holds desk, and waits for the end of take_one#0"),
        "{text}"
    );
}

#[test]
fn handing_over_a_hold_can_close_a_cycle() {
    #[process]
    fn giver(env: &mut Env, desk: Resource) {
        let hold = yield_!(desk.request());
        let taker = env.process(take_one(desk, 1.0));
        yield_!(timeout(2.0));
        hold.hand_to(env, taker);
    }
    let mut env = Env::new();
    let [desk] = resources(&mut env, [("desk", 1)]);
    env.process(giver(desk));
    env.run_until(1.0).unwrap();
    deadlock(env.run());
}

/// Takes `first` at `start`, and asks for `second` one later.
#[process]
fn nest<A, B>(env: &mut Env, start: f64, first: Request<A>, second: Request<B>)
where
    A: Wanted + Send + 'static,
    B: Wanted + Send + 'static,
{
    yield_!(until(start));
    with_!(turn = first, {
        yield_!(turn);
        yield_!(timeout(1.0));
        with_!(turn = second, { yield_!(turn) });
    });
}

/// The lines about processes, without their places.
fn story(outcome: Result<(), SimError>) -> Vec<String> {
    let error = deadlock(outcome);
    let lines = error.message().lines();
    let told = lines.filter_map(|it| it.strip_prefix("    ")?.split(" at ").next());
    told.map(str::to_owned).collect()
}

#[test]
fn a_request_for_any_is_told_with_the_holders_of_all() {
    let mut env = Env::new();
    let [x, y, z] = resources(&mut env, [("X", 1), ("Y", 1), ("Z", 1)]);
    env.process(nest(0.0, x.request(), request_any([y, z])))
        .named(&mut env, "P");
    env.process(nest(0.0, y.request(), x.request()))
        .named(&mut env, "Q");
    env.process(nest(0.5, z.request(), request_all([x, y])))
        .named(&mut env, "R");
    env.run_until(1.2).unwrap();
    let expected = [
        "P holds X, and waits for Y or Z",
        "Q holds Y, and waits for X",
        "R holds Z, and waits for X and Y",
    ];
    assert_eq!(story(env.run()), expected);
}

#[test]
fn a_large_request_that_blocks_the_line_is_part_of_the_cycle() {
    let mut env = Env::new();
    let [crew, x] = resources(&mut env, [("crew", 3), ("X", 1)]);
    env.process(nest(0.0, crew.request(), crew.request()));
    env.process(nest(0.5, crew.request().units(3), x.request()));
    let expected = [
        "nest#0 holds crew, and waits for crew behind nest#1",
        "nest#1 waits for 3 units of crew",
    ];
    assert_eq!(story(env.run()), expected);
}

#[test]
fn a_shift_that_is_to_come_can_break_a_cycle_and_a_past_one_cannot() {
    for (table, is_stuck) in [([(0.0, 1), (9.0, 2)], false), ([(0.0, 2), (0.5, 1)], true)] {
        let mut env = Env::new();
        let both = resources(&mut env, [("X", 1), ("Y", 1)]);
        both[0].with_shifts(&mut env, Shifts::new(table).unwrap());
        crossed(&mut env, both, FOR_EVER);
        assert_eq!(env.run_until(5.0).is_err(), is_stuck);
        assert_eq!(env.run().is_err(), is_stuck);
    }
}

#[test]
fn work_that_gives_its_unit_back_by_itself_is_no_deadlock() {
    #[process]
    fn busy(env: &mut Env, x: Resource, y: Resource) {
        yield_!(timeout(0.5));
        yield_!(x.request().work(5.0) & y.request().work(1.0));
    }
    let mut env = Env::new();
    let [x, y] = resources(&mut env, [("X", 1), ("Y", 1)]);
    env.process(busy(x, y));
    env.process(nest(0.0, y.request(), x.request()));
    env.run_until(3.0).unwrap();
    env.run().unwrap();
    assert_eq!((env.now(), env.processes().len()), (6.5, 0));
}

#[test]
fn evicted_work_that_keeps_its_room_can_close_a_cycle() {
    #[process]
    fn routine(env: &mut Env, room: Resource, doctor: Resource) {
        with_!(turn = room.request(), {
            yield_!(turn);
            yield_!(doctor.request().priority(1).work(9.0));
        });
    }
    let mut env = Env::new();
    let [room] = resources(&mut env, [("room", 1)]);
    let doctor = Resource::preemptive(&mut env, 1).named(&mut env, "doctor");
    env.process(routine(room, doctor));
    env.process(nest(2.0, doctor.request(), room.request()));
    let expected = [
        "routine#0 holds room, and waits for doctor, for 7 of work",
        "nest#0 holds doctor, and waits for room",
    ];
    assert_eq!(story(env.run()), expected);
}

#[test]
fn a_real_time_run_reports_it_too() {
    let mut env = Env::new();
    let both = resources(&mut env, [("X", 1), ("Y", 1)]);
    crossed(&mut env, both, FOR_EVER);
    deadlock(RealTime::new(1e-6).strict(false).run(&mut env));
}

#[test]
fn a_long_ring_is_told_briefly_and_a_long_chain_is_cleared() {
    const SEATS: usize = 20_000;
    #[process]
    fn host(env: &mut Env, guests: Vec<ProcessHandle>) {
        yield_!(all_of(guests));
    }
    for (last_pause, step) in [(1.0, 1), (FOR_EVER, 1), (FOR_EVER, SEATS - 1)] {
        let mut env = Env::new();
        let forks: Vec<_> = (0..SEATS).map(|_| Resource::new(&mut env, 1)).collect();
        let guests = (0..SEATS).map(|seat| {
            let pause = if seat == SEATS - 1 { last_pause } else { 1.0 };
            env.process(take_two(
                forks[seat],
                pause,
                forks[(seat + step) % SEATS],
                FOR_EVER,
            ))
        });
        let guests = guests.collect();
        env.process(host(guests));
        if last_pause == FOR_EVER {
            env.run().unwrap();
        } else {
            let error = deadlock(env.run());
            assert_eq!(error.processes().len(), SEATS);
            assert!(error.to_string().lines().count() < 30);
        }
    }
}

#[test]
fn the_check_allocates_nothing() {
    #[process]
    fn source(env: &mut Env, bed: Resource, doctor: Resource) {
        loop {
            let visits =
                [0.5, 0.25].map(|pause| env.process(take_two(bed, pause, doctor, FOR_EVER)));
            let rounds = env.process(take_one(doctor, 1.0));
            yield_!(all_of(visits) & rounds);
        }
    }
    let mut env = Env::new();
    let [bed, doctor] = resources(&mut env, [("bed", 2), ("doctor", 1)]);
    env.process(source(bed, doctor));
    // No search is made during the warm-up.
    env.allow_deadlocks(true);
    env.run_until(100.0).unwrap();
    env.allow_deadlocks(false);
    let used = allocation_counter::measure(|| {
        for step in 1..100 {
            env.run_until(100.0 + 0.3 * f64::from(step)).unwrap();
        }
    });
    assert_eq!(used.count_total, 0);
}

#[derive(Clone, Copy, Debug)]
enum Act {
    Sleep,
    Take(usize),
    TakeBoth(usize, usize),
    TakeEither(usize, usize),
    TakeOrGiveUp(usize),
    Release,
    Join(usize),
    JoinOrTake(usize, usize),
}

#[process]
fn actor(env: &mut Env, acts: Vec<Act>, all: Vec<Resource>, cast: Shared<Vec<ProcessHandle>>) {
    let mut holds = Vec::<Hold>::new();
    for act in acts {
        let others: Vec<_> = env[cast]
            .iter()
            .copied()
            .filter(|it| Some(it.id()) != env.active_process())
            .collect();
        match act {
            Act::Sleep => yield_!(timeout(1.0)),
            Act::Take(a) => holds.push(yield_!(all[a].request())),
            Act::TakeBoth(a, b) => {
                holds.extend(<[_; 2]>::from(yield_!(all[a].request() & all[b].request())))
            }
            Act::TakeEither(a, b) => {
                let (a, b) = yield_!(all[a].request() | all[b].request());
                holds.extend(a.into_iter().chain(b));
            }
            Act::TakeOrGiveUp(a) => holds.extend(yield_!(all[a].request() | timeout(3.0)).0),
            Act::Release => holds.pop().into_iter().for_each(|it| it.release(env)),
            Act::Join(other) => yield_!(others[other % others.len()]),
            Act::JoinOrTake(other, a) => {
                holds.extend(yield_!(others[other % others.len()] | all[a].request()).1);
            }
        }
    }
    for hold in holds {
        hold.release(env);
    }
}

fn act() -> impl Strategy<Value = Act> {
    let (resource, other) = (|| 0..3_usize, || 0..4_usize);
    prop_oneof![
        8 => Just(Act::Sleep),
        4 => resource().prop_map(Act::Take),
        1 => (resource(), resource()).prop_map(|(a, b)| Act::TakeBoth(a, b)),
        2 => (resource(), resource()).prop_map(|(a, b)| Act::TakeEither(a, b)),
        2 => resource().prop_map(Act::TakeOrGiveUp),
        3 => Just(Act::Release),
        1 => other().prop_map(Act::Join),
        1 => (other(), resource()).prop_map(|(other, a)| Act::JoinOrTake(other, a)),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1_000,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    /// These models end unless they deadlock, so running on shows who was really stuck.
    #[test]
    fn only_the_stuck_are_reported_and_as_soon_as_they_are(
        capacities in [1..4_usize, 1..4_usize, 1..3_usize],
        scripts in prop::collection::vec(prop::collection::vec(act(), 0..7), 2..6),
    ) {
        let mut env = Env::new();
        let all = capacities.map(|it| Resource::new(&mut env, it)).to_vec();
        let cast = env.shared(Vec::new());
        for acts in scripts {
            let actor = env.process(actor(acts, all.clone(), cast));
            env[cast].push(actor);
        }
        let mut end = env.fork().unwrap();
        let at_the_end = end.run().err();
        prop_assert_eq!(at_the_end.is_some(), !end.processes().is_empty());

        for time in 1..=25 {
            let error = env.run_until(f64::from(time)).err();
            let is_for_ever = |it: &ProcessId| {
                let told = |env| it.inspect(env).map(|view| (view.locals(), view.holds(), view.location()));
                told(&env) == told(&end)
            };
            if let Some(error) = error {
                for it in error.processes() {
                    let step = |env| it.inspect(env).map(|view| view.local("(for)"));
                    prop_assert_eq!(step(&env), step(&end), "{}", error);
                }
            } else if let Some(last) = &at_the_end {
                let sleeps = env.scheduled().iter().any(|it| it.process.is_some_and(|it| last.processes().contains(&it)));
                prop_assert!(sleeps || !last.processes().iter().all(is_for_ever), "{env}");
            }
        }
    }
}
