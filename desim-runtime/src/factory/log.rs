//! The job, operation and equipment logs, which go to the `Env`'s observers.

use std::sync::Arc;
use std::{fmt, io};

use super::equipment::State;
use super::floor::{Factory, Lot, Machine};
use super::time::Move;
use super::work::Portion;
use crate::Env;
use crate::observe::{Field, Happening, Observer};

/// One of the three logs. Each is named for its subjects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Log {
    /// The life of each job.
    Job,
    /// The comings and goings of each queue.
    Operation,
    /// What each piece of equipment does.
    Equipment,
}

macro_rules! actions {
    ($($action:ident $word:literal $meaning:literal,)*) => {
        /// What an [`Entry`] tells of. It prints in capitals, as in `MOVE_IN`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Action {
            $(#[doc = $meaning] $action,)*
        }

        impl Action {
            fn word(self) -> &'static str {
                match self {
                    $(Self::$action => $word,)*
                }
            }
        }
    };
}

actions! {
    QtPending "QT_PENDING" "Job: it has arrived before its move-in window.",
    Hold "HOLD" "Job: it has arrived after its move-in window or been denied, and stops for good.",
    Dispatched "DISPATCHED" "Job: it has arrived in time, and is pushed or queues.",
    MoveIn "MOVE_IN" "Job and equipment: the job takes a port.",
    Overrun "OVERRUN" "Job: its move-in window closed while it queued. It is processed all the same.",
    ProcessStart "PROCESS_START" "Job and equipment: a portion starts.",
    ProcessEnd "PROCESS_END" "Job and equipment: a portion ends.",
    MoveOut "MOVE_OUT" "Job and equipment: the job leaves its port.",
    QtHold "QT_HOLD" "Job: it has moved out after its window, and stops for good.",
    Dispatching "DISPATCHING" "Job: it sets off for its next step.",
    Done "DONE" "Job: no step remains.",
    ForcedOn "FORCED_ON" "Job: a drain has made it skip its step.",
    Denied "DENIED" "Equipment: a selector has refused a job. Job and operation: all equipment was refused.",
    Enqueued "ENQUEUED" "Operation: a job joins its queue.",
    Pushed "PUSHED" "Operation: a job is pushed on to equipment, or loaded directly.",
    Pulled "PULLED" "Operation: equipment pulls a job from its queue.",
    Pending "PENDING" "Operation: a job has arrived before its move-in window.",
    IdleStart "IDLE_START" "Equipment: the last job on board has left.",
    IdleEnd "IDLE_END" "Equipment: it was empty, and gets a job.",
    Full "FULL" "Equipment: its last port is taken.",
    WaitingForChannel "WAITING_FOR_CHANNEL" "Equipment: a job has moved in and found no channel.",
    NothingToPull "NOTHING_TO_PULL" "Equipment: it has a free port, and got no job.",
    Down "DOWN" "Equipment: it is down, and the reason is its state.",
    Up "UP" "Equipment: its last down time has ended.",
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.word())
    }
}

/// A line of a log. Observers get it as the item of an instant that is named for its action.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Entry {
    /// Whose log it is in.
    pub factory: Factory,
    /// When it happened.
    pub time: f64,
    /// Which log it is in.
    pub log: Log,
    /// What happened.
    pub action: Action,
    /// The job's name.
    pub job: Option<String>,
    /// The job's units, or the portion's.
    pub quantity: Option<u32>,
    /// The operation of the job's present step.
    pub operation: Option<Arc<str>>,
    /// The equipment's name.
    pub equipment: Option<Arc<str>>,
    /// A portion's channel, from 0.
    pub channel: Option<usize>,
    /// In the job log, the time in this step's queue so far.
    pub queued: Option<f64>,
    /// In the job log, the move time to this step.
    pub travelled: Option<f64>,
    /// In the job log, the time from this step's first portion until now or until its last.
    pub processed: Option<f64>,
    /// In the operation log, the jobs in the queue afterwards.
    pub queue_jobs: Option<usize>,
    /// In the operation log, their units.
    pub queue_units: Option<u64>,
    /// Why a job was refused, or equipment is down.
    pub reason: Option<String>,
}

impl Entry {
    fn new(env: &Env, factory: Factory, log: Log, action: Action) -> Self {
        Self {
            factory,
            time: env.now(),
            log,
            action,
            job: None,
            quantity: None,
            operation: None,
            equipment: None,
            channel: None,
            queued: None,
            travelled: None,
            processed: None,
            queue_jobs: None,
            queue_units: None,
            reason: None,
        }
    }

    /// The name of the job, the operation or the equipment whose log it is in.
    #[must_use]
    pub fn subject(&self) -> &str {
        let name = match self.log {
            Log::Job => self.job.as_deref(),
            Log::Operation => self.operation.as_deref(),
            Log::Equipment => self.equipment.as_deref(),
        };
        name.unwrap_or_default()
    }

    fn fields(&self) -> impl Iterator<Item = (&'static str, Field<'_>)> {
        let log = match self.log {
            Log::Job => "job",
            Log::Operation => "operation",
            Log::Equipment => "equipment",
        };
        let fields = [
            ("log", Some(log.into())),
            ("job", self.job.as_deref().map(Field::from)),
            ("quantity", self.quantity.map(Field::from)),
            ("operation", self.operation.as_deref().map(Field::from)),
            ("equipment", self.equipment.as_deref().map(Field::from)),
            ("channel", self.channel.map(Field::from)),
            ("queued", self.queued.map(Field::from)),
            ("travelled", self.travelled.map(Field::from)),
            ("processed", self.processed.map(Field::from)),
            ("queue_jobs", self.queue_jobs.map(Field::from)),
            ("queue_units", self.queue_units.map(Field::from)),
            ("reason", self.reason.as_deref().map(Field::from)),
        ];
        fields
            .into_iter()
            .filter_map(|(name, value)| Some((name, value?)))
    }

    fn send(&self, env: &Env) {
        env.report(|| {
            let mut happening = Happening::instant(self.action.word()).item(self);
            happening.fields.extend(self.fields());
            // A subject is a track in a timeline, and there is no end of jobs.
            if self.log == Log::Job {
                happening
            } else {
                happening.about(self.subject())
            }
        });
    }
}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.time, self.action)?;
        self.fields()
            .try_for_each(|(name, value)| write!(f, " {name}={value}"))
    }
}

/// An observer that keeps the logs in memory, to be listed.
///
/// ```
/// use desim_runtime::factory::{Action, Log, Logbook, Plant};
/// use desim_runtime::prelude::*;
///
/// # let plant = Plant::from_toml(r#"
/// #     equipment = [{ name = "saw" }]
/// #     operation = [{ name = "cut", equipment = ["saw"] }]
/// #     job = [{ name = "J1", steps = [{ operation = "cut", time = 5 }] }]"#)?;
/// let mut env = Env::new();
/// let logbook = env.observe(Logbook::default());
/// plant.build(&mut env)?;
/// env.run()?;
/// let logbook = logbook.get(&env);
/// let last = logbook.about(Log::Job, "J1").last().unwrap();
/// assert_eq!((last.time, last.action), (5.0, Action::Done));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Logbook(Vec<Entry>);

impl Logbook {
    /// The entries of all three logs, in the order in which they happened.
    #[must_use]
    pub fn entries(&self) -> &[Entry] {
        &self.0
    }

    /// One whole log.
    pub fn log(&self, log: Log) -> impl Iterator<Item = &Entry> {
        self.0.iter().filter(move |it| it.log == log)
    }

    /// The entries of one job, operation or piece of equipment.
    pub fn about(&self, log: Log, subject: &str) -> impl Iterator<Item = &Entry> {
        self.log(log).filter(move |it| it.subject() == subject)
    }
}

impl Observer for Logbook {
    fn observe(&mut self, _: &Env, happening: &Happening<'_>) -> io::Result<()> {
        self.0.extend(happening.item_as::<Entry>().cloned());
        Ok(())
    }
}

/// The item of a span on a machine's track. The spans are called `on board`, `portion` and `down`.
#[derive(Clone, Copy)]
pub(super) enum Span {
    OnBoard(Lot),
    Portion(Portion),
    Down(State),
}

impl Span {
    /// Tells it from the other open spans of its kind.
    pub(super) fn serial(self, machine: Machine) -> u64 {
        match self {
            Self::OnBoard(lot) => lot.serial,
            Self::Portion(portion) => portion.serial,
            Self::Down(_) => machine.index as u64,
        }
    }
}

impl Machine {
    fn entry(self, env: &Env, action: Action) -> Entry {
        let equipment = Some(self.tool(env).name.clone());
        Entry {
            equipment,
            ..Entry::new(env, self.factory, Log::Equipment, action)
        }
    }

    #[inline]
    pub(super) fn log(self, env: &Env, action: Action) {
        if env.is_observed() {
            self.entry(env, action).send(env);
        }
    }

    pub(super) fn log_state(self, env: &Env, old: State, new: State) {
        if !env.is_observed() {
            return;
        }
        if old.is_down() {
            self.report_span(env, Span::Down(old), false);
        }
        if new.is_down() {
            let reason = Some(new.to_string());
            Entry {
                reason,
                ..self.entry(env, Action::Down)
            }
            .send(env);
            self.report_span(env, Span::Down(new), true);
        }
    }

    fn report_span(self, env: &Env, span: Span, is_start: bool) {
        let (name, text) = match span {
            Span::OnBoard(lot) => ("on board", lot.name(env)),
            Span::Portion(portion) => ("portion", portion.lot.name(env)),
            Span::Down(state) => ("down", state.word()),
        };
        let (id, item) = (
            env[self.factory.0].layout.first_span + span.serial(self),
            (self, span),
        );
        env.report(|| {
            let edge = if is_start {
                Happening::begin
            } else {
                Happening::end
            };
            edge(name, id).about(self.name(env)).text(text).item(&item)
        });
    }
}

impl Lot {
    fn entry(self, env: &Env, log: Log, action: Action, machine: Option<Machine>) -> Entry {
        let (floor, state, now) = (&env[self.factory.0], self.get(env), env.now());
        let (progress, operation) = (&state.progress, state.stage().operation);
        let length =
            |from: Option<f64>, to: Option<f64>| from.map_or(0.0, |it| to.unwrap_or(now) - it);
        let (queue, of_job) = (
            (log == Log::Operation).then(|| &floor.queues[operation]),
            log == Log::Job,
        );
        Entry {
            job: Some(state.name.clone()),
            quantity: Some(state.quantity),
            operation: Some(floor.layout.operations[operation].name.clone()),
            equipment: machine.map(|it| it.tool(env).name.clone()),
            queued: of_job.then(|| length(progress.queued_at, progress.moved_in)),
            travelled: of_job.then_some(progress.travelled),
            processed: of_job.then(|| length(progress.started, progress.ended)),
            queue_jobs: queue.map(|it| it.arrivals.len()),
            queue_units: queue.map(|it| it.units),
            ..Entry::new(env, self.factory, log, action)
        }
    }

    #[inline]
    pub(super) fn log(self, env: &Env, log: Log, action: Action, machine: Option<Machine>) {
        if env.is_observed() {
            self.entry(env, log, action, machine).send(env);
        }
    }

    pub(super) fn log_move(self, env: &Env, machine: Machine, side: Move) {
        if env.is_observed() {
            let action = if side == Move::In {
                Action::MoveIn
            } else {
                Action::MoveOut
            };
            self.log(env, Log::Job, action, Some(machine));
            self.log(env, Log::Equipment, action, Some(machine));
            machine.report_span(env, Span::OnBoard(self), side == Move::In);
        }
    }

    pub(super) fn log_refusal(self, env: &Env, machine: Machine, reason: &str) {
        let entry = self.entry(env, Log::Equipment, Action::Denied, Some(machine));
        Entry {
            reason: Some(reason.to_owned()),
            ..entry
        }
        .send(env);
    }
}

impl Portion {
    pub(super) fn log(self, env: &Env, action: Action) {
        if env.is_observed() {
            for log in [Log::Job, Log::Equipment] {
                let entry = self.lot.entry(env, log, action, Some(self.machine));
                Entry {
                    quantity: Some(self.units),
                    channel: Some(self.channel),
                    ..entry
                }
                .send(env);
            }
            self.machine
                .report_span(env, Span::Portion(self), action == Action::ProcessStart);
        }
    }
}
