//! Chrome's JSON trace format, as Perfetto reads it.
//!
//! A slice is a `B` event and an `E` event on one thread, and those of a thread must nest. The `B`
//! is held back until the clock moves on. So a slice that takes no time can be one `X` event,
//! which no sorting of equal times can turn inside out, and one that ends before the part of the
//! run that is wanted is never written.

use std::collections::BTreeMap;
use std::io;

use serde_json::{Map, Value};

use super::output::Output;

const CLOSING: &str = "\n]\n";

/// A track: a thread of the trace, and the process that it is shown under.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Lane {
    pub(super) pid: u32,
    pub(super) tid: u32,
}

/// What a slice or an instant shows.
pub(super) struct Caption {
    pub(super) name: String,
    pub(super) category: &'static str,
    pub(super) args: Map<String, Value>,
}

/// A slice that is open.
#[derive(Clone, Copy)]
pub(super) struct Slice {
    pub(super) lane: Lane,
    /// A later slice has a greater one.
    pub(super) number: u64,
}

pub(super) struct TraceFile {
    output: Output,
    /// Whether the output keeps a closing bracket at its end.
    is_kept_closed: bool,
    is_empty: bool,
    text: String,
    /// In nanoseconds. Outside the part of the run that is wanted there is none.
    pub(super) now: Option<u64>,
    held_back: BTreeMap<u64, (Lane, Caption)>,
    slices: u64,
}

impl TraceFile {
    pub(super) fn new(mut output: Output) -> Self {
        Self {
            is_kept_closed: output.keep_closed(CLOSING),
            output,
            is_empty: true,
            text: "[".to_owned(),
            now: None,
            held_back: BTreeMap::new(),
            slices: 0,
        }
    }

    pub(super) fn has_begun(&self) -> bool {
        self.now.is_some()
    }

    pub(super) fn advance_to(&mut self, nanoseconds: u64) {
        if self.now != Some(nanoseconds) {
            self.let_go();
            self.now = Some(nanoseconds);
        }
    }

    /// Writes the beginnings that have been held back.
    pub(super) fn let_go(&mut self) {
        while self.has_begun()
            && let Some((_, (lane, caption))) = self.held_back.pop_first()
        {
            self.captioned(r#""B""#, lane, caption);
        }
    }

    pub(super) fn begin(&mut self, lane: Lane, caption: Caption) -> Slice {
        self.slices += 1;
        self.held_back.insert(self.slices, (lane, caption));
        let number = self.slices;
        Slice { lane, number }
    }

    /// Ends the innermost slice of its lane. `args` are added to those that it has.
    pub(super) fn end(&mut self, slice: Slice, args: Map<String, Value>) {
        if let Some((lane, mut caption)) = self.held_back.remove(&slice.number) {
            caption.args.extend(args);
            self.captioned(r#""X","dur":0"#, lane, caption);
        } else {
            self.event(r#""E""#, slice.lane, "", args);
        }
    }

    /// As [`end`](Self::end), and leaves no trace of a slice that has taken no time.
    pub(super) fn end_or_omit(&mut self, slice: Slice, args: Map<String, Value>) {
        if self.held_back.remove(&slice.number).is_none() {
            self.end(slice, args);
        }
    }

    pub(super) fn instant(&mut self, lane: Lane, caption: Caption) {
        self.captioned(r#""i","s":"t""#, lane, caption);
    }

    /// Perfetto names the track by the event and its argument together.
    pub(super) fn counter(&mut self, pid: u32, owner: &str, name: &str, value: f64) {
        let rest = format!(r#","name":{}"#, Value::from(owner));
        let args = Map::from_iter([(name.to_owned(), value.into())]);
        self.event(r#""C""#, Lane { pid, tid: pid }, &rest, args);
    }

    /// `what` is `process` or `thread`.
    pub(super) fn name(&mut self, what: &str, Lane { pid, tid }: Lane, name: &str) {
        let name = Value::from(name);
        self.push(&format!(
            r#"{{"ph":"M","pid":{pid},"tid":{tid},"name":"{what}_name","args":{{"name":{name}}}}}"#
        ));
    }

    fn captioned(&mut self, phase: &str, lane: Lane, caption: Caption) {
        let (name, category) = (Value::from(caption.name), Value::from(caption.category));
        let rest = format!(r#","name":{name},"cat":{category}"#);
        self.event(phase, lane, &rest, caption.args);
    }

    fn event(&mut self, phase: &str, lane: Lane, rest: &str, args: Map<String, Value>) {
        let Some(now) = self.now else {
            return;
        };
        let (Lane { pid, tid }, args) = (lane, Value::Object(args));
        let (whole, part) = (now / 1_000, now % 1_000);
        self.push(&format!(
            r#"{{"ph":{phase},"ts":{whole}.{part:03},"pid":{pid},"tid":{tid}{rest},"args":{args}}}"#
        ));
    }

    fn push(&mut self, event: &str) {
        let is_first = std::mem::replace(&mut self.is_empty, false);
        self.text.push_str(if is_first { "\n" } else { ",\n" });
        self.text.push_str(event);
    }

    pub(super) fn write(&mut self) -> io::Result<()> {
        if self.text.is_empty() {
            return Ok(());
        }
        self.output.write(&self.text)?;
        self.text.clear();
        Ok(())
    }

    pub(super) fn flush(&mut self) -> io::Result<()> {
        self.let_go();
        self.write()?;
        self.output.flush()
    }

    pub(super) fn close(&mut self) -> io::Result<()> {
        if !self.is_kept_closed {
            self.text.push_str(CLOSING);
        }
        self.write()?;
        self.output.flush()
    }
}
