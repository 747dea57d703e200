//! Every way in which a hold ends.

use desim_runtime::prelude::*;

use crate::journal::{Journal, interrupt_after};

/// Asks at time 1, and notes when it is served.
#[process]
fn next_in_line(env: &mut Env, log: Journal, desk: Resource) {
    yield_!(timeout(1.0));
    let hold = yield_!(desk.request());
    log.note(env, "next");
    hold.release(env);
}

fn office() -> (Env, Journal, Resource) {
    let (mut env, log) = Journal::start();
    let desk = Resource::new(&mut env, 1).named(&mut env, "desk");
    env.process(next_in_line(log, desk));
    (env, log, desk)
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Way {
    End,
    Break,
    Continue,
    Return,
    QuestionMark,
    Release,
    Interrupt,
}

#[process]
fn leave_by(env: &mut Env, desk: Resource, way: Way) -> Option<()> {
    for _ in 0..1 {
        with_!(turn = desk.request(), {
            yield_!(turn);
            yield_!(timeout(3.0));
            match way {
                Way::End => {}
                Way::Break => break,
                Way::Continue => continue,
                Way::Return => return Some(()),
                Way::QuestionMark => None?,
                Way::Release => {
                    turn.release(env);
                    yield_!(timeout(9.0));
                }
                Way::Interrupt => yield_!(timeout(9.0)),
            }
        });
    }
    yield_!(timeout(9.0));
    Some(())
}

#[test]
fn a_scoped_hold_is_released_on_every_way_out() {
    use Way::{Break, Continue, End, Interrupt, QuestionMark, Release, Return};
    for way in [
        End,
        Break,
        Continue,
        Return,
        QuestionMark,
        Release,
        Interrupt,
    ] {
        let (mut env, log, desk) = office();
        let user = env.process(leave_by(desk, way));
        if way == Interrupt {
            user.defuse(&mut env);
            interrupt_after(&mut env, 3.0, user);
        }
        assert_eq!(log.finish(&mut env), ["next@3"], "{way:?}");
        assert_eq!(desk.count(&env), 0, "{way:?}");
    }
}

#[test]
fn a_scoped_request_keeps_its_place_after_a_lost_race() {
    #[process]
    fn grumbler(env: &mut Env, log: Journal, desk: Resource) {
        with_!(turn = desk.request(), {
            while yield_!(turn | timeout(2.0)).0.is_none() {
                log.note(env, "grumbles");
            }
            log.note(env, "served");
        });
    }

    let (mut env, log, desk) = office();
    env.process(leave_by(desk, Way::End));
    env.process(grumbler(log, desk));
    assert_eq!(log.finish(&mut env), ["grumbles@2", "served@3", "next@3"]);
}

#[test]
fn an_explicit_request_that_loses_a_race_is_withdrawn() {
    #[process]
    fn hasty(env: &mut Env, desk: Resource) -> (Option<Hold>, usize) {
        let (hold, _) = yield_!(desk.request() | timeout(0.5));
        (hold, desk.queue_len(env))
    }

    let (mut env, log, desk) = office();
    env.process(leave_by(desk, Way::End));
    let hasty = env.process(hasty(desk));
    assert_eq!(env.run_until(hasty).unwrap(), (None, 0));
    assert_eq!(log.finish(&mut env), ["next@3"]);
}

#[test]
fn an_interrupt_gives_back_the_half_of_a_joint_request_that_was_granted() {
    #[process]
    fn greedy(env: &mut Env, desk: Resource) -> bool {
        yield_!((desk.request() & desk.request()).interruptible()).is_err()
    }

    let (mut env, log, desk) = office();
    let greedy = env.process(greedy(desk));
    interrupt_after(&mut env, 4.0, greedy);
    assert!(env.run_until(greedy).unwrap());
    assert_eq!(log.finish(&mut env), ["next@4"]);
}

#[process]
fn release_after(env: &mut Env, hold: Hold, delay: f64) {
    yield_!(timeout(delay));
    hold.release(env);
}

#[test]
fn a_hold_can_be_handed_to_another_process() {
    #[process]
    fn usher(env: &mut Env, desk: Resource) -> bool {
        let hold = yield_!(desk.request());
        let guest = env.process(release_after(hold, 5.0));
        hold.hand_to(env, guest);
        hold.holder(env) == Some(guest.id())
    }

    let (mut env, log, desk) = office();
    let usher = env.process(usher(desk));
    assert!(env.run_until(usher).unwrap());
    assert_eq!(log.finish(&mut env), ["next@5"]);
}

#[test]
fn a_disowned_hold_can_travel_through_a_store() {
    #[process]
    fn sender(env: &mut Env, desk: Resource, post: Store<Hold>) {
        let hold = yield_!(desk.request());
        hold.disown(env);
        yield_!(post.put(hold));
    }

    #[process]
    fn receiver(env: &mut Env, post: Store<Hold>) {
        yield_!(timeout(6.0));
        yield_!(post.get()).release(env);
    }

    let (mut env, log, desk) = office();
    let post = Store::new(&mut env);
    env.process(sender(desk, post));
    env.process(receiver(post));
    assert_eq!(log.finish(&mut env), ["next@6"]);
}

#[test]
fn a_forgotten_hold_names_the_process_the_resource_and_the_request() {
    const REQUEST_LINE: u32 = line!() + 3;
    #[process]
    fn forgetful(env: &mut Env, desk: Resource) {
        let _hold = yield_!(desk.request());
        yield_!(timeout(3.0));
    }

    let (mut env, _, desk) = office();
    env.process(forgetful(desk));
    let error = env.run().unwrap_err();
    assert_eq!(
        (error.kind(), error.time()),
        (ErrorKind::ForgottenHold, 3.0)
    );
    assert_eq!(error.process(), Some("forgetful#0"));
    assert_eq!(error.location(), (file!(), REQUEST_LINE));
    assert!(error.to_string().contains("held desk"), "{error}");
}

#[test]
fn a_second_release_is_an_error() {
    #[process]
    fn twice(env: &mut Env, desk: Resource) {
        let hold = yield_!(desk.request());
        hold.release(env);
        yield_from_!(release_after(hold, 2.0));
    }

    let (mut env, _, desk) = office();
    env.process(twice(desk));
    let error = env.run().unwrap_err();
    assert_eq!((error.kind(), error.time()), (ErrorKind::NotHeld, 2.0));
}

#[test]
fn a_scoped_hold_cannot_be_handed_on() {
    #[process]
    fn smuggler(env: &mut Env, desk: Resource) {
        with_!(turn = desk.request(), {
            yield_!(turn);
            turn.disown(env);
        });
    }

    let (mut env, _, desk) = office();
    env.process(smuggler(desk));
    assert_eq!(env.run().unwrap_err().kind(), ErrorKind::Misuse);
}

#[test]
fn a_request_that_somebody_else_has_cancelled_just_loses_its_race() {
    #[process]
    fn caller(env: &mut Env, desk: Resource) -> bool {
        let (hold, _) = yield_!(desk.request() | timeout(5.0));
        let Some(hold) = hold else { return false };
        yield_!(timeout(2.0));
        hold.release(env);
        true
    }

    let mut env = Env::new();
    let desk = Resource::new(&mut env, 1);
    let callers = [(); 2].map(|()| env.process(caller(desk)));
    env.call_after(1.0, move |env| desk.queue(env)[0].release(env));
    assert_eq!(callers.map(|it| env.run_until(it).unwrap()), [true, false]);
    assert_eq!((env.now(), desk.count(&env)), (5.0, 0));
}
