//! New kinds of wait, written with `extend` alone, work wherever the built-in ones do.

use desim_runtime::extend::{
    Armed, Facility, Kernel, Line, Rank, Scoped, Side, Standing, Wait, Waiter, output_if_ready,
};
use desim_runtime::prelude::*;

use crate::journal::{Journal, interrupt_after};

/// Lets processes go on together, whenever `size` of them are waiting.
#[derive(Clone)]
struct Barrier {
    size: usize,
    line: Line<Waiter>,
}

#[derive(Clone)]
struct Meet(Shared<Barrier>);

desim_runtime::wait_operators!([] Meet);

#[derive(Clone)]
struct Meeting(Shared<Barrier>, u32);

impl Wait for Meet {
    type Armed = Meeting;

    fn arm(self, env: &mut Env, waiter: Waiter) -> Meeting {
        env.pin(self.0);
        let ticket = env[self.0].line.join(Rank::default(), waiter);
        if env[self.0].line.len() == env[self.0].size {
            while let Some(head) = env[self.0].line.head() {
                env[self.0].line.serve(head);
                env.wake(env[self.0].line[head]);
            }
        }
        Meeting(self.0, ticket)
    }
}

impl Armed for Meeting {
    type Output = ();
    type Partial = Option<()>;

    fn output(self, env: &mut Env, waiter: Waiter) {
        self.withdraw(env, waiter);
    }

    fn partial(self, env: &mut Env, waiter: Waiter) -> Option<()> {
        output_if_ready(self, env, waiter)
    }

    fn withdraw(self, env: &mut Env, _: Waiter) {
        env[self.0].line.leave(self.1);
        env.unpin(self.0);
    }
}

#[process]
fn hiker(env: &mut Env, log: Journal, barrier: Shared<Barrier>, arrival: f64, patience: f64) {
    yield_!(until(arrival));
    let fate = match yield_!((Meet(barrier) | timeout(patience)).interruptible()) {
        Ok((Some(()), _)) => "sets off",
        Ok((None, _)) => "gives up",
        Err(_) => "is called away",
    };
    log.note(env, format!("hiker of {arrival} {fate}"));
}

#[test]
fn a_new_wait_races_is_interrupted_and_forks() {
    let (mut env, log) = Journal::start();
    let line = Line::fifo();
    let barrier = env.shared(Barrier { size: 2, line });
    env.process(hiker(log, barrier, 0.0, 1.0));
    let wanted = env.process(hiker(log, barrier, 2.0, 9.0));
    interrupt_after(&mut env, 3.0, wanted);
    env.process(hiker(log, barrier, 4.0, 9.0));
    env.process(hiker(log, barrier, 6.0, 9.0));
    env.run_until(5.0).unwrap();
    let mut fork = env.fork().unwrap();
    let expected = [
        "hiker of 0 gives up@1",
        "hiker of 2 is called away@3",
        "hiker of 4 sets off@6",
        "hiker of 6 sets off@6",
    ];
    assert_eq!(log.finish(&mut env), expected);
    assert_eq!(log.finish(&mut fork), expected);
}

/// A link whose users each hold a share of it. The narrowest request goes first.
#[derive(Clone)]
struct Link {
    free: u32,
    line: Line<(Hold, u32)>,
}

impl Facility for Link {
    const NOUN: &'static str = "link";

    fn scan(env: &mut Env, me: Shared<Self>, _: Side) {
        while let Some(head) = env[me].line.head() {
            let link = &mut env[me];
            let (hold, width) = link.line[head];
            if width > link.free {
                return;
            }
            link.free -= width;
            link.line.serve(head);
            env.grant(hold);
        }
    }

    fn release(env: &mut Env, me: Shared<Self>, ticket: u32, standing: Standing) {
        let (_, width) = env[me].line.leave(ticket);
        if standing == Standing::Granted {
            env[me].free += width;
        }
        env.schedule_scan(me, Side::Puts, None);
    }
}

struct Share(Shared<Link>, u32);

impl Scoped for Share {
    type Bound = Hold;

    fn enter(self, env: &mut Env) -> Hold {
        let Self(link, width) = self;
        let hold = env.open_hold(link, true);
        let ticket = env[link]
            .line
            .join(Rank(width.into(), 0.0, 0.0), (hold, width));
        env.set_ticket(hold, ticket);
        Link::scan(env, link, Side::Puts);
        hold
    }
}

#[process]
fn call(env: &mut Env, log: Journal, link: Shared<Link>, width: u32) {
    with_!(turn = Share(link, width), {
        yield_!(turn);
        log.note(env, width);
        yield_!(timeout(5.0));
    });
}

#[test]
fn a_new_facility_gets_its_holds_back_however_they_end() {
    let (mut env, log) = Journal::start();
    let link = env.facility(
        Link {
            free: 10,
            line: Line::ranked(),
        },
        Some(Link::clone),
    );
    let calls = [8, 7, 6, 5, 4].map(|width| env.process(call(log, link, width)).defuse(&mut env));
    interrupt_after(&mut env, 1.0, calls[3]);
    interrupt_after(&mut env, 2.0, calls[0]);
    assert_eq!(log.finish(&mut env), ["8@0", "4@2", "6@2", "7@7"]);
    assert_eq!(env[link].free, 10);
}
