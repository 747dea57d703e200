//! Rate tables from CSV.

use std::path::Path;

use super::{Column, Fields, Row, read_csv};
use crate::input::{InputError, RateTable};

struct Period {
    start: f64,
    end: Option<f64>,
    rate: f64,
}

impl Row for Period {
    const COLUMNS: &'static [Column] = &[
        number("start", true),
        number("end", false),
        number("rate", true),
    ];

    fn read(fields: &Fields<'_>, above: Option<&Self>) -> Result<Self, String> {
        let (start, end, rate) = (fields.get(0)?, fields.get(1)?, fields.get(2)?);
        fields.within(2, 0.0, f64::INFINITY)?;
        let row = Self { start, end, rate };
        match (above, row.end) {
            (_, Some(end)) if end <= start => {
                Err(format!("`end` is {end}, but `start` is {start}"))
            }
            (Some(above), _) if start <= above.start => Err(format!(
                "`start` is {start}, which is out of order: the row above has {}",
                above.start
            )),
            (Some(&Self { end: Some(end), .. }), _) if start < end => Err(format!(
                "`start` is {start}, but the row above lasts until {end}"
            )),
            _ => Ok(row),
        }
    }
}

const fn number(name: &'static str, is_required: bool) -> Column {
    Column {
        name,
        is_required,
        is_number: true,
    }
}

impl RateTable {
    /// Reads the columns `start` and `rate` of a CSV file, as the pairs of [`new`](Self::new). If
    /// there is a column `end`, nothing arrives between an end and the next start.
    ///
    /// # Errors
    /// As for [`read_csv`], and for periods that are out of order or overlap.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, InputError> {
        let periods: Vec<Period> = read_csv(&path)?;
        let mut steps = Vec::new();
        for (index, period) in periods.iter().enumerate() {
            steps.push((period.start, period.rate));
            let next = periods.get(index + 1).map(|it| it.start);
            let pause = period.end.filter(|&end| Some(end) != next);
            steps.extend(pause.map(|end| (end, 0.0)));
        }
        Self::new(steps).map_err(|error| error.in_file(path.as_ref()))
    }
}
