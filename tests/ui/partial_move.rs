use desim_runtime::prelude::*;

struct Job {
    name: String,
    notes: Vec<String>,
}

#[process]
fn work(env: &mut Env, job: Job) {
    println!("{}", job.notes.len());
    drop(job.name);
    yield_!(timeout(1.0));
}

fn main() {
    let (name, notes) = (String::new(), Vec::new());
    Env::new().process(work(Job { name, notes }));
}
