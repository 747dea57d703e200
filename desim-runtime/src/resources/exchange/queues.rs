//! An exchange's lines beyond first come, first served: priorities, a limit, a capacity that
//! changes, and reading who waits.

use std::cmp::Ordering;

use super::terms::Terms;
use super::{Exchange, Stock};
use crate::kernel::env::Env;
use crate::kernel::error::ErrorKind;
use crate::kernel::facility::{Facility, Side};
use crate::kernel::handle::Handle;
use crate::kernel::process::ProcessId;
use crate::kernel::shared::Shared;
use crate::kernel::wait::Waiter;
use crate::resources::line::Rank;
use crate::resources::resource::order::Priority;

/// A put or a get in the line of a [`Store`](crate::Store) or a [`Container`](crate::Container).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Waiting<T> {
    /// Whose it is. Goods that an unfinished `&` has given back belong to nobody.
    pub process: Option<ProcessId>,
    /// When it came. For goods that were given back, it is the present time.
    pub since: f64,
    /// Its item or its amount.
    pub goods: T,
}

impl<S: Stock> Exchange<S> {
    /// Does the work of a new request's scan, if it has terms or its line is over the limit.
    #[cold]
    #[inline(never)]
    #[track_caller]
    pub(super) fn admit(
        env: &mut Env,
        me: Shared<Self>,
        side: Side,
        ticket: u32,
        terms: Option<&Terms>,
    ) {
        let now = env.now();
        if let Some(&Terms { priority, waited }) = terms {
            if let Some(time) = waited.filter(|it| !(0.0..f64::INFINITY).contains(it)) {
                let message = format!("a request to {} cannot have waited {time}", me.name(env));
                env.raise(ErrorKind::BadArgument, message);
            }
            Self::check(env, me, priority);
            let exchange = &mut env[me];
            *exchange.entry(side, ticket).1 -= waited.unwrap_or(0.0);
            exchange.rerank(side, ticket, priority);
            if waited.is_some() {
                // The scan is put off, so that all who start in this instant join first.
                env.report_counters(me);
                return env.schedule_scan(me, side, None);
            }
        }
        Self::scan(env, me, side);
        let exchange = &mut env[me];
        let limit = exchange.queue_limit;
        exchange.note_queue(now, side);
        // One who balks keeps its ticket, and is counted when it hands that in.
        match side {
            Side::Puts if exchange.puts.is_waiting(ticket) && exchange.puts.len() > limit => {
                exchange.puts.serve(ticket);
            }
            Side::Gets if exchange.gets.is_waiting(ticket) && exchange.gets.len() > limit => {
                exchange.gets.serve(ticket);
            }
            _ => return,
        }
        let waiter = exchange.entry(side, ticket).0;
        env.fail_as_balked(me, waiter);
    }

    /// A request's waiter, and when it came.
    fn entry(&mut self, side: Side, ticket: u32) -> (Waiter, &mut f64) {
        match side {
            Side::Puts => (self.puts[ticket].waiter, &mut self.puts[ticket].since),
            Side::Gets => (self.gets[ticket].waiter, &mut self.gets[ticket].since),
        }
    }

    #[track_caller]
    fn check(env: &Env, me: Shared<Self>, Priority(first, second): Priority) {
        if first.is_nan() || second.is_nan() {
            let message = format!(
                "a request to {} cannot have a priority of NaN",
                me.name(env)
            );
            env.raise(ErrorKind::BadArgument, message);
        }
    }

    fn start_ranking(&mut self) {
        if !std::mem::replace(&mut self.is_ranked, true) {
            self.puts.start_ranking(|it| Rank(0.0, 0.0, it.since));
            self.gets.start_ranking(|it| Rank(0.0, 0.0, it.since));
        }
    }

    fn rerank(&mut self, side: Side, ticket: u32, Priority(first, second): Priority) {
        self.start_ranking();
        let rank = Rank(first, second, *self.entry(side, ticket).1);
        match side {
            Side::Puts => self.puts.rerank(ticket, rank),
            Side::Gets => self.gets.rerank(ticket, rank),
        }
    }

    /// The get that a scan of everyone tries next, given the one `behind` that which it has just
    /// tried. A ranked line is sorted only once its head has refused what there is.
    #[inline(never)]
    pub(super) fn next_to_try(&mut self, was_granted: bool, behind: Option<u32>) -> Option<u32> {
        let Self { gets, untried, .. } = self;
        if self.stock.level() == 0.0 && self.stock.returning() == 0 {
            untried.clear();
            return None;
        } else if !self.is_ranked {
            return behind;
        } else if untried.is_empty() {
            if was_granted {
                return gets.head();
            }
            let tickets = std::iter::successors(gets.oldest(), |&it| gets.behind(it));
            untried.extend((0..).zip(tickets).map(|(nth, it)| (gets.rank(it), nth, it)));
            untried.sort_unstable_by(|a, b| b.partial_cmp(a).unwrap_or(Ordering::Equal));
        }
        untried.pop();
        untried.last().map(|it| it.2)
    }

    #[track_caller]
    pub(in crate::resources) fn set_priority(
        env: &mut Env,
        me: Shared<Self>,
        process: ProcessId,
        priority: Priority,
    ) -> bool {
        Self::check(env, me, priority);
        env[me].start_ranking();
        let mut directories = env[me].directories.take().unwrap_or_default();
        let mut has_any = false;
        for (side, directory) in [Side::Puts, Side::Gets].into_iter().zip(&mut *directories) {
            let Self { puts, gets, .. } = &env[me];
            let tickets = match side {
                Side::Puts => directory.find(puts, process, |it| env.process_of(it.waiter)),
                Side::Gets => directory.find(gets, process, |it| env.process_of(it.waiter)),
            };
            for &ticket in tickets {
                env[me].rerank(side, ticket, priority);
                // In a container, it may now be the head, or have stopped blocking the head.
                env.schedule_scan(me, side, None);
                has_any = true;
            }
        }
        env[me].directories = Some(directories);
        has_any
    }

    /// Changes the capacity, and grants the puts that now fit.
    #[track_caller]
    pub(in crate::resources) fn resize(
        env: &mut Env,
        me: Shared<Self>,
        change: impl FnOnce(&mut S),
    ) {
        let (now, exchange) = (env.now(), &mut env[me]);
        exchange.change_capacity(now, change);
        env.report_counters(me);
        // A scan of a store grants only one.
        let mut before = usize::MAX;
        while env[me].puts.len() < std::mem::replace(&mut before, env[me].puts.len()) {
            Self::scan(env, me, Side::Puts);
        }
    }

    #[track_caller]
    pub(in crate::resources) fn put_queue<'a, T>(
        env: &'a Env,
        me: Shared<Self>,
        returning: impl IntoIterator<Item = T>,
        show: impl Fn(&'a S::Item) -> T,
    ) -> Vec<Waiting<T>> {
        let puts = &env[me].puts;
        let waiting = puts.tickets().into_iter().filter_map(|ticket| {
            let (put, item) = (&puts[ticket], puts[ticket].item.as_ref()?);
            Some(Waiting::new(
                env.process_of(put.waiter),
                put.since,
                show(item),
            ))
        });
        let returning = returning.into_iter();
        let returning = returning.map(|goods| Waiting::new(None, env.now(), goods));
        returning.chain(waiting).collect()
    }

    #[track_caller]
    pub(in crate::resources) fn get_queue<T>(
        env: &Env,
        me: Shared<Self>,
        show: impl Fn(&S::Want) -> T,
    ) -> Vec<Waiting<T>> {
        let gets = &env[me].gets;
        let waiting = gets.tickets().into_iter().map(|ticket| &gets[ticket]);
        let read =
            waiting.map(|it| Waiting::new(env.process_of(it.waiter), it.since, show(&it.want)));
        read.collect()
    }
}

impl<T> Waiting<T> {
    fn new(process: Option<ProcessId>, since: f64, goods: T) -> Self {
        Self {
            process,
            since,
            goods,
        }
    }
}
