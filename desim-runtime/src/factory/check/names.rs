//! Checking names, and looking them up.

use std::fmt::Display;
use std::sync::Arc;

use super::Checked;
use crate::InputError;
use crate::factory::layout::Numbers;
use crate::factory::origin::{Name, Quoted, is_unprintable, require};

pub(super) fn check_name(name: &Name, noun: &str) -> Checked {
    require!(name, !name.trim().is_empty(), "this {noun} needs a name");
    require!(
        name,
        !name.contains(is_unprintable),
        "the {noun} name {name} has a control character"
    );
    Ok(())
}

/// Numbers the names of one kind of part, which must differ.
pub(super) fn number<'a>(names: impl Iterator<Item = &'a Name>, noun: &str) -> Checked<Numbers> {
    let mut numbers = Numbers::new();
    for (index, name) in names.enumerate() {
        check_name(name, noun)?;
        let older = numbers.insert(name.value.clone(), index);
        require!(
            name,
            older.is_none(),
            "the {noun} name {name} is used twice"
        );
    }
    Ok(numbers)
}

pub(super) fn find(
    numbers: &Numbers,
    name: &Name,
    noun: &str,
    user: impl Display,
) -> Checked<usize> {
    let found = numbers.get(&name.value).copied();
    found.ok_or_else(|| unknown(numbers.keys(), name, noun, user))
}

pub(super) fn unknown<'a>(
    known: impl Iterator<Item = &'a Arc<str>>,
    name: &Name,
    noun: &str,
    user: impl Display,
) -> InputError {
    let mut known: Vec<_> = known.collect();
    known.sort_unstable();
    let some: Vec<_> = known
        .iter()
        .take(8)
        .map(|it| Quoted(it).to_string())
        .collect();
    let choice = match known.len() - some.len() {
        _ if known.is_empty() => "none".to_owned(),
        0 => some.join(", "),
        more => format!("{} and {more} more", some.join(", ")),
    };
    name.origin.error(format!(
        "{user} names the unknown {noun} {name}; the plant has {choice}"
    ))
}
