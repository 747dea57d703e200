//! The tables of measures, whose rows are interval plots.

use std::collections::HashMap;

use super::Excerpt;
use super::chart::{Chart, Palette};
use super::scale::{Place, Scale, Tick, range};
use super::text::{grouped, half_width, name, number_within, percentage};
use crate::experiment::results::{Estimate, MeasureResults, Results};

/// With more scenarios than this, a measure gets an overview, and rows for its extremes only.
const MOST_LISTED: usize = 30;
const EXTREMES: usize = 5;
/// The most rows that the comparisons of the headline measures take, and those of the others.
const MOST_ROWS: [usize; 2] = [1_800, 600];
const MOST_COMPARISONS: usize = 150;
const MOST_SINGLES: usize = 300;
/// The most strokes in an overview, and how many rows it counts for.
const MOST_STROKES: usize = 400;
const OVERVIEW_ROWS: usize = 19;
/// About how many characters fit along an interval plot.
const WIDTH: f64 = 26.0;

pub struct Measures {
    pub headline: Group,
    pub others: Group,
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
    pub overview: Option<Chart>,
    pub ticks: Vec<Tick>,
    pub change_ticks: Vec<Tick>,
    pub base_mean: Option<Place>,
    pub zero: Place,
    pub rows: Vec<Row>,
}

pub struct Row {
    pub scenario: String,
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

/// A measure in each scenario that has it, by the scenario's index.
type Across<'a> = Vec<(usize, &'a MeasureResults)>;

impl Measures {
    pub fn new(results: &Results, palette: &Palette) -> Self {
        let targets = results.manifest.runs.targets();
        let is_target = |all: &Across| targets.iter().any(|it| it.measure == all[0].1.name);
        let mut measures = by_name(results);
        measures.sort_by_key(|it| !is_target(it));
        let (headline, others) = measures
            .into_iter()
            .partition(|all| is_target(all) || all.iter().any(|it| it.1.is_headline));
        let tables = Tables { results, palette };
        Self {
            headline: tables.group(headline, MOST_ROWS[0]),
            others: tables.group(others, MOST_ROWS[1]),
        }
    }
}

impl Group {
    pub fn len(&self) -> usize {
        self.compared.len() + self.singles.len()
    }
}

/// In the order in which the names first appear.
fn by_name(results: &Results) -> Vec<Across<'_>> {
    let (mut measures, mut places) = (Vec::<Across>::new(), HashMap::new());
    for (index, scenario) in results.scenarios.iter().enumerate() {
        for measure in &scenario.measures {
            let place = *places.entry(&measure.name).or_insert_with(|| {
                measures.push(Vec::new());
                measures.len() - 1
            });
            measures[place].push((index, measure));
        }
    }
    measures
}

struct Tables<'a> {
    results: &'a Results,
    palette: &'a Palette<'a>,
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
            _ => OVERVIEW_ROWS + 2 * EXTREMES + 1,
        };
        let most = MOST_COMPARISONS.min(most_rows / rows);
        Group {
            compared: Excerpt::of(&compared, most, |it| self.comparison(it)),
            singles: Excerpt::of(&singles, MOST_SINGLES, |it| self.single(it[0].1)),
        }
    }

    fn single(&self, measure: &MeasureResults) -> Single {
        let extremes = range(measure.values().flatten()).map(<[f64; 2]>::from);
        let scale = Scale::covering(reach(&measure.summary).chain(extremes.into_iter().flatten()));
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
        let listed = listed(all, scenarios);
        let shown = || listed.iter().filter_map(|it| find(it.0));
        let scale = Scale::covering(shown().flat_map(|it| reach(&it.summary))).rounded_out();
        let changes = shown().filter_map(|it| it.difference.as_ref());
        let changes: Vec<_> = changes.flat_map(reach).collect();
        let change_scale = Scale::covering(changes.iter().copied().chain([0.0])).rounded_out();
        let base_mean = find(0).and_then(|it| it.summary.mean);
        let row = |&(index, skipped): &(usize, usize)| {
            let (scenario, measure) = (&self.results.scenarios[index], find(index));
            let shown = name(&scenario.name);
            Row {
                number: (scenarios > MOST_LISTED || shown != scenario.name).then_some(index + 1),
                scenario: shown,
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
            overview: (scenarios > MOST_LISTED).then(|| overview(all, scenarios, base_mean)),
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
        let mut missed = self.results.scenarios[scenario].missed.iter();
        if missed.any(|it| it.measure == measure.name) {
            return Some("precision missed");
        }
        measure.has_short_batches().then_some("correlated")
    }
}

/// The scenarios that get a row, each with the number that are skipped before it.
fn listed(all: &Across, scenarios: usize) -> Vec<(usize, usize)> {
    if scenarios <= MOST_LISTED {
        return (0..scenarios).map(|it| (it, 0)).collect();
    }
    let means = all.iter().filter(|it| it.0 > 0);
    let mut means: Vec<_> = means
        .filter_map(|it| Some((it.0, it.1.summary.mean?)))
        .collect();
    means.sort_by(|a, b| a.1.total_cmp(&b.1));
    let skipped = means.len().saturating_sub(2 * EXTREMES);
    let ranks = (0..means.len() - skipped).map(|rank| match rank {
        ..EXTREMES => (means[rank].0, 0),
        EXTREMES => (means[rank + skipped].0, skipped),
        _ => (means[rank + skipped].0, 0),
    });
    [(0, 0)].into_iter().chain(ranks).collect()
}

/// Every scenario from left to right. Where they are too many, a stroke spans several.
fn overview(all: &Across, scenarios: usize, base_mean: Option<f64>) -> Chart {
    let x = Scale::covering([0.5, scenarios as f64 + 0.5]);
    let y = Scale::covering(all.iter().flat_map(|it| reach(&it.1.summary)));
    let mut chart = Chart::new(&all[0].1.name, "scenario number", x, y);
    let size = scenarios.div_ceil(MOST_STROKES);
    let mut strokes = |kind, values: fn(&Estimate) -> [Option<f64>; 2]| {
        chart.draw(kind, Some("c1"), |path| {
            for group in all.chunk_by(|a, b| a.0 / size == b.0 / size) {
                let values = group.iter().flat_map(|it| values(&it.1.summary)).flatten();
                for value in range(values).into_iter().flat_map(<[f64; 2]>::from) {
                    path.to(group[0].0 as f64 + 1.0, value);
                }
                path.lift();
            }
        });
    };
    strokes("spans", |it| [it.low, it.high]);
    strokes("dots", |it| [it.mean, None]);
    if let Some(mean) = base_mean {
        chart.draw("guide", None, |path| path.step(f64::MIN, f64::MAX, mean));
    }
    let undefined = scenarios - all.iter().filter(|it| it.1.summary.mean.is_some()).count();
    let parts = [
        Some(format!("in all {} scenarios", grouped(scenarios))),
        (size > 1).then(|| format!("{size} to a stroke")),
        (undefined > 0).then(|| format!("undefined in {}", grouped(undefined))),
    ];
    chart.subtitle = parts.into_iter().flatten().collect::<Vec<_>>().join(", ");
    chart
}

fn reach(estimate: &Estimate) -> impl Iterator<Item = f64> + use<> {
    [estimate.low, estimate.mean, estimate.high]
        .into_iter()
        .flatten()
}

impl Figure {
    fn new(estimate: &Estimate, scale: Scale) -> Self {
        let mean = |it| (number_within(it, estimate.half_width()), scale.place(it));
        let ends = estimate.low.zip(estimate.high).map(<[f64; 2]>::from);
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
