//! `report.html`: one page with no script, that loads nothing.
//!
//! These modules turn results into texts and positions, and bound how many there are. All markup
//! is in `templates/report`, where every value is escaped. Plots are SVG placed by percentage, so
//! that they line up with a table's rows and their labels keep their size on any screen.

mod scale;
mod text;

mod chart;
mod intervals;
mod notices;
mod overview;
mod pooled;
mod warm_up;

use std::io;

use askama::Template;

use super::manifest::{Manifest, Runs};
use super::results::Results;
use chart::{Chart, Palette};
use intervals::Measures;
use notices::Notices;
use text::{command, count, exact, name, prose};
use warm_up::WarmUps;

const MOST_SCENARIOS: usize = 500;
const MOST_PARAMETERS: usize = 200;

pub(super) fn write(out: &mut impl io::Write, results: &Results) -> io::Result<()> {
    let (manifest, palette) = (&results.manifest, Palette::new(results));
    let page = Page {
        manifest,
        title: name(&manifest.program),
        about: prose(&manifest.about),
        facts: facts(manifest),
        notices: Notices::new(results),
        scenarios: scenarios(results, &palette),
        measures: Measures::new(results, &palette),
        histograms: pooled::histograms(&palette),
        series: pooled::series(&palette, manifest),
        warm_ups: WarmUps::new(results, &palette),
        plotted: palette.scenarios().count(),
        parameters: Excerpt::of(&manifest.parameters, MOST_PARAMETERS, |it| {
            [name(&it.name), prose(&it.value), prose(&it.about)]
        }),
        command: command(manifest, None),
    };
    page.write_into(out)
}

#[derive(Template)]
#[template(path = "report/page.html", whitespace = "minimize")]
struct Page<'a> {
    manifest: &'a Manifest,
    title: String,
    about: String,
    facts: Vec<String>,
    notices: Notices,
    scenarios: Excerpt<ScenarioRow>,
    measures: Measures,
    histograms: Excerpt<Chart>,
    series: Excerpt<Chart>,
    warm_ups: Option<WarmUps>,
    /// How many scenarios the histograms and time series have.
    plotted: usize,
    parameters: Excerpt<[String; 3]>,
    command: Option<String>,
}

/// The start of a list. The page always says how much it leaves out.
struct Excerpt<T> {
    shown: Vec<T>,
    left_out: usize,
}

impl<T> Excerpt<T> {
    fn of<I: IntoIterator>(items: I, most: usize, show: impl FnMut(I::Item) -> T) -> Self {
        let mut items = items.into_iter().fuse();
        Self {
            shown: items.by_ref().take(most).map(show).collect(),
            left_out: items.count(),
        }
    }

    fn len(&self) -> usize {
        self.shown.len() + self.left_out
    }

    fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

struct ScenarioRow {
    key: chart::Key,
    number: usize,
    changes: String,
    runs: String,
    failed: usize,
    has_missed: bool,
}

fn scenarios(results: &Results, palette: &Palette) -> Excerpt<ScenarioRow> {
    let both = results.scenarios.iter().zip(&results.manifest.scenarios);
    Excerpt::of(both.enumerate(), MOST_SCENARIOS, |(index, (it, entry))| {
        let changes = entry.changes.iter();
        let changes: Vec<_> = changes.map(|(name, to)| format!("{name} = {to}")).collect();
        ScenarioRow {
            key: palette.key(index),
            number: index + 1,
            changes: prose(&changes.join(", ")),
            runs: text::grouped(it.runs),
            failed: it.failures.len(),
            has_missed: !it.missed.is_empty(),
        }
    })
}

fn facts(manifest: &Manifest) -> Vec<String> {
    let runs = match manifest.runs {
        Runs::Replications(runs) => count(runs, "replication"),
        _ => prose(&manifest.runs.to_string()),
    };
    let mut facts = vec![
        count(manifest.scenarios.len(), "scenario"),
        runs,
        match manifest.warm_up {
            0.0 => "no warm-up".to_owned(),
            time => format!("warm-up {}", exact(time)),
        },
        match manifest.run_length {
            Some(time) => format!("run length {}", exact(time)),
            None => "run to the end".to_owned(),
        },
        format!("seed {}", manifest.seed),
    ];
    if manifest.independent {
        facts.push("independent scenarios".to_owned());
    }
    if !manifest.branch_on.is_empty() {
        facts.push(format!("branching on {}", manifest.branch_on.join(" and ")));
    }
    facts
}
