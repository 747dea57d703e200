//! Memory stays flat however many customers pass through, in each natural way of writing a model.
//!
//! Each customer of `assert_flat` returns a value that nobody joins, has shared state of its own,
//! and races an event that fires for only half of them. Set `CUSTOMERS` for a longer run.

use desim_runtime::prelude::*;

/// Every period of grace is over after this many, and every list has had its last doubling.
const WARM_UP: u32 = 220_000;

type Total = Shared<u64>;

#[derive(Clone, Copy)]
struct Visit {
    state: Shared<u64>,
    call: Event,
}

impl Visit {
    fn new(env: &mut Env) -> Self {
        Self {
            state: env.shared(0),
            call: env.event(),
        }
    }
}

fn is_called(env: &Env) -> bool {
    env.now() % 2.0 == 0.0
}

#[process]
fn customer(env: &mut Env, state: Shared<u64>, call: Event, total: Total) -> u64 {
    if is_called(env) {
        call.succeed(env, ());
    }
    yield_!(call | timeout(2.5));
    env[state] += 1;
    env[total] += env[state];
    env[total]
}

#[process]
fn self_sufficient(env: &mut Env, total: Total) -> u64 {
    let state = env.shared(0);
    let call = env.event();
    if is_called(env) {
        call.succeed(env, ());
    }
    yield_!(call | timeout(2.5));
    env[state] += 1;
    env[total] += env[state];
    env[total]
}

/// Starts one customer in each unit of time.
#[process]
fn source(env: &mut Env, total: Total, start: fn(&mut Env, Total)) {
    loop {
        start(env, total);
        yield_!(timeout(1.0));
    }
}

/// Checks that `model` serves a customer in each unit of time, and gains no memory once warm.
fn assert_flat<P: Process>(name: &str, model: impl FnOnce(Total) -> P) {
    let customers = std::env::var("CUSTOMERS").map_or(WARM_UP + 130_000, |it| it.parse().unwrap());
    let mut env = Env::new();
    let total = env.shared(0);
    env.process(model(total));
    let mut run_until = |time: f64| allocation_counter::measure(|| env.run_until(time).unwrap());
    let (warm, rest) = (run_until(WARM_UP.into()), run_until(customers.into()));
    let (held, gained) = (warm.bytes_current, rest.bytes_max);
    println!("{name}: {held} bytes once warm, and at most {gained} more by {customers}");
    assert!(env[total].abs_diff(customers.into()) <= 4, "{}", env[total]);
    // A leak of one byte for each customer would be more than this.
    assert!(gained < 100_000, "{name} gained {gained} bytes");
}

#[test]
fn the_customer_makes_its_own() {
    #[process]
    fn source(env: &mut Env, total: Total) {
        loop {
            env.process(self_sufficient(total));
            yield_!(timeout(1.0));
        }
    }

    assert_flat("own", source);
}

#[test]
fn the_customer_makes_its_own_and_passes_them_on() {
    #[process]
    fn outer(env: &mut Env, total: Total) -> u64 {
        let visit = Visit::new(env);
        yield_from_!(customer(visit.state, visit.call, total))
    }

    let start = |env: &mut Env, total| _ = env.process(outer(total));
    assert_flat("passed on", |total| source(total, start));
}

#[test]
fn the_source_makes_them_and_passes_them_in() {
    #[process]
    fn source(env: &mut Env, total: Total) {
        loop {
            let state = env.shared(0);
            let call = env.event();
            env.process(customer(state, call, total));
            yield_!(timeout(1.0));
        }
    }

    assert_flat("passed in", source);
}

#[test]
fn the_source_makes_them_in_the_call() {
    #[process]
    fn source(env: &mut Env, total: Total) {
        loop {
            env.process(customer(env.shared(0), env.event(), total));
            yield_!(timeout(1.0));
        }
    }

    assert_flat("in the call", source);
}

#[test]
fn a_plain_function_makes_them_and_names_each_customer() {
    fn arrive(env: &mut Env, total: Total) {
        let (visit, name) = (Visit::new(env), format!("customer of {}", env.now()));
        let customer = env.process(customer(visit.state, visit.call, total));
        customer.named(env, &name);
    }

    assert_flat("plain function", |total| source(total, arrive));
}

#[test]
fn they_travel_through_a_store() {
    #[process]
    fn clerk(env: &mut Env, queue: Store<Visit>, total: Total) {
        loop {
            let visit = yield_!(queue.get());
            env.process(customer(visit.state, visit.call, total));
        }
    }

    #[process]
    fn source(env: &mut Env, total: Total) {
        let queue = Store::new(env);
        env.process(clerk(queue, total));
        loop {
            yield_!(queue.put(Visit::new(env)));
            yield_!(timeout(1.0));
        }
    }

    assert_flat("store", source);
}

#[test]
fn they_wait_in_a_list() {
    #[process]
    fn source(env: &mut Env, total: Total) {
        let mut queue = Vec::new();
        loop {
            queue.push((env.shared(0), env.event()));
            if queue.len() > 1 {
                let (state, call) = queue.remove(0);
                env.process(customer(state, call, total));
            }
            yield_!(timeout(1.0));
        }
    }

    assert_flat("list", source);
}

#[test]
fn each_customer_starts_the_next() {
    #[process]
    fn link(env: &mut Env, total: Total) -> u64 {
        let visit = Visit::new(env);
        yield_!(timeout(1.0));
        env.process(link(total));
        yield_from_!(customer(visit.state, visit.call, total))
    }

    #[process]
    fn first(env: &mut Env, total: Total) {
        env[total] += 1;
        env.process(link(total));
    }

    assert_flat("chain", first);
}

#[test]
fn a_callback_is_the_source() {
    fn arrive(env: &mut Env, total: Total) {
        let visit = Visit::new(env);
        env.process(customer(visit.state, visit.call, total));
        env.call_after(1.0, move |env| arrive(env, total));
    }

    #[process]
    fn first(env: &mut Env, total: Total) {
        arrive(env, total);
    }

    assert_flat("callback", first);
}

#[test]
fn a_million_jobs_allocate_nothing_after_the_hundredth() {
    #[process]
    fn job(env: &mut Env, server: Resource) {
        with_!(turn = server.request(), {
            yield_!(turn);
            yield_!(timeout(1.0));
        });
    }

    #[process]
    fn source(env: &mut Env, server: Resource) {
        for n in 0..1_000_000 {
            yield_!(until(f64::from(2 * n)));
            env.process(job(server));
        }
    }

    let mut env = Env::new();
    let server = Resource::new(&mut env, 1);
    env.process(source(server));
    env.run_until(200.0).unwrap();
    let rest = allocation_counter::measure(|| env.run().unwrap());
    assert_eq!((env.now(), rest.count_total), (1_999_999.0, 0));
}
