//! The timeline, which Perfetto opens.

use std::collections::HashMap;
use std::io;
use std::ops::{Bound, RangeBounds};
use std::time::Duration;

use serde_json::{Map, Value};

use super::filter::Filter;
use super::output::{Output, log_methods};
use super::trace_file::{Caption, Slice, TraceFile};
use super::tracks::{Owner, Tracks};
use crate::extend::Key;
use crate::observe::{Field, Happening, Kind, Observer, Subject};
use crate::{Env, Handle, ProcessId};

/// Perfetto counts nanoseconds in an `i64`.
const LONGEST: f64 = 9.2e18;

const HELD: &str = "holder";
const INSTANTS: &str = "instant";

/// A timeline in Chrome's JSON trace format, to open at `ui.perfetto.dev`.
///
/// Each process is a slice, with its waits under it. Each resource or other subject has tracks
/// for its holders, spans and instants, and counters such as its queue.
///
/// ```no_run
/// use std::time::Duration;
///
/// use desim_runtime::prelude::*;
///
/// let mut env = Env::new();
/// env.observe(Timeline::to_file("timeline.json").unit(Duration::from_mins(1)));
/// ```
#[must_use = "a timeline does nothing until it is given to `env.observe`"]
pub struct Timeline {
    file: TraceFile,
    filter: Filter,
    unit: Duration,
    /// The simulated time that is shown as zero, which is earlier only for a clock that is.
    origin: Option<f64>,
    /// The part of the run that the filter wants is over.
    is_over: bool,
    tracks: Tracks,
    /// With the title of each one's lane.
    open: HashMap<Opening, (Slice, &'static str)>,
    /// The latest value of each counter before the wanted part of the run.
    counters: HashMap<(Owner, &'static str), f64>,
}

/// What a slice stands for. A wait is inside its process's life, and the rest have a lane each.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Opening {
    Life(ProcessId),
    Wait(ProcessId),
    /// One request may hold several resources.
    Hold(Option<u64>, Option<Key>),
    Span(&'static str, Option<u64>),
}

impl Opening {
    fn hold(happening: &Happening<'_>) -> Self {
        match happening.subject {
            Some(Subject::Handle(key)) => Self::Hold(happening.id, Some(key)),
            _ => Self::Hold(happening.id, None),
        }
    }
}

log_methods!(Timeline);

impl Timeline {
    fn new(output: Output) -> Self {
        Self {
            file: TraceFile::new(output),
            filter: Filter::new(),
            unit: Duration::from_secs(1),
            origin: None,
            is_over: false,
            tracks: Tracks::default(),
            open: HashMap::new(),
            counters: HashMap::new(),
        }
    }

    /// Shows one unit of simulated time as this long, and not as a second. Perfetto can show
    /// from a nanosecond to 290 years.
    pub fn unit(self, unit: Duration) -> Self {
        Self { unit, ..self }
    }

    fn advance(&mut self, env: &Env) -> io::Result<()> {
        let (now, (start, end)) = (env.now(), self.filter.window());
        let origin = *self.origin.get_or_insert(now.min(0.0));
        if self.is_over || !(start, Bound::Unbounded).contains(&now) {
            return Ok(());
        }
        let edge = |bound| match bound {
            Bound::Included(time) | Bound::Excluded(time) => Some(f64::max(time, origin)),
            Bound::Unbounded => None,
        };
        if let Some(start) = edge(start).filter(|_| !self.file.has_begun()) {
            self.file.advance_to(self.nanoseconds(start - origin)?);
            self.show_earlier_counters(env);
        }
        let end = edge(end).filter(|_| !(Bound::Unbounded, end).contains(&now));
        let time = self.nanoseconds(end.unwrap_or(now) - origin)?;
        self.file.advance_to(time);
        if end.is_some() {
            self.end_all();
            self.is_over = true;
        }
        Ok(())
    }

    fn nanoseconds(&self, time: f64) -> io::Result<u64> {
        let nanoseconds = (time * (self.unit.as_secs_f64() * 1e9)).round();
        if self.unit.is_zero() {
            return Err(io::Error::other("its `unit` of time is zero"));
        }
        if nanoseconds > LONGEST {
            return Err(io::Error::other(format!(
                "Perfetto cannot show {time} units of {:?}; give the timeline a shorter `unit`",
                self.unit
            )));
        }
        #[expect(
            clippy::cast_possible_truncation,
            clippy::cast_sign_loss,
            reason = "checked"
        )]
        Ok(nanoseconds as u64)
    }

    fn show_earlier_counters(&mut self, env: &Env) {
        let mut counters = Vec::new();
        for ((owner, name), value) in std::mem::take(&mut self.counters) {
            let (pid, owner) = self.tracks.group(env, &mut self.file, owner);
            counters.push((pid, name, owner.to_owned(), value));
        }
        counters.sort_unstable_by_key(|it| (it.0, it.1));
        for (pid, name, owner, value) in counters {
            self.file.counter(pid, &owner, name, value);
        }
    }

    /// Ends what a happening ends. That does not depend on the filter.
    fn end_for(&mut self, happening: &Happening<'_>) {
        let mut args = Map::new();
        add_fields(&mut args, happening);
        if !happening.text.is_empty() {
            args.insert("ended".into(), Value::from(&*happening.text));
        }
        match (happening.kind, happening.process) {
            (Kind::Resume, Some(process)) => self.end(Opening::Wait(process), args),
            (Kind::End, Some(process)) => {
                self.end(Opening::Wait(process), Map::new());
                self.end(Opening::Life(process), args);
            }
            (Kind::Release | Kind::Evict, _) => self.end(Opening::hold(happening), args),
            (Kind::SpanEnd(name), _) => self.end(Opening::Span(name, happening.id), args),
            _ => {}
        }
    }

    fn end(&mut self, opening: Opening, args: Map<String, Value>) {
        match (opening, self.open.remove(&opening)) {
            (_, None) => {}
            (Opening::Wait(_), Some((slice, _))) => self.file.end_or_omit(slice, args),
            (_, Some((slice, title))) => {
                self.file.end(slice, args);
                self.tracks.give_back(slice.lane, title);
            }
        }
    }

    fn end_all(&mut self) {
        self.file.let_go();
        let mut open: Vec<_> = self.open.iter().map(|it| (it.1.0.number, *it.0)).collect();
        open.sort_unstable_by_key(|it| std::cmp::Reverse(it.0));
        for (_, opening) in open {
            self.end(
                opening,
                Map::from_iter([("unfinished".into(), true.into())]),
            );
        }
    }

    /// Draws what a happening begins, or the happening itself.
    fn draw(&mut self, env: &Env, happening: &Happening<'_>) {
        let Happening { kind, text, id, .. } = happening;
        let owner = || match (&happening.subject, happening.process) {
            (Some(subject), _) => Owner::of(subject),
            (None, Some(process)) if !matches!(kind, Kind::Counter(_)) => {
                Owner::Function(env.function_of(process))
            }
            (None, _) => Owner::Function("model"),
        };
        let name = kind.name().unwrap_or(kind.word());
        let captioned = |name: &str| caption(env, happening, name);
        match (*kind, happening.process) {
            (Kind::End | Kind::Request | Kind::Release | Kind::SpanEnd(_), _) => {}
            (Kind::Spawn | Kind::Resume, Some(process)) => _ = self.life(env, process, happening),
            (Kind::Wait, Some(process)) => {
                let lane = self.life(env, process, happening).lane;
                let slice = (self.file).begin(lane, captioned(&format!("waits for {text}")));
                self.open.insert(Opening::Wait(process), (slice, ""));
            }
            (Kind::Grant, process) => {
                let holder = process.map_or_else(|| "nobody".to_owned(), |it| it.name(env));
                self.begin(
                    env,
                    Opening::hold(happening),
                    owner(),
                    HELD,
                    captioned(&holder),
                );
            }
            (Kind::SpanBegin(name), _) => {
                let caption = captioned(if text.is_empty() { name } else { text });
                self.begin(env, Opening::Span(name, *id), owner(), name, caption);
            }
            (Kind::Counter(name), _) => self.count(env, owner(), name, happening.value),
            (_, Some(process)) if happening.subject.is_none() && process.is_alive(env) => {
                let lane = self.life(env, process, happening).lane;
                self.file.instant(lane, captioned(name));
            }
            _ if self.file.has_begun() => {
                let lane = self.tracks.take(env, &mut self.file, owner(), INSTANTS);
                self.file.instant(lane, captioned(name));
                self.tracks.give_back(lane, INSTANTS);
            }
            _ => {}
        }
    }

    /// A process's own slice, which begins when it is first heard of.
    fn life(&mut self, env: &Env, process: ProcessId, happening: &Happening<'_>) -> Slice {
        if let Some(&(slice, _)) = self.open.get(&Opening::Life(process)) {
            return slice;
        }
        let mut caption = caption(env, happening, &process.name(env));
        caption.category = "process";
        if happening.kind != Kind::Spawn {
            caption.args.clear();
        }
        let function = env.function_of(process);
        let owner = Owner::Function(function);
        self.begin(env, Opening::Life(process), owner, function, caption)
    }

    fn begin(
        &mut self,
        env: &Env,
        opening: Opening,
        owner: Owner,
        title: &'static str,
        caption: Caption,
    ) -> Slice {
        // A span whose number is used again would otherwise keep its lane for ever.
        self.end(opening, Map::new());
        let lane = self.tracks.take(env, &mut self.file, owner, title);
        let slice = self.file.begin(lane, caption);
        self.open.insert(opening, (slice, title));
        slice
    }

    /// JSON has no way to write a value that is not finite.
    fn count(&mut self, env: &Env, owner: Owner, name: &'static str, value: Option<f64>) {
        let Some(value) = value.filter(|it| it.is_finite()) else {
            return;
        };
        let (pid, owner_name) = self.tracks.group(env, &mut self.file, owner.clone());
        if self.file.has_begun() {
            return self.file.counter(pid, owner_name, name, value);
        }
        if self.counters.len() == self.counters.capacity() {
            self.counters.retain(|key, _| self.tracks.knows(&key.0));
            self.counters.reserve(self.counters.len());
        }
        self.counters.insert((owner, name), value);
    }
}

impl Observer for Timeline {
    fn observe(&mut self, env: &Env, happening: &Happening<'_>) -> io::Result<()> {
        self.advance(env)?;
        if happening.kind == Kind::Error {
            // It is shown even outside the wanted part of the run.
            let time = self.nanoseconds(env.now() - self.origin.unwrap_or(0.0))?;
            let earlier = self.file.now.replace(time);
            self.draw(env, happening);
            self.file.now = earlier;
        } else if !self.is_over {
            self.end_for(happening);
            if self.filter.admits_at_any_time(env, happening) {
                self.draw(env, happening);
            }
        }
        self.file.write()
    }

    fn flush(&mut self, env: &Env) -> io::Result<()> {
        self.advance(env)?;
        self.file.flush()
    }

    fn finish(&mut self, env: &Env) -> io::Result<()> {
        self.advance(env)?;
        self.end_all();
        self.file.close()
    }
}

fn caption(env: &Env, happening: &Happening<'_>, name: &str) -> Caption {
    let Happening { text, location, .. } = happening;
    let known = [
        ("process", happening.process.map(|it| it.name(env).into())),
        ("by", happening.by.map(|it| it.name(env).into())),
        ("id", happening.id.map(|it| json(&it.into()))),
        ("parent", happening.parent.map(|it| json(&it.into()))),
        ("value", happening.value.map(|it| json(&it.into()))),
        (
            "text",
            (!name.ends_with(&**text)).then(|| Value::from(&**text)),
        ),
        (
            "source",
            location.map(|(file, line)| format!("{file}:{line}").into()),
        ),
    ];
    let known = known.into_iter();
    let mut args = known
        .filter_map(|(key, value)| Some((key.to_owned(), value?)))
        .collect();
    add_fields(&mut args, happening);
    Caption {
        name: name.to_owned(),
        category: happening.kind.name().unwrap_or(happening.kind.word()),
        args,
    }
}

fn add_fields(args: &mut Map<String, Value>, happening: &Happening<'_>) {
    let fields = happening.fields.iter();
    args.extend(fields.map(|(name, value)| ((*name).to_owned(), json(value))));
}

/// What Perfetto cannot take as a number is given as text.
fn json(field: &Field<'_>) -> Value {
    match *field {
        Field::Integer(value) if let Ok(value) = i64::try_from(value) => value.into(),
        Field::Real(value) if value.is_finite() => value.into(),
        Field::Flag(value) => value.into(),
        _ => field.to_string().into(),
    }
}
