//! A measure plotted against each parameter that the scenarios vary.

use std::collections::BTreeMap;

use super::chart::Chart;
use super::scale::Scale;
use super::text::{grouped, name};
use crate::experiment::manifest::{Manifest, Parameter, Scenario};
use crate::experiment::ranking::{Across, MOST_LISTED};
use crate::experiment::recipe::BASE;
use crate::experiment::value::Form;
use crate::stats::Summary;

/// Fewer scenarios are as plain from their rows.
const FEWEST_SCENARIOS: usize = 5;
/// Two values make no curve.
const FEWEST_VALUES: usize = 3;
const MOST_AXES: usize = 9;
/// Where an axis has more values, neighbours share a stroke.
const MOST_STROKES: usize = 60;

pub struct Overviews<'a> {
    axes: Vec<Axis<'a>>,
}

struct Axis<'a> {
    /// Without one, it is the scenarios' numbers.
    parameter: Option<&'a str>,
    scale: Scale,
    /// Each scenario's value and stroke, if it has a place here.
    places: Vec<Option<(f64, usize)>>,
}

impl<'a> Overviews<'a> {
    pub fn new(manifest: &'a Manifest) -> Self {
        let scenarios = &manifest.scenarios;
        let along = |parameter: &'a Parameter| {
            // A base that is off the grid would bend the curve, and has the dashed line instead.
            let is_apart = |it: &Scenario| it.name == BASE;
            let value = |it: &Scenario| it.value(parameter).parse().ok().filter(|_| !is_apart(it));
            Axis::new(Some(&parameter.name), scenarios.iter().map(value))
        };
        let numbers = manifest
            .parameters
            .iter()
            .filter(|it| it.form == Form::Number);
        let numbers = numbers.filter(|_| scenarios.len() >= FEWEST_SCENARIOS);
        let mut axes: Vec<_> = numbers.filter_map(along).take(MOST_AXES).collect();
        if axes.is_empty() && scenarios.len() > MOST_LISTED {
            axes.extend(Axis::new(
                None,
                (1..=scenarios.len()).map(|it| Some(it as f64)),
            ));
        }
        Self { axes }
    }

    /// How many each measure gets.
    pub fn count(&self) -> usize {
        self.axes.len()
    }

    pub fn has_curves(&self) -> bool {
        self.axes.iter().any(|it| it.parameter.is_some())
    }

    pub fn of(&self, all: &Across, base_mean: Option<f64>) -> Vec<Chart> {
        let y = Scale::covering(all.iter().flat_map(|it| it.1.summary.reach()));
        self.axes
            .iter()
            .map(|it| it.chart(all, y, base_mean))
            .collect()
    }
}

#[derive(Default)]
struct Stroke {
    values: Summary,
    means: Summary,
    ends: Summary,
}

impl<'a> Axis<'a> {
    fn new(parameter: Option<&'a str>, values: impl Iterator<Item = Option<f64>>) -> Option<Self> {
        let values: Vec<_> = values.map(|it| it.filter(|it| it.is_finite())).collect();
        let mut distinct: Vec<_> = values.iter().flatten().copied().collect();
        distinct.sort_by(f64::total_cmp);
        distinct.dedup();
        // Each stroke takes as many of the values, however they are spread.
        let size = distinct.len().div_ceil(MOST_STROKES);
        let place = |value: f64| (value, distinct.partition_point(|&it| it < value) / size);
        (distinct.len() >= FEWEST_VALUES).then(|| Self {
            parameter,
            scale: Scale::covering(distinct.iter().copied()),
            places: values.iter().map(|it| it.map(place)).collect(),
        })
    }

    fn chart(&self, all: &Across, y: Scale, base_mean: Option<f64>) -> Chart {
        let mut strokes = BTreeMap::<_, Stroke>::new();
        for (scenario, measure) in all {
            if let Some(((value, place), mean)) = self.places[*scenario].zip(measure.summary.mean) {
                let stroke = strokes.entry(place).or_default();
                stroke.values.record(value);
                stroke.means.record(mean);
                for end in measure.summary.ends() {
                    stroke.ends.record(end.unwrap_or(mean));
                }
            }
        }
        let x_title = self.parameter.unwrap_or("scenario number");
        let mut chart = Chart::new(&all[0].1.name, x_title, self.scale, y);
        let at = |value: Option<f64>| value.unwrap_or(f64::NAN);
        let mut draw = |kind, heights: fn(&Stroke) -> [Option<f64>; 2]| {
            chart.draw(kind, Some("c1"), |path| {
                for stroke in strokes.values() {
                    for height in heights(stroke).into_iter().flatten() {
                        path.to(at(stroke.values.mean()), height);
                    }
                    if kind != "line" {
                        path.lift();
                    }
                }
            });
        };
        draw("spans", |it| [it.ends.min(), it.ends.max()]);
        draw("dots", |it| [it.means.mean(), None]);
        if self.parameter.is_some() {
            draw("line", |it| [it.means.mean(), None]);
        }
        if let Some(mean) = base_mean {
            chart.draw("guide", None, |path| path.step(f64::MIN, f64::MAX, mean));
        }
        let plotted: u64 = strokes.values().map(|it| it.means.count()).sum();
        chart.subtitle = format!("by {}, in {} scenarios", name(x_title), grouped(plotted));
        chart
    }
}
