//! Where a number lies on an axis, and which numbers get a label.

use std::fmt::{self, Display};

use super::text::exact;

/// A place along a plot, from 0 to 1. It prints as a percentage.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Place(pub f64);

impl Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.1}%", 100.0 * self.0)
    }
}

pub struct Tick {
    pub at: Place,
    pub label: String,
}

/// A range of finite numbers that is wide enough to divide.
#[derive(Clone, Copy, Debug)]
pub struct Scale {
    low: f64,
    high: f64,
    /// Labels are at least this far apart.
    least_step: f64,
}

impl Scale {
    /// The least range with all of the finite values in it.
    pub fn covering(values: impl IntoIterator<Item = f64>) -> Self {
        let (low, high) = range(values).unwrap_or((0.0, 1.0));
        let size = low.abs().max(high.abs());
        let room = match size {
            0.0 => 1.0,
            _ if high - low > (size * 1e-13).max(1e-300) => 0.0,
            _ => (size / 10.0).max(1e-300),
        };
        let (low, high) = ((low - room).max(f64::MIN), (high + room).min(f64::MAX));
        Self {
            low,
            high,
            least_step: high / 6.0 - low / 6.0,
        }
    }

    /// The same, widened to end at labels.
    pub fn rounded_out(self) -> Self {
        let marks = self.marks();
        let below = marks.iter().rev().find(|&&it| it <= self.low);
        let above = marks.iter().find(|&&it| it >= self.high);
        Self {
            low: *below.unwrap_or(&self.low),
            high: *above.unwrap_or(&self.high),
            ..self
        }
    }

    pub fn place(self, value: f64) -> Place {
        // A whole distance can overflow.
        let half_way_to = |end: f64| end / 2.0 - self.low / 2.0;
        Place((half_way_to(value) / half_way_to(self.high)).clamp(0.0, 1.0))
    }

    pub fn ticks(self) -> Vec<Tick> {
        let marks = self.marks().into_iter();
        let tick = |mark| Tick {
            at: self.place(mark),
            label: exact(mark),
        };
        let is_within = |mark: &f64| (self.low..=self.high).contains(mark);
        marks.filter(is_within).map(tick).collect()
    }

    /// As many ticks as can stand side by side in a width of this many characters.
    pub fn ticks_across(self, width: f64) -> Vec<Tick> {
        let ticks = self.ticks();
        let longest = ticks.iter().map(|it| it.label.chars().count()).max();
        let needed = (longest.unwrap_or(0) + 1) as f64 / width;
        let is_clear = |&step: &usize| ticks[step].at.0 - ticks[0].at.0 >= needed;
        let step = (1..ticks.len()).find(is_clear).unwrap_or(usize::MAX);
        let first = ticks.iter().position(|it| it.label == "0").unwrap_or(0) % step;
        ticks.into_iter().skip(first).step_by(step).collect()
    }

    /// Multiples of 1, 2 or 5 times a power of ten, from below the range to above it.
    fn marks(self) -> Vec<f64> {
        let least_step = self.least_step;
        let power = least_step.log10().floor();
        // Parsing gives the number that prints as 0.3, where multiplying would not.
        let decimal = |digits: f64| format!("{digits}e{power}").parse().unwrap_or(f64::NAN);
        let mut factors = [1.0, 2.0, 5.0].into_iter();
        let factor = factors
            .find(|&it| decimal(it) >= least_step)
            .unwrap_or(10.0);
        let first = (self.low / decimal(factor)).floor();
        let marks = (-1..10).map(|count| decimal((first + f64::from(count)) * factor));
        marks.filter(|it| it.is_finite()).collect()
    }
}

/// The least and the greatest of the finite values.
pub fn range(values: impl IntoIterator<Item = f64>) -> Option<(f64, f64)> {
    let finite = values.into_iter().filter(|it| it.is_finite());
    let spans = finite.map(|it| (it, it));
    spans.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
}

#[cfg(test)]
mod tests {
    use proptest::num::f64::ANY;
    use proptest::prelude::*;

    use super::Scale;

    fn labels(scale: Scale) -> Vec<String> {
        scale.ticks().into_iter().map(|it| it.label).collect()
    }

    fn check(values: [f64; 2]) {
        for scale in [
            Scale::covering(values),
            Scale::covering(values).rounded_out(),
        ] {
            let ticks = scale.ticks();
            assert!((2..=9).contains(&ticks.len()), "{scale:?}");
            assert!(ticks.is_sorted_by(|a, b| a.at.0 < b.at.0), "{scale:?}");
            for tick in ticks {
                let said: f64 = tick.label.replace('−', "-").parse().unwrap();
                assert_eq!(scale.place(said), tick.at);
            }
            for value in values.into_iter().filter(|it| it.is_finite()) {
                assert!((scale.low..=scale.high).contains(&value));
                assert!((0.0..=1.0).contains(&scale.place(value).0));
            }
        }
    }

    #[test]
    fn labels_are_round_numbers() {
        let scale = Scale::covering([0.07, 0.43]);
        assert_eq!(labels(scale), ["0.1", "0.2", "0.3", "0.4"]);
        assert_eq!(labels(scale.rounded_out()).len(), 6);
        assert_eq!(labels(Scale::covering([-2e9, 9e8])).last().unwrap(), "5e8");
    }

    #[test]
    fn the_limits_of_f64_have_an_axis() {
        let limits = [f64::MIN, -1.0, 0.0, 5e-324, 1e-300, 1.0, f64::MAX, f64::NAN];
        for low in limits {
            for high in limits {
                check([low, high]);
            }
        }
    }

    proptest! {
        #![proptest_config(proptest::test_runner::Config {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..Default::default()
        })]

        #[test]
        fn any_values_have_an_axis(first in ANY, second in ANY, closeness in 0..18) {
            check([first, second]);
            check([first, first * (1.0 + 0.1_f64.powi(closeness))]);
        }
    }
}
