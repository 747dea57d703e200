//! Feeds a recorded trace to one server, and prints when each job ends.
//!
//! `cargo run --example replay -- examples/data/jobs.csv` reads the columns `arrival` and `service`.

use std::error::Error;
use std::process::ExitCode;

use desim_runtime::prelude::*;

#[derive(Clone, Row)]
struct Job {
    #[row(ascending, min = 0)]
    arrival: f64,
    #[row(min = 0)]
    service: f64,
}

#[process]
fn source(env: &mut Env, jobs: Vec<Job>, server: Resource) {
    for (number, job) in (1..).zip(jobs) {
        yield_!(until(job.arrival));
        env.process(serve(number, job, server));
    }
}

#[process]
fn serve(env: &mut Env, number: u64, job: Job, server: Resource) {
    with_!(turn = server.request(), {
        yield_!(turn);
        let wait = env.now() - job.arrival;
        yield_!(timeout(job.service));
        let [wait, end] = [wait, env.now()].map(rounded);
        println!("job {number} waits {wait} and ends at {end}");
    });
}

/// Hides the last bits, in which 0.1 + 0.2 differs from 0.3.
fn rounded(time: f64) -> f64 {
    format!("{time:.9}").parse().unwrap_or(time)
}

fn replay() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let [file] = &arguments[..] else {
        return Err("give one CSV file, with the columns `arrival` and `service`".into());
    };
    let mut env = Env::new();
    let server = Resource::new(&mut env, 1);
    env.process(source(read_csv(file)?, server));
    Ok(env.run()?)
}

fn main() -> ExitCode {
    if let Err(error) = replay() {
        eprintln!("error: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}
