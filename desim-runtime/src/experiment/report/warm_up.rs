//! The suggested warm-up, with the curves that it rests on.

use super::Excerpt;
use super::chart::{Chart, Key, Palette};
use super::scale::Scale;
use super::text::{count, list, name, number};
use crate::experiment::results::{Results, WarmUp, WarmUpCurve};

const MOST_ROWS: usize = 100;
const MOST_CURVES: usize = 12;

pub struct WarmUps {
    pub rows: Excerpt<Row>,
    /// For each curve, its means and then its scores.
    pub charts: Vec<Chart>,
    pub curves_left_out: usize,
}

pub struct Row {
    pub key: Key,
    pub suggested: Option<String>,
    pub slowest: String,
    pub unsettled: String,
}

impl WarmUps {
    pub fn new(results: &Results, palette: &Palette) -> Option<Self> {
        let scenarios = results.scenarios.iter().enumerate();
        let all: Vec<_> = scenarios
            .filter_map(|(index, it)| Some((index, it.warm_up.as_ref()?)))
            .collect();
        let room = MOST_CURVES / palette.scenarios().count();
        let mut charts = Vec::new();
        for &(index, warm_up) in all.iter().filter(|it| palette.key(it.0).colour.is_some()) {
            for curve in by_interest(warm_up).take(room) {
                charts.extend(pair(curve, warm_up.replications, || palette.key(index)));
            }
        }
        let curves: usize = all.iter().map(|it| it.1.curves.len()).sum();
        (!all.is_empty()).then(|| Self {
            rows: Excerpt::of(all, MOST_ROWS, |(index, it)| row(palette.key(index), it)),
            curves_left_out: curves - charts.len() / 2,
            charts,
        })
    }
}

/// The curve that decides the suggestion, then those that never settle, then the slowest.
fn by_interest(warm_up: &WarmUp) -> impl Iterator<Item = &WarmUpCurve> {
    let need = |it: &WarmUpCurve| it.suggested.unwrap_or(f64::INFINITY);
    let mut curves: Vec<_> = warm_up.curves.iter().collect();
    curves.sort_by(|a, b| need(b).total_cmp(&need(a)));
    if let Some(decisive) = curves.iter().position(|it| it.suggested.is_some()) {
        curves[..=decisive].rotate_right(1);
    }
    curves.into_iter()
}

fn row(key: Key, warm_up: &WarmUp) -> Row {
    let slowest = by_interest(warm_up).find(|it| it.suggested > Some(0.0));
    let unsettled = warm_up.curves.iter().filter(|it| it.suggested.is_none());
    Row {
        key,
        suggested: warm_up.suggested.map(number),
        slowest: slowest.map(|it| name(&it.name)).unwrap_or_default(),
        unsettled: list(unsettled.map(|it| &it.name)),
    }
}

fn pair(curve: &WarmUpCurve, replications: usize, key: impl Fn() -> Key) -> [Chart; 2] {
    let verdict = curve.suggested.map_or_else(
        || "not settled halfway through the run".to_owned(),
        |it| format!("needs a warm-up of {}", number(it)),
    );
    let chart = |values: &[f64], x_title, subtitle| {
        let times = &curve.times[..values.len()];
        let [x, y] = [times, values].map(|it| Scale::covering(it.iter().copied()));
        let (mut chart, key) = (Chart::new(&curve.name, x_title, x, y), key());
        chart.subtitle = subtitle;
        if let Some(time) = curve.suggested {
            chart.draw("cut", None, |path| {
                path.step(f64::MIN, time, f64::MAX);
                path.step(time, f64::MIN, f64::MIN);
            });
        }
        chart.draw("line", key.colour, |path| {
            for (&time, &value) in times.iter().zip(values) {
                path.to(time, value);
            }
        });
        chart.legend.push((key, verdict.clone()));
        chart
    };
    let averaged = format!("mean of {}", count(replications, "run"));
    let scored = "MSER-5 score; the least wins".to_owned();
    [
        chart(&curve.truncation.means, "time since the start", averaged),
        chart(&curve.truncation.scores, "warm-up", scored),
    ]
}
