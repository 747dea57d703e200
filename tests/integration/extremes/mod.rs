//! Models that are far deeper or more crowded than usual.

mod crowds;
mod depth;
mod endless_runs;
mod short_runs;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use desim_runtime::extend::Wait;
use desim_runtime::prelude::*;

/// Runs a test on a stack that no recursion over a large model fits in.
fn on_a_small_stack(test: impl FnOnce() + Send + 'static) {
    let thread = std::thread::Builder::new().stack_size(256 << 10);
    thread.spawn(test).unwrap().join().unwrap();
}

/// Counts work that the model cannot see, such as the calls of a filter.
#[derive(Clone, Default)]
struct Work(Arc<AtomicUsize>);

impl Work {
    fn add(&self) {
        self.0.fetch_add(1, Ordering::Relaxed);
    }

    fn total(&self) -> usize {
        self.0.load(Ordering::Relaxed)
    }
}

#[process]
fn wait<W: Wait + Clone + Send + 'static>(env: &mut Env, wait: W) {
    yield_!(wait);
}

#[process]
fn visit(env: &mut Env, resource: Resource, time: f64) {
    with_!(turn = resource.request(), {
        yield_!(turn);
        yield_!(timeout(time));
    });
}
