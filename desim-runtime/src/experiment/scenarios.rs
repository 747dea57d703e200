//! From `--set`, `--sweep` and `--scenarios` to a list of named parameter values.

use std::collections::HashSet;

use super::error::{Result, bad_input, check_name};
use super::manifest::Manifest;
use super::options::Options;
use super::parameters::{Field, Parameters};
use super::scenario_file;

pub(super) const BASE: &str = "base";
const MOST_SCENARIOS: usize = 100_000;

#[derive(Clone)]
pub(super) struct Change {
    name: String,
    text: String,
    /// The option or the line that asked for it.
    origin: String,
}

impl Change {
    pub fn new(name: &str, text: &str, origin: String) -> Self {
        let (name, text) = (name.to_owned(), text.to_owned());
        Self { name, text, origin }
    }
}

/// A scenario, as its differences from the base.
pub(super) struct Recipe {
    name: String,
    changes: Vec<Change>,
}

impl Recipe {
    pub fn new(name: &str, changes: Vec<Change>) -> Self {
        let name = name.to_owned();
        Self { name, changes }
    }
}

/// A scenario that a program gives in code.
pub(super) type Variation<'a, P> = (String, Box<dyn Fn(&mut P) + 'a>);

/// The study's scenarios, with the base first.
pub(super) fn expand<P: Parameters>(
    options: &Options,
    variations: &[Variation<P>],
) -> Result<Vec<(String, P)>> {
    let file = options.scenarios.as_deref().map(scenario_file::read);
    let recipes = file.transpose()?.unwrap_or_default().into_iter();
    let (of_base, from_file): (Vec<_>, Vec<_>) = recipes.partition(|it| it.name == BASE);
    let mut base: Vec<_> = of_base.into_iter().flat_map(|it| it.changes).collect();
    let set = |(name, text): &(String, String)| Change::new(name, text, "--set".to_owned());
    base.extend(options.set.iter().map(set));

    let mut recipes = vec![Recipe::new(BASE, Vec::new())];
    for (name, vary) in variations {
        recipes.push(as_recipe(name, make(&base)?, vary));
    }
    recipes.extend(from_file);
    if !options.sweep.is_empty() {
        recipes = crossed::<P>(&recipes, options, &make::<P>(&base)?.fields())?;
    }
    realise(&base, recipes)
}

/// The scenarios of an earlier study.
pub(super) fn recall<P: Parameters>(manifest: &Manifest) -> Result<Vec<(String, P)>> {
    let change = |(name, text): (&String, &String)| Change::new(name, text, "--repeat".to_owned());
    let base = manifest.parameters.iter();
    let base: Vec<_> = base.map(|it| change((&it.name, &it.value))).collect();
    let recipes = manifest.scenarios.iter();
    let recipes = recipes.map(|it| Recipe::new(&it.name, it.changes.iter().map(change).collect()));
    realise(&base, recipes.collect())
}

fn realise<P: Parameters>(base: &[Change], recipes: Vec<Recipe>) -> Result<Vec<(String, P)>> {
    check_count(recipes.len())?;
    let mut names = HashSet::new();
    let scenario = |Recipe { name, changes }| {
        if name.trim().is_empty() {
            return Err(bad_input("a scenario has an empty name"));
        }
        if !names.insert(name.clone()) {
            return Err(bad_input(format!("two scenarios are named `{name}`")));
        }
        Ok((name, make(base.iter().chain(&changes))?))
    };
    recipes.into_iter().map(scenario).collect()
}

fn make<'a, P: Parameters>(changes: impl IntoIterator<Item = &'a Change>) -> Result<P> {
    let mut parameters = P::default();
    let known: Vec<_> = parameters.fields().iter().map(|it| it.name).collect();
    for Change { name, text, origin } in changes {
        let refuse = |why| bad_input(format!("{origin}: {why}"));
        check_name("parameter", name, &known).map_err(refuse)?;
        let outcome = parameters.set(name, text);
        outcome.map_err(|why| refuse(format!("`{name}` cannot be `{text}`: {why}")))?;
    }
    Ok(parameters)
}

/// By way of text, so that the values are checked, and are exactly those in the manifest.
fn as_recipe<P: Parameters>(name: &str, mut parameters: P, vary: &dyn Fn(&mut P)) -> Recipe {
    let before = parameters.fields();
    vary(&mut parameters);
    let after = parameters.fields().into_iter().zip(before);
    let changed = after.filter(|(new, old)| new.value != old.value);
    let change =
        |(it, _): (Field, _)| Change::new(it.name, &it.value, format!("scenario `{name}`"));
    Recipe::new(name, changed.map(change).collect())
}

/// Each scenario at each point of the grid. A point that equals the base takes its place.
fn crossed<P: Parameters>(
    recipes: &[Recipe],
    options: &Options,
    base: &[Field],
) -> Result<Vec<Recipe>> {
    let sizes = options.sweep.iter().map(|(_, values)| values.len());
    check_count(sizes.fold(recipes.len(), usize::saturating_mul))?;
    let mut points = vec![Vec::<Change>::new()];
    for (name, values) in &options.sweep {
        let mut rivals = recipes.iter().flat_map(|it| &it.changes).chain(&points[0]);
        if let Some(Change { origin, .. }) = rivals.find(|it| it.name == *name) {
            return Err(bad_input(format!(
                "`{name}` is swept, and also set by {origin}"
            )));
        }
        let axis = axis::<P>(name, values)?;
        let extend = |point: &Vec<Change>, step: &Change| [point, &[step.clone()][..]].concat();
        let pairs = points
            .iter()
            .flat_map(|point| axis.iter().map(move |step| (point, step)));
        points = pairs.map(|(point, step)| extend(point, step)).collect();
    }
    let is_unchanged = |it: &Change| {
        base.iter()
            .any(|old| (old.name, &old.value) == (&it.name, &it.text))
    };
    let mut all = vec![Recipe::new(BASE, Vec::new())];
    for (index, recipe) in recipes.iter().enumerate() {
        for point in &points {
            let prefix = (index > 0).then(|| recipe.name.clone());
            let steps = point.iter().map(|it| format!("{}={}", it.name, it.text));
            let name = prefix
                .into_iter()
                .chain(steps)
                .collect::<Vec<_>>()
                .join(" ");
            let crossed = Recipe::new(&name, [&recipe.changes[..], point].concat());
            if index == 0 && point.iter().all(is_unchanged) {
                all[0] = crossed;
            } else {
                all.push(crossed);
            }
        }
    }
    Ok(all)
}

/// One sweep's values, each in its plainest spelling.
fn axis<P: Parameters>(name: &str, values: &[String]) -> Result<Vec<Change>> {
    if values.is_empty() {
        return Err(bad_input(format!("--sweep: `{name}` has no values")));
    }
    let mut seen = HashSet::new();
    let step = |text: &String| {
        let mut change = Change::new(name, text, "--sweep".to_owned());
        let mut fields = make::<P>([&change])?.fields().into_iter();
        change.text = fields
            .find(|it| it.name == name)
            .map_or(change.text, |it| it.value);
        if !seen.insert(change.text.clone()) {
            return Err(bad_input(format!("--sweep: `{name}` is `{text}` twice")));
        }
        Ok(change)
    };
    values.iter().map(step).collect()
}

fn check_count(scenarios: usize) -> Result<()> {
    if scenarios > MOST_SCENARIOS {
        let message = format!("that makes {scenarios} scenarios; the limit is {MOST_SCENARIOS}");
        return Err(bad_input(message));
    }
    Ok(())
}
