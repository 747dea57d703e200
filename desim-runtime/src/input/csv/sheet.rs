//! Finding a table in a file: its separator, its header and its rows.

use csv::{ReaderBuilder, StringRecord};

use super::row::{Column, quoted};
use crate::input::error::{InputError, ensure};

/// A header of one column fits any of these. The semicolon is first, so that a decimal comma
/// below such a header stays in its cell.
const SEPARATORS: [u8; 4] = *b";\t,|";

/// How many rows that are not empty may stand above the header.
const TITLE_ROWS: usize = 100;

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

pub(super) struct Sheet {
    text: String,
    header: Header,
}

struct Header {
    separator: u8,
    line: u64,
    names: Vec<String>,
    /// Under the wrong separator, `a,` is one name, which would pass for `a`.
    is_unsplit: bool,
    /// Where each column of the row type is.
    places: Vec<Option<usize>>,
}

impl Sheet {
    /// The header is the first line that names all the required columns, with any separator.
    pub(super) fn find(bytes: &[u8], columns: &[Column]) -> Result<Self, InputError> {
        let (text, _, is_garbled) = encoding_rs::UTF_8.decode(bytes);
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let candidates = SEPARATORS.into_iter().flat_map(|separator| {
            let top = records(&text, separator).take(TITLE_ROWS + 1);
            top.map(move |record| Header::new(&record, separator, columns))
        });
        let best = candidates.min_by_key(|header| header.faults(columns));
        let header = best.ok_or_else(|| InputError::new("the file is empty"))?;
        let checked = header.check(columns, is_garbled);
        checked.map_err(|error| error.at_line(header.line))?;
        Ok(Self { text, header })
    }

    /// A table of one column has none.
    pub(super) fn separator(&self) -> Option<u8> {
        (self.header.names.len() > 1).then_some(self.header.separator)
    }

    /// Visits the cells of each row, in the order of the row type's columns.
    pub(super) fn each_row(
        &self,
        mut visit: impl FnMut(&[&str]) -> Result<(), String>,
    ) -> Result<(), InputError> {
        let header = &self.header;
        let below = records(&self.text, header.separator).skip_while(|it| it.line <= header.line);
        let (mut rows, mut first) = (below.peekable(), None);
        while let Some(row) = rows.next() {
            let cell = |place: &Option<usize>| place.map_or("", |place| row.cell(place));
            let cells: Vec<_> = header.places.iter().map(cell).collect();
            let is_last = rows.peek().is_none();
            let has_digit = |cell: &str| cell.contains(char::is_numeric);
            let advice = if first.is_none() && !row.cells().any(has_digit) {
                "; if this is a row of units, remove it"
            } else {
                ""
            };
            let (first_width, first_label) =
                first.get_or_insert_with(|| (row.cells.len(), row.summary_label().is_some()));
            row.check_quotes()
                .and_then(|()| header.check_width(&row, *first_width))
                .and_then(|()| match row.summary_label() {
                    Some(label) if is_last && !*first_label => Err(format!(
                        "the row {} looks like a summary of those above it; remove it",
                        quoted(label)
                    )),
                    _ => visit(&cells),
                })
                .map_err(|why| InputError::new(why + advice).at_line(row.line))?;
        }
        let no_rows = || InputError::new("there are no rows below the header").at_line(header.line);
        first.map(drop).ok_or_else(no_rows)
    }
}

impl Header {
    fn new(record: &Record<'_>, separator: u8, columns: &[Column]) -> Self {
        let names: Vec<_> = record.cells().map(str::to_owned).collect();
        let place = |column: &Column| {
            let exact = names.iter().position(|name| name == column.name);
            exact.or_else(|| names.iter().position(|name| same_name(name, column.name)))
        };
        let has_separator = record.source.bytes().any(|it| SEPARATORS.contains(&it));
        Self {
            separator,
            is_unsplit: names.len() == 1 && has_separator,
            line: record.line,
            places: columns.iter().map(place).collect(),
            names,
        }
    }

    fn missing<'a>(&self, columns: &'a [Column]) -> impl Iterator<Item = &'a Column> {
        let places = columns.iter().zip(&self.places);
        places.filter_map(|(column, place)| place.is_none().then_some(column))
    }

    /// The least is the header, or the line that a message about its absence should show.
    fn faults(&self, columns: &[Column]) -> impl Ord + use<> {
        let required = self.missing(columns).filter(|it| it.is_required).count();
        let missing = self.missing(columns).count();
        let named = self.names.iter().filter(|it| !it.is_empty()).count();
        let is_unknown = missing == columns.len();
        let narrowness = if is_unknown { usize::MAX - named } else { 0 };
        (required, is_unknown, narrowness, self.is_unsplit, self.line)
    }

    fn check(&self, columns: &[Column], is_garbled: bool) -> Result<(), InputError> {
        let found_none = self.places.iter().all(Option::is_none);
        let needed = |column: &&Column| column.is_required || found_none;
        let missing = self.missing(columns).filter(needed);
        let missing: Vec<_> = missing.map(|it| format!("`{}`", it.name)).collect();
        ensure!(
            missing.is_empty() || !is_garbled,
            "found no column {}, and the file is not UTF-8 text; save it as \"CSV UTF-8\"",
            missing.join(" or ")
        );
        let shown = self.names.iter().filter(|it| !it.is_empty()).take(20);
        ensure!(
            missing.is_empty(),
            "found no column {} in the header, which has {}",
            missing.join(" or "),
            shown.map(|it| quoted(it)).collect::<Vec<_>>().join(", ")
        );
        for column in columns {
            let is_alike = |name: &&String| same_name(name, column.name);
            let wanted = columns.iter().filter(|it| same_name(it.name, column.name));
            ensure!(
                self.names.iter().filter(is_alike).count() <= wanted.count(),
                "the header has more than one column `{}`",
                column.name
            );
        }
        Ok(())
    }

    /// A separator inside a cell that has no quotes would shift the cells after it.
    fn check_width(&self, row: &Record<'_>, first_width: usize) -> Result<(), String> {
        let (width, names) = (row.cells.len(), self.names.len());
        let last = self.names.iter().rposition(|it| !it.is_empty());
        let mut unnamed = row.cells().skip(last.map_or(0, |last| last + 1));
        if width <= names || width == first_width && unnamed.all(str::is_empty) {
            return Ok(());
        }
        Err(format!(
            "the row has {width} cells, but the header has {names}; a cell with {:?} in it needs \
             quotes",
            char::from(self.separator)
        ))
    }
}

/// A line that is not empty, or several if a cell has line breaks.
struct Record<'a> {
    line: u64,
    source: &'a str,
    cells: StringRecord,
}

fn records(text: &str, separator: u8) -> impl Iterator<Item = Record<'_>> {
    let mut reader = ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    let offset = |bytes| usize::try_from(bytes).expect("the text is in memory");
    let all = std::iter::from_fn(move || {
        let (start, mut cells) = (reader.position().clone(), StringRecord::new());
        let is_read = reader.read_record(&mut cells);
        let is_read = is_read.expect("rows of any width are allowed, and the text is UTF-8");
        // The reader's position is ahead of the blank lines that it skips.
        let read = &text[offset(start.byte())..offset(reader.position().byte())];
        let source = read.trim_start_matches('\n');
        let line = start.line() + (read.len() - source.len()) as u64;
        is_read.then_some(Record {
            line,
            source,
            cells,
        })
    });
    let is_code_fence = |record: &Record<'_>| matches!(record.source.trim(), "```" | "```csv");
    all.filter(move |record| !record.cells().all(str::is_empty) && !is_code_fence(record))
}

impl Record<'_> {
    fn cells(&self) -> impl Iterator<Item = &str> {
        (0..self.cells.len()).map(|index| self.cell(index))
    }

    fn cell(&self, index: usize) -> &str {
        let cell = self.cells.get(index).unwrap_or("");
        // The reader takes a quote for text if a space stands before it.
        let inside = || cell.trim().strip_prefix('"')?.strip_suffix('"');
        let unquoted = cell.starts_with(' ').then(inside).flatten();
        unquoted.unwrap_or(cell).trim()
    }

    /// The reader lets a stray quote swallow the lines below it without a word.
    fn check_quotes(&self) -> Result<(), String> {
        let is_closed = |cell: &str| {
            let written = format!("\"{}\"", cell.replace('"', "\"\""));
            self.source.contains(&written)
        };
        let mut long = self.cells.iter().filter(|cell| cell.contains('\n'));
        if long.all(is_closed) {
            return Ok(());
        }
        Err("a cell opens a quote and does not close it".to_owned())
    }

    fn summary_label(&self) -> Option<&str> {
        let label = self.cells().find(|cell| !cell.is_empty())?;
        let is_summary = SUMMARIES.iter().any(|it| same_name(it, label));
        is_summary.then_some(label)
    }
}

/// Whether two names differ at most in letter case, spaces and punctuation.
pub(super) fn same_name(one: &str, other: &str) -> bool {
    fn essence(name: &str) -> impl Iterator<Item = char> {
        let is_filler = |it: &char| it.is_whitespace() || "_-.,;:|#\"()（）[]".contains(*it);
        let letters = name.chars().filter(move |it| !is_filler(it));
        letters.flat_map(char::to_lowercase)
    }
    one == other || essence(one).next().is_some() && essence(one).eq(essence(other))
}
