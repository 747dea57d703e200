//! Following down times: a calendar for the whole resource, or a copy of it for each unit.

use super::Resource;
use super::appointments::{self, Appointment};
use super::book::Share;
use crate::kernel::env::Env;
use crate::kernel::error::ErrorKind;
use crate::kernel::handle::Handle;
use crate::kernel::sampling::Stream;
use crate::resources::down_times::DownTimes;

/// How many units can have down times of their own. Each has an entry on the schedule.
const MOST_UNITS: usize = 1_000_000;

/// Down times, as one resource or one unit follows them.
#[derive(Clone)]
struct Calendar {
    /// Absent only while the next window is drawn.
    times: Option<DownTimes>,
    is_by_busy_time: bool,
    is_endless: bool,
    /// The busy time when it was added.
    origin: f64,
    /// The window that is to come, if there is one and none is under way.
    next: Option<(f64, f64)>,
    is_down: bool,
    alarm: Option<Appointment>,
}

impl Calendar {
    fn never_ends(&self) -> bool {
        self.is_down && self.alarm.is_none()
    }
}

#[derive(Clone, Default)]
pub(super) struct OfUnit {
    calendars: Vec<Calendar>,
    /// What observers know its present down time by.
    pub(super) span: u64,
}

#[derive(Clone, Default)]
pub(super) struct Calendars {
    of_whole: Vec<Calendar>,
    /// Each unit has a copy of these from when it is first there.
    for_units: Vec<DownTimes>,
    pub(super) of_units: Vec<OfUnit>,
    /// The units that will never come up.
    lost: Vec<usize>,
    streams: Vec<Stream>,
}

/// Where a calendar is kept.
#[derive(Clone, Copy)]
struct Place {
    unit: Option<usize>,
    index: usize,
}

impl Calendars {
    fn of(&self, unit: Option<usize>) -> &[Calendar] {
        match unit {
            Some(unit) => self.of_units.get(unit).map_or(&[], |it| &it.calendars),
            None => &self.of_whole,
        }
    }

    fn of_mut(&mut self, unit: Option<usize>) -> &mut Vec<Calendar> {
        match unit {
            Some(unit) => &mut self.of_units[unit].calendars,
            None => &mut self.of_whole,
        }
    }

    pub(super) fn has_any(&self) -> bool {
        !self.of_whole.is_empty() || !self.of_units.is_empty()
    }

    /// How many keep the whole resource down now.
    pub(super) fn under_way(&self) -> usize {
        self.of_whole.iter().filter(|it| it.is_down).count()
    }

    pub(super) fn silence(&self, env: &mut Env) {
        let of_units = self.of_units.iter().flat_map(|it| &it.calendars);
        for calendar in of_units.chain(&self.of_whole) {
            appointments::cancel(env, calendar.alarm);
        }
        for &stream in &self.streams {
            env.unpin(stream);
        }
    }
}

impl Resource {
    /// Has it go down as `times` says, as well as by any that it was given before.
    ///
    /// Each unit follows them by itself, with its own draws and its own busy time, unless they are
    /// [`all_at_once`](DownTimes::all_at_once). A unit that is down is not granted, and its user
    /// fares as under [`take_down`](Self::take_down).
    ///
    /// Those that go on for ever keep [`Env::run`] going only while a process waits for them.
    #[track_caller]
    #[expect(clippy::return_self_not_must_use, reason = "returned for chaining")]
    pub fn with_down_times(self, env: &mut Env, times: DownTimes) -> Self {
        self.enrol(env).calendars.streams.extend(times.own_stream());
        self.list_users(env);
        if let Some(stream) = times.own_stream() {
            env.pin(stream);
        }
        if times.go_by_unit() {
            for unit in 0..self.roster(env).calendars.of_units.len() {
                self.add_calendar(env, Some(unit), times.clone());
            }
            self.roster_mut(env).calendars.for_units.push(times);
            self.equip_new_units(env);
        } else {
            self.add_calendar(env, None, times);
        }
        self
    }

    /// Gives their calendars to the units that are there for the first time.
    #[track_caller]
    pub(super) fn equip_new_units(self, env: &mut Env) {
        let (capacity, calendars) = (self.capacity(env), &self.roster(env).calendars);
        let (known, kinds) = (calendars.of_units.len(), calendars.for_units.len());
        if kinds == 0 {
            return;
        }
        if capacity > MOST_UNITS {
            let message = format!(
                "{} has {capacity} units, and at most {MOST_UNITS} can go down one by one; make \
                 its down times `.all_at_once()`",
                self.name(env)
            );
            return env.reject(ErrorKind::BadArgument, message);
        }
        self.tell_units_apart(env).grow(capacity);
        for unit in known..capacity {
            let roster = self.roster_mut(env);
            roster.calendars.of_units.push(OfUnit::default());
            roster.struck.reserve(unit + 1);
            for kind in 0..kinds {
                let times = self.roster(env).calendars.for_units[kind].clone();
                self.add_calendar(env, Some(unit), times);
            }
        }
    }

    #[track_caller]
    fn add_calendar(self, env: &mut Env, unit: Option<usize>, times: DownTimes) {
        let calendar = Calendar {
            is_by_busy_time: times.is_by_busy_time(),
            is_endless: times.is_endless(),
            origin: self.wear(env, unit).0,
            times: Some(times),
            next: None,
            is_down: false,
            alarm: None,
        };
        let calendars = self.roster_mut(env).calendars.of_mut(unit);
        let index = calendars.len();
        calendars.push(calendar);
        self.plan_window(env, Place { unit, index });
    }

    /// Whether it is shut for a reason that no calendar is going to end.
    pub(super) fn stays_shut(self, env: &Env) -> bool {
        let roster = self.roster(env);
        roster.downs > roster.calendars.under_way()
            || roster.calendars.of_whole.iter().any(Calendar::never_ends)
    }

    /// Whether one of a user's units is down for good.
    pub(super) fn stays_down(self, env: &Env, share: Share) -> bool {
        let is_lost = |unit| {
            self.roster(env)
                .calendars
                .of(Some(unit))
                .iter()
                .any(Calendar::never_ends)
        };
        self.stays_shut(env) || env[self.0].broken_of(share).any(is_lost)
    }

    /// How many of its first `units` are free and down for good.
    pub(super) fn lost_among(self, env: &Env, units: usize) -> usize {
        let is_free = |unit| {
            env[self.0]
                .numbers()
                .is_some_and(|it| it.holder(unit).is_none())
        };
        let lost = self.roster(env).calendars.lost.iter();
        lost.filter(|&&it| it < units && is_free(it)).count()
    }

    /// Whether a window may yet open on one of a user's units.
    pub(super) fn may_go_down(self, env: &Env, share: Share) -> bool {
        let units = (env[self.0].numbers().into_iter()).flat_map(|it| it.from(share.first_unit));
        let owners = units.map(Some).chain([None]);
        let mut calendars = owners.flat_map(|it| self.roster(env).calendars.of(it));
        calendars.any(|it| it.alarm.is_some())
    }

    fn calendar(self, env: &mut Env, place: Place) -> &mut Calendar {
        &mut self.roster_mut(env).calendars.of_mut(place.unit)[place.index]
    }

    /// The busy time of a unit or of the whole, and whether it is growing.
    fn wear(self, env: &Env, unit: Option<usize>) -> (f64, bool) {
        let (units, clocks) = (&env[self.0], env[self.0].clocks(env.now()));
        match unit.zip(units.numbers()) {
            Some((unit, numbers)) => (
                numbers.wear(unit, clocks.up),
                numbers.is_busy(unit) && !units.is_shut(),
            ),
            None => (clocks.busy, units.is_busy()),
        }
    }

    /// The time that a calendar goes by.
    fn reading(self, env: &Env, place: Place) -> f64 {
        let calendar = &self.roster(env).calendars.of(place.unit)[place.index];
        if calendar.is_by_busy_time {
            self.wear(env, place.unit).0 - calendar.origin
        } else {
            env.now()
        }
    }

    #[track_caller]
    fn plan_window(self, env: &mut Env, place: Place) {
        let clock = self.reading(env, place);
        let times = self.calendar(env, place).times.take();
        let mut times = times.expect("one window is drawn at a time");
        let next = times.advance(env, clock).unwrap_or_else(|why| {
            let message = format!("{} has bad down times: {why}", self.name(env));
            env.reject(ErrorKind::BadArgument, message);
            None
        });
        let calendar = self.calendar(env, place);
        (calendar.times, calendar.next) = (Some(times), next);
        if next.is_some_and(|(from, _)| from <= clock) {
            self.open_window(env, place);
        } else {
            self.await_window(env, place);
        }
    }

    /// Sets the alarm for the next window, or takes it off while the busy time stands still.
    fn await_window(self, env: &mut Env, place: Place) {
        let calendar = self.calendar(env, place);
        let Some((from, _)) = calendar.next else {
            return;
        };
        let (is_by_busy_time, pending) = (calendar.is_by_busy_time, calendar.alarm.take());
        appointments::cancel(env, pending);
        let time = match (is_by_busy_time, self.wear(env, place.unit).1) {
            (false, _) => from,
            (true, true) => env.now() + (from - self.reading(env, place)),
            (true, false) => return,
        };
        let open = move |env: &mut Env| self.open_window(env, place);
        self.set_calendar(env, place, "goes down", time, open);
    }

    fn set_calendar(
        self,
        env: &mut Env,
        place: Place,
        words: &'static str,
        time: f64,
        change: impl FnOnce(&mut Env) + Clone + Send + 'static,
    ) {
        let is_endless = self.calendar(env, place).is_endless;
        self.calendar(env, place).alarm = self.appoint(env, words, time, is_endless, change);
    }

    /// Comes after a unit, or the whole, has become busy or ceased to be.
    pub(super) fn follow_busy_time(self, env: &mut Env, unit: Option<usize>) {
        for index in 0..self.roster(env).calendars.of(unit).len() {
            let place = Place { unit, index };
            let calendar = self.calendar(env, place);
            let (is_by_busy_time, is_set) = (calendar.is_by_busy_time, calendar.alarm.is_some());
            // A window that is due now still opens, so that it falls alike wherever it stands among
            // the entries of its instant.
            let is_due = |env: &mut Env| {
                let alarm = self.calendar(env, place).alarm;
                alarm.is_some_and(|it| it.is_due(env))
            };
            if is_by_busy_time && is_set != self.wear(env, unit).1 && !is_due(env) {
                self.await_window(env, place);
            }
        }
    }

    /// The same for each unit of a hold, if it has any.
    #[inline]
    pub(super) fn follow_units(self, env: &mut Env, mut next: Option<usize>) {
        while let Some(unit) = next {
            self.follow_busy_time(env, next);
            next = env[self.0].numbers().and_then(|it| it.after(unit));
        }
    }

    fn open_window(self, env: &mut Env, place: Place) {
        let now = env.now();
        let calendar = self.calendar(env, place);
        let (from, to) = calendar.next.take().expect("it was planned");
        let end = if calendar.is_by_busy_time {
            now + (to - from)
        } else {
            to
        };
        calendar.is_down = true;
        let close = move |env: &mut Env| {
            let calendar = self.calendar(env, place);
            (calendar.is_down, calendar.alarm) = (false, None);
            self.come_up(env, place.unit);
            self.plan_window(env, place);
        };
        self.set_calendar(env, place, "ends a down time", end, close);
        let calendars = &mut self.roster_mut(env).calendars;
        let for_good = calendars.of(place.unit).iter().filter(|it| it.never_ends());
        if end.is_infinite() && for_good.count() == 1 {
            calendars.lost.extend(place.unit);
        }
        self.go_down(env, place.unit);
    }
}
