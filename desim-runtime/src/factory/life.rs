//! The life of a job, from its release to its end.

use std::fmt::{self, Write};
use std::mem::take;

use super::draw::{Purpose, key_of};
use super::floor::{Factory, Lot, LotState, Progress, Status};
use super::layout::Order;
use super::limits::MOST_AT_ONCE;
use super::log::{Action, Log};
use super::outcome::{Fate, Outcome, StepOutcome};
use super::time::{Move, Window};
use crate::extend::{Armed, Wait, Waiter, output_if_ready};
use crate::{Class, Env, ErrorKind, Handle, Yield, process, until, yield_, yield_from_};

/// Where a job has come from.
#[derive(Clone, Copy)]
pub(super) enum Release {
    Listed,
    /// With this number.
    FromSource(u64),
    ByModel,
}

#[process]
fn job(env: &mut Env, lot: Lot) {
    let mut arrival = env.now();
    while lot.get(env).fate.is_none() {
        if matches!(lot.get(env).status, Status::Travelling | Status::Pending)
            && !lot.get(env).progress.is_over
        {
            // Late, so that the departures of this instant have freed their ports.
            yield_!(env.timer_at(arrival.max(env.now()), Class::Late));
            if lot.arrive(env) {
                lot.push(env);
            } else if lot.get(env).fate.is_none() {
                yield_from_!(await_window(lot, Move::In));
            }
            continue;
        }
        if !lot.get(env).progress.is_over {
            yield_!(StepOver(lot));
        }
        if let Status::OnBoard(machine) = lot.get(env).status {
            if lot.opens(env, Move::Out) > env.now() {
                // Its batch may be over, with other ports free.
                if machine.tool(env).is_batch() {
                    machine.fill(env);
                }
                yield_from_!(await_window(lot, Move::Out));
            }
            machine.move_out(env, lot);
        }
        arrival = env.now() + lot.move_on(env);
    }
    lot.end(env);
}

/// It is interrupted if the window is reset.
#[process]
fn await_window(env: &mut Env, lot: Lot, side: Move) {
    while lot.opens(env, side) > env.now() {
        lot.get_mut(env).sleeper = env.active_process();
        let _ = yield_!(until(lot.opens(env, side)).interruptible());
        lot.get_mut(env).sleeper = None;
    }
}

/// The wait for a job to be processed or forced on.
#[derive(Clone, Debug)]
struct StepOver(Lot);

impl Wait for StepOver {
    type Armed = Self;

    fn arm(self, env: &mut Env, waiter: Waiter) -> Self {
        self.0.get_mut(env).waiter = Some(waiter);
        env[self.0.factory.0].lots_waiting += 1;
        self.0.factory.watch_if_still(env);
        self
    }
}

impl Armed for StepOver {
    type Output = ();
    type Partial = Option<()>;

    fn output(self, _: &mut Env, _: Waiter) {}

    fn partial(self, env: &mut Env, waiter: Waiter) -> Option<()> {
        output_if_ready(self, env, waiter)
    }

    fn withdraw(self, env: &mut Env, _: Waiter) {
        self.0.take_waiter(env);
    }

    fn describe(&self, env: &Env, _: Waiter, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let operation = self.0.operation(env);
        match self.0.get(env).status {
            Status::OnBoard(machine) => write!(f, "{operation} on {}", machine.name(env)),
            _ => write!(f, "a port for {operation}"),
        }
    }
}

impl Factory {
    /// Makes a lot. It does nothing until it is [started](Lot::start).
    #[track_caller]
    pub(super) fn admit(self, env: &mut Env, order: &Order, how: Release) -> Lot {
        let (now, floor) = (env.now(), &mut env[self.0]);
        let mut name = floor.spare_names.pop().unwrap_or_default();
        name.clear();
        // Room for any number, so that a longer one allocates nothing.
        name.reserve(order.name.len() + 21);
        name.push_str(&order.name);
        let salt = match how {
            Release::Listed => 0,
            Release::FromSource(number) => {
                write!(name, "#{number}").expect("a string takes any text");
                0
            }
            // The model may use a name again, and that job must not repeat the first one's times.
            Release::ByModel => {
                floor.unplanned += 1;
                floor.unplanned
            }
        };
        if floor.lots_by_name.contains_key(&name) {
            env.raise(
                ErrorKind::BadArgument,
                format!("a job called `{name}` is in progress already"),
            );
        }
        if floor.lots_by_name.len() == MOST_AT_ONCE {
            let message = format!(
                "with `{name}`, more than {MOST_AT_ONCE} jobs are in progress; they are released \
                 far faster than they are done"
            );
            env.raise(ErrorKind::BadArgument, message);
        }
        let slot = floor.free_slots.pop().unwrap_or_else(|| {
            floor.lots.push(LotState::default());
            floor.free_slots.reserve(floor.lots.len());
            floor.spare_names.reserve(floor.lots.len());
            floor.lots.len() - 1
        });
        floor.released += 1;
        let lot = Lot {
            factory: self,
            slot,
            serial: floor.released,
        };
        let state = &mut floor.lots[slot];
        state.name.clear();
        state.name.reserve(name.capacity());
        state.name.push_str(&name);
        state.route = order.route.clone();
        (state.serial, state.key, state.step) = (lot.serial, key_of(&name, salt), order.entry);
        (state.quantity, state.priority) = (order.quantity, order.priority);
        (state.released, state.due, state.data) = (now, order.due, order.data.clone());
        (state.status, state.progress) = (Status::Travelling, Progress::default());
        floor.lots_by_name.insert(name, lot);
        let (released, wip) = (floor.measures.released, floor.measures.wip);
        released.increment(env);
        wip.add(env, 1.0);
        lot
    }
}

impl Lot {
    /// Starts its process, or has the factory do so when it opens.
    pub(super) fn start(self, env: &mut Env) {
        if let Some(placed) = &mut env[self.factory.0].placed {
            return placed.push(self);
        }
        let process = env.process(job(self));
        // A name of its own takes memory, and only observers would show it.
        if env.is_observed() {
            let name = self.name(env).to_owned();
            process.named(env, &name);
        }
    }

    fn opens(self, env: &Env, side: Move) -> f64 {
        self.get(env).window(side).from
    }

    /// Says whether it is in time. If not, it is pending or held.
    pub(super) fn arrive(self, env: &mut Env) -> bool {
        let (now, state) = (env.now(), self.get_mut(env));
        let window = state.window(Move::In);
        state.progress.arrived.get_or_insert(now);
        let was_pending = state.status == Status::Pending;
        if now < window.from {
            state.status = Status::Pending;
            if !was_pending {
                self.log(env, Log::Job, Action::QtPending, None);
                self.log(env, Log::Operation, Action::Pending, None);
            }
        } else if now > window.to {
            self.hold(env, Fate::LateIn);
        }
        (window.from..=window.to).contains(&now)
    }

    pub(super) fn hold(self, env: &mut Env, fate: Fate) {
        let machine = self.get(env).progress.machine;
        let action = if fate == Fate::LateOut {
            Action::QtHold
        } else {
            Action::Hold
        };
        self.log(
            env,
            Log::Job,
            action,
            machine.map(|it| self.factory.machine_at(it)),
        );
        self.get_mut(env).fate = Some(fate);
    }

    /// Lets its process go on from the present step.
    pub(super) fn finish_step(self, env: &mut Env) {
        self.get_mut(env).progress.is_over = true;
        if let Some(waiter) = self.take_waiter(env) {
            env.wake(waiter);
        }
    }

    fn take_waiter(self, env: &mut Env) -> Option<Waiter> {
        let waiter = self.get_mut(env).waiter.take()?;
        env[self.factory.0].lots_waiting -= 1;
        Some(waiter)
    }

    /// Starts the queue limits and minimum waits that count from this step.
    pub(super) fn open_gaps(self, env: &mut Env) {
        let (now, state) = (env.now(), self.get_mut(env));
        let route = state.route.clone();
        for (target, gap) in &route[state.step].step.gaps {
            if let Some(step) = route.find(target, state.step + 1) {
                state.window_mut(step, Move::In).narrow(Window {
                    from: now + gap.from,
                    to: now + gap.to,
                });
            }
        }
    }

    /// Leaves a step that is over, and gives the time to the next one, if there is one.
    fn move_on(self, env: &mut Env) -> f64 {
        if self.get(env).fate.is_some() {
            return 0.0;
        }
        let (factory, layout) = (self.factory, self.factory.layout(env));
        if let Some(rerouting) = &layout.policies.rerouting {
            factory.consult(env, |env| rerouting.0(env, self));
        }
        let state = self.get(env);
        let Some(next) = state.route.get(state.step + 1) else {
            self.log(env, Log::Job, Action::Done, None);
            self.get_mut(env).fate = Some(Fate::Done);
            return 0.0;
        };
        let (from, to) = (state.stage().operation, next.operation);
        self.record_step(env);
        let state = self.get_mut(env);
        (state.step, state.progress) = (state.step + 1, Progress::default());
        let time = if let Some(policy) = &layout.policies.move_time {
            let [from, to] = [from, to].map(|it| &*layout.operations[it].name);
            let time = factory.consult(env, |env| policy.0(env, from, to));
            if !(time >= 0.0 && time.is_finite()) {
                env.raise(
                    ErrorKind::BadTime,
                    format!("the move time from `{from}` to `{to}` is {time}"),
                );
            }
            time
        } else {
            let time = layout.moves.get(&(from, to)).or(layout.move_time.as_ref());
            time.map_or(0.0, |it| self.draw(env, it, Purpose::Travel))
        };
        self.get_mut(env).progress.travelled = time;
        self.log(env, Log::Job, Action::Dispatching, None);
        time
    }

    fn record_step(self, env: &mut Env) {
        let floor = &mut env[self.factory.0];
        let (layout, state) = (&floor.layout, &mut floor.lots[self.slot]);
        if layout.keeps_outcomes {
            let progress = &state.progress;
            state.history.push(StepOutcome {
                operation: layout.operations[state.stage().operation].name.clone(),
                equipment: progress.machine.map(|it| layout.tools[it].name.clone()),
                arrived: progress.arrived.expect("a step begins with an arrival"),
                moved_in: progress.moved_in,
                started: progress.started,
                ended: progress.ended,
                moved_out: progress.moved_out,
                overrun: progress.overrun,
            });
        }
    }

    /// Counts it as done or held, and frees its slot and its reservations.
    fn end(self, env: &mut Env) {
        self.record_step(env);
        let (factory, now) = (self.factory, env.now());
        let floor = &mut env[factory.0];
        let (measures, state) = (floor.measures.clone(), &mut floor.lots[self.slot]);
        let fate = state.fate.take().expect("it has ended");
        let (name, _) = floor
            .lots_by_name
            .remove_entry(&state.name)
            .expect("it was in progress");
        let (released, due, steps) = (state.released, state.due, take(&mut state.history));
        (state.serial, state.data) = (0, None);
        state.changed_windows.clear();
        floor.free_slots.push(self.slot);
        if floor.layout.keeps_outcomes {
            floor.outcomes.push(Outcome {
                job: name.clone(),
                number: self.serial,
                fate,
                released,
                ended: now,
                steps,
            });
        }
        if fate == Fate::Done {
            floor.done += 1;
            env[measures.makespan] = Some(now - floor.start);
            measures.done.increment(env);
            measures.flow_time.record(env, now - released);
            if due.is_finite() {
                measures.tardiness.record(env, (now - due).max(0.0));
            }
        } else {
            floor.held += 1;
            measures.held.increment(env);
        }
        measures.wip.add(env, -1.0);
        factory.cancel_reservations(env, &name);
        env[factory.0].spare_names.push(name);
        factory.check_if_empty(env);
    }
}
