//! Handles go on working in natural models, and what is gone is an error and never a wrong value.

use std::collections::HashMap;
use std::sync::Arc;

use desim_runtime::prelude::*;

use crate::journal::answer;

/// More than two periods of grace.
const MANY: u32 = 110_000;

/// Makes and lets go of shared state for `MANY` customers.
#[process]
fn churn(env: &mut Env) {
    for n in 0..MANY {
        yield_!(timeout(1.0));
        std::hint::black_box(env.shared(n));
    }
}

#[test]
fn a_server_can_trigger_the_event_of_a_customer_who_has_left() {
    #[process]
    fn customer(env: &mut Env, orders: Store<Event<u32>>) {
        let ready = env.event();
        yield_!(orders.put(ready));
        yield_!(ready | timeout(1.0));
    }

    #[process]
    fn source(env: &mut Env, orders: Store<Event<u32>>) {
        for _ in 0..MANY {
            env.process(customer(orders));
            yield_!(timeout(1.0));
        }
    }

    /// Falls ever further behind, in the end by more than the first period of grace.
    #[process]
    fn server(env: &mut Env, orders: Store<Event<u32>>) {
        for n in 0..MANY {
            let ready = yield_!(orders.get());
            yield_!(timeout(4.0));
            ready.succeed(env, n);
        }
    }

    let mut env = Env::new();
    let orders = Store::new(&mut env);
    env.process(source(orders));
    let server = env.process(server(orders));
    env.run_until(server).unwrap();
    assert_eq!(env.now(), 4.0 * f64::from(MANY));
}

#[test]
fn what_a_set_up_process_makes_once_or_all_at_once_outlives_it() {
    #[process]
    fn set_up(env: &mut Env) -> (Resource, Vec<Shared<u32>>) {
        let people = (0..MANY).map(|n| env.shared(n)).collect();
        (Resource::new(env, 3), people)
    }

    let mut env = Env::new();
    let set_up = env.process(set_up());
    env.process(churn());
    env.run().unwrap();
    let (desk, people) = env.run_until(set_up).unwrap();
    assert_eq!(desk.capacity(&env), 3);
    assert!(people.into_iter().map(|it| env[it]).eq(0..MANY));
}

#[test]
fn a_customer_keeps_what_the_source_made_for_it_however_long_it_stays() {
    #[derive(Clone, Copy)]
    struct Ticket(Shared<u32>);

    #[process]
    fn customer(env: &mut Env, n: u32, ticket: Ticket, checked: Shared<u32>) {
        yield_!(timeout(if n % 1_000 == 500 { 1e6 } else { 1.0 }));
        env[checked] += u32::from(env[ticket.0] == n);
    }

    #[process]
    fn source(env: &mut Env, checked: Shared<u32>) {
        for n in 0..MANY {
            let ticket = Ticket(env.shared(n));
            env.process(customer(n, ticket, checked));
            yield_!(timeout(1.0));
        }
    }

    let mut env = Env::new();
    let checked = env.shared(0);
    env.process(source(checked));
    env.run().unwrap();
    assert_eq!(env[checked], MANY);
}

/// Makes a record in each instant, and gathers them where the macro cannot see it. It uses the one
/// at `in_use` now and then.
#[process]
fn registrar(env: &mut Env, keeps: bool, in_use: usize) -> Vec<Shared<u32>> {
    let mut records = Vec::new();
    for n in 0..MANY {
        yield_!(timeout(1.0));
        let record = env.shared(n);
        records.extend([if keeps { record.keep(env) } else { record }]);
        if let Some(&record) = records.get(in_use).filter(|_| n % 1_000 == 0) {
            std::hint::black_box(env[record]);
        }
    }
    records
}

#[process]
fn read(env: &mut Env, record: Shared<u32>) -> u32 {
    env[record]
}

#[test]
fn a_record_stays_while_it_is_recent_or_in_use_and_is_then_an_error() {
    let mut env = Env::new();
    let registrar = env.process(registrar(false, 100));
    let records = env.run_until(registrar).unwrap();
    assert_eq!(env[records[100]], 100);
    let mut late = env.fork().unwrap();
    late.process(read(records[101]));
    assert_eq!(late.run().unwrap_err().kind(), ErrorKind::StaleHandle);
    assert!((MANY - 49_000..MANY).all(|n| env[records[n as usize]] == n));
}

#[test]
fn a_kept_record_stays_until_it_is_discarded() {
    let mut env = Env::new();
    let registrar = env.process(registrar(true, 0));
    let records = env.run_until(registrar).unwrap();
    assert!(records.iter().map(|&it| env[it]).eq(0..MANY));
    records[7].discard(&mut env);
    env.process(read(records[7]));
    assert_eq!(env.run().unwrap_err().kind(), ErrorKind::StaleHandle);
}

#[test]
fn the_results_of_many_children_can_be_gathered_at_the_end() {
    #[process]
    fn parent(env: &mut Env, children: u32, gap: f64) -> bool {
        let mut started = Vec::new();
        for n in 0..children {
            if n.is_multiple_of(2) {
                started.push(env.process(answer(1.0, n)));
            } else {
                let child = env.process(answer(1.0, n));
                started.push(child);
            }
            yield_!(timeout(gap));
        }
        yield_!(all_of(started)).into_iter().eq(0..children)
    }

    for (children, gap) in [(MANY, 1.0), (MANY, 0.0)] {
        let mut env = Env::new();
        let parent = env.process(parent(children, gap));
        assert!(env.run_until(parent).unwrap());
    }
}

#[test]
fn records_that_are_gathered_for_a_report_stay() {
    #[derive(Clone, Default)]
    struct Files {
        all: Vec<(u32, Shared<u32>)>,
        sample: HashMap<u32, Shared<u32>>,
    }

    #[process]
    fn patient(env: &mut Env, n: u32, chart: Shared<u32>, files: Shared<Files>) {
        let record = env.shared(n);
        yield_!(timeout(1.0));
        env[files].all.push((n, record));
        if n.is_multiple_of(100) {
            env[files].sample.insert(n, chart);
        }
    }

    #[process]
    fn source(env: &mut Env, files: Shared<Files>) {
        for n in 0..MANY {
            env.process(patient(n, env.shared(n), files));
            yield_!(timeout(1.0));
        }
    }

    let mut env = Env::new();
    let files = env.shared(Files::default());
    env.process(source(files));
    env.run().unwrap();
    let Files { all, sample } = env[files].clone();
    assert_eq!((all.len(), sample.len()), (110_000, 1_100));
    assert!(all.into_iter().chain(sample).all(|(n, it)| env[it] == n));
}

#[test]
fn a_push_that_only_looks_like_gathering_means_what_it_says() {
    #[derive(Clone, Debug, PartialEq)]
    struct Event(String);

    #[derive(Default)]
    struct Tray(Option<Shared<u32>>);

    impl Tray {
        fn push(&mut self, state: Shared<u32>) {
            self.0 = Some(state);
        }
    }

    #[process]
    fn gatherer(env: &mut Env, event: Event) -> (Vec<Event>, u32) {
        let (mut events, mut tray) = (Vec::new(), Tray::default());
        yield_!(timeout(1.0));
        events.push(event);
        tray.push(env.shared(yield_from_!(answer(1.0, 5))));
        (events, env[tray.0.unwrap()])
    }

    let mut env = Env::new();
    let gatherer = env.process(gatherer(Event("ours".into())));
    let expected = (vec![Event("ours".into())], 5);
    assert_eq!(env.run_until(gatherer).unwrap(), expected);
}

#[test]
fn a_handle_can_be_gathered_while_env_is_borrowed() {
    #[process]
    fn gatherer(env: &mut Env, shared: Shared<Vec<Event>>) -> usize {
        let (event, mut own) = (env.event::<()>(), Vec::new());
        let other = env.event();
        let list = &mut env[shared];
        list.push(other);
        own.push(other);
        list.push(event);
        let length = env[shared].len();
        own.len() + length
    }

    let mut env = Env::new();
    let shared = env.shared(Vec::new());
    let gatherer = env.process(gatherer(shared));
    assert_eq!(env.run_until(gatherer).unwrap(), 3);
}

#[test]
fn a_reclaimed_event_is_taken_for_a_success_only_if_it_was_one() {
    #[process]
    fn wait(env: &mut Env, event: Event) {
        yield_!(event);
    }

    for fails in [false, true] {
        let mut env = Env::new();
        let fired = env.event();
        fired.succeed(&mut env, ());
        env.run().unwrap();
        let other = env.event().defuse(&mut env);
        if fails {
            other.fail(&mut env, "no");
            env.run().unwrap();
        }
        other.discard(&mut env);
        let waiter = env.process(wait(fired));
        env.run_until(waiter).unwrap();
        env.process(wait(other));
        assert_eq!(env.run().unwrap_err().kind(), ErrorKind::StaleHandle);
    }
}

#[test]
fn a_value_that_is_not_clone_goes_to_one_reader() {
    struct Parcel;

    #[process]
    fn collect(env: &mut Env, delivery: Event<Parcel>) {
        yield_!(delivery);
    }

    let mut env = Env::new();
    let delivery = env.event_no_fork();
    env.process(collect(delivery));
    env.process(collect(delivery));
    delivery.succeed(&mut env, Parcel);
    let error = env.run().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::StaleHandle);
    assert_eq!(error.process(), Some("collect#1"));
}

#[test]
fn state_whose_handle_stays_in_its_block_is_dropped_at_the_end_of_it() {
    #[process]
    fn owner(env: &mut Env, token: Arc<()>) -> [usize; 2] {
        let inside = {
            let state = env.shared(token.clone());
            yield_!(timeout(1.0));
            Arc::strong_count(&env[state])
        };
        [inside, Arc::strong_count(&token)]
    }

    let mut env = Env::new();
    let owner = env.process(owner(Arc::new(())));
    assert_eq!(env.run_until(owner).unwrap(), [2, 1]);
}

#[test]
fn values_that_were_made_together_can_be_read_again_after_their_maker_has_gone() {
    #[process]
    fn task(env: &mut Env, before: Event<u32>, done: Event<u32>) {
        let finished = yield_!(before);
        yield_!(timeout(1.0));
        done.succeed(env, finished + 1);
    }

    #[process]
    fn plan(env: &mut Env) -> Vec<Event<u32>> {
        let done: Vec<_> = (0..5_000).map(|_| env.event()).collect();
        for pair in done.windows(2) {
            env.process(task(pair[0], pair[1]));
        }
        done[0].succeed(env, 0);
        done
    }

    let mut env = Env::new();
    let plan = env.process(plan());
    env.run().unwrap();
    let done = env.run_until(plan).unwrap();
    let values = done.into_iter().map(|it| env.run_until(it).unwrap());
    assert!(values.eq(0..5_000));
}

#[test]
fn the_results_of_one_phase_can_be_read_again_after_the_next() {
    #[process]
    fn phases(env: &mut Env) -> bool {
        let first: Vec<_> = (0..5_000).map(|n| env.process(answer(1.0, n))).collect();
        yield_!(all_of(first.clone()));
        let second: Vec<_> = (0..5_000).map(|n| env.process(answer(1.0, n))).collect();
        yield_!(all_of(second));
        yield_!(all_of(first)).into_iter().eq(0..5_000)
    }

    let mut env = Env::new();
    let phases = env.process(phases());
    assert!(env.run_until(phases).unwrap());
}
