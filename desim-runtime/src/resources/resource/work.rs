//! Work: a wait that makes progress only while its hold has units that are up.

use std::fmt;

use super::Resource;
use super::book::{Entry, Recovery, State};
use super::request::{Request, Wanted};
use super::roster::{cancel_alarm, set_alarm};
use crate::kernel::env::Env;
use crate::kernel::error::ErrorKind;
use crate::kernel::handle::Handle;
use crate::kernel::hold::Hold;
use crate::kernel::schedule::Class;
use crate::kernel::timer::Timer;
use crate::kernel::wait::{Armed, Wait, Waiter, output_if_ready};

/// The wait made by [`Request::work`] or [`Hold::work`].
#[must_use = "a wait does nothing until it is given to `yield_!`"]
#[derive(Clone, Debug)]
pub struct Work<On = Hold> {
    pub(super) on: On,
    pub(super) amount: f64,
}

crate::wait_operators!([On] Work<On>);

/// The work that a claim is being used for.
#[derive(Clone, Copy)]
pub(super) struct Job {
    waiter: Waiter,
    amount: f64,
    progress: Progress,
    /// Whether the request was made for this work alone.
    pub(super) ends_hold: bool,
    /// Gives up the request, unless its units come first.
    pub(super) patience: Option<Timer>,
}

#[derive(Clone, Copy)]
enum Progress {
    Paused { left: f64 },
    Running { end: f64, alarm: Option<Timer> },
    Done { at: f64 },
}

impl Job {
    fn left(self, now: f64) -> f64 {
        match self.progress {
            Progress::Paused { left } => left,
            Progress::Running { end, .. } => end - now,
            Progress::Done { .. } => 0.0,
        }
    }

    pub(super) fn is_paused(self) -> bool {
        matches!(self.progress, Progress::Paused { .. })
    }

    pub(super) fn is_done(self) -> bool {
        matches!(self.progress, Progress::Done { .. })
    }
}

impl Entry {
    /// Whether its work ends in this instant, and its process may yet release `resource`.
    pub(super) fn is_finishing(self, env: &Env, resource: Resource) -> bool {
        match self.get(env).job.map(|it| it.progress) {
            Some(Progress::Running { end, .. }) => end <= env.now(),
            Some(Progress::Done { at }) => at == env.now() && !resource.is_reviewed(env),
            _ => false,
        }
    }

    /// Starts or pauses its work, after a change to what it holds or to whether that is up.
    pub(super) fn attend_to_job(self, env: &mut Env) {
        if self.get(env).state == State::Holding {
            self.stop_patience(env);
        }
        let (now, claim) = (env.now(), self.get(env));
        let Some(job) = claim.job else {
            return;
        };
        let can_run =
            claim.state == State::Holding && !claim.held().any(|&it| env[it.resource.0].halts(it));
        let progress = match job.progress {
            Progress::Paused { left } if can_run => {
                env.mind_rounding(left);
                let (end, complete) = (now + left, move |env: &mut Env| self.complete(env));
                let worker = env.process_of(job.waiter).expect("only a process waits");
                let purpose = (worker.key(), "finishes its work");
                let alarm = set_alarm(env, purpose, end, Class::Normal, complete);
                Progress::Running { end, alarm }
            }
            Progress::Running { end, alarm } if !can_run && end > now => {
                let restarts = claim.recovery == Recovery::Restart;
                cancel_alarm(env, alarm);
                let left = if restarts { job.amount } else { end - now };
                if !restarts && left.is_finite() {
                    env.note_progress();
                }
                Progress::Paused { left }
            }
            _ => return,
        };
        self.get_mut(env).job = Some(Job { progress, ..job });
    }

    fn complete(self, env: &mut Env) {
        let at = env.now();
        let claim = self.get_mut(env);
        let job = claim.job.as_mut().expect("its alarm goes with it");
        job.progress = Progress::Done { at };
        let (job, hold, state) = (*job, claim.hold, claim.state);
        env.wake(job.waiter);
        env.note_progress();
        // As an arm of `&`, it may be long before the process resumes.
        if job.ends_hold && state == State::Holding {
            env.surrender(hold);
            self.finish(env);
            self.stir(env);
        }
    }

    fn stop_patience(self, env: &mut Env) {
        let alarm = (self.get_mut(env).job.as_mut()).and_then(|it| it.patience.take());
        cancel_alarm(env, alarm);
    }

    pub(super) fn drop_job(self, env: &mut Env) {
        self.stop_patience(env);
        let progress = self.get_mut(env).job.take().map(|it| it.progress);
        if let Some(Progress::Running { alarm, .. }) = progress {
            cancel_alarm(env, alarm);
        }
    }
}

/// Work that a process is waiting for.
#[derive(Clone)]
pub struct Working {
    pub(super) hold: Hold,
    ends_hold: bool,
}

impl Working {
    #[track_caller]
    fn start(self, env: &mut Env, waiter: Waiter, amount: f64) -> Self {
        let Self { hold, ends_hold } = self;
        let entry = hold.claim(env);
        let complaint = if amount.is_nan() || amount < 0.0 {
            let on = hold.subject(env);
            (
                ErrorKind::BadTime,
                format!("the work on {on} cannot be {amount:?}"),
            )
        } else if !hold.is_open(env) || hold.has_balked(env) {
            // A wait for the hold itself fails in just the way that this one must.
            hold.arm(env, waiter);
            return self;
        } else if let Some(entry) = entry.filter(|it| it.get(env).recovery != Recovery::Interrupt) {
            if entry.get(env).job.is_none() {
                entry.get_mut(env).job = Some(Job {
                    waiter,
                    amount,
                    progress: Progress::Paused { left: amount },
                    ends_hold,
                    patience: None,
                });
                entry.attend_to_job(env);
                return self;
            }
            let message = "this hold is being worked on already";
            (ErrorKind::Misuse, message.to_owned())
        } else {
            let message = "`work` needs a hold that outlasts an eviction; add `.resuming()` or \
                           `.restarting()` to its request";
            (ErrorKind::Misuse, message.to_owned())
        };
        env.raise(complaint.0, complaint.1)
    }

    pub(super) fn job(&self, env: &Env) -> Option<Job> {
        self.hold.claim(env)?.get(env).job
    }

    fn end(self, env: &mut Env) {
        // Somebody else may have released it.
        if let Some(entry) = self.hold.claim(env) {
            let claim = entry.get_mut(env);
            claim.is_cut_short =
                claim.state == State::Holding && claim.job.is_some_and(|it| !it.is_done());
            entry.drop_job(env);
            if self.ends_hold {
                self.hold.release(env);
            }
        }
    }
}

impl Wait for Work {
    type Armed = Working;

    fn arm(self, env: &mut Env, waiter: Waiter) -> Working {
        let (hold, ends_hold) = (self.on, false);
        Working { hold, ends_hold }.start(env, waiter, self.amount)
    }
}

impl<W: Wanted, D: Clone + Send + 'static> Wait for Work<Request<W, D>> {
    type Armed = Working;

    fn arm(self, env: &mut Env, waiter: Waiter) -> Working {
        let (hold, ends_hold) = (self.on.make(env, false), true);
        Working { hold, ends_hold }.start(env, waiter, self.amount)
    }
}

impl Armed for Working {
    type Output = ();
    type Partial = Option<()>;

    fn output(self, env: &mut Env, _: Waiter) {
        self.end(env);
    }

    fn partial(self, env: &mut Env, waiter: Waiter) -> Option<()> {
        output_if_ready(self, env, waiter)
    }

    fn withdraw(self, env: &mut Env, _: Waiter) {
        if let Some(job) = self.job(env) {
            env.set_remaining(job.left(env.now()));
        }
        self.end(env);
    }

    /// Work that is done cannot be undone, so its process must hear of it.
    fn has_moved(&self, env: &Env) -> bool {
        self.job(env).is_some_and(Job::is_done)
    }

    fn is_ready(&self, env: &Env, waiter: Waiter) -> bool {
        self.has_moved(env) || env.is_met(waiter)
    }

    fn awaited_hold(&self, _: &Env) -> Option<Hold> {
        Some(self.hold)
    }

    fn describe(&self, env: &Env, _: Waiter, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(job) = self.job(env) else {
            return f.write_str("work on a hold that has ended");
        };
        let (on, left) = (self.hold.subject(env), job.left(env.now()));
        match job.progress {
            Progress::Paused { .. } if self.hold.is_granted(env) => {
                write!(f, "{on} to come up, with {left} of work left")
            }
            Progress::Paused { .. } => write!(f, "{on}, for {left} of work"),
            _ => write!(f, "the last {left} of its work on {on}"),
        }
    }
}
