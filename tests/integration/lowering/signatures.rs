//! Arguments, results, generics, methods and recursion.

use std::fmt::Display;
use std::sync::{Arc, Mutex};

use desim_runtime::prelude::*;

/// The result and the time at which it came.
fn run<P: Process>(process: P) -> (P::Output, f64) {
    let mut env = Env::new();
    let handle = env.process(process);
    (env.run_until(handle).unwrap(), env.now())
}

#[test]
fn parameters_may_be_patterns() {
    #[process]
    fn sum(env: &mut Env, (first, mut second): (u32, u32), _: bool, mut third: u32) -> u32 {
        yield_!(timeout(1.0));
        second *= 10;
        third *= 100;
        first + second + third
    }
    assert_eq!(run(sum((1, 2), true, 3)), (321, 1.0));
}

#[test]
fn the_environment_may_have_any_name() {
    #[process]
    fn named(sim: &mut Env) -> f64 {
        let env = 2.0;
        yield_!(timeout(env));
        sim.now() + env
    }
    #[process]
    fn unnamed(_: &mut Env) {
        yield_!(timeout(1.0));
    }
    #[process]
    fn silenced(_env: &mut Env) {
        yield_from_!(unnamed());
    }
    assert_eq!(run(named()), (4.0, 2.0));
    assert_eq!(run(silenced()), ((), 1.0));
}

#[test]
fn arguments_are_dropped_in_reverse_whether_or_not_they_are_used() {
    struct Noisy(u32, Arc<Mutex<Vec<u32>>>);
    impl Drop for Noisy {
        fn drop(&mut self) {
            self.1.lock().unwrap().push(self.0);
        }
    }
    fn plain(_first: Noisy, _: Noisy, (_third, _): (Noisy, u32), _fourth: Noisy) {}
    #[process]
    fn lowered(env: &mut Env, _first: Noisy, _: Noisy, (_third, _): (Noisy, u32), _fourth: Noisy) {
        yield_!(timeout(1.0));
    }
    let log = Arc::new(Mutex::new(Vec::new()));
    let noisy = |id| Noisy(id, Arc::clone(&log));
    plain(noisy(1), noisy(2), (noisy(3), 0), noisy(4));
    let expected = std::mem::take(&mut *log.lock().unwrap());

    let mut env = Env::new();
    env.process(lowered(noisy(1), noisy(2), (noisy(3), 0), noisy(4)));
    env.run_until(0.5).unwrap();
    assert!(log.lock().unwrap().is_empty());
    env.run().unwrap();
    assert_eq!(*log.lock().unwrap(), expected);
}

#[test]
fn generics_of_every_kind() {
    #[process]
    fn join<T, const N: usize>(env: &mut Env, items: [T; N], glue: impl Display) -> String
    where
        T: Display,
    {
        let mut parts = Vec::with_capacity(N);
        for item in items {
            yield_!(timeout(1.0));
            parts.push(item.to_string());
        }
        parts.join(&glue.to_string())
    }
    #[process]
    fn default<T: Default>(env: &mut Env) -> T {
        yield_!(timeout(1.0));
        T::default()
    }
    assert_eq!(run(join([1, 2, 3], '-')), ("1-2-3".to_owned(), 3.0));
    assert_eq!(run(default::<u8>()), (0, 1.0));
}

#[test]
fn a_process_takes_closures_iterators_and_processes() {
    #[process]
    fn each<I: Iterator<Item = f64>>(
        env: &mut Env,
        delays: I,
        mut scale: impl FnMut(f64) -> f64,
        last: impl Process<Output = u32>,
    ) -> u32 {
        for delay in delays {
            yield_!(timeout(scale(delay)));
        }
        yield_from_!(last)
    }
    #[process]
    fn seven(env: &mut Env) -> u32 {
        yield_!(timeout(0.5));
        7
    }
    assert_eq!(
        run(each([1.0, 2.0].into_iter(), |it| it * 2.0, seven())),
        (7, 6.5)
    );
}

#[test]
fn the_result_may_be_opaque() {
    #[process]
    fn label(env: &mut Env) -> impl Display + Send {
        yield_!(timeout(1.0));
        env.now()
    }
    assert_eq!(run(label()).0.to_string(), "1");
}

#[derive(Clone, Debug, PartialEq)]
struct Machine {
    made: u32,
}

impl Machine {
    const CYCLE: f64 = 2.0;

    #[process]
    fn make(mut self, env: &mut Env, parts: u32) -> Self {
        for _ in 0..parts {
            yield_!(timeout(Self::CYCLE));
            self.made += 1;
        }
        assert_eq!(
            format!("{self:?}"),
            format!("Machine {{ made: {} }}", self.made)
        );
        self
    }

    #[process]
    fn working(env: &mut Env, me: Shared<Self>) -> ! {
        loop {
            let Self { made } = yield_from_!(env[me].clone().make(1));
            env[me].made = made;
        }
    }
}

#[test]
fn a_method_takes_self_by_value() {
    assert_eq!(run(Machine { made: 1 }.make(2)), (Machine { made: 3 }, 4.0));
}

#[test]
fn an_object_runs_on_its_shared_state() {
    let mut env = Env::new();
    let machine = env.shared(Machine { made: 0 });
    env.process(Machine::working(machine));
    env.run_until(7.0).unwrap();
    assert_eq!(env[machine].made, 3);
}

#[test]
fn methods_of_generic_types_and_of_traits() {
    struct Parcel<T>(T);
    impl<T: Send + 'static> Parcel<T> {
        #[process]
        fn deliver(self, env: &mut Env) -> T {
            yield_!(timeout(1.0));
            self.0
        }
    }
    trait Timed: Sized {
        fn duration(&self) -> f64;

        #[process]
        fn perform(self, env: &mut Env) {
            yield_!(timeout(self.duration()));
        }
    }
    impl Timed for u32 {
        fn duration(&self) -> f64 {
            f64::from(*self)
        }
    }
    assert_eq!(run(Parcel("letter").deliver()), ("letter", 1.0));
    assert_eq!(run(3.perform()), ((), 3.0));
}

#[test]
fn a_process_spawns_itself() {
    #[process]
    fn fibonacci(env: &mut Env, n: u32) -> u32 {
        yield_!(timeout(1.0));
        if n < 2 {
            return n;
        }
        let (first, second) = (env.process(fibonacci(n - 1)), env.process(fibonacci(n - 2)));
        yield_!(first) + yield_!(second)
    }
    assert_eq!(run(fibonacci(10)), (55, 10.0));
}

#[test]
fn a_process_runs_itself_inline() {
    #[process]
    fn hanoi(env: &mut Env, discs: u32) -> u32 {
        if discs == 0 {
            return 0;
        }
        let before = yield_from_!(hanoi(discs - 1));
        yield_!(timeout(1.0));
        before + 1 + yield_from_!(hanoi(discs - 1))
    }
    assert_eq!(run(hanoi(5)), (31, 31.0));
}

#[test]
fn two_processes_run_each_other_through_a_box() {
    #[process]
    fn is_even(env: &mut Env, n: u32) -> bool {
        n == 0 || yield_from_!(is_odd(n - 1).boxed(env))
    }
    #[process]
    fn is_odd(env: &mut Env, n: u32) -> bool {
        yield_!(timeout(1.0));
        n != 0 && yield_from_!(is_even(n - 1))
    }
    assert_eq!(run(is_even(6)), (true, 3.0));
}

#[test]
fn a_process_may_be_nested_in_another() {
    #[process]
    fn outer(env: &mut Env) -> u32 {
        #[process]
        fn inner(env: &mut Env, n: u32) -> u32 {
            yield_!(timeout(1.0));
            n + 1
        }
        yield_from_!(inner(yield_from_!(inner(0))))
    }
    assert_eq!(run(outer()), (2, 2.0));
}

#[test]
fn a_macro_makes_a_process_and_its_names_stay_apart() {
    macro_rules! stage {
        ($name:ident, $local:ident: $ty:ty, $delay:expr, $extra:stmt) => {
            #[process]
            fn $name(env: &mut Env, $local: $ty) -> ($ty, $ty) {
                let count = 100;
                yield_!(timeout($delay * 2.0));
                $extra;
                yield_!(timeout(1.0));
                (count, $local)
            }
        };
    }
    stage!(polish, count: u32, 1.0 + 2.0, assert_eq!(count, 5));
    assert_eq!(run(polish(5)), ((100, 5), 7.0));
}

mod without_the_prelude {
    #![no_implicit_prelude]

    #[::desim_runtime::process]
    pub fn count(env: &mut ::desim_runtime::Env) -> ::core::option::Option<u32> {
        let mut total = 0;
        for step in 1..=3 {
            ::desim_runtime::yield_!(::desim_runtime::timeout(1.0));
            total = u32::checked_add(total, step)?;
        }
        ::core::option::Option::Some(total)
    }
}

#[test]
fn the_expansion_needs_no_import() {
    assert_eq!(run(without_the_prelude::count()), (Some(6), 3.0));
}
