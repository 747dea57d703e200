//! The twins of `examples/workloads/schedules.rs`.
//!
//! Each has an event type of its own, so that its heap is compiled for it alone.

use std::cmp::Reverse;
use std::f64::consts::LN_10;

use rand::RngExt;
use rand::distr::Uniform;
use rand_distr::Exp1;
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::Sim;

impl<E: Ord> Sim<E> {
    fn after(&mut self, delay: f64, event: E) {
        self.scheduled += 1;
        let at = (self.now + delay).to_bits();
        self.heap.push(Reverse((at, self.scheduled, event)));
    }
}

/// A law of delays with mean 1.
#[derive(Clone, Copy)]
pub enum Delays {
    Constant,
    Pareto,
    Spread,
}

const SPREAD: f64 = 9.0 * LN_10;

impl Delays {
    fn next(self, rng: &mut Xoshiro256PlusPlus) -> f64 {
        match self {
            Self::Constant => 1.0,
            Self::Pareto => (rng.sample::<f64, _>(Exp1) / 1.5).exp() / 3.0,
            Self::Spread => SPREAD * (-SPREAD * rng.random::<f64>()).exp(),
        }
    }

    fn first(self, rng: &mut Xoshiro256PlusPlus) -> f64 {
        match self {
            Self::Constant => 0.5,
            Self::Pareto => rng.random::<f64>() * (rng.sample::<f64, _>(Exp1) / 0.5).exp() / 3.0,
            Self::Spread => rng.random::<f64>() * SPREAD * rng.random::<f64>(),
        }
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Renewer(u64);

pub fn renew(processes: u64, n: u64, delays: Delays) -> f64 {
    let mut sim = Sim::new();
    for process in 0..processes {
        let delay = delays.first(&mut sim.rng);
        sim.after(delay, Renewer(process));
    }
    let (until, mut wakes) = (n as f64 / processes as f64, 0_u64);
    while let Some(process) = sim.next().filter(|_| sim.now < until) {
        wakes += 1;
        let delay = delays.next(&mut sim.rng);
        sim.after(delay, process);
    }
    wakes as f64 / n as f64
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Distance {
    Near(u32),
    Far,
}

pub fn far(processes: u32, n: u64) -> f64 {
    let mut sim = Sim::new();
    for power in 8..16 {
        sim.after(10_f64.powi(power), Distance::Far);
    }
    for process in 0..processes {
        sim.after_exp(1.0, Distance::Near(process));
    }
    let (until, mut wakes) = (n as f64 / f64::from(processes), 0_u64);
    while let Some(event) = sim.next().filter(|_| sim.now < until) {
        if event == Distance::Far {
            return f64::NAN;
        }
        wakes += 1;
        sim.after_exp(1.0, event);
    }
    wakes as f64 / n as f64
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Call {
    caller: u32,
    /// Even for a reply; the next odd number is its time limit.
    serial: u32,
}

/// The loser of a race is left in the heap, and ignored when it comes up.
pub fn race(processes: u32, n: u64) -> f64 {
    let mut sim = Sim::new();
    let call = |sim: &mut Sim<Call>, caller, serial| {
        sim.after_exp(1.25, Call { caller, serial });
        let serial = serial + 1;
        sim.after_exp(5.0, Call { caller, serial });
    };
    let mut current = vec![0; processes as usize];
    for caller in 0..processes {
        call(&mut sim, caller, 0);
    }
    let (until, mut timed_out) = (n as f64 / f64::from(processes), 0_u64);
    while let Some(Call { caller, serial }) = sim.next().filter(|_| sim.now < until) {
        let current = &mut current[caller as usize];
        if serial >= *current {
            timed_out += u64::from(serial % 2);
            *current += 2;
            call(&mut sim, caller, *current);
        }
    }
    timed_out as f64 / n as f64
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Watch {
    SignOfLife,
    Due(u32),
}

/// A timer that is moved leaves its old entry in the heap.
pub fn watchdog(timers: u32, n: u64) -> f64 {
    const PATIENCE: f64 = 2.0;
    let mut sim = Sim::new();
    // When each is due; infinite once it has gone off.
    let mut due = vec![PATIENCE; timers as usize];
    for timer in 0..timers {
        sim.after(PATIENCE, Watch::Due(timer));
    }
    let any_timer = Uniform::new(0, timers).expect("there are timers");
    let (mean_gap, mut signs, mut too_late) = (1.0 / f64::from(timers), 0, 0_u64);
    sim.after_exp(mean_gap, Watch::SignOfLife);
    while signs < n {
        match sim.next().expect("a sign of life is always due") {
            Watch::SignOfLife => {
                signs += 1;
                let timer = sim.rng.sample(any_timer);
                too_late += u64::from(due[timer as usize].is_infinite());
                due[timer as usize] = sim.now + PATIENCE;
                sim.after(PATIENCE, Watch::Due(timer));
                sim.after_exp(mean_gap, Watch::SignOfLife);
            }
            Watch::Due(timer) if due[timer as usize] == sim.now => {
                due[timer as usize] = f64::INFINITY;
            }
            Watch::Due(_) => {}
        }
    }
    too_late as f64 / n as f64
}
