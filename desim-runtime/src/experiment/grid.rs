//! The grid that sweeps make.

use std::collections::HashSet;

use super::decimal::range;
use super::error::{Result, bad_input};
use super::parameters::{Field, Parameters};
use super::recipe::{Change, Recipe, check_count, make};
use super::value::Form;
use super::wording::brief;

const OPTION: &str = "--sweep";

/// Each sweep's values, in their plainest spelling. Without sweeps it has one point.
pub(super) struct Grid(Vec<Vec<Change>>);

impl Grid {
    /// `recipes` are what it will be crossed with, the base first.
    pub fn new<P: Parameters>(
        sweeps: &[(String, Vec<String>)],
        recipes: &[Recipe],
    ) -> Result<Self> {
        let mut grid = Self(Vec::new());
        for (name, values) in sweeps {
            if grid.0.iter().any(|it| it[0].name == *name) {
                return Err(bad_input(format!(
                    "`{name}` is swept twice; give all its values to one {OPTION}"
                )));
            }
            let mut rivals = recipes.iter().flat_map(|it| &it.changes);
            if let Some(Change { origin, .. }) = rivals.find(|it| it.name == *name) {
                let message = format!("`{name}` is swept, and also set by {origin}");
                return Err(bad_input(message));
            }
            grid.0.push(axis::<P>(name, values)?);
            // One of them may be the base.
            check_count(grid.size().saturating_mul(recipes.len()) - 1)?;
        }
        Ok(grid)
    }

    fn size(&self) -> usize {
        self.0.iter().map(Vec::len).fold(1, usize::saturating_mul)
    }

    /// Each recipe at each point, after the base. A point that equals the base takes its place.
    pub fn cross<'a>(
        &'a self,
        recipes: &'a [Recipe],
        base: &[Field],
    ) -> impl Iterator<Item = Recipe> + use<'a> {
        let is_as_base =
            |it: &Change| (base.iter()).any(|old| old.name == it.name && old.value == it.text);
        let home = self.0.iter().try_fold(0, |point, axis| {
            Some(point * axis.len() + axis.iter().position(is_as_base)?)
        });
        let size = self.size();
        let others = (0..size * recipes.len()).filter(move |&it| Some(it) != home);
        let recipe = move |number: Option<usize>| {
            let recipe = &recipes[number.unwrap_or(0) / size];
            let point = number.map(|it| self.point(it % size)).unwrap_or_default();
            let is_named = point.is_empty() || number >= Some(size);
            let words = point.iter().map(|it| format!("{}={}", it.name, it.text));
            let words = is_named
                .then(|| recipe.name.clone())
                .into_iter()
                .chain(words);
            Recipe {
                name: words.collect::<Vec<_>>().join(" "),
                changes: recipe.changes.iter().chain(point).cloned().collect(),
            }
        };
        [home].into_iter().chain(others.map(Some)).map(recipe)
    }

    /// The last sweep changes fastest.
    fn point(&self, mut number: usize) -> Vec<&Change> {
        let mut point = Vec::new();
        for axis in self.0.iter().rev() {
            point.push(&axis[number % axis.len()]);
            number /= axis.len();
        }
        point.reverse();
        point
    }
}

fn axis<P: Parameters>(name: &str, values: &[String]) -> Result<Vec<Change>> {
    let refusal = |why: &str| bad_input(format!("{OPTION}: `{}` {why}", brief(name)));
    let field = |parameters: P| parameters.fields().into_iter().find(|it| it.name == name);
    let is_number = field(P::default()).is_some_and(|it| it.form == Form::Number);
    let (mut axis, mut seen) = (Vec::new(), HashSet::new());
    let mut add = |text: &str| {
        check_count(axis.len())?;
        let mut change = Change::new(name, text, OPTION);
        change.text = field(make([&change])?).map_or(change.text, |it| it.value);
        if !seen.insert(change.text.clone()) {
            return Err(refusal(&format!("is `{}` twice", brief(text))));
        }
        axis.push(change);
        Ok(())
    };
    for text in values {
        if is_number && (text.contains("..") || text.contains(':')) {
            let unfit = |why| refusal(&format!("cannot be `{}`: {why}", brief(text)));
            range(text).map_err(unfit)?.try_for_each(|it| add(&it))?;
        } else {
            add(text)?;
        }
    }
    if axis.is_empty() {
        return Err(refusal("has no values"));
    }
    Ok(axis)
}
