//! What `#[derive(Row)]` is written against.

use std::fmt::Debug;

use super::cell::{Cell, FromCell};
use crate::input::error::quoted;

/// A struct with a field for each column of a table. Derive it, and read it with
/// [`read_csv`](crate::read_csv).
pub trait Row: Sized {
    #[doc(hidden)]
    const COLUMNS: &'static [Column];

    #[doc(hidden)]
    fn read(fields: &Fields<'_>, above: Option<&Self>) -> Result<Self, String>;
}

#[doc(hidden)]
pub struct Column {
    pub name: &'static str,
    pub is_required: bool,
    pub is_number: bool,
}

/// The cells of one line, in the order of the columns. Its errors leave out the line.
#[doc(hidden)]
pub struct Fields<'a> {
    columns: &'a [Column],
    cells: &'a [&'a str],
    decimal: Option<char>,
}

#[expect(clippy::missing_errors_doc, reason = "only generated code uses it")]
impl<'a> Fields<'a> {
    pub(super) fn new(columns: &'a [Column], cells: &'a [&'a str], decimal: Option<char>) -> Self {
        Self {
            columns,
            cells,
            decimal,
        }
    }

    pub fn get<T: FromCell>(&self, index: usize) -> Result<T, String> {
        let (text, decimal) = (self.cells[index], self.decimal);
        if text.is_empty() {
            let empty = || format!("`{}` is empty", self.columns[index].name);
            return T::from_empty().ok_or_else(empty);
        }
        if text.contains(char::REPLACEMENT_CHARACTER) {
            return Err(self.refuse(index, "which is not UTF-8; save the file as \"CSV UTF-8\""));
        }
        T::from_cell(Cell { text, decimal }).map_err(|why| self.refuse(index, &why))
    }

    pub fn get_or_default<T: FromCell + Default>(&self, index: usize) -> Result<T, String> {
        if self.cells[index].is_empty() {
            Ok(T::default())
        } else {
            self.get(index)
        }
    }

    /// Requires the number in a cell, unless that is empty, to be within these bounds.
    pub fn within(&self, index: usize, min: f64, max: f64) -> Result<(), String> {
        match self.get(index)? {
            Some::<f64>(number) if number < min => {
                Err(self.refuse(index, &format!("but must be at least {min}")))
            }
            Some(number) if number > max => {
                Err(self.refuse(index, &format!("but must be at most {max}")))
            }
            _ => Ok(()),
        }
    }

    pub fn ascending<T: PartialOrd + Debug>(
        &self,
        index: usize,
        value: &T,
        above: Option<&T>,
    ) -> Result<(), String> {
        match above {
            Some(above) if value < above => {
                let above = format!("{above:?}");
                let why = format!("which is out of order: the row above has {above:.60}");
                Err(self.refuse(index, &why))
            }
            _ => Ok(()),
        }
    }

    fn refuse(&self, index: usize, why: &str) -> String {
        let (name, text) = (self.columns[index].name, self.cells[index]);
        format!("`{name}` is {}, {why}", quoted(text))
    }
}
