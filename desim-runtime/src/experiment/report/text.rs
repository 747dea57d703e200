//! Names and numbers, as the page words them.

use crate::experiment::estimate::Estimate;
use crate::experiment::manifest::Manifest;
use crate::experiment::options::shell_command;
use crate::experiment::results::FailedRun;
use crate::experiment::wording::{self, rounded, shortened};
pub(super) use crate::experiment::wording::{brief as name, count, grouped};

const LONGEST_PROSE: usize = 600;
const LONGEST_COMMAND: usize = 4_000;

pub fn prose(text: &str) -> String {
    shortened(&text.replace('\n', " "), LONGEST_PROSE)
}

pub fn list(names: impl IntoIterator<Item: AsRef<str>>) -> String {
    wording::list(names).unwrap_or_default()
}

/// What repeats the study or one failure. One that is too long is left out, and never cut.
pub fn command(manifest: &Manifest, failure: Option<&FailedRun>) -> Option<String> {
    let last = failure.map(FailedRun::rerun_argument);
    let words = [&manifest.program].into_iter().chain(&manifest.arguments);
    Some(shell_command(words.chain(&last))).filter(|it| it.len() <= LONGEST_COMMAND)
}

/// With every digit that it has.
pub fn exact(number: f64) -> String {
    if number == 0.0 || (1e-4..1e7).contains(&number.abs()) {
        return minus(&(number + 0.0).to_string());
    }
    let [plain, short] = [number.to_string(), format!("{number:e}")];
    minus(if plain.len() < short.len() {
        &plain
    } else {
        &short
    })
}

pub fn number(number: f64) -> String {
    minus(&rounded(number, 4))
}

/// As far as the second digit of `spread`, unless that is only an error of rounding.
pub fn number_within(value: f64, spread: Option<f64>) -> String {
    let Some(spread) = spread.filter(|&it| it > value.abs() * 1e-14) else {
        return number(value);
    };
    let tenfold = |start: f64| std::iter::successors(Some(start), |it| Some(it * 10.0));
    if (1e-6..1e9).contains(&spread) && value.abs() < 1e15 {
        let decimals = tenfold(spread).take_while(|&it| it < 10.0).count();
        let digits = format!("{value:.decimals$}");
        let is_zero = digits.parse() == Ok(0.0);
        return minus(digits.trim_start_matches(|it| is_zero && it == '-'));
    }
    let more = tenfold(spread).take_while(|&it| it < value.abs()).count();
    minus(&format!("{value:.*e}", more + 1))
}

pub fn half_width(estimate: &Estimate) -> String {
    match (estimate.mean, estimate.half_width()) {
        (None, _) => String::new(),
        (_, Some(width)) => format!("± {}", number_within(width, Some(width))),
        (_, None) => "no interval".to_owned(),
    }
}

pub fn percentage(share: f64) -> String {
    format!("{}%", minus(&rounded(100.0 * share, 2)))
}

fn minus(digits: &str) -> String {
    digits.replace('-', "−")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_narrow_interval_earns_its_mean_more_digits() {
        assert_eq!(number_within(12.345_678, Some(1.5)), "12.3");
        assert_eq!(number_within(1_000.123_456, Some(0.002)), "1000.1235");
        assert_eq!(number_within(3.456_7e-20, Some(2e-22)), "3.4567e−20");
        assert_eq!(number_within(-0.001, Some(0.5)), "0.00");
        assert_eq!(number_within(-0.123_456, Some(0.0)), "−0.1235");
    }
}
