//! What `stop_when_empty` does about a plant that will never be empty.
//!
//! Jobs that are stuck leave nothing on the schedule, so a run with nothing else ends by itself.
//! If only down times are left and no work waits for their end, nothing can free the jobs, and the
//! run is stopped. Otherwise no test can tell, since any process may yet enable a machine and any
//! calendar may yet leave a gap. So a standstill that outlasts every plausible cause is an error.

use super::floor::{Batch, Factory, Machine};
use super::origin::Quoted;
use crate::{Class, Env, ErrorKind, process, yield_};

/// A standstill is an error after this many instants, and then this many renewals of the whole
/// schedule. The first is more than a model spends on polling, and the second lets long waits end.
const MOST_INSTANTS: u64 = 1_000_000;
const MOST_RENEWALS: u32 = 100;

/// An `Env` has one for all its plants, since two would keep each other going.
#[derive(Clone, Default)]
pub(super) struct Watch {
    pub(super) factories: Vec<Factory>,
    /// How many starts and ends of down times are on the schedule.
    pub(super) changes_due: usize,
    is_on: bool,
}

/// How long it is since a plant's jobs last moved.
#[derive(Clone, Copy, Default)]
pub(super) struct Standstill {
    /// The count of moves at which it began.
    moves: u64,
    since: f64,
    instants: u64,
    renewals: u32,
    /// When all that was scheduled at the last renewal is over.
    renewed_by: Option<f64>,
}

impl Factory {
    /// Whether it is to stop when empty, and all its jobs wait with no work going on.
    fn is_still(self, env: &Env) -> bool {
        let floor = &env[self.0];
        floor.processing == 0
            && floor.feeders == 0
            && floor.lots_waiting > 0
            && floor.lots_waiting == floor.lots_by_name.len()
            && floor.layout.stop_when_empty.is_some()
            && floor.layout.end == f64::INFINITY
    }

    pub(super) fn watch_if_still(self, env: &mut Env) {
        if self.is_still(env) && !std::mem::replace(&mut Watch::of(env).is_on, true) {
            env.process(watch());
        }
    }

    fn count_if_still(self, env: &mut Env) {
        if !self.is_still(env) {
            return;
        }
        let (floor, now) = (&env[self.0], env.now());
        let moves = floor.released + floor.joinings + floor.portions + floor.done + floor.held;
        let mut standstill = floor.standstill;
        if standstill.moves != moves {
            standstill = Standstill::default();
            (standstill.moves, standstill.since) = (moves, now);
        }
        standstill.instants += 1;
        if standstill.instants > MOST_INSTANTS && standstill.renewed_by.is_none_or(|it| it <= now) {
            standstill.renewed_by = env.scheduled().last().map(|it| it.time);
            standstill.renewals += 1;
        }
        env[self.0].standstill = standstill;
        if standstill.renewals > MOST_RENEWALS {
            env.raise(ErrorKind::Misuse, self.explain_standstill(env));
        }
    }

    fn explain_standstill(self, env: &Env) -> String {
        let (lots, since) = (self.lots(env), env[self.0].standstill.since);
        let [job, operation] = [lots[0].name(env), lots[0].operation(env)].map(Quoted);
        let cause = match self.machines(env).find(|it| it.has_work_ahead(env)) {
            Some(it) => format!(
                "the down times of {} leave it no time",
                Quoted(it.name(env))
            ),
            None => "other processes keep the run going".to_owned(),
        };
        format!(
            "the plant is to stop when it is empty, but no job has moved since time {since}, and \
             {cause}; of its {} in progress, the oldest is {job}, at {operation}; if that is \
             intended, give the plant `stop_at`",
            lots.len()
        )
    }
}

impl Machine {
    /// Whether it is processing, or will go on with a job when its calendars bring it up.
    fn has_work_ahead(self, env: &Env) -> bool {
        let (tool, state) = (self.tool(env), self.get(env));
        if !state.state.is_down() {
            return !state.portions.is_empty();
        }
        let may_start = match state.batch {
            Batch::Collecting(_) => state.waiting.len() == tool.channels.len(),
            _ => !state.waiting.is_empty() || !state.portions.is_empty(),
        };
        let may_load = state.is_enabled && state.on_board < tool.ports;
        state.passing_downs == state.downs.iter().sum::<u32>()
            && (may_start || may_load && self.first_in_line(env).is_some())
    }
}

impl Watch {
    pub(super) fn of(env: &mut Env) -> &mut Self {
        env.singleton_mut()
    }
}

fn factories(env: &Env) -> &[Factory] {
    env.singleton::<Watch>().map_or(&[], |it| &it.factories)
}

fn is_any_work_ahead(env: &Env) -> bool {
    let mut machines = factories(env).iter().flat_map(|it| it.machines(env));
    machines.any(|it| it.has_work_ahead(env))
}

/// Looks at the end of each instant that something else is due in, so it never moves the clock.
#[process]
fn watch(env: &mut Env) {
    let (mut next, mut rest) = (Some(env.now()), 0_usize);
    while let Some(time) = next {
        yield_!(env.timer_at(time, Class::Late));
        if !factories(env).iter().any(|it| it.is_still(env)) {
            break;
        }
        next = env.peek().filter(|_| !env.is_dry());
        if next.is_none_or(|it| it == time) {
            continue;
        }
        for index in 0..factories(env).len() {
            factories(env)[index].count_if_still(env);
        }
        let changes_due = Watch::of(env).changes_due;
        // Listing the schedule is slow, so it rests for as many instants as the list was long.
        if rest > 0 {
            rest -= 1;
        } else if changes_due > 0 && !is_any_work_ahead(env) {
            let listed = env.scheduled().len();
            if listed == changes_due {
                env.stop();
            } else {
                rest = listed;
            }
        }
    }
    Watch::of(env).is_on = false;
}
