//! Names and numbers, as messages, the printout and the report all show them.

use std::fmt::Display;

/// A user's text, as a message quotes it.
pub(super) fn brief(text: &str) -> String {
    shortened(text, 120)
}

/// On one line, and cut in the middle, since the names of a grid differ at their ends.
pub(super) fn shortened(text: &str, most: usize) -> String {
    if text.chars().nth(most).is_none() {
        return printable(text);
    }
    let place = |found: Option<(usize, char)>| found.map_or(0, |it| it.0);
    let start = &text[..place(text.char_indices().nth(most / 2))];
    let end = &text[place(text.char_indices().nth_back(most / 2 - 1))..];
    format!("{}…{}", printable(start), printable(end))
}

/// A name on one line, with nothing in it that a terminal would obey.
pub(super) fn printable(name: &str) -> String {
    let mut shown = String::new();
    for letter in name.chars() {
        if letter.is_control() {
            shown.extend(letter.escape_default());
        } else {
            shown.push(letter);
        }
    }
    shown
}

/// To this many significant digits, or to a whole number if that has more.
pub(super) fn rounded(number: f64, digits: usize) -> String {
    let size = number.abs();
    if size != 0.0 && !(1e-4..1e15).contains(&size) {
        return format!("{number:.*e}", digits - 1);
    }
    if number.fract() == 0.0 {
        return (number + 0.0).to_string();
    }
    let least = 10_f64.powf((digits - 1) as f64);
    let scaled = std::iter::successors(Some(size), |it| Some(it * 10.0));
    format!("{number:.*}", scaled.take_while(|&it| it < least).count())
}

/// The first few names, if there are any.
pub(super) fn list(names: impl IntoIterator<Item: AsRef<str>>) -> Option<String> {
    const MOST: usize = 12;
    let mut names = names.into_iter().fuse();
    let first: Vec<_> = names
        .by_ref()
        .take(MOST)
        .map(|it| brief(it.as_ref()))
        .collect();
    match names.count() {
        0 => (!first.is_empty()).then(|| first.join(", ")),
        more => Some(format!("{} and {more} more", first.join(", "))),
    }
}

pub(super) fn grouped(count: impl Display) -> String {
    let mut digits = count.to_string();
    for place in (1..digits.len().saturating_sub(2)).rev().step_by(3) {
        digits.insert(place, ',');
    }
    digits
}

pub(super) fn count(count: usize, noun: &str) -> String {
    let ending = if count == 1 { "" } else { "s" };
    format!("{} {noun}{ending}", grouped(count))
}

#[test]
fn counts_are_in_groups_of_three() {
    let groups = [0, 999, 1_000, 123_456, 1_234_567].map(grouped);
    assert_eq!(groups, ["0", "999", "1,000", "123,456", "1,234,567"]);
}
