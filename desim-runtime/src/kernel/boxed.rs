//! Processes whose type is hidden, for recursion.

use super::env::Env;
use super::inspect::parts::Inspector;
use super::process::{Process, Profile, Profiler};
use crate::machine::Step;
use crate::machine::copy::{TryCopy, Uncopyable};

/// A process of any type that returns a `T`. See [`Process::boxed`].
pub struct Boxed<T> {
    /// `None` once it has ended.
    inner: Option<Box<dyn Erased<T>>>,
    profile: Profile<T>,
}

trait Erased<T>: Send {
    fn resume(&mut self, env: &mut Env) -> Step<(), T>;

    fn try_copy(&self) -> Result<Box<dyn Erased<T>>, Uncopyable>;

    fn inspect(&self, inspector: &mut Inspector<'_>);

    /// Drops the process and keeps the box.
    fn recycle(self: Box<Self>, env: &mut Env);
}

type Spares<P> = Vec<Box<Option<P>>>;

impl<P: Process> Erased<P::Output> for Option<P> {
    fn resume(&mut self, env: &mut Env) -> Step<(), P::Output> {
        self.as_mut().expect("only a spare is empty").resume(env)
    }

    fn try_copy(&self) -> Result<Box<dyn Erased<P::Output>>, Uncopyable> {
        Ok(Box::new(self.as_ref().map(P::try_copy).transpose()?))
    }

    fn inspect(&self, inspector: &mut Inspector<'_>) {
        if let Some(process) = self {
            process.inspect(inspector);
        }
    }

    fn recycle(mut self: Box<Self>, env: &mut Env) {
        *self = None;
        env.pools.get::<Spares<P>>().push(self);
    }
}

impl<T> Boxed<T> {
    pub(super) fn new<P: Process<Output = T>>(env: &mut Env, process: P) -> Self {
        let profile = process.profiler().profile();
        let mut spare = env.pools.get::<Spares<P>>().pop().unwrap_or_default();
        *spare = Some(process);
        Self {
            inner: Some(spare),
            profile,
        }
    }
}

impl<T> TryCopy for Boxed<T> {
    fn try_copy(&self) -> Result<Self, Uncopyable> {
        Ok(Self {
            inner: self.inner.as_ref().map(|it| it.try_copy()).transpose()?,
            profile: self.profile,
        })
    }
}

#[diagnostic::do_not_recommend]
impl<T: Send + 'static> Process for Boxed<T> {
    type Output = T;
    type Profiler = Profile<T>;

    fn resume(&mut self, env: &mut Env) -> Step<(), T> {
        let step = self.inner.as_mut().expect("it has not ended").resume(env);
        if let Some(ended) = self.inner.take_if(|_| !matches!(step, Step::Yielded(()))) {
            ended.recycle(env);
        }
        step
    }

    fn inspect(&self, inspector: &mut Inspector<'_>) {
        if let Some(inner) = &self.inner {
            inner.inspect(inspector);
        }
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
