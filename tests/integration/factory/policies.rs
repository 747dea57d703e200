use desim_runtime::factory::{Action, Equipment, Fate, Job, Log, Logbook, Move, Plant, Rule, Step};
use desim_runtime::prelude::*;

use super::{build, job, run, station, work};

/// `x` is pushed at the start, and the others queue behind it.
fn backlog(equipment: impl FnOnce(Equipment) -> Equipment) -> Plant {
    station(equipment)
        .job(job("x", 1.0))
        .job(job("a", 5.0).priority(2).due(90.0))
        .job(job("b", 3.0).priority(1).quantity(2))
        .job(
            Job::new("c")
                .priority(2)
                .steps([work(3.0).move_in(..=70.0)]),
        )
        .job(
            Job::new("d")
                .priority(1)
                .steps([work(4.0).move_out(..=80.0)]),
        )
}

fn pair() -> Plant {
    Plant::new()
        .equipment(Equipment::new("M"))
        .equipment(Equipment::new("N"))
        .operation("work", ["M", "N"])
}

/// `cut`, `wash` and `bake`, each on equipment of its own.
fn line() -> Plant {
    let add = |plant: Plant, name| {
        plant
            .equipment(Equipment::new(name))
            .operation(name, [name])
    };
    ["cut", "wash", "bake"].into_iter().fold(Plant::new(), add)
}

fn steps() -> [Step; 3] {
    ["cut", "wash", "bake"].map(|it| Step::new(it).time(10.0))
}

#[test]
fn each_rule_has_its_order_and_ties_go_to_the_first() {
    let orders = [
        (Rule::Fifo, "xabcd"),
        (Rule::Priority, "xbdac"),
        (Rule::ShortestTime, "xbcda"),
        (Rule::EarliestDeadline, "xcdab"),
    ];
    for (rule, order) in orders {
        assert_eq!(run(backlog(|it| it).rule(rule)).order(), order);
        assert_eq!(
            run(backlog(|it| it.rule(rule)).rule(Rule::Priority)).order(),
            order
        );
    }
    assert_eq!(
        run(backlog(|it| it.batch_size(1)).rule(Rule::ShortestTime)).order(),
        "xcdab"
    );
}

#[test]
fn a_queued_job_moves_when_its_priority_or_deadline_changes() {
    for (rule, order) in [(Rule::Priority, "xabdc"), (Rule::EarliestDeadline, "xacdb")] {
        let mut run = build(backlog(|it| it).rule(rule));
        run.env.run_until(0.5).unwrap();
        let lot = run.factory.lot(&run.env, "a").unwrap();
        lot.set_priority(&mut run.env, 1);
        lot.narrow_window(&mut run.env, 0, Move::Out, ..=60.0);
        run.env.run().unwrap();
        assert_eq!(run.order(), order);
    }
}

#[test]
fn a_job_selector_may_refuse_and_is_asked_again_on_request() {
    let plant = backlog(|it| it).job_selector(|env, _, offer| {
        offer.refuse_if("too early", |it| it.name(env) == "d" && env.now() < 40.0);
        offer.last().copied()
    });
    let mut run = build(plant);
    let (logbook, machine) = (
        run.env.observe(Logbook::default()),
        run.factory.machine(&run.env, "M"),
    );
    run.env.call_after(40.0, move |env| machine.pull(env));
    run.env.run().unwrap();
    assert_eq!(
        run.endings(),
        [("x", 1.0), ("c", 4.0), ("b", 7.0), ("a", 12.0), ("d", 44.0)]
    );
    let logbook = logbook.get(&run.env);
    let denials = logbook
        .about(Log::Equipment, "M")
        .filter(|it| it.reason.as_deref() == Some("too early"));
    assert!(denials.map(|it| it.time).eq([1.0, 4.0, 7.0, 12.0]));
}

#[test]
fn an_equipment_selector_orders_a_push_and_a_job_refused_by_all_is_held() {
    let plant = pair().equipment_selector(|env, lot, offer| {
        offer.reverse();
        offer.refuse_if("not qualified", |_| lot.data::<&str>(env) == Some(&"odd"));
    });
    let mut run = build(plant.job(job("a", 1.0)).job(job("b", 1.0).data("odd")));
    let logbook = run.env.observe(Logbook::default());
    run.env.run().unwrap();
    assert_eq!(
        (run.steps("a")[0].0, run.end("b")),
        ("N", (Fate::Denied, 0.0))
    );
    let logbook = logbook.get(&run.env);
    assert!(logbook.about(Log::Job, "b").map(|it| it.action).eq([
        Action::Dispatched,
        Action::Denied,
        Action::Hold
    ]));
    assert_eq!(run.factory.queue_len(&run.env, "work"), 0);
}

#[test]
fn a_job_queues_if_all_its_equipment_is_disabled() {
    let run = run(station(Equipment::disabled)
        .equipment_selector(|_, _, _| {})
        .job(job("a", 1.0)));
    assert_eq!(run.factory.queue(&run.env, "work").count(), 1);
}

#[test]
fn a_job_that_the_channel_selector_turns_down_lets_a_later_one_by() {
    let plant = station(|it| it.ports(3).channels(2)).channel_selector(|env, _, lot, free| {
        free.iter()
            .copied()
            .find(|&it| (it == 0) == (lot.name(env) == "c"))
    });
    let run = run(plant
        .job(job("a", 10.0))
        .job(job("b", 10.0))
        .job(job("c", 3.0)));
    assert_eq!(run.endings(), [("c", 3.0), ("a", 10.0), ("b", 20.0)]);
}

#[test]
fn equipment_overrides_the_plants_process_time_which_overrides_the_steps() {
    let plant = Plant::new()
        .equipment(Equipment::new("M"))
        .equipment(Equipment::new("N").time(7.0))
        .equipment(Equipment::new("P").process_time(|env, _, lot| lot.quantity(env).into()))
        .operation("work", ["M", "N", "P"])
        .process_time(|env, _, lot| 2.0 * lot.step_time(env).unwrap());
    let run = run(plant
        .job(job("a", 1.0))
        .job(job("b", 1.0))
        .job(job("c", 1.0).quantity(9)));
    assert_eq!(run.endings(), [("a", 2.0), ("b", 7.0), ("c", 9.0)]);
}

#[test]
fn move_times_go_by_the_pair_of_operations() {
    let plant = line().job(Job::new("a").steps(steps())).move_time(1.0);
    assert_eq!(
        run(plant.clone().move_time_between("wash", "bake", 5.0))
            .end("a")
            .1,
        36.0
    );
    let by_name = plant.move_time_with(|_, from, to| (10 * from.len() + to.len()) as f64);
    assert_eq!(run(by_name).end("a").1, 30.0 + 34.0 + 44.0);
}

#[test]
fn a_queue_limit_and_a_minimum_wait_count_from_the_move_out() {
    let end = |cut: &dyn Fn(Step) -> Step| {
        let [first, second, third] = steps();
        run(line()
            .move_time(1.0)
            .job(Job::new("a").steps([cut(first), second, third])))
        .end("a")
    };
    assert_eq!(end(&|it| it.queue_limit("bake", 12.0)), (Fate::Done, 32.0));
    assert_eq!(
        end(&|it| it.queue_limit("bake", 11.5)),
        (Fate::LateIn, 22.0)
    );
    assert_eq!(end(&|it| it.min_wait("bake", 50.0)), (Fate::Done, 70.0));
}

#[test]
fn a_window_update_only_narrows_until_it_is_reset() {
    let plant = line()
        .job(Job::new("a").steps(steps()))
        .window_update(|env, lot, side| {
            if (lot.step(env), side) == (0, Move::Out) {
                lot.narrow_window(env, 1, Move::In, 500.0..);
                lot.narrow_window(env, 1, Move::In, 20.0..);
            }
        });
    assert_eq!(run(plant.clone()).end("a").1, 520.0);
    let mut run = build(plant);
    run.env.run_until(30.0).unwrap();
    run.factory
        .lot(&run.env, "a")
        .unwrap()
        .reset_window(&mut run.env, 1, Move::In);
    run.env.run().unwrap();
    assert_eq!((run.end("a").1, run.env.now()), (50.0, 50.0));
}

#[test]
fn rework_is_put_into_the_route_and_later_windows_stay() {
    let end = |limit| {
        let [cut, wash, bake] = steps();
        let plant = line().job(Job::new("a").steps([cut.queue_limit("bake", limit), wash, bake]));
        run(plant.rerouting(|env, lot| {
            if lot.step(env) == 1 {
                lot.reroute(env, |rest| rest.insert(0, Step::new("wash").time(3.0)));
            }
        }))
        .end("a")
    };
    assert_eq!(
        (end(13.0), end(12.0)),
        ((Fate::Done, 33.0), (Fate::LateIn, 23.0))
    );
}

#[test]
fn a_repeated_step_does_not_inherit_the_deadline_of_its_first_visit() {
    let [cut, wash, _] = steps();
    let plant = line().job(Job::new("a").steps([cut.queue_limit("wash", 5.0), wash]));
    let run = run(plant.rerouting(|env, lot| {
        let again = lot
            .route(env)
            .nth(1)
            .filter(|_| lot.step(env) == 1)
            .cloned();
        lot.reroute(env, |rest| rest.extend(again));
    }));
    assert_eq!(run.end("a"), (Fate::Done, 30.0));
}

#[test]
fn a_job_enters_at_any_step_and_its_route_can_be_cut_short() {
    let plant = line().job(Job::new("a").steps(steps()).enter_at("wash"));
    assert_eq!(run(plant.clone()).end("a"), (Fate::Done, 20.0));
    assert_eq!(
        run(plant.rerouting(|env, lot| lot.reroute(env, Vec::clear))).end("a"),
        (Fate::Done, 10.0)
    );
}

#[test]
fn a_policy_that_goes_wrong_is_named() {
    let error = |plant: Plant| build(plant).env.run().unwrap_err().to_string();
    let plant = station(|it| it).job(job("a", 1.0)).job(job("b", 1.0));
    let cases = [
        (
            plant.clone().process_time(|_, _, _| -1.0),
            "the process time of `a` on `M` is -1",
        ),
        (
            plant.clone().channel_selector(|_, _, _, _| Some(3)),
            "chose channel 3 of `M`",
        ),
        (
            plant
                .clone()
                .job_selector(|env, machine, _| machine.factory().lot(env, "a")),
            "not on offer",
        ),
        (
            plant.rerouting(|env, lot| lot.reroute(env, |it| it.push(Step::new("x")))),
            "unknown operation `x`",
        ),
        (
            line()
                .job(Job::new("a").steps(steps()))
                .move_time_with(|_, _, _| f64::NAN),
            "from `cut` to `wash` is NaN",
        ),
    ];
    for (plant, words) in cases {
        let error = error(plant);
        assert!(error.contains(words), "{error}");
    }
    let mut run = run(station(|it| it));
    let lot = run.factory.release(&mut run.env, &job("a", 1.0)).unwrap();
    run.env.call_after(2.0, move |env| lot.set_priority(env, 1));
    assert_eq!(run.env.run().unwrap_err().kind(), ErrorKind::StaleHandle);
}
