//! Timed waits, joins, trigger queues and semaphores, where JavaSim has defects or says little.

use desim_runtime::prelude::*;
use desim_runtime::simula::*;

use super::{extras, story, waiter};
use crate::journal::{Journal, answer};

#[test]
fn a_cancelled_hold_never_moves_the_clock_and_ends_when_it_is_activated() {
    let (mut env, log) = Journal::start();
    let sleeper = env.process(waiter(log, 'a', hold(100.0)));
    env.call_after(1.0, move |env| sleeper.cancel(env));
    assert_eq!((story(&mut env, log), env.now()), (String::new(), 1.0));
    sleeper.activate(&mut env, Delay(2.0));
    assert_eq!(story(&mut env, log), "a:()@3");
}

#[test]
fn a_timed_wait_that_is_moved_was_not_interrupted() {
    let (mut env, log) = Journal::start();
    let [moved, cut] = ['m', 'c'].map(|name| env.process(waiter(log, name, timed_wait(9.0))));
    env.run_until(1.0).unwrap();
    moved.reactivate(&mut env, At(2.0));
    cut.cancel(&mut env);
    cut.interrupt_wait(&mut env);
    assert_eq!(story(&mut env, log), "c:Err(Interrupted)@1 m:Ok(())@2");
}

#[test]
fn any_number_can_wait_for_a_process_however_it_ends() {
    for is_terminated in [false, true] {
        let (mut env, log) = Journal::start();
        let target = env.process(answer(5.0, 42));
        let joiners = ['a', 'b', 'c', 'd'].map(|it| env.process(waiter(log, it, wait_for(target))));
        env.run_until(1.0).unwrap();
        joiners[1].activate(&mut env, Now);
        joiners[2].activate(&mut env, At(50.0));
        extras(&mut env, log, ['X'])[0].activate(&mut env, At(5.0));
        if is_terminated {
            env.run_until(5.0).unwrap();
            target.terminate(&mut env);
            assert_eq!(joiners[0].next_ev(&env), Some(joiners[2].id()));
        }
        let expected = "b:Err(Interrupted)@1 a:Ok(())@5 c:Ok(())@5 d:Ok(())@5 X@5";
        assert_eq!((story(&mut env, log).as_str(), env.now()), (expected, 5.0));
    }
}

#[test]
fn what_can_be_had_at_once_does_not_suspend() {
    #[process]
    fn hasty(env: &mut Env, log: Journal, ended: ProcessHandle, semaphore: Semaphore) {
        extras(env, log, ['X'])[0].activate(env, Now);
        assert_eq!(yield_!(wait_for(ended)), Ok(()));
        yield_!(semaphore.get());
        log.note(env, "through");
    }

    let (mut env, log) = Journal::start();
    let ([ended], semaphore) = (extras(&mut env, log, ['E']), Semaphore::new(&mut env, 1));
    ended.terminate(&mut env);
    env.process(hasty(log, ended, semaphore));
    assert_eq!(story(&mut env, log), "through@0 X@0");
}

#[test]
fn an_interrupted_waiter_leaves_its_queue_at_once() {
    #[process]
    fn patient(env: &mut Env, log: Journal, queue: TriggerQueue) {
        assert_eq!(yield_!(queue.wait()), Err(Interrupted));
        yield_!(hold(10.0));
        log.note(env, "rested");
    }

    let (mut env, log) = Journal::start();
    let queue = TriggerQueue::new(&mut env);
    let first = env.process(patient(log, queue));
    env.process(waiter(log, 'b', queue.wait()));
    env.run_until(1.0).unwrap();
    first.interrupt_wait(&mut env);
    queue.trigger_first(&mut env);
    assert!(queue.is_empty(&env));
    assert_eq!(story(&mut env, log), "b:Ok(())@1 rested@11");
}

#[test]
fn a_waiter_with_a_deadline_can_be_triggered_until_then() {
    let (mut env, log) = Journal::start();
    let queue = TriggerQueue::new(&mut env);
    let waiters = ['a', 'b'].map(|name| env.process(waiter(log, name, queue.wait())));
    env.run_until(1.0).unwrap();
    waiters[0].activate(&mut env, At(2.0));
    waiters[1].activate(&mut env, At(9.0));
    env.call_after(2.0, move |env| queue.trigger_all(env));
    assert_eq!(story(&mut env, log), "a:Err(Interrupted)@2 b:Ok(())@3");
    assert_eq!(env.now(), 3.0);
}

#[test]
fn a_bare_trigger_only_marks_and_counts_once() {
    #[process]
    fn twice(env: &mut Env, log: Journal, queue: TriggerQueue) {
        yield_from_!(waiter(log, 'a', queue.wait()));
        yield_from_!(waiter(log, 'b', queue.wait()));
    }

    let (mut env, log) = Journal::start();
    let queue = TriggerQueue::new(&mut env);
    let process = env.process(twice(log, queue));
    env.run().unwrap();
    process.trigger(&mut env);
    assert!(process.is_passivated(&env) && !process.is_interruptible(&env));
    for _ in 0..2 {
        process.activate(&mut env, Delay(1.0));
        env.run().unwrap();
    }
    assert_eq!(log.take(&mut env), "a:Ok(())@1 b:Err(Interrupted)@2");
}

#[test]
fn a_semaphore_hands_units_straight_on_and_counts_beyond_its_start() {
    let (mut env, log) = Journal::start();
    let semaphore = Semaphore::new(&mut env, 1);
    assert!(semaphore.try_get(&mut env) && !semaphore.try_get(&mut env));
    let first = env.process(waiter(log, 'a', semaphore.get()));
    env.process(waiter(log, 'b', semaphore.get()));
    env.run_until(1.0).unwrap();
    first.activate(&mut env, Now);
    first.cancel(&mut env);
    assert!(first.is_passivated(&env) && !first.is_interruptible(&env));
    env.run_until(2.0).unwrap();
    semaphore.release(&mut env);
    assert!(!semaphore.try_get(&mut env));
    assert_eq!(
        (semaphore.queue_len(&env), first.evtime(&env)),
        (1, Some(2.0))
    );
    (0..4).for_each(|_| semaphore.release(&mut env));
    assert_eq!(story(&mut env, log), "a:()@2 b:()@2");
    assert_eq!(semaphore.available(&env), 3);
}

#[test]
fn a_terminated_waiter_leaves_its_queue_and_passes_on_its_unit() {
    let (mut env, log) = Journal::start();
    let (semaphore, queue) = (Semaphore::new(&mut env, 0), TriggerQueue::new(&mut env));
    let getters = ['a', 'b', 'c'].map(|name| env.process(waiter(log, name, semaphore.get())));
    let queuer = env.process(waiter(log, 'q', queue.wait()));
    env.run_until(1.0).unwrap();
    semaphore.release(&mut env);
    for process in [getters[1], getters[0], queuer] {
        process.terminate(&mut env);
    }
    assert_eq!(story(&mut env, log), "c:()@1");
    assert_eq!((semaphore.available(&env), queue.len(&env)), (0, 0));
}
