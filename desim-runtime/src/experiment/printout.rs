//! Results as a table for a terminal.

use std::collections::HashSet;
use std::fmt::{self, Display, Formatter};

use unicode_width::UnicodeWidthStr;

use super::manifest::Runs;
use super::results::{Estimate, MeasureResults, Results, ScenarioResults, WarmUp};

/// Shows the base's headline measures and those that differ from it, or all with `{:#}`.
impl Display for Results {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let manifest = &self.manifest;
        write!(
            f,
            "{}, seed {}",
            printable(&manifest.runs.to_string()),
            manifest.seed
        )?;
        if manifest.warm_up > 0.0 {
            write!(f, ", warm-up {}", manifest.warm_up)?;
        }
        if !manifest.branch_on.is_empty() {
            write!(f, ", branching on {}", manifest.branch_on.join(" and "))?;
        }
        if let Some(length) = manifest.run_length {
            write!(f, ", run length {length}")?;
        }
        writeln!(f)?;
        let (targets, shows_all) = (manifest.runs.targets(), f.alternate());
        let all = self.scenarios.iter().flat_map(|it| &it.measures);
        let is_target = |name: &String| targets.iter().any(|it| it.measure == *name);
        let shown = all.filter(|it| shows_all || it.is_headline || is_target(&it.name));
        let shown: HashSet<_> = shown.map(|it| &it.name).collect();
        for (index, scenario) in self.scenarios.iter().enumerate() {
            let role = if index == 0 && scenario.name != "base" {
                " (base)"
            } else {
                ""
            };
            writeln!(f, "\n{}{role}", printable(&scenario.name))?;
            let measures = scenario
                .measures
                .iter()
                .filter(|it| shown.contains(&it.name));
            let is_as_base = |it: &&MeasureResults| {
                let base = self.base().measure(&it.name);
                index > 0 && !shows_all && base.is_some_and(|base| base.values().eq(it.values()))
            };
            let (same, measures): (Vec<_>, Vec<_>) = measures.partition(is_as_base);
            table(f, &measures, index > 0)?;
            let shown = measures.len() + same.len();
            match same.len() {
                _ if scenario.measures.is_empty() => writeln!(f, "  No measures were recorded.")?,
                0 => {}
                count => writeln!(
                    f,
                    "  The same as the base in every run: {count} of {shown} measures."
                )?,
            }
            notes(f, scenario, &measures, &manifest.runs)?;
        }
        if self.scenarios.len() > 1 {
            writeln!(
                f,
                "\n* The 95% interval of the paired difference excludes zero."
            )?;
        }
        Ok(())
    }
}

fn table(f: &mut Formatter<'_>, measures: &[&MeasureResults], compares: bool) -> fmt::Result {
    if measures.is_empty() {
        return Ok(());
    }
    let header = ["measure", "n", "mean", "± 95%", "from base", "± 95%", ""].map(String::from);
    let row = |it: &&MeasureResults| {
        let [mean, width] = numbers(&it.summary);
        let [change, change_width] = it.difference.as_ref().map(numbers).unwrap_or_default();
        let is_clear = it.difference.is_some_and(|it| it.excludes_zero());
        let (n, mark) = (it.summary.n.to_string(), "*".repeat(is_clear.into()));
        [
            printable(&it.name),
            n,
            mean,
            width,
            change,
            change_width,
            mark,
        ]
    };
    let rows: Vec<_> = [header]
        .into_iter()
        .chain(measures.iter().map(row))
        .collect();
    let width = |column: usize| rows.iter().map(|it| it[column].width()).max();
    let widths: Vec<_> = (0..if compares { 7 } else { 4 })
        .filter_map(width)
        .collect();
    for row in &rows {
        let pad = |(column, (text, width)): (usize, (&String, &usize))| {
            let gap = " ".repeat(width - text.width());
            if column == 0 {
                format!("{text}{gap}")
            } else {
                gap + text
            }
        };
        let cells: Vec<_> = row.iter().zip(&widths).enumerate().map(pad).collect();
        writeln!(f, "  {}", cells.join("  ").trim_end())?;
    }
    Ok(())
}

fn numbers(estimate: &Estimate) -> [String; 2] {
    let mean = estimate
        .mean
        .map_or("undefined".to_owned(), |it| rounded(it, 4));
    [
        mean,
        estimate
            .half_width()
            .map(|it| rounded(it, 3))
            .unwrap_or_default(),
    ]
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

fn notes(
    f: &mut Formatter<'_>,
    scenario: &ScenarioResults,
    measures: &[&MeasureResults],
    runs: &Runs,
) -> fmt::Result {
    let count = scenario.runs;
    for target in runs.targets() {
        let is_missed = scenario.missed.contains(target);
        let verdict = if is_missed {
            "MISSED: not reached"
        } else {
            "reached"
        };
        let target = printable(&target.to_string());
        writeln!(f, "  Precision {target} {verdict} in {count} replications.")?;
    }
    let correlated = measures.iter().filter(|it| it.has_short_batches());
    if let Some(names) = list(correlated.map(|it| &it.name)) {
        writeln!(
            f,
            "  Batches are correlated, so intervals may be too narrow, for {names}."
        )?;
    }
    if let Some(warm_up) = &scenario.warm_up {
        suggestion(f, warm_up)?;
    }
    if let failed @ 1.. = scenario.failures.len() {
        writeln!(
            f,
            "  FAILED: {failed} of {count} replications, which these figures leave out."
        )?;
    }
    Ok(())
}

fn suggestion(f: &mut Formatter<'_>, warm_up: &WarmUp) -> fmt::Result {
    let mut curves = warm_up.curves.iter();
    match (
        warm_up.suggested,
        curves.find(|it| it.suggested == warm_up.suggested),
    ) {
        (Some(0.0), _) => writeln!(f, "  Suggested warm-up (MSER-5): 0.")?,
        (Some(time), Some(slowest)) => {
            let (time, name) = (rounded(time, 4), printable(&slowest.name));
            writeln!(
                f,
                "  Suggested warm-up (MSER-5): {time}, which {name} needs."
            )?;
        }
        _ => writeln!(f, "  MSER-5 has no warm-up to suggest.")?,
    }
    let unsettled = warm_up.curves.iter().filter(|it| it.suggested.is_none());
    if let Some(names) = list(unsettled.map(|it| &it.name)) {
        writeln!(f, "  Not settled halfway through the run: {names}.")?;
    }
    Ok(())
}

fn list<'a>(names: impl Iterator<Item = &'a String>) -> Option<String> {
    let names: Vec<_> = names.map(|it| printable(it)).collect();
    (!names.is_empty()).then(|| names.join(", "))
}

/// A name on one line, with nothing in it that a terminal would obey.
pub(super) fn printable(name: &str) -> String {
    let shown = |it: char| {
        if it.is_control() {
            it.escape_default().to_string()
        } else {
            it.into()
        }
    };
    name.chars().map(shown).collect()
}
