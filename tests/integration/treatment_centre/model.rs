//! The treatment centre of `treat-sim` 3.0.0 by T. Monks, A. Harper and A. Heather (MIT licence;
//! doi:10.5281/zenodo.10026326), after exercise 13 on p. 170 of B. L. Nelson's *Foundations and
//! Methods of Stochastic Simulation* (Springer, 2013). The rules and figures are theirs.
//!
//! To match their results it keeps four defects, so copy `examples/clinic.rs` and not this:
//!
//! 1. The rate at one arrival holds for the whole gap to the next, even past the end of the hour.
//! 2. The doors never close: the hour after midnight has the first hour's rate.
//! 3. Utilisation counts the whole of any work that has started, and so can exceed 1.
//! 4. The run stops with many patients inside, so waits and total times are too low.

use desim_runtime::prelude::*;

/// From 6 am to 1 am, in minutes.
pub const RUN_LENGTH: f64 = 1140.0;

/// The treatment centre of Monks, Harper and Heather's treat-sim, defects and all.
#[derive(Clone, Copy, Parameters)]
pub struct Centre {
    /// How many patients came in each hour from 6 am, over 30 days.
    #[param(default = ARRIVALS)]
    hourly_arrivals: [u32; 18],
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

const ARRIVALS: [u32; 18] = [
    71, 84, 265, 313, 444, 788, 942, 542, 494, 361, 348, 866, 541, 345, 159, 122, 66, 63,
];

const TRIAGE: usize = 0;
const REGISTRATION: usize = 1;
const EXAMINATION: usize = 2;
const TREATMENT: usize = 3;
const STABILISATION: usize = 4;
const TRAUMA_TREATMENT: usize = 5;

#[derive(Clone, Copy)]
struct Step {
    units: Resource,
    minutes: Dist,
    least: f64,
    started: Tally,
}

impl Step {
    fn new(env: &mut Env, (name, count): (&str, usize), minutes: Dist) -> Self {
        let units = Resource::new(env, count).named(env, name);
        let started = env.tally(&format!("{name}_duration"));
        env.measure(&format!("{name}_utilisation"), move |env| {
            let watched = units.statistics(env).in_use.duration();
            started.statistics(env).sum() / (watched * count as f64)
        });
        let least = 0.0;
        Self {
            units,
            minutes,
            least,
            started,
        }
    }

    #[process]
    fn take(env: &mut Env, step: Self, minutes: f64) {
        with_!(turn = step.units.request(), {
            yield_!(turn);
            step.started.record(env, minutes);
            yield_!(timeout(minutes));
        });
    }
}

#[process]
fn source(env: &mut Env, steps: [Step; 6], p: Centre) {
    let (gaps, needs) = (env.stream("gaps"), env.stream("needs"));
    loop {
        #[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss)]
        let hour = (env.now() / 60.0) as usize % 18;
        yield_!(timeout(
            gaps.exp(env, 1800.0 / f64::from(p.hourly_arrivals[hour]))
        ));
        env.counter("arrivals").increment(env);
        let has_trauma = needs.chance(env, p.trauma_chance);
        let is_treated = needs.chance(env, p.treatment_chance);
        let pathway = if has_trauma {
            "trauma_total"
        } else {
            "non_trauma_total"
        };
        let route: &[_] = match (has_trauma, is_treated) {
            (true, _) => &[TRIAGE, STABILISATION, TRAUMA_TREATMENT],
            (false, true) => &[TRIAGE, REGISTRATION, EXAMINATION, TREATMENT],
            (false, false) => &[TRIAGE, REGISTRATION, EXAMINATION],
        };
        let minutes = steps.map(|step| needs.sample(env, step.minutes).max(step.least));
        let route = route.iter().map(|&it| (steps[it], minutes[it])).collect();
        env.process(patient(env.zone(pathway), route));
    }
}

#[process]
fn patient(env: &mut Env, pathway: Zone, route: Vec<(Step, f64)>) {
    let stay = pathway.enter(env);
    for (step, minutes) in route {
        yield_from_!(Step::take(step, minutes));
    }
    stay.leave(env);
    env.counter("throughput").increment(env);
}

pub fn build(env: &mut Env, p: &Centre) -> Result<(), InputError> {
    env.counter("arrivals");
    env.counter("throughput");
    env.zone("non_trauma_total");
    env.zone("trauma_total");
    let lognormal = |mean, variance: f64| Dist::lognormal(mean, variance.sqrt());
    let minutes = [
        Dist::exp(p.triage_mean)?,
        lognormal(p.registration_mean, p.registration_variance)?,
        Dist::normal(p.examination_mean, p.examination_variance.sqrt())?,
        lognormal(p.non_trauma_treatment_mean, p.non_trauma_treatment_variance)?,
        Dist::exp(p.stabilisation_mean)?,
        lognormal(p.trauma_treatment_mean, p.trauma_treatment_variance)?,
    ];
    let units = [
        ("triage", p.triage_units),
        ("registration", p.registration_units),
        ("examination", p.examination_units),
        ("non_trauma_treatment", p.non_trauma_treatment_units),
        ("stabilisation", p.stabilisation_units),
        ("trauma_treatment", p.trauma_treatment_units),
    ];
    let mut steps = std::array::from_fn(|step| Step::new(env, units[step], minutes[step]));
    steps[EXAMINATION].least = 0.5;
    env.process(source(steps, *p));
    Ok(())
}
