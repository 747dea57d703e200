//! From `--set`, `--sweep` and `--scenarios` to a list of named parameter values.

use std::collections::HashSet;
use std::path::PathBuf;

use super::error::{Result, bad_input};
use super::grid::Grid;
use super::manifest::{Manifest, Scenario};
use super::options::Options;
use super::parameters::{Field, Parameters};
use super::recipe::{BASE, Change, Recipe, check_count, make};
use super::scenario_file;
use super::wording::brief;

/// Of the scenarios' names, and the names and values of all their parameters.
const MOST_MEGABYTES: usize = 100;
/// Every row of `runs.csv` repeats one.
const LONGEST_NAME: usize = 4_000;
const MOST_MISTAKES_SHOWN: usize = 10;

/// A scenario that a program gives in code.
pub(super) type Variation<'a, P> = (String, Box<dyn Fn(&mut P) + 'a>);

/// A study's scenarios, with the base first.
pub(super) struct Scenarios<P> {
    pub base: Vec<Field>,
    pub entries: Vec<Scenario>,
    pub parameters: Vec<P>,
    /// The paths among each one's parameters.
    pub files: Vec<Vec<PathBuf>>,
}

/// The base, and the other scenarios that are `wanted`.
pub(super) fn expand<P: Parameters>(
    options: &Options,
    variations: &[Variation<P>],
    wanted: impl Fn(&P) -> bool,
) -> Result<Scenarios<P>> {
    let defaults = P::default().fields();
    let file = options.scenarios.as_deref();
    let file = file.map(|it| scenario_file::read(it, &defaults));
    let recipes = file.transpose()?.unwrap_or_default();
    check_values::<P>(&recipes)?;
    let (of_base, from_file): (Vec<_>, Vec<_>) = recipes.into_iter().partition(Recipe::is_base);
    let mut base: Vec<_> = of_base.into_iter().flat_map(|it| it.changes).collect();
    let set = |(name, text): &(String, String)| Change::new(name, text, "--set");
    base.extend(options.set.iter().map(set));

    let mut recipes = vec![Recipe::new(BASE, Vec::new())];
    for (name, vary) in variations {
        recipes.push(as_recipe(name, make(&base)?, vary));
    }
    recipes.extend(from_file);
    let grid = Grid::new::<P>(&options.sweep, &recipes)?;
    realise(
        &base,
        grid.cross(&recipes, &make::<P>(&base)?.fields()),
        wanted,
    )
}

/// The scenarios of an earlier study.
pub(super) fn recall<P: Parameters>(manifest: &Manifest) -> Result<Scenarios<P>> {
    let change = |(name, text): (&String, &String)| Change::new(name, text, "the manifest");
    let base = manifest.parameters.iter();
    let base: Vec<_> = base.map(|it| change((&it.name, &it.value))).collect();
    let recipes = manifest.scenarios.iter();
    let recipes = recipes.map(|it| Recipe::new(&it.name, it.changes.iter().map(change).collect()));
    realise(&base, recipes, |_| true)
}

/// A file's mistakes come together, so that they are not mended one run at a time.
fn check_values<P: Parameters>(recipes: &[Recipe]) -> Result<()> {
    let mistakes = recipes.iter().filter_map(|it| make::<P>(&it.changes).err());
    let mistakes = mistakes.take(MOST_MISTAKES_SHOWN).map(|it| it.to_string());
    match mistakes.collect::<Vec<_>>() {
        none if none.is_empty() => Ok(()),
        some => Err(bad_input(some.join("\nerror: "))),
    }
}

fn realise<P: Parameters>(
    base: &[Change],
    recipes: impl Iterator<Item = Recipe>,
    wanted: impl Fn(&P) -> bool,
) -> Result<Scenarios<P>> {
    let mut all = Scenarios {
        base: make::<P>(base)?.fields(),
        entries: Vec::new(),
        parameters: Vec::new(),
        files: Vec::new(),
    };
    // A file may set the base many times over.
    let settled = |it: &Field| Change::new(it.name, &it.value, "the base");
    let is_set = |field: &&Field| base.iter().any(|it| it.name == field.name);
    let base: Vec<_> = all.base.iter().filter(is_set).map(settled).collect();
    let (mut names, mut bytes) = (HashSet::new(), 0);
    for (index, Recipe { name, changes }) in recipes.enumerate() {
        check_count(index)?;
        if name.trim().is_empty() {
            return Err(bad_input("a scenario has an empty name"));
        }
        if name.len() > LONGEST_NAME {
            return Err(bad_input(format!(
                "the name `{}` has over {LONGEST_NAME} bytes, which is the limit; to vary a long \
                 value, name its scenarios in a file",
                brief(&name)
            )));
        }
        if !names.insert(name.clone()) {
            let name = brief(&name);
            return Err(bad_input(format!("two scenarios are named `{name}`")));
        }
        let parameters: P = make(base.iter().chain(&changes))?;
        let fields = parameters.fields();
        let sizes = fields.iter().map(|it| it.name.len() + it.value.len());
        bytes += name.len() + sizes.sum::<usize>();
        if bytes > MOST_MEGABYTES * 1_000_000 {
            return Err(bad_input(format!(
                "the scenarios' names and parameters make over {MOST_MEGABYTES} MB of text, which \
                 is the limit; keep long values in a file that a parameter names"
            )));
        }
        if index == 0 || wanted(&parameters) {
            let changes = changed(&fields, &all.base);
            let changes = changes.map(|it| (it.name.to_owned(), it.value.clone()));
            let changes = changes.collect();
            all.entries.push(Scenario {
                name,
                changes,
                key: 0,
            });
            all.files
                .push(fields.into_iter().flat_map(|it| it.files).collect());
            all.parameters.push(parameters);
        }
    }
    Ok(all)
}

/// By way of text, so that the values are checked, and are exactly those in the manifest.
fn as_recipe<P: Parameters>(name: &str, mut parameters: P, vary: &dyn Fn(&mut P)) -> Recipe {
    let before = parameters.fields();
    vary(&mut parameters);
    let origin = format!("scenario `{}`", brief(name));
    let change = |it: &Field| Change::new(it.name, &it.value, &origin);
    let changes = changed(&parameters.fields(), &before).map(change).collect();
    Recipe::new(name, changes)
}

fn changed<'a>(new: &'a [Field], old: &[Field]) -> impl Iterator<Item = &'a Field> {
    let pairs = new.iter().zip(old);
    pairs.filter_map(|(new, old)| (new.value != old.value).then_some(new))
}
