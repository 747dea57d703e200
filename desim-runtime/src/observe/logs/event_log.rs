//! The log for people to read.

use std::fmt;
use std::io;
use std::path::Path;

use super::filter::Filter;
use super::output::{Output, log_methods};
use crate::observe::{Happening, Kind, Observer};
use crate::{Env, Handle};

/// A time is rounded to this many digits, but keeps this many decimals.
const DIGITS: f64 = 9.0;
const LEAST_DECIMALS: f64 = 3.0;

/// A log to read, with a line for each happening: its time, its process, its kind and the rest.
///
/// ```
/// use desim_runtime::prelude::*;
///
/// #[process]
/// fn nap(env: &mut Env) {
///     yield_!(timeout(3.0));
/// }
///
/// let mut env = Env::new();
/// env.observe(EventLog::to(std::io::stdout()));
/// env.process(nap());
/// env.run()?;
/// # Ok::<(), SimError>(())
/// ```
#[must_use = "a log does nothing until it is given to `env.observe`"]
pub struct EventLog {
    output: Output,
    filter: Filter,
    has_written: bool,
    has_refused: bool,
}

log_methods!(EventLog);

impl EventLog {
    fn new(output: Output) -> Self {
        Self {
            output,
            filter: Filter::new(),
            has_written: false,
            has_refused: false,
        }
    }
}

impl Observer for EventLog {
    fn observe(&mut self, env: &Env, happening: &Happening<'_>) -> io::Result<()> {
        if !self.filter.admits(env, happening) {
            self.has_refused = true;
            return Ok(());
        }
        self.has_written = true;
        self.output.write(&line(env, happening))
    }

    fn flush(&mut self, _: &Env) -> io::Result<()> {
        self.output.flush()
    }

    fn finish(&mut self, _: &Env) -> io::Result<()> {
        // A name with a slip in it would otherwise look like a model that does nothing.
        if self.has_refused && !self.has_written {
            self.output.write("(nothing passed the filter)\n")?;
        }
        self.output.flush()
    }
}

fn line(env: &Env, happening: &Happening<'_>) -> String {
    let process = happening.process.map(|it| it.name(env));
    let details = fmt::from_fn(|f| details(env, happening, f)).to_string();
    let mut line = format!(
        "{:<10} {:<13} {:<10}{}",
        rounded(env.now()),
        escaped(process.unwrap_or_else(|| "-".to_owned()), "\\n"),
        happening.kind.word(),
        escaped(
            details,
            if happening.kind == Kind::Error {
                "\n    "
            } else {
                "\\n"
            }
        ),
    );
    line.truncate(line.trim_end_matches(' ').len());
    line + "\n"
}

/// A model's text must neither start a line of its own nor steer a terminal.
fn escaped(text: String, line_break: &str) -> String {
    if !text.contains(char::is_control) {
        return text;
    }
    let mut safe = String::new();
    for character in text.chars() {
        match character {
            '\n' => safe.push_str(line_break),
            _ if character.is_control() => safe.extend(character.escape_default()),
            _ => safe.push(character),
        }
    }
    safe
}

fn details(env: &Env, happening: &Happening<'_>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let Happening { kind, text, .. } = happening;
    let subject = happening.subject.as_ref().map(|it| it.name(env));
    if let Some(name) = kind.name() {
        write!(f, " {name}")?;
    }
    if let (Kind::SpanBegin(_) | Kind::SpanEnd(_), Some(id)) = (kind, happening.id) {
        write!(f, " {id}")?;
    }
    match (kind, happening.value) {
        (Kind::Counter(_), Some(value)) => write!(f, " = {value}")?,
        (Kind::Put | Kind::Get, Some(value)) => write!(f, " {value}")?,
        (_, Some(value)) if value != 1.0 => write!(f, " {value} of")?,
        _ => {}
    }
    if let Some(subject) = subject {
        let link = match kind {
            Kind::Put => " into",
            Kind::Get | Kind::Withdraw | Kind::Evict => " from",
            _ if kind.name().is_some() => " at",
            _ => "",
        };
        write!(f, "{link} {subject}")?;
    }
    if let Some(by) = happening.by {
        write!(f, " by {}", by.name(env))?;
    }
    if let Some(parent) = happening.parent {
        write!(f, " in span {parent}")?;
    }
    match kind {
        _ if text.is_empty() => {}
        Kind::Wait => write!(f, " for {text}")?,
        Kind::Resume | Kind::End | Kind::Error => write!(f, " {text}")?,
        Kind::Interrupt if happening.by.is_none() => write!(f, " {text}")?,
        _ => write!(f, ": {text}")?,
    }
    for (name, value) in &happening.fields {
        write!(f, ", {name} = {value}")?;
    }
    if let Some((file, line)) = happening.location {
        let file = Path::new(file).file_name().unwrap_or_default();
        write!(f, " ({}:{line})", file.display())?;
    }
    Ok(())
}

fn rounded(time: f64) -> String {
    if time == 0.0 {
        return "0".to_owned();
    }
    let decimals = (DIGITS - 1.0 - time.abs().log10().floor()).max(LEAST_DECIMALS);
    #[expect(
        clippy::cast_possible_truncation,
        clippy::cast_sign_loss,
        reason = "it is small"
    )]
    let text = format!("{time:.*}", decimals as usize);
    text.trim_end_matches('0').trim_end_matches('.').to_owned()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_time_keeps_nine_digits_at_any_scale() {
        for (time, text) in [
            (100.0, "100"),
            (0.1 + 0.2, "0.3"),
            (-2.0 / 3.0, "-0.666666667"),
            (1.25e-9, "0.00000000125"),
            (1_700_000_000.123_4, "1700000000.123"),
        ] {
            assert_eq!(super::rounded(time), text);
        }
    }
}
