//! Reads CSV files, as spreadsheets save them, into a model's own row type.
//!
//! `record` cuts the text into cells, `header` and `sheet` find the table among them, `number`
//! decides what a point and a comma mean, and `cell` turns a cell into a value. `row` is what
//! `#[derive(Row)]` is written against.

mod cell;
mod header;
mod names;
mod number;
mod rates;
mod record;
mod row;
mod sheet;
#[cfg(feature = "experiment")]
mod table;

use std::borrow::Cow;
use std::path::Path;

pub use cell::{Cell, FromCell, variant};
use number::Marks;
pub use row::{Column, Fields, Row};
use sheet::Sheet;
#[cfg(feature = "experiment")]
pub(crate) use table::read_table;

use super::{InputError, read_file};

/// Reads a file into one [`Row`] for each line of its table.
///
/// The columns are found by name, in any order and letter case, and others are ignored. The file
/// may have commas, semicolons or tabs, decimal commas, a byte-order mark, empty rows and a title.
///
/// ```
/// use desim_runtime::prelude::*;
///
/// #[derive(Row)]
/// struct Job {
///     #[row(ascending, min = 0)]
///     arrival: f64,
///     service: f64,
/// }
///
/// # let path = std::env::temp_dir().join(format!("desim-jobs-{}.csv", std::process::id()));
/// std::fs::write(&path, "Arrival;Service\n0;3\n2,5;1\n")?;
/// let jobs: Vec<Job> = read_csv(&path)?;
/// assert_eq!((jobs[1].arrival, jobs[1].service), (2.5, 1.0));
/// # std::fs::remove_file(path)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// Names the line and the cause. A table with no rows is refused too, as a failed export leaves.
pub fn read_csv<T: Row>(path: impl AsRef<Path>) -> Result<Vec<T>, InputError> {
    Csv::new().read(path)
}

/// A way of reading CSV. [`read_csv`] is the usual one, and this serves where it would have to
/// guess, or for text that is not in a file.
///
/// ```
/// use desim_runtime::Csv;
/// use desim_runtime::prelude::*;
///
/// #[derive(Row)]
/// struct Order {
///     weight: f64,
/// }
///
/// let text = "order;weight\nA;1.250";
/// assert!(Csv::new().parse::<Order>(text).is_err());
/// assert_eq!(Csv::new().decimal_comma().parse::<Order>(text)?[0].weight, 1250.0);
/// assert_eq!(Csv::new().decimal_point().parse::<Order>(text)?[0].weight, 1.25);
/// # Ok::<(), InputError>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct Csv {
    decimal: Option<char>,
}

impl Csv {
    /// Tells the decimal mark from the numbers in the table.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads `1,250` as one and a quarter, and `1.250` as 1250.
    pub fn decimal_comma(mut self) -> Self {
        self.decimal = Some(',');
        self
    }

    /// Reads `1.250` as one and a quarter, and `1,250` as 1250.
    pub fn decimal_point(mut self) -> Self {
        self.decimal = Some('.');
        self
    }

    /// Reads a file.
    ///
    /// # Errors
    /// As for [`read_csv`].
    pub fn read<T: Row>(self, path: impl AsRef<Path>) -> Result<Vec<T>, InputError> {
        let path = path.as_ref();
        let rows = self.parse(read_file(path)?);
        rows.map_err(|error| error.in_file(path))
    }

    /// Reads the contents of a file, such as `include_str!` gives.
    ///
    /// # Errors
    /// As for [`read_csv`].
    pub fn parse<T: Row>(self, contents: impl AsRef<[u8]>) -> Result<Vec<T>, InputError> {
        let text = decoded(contents.as_ref());
        let sheet = Sheet::find(&text, T::COLUMNS)?;
        let decimal = match self.decimal {
            Some(mark) => Some(mark),
            None => decimal_mark(&sheet, T::COLUMNS)?,
        };
        let mut rows = Vec::new();
        sheet.each_row(|_, cells| {
            let row = T::read(&Fields::new(T::COLUMNS, cells, decimal), rows.last())?;
            rows.push(row);
            Ok(())
        })?;
        Ok(rows)
    }
}

/// The text, with lines that end in `\n` alone.
fn decoded(bytes: &[u8]) -> Cow<'_, str> {
    let (mut text, ..) = encoding_rs::UTF_8.decode(bytes);
    for end in ["\r\n", "\r"] {
        if text.contains(end) {
            text = text.replace(end, "\n").into();
        }
    }
    text
}

fn decimal_mark(sheet: &Sheet, columns: &[Column]) -> Result<Option<char>, InputError> {
    let mut marks = Marks::default();
    sheet.each_row(|_, cells| {
        let numbers = cells.iter().zip(columns).filter(|it| it.1.is_number);
        numbers.for_each(|(text, _)| marks.see(text));
        Ok(())
    })?;
    Ok(marks.decimal(sheet.separator()))
}
