//! The tables of measures, whose rows are interval plots.

use super::Excerpt;
use super::chart::{Chart, Palette};
use super::overview::Overviews;
use super::scale::{Place, Scale, Tick, range};
use super::text::{grouped, half_width, name, number_within, percentage, prose};
use crate::experiment::estimate::Estimate;
use crate::experiment::ranking::{Across, MOST_LISTED, by_name, is_headline, is_target, ranked};
use crate::experiment::results::{MeasureResults, Results};

/// How many of the lowest means get a row, and of the highest, if the scenarios are too many.
const EXTREMES: usize = 5;
/// The most rows that the comparisons of the headline measures take, and those of the others.
const MOST_ROWS: [usize; 2] = [1_800, 600];
const MOST_COMPARISONS: usize = 150;
const MOST_SINGLES: usize = 300;
/// How many rows an overview counts for, by the bytes that it takes.
const OVERVIEW_ROWS: usize = 8;
/// About how many characters fit along an interval plot.
const WIDTH: f64 = 26.0;

pub struct Measures {
    pub headline: Group,
    pub others: Group,
    pub has_curves: bool,
}

pub struct Group {
    pub compared: Excerpt<Comparison>,
    /// The measures that have the same values in every scenario.
    pub singles: Excerpt<Single>,
}

/// One measure, on an axis that spans its runs.
pub struct Single {
    pub name: String,
    pub figure: Figure,
    pub is_short: bool,
    pub remark: Option<&'static str>,
    /// The lowest run and the highest.
    pub extremes: Option<[(String, Place); 2]>,
}

/// One measure in several scenarios.
pub struct Comparison {
    pub name: String,
    pub overviews: Vec<Chart>,
    /// Whether the rows are only the base and the extremes.
    pub is_ranked: bool,
    pub ticks: Vec<Tick>,
    pub change_ticks: Vec<Tick>,
    pub base_mean: Option<Place>,
    pub zero: Place,
    pub rows: Vec<Row>,
}

pub struct Row {
    pub scenario: String,
    /// Its parameters, where the list of scenarios may not have it.
    pub changes: String,
    /// Its number, where names are many or cut short.
    pub number: Option<usize>,
    pub has_failed_whole: bool,
    pub colour: &'static str,
    /// Whether the interval of its difference from the base excludes zero.
    pub is_clear: bool,
    /// How many scenarios between this row and the one above are left out.
    pub skipped: usize,
    pub figure: Option<Figure>,
    pub is_short: bool,
    pub remark: Option<&'static str>,
    pub change: Option<Change>,
}

pub struct Change {
    pub figure: Figure,
    /// As a percentage of the base's mean.
    pub share: String,
    /// Whether it rests on fewer runs than the scenario's own mean.
    pub has_fewer_pairs: bool,
}

/// An estimate in words and places. What is undefined has neither.
pub struct Figure {
    pub n: String,
    pub mean: Option<(String, Place)>,
    pub half_width: String,
    pub ends: Option<[Place; 2]>,
}

impl Measures {
    pub fn new(results: &Results, palette: &Palette) -> Self {
        let mut measures = by_name(results);
        measures.sort_by_key(|it| !is_target(results, it));
        let (headline, others) = measures
            .into_iter()
            .partition(|it| is_headline(results, it));
        let tables = Tables {
            results,
            palette,
            overviews: Overviews::new(&results.manifest),
        };
        Self {
            headline: tables.group(headline, MOST_ROWS[0]),
            others: tables.group(others, MOST_ROWS[1]),
            has_curves: tables.overviews.has_curves(),
        }
    }
}

impl Group {
    pub fn len(&self) -> usize {
        self.compared.len() + self.singles.len()
    }
}

struct Tables<'a> {
    results: &'a Results,
    palette: &'a Palette<'a>,
    overviews: Overviews<'a>,
}

impl Tables<'_> {
    fn group(&self, measures: Vec<Across>, most_rows: usize) -> Group {
        let scenarios = self.results.scenarios.len();
        let is_shared = |all: &Across| {
            all.len() == scenarios
                && all[1..]
                    .iter()
                    .all(|it| it.1.values().eq(all[0].1.values()))
        };
        let (singles, compared): (Vec<_>, Vec<_>) = measures.into_iter().partition(is_shared);
        let rows = match scenarios {
            ..=MOST_LISTED => scenarios,
            _ => 2 * EXTREMES + 1,
        };
        let rows = rows + OVERVIEW_ROWS * self.overviews.count();
        let most = MOST_COMPARISONS.min(most_rows / rows);
        Group {
            compared: Excerpt::of(&compared, most, |it| self.comparison(it)),
            singles: Excerpt::of(&singles, MOST_SINGLES, |it| self.single(it[0].1)),
        }
    }

    fn single(&self, measure: &MeasureResults) -> Single {
        let extremes = range(measure.values().flatten()).map(<[f64; 2]>::from);
        let scale = Scale::covering(
            measure
                .summary
                .reach()
                .chain(extremes.into_iter().flatten()),
        );
        let extreme = |value: f64| {
            // A count needs no decimals.
            let spread = measure
                .summary
                .half_width()
                .filter(|_| value.fract() != 0.0);
            (number_within(value, spread), scale.place(value))
        };
        Single {
            name: name(&measure.name),
            figure: Figure::new(&measure.summary, scale),
            is_short: self.is_short(0, measure),
            remark: self.remark(0, measure),
            extremes: extremes.map(|it| it.map(extreme)),
        }
    }

    fn comparison(&self, all: &Across) -> Comparison {
        let scenarios = self.results.scenarios.len();
        let find = |index| Some(all[all.binary_search_by_key(&index, |it| it.0).ok()?].1);
        let (listed, is_ranked) = (listed(self.results, all), scenarios > MOST_LISTED);
        let shown = || listed.iter().filter_map(|it| find(it.0));
        let scale = Scale::covering(shown().flat_map(|it| it.summary.reach())).rounded_out();
        let changes = shown().filter_map(|it| it.difference.as_ref());
        let changes: Vec<_> = changes.flat_map(Estimate::reach).collect();
        let change_scale = Scale::covering(changes.iter().copied().chain([0.0])).rounded_out();
        let base_mean = find(0).and_then(|it| it.summary.mean);
        let row = |&(index, skipped): &(usize, usize)| {
            let (scenario, measure) = (&self.results.scenarios[index], find(index));
            let shown = name(&scenario.name);
            Row {
                number: (is_ranked || shown != scenario.name).then_some(index + 1),
                scenario: shown,
                changes: if is_ranked {
                    prose(&self.results.manifest.unnamed_changes(index))
                } else {
                    String::new()
                },
                has_failed_whole: scenario.measures.is_empty() && !scenario.failures.is_empty(),
                colour: self.palette.in_table(index),
                is_clear: measure
                    .and_then(|it| it.difference)
                    .is_some_and(|it| it.excludes_zero()),
                skipped,
                figure: measure.map(|it| Figure::new(&it.summary, scale)),
                is_short: measure.is_some_and(|it| self.is_short(index, it)),
                remark: measure.and_then(|it| self.remark(index, it)),
                change: measure.and_then(|it| Change::new(it, base_mean, change_scale)),
            }
        };
        let ticks = |scale: Scale, is_used: bool| {
            if is_used {
                scale.ticks_across(WIDTH)
            } else {
                Vec::new()
            }
        };
        Comparison {
            name: name(&all[0].1.name),
            overviews: self.overviews.of(all, base_mean),
            is_ranked,
            ticks: ticks(scale, shown().any(|it| it.summary.mean.is_some())),
            change_ticks: ticks(change_scale, !changes.is_empty()),
            base_mean: base_mean.map(|it| scale.place(it)),
            zero: change_scale.place(0.0),
            rows: listed.iter().map(row).collect(),
        }
    }

    /// Whether some runs gave no value.
    fn is_short(&self, scenario: usize, measure: &MeasureResults) -> bool {
        measure.summary.n < self.results.scenarios[scenario].runs as u64
    }

    fn remark(&self, scenario: usize, measure: &MeasureResults) -> Option<&'static str> {
        let scenario = &self.results.scenarios[scenario];
        if !scenario.failures.is_empty() {
            return Some("some runs failed");
        }
        if scenario.missed.iter().any(|it| it.measure == measure.name) {
            return Some("precision missed");
        }
        measure.has_short_batches().then_some("correlated")
    }
}

/// The scenarios that get a row, each with the number that are skipped before it.
fn listed(results: &Results, all: &Across) -> Vec<(usize, usize)> {
    if let count @ ..=MOST_LISTED = results.scenarios.len() {
        return (0..count).map(|it| (it, 0)).collect();
    }
    let mut means = ranked(results, all);
    means.retain(|it| it.0 > 0);
    let skipped = means.len().saturating_sub(2 * EXTREMES);
    let ranks = (0..means.len() - skipped).map(|rank| match rank {
        ..EXTREMES => (means[rank].0, 0),
        EXTREMES => (means[rank + skipped].0, skipped),
        _ => (means[rank + skipped].0, 0),
    });
    [(0, 0)].into_iter().chain(ranks).collect()
}

impl Figure {
    fn new(estimate: &Estimate, scale: Scale) -> Self {
        let mean = |it| (number_within(it, estimate.half_width()), scale.place(it));
        let ends = estimate.interval.map(|it| [it.low(), it.high()]);
        Self {
            n: grouped(estimate.n),
            mean: estimate.mean.map(mean),
            half_width: half_width(estimate),
            ends: ends.map(|ends| ends.map(|it| scale.place(it))),
        }
    }
}

impl Change {
    fn new(measure: &MeasureResults, base_mean: Option<f64>, scale: Scale) -> Option<Self> {
        let change = measure.difference?;
        let sign = if change.mean > Some(0.0) { "+" } else { "" };
        let mut figure = Figure::new(&change, scale);
        if let Some((text, _)) = &mut figure.mean {
            text.insert_str(0, sign);
        }
        let share = change.mean.zip(base_mean).map(|(it, base)| it / base.abs());
        // Beside a base of about zero, a percentage says nothing.
        let share = share.filter(|it| (1e-6..1e3).contains(&it.abs()));
        Some(Self {
            figure,
            share: share
                .map(|it| sign.to_owned() + &percentage(it))
                .unwrap_or_default(),
            has_fewer_pairs: change.n < measure.summary.n,
        })
    }
}
