//! Scenario files: a TOML table of changes for each scenario.

use std::path::Path;

use toml::Spanned;
use toml::de::{DeString, DeTable, DeValue};

use super::error::{Result, bad_input};
use super::scenarios::{BASE, Change, Recipe};
use super::value::join;

const FORM: &str = "a scenario is a line `[its_name]`, and then lines `parameter = value`; \
    put quotes around text values, and around a name with spaces or dots";

/// The file's scenarios in its order. Values above the first table belong to the base.
pub(super) fn read(path: &Path) -> Result<Vec<Recipe>> {
    let name = path.display();
    let bytes = std::fs::read(path)
        .map_err(|why| bad_input(format!("cannot read the scenarios in {name}: {why}")))?;
    let (text, _, is_garbled) = encoding_rs::UTF_8.decode(&bytes);
    if is_garbled {
        let line = text
            .lines()
            .take_while(|it| !it.contains('\u{fffd}'))
            .count()
            + 1;
        return Err(bad_input(format!(
            "{name}, line {line}: this is not UTF-8, which TOML is"
        )));
    }
    let document =
        DeTable::parse(&text).map_err(|why| bad_input(format!("{name}: {why}note: {FORM}")))?;
    let ends: Vec<_> = text.match_indices('\n').map(|it| it.0).collect();
    let change = |(key, value): Entry| {
        let line = ends.partition_point(|&end| end < key.span().start) + 1;
        let origin = format!("{name}, line {line}");
        let unfit = || bad_input(format!("{origin}: `{key}` holds a table, but {FORM}"));
        let text = as_text(value.get_ref()).ok_or_else(unfit)?;
        Ok(Change::new(key.get_ref(), &text, origin))
    };
    let mut recipes = Vec::new();
    for (key, value) in in_order(document.get_ref()) {
        let (name, entries) = match value.get_ref() {
            DeValue::Table(table) if key.get_ref().trim().eq_ignore_ascii_case(BASE) => {
                (BASE, in_order(table))
            }
            DeValue::Table(table) => (&**key.get_ref(), in_order(table)),
            _ => (BASE, vec![(key, value)]),
        };
        let changes = entries.into_iter().map(change).collect::<Result<_>>()?;
        recipes.push(Recipe::new(name, changes));
    }
    if recipes.is_empty() {
        return Err(bad_input(format!("{name} has no scenarios; {FORM}")));
    }
    Ok(recipes)
}

type Entry<'a> = (&'a Spanned<DeString<'a>>, &'a Spanned<DeValue<'a>>);

fn in_order<'a>(table: &'a DeTable<'a>) -> Vec<Entry<'a>> {
    let mut entries: Vec<_> = table.iter().collect();
    entries.sort_by_key(|(key, _)| key.span().start);
    entries
}

/// The value as `--set` would be given it.
fn as_text(value: &DeValue) -> Option<String> {
    Some(match value {
        DeValue::String(text) => text.to_string(),
        DeValue::Integer(number) => i128::from_str_radix(number.as_str(), number.radix())
            .map_or_else(|_| number.to_string(), |it| it.to_string()),
        DeValue::Float(number) => number.to_string(),
        DeValue::Boolean(truth) => truth.to_string(),
        DeValue::Datetime(moment) => moment.to_string(),
        DeValue::Array(items) => {
            let items = items.iter().map(|it| as_text(it.get_ref()));
            format!("[{}]", join(items.collect::<Option<Vec<_>>>()?))
        }
        DeValue::Table(_) => return None,
    })
}
