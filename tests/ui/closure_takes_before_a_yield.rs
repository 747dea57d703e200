use desim_runtime::prelude::*;

struct Job;

impl Job {
    fn finish(self) {}
}

fn apply(action: impl FnOnce(), _: ()) {
    action();
}

#[process]
fn by_value(env: &mut Env, job: Job) {
    apply(|| drop(job), yield_!(timeout(1.0)));
}

#[process]
fn by_method(env: &mut Env, job: Job) {
    apply(|| job.finish(), yield_!(timeout(1.0)));
}

fn main() {}
