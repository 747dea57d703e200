//! The five main workloads in odem-rs.
//!
//! Processes are jobs in a pool, as in its own benchmarks, and races are forks. It has no resource
//! of several units, so `Servers` is built on its waiting line. Nothing gathers statistics.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::pin::pin;
use std::task::Waker;
use std::time::Instant;

use odem_rs::prelude::*;
use odem_rs::rand::SeedableRng;
use odem_rs::rand_distr::Exp1;
use odem_rs::rand_xoshiro::Xoshiro256PlusPlus;
use odem_rs::sync::chain::Chain;

/// What the processes of a run share.
struct World {
    rng: RefCell<Xoshiro256PlusPlus>,
    total: Cell<f64>,
}

impl World {
    fn exp(&self, mean: f64) -> f64 {
        mean * self.rng.borrow_mut().sample::<f64, _>(Exp1)
    }

    fn add(&self, amount: f64) {
        self.total.set(self.total.get() + amount);
    }
}

/// A plain queue and a waker, as in its own M/M/1 example.
async fn mm1(sim: &Sim, world: &World, n: u64) {
    let line = RefCell::new(VecDeque::new());
    let idle_server = Cell::new(None::<Waker>);
    let source = async {
        for _ in 0..n {
            sim.advance(world.exp(1.0 / 0.9)).await;
            line.borrow_mut().push_back(sim.now());
            if let Some(server) = idle_server.take() {
                server.wake();
            }
        }
    };
    let source = pin!(Job::new(source));
    sim.activate(source);
    for _ in 0..n {
        if line.borrow().is_empty() {
            idle_server.set(Some(waker().await));
            sleep().await;
        }
        let arrived = line.borrow_mut().pop_front().expect("the source woke us");
        sim.advance(world.exp(1.0)).await;
        world.add(sim.now() - arrived);
    }
}

/// A released server goes straight to the head of the line, as its `Facility` does.
struct Servers {
    free: Cell<u32>,
    line: Chain,
}

impl Servers {
    fn new(count: u32) -> Self {
        Self {
            free: Cell::new(count),
            line: Chain::new(),
        }
    }

    fn try_seize(&self) -> bool {
        self.free.replace(self.free.get().saturating_sub(1)) > 0
    }

    fn release(&self) {
        if self.line.is_empty() {
            self.free.set(self.free.get() + 1);
        } else {
            self.line.notify_one();
        }
    }
}

async fn arrivals<F>(sim: &Sim, world: &World, n: u64, mean_gap: f64, customer: impl Fn() -> F)
where
    F: Future<Output = ()>,
{
    let customers = pin!(Pool::dynamic().with(Job::new));
    for _ in 0..n {
        sim.advance(world.exp(mean_gap)).await;
        customers.activate(sim, customer());
    }
    while !customers.is_empty() {
        sim.advance(1.0).await;
    }
}

/// Whether `event` comes within `limit`.
async fn within(sim: &Sim, limit: f64, event: impl Future<Output = ()>) -> bool {
    let in_time = async {
        event.await;
        true
    };
    let too_late = async {
        sim.advance(limit).await;
        false
    };
    sim.fork(in_time).or(too_late).await
}

async fn mmc(sim: &Sim, world: &World, n: u64) {
    let servers = Servers::new(4);
    let customer = || async {
        let arrived = sim.now();
        if !servers.try_seize() {
            servers.line.fifo().await;
        }
        world.add(sim.now() - arrived);
        sim.advance(world.exp(1.0)).await;
        servers.release();
    };
    arrivals(sim, world, n, 1.0 / 3.6, customer).await;
}

async fn renege(sim: &Sim, world: &World, n: u64) {
    let servers = Servers::new(4);
    let customer = || async {
        if servers.try_seize() || within(sim, world.exp(2.0), servers.line.fifo()).await {
            sim.advance(world.exp(1.0)).await;
            servers.release();
        } else {
            world.add(1.0);
        }
    };
    arrivals(sim, world, n, 1.0 / 4.4, customer).await;
}

async fn interrupt(sim: &Sim, world: &World, n: u64) {
    let alarms: [Chain; 100] = std::array::from_fn(|_| Chain::new());
    let workers = pin!(Pool::dynamic().with(Job::new));
    for alarm in &alarms {
        workers.activate(sim, async move {
            loop {
                if !within(sim, world.exp(100.0), alarm.fifo()).await {
                    world.add(1.0);
                }
            }
        });
    }
    for _ in 0..n {
        sim.advance(world.exp(1.0)).await;
        let chosen = world.rng.borrow_mut().random_range(0..alarms.len());
        alarms[chosen].notify_one();
    }
}

async fn hold(sim: &Sim, world: &World, processes: u64, n: u64) {
    let sleepers = pin!(Pool::dynamic().with(Job::new));
    for _ in 0..processes {
        sleepers.activate(sim, async {
            loop {
                sim.advance(world.exp(1.0)).await;
                world.add(1.0);
            }
        });
    }
    sim.advance(n as f64 / processes as f64).await;
}

fn run(model: impl AsyncFnOnce(&Sim)) {
    simulation(model).expect("no model deadlocks");
}

fn main() {
    let mut arguments = std::env::args().skip(1);
    let name = arguments.next().unwrap_or_default();
    let sizes: Result<Vec<u64>, _> = arguments.map(|size| size.parse()).collect();
    let sizes = sizes.unwrap_or_default();
    let began = Instant::now();
    let world = &World {
        rng: RefCell::new(Xoshiro256PlusPlus::seed_from_u64(1)),
        total: Cell::new(0.0),
    };
    match (name.as_str(), sizes.as_slice()) {
        ("mm1", &[n]) => run(async |sim| mm1(sim, world, n).await),
        ("mmc", &[n]) => run(async |sim| mmc(sim, world, n).await),
        ("renege", &[n]) => run(async |sim| renege(sim, world, n).await),
        ("interrupt", &[n]) => run(async |sim| interrupt(sim, world, n).await),
        ("hold", &[processes, n]) => run(async |sim| hold(sim, world, processes, n).await),
        _ => {
            eprintln!("usage: odem-workloads mm1|mmc|renege|interrupt N, or hold P N");
            std::process::exit(2);
        }
    }
    let n = sizes[sizes.len() - 1] as f64;
    let nanoseconds = began.elapsed().as_nanos() as f64;
    let stat = world.total.get() / n;
    println!("ns_per_op={:.2} stat={stat:.5}", nanoseconds / n);
}
