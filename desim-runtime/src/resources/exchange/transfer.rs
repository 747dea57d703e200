//! A put or a get in progress.

use std::fmt;

use super::terms::Terms;
use super::{Exchange, Getter, Putter, Reach, Stock};
use crate::kernel::env::Env;
use crate::kernel::error::ErrorKind;
use crate::kernel::facility::{Facility, Side};
use crate::kernel::handle::Handle;
use crate::kernel::shared::Shared;
use crate::kernel::wait::{Armed, Waiter, output_if_ready};

/// A ticket in one of an exchange's lines, which pins the exchange.
pub(super) struct Transfer<S: Stock> {
    me: Shared<Exchange<S>>,
    ticket: u32,
}

impl<S: Stock> Transfer<S> {
    /// `is_crowded` says whether the line is over its limit, now that this one has joined.
    #[inline]
    #[track_caller]
    pub(super) fn start(
        env: &mut Env,
        me: Shared<Exchange<S>>,
        (side, ticket): (Side, u32),
        terms: Option<&Terms>,
        is_crowded: bool,
    ) -> Self {
        env.pin(me);
        if is_crowded || terms.is_some() {
            Exchange::admit(env, me, side, ticket, terms);
        } else {
            Exchange::scan(env, me, side);
        }
        Self { me, ticket }
    }

    /// Calls `leave` to take a request out of its line, and serves those whom it was blocking.
    fn withdraw(&self, env: &mut Env, side: Side, leave: impl FnOnce(&mut Exchange<S>, f64)) {
        let now = env.now();
        let exchange = &mut env[self.me];
        exchange.note_queue(now, side);
        let was_blocking = exchange.stock.reach(side) == Reach::UntilBlocked
            && exchange.head(side) == Some(self.ticket);
        leave(exchange, now);
        env.report_counters(self.me);
        if was_blocking {
            Exchange::scan(env, self.me, side);
        }
        env.unpin(self.me);
    }
}

pub struct Putting<S: Stock>(pub(super) Transfer<S>);

pub struct Getting<S: Stock>(pub(super) Transfer<S>);

impl<S: Stock> Clone for Putting<S> {
    fn clone(&self) -> Self {
        Self(Transfer { ..self.0 })
    }
}

impl<S: Stock> Clone for Getting<S> {
    fn clone(&self) -> Self {
        Self(Transfer { ..self.0 })
    }
}

impl<S: Stock> Armed for Putting<S> {
    type Output = ();
    type Partial = Option<()>;

    #[inline(always)]
    fn output(self, env: &mut Env, _: Waiter) {
        env[self.0.me].puts.leave(self.0.ticket);
        env.unpin(self.0.me);
    }

    fn partial(self, env: &mut Env, waiter: Waiter) -> Option<()> {
        output_if_ready(self, env, waiter)
    }

    fn withdraw(self, env: &mut Env, _: Waiter) {
        let process = env.active_process();
        self.0.withdraw(env, Side::Puts, |exchange, now| {
            let Putter { since, item, .. } = exchange.puts.leave(self.0.ticket);
            if item.is_some() {
                exchange.recorder.puts.abandon(now - since);
            }
            exchange.unsent.keep(process, item);
        });
    }

    fn has_moved(&self, env: &Env) -> bool {
        env[self.0.me].puts[self.0.ticket].item.is_none()
    }

    fn is_ready(&self, env: &Env, _: Waiter) -> bool {
        self.has_moved(env)
    }

    fn describe(&self, env: &Env, _: Waiter, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("room ")?;
        if let Some(item) = &env[self.0.me].puts[self.0.ticket].item
            && S::IS_BULK
        {
            write!(f, "for {} ", S::amount(item))?;
        }
        write!(f, "in {}", self.0.me.name(env))
    }
}

impl<S: Stock> Armed for Getting<S> {
    type Output = S::Got;
    type Partial = Option<S::Got>;

    #[inline(always)]
    fn output(self, env: &mut Env, _: Waiter) -> S::Got {
        Exchange::collect(env, self.0.me, self.0.ticket)
    }

    fn partial(self, env: &mut Env, waiter: Waiter) -> Option<S::Got> {
        output_if_ready(self, env, waiter)
    }

    /// A granted get is withdrawn only from an unfinished `&`. What it took then goes back.
    fn withdraw(self, env: &mut Env, _: Waiter) {
        if self.has_moved(env) {
            let Exchange { stock, gets, .. } = &env[self.0.me];
            if !stock.can_restore(&gets[self.0.ticket].want) {
                let message = format!(
                    "giving back what this wait took would overflow the level of {}; \
                     use a wider type of amount",
                    self.0.me.name(env)
                );
                env.raise(ErrorKind::BadArgument, message);
            }
            Exchange::report_return(env, self.0.me, self.0.ticket);
            env.schedule_scan(self.0.me, Side::Gets, None);
        }
        self.0.withdraw(env, Side::Gets, |exchange, now| {
            let Getter {
                since, want, got, ..
            } = exchange.gets.leave(self.0.ticket);
            if let Some(got) = got {
                exchange.recorder.level.advance(now, exchange.stock.level());
                exchange.stock.restore(&want, got);
            } else {
                exchange.recorder.gets.abandon(now - since);
            }
            exchange.stock.recycle(want);
        });
    }

    fn has_moved(&self, env: &Env) -> bool {
        env[self.0.me].gets[self.0.ticket].got.is_some()
    }

    fn is_ready(&self, env: &Env, _: Waiter) -> bool {
        self.has_moved(env)
    }

    fn describe(&self, env: &Env, _: Waiter, f: &mut fmt::Formatter) -> fmt::Result {
        let (want, name) = (
            &env[self.0.me].gets[self.0.ticket].want,
            self.0.me.name(env),
        );
        if S::IS_BULK {
            write!(f, "{} from {name}", S::amount(want))
        } else {
            write!(f, "an item from {name}")
        }
    }
}
