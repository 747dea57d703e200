//! The two styles in one model, and in one process.

use std::sync::Arc;

use desim_runtime::observe::{Happening, Kind, Observer};
use desim_runtime::prelude::*;
use desim_runtime::simula::*;

use super::{extras, story, waiter};
use crate::journal::{Journal, answer, interrupt_after, sleeper};

#[process]
fn user(env: &mut Env, log: Journal, name: char, tool: Resource) {
    with_!(turn = tool.request(), {
        yield_!(turn);
        log.note(env, name);
        yield_!(hold(4.0));
    });
    yield_!(passivate());
}

#[test]
fn activating_a_process_that_waits_for_a_resource_does_nothing() {
    let (mut env, log) = Journal::start();
    let tool = Resource::new(&mut env, 1);
    let users = ['a', 'b'].map(|name| env.passive(user(log, name, tool)));
    for time in [0.0, 1.0, 2.0] {
        env.call_after(time, move |env| {
            for user in users {
                user.activate(env, At(time));
            }
        });
    }
    assert_eq!(story(&mut env, log), "a@0 b@4");
}

#[test]
fn a_cancelled_user_keeps_its_unit_and_a_terminated_one_does_not() {
    let (mut env, log) = Journal::start();
    let tool = Resource::new(&mut env, 1);
    let users = ['a', 'b', 'c'].map(|name| env.process(user(log, name, tool)));
    env.call_after(1.0, move |env| users[0].cancel(env));
    assert_eq!(story(&mut env, log), "a@0");
    env.call_after(5.0, move |env| users[1].terminate(env));
    env.call_after(6.0, move |env| users[0].terminate(env));
    assert_eq!(story(&mut env, log), "a@0 c@7");
    assert_eq!(env.now(), 11.0);
}

#[test]
fn terminating_a_process_stops_its_work_and_frees_the_unit() {
    let (mut env, log) = Journal::start();
    let tool = Resource::new(&mut env, 1);
    let first = env.process(waiter(log, 'a', tool.request().resuming().work(50.0)));
    env.process(user(log, 'b', tool));
    env.call_after(1.0, move |env| first.terminate(env));
    assert_eq!((story(&mut env, log).as_str(), env.now()), ("b@1", 5.0));
}

#[test]
fn termination_cannot_be_caught_and_gives_everything_up() {
    #[process]
    fn stubborn(env: &mut Env, log: Journal, tool: Resource, token: Arc<()>) {
        let hold = yield_!(tool.request());
        with_!(turn = tool.request(), {
            let caught = try_!({ yield_!((turn & timeout(9.0)).interruptible().fallible()) });
            log.note(env, format!("{caught:?} {token:?}"));
        });
        hold.release(env);
    }

    #[process]
    fn outer(env: &mut Env, log: Journal, tool: Resource, token: Arc<()>) {
        let caught = try_!({ yield_from_!(stubborn(log, tool, token)) });
        log.note(env, format!("{caught:?}"));
    }

    // It is ended before it starts, and then at each of its steps.
    for steps in 0..5 {
        let (mut env, log) = Journal::start();
        let (tool, token) = (Resource::new(&mut env, 2), Arc::new(()));
        let process = env.process(outer(log, tool, token.clone()));
        env.call_after(1.0, |_| {});
        (0..steps).for_each(|_| assert!(env.step().unwrap()));
        process.interrupt(&mut env);
        process.terminate(&mut env);
        assert_eq!((tool.count(&env), Arc::strong_count(&token)), (0, 1));
        assert_eq!((story(&mut env, log), env.now()), (String::new(), 1.0));
    }
}

#[test]
fn an_item_that_a_terminated_process_was_granted_goes_to_the_next() {
    let (mut env, log) = Journal::start();
    let store = Store::new(&mut env);
    let first = env.process(waiter(log, 'a', store.get()));
    env.process(waiter(log, 'b', store.get()));
    env.run_until(1.0).unwrap();
    store.put_now(&mut env, 7);
    while first.is_idle(&env) {
        assert!(env.step().unwrap());
    }
    first.terminate(&mut env);
    assert_eq!(story(&mut env, log), "b:7@1");
}

/// Two make the same wait, and there is enough for one. The first is ended at each step in turn.
#[track_caller]
fn assert_one_is_served<W>(setting: fn(&mut Env) -> W)
where
    W: Yield + Clone + Send + 'static,
{
    #[process]
    fn taker<W: Yield + Send + 'static>(env: &mut Env, served: Shared<u32>, wait: W) {
        drop(yield_!(wait));
        env[served] += 1;
    }

    for steps in 0..12 {
        let mut env = Env::new();
        let (served, wait) = (env.shared(0), setting(&mut env));
        let first = env.process(taker(served, wait.clone()));
        env.process(taker(served, wait));
        (0..steps).for_each(|_| _ = env.step().unwrap());
        first.terminate(&mut env);
        env.run().unwrap();
        assert_eq!(env[served], 1, "after {steps} steps");
    }
}

#[test]
fn no_amount_batch_or_unit_is_lost_with_a_terminated_process() {
    assert_one_is_served(|env| {
        let tank = Container::new(env, 9, 0);
        env.call_after(1.0, move |env| tank.put_now(env, 5));
        tank.get(5)
    });
    assert_one_is_served(|env| {
        let oven = Batcher::new(env, 2, 50.0);
        env.call_after(1.0, move |env| (0..2).for_each(|it| oven.put_now(env, it)));
        oven.get()
    });
    assert_one_is_served(|env| {
        let (store, semaphore) = (Store::new(env), Semaphore::new(env, 0));
        env.call_after(1.0, move |env| store.put_now(env, 7));
        env.call_after(2.0, move |env| semaphore.release(env));
        store.get() & semaphore.get()
    });
}

#[test]
fn a_terminator_goes_on_as_itself_with_its_own_interrupt() {
    #[process]
    fn terminator(env: &mut Env, log: Journal, store: Store<u8>, victim: ProcessHandle) {
        let me = env.active_process();
        yield_!(store.get());
        victim.terminate(env);
        assert_eq!(env.active_process(), me);
        let outcome = yield_!(hold(5.0).interruptible());
        log.note(env, outcome.unwrap_err().remaining());
    }

    let (mut env, log) = Journal::start();
    let (store, victim) = (
        Store::new(&mut env),
        env.process(sleeper(log, "victim", 9.0)),
    );
    store.put_now(&mut env, 1);
    env.process(terminator(log, store, victim))
        .interrupt(&mut env);
    assert_eq!((story(&mut env, log).as_str(), env.now()), ("5@0", 0.0));
}

#[test]
fn a_terminated_process_has_no_result_unless_that_is_unit() {
    let (mut env, log) = Journal::start();
    let (silent, ignored) = (
        env.process(sleeper(log, "s", 9.0)),
        env.process(answer(9.0, 1)),
    );
    let awaited = env.process(answer(9.0, 2));
    env.process(waiter(log, 'a', silent));
    env.process(waiter(log, 'b', awaited));
    env.run_until(1.0).unwrap();
    silent.terminate(&mut env);
    ignored.terminate(&mut env);
    env.run_until(2.0).unwrap();
    assert_eq!(log.take(&mut env), "a:()@1");
    awaited.terminate(&mut env);
    let error = env.run().unwrap_err();
    assert!(
        error.to_string().contains("terminated at this line"),
        "{error}"
    );
    assert_eq!(
        (error.process(), error.location().0),
        (Some("answer#1"), file!())
    );
}

#[test]
fn a_process_can_terminate_itself_from_inside_another() {
    #[process]
    fn quit(env: &mut Env) {
        yield_!(terminate());
    }

    #[process]
    fn quitter(env: &mut Env, log: Journal, tool: Resource) {
        let _hold = yield_!(tool.request());
        yield_from_!(quit());
        log.note(env, "went on");
    }

    let (mut env, log) = Journal::start();
    let tool = Resource::new(&mut env, 1);
    env.process(quitter(log, tool));
    env.process(user(log, 'a', tool));
    assert_eq!(story(&mut env, log), "a@0");
}

#[test]
fn a_timeout_and_a_start_are_entries_like_any_other() {
    let (mut env, log) = Journal::start();
    let [a, b] = extras(&mut env, log, ['A', 'B']);
    let [first, second, late] = ["1", "2", "3"].map(|name| env.process(sleeper(log, name, 5.0)));
    late.reactivate(&mut env, At(1.0));
    a.activate(&mut env, Before(second));
    _ = env.timer(5.5);
    env.run_until(2.0).unwrap();
    b.activate(&mut env, After(first));
    assert_eq!(
        (second.next_ev(&env), late.evtime(&env)),
        (Some(late.id()), Some(6.0))
    );
    late.reactivate(&mut env, At(5.0).prior());
    assert_eq!(story(&mut env, log), "A@0 3@5 1@5 B@5 2@5");
}

#[test]
fn the_calls_act_on_one_arm_of_a_race() {
    let (mut env, log) = Journal::start();
    let (store, queue) = (Store::<u8>::new(&mut env), TriggerQueue::new(&mut env));
    let idler = env.process(waiter(log, 'a', store.get() | passivate()));
    let holder = env.process(waiter(log, 'b', hold(9.0) | store.get()));
    let queuer = env.process(waiter(log, 'c', hold(9.0) | queue.wait()));
    let timed = env.process(waiter(log, 'd', timed_wait(9.0) | timeout(5.0)));
    let both = env.process(waiter(log, 'e', passivate() & timeout(6.0)));
    env.process(waiter(log, 'f', wait_for(both) | wait_for(idler)));
    env.run_until(1.0).unwrap();
    assert_eq!(
        (timed.evtime(&env), holder.next_ev(&env)),
        (Some(9.0), Some(timed.id()))
    );
    idler.activate(&mut env, Now);
    holder.cancel(&mut env);
    env.call_after(1.0, move |env| store.put_now(env, 7));
    env.call_after(2.0, move |env| queuer.interrupt_wait(env));
    timed.reactivate(&mut env, At(4.0));
    both.activate(&mut env, At(2.0));
    env.call_after(2.0, move |env| both.activate(env, Now));
    let expected = "a:(None,Some(()))@1 f:(None,Some(Ok(())))@1 b:(None,Some(7))@2 \
                    c:(None,Some(Err(Interrupted)))@3 d:(Some(Ok(())),None)@4 e:((),())@6";
    assert_eq!((story(&mut env, log).as_str(), env.now()), (expected, 6.0));
}

#[test]
fn a_trigger_or_a_unit_that_ties_with_a_timeout_is_not_lost() {
    let (mut env, log) = Journal::start();
    let (semaphore, queue) = (Semaphore::new(&mut env, 0), TriggerQueue::new(&mut env));
    env.process(waiter(log, 'a', semaphore.get() | timeout(1.0)));
    env.process(waiter(log, 'b', semaphore.get() | timeout(2.0)));
    env.process(waiter(log, 'c', queue.wait() | timeout(2.0)));
    env.run_until(0.5).unwrap();
    env.call_after(1.5, move |env| {
        semaphore.release(env);
        queue.trigger_first(env);
    });
    let expected = "a:(None,Some(()))@1 b:(Some(()),Some(()))@2 c:(Some(Ok(())),Some(()))@2";
    assert_eq!(story(&mut env, log), expected);
}

/// Afterwards it waits for an item, where an activation must not take it for passive.
#[process]
fn disturbed<W>(env: &mut Env, log: Journal, wait: W)
where
    W: Yield + Clone + Send + 'static,
{
    let caught = try_!({ drop(yield_!(wait)) });
    log.note(env, caught.unwrap_err().remaining());
    let store = Store::<u8>::new(env);
    yield_!(store.get());
}

#[test]
fn an_interrupt_of_the_other_style_ends_every_wait_of_this_one() {
    let (mut env, log) = Journal::start();
    let (semaphore, queue) = (Semaphore::new(&mut env, 0), TriggerQueue::new(&mut env));
    let [idler] = extras(&mut env, log, ['I']);
    let cancelled = env.process(disturbed(log, timeout(9.0)));
    let processes = [
        env.process(disturbed(log, hold(5.0))),
        env.process(disturbed(log, timed_wait(6.0))),
        env.process(disturbed(log, passivate())),
        env.process(disturbed(log, wait_for(idler))),
        env.process(disturbed(log, queue.wait())),
        env.process(disturbed(log, semaphore.get())),
        env.passive(disturbed(log, hold(7.0))),
        cancelled,
    ];
    env.call_after(0.5, move |env| cancelled.cancel(env));
    for process in processes {
        interrupt_after(&mut env, 1.0, process);
    }
    assert_eq!(story(&mut env, log), "4@1 5@1 0@1 0@1 0@1 0@1 7@1 inf@1");
    assert_eq!((queue.len(&env), semaphore.queue_len(&env)), (0, 0));
    idler.terminate(&mut env);
    for process in processes {
        process.activate(&mut env, Now);
        assert!(process.is_idle(&env) && !process.is_passivated(&env));
        assert!(!process.is_interruptible(&env));
    }
}

#[test]
fn passive_processes_are_no_deadlock_even_if_they_wait_for_each_other() {
    #[process]
    fn joiner(env: &mut Env, log: Journal, pair: Shared<Vec<ProcessHandle>>, other: usize) {
        yield_from_!(waiter(log, 'j', wait_for(env[pair][other])));
    }

    let (mut env, log) = Journal::start();
    let pair = env.shared(Vec::new());
    env[pair] = [1, 0]
        .map(|other| env.process(joiner(log, pair, other)))
        .into();
    assert_eq!(story(&mut env, log), "");
    let first = env[pair][0];
    first.activate(&mut env, Now);
    assert_eq!(story(&mut env, log), "j:Err(Interrupted)@0 j:Ok(())@0");
}

#[test]
fn observers_hear_of_each_call_that_changes_something() {
    struct Heard(Vec<String>);

    impl Observer for Heard {
        fn observe(&mut self, _: &Env, it: &Happening<'_>) -> std::io::Result<()> {
            match it.kind {
                Kind::Instant(call) => self.0.push(format!("{call} {:?}", it.fields)),
                Kind::End => self.0.push(it.text.to_string()),
                _ => {}
            }
            Ok(())
        }
    }

    let (mut env, log) = Journal::start();
    let heard = env.observe(Heard(Vec::new()));
    let [a] = extras(&mut env, log, ['A']);
    a.activate(&mut env, At(2.0));
    a.activate(&mut env, At(1.0));
    a.cancel(&mut env);
    a.terminate(&mut env);
    let expected = [
        r#"activate [("due", Real(2.0))]"#,
        "cancel []",
        "terminated",
    ];
    assert_eq!(heard.get(&env).0, expected);
}

#[test]
fn semaphores_and_trigger_queues_show_in_a_printout_and_to_observers() {
    struct Heard(Vec<String>);

    impl Observer for Heard {
        fn observe(&mut self, env: &Env, it: &Happening<'_>) -> std::io::Result<()> {
            if let Some(subject) = &it.subject {
                let what = it.kind.name().unwrap_or(it.kind.word());
                let detail = match it.kind {
                    Kind::Counter(_) => it.value.unwrap().to_string(),
                    _ => it.process.map_or("main".into(), |it| it.name(env)),
                };
                self.0
                    .push(format!("{} {what} {detail}", subject.name(env)));
            }
            Ok(())
        }
    }

    let (mut env, log) = Journal::start();
    let key = Semaphore::new(&mut env, 1).named(&mut env, "key");
    let stop = TriggerQueue::new(&mut env).named(&mut env, "stop");
    let heard = env.observe(Heard(Vec::new()));
    for name in ["a", "b"] {
        let getter = env.process(waiter(log, '-', key.get()));
        getter.named(&mut env, name);
    }
    for name in ["c", "d"] {
        let queuer = env.process(waiter(log, '-', stop.wait() | timeout(9.0)));
        queuer.named(&mut env, name);
    }
    env.run_until(1.0).unwrap();
    let printout = env.to_string();
    for words in ["a unit of key", "a trigger from stop"] {
        assert!(printout.contains(words), "{printout}");
    }
    key.release(&mut env);
    stop.trigger_first(&mut env);
    env.run().unwrap();
    let expected = "key available 1, key queue 0, stop queue 0, key get a, key available 0, \
                    key queue 1, stop queue 1, stop queue 2, key put main, key get b, \
                    stop trigger c, key queue 0, stop queue 1, stop queue 0";
    assert_eq!(heard.get(&env).0.join(", "), expected);
}

#[test]
fn a_process_that_is_granted_a_resource_is_idle_until_it_resumes() {
    let (mut env, log) = Journal::start();
    let (tool, semaphore) = (Resource::new(&mut env, 1), Semaphore::new(&mut env, 0));
    let [holder, next] = ['a', 'b'].map(|name| env.process(user(log, name, tool)));
    let getter = env.process(waiter(log, 'c', semaphore.get()));
    env.run_until(1.0).unwrap();
    holder.terminate(&mut env);
    semaphore.release(&mut env);
    assert_eq!(getter.evtime(&env), Some(1.0));
    while next.evtime(&env) != Some(5.0) {
        assert!(next.is_idle(&env) && !next.is_passivated(&env) && env.step().unwrap());
    }
}
