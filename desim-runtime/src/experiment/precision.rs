//! Running until the intervals are narrow enough.

use std::fmt::{self, Display};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::estimate::Estimate;
use super::table::{Sheet, State};
use super::value::Value;
use crate::stats::Summary;

/// With fewer, two runs that agree by chance would end a study.
pub(super) const FEWEST_RUNS: usize = 5;
/// Equal values say nothing of the spread, since an event may be rare and not have happened yet.
/// After this many, it is 95% sure that fewer than 3 runs in 100 differ.
const FEWEST_EQUAL_RUNS: u64 = 100;

/// How narrow a measure's 95% interval must be.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Precision {
    /// The measure's name.
    pub(super) measure: String,
    /// The greatest half-width.
    pub(super) half_width: f64,
    /// Whether that is a percentage of the mean, and not in the measure's own unit.
    pub(super) is_percentage: bool,
}

impl Precision {
    /// A half-width of at most this percentage of the mean.
    pub fn percent(measure: impl Into<String>, percentage: f64) -> Self {
        Self {
            is_percentage: true,
            ..Self::absolute(measure, percentage)
        }
    }

    /// A half-width of at most this much, in the measure's own unit.
    pub fn absolute(measure: impl Into<String>, half_width: f64) -> Self {
        Self {
            measure: measure.into(),
            half_width,
            is_percentage: false,
        }
    }

    pub(super) fn is_met_by(&self, values: &Summary) -> bool {
        let Estimate { n, interval, .. } = Estimate::of(values);
        interval.is_some_and(|interval| {
            let widest = if self.is_percentage {
                self.half_width * (interval.mean.abs() / 100.0)
            } else {
                self.half_width
            };
            if interval.half_width == 0.0 {
                n >= FEWEST_EQUAL_RUNS && widest > 0.0
            } else {
                n >= FEWEST_RUNS as u64 && interval.half_width <= widest
            }
        })
    }
}

/// As `--precision` takes it: `wait=5%` or `wait=0.5`.
impl FromStr for Precision {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const FORM: &str = "write a measure and a half-width, as in wait=5% or wait=0.5";
        let (measure, width) = text.rsplit_once('=').ok_or(FORM)?;
        let percentage = width.trim().strip_suffix('%');
        let number = percentage.unwrap_or(width).trim().parse().or(Err(FORM))?;
        Ok(Self {
            is_percentage: percentage.is_some(),
            ..Self::absolute(measure, number)
        })
    }
}

impl Display for Precision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let unit = if self.is_percentage { "%" } else { "" };
        write!(f, "{}={}{unit}", self.measure, self.half_width.show())
    }
}

/// Tests each scenario after each replication, in their order. So where a scenario stops does not
/// depend on which thread finished first, and what was run beyond that is left out.
pub(super) struct Stopping<'a> {
    targets: &'a [Precision],
    cap: usize,
    tracks: Vec<Track>,
}

#[derive(Clone)]
struct Track {
    tested: usize,
    /// One for each target.
    values: Vec<Summary>,
    is_met: bool,
}

impl<'a> Stopping<'a> {
    pub fn new(targets: &'a [Precision], cap: usize, sheets: &[Sheet]) -> Self {
        let track = Track {
            tested: 0,
            values: vec![Summary::default(); targets.len()],
            is_met: false,
        };
        let tracks = vec![track; sheets.len()];
        let mut stopping = Self {
            targets,
            cap,
            tracks,
        };
        for (scenario, sheet) in sheets.iter().enumerate() {
            stopping.advance(scenario, sheet);
        }
        stopping
    }

    pub fn advance(&mut self, scenario: usize, sheet: &Sheet) {
        let track = &mut self.tracks[scenario];
        while !track.is_met
            && track.tested < self.cap
            && sheet.state(track.tested) != State::Missing
        {
            for (target, values) in self.targets.iter().zip(&mut track.values) {
                // Until a row has the measure, only a thread that is ahead could know of it.
                let (row, column) = (track.tested, sheet.find(&target.measure));
                if let Some(column) = column.filter(|it| it.first.0 <= row) {
                    let from = if column.first.0 == row { 0 } else { row };
                    for value in (from..=row).filter_map(|row| sheet.value(column, row)) {
                        values.record(value);
                    }
                }
            }
            track.tested += 1;
            let mut pairs = self.targets.iter().zip(&track.values);
            track.is_met = pairs.len() > 0 && pairs.all(|(target, it)| target.is_met_by(it));
        }
    }

    pub fn is_met(&self, scenario: usize) -> bool {
        self.tracks[scenario].is_met
    }

    pub fn all_are_met(&self) -> bool {
        self.tracks.iter().all(|it| it.is_met)
    }

    /// How many rows count, up to the first gap or the stop.
    pub fn rows(&self, scenario: usize) -> usize {
        self.tracks[scenario].tested
    }
}
