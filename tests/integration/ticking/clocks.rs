//! Frequencies, and when components tick.

use super::*;
use desim_runtime::extend::Kernel;

#[test]
fn edges_are_the_multiples_of_the_period() {
    let times = [0, 1, 999, 1000, 1001];
    let each = |edge: fn(u64) -> u64| times.map(edge);
    assert_eq!(each(|t| CLOCK.this_tick(t)), [0, 1000, 1000, 1000, 2000]);
    assert_eq!(each(|t| CLOCK.next_tick(t)), [1000, 1000, 1000, 2000, 2000]);
    let later = each(|t| CLOCK.n_cycles_later(2, t));
    assert_eq!(later, [2000, 3000, 3000, 3000, 4000]);
    assert_eq!(each(|t| CLOCK.cycle(t)), [0, 0, 0, 1, 1]);
    assert_eq!(each(|t| CLOCK.half_tick(t)), [500, 1500, 1500, 1500, 2500]);
    assert_eq!(CLOCK.next_tick(960), 1000);
    assert_eq!(Frequency::ghz(3).period(), 333);
    assert_eq!(Frequency::mhz(2500).period(), 400);
    assert_eq!(Frequency::default(), CLOCK);
}

#[test]
fn a_rate_from_input_is_checked_without_a_panic() {
    assert_eq!(Frequency::try_hz(1_000_000_000).unwrap(), CLOCK);
    assert_eq!(Frequency::try_hz(1_000_000_000_000).unwrap().period(), 1);
    for hertz in [0, 1_000_000_000_001] {
        let error = Frequency::try_hz(hertz).unwrap_err().to_string();
        assert!(error.contains(&format!("at {hertz} Hz")), "{error}");
    }
}

#[test]
#[should_panic = "a frequency cannot be 0"]
fn a_frequency_of_zero_has_no_edges() {
    _ = Frequency::mhz(0).this_tick(0);
}

#[test]
#[should_panic = "at least a picosecond"]
fn a_period_below_a_picosecond_is_refused() {
    _ = Frequency::ghz(1001).period();
}

#[test]
#[should_panic = "too late to count"]
fn arithmetic_does_not_wrap() {
    _ = CLOCK.n_cycles_later(u64::MAX / 1000, 1000);
}

const LIMIT: u64 = 1 << 53;

#[test]
fn every_edge_below_the_limit_is_exact_and_the_next_is_refused() {
    let mut env = Env::new().starting_at((LIMIT - 1000) as f64);
    let times = env.shared(Vec::new());
    let tick = Script(move |env: &mut Env, _| {
        let now = picoseconds(env);
        env[times].push(now);
        true
    });
    let fast = Component::new(&mut env, Frequency::ghz(3), tick).named(&mut env, "fast");
    fast.tick_later(&mut env);
    let error = env.run().unwrap_err();
    let edges = (LIMIT - 999..LIMIT).filter(|time| time % 333 == 0);
    assert_eq!(env[times], edges.collect::<Vec<_>>());
    assert_eq!(error.kind(), ErrorKind::BadTime);
    assert!(error.to_string().contains("next tick of fast is too late"));
}

#[test]
fn times_that_the_clock_cannot_hold_are_refused() {
    #[process]
    fn long_wait(env: &mut Env) {
        yield_!(Frequency::hz(1).cycles(9008));
    }

    let mistakes: [fn(&mut Env); 5] = [
        |env| _ = env.process(long_wait()),
        |env| script(env, "late", &[], |_, _| false).tick_at(env, LIMIT + 1),
        |env| script(env, "late", &[], |_, _| false).tick_at(env, u64::MAX),
        |env| _ = env.call_after(0.5, |env| _ = picoseconds(env)),
        |env| {
            *env = Env::new().starting_at(-1.0);
            Connection::new(env, CLOCK);
        },
    ];
    for mistake in mistakes {
        let mut env = Env::new();
        mistake(&mut env);
        assert_eq!(env.run().unwrap_err().kind(), ErrorKind::BadTime);
    }
}

/// The cycles in which an idle component ticks, if `wake` is called at each of these times.
fn ticks_after(times: &[f64], wake: fn(Component<Idle>, &mut Env)) -> Vec<u64> {
    let mut env = Env::new();
    let idle = Component::new(&mut env, CLOCK, Idle(Vec::new()));
    for &time in times {
        // Being late, it comes after any tick of that time.
        env.schedule_call(time, Class::Late, move |env| wake(idle, env));
    }
    env.run().unwrap();
    env[idle].0.clone()
}

#[derive(Clone)]
struct Idle(Vec<u64>);

impl Tick for Idle {
    fn tick(&mut self, env: &mut Env, me: Component<Self>) -> bool {
        self.0.push(me.cycle(env));
        false
    }
}

#[test]
fn tick_later_books_the_next_edge_once() {
    let ticks = ticks_after(&[0.0, 0.0, 999.5, 1000.0, 4000.0], Component::tick_later);
    assert_eq!(ticks, [1, 2, 5]);
}

#[test]
fn tick_now_books_this_edge_or_else_the_next() {
    assert_eq!(ticks_after(&[0.0, 3000.5], Component::tick_now), [0, 4]);
    assert_eq!(ticks_after(&[1.0, 1000.0], Component::tick_now), [1, 2]);
    let with_next_booked = ticks_after(&[2000.0], |idle, env| {
        idle.tick_later(env);
        idle.tick_now(env);
    });
    assert_eq!(with_next_booked, [3]);
}

#[test]
fn alarms_neither_repeat_a_tick_nor_hide_one() {
    let ticks = ticks_after(&[0.0], |idle, env| {
        for time in [9000, 4001, 5000, 1000, 9000] {
            idle.tick_at(env, time);
        }
        idle.tick_now(env);
        idle.tick_later(env);
    });
    assert_eq!(ticks, [0, 1, 5, 9]);
}

#[test]
fn ticking_every_cycle_exposes_a_wait_that_nothing_would_end() {
    let outcome = |horizon| {
        let mut env = Env::new();
        let log = env.shared(Vec::new());
        script(&mut env, "dozer", &[], move |env, cycle| {
            if cycle == 7 {
                note(env, log, "done");
            }
            cycle == 7
        })
        .tick_later(&mut env);
        tick_every_cycle_until(&mut env, horizon);
        env.run().unwrap();
        (env[log].join(" "), env.now())
    };
    assert_eq!(outcome(0), (String::new(), 1000.0));
    assert_eq!(outcome(20_000), ("done@7".to_owned(), 20_000.0));
}

#[test]
fn a_component_that_always_asks_for_now_still_moves_the_clock() {
    #[derive(Clone)]
    struct Eager(Vec<u64>);

    impl Tick for Eager {
        fn tick(&mut self, env: &mut Env, me: Component<Self>) -> bool {
            self.0.push(me.cycle(env));
            me.tick_now(env);
            me.tick_at(env, picoseconds(env));
            true
        }
    }

    let mut env = Env::new();
    let eager = Component::new(&mut env, CLOCK, Eager(Vec::new()));
    eager.tick_now(&mut env);
    env.run_until(4000.0).unwrap();
    assert_eq!(env[eager].0, [0, 1, 2, 3]);
}

#[test]
fn many_alarms_that_are_set_twice_and_out_of_order_each_tick_once() {
    let mut env = Env::new();
    let cycles = env.shared(Vec::new());
    let sleeper = script(&mut env, "sleeper", &[], move |env, cycle| {
        env[cycles].push(cycle);
        false
    });
    for turn in 0..4000 {
        sleeper.tick_at(&mut env, turn * 773 % 2000 * 1000);
    }
    env.run().unwrap();
    assert!(env[cycles].iter().copied().eq(0..2000));
}
