//! Histograms and time series, with the plotted scenarios laid over each other.

use std::collections::HashSet;

use super::Excerpt;
use super::chart::{Chart, Key, Palette};
use super::scale::Scale;
use super::text::{count, grouped, number, percentage};
use crate::experiment::manifest::{Manifest, Runs};
use crate::experiment::results::{Points, Pooled, ScenarioResults};
use crate::stats::Histogram;

const MOST_CHARTS: usize = 24;
const MOST_BINS: usize = 100;

/// A scenario's part in a chart. Its model may not have recorded one.
type Layer<'a, T> = (Key, Option<&'a Pooled<T>>);

fn charts<T>(
    palette: &Palette,
    pools: impl Fn(&ScenarioResults) -> &[Pooled<T>],
    draw: impl Fn(&str, Vec<Layer<T>>) -> Chart,
) -> Excerpt<Chart> {
    let mut seen = HashSet::new();
    let all = palette.scenarios().flat_map(|(_, it)| pools(it));
    let names = all.map(|it| &it.name).filter(|&it| seen.insert(it));
    Excerpt::of(names, MOST_CHARTS, |name| {
        let layers = palette.scenarios().map(|(index, scenario)| {
            let pool = pools(scenario).iter().find(|it| it.name == *name);
            (palette.key(index), pool)
        });
        draw(name, layers.collect())
    })
}

pub fn histograms(palette: &Palette) -> Excerpt<Chart> {
    charts(palette, |it| &it.histograms, histogram)
}

fn histogram(name: &str, layers: Vec<Layer<Histogram>>) -> Chart {
    let all: Vec<_> = layers.iter().filter_map(|it| Some(&it.1?.data)).collect();
    let unit = all[0].edge(group(all[0])) - all[0].low;
    let x = Scale::covering(all.iter().flat_map(|it| [it.low, it.high]));
    let heights = all.iter().flat_map(|it| bars(it, unit)).map(|it| it.2);
    let y = Scale::covering([0.0, heights.fold(0.1, f64::max)]);
    let mut chart = Chart::new(name, "value", x, y);
    chart.subtitle = format!("% of values, in bins of {}", number(unit));
    for (key, pool) in layers {
        let Some(Pooled { data, runs, .. }) = pool.filter(|it| it.data.count() > 0) else {
            chart.legend.push((key, "no values".to_owned()));
            continue;
        };
        chart.draw("bars", key.colour, |path| {
            path.to(data.low, 0.0);
            for (from, to, height) in bars(data, unit) {
                path.step(from, to, height);
            }
            path.to(data.high, 0.0);
        });
        let total = data.count();
        let mut remark = vec![format!("n = {} in {}", grouped(total), count(*runs, "run"))];
        for (outside, side, edge) in [
            (data.below, "below", data.low),
            (data.above, "at or above", data.high),
        ] {
            if outside > 0 {
                let share = percentage(outside as f64 / total as f64);
                remark.push(format!("{share} {side} {}", number(edge)));
            }
        }
        chart.legend.push((key, remark.join("; ")));
    }
    chart
}

/// How many bins are drawn as one.
fn group(histogram: &Histogram) -> usize {
    histogram.counts.len().div_ceil(MOST_BINS)
}

/// Each bar's edges and height. A bar that is not `unit` wide is scaled, so that areas are true.
fn bars(histogram: &Histogram, unit: f64) -> impl Iterator<Item = (f64, f64, f64)> {
    let (group, total) = (group(histogram), histogram.count() as f64);
    let groups = histogram.counts.chunks(group).enumerate();
    groups.filter_map(move |(bar, counts)| {
        let [from, to] = [bar, bar + 1].map(|it| histogram.edge(it * group));
        let share = counts.iter().sum::<u64>() as f64 / total;
        let height = 100.0 * share * (unit / (to - from));
        height.is_finite().then_some((from, to, height))
    })
}

pub fn series(palette: &Palette, manifest: &Manifest) -> Excerpt<Chart> {
    charts(
        palette,
        |it| &it.series,
        |name, layers| one_series(name, layers, manifest),
    )
}

fn one_series(name: &str, layers: Vec<Layer<Points>>, manifest: &Manifest) -> Chart {
    let end = manifest.run_length.map(|it| manifest.warm_up + it);
    let pools = layers.iter().filter_map(|it| it.1);
    let all: Vec<_> = pools.flat_map(|it| steps(&it.data, end)).collect();
    let x = Scale::covering(all.iter().flat_map(|it| [it.0, it.1]));
    let y = Scale::covering(all.iter().map(|it| it.2));
    let mut chart = Chart::new(name, "simulated time", x, y);
    for (key, pool) in layers {
        let has_values = |it: &&Pooled<Points>| steps(&it.data, end).any(|it| it.2.is_finite());
        let Some(Pooled { data, runs, .. }) = pool.filter(has_values) else {
            chart.legend.push((key, "no values".to_owned()));
            continue;
        };
        chart.draw("line", key.colour, |path| {
            for (from, to, mean) in steps(data, end) {
                path.step(from, to, mean);
            }
        });
        let remark = match manifest.runs {
            Runs::Batches(all) => format!("{runs} of {all} batches"),
            _ => format!("mean of {}", count(*runs, "run")),
        };
        chart.legend.push((key, remark));
    }
    chart
}

/// Each step's start, end and mean, which is NaN if undefined.
fn steps(points: &Points, end: Option<f64>) -> impl Iterator<Item = (f64, f64, f64)> {
    let last_end = match points[..] {
        [.., (before, _), (last, _)] => end.unwrap_or(f64::MAX).min(last + (last - before)),
        _ => end.unwrap_or(f64::MIN),
    };
    let ends = points.iter().skip(1).map(|it| it.0).chain([last_end]);
    let steps = points.iter().zip(ends);
    steps.map(|(&(from, mean), to)| (from, to.max(from), mean.unwrap_or(f64::NAN)))
}
