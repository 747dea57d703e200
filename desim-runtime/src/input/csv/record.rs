//! Cutting text into lines and cells.

use std::io::Read;

use csv::{ByteRecord, ReaderBuilder, StringRecord};

/// Excel's widest row has 16,384 cells, and its longest cell has 32,767 characters.
const MOST_MEBIBYTES: usize = 4;

/// A line that is not empty, or several if a cell has line breaks.
pub(super) struct Record<'a> {
    pub(super) line: u64,
    source: &'a str,
    cells: StringRecord,
    /// Only its start has been read, and no record follows it.
    is_too_long: bool,
}

/// The text's lines must end in `\n` alone.
pub(super) fn records(text: &str, separator: u8) -> impl Iterator<Item = Record<'_>> {
    let most = MOST_MEBIBYTES << 20;
    // With this line end, a quote that the last line leaves open shows as any other does.
    let bytes = text.as_bytes().chain(&b"\n"[..]);
    let mut reader = ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(bytes.take(0));
    let offset = |bytes| usize::try_from(bytes).map_or(text.len(), |it| it.min(text.len()));
    let mut is_too_long = false;
    let all = std::iter::from_fn(move || {
        if is_too_long {
            return None;
        }
        let (start, mut cells) = (reader.position().clone(), ByteRecord::with_capacity(64, 8));
        reader.get_mut().set_limit(most as u64 + 1);
        let is_read = reader.read_byte_record(&mut cells);
        let is_read = is_read.expect("rows of any width are allowed, and the text is in memory");
        let (from, to) = (offset(start.byte()), offset(reader.position().byte()));
        is_too_long = to - from > most;
        // The reader's position is ahead of the blank lines that it skips.
        let read = &text[from..if is_too_long { from } else { to }];
        let source = read.trim_start_matches('\n');
        (is_read || is_too_long).then(|| Record {
            line: start.line() + (read.len() - source.len()) as u64,
            source,
            cells: StringRecord::from_byte_record_lossy(cells),
            is_too_long,
        })
    });
    all.filter(|it| it.is_too_long || !it.is_filler())
}

impl Record<'_> {
    pub(super) fn width(&self) -> usize {
        self.cells.len()
    }

    pub(super) fn cells(&self) -> impl DoubleEndedIterator<Item = &str> + ExactSizeIterator {
        (0..self.width()).map(|index| self.cell(index))
    }

    /// It is empty beyond the last.
    pub(super) fn cell(&self, index: usize) -> &str {
        let cell = self.cells.get(index).unwrap_or("");
        // The reader takes a quote for text if a space stands before it.
        let inside = || cell.trim().strip_prefix('"')?.strip_suffix('"');
        let unquoted = cell.starts_with(' ').then(inside).flatten();
        unquoted.unwrap_or(cell).trim()
    }

    /// The text that it was read from, with its line end if it has one.
    pub(super) fn source(&self) -> &str {
        self.source
    }

    fn is_filler(&self) -> bool {
        let is_empty = self.cells().all(str::is_empty) && self.check().is_ok();
        is_empty || matches!(self.source.trim(), "```" | "```csv")
    }

    /// The reader lets a stray quote swallow the lines below it without a word.
    pub(super) fn check(&self) -> Result<(), String> {
        if self.is_too_long {
            return Err(format!(
                "the row is longer than {MOST_MEBIBYTES} MiB; either this is not CSV, or a cell \
                 opens a quote and does not close it"
            ));
        }
        let mut rest = self.source;
        for cell in self.cells.iter().filter(|it| it.contains('\n')) {
            let written = format!("\"{}\"", cell.replace('"', "\"\""));
            let Some((_, after)) = rest.split_once(&written) else {
                return Err("a cell opens a quote and does not close it".to_owned());
            };
            rest = after;
        }
        Ok(())
    }
}
