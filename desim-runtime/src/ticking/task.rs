//! Tasks: pieces of work that observers see as spans.

use std::fmt::Display;

use super::agenda::NONE;
use super::message::MessageId;
use super::network::Network;
use crate::Env;
use crate::observe::Happening;

pub(super) const STEP: &str = "step";
pub(super) const MILESTONE: &str = "milestone";

/// A piece of work with a start and an end, for a [`Tracer`](super::Tracer), the logs and the
/// timeline. Its location is the component or process that starts it.
///
/// A `Task` is only a name, so there is nothing to clean up. With no observer its methods do
/// nothing.
///
/// ```
/// use desim_runtime::prelude::*;
/// use desim_runtime::ticking::*;
///
/// #[process]
/// fn look_up(env: &mut Env, address: u64) {
///     let task = Task::new(env, "look_up").start(env, address);
///     yield_!(Frequency::ghz(1).cycles(3));
///     task.step(env, "hit");
///     task.end(env);
/// }
///
/// let mut env = Env::new();
/// let tracer = env.observe(Tracer::new(|task| task.kind == "look_up"));
/// env.process(look_up(64));
/// env.run()?;
/// assert_eq!(tracer.get(&env).mean_time(), Some(3000.0));
/// # Ok::<(), SimError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Task {
    id: u64,
    parent: Option<u64>,
    kind: &'static str,
}

/// The low two bits of an id.
#[derive(Clone, Copy)]
enum Origin {
    Component,
    Elsewhere,
    Sender,
    Receiver,
}

impl Task {
    fn of(origin: Origin, number: u64, kind: &'static str) -> Self {
        Self {
            id: number << 2 | origin as u64,
            parent: None,
            kind,
        }
    }

    /// A task of this kind that has not started.
    #[must_use]
    pub fn new(env: &mut Env, kind: &'static str) -> Self {
        let network = Network::enter(env);
        if network.active == NONE {
            network.tasks += 1;
            return Self::of(Origin::Elsewhere, network.tasks, kind);
        }
        // Each component counts its own, so that the order within a cycle changes no id.
        let made = &mut network.tasks_by_part[network.active as usize];
        *made += 1;
        Self::of(
            Origin::Component,
            *made << 24 | u64::from(network.active),
            kind,
        )
    }

    /// The sender's task for a request, of kind `req_out`. Start it when the request is sent, and
    /// end it when the response has been handled.
    #[must_use]
    pub fn req_out(request: MessageId) -> Self {
        Self::of(Origin::Sender, request.0, "req_out")
    }

    /// The receiver's task for a request, of kind `req_in` and a child of the sender's. Start it
    /// when the request is retrieved, and end it when the work is complete.
    #[must_use]
    pub fn req_in(request: MessageId) -> Self {
        Self::of(Origin::Receiver, request.0, "req_in").child_of(Self::req_out(request))
    }

    /// Makes it part of `parent`, before it starts.
    #[must_use]
    pub fn child_of(mut self, parent: Self) -> Self {
        self.parent = Some(parent.id);
        self
    }

    /// The number that its span and its record have.
    #[must_use]
    pub fn id(self) -> u64 {
        self.id
    }

    /// Starts it. The description is formatted only if somebody observes.
    #[inline]
    #[track_caller]
    #[expect(clippy::return_self_not_must_use, reason = "returned for chaining")]
    pub fn start(self, env: &Env, description: impl Display) -> Self {
        self.report(env, || {
            Happening::begin(self.kind, self.id)
                .parent(self.parent)
                .text(description.to_string())
        });
        self
    }

    /// Tags it with something that has happened to it, such as `"hit"`.
    #[inline]
    #[track_caller]
    pub fn step(self, env: &Env, name: &'static str) {
        self.report(env, || Happening::instant(STEP).parent(self.id).text(name));
    }

    /// Says what it had been waiting for until now, such as `"a free bank"`.
    #[inline]
    #[track_caller]
    pub fn milestone(self, env: &Env, awaited: &'static str) {
        self.report(env, || {
            Happening::instant(MILESTONE).parent(self.id).text(awaited)
        });
    }

    /// Ends it.
    #[inline]
    #[track_caller]
    pub fn end(self, env: &Env) {
        self.report(env, || Happening::end(self.kind, self.id));
    }

    #[inline]
    #[track_caller]
    fn report<'a>(&'a self, env: &Env, happening: impl FnOnce() -> Happening<'a>) {
        env.report(|| {
            let happening = happening().item(self);
            match Network::of(env).filter(|it| it.active != NONE) {
                Some(network) => happening.about(network.part(network.active)),
                None => happening,
            }
        });
    }
}
