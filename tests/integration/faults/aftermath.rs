//! An `Env` after each kind of error: it is either unharmed, or broken for good and still readable.

use std::process::Command;

use desim_runtime::prelude::*;

use super::{assert_broken, doer};

/// A little of everything, with processes in the middle of their waits from time 0 until 10.
#[derive(Clone, Copy)]
struct Shop {
    desk: Resource,
    bin: Store<u8>,
    tank: Container<f64>,
    link: Processor,
    bell: Timer,
}

type Deed = fn(&mut Env, Shop);

#[process]
fn customer(env: &mut Env, shop: Shop, deed: Deed) {
    _ = try_!({
        with_!(turn = shop.desk.request(), {
            _ = yield_!(turn | shop.bin.get() | shop.tank.get(1.0));
            yield_!(timeout(3.0) | shop.link.work(50.0));
            deed(env, shop);
            yield_!(shop.bell);
        });
    });
}

fn shop(deed: Deed) -> (Env, Shop, [ProcessHandle; 3]) {
    let mut env = Env::new();
    let shop = Shop {
        desk: Resource::new(&mut env, 2),
        bin: Store::new(&mut env),
        tank: Container::new(&mut env, 5.0, 0.0),
        link: Processor::new(&mut env, 1.0),
        bell: env.timer(10.0),
    };
    let customers = [deed, |_, _| {}, |_, _| {}].map(|it| env.process(customer(shop, it)));
    (env, shop, customers)
}

#[test]
fn a_mistake_breaks_the_model_and_every_call_on_it_still_returns() {
    fn spin(env: &mut Env) {
        env.call_after(0.0, spin);
    }
    let deeds: [(_, Deed); 9] = [
        (ErrorKind::BadTime, |env, _| _ = env.timer(-1.0)),
        (ErrorKind::BadArgument, |env, it| it.tank.put_now(env, -1.0)),
        (ErrorKind::StaleHandle, |env, _| {
            let state = env.shared(0);
            state.discard(env);
            env[state] += 1;
        }),
        (ErrorKind::ForeignHandle, |env, _| {
            env[Env::new().shared(0)] += 1;
        }),
        (ErrorKind::AlreadyTriggered, |env, _| {
            let event = env.event();
            event.succeed(env, ());
            event.succeed(env, ());
        }),
        (ErrorKind::NotHeld, |env, it| {
            let hold = it.desk.users(env)[1];
            hold.release(env);
            hold.release(env);
        }),
        (ErrorKind::Misuse, |env, _| _ = env.run()),
        (ErrorKind::Panic, |_, _| panic!("slipped")),
        (ErrorKind::Spinning, |env, _| {
            env.limit_steps_per_instant(100);
            spin(env);
        }),
    ];
    for (kind, deed) in deeds {
        let (mut env, shop, customers) = shop(deed);
        let env = &mut env;
        let error = env.run().unwrap_err();
        assert_eq!((error.kind(), error.time()), (kind, 3.0), "{error}");
        assert_broken(env, &error);

        assert_eq!(shop.desk.statistics(env).utilisation, Some(1.0));
        shop.desk.set_capacity(env, 3);
        shop.bin.put_now(env, 1);
        shop.tank.put_now(env, 1.0);
        shop.link.set_rate(env, 2.0);
        shop.bell.move_to(env, 4.0, Class::Normal);
        for hold in shop.desk.users(env) {
            hold.release(env);
        }
        for customer in customers {
            assert!(customer.inspect(env).is_some());
            customer.interrupt(env);
            customer.terminate(env);
            customer.discard(env);
        }
        env.process(doer(|_| {}));
        env.reset_statistics();
        env.observe(EventLog::to(std::io::sink()));
        assert_broken(env, &error);
    }
}

#[test]
fn any_other_error_leaves_the_run_and_its_forks_as_they_would_have_been() {
    type Attempt = fn(&mut Env) -> Option<SimError>;
    let finish = |env: &mut Env| {
        env.run().unwrap();
        (env.now(), format!("{:?}", env.figures()))
    };
    let expected = finish(&mut shop(|_, _| {}).0);
    let deeds: [(_, Attempt); 6] = [
        (ErrorKind::Unhandled, |env| {
            env.call_after(3.0, |env| env.event::<()>().fail(env, "no"));
            env.run().err()
        }),
        (ErrorKind::Unreached, |env| {
            let never = env.event::<()>();
            env.call_after(3.0, Env::stop);
            env.run_until(never).err()
        }),
        (ErrorKind::Unforkable, |env| {
            let state = env.shared_no_fork(0);
            let error = env.fork().err();
            state.discard(env);
            error
        }),
        (ErrorKind::TooSlow, |env| {
            RealTime::new(1e-30).run(env).err()
        }),
        (ErrorKind::Observer, |env| {
            env.observe(EventLog::to(std::io::pipe().unwrap().1));
            env.run().err()
        }),
        (ErrorKind::BadTime, |env| env.run_until(-1.0).err()),
    ];
    for (kind, deed) in deeds {
        let mut env = shop(|_, _| {}).0;
        assert_eq!(deed(&mut env).unwrap().kind(), kind);
        assert_eq!(finish(&mut env.fork().unwrap()), expected, "{kind:?}");
        assert_eq!(finish(&mut env), expected, "{kind:?}");
    }
}

/// It runs itself again as a program, to see what that prints.
#[test]
fn an_error_is_printed_only_if_it_is_ignored() {
    const NAME: &str = "faults::aftermath::an_error_is_printed_only_if_it_is_ignored";
    if std::env::var_os("IGNORE_AN_ERROR").is_some() {
        let mut env = shop(|_, _| {}).0;
        let error = env.run_until(-1.0).unwrap_err();
        assert_eq!(error.clone().kind(), ErrorKind::BadTime);
        env.process(doer(|env| _ = env.timer(-2.0)));
        let never = env.event::<()>();
        _ = env.run_until(never);
        return;
    }
    let mut program = Command::new(std::env::current_exe().unwrap());
    program.args([NAME, "--exact", "--nocapture"]);
    let output = program.env("IGNORE_AN_ERROR", "").output().unwrap();
    let text = String::from_utf8(output.stderr).unwrap();
    let start = "error: a run failed, and its error was ignored: at time 3, in doer#0";
    assert!(
        text.starts_with(start) && text.lines().count() == 1,
        "{text}"
    );
}
