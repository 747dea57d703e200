//! All of a model's components, connections and ports.
//!
//! They share one piece of the `Env`'s state, since each look-up there costs about as much as
//! moving a message. The network cannot call the kernel while it is borrowed from it, so it notes
//! what it needs done, and [`settle`] does that before the model's code runs again.

use std::collections::VecDeque;
use std::hint::cold_path;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::agenda::{Agenda, NONE, Phase};
use super::component::AnyComponent;
use super::frequency::{Frequency, TIME_LIMIT, TIME_RANGE};
use super::handles::{Place, refuse_foreign};
use super::hooks::{Sighting, report_sighting};
use super::message::{AnyMailbag, Mailbag};
use super::traffic::PortState;
use super::{phases, stranded};
use crate::extend::{Key, Waiter};
use crate::{Class, Env, ErrorKind, Handle};

/// Added to an index, of which there are fewer than 2^30, it makes it neither one nor [`NONE`].
pub(super) const LATE: u32 = 1 << 31;

/// A component or a connection. Its index is that of its ticker.
pub(super) struct Part {
    pub(super) key: Key,
    /// A component's state, except while it ticks.
    pub(super) state: Option<Box<dyn AnyComponent>>,
    /// A connection's ports twice over, so that a visit from any start is one slice.
    pub(super) round: Vec<u32>,
    /// Which of them the connection visits first.
    pub(super) first: usize,
}

impl Part {
    /// A connection's ports, in the order in which they were plugged in.
    pub(super) fn ports(&self) -> &[u32] {
        &self.round[..self.round.len() / 2]
    }

    /// It spoils the second half of `round`, since moving that up for each port is quadratic.
    fn plug(&mut self, port: u32) {
        let count = self.ports().len();
        self.round.extend([port; 2]);
        self.round[count] = port;
    }
}

/// One component's `Drop` may have panicked, and a second panic that got out would abort.
impl Drop for Part {
    fn drop(&mut self) {
        if std::thread::panicking() {
            _ = catch_unwind(AssertUnwindSafe(|| self.state = None));
        }
    }
}

impl Clone for Part {
    fn clone(&self) -> Self {
        Self {
            state: self.state.as_ref().and_then(|it| it.try_copy()),
            round: self.round.clone(),
            ..*self
        }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Errand {
    Wake(Waiter),
    Report(Sighting),
}

#[derive(Clone)]
pub(super) struct Network {
    pub(super) agenda: Agenda,
    pub(super) parts: Vec<Part>,
    pub(super) ports: Vec<PortState>,
    pub(super) mailbags: Vec<Box<dyn AnyMailbag>>,
    pub(super) errands: VecDeque<Errand>,
    /// The connections that have gained a port since any last ticked.
    replugged: Vec<u32>,
    /// The component that is ticking.
    pub(super) active: u32,
    /// The same, unless the connections have begun to tick. Otherwise it is no port's owner.
    pub(super) punctual: u32,
    /// The batch of the connections that are due now, once its entry has come up.
    pub(super) secondaries: u32,
    /// How many tasks each component has made, and how many have been made elsewhere.
    pub(super) tasks_by_part: Vec<u64>,
    pub(super) tasks: u64,
    /// A process has waited on a port, so a connection's tick can make the model's code run.
    pub(super) has_waiters: bool,
    pub(super) is_observed: bool,
    pub(super) allows_stranded: bool,
}

impl Default for Network {
    fn default() -> Self {
        Self {
            agenda: Agenda::default(),
            parts: Vec::new(),
            ports: Vec::new(),
            mailbags: Vec::new(),
            errands: VecDeque::new(),
            replugged: Vec::new(),
            active: NONE,
            punctual: LATE,
            secondaries: NONE,
            tasks_by_part: Vec::new(),
            tasks: 0,
            has_waiters: false,
            is_observed: false,
            allows_stranded: false,
        }
    }
}

impl Network {
    /// The network, to change. [`settle`] must follow if [`has_errands`](Self::has_errands).
    #[inline(always)]
    pub(super) fn enter(env: &mut Env) -> &mut Self {
        let (now, mark, is_observed) = (env.now(), env.schedule_mark(), env.is_observed());
        let network = env.singleton_mut::<Self>();
        network.agenda.synchronise(now, mark);
        network.is_observed = is_observed;
        network
    }

    /// The network, to read, if the model has one.
    #[inline(always)]
    pub(super) fn of(env: &Env) -> Option<&Self> {
        env.singleton()
    }

    /// The network that has this port.
    #[inline(always)]
    #[track_caller]
    pub(super) fn of_port(env: &Env, port: Place) -> &Self {
        match Self::of(env) {
            Some(network) if network.has_port(port) => network,
            _ => refuse_foreign(env),
        }
    }

    /// The network that has this component or connection.
    #[inline]
    #[track_caller]
    pub(super) fn of_part(env: &Env, part: Place) -> &Self {
        let found = Self::of(env).map(|it| (it, it.parts.get(part.index as usize)));
        match found {
            Some((network, Some(it))) if it.key == part.key => network,
            _ => refuse_foreign(env),
        }
    }

    /// As [`enter`](Self::enter), to add something.
    #[track_caller]
    pub(super) fn extend(env: &mut Env) -> &mut Self {
        if !(0.0..TIME_LIMIT).contains(&env.now()) {
            env.reject(ErrorKind::BadTime, TIME_RANGE);
        }
        if Self::of(env).is_none_or(|it| it.parts.is_empty() && it.ports.is_empty()) {
            env.check_at_end(stranded::check);
        }
        Self::enter(env)
    }

    pub(super) fn plug(&mut self, connection: u32, port: u32) {
        self.ports[port as usize].connection = connection;
        self.parts[connection as usize].plug(port);
        self.replugged.push(connection);
    }

    /// Mends the rounds that plugging has spoiled. It comes before any connection ticks.
    #[inline]
    pub(super) fn mend_rounds(&mut self) {
        if self.replugged.is_empty() {
            return;
        }
        cold_path();
        self.replugged.sort_unstable();
        self.replugged.dedup();
        for connection in self.replugged.drain(..) {
            let round = &mut self.parts[connection as usize].round;
            let count = round.len() / 2;
            round.copy_within(..count, count);
        }
    }

    #[inline]
    pub(super) fn has_port(&self, port: Place) -> bool {
        let found = self.ports.get(port.index as usize);
        found.is_some_and(|it| it.key == port.key)
    }

    #[inline]
    pub(super) fn has_errands(&self) -> bool {
        !self.agenda.unscheduled.is_empty() || !self.errands.is_empty()
    }

    #[inline]
    pub(super) fn port(&self, index: u32) -> Place {
        let key = self.ports[index as usize].key;
        Place { key, index }
    }

    #[inline]
    pub(super) fn part(&self, index: u32) -> Place {
        let key = self.parts[index as usize].key;
        Place { key, index }
    }

    #[inline]
    pub(super) fn mailbag<T: 'static>(&self, port: u32) -> &Mailbag<T> {
        self.mailbags[self.ports[port as usize].mailbag as usize].typed()
    }

    #[inline]
    pub(super) fn mailbag_mut<T: 'static>(&mut self, port: u32) -> &mut Mailbag<T> {
        self.mailbags[self.ports[port as usize].mailbag as usize].typed_mut()
    }
}

/// Adds a component, as yet without its state, or a connection.
#[track_caller]
pub(super) fn add_part(env: &mut Env, key: Key, clock: Frequency, phase: Phase) -> Place {
    let clock = clock.or_rejected(env);
    let network = Network::extend(env);
    let index = network.agenda.add(clock, phase);
    network.parts.push(Part {
        key,
        state: None,
        round: Vec::new(),
        first: 0,
    });
    network.tasks_by_part.push(0);
    settle(env);
    Place { key, index }
}

/// Gives new batches their entries, wakes processes and tells observers.
#[inline(never)]
#[track_caller]
pub(super) fn settle(env: &mut Env) {
    while let network = Network::enter(env)
        && let Some(batch) = network.agenda.unscheduled.pop_front()
    {
        let it = &network.agenda.batches[batch as usize];
        let (time, phase, first) = (it.time, it.phase, it.tickers[0]);
        if time >= TIME_LIMIT {
            let name = network.part(first).name(env);
            let message = format_args!("the next tick of {name} is too late: {TIME_RANGE}");
            env.reject(ErrorKind::BadTime, message);
        } else if phase == Phase::Primary {
            env.schedule_call(time, Class::Normal, move |env| {
                phases::tick_components(env, batch);
            });
        } else {
            env.schedule_call(time, Class::Late, move |env| phases::gather(env, batch));
        }
        // Its own entries close no batch.
        env.singleton_mut::<Network>().agenda.mark = env.schedule_mark();
    }
    while let Some(errand) = Network::enter(env).errands.pop_front() {
        match errand {
            Errand::Wake(waiter) => env.wake(waiter),
            Errand::Report(sighting) => report_sighting(env, sighting),
        }
    }
}

/// Makes every component and connection tick on each of its edges, up to and including `time` in
/// picoseconds. That includes those that are made later.
///
/// This is for tests. If it changes what a component does, that component has slept through
/// something: it returned `false` from a tick that changed its state, or waits for a time without
/// [`tick_at`](super::Component::tick_at), or shares state with another.
#[track_caller]
pub fn tick_every_cycle_until(env: &mut Env, time: u64) {
    let network = Network::enter(env);
    network.agenda.awake_until = time as f64;
    for (ticker, _) in (0..).zip(&network.parts) {
        network.agenda.keep_awake(ticker);
    }
    settle(env);
}
