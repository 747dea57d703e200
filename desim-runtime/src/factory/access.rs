//! What a model can ask of a running factory and its machines, and do to them.

use chrono::TimeDelta;

use super::equipment::State;
use super::floor::{Factory, Lot, Machine};
use super::job::Job;
use super::layout::{Numbers, Order};
use super::life::Release;
use super::log::Action;
use super::origin::{Quoted, require};
use super::outcome::{Counts, Outcome};
use super::time::Move;
use crate::extend::Line;
use crate::{Env, ErrorKind, InputError};

/// The number of a part. An unknown name is the caller's mistake.
#[track_caller]
fn number_of(env: &Env, numbers: &Numbers, noun: &str, name: &str) -> usize {
    let Some(&number) = numbers.get(name) else {
        env.raise(
            ErrorKind::BadArgument,
            format!("the plant has no {noun} {}", Quoted(name)),
        );
    };
    number
}

impl Factory {
    /// Lets a job enter the plant now. Before the run, it is placed after the plant's own.
    ///
    /// # Errors
    /// A job that the plant would have refused, one with a later release time, or one with the
    /// name of a job in progress.
    pub fn release(self, env: &mut Env, job: &Job) -> Result<Lot, InputError> {
        let order = self.checked(env, job)?;
        let lot = self.admit(env, &order, Release::ByModel);
        lot.start(env);
        Ok(lot)
    }

    fn checked(self, env: &Env, job: &Job) -> Result<Order, InputError> {
        let (order, name) = (env[self.0].layout.order(job)?, &job.name);
        require!(
            name,
            self.lot(env, name).is_none(),
            "a job called {name} is in progress already"
        );
        require!(
            name,
            order.release <= env.now(),
            "the job {name} has a later release time; wait until then, or add it to the plant"
        );
        Ok(order)
    }

    /// The equipment of this name. An unknown name is an error.
    #[must_use]
    #[track_caller]
    pub fn machine(self, env: &Env, name: &str) -> Machine {
        self.machine_at(number_of(
            env,
            &env[self.0].layout.tool_numbers,
            "equipment",
            name,
        ))
    }

    /// All its equipment, in the order of the description.
    pub fn machines(self, env: &Env) -> impl Iterator<Item = Machine> + use<> {
        (0..env[self.0].machines.len()).map(move |it| self.machine_at(it))
    }

    /// The job of this name, if it is in progress.
    #[must_use]
    pub fn lot(self, env: &Env, name: &str) -> Option<Lot> {
        env[self.0].lots_by_name.get(name).copied()
    }

    /// The jobs in progress, in order of release.
    #[must_use]
    pub fn lots(self, env: &Env) -> Vec<Lot> {
        let mut lots: Vec<_> = env[self.0].lots_by_name.values().copied().collect();
        lots.sort_unstable_by_key(|it| it.serial);
        lots
    }

    /// The jobs in an operation's queue, in the order in which they joined it.
    #[track_caller]
    pub fn queue<'a>(self, env: &'a Env, operation: &str) -> impl Iterator<Item = Lot> + use<'a> {
        let slots = self.arrivals(env, operation).iter();
        slots.map(move |&it| self.lot_at(env, it))
    }

    /// How many jobs are in an operation's queue.
    #[must_use]
    #[track_caller]
    pub fn queue_len(self, env: &Env, operation: &str) -> usize {
        self.arrivals(env, operation).len()
    }

    #[track_caller]
    fn arrivals<'a>(self, env: &'a Env, operation: &str) -> &'a Line<u32> {
        let floor = &env[self.0];
        let index = number_of(env, &floor.layout.operation_numbers, "operation", operation);
        &floor.queues[index].arrivals
    }

    /// How many jobs it has had, and what has become of them.
    #[must_use]
    pub fn counts(self, env: &Env) -> Counts {
        let floor = &env[self.0];
        Counts {
            released: floor.released,
            done: floor.done,
            held: floor.held,
            in_progress: floor.lots_by_name.len() as u64,
        }
    }

    /// The jobs that are done or held, in the order in which they ended. It is an error unless the
    /// plant [keeps them](super::Plant::keep_outcomes).
    #[must_use]
    #[track_caller]
    pub fn outcomes(self, env: &Env) -> &[Outcome] {
        if !env[self.0].layout.keeps_outcomes {
            env.raise(
                ErrorKind::Misuse,
                "this plant keeps no outcomes; add `.keep_outcomes()` to it",
            );
        }
        &env[self.0].outcomes
    }

    /// A time as a date to the nearest second, such as `2025-03-01 06:00:00`, if the plant has
    /// [dates](super::Plant::dates) and they reach that far.
    #[must_use]
    pub fn date(self, env: &Env, time: f64) -> Option<String> {
        let (start, unit) = env[self.0].layout.dates?;
        let seconds = Some((time * unit).round()).filter(|it| it.is_finite())?;
        #[expect(
            clippy::cast_possible_truncation,
            reason = "the calendar ends long before an `i64`"
        )]
        let passed = TimeDelta::try_seconds(seconds as i64)?;
        Some(start.checked_add_signed(passed)?.to_string())
    }
}

impl Machine {
    /// The factory that it is in.
    #[must_use]
    pub fn factory(self) -> Factory {
        self.factory
    }

    /// Its name.
    #[must_use]
    pub fn name(self, env: &Env) -> &str {
        &self.tool(env).name
    }

    /// Its state now.
    #[must_use]
    pub fn state(self, env: &Env) -> State {
        self.get(env).state
    }

    /// Its time in a state since the statistics were last reset.
    #[must_use]
    pub fn time_in(self, env: &Env, state: State) -> f64 {
        env[self.factory.0].measures.machines[self.index]
            .0
            .time_in(env, state.word())
    }

    /// How many jobs are on its ports.
    #[must_use]
    pub fn on_board(self, env: &Env) -> usize {
        self.get(env).on_board
    }

    /// Since when it has had no job on board, if it has none.
    #[must_use]
    pub fn idle_since(self, env: &Env) -> Option<f64> {
        let state = self.get(env);
        (state.on_board == 0).then_some(state.empty_since)
    }

    /// Whether it accepts new jobs when it is up.
    #[must_use]
    pub fn is_enabled(self, env: &Env) -> bool {
        self.get(env).is_enabled
    }

    /// Disabled equipment finishes the jobs on board, and takes no more. Enabling it makes it pull.
    pub fn set_enabled(self, env: &mut Env, is_enabled: bool) {
        self.get_mut(env).is_enabled = is_enabled;
        self.attend_soon(env);
    }

    /// Has it ask its selectors again, later in this instant, after they have turned work down.
    pub fn pull(self, env: &mut Env) {
        self.attend_soon(env);
    }

    /// Releases a job straight on to this equipment, past the queue and the selectors.
    ///
    /// # Errors
    /// As [`Factory::release`]. Also if the job's step is not for this equipment or not open now,
    /// if there is no port for it, or if a policy calls this. The job is then not released.
    pub fn load(self, env: &mut Env, job: &Job) -> Result<Lot, InputError> {
        let (order, floor) = (self.factory.checked(env, job)?, &env[self.factory.0]);
        let (name, stage) = (&job.name, &order.route[order.entry]);
        let refusal = format!("cannot load {name} on {}", Quoted(self.name(env)));
        let window = &stage.step.windows[Move::In as usize];
        require!(
            name,
            !floor.is_in_policy,
            "{refusal} from inside a policy; release it instead"
        );
        require!(
            name,
            floor.layout.link(self.index, stage).is_some(),
            "{refusal}: its step {} is for other equipment",
            Quoted(stage.step.name())
        );
        require!(
            name,
            (window.from..=window.to).contains(&env.now()),
            "{refusal}: its move-in window is not open"
        );
        require!(
            name,
            self.can_load(env, name),
            "{refusal}, which is full, reserved, disabled, down or running a batch"
        );
        let lot = self.factory.admit(env, &order, Release::ByModel);
        lot.arrive(env);
        lot.start(env);
        self.move_in(env, lot, Action::Pushed);
        Ok(lot)
    }
}
