//! The log for programs to read.

use std::io;

use super::filter::Filter;
use super::output::{Output, log_methods};
use crate::observe::{Field, Happening, Observer, Subject};
use crate::spreadsheet::{cell, push_number};
use crate::{Env, Handle};

const HEADER: &str = "record,time,kind,name,process,process_id,by,subject,subject_id,id,parent,value,text,file,line\n";

/// A tidy CSV file, with a row for each happening and the same columns for all.
///
/// Each of a happening's own fields is one more row, of the kind `field`, with the same `record`.
/// Numbers are exact. Text that a spreadsheet would take for a formula or a number has an
/// apostrophe before it.
///
/// ```no_run
/// use desim_runtime::prelude::*;
///
/// let mut env = Env::new();
/// env.observe(CsvLog::to_file("events.csv"));
/// ```
#[must_use = "a log does nothing until it is given to `env.observe`"]
pub struct CsvLog {
    output: Output,
    filter: Filter,
    records: u64,
    /// What has yet to be written, which at first is the header.
    text: String,
}

log_methods!(CsvLog);

impl CsvLog {
    fn new(output: Output) -> Self {
        Self {
            output,
            filter: Filter::new(),
            records: 0,
            text: HEADER.to_owned(),
        }
    }

    fn write(&mut self) -> io::Result<()> {
        self.output.write(&self.text)?;
        self.text.clear();
        Ok(())
    }
}

impl Observer for CsvLog {
    fn observe(&mut self, env: &Env, happening: &Happening<'_>) -> io::Result<()> {
        if !self.filter.admits(env, happening) {
            return Ok(());
        }
        self.records += 1;
        let mut start = self.records.to_string();
        push_number(&mut start, Some(env.now()));
        let (parties, mut place) = (parties(env, happening), String::new());
        push_text(&mut place, happening.location.map(|it| it.0));
        push_whole(&mut place, happening.location.map(|it| it.1));
        let mut row = |kind, name, value: Option<&Field<'_>>, text: &str| {
            let row = &mut self.text;
            row.push_str(&start);
            push_text(row, Some(kind));
            push_text(row, name);
            row.push_str(&parties);
            match value {
                Some(&Field::Integer(value)) => push_whole(row, Some(value)),
                Some(&Field::Flag(value)) => push_whole(row, Some(u8::from(value))),
                Some(&Field::Real(value)) if value.is_finite() => push_number(row, Some(value)),
                Some(Field::Real(value)) => push_text(row, Some(&value.to_string())),
                Some(Field::Text(_)) | None => row.push(','),
            }
            push_text(row, Some(text));
            row.push_str(&place);
            row.push('\n');
        };
        let (kind, value) = (happening.kind, happening.value.map(Field::Real));
        row(kind.word(), kind.name(), value.as_ref(), &happening.text);
        for (name, value) in &happening.fields {
            let text = if let Field::Text(it) = value { it } else { "" };
            row("field", Some(name), Some(value), text);
        }
        self.write()
    }

    fn flush(&mut self, _: &Env) -> io::Result<()> {
        self.write()?;
        self.output.flush()
    }
}

/// The columns from `process` to `parent`.
fn parties(env: &Env, happening: &Happening<'_>) -> String {
    let (mut row, Happening { process, by, .. }) = (String::new(), happening);
    push_text(&mut row, process.map(|it| it.name(env)).as_deref());
    push_whole(&mut row, process.map(|it| it.key().serial()));
    push_text(&mut row, by.map(|it| it.name(env)).as_deref());
    let subject = happening.subject.as_ref();
    push_text(&mut row, subject.map(|it| it.name(env)).as_deref());
    let serial = match subject {
        Some(Subject::Handle(key)) => Some(key.serial()),
        _ => None,
    };
    for number in [serial, happening.id, happening.parent] {
        push_whole(&mut row, number);
    }
    row
}

fn push_text(row: &mut String, text: Option<&str>) {
    row.push(',');
    row.extend(text.filter(|it| !it.is_empty()).map(cell));
}

fn push_whole(row: &mut String, number: Option<impl ToString>) {
    row.push(',');
    row.extend(number.map(|it| it.to_string()));
}
