//! `any_of` and `all_of`.

use std::fmt;
use std::marker::PhantomData;

use super::condition::{All, Any, Arm, Mode, open};
use super::deadlock::{Judge, Outlook};
use super::env::Env;
use super::list::List;
use super::schedule::Id;
use super::wait::{Armed, Wait, Waiter};

/// Waits until one of the arms ends, and gives an `Option` for each. With none, it ends at once.
///
/// The arms have one type. To mix two, wrap them in [`Either`](crate::Either).
///
/// ```
/// use desim_runtime::prelude::*;
///
/// #[process]
/// fn first_bus(env: &mut Env, delays: [f64; 3]) -> Option<usize> {
///     let buses = yield_!(any_of(delays.map(timeout)));
///     buses.iter().position(Option::is_some)
/// }
///
/// let mut env = Env::new();
/// let rider = env.process(first_bus([9.0, 4.0, 6.0]));
/// assert_eq!(env.run_until(rider)?, Some(1));
/// # Ok::<(), SimError>(())
/// ```
pub fn any_of<I: IntoIterator<Item: Wait>>(arms: I) -> ListCondition<Any, I> {
    ListCondition(arms, PhantomData)
}

/// Waits until all of the arms have ended, and gives their values.
///
/// ```
/// use desim_runtime::prelude::*;
///
/// #[process]
/// fn square(env: &mut Env, n: u32) -> u32 {
///     yield_!(timeout(f64::from(n)));
///     n * n
/// }
///
/// #[process]
/// fn sum_of_squares(env: &mut Env) -> u32 {
///     let parts = [1, 2, 3].map(|n| env.process(square(n)));
///     yield_!(all_of(parts)).iter().sum()
/// }
///
/// let mut env = Env::new();
/// let sum = env.process(sum_of_squares());
/// assert_eq!(env.run_until(sum)?, 14);
/// # Ok::<(), SimError>(())
/// ```
pub fn all_of<I: IntoIterator<Item: Wait>>(arms: I) -> ListCondition<All, I> {
    ListCondition(arms, PhantomData)
}

/// The wait made by [`any_of`] or [`all_of`].
#[must_use = "a wait does nothing until it is given to `yield_!`"]
#[derive(Clone)]
pub struct ListCondition<M, I>(I, PhantomData<M>);

crate::wait_operators!([M, I] ListCondition<M, I>);

#[derive(Clone)]
pub struct ArmedList<M, A> {
    condition: Id,
    arms: List<Arm<A>>,
    mode: PhantomData<M>,
}

impl<M: Mode, I: IntoIterator<Item: Wait>> Wait for ListCondition<M, I> {
    type Armed = ArmedList<M, <I::Item as Wait>::Armed>;

    fn arm(self, env: &mut Env, waiter: Waiter) -> Self::Armed {
        let condition = open::<M>(env, waiter);
        let mut arms = List::new(env);
        for wait in self.0 {
            arms.push(Arm::new(env, condition, wait));
        }
        env.close_condition(condition, arms.is_empty());
        ArmedList {
            condition,
            arms,
            mode: PhantomData,
        }
    }
}

impl<M, A: Armed> ArmedList<M, A> {
    #[track_caller]
    fn end<As: Mode>(self, env: &mut Env) -> List<As::Of<A>> {
        let mut values = List::new(env);
        for arm in self.arms {
            values.push(arm.end::<As>(env));
        }
        env.free_condition(self.condition);
        values
    }
}

impl<M: Mode, A: Armed> Armed for ArmedList<M, A> {
    type Output = List<M::Of<A>>;
    type Partial = List<A::Partial>;

    fn output(self, env: &mut Env, _: Waiter) -> Self::Output {
        self.end::<M>(env)
    }

    fn partial(self, env: &mut Env, _: Waiter) -> Self::Partial {
        self.end::<Any>(env)
    }

    fn withdraw(self, env: &mut Env, _: Waiter) {
        // Newest first, as for a pair.
        for arm in self.arms.into_iter().rev() {
            arm.withdraw(env);
        }
        env.free_condition(self.condition);
    }

    fn has_moved(&self, env: &Env) -> bool {
        self.arms.iter().any(|arm| arm.has_moved(env))
    }

    fn is_ready(&self, env: &Env, _: Waiter) -> bool {
        if M::NEEDS_ALL || self.arms.is_empty() {
            self.arms.iter().all(|arm| arm.is_ready(env))
        } else {
            self.arms
                .iter()
                .any(|arm| arm.is_ready(env) || arm.has_moved(env))
        }
    }

    fn describe(&self, env: &Env, _: Waiter, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 8;
        if self.arms.is_empty() {
            return f.write_str("an empty list");
        }
        for (number, arm) in self.arms.iter().take(SHOWN).enumerate() {
            f.write_str(if number == 0 { "" } else { M::CONJUNCTION })?;
            arm.describe::<M>(env, f)?;
        }
        match self.arms.len().saturating_sub(SHOWN) {
            0 => Ok(()),
            rest => write!(f, "{}{rest} more", M::CONJUNCTION),
        }
    }

    fn outlook(&self, env: &Env, _: Waiter, judge: Judge<'_>) -> Outlook {
        let outlooks = self.arms.iter().map(|arm| arm.outlook(env, judge));
        outlooks
            .reduce(|left, right| M::NEEDS.join(left, right))
            .unwrap_or(Outlook::Open)
    }

    fn needs_all(&self) -> Option<bool> {
        Some(M::NEEDS_ALL)
    }
}
