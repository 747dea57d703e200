//! The search for deadlocks looks only at what has changed, and still finds each one at once.

use desim_runtime::extend::{Armed, Kernel, Wait, Waiter};
use desim_runtime::prelude::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{Work, visit, wait};

/// An arm that is met from the start, and counts how often the search looks at it.
#[derive(Clone)]
struct Spy(Work);

impl Wait for Spy {
    type Armed = Self;

    fn arm(self, env: &mut Env, waiter: Waiter) -> Self {
        env.wake(waiter);
        self
    }
}

impl Armed for Spy {
    type Output = ();
    type Partial = ();

    fn output(self, _: &mut Env, _: Waiter) {}

    fn partial(self, _: &mut Env, _: Waiter) {}

    fn withdraw(self, _: &mut Env, _: Waiter) {}

    fn awaited_hold(&self, _: &Env) -> Option<Hold> {
        self.0.add();
        None
    }
}

#[derive(Clone, Copy, Debug)]
enum Step {
    Sleep(u8),
    Take(usize, usize),
    /// Requests it, and goes on without waiting.
    Book(usize),
    AwaitLast,
    RaceLast(u8),
    TakeBoth(usize, usize),
    TakeAtOnce(usize, usize),
    Work(usize, u8),
    Join(usize),
    ReleaseFirst,
    SetCapacity(usize, usize),
}

#[derive(Clone)]
struct World {
    resources: Vec<Resource>,
    processes: Vec<ProcessHandle>,
    looks: Work,
}

#[process]
fn follow(env: &mut Env, world: Shared<World>, steps: Vec<Step>, holds: Vec<Hold>) {
    let (mut steps, mut holds, spy) = (steps, holds, Spy(env[world].looks.clone()));
    let at = |env: &Env, index: usize| env[world].resources[index];
    let at = [0, 1, 2, 3].map(|index| at(env, index));
    if steps.is_empty() {
        for hold in holds {
            hold.release(env);
        }
        return;
    }
    match steps.remove(0) {
        Step::Sleep(time) => _ = yield_!(timeout(time.into()) & spy),
        Step::Take(a, units) => {
            let request = at[a].request().units(units).resuming();
            holds.push(yield_!(request & spy).0);
        }
        Step::Book(a) => with_!(turn = at[a].request().resuming(), {
            let pause = steps.len() as f64;
            _ = yield_!(turn | timeout(pause));
            yield_!(timeout(1.0));
            yield_!(turn);
        }),
        Step::AwaitLast if !holds.is_empty() => yield_!(holds[holds.len() - 1]),
        Step::RaceLast(time) if !holds.is_empty() => {
            _ = yield_!(holds[holds.len() - 1].work(time.into()) | timeout(2.0));
        }
        Step::TakeBoth(a, b) => {
            let (a, b, ()) = yield_!(at[a].request().resuming() & at[b].request().resuming() & spy);
            holds.extend([a, b]);
        }
        Step::TakeAtOnce(a, b) if a != b => {
            holds.push(yield_!(request_all([at[a], at[b]]).resuming()));
        }
        Step::Work(a, time) => yield_!(at[a].request().work(time.into())),
        Step::Join(index) => {
            let other = env[world].processes[index % env[world].processes.len()];
            if env.active_process() != Some(other.id()) {
                yield_!(other & spy);
            }
        }
        Step::ReleaseFirst if !holds.is_empty() => holds.remove(0).release(env),
        Step::SetCapacity(a, capacity) => at[a].set_capacity(env, capacity),
        _ => {}
    }
    yield_from_!(follow(world, steps, holds));
}

fn model(capacities: [usize; 4], plans: &[Vec<Step>]) -> (Env, Shared<World>) {
    let mut env = Env::new();
    let resources = capacities.map(|it| Resource::new(&mut env, it));
    resources[3].evicting(&mut env);
    let world = env.shared(World {
        resources: resources.into(),
        processes: Vec::new(),
        looks: Work::default(),
    });
    for plan in plans {
        let process = env.process(follow(world, plan.clone(), Vec::new()));
        env[world].processes.push(process);
    }
    (env, world)
}

#[test]
fn many_short_runs_look_at_each_process_a_few_times() {
    const MANY: usize = 500;
    let plans: [fn(usize) -> Vec<Step>; 4] = [
        |_| vec![Step::Take(0, 1), Step::Take(0, 1), Step::Sleep(250)],
        |_| vec![Step::Take(0, 1), Step::Take(1, 1), Step::Sleep(1)],
        |_| vec![Step::TakeBoth(1, 2), Step::Sleep(1)],
        |nth| vec![Step::Take(0, 1), Step::Join(nth.max(1) - 1), Step::Sleep(1)],
    ];
    for plan in plans {
        let plans: Vec<_> = (0..MANY).map(plan).collect();
        let (mut env, world) = model([2 * MANY, 1, 1, 1], &plans);
        for time in 0..=MANY {
            env.run_until(time as f64 + 0.5).unwrap();
        }
        assert!(env.processes().is_empty());
        let looks = env[world].looks.total();
        assert!((MANY..10 * MANY).contains(&looks), "{looks}");
    }
}

#[test]
fn a_deadlock_is_found_through_a_joiner_that_has_long_been_blocked() {
    #[process]
    fn late(env: &mut Env, room: Resource) {
        yield_!(timeout(5.0));
        yield_from_!(visit(room, 1.0));
    }
    #[process]
    fn host(env: &mut Env, room: Resource) {
        with_!(turn = room.request(), {
            yield_!(turn);
            yield_from_!(wait(env.process(late(room))));
        });
    }
    let mut env = Env::new();
    let room = Resource::new(&mut env, 1);
    env.process(host(room));
    for time in 1..=5 {
        env.run_until(f64::from(time)).unwrap();
    }
    assert_eq!(env.run_until(6.0).unwrap_err().kind(), ErrorKind::Deadlock);
}

#[test]
fn a_deadlock_is_found_through_work_on_a_request_made_long_before() {
    #[process]
    fn keeper(env: &mut Env, room: Resource) {
        with_!(first = room.request(), {
            yield_!(first);
            with_!(second = room.request().resuming(), {
                yield_!(timeout(5.0));
                yield_!(Either::<_, Event>::Left(second.work(1.0)));
            });
        });
    }
    let mut env = Env::new();
    let room = Resource::new(&mut env, 1);
    env.process(keeper(room));
    env.run_until(5.0).unwrap();
    assert_eq!(env.run_until(6.0).unwrap_err().kind(), ErrorKind::Deadlock);
}

fn step() -> impl Strategy<Value = Step> {
    let (at, time) = (|| 0..4_usize, || 0..4_u8);
    prop_oneof![
        6 => time().prop_map(Step::Sleep),
        4 => (at(), 1..=2_usize).prop_map(|(a, units)| Step::Take(a, units)),
        1 => at().prop_map(Step::Book),
        1 => Just(Step::AwaitLast),
        1 => time().prop_map(Step::RaceLast),
        1 => (at(), at()).prop_map(|(a, b)| Step::TakeBoth(a, b)),
        1 => (at(), at()).prop_map(|(a, b)| Step::TakeAtOnce(a, b)),
        1 => (at(), time()).prop_map(|(a, time)| Step::Work(a, time)),
        1 => (0..6_usize).prop_map(Step::Join),
        1 => Just(Step::ReleaseFirst),
        1 => (at(), 0..4_usize).prop_map(|(a, units)| Step::SetCapacity(a, units)),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        ..ProptestConfig::default()
    })]

    /// While deadlocks are allowed no suspect is dropped, so a fork of that model searches them all.
    #[test]
    fn each_run_finds_what_a_search_from_scratch_does(
        capacities in prop::array::uniform4(2..4_usize),
        plans in prop::collection::vec(prop::collection::vec(step(), 1..9), 2..7),
        registers_grants in any::<bool>(),
    ) {
        let (mut env, world) = model(capacities, &plans);
        let mut unsearched = env.fork().unwrap();
        unsearched.allow_deadlocks(true);
        for time in (0..20).map(|it| f64::from(it) + 0.5) {
            let mut fresh = unsearched.fork().unwrap();
            fresh.allow_deadlocks(false);
            let expected = fresh.run_until(time).map_err(|it| it.kind());
            prop_assert_eq!(env.run_until(time).map_err(|it| it.kind()), expected, "at {}", time);
            unsearched.run_until(time).unwrap();
            if registers_grants {
                _ = env[world].resources[0].users(&env);
            }
        }
    }
}
