//! An emergency department over four weeks, in minutes.
//!
//! Patients come at random, most of them by day. A nurse sees them in turn, and sorts them into
//! critical, urgent and minor cases. Each then needs a doctor *and* a room, the most urgent first.
//! A critical patient takes them from a less urgent one, whose treatment is resumed later. A minor
//! case goes home if it has not been seen within two hours. Doctors work in shifts, and one whose
//! shift ends finishes with the patient in hand.

use std::error::Error;

use desim_runtime::Priority;
use desim_runtime::prelude::*;

const HOUR: f64 = 60.0;
const DAY: f64 = 24.0 * HOUR;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Case {
    Critical,
    Urgent,
    Minor,
}

use Case::{Critical, Minor, Urgent};

impl From<Case> for Priority {
    fn from(case: Case) -> Self {
        (case as u8).into()
    }
}

#[derive(Clone, Copy)]
struct Department {
    nurse: Resource,
    doctors: Resource,
    rooms: Resource,
    /// By case: the time from triage until a doctor comes.
    waits: [Tally; 3],
    arrived: Counter,
    treated: Counter,
    went_home: Counter,
}

#[process]
fn patient(env: &mut Env, ward: Department) {
    ward.arrived.increment(env);
    yield_!(ward.nurse.request().work(env.triangular(2.0, 4.0, 9.0)));

    let case = env.choose_weighted(&[(Critical, 5.0), (Urgent, 35.0), (Minor, 60.0)]);
    let (treatment, patience) = match case {
        Critical => (env.lognormal(70.0, 30.0), f64::INFINITY),
        Urgent => (env.lognormal(35.0, 15.0), f64::INFINITY),
        Minor => (env.lognormal(20.0, 10.0), 2.0 * HOUR),
    };

    let doctor_and_room = request_all([ward.doctors, ward.rooms])
        .priority(case)
        .preempt(case == Critical)
        .resuming();
    let triaged = env.now();
    with_!(turn = doctor_and_room, {
        let (seen, _) = yield_!(turn | timeout(patience));
        if seen.is_none() {
            ward.went_home.increment(env);
            return;
        }
        ward.waits[case as usize].record(env, env.now() - triaged);
        yield_!(turn.work(treatment));
    });
    ward.treated.increment(env);
}

#[process]
fn door(env: &mut Env, ward: Department, rates: RateTable) {
    loop {
        let gap = env.time_to_arrival(&rates);
        if env.now() + gap >= 28.0 * DAY {
            return;
        }
        yield_!(timeout(gap));
        env.process(patient(ward));
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    // Patients in each quarter of the day, and doctors from midnight, 8 am and 4 pm.
    let rates = RateTable::per_period(6.0 * HOUR, [12.0, 36.0, 45.0, 30.0])?.repeating(DAY)?;
    let shifts = Shifts::new([(0.0, 2), (8.0 * HOUR, 4), (16.0 * HOUR, 3)])?.repeating(DAY)?;

    let env = &mut Env::new();
    let ward = Department {
        nurse: Resource::new(env, 1).named(env, "nurse"),
        doctors: Resource::preemptive(env, 0)
            .named(env, "doctors")
            .with_shifts(env, shifts),
        rooms: Resource::preemptive(env, 4).named(env, "rooms"),
        waits: ["critical_wait", "urgent_wait", "minor_wait"].map(|name| env.tally(name)),
        arrived: env.counter("arrived"),
        treated: env.counter("treated"),
        went_home: env.counter("went_home"),
    };
    env.process(door(ward, rates));

    env.run()?;
    println!("closed in minute {:.0}", env.now());
    print!("{}", env.figures());
    Ok(())
}
