//! Units that break one by one.

use desim_runtime::prelude::*;

use super::scene::Scene;

/// Down for 3 after each 4 of work.
fn wear() -> DownTimes {
    DownTimes::random(Dist::constant(4.0), Dist::constant(3.0)).by_busy_time()
}

fn down(scene: &Scene, lathes: Resource) -> Vec<usize> {
    lathes.units_down(&scene.env).collect()
}

#[test]
fn each_unit_wears_by_itself_and_the_others_work_on() {
    let (mut scene, lathes) =
        Scene::with(|env| (Resource::new(env, 2).numbered(env)).with_down_times(env, wear()));
    // Unit 1 is down 4–7, and unit 2 is down 6–9, with 1 of `c` done.
    scene.job('a', 0.0, lathes.request(), 6.0);
    scene.job('b', 2.0, lathes.request(), 3.0);
    scene.job('c', 3.0, lathes.request(), 2.0);
    assert_eq!(scene.play_until(5.5), "b@5");
    assert_eq!(
        (down(&scene, lathes), lathes.is_down(&scene.env)),
        (vec![1], false)
    );
    scene.play_until(6.5);
    assert_eq!(
        (down(&scene, lathes), lathes.is_down(&scene.env)),
        (vec![1, 2], true)
    );
    assert_eq!(scene.play(), "a@9 c@10");
    let it = lathes.statistics(&scene.env);
    assert_eq!((it.busy_time, it.down_time, it.idle_time), (11.0, 6.0, 3.0));
    assert_eq!(
        [1, 2].map(|it| lathes.busy_time(&scene.env, it)),
        [6.0, 5.0]
    );
}

#[test]
fn all_at_once_stops_them_together() {
    let (mut scene, lathes) =
        Scene::with(|env| Resource::new(env, 2).with_down_times(env, wear().all_at_once()));
    scene.job('a', 0.0, lathes.request(), 6.0);
    scene.job('b', 2.0, lathes.request(), 3.0);
    assert_eq!(scene.play(), "b@8 a@9");
}

#[test]
fn a_breakdown_evicts_only_its_own_plain_user_and_its_unit_is_passed_over() {
    let (mut scene, lathes) = Scene::with(|env| Resource::new(env, 2).with_down_times(env, wear()));
    scene.visit('a', 0.0, lathes.request(), 6.0);
    scene.visit('b', 2.0, lathes.request(), 3.0);
    scene.visit('c', 3.0, lathes.request(), 0.5);
    scene.visit('d', 3.0, lathes.request().units(2), 0.25);
    let notes = "+a@0 +b@2 !a@4 -b@5 +c@5 -c@5.5 +d@7 -d@7.25";
    assert_eq!(scene.play(), notes);
    assert!(!(scene.env.figures().measures.iter()).any(|it| it.name.contains("unit_")));
}

#[test]
fn nobody_is_evicted_for_the_sake_of_a_broken_unit() {
    let (mut scene, lathes) =
        Scene::with(|env| Resource::preemptive(env, 2).with_down_times(env, wear()));
    scene.job('a', 0.0, lathes.request().priority(9), 5.0);
    scene.job('b', 4.0, lathes.request().priority(5), 2.0);
    scene.job('u', 5.0, lathes.request(), 1.0);
    assert_eq!(scene.play(), "u@6 b@7 a@8");
    assert_eq!(lathes.statistics(&scene.env).evicted, 1);
}

#[test]
fn a_unit_that_a_shift_brings_has_its_own_down_times_and_a_warm_up_spares_its_wear() {
    let shifts = Shifts::new([(0.0, 1), (2.0, 2)]).unwrap();
    let (mut scene, lathes) = Scene::with(|env| Resource::new(env, 1).with_down_times(env, wear()));
    lathes.with_shifts(&mut scene.env, shifts);
    for name in ['a', 'b'] {
        scene.job(name, 0.0, lathes.request(), 5.0);
    }
    scene.play_until(3.0);
    scene.env.reset_statistics();
    assert_eq!(scene.play(), "a@8 b@10");
    let it = lathes.statistics(&scene.env);
    assert_eq!((it.busy_time, it.down_time, it.idle_time), (6.0, 6.0, 2.0));
}

#[test]
fn wear_that_is_reached_as_another_down_time_starts_is_repaired_meanwhile() {
    let cleaning = || DownTimes::listed([(4.0, 6.0)]).unwrap();
    for wear in [wear(), wear().all_at_once()] {
        let (mut scene, lathe) = Scene::with(|env| Resource::new(env, 1));
        (lathe.with_down_times(&mut scene.env, cleaning())).with_down_times(&mut scene.env, wear);
        scene.job('a', 0.0, lathe.request(), 5.0);
        assert_eq!(scene.play(), "a@8");
    }
}

#[test]
fn a_run_ends_though_work_waits_for_units_that_are_never_repaired() {
    let never = DownTimes::listed([(4.0, f64::INFINITY)])
        .unwrap()
        .by_busy_time();
    let shifts = Shifts::new([(0.0, 2), (50.0, 1)]).and_then(|it| it.repeating(100.0));
    let (mut scene, lathes) = Scene::with(|env| Resource::new(env, 2).with_down_times(env, never));
    lathes.with_shifts(&mut scene.env, shifts.unwrap());
    for (name, work) in [('a', 4.0), ('b', 5.0), ('c', 1.0)] {
        scene.job(name, 0.0, lathes.request(), work);
    }
    assert_eq!((scene.play().as_str(), scene.env.now()), ("a@4", 4.0));
}

/// Each is up with a chance of 2/3, so all three are down with one of 1/27.
#[test]
fn random_breakdowns_of_three_machines_are_independent() {
    let faults = DownTimes::random(Dist::exp(2.0), Dist::exp(1.0));
    let (mut scene, lathes) = Scene::with(|env| Resource::new(env, 3).with_down_times(env, faults));
    let mut seen = [0.0; 4];
    for sample in 1..=4_000 {
        scene.play_until(f64::from(sample) * 4.0);
        seen[lathes.units_down(&scene.env).count()] += 1.0 / 4_000.0;
    }
    // No standard error is above 0.008.
    for (seen, in_27) in seen.into_iter().zip([8.0, 12.0, 6.0, 1.0]) {
        assert!(f64::abs(seen - in_27 / 27.0) < 0.03, "{seen} for {in_27}");
    }
}

#[test]
fn too_many_units_to_break_one_by_one_are_refused() {
    let (mut scene, _) = Scene::with(|env| {
        let bulbs = Resource::new(env, usize::MAX).named(env, "bulbs");
        bulbs.with_down_times(env, wear())
    });
    let error = scene.env.run().unwrap_err().to_string();
    assert!(
        error.contains("bulbs") && error.contains("all_at_once"),
        "{error}"
    );
}
