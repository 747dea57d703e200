//! A study program whose figures are awkward to draw, and known in advance.

use desim_runtime::prelude::*;

/// A gauge that climbs to a plateau, <b>for testing</b> reports & plots.
#[derive(Clone, Parameters)]
struct Gauge {
    /// The name of its measure.
    #[param(default = "gauge")]
    label: String,
    /// Where it levels off.
    #[param(default = 10.0)]
    plateau: f64,
    /// How far a reading can stray.
    #[param(default = 1.0)]
    noise: f64,
    /// When it levels off.
    #[param(default = 0.0)]
    climb: f64,
    /// When it starts to give readings.
    #[param(default = 0.0)]
    silent_until: f64,
    /// The bins of its histogram.
    #[param(default = 20)]
    bins: usize,
    /// How many more gauges there are.
    #[param(default = 0)]
    copies: usize,
    /// Each replication whose number is a multiple of this fails.
    #[param(default = 0)]
    fails_every: u64,
}

#[process]
fn read(env: &mut Env, tally: Tally, gauge: Gauge) {
    yield_!(timeout(0.5 + gauge.silent_until));
    let is_broken = env.replication().is_multiple_of(gauge.fails_every);
    assert!(!is_broken, "{} is broken", gauge.label);
    loop {
        let height = (env.now() / gauge.climb).min(1.0);
        let reading = gauge.plateau * height + gauge.noise * env.uniform(-1.0..1.0);
        tally.record(env, reading);
        yield_!(timeout(1.0));
    }
}

fn build(env: &mut Env, gauge: &Gauge) {
    let copies = (1..=gauge.copies).map(|it| format!("{} {it}", gauge.label));
    for name in [gauge.label.clone()].into_iter().chain(copies) {
        let tally = env.tally(&name).with_series(env, 1.0);
        tally.with_histogram(env, 0.0..20.0, gauge.bins);
        env.process(read(tally, gauge.clone()));
    }
    let replication = env.replication() as f64;
    env.tally("replication").record(env, replication);
}

fn main() {
    Study::new(build).run_length(100.0).main();
}
