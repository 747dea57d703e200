//! A Gantt chart of a run.

use std::collections::HashMap;
use std::io;
use std::sync::Arc;

use askama::Template;

use super::equipment::State;
use super::floor::{Factory, Machine, Status};
use super::log::Span;
use crate::Env;
use crate::observe::{Happening, Kind, Observer};

const LEFT: f64 = 150.0;
const WIDTH: f64 = 1_000.0;
const TOP: f64 = 62.0;

/// A lane with more bars than this is shaded instead, in as many slices. So is all the work, in a
/// chart with more portions than `MOST_PORTIONS`.
const SLICES: usize = 200;
const MOST_PORTIONS: usize = 3_000;
const MOST_LANES: usize = 6;
const MOST_ROWS: usize = 500;
const COLOURS: u64 = 8;

/// An observer that draws what each piece of equipment did. It keeps some tens of bytes for each
/// portion.
///
/// ```
/// use desim_runtime::factory::{Gantt, Plant};
/// use desim_runtime::prelude::*;
///
/// # let plant = Plant::from_toml(r#"
/// #     equipment = [{ name = "saw" }]
/// #     operation = [{ name = "cut", equipment = ["saw"] }]
/// #     job = [{ name = "J1", steps = [{ operation = "cut", time = 5 }] }]"#)?;
/// let mut env = Env::new();
/// let factory = plant.build(&mut env)?;
/// let gantt = env.observe(Gantt::new(&env, factory));
/// env.run()?;
/// assert!(gantt.get(&env).svg(&env).contains("J1: cut, 0 to 5"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Gantt {
    factory: Factory,
    start: f64,
    /// By machine: the jobs on board, the portions and the down times, each in order of start.
    tracks: Vec<[Vec<Stay>; 3]>,
    /// By layer and id, the places of the stays that have not ended.
    open: HashMap<(usize, u64), usize>,
}

#[derive(Clone, Debug)]
struct Stay {
    from: f64,
    /// Infinite until it ends.
    to: f64,
    what: What,
}

#[derive(Clone, Debug)]
enum What {
    OnBoard,
    Portion {
        job: Box<str>,
        operation: Arc<str>,
        serial: u64,
    },
    Down(State),
}

impl Gantt {
    /// A chart of this factory from now on. Of the work and the down times that are under way, it
    /// shows the rest.
    #[must_use]
    pub fn new(env: &Env, factory: Factory) -> Self {
        let tracks = factory
            .machines(env)
            .take(MOST_ROWS)
            .map(|_| Default::default())
            .collect();
        let mut gantt = Self {
            factory,
            start: env.now(),
            tracks,
            open: HashMap::new(),
        };
        for lot in factory.lots(env) {
            if let Some(Status::OnBoard(machine)) = lot.status(env) {
                gantt.note(env, machine, Span::OnBoard(lot), true);
            }
        }
        for machine in factory.machines(env) {
            for (portion, _) in machine.get(env).portions.iter().flatten() {
                gantt.note(env, machine, Span::Portion(*portion), true);
            }
            if machine.state(env).is_down() {
                gantt.note(env, machine, Span::Down(machine.state(env)), true);
            }
        }
        gantt
    }

    fn note(&mut self, env: &Env, machine: Machine, span: Span, is_start: bool) {
        let track = self.tracks.get_mut(machine.index);
        let Some(track) = track.filter(|_| machine.factory == self.factory) else {
            return;
        };
        let (layer, what) = match span {
            Span::OnBoard(_) => (0, What::OnBoard),
            Span::Portion(portion) => {
                let lot = portion.lot.get(env);
                let operation = lot.stage().step.operation.value.clone();
                (
                    1,
                    What::Portion {
                        job: lot.name.as_str().into(),
                        operation,
                        serial: lot.serial,
                    },
                )
            }
            Span::Down(state) => (2, What::Down(state)),
        };
        let (key, stays) = ((layer, span.serial(machine)), &mut track[layer]);
        if is_start {
            self.open.insert(key, stays.len());
            stays.push(Stay {
                from: env.now(),
                to: f64::INFINITY,
                what,
            });
        } else if let Some(place) = self.open.remove(&key) {
            stays[place].to = env.now();
        }
    }

    /// The chart until now, as an SVG image that a browser opens. It has the first 500 pieces of
    /// equipment. Where bars would be too many to tell apart, it shades the share of the time.
    #[must_use]
    pub fn svg(&self, env: &Env) -> String {
        let end = if env.now() > self.start {
            env.now()
        } else {
            self.start + 1.0
        };
        let mut chart = Chart {
            start: self.start,
            end,
            bottom: TOP,
            lane: if self.tracks.len() > 30 { 13.0 } else { 22.0 },
            left_out: self.factory.machines(env).count() - self.tracks.len(),
            is_crowded: self.tracks.iter().map(|it| it[1].len()).sum::<usize>() > MOST_PORTIONS,
            ..Chart::default()
        };
        for (machine, track) in self.factory.machines(env).zip(&self.tracks) {
            chart.add_row(machine.name(env), track);
        }
        chart.add_ticks(|time| self.factory.date(env, time));
        chart.to_string()
    }
}

impl Observer for Gantt {
    fn observe(&mut self, env: &Env, happening: &Happening<'_>) -> io::Result<()> {
        if let Some(&(machine, span)) = happening.item_as::<(Machine, Span)>() {
            self.note(
                env,
                machine,
                span,
                matches!(happening.kind, Kind::SpanBegin(_)),
            );
        }
        Ok(())
    }
}

#[derive(Default, Template)]
#[template(path = "gantt.svg", escape = "html")]
struct Chart {
    start: f64,
    end: f64,
    /// The height of one lane of bars.
    lane: f64,
    bottom: f64,
    rows: Vec<Row>,
    ticks: Vec<(f64, String)>,
    left_out: usize,
    is_crowded: bool,
    is_shaded: bool,
}

struct Row {
    name: String,
    short_name: String,
    top: f64,
    height: f64,
    bars: Vec<Bar>,
}

#[derive(Default)]
struct Bar {
    x: f64,
    y: f64,
    width: f64,
    height: f64,
    class: String,
    opacity: Option<f64>,
    tip: String,
    label: String,
}

impl Chart {
    /// A time's share of the way across.
    fn share(&self, time: f64) -> f64 {
        ((time - self.start) / (self.end - self.start)).clamp(0.0, 1.0)
    }

    fn add_row(&mut self, name: &str, track: &[Vec<Stay>; 3]) {
        let [on_board, portions, downs] = track.each_ref().map(Vec::from_iter);
        let lanes = lanes(portions);
        let (top, height) = (self.bottom, self.lane * lanes.len().max(1) as f64 + 6.0);
        // Behind shading, it would only blur the picture.
        let on_board = if self.is_crowded {
            Vec::new()
        } else {
            on_board
        };
        let mut bars = self.bars(
            &joined(&on_board).iter().collect::<Vec<_>>(),
            top + 1.0,
            height - 2.0,
        );
        for (index, lane) in lanes.iter().enumerate() {
            bars.extend(self.bars(lane, top + 4.0 + self.lane * index as f64, self.lane - 2.0));
        }
        for state in State::ALL {
            let is_in_state = |it: &&Stay| matches!(it.what, What::Down(down) if down == state);
            let stays: Vec<_> = downs.iter().copied().filter(is_in_state).collect();
            bars.extend(self.bars(&stays, top + 1.0, height - 2.0));
        }
        self.bottom += height;
        let (name, short_name) = (fitted(name, 1_000.0), fitted(name, LEFT - 14.0));
        self.rows.push(Row {
            name,
            short_name,
            top,
            height,
            bars,
        });
    }

    fn bars(&mut self, stays: &[&Stay], y: f64, height: f64) -> Vec<Bar> {
        let place = |from: f64, to: f64| Bar {
            x: LEFT + WIDTH * from,
            width: (WIDTH * (to - from)).max(0.5),
            y,
            height,
            ..Bar::default()
        };
        let is_work = stays
            .first()
            .is_some_and(|it| !matches!(it.what, What::Down(_)));
        if stays.len() > SLICES || self.is_crowded && is_work {
            self.is_shaded = true;
            let class = match stays[0].what {
                What::Portion { .. } => "job0".to_owned(),
                ref what => what.class(),
            };
            let mut from = 0.0;
            let tenths = self.tenths_covered(stays);
            let runs = tenths.chunk_by(|a, b| a == b).map(|run| {
                let start = from;
                from += run.len() as f64 / SLICES as f64;
                Bar {
                    class: format!("{class} shaded"),
                    opacity: Some(run[0] / 10.0),
                    ..place(start, from)
                }
            });
            return runs.filter(|it| it.opacity != Some(0.0)).collect();
        }
        let bar = |stay: &&Stay| {
            let bar = place(self.share(stay.from), self.share(stay.to));
            let (about, label) = match &stay.what {
                What::OnBoard => ("on board".to_owned(), String::new()),
                What::Down(state) => (state.word().replace('_', " "), String::new()),
                What::Portion { job, operation, .. } => (
                    format!("{}: {}", fitted(job, 500.0), fitted(operation, 500.0)),
                    fitted(job, bar.width - 5.0),
                ),
            };
            let tip = format!(
                "{about}, {} to {}",
                short(stay.from),
                short(stay.to.min(self.end))
            );
            Bar {
                class: stay.what.class(),
                tip,
                label,
                ..bar
            }
        };
        stays.iter().map(bar).collect()
    }

    /// How much of each slice the stays cover.
    fn tenths_covered(&self, stays: &[&Stay]) -> [f64; SLICES] {
        let mut covered = [0.0; SLICES];
        for stay in joined(stays) {
            let [from, to] = [stay.from, stay.to].map(|it| self.share(it) * SLICES as f64);
            #[expect(
                clippy::cast_possible_truncation,
                clippy::cast_sign_loss,
                reason = "they are from 0 to `SLICES`"
            )]
            let slices = from as usize..to.ceil() as usize;
            for slice in slices {
                covered[slice] += to.min(slice as f64 + 1.0) - from.max(slice as f64);
            }
        }
        covered.map(|it| (it * 10.0).round())
    }

    /// Marks the multiples of 1, 2 or 5 times a power of ten.
    fn add_ticks(&mut self, date: impl Fn(f64) -> Option<String>) {
        let most = if date(self.start).is_some() {
            6.0
        } else {
            10.0
        };
        let least_step = (self.end - self.start) / most;
        let power = 10_f64.powf(least_step.log10().floor());
        let step = [1.0, 2.0, 5.0]
            .map(|it| it * power)
            .into_iter()
            .find(|&it| it >= least_step)
            .unwrap_or(10.0 * power);
        let first = (self.start / step).ceil();
        for time in (0..=10).map(|it| (first + f64::from(it)) * step) {
            if time <= self.end {
                self.ticks.push((
                    LEFT + WIDTH * self.share(time),
                    date(time).unwrap_or_else(|| short(time)),
                ));
            }
        }
    }
}

impl What {
    fn class(&self) -> String {
        match self {
            Self::OnBoard => "board".to_owned(),
            Self::Portion { serial, .. } => format!("job{}", (serial - 1) % COLOURS),
            Self::Down(state) => state.to_string(),
        }
    }
}

/// Shares portions out so that none overlap, while there are lanes to spare.
fn lanes(portions: Vec<&Stay>) -> Vec<Vec<&Stay>> {
    let mut lanes: Vec<Vec<&Stay>> = Vec::new();
    for portion in portions {
        let end = |lane: &Vec<&Stay>| lane.last().map_or(f64::NEG_INFINITY, |it| it.to);
        if lanes.len() < MOST_LANES && lanes.iter().all(|it| end(it) > portion.from) {
            lanes.push(Vec::new());
        }
        // The first of equals is taken, so a portion goes in the first free lane.
        let free_from = |lane: &Vec<&Stay>| end(lane).max(portion.from);
        if let Some(lane) = lanes
            .iter_mut()
            .min_by(|a, b| free_from(a).total_cmp(&free_from(b)))
        {
            lane.push(portion);
        }
    }
    lanes
}

/// The stretches of time that stays cover. They must be in order of start.
fn joined(stays: &[&Stay]) -> Vec<Stay> {
    let mut stretches: Vec<Stay> = Vec::new();
    for &&Stay { from, to, .. } in stays {
        match stretches.last_mut() {
            Some(last) if from <= last.to => last.to = last.to.max(to),
            _ => stretches.push(Stay {
                from,
                to,
                what: What::OnBoard,
            }),
        }
    }
    stretches
}

/// As much of a name as is likely to fit, with its end, where like names differ.
fn fitted(name: &str, pixels: f64) -> String {
    let width = |letter: &char| if letter.len_utf8() > 2 { 12.0 } else { 6.8 };
    let letters: Vec<_> = name.chars().collect();
    let mut widths = letters.iter().rev().map(width).scan(0.0, |sum, it| {
        *sum += it;
        Some(*sum)
    });
    let Some(room) = widths.position(|it| it > pixels) else {
        return name.to_owned();
    };
    if room < 6 {
        return String::new();
    }
    let (start, end) = (
        &letters[..room / 2 - 1],
        &letters[letters.len() - (room - 1) / 2..],
    );
    start.iter().chain(&['…']).chain(end).collect()
}

/// A time with no digits that come only from rounding.
fn short(time: f64) -> String {
    let rounded: f64 = format!("{time:.9e}").parse().unwrap_or(time);
    if rounded == 0.0 || (1e-6..1e12).contains(&rounded.abs()) {
        (rounded + 0.0).to_string()
    } else {
        format!("{rounded:e}")
    }
}
