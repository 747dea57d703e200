//! Tables whose columns are known only when the program runs.

use super::number::standard;
use super::sheet::Sheet;
use super::{Cell, Column, Fields, FromCell, decimal_mark, decoded};
use crate::input::InputError;

/// Gives `take` each row's line, and its cells in the order of the columns, with numbers as Rust
/// writes them. `check_other` is asked about each name in the header that is no column's.
pub(crate) fn read_table(
    bytes: &[u8],
    columns: &[Column],
    check_other: impl Fn(&str) -> Result<(), String>,
    mut take: impl FnMut(u64, &[String]) -> Result<(), String>,
) -> Result<(), InputError> {
    let text = decoded(bytes);
    let sheet = Sheet::find(&text, columns)?;
    let header = &sheet.header;
    for (place, name) in header.names.cells().enumerate() {
        if !name.is_empty() && !header.places.contains(&Some(place)) {
            check_other(name).map_err(|why| InputError::new(why).at_line(header.names.line))?;
        }
    }
    let decimal = decimal_mark(&sheet, columns)?;
    sheet.each_row(|line, cells| {
        let fields = Fields::new(columns, cells, decimal);
        // A number's column may have a word, such as `inf`.
        let cell = |index: usize| {
            if columns[index].is_number && cells[index].contains(char::is_numeric) {
                fields.get(index).map(|Digits(text)| text)
            } else {
                fields.get(index)
            }
        };
        take(
            line,
            &(0..columns.len())
                .map(cell)
                .collect::<Result<Vec<_>, _>>()?,
        )
    })
}

/// A number with all of its digits.
struct Digits(String);

impl FromCell for Digits {
    fn from_cell(cell: Cell<'_>) -> Result<Self, String> {
        standard(cell.text, cell.decimal).map(|it| Self(it.into_owned()))
    }
}
