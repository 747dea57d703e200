//! Choosing what a log shows.

use std::collections::HashSet;
use std::ops::{Bound, RangeBounds};

use crate::observe::{Happening, Kind, Subject};
use crate::{Env, Handle, ProcessId};

/// What a log shows. It starts with everything, and each sort of condition narrows it. Several
/// conditions of one sort are alternatives. The error that ends a run is always shown.
///
/// ```
/// use desim_runtime::prelude::*;
///
/// let filter = Filter::new().during(60.0..90.0).subject("tellers").kind("grant").kind("release");
/// let mut env = Env::new();
/// env.observe(EventLog::to(std::io::stdout()).filter(filter));
/// ```
#[derive(Clone, Debug)]
#[must_use = "a filter does nothing until it is given to a log"]
pub struct Filter {
    window: (Bound<f64>, Bound<f64>),
    processes: Vec<Subject<'static>>,
    subjects: Vec<Subject<'static>>,
    kinds: Vec<String>,
    /// The open spans that have passed. Their ends pass too, whoever reports them and where.
    spans: HashSet<(&'static str, Option<u64>)>,
}

impl Default for Filter {
    fn default() -> Self {
        Self::new()
    }
}

impl Filter {
    /// A filter that everything passes.
    pub fn new() -> Self {
        Self {
            window: (Bound::Unbounded, Bound::Unbounded),
            processes: Vec::new(),
            subjects: Vec::new(),
            kinds: Vec::new(),
            spans: HashSet::new(),
        }
    }

    /// Keeps one range of simulated time, such as `60.0..90.0` or `60.0..`, in place of any other.
    pub fn during(mut self, times: impl RangeBounds<f64>) -> Self {
        self.window = (times.start_bound().cloned(), times.end_bound().cloned());
        self
    }

    /// Keeps what concerns a process or is done by it. Give its handle, its name, such as
    /// `customer#3`, or the name of its family or function, such as `customer`.
    pub fn process<'a>(mut self, process: impl Into<Subject<'a>>) -> Self {
        self.processes.push(owned(process.into()));
        self
    }

    /// Keeps what happens at a resource, a store or another subject. Give its handle or its name.
    /// `nurse` also stands for `nurse[2]`, and `Cache` for `Cache.Top`.
    pub fn subject<'a>(mut self, subject: impl Into<Subject<'a>>) -> Self {
        self.subjects.push(owned(subject.into()));
        self
    }

    /// Keeps a kind of happening. Give its [word](Kind::word), such as `grant`, or the name of an
    /// instant, a span or a counter.
    pub fn kind(mut self, kind: &str) -> Self {
        self.kinds.push(kind.to_owned());
        self
    }

    pub(super) fn admits(&mut self, env: &Env, happening: &Happening<'_>) -> bool {
        let is_chosen = self.admits_at_any_time(env, happening);
        is_chosen && self.window.contains(&env.now()) || happening.kind == Kind::Error
    }

    pub(super) fn window(&self) -> (Bound<f64>, Bound<f64>) {
        self.window
    }

    pub(super) fn admits_at_any_time(&mut self, env: &Env, happening: &Happening<'_>) -> bool {
        let kind = happening.kind;
        let is_named = |it: &String| it == kind.word() || Some(it.as_str()) == kind.name();
        self.admits_parties(env, happening)
            && (self.kinds.is_empty() || self.kinds.iter().any(is_named))
    }

    fn admits_parties(&mut self, env: &Env, happening: &Happening<'_>) -> bool {
        if self.processes.is_empty() && self.subjects.is_empty() {
            return true;
        }
        let mut processes = happening.process.into_iter().chain(happening.by);
        let is_chosen = (self.processes.is_empty() || processes.any(|it| self.has(env, it)))
            && (self.subjects.is_empty()
                || (happening.subject.iter()).any(|it| is_among(env, it, &self.subjects)));
        match happening.kind {
            Kind::SpanBegin(name) if is_chosen => _ = self.spans.insert((name, happening.id)),
            Kind::SpanEnd(name) => return self.spans.remove(&(name, happening.id)) || is_chosen,
            _ => {}
        }
        is_chosen
    }

    fn has(&self, env: &Env, process: ProcessId) -> bool {
        is_among(env, &Subject::Handle(process.key()), &self.processes)
            || self.processes.contains(&env.function_of(process).into())
    }
}

fn owned(subject: Subject<'_>) -> Subject<'static> {
    match subject {
        Subject::Handle(key) => Subject::Handle(key),
        Subject::Named(name) => Subject::Named(name.into_owned().into()),
    }
}

fn is_among(env: &Env, subject: &Subject<'_>, wanted: &[Subject<'_>]) -> bool {
    wanted.iter().any(|wanted| match wanted {
        Subject::Handle(_) => wanted == subject,
        Subject::Named(start) => (subject.name(env).strip_prefix(&**start))
            .is_some_and(|rest| rest.is_empty() || rest.starts_with(['#', '[', '.'])),
    })
}
