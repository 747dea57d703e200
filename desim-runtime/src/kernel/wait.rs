//! What a kind of wait implements, and what the kernel offers it.

use std::fmt;

use super::deadlock::{Judge, Outlook};
use super::env::{Env, Turn};
use super::failure::Thrown;
use super::hold::Hold;
use super::node::{Phase, Role, flag};
use super::schedule::{Entry, Id};

/// Whoever is to be woken: a process, or one arm of a condition.
///
/// It is valid from [`Wait::arm`] until the [`Armed`] wait ends, and is woken at most once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Waiter(pub(super) Id);

/// Something to wait for, alone or as an arm of a condition.
///
/// A value of this trait only describes the wait. Nothing happens until it is yielded.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a wait, so it cannot be an arm of a condition",
    label = "not a wait",
    note = "`.interruptible()` and `.fallible()` go on the whole condition: \
            `(a | b).interruptible()`"
)]
pub trait Wait: Sized {
    /// What the process keeps while it waits.
    type Armed: Armed;

    /// Starts to wait: arranges for `waiter` to be woken.
    #[track_caller]
    fn arm(self, env: &mut Env, waiter: Waiter) -> Self::Armed;

    /// As [`arm`](Self::arm), for a wait that stands alone. If it is met at once and
    /// [`env.may_skip_hop`](crate::extend::Kernel::may_skip_hop), it may give its output without a
    /// trip through the schedule.
    #[inline]
    #[track_caller]
    fn begin(self, env: &mut Env, waiter: Waiter) -> Begun<Self::Armed, Output<Self>> {
        let armed = self.arm(env, waiter);
        env.note_armed(&armed);
        Begun::Armed(armed)
    }

    /// What it would give as an arm of a race that ends in this instant, if arming it would then
    /// have changed nothing.
    #[doc(hidden)]
    #[inline]
    fn as_loser(&self, _env: &Env) -> Option<Partial<Self>> {
        None
    }

    /// What it gives as the first arm of a race, if it is met, and would wake its process before
    /// anything else could happen.
    #[doc(hidden)]
    #[inline]
    fn win_at_once(&self, _env: &mut Env) -> Option<Partial<Self>> {
        None
    }
}

pub(super) type Partial<W> = <<W as Wait>::Armed as Armed>::Partial;

/// What `yield_!` gives for the wait `W`.
pub type Output<W> = <<W as Wait>::Armed as Armed>::Output;

/// The result of [`Wait::begin`].
pub enum Begun<A, T> {
    /// The process waits.
    Armed(A),
    /// The process goes straight on, with this output.
    Over(T),
}

/// A wait in progress. It ends with exactly one of `output`, `partial` and `withdraw`, when its
/// process resumes. It is `Clone` so that the model can be forked.
pub trait Armed: Clone + Send + 'static {
    /// What it gives when it is met.
    type Output: Send + 'static;

    /// What it gives as an arm of a race, which it may have lost. Usually `Option<Output>`.
    type Partial: Send + 'static;

    /// It has been met.
    #[track_caller]
    fn output(self, env: &mut Env, waiter: Waiter) -> Self::Output;

    /// Its race is over. Unless it [is ready](Self::is_ready), it must withdraw.
    #[track_caller]
    fn partial(self, env: &mut Env, waiter: Waiter) -> Self::Partial;

    /// An interrupt or a failure has ended it, and the process will get no output.
    #[track_caller]
    fn withdraw(self, env: &mut Env, waiter: Waiter);

    /// Whether it has done something that the process must be told of, such as taking an item.
    /// If it is also ready, it beats a failure, and an interrupt is put off to the next wait.
    #[inline]
    fn has_moved(&self, _env: &Env) -> bool {
        false
    }

    /// Whether it can give its output.
    #[inline]
    fn is_ready(&self, env: &Env, waiter: Waiter) -> bool {
        env.is_met(waiter)
    }

    /// Says what is waited for, in words that follow "waits for", such as "an item from shelf".
    ///
    /// By default that is the event or the resource that the waiter is queued on, or else the name
    /// of this type.
    ///
    /// # Errors
    /// Those of `f`.
    fn describe(&self, env: &Env, waiter: Waiter, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = std::any::type_name::<Self>().split('<').next();
        let name = path.and_then(|it| it.rsplit("::").next());
        match env.describe_awaited(waiter) {
            Some(awaited) => f.write_str(&awaited),
            None => write!(f, "`{}`", name.unwrap_or_default()),
        }
    }

    /// A hold that must be granted before it can end, if it is not waiting on that hold itself.
    /// It lets a deadlock be found, as long as its wait keeps the default [`Wait::begin`].
    #[inline]
    fn awaited_hold(&self, _env: &Env) -> Option<Hold> {
        None
    }

    #[doc(hidden)]
    fn outlook(&self, env: &Env, waiter: Waiter, judge: Judge<'_>) -> Outlook {
        let hold = self.awaited_hold(env).filter(|it| it.is_open(env));
        env.outlook_for(hold.map_or(env.nodes[waiter.0].source, |it| it.0.id), judge)
    }

    /// For a condition, which kind it is, so that one inside another can be put in brackets.
    #[doc(hidden)]
    fn needs_all(&self) -> Option<bool> {
        None
    }
}

/// Ends an arm of a race in the usual way: `Some` output if it is ready, or else withdrawn.
#[inline]
#[track_caller]
pub fn output_if_ready<A: Armed>(armed: A, env: &mut Env, waiter: Waiter) -> Option<A::Output> {
    if armed.is_ready(env, waiter) {
        return Some(armed.output(env, waiter));
    }
    armed.withdraw(env, waiter);
    None
}

impl<W: Wait + Copy> Wait for &W {
    type Armed = W::Armed;

    #[inline]
    fn arm(self, env: &mut Env, waiter: Waiter) -> W::Armed {
        (*self).arm(env, waiter)
    }
}

impl Env {
    #[inline]
    pub(crate) fn wake(&mut self, waiter: Waiter) {
        self.schedule.push_normal(Entry::of(waiter.0));
    }

    #[inline]
    pub(crate) fn is_met(&self, waiter: Waiter) -> bool {
        let node = &self.nodes[waiter.0];
        node.phase == Phase::Processed && !node.has(flag::SPOILT)
    }

    /// The event or the hold that `waiter` is queued on, in words.
    pub(super) fn describe_awaited(&self, waiter: Waiter) -> Option<String> {
        let awaited = self.nodes[waiter.0].source;
        Some(match self.nodes.get(awaited)?.role {
            Role::Hold => self.describe_hold(awaited),
            _ => self.describe(awaited),
        })
    }

    #[inline]
    pub(crate) fn may_skip_hop(&self) -> bool {
        self.turn.obstacles == 0 && self.schedule.is_quiet()
    }

    /// Makes `waiter` wait for a live event, process or hold, which may have been processed.
    #[inline(always)]
    pub(super) fn wait_for(&mut self, id: Id, waiter: Waiter) {
        let node = &self.nodes[id];
        if node.phase == Phase::Processed {
            self.meet_at_once(waiter, node.has(flag::FAILED).then_some(id));
        } else {
            self.nodes.enqueue(id, waiter.0);
        }
    }

    #[inline(never)]
    pub(super) fn meet_at_once(&mut self, waiter: Waiter, failed: Option<Id>) {
        if self.nodes[waiter.0].role == Role::Arm {
            return self.count_arm(waiter.0, failed);
        }
        self.turn.obstacles |= Turn::MET;
        if let Some(failed) = failed {
            self.throw_failure(waiter.0, failed);
        }
    }

    /// Whether the active process, which has just armed a wait, has anything to wait for.
    #[inline]
    pub(super) fn must_suspend(&mut self) -> bool {
        if self.turn.obstacles & (Turn::MET | Turn::CARRYING) == 0 {
            return true;
        }
        self.go_straight_on();
        false
    }

    #[cold]
    #[inline(never)]
    fn go_straight_on(&mut self) {
        if self.turn.obstacles & Turn::MET == 0 {
            self.turn.thrown = self.take_carried().map(Thrown::Interrupt);
        }
        self.turn.obstacles &= !Turn::MET;
    }

    /// Makes sure that `waiter` will not be woken.
    #[inline]
    pub(super) fn detach(&mut self, waiter: Waiter) {
        self.schedule.cancel(waiter.0);
        self.nodes.dequeue(waiter.0);
    }
}
