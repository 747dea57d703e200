//! Schedules with more entries than the heap keeps by itself.

use std::collections::BTreeMap;

use desim_runtime::prelude::*;

const TIMERS: usize = 30_000;

/// Ties, a heavy tail, many orders of magnitude, and a few far off among many near.
const DELAYS: [fn(&mut Env) -> f64; 4] = [
    |env| f64::from(env.uniform(1..4)),
    |env| env.uniform(1e-9..1.0_f64).powi(-2),
    |env| 10_f64.powf(env.uniform(-9.0..9.0)),
    |env| env.exp(1.0) + if env.chance(0.01) { 1e12 } else { 0.0 },
];

#[test]
fn timers_that_are_moved_and_cancelled_go_off_in_order() {
    for delay in DELAYS {
        let mut env = Env::new().starting_at(-2.0);
        let fired = env.shared(Vec::new());
        // By time, then by when each was set.
        let mut due = BTreeMap::new();
        let mut timers = Vec::<(Timer, (i64, usize))>::new();
        let mut expected = Vec::new();
        for order in 0..4 * TIMERS {
            let time = env.now() + delay(&mut env);
            let bits = time.to_bits().cast_signed();
            let key = (if bits < 0 { bits ^ i64::MAX } else { bits }, order);
            let old = env.uniform(0..=timers.len());
            if order > TIMERS
                && order % 2 == 0
                && let Some((timer, was)) = timers.get_mut(old)
            {
                if let Some(number) = due.remove(was) {
                    if order % 8 == 0 {
                        assert!(timer.cancel(&mut env));
                    } else {
                        timer.move_to(&mut env, time, Class::Normal);
                        due.insert(key, number);
                        *was = key;
                    }
                }
            } else {
                let (timer, number) = (env.timer_at(time, Class::Normal), timers.len());
                timer.on_processed(&mut env, move |env, _| env[fired].push(number));
                due.insert(key, number);
                timers.push((timer, key));
            }
            if order > TIMERS && order % 3 == 0 {
                env.step().unwrap();
                expected.extend(due.pop_first().map(|it| it.1));
            }
        }
        assert!(due.len() > TIMERS / 2);
        expected.extend(due.into_values());
        for mut env in [env.fork().unwrap(), env] {
            env.run().unwrap();
            assert!(env[fired] == expected);
        }
    }
}

#[test]
fn they_allocate_nothing_in_steady_state() {
    #[process]
    fn sleeper(env: &mut Env, delay: fn(&mut Env) -> f64, left: Shared<usize>) {
        loop {
            yield_!(timeout(delay(env)));
            env[left] -= 1;
            if env[left] == 0 {
                env.stop();
            }
        }
    }
    for delay in DELAYS {
        let mut env = Env::new();
        let left = env.shared(TIMERS);
        for _ in 0..TIMERS {
            env.process(sleeper(delay, left));
        }
        env.run().unwrap();
        env[left] = 5 * TIMERS;
        let used = allocation_counter::measure(|| env.run().unwrap());
        assert_eq!((env[left], used.count_total), (0, 0));
    }
}
