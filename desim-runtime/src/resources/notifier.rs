//! Notifiers: a broadcast that can be used again and again.

use std::fmt;

use crate::kernel::env::Env;
use crate::kernel::event::{Event, EventLike};
use crate::kernel::handle::{Handle, handle};
use crate::kernel::schedule::Class;
use crate::kernel::shared::Shared;
use crate::kernel::timeout::timeout;
use crate::kernel::wait::{Armed, Wait, Waiter, output_if_ready};

/// A reusable broadcast. Each `notify` reaches those who are waiting at that moment, after the
/// normal entries of the instant.
///
/// ```
/// use desim_runtime::prelude::*;
///
/// #[process]
/// fn listener(env: &mut Env, radio: Notifier<u32>) -> u32 {
///     yield_!(radio.wait()) + yield_!(radio.wait())
/// }
///
/// let mut env = Env::new();
/// let radio = Notifier::new(&mut env);
/// let listener = env.process(listener(radio));
/// env.call_after(1.0, move |env| radio.notify(env, 3));
/// env.call_after(2.0, move |env| radio.notify(env, 4));
/// assert_eq!(env.run_until(listener)?, 7);
/// # Ok::<(), SimError>(())
/// ```
pub struct Notifier<T = ()>(Shared<Audience<T>>);

handle!(Notifier<T>, |notifier| notifier.0.key());

/// The event that the present waiters share, and how many they are. Only they keep it alive.
type Audience<T> = Option<(Event<T>, usize)>;

impl<T: Clone + Send + 'static> Notifier<T> {
    /// A notifier that nobody waits for yet.
    #[track_caller]
    pub fn new(env: &mut Env) -> Self {
        Self(env.share::<_, Self>("notifier", None, Some(Audience::clone)))
    }

    /// Gives `value` to everybody who is waiting now.
    #[track_caller]
    pub fn notify(self, env: &mut Env, value: T) {
        if let Some((event, _)) = env[self.0].take() {
            event.succeed_as(env, Class::Late, value);
        }
    }

    /// A wait that gives the value of the next `notify`.
    pub fn wait(self) -> Notification<T> {
        Notification(self)
    }

    /// As [`wait`](Self::wait), but gives `None` if there is no `notify` within `limit`.
    pub fn wait_at_most(self, limit: f64) -> TimedNotification<T> {
        TimedNotification(self, limit)
    }

    /// Arms `wait`, made from the present event, on behalf of one more listener.
    #[track_caller]
    fn listen<W: Wait>(
        self,
        env: &mut Env,
        waiter: Waiter,
        wait: impl FnOnce(Event<T>) -> W,
    ) -> Listening<T, W::Armed> {
        let (event, listeners) = match env[self.0] {
            Some(audience) => audience,
            None => (env.event(), 0),
        };
        env[self.0] = Some((event, listeners + 1));
        env.pin(self);
        let armed = wait(event).arm(env, waiter);
        if listeners == 0 {
            event.discard(env);
        }
        Listening {
            notifier: self,
            event,
            armed,
        }
    }
}

/// The wait made by [`Notifier::wait`].
#[must_use = "a wait does nothing until it is given to `yield_!`"]
#[derive(Clone)]
pub struct Notification<T>(Notifier<T>);

/// The wait made by [`Notifier::wait_at_most`].
#[must_use = "a wait does nothing until it is given to `yield_!`"]
#[derive(Clone)]
pub struct TimedNotification<T>(Notifier<T>, f64);

crate::wait_operators!([T] Notification<T>);
crate::wait_operators!([T] TimedNotification<T>);

#[derive(Clone)]
pub struct Listening<T, A> {
    notifier: Notifier<T>,
    event: Event<T>,
    armed: A,
}

impl<T: 'static, A> Listening<T, A> {
    fn leave(self, env: &mut Env) -> A {
        let audience = &mut env[self.notifier.0];
        if let Some((event, listeners)) = *audience
            && event == self.event
        {
            *audience = (listeners > 1).then_some((event, listeners - 1));
        }
        env.unpin(self.notifier);
        self.armed
    }
}

impl<T: Clone + 'static, A: Armed> Armed for Listening<T, A> {
    type Output = A::Output;
    type Partial = Option<A::Output>;

    fn output(self, env: &mut Env, waiter: Waiter) -> A::Output {
        self.leave(env).output(env, waiter)
    }

    fn partial(self, env: &mut Env, waiter: Waiter) -> Self::Partial {
        output_if_ready(self, env, waiter)
    }

    fn withdraw(self, env: &mut Env, waiter: Waiter) {
        self.leave(env).withdraw(env, waiter);
    }

    fn describe(&self, env: &Env, _: Waiter, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a notification from {}", self.notifier.name(env))
    }
}

impl<T: Clone + Send + 'static> Wait for Notification<T> {
    type Armed = Listening<T, <Event<T> as Wait>::Armed>;

    fn arm(self, env: &mut Env, waiter: Waiter) -> Self::Armed {
        self.0.listen(env, waiter, |event| event)
    }
}

type Race<T> = <Event<T> as std::ops::BitOr<crate::kernel::timeout::Timeout>>::Output;

#[derive(Clone)]
pub struct ListeningFor<T: Send + 'static>(Listening<T, <Race<T> as Wait>::Armed>);

impl<T: Clone + Send + 'static> Wait for TimedNotification<T> {
    type Armed = ListeningFor<T>;

    fn arm(self, env: &mut Env, waiter: Waiter) -> Self::Armed {
        ListeningFor(self.0.listen(env, waiter, |event| event | timeout(self.1)))
    }
}

impl<T: Clone + Send + 'static> Armed for ListeningFor<T> {
    type Output = Option<T>;
    type Partial = Option<Option<T>>;

    /// A `notify` that came before the limit counts, though its late entry comes after.
    fn output(self, env: &mut Env, waiter: Waiter) -> Option<T> {
        let value = self.0.event.outcome(env).and_then(Result::ok);
        self.withdraw(env, waiter);
        value
    }

    fn partial(self, env: &mut Env, waiter: Waiter) -> Self::Partial {
        output_if_ready(self, env, waiter)
    }

    fn withdraw(self, env: &mut Env, waiter: Waiter) {
        self.0.withdraw(env, waiter);
    }

    fn describe(&self, env: &Env, waiter: Waiter, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.describe(env, waiter, f)?;
        f.write_str(" within its time limit")
    }
}
