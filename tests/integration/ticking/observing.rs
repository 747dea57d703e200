//! What observers are told, and what tracers make of tasks.

use super::*;

#[test]
fn observers_see_each_move_of_a_message_inside_its_tick() {
    #[derive(Default)]
    struct Bodies(Vec<u32>);

    impl Observer for Bodies {
        fn observe(&mut self, _: &Env, happening: &Happening) -> io::Result<()> {
            let message = happening.item_as::<Message<u32>>().map(|it| &it.body);
            self.0.extend(message.or(happening.item_as::<u32>()));
            Ok(())
        }
    }

    let mut env = Env::new();
    let seen = env.observe(Instants::default());
    let bodies = env.observe(Bodies::default());
    let [a, b] = wire(&mut env, ["a", "b"], 2);
    let queue = Buffer::new(&mut env, 1).named(&mut env, "queue");
    script(&mut env, "A", &[a], move |env, _| {
        a.try_send(env, b, 7).is_err()
    })
    .tick_later(&mut env);
    script(&mut env, "B", &[b], move |env, _| {
        let message = b.retrieve(env).unwrap();
        queue.push(env, message.body + 1);
        queue.pop(env).is_none()
    });
    env.run().unwrap();

    let lines = seen.get(&env).0.clone().into_iter();
    let lines: Vec<_> = lines.map(|it| format!("{} {}", it.0, it.1)).collect();
    let expected = "before_tick A, send a, after_tick A, \
                    before_tick a-b, deliver b, take a, after_tick a-b, \
                    before_tick B, retrieve b, push queue, pop queue, after_tick B, \
                    before_tick a-b, after_tick a-b";
    assert_eq!(lines.join(", "), expected);
    assert_eq!(bodies.get(&env).0, [7, 7, 7, 7, 8, 8]);
}

#[process]
fn work(env: &mut Env, kind: &'static str, start: f64, end: f64) {
    yield_!(until(start));
    let task = Task::new(env, kind).start(env, "work");
    task.step(env, if end < 5.0 { "early" } else { "late" });
    yield_!(until(end));
    task.milestone(env, "time");
    task.end(env);
}

#[test]
fn a_tracer_gives_total_average_and_busy_time() {
    let mut env = Env::new();
    let tracer = env.observe(Tracer::new(|task| task.kind == "job").with_records());
    for (start, end) in [(1.0, 4.0), (2.0, 6.0), (8.0, 9.0)] {
        env.process(work("job", start, end));
    }
    env.process(work("other", 0.0, 12.0));
    assert_eq!(tracer.get(&env).mean_time(), None);
    env.run_until(3.0).unwrap();
    assert_eq!(tracer.get(&env).busy_time(&env), 2.0);
    let mut fork = env.fork().unwrap();
    let copy = fork.observe(tracer.get(&env).clone());

    for (env, tracer) in [(&mut env, tracer), (&mut fork, copy)] {
        env.run().unwrap();
        let tracer = tracer.get(env);
        assert_eq!((tracer.count(), tracer.total_time()), (3, 8.0));
        assert_eq!(tracer.mean_time(), Some(8.0 / 3.0));
        assert_eq!(tracer.busy_time(env), 6.0);
        assert_eq!((tracer.steps()["early"], tracer.steps()["late"]), (1, 2));
        let record = &tracer.records().unwrap()[1];
        assert_eq!((record.start, record.end), (2.0, Some(6.0)));
        assert_eq!(
            (&*record.location, &*record.description),
            ("work#1", "work")
        );
        assert_eq!(record.steps, [(2.0, "late".to_owned())]);
        assert_eq!(record.milestones, [(6.0, "time".to_owned())]);
    }
}

#[test]
fn an_unfinished_request_is_listed_with_its_ancestors() {
    let mut env = Env::new();
    let tracer = env.observe(Tracer::new(|task| task.kind == "req_in"));
    let [a, b] = wire(&mut env, ["a", "b"], 2);
    script(&mut env, "A", &[a], move |env, _| {
        let job = Task::new(env, "job").start(env, "sum");
        let request = a.try_send(env, b, 0).unwrap();
        Task::req_out(request).child_of(job).start(env, "load");
        false
    })
    .tick_later(&mut env);
    script(&mut env, "B", &[b], move |env, _| {
        Task::req_in(b.retrieve(env).unwrap().id).start(env, "read");
        false
    });
    env.run().unwrap();

    let tracer = tracer.get(&env);
    let [lineage] = &tracer.unfinished()[..] else {
        panic!("one task passes the filter");
    };
    let places = lineage.iter().map(|it| (it.kind, &*it.location));
    assert!(places.eq([("req_in", "B"), ("req_out", "A"), ("job", "A")]));
}

#[test]
fn starting_an_open_task_again_is_reported() {
    let mut env = Env::new();
    env.observe(Tracer::new(|_| true));
    env.call_after(1.0, |env| {
        Task::new(env, "job").start(env, "").start(env, "");
    });
    let error = env.run().unwrap_err().to_string();
    let words = "the `job` task that was started at time 1 was started again before it ended";
    assert!(error.contains(words), "{error}");
}

#[test]
fn an_observer_is_flushed_at_the_time_where_the_run_ends() {
    struct Flushes(Vec<f64>);

    impl Observer for Flushes {
        fn observe(&mut self, _: &Env, _: &Happening) -> io::Result<()> {
            Ok(())
        }

        fn flush(&mut self, env: &Env) -> io::Result<()> {
            self.0.push(env.now());
            Ok(())
        }
    }

    let mut env = Env::new();
    let flushes = env.observe(Flushes(Vec::new()));
    env.call_after(1.0, |_| {});
    env.call_after(7.0, Env::stop);
    for end in [5.0, 20.0, 20.0, f64::INFINITY] {
        env.run_until(end).unwrap();
    }
    assert_eq!(flushes.get(&env).0, [5.0, 7.0, 20.0, 20.0]);
}

#[test]
fn a_port_prints_alike_whether_or_not_the_model_sleeps() {
    in_both_modes(|env, _| {
        let [_, b] = wire(env, ["a", "b"], 1);
        assert_eq!(format!("{b:?}"), "Port(1)");
    });
}
