//! The five models. Each adds its statistic up in `total`.

use desim_runtime::prelude::*;

/// A source puts arrival times into a store, and one server works through them.
pub fn mm1(env: &mut Env, n: u64, total: Shared<f64>) {
    let line = Store::new(env);
    env.process(source(n, line));
    env.process(server(line, total));
}

#[process]
fn source(env: &mut Env, n: u64, line: Store<f64>) {
    for _ in 0..n {
        yield_!(timeout(env.exp(1.0 / 0.9)));
        yield_!(line.put(env.now()));
    }
}

#[process]
fn server(env: &mut Env, line: Store<f64>, time_in_system: Shared<f64>) {
    loop {
        let arrived = yield_!(line.get());
        yield_!(timeout(env.exp(1.0)));
        env[time_in_system] += env.now() - arrived;
    }
}

#[process]
fn arrivals<P, F>(env: &mut Env, n: u64, mean_gap: f64, customer: F)
where
    P: Process,
    F: Fn() -> P + Clone + Send + 'static,
{
    for _ in 0..n {
        yield_!(timeout(env.exp(mean_gap)));
        env.process(customer());
    }
}

/// A process for each customer, and four servers.
pub fn mmc(env: &mut Env, n: u64, total: Shared<f64>) {
    let servers = Resource::new(env, 4);
    env.process(arrivals(n, 1.0 / 3.6, move || patient(servers, total)));
}

#[process]
fn patient(env: &mut Env, servers: Resource, waited: Shared<f64>) {
    let arrived = env.now();
    with_!(turn = servers.request(), {
        yield_!(turn);
        env[waited] += env.now() - arrived;
        yield_!(timeout(env.exp(1.0)));
    });
}

/// As `mmc` but overloaded, and each request races the customer's patience.
pub fn renege(env: &mut Env, n: u64, total: Shared<f64>) {
    let servers = Resource::new(env, 4);
    env.process(arrivals(n, 1.0 / 4.4, move || impatient(servers, total)));
}

#[process]
fn impatient(env: &mut Env, servers: Resource, lost: Shared<f64>) {
    with_!(turn = servers.request(), {
        if let (Some(()), _) = yield_!(turn | timeout(env.exp(2.0))) {
            yield_!(timeout(env.exp(1.0)));
        } else {
            env[lost] += 1.0;
        }
    });
}

/// A hundred workers, and a process that interrupts one at random `n` times.
pub fn interrupt(env: &mut Env, n: u64, total: Shared<f64>) -> ProcessHandle {
    let workers = (0..100).map(|_| env.process(worker(total))).collect();
    env.process(breaker(n, workers))
}

#[process]
fn worker(env: &mut Env, done: Shared<f64>) {
    loop {
        if yield_!(timeout(env.exp(100.0)).interruptible()).is_ok() {
            env[done] += 1.0;
        }
    }
}

#[process]
fn breaker(env: &mut Env, n: u64, workers: Vec<ProcessHandle>) {
    for _ in 0..n {
        yield_!(timeout(env.exp(1.0)));
        workers[env.uniform(0..workers.len())].interrupt(env);
    }
}

/// Processes that do nothing but sleep.
pub fn hold(env: &mut Env, processes: u64, total: Shared<f64>) {
    for _ in 0..processes {
        env.process(sleeper(total));
    }
}

#[process]
fn sleeper(env: &mut Env, wakes: Shared<f64>) {
    loop {
        yield_!(timeout(env.exp(1.0)));
        env[wakes] += 1.0;
    }
}
