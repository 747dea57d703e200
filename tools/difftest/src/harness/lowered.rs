//! What a body sees when it is compiled as a process. Each wait takes one unit of time.

use desim_runtime::extend::{Armed, Wait, Waiter, output_if_ready};
pub use desim_runtime::prelude::*;
use desim_runtime::waits::Timeout;

use super::values::{World, see};

/// A wait that gives its value back.
pub struct Echo<T>(T);

pub fn echo<T>(value: T) -> Echo<T> {
    Echo(value)
}

/// How many blocks of `with_!` are open.
#[must_use]
pub fn held(env: &Env, world: World) -> u32 {
    see(u32::try_from(world.pool.count(env)).unwrap_or(u32::MAX))
}

#[derive(Clone)]
pub struct Echoing<T>(<Timeout as Wait>::Armed, T);

impl<T: Clone + Send + 'static> Wait for Echo<T> {
    type Armed = Echoing<T>;

    fn arm(self, env: &mut Env, waiter: Waiter) -> Echoing<T> {
        Echoing(timeout(1.0).arm(env, waiter), self.0)
    }
}

impl<T: Clone + Send + 'static> Armed for Echoing<T> {
    type Output = T;
    type Partial = Option<T>;

    fn output(self, env: &mut Env, waiter: Waiter) -> T {
        self.0.output(env, waiter);
        self.1
    }

    fn partial(self, env: &mut Env, waiter: Waiter) -> Option<T> {
        output_if_ready(self, env, waiter)
    }

    fn withdraw(self, env: &mut Env, waiter: Waiter) {
        self.0.withdraw(env, waiter);
    }
}
