//! Statistics take no more memory in a long run than in a short one.

use desim_runtime::prelude::*;

use crate::models::job;

/// Starts one customer in each unit of time, and gives the figures and the peak heap use.
fn run<P, F>(length: f64, set_up: impl FnOnce(&mut Env) -> F) -> (Figures, u64)
where
    P: Process,
    F: Fn(&mut Env) -> P + Clone + Send + 'static,
{
    #[process]
    fn source<P, F>(env: &mut Env, customer: F)
    where
        P: Process,
        F: Fn(&mut Env) -> P + Clone + Send + 'static,
    {
        loop {
            let next = customer(env);
            env.process(next);
            yield_!(timeout(1.0));
        }
    }

    let mut figures = Figures::default();
    let used = allocation_counter::measure(|| {
        let mut env = Env::new();
        let customer = set_up(&mut env);
        env.process(source(customer));
        env.run_until(length).unwrap();
        figures = env.figures();
    });
    (figures, used.bytes_max)
}

#[test]
fn a_hundred_million_jobs_take_the_memory_of_ten_thousand() {
    let peaks = [1e4, 1e8].map(|length| {
        let (figures, peak) = run(length, |env| {
            let server = Resource::new(env, 1).named(env, "server");
            move |_: &mut Env| job(server, 0.5)
        });
        assert_eq!(figures["server_finished"], Some(length));
        assert_eq!(figures["server_wait"], Some(0.0));
        assert_eq!(figures["server_utilisation"], Some(0.5));
        peak
    });
    assert_eq!(peaks[0], peaks[1]);
}

#[test]
fn a_resource_for_each_customer_is_counted_and_leaves_nothing_behind() {
    let namings: [fn(&mut Env, Resource); 3] = [
        |_, _| {},
        |env, bed| _ = bed.named(env, "bed").indexed(env, env.now().to_bits()),
        |env, bed| _ = bed.named(env, &format!("bed {:07}", env.now())),
    ];
    for (name, most_measures) in namings.into_iter().zip([40, 40, 20_000]) {
        let peaks = [250_000.0, 500_000.0].map(|length| {
            let (figures, peak) = run(length, |_| {
                move |env: &mut Env| {
                    let bed = Resource::new(env, 1);
                    name(env, bed);
                    job(bed, 0.5)
                }
            });
            let finished = (figures.measures.iter()).filter(|it| it.name.ends_with("_finished"));
            // The bed of time 0 was made during set-up, so its index gives it measures of its own.
            let pools = finished.filter(|it| it.is_headline);
            assert_eq!(pools.filter_map(|it| it.value).sum::<f64>(), length);
            assert!(figures.measures.len() < most_measures);
            peak
        });
        assert!(peaks[1] < peaks[0] + 100_000, "{peaks:?}");
    }
}
