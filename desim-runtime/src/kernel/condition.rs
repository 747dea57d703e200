//! `a | b` and `a & b`.

use std::fmt;
use std::marker::PhantomData;

use super::deadlock::{Judge, Needs, Outlook};
use super::env::Env;
use super::node::Role;
use super::schedule::Id;
use super::wait::{Armed, Begun, Output, Partial, Wait, Waiter};

/// Two waits joined by `|` or `&`.
///
/// `a | b` ends when either does, and gives an `Option` for each, since both may have happened.
/// `a & b` ends when both have, and gives both values. A chain of one operator gives a flat tuple,
/// for up to eight arms. Inside a race, the arms of `&` are `Option`s too, so that nothing that
/// they have got is lost.
#[must_use = "a wait does nothing until it is given to `yield_!`"]
#[derive(Clone)]
pub struct Condition<Mode, Shape, A, B> {
    left: A,
    right: B,
    form: PhantomData<(Mode, Shape)>,
}

impl<Mode, Shape, A, B> Condition<Mode, Shape, A, B> {
    #[doc(hidden)]
    #[inline]
    pub fn new(left: A, right: B) -> Self {
        Self {
            left,
            right,
            form: PhantomData,
        }
    }
}

/// Marks a condition that one arm is enough for.
#[derive(Clone)]
pub struct Any;

/// Marks a condition that needs every arm.
#[derive(Clone)]
pub struct All;

pub trait Mode: Clone + Send + 'static {
    const NEEDS_ALL: bool;
    const NEEDS: Needs = if Self::NEEDS_ALL {
        Needs::All
    } else {
        Needs::Any
    };
    const CONJUNCTION: &str = if Self::NEEDS_ALL { " and " } else { " or " };

    /// What an arm gives when the condition is met.
    type Of<A: Armed>: Send + 'static;

    #[track_caller]
    fn end<A: Armed>(armed: A, env: &mut Env, waiter: Waiter) -> Self::Of<A>;

    /// The same value, if this is a race.
    fn of_race<A: Armed>(partial: A::Partial) -> Option<Self::Of<A>>;
}

impl Mode for Any {
    const NEEDS_ALL: bool = false;

    type Of<A: Armed> = A::Partial;

    #[inline]
    fn end<A: Armed>(armed: A, env: &mut Env, waiter: Waiter) -> A::Partial {
        armed.partial(env, waiter)
    }

    #[inline]
    fn of_race<A: Armed>(partial: A::Partial) -> Option<A::Partial> {
        Some(partial)
    }
}

impl Mode for All {
    const NEEDS_ALL: bool = true;

    type Of<A: Armed> = A::Output;

    #[inline]
    fn end<A: Armed>(armed: A, env: &mut Env, waiter: Waiter) -> A::Output {
        armed.output(env, waiter)
    }

    #[inline]
    fn of_race<A: Armed>(_: A::Partial) -> Option<A::Output> {
        None
    }
}

/// Marks a condition that gives `(left, right)`.
#[derive(Clone)]
pub struct Pair;

/// Marks a condition that adds `right` to the tuple `left`.
#[derive(Clone)]
pub struct Flat;

pub trait Join<L, R>: Clone + Send + 'static {
    type Joined: Send + 'static;

    fn join(left: L, right: R) -> Self::Joined;
}

impl<L: Send + 'static, R: Send + 'static> Join<L, R> for Pair {
    type Joined = (L, R);

    #[inline]
    fn join(left: L, right: R) -> (L, R) {
        (left, right)
    }
}

macro_rules! flatten {
    ($only:ident) => {};
    ($first:ident $($rest:ident)+) => {
        impl<$first: Send + 'static, $($rest: Send + 'static,)+ R: Send + 'static>
            Join<($first, $($rest),+), R> for Flat
        {
            type Joined = ($first, $($rest,)+ R);

            #[inline]
            #[expect(non_snake_case, reason = "each value is named for its type")]
            fn join(($first, $($rest),+): ($first, $($rest),+), right: R) -> Self::Joined {
                ($first, $($rest,)+ right)
            }
        }

        flatten!($($rest)+);
    };
}

flatten!(A B C D E F G);

/// An armed wait, with the node that waits on its condition's behalf.
#[derive(Clone)]
pub struct Arm<A> {
    armed: A,
    waiter: Waiter,
}

impl<A: Armed> Arm<A> {
    #[inline]
    #[track_caller]
    pub(super) fn new(env: &mut Env, condition: Id, wait: impl Wait<Armed = A>) -> Self {
        let (armed, waiter) = env.add_arm(condition, wait);
        env.note_armed(&armed);
        Self { armed, waiter }
    }

    #[inline]
    #[track_caller]
    pub(super) fn end<M: Mode>(self, env: &mut Env) -> M::Of<A> {
        let value = M::end(self.armed, env, self.waiter);
        env.free_arm(self.waiter);
        value
    }

    #[track_caller]
    pub(super) fn withdraw(self, env: &mut Env) {
        self.armed.withdraw(env, self.waiter);
        env.free_arm(self.waiter);
    }

    pub(super) fn has_moved(&self, env: &Env) -> bool {
        self.armed.has_moved(env)
    }

    pub(super) fn is_ready(&self, env: &Env) -> bool {
        self.armed.is_ready(env, self.waiter)
    }

    pub(super) fn outlook(&self, env: &Env, judge: Judge<'_>) -> Outlook {
        self.armed.outlook(env, self.waiter, judge)
    }

    /// Describes it as an arm of a condition of mode `M`.
    pub(super) fn describe<M: Mode>(&self, env: &Env, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = fmt::from_fn(|f| self.armed.describe(env, self.waiter, f)).to_string();
        match self.armed.needs_all() {
            // It is the start of a chain, and has marked its own arms.
            Some(needs_all) if needs_all == M::NEEDS_ALL => return f.write_str(&text),
            None if !text.contains(All::CONJUNCTION) && !text.contains(Any::CONJUNCTION) => {
                f.write_str(&text)?;
            }
            _ => write!(f, "({text})")?,
        }
        if env.is_met(self.waiter) {
            f.write_str(" (met)")?;
        }
        Ok(())
    }
}

#[inline]
pub(super) fn open<M: Mode>(env: &mut Env, waiter: Waiter) -> Id {
    env.open_condition(if M::NEEDS_ALL { Role::All } else { Role::Any }, waiter)
}

#[derive(Clone)]
pub struct ArmedPair<M, S, A, B> {
    condition: Id,
    left: Arm<A>,
    right: Arm<B>,
    form: PhantomData<(M, S)>,
}

impl<M, S, A: Wait, B: Wait> Wait for Condition<M, S, A, B>
where
    M: Mode,
    S: Join<M::Of<A::Armed>, M::Of<B::Armed>> + Join<Partial<A>, Partial<B>>,
{
    type Armed = ArmedPair<M, S, A::Armed, B::Armed>;

    #[inline]
    fn arm(self, env: &mut Env, waiter: Waiter) -> Self::Armed {
        let condition = open::<M>(env, waiter);
        let left = Arm::new(env, condition, self.left);
        let right = Arm::new(env, condition, self.right);
        env.close_condition(condition, false);
        ArmedPair {
            condition,
            left,
            right,
            form: PhantomData,
        }
    }

    #[inline]
    fn begin(self, env: &mut Env, waiter: Waiter) -> Begun<Self::Armed, Output<Self>> {
        if !M::NEEDS_ALL
            && let Some(lost) = self.right.as_loser(env).and_then(M::of_race::<B::Armed>)
            && let Some(won) = self.left.win_at_once(env).and_then(M::of_race::<A::Armed>)
        {
            return Begun::Over(S::join(won, lost));
        }
        Begun::Armed(self.arm(env, waiter))
    }
}

impl<M, S, A: Armed, B: Armed> ArmedPair<M, S, A, B> {
    #[inline]
    #[track_caller]
    fn end<As: Mode>(self, env: &mut Env) -> S::Joined
    where
        S: Join<As::Of<A>, As::Of<B>>,
    {
        let values = S::join(self.left.end::<As>(env), self.right.end::<As>(env));
        env.free_condition(self.condition);
        values
    }
}

impl<M: Mode, S, A: Armed, B: Armed> Armed for ArmedPair<M, S, A, B>
where
    S: Join<M::Of<A>, M::Of<B>> + Join<A::Partial, B::Partial>,
{
    type Output = <S as Join<M::Of<A>, M::Of<B>>>::Joined;
    type Partial = <S as Join<A::Partial, B::Partial>>::Joined;

    #[inline]
    fn output(self, env: &mut Env, _: Waiter) -> Self::Output {
        self.end::<M>(env)
    }

    #[inline]
    fn partial(self, env: &mut Env, _: Waiter) -> Self::Partial {
        self.end::<Any>(env)
    }

    fn withdraw(self, env: &mut Env, _: Waiter) {
        // Newest first, so that items go back in order and no arm unblocks a later one.
        self.right.withdraw(env);
        self.left.withdraw(env);
        env.free_condition(self.condition);
    }

    fn has_moved(&self, env: &Env) -> bool {
        self.left.has_moved(env) || self.right.has_moved(env)
    }

    fn is_ready(&self, env: &Env, _: Waiter) -> bool {
        let (left, right) = (self.left.is_ready(env), self.right.is_ready(env));
        if M::NEEDS_ALL {
            left && right
        } else {
            left || right || self.has_moved(env)
        }
    }

    fn describe(&self, env: &Env, _: Waiter, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.left.describe::<M>(env, f)?;
        f.write_str(M::CONJUNCTION)?;
        self.right.describe::<M>(env, f)
    }

    fn outlook(&self, env: &Env, _: Waiter, judge: Judge<'_>) -> Outlook {
        M::NEEDS.join(
            self.left.outlook(env, judge),
            self.right.outlook(env, judge),
        )
    }

    fn needs_all(&self) -> Option<bool> {
        Some(M::NEEDS_ALL)
    }
}

macro_rules! chain {
    ($operator:ident $method:ident: $left:ident => $mode:ident $shape:ident) => {
        impl<S, A, B, W: Wait> std::ops::$operator<W> for Condition<$left, S, A, B> {
            type Output = Condition<$mode, $shape, Self, W>;

            #[inline]
            fn $method(self, right: W) -> Self::Output {
                Condition::new(self, right)
            }
        }
    };
}

chain!(BitOr bitor: Any => Any Flat);
chain!(BitOr bitor: All => Any Pair);
chain!(BitAnd bitand: All => All Flat);
chain!(BitAnd bitand: Any => All Pair);

/// Gives a kind of wait the operators `|` and `&`: `wait_operators!([T: Send] MyWait<T>)`.
#[macro_export]
macro_rules! wait_operators {
    ([$($generics:tt)*] $wait:ty) => {
        $crate::wait_operators!(@ BitOr bitor Any [$($generics)*] $wait);
        $crate::wait_operators!(@ BitAnd bitand All [$($generics)*] $wait);
    };
    (@ $operator:ident $method:ident $mode:ident [$($generics:tt)*] $wait:ty) => {
        impl<Right: $crate::extend::Wait, $($generics)*> ::core::ops::$operator<Right> for $wait {
            type Output = $crate::waits::Condition<
                $crate::waits::$mode,
                $crate::waits::Pair,
                Self,
                Right,
            >;

            #[inline]
            fn $method(self, right: Right) -> Self::Output {
                $crate::waits::Condition::new(self, right)
            }
        }
    };
}

wait_operators!([] super::timeout::Timeout);
wait_operators!([] super::timeout::Deadline);
wait_operators!([] super::timer::Timer);
wait_operators!([] super::hold::Hold);
wait_operators!([T] super::event::Event<T>);
wait_operators!([T] super::process::ProcessHandle<T>);
