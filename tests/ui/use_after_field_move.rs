use desim_runtime::prelude::*;

struct Job {
    name: String,
    notes: Vec<String>,
}

#[process]
fn work(env: &mut Env, job: Job) {
    drop(job.name);
    yield_!(timeout(1.0));
    println!("{} {:?}", job.name, job.notes);
}

fn main() {}
