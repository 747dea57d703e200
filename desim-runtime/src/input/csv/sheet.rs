//! The rows below a header, and the signs that one is not what it seems.

use super::header::Header;
use super::names::same_name;
use super::record::{Record, records};
use super::row::Column;
use crate::input::error::{InputError, quoted};

/// The labels with which spreadsheets sum up a table.
const SUMMARIES: [&str; 7] = [
    "total",
    "totals",
    "grand total",
    "sum",
    "summe",
    "average",
    "mean",
];

pub(super) struct Sheet<'a> {
    text: &'a str,
    pub(super) header: Header<'a>,
}

impl<'a> Sheet<'a> {
    /// The text's lines must end in `\n` alone.
    pub(super) fn find(text: &'a str, columns: &[Column]) -> Result<Self, InputError> {
        Header::find(text, columns).map(|header| Self { text, header })
    }

    /// A table of one column has none.
    pub(super) fn separator(&self) -> Option<u8> {
        (self.header.names.width() > 1).then_some(self.header.separator)
    }

    /// Visits the line and the cells of each row, in the order of the row type's columns.
    pub(super) fn each_row(
        &self,
        mut visit: impl FnMut(u64, &[&str]) -> Result<(), String>,
    ) -> Result<(), InputError> {
        let (header, top) = (&self.header, self.header.names.line);
        let below = records(self.text, header.separator).skip_while(|it| it.line <= top);
        let (mut rows, mut first) = (below.peekable(), None);
        let mut least_width = header.named_width;
        while let Some(row) = rows.next() {
            let cell = |place: &Option<usize>| place.map_or("", |place| row.cell(place));
            let cells: Vec<_> = header.places.iter().map(cell).collect();
            let has_digit = |cell: &str| cell.contains(char::is_numeric);
            let may_be_units = first.is_none() && !row.cells().any(has_digit);
            let advice = if may_be_units && row.check().is_ok() {
                "; if this is a row of units, remove it"
            } else {
                ""
            };
            let (first_width, has_labels) =
                *first.get_or_insert_with(|| (row.width(), summary_label(&row).is_some()));
            row.check()
                .and_then(|()| self.check_width(&row, first_width))
                .and_then(|()| match rows.peek() {
                    Some(_) => Ok(()),
                    None => check_last(&row, least_width, has_labels),
                })
                .and_then(|()| visit(row.line, &cells))
                .map_err(|why| InputError::new(why + advice).at_line(row.line))?;
            least_width = least_width.min(row.width());
        }
        let no_rows = || InputError::new("there are no rows below the header").at_line(top);
        first.map(drop).ok_or_else(no_rows)
    }

    /// A separator inside a cell that has no quotes would shift the cells after it.
    fn check_width(&self, row: &Record<'_>, first_width: usize) -> Result<(), String> {
        let (width, names) = (row.width(), self.header.names.width());
        let mut unnamed = row.cells().skip(self.header.named_width);
        if width <= names || width == first_width && unnamed.all(str::is_empty) {
            return Ok(());
        }
        Err(format!(
            "the row has {width} cells, but the header has {names}; a cell with {:?} in it needs \
             quotes",
            char::from(self.header.separator)
        ))
    }
}

/// `least_width` is that of the rows above, and `has_labels` says that the first reads like a
/// summary too.
fn check_last(row: &Record<'_>, least_width: usize, has_labels: bool) -> Result<(), String> {
    if let Some(label) = summary_label(row).filter(|_| !has_labels) {
        let label = quoted(label);
        return Err(format!(
            "the row {label} looks like a summary of those above it; remove it, or if it is not \
             one, put another row last"
        ));
    }
    if row.width() < least_width && !row.source().ends_with('\n') {
        return Err(format!(
            "the file seems to be cut short: its last row has {} of {least_width} cells, and no \
             line end",
            row.width()
        ));
    }
    Ok(())
}

fn summary_label<'a>(row: &'a Record<'_>) -> Option<&'a str> {
    let label = row.cells().find(|cell| !cell.is_empty())?;
    let is_summary = SUMMARIES.iter().any(|it| same_name(it, label));
    is_summary.then_some(label)
}
