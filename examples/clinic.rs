//! A walk-in treatment centre, as a complete study. Try `--help`, or `--sweep triage_units=1,2`.
//!
//! It is exercise 13 on p. 170 of B. L. Nelson's *Foundations and Methods of Stochastic
//! Simulation*, with the figures of `treat-sim` by T. Monks, A. Harper and A. Heather.

use desim_runtime::prelude::*;

/// A treatment centre that admits from 6 am (minute 0) to midnight, and is watched until 1 am.
#[derive(Clone, Copy, Parameters)]
struct Clinic {
    /// A factor on the arrivals of every hour.
    #[param(default = 1.0, range = 0.0..)]
    demand: f64,
    /// Triage bays.
    #[param(default = 1, range = 1..)]
    triage_units: usize,
    /// Mean minutes of triage.
    #[param(default = 3.0, range = 0.0..)]
    triage_mean: f64,
    /// Registration clerks.
    #[param(default = 1, range = 1..)]
    registration_units: usize,
    /// Mean minutes of registration.
    #[param(default = 5.0, range = 0.0..)]
    registration_mean: f64,
    /// Variance of the minutes of registration.
    #[param(default = 2.0, range = 0.0..)]
    registration_variance: f64,
    /// Examination rooms.
    #[param(default = 3, range = 1..)]
    examination_units: usize,
    /// Mean minutes of examination.
    #[param(default = 16.0, range = 0.0..)]
    examination_mean: f64,
    /// Variance of the minutes of examination.
    #[param(default = 3.0, range = 0.0..)]
    examination_variance: f64,
    /// Cubicles for non-trauma treatment.
    #[param(default = 1, range = 1..)]
    non_trauma_treatment_units: usize,
    /// Mean minutes of non-trauma treatment.
    #[param(default = 13.3, range = 0.0..)]
    non_trauma_treatment_mean: f64,
    /// Variance of the minutes of non-trauma treatment.
    #[param(default = 2.0, range = 0.0..)]
    non_trauma_treatment_variance: f64,
    /// Trauma rooms for stabilisation.
    #[param(default = 2, range = 1..)]
    stabilisation_units: usize,
    /// Mean minutes of stabilisation.
    #[param(default = 90.0, range = 0.0..)]
    stabilisation_mean: f64,
    /// Cubicles for trauma treatment.
    #[param(default = 1, range = 1..)]
    trauma_treatment_units: usize,
    /// Mean minutes of trauma treatment.
    #[param(default = 30.0, range = 0.0..)]
    trauma_treatment_mean: f64,
    /// Variance of the minutes of trauma treatment.
    #[param(default = 4.0, range = 0.0..)]
    trauma_treatment_variance: f64,
    /// The chance that a patient has a trauma.
    #[param(default = 0.12, range = 0.0..=1.0)]
    trauma_chance: f64,
    /// The chance that any other patient needs treatment.
    #[param(default = 0.6, range = 0.0..=1.0)]
    treatment_chance: f64,
}

/// How many patients came in each hour from 6 am, over 30 days.
const ARRIVALS: [f64; 18] = [
    71., 84., 265., 313., 444., 788., 942., 542., 494., 361., 348., 866., 541., 345., 159., 122.,
    66., 63.,
];

#[process]
fn door(env: &mut Env, rates: RateTable, steps: [(Resource, Dist); 6], p: Clinic) {
    let (arrivals, needs) = (env.stream("arrivals"), env.stream("needs"));
    loop {
        yield_!(timeout(arrivals.time_to_arrival(env, &rates)));
        env.counter("arrivals").increment(env);
        // All is drawn at the door, so that every scenario gets the very same patients.
        let has_trauma = needs.chance(env, p.trauma_chance);
        let needs_treatment = needs.chance(env, p.treatment_chance);
        let steps = steps.map(|(units, minutes)| (units, needs.sample(env, minutes)));
        env.process(patient(has_trauma, needs_treatment, steps));
    }
}

#[process]
fn patient(env: &mut Env, has_trauma: bool, needs_treatment: bool, steps: [(Resource, f64); 6]) {
    let [
        triage,
        registration,
        examination,
        treatment,
        stabilisation,
        trauma_treatment,
    ] = steps;
    let pathway = if has_trauma { "trauma" } else { "non_trauma" };
    let stay = env.zone(pathway).enter(env);
    yield_from_!(undergo(triage));
    if has_trauma {
        yield_from_!(undergo(stabilisation));
        yield_from_!(undergo(trauma_treatment));
    } else {
        yield_from_!(undergo(registration));
        yield_from_!(undergo(examination));
        if needs_treatment {
            yield_from_!(undergo(treatment));
        }
    }
    stay.leave(env);
    env.counter("throughput").increment(env);
}

#[process]
fn undergo(env: &mut Env, (units, minutes): (Resource, f64)) {
    with_!(turn = units.request(), {
        yield_!(turn);
        yield_!(timeout(minutes));
    });
}

fn build(env: &mut Env, p: &Clinic) -> Result<(), InputError> {
    env.counter("arrivals").with_series(env, 60.0);
    env.counter("throughput");
    for pathway in ["non_trauma", "trauma"] {
        let zone = env.zone(pathway).with_series(env, 15.0);
        zone.with_histogram(env, 0.0..900.0, 30);
    }
    let lognormal = |mean, variance: f64| Dist::lognormal(mean, variance.sqrt());
    let minutes = [
        Dist::exp(p.triage_mean)?,
        lognormal(p.registration_mean, p.registration_variance)?,
        Dist::normal(p.examination_mean, p.examination_variance.sqrt())?.truncated(0.0..)?,
        lognormal(p.non_trauma_treatment_mean, p.non_trauma_treatment_variance)?,
        Dist::exp(p.stabilisation_mean)?,
        lognormal(p.trauma_treatment_mean, p.trauma_treatment_variance)?,
    ];
    let units = [
        Resource::new(env, p.triage_units).named(env, "triage"),
        Resource::new(env, p.registration_units).named(env, "registration"),
        Resource::new(env, p.examination_units).named(env, "examination"),
        Resource::new(env, p.non_trauma_treatment_units).named(env, "non_trauma_treatment"),
        Resource::new(env, p.stabilisation_units).named(env, "stabilisation"),
        Resource::new(env, p.trauma_treatment_units).named(env, "trauma_treatment"),
    ];
    let steps = std::array::from_fn(|step| (units[step], minutes[step]));
    let rates = RateTable::per_period(60.0, ARRIVALS)?.scaled(p.demand / 30.0)?;
    env.process(door(rates, steps, *p));
    Ok(())
}

fn main() {
    let study = Study::new(build).run_length(1140.0);
    study.replications(100).main();
}
