//! Finding the line that names a table's columns, and with it the separator.

use std::collections::HashMap;

use super::names::same_name;
use super::record::{Record, records};
use super::row::Column;
use crate::input::error::{InputError, ensure, quoted};

/// A header of one column fits any of these. The semicolon is first, so that a decimal comma
/// below such a header stays in its cell.
const SEPARATORS: [u8; 4] = *b";\t,|";

/// How many rows that are not empty may stand above the header.
const TITLE_ROWS: usize = 100;

pub(super) struct Header<'a> {
    pub(super) separator: u8,
    pub(super) names: Record<'a>,
    /// Its cells up to the last that has a name.
    pub(super) named_width: usize,
    /// Where each column of the row type is.
    pub(super) places: Vec<Option<usize>>,
}

impl<'a> Header<'a> {
    /// The first line that names all the required columns, with any separator.
    pub(super) fn find(text: &'a str, columns: &[Column]) -> Result<Self, InputError> {
        let candidates = SEPARATORS.into_iter().flat_map(|separator| {
            let top = records(text, separator).take(TITLE_ROWS + 1);
            top.map(move |names| Self::new(names, separator, columns))
        });
        let best = candidates.min_by_key(|header| header.faults(columns));
        let header = best.ok_or_else(|| InputError::new("the file is empty"))?;
        let checked = header.check(columns, text);
        checked.map_err(|error| error.at_line(header.names.line))?;
        Ok(header)
    }

    fn new(names: Record<'a>, separator: u8, columns: &[Column]) -> Self {
        let is_free = |name: &str| columns.iter().all(|it| it.name != name);
        let place = |column: &Column| {
            let is_alike = |name| same_name(name, column.name) && is_free(name);
            let exact = names.cells().position(|name| name == column.name);
            exact.or_else(|| names.cells().position(is_alike))
        };
        let last = names.cells().rposition(|it| !it.is_empty());
        Self {
            separator,
            named_width: last.map_or(0, |it| it + 1),
            places: columns.iter().map(place).collect(),
            names,
        }
    }

    fn named(&self) -> impl Iterator<Item = &str> {
        self.names.cells().filter(|it| !it.is_empty())
    }

    fn missing<'c>(&self, columns: &'c [Column]) -> impl Iterator<Item = &'c Column> {
        let places = columns.iter().zip(&self.places);
        places.filter_map(|(column, place)| place.is_none().then_some(column))
    }

    /// The least is the header, or the line that a message about its absence should show.
    fn faults(&self, columns: &[Column]) -> impl Ord + use<> {
        let required = self.missing(columns).filter(|it| it.is_required).count();
        let is_unknown = self.places.iter().all(Option::is_none);
        let named = if is_unknown { self.named().count() } else { 0 };
        // Under the wrong separator, `a,` is one name, which would pass for `a`.
        let has_separator = || (self.names.source().bytes()).any(|it| SEPARATORS.contains(&it));
        let is_unsplit = self.names.width() == 1 && has_separator();
        let (narrowness, line) = (usize::MAX - named, self.names.line);
        (required, is_unknown, narrowness, is_unsplit, line)
    }

    fn check(&self, columns: &[Column], text: &str) -> Result<(), InputError> {
        let found_none = self.places.iter().all(Option::is_none);
        let needed = |column: &&Column| column.is_required || found_none;
        let missing = self.missing(columns).filter(needed);
        let missing: Vec<_> = missing.map(|it| format!("`{}`", it.name)).collect();
        ensure!(
            missing.is_empty() || !text.contains([char::REPLACEMENT_CHARACTER, '\0']),
            "found no column {}, and the file is not UTF-8 text; save it as \"CSV UTF-8\"",
            missing.join(" or ")
        );
        self.names.check().map_err(InputError::new)?;
        let shown: Vec<_> = self.named().take(20).map(quoted).collect();
        ensure!(
            missing.is_empty(),
            "found no column {} in the header, which has {}",
            missing.join(" or "),
            shown.join(", ")
        );
        for column in columns {
            let given = self.named().filter(|it| same_name(it, column.name));
            let wanted = columns.iter().filter(|it| same_name(it.name, column.name));
            ensure!(
                given.count() <= wanted.count(),
                "the header has more than one column `{}`",
                column.name
            );
        }
        self.check_apart(columns)
    }

    /// Columns such as `p1_12` and `p11_2` are told apart only by their exact names.
    fn check_apart(&self, columns: &[Column]) -> Result<(), InputError> {
        let mut owners = HashMap::new();
        for (column, place) in columns.iter().zip(&self.places) {
            let Some(place) = *place else { continue };
            let owner = *owners.entry(place).or_insert(column.name);
            ensure!(
                owner == column.name,
                "the column {} may be `{owner}` or `{}`; give it that very name",
                quoted(self.names.cell(place)),
                column.name
            );
        }
        Ok(())
    }
}
