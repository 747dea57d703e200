//! Where each part of a description was written, so that a refusal can name the line.

use std::fmt::{self, Display};
use std::ops::Deref;
use std::panic::Location;
use std::path::Path;
use std::sync::Arc;

use crate::InputError;

#[derive(Clone, Debug)]
pub(super) enum Origin {
    Code(&'static Location<'static>),
    Text {
        file: Option<Arc<Path>>,
        line: Option<u64>,
    },
}

impl Origin {
    #[track_caller]
    pub(super) fn caller() -> Self {
        Self::Code(Location::caller())
    }

    pub(super) fn error(&self, message: impl Display) -> InputError {
        let (file, line) = match self {
            Self::Code(site) => (Some(Path::new(site.file())), Some(site.line().into())),
            Self::Text { file, line } => (file.as_deref(), *line),
        };
        let error = InputError::new(message);
        let error = file.into_iter().fold(error, InputError::in_file);
        line.into_iter().fold(error, InputError::at_line)
    }

    pub(super) fn of<T>(&self, value: T) -> At<T> {
        At {
            value,
            origin: self.clone(),
        }
    }
}

/// A value, and where it was given.
#[derive(Clone, Debug)]
pub(super) struct At<T> {
    pub(super) value: T,
    pub(super) origin: Origin,
}

pub(super) type Name = At<Arc<str>>;

#[track_caller]
pub(super) fn here<T>(value: T) -> At<T> {
    Origin::caller().of(value)
}

#[track_caller]
pub(super) fn name(text: impl AsRef<str>) -> Name {
    here(text.as_ref().into())
}

impl<T> Deref for At<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Quoted(&self.value).fmt(f)
    }
}

/// A user's text in a message: in backticks, short, and harmless to a terminal.
pub(super) struct Quoted<'a>(pub(super) &'a str);

impl Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("`")?;
        let mut letters = self.0.chars();
        for letter in letters.by_ref().take(80) {
            let is_invisible = matches!(letter, '\u{a0}' | '\u{200b}' | '\u{202f}' | '\u{feff}');
            if is_invisible || is_unprintable(letter) {
                write!(f, "{}", letter.escape_default())?;
            } else {
                write!(f, "{letter}")?;
            }
        }
        f.write_str(if letters.next().is_some() {
            "…`"
        } else {
            "`"
        })
    }
}

/// Controls, the marks that reverse text, and what XML cannot hold.
pub(super) fn is_unprintable(letter: char) -> bool {
    letter.is_control()
        || matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// Refuses with this message, at the line of an [`At`], unless the condition holds.
macro_rules! require {
    ($at:expr, $holds:expr, $($message:tt)+) => {
        let holds: bool = $holds;
        if !holds {
            return Err($at.origin.error(format_args!($($message)+)));
        }
    };
}

pub(super) use require;
