//! Listing processes and the schedule.

use desim_runtime::prelude::*;

fn locals<T>(env: &Env, process: ProcessHandle<T>) -> Vec<String> {
    let locals = process.inspect(env).unwrap().locals().into_iter();
    locals
        .map(|(name, value)| format!("{name}={value}"))
        .collect()
}

fn waits_for<T>(env: &Env, process: ProcessHandle<T>) -> String {
    process.inspect(env).unwrap().waits_for().to_string()
}

fn schedule(env: &Env) -> Vec<String> {
    env.scheduled().iter().map(ToString::to_string).collect()
}

const CUSTOMER: u32 = line!() + 2;
#[process]
fn customer(env: &mut Env, counter: Resource, patience: f64) -> f64 {
    let arrived = env.now();
    with_!(turn = counter.request(), {
        if let (Some(()), _) = yield_!(turn | timeout(patience)) {
            yield_from_!(pay(3));
        }
    });
    env.now() - arrived
}

#[process]
fn pay(env: &mut Env, coins: u32) {
    for _ in 0..coins {
        yield_!(timeout(2.0));
    }
}

fn bank() -> (Env, [ProcessHandle<f64>; 2]) {
    let mut env = Env::new();
    let counter = Resource::new(&mut env, 1).named(&mut env, "counter");
    let customers = [9.0, 5.0].map(|patience| env.process(customer(counter, patience)));
    (env, customers)
}

#[test]
fn a_process_shows_its_line_wait_holds_and_locals() {
    let (mut env, [first, second]) = bank();
    let view = first.inspect(&env).unwrap();
    assert_eq!(view.location(), Some((file!(), CUSTOMER)));
    assert_eq!(waits_for(&env, first), "its start");
    assert_eq!(locals(&env, first), ["counter=counter", "patience=9.0"]);

    env.run_until(3.0).unwrap();
    let view = first.inspect(&env).unwrap();
    assert_eq!(
        (view.id(), view.name()),
        (first.id(), "customer#0".to_owned())
    );
    assert_eq!(view.location(), Some((file!(), CUSTOMER + 13)));
    assert_eq!(waits_for(&env, first), "time 4");
    assert_eq!(view.holds(), ["counter"]);
    assert_eq!(view.local("arrived").unwrap(), "0.0");
    assert_eq!(view.local("(for)").unwrap(), "2..3");

    let view = second.inspect(&env).unwrap();
    assert_eq!(view.location(), Some((file!(), CUSTOMER + 3)));
    assert_eq!(waits_for(&env, second), "counter or time 5");
    assert!(view.holds().is_empty());

    env.run_until(5.5).unwrap();
    assert!(second.inspect(&env).is_none());
    assert_eq!(env.processes().len(), 1);
}

#[test]
fn processes_are_listed_oldest_first_whatever_memory_they_reuse() {
    let mut env = Env::new();
    for coins in [1, 1, 9] {
        env.process(pay(coins));
    }
    env.run_until(3.0).unwrap();
    for _ in 0..2 {
        env.process(pay(1));
    }
    let names: Vec<_> = env.processes().iter().map(|it| it.name()).collect();
    assert_eq!(names, ["pay#2", "pay#3", "pay#4"]);
}

#[test]
fn the_schedule_is_listed_in_the_order_in_which_it_runs() {
    let (mut env, [first, second]) = bank();
    assert_eq!(
        schedule(&env),
        ["at 0: customer#0 starts", "at 0: customer#1 starts"]
    );
    env.run_until(1.0).unwrap();
    env.timer(0.5).named(&mut env, "bell");
    env.event::<()>()
        .named(&mut env, "news")
        .succeed(&mut env, ());
    first.interrupt_with(&mut env, "fire");
    let expected = [
        "at 1: customer#0 is interrupted: fire",
        "at 1: news fires",
        "at 1.5: bell fires",
        "at 2: customer#0 goes on",
        "at 5: customer#1 has one of its waits met",
    ];
    assert_eq!(schedule(&env), expected);
    let processes: Vec<_> = env.scheduled().iter().map(|it| it.process).collect();
    let (first, second) = (Some(first.id()), Some(second.id()));
    assert_eq!(processes, [first, None, None, first, second]);
}

#[test]
fn a_value_is_shown_in_the_best_way_that_its_type_allows() {
    struct Secret;
    #[derive(Clone, Debug)]
    struct Till {
        coins: u8,
    }
    #[process]
    fn keeper<T>(env: &mut Env, till: Shared<Till>, desk: Resource, anything: T) {
        let (secret, mut late, mut seen) = (Secret, None, Vec::new());
        let double = move |n: u8| 2 * n;
        let hold = yield_!(desk.request());
        yield_!(timeout(1.0));
        late.get_or_insert(double(env[till].coins));
        seen.push("a");
        hold.release(env);
        yield_!(timeout(1.0));
        let _end = (secret, late, seen, anything, hold, till, desk);
    }
    let mut env = Env::new();
    let till = env.shared(Till { coins: 2 });
    let desk = Resource::new(&mut env, 1).named(&mut env, "desk");
    let keeper = env.process(keeper(till, desk, 1));
    env.run_until(0.5).unwrap();
    let fixed = [
        "till=Till { coins: 2 }",
        "desk=desk",
        "anything=..",
        "secret=..",
    ];
    let changing = ["late=None", "seen=[]", "double=..", "hold=a hold on desk"];
    assert_eq!(locals(&env, keeper), [fixed, changing].concat());
    env.run_until(1.5).unwrap();
    let view = keeper.inspect(&env).unwrap();
    assert_eq!(view.local("late").unwrap(), "Some(4)");
    assert_eq!(view.local("seen").unwrap(), "[\"a\"]");
    assert_eq!(view.local("hold").unwrap(), "a hold that has ended");
}

#[test]
fn a_value_from_an_earlier_round_or_an_ended_scope_is_never_shown() {
    #[process]
    fn rounds(env: &mut Env, log: Shared<Vec<u32>>) {
        for round in 0..4_u32 {
            let declared: u32 = round * 10;
            let inferred = round.pow(2);
            if round % 2 == 0 {
                yield_!(timeout(1.0));
                if env.now() > 100.0 {
                    yield_!(timeout(1.0));
                    env[log].extend([declared, inferred]);
                }
            } else {
                yield_!(timeout(1.0));
            }
        }
        yield_!(timeout(1.0));
    }
    let mut env = Env::new();
    let log = env.shared(Vec::new());
    let process = env.process(rounds(log));
    for round in 0..5_u32 {
        env.run_until(f64::from(round) + 0.5).unwrap();
        let view = process.inspect(&env).unwrap();
        for (name, value) in [("declared", round * 10), ("inferred", round.pow(2))] {
            let shown = view.local(name);
            match round {
                0 | 2 => assert_eq!(shown, Some(value.to_string())),
                1 | 3 => assert!(shown.is_none_or(|it| it == value.to_string())),
                _ => assert_eq!(shown, None),
            }
        }
    }
}

#[test]
fn recursion_shows_every_level() {
    #[process]
    fn descend(env: &mut Env, depth: u32) -> u32 {
        if depth == 0 {
            yield_!(timeout(f64::INFINITY));
            return 0;
        }
        yield_from_!(descend(depth - 1)) + depth
    }
    let mut env = Env::new();
    let process = env.process(descend(2));
    env.run().unwrap();
    assert_eq!(locals(&env, process)[..2], ["depth=2", "depth=1"]);
    assert_eq!(waits_for(&env, process), "a time that never comes");
    let text = process.inspect(&env).unwrap().to_string();
    assert_eq!(text.matches("in descend at").count(), 3, "{text}");
}

#[test]
fn conditions_are_bracketed_and_long_lists_cut_short() {
    #[process]
    fn nested(env: &mut Env, news: Event) {
        let child = env.process(pay(9));
        yield_!((timeout(1.0) & news) | child | timeout(4.0));
        yield_!(all_of((1..=20).map(|it| timeout(f64::from(it)))));
    }
    let mut env = Env::new();
    let news = env.event().named(&mut env, "news");
    let process = env.process(nested(news));
    env.run_until(2.0).unwrap();
    let expected = "(a time that has come and news) or the end of pay#0 or time 4";
    assert_eq!(waits_for(&env, process).replace(" (met)", ""), expected);
    env.run_until(4.5).unwrap();
    assert!(waits_for(&env, process).ends_with("time 11 and time 12 and 12 more"));
}

#[test]
fn a_process_can_print_the_model_that_it_is_in() {
    #[process]
    fn reporter(env: &mut Env, big: Vec<u32>) -> String {
        yield_!(timeout(1.0));
        let text = env.to_string();
        drop(big);
        text
    }
    let (mut env, _) = bank();
    let early = env.process(reporter(Vec::new()));
    env.process(reporter((0..1_000_000).collect()));
    let text = env.run_until(early).unwrap();
    assert!(
        text.starts_with("time 1\ncustomer#0 waits for time 2\n    holds counter\n"),
        "{text}"
    );
    assert!(
        text.contains("reporter#0 is running\nreporter#1 waits for time 1\n"),
        "{text}"
    );
    assert!(
        text.contains("big = [0, 1, 2,") && text.len() < 2_000,
        "{text}"
    );
}

#[test]
fn a_model_can_be_printed_after_a_mistake() {
    #[process]
    fn careless(env: &mut Env) {
        yield_!(timeout(1.0));
        yield_!(timeout(-1.0));
    }
    let (mut env, _) = bank();
    env.process(careless());
    env.run().unwrap_err();
    let text = env.to_string();
    assert!(text.contains("careless#0 is running"), "{text}");
    assert!(
        text.contains("customer#1 waits for counter or time 5"),
        "{text}"
    );
}

#[process]
fn wait_on<W: Yield + Send + 'static>(env: &mut Env, wait: W) {
    let _outcome = yield_!(wait);
    yield_!(timeout(f64::INFINITY));
}

#[test]
fn every_kind_of_wait_is_told_in_words() {
    use desim_runtime::simula::{Semaphore, TriggerQueue, hold, passivate, timed_wait, wait_for};

    #[process]
    fn half_met(env: &mut Env, desk: Resource, bell: Notifier) {
        with_!(turn = desk.request(), {
            _ = yield_!(turn & desk.request() & bell.wait());
        });
    }
    let env = &mut Env::new();
    let desk = Resource::new(env, 2).named(env, "desk");
    let room = Resource::new(env, 1).named(env, "room");
    let bell = Notifier::new(env).named(env, "bell");
    let shelf = Store::<u8>::new(env).named(env, "shelf");
    let tank = Container::new(env, 10, 5).named(env, "tank");
    let dock = Batcher::<u8>::new(env, 5, 9.0).named(env, "dock");
    let cpu = Processor::new(env, 1.0).named(env, "cpu");
    let tide = Watched::new(env, 0).named(env, "tide");
    let gate = Gate::closed(env).named(env, "gate");
    let lock = Semaphore::new(env, 0).named(env, "lock");
    let queue = TriggerQueue::new(env).named(env, "queue");
    let first = env.process(half_met(desk, bell));
    macro_rules! cases {
        ($($wait:expr => $words:expr,)*) => {
            [$({
                let wait = $wait;
                (env.process(wait_on(wait)).id(), $words)
            }),*]
        };
    }
    let cases = cases![
        desk.request().units(2) => "2 units of desk",
        desk.request().work(3.0) => "desk, for 3 of work",
        request_all([desk, room]) | timeout(5.0) => "(desk and room) or time 5",
        Notifier::<()>::new(env).wait() => "from the notifier made at",
        bell.wait() => "a notification from bell",
        bell.wait_at_most(4.0) => "a notification from bell within its time limit",
        shelf.get() => "an item from shelf",
        shelf.get().priority(1) => "an item from shelf",
        tank.get(7) => "7 from tank",
        tank.put(8) => "room for 8 in tank",
        dock.get() => "dock",
        dock.join(1) => "dock",
        cpu.work(5.0) => "cpu",
        tide.wait_until(|it| *it > 0) => "tide",
        gate.pass() => "gate",
        lock.get() => "a unit of lock",
        queue.wait() => "queue",
        hold(3.0) => "time 3",
        timed_wait(3.0) => "time 3",
        passivate() => "an activation",
        wait_for(first) => "the end of half_met#0",
        first => "the end of half_met#0",
    ];
    env.run_until(1.0).unwrap();
    let expected = "a grant (met) and desk (met) and a notification from bell";
    assert_eq!(waits_for(env, first), expected);
    for (process, words) in cases {
        let text = waits_for(env, process);
        assert!(text.contains(words) && !text.contains('`'), "{text}");
    }
    assert!(!env.to_string().contains("desim-runtime"), "{env}");
}

#[test]
fn the_schedule_says_what_a_resource_is_going_to_do() {
    let mut env = Env::new();
    let lathe = Resource::new(&mut env, 1).named(&mut env, "lathe");
    lathe.with_shifts(&mut env, Shifts::new([(0.0, 1), (8.0, 2)]).unwrap());
    lathe.with_down_times(&mut env, DownTimes::listed([(5.0, 7.0)]).unwrap());
    let job = env.process(wait_on(lathe.request().work(3.0)));
    env.run_until(1.0).unwrap();
    let expected = [
        "at 3: wait_on#0 finishes its work",
        "at 5: lathe goes down",
        "at 8: lathe starts a shift",
    ];
    assert_eq!(schedule(&env), expected);
    assert_eq!(env.scheduled()[0].process, Some(job.id()));
    env.run_until(6.0).unwrap();
    assert_eq!(schedule(&env)[0], "at 7: lathe ends a down time");
}

#[test]
fn a_look_keeps_nothing_alive() {
    #[process]
    fn builder(env: &mut Env, latest: Shared<Option<Gate>>) {
        env[latest] = Some(Gate::closed(env));
    }
    #[process]
    fn source(env: &mut Env, latest: Shared<Option<Gate>>) {
        loop {
            env.process(builder(latest));
            yield_!(timeout(1.0));
        }
    }
    let mut env = Env::new();
    let latest = env.shared(None);
    env.process(source(latest));
    let [awaited, forgotten] = [0.5, 1.5].map(|time| {
        env.run_until(time).unwrap();
        env[latest].unwrap()
    });
    let walker = env.process(wait_on(awaited.pass()));
    // A use as late as this would lengthen the life of every gate from that line.
    env.run_until(20_000.0).unwrap();
    assert!(waits_for(&env, walker).contains("gate"));
    env.run_until(55_000.0).unwrap();
    assert_eq!(forgotten.name(&env), "a former gate");
}
