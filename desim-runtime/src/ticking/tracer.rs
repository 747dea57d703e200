//! An observer that adds up tasks.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::{fmt, io, iter};

use super::task::{MILESTONE, STEP, Task};
use crate::observe::{Happening, Kind, Observer};
use crate::{Env, Handle};

/// What is known of one [`Task`]. Its times are the `Env`'s.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TaskRecord {
    /// Its [number](Task::id).
    pub id: u64,
    /// The number of the task that it is part of.
    pub parent: Option<u64>,
    /// Such as `req_out`.
    pub kind: &'static str,
    /// What it was started with.
    pub description: String,
    /// The name of the component or process that started it, or else nothing.
    pub location: String,
    /// When it started.
    pub start: f64,
    /// When it ended, if it has.
    pub end: Option<f64>,
    /// The time and name of each step.
    pub steps: Vec<(f64, String)>,
    /// The time of each milestone, and what had been waited for.
    pub milestones: Vec<(f64, String)>,
}

#[derive(Clone)]
struct Open {
    record: TaskRecord,
    /// How many tasks started before it.
    serial: u64,
    is_wanted: bool,
}

/// An observer that measures the [`Task`]s that pass its filter. It knows only those that start
/// after [`Env::observe`], and its memory grows only with the unfinished ones.
///
/// A fork has no observers. To go on tracing there, attach a clone of the tracer.
///
/// ```
/// use desim_runtime::prelude::*;
/// use desim_runtime::ticking::{Task, Tracer};
///
/// let mut env = Env::new();
/// let reads = env.observe(Tracer::new(|task| task.kind == "read"));
/// let task = Task::new(&mut env, "read").start(&env, "a word");
/// env.run_until(500.0)?;
/// task.end(&env);
/// assert_eq!((reads.get(&env).count(), reads.get(&env).total_time()), (1, 500.0));
/// # Ok::<(), SimError>(())
/// ```
#[derive(Clone)]
pub struct Tracer {
    filter: Arc<dyn Fn(&TaskRecord) -> bool + Send + Sync>,
    /// It has the unwanted too, since they may be ancestors.
    open: HashMap<u64, Open>,
    started: u64,
    count: u64,
    total_time: f64,
    in_progress: u64,
    /// As of `now`, which is when it last heard of a task.
    busy_time: f64,
    now: f64,
    steps: BTreeMap<String, u64>,
    records: Option<Vec<TaskRecord>>,
}

impl Tracer {
    /// A tracer of the tasks that `filter` accepts when they start.
    pub fn new(filter: impl Fn(&TaskRecord) -> bool + Send + Sync + 'static) -> Self {
        Self {
            filter: Arc::new(filter),
            open: HashMap::new(),
            started: 0,
            count: 0,
            total_time: 0.0,
            in_progress: 0,
            busy_time: 0.0,
            now: 0.0,
            steps: BTreeMap::new(),
            records: None,
        }
    }

    /// Makes it keep the [record](Self::records) of every task that ends.
    #[must_use]
    pub fn with_records(mut self) -> Self {
        self.records.get_or_insert_default();
        self
    }

    /// How many have ended.
    #[must_use]
    pub fn count(&self) -> u64 {
        self.count
    }

    /// The sum of their durations.
    #[must_use]
    pub fn total_time(&self) -> f64 {
        self.total_time
    }

    /// Their mean duration, if any has ended.
    #[must_use]
    pub fn mean_time(&self) -> Option<f64> {
        (self.count > 0).then(|| self.total_time / self.count as f64)
    }

    /// For how long at least one has been in progress until now, finished or not.
    #[must_use]
    pub fn busy_time(&self, env: &Env) -> f64 {
        if self.in_progress == 0 {
            return self.busy_time;
        }
        self.busy_time + (env.now() - self.now)
    }

    /// How often each step has been taken.
    #[must_use]
    pub fn steps(&self) -> &BTreeMap<String, u64> {
        &self.steps
    }

    /// Those that have ended, in that order, if it was made [`with_records`](Self::with_records).
    #[must_use]
    pub fn records(&self) -> Option<&[TaskRecord]> {
        self.records.as_deref()
    }

    /// Each that has not ended, oldest first, followed by its parent, that one's parent and so on
    /// as far as they are unfinished too. The ancestors need not pass the filter.
    #[must_use]
    pub fn unfinished(&self) -> Vec<Vec<&TaskRecord>> {
        let mut wanted: Vec<_> = self.open.values().filter(|it| it.is_wanted).collect();
        wanted.sort_by_key(|it| it.serial);
        let lineage = |task| {
            let parent = |child: &&Open| self.open.get(&child.record.parent?);
            // Tasks can be made each other's parents by mistake.
            let line = iter::successors(Some(task), parent).take(self.open.len());
            line.map(|it| &it.record).collect()
        };
        wanted.into_iter().map(lineage).collect()
    }

    fn start(&mut self, record: TaskRecord) -> io::Result<()> {
        if let Some(Open { record: old, .. }) = self.open.get(&record.id) {
            let starter = match &*old.location {
                "" => "was",
                location => location,
            };
            return Err(io::Error::other(format!(
                "the `{}` task that {starter} started at time {} was started again before it ended",
                old.kind, old.start
            )));
        }
        let (serial, is_wanted) = (self.started, (self.filter)(&record));
        self.started += 1;
        self.in_progress += u64::from(is_wanted);
        let open = Open {
            record,
            serial,
            is_wanted,
        };
        self.open.insert(open.record.id, open);
        Ok(())
    }

    fn end(&mut self, id: u64) {
        if let Some(Open { mut record, .. }) = self.open.remove(&id).filter(|it| it.is_wanted) {
            record.end = Some(self.now);
            self.in_progress -= 1;
            self.count += 1;
            self.total_time += self.now - record.start;
            if let Some(records) = &mut self.records {
                records.push(record);
            }
        }
    }

    fn tag(&mut self, id: u64, position: &str, text: &str) {
        let Some(open) = self.open.get_mut(&id) else {
            return;
        };
        if position == MILESTONE {
            return open.record.milestones.push((self.now, text.to_owned()));
        }
        open.record.steps.push((self.now, text.to_owned()));
        if open.is_wanted {
            *self.steps.entry(text.to_owned()).or_default() += 1;
        }
    }
}

impl Observer for Tracer {
    fn observe(&mut self, env: &Env, happening: &Happening<'_>) -> io::Result<()> {
        let Some(id) = happening.item_as::<Task>().map(|task| task.id()) else {
            return Ok(());
        };
        (self.busy_time, self.now) = (self.busy_time(env), env.now());
        match happening.kind {
            Kind::SpanBegin(kind) => {
                let component = happening.subject.as_ref().map(|it| it.name(env).into());
                let location = component.or_else(|| happening.process.map(|it| it.name(env)));
                self.start(TaskRecord {
                    id,
                    parent: happening.parent,
                    kind,
                    description: happening.text.to_string(),
                    location: location.unwrap_or_default(),
                    start: self.now,
                    end: None,
                    steps: Vec::new(),
                    milestones: Vec::new(),
                })?;
            }
            Kind::SpanEnd(_) => self.end(id),
            Kind::Instant(position @ (STEP | MILESTONE)) => self.tag(id, position, &happening.text),
            _ => {}
        }
        Ok(())
    }
}

impl fmt::Debug for Tracer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tracer")
            .field("count", &self.count)
            .field("total_time", &self.total_time)
            .field("in_progress", &self.in_progress)
            .finish_non_exhaustive()
    }
}
