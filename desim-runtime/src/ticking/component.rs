//! Components: state with a function that is called on the edges of a clock.

use std::any::Any;
use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use super::agenda::{Agenda, NONE, Phase};
use super::frequency::Frequency;
use super::handles::{COMPONENT, Place, nameplate};
use super::network::{Network, add_part, settle};
use super::port::Port;
use crate::{Env, ErrorKind, Handle};

/// What a [`Component`] does in one cycle.
pub trait Tick: Send + Sized + 'static {
    /// Does one cycle's work, and says whether that changed anything.
    ///
    /// After `true` it ticks on the next edge too. After `false` it sleeps until a message arrives
    /// or a port has room again, so `false` must mean that another tick would do nothing either.
    /// Join stages with `|`, not `||`, and call the last stage first.
    fn tick(&mut self, env: &mut Env, me: Component<Self>) -> bool;
}

/// A handle to something that [ticks](Tick). Between ticks its state is `env[component]`.
///
/// It starts asleep, never ticks twice at one time, and stays as long as its `Env`.
///
/// ```
/// use desim_runtime::prelude::*;
/// use desim_runtime::ticking::*;
///
/// #[derive(Clone)]
/// struct Countdown(u32);
///
/// impl Tick for Countdown {
///     fn tick(&mut self, _: &mut Env, _: Component<Self>) -> bool {
///         self.0 -= 1;
///         self.0 > 0
///     }
/// }
///
/// let mut env = Env::new();
/// let countdown = Component::new(&mut env, Frequency::ghz(2), Countdown(3));
/// countdown.tick_later(&mut env);
/// env.run()?;
/// assert_eq!((env[countdown].0, countdown.cycle(&env), env.now()), (0, 3, 1500.0));
/// # Ok::<(), SimError>(())
/// ```
pub struct Component<C>(Place, PhantomData<fn() -> C>);

crate::handle!(Component<C>, |component| component.0.key, component.0.index);

/// A component's state with its type hidden.
pub(super) trait AnyComponent: Any + Send {
    fn tick(&mut self, env: &mut Env) -> bool;

    /// Where this gives nothing, the component's nameplate makes the fork fail.
    fn try_copy(&self) -> Option<Box<dyn AnyComponent>>;
}

struct Stored<C> {
    state: C,
    me: Component<C>,
    clone: Option<fn(&C) -> C>,
}

impl<C: Tick> AnyComponent for Stored<C> {
    fn tick(&mut self, env: &mut Env) -> bool {
        self.state.tick(env, self.me)
    }

    fn try_copy(&self) -> Option<Box<dyn AnyComponent>> {
        let state = self.clone?(&self.state);
        Some(Box::new(Self { state, ..*self }))
    }
}

impl<C: Tick> Component<C> {
    /// A sleeping component. Give it its ports with [`with_port`](Self::with_port), and start it
    /// with [`tick_later`](Self::tick_later) if it has something to do before a message comes.
    #[track_caller]
    pub fn new(env: &mut Env, clock: Frequency, state: C) -> Self
    where
        C: Clone,
    {
        Self::make(env, clock, state, Some(C::clone))
    }

    /// As [`new`](Self::new), for a state that is not `Clone`. The model cannot then be forked.
    #[track_caller]
    pub fn no_fork(env: &mut Env, clock: Frequency, state: C) -> Self {
        Self::make(env, clock, state, None)
    }

    #[track_caller]
    fn make(env: &mut Env, clock: Frequency, state: C, clone: Option<fn(&C) -> C>) -> Self {
        let key = nameplate::<COMPONENT>(env, clone.is_some());
        let me = Self(add_part(env, key, clock, Phase::Primary), PhantomData);
        let stored = Box::new(Stored { state, me, clone });
        Network::enter(env).parts[me.0.index as usize].state = Some(stored);
        me
    }

    /// Makes it the owner of `port`, which then wakes it. A second owner is an error.
    #[track_caller]
    #[expect(clippy::return_self_not_must_use, reason = "returned for chaining")]
    pub fn with_port<T>(self, env: &mut Env, port: Port<T>) -> Self {
        Network::of_part(env, self.0);
        let network = Network::of_port(env, port.0);
        let state = &network.ports[port.0.index as usize];
        let has_mail = !state.incoming.is_empty();
        let owner = if state.owner != NONE {
            network.part(state.owner).name(env)
        } else if state.waiters.is_some() {
            "the processes that have waited on it".to_owned()
        } else {
            Network::enter(env).ports[port.0.index as usize].owner = self.0.index;
            if has_mail {
                self.tick_later(env);
            }
            return self;
        };
        let name = port.name(env);
        let message = format_args!("{name} belongs to {owner}, and a port has only one owner");
        env.reject(ErrorKind::Misuse, message);
        self
    }

    /// Its clock.
    #[must_use]
    #[track_caller]
    pub fn frequency(self, env: &Env) -> Frequency {
        Network::of_part(env, self.0).agenda.clock(self.0.index)
    }

    /// The number of its clock's present cycle.
    #[must_use]
    #[track_caller]
    pub fn cycle(self, env: &Env) -> u64 {
        self.frequency(env).cycle_now(env)
    }

    /// Has it tick on the first edge after the present time. From time 0 that is cycle 1.
    #[track_caller]
    pub fn tick_later(self, env: &mut Env) {
        self.book(env, Agenda::tick_later);
    }

    /// Has it tick on the first edge at or after the present time, or on the next if it has ticked
    /// at this time. It does nothing if either edge is booked, other than by `tick_at`.
    #[track_caller]
    pub fn tick_now(self, env: &mut Env) {
        self.book(env, Agenda::tick_now);
    }

    /// Has it tick on the first edge at or after `time`, in picoseconds, whatever else wakes it
    /// before then. This is how a component sleeps through a delay. The past is an error.
    #[track_caller]
    pub fn tick_at(self, env: &mut Env, time: u64) {
        if (time as f64) < env.now() {
            let message = format_args!("cannot tick at {time} ps, which is in the past");
            return env.reject(ErrorKind::BadTime, message);
        }
        self.book(env, |agenda, ticker| agenda.tick_at(ticker, time as f64));
    }

    #[track_caller]
    fn book(self, env: &mut Env, book: impl FnOnce(&mut Agenda, u32)) {
        Network::of_part(env, self.0);
        let network = Network::enter(env);
        book(&mut network.agenda, self.0.index);
        if network.has_errands() {
            settle(env);
        }
    }
}

const UNTYPED: &str = "handles are typed";

impl<C: Tick> Index<Component<C>> for Env {
    type Output = C;

    #[track_caller]
    fn index(&self, Component(place, _): Component<C>) -> &C {
        let Some(stored) = &Network::of_part(self, place).parts[place.index as usize].state else {
            let message = "this component is in the middle of its tick; use `self` there";
            self.raise(ErrorKind::Misuse, message);
        };
        let stored: &dyn Any = &**stored;
        &stored.downcast_ref::<Stored<C>>().expect(UNTYPED).state
    }
}

/// A change wakes nobody: follow it with [`Component::tick_later`].
impl<C: Tick> IndexMut<Component<C>> for Env {
    #[track_caller]
    fn index_mut(&mut self, component: Component<C>) -> &mut C {
        // Reading makes the checks.
        _ = &self[component];
        let part = &mut Network::enter(self).parts[component.0.index as usize];
        let stored: &mut dyn Any = part.state.as_deref_mut().expect("it has just been read");
        &mut stored.downcast_mut::<Stored<C>>().expect(UNTYPED).state
    }
}
