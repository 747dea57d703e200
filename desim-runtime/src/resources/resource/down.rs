//! Going down and coming up: by a call, or by a calendar.

use super::appointments::{self, Appointment};
use super::book::Recovery;
use super::{Resource, Units};
use crate::kernel::env::Env;
use crate::kernel::error::ErrorKind;
use crate::kernel::handle::Handle;
use crate::kernel::observer::happening::Happening;
use crate::resources::down_times::DownTimes;

/// Down times, as one resource follows them.
#[derive(Clone)]
pub(super) struct Calendar {
    /// Absent only while the next window is drawn.
    times: Option<DownTimes>,
    is_by_busy_time: bool,
    is_endless: bool,
    /// The resource's busy time when it was added.
    origin: f64,
    /// The window that is to come, if there is one and none is under way.
    next: Option<(f64, f64)>,
    is_down: bool,
    alarm: Option<Appointment>,
}

impl Calendar {
    /// Whether a window may yet open.
    pub(super) fn is_to_come(&self) -> bool {
        self.alarm.is_some()
    }

    pub(super) fn silence(&self, env: &mut Env) {
        appointments::cancel(env, self.alarm);
        if let Some(stream) = self.times.as_ref().and_then(DownTimes::own_stream) {
            env.unpin(stream);
        }
    }
}

impl Units {
    pub(super) fn is_down(&self) -> bool {
        self.roster.as_ref().is_some_and(|it| it.downs > 0)
    }
}

impl Resource {
    /// Has it go down as `times` says, as well as by any that it was given before. See
    /// [`take_down`](Self::take_down) for what that does.
    ///
    /// Those that go on for ever keep [`Env::run`] going only while a process waits for them.
    #[track_caller]
    #[expect(clippy::return_self_not_must_use, reason = "returned for chaining")]
    pub fn with_down_times(self, env: &mut Env, times: DownTimes) -> Self {
        self.enrol(env);
        self.list_users(env);
        if let Some(stream) = times.own_stream() {
            env.pin(stream);
        }
        let calendar = Calendar {
            is_by_busy_time: times.is_by_busy_time(),
            is_endless: times.is_endless(),
            origin: env[self.0].clocks(env.now()).busy,
            times: Some(times),
            next: None,
            is_down: false,
            alarm: None,
        };
        let calendars = &mut self.roster_mut(env).calendars;
        calendars.push(calendar);
        let index = calendars.len() - 1;
        self.plan_window(env, index);
        self
    }

    /// Takes all its units out of use until the matching [`bring_up`](Self::bring_up).
    ///
    /// Nothing is granted meanwhile. A hold that is [`resuming`](super::request::Request::resuming)
    /// or `restarting` keeps its units, and its work is paused. Any other is evicted at the end of
    /// the instant.
    #[track_caller]
    pub fn take_down(self, env: &mut Env) {
        self.enrol(env);
        self.list_users(env);
        self.go_down(env);
    }

    /// Undoes one [`take_down`](Self::take_down). It is up when none is left, and none of its down
    /// times is under way.
    #[track_caller]
    pub fn bring_up(self, env: &mut Env) {
        let roster = self.enrol(env);
        if roster.downs == roster.calendars.iter().filter(|it| it.is_down).count() {
            let message = format!("cannot bring up {}: nobody took it down", self.name(env));
            return env.reject(ErrorKind::Misuse, message);
        }
        self.come_up(env);
    }

    /// Whether it is down now.
    #[must_use]
    #[track_caller]
    pub fn is_down(self, env: &Env) -> bool {
        env[self.0].is_down()
    }

    /// Whether it is down for a reason that no calendar is going to end.
    pub(super) fn stays_down(self, env: &Env) -> bool {
        let roster = self.roster(env);
        let passing = (roster.calendars.iter()).filter(|it| it.is_down && it.is_to_come());
        roster.downs > passing.count()
    }

    fn go_down(self, env: &mut Env) {
        self.alter(env, |units| units.roster_mut().downs += 1);
        if self.roster(env).downs == 1 {
            env.report(|| Happening::begin("down", self.key().serial()).about(self));
        }
        self.attend_to_users(env);
    }

    fn come_up(self, env: &mut Env) {
        self.alter(env, |units| units.roster_mut().downs -= 1);
        if !self.is_down(env) {
            env.report(|| Happening::end("down", self.key().serial()).about(self));
        }
        self.attend_to_users(env);
        self.stir(env);
    }

    fn attend_to_users(self, env: &mut Env) {
        let mut next = self.roster(env).users.oldest();
        while let Some(ticket) = next {
            let users = &self.roster(env).users;
            let entry = self.entry(env, users[ticket]);
            next = users.behind(ticket);
            entry.attend_to_job(env);
            if entry.get(env).recovery == Recovery::Interrupt && self.is_down(env) {
                self.review_later(env);
            }
        }
    }

    fn calendar(self, env: &mut Env, index: usize) -> &mut Calendar {
        &mut self.roster_mut(env).calendars[index]
    }

    /// The time that a calendar goes by.
    fn reading(self, env: &Env, index: usize) -> f64 {
        let calendar = &self.roster(env).calendars[index];
        if calendar.is_by_busy_time {
            env[self.0].clocks(env.now()).busy - calendar.origin
        } else {
            env.now()
        }
    }

    #[track_caller]
    fn plan_window(self, env: &mut Env, index: usize) {
        let (clock, times) = (
            self.reading(env, index),
            &mut self.calendar(env, index).times,
        );
        let mut times = times.take().expect("one window is drawn at a time");
        let next = times.advance(env, clock).unwrap_or_else(|why| {
            let message = format!("{} has bad down times: {why}", self.name(env));
            env.reject(ErrorKind::BadArgument, message);
            None
        });
        let calendar = self.calendar(env, index);
        (calendar.times, calendar.next) = (Some(times), next);
        if next.is_some_and(|(from, _)| from <= clock) {
            self.open_window(env, index);
        } else {
            self.await_window(env, index);
        }
    }

    /// Sets the alarm for the next window, or takes it off while the busy time stands still.
    fn await_window(self, env: &mut Env, index: usize) {
        let calendar = self.calendar(env, index);
        let Some((from, _)) = calendar.next else {
            return;
        };
        let (is_by_busy_time, pending) = (calendar.is_by_busy_time, calendar.alarm.take());
        appointments::cancel(env, pending);
        let time = match (is_by_busy_time, env[self.0].is_busy()) {
            (false, _) => from,
            (true, true) => env.now() + (from - self.reading(env, index)),
            (true, false) => return,
        };
        let open = move |env: &mut Env| self.open_window(env, index);
        self.set_calendar(env, index, "goes down", time, open);
    }

    fn set_calendar(
        self,
        env: &mut Env,
        index: usize,
        words: &'static str,
        time: f64,
        change: impl FnOnce(&mut Env) + Clone + Send + 'static,
    ) {
        let is_endless = self.calendar(env, index).is_endless;
        self.calendar(env, index).alarm = self.appoint(env, words, time, is_endless, change);
    }

    /// Comes after it has become busy, or ceased to be.
    pub(super) fn follow_busy_time(self, env: &mut Env) {
        for index in 0..self.roster(env).calendars.len() {
            if self.calendar(env, index).is_by_busy_time {
                self.await_window(env, index);
            }
        }
    }

    fn open_window(self, env: &mut Env, index: usize) {
        let now = env.now();
        let calendar = self.calendar(env, index);
        let (from, to) = calendar.next.take().expect("it was planned");
        let end = if calendar.is_by_busy_time {
            now + (to - from)
        } else {
            to
        };
        calendar.is_down = true;
        let close = move |env: &mut Env| {
            let calendar = self.calendar(env, index);
            (calendar.is_down, calendar.alarm) = (false, None);
            self.come_up(env);
            self.plan_window(env, index);
        };
        self.set_calendar(env, index, "ends a down time", end, close);
        self.go_down(env);
    }
}
