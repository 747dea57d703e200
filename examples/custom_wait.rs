//! A new kind of wait, written outside the crate: a rate limiter.
//!
//! A bucket gains one token in each `interval`, up to its size. `bucket.take()` waits for one. It
//! races, is interrupted, forks, describes itself and allocates nothing once it is warm.
//! `docs/extending.md` explains the interface.

use std::fmt;

use desim_runtime::extend::{
    Armed, Facility, Kernel, Line, Rank, Side, Wait, Waiter, output_if_ready,
};
use desim_runtime::prelude::*;

/// The handle that a model passes around.
#[derive(Clone, Copy)]
struct Bucket(Shared<Tokens>);

#[derive(Clone)]
struct Tokens {
    interval: f64,
    size: u32,
    /// When it will be full, if no more are taken. This stands in for a count of the tokens.
    full_at: f64,
    /// Each waiter, and when it came.
    line: Line<(Waiter, f64)>,
    waits: Tally,
}

impl Bucket {
    /// A full bucket, whose waits are reported under its name.
    fn new(env: &mut Env, name: &str, size: u32, interval: f64) -> Self {
        if size == 0 || !(0.0..f64::INFINITY).contains(&interval) {
            let message = format!("{name} cannot have the size {size} and the interval {interval}");
            env.reject(ErrorKind::BadArgument, message);
        }
        let tokens = Tokens {
            interval,
            size,
            full_at: env.now(),
            line: Line::fifo(),
            waits: env.tally(&format!("{name}_wait")),
        };
        Self(env.facility(tokens, Some(Tokens::clone)).named(env, name))
    }

    fn take(self) -> Take {
        Take(self)
    }
}

impl Facility for Tokens {
    const NOUN: &'static str = "bucket";

    /// Hands out the tokens that are there, and sets the alarm for the next if anybody wants it.
    fn scan(env: &mut Env, me: Shared<Self>, _: Side) {
        let now = env.now();
        while let Some(ticket) = env[me].line.head() {
            let tokens = &mut env[me];
            let next = tokens.full_at - f64::from(tokens.size - 1) * tokens.interval;
            if next > now {
                return env.set_alarm(me, next, Class::Normal);
            }
            tokens.full_at = tokens.full_at.max(now) + tokens.interval;
            tokens.line.serve(ticket);
            let ((waiter, came), waits) = (tokens.line[ticket], tokens.waits);
            waits.record(env, now - came);
            env.wake(waiter);
        }
        env.set_alarm(me, f64::INFINITY, Class::Normal);
    }
}

/// What `yield_!` is given.
#[derive(Clone)]
struct Take(Bucket);

desim_runtime::wait_operators!([] Take);

/// What the process keeps while it waits.
#[derive(Clone)]
struct Taking {
    me: Shared<Tokens>,
    ticket: u32,
}

impl Wait for Take {
    type Armed = Taking;

    fn arm(self, env: &mut Env, waiter: Waiter) -> Taking {
        let (Bucket(me), now) = (self.0, env.now());
        env.pin(me);
        let ticket = env[me].line.join(Rank::default(), (waiter, now));
        Tokens::scan(env, me, Side::Gets);
        Taking { me, ticket }
    }
}

impl Armed for Taking {
    type Output = ();
    type Partial = Option<()>;

    fn output(self, env: &mut Env, _: Waiter) {
        env[self.me].line.leave(self.ticket);
        env.unpin(self.me);
    }

    fn partial(self, env: &mut Env, waiter: Waiter) -> Option<()> {
        output_if_ready(self, env, waiter)
    }

    fn withdraw(self, env: &mut Env, _: Waiter) {
        // An `&` that is cut short may have had its token, which then goes back.
        if self.has_moved(env) {
            env[self.me].full_at -= env[self.me].interval;
        }
        env[self.me].line.leave(self.ticket);
        Tokens::scan(env, self.me, Side::Gets);
        env.unpin(self.me);
    }

    fn has_moved(&self, env: &Env) -> bool {
        !env[self.me].line.is_waiting(self.ticket)
    }

    fn is_ready(&self, env: &Env, _: Waiter) -> bool {
        self.has_moved(env)
    }

    fn describe(&self, env: &Env, _: Waiter, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "a token from {}", self.me.name(env))
    }
}

#[process]
fn client(env: &mut Env, api: Bucket, name: &'static str, patience: f64) {
    let outcome = match yield_!((api.take() | timeout(patience)).interruptible()) {
        Ok((Some(()), _)) => "sends its request",
        Ok((None, _)) => "gives up",
        Err(_) => "is cancelled",
    };
    println!("{:4}  {name} {outcome}", env.now());
}

fn main() -> Result<(), SimError> {
    let mut env = Env::new();
    let api = Bucket::new(&mut env, "api", 2, 10.0);
    let [.., dee, _] = [
        ("Ada", 60.0),
        ("Ben", 60.0),
        ("Cem", 5.0),
        ("Dee", 60.0),
        ("Eli", 60.0),
    ]
    .map(|(name, patience)| {
        env.process(client(api, name, patience))
            .named(&mut env, name)
    });
    env.run_until(8.0)?;
    if let Some(dee) = dee.inspect(&env) {
        println!("{:4}  Dee waits for {}", env.now(), dee.waits_for());
    }

    let mut copy = env.fork()?;
    println!("\nLeft alone:");
    env.run()?;
    print!("{}", env.figures());

    println!("\nIn a fork, where Dee is cancelled:");
    dee.interrupt(&mut copy);
    copy.run()?;
    print!("{}", copy.figures());
    Ok(())
}
