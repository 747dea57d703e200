use desim_runtime::prelude::*;

struct Part(String);

struct Job {
    part: Part,
    notes: Vec<String>,
}

#[process]
fn work(env: &mut Env, job: Job) {
    println!("{} {}", job.part.0, job.notes.len());
    drop(job.part);
    yield_!(timeout(1.0));
}

fn main() {
    let (part, notes) = (Part(String::new()), Vec::new());
    Env::new().process(work(Job { part, notes }));
}
