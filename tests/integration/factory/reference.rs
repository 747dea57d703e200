//! Three plants whose times are known from ROAD, the manufacturing simulator built on DESim4J.

use desim_runtime::factory::{Action, Equipment, Fate, Job, Log, Logbook, Plant, Step};

use super::{Run, SMALL_FACTORY, build, run, station, work};

#[test]
fn parallel_equipment() {
    let route = [("o1", 100.0), ("o2", 50.0), ("o3", 150.0)];
    let plant = ["e2", "e3", "e4"]
        .map(Equipment::new)
        .into_iter()
        .fold(Plant::new(), Plant::equipment);
    let run = run(plant
        .equipment(Equipment::new("e1").ports(2).channels(2))
        .operation("o1", ["e1"])
        .operation("o2", ["e2", "e3"])
        .operation("o3", ["e4"])
        .route(
            "r",
            route.map(|(operation, time)| Step::new(operation).time(time)),
        )
        .job(Job::new("j1").route("r"))
        .job(Job::new("j2").route("r"))
        .stop_at(1000.0));
    let (first, second) = (
        [0.0, 0.0, 0.0, 100.0, 100.0],
        [100.0, 100.0, 100.0, 150.0, 150.0],
    );
    assert_eq!(
        run.steps("j1"),
        [
            ("e1", first),
            ("e2", second),
            ("e4", [150.0, 150.0, 150.0, 300.0, 300.0])
        ]
    );
    assert_eq!(
        run.steps("j2"),
        [
            ("e1", first),
            ("e3", second),
            ("e4", [150.0, 300.0, 300.0, 450.0, 450.0])
        ]
    );
    assert_eq!(run.endings(), [("j1", 300.0), ("j2", 450.0)]);
    assert_productive(
        &run,
        &[("e1", 100.0), ("e2", 50.0), ("e3", 50.0), ("e4", 300.0)],
    );
}

#[track_caller]
fn assert_productive(run: &Run, times: &[(&str, f64)]) {
    for &(name, time) in times {
        assert_eq!(
            run.states(name),
            [time, 1000.0 - time, 0.0, 0.0, 0.0, 0.0],
            "{name}"
        );
    }
}

#[test]
fn portions_and_windows() {
    use Action::{
        Dispatched, Done, MoveIn, MoveOut, Overrun, ProcessEnd, ProcessStart, QtHold, QtPending,
    };
    let k = Job::new("K")
        .quantity(5)
        .steps([work(100.0).move_in(30.0..).move_out(250.0..)]);
    let l = Job::new("L").steps([work(100.0).move_in(40.0..=100.0).move_out(..=300.0)]);
    let mut run = build(station(|it| it.channels(2).batch_size(2)).job(k).job(l));
    let logbook = run.env.observe(Logbook::default());
    run.env.run_until(1000.0).unwrap();

    let logbook = logbook.get(&run.env);
    let log = |job| -> Vec<_> {
        logbook
            .about(Log::Job, job)
            .map(|it| (it.time, it.action, it.quantity.unwrap()))
            .collect()
    };
    let k = [
        (0.0, QtPending, 5),
        (30.0, Dispatched, 5),
        (30.0, MoveIn, 5),
        (30.0, ProcessStart, 2),
        (30.0, ProcessStart, 2),
        (130.0, ProcessEnd, 2),
        (130.0, ProcessStart, 1),
        (130.0, ProcessEnd, 2),
        (230.0, ProcessEnd, 1),
        (250.0, MoveOut, 5),
        (250.0, Done, 5),
    ];
    let l = [
        (0.0, QtPending, 1),
        (40.0, Dispatched, 1),
        (250.0, MoveIn, 1),
        (250.0, Overrun, 1),
        (250.0, ProcessStart, 1),
        (350.0, ProcessEnd, 1),
        (350.0, MoveOut, 1),
        (350.0, QtHold, 1),
    ];
    assert_eq!((log("K"), log("L")), (k.into(), l.into()));
    let queued = logbook
        .entries()
        .iter()
        .find(|it| it.action == Action::Enqueued)
        .unwrap();
    assert_eq!((queued.time, queued.job.as_deref()), (40.0, Some("L")));
    assert_eq!(
        (run.end("K"), run.end("L")),
        ((Fate::Done, 250.0), (Fate::LateOut, 350.0))
    );
    assert_eq!(run.outcome("L").steps[0].overrun, 150.0);
    assert_eq!(run.env.figures()["overrun"], Some(150.0));
    assert_productive(&run, &[("M", 320.0)]);
}

fn assert_small_factory(run: &Run) {
    let j1 = [
        ("C1", [0.0, 0.0, 0.0, 100.0, 100.0]),
        ("O", [110.0, 110.0, 115.0, 315.0, 315.0]),
        ("T", [325.0, 325.0, 325.0, 395.0, 395.0]),
    ];
    let j2 = [
        ("C2", [0.0, 0.0, 0.0, 105.0, 105.0]),
        ("O", [115.0, 115.0, 115.0, 315.0, 315.0]),
        ("T", [325.0, 325.0, 395.0, 475.0, 475.0]),
    ];
    let j3 = [
        ("C1", [0.0, 100.0, 100.0, 190.0, 190.0]),
        ("O", [200.0, 315.0, 375.0, 575.0, 575.0]),
        ("T", [585.0, 585.0, 585.0, 645.0, 645.0]),
    ];
    assert_eq!(["J1", "J2", "J3"].map(|it| run.steps(it)), [j1, j2, j3]);
    assert_eq!(run.steps("J4"), [("C2", [0.0, 105.0, 105.0, 205.0, 205.0])]);
    assert_eq!(run.end("J4"), (Fate::LateIn, 215.0));
    assert_eq!(
        run.endings()[1..],
        [("J1", 395.0), ("J2", 475.0), ("J3", 645.0)]
    );
    assert_productive(
        run,
        &[("C1", 190.0), ("C2", 205.0), ("O", 465.0), ("T", 210.0)],
    );
    let figures = run.env.figures();
    let expected = [
        ("jobs_done", 3.0),
        ("jobs_held", 1.0),
        ("makespan", 645.0),
        ("flow_time", 505.0),
        ("throughput", 0.003),
        ("wip", (395.0 + 475.0 + 645.0 + 215.0) / 1000.0),
        ("O_processing", 0.4),
        ("O_utilisation", 0.465),
        ("cut_queue_time", (100.0 + 105.0) / 4.0),
    ];
    for (name, value) in expected {
        assert_eq!(figures[name], Some(value), "{name}");
    }
}

#[test]
fn a_small_factory_from_the_builder() {
    let job = |name, [cut, test]: [f64; 2]| {
        let steps = [("cut", cut), ("bake", 200.0), ("test", test)];
        Job::new(name).steps(steps.map(|(operation, time)| Step::new(operation).time(time)))
    };
    let late = [
        Step::new("cut").time(100.0),
        Step::new("test").time(60.0).move_in(..=200.0),
    ];
    assert_small_factory(&run(Plant::new()
        .equipment(Equipment::new("C1"))
        .equipment(Equipment::new("C2"))
        .equipment(Equipment::new("O").batch(2, 60.0))
        .equipment(Equipment::new("T").ports(2))
        .operation("cut", ["C1", "C2"])
        .operation("bake", ["O"])
        .operation("test", ["T"])
        .move_time(10.0)
        .job(job("J1", [100.0, 70.0]))
        .job(job("J2", [105.0, 80.0]))
        .job(job("J3", [90.0, 60.0]))
        .job(Job::new("J4").steps(late))
        .stop_at(1000.0)));
}

#[test]
fn a_small_factory_from_its_file_forked_at_every_step() {
    let mut run = build(Plant::read(SMALL_FACTORY).unwrap());
    while run.env.now() < 1000.0 {
        let mut env = run.env.fork().unwrap();
        env.run().unwrap();
        assert_small_factory(&Run {
            env,
            factory: run.factory,
        });
        run.env.step().unwrap();
    }
    assert_small_factory(&run);
}
