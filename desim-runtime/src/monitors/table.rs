//! Tables: a row for each patient, order or audit.

pub(crate) mod row;

use std::any::Any;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::sync::Arc;

use self::row::{ToCell, ToRow};
use crate::kernel::env::Env;
use crate::kernel::error::ErrorKind;
use crate::kernel::handle::{Handle, Key};
use crate::kernel::shared::Shared;

/// Keeps every row that it is given until the statistics are reset, so it grows with the run. A
/// study writes the rows of all its replications to `tables/NAME.csv` in its folder.
///
/// ```
/// use desim_runtime::prelude::*;
///
/// #[derive(Clone, Row)]
/// struct Patient {
///     id: u32,
///     wait: Option<f64>,
///     outcome: &'static str,
/// }
///
/// let mut env = Env::new();
/// let patients = env.table("patients");
/// patients.record(&mut env, Patient { id: 1, wait: None, outcome: "left" });
/// assert_eq!(patients.rows(&env)[0].outcome, "left");
/// ```
pub struct Table<R>(Shared<Vec<R>>);

impl<R> Clone for Table<R> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<R> Copy for Table<R> {}

impl<R> std::fmt::Debug for Table<R> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Table").field(&self.0).finish()
    }
}

/// A table, with the type of its rows hidden.
#[derive(Clone)]
struct AnyTable {
    key: Key,
    /// The typed handle, for whoever asks for the name again.
    handle: Arc<dyn Any + Send + Sync>,
    clear: fn(&mut Env, Key),
    #[cfg(feature = "experiment")]
    headings: &'static [&'static str],
    #[cfg(feature = "experiment")]
    push_lines: fn(&Env, Key, &str, &mut String),
}

/// They have no measures, so a monitor may have the same name as one.
#[derive(Clone, Default)]
struct Tables {
    by_name: BTreeMap<String, AnyTable>,
    /// The names in lower case. Where files ignore case, one table's would replace another's.
    files: BTreeSet<String>,
}

/// A file's name can have 255 bytes on most systems.
const LONGEST_NAME: usize = 200;

impl Env {
    /// The table of this name, which is made on first use. The name is also that of a file, so it
    /// has only letters, digits, `_` and `-`.
    #[track_caller]
    pub fn table<R: ToRow + Clone + Send + 'static>(&mut self, name: &str) -> Table<R> {
        if let Some(known) = self.singleton_mut::<Tables>().by_name.get(name) {
            if let Some(&table) = known.handle.downcast_ref() {
                return table;
            }
            let message = format!("the table `{name}` has rows of another type");
            self.reject(ErrorKind::BadArgument, message);
        }
        let is_plain = |it: char| it.is_alphanumeric() || "_-".contains(it);
        if !(1..=LONGEST_NAME).contains(&name.len()) || !name.chars().all(is_plain) {
            let message = format!(
                "a table cannot be called {name:?}: its file needs a name of 1 to {LONGEST_NAME} \
                 bytes, with only letters, digits, `_` and `-`"
            );
            self.reject(ErrorKind::BadArgument, message);
        }
        if !self
            .singleton_mut::<Tables>()
            .files
            .insert(name.to_lowercase())
        {
            let message = format!(
                "the table `{name}` differs from another only in letter case, so on some systems \
                 they would have the same file"
            );
            self.reject(ErrorKind::BadArgument, message);
        }
        let table = Table(self.permanent(Vec::new()).named(self, name));
        let entry = AnyTable {
            key: table.0.key(),
            handle: Arc::new(table),
            clear: |env, key| env.state_of_mut::<Vec<R>>(key).clear(),
            #[cfg(feature = "experiment")]
            headings: R::HEADINGS,
            #[cfg(feature = "experiment")]
            push_lines: |env, key, start, text| {
                for row in env.state_of::<Vec<R>>(key) {
                    text.push_str(start);
                    row.push_cells(text);
                    text.push('\n');
                }
            },
        };
        self.singleton_mut::<Tables>()
            .by_name
            .insert(name.into(), entry);
        table
    }

    /// Adds a line to `text` for each row of each table, with `start` as its first cells. After each
    /// table, `each` hears its name, its headings and how many bytes it took.
    #[cfg(feature = "experiment")]
    pub(crate) fn push_tables(
        &self,
        start: &str,
        text: &mut String,
        mut each: impl FnMut(&str, &[&str], usize),
    ) {
        for (name, table) in self
            .singleton::<Tables>()
            .into_iter()
            .flat_map(|it| &it.by_name)
        {
            let before = text.len();
            (table.push_lines)(self, table.key, start, text);
            each(name, table.headings, text.len() - before);
        }
    }

    pub(super) fn clear_tables(&mut self) {
        if self.singleton::<Tables>().is_none() {
            return;
        }
        let tables = std::mem::take(self.singleton_mut::<Tables>());
        for table in tables.by_name.values() {
            (table.clear)(self, table.key);
        }
        *self.singleton_mut() = tables;
    }
}

impl<R: ToRow + 'static> Table<R> {
    /// Adds a row.
    #[inline]
    #[track_caller]
    pub fn record(self, env: &mut Env, row: R) {
        env[self.0].push(row);
    }

    /// The rows since the statistics were last reset, oldest first.
    #[must_use]
    #[track_caller]
    pub fn rows(self, env: &Env) -> &[R] {
        &env[self.0]
    }

    /// Writes the rows to a file, under a line of headings. `None` and NaN are empty cells.
    ///
    /// # Errors
    /// The file cannot be written.
    #[track_caller]
    pub fn write_csv(self, env: &Env, path: impl AsRef<Path>) -> io::Result<()> {
        let (rows, path) = (self.rows(env), path.as_ref());
        let write = || {
            let mut file = BufWriter::new(File::create(path)?);
            for line in lines(rows) {
                // Readers skip a blank line, which would lose a row of one empty cell.
                let line = if line == "," { "\"\"" } else { &line[1..] };
                writeln!(file, "{line}")?;
            }
            file.flush()
        };
        write().map_err(|why| {
            let message = format!("cannot write {}: {why}", path.display());
            io::Error::new(why.kind(), message)
        })
    }
}

/// The headings and then each row, with a comma before every cell.
fn lines<R: ToRow>(rows: &[R]) -> impl Iterator<Item = String> {
    let mut headings = String::new();
    for heading in R::HEADINGS {
        heading.push_cell(&mut headings);
    }
    std::iter::once(headings).chain(rows.iter().map(|row| {
        let mut line = String::new();
        row.push_cells(&mut line);
        line
    }))
}
