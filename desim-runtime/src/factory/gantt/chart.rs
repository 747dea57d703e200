//! Drawing a Gantt chart.

use askama::Template;

use super::{Stay, What};
use crate::factory::equipment::State;

const LEFT: f64 = 150.0;
const WIDTH: f64 = 1_000.0;
const TOP: f64 = 62.0;

/// A lane with more bars than this is shaded instead, in as many slices. So is all the work, in a
/// chart with more portions than `MOST_PORTIONS`.
const SLICES: usize = 200;
const MOST_PORTIONS: usize = 3_000;
const MOST_LANES: usize = 6;
const COLOURS: u64 = 8;

#[derive(Default, Template)]
#[template(path = "gantt.svg", escape = "html")]
pub(super) struct Chart {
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
    /// A chart that is scaled for these tracks, and has no rows yet.
    pub(super) fn new(start: f64, now: f64, tracks: &[[Vec<Stay>; 3]], left_out: usize) -> Self {
        Self {
            start,
            end: if now > start { now } else { start + 1.0 },
            bottom: TOP,
            lane: if tracks.len() > 30 { 13.0 } else { 22.0 },
            left_out,
            is_crowded: tracks.iter().map(|it| it[1].len()).sum::<usize>() > MOST_PORTIONS,
            ..Self::default()
        }
    }

    /// A time's share of the way across.
    fn share(&self, time: f64) -> f64 {
        ((time - self.start) / (self.end - self.start)).clamp(0.0, 1.0)
    }

    pub(super) fn add_row(&mut self, name: &str, track: &[Vec<Stay>; 3]) {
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
    pub(super) fn add_ticks(&mut self, date: impl Fn(f64) -> Option<String>) {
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
