//! Processes whose type is hidden, for recursion.
//!
//! If each resumed the one inside it, a deep recursion would overflow the stack, and each wake-up
//! would cost its depth. So the outermost box of a process keeps the others in a list, and resumes
//! only the last. An inner box hands its frame over when it is first resumed, and its caller is
//! resumed again only when that frame has ended.

use std::any::Any;

use super::env::Env;
use super::error::ErrorKind;
use super::inspect::parts::Inspector;
use super::process::{Process, Profile, Profiler};
use super::schedule::{Id, NONE};
use crate::machine::Step;
use crate::machine::copy::{TryCopy, Uncopyable};

/// A recursion with no end is stopped here, before it has used up the memory.
const DEEPEST: usize = 1_000_000;

/// A process of any type that returns a `T`. See [`Process::boxed`].
pub struct Boxed<T> {
    callees: Callees,
    /// `None` once it has been handed over, or has ended.
    frame: Option<Box<dyn Frame>>,
    profile: Profile<T>,
}

/// The frames inside an outermost box, the innermost last.
#[derive(Default)]
struct Callees(Vec<Box<dyn Frame>>);

/// The innermost goes first, as on a stack.
impl Drop for Callees {
    fn drop(&mut self) {
        while self.0.pop().is_some() {}
    }
}

/// What an outermost box shares with those inside it, while it runs.
pub(super) struct Recursion {
    process: Id,
    depth: usize,
    /// On its way out to be run, or back in once it has ended.
    frame: Option<Box<dyn Frame>>,
}

impl Recursion {
    pub(super) const NONE: Self = Self {
        process: NONE,
        depth: 0,
        frame: None,
    };
}

trait Frame: Send {
    /// Says whether it has ended.
    fn resume(&mut self, env: &mut Env) -> bool;

    fn try_copy(&self) -> Result<Box<dyn Frame>, Uncopyable>;

    fn inspect(&self, inspector: &mut Inspector<'_>);

    /// Puts its last step into a `Step` of its type, and keeps the box for another.
    fn finish(self: Box<Self>, env: &mut Env, into: &mut dyn Any);
}

enum Call<P: Process> {
    Running(P),
    Ended(Step<(), P::Output>),
}

type Spares<P> = Vec<Box<Call<P>>>;

impl<P: Process> Frame for Call<P> {
    fn resume(&mut self, env: &mut Env) -> bool {
        if let Self::Running(process) = self {
            match process.resume(env) {
                Step::Yielded(()) => return false,
                last => *self = Self::Ended(last),
            }
        }
        true
    }

    fn try_copy(&self) -> Result<Box<dyn Frame>, Uncopyable> {
        let Self::Running(process) = self else {
            unreachable!("a frame is finished as soon as it has ended");
        };
        Ok(Box::new(Self::Running(process.try_copy()?)))
    }

    fn inspect(&self, inspector: &mut Inspector<'_>) {
        if let Self::Running(process) = self {
            process.inspect(inspector);
        }
    }

    fn finish(mut self: Box<Self>, env: &mut Env, into: &mut dyn Any) {
        if let Self::Ended(last) = &mut *self {
            std::mem::swap(last, into.downcast_mut().expect("boxes are typed"));
        }
        env.pools.get::<Spares<P>>().push(self);
    }
}

impl<T: Send + 'static> Boxed<T> {
    #[track_caller]
    pub(super) fn new<P: Process<Output = T>>(env: &mut Env, process: P) -> Self {
        let profile = process.profiler().profile();
        if env.turn.recursion.depth >= DEEPEST {
            let message = format!(
                "this call of `{}` is inside {DEEPEST} others, which is as deep as \
                 `yield_from_!` goes; if the recursion is meant to have no end, write a loop",
                profile.name
            );
            env.raise(ErrorKind::Misuse, message);
        }
        let frame = match env.pools.get::<Spares<P>>().pop() {
            Some(mut spare) => {
                *spare = Call::Running(process);
                spare
            }
            None => Box::new(Call::Running(process)),
        };
        Self {
            callees: Callees::default(),
            frame: Some(frame),
            profile,
        }
    }

    /// Runs the frames of an outermost box until one waits, or gives its own once that has ended.
    fn drive(&mut self, env: &mut Env) -> Option<Box<dyn Frame>> {
        loop {
            env.turn.recursion.depth = self.callees.0.len() + 1;
            let innermost = self.callees.0.last_mut().or(self.frame.as_mut());
            if !innermost.expect("it has not ended").resume(env) {
                let callee = env.turn.recursion.frame.take()?;
                if self.callees.0.capacity() == 0 {
                    self.callees = env.pools.get::<Vec<Callees>>().pop().unwrap_or_default();
                }
                self.callees.0.push(callee);
            } else if let Some(ended) = self.callees.0.pop() {
                env.turn.recursion.frame = Some(ended);
            } else {
                if self.callees.0.capacity() > 0 {
                    let spare = std::mem::take(&mut self.callees);
                    env.pools.get::<Vec<Callees>>().push(spare);
                }
                return self.frame.take();
            }
        }
    }
}

impl<T> TryCopy for Boxed<T> {
    fn try_copy(&self) -> Result<Self, Uncopyable> {
        let callees = self.callees.0.iter().map(|it| it.try_copy());
        Ok(Self {
            callees: Callees(callees.collect::<Result<_, _>>()?),
            frame: self.frame.as_ref().map(|it| it.try_copy()).transpose()?,
            profile: self.profile,
        })
    }
}

#[diagnostic::do_not_recommend]
impl<T: Send + 'static> Process for Boxed<T> {
    type Output = T;
    type Profiler = Profile<T>;

    fn resume(&mut self, env: &mut Env) -> Step<(), T> {
        let (process, recursion) = (env.turn.active, &mut env.turn.recursion);
        let ended = if recursion.process == process {
            std::mem::replace(&mut recursion.frame, self.frame.take())
        } else {
            // Another process's is under way if that one is terminating this one.
            let outer = std::mem::replace(recursion, Recursion::NONE);
            recursion.process = process;
            let ended = self.drive(env);
            env.turn.recursion = outer;
            ended
        };
        let mut step = Step::Yielded(());
        if let Some(frame) = ended {
            frame.finish(env, &mut step);
        }
        step
    }

    fn inspect(&self, inspector: &mut Inspector<'_>) {
        let frames = self.frame.iter().chain(&self.callees.0);
        let skipped = if inspector.skips_callers {
            self.callees.0.len()
        } else {
            0
        };
        frames.skip(skipped).for_each(|it| it.inspect(inspector));
    }

    fn profiler(&self) -> Profile<T> {
        self.profile
    }
}

impl<T> Clone for Profile<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Profile<T> {}

impl<T: 'static> Profiler<T> for Profile<T> {
    fn profile(&self) -> Self {
        *self
    }
}
