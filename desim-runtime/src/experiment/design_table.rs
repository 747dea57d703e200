//! Design tables: a CSV file with a row for each scenario, and a column for each varied parameter.

use std::path::Path;

use super::error::{Result, bad_input, check_name};
use super::parameters::Field;
use super::recipe::{BASE, Change, Recipe, check_count};
use super::value::Form;
use crate::input::csv::{Column, read_table};

/// The columns that name a row, unless a parameter has their name.
const LABELS: [&str; 2] = ["scenario", "name"];
/// The columns that are for the reader.
const NOTES: [&str; 6] = [
    "note",
    "notes",
    "comment",
    "comments",
    "remarks",
    "description",
];
const MOST_VALUES: usize = 5_000_000;

pub(super) fn read(path: &Path, bytes: &[u8], fields: &[Field]) -> Result<Vec<Recipe>> {
    let mut names: Vec<_> = fields.iter().map(|it| it.name).collect();
    names.extend(
        LABELS
            .iter()
            .filter(|&&label| fields.iter().all(|it| it.name != label)),
    );
    let column = |(index, &name): (usize, &&'static str)| Column {
        name,
        is_required: false,
        is_number: fields.get(index).is_some_and(|it| it.form == Form::Number),
    };
    let columns: Vec<_> = names.iter().enumerate().map(column).collect();
    // To ignore a misspelt parameter would be to run another study than was meant.
    let unknown = |name: &str| {
        if NOTES.iter().any(|it| it.eq_ignore_ascii_case(name)) {
            return Ok(());
        }
        let known = check_name("parameter", name, &names[..fields.len()]).map(drop);
        known.map_err(|why| format!("{why}\nnote: a column named `notes` is ignored"))
    };
    let (mut recipes, mut values, mut has_base) = (Vec::new(), 0, false);
    let add = |line, cells: &[String]| {
        check_count(recipes.len()).map_err(|it| it.to_string())?;
        let (cells, labels) = cells.split_at(fields.len());
        let origin = format!("{}, line {line}", path.display());
        let given = fields.iter().zip(cells).filter(|it| !it.1.is_empty());
        let changes: Vec<_> = given
            .map(|(it, text)| Change::new(it.name, text, &origin))
            .collect();
        values += changes.len();
        if values > MOST_VALUES {
            return Err(format!(
                "a table of scenarios can have at most {MOST_VALUES} values"
            ));
        }
        let label = labels.iter().find(|it| !it.is_empty()).cloned();
        let name = label.unwrap_or_else(|| format!("row{}", recipes.len() + 1));
        let recipe = Recipe { name, changes };
        // They would be merged, as a TOML file's values for the base are.
        if recipe.is_base() && std::mem::replace(&mut has_base, true) {
            return Err(format!("two scenarios are named `{BASE}`"));
        }
        recipes.push(recipe);
        Ok(())
    };
    read_table(bytes, &columns, unknown, add).map_err(|it| bad_input(it.in_file(path)))?;
    if values == 0 {
        return Err(bad_input(format!(
            "{} gives no parameter a value. A title such as `Scenario` would be taken for its \
             header; take that out",
            path.display()
        )));
    }
    Ok(recipes)
}
