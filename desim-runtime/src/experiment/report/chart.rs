//! A plot with two axes, and the colours of the scenarios in it.

use std::fmt::Write;

use super::scale::{Scale, Tick};
use super::text::name;
use crate::experiment::results::{Results, ScenarioResults};

/// The side of the square that paths are drawn in, as in `parts.html`.
const SIDE: f64 = 2_000.0;
/// About how many characters fit along the narrowest chart.
const WIDTH: f64 = 40.0;
/// The style sheet's classes. More lines than this cannot be told apart.
const COLOURS: [&str; 6] = ["c0", "c1", "c2", "c3", "c4", "c5"];

/// The scenarios that are plotted together: all, or else a few at even steps from the base.
pub struct Palette<'a> {
    results: &'a Results,
    chosen: Vec<usize>,
}

/// A scenario's name beside its colour.
pub struct Key {
    pub name: String,
    pub colour: Option<&'static str>,
}

impl<'a> Palette<'a> {
    pub fn new(results: &'a Results) -> Self {
        let last = results.scenarios.len() - 1;
        let steps = last.min(COLOURS.len() - 1);
        let chosen = (0..=steps).map(|it| it * last / steps.max(1)).collect();
        Self { results, chosen }
    }

    pub fn scenarios(&self) -> impl Iterator<Item = (usize, &'a ScenarioResults)> {
        let scenarios = &self.results.scenarios;
        self.chosen.iter().map(move |&it| (it, &scenarios[it]))
    }

    /// A table has every scenario, so it sets only the base apart unless each has a colour.
    pub fn in_table(&self, scenario: usize) -> &'static str {
        let last = if self.results.scenarios.len() > COLOURS.len() {
            1
        } else {
            scenario
        };
        COLOURS[scenario.min(last)]
    }

    pub fn key(&self, scenario: usize) -> Key {
        let position = self.chosen.iter().position(|&it| it == scenario);
        Key {
            name: name(&self.results.scenarios[scenario].name),
            // A lone scenario need not be the grey that others stand out from.
            colour: position.map(|it| COLOURS[if self.chosen.len() == 1 { 1 } else { it }]),
        }
    }
}

pub struct Chart {
    pub title: String,
    pub subtitle: String,
    pub x_title: String,
    pub x: Scale,
    pub y: Scale,
    pub paths: Vec<Path>,
    /// Each with a remark.
    pub legend: Vec<(Key, String)>,
}

impl Chart {
    pub fn new(title: &str, x_title: &str, x: Scale, y: Scale) -> Self {
        Self {
            title: name(title),
            subtitle: String::new(),
            x_title: name(x_title),
            x,
            y: y.rounded_out(),
            paths: Vec::new(),
            legend: Vec::new(),
        }
    }

    /// Adds a path of this kind and colour, unless `trace` draws nothing.
    pub fn draw(
        &mut self,
        kind: &'static str,
        colour: Option<&'static str>,
        trace: impl FnOnce(&mut Path),
    ) {
        let mut path = Path {
            kind,
            colour: colour.unwrap_or_default(),
            data: String::new(),
            scales: (self.x, self.y),
            pen: None,
        };
        trace(&mut path);
        if !path.data.is_empty() {
            self.paths.push(path);
        }
    }

    pub fn x_ticks(&self) -> Vec<Tick> {
        self.x.ticks_across(WIDTH)
    }

    pub fn y_ticks(&self) -> Vec<Tick> {
        let mut ticks = self.y.ticks();
        for tick in &mut ticks {
            tick.at.0 = 1.0 - tick.at.0;
        }
        ticks
    }

    /// The room for the upright axis's labels, in characters.
    pub fn margin(&self) -> usize {
        let lengths = self
            .y
            .ticks()
            .into_iter()
            .map(|it| it.label.chars().count());
        lengths.max().unwrap_or(0).max(3) + 2
    }
}

pub struct Path {
    pub kind: &'static str,
    pub colour: &'static str,
    pub data: String,
    scales: (Scale, Scale),
    pen: Option<(f64, f64)>,
}

impl Path {
    /// Draws on to a point. A value that is not finite leaves a gap, and a lone one is a dot.
    pub fn to(&mut self, x: f64, y: f64) {
        if !(x.is_finite() && y.is_finite()) {
            return self.lift();
        }
        let x = (SIDE * self.scales.0.place(x).0).round();
        let y = (SIDE * (1.0 - self.scales.1.place(y).0)).round();
        let written = match self.pen.replace((x, y)) {
            None => write!(self.data, "M{x} {y}h0"),
            Some(from) if from == (x, y) => Ok(()),
            Some((_, level)) if level == y => write!(self.data, "H{x}"),
            Some((across, _)) if across == x => write!(self.data, "V{y}"),
            Some(_) => write!(self.data, "L{x} {y}"),
        };
        written.expect("a string takes any text");
    }

    pub fn lift(&mut self) {
        self.pen = None;
    }

    /// Draws a level that lasts from one `x` to another.
    pub fn step(&mut self, from: f64, to: f64, level: f64) {
        self.to(from, level);
        self.to(to, level);
    }
}
