//! The workloads as hand-coded event loops: what one writes after giving up on processes for speed.

mod schedules;

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::time::Instant;

use rand::{RngExt, SeedableRng};
use rand_distr::Exp1;
use rand_xoshiro::Xoshiro256PlusPlus;

use schedules::{Delays, far, race, renew, watchdog};

/// A future-event list with first-in, first-out ties. Non-negative floats order as their bits do.
struct Sim<E> {
    now: f64,
    scheduled: u64,
    heap: BinaryHeap<Reverse<(u64, u64, E)>>,
    rng: Xoshiro256PlusPlus,
}

impl<E: Ord> Sim<E> {
    fn new() -> Self {
        let rng = Xoshiro256PlusPlus::seed_from_u64(1);
        Self {
            now: 0.0,
            scheduled: 0,
            heap: BinaryHeap::new(),
            rng,
        }
    }

    fn after_exp(&mut self, mean: f64, event: E) {
        let at = self.now + mean * self.rng.sample::<f64, _>(Exp1);
        self.scheduled += 1;
        self.heap
            .push(Reverse((at.to_bits(), self.scheduled, event)));
    }

    fn next(&mut self) -> Option<E> {
        let Reverse((at, _, event)) = self.heap.pop()?;
        self.now = f64::from_bits(at);
        Some(event)
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Queueing {
    Arrive,
    Depart,
    GiveUp(u64),
}

fn mm1(n: u64) -> f64 {
    let mut sim = Sim::new();
    let (mut line, mut arrived, mut total) = (VecDeque::new(), 0, 0.0);
    sim.after_exp(1.0 / 0.9, Queueing::Arrive);
    while let Some(event) = sim.next() {
        let serve = if event == Queueing::Arrive {
            arrived += 1;
            if arrived < n {
                sim.after_exp(1.0 / 0.9, Queueing::Arrive);
            }
            line.push_back(sim.now);
            line.len() == 1
        } else {
            total += sim.now - line.pop_front().expect("somebody was in service");
            !line.is_empty()
        };
        if serve {
            sim.after_exp(1.0, Queueing::Depart);
        }
    }
    total / n as f64
}

/// Four servers. Returns the mean wait and the share who gave up.
fn four_servers(n: u64, rate: f64, patience: Option<f64>) -> (f64, f64) {
    let mut sim = Sim::new();
    // Customers `head..` in arrival order; `None` marks one who gave up.
    let (mut line, mut head) = (VecDeque::<Option<f64>>::new(), 0);
    let (mut free, mut arrived, mut waited, mut lost) = (4, 0, 0.0, 0);
    sim.after_exp(1.0 / rate, Queueing::Arrive);
    while let Some(event) = sim.next() {
        match event {
            Queueing::Arrive => {
                arrived += 1;
                if arrived < n {
                    sim.after_exp(1.0 / rate, Queueing::Arrive);
                }
                if free > 0 {
                    free -= 1;
                    sim.after_exp(1.0, Queueing::Depart);
                    continue;
                }
                if let Some(mean) = patience {
                    sim.after_exp(mean, Queueing::GiveUp(head + line.len() as u64));
                }
                line.push_back(Some(sim.now));
            }
            Queueing::Depart => {
                free += 1;
                while let Some(customer) = line.pop_front() {
                    head += 1;
                    if let Some(since) = customer {
                        free -= 1;
                        waited += sim.now - since;
                        sim.after_exp(1.0, Queueing::Depart);
                        break;
                    }
                }
            }
            #[expect(clippy::cast_possible_truncation, reason = "it indexes the line")]
            Queueing::GiveUp(id) if id >= head => {
                line[(id - head) as usize] = None;
                lost += 1;
            }
            Queueing::GiveUp(_) => {}
        }
    }
    (waited / n as f64, f64::from(lost) / n as f64)
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Shop {
    Break,
    Done { worker: u32, attempt: u32 },
}

fn interrupt(n: u64) -> f64 {
    let mut sim = Sim::new();
    let (mut attempts, mut done, mut breaks) = ([0; 100], 0_u64, 0);
    for worker in 0..100 {
        sim.after_exp(100.0, Shop::Done { worker, attempt: 0 });
    }
    sim.after_exp(1.0, Shop::Break);
    while breaks < n {
        let worker = match sim.next().expect("the shop never rests") {
            Shop::Break => {
                breaks += 1;
                sim.after_exp(1.0, Shop::Break);
                sim.rng.random_range(0..100)
            }
            Shop::Done { worker, attempt } if attempt == attempts[worker as usize] => {
                done += 1;
                worker
            }
            Shop::Done { .. } => continue,
        };
        let attempt = &mut attempts[worker as usize];
        *attempt += 1;
        sim.after_exp(
            100.0,
            Shop::Done {
                worker,
                attempt: *attempt,
            },
        );
    }
    done as f64 / n as f64
}

fn hold(processes: u64, n: u64) -> f64 {
    let mut sim = Sim::new();
    for process in 0..processes {
        sim.after_exp(1.0, process);
    }
    let (until, mut wakes) = (n as f64 / processes as f64, 0_u64);
    while let Some(process) = sim.next().filter(|_| sim.now < until) {
        wakes += 1;
        sim.after_exp(1.0, process);
    }
    wakes as f64 / n as f64
}

fn main() {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let sizes: Vec<u64> = args
        .iter()
        .skip(1)
        .map(|a| a.parse().expect("a whole number"))
        .collect();
    let narrow = |count: u64| u32::try_from(count).expect("P is below 2^32");
    let began = Instant::now();
    let (n, stat) = match (args.first().map(String::as_str), sizes.as_slice()) {
        (Some("mm1"), &[n]) => (n, mm1(n)),
        (Some("mmc"), &[n]) => (n, four_servers(n, 3.6, None).0),
        (Some("renege"), &[n]) => (n, four_servers(n, 4.4, Some(2.0)).1),
        (Some("interrupt"), &[n]) => (n, interrupt(n)),
        (Some("hold"), &[processes, n]) => (n, hold(processes, n)),
        (Some("ties"), &[processes, n]) => (n, renew(processes, n, Delays::Constant)),
        (Some("pareto"), &[processes, n]) => (n, renew(processes, n, Delays::Pareto)),
        (Some("spread"), &[processes, n]) => (n, renew(processes, n, Delays::Spread)),
        (Some("far"), &[processes, n]) => (n, far(narrow(processes), n)),
        (Some("race"), &[processes, n]) => (n, race(narrow(processes), n)),
        (Some("watchdog"), &[timers, n]) => (n, watchdog(narrow(timers), n)),
        _ => {
            eprintln!("usage: baseline mm1|mmc|renege|interrupt N");
            eprintln!("   or: baseline hold|ties|pareto|spread|far|race|watchdog P N");
            std::process::exit(2);
        }
    };
    println!(
        "ns_per_op={:.2} stat={stat:.5}",
        began.elapsed().as_nanos() as f64 / n as f64
    );
}
