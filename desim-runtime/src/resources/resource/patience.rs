//! Work that is given up if its units do not come in time.

use std::fmt;

use super::book::State;
use super::request::{Request, Wanted};
use super::roster::set_alarm;
use super::work::{Job, Work, Working};
use crate::kernel::env::Env;
use crate::kernel::error::ErrorKind;
use crate::kernel::handle::Handle;
use crate::kernel::hold::Hold;
use crate::kernel::schedule::Class;
use crate::kernel::wait::{Armed, Wait, Waiter, output_if_ready};

/// The wait made by [`Work::patience`].
#[must_use = "a wait does nothing until it is given to `yield_!`"]
#[derive(Clone, Debug)]
pub struct ImpatientWork<R = Request> {
    work: Work<R>,
    patience: f64,
}

crate::wait_operators!([R] ImpatientWork<R>);

impl<W, D> Work<Request<W, D>> {
    /// Leaves the line if the request has not been granted within `time`, or by the end of that
    /// instant. Work that has begun goes on to its end. The wait gives whether it was done.
    ///
    /// ```
    /// use desim_runtime::prelude::*;
    ///
    /// #[process]
    /// fn patient(env: &mut Env, doctor: Resource) -> bool {
    ///     yield_!(doctor.request().work(10.0).patience(5.0))
    /// }
    ///
    /// let mut env = Env::new();
    /// let doctor = Resource::new(&mut env, 1);
    /// let [first, second] = [(); 2].map(|()| env.process(patient(doctor)));
    /// assert_eq!((env.run_until(second)?, env.now()), (false, 5.0));
    /// assert_eq!((env.run_until(first)?, env.now()), (true, 10.0));
    /// # Ok::<(), SimError>(())
    /// ```
    pub fn patience(self, time: f64) -> ImpatientWork<Request<W, D>> {
        ImpatientWork {
            work: self,
            patience: time,
        }
    }
}

/// Impatient work that a process is waiting for.
#[derive(Clone)]
pub struct WorkingImpatiently(Working);

impl<W: Wanted, D: Clone + Send + 'static> Wait for ImpatientWork<Request<W, D>> {
    type Armed = WorkingImpatiently;

    fn arm(self, env: &mut Env, waiter: Waiter) -> WorkingImpatiently {
        let Self { work, patience } = self;
        if patience.is_nan() || patience < 0.0 {
            let message = format!("a patience cannot be {patience:?}");
            env.raise(ErrorKind::BadTime, message);
        }
        let working = work.arm(env, waiter);
        let hold = working.hold;
        let is_waiting = |state| matches!(state, State::Waiting { .. });
        if let Some(entry) = hold.claim(env).filter(|it| is_waiting(it.get(env).state)) {
            let worker = env.process_of(waiter).expect("only a process waits");
            let give_up = move |env: &mut Env| {
                hold.release(env);
                env.wake(waiter);
            };
            let (purpose, time) = ((worker.key(), "loses patience"), env.now() + patience);
            let alarm = set_alarm(env, purpose, time, Class::Late, give_up);
            (entry
                .get_mut(env)
                .job
                .as_mut()
                .expect("it has been started"))
            .patience = alarm;
        }
        WorkingImpatiently(working)
    }
}

impl Armed for WorkingImpatiently {
    type Output = bool;
    type Partial = Option<bool>;

    fn output(self, env: &mut Env, waiter: Waiter) -> bool {
        let is_done = self.0.job(env).is_some_and(Job::is_done);
        self.0.output(env, waiter);
        is_done
    }

    fn partial(self, env: &mut Env, waiter: Waiter) -> Option<bool> {
        output_if_ready(self, env, waiter)
    }

    fn withdraw(self, env: &mut Env, waiter: Waiter) {
        self.0.withdraw(env, waiter);
    }

    fn has_moved(&self, env: &Env) -> bool {
        self.0.has_moved(env)
    }

    fn is_ready(&self, env: &Env, waiter: Waiter) -> bool {
        self.0.is_ready(env, waiter)
    }

    /// One who is going to give up is in no deadlock.
    fn awaited_hold(&self, env: &Env) -> Option<Hold> {
        let waits_for_good = self.0.job(env).is_some_and(|it| it.patience.is_none());
        self.0.awaited_hold(env).filter(|_| waits_for_good)
    }

    fn describe(&self, env: &Env, waiter: Waiter, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.describe(env, waiter, f)
    }
}
