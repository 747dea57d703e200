use desim_runtime::factory::{Channel, Equipment, Fate, Job, Plant, Status, Step};

use super::{build, job, run, station, work};

#[test]
fn portions_take_their_channels_sizes_and_extras() {
    let channels = [
        Channel {
            batch_size: 3,
            extra_time: 4.0,
        },
        Channel::default(),
    ];
    let plant = station(|it| it.channel_list(channels).batch_size(1).extra_time(1.0));
    // 3 units from 0 to 15 and 1 from 15 to 30, beside 1 from 0 to 11 and 1 from 11 to 22.
    assert_eq!(
        run(plant.job(job("a", 10.0).quantity(6))).endings(),
        [("a", 30.0)]
    );
}

#[test]
fn unlimited_ports_take_every_job_at_once() {
    let run = run(station(|it| it.ports(0))
        .job(job("a", 5.0))
        .job(job("b", 5.0))
        .job(job("c", 5.0)));
    assert_eq!(run.steps("c"), [("M", [0.0, 0.0, 10.0, 15.0, 15.0])]);
}

#[test]
fn a_job_that_waits_to_move_out_keeps_its_port_but_not_its_channel() {
    let slow = Job::new("a").steps([work(5.0).move_out(50.0..)]);
    let run = run(station(|it| it.ports(2))
        .job(slow)
        .job(job("b", 60.0))
        .job(job("c", 1.0)));
    assert_eq!(run.steps("b"), [("M", [0.0, 0.0, 5.0, 65.0, 65.0])]);
    assert_eq!(run.steps("c"), [("M", [0.0, 50.0, 65.0, 66.0, 66.0])]);
}

#[test]
fn nothing_loads_until_the_whole_batch_has_ended() {
    let plant = station(|it| it.batch(2, 60.0))
        .job(job("a", 10.0))
        .job(job("b", 30.0));
    let run = run(plant.job(job("c", 5.0)));
    assert_eq!(run.endings(), [("a", 10.0), ("b", 30.0), ("c", 95.0)]);
    assert_eq!(run.steps("c")[0].1[1], 30.0);
}

#[test]
fn a_batch_takes_a_job_that_arrives_as_its_wait_ends() {
    let plant = station(|it| it.batch(3, 20.0))
        .equipment(Equipment::new("P"))
        .operation("prepare", ["P"]);
    let late = Job::new("b")
        .release_at(5.0)
        .steps([Step::new("prepare").time(15.0), work(10.0)]);
    assert_eq!(
        run(plant.job(job("a", 10.0)).job(late)).endings(),
        [("a", 30.0), ("b", 30.0)]
    );
}

#[test]
fn a_full_batch_leaves_no_timer_to_move_the_clock_or_start_the_next() {
    let plant = station(|it| it.batch(2, 60.0))
        .job(job("a", 1.0))
        .job(job("b", 1.0).release_at(2.0));
    assert_eq!(run(plant.clone()).env.now(), 3.0);
    assert_eq!(
        run(plant.job(job("c", 1.0).release_at(10.0))).end("c").1,
        71.0
    );
}

#[test]
fn a_job_in_a_batch_does_its_portions_on_one_channel() {
    let plant = station(|it| it.batch(3, 0.0).batch_size(2));
    let run = run(plant.job(job("a", 10.0).quantity(5)).job(job("b", 10.0)));
    assert_eq!(run.endings(), [("b", 10.0), ("a", 30.0)]);
}

#[test]
fn a_batch_that_is_over_loads_beside_a_job_that_may_not_leave_yet() {
    let lingering = Job::new("b").steps([work(20.0).move_out(100.0..)]);
    let plant = station(|it| it.batch(2, 5.0))
        .job(job("a", 10.0))
        .job(lingering);
    assert_eq!(
        run(plant.job(job("c", 1.0))).steps("c"),
        [("M", [0.0, 20.0, 25.0, 26.0, 26.0])]
    );
}

#[test]
fn a_pipeline_takes_a_job_after_each_first_step_while_it_has_ports() {
    let jobs = ["a", "b", "c", "d"].map(|it| job(it, 100.0));
    let plant = jobs
        .into_iter()
        .fold(station(|it| it.pipelined(10.0).ports(3)), Plant::job);
    assert_eq!(
        run(plant).endings(),
        [("a", 100.0), ("b", 110.0), ("c", 120.0), ("d", 200.0)]
    );
}

#[test]
fn a_pipeline_overlaps_portions_and_a_short_one_frees_its_channel_early() {
    let plant = station(|it| it.pipelined(10.0).ports(2).batch_size(1));
    let run = run(plant.job(job("a", 4.0)).job(job("b", 50.0).quantity(3)));
    assert_eq!(run.endings(), [("a", 4.0), ("b", 74.0)]);
}

#[test]
fn disabled_equipment_finishes_its_job_and_pulls_when_it_is_enabled() {
    let mut run = build(station(|it| it).job(job("a", 10.0)).job(job("b", 10.0)));
    let machine = run.factory.machine(&run.env, "M");
    run.env
        .call_after(5.0, move |env| machine.set_enabled(env, false));
    run.env
        .call_after(40.0, move |env| machine.set_enabled(env, true));
    run.env.run().unwrap();
    assert_eq!(run.endings(), [("a", 10.0), ("b", 50.0)]);
}

#[test]
fn a_reserved_port_waits_for_its_job() {
    let plant = station(|it| it.reserved_for("b")).job(job("a", 10.0));
    let run = run(plant.job(job("b", 10.0).release_at(30.0)));
    assert_eq!(run.endings(), [("b", 40.0), ("a", 50.0)]);
}

#[test]
fn a_reservation_takes_the_next_port_and_can_be_cancelled() {
    let mut run = build(
        ["a", "b", "c"]
            .map(|it| job(it, 10.0))
            .into_iter()
            .fold(station(|it| it), Plant::job),
    );
    let machine = run.factory.machine(&run.env, "M");
    run.env.run_until(5.0).unwrap();
    assert!(machine.reserve(&mut run.env, "c") && !machine.reserve(&mut run.env, "b"));
    run.env.run_until(15.0).unwrap();
    assert!(machine.reserve(&mut run.env, "never"));
    run.env.run_until(70.0).unwrap();
    assert_eq!(
        run.factory.lot(&run.env, "b").unwrap().status(&run.env),
        Some(Status::Queued)
    );
    assert!(machine.cancel_reservation(&mut run.env, "never"));
    run.env.run().unwrap();
    assert_eq!(run.endings(), [("a", 10.0), ("c", 20.0), ("b", 80.0)]);
}

#[test]
fn a_job_that_is_held_gives_up_its_reservation() {
    let late = Job::new("b")
        .release_at(30.0)
        .steps([work(1.0).move_in(..=20.0)]);
    let run = run(station(|it| it.reserved_for("b"))
        .job(job("a", 10.0))
        .job(late));
    assert_eq!(
        (run.end("b"), run.end("a")),
        ((Fate::LateIn, 30.0), (Fate::Done, 40.0))
    );
}

#[test]
fn a_pinned_job_waits_for_its_equipment_and_blocks_no_other() {
    let plant = Plant::new()
        .equipment(Equipment::new("M"))
        .equipment(Equipment::new("N"))
        .operation("work", ["M", "N"]);
    let pinned = Job::new("c").steps([work(1.0).pinned_to("M")]);
    let run = run(plant
        .job(job("a", 50.0))
        .job(job("b", 5.0))
        .job(pinned)
        .job(job("d", 5.0)));
    assert_eq!(
        run.endings(),
        [("b", 5.0), ("d", 10.0), ("a", 50.0), ("c", 51.0)]
    );
}

#[test]
fn placed_jobs_are_pushed_in_the_order_of_their_operations_names() {
    let at = |name: &str, operation| Job::new(name).steps([Step::new(operation).time(1.0)]);
    let plant = station(|it| it)
        .operation("all", ["M"])
        .job(at("a", "work"))
        .job(at("b", "work"));
    // After that, a pull takes the oldest of both queues.
    assert_eq!(
        run(plant.job(at("c", "all")).job(at("d", "all"))).order(),
        "cabd"
    );
}
