//! Distributions written as text.

use std::ops::Bound::{Excluded, Included, Unbounded};
use std::str::FromStr;

use super::dist::Dist;
use super::error::{InputError, ensure, quoted};

const FORMS: &str = "write a number, exp(mean), erlang(mean, stages), uniform(min, max), \
    triangular or pert(min, mode, max), or normal, lognormal, gamma, weibull, \
    hyperexponential or erlang_by_sd(mean, sd)";

/// Reads a number, or a distribution as Rust would make it, in any letter case.
///
/// ```
/// use desim_runtime::prelude::*;
///
/// let read: Dist = "normal(16, 8).truncated(5..30)".parse()?;
/// assert_eq!(read, Dist::normal(16.0, 8.0)?.truncated(5.0..30.0)?);
/// # Ok::<(), InputError>(())
/// ```
impl FromStr for Dist {
    type Err = InputError;

    fn from_str(text: &str) -> Result<Self, InputError> {
        let text = text.trim().to_lowercase();
        if let Ok(value) = text.parse() {
            return Self::constant(value);
        }
        let (family, arguments, rest) = call(&text)?;
        let numbers = match range(arguments).filter(|_| family == "uniform") {
            Some((min, max)) => vec![number(min)?, number(max)?],
            None => arguments.split(',').map(number).collect::<Result<_, _>>()?,
        };
        let whole = match (family, &numbers[..]) {
            ("constant", &[value]) => Self::constant(value),
            ("exp" | "exponential", &[mean]) => Self::exp(mean),
            ("erlang", &[mean, stages]) => match stages.to_string().parse() {
                Ok(stages) => Self::erlang(mean, stages),
                Err(_) => Err(InputError::new(format!(
                    "an Erlang cannot have {stages} stages"
                ))),
            },
            ("normal", &[mean, sd]) => Self::normal(mean, sd),
            ("lognormal", &[mean, sd]) => Self::lognormal(mean, sd),
            ("gamma", &[mean, sd]) => Self::gamma(mean, sd),
            ("weibull", &[mean, sd]) => Self::weibull(mean, sd),
            ("hyperexponential", &[mean, sd]) => Self::hyperexponential(mean, sd),
            ("erlang_by_sd", &[mean, sd]) => Self::erlang_by_sd(mean, sd),
            ("uniform", &[min, max]) => Self::uniform(min..max),
            ("triangular", &[min, mode, max]) => Self::triangular(min, mode, max),
            ("pert", &[min, mode, max]) => Self::pert(min, mode, max),
            _ => Err(unknown(&text)),
        }?;
        if rest.is_empty() {
            Ok(whole)
        } else {
            truncated(whole, rest)
        }
    }
}

fn truncated(whole: Dist, text: &str) -> Result<Dist, InputError> {
    let parts = call(text)
        .ok()
        .filter(|it| it.0 == ".truncated" && it.2.is_empty());
    let Some((from, to)) = parts.and_then(|it| range(it.1)) else {
        let message = format!(
            "only a range such as `.truncated(5..30)` can follow, not {}",
            quoted(text)
        );
        return Err(InputError::new(message));
    };
    let low = if from.trim().is_empty() {
        Unbounded
    } else {
        Included(number(from)?)
    };
    let high = match to.strip_prefix('=') {
        Some(to) => Included(number(to)?),
        None if to.trim().is_empty() => Unbounded,
        None => Excluded(number(to)?),
    };
    whole.truncated((low, high))
}

/// What stands on each side of two points. `0...30` must not end at 0.3.
fn range(text: &str) -> Option<(&str, &str)> {
    text.split_once("..").filter(|it| !it.1.starts_with('.'))
}

/// The name before the first brackets, what is in them, and what follows.
fn call(text: &str) -> Result<(&str, &str, &str), InputError> {
    let (name, rest) = text.split_once('(').ok_or_else(|| unknown(text))?;
    let (arguments, rest) = rest.split_once(')').ok_or_else(|| unknown(text))?;
    Ok((name.trim(), arguments, rest.trim()))
}

fn number(text: &str) -> Result<f64, InputError> {
    let number = text.trim().parse().unwrap_or(f64::NAN);
    ensure!(!number.is_nan(), "{} is not a number", quoted(text.trim()));
    Ok(number)
}

fn unknown(text: &str) -> InputError {
    InputError::new(format!("{} is not a distribution; {FORMS}", quoted(text)))
}
