//! The values of a TOML file, each with its key and its line.

use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::origin::{At, Name, Origin, Quoted};
use super::time::Time;
use crate::{Dist, InputError};

pub(super) type Read<T> = Result<T, InputError>;

/// The parser keeps some tens of bytes for each byte.
const MOST_MEBIBYTES: u64 = 32;

/// It also keeps a kilobyte for each table, which a brace, a bracket or a dotted key can open.
const MOST_TABLES: usize = 2_000_000;

pub(super) struct Document {
    file: Option<Arc<Path>>,
    line_ends: Vec<usize>,
    /// The keys that belong to no table.
    top: &'static [&'static str],
}

#[derive(Clone, Copy)]
pub(super) struct Value<'a> {
    document: &'a Document,
    key: &'a str,
    item: &'a Spanned<DeValue<'a>>,
}

/// A table whose keys are all known.
pub(super) struct Table<'a> {
    document: &'a Document,
    noun: &'static str,
    pub(super) origin: Origin,
    entries: &'a DeTable<'a>,
}

pub(super) fn check_size(bytes: u64) -> Read<()> {
    if bytes <= MOST_MEBIBYTES << 20 {
        return Ok(());
    }
    Err(too_large(format_args!("{MOST_MEBIBYTES} MiB")))
}

fn check_tables(text: &str) -> Read<()> {
    if text.matches(['{', '[', '.']).nth(MOST_TABLES).is_none() {
        return Ok(());
    }
    Err(too_large(format_args!(
        "{MOST_TABLES} of the marks `{{`, `[` and `.`"
    )))
}

fn too_large(limit: impl Display) -> InputError {
    InputError::new(format!(
        "a plant file may have {limit} at most; give like jobs one route, or a source"
    ))
}

impl Document {
    pub(super) fn new(text: &str, file: Option<&Path>, top: &'static [&'static str]) -> Read<Self> {
        let checked = check_size(text.len() as u64).and_then(|()| check_tables(text));
        checked.map_err(|error| file.into_iter().fold(error, InputError::in_file))?;
        Ok(Self {
            file: file.map(Arc::from),
            line_ends: text.match_indices('\n').map(|it| it.0).collect(),
            top,
        })
    }

    /// Where this byte is, or the whole file.
    pub(super) fn origin(&self, byte: Option<usize>) -> Origin {
        let line = byte.map(|it| self.line_ends.partition_point(|&end| end < it) as u64 + 1);
        Origin::Text {
            file: self.file.clone(),
            line,
        }
    }

    pub(super) fn parse<'a>(&self, text: &'a str) -> Read<DeTable<'a>> {
        DeTable::parse(text)
            .map(Spanned::into_inner)
            .map_err(|error| {
                // The parser's own display would print the whole line, however long.
                let byte = error.span().map(|it| it.start);
                let start = byte
                    .and_then(|it| text.get(..it))
                    .map(|it| it.rfind('\n').map_or(0, |end| end + 1));
                let line = start.and_then(|it| text[it..].lines().next());
                let place = line.map_or_else(String::new, |it| {
                    format!(", in {}", Quoted(it.trim_ascii()))
                });
                self.origin(byte).error(format!(
                    "this is not valid TOML: {}{place}",
                    error.message()
                ))
            })
    }

    pub(super) fn table<'a>(
        &'a self,
        entries: &'a DeTable<'a>,
        origin: Origin,
        noun: &'static str,
        keys: &[&[&str]],
    ) -> Read<Table<'a>> {
        let is_known = |key: &str| keys.iter().any(|it| it.contains(&key));
        let unknown = entries.keys().filter(|it| !is_known(it.get_ref()));
        if let Some(key) = unknown.min_by_key(|it| it.span().start) {
            let (name, known) = (Quoted(key.get_ref()), keys.concat().join(", "));
            let mut message = format!("{noun} has no key {name}; its keys are {known}");
            if self.top.contains(&&**key.get_ref()) {
                message += "; if it is for the whole plant, put it above the first table";
            }
            return Err(self.origin(Some(key.span().start)).error(message));
        }
        Ok(Table {
            document: self,
            noun,
            origin,
            entries,
        })
    }
}

impl<'a> Table<'a> {
    pub(super) fn get(&self, key: &'static str) -> Option<Value<'a>> {
        let item = self.entries.get(key)?;
        Some(Value {
            document: self.document,
            key,
            item,
        })
    }

    pub(super) fn need(&self, key: &'static str) -> Read<Value<'a>> {
        self.get(key).ok_or_else(|| {
            let name = self.get("name").and_then(|it| it.name().ok());
            let name = name.map_or_else(String::new, |it| format!(", and {it} has none"));
            self.origin
                .error(format!("{} needs `{key}`{name}", self.noun))
        })
    }

    pub(super) fn read<T>(
        &self,
        key: &'static str,
        read: impl FnOnce(Value<'a>) -> Read<T>,
    ) -> Read<Option<T>> {
        self.get(key).map(read).transpose()
    }

    /// The items of a list, or none if it is missing.
    pub(super) fn each<T>(
        &self,
        key: &'static str,
        read: impl FnMut(Value<'a>) -> Read<T>,
    ) -> Read<Vec<T>> {
        self.get(key)
            .map_or_else(|| Ok(Vec::new()), |it| it.each(read))
    }

    /// Refuses a key that the others leave no use for.
    pub(super) fn forbid(&self, key: &'static str, why: &str) -> Read<()> {
        self.get(key)
            .map_or(Ok(()), |it| Err(it.error(format_args!("`{key}` {why}"))))
    }
}

impl<'a> Value<'a> {
    pub(super) fn origin(self) -> Origin {
        self.document.origin(Some(self.item.span().start))
    }

    pub(super) fn error(self, message: impl Display) -> InputError {
        self.origin().error(message)
    }

    pub(super) fn unfit(self, form: impl Display) -> InputError {
        let found = match self.item.get_ref() {
            DeValue::String(text) => format!("the text {}", Quoted(text)),
            DeValue::Integer(number) => Quoted(&number.to_string()).to_string(),
            DeValue::Float(number) => Quoted(&number.to_string()).to_string(),
            DeValue::Boolean(truth) => format!("`{truth}`"),
            DeValue::Datetime(moment) => format!("`{moment}`"),
            DeValue::Array(items) => format!("a list of {}", items.len()),
            DeValue::Table(_) => "a table".to_owned(),
        };
        self.error(format!("{} takes {form}, not {found}", Quoted(self.key)))
    }

    pub(super) fn is_list(self) -> bool {
        self.item.get_ref().is_array()
    }

    pub(super) fn each<T>(self, read: impl FnMut(Self) -> Read<T>) -> Read<Vec<T>> {
        let DeValue::Array(items) = self.item.get_ref() else {
            let tables = format!("a list of tables, each under `[[{}]]`", self.key);
            let is_table = self.item.get_ref().is_table();
            return Err(self.unfit(if is_table {
                &tables
            } else {
                "a list in square brackets"
            }));
        };
        items
            .iter()
            .map(|item| Self { item, ..self })
            .map(read)
            .collect()
    }

    pub(super) fn table(self, noun: &'static str, keys: &[&[&str]]) -> Read<Table<'a>> {
        let entries = self.item.get_ref().as_table();
        let entries = entries.ok_or_else(|| self.unfit(format_args!("{noun} as a table")))?;
        self.document.table(entries, self.origin(), noun, keys)
    }

    /// A table from names to numbers.
    pub(super) fn numbers_by_name(self) -> Read<Vec<(Name, f64)>> {
        let entries = self.item.get_ref().as_table();
        let entries = entries
            .ok_or_else(|| self.unfit("later steps and their times, such as `{ bake = 30 }`"))?;
        let pairs = entries.iter().map(|(key, item)| {
            let number = Self { item, ..self }.number()?;
            Ok((number.origin.of(Arc::from(&**key.get_ref())), number.value))
        });
        pairs.collect()
    }

    pub(super) fn name(self) -> Read<Name> {
        let text = self.item.get_ref().as_str();
        Ok(self
            .origin()
            .of(text.ok_or_else(|| self.unfit("text in quotes"))?.into()))
    }

    /// A TOML date, or text.
    pub(super) fn date(self) -> Read<Name> {
        match self.item.get_ref() {
            DeValue::Datetime(moment) => Ok(self.origin().of(moment.to_string().into())),
            _ => self.name(),
        }
    }

    pub(super) fn truth(self) -> Read<bool> {
        self.item
            .get_ref()
            .as_bool()
            .ok_or_else(|| self.unfit("`true` or `false`"))
    }

    fn as_number(self) -> Option<f64> {
        let number: f64 = match self.item.get_ref() {
            DeValue::Integer(number) => {
                i128::from_str_radix(number.as_str(), number.radix()).ok()? as f64
            }
            DeValue::Float(number) => number.as_str().parse().ok()?,
            _ => return None,
        };
        Some(number).filter(|it| !it.is_nan())
    }

    pub(super) fn number(self) -> Read<At<f64>> {
        Ok(self
            .origin()
            .of(self.as_number().ok_or_else(|| self.unfit("a number"))?))
    }

    pub(super) fn whole<T: std::str::FromStr + Display + Copy>(
        self,
        least: T,
        most: T,
    ) -> Read<At<T>> {
        // Beyond 2^53, the number that was read need not be the one that was written.
        let exact = self.as_number().filter(|it| it.abs() < 2_f64.powi(53));
        let whole = exact.and_then(|it| (it + 0.0).to_string().parse().ok());
        Ok(self.origin().of(whole
            .ok_or_else(|| self.unfit(format_args!("a whole number from {least} to {most}")))?))
    }

    /// Two numbers in a list.
    pub(super) fn span(self) -> Read<(f64, f64)> {
        match self.each(Self::number).as_deref() {
            Ok([from, to]) => Ok((from.value, to.value)),
            _ => Err(self.unfit("`[from, to]`, two numbers of which the last may be `inf`")),
        }
    }

    pub(super) fn dist(self) -> Read<Dist> {
        let dist = match (self.as_number(), self.item.get_ref().as_str()) {
            (Some(number), _) => Dist::constant(number),
            (_, Some(text)) => text.parse(),
            _ => {
                return Err(self.unfit("a number, or a distribution in quotes such as \"exp(10)\""));
            }
        };
        dist.map_err(|why| self.error(format_args!("`{}`: {why}", self.key)))
    }

    pub(super) fn time(self) -> Read<At<Time>> {
        let time = match self.as_number() {
            Some(number) => number.into(),
            None => self.dist()?.into(),
        };
        Ok(self.origin().of(time))
    }

    /// One of these words, in any letter case and with any marks between its parts.
    pub(super) fn choice<T: Copy>(self, choices: &[(&str, T)]) -> Read<At<T>> {
        let plain = |text: &str| text.replace([' ', '_', '-'], "").to_lowercase();
        let word = self.item.get_ref().as_str().map(plain);
        let Some(chosen) = choices.iter().find(|it| Some(plain(it.0)) == word) else {
            let words: Vec<_> = choices.iter().map(|it| format!("{:?}", it.0)).collect();
            return Err(self.unfit(format_args!("one of {}", words.join(", "))));
        };
        Ok(self.origin().of(chosen.1))
    }
}
