//! What `#[derive(Row)]` and `#[derive(ToCell)]` write rows with.

use std::fmt::Write;

use crate::spreadsheet::{cell, push_number};

/// What a [`Table`](crate::Table) can keep. `#[derive(Row)]` implements it for a struct whose
/// fields are all [`ToCell`].
#[diagnostic::on_unimplemented(
    message = "a table cannot keep a `{Self}`",
    note = "a row is a struct with `#[derive(Clone, Row)]`, and a named field for each column"
)]
pub trait ToRow {
    #[doc(hidden)]
    const HEADINGS: &'static [&'static str];

    /// Adds each field, after a comma.
    #[doc(hidden)]
    fn push_cells(&self, line: &mut String);
}

/// What a field of a [`Table`](crate::Table)'s row can be: a number, `bool`, `String`,
/// `&'static str`, an enum with `#[derive(ToCell)]`, or an `Option` of one of those.
#[diagnostic::on_unimplemented(
    message = "a `{Self}` cannot be written in a cell of a table",
    note = "a field can be a number, a `bool`, text, an enum with `#[derive(ToCell)]`, or an \
            `Option` of one of those"
)]
pub trait ToCell {
    /// Adds a comma, and then itself.
    #[doc(hidden)]
    fn push_cell(&self, line: &mut String);
}

impl ToCell for f64 {
    fn push_cell(&self, line: &mut String) {
        push_number(line, Some(*self));
        if self.is_infinite() {
            line.push_str(if *self > 0.0 { "inf" } else { "-inf" });
        }
    }
}

impl ToCell for f32 {
    fn push_cell(&self, line: &mut String) {
        f64::from(*self).push_cell(line);
    }
}

macro_rules! as_displayed {
    ($($kind:ty)*) => {$(
        impl ToCell for $kind {
            fn push_cell(&self, line: &mut String) {
                write!(line, ",{self}").expect("a string takes anything");
            }
        }
    )*};
}

as_displayed!(bool u8 u16 u32 u64 usize i8 i16 i32 i64 isize);

impl ToCell for &str {
    fn push_cell(&self, line: &mut String) {
        line.push(',');
        line.push_str(&cell(self));
    }
}

impl ToCell for String {
    fn push_cell(&self, line: &mut String) {
        self.as_str().push_cell(line);
    }
}

impl<T: ToCell> ToCell for Option<T> {
    fn push_cell(&self, line: &mut String) {
        match self {
            Some(value) => value.push_cell(line),
            None => line.push(','),
        }
    }
}
