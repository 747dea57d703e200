//! Scenario files: a TOML table of changes for each scenario, or a row of a CSV file.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use toml::Spanned;
use toml::de::{DeString, DeTable, DeValue};

use super::design_table;
use super::error::{Result, bad_input};
use super::parameters::Field;
use super::recipe::{BASE, Change, Recipe, check_count};
use super::value::join;
use super::wording::brief;

/// TOML takes many times its size to parse, and a large design is better as CSV.
const MOST_TOML_MEGABYTES: usize = 20;
const MOST_CSV_MEGABYTES: usize = 128;
const FORM: &str = "a scenario is a line `[its_name]`, and then lines `parameter = value`; \
    put quotes around text values, and around a name with spaces or dots";

/// The file's scenarios in its order.
pub(super) fn read(path: &Path, fields: &[Field]) -> Result<Vec<Recipe>> {
    let name = path.display().to_string();
    let is = |ending: &str| {
        path.extension()
            .is_some_and(|it| it.eq_ignore_ascii_case(ending))
    };
    let is_table = is("csv") || is("tsv");
    let megabytes = if is_table {
        MOST_CSV_MEGABYTES
    } else {
        MOST_TOML_MEGABYTES
    };
    let (mut bytes, most) = (Vec::new(), megabytes * 1_000_000);
    File::open(path)
        .and_then(|file| file.take(most as u64 + 1).read_to_end(&mut bytes))
        .map_err(|why| bad_input(format!("cannot read the scenarios in {name}: {why}")))?;
    if bytes.len() > most {
        return Err(bad_input(format!(
            "{name} is too large: the limit is {MOST_TOML_MEGABYTES} MB of TOML, or \
             {MOST_CSV_MEGABYTES} MB of CSV"
        )));
    }
    if is_table {
        return design_table::read(path, &bytes, fields);
    }
    from_toml(&name, &bytes)
}

/// Values above the first table belong to the base.
fn from_toml(name: &str, bytes: &[u8]) -> Result<Vec<Recipe>> {
    let (text, _, is_garbled) = encoding_rs::UTF_8.decode(bytes);
    let ends: Vec<_> = text.match_indices('\n').map(|it| it.0).collect();
    let line_of = |at| ends.partition_point(|&end| end < at);
    let origin = |at| format!("{name}, line {}", line_of(at) + 1);
    if is_garbled {
        let origin = origin(text.find('\u{fffd}').unwrap_or(0));
        return Err(bad_input(format!(
            "{origin}: this is not UTF-8, which TOML is"
        )));
    }
    let document = DeTable::parse(&text).map_err(|why| {
        let at = why.span().map_or(0, |it| it.start);
        let (origin, line) = (origin(at), text.lines().nth(line_of(at)).unwrap_or(""));
        bad_input(format!(
            "{origin}: {}, in {:?}\nnote: {FORM}. A CSV file's name must end in .csv",
            why.message(),
            brief(line)
        ))
    })?;
    let change = |(key, value): Entry| {
        let (origin, key) = (origin(key.span().start), key.get_ref());
        let unfit = || {
            bad_input(format!(
                "{origin}: `{}` holds a table, but {FORM}",
                brief(key)
            ))
        };
        let text = as_text(value.get_ref()).ok_or_else(unfit)?;
        Ok(Change::new(key, &text, &origin))
    };
    check_count(
        document
            .get_ref()
            .values()
            .filter(|it| it.get_ref().is_table())
            .count()
            .saturating_sub(1),
    )?;
    let mut recipes = Vec::new();
    for (key, value) in in_order(document.get_ref()) {
        let (name, entries) = match value.get_ref() {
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
