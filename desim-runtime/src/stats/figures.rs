//! The results of one run.

use std::fmt;
use std::ops::Index;

use super::{Histogram, Series};

/// What sort of number a measure is, which says how it depends on the length of a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A mean of values or over time, which settles as a run goes on.
    Mean,
    /// A count, which grows.
    Count,
    /// A least value, a greatest one or a quantile.
    Extreme,
    /// How many or how much there is when the figures are read.
    Present,
    /// How long the unfinished have taken by then, on average.
    SoFar,
    /// Whatever the model's formula gives.
    Computed,
}

/// One named result of a run.
#[derive(Clone, Debug, PartialEq)]
pub struct Measure {
    /// Such as `triage_wait`.
    pub name: String,
    /// What sort of number it is.
    pub kind: Kind,
    /// A finite number, or `None` if there was no data for it.
    pub value: Option<f64>,
    /// Whether a short table should show it. That can depend on the value: a count of balks is
    /// worth showing only if there were some.
    pub is_headline: bool,
}

/// All the statistics of a model at one time, as plain data.
///
/// Index it by a measure's name. It prints as a table of the headline measures, or of all with
/// `{:#}`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Figures {
    /// The model's own in the order they were made, then the built-in ones. Names are unique.
    pub measures: Vec<Measure>,
    /// Each under the name of the measure that is its mean.
    pub histograms: Vec<(String, Histogram)>,
    /// Each under the name of the measure that it follows over time.
    pub series: Vec<(String, Series)>,
}

impl Figures {
    /// The measure of this name, if there is one.
    #[must_use]
    pub fn find(&self, name: &str) -> Option<&Measure> {
        self.measures.iter().find(|it| it.name == name)
    }
}

/// An unknown name panics, so that a slip is not taken for a measure with no data.
impl Index<&str> for Figures {
    type Output = Option<f64>;

    #[track_caller]
    fn index(&self, name: &str) -> &Option<f64> {
        let Some(measure) = self.find(name) else {
            let names: Vec<_> = self.measures.iter().map(|it| &it.name).collect();
            panic!("there is no measure {name:?}, only {names:?}");
        };
        &measure.value
    }
}

impl fmt::Display for Figures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (shows_all, digits) = (f.alternate(), f.precision().unwrap_or(4));
        let shown = (self.measures.iter()).filter(|it| shows_all || it.is_headline);
        let widths = shown.clone().map(|it| it.name.chars().count());
        let width = widths.max().unwrap_or(0);
        for Measure { name, value, .. } in shown {
            let text = match *value {
                None => "undefined".to_owned(),
                Some(whole) if whole.fract() == 0.0 && whole.abs() < 1e16 => format!("{whole}"),
                Some(value) if (1e-3..1e16).contains(&value.abs()) => format!("{value:.digits$}"),
                Some(value) => format!("{value:.digits$e}"),
            };
            writeln!(f, "{name:width$}  {text:>12}")?;
        }
        Ok(())
    }
}
