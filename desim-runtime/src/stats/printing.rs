//! How the accumulators print. A precision, as in `{:.2}`, applies to each real number.

use std::fmt::{self, Display, Formatter, LowerExp};

use super::{
    BoundedHistogram, CappedHistogram, Frequencies, Gauge, Histogram, Observations, Quantiles,
    Summary, TimeAverage,
};

/// Prints with an exponent where it would otherwise have a long row of zeros.
pub(crate) struct Number(pub(crate) f64);

impl Display for Number {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let least = if f.precision().is_some() { 0.0 } else { 1e-6 };
        if self.0 == 0.0 || (least..1e16).contains(&self.0.abs()) {
            Display::fmt(&self.0, f)
        } else {
            LowerExp::fmt(&self.0, f)
        }
    }
}

/// Writes `, name value` for each figure that there is data for.
fn figures(f: &mut Formatter<'_>, figures: &[(&str, Option<f64>)]) -> fmt::Result {
    for (name, value) in figures {
        if let Some(value) = value {
            write!(f, ", {name} ")?;
            Number(*value).fmt(f)?;
        }
    }
    Ok(())
}

fn buckets(f: &mut Formatter<'_>, buckets: impl Iterator<Item = (f64, u64)>) -> fmt::Result {
    for (value, count) in buckets {
        Number(value).fmt(f)?;
        writeln!(f, ": {count}")?;
    }
    Ok(())
}

fn bins(f: &mut Formatter<'_>, bins: impl Iterator<Item = (f64, f64, u64)>) -> fmt::Result {
    for (low, high, count) in bins {
        Number(low).fmt(f)?;
        f.write_str(" to ")?;
        buckets(f, std::iter::once((high, count)))?;
    }
    Ok(())
}

impl Display for Summary {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "count {}", self.count())?;
        figures(f, &[("sum", Some(self.sum())), ("mean", self.mean())])?;
        figures(f, &[("variance", self.variance()), ("sd", self.sd())])?;
        figures(f, &[("min", self.min()), ("max", self.max())])
    }
}

impl Display for Observations {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Summary::fmt(self, f)
    }
}

impl Display for TimeAverage {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str("duration ")?;
        Number(self.duration()).fmt(f)?;
        figures(
            f,
            &[
                ("mean", self.mean()),
                ("min", self.min()),
                ("max", self.max()),
            ],
        )
    }
}

/// Prints its figures until the latest sample.
impl Display for Gauge {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.so_far().fmt(f)
    }
}

impl Display for Quantiles {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "count {}", self.count())?;
        figures(
            f,
            &[("p50", self.quantile(0.5)), ("p95", self.quantile(0.95))],
        )
    }
}

impl Display for Histogram {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "below: {}", self.below)?;
        bins(f, self.bins())?;
        writeln!(f, "above: {}", self.above)
    }
}

impl Display for BoundedHistogram {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        bins(f, self.bins())
    }
}

impl Display for CappedHistogram {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        buckets(f, self.buckets())
    }
}

impl Display for Frequencies {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        buckets(f, self.buckets())
    }
}
