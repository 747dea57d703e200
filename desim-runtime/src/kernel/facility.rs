//! Facilities: shared state that the kernel calls back. Resources and stores are made this way.

use std::marker::PhantomData;

use super::deadlock::{Needs, Stake};
use super::env::Env;
use super::failure::Thrown;
use super::handle::{Handle, Key};
use super::hold::{Hold, Standing};
use super::schedule::{Entry, Id, NONE};
use super::shared::Shared;
use super::wait::Waiter;

/// One of a facility's two waiting lines. Requests for a resource count as puts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// Those who wait to add something.
    Puts,
    /// Those who wait to take something.
    Gets,
}

/// State that serves waiters when the kernel calls it.
pub trait Facility: Send + Sized + 'static {
    /// What messages call it.
    const NOUN: &'static str;

    /// Serves whoever can be served on one side. Called when a scheduled scan comes up.
    fn scan(env: &mut Env, me: Shared<Self>, side: Side);

    /// Takes back a hold that was opened with [`env.open_hold`](crate::extend::Kernel::open_hold),
    /// however it has ended.
    fn release(_env: &mut Env, _me: Shared<Self>, _ticket: u32, _standing: Standing) {}

    /// Hears, just before `release`, that a hold is ending in the instant of its grant and that
    /// nobody has been woken by it.
    fn forfeit(_env: &mut Env, _me: Shared<Self>, _hold: Hold) {}

    /// Tells `each` what a granted hold has, or what a waiting one wants and whether it needs all
    /// of that, for messages, observers and the search for deadlocks. A hold of which nothing is
    /// told is never found to be in one.
    fn stakes(_env: &Env, _me: Shared<Self>, _hold: Hold, _each: &mut dyn FnMut(Stake)) -> Needs {
        Needs::All
    }

    /// Hears that it is being reclaimed. It can still be read, but no longer pinned or scanned.
    fn reclaim(_env: &mut Env, _me: Shared<Self>) {}

    /// Calls `show` with the name and value of each thing that observers should see change, such
    /// as the length of a line. See [`env.report_counters`](crate::extend::Kernel::report_counters)
    /// for when it is asked.
    fn counters(&self, _show: &mut dyn FnMut(&'static str, f64)) {}
}

/// A facility's methods, with its type hidden. The first two end the claim that their occasion
/// had.
#[derive(Clone, Copy)]
pub(super) struct Hooks {
    scan: fn(&mut Env, Id, Side),
    pub(super) release: fn(&mut Env, Id, u32, Standing),
    pub(super) forfeit: fn(&mut Env, Key, Hold),
    pub(super) reclaim: fn(&mut Env, Key),
    pub(super) counters: fn(&Env, Key, &mut Show<'_>),
    pub(super) stakes: Stakes,
}

type Show<'a> = dyn FnMut(&'static str, f64) + 'a;

type Stakes = fn(&Env, Key, Hold, &mut dyn FnMut(Stake)) -> Needs;

impl Env {
    #[track_caller]
    pub(crate) fn facility<F: Facility>(
        &mut self,
        state: F,
        clone: Option<fn(&F) -> F>,
    ) -> Shared<F> {
        let facility = self.share::<F, (Hooks, F)>(F::NOUN, state, clone);
        let kind = self.nodes[facility.0.id].kind;
        self.nodes.kinds[kind as usize].hooks = Some(Hooks {
            scan: |env, id, side| {
                let me = Shared(env.nodes.key(id), PhantomData);
                env.on_behalf_of(id, |env| F::scan(env, me, side));
                env.unclaim(id);
            },
            release: |env, id, ticket, standing| {
                F::release(
                    env,
                    Shared(env.nodes.key(id), PhantomData),
                    ticket,
                    standing,
                );
                env.unclaim(id);
            },
            forfeit: |env, key, hold| F::forfeit(env, Shared(key, PhantomData), hold),
            reclaim: |env, key| F::reclaim(env, Shared(key, PhantomData)),
            counters: |env, key, show| F::counters(&env[Shared(key, PhantomData)], show),
            stakes: |env, key, hold, each| F::stakes(env, Shared(key, PhantomData), hold, each),
        });
        self.report_counters(facility);
        facility
    }

    #[inline]
    #[track_caller]
    pub(crate) fn schedule_scan<F: Facility>(
        &mut self,
        me: Shared<F>,
        side: Side,
        waiter: Option<Waiter>,
    ) {
        self.pin(me);
        let (id, errand) = (waiter.map_or(NONE, |it| it.0), me.0.id << 1 | side as u32);
        self.schedule.push_normal(Entry::new(id, errand));
    }

    #[inline]
    #[track_caller]
    pub(crate) fn pin(&mut self, handle: impl Handle) {
        let id = self.expect_live(handle.key());
        self.claim(id);
    }

    #[inline]
    pub(crate) fn unpin(&mut self, handle: impl Handle) {
        self.unclaim_if_live(handle.key());
    }

    #[inline]
    pub(crate) fn set_remaining(&mut self, left: f64) {
        if let Some(Thrown::Interrupt(interrupt)) = &mut self.turn.thrown {
            interrupt.remaining = Some(interrupt.remaining.map_or(left, |least| least.min(left)));
        }
    }

    #[inline]
    pub(super) fn run_scan(&mut self, errand: u32) {
        let side = if errand & 1 == 0 {
            Side::Puts
        } else {
            Side::Gets
        };
        let (key, hooks) = self.hooks(errand >> 1);
        (hooks.scan)(self, key.id, side);
    }

    #[inline]
    pub(super) fn hooks(&self, id: Id) -> (Key, Hooks) {
        let node = &self.nodes[id];
        let hooks = self.nodes.kinds[node.kind as usize].hooks;
        let stamp = node.stamp;
        (
            Key { id, stamp },
            hooks.expect("it was made by `Env::facility`"),
        )
    }
}
