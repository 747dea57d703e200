//! Results as a table for a terminal.

use std::collections::{BTreeSet, HashMap};
use std::fmt::{self, Display, Formatter};

use unicode_width::UnicodeWidthStr;

use super::estimate::Estimate;
use super::manifest::{Manifest, Runs};
use super::ranking::{Across, MOST_LISTED, by_name, is_headline, ranked};
use super::recipe::BASE;
use super::results::{MeasureResults, Results, ScenarioResults, WarmUp};
use super::value::Value;
use super::wording::{count, list, printable, rounded};

/// Shows the base's headline measures and those that differ from it, or all with `{:#}`. Of many
/// scenarios, it shows only the lowest and the highest for each measure.
impl Display for Results {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        heading(f, &self.manifest)?;
        let mut measures = by_name(self);
        measures.retain(|it| f.alternate() || is_headline(self, it));
        let shown = measures.iter().map(|all| {
            let (scenario, first) = all[0];
            (&*first.name, (scenario == 0).then_some(first))
        });
        let shown: Shown = shown.collect();
        if self.scenarios.len() > MOST_LISTED && !f.alternate() {
            scenario(f, self.base(), &shown, &self.manifest.runs)?;
            extremes(f, self, &measures)?;
            return counts(f, self);
        }
        for it in &self.scenarios {
            scenario(f, it, &shown, &self.manifest.runs)?;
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

/// The measures to show, each with the base's results if it has any.
type Shown<'a> = HashMap<&'a str, Option<&'a MeasureResults>>;

fn heading(f: &mut Formatter<'_>, manifest: &Manifest) -> fmt::Result {
    let runs = printable(&manifest.runs.to_string());
    write!(f, "{runs}, seed {}", manifest.seed)?;
    if manifest.independent {
        write!(f, ", independent scenarios")?;
    }
    if manifest.warm_up > 0.0 {
        write!(f, ", warm-up {}", manifest.warm_up.show())?;
    }
    if !manifest.branch_on.is_empty() {
        write!(f, ", branching on {}", manifest.branch_on.join(" and "))?;
    }
    if let Some(length) = manifest.run_length {
        write!(f, ", run length {}", length.show())?;
    }
    writeln!(f)
}

fn scenario(
    f: &mut Formatter<'_>,
    scenario: &ScenarioResults,
    shown: &Shown,
    runs: &Runs,
) -> fmt::Result {
    let is_base = scenario.index == 0;
    let role = if is_base && scenario.name != BASE {
        " (base)"
    } else {
        ""
    };
    writeln!(f, "\n{}{role}", printable(&scenario.name))?;
    let measures = scenario.measures.iter();
    let measures = measures.filter(|it| shown.contains_key(&*it.name));
    let is_as_base = |it: &&MeasureResults| {
        let base = shown[&*it.name].filter(|_| !is_base && !f.alternate());
        base.is_some_and(|base| base.values().eq(it.values()))
    };
    let (same, measures): (Vec<_>, Vec<_>) = measures.partition(is_as_base);
    let header = ["measure", "n", "mean", "± 95%", "from base", "± 95%", ""];
    let row = |it: &&MeasureResults| {
        let mut row = vec![printable(&it.name), it.summary.n.to_string()];
        row.extend([it.summary].iter().chain(&it.difference).flat_map(numbers));
        row.extend(
            it.difference
                .filter(Estimate::excludes_zero)
                .map(|_| "*".to_owned()),
        );
        row
    };
    let header = &header[..if is_base { 4 } else { 7 }];
    table(f, header, measures.iter().map(row).collect(), &[0])?;
    if scenario.measures.is_empty() {
        writeln!(f, "  No measures were recorded.")?;
    }
    if let count @ 1.. = same.len() {
        let all = count + measures.len();
        writeln!(
            f,
            "  The same as the base in every run: {count} of {all} measures."
        )?;
    }
    notes(f, scenario, &measures, runs)
}

fn extremes(f: &mut Formatter<'_>, results: &Results, measures: &[Across]) -> fmt::Result {
    let mut rows = Vec::new();
    for all in measures {
        let ranked = ranked(results, all);
        let ends = ranked.first().zip(ranked.last());
        let Some((lowest, highest)) = ends.filter(|(a, b)| a.1.summary.mean != b.1.summary.mean)
        else {
            continue;
        };
        let name = printable(&lowest.1.name);
        for (name, end, &(index, it)) in [(&*name, "lowest", lowest), ("", "highest", highest)] {
            let [mean, width] = numbers(&it.summary);
            let name_and_changes = [
                &results.scenarios[index].name,
                &results.manifest.unnamed_changes(index),
            ];
            let scenario = name_and_changes.map(|it| printable(it)).join("  ");
            rows.push(vec![name.to_owned(), end.to_owned(), mean, width, scenario]);
        }
    }
    let count = results.scenarios.len();
    writeln!(f, "\nOf {count} scenarios")?;
    if rows.is_empty() {
        writeln!(f, "  No headline measure differs between them.")?;
    }
    table(
        f,
        &["measure", "", "mean", "± 95%", "scenario"],
        rows,
        &[0, 1, 4],
    )
}

/// What the notes of many scenarios would say.
fn counts(f: &mut Formatter<'_>, results: &Results) -> fmt::Result {
    let scenarios = || results.scenarios.iter();
    for target in results.manifest.runs.targets() {
        let missed = scenarios().filter(|it| it.missed.contains(target));
        let (target, count) = (printable(&target.to_string()), missed.clone().count());
        match list(missed.map(|it| &it.name)) {
            Some(names) => writeln!(f, "  Precision {target} MISSED in {count}: {names}.")?,
            None => writeln!(f, "  Precision {target} reached in all.")?,
        }
    }
    let measures = scenarios().flat_map(|it| &it.measures);
    let correlated = measures.filter(|it| it.has_short_batches());
    correlation(f, correlated.map(|it| &it.name).collect::<BTreeSet<_>>())?;
    let warm_ups = scenarios().filter_map(|it| it.warm_up.as_ref());
    let need = |it: &&WarmUp| it.suggested.unwrap_or(-1.0);
    if let Some(longest) = warm_ups.max_by(|a, b| need(a).total_cmp(&need(b))) {
        suggestion(f, longest)?;
    }
    if let spoilt @ 1.. = scenarios().filter(|it| !it.failures.is_empty()).count() {
        let (failed, spoilt) = (
            count(results.failures().count(), "replication"),
            count(spoilt, "scenario"),
        );
        writeln!(
            f,
            "  FAILED: {failed} in {spoilt}, which the ranking leaves out."
        )?;
    }
    Ok(())
}

/// Columns are set to the right, but for those that are `texts`.
fn table(
    f: &mut Formatter<'_>,
    header: &[&str],
    mut rows: Vec<Vec<String>>,
    texts: &[usize],
) -> fmt::Result {
    if rows.is_empty() {
        return Ok(());
    }
    rows.insert(0, header.iter().map(|&it| it.to_owned()).collect());
    let width = |column| {
        rows.iter()
            .filter_map(|it| it.get(column))
            .map(|it: &String| it.width())
            .max()
    };
    let widths: Vec<_> = (0..header.len()).filter_map(width).collect();
    for row in &rows {
        let pad = |(column, (text, width)): (usize, (&String, &usize))| {
            let gap = " ".repeat(width - text.width());
            if texts.contains(&column) {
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
    let mean = estimate.mean.map(|it| rounded(it, 4));
    let width = estimate.half_width().map(|it| rounded(it, 3));
    [
        mean.unwrap_or("undefined".to_owned()),
        width.unwrap_or_default(),
    ]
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
        let spread = scenario
            .measure(&target.measure)
            .and_then(|it| it.summary.sd);
        let remark = if spread == Some(0.0) {
            ", which all gave the same value"
        } else {
            ""
        };
        let target = printable(&target.to_string());
        writeln!(
            f,
            "  Precision {target} {verdict} in {count} replications{remark}."
        )?;
    }
    let correlated = measures.iter().filter(|it| it.has_short_batches());
    correlation(f, correlated.map(|it| &it.name))?;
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

fn correlation<'a>(
    f: &mut Formatter<'_>,
    measures: impl IntoIterator<Item = &'a String>,
) -> fmt::Result {
    list(measures).map_or(Ok(()), |names| {
        writeln!(
            f,
            "  Batches are correlated, so intervals may be too narrow, for {names}."
        )
    })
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
