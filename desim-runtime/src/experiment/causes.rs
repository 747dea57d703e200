//! Failed replications, grouped by what went wrong.

use std::collections::HashMap;

use super::results::FailedRun;
use super::wording::count;

/// How many causes are shown, and how many runs of each. `failures.csv` has them all.
pub(super) const MOST_CAUSES: usize = 10;
const MOST_EXAMPLES: usize = 3;

/// Failures whose errors differ at most in their times, values and process numbers.
#[derive(Default)]
pub(super) struct Cause<'a> {
    pub examples: Vec<&'a FailedRun>,
    pub runs: usize,
    pub scenarios: usize,
    latest_scenario: Option<&'a str>,
}

/// The commonest first. The failures must come scenario by scenario.
pub(super) fn causes<'a>(failures: impl IntoIterator<Item = &'a FailedRun>) -> Vec<Cause<'a>> {
    let (mut causes, mut places) = (Vec::new(), HashMap::new());
    for failure in failures {
        let place = *places.entry(gist(&failure.error)).or_insert_with(|| {
            causes.push(Cause::default());
            causes.len() - 1
        });
        let cause = &mut causes[place];
        cause.runs += 1;
        let earlier = cause.latest_scenario.replace(&failure.scenario);
        cause.scenarios += usize::from(earlier != Some(&failure.scenario));
        if cause.examples.len() < MOST_EXAMPLES {
            cause.examples.push(failure);
        }
    }
    causes.sort_by_key(|it| std::cmp::Reverse(it.runs));
    causes
}

/// The first line's words, without those that have digits but are no place in the source.
fn gist(error: &str) -> Vec<&str> {
    let words = error.lines().take(1).flat_map(|it| it.split([' ', '#']));
    let is_kept = |it: &&str| it.contains(".rs:") || !it.contains(|it: char| it.is_ascii_digit());
    words.filter(is_kept).collect()
}

impl Cause<'_> {
    /// What its examples leave unsaid, if anything.
    pub fn extent(&self) -> Option<String> {
        let (runs, scenarios) = (
            count(self.runs, "replication"),
            count(self.scenarios, "scenario"),
        );
        (self.runs > self.examples.len())
            .then(|| format!("{runs} failed in this way, in {scenarios}."))
    }
}
