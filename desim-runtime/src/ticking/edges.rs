//! How a process waits for a clock's edges.

use super::frequency::{Frequency, TIME_LIMIT, TIME_RANGE};
use crate::extend::{Wait, Waiter};
use crate::waits::Deadline;
use crate::{Env, ErrorKind, until};

impl Frequency {
    /// A wait until the first edge after the present time.
    pub fn next_edge(self) -> Edge {
        Edge(self, None)
    }

    /// A wait until `n` periods after the first edge at or after the present time.
    pub fn cycles(self, n: u64) -> Edge {
        Edge(self, Some(n))
    }
}

/// The wait made by [`Frequency::next_edge`] and [`Frequency::cycles`]. It is a timeout.
#[must_use = "a wait does nothing until it is given to `yield_!`"]
#[derive(Clone, Debug)]
pub struct Edge(Frequency, Option<u64>);

crate::wait_operators!([] Edge);

impl Wait for Edge {
    type Armed = <Deadline as Wait>::Armed;

    fn arm(self, env: &mut Env, waiter: Waiter) -> Self::Armed {
        let Self(clock, cycles) = self;
        let now = clock.checked_now(env);
        let time = cycles.map_or_else(|| clock.edge_after(now), |n| clock.edge_from(now, n));
        if time >= TIME_LIMIT {
            let message = format_args!("this edge is too late: {TIME_RANGE}");
            env.raise(ErrorKind::BadTime, message);
        }
        until(time).arm(env, waiter)
    }
}
