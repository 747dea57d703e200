//! What happens at an edge: components tick, and then connections.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::agenda::{Batch, NONE, Phase};
use super::component::AnyComponent;
use super::hooks::{report_after_tick, report_before_tick};
use super::network::{LATE, Network, settle};
use crate::{Class, Env};

pub(super) fn tick_components(env: &mut Env, batch: u32) {
    let mut due = Network::enter(env).agenda.lend(batch);
    while !env.must_give_way() && due.done < due.tickers.len() {
        if env.is_observed() {
            tick_until_disturbed::<true>(env, &mut due);
        } else {
            tick_until_disturbed::<false>(env, &mut due);
        }
        settle(env);
    }
    if Network::enter(env).agenda.take_back(batch, due) {
        let rest = move |env: &mut Env| tick_components(env, batch);
        env.schedule_call(env.now(), Class::Front, rest);
    }
}

/// Ticks components until the kernel is needed, which is after each if the model is `OBSERVED`.
#[inline(never)]
fn tick_until_disturbed<const OBSERVED: bool>(env: &mut Env, due: &mut Batch) {
    let mut network = Network::enter(env);
    let lateness = if network.agenda.is_late() { LATE } else { 0 };
    while let Some(index) = network.agenda.begin_tick(due) {
        // Taking the state out is what lets it borrow the whole `Env`.
        let state = network.parts[index as usize].state.take();
        let mut state = state.expect("it is an idle component");
        (network.active, network.punctual) = (index, index | lateness);
        if OBSERVED {
            report_before_tick(env, index);
        }
        // The state goes back even after a mistake, so that it can still be read.
        let outcome = catch_unwind(AssertUnwindSafe(|| state.tick(env)));
        let has_progressed = match outcome {
            Ok(has_progressed) => has_progressed,
            Err(payload) => {
                let network = Network::enter(env);
                network.restore(index, state);
                let culprit = network.part(index);
                env.blame(culprit, &*payload)
            }
        };
        let is_disturbed = env.must_give_way() || env.is_observed();
        let mark = env.schedule_mark();
        network = env.singleton_mut();
        network.restore(index, state);
        network.agenda.compare_mark(mark);
        (network.agenda).end_tick(index, Phase::Primary, has_progressed);
        if OBSERVED {
            return report_after_tick(env, index, has_progressed);
        } else if is_disturbed || !network.agenda.unscheduled.is_empty() {
            return;
        }
    }
}

/// Adds a batch to the connections that are due now.
pub(super) fn gather(env: &mut Env, batch: u32) {
    let network = Network::enter(env);
    if network.secondaries == NONE {
        network.secondaries = batch;
        tick_connections(env);
    } else {
        network.agenda.merge(batch, network.secondaries);
    }
}

/// Ticks the connections that are due, each when nothing else is left in the instant. Even another
/// late entry goes first, since its place would otherwise depend on when a connection was woken.
fn tick_connections(env: &mut Env) {
    let is_preceded = |env: &Env| env.peek() == Some(env.now()) || env.must_give_way();
    if is_preceded(env) {
        return env.schedule_call(env.now(), Class::Late, tick_connections);
    }
    let network = Network::enter(env);
    network.mend_rounds();
    let mut due = network.agenda.lend(network.secondaries);
    // A process can tell which delivers first, so that must not depend on who slept.
    if network.has_waiters && !network.agenda.is_late() {
        due.tickers.sort_unstable();
    }
    network.agenda.secondaries_began = network.agenda.now;
    if network.has_waiters || network.is_observed {
        while !is_preceded(env) && tick_next_connection(env, &mut due) {}
    } else {
        network.tick_all(&mut due);
        settle(env);
    }
    let network = Network::enter(env);
    if network.agenda.take_back(network.secondaries, due) {
        env.schedule_call(env.now(), Class::Late, tick_connections);
    } else {
        network.secondaries = NONE;
    }
}

/// Says whether there was one.
fn tick_next_connection(env: &mut Env, due: &mut Batch) -> bool {
    let network = Network::enter(env);
    let Some(index) = network.agenda.begin_tick(due) else {
        return false;
    };
    report_before_tick(env, index);
    let network = Network::enter(env);
    let has_delivered = network.tick_connection::<true>(index);
    (network.agenda).end_tick(index, Phase::Secondary, has_delivered);
    if network.has_errands() {
        settle(env);
    }
    report_after_tick(env, index, has_delivered);
    true
}

impl Network {
    #[inline(always)]
    fn restore(&mut self, index: u32, state: Box<dyn AnyComponent>) {
        (self.active, self.punctual) = (NONE, LATE);
        // There is nothing to drop, which the compiler cannot know.
        std::mem::forget(self.parts[index as usize].state.replace(state));
    }

    /// With no process to wake and no observer, nothing can come between two connections. So it
    /// takes two short loops, which are quicker than one long one.
    #[inline(never)]
    fn tick_all(&mut self, due: &mut Batch) {
        self.agenda.begin_all(due);
        for index in &mut due.tickers {
            if !self.tick_connection::<false>(*index) {
                *index |= IDLE;
            }
        }
        for &index in &due.tickers {
            (self.agenda).end_tick(index & !IDLE, Phase::Secondary, index & IDLE == 0);
        }
    }
}

/// Marks an index, of which there are fewer than 2^30.
const IDLE: u32 = 1 << 31;
