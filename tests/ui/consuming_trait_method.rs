use desim_runtime::prelude::*;

trait Finish {
    fn finish(self);
}

impl Finish for String {
    fn finish(self) {}
}

#[process]
fn work(env: &mut Env, job: String) {
    job.finish();
    yield_!(timeout(1.0));
}

fn main() {}
