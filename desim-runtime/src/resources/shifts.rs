//! Tables of capacity over time.

use std::sync::Arc;

use crate::input::InputError;
use crate::input::error::ensure;

/// For a table that repeats, and yet has no row to come.
pub(super) const TOO_COARSE: &str = "the clock is too coarse for this model: a table's whole period \
                                     is lost in rounding; count time from nearer to 0";

/// The capacity of a [resource](crate::Resource::with_shifts), as a step function of the clock. A
/// clone shares the table.
///
/// ```
/// use desim_runtime::prelude::*;
///
/// let rota = Shifts::new([(8.0, 3), (16.0, 2), (22.0, 0)])?.repeating(24.0)?;
/// let mut env = Env::new();
/// let nurses = Resource::new(&mut env, 0).with_shifts(&mut env, rota);
/// assert_eq!(nurses.capacity(&env), 0);
/// env.run_until(33.0).unwrap();
/// assert_eq!(nurses.capacity(&env), 3);
/// # Ok::<(), InputError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Shifts {
    /// Never empty, and in order of their starts.
    steps: Arc<[(f64, usize)]>,
    period: Option<f64>,
}

impl Shifts {
    /// From pairs of a start and a capacity, which may be zero. Each holds until the next start,
    /// and the last goes on. Before the first start the resource has its own capacity.
    ///
    /// # Errors
    /// The table is empty, or the starts are not finite or do not rise.
    pub fn new(shifts: impl IntoIterator<Item = (f64, usize)>) -> Result<Self, InputError> {
        let steps: Arc<[_]> = shifts.into_iter().collect();
        ensure!(!steps.is_empty(), "a shift table needs at least one shift");
        let mut last = f64::NEG_INFINITY;
        for &(start, _) in steps.iter() {
            ensure!(start.is_finite(), "a shift cannot start at {start}");
            ensure!(
                start > last,
                "the starts of a shift table must rise, but {start} follows {last}"
            );
            last = start;
        }
        let period = None;
        Ok(Self { steps, period })
    }

    /// Repeats the part from time 0 to `period` for ever, as a day or a week does. The last shift
    /// then also covers the time before the first, as a night shift does.
    ///
    /// # Errors
    /// The period is not above zero, or a shift starts outside it.
    pub fn repeating(mut self, period: f64) -> Result<Self, InputError> {
        let starts = self.steps.iter().map(|it| it.0);
        self.period = Some(check_period("shift", period, starts)?);
        Ok(self)
    }

    pub(super) fn repeats(&self) -> bool {
        self.period.is_some()
    }

    pub(super) fn most(&self) -> usize {
        self.steps.iter().map(|it| it.1).max().unwrap_or(0)
    }

    /// The least capacity of the shifts that start after `time`.
    pub(super) fn least_after(&self, time: f64) -> Option<usize> {
        let to_come = (self.steps.iter()).filter(|it| self.period.is_some() || it.0 > time);
        to_come.map(|it| it.1).min()
    }

    /// The capacity at `time`, if the table has begun, and when the next shift starts.
    pub(super) fn at(&self, time: f64) -> (Option<usize>, Option<f64>) {
        let Some((base, index)) = first_after(&self.steps, self.period, time, |it| it.0) else {
            return (self.steps.last().map(|it| it.1), None);
        };
        let wrapped = self.period.map(|_| self.steps.len() - 1);
        let present = index.checked_sub(1).or(wrapped);
        let next = base + self.steps[index].0;
        (present.map(|it| self.steps[it].1), Some(next))
    }
}

/// Gives the period back if a table with these starts can repeat with it.
pub(super) fn check_period(
    noun: &str,
    period: f64,
    starts: impl Iterator<Item = f64>,
) -> Result<f64, InputError> {
    ensure!(
        period > 0.0 && period.is_finite(),
        "{noun}s cannot repeat every {period}"
    );
    for start in starts {
        ensure!(
            (0.0..period).contains(&start),
            "{noun}s that repeat every {period} cannot have one that starts at {start}"
        );
    }
    Ok(period)
}

/// The first of a table's rows whose time is later than `after`: the start of its round, and its
/// index. Times come from the number of the round, so rounding errors do not add up.
pub(super) fn first_after<T>(
    rows: &[T],
    period: Option<f64>,
    after: f64,
    time: impl Fn(&T) -> f64,
) -> Option<(f64, usize)> {
    let search = |base: f64| {
        let index = rows.partition_point(|row| base + time(row) <= after);
        (index < rows.len()).then_some((base, index))
    };
    let Some(period) = period else {
        return search(0.0);
    };
    // A row may reach into the next round, and the quotient may be rounded either way.
    let round = (after / period).floor();
    (-2..=2).find_map(|offset| search((round + f64::from(offset)) * period))
}
