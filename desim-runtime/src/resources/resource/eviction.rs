//! What an evicted process is told, and what the modeller is told if it does not listen.

use super::Resource;
use crate::kernel::env::Env;
use crate::kernel::error::ErrorKind;
use crate::kernel::failure::Failure;
use crate::kernel::handle::Handle;
use crate::kernel::hold::Hold;
use crate::kernel::process::ProcessId;

/// The cause of the interrupt that a process gets when it is evicted from a resource.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Preempted {
    /// Why it was evicted.
    pub reason: Eviction,
    /// Whose request evicted it, if one did.
    pub by: Option<ProcessId>,
    /// When it had been granted the unit.
    pub since: f64,
    /// What it was evicted from.
    pub resource: Resource,
}

/// Why a process was [`Preempted`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Eviction {
    /// A more urgent request took its unit.
    Request,
    /// Its unit went down.
    DownTime,
    /// A shift ended, or `set_capacity` was called, on an [`evicting`](Resource::evicting) resource.
    Capacity,
}

/// An [`Eviction`], with the request that makes it.
#[derive(Clone, Copy)]
pub(super) enum Evictor {
    Request(Hold),
    DownTime,
    Capacity,
}

impl Resource {
    /// Revokes a hold, and interrupts its process.
    #[track_caller]
    pub(super) fn expel(self, env: &mut Env, hold: Hold, evictor: Evictor) {
        env.revoke(hold);
        let Some(process) = hold.holder(env) else {
            return;
        };
        if Some(process) == env.active_process() {
            let message = format!("a process cannot evict itself from {}", self.name(env));
            env.raise(ErrorKind::Misuse, message);
        }
        let (reason, by) = match evictor {
            Evictor::Request(request) => (Eviction::Request, request.holder(env)),
            Evictor::DownTime => (Eviction::DownTime, None),
            Evictor::Capacity => (Eviction::Capacity, None),
        };
        let cause = Preempted {
            reason,
            by,
            since: hold.granted_at(env),
            resource: self,
        };
        env.explain_interrupts(explain);
        process.interrupt_with(env, cause);
    }
}

fn explain(env: &Env, failure: &Failure) -> Option<String> {
    let eviction = failure.cause::<Preempted>()?;
    let (why, or_else) = match eviction.reason {
        Eviction::Request => {
            let by = eviction
                .by
                .map(|it| format!(" of {}", env.recall(it.key())));
            let why = format!("by a more urgent request{}", by.unwrap_or_default());
            (why, "give that request `.preempt(false)`")
        }
        Eviction::DownTime => (
            "by a down time".to_owned(),
            "use `take_break` in place of the down time",
        ),
        Eviction::Capacity => (
            "by the end of a shift or another fall in capacity".to_owned(),
            "leave out `.evicting(env)`",
        ),
    };
    Some(format!(
        "it was evicted from {} {why}, and this wait does not expect that; to go on afterwards, \
         make the request `.resuming()` and wait with `turn.work(time)`; to react, make the wait \
         `.interruptible()` or put it in `try_!`; to let the user finish first, {or_else}",
        env.recall(eviction.resource.key())
    ))
}
