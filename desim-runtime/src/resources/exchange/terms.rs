//! Puts and gets that have a priority, or that came before the start.

use crate::kernel::env::Env;
use crate::kernel::wait::{Wait, Waiter};
use crate::resources::resource::order::Priority;

#[derive(Clone, Copy, Default)]
pub struct Terms {
    pub(super) priority: Priority,
    pub(super) waited: Option<f64>,
}

/// A put or a get.
pub trait Joins: Wait {
    #[track_caller]
    fn join(self, env: &mut Env, waiter: Waiter, terms: Option<&Terms>) -> Self::Armed;
}

/// A put or a get that has been given a `priority`, or has `waited`.
///
/// It is a type of its own so that a plain one carries nothing extra.
#[must_use = "a wait does nothing until it is given to `yield_!`"]
#[derive(Clone)]
pub struct OnTerms<W>(W, Terms);

crate::wait_operators!([W] OnTerms<W>);

impl<W> OnTerms<W> {
    pub(in crate::resources) fn new(wait: W) -> Self {
        Self(wait, Terms::default())
    }

    /// Its place in its line. Lower goes first, and the default is 0.
    pub fn priority(mut self, priority: impl Into<Priority>) -> Self {
        self.1.priority = priority.into();
        self
    }

    /// For a loaded start: it came this long ago, which counts for its place and in its wait.
    pub fn waited(mut self, time: f64) -> Self {
        self.1.waited = Some(time);
        self
    }
}

impl<W: Joins> Wait for OnTerms<W> {
    type Armed = W::Armed;

    fn arm(self, env: &mut Env, waiter: Waiter) -> W::Armed {
        self.0.join(env, waiter, Some(&self.1))
    }
}

/// Gives a put or a get the methods of [`OnTerms`].
macro_rules! with_terms {
    ([$($generics:tt)*] $wait:ty) => {
        impl<$($generics)*> $wait {
            /// Its place in its line. Lower goes first, the default is 0, and of equals the
            /// oldest goes first. It may be any number, or a [pair](crate::Priority).
            pub fn priority(self, key: impl Into<$crate::Priority>) -> $crate::waits::OnTerms<Self> {
                $crate::waits::OnTerms::new(self).priority(key)
            }

            /// For a loaded start: it came this long ago, which counts for its place and in its
            /// wait.
            pub fn waited(self, time: f64) -> $crate::waits::OnTerms<Self> {
                $crate::waits::OnTerms::new(self).waited(time)
            }
        }
    };
}
pub(in crate::resources) use with_terms;
