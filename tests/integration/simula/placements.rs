//! Random calls, against a plain sorted list that states the rules directly.

use desim_runtime::extend::Kernel;
use desim_runtime::prelude::*;
use desim_runtime::simula::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const CAST: usize = 12;

#[derive(Clone, Copy, Debug)]
enum Spot {
    Now,
    /// A delay, whether it is given as a time, and whether it is prior.
    Timed(u8, bool, bool),
    /// Next to the entry with this index, wrapping; after it if true.
    Beside(usize, bool),
}

#[derive(Clone, Copy, Debug)]
enum Call {
    Activate(usize, Spot),
    Reactivate(usize, Spot),
    Cancel(usize),
    Terminate(usize),
    Hold(u8),
    Passivate,
}

fn call() -> impl Strategy<Value = Call> {
    let spot = || {
        prop_oneof![
            1 => Just(Spot::Now),
            3 => (0..3_u8, any::<[bool; 2]>()).prop_map(|(by, it)| Spot::Timed(by, it[0], it[1])),
            3 => (0..CAST, any::<bool>()).prop_map(|(index, side)| Spot::Beside(index, side)),
        ]
    };
    prop_oneof![
        30 => (0..CAST, spot()).prop_map(|(who, spot)| Call::Activate(who, spot)),
        30 => (0..CAST, spot()).prop_map(|(who, spot)| Call::Reactivate(who, spot)),
        6 => (0..CAST).prop_map(Call::Cancel),
        1 => (0..CAST).prop_map(Call::Terminate),
        20 => (0..3_u8).prop_map(Call::Hold),
        5 => Just(Call::Passivate),
    ]
}

/// The calls that are left, and what those so far should have led to.
#[derive(Clone, Default)]
struct Play {
    calls: Vec<Call>,
    cast: Vec<ProcessHandle>,
    now: f64,
    list: Vec<(f64, usize)>,
    ended: [bool; CAST],
}

impl Play {
    fn index_of(&self, who: usize) -> Option<usize> {
        self.list.iter().position(|it| it.1 == who)
    }

    /// Moves `who` in the list, and says the same in the library's words.
    fn place(&mut self, who: usize, spot: Spot) -> Placement {
        self.list.retain(|it| it.1 != who);
        let (time, index, placement) = match spot {
            Spot::Beside(index, is_after) if !self.list.is_empty() => {
                let index = index % self.list.len();
                let (time, other) = (self.list[index].0, self.cast[self.list[index].1]);
                if is_after {
                    (time, index + 1, After(other).into())
                } else {
                    (time, index, Before(other).into())
                }
            }
            Spot::Now | Spot::Beside(..) => (self.now, 0, Now.into()),
            Spot::Timed(delay, is_time, is_prior) => {
                let time = self.now + f64::from(delay);
                let is_ahead = |it: &(f64, usize)| it.0 < time || it.0 == time && !is_prior;
                let placement = match (is_time, is_prior) {
                    (true, true) => At(time).prior(),
                    (true, false) => At(time).into(),
                    (false, true) => Delay(delay.into()).prior(),
                    (false, false) => Delay(delay.into()).into(),
                };
                (time, self.list.partition_point(is_ahead), placement)
            }
        };
        self.list.insert(index, (time, who));
        placement
    }

    fn end(&mut self, who: usize) {
        self.list.retain(|it| it.1 != who);
        self.ended[who] = true;
    }

    fn check(&self, env: &Env, running: Option<usize>) {
        let cast = |index: usize| self.list.get(index).map(|it| self.cast[it.1].id());
        for (who, process) in self.cast.iter().enumerate() {
            let expected = match self.index_of(who) {
                _ if running == Some(who) => Some((self.now, cast(0))),
                index => index.map(|it| (self.list[it].0, cast(it + 1))),
            };
            assert_eq!(
                process.evtime(env).map(|it| (it, process.next_ev(env))),
                expected
            );
            assert_eq!(process.is_idle(env), expected.is_none());
            assert_eq!(process.is_passivated(env), expected.is_none());
            assert_eq!(process.is_terminated(env), self.ended[who]);
        }
    }
}

/// Makes a call on a process that is not running.
fn direct(env: &mut Env, play: Shared<Play>, call: Call, running: Option<usize>) {
    let state = &mut env[play];
    match call {
        Call::Activate(who, spot) | Call::Reactivate(who, spot) => {
            let (process, moves) = (state.cast[who], matches!(call, Call::Reactivate(..)));
            let is_free = (moves || state.index_of(who).is_none()) && running != Some(who);
            let placement = if is_free && !state.ended[who] {
                state.place(who, spot)
            } else {
                Now.into()
            };
            if moves {
                process.reactivate(env, placement);
            } else {
                process.activate(env, placement);
            }
        }
        Call::Cancel(who) => {
            state.list.retain(|it| it.1 != who);
            let process = state.cast[who];
            process.cancel(env);
        }
        Call::Terminate(who) => {
            state.end(who);
            let process = state.cast[who];
            process.terminate(env);
        }
        Call::Hold(_) | Call::Passivate => {}
    }
}

#[process]
fn player(env: &mut Env, play: Shared<Play>, me: usize) {
    loop {
        assert_eq!(env[play].list.remove(0), (env.now(), me));
        env[play].now = env.now();
        let pause = loop {
            env[play].check(env, Some(me));
            match env[play].calls.pop() {
                Some(Call::Reactivate(who, spot)) if who == me => {
                    break reactivate(env[play].place(me, spot));
                }
                Some(Call::Terminate(who)) if who == me => {
                    env[play].end(me);
                    yield_!(terminate());
                    unreachable!();
                }
                Some(Call::Hold(delay)) => {
                    env[play].place(me, Spot::Timed(delay, false, false));
                    break hold(delay.into());
                }
                Some(Call::Cancel(who)) if who == me => break passivate(),
                Some(Call::Passivate) | None => break passivate(),
                Some(call) => direct(env, play, call, Some(me)),
            }
        };
        yield_!(pause);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 40,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn random_calls_agree_with_a_sorted_list(calls in prop::collection::vec(call(), 0..300)) {
        let mut env = Env::new();
        let play = env.shared(Play { calls, ..Play::default() });
        env[play].cast = (0..CAST).map(|me| env.passive(player(play, me))).collect();
        // Whenever the run dries up, `main` makes a few of the calls.
        while !env[play].calls.is_empty() {
            for _ in 0..5 {
                let call = env[play].calls.pop().unwrap_or(Call::Passivate);
                direct(&mut env, play, call, None);
                env[play].check(&env, None);
            }
            env = env.fork().unwrap();
            env.run().unwrap();
            prop_assert!(env[play].list.is_empty());
            prop_assert_eq!(env.now(), env[play].now);
        }
    }
}

#[process]
fn numbered(env: &mut Env, order: Shared<Vec<u32>>, number: u32) {
    env[order].push(number);
}

/// Each goes between the last two, where halving a gap would run out of room after 64.
#[test]
fn any_number_can_be_placed_in_the_same_gap() {
    for first in [At(0.0).into(), At(1.0).into(), At(1.0).prior()] {
        let mut env = Env::new();
        let order = env.shared(Vec::new());
        let mut last = env.passive(numbered(order, 0));
        last.activate(&mut env, first);
        for number in 1..1000 {
            let next = env.passive(numbered(order, number));
            match number % 2 {
                0 => next.activate(&mut env, Before(last)),
                _ => next.activate(&mut env, After(last)),
            }
            last = next;
        }
        env.run().unwrap();
        let expected = (0..1000).step_by(2).chain((1..1000).rev().step_by(2));
        assert!(expected.eq(env[order].iter().copied()));
    }
}

#[test]
fn finding_the_first_of_many_looks_at_few() {
    let mut env = Env::new();
    let order = env.shared(Vec::new());
    let place = |number| {
        let process = env.passive(numbered(order, number));
        process.activate(&mut env, At((2 + number * 7919 % 5000).into()));
        process.id()
    };
    let processes: Vec<_> = (0..5000).map(place).collect();
    _ = env.timer(1.0);
    let looks = std::cell::Cell::new(0);
    let first = env.next_wake(None, |_| looks.replace(looks.get() + 1) < 20);
    assert_eq!(first, env.waiter_of(processes[0]));
    assert!(looks.get() < 20);
    // 2679 is the inverse of 7919, modulo 5000.
    for number in [0, 1, 2500] {
        let next = processes[(number + 2679) % 5000];
        assert_eq!(processes[number].next_ev(&env), Some(next));
    }
}
