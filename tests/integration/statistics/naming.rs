//! What measures are called, and which resources are reported together.

use desim_runtime::prelude::*;

use super::{assert_figures, job, one_server};

#[test]
fn the_unnamed_are_numbered_in_set_up_and_go_by_their_line_later() {
    #[process]
    fn late(env: &mut Env) {
        yield_!(timeout(1.0));
        let booth = Resource::new(env, 1);
        yield_from_!(job(booth, 1.0, 1.0));
    }
    let line = line!() - 3;

    let mut env = Env::new();
    let [_, second] = [1, 2].map(|units| Resource::new(&mut env, units));
    Store::<u8>::new(&mut env);
    Store::<char>::new(&mut env).put_now(&mut env, 'a');
    env.process(job(second, 0.0, 2.0));
    env.process(late());
    env.process(late());
    env.run().unwrap();
    let expected = [
        ("resource_1_utilisation", 0.0),
        ("resource_2_utilisation", 0.5),
        ("store_1_level", 0.0),
        ("store_2_level", 1.0),
        (&format!("resource_at_naming_{line}_finished"), 2.0),
    ];
    assert_figures(&env, &expected);
}

#[test]
fn a_family_is_reported_together_and_one_by_one() {
    let mut env = Env::new();
    for (index, units) in [(1, 1), (2, 3)] {
        let nurse = Resource::new(&mut env, units).named(&mut env, "nurse");
        nurse.indexed(&mut env, index).with_series(&mut env, 4.0);
        env.process(job(nurse, 0.0, 3.0));
        env.process(job(nurse, 0.0, 3.0));
    }
    env.run_until(8.0).unwrap();
    let expected = [
        ("nurse_1_utilisation", 0.75),
        ("nurse_2_utilisation", 0.25),
        ("nurse_utilisation", 0.375),
        ("nurse_wait", 0.75),
        ("nurse_queue_length", 0.375),
    ];
    assert_figures(&env, &expected);
    assert_eq!(
        super::series(&env, "nurse_utilisation"),
        [Some(0.625), Some(0.125)]
    );
}

#[test]
fn a_huge_population_has_few_measures() {
    let mut env = Env::new();
    for index in 0..5_000 {
        Resource::new(&mut env, 1)
            .named(&mut env, "seat")
            .indexed(&mut env, index);
    }
    assert!(env.figures().measures.len() < 20);
    for _ in 0..5_000 {
        Store::<u8>::new(&mut env);
    }
    assert!(env.figures().measures.len() < 2_000);
}

#[test]
fn no_figure_depends_on_whether_something_has_been_reclaimed() {
    #[process]
    fn guest(env: &mut Env, arrival: f64, discards: bool) {
        yield_!(until(arrival));
        let bag = Store::new(env)
            .with_capacity(env, 4)
            .named(env, "bag")
            .keep(env);
        yield_!(bag.put(()));
        yield_!(timeout(1.0));
        yield_!(bag.put(()));
        if discards {
            bag.discard(env);
        }
    }

    let [kept, reclaimed] = [false, true].map(|discards| {
        let mut env = Env::new();
        for arrival in [1.0, 3.0, 9.0] {
            env.process(guest(arrival, discards));
        }
        [5.0, 7.0, 9.5, 16.0].map(|time| {
            env.run_until(time).unwrap();
            let figures = env.figures();
            env.reset_statistics();
            figures
        })
    });
    assert_eq!(
        (kept[0]["bag_level"], kept[1]["bag_level"]),
        (Some(2.5), Some(4.0))
    );
    assert_eq!(format!("{kept:?}"), format!("{reclaimed:?}"));
}

#[test]
fn the_models_own_name_wins_a_clash_and_nothing_is_lost() {
    let (mut env, _) = one_server(4.0, &[0.0, 1.0]);
    env.tally("server_wait").record(&mut env, 70.0);
    env.measure("server_wait_max", |_| 80.0);
    env.run().unwrap();
    let expected = [
        ("server_wait", 70.0),
        ("server_wait_max", 80.0),
        ("server_wait_max_of_tally", 70.0),
        ("server_wait_of_resource", 1.5),
        ("server_wait_max_of_resource", 3.0),
    ];
    assert_figures(&env, &expected);
}

#[test]
fn one_name_is_one_monitor() {
    let mut env = Env::new();
    assert_eq!(env.tally("cost"), env.tally("cost"));
    env.counter("cost");
    let error = env.run().unwrap_err().to_string();
    assert!(error.ends_with("cannot call this counter `cost`: a tally has that name"));
    assert!(error.contains(file!()), "{error}");
}

#[test]
#[should_panic(expected = "there is no measure \"server_wiat\", only [\"server_wait\"")]
fn a_misspelt_measure_is_not_taken_for_an_undefined_one() {
    let _ = one_server(1.0, &[]).0.figures()["server_wiat"];
}
