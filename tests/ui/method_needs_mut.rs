use desim_runtime::prelude::*;

struct Job(u32);

impl Job {
    fn retry(&mut self) {
        self.0 += 1;
    }
}

#[process]
fn worker(env: &mut Env) {
    let job = Job(0);
    loop {
        yield_!(timeout(1.0));
        job.retry();
    }
}

fn main() {}
