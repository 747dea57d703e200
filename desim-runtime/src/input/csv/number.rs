//! Numbers as spreadsheets write them in different countries.
//!
//! Most can be read in only one way. `1,250` and `1.250` cannot, so the rest of the table decides.

use std::borrow::Cow;

/// What the numbers of a table show about its decimal mark.
#[derive(Default)]
pub(super) struct Marks {
    point: Seen,
    comma: Seen,
}

#[derive(Default)]
struct Seen {
    as_decimal: bool,
    in_doubt: bool,
}

impl Marks {
    pub(super) fn see(&mut self, text: &str) {
        match (plain(text, '.'), plain(text, ',')) {
            (Some(_), None) => self.point.as_decimal = true,
            (None, Some(_)) => self.comma.as_decimal = true,
            (Some(_), Some(_)) => {
                self.point.in_doubt |= text.contains('.');
                self.comma.in_doubt |= text.contains(',');
            }
            (None, None) => {}
        }
    }

    /// Where no number settles it, a mark is decimal only if it is the one that goes with the
    /// separator, and the other is not used.
    pub(super) fn decimal(&self, separator: Option<u8>) -> Option<char> {
        match (self.point.as_decimal, self.comma.as_decimal) {
            (true, true) => None,
            (true, false) => Some('.'),
            (false, true) => Some(','),
            _ if separator == Some(b';') => (!self.point.in_doubt).then_some(','),
            _ => (!self.comma.in_doubt).then_some('.'),
        }
    }
}

/// The number as Rust writes it. `decimal` settles one that can be read in two ways.
pub(super) fn standard(text: &str, decimal: Option<char>) -> Result<Cow<'_, str>, String> {
    match (plain(text, '.'), plain(text, ','), decimal) {
        (None, None, _) => Err(not_a_number(text)),
        (Some(number), None, _)
        | (Some(number), _, Some('.'))
        | (None, Some(number), _)
        | (_, Some(number), Some(_)) => Ok(number),
        (Some(one), Some(other), None) if one == other => Ok(one),
        (Some(one), Some(other), None) => Err(format!(
            "which may be {one} or {other}; save the numbers without thousands separators and with \
             another count of decimals than three, or have the program read its rows with \
             `Csv::decimal_point` or `Csv::decimal_comma`"
        )),
    }
}

fn not_a_number(text: &str) -> String {
    let is_clock = text.contains(':') && text.starts_with(|it: char| it.is_ascii_digit());
    let advice = if is_clock {
        "; write a time as a plain number in the model's unit"
    } else if text.contains(|it: char| it.is_numeric() && !it.is_ascii()) {
        " in the plain digits 0 to 9"
    } else {
        ""
    };
    format!("which is not a number{advice}")
}

/// The number without grouping and with a decimal point, if it is one with this decimal mark.
fn plain(text: &str, decimal: char) -> Option<Cow<'_, str>> {
    let is_digits = |part: &str| part.bytes().all(|it| it.is_ascii_digit());
    let unsigned = text.strip_prefix(['-', '+', '\u{2212}']).unwrap_or(text);
    let (mantissa, exponent) =
        unsigned.split_at(unsigned.find(['e', 'E']).unwrap_or(unsigned.len()));
    let (whole, fraction) = mantissa.split_once(decimal).unwrap_or((mantissa, ""));
    let is_grouped = !is_digits(whole);
    if !is_digits(fraction) || is_grouped && !(exponent.is_empty() && is_in_groups(whole)) {
        return None;
    }
    let number = if is_grouped || text.contains([',', '\u{2212}']) {
        let standard = |it| match it {
            '\u{2212}' => Some('-'),
            _ if it == decimal => Some('.'),
            _ => (!GROUP_MARKS.contains(&it)).then_some(it),
        };
        Cow::Owned(text.chars().filter_map(standard).collect())
    } else {
        Cow::Borrowed(text)
    };
    let is_exponent = is_digits(exponent.trim_start_matches(['e', 'E', '+', '-']));
    (is_exponent && number.parse::<f64>().is_ok()).then_some(number)
}

const GROUP_MARKS: [char; 7] = [',', '.', ' ', '\u{a0}', '\u{202f}', '\'', '\u{2019}'];

/// Whether this is like `12,345,678`, with one kind of mark.
fn is_in_groups(whole: &str) -> bool {
    let Some(mark) = whole.chars().find(|it| GROUP_MARKS.contains(it)) else {
        return false;
    };
    let fits = |(index, group): (usize, &str)| {
        let least = if index == 0 { 1 } else { 3 };
        (least..=3).contains(&group.len()) && group.bytes().all(|it| it.is_ascii_digit())
    };
    !whole.starts_with('0') && whole.split(mark).enumerate().all(fits)
}
