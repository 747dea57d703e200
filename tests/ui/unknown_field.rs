use desim_runtime::prelude::*;

struct Job {
    name: String,
    size: f64,
}

#[process]
fn work(env: &mut Env, job: Job) {
    println!("{}", job.name);
    yield_!(timeout(job.sise));
    yield_!(timeout(1.0));
}

fn main() {}
