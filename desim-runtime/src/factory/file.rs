//! Plant files. Their keys are the builder's methods.

use std::path::Path;
use std::sync::Arc;

use super::document::{Document, Read, Table, Value, check_size};
use super::equipment::{Channel, Channels, Equipment, State};
use super::job::{Job, Routing, Source, Step};
use super::origin::{At, Name};
use super::plant::{Drain, Plant};
use super::policy::{Pulling, Rule, Timing};
use super::time::{Move, Time, Window};
use crate::{DownTimes, InputError, read_file};

const PLANT: &[&str] = &[
    "name",
    "equipment",
    "operation",
    "route",
    "job",
    "source",
    "move_time",
    "move",
    "rule",
    "keep_outcomes",
    "dates",
    "stop_at",
    "stop_when_empty",
    "drain",
];
const EQUIPMENT: &[&str] = &[
    "name",
    "ports",
    "channels",
    "batch_size",
    "extra_time",
    "batch",
    "max_wait",
    "first_step",
    "enabled",
    "time",
    "rule",
    "reserved_for",
    "down",
];
const DOWN: &[&str] = &[
    "state",
    "windows",
    "repeating",
    "up",
    "down",
    "by_busy_time",
];
const STEP: &[&str] = &[
    "operation",
    "time",
    "name",
    "pinned_to",
    "move_in",
    "move_out",
    "queue_limit",
    "min_wait",
];
const JOB: &[&str] = &[
    "name",
    "route",
    "steps",
    "enter_at",
    "quantity",
    "priority",
    "release_at",
    "due",
    "data",
];
const SOURCE: &[&str] = &["every", "limit", "until", "due_after"];

impl Plant {
    /// Reads a TOML file, of which a study takes note. The builder's methods can add to it.
    ///
    /// # Errors
    /// Names the line of a wrong key or value. Whether the parts fit together is checked by
    /// [`build`](Self::build), which names the file's lines too.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, InputError> {
        let path = path.as_ref();
        // To spare the reading, where the size is known.
        let size = path.metadata().map_or(0, |it| it.len());
        check_size(size).map_err(|error| error.in_file(path))?;
        let bytes = read_file(path)?;
        let (text, _, is_garbled) = encoding_rs::UTF_8.decode(&bytes);
        let document = Document::new(&text, Some(path), PLANT)?;
        if is_garbled {
            let origin = document.origin(text.find(char::REPLACEMENT_CHARACTER));
            return Err(origin.error("this is not UTF-8 text, which TOML is"));
        }
        plant(&document, &text)
    }

    /// As [`read`](Self::read), from the text of a file.
    ///
    /// # Errors
    /// As `read`.
    pub fn from_toml(text: &str) -> Result<Self, InputError> {
        plant(&Document::new(text, None, PLANT)?, text)
    }
}

fn plant(document: &Document, text: &str) -> Read<Plant> {
    let entries = document.parse(text)?;
    let table = document.table(&entries, document.origin(None), "a plant", &[PLANT])?;
    let empty = Plant::at(table.origin.clone());
    Ok(Plant {
        name: table.read("name", Value::name)?,
        equipment: table.each("equipment", equipment)?,
        operations: table.each("operation", |it| {
            let table = it.table("an operation", &[&["name", "equipment"]])?;
            Ok((
                table.need("name")?.name()?,
                table.each("equipment", Value::name)?,
            ))
        })?,
        routes: table.each("route", |it| {
            let table = it.table("a route", &[&["name", "steps"]])?;
            Ok((table.need("name")?.name()?, table.each("steps", step)?))
        })?,
        jobs: table.each("job", |it| job(&it.table("a job", &[JOB])?))?,
        sources: table.each("source", source)?,
        move_time: table
            .read("move_time", Value::time)?
            .unwrap_or(empty.move_time),
        moves: table.each("move", move_time)?,
        pulling: table.read("rule", rule)?.unwrap_or(empty.pulling),
        keeps_outcomes: table.read("keep_outcomes", Value::truth)?.unwrap_or(false),
        dates: table.read("dates", |it| {
            let table = it.table("`dates`", &[&["start", "seconds_per_unit"]])?;
            Ok((
                table.need("start")?.date()?,
                table.need("seconds_per_unit")?.number()?,
            ))
        })?,
        stop_at: table.read("stop_at", Value::number)?,
        stop_when_empty: table.read("stop_when_empty", Value::number)?,
        drain: table.read("drain", drain)?,
        ..empty
    })
}

fn rule(value: Value) -> Read<Pulling> {
    let rules = [
        ("fifo", Rule::Fifo),
        ("priority", Rule::Priority),
        ("shortest_time", Rule::ShortestTime),
        ("earliest_deadline", Rule::EarliestDeadline),
    ];
    Ok(Pulling::Rule(value.choice(&rules)?.value))
}

fn move_time(value: Value) -> Read<(Name, Name, At<Time>)> {
    let table = value.table("a move", &[&["from", "to", "time"]])?;
    Ok((
        table.need("from")?.name()?,
        table.need("to")?.name()?,
        table.need("time")?.time()?,
    ))
}

fn drain(value: Value) -> Read<At<Drain>> {
    let table = value.table(
        "a drain",
        &[&["from", "every", "max_queue_time", "deadline"]],
    )?;
    let number = |key| Ok::<_, InputError>(table.need(key)?.number()?.value);
    Ok(table.origin.of(Drain {
        from: number("from")?,
        every: number("every")?,
        max_queue_time: number("max_queue_time")?,
        deadline: number("deadline")?,
    }))
}

fn count(value: Value) -> Read<At<usize>> {
    let count = units(value)?;
    Ok(count.origin.of(count.value as usize))
}

fn units(value: Value) -> Read<At<u32>> {
    value.whole(0, u32::MAX)
}

fn equipment(value: Value) -> Read<Equipment> {
    let table = value.table("equipment", &[EQUIPMENT])?;
    let plain = Equipment::at(table.need("name")?.name()?);
    let batch = table.read("batch", |it| {
        Ok((count(it)?, table.need("max_wait")?.number()?))
    })?;
    if batch.is_none() {
        table.forbid("max_wait", "needs `batch`, the number of jobs to collect")?;
    }
    Ok(Equipment {
        ports: table.read("ports", count)?,
        channels: table.read("channels", channels)?,
        batch_size: table.read("batch_size", units)?.map_or(0, |it| it.value),
        extra_time: table
            .read("extra_time", Value::number)?
            .unwrap_or(plain.extra_time),
        batch,
        first_step: table.read("first_step", Value::number)?,
        is_enabled: table.read("enabled", Value::truth)?.unwrap_or(true),
        timing: table.read("time", Value::time)?.map(Timing::Drawn),
        pulling: table.read("rule", rule)?,
        reserved_for: table.each("reserved_for", Value::name)?,
        down_times: table.each("down", down_times)?,
        ..plain
    })
}

fn channels(value: Value) -> Read<At<Channels>> {
    if !value.is_list() {
        return Ok(value.origin().of(Channels::Alike(count(value)?.value)));
    }
    let listed = value.each(|it| {
        let table = it.table("a channel", &[&["batch_size", "extra_time"]])?;
        Ok(Channel {
            batch_size: table.read("batch_size", units)?.map_or(0, |it| it.value),
            extra_time: table
                .read("extra_time", Value::number)?
                .map_or(0.0, |it| it.value),
        })
    })?;
    Ok(value.origin().of(Channels::Listed(listed)))
}

fn down_times(value: Value) -> Read<(At<State>, DownTimes)> {
    let table = value.table("a down time", &[DOWN])?;
    let states: Vec<_> = State::ALL
        .into_iter()
        .filter(|it| it.is_down())
        .map(|it| (it.word(), it))
        .collect();
    let state = table.need("state")?.choice(&states)?;
    let mut times = if let Some(windows) = table.get("windows") {
        for key in ["up", "down"] {
            table.forbid(
                key,
                "is for random down times, and cannot go with `windows`",
            )?;
        }
        DownTimes::listed(windows.each(Value::span)?).map_err(|why| windows.error(why))?
    } else if table.get("up").is_some() {
        let (up, down) = (table.need("up")?, table.need("down")?);
        let (up_time, down_time) = (up.time()?, down.time()?);
        up_time.check("the time up")?;
        down_time.check("the time down")?;
        if !up_time.can_be(f64::MIN_POSITIVE..) {
            return Err(up.error("the time up must be more than 0"));
        }
        DownTimes::random(up.dist()?, down.dist()?)
    } else {
        return Err(value.error("a down time needs `windows`, or `up` and `down`"));
    };
    if let Some(period) = table.get("repeating") {
        times = times
            .repeating(period.number()?.value)
            .map_err(|why| period.error(why))?;
    }
    if table.read("by_busy_time", Value::truth)? == Some(true) {
        times = times.by_busy_time();
    }
    Ok((state, times))
}

fn step(value: Value) -> Read<Step> {
    let table = value.table("a step", &[STEP])?;
    let mut step = Step {
        name: table.read("name", Value::name)?,
        time: table.read("time", Value::time)?,
        pin: table.read("pinned_to", Value::name)?,
        ..Step::at(table.need("operation")?.name()?)
    };
    for (key, side) in [("move_in", Move::In), ("move_out", Move::Out)] {
        if let Some(window) = table.get(key) {
            let (from, to) = window.span()?;
            step = step.within(side, window.origin().of(Window { from, to }));
        }
    }
    for (target, to) in table
        .read("queue_limit", Value::numbers_by_name)?
        .unwrap_or_default()
    {
        step.gaps.push((target, Window { from: 0.0, to }));
    }
    for (target, from) in table
        .read("min_wait", Value::numbers_by_name)?
        .unwrap_or_default()
    {
        step.gaps.push((
            target,
            Window {
                from,
                ..Window::OPEN
            },
        ));
    }
    Ok(step)
}

fn job(table: &Table) -> Read<Job> {
    let plain = Job::at(table.need("name")?.name()?);
    let routing = match table.get("route") {
        Some(route) if route.is_list() => {
            return Err(route.unfit("the name of a route (list a job's own under `steps`)"));
        }
        Some(route) => {
            table.forbid("steps", "cannot go with `route`")?;
            Routing::Named(route.name()?)
        }
        None => Routing::Own(table.each("steps", step)?),
    };
    let priority = table.read("priority", |it| it.whole(i32::MIN, i32::MAX))?;
    Ok(Job {
        routing,
        entry: table.read("enter_at", Value::name)?,
        quantity: table.read("quantity", units)?.unwrap_or(plain.quantity),
        priority: priority.map_or(0, |it| it.value),
        release: table.read("release_at", Value::number)?,
        due: table.read("due", Value::number)?,
        data: table
            .read("data", Value::name)?
            .map(|it| Arc::new(it.value.to_string()) as _),
        ..plain
    })
}

fn source(value: Value) -> Read<Source> {
    let table = value.table("a source", &[JOB, SOURCE])?;
    Ok(Source {
        job: job(&table)?,
        every: table.need("every")?.time()?,
        limit: table
            .read("limit", |it| it.whole(0, (1_u64 << 53) - 1))?
            .map(|it| it.value),
        until: table.read("until", Value::number)?,
        due_after: table.read("due_after", Value::number)?,
    })
}
