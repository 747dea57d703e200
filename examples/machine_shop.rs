//! Ten machines make parts and break down. One fitter mends them, and drops odd jobs to do so.
//!
//! It shows an object with processes of its own, interrupts and a preemptive resource. Times are
//! in minutes.

use desim_runtime::prelude::*;

const MACHINES: usize = 10;
const MEAN_PART_TIME: f64 = 10.0;
const PART_TIME_DEVIATION: f64 = 2.0;
const MEAN_TIME_TO_FAULT: f64 = 300.0;
const REPAIR_TIME: f64 = 30.0;
const ODD_JOB_TIME: f64 = 30.0;
const WEEKS: f64 = 4.0;

fn part_time(env: &mut Env) -> f64 {
    loop {
        let time = env.normal(MEAN_PART_TIME, PART_TIME_DEVIATION);
        if time > 0.0 {
            return time;
        }
    }
}

#[derive(Clone, Default)]
struct Machine {
    parts: u32,
    is_broken: bool,
}

impl Machine {
    fn start(env: &mut Env, fitter: Resource) -> Shared<Self> {
        let me = env.shared(Self::default());
        let work = env.process(Self::work(me, fitter));
        env.process(Self::wear(me, work));
        me
    }

    #[process]
    fn work(env: &mut Env, me: Shared<Self>, fitter: Resource) {
        loop {
            let mut left = part_time(env);
            while let Err(fault) = yield_!(timeout(left).interruptible()) {
                left = fault.remaining();
                env[me].is_broken = true;
                with_!(turn = fitter.request().priority(1), {
                    yield_!(turn);
                    yield_!(timeout(REPAIR_TIME));
                });
                env[me].is_broken = false;
            }
            env[me].parts += 1;
        }
    }

    #[process]
    fn wear(env: &mut Env, me: Shared<Self>, work: ProcessHandle) {
        loop {
            yield_!(timeout(env.exp(MEAN_TIME_TO_FAULT)));
            if !env[me].is_broken {
                work.interrupt(env);
            }
        }
    }
}

#[process]
fn odd_jobs(env: &mut Env, fitter: Resource) {
    let mut left = ODD_JOB_TIME;
    loop {
        with_!(turn = fitter.request().priority(2), {
            yield_!(turn);
            left = match yield_!(timeout(left).interruptible()) {
                Ok(()) => ODD_JOB_TIME,
                Err(called_away) => called_away.remaining(),
            };
        });
    }
}

fn main() -> Result<(), SimError> {
    let mut env = Env::new();
    let fitter = Resource::preemptive(&mut env, 1);
    let machines = [(); MACHINES].map(|()| Machine::start(&mut env, fitter));
    env.process(odd_jobs(fitter));
    env.run_until(WEEKS * 7.0 * 24.0 * 60.0)?;
    for (id, machine) in machines.into_iter().enumerate() {
        println!("machine {id} made {} parts", env[machine].parts);
    }
    Ok(())
}
