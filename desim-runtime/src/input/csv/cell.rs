//! Turning one cell into a value.

use super::names::same_name;
use super::number::standard;

/// One cell of a table.
#[derive(Clone, Copy, Debug)]
pub struct Cell<'a> {
    pub(super) text: &'a str,
    pub(super) decimal: Option<char>,
}

impl<'a> Cell<'a> {
    /// The text, without quotes or spaces around it.
    #[must_use]
    pub fn text(self) -> &'a str {
        self.text
    }

    /// The finite number that it holds, with the table's decimal mark.
    ///
    /// # Errors
    /// A clause such as "which is not a number".
    pub fn number(self) -> Result<f64, String> {
        let number = standard(self.text, self.decimal)?.parse().ok();
        let finite = number.filter(|it: &f64| it.is_finite());
        finite.ok_or_else(|| "which is too large".to_owned())
    }

    fn whole_number(self) -> Result<i128, String> {
        let number = standard(self.text, self.decimal)?;
        let (whole, fraction) = number.split_once('.').unwrap_or((&number, ""));
        if let (Ok(whole), "") = (whole.parse(), fraction.trim_end_matches('0')) {
            return Ok(whole);
        }
        let number = self.number()?;
        if number.fract() != 0.0 {
            return Err("which is not a whole number".to_owned());
        }
        if number.abs() > 2_f64.powi(53) {
            return Err("which has lost digits; save it in full".to_owned());
        }
        #[expect(clippy::cast_possible_truncation, reason = "it is whole and in range")]
        Ok(number as i128)
    }
}

/// What a field of a [`Row`](crate::Row) can be: a number, `bool`, `String`, an `Option` of one, or
/// a type of your own. `#[derive(FromCell)]` reads an enum by the names of its variants.
pub trait FromCell: Sized {
    /// Whether it is read with [`Cell::number`], so that it shows the table's decimal mark.
    const IS_NUMBER: bool = false;

    /// Reads a cell that is not empty.
    ///
    /// # Errors
    /// A clause that can follow the column and its text, such as "which is not a colour".
    fn from_cell(cell: Cell<'_>) -> Result<Self, String>;

    /// What an empty cell means, if it is allowed.
    #[must_use]
    fn from_empty() -> Option<Self> {
        None
    }
}

impl FromCell for f64 {
    const IS_NUMBER: bool = true;

    fn from_cell(cell: Cell<'_>) -> Result<Self, String> {
        cell.number()
    }
}

impl FromCell for f32 {
    const IS_NUMBER: bool = true;

    fn from_cell(cell: Cell<'_>) -> Result<Self, String> {
        #[expect(clippy::cast_possible_truncation, reason = "the row asks for an `f32`")]
        let number = Some(cell.number()? as Self).filter(|it| it.is_finite());
        number.ok_or_else(|| "which is too large".to_owned())
    }
}

macro_rules! whole_numbers {
    ($($kind:ty)*) => {$(
        impl FromCell for $kind {
            const IS_NUMBER: bool = true;

            fn from_cell(cell: Cell<'_>) -> Result<Self, String> {
                let outside = |_| format!("which is not from {} to {}", Self::MIN, Self::MAX);
                cell.whole_number()?.try_into().map_err(outside)
            }
        }
    )*};
}

whole_numbers!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize);

impl FromCell for bool {
    fn from_cell(cell: Cell<'_>) -> Result<Self, String> {
        match &*cell.text.to_lowercase() {
            "true" | "yes" | "y" | "1" => Ok(true),
            "false" | "no" | "n" | "0" => Ok(false),
            _ => Err("which is none of true, false, yes, no, 1 and 0".to_owned()),
        }
    }
}

impl FromCell for String {
    fn from_cell(cell: Cell<'_>) -> Result<Self, String> {
        Ok(cell.text.to_owned())
    }

    fn from_empty() -> Option<Self> {
        Some(Self::new())
    }
}

impl<T: FromCell> FromCell for Option<T> {
    const IS_NUMBER: bool = T::IS_NUMBER;

    fn from_cell(cell: Cell<'_>) -> Result<Self, String> {
        T::from_cell(cell).map(Some)
    }

    fn from_empty() -> Option<Self> {
        Some(None)
    }
}

/// Which of an enum's variants a cell names.
///
/// # Errors
/// Lists the names.
pub fn variant(cell: Cell<'_>, names: &[&str]) -> Result<usize, String> {
    let exact = names.iter().position(|name| *name == cell.text);
    let alike = || names.iter().position(|name| same_name(name, cell.text));
    let unknown = || format!("which is none of {}", names.join(", "));
    exact.or_else(alike).ok_or_else(unknown)
}
