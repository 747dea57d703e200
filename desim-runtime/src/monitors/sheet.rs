//! Writing statistics out as figures, under names that do not clash.

use std::collections::{BTreeMap, HashSet};

use crate::stats::{Figures, Kind, Measure, Observations, Series, TimeAverage};

/// The time of those who are under way matters from this share of the time that has been recorded.
const MATERIAL: f64 = 0.05;

/// Figures that are being written, one subject after another.
pub(crate) struct Sheet<'a> {
    figures: Figures,
    /// The names that the model chose, which no derived name may take.
    reserved: &'a BTreeMap<String, usize>,
    used: HashSet<String>,
    subject: String,
    noun: &'static str,
    is_minor: bool,
}

impl<'a> Sheet<'a> {
    pub(super) fn new(reserved: &'a BTreeMap<String, usize>) -> Self {
        Self {
            figures: Figures::default(),
            reserved,
            used: HashSet::new(),
            subject: String::new(),
            noun: "",
            is_minor: false,
        }
    }

    pub(super) fn finish(self) -> Figures {
        self.figures
    }

    /// Starts on a subject. A minor one is excluded from the headlines.
    pub(super) fn turn_to(&mut self, subject: &str, noun: &'static str, is_minor: bool) {
        subject.clone_into(&mut self.subject);
        (self.noun, self.is_minor) = (noun, is_minor);
    }

    /// Adds the measure whose name is the subject's and `suffix`.
    pub(super) fn put(&mut self, suffix: &str, kind: Kind, value: Option<f64>, is_headline: bool) {
        let mut name = [&self.subject, suffix].concat();
        if !suffix.is_empty() {
            while self.reserved.contains_key(&name) || !self.used.insert(name.clone()) {
                name = format!("{name}_of_{}", self.noun);
            }
        }
        self.figures.measures.push(Measure {
            name,
            kind,
            // Adding zero turns a negative zero into a plain one.
            value: value.filter(|it| it.is_finite()).map(|it| it + 0.0),
            is_headline: is_headline && !self.is_minor,
        });
    }

    pub(super) fn count(&mut self, suffix: &str, count: u64, is_headline: bool) {
        self.put(suffix, Kind::Count, Some(count as f64), is_headline);
    }

    /// Adds a snapshot, which says little of the run as a whole and so is no headline.
    pub(super) fn present(&mut self, suffix: &str, value: f64) {
        self.put(suffix, Kind::Present, Some(value), false);
    }

    /// Adds how many have not ended, and their mean time so far. These are headlines only if the
    /// times of those that have `ended` are misleading without them.
    pub(super) fn under_way(
        &mut self,
        suffixes: [&str; 2],
        (count, so_far): (u64, Option<f64>),
        ended: &Observations,
    ) {
        let count = count as f64;
        let matters = so_far.is_some_and(|it| it * count > MATERIAL * ended.sum());
        self.put(suffixes[0], Kind::Present, Some(count), matters);
        self.put(suffixes[1], Kind::SoFar, so_far, matters);
    }

    /// Adds a mean, the greatest value, and whatever else is kept.
    pub(super) fn observations(&mut self, suffix: &str, values: &Observations, is_headline: bool) {
        self.put(suffix, Kind::Mean, values.mean(), is_headline);
        if let Some(histogram) = values.histogram() {
            let name = self.latest_name();
            self.figures.histograms.push((name, histogram.clone()));
        }
        self.put(&format!("{suffix}_max"), Kind::Extreme, values.max(), false);
        for &share in values.shares() {
            let percent = (share * 1e12).round() / 1e10;
            self.put(
                &format!("{suffix}_p{percent}"),
                Kind::Extreme,
                values.quantile(share),
                true,
            );
        }
    }

    /// Adds a mean over time with its series, and the greatest value.
    pub(super) fn average(&mut self, suffix: &str, average: &TimeAverage, series: Option<Series>) {
        self.put(suffix, Kind::Mean, average.mean(), true);
        self.chart(series);
        self.put(
            &format!("{suffix}_max"),
            Kind::Extreme,
            average.max(),
            false,
        );
    }

    /// Adds the series of the latest measure, if it has one.
    pub(super) fn chart(&mut self, series: Option<Series>) {
        if let Some(series) = series {
            self.figures.series.push((self.latest_name(), series));
        }
    }

    /// Adds the series of the measure that has the subject's own name.
    pub(super) fn chart_subject(&mut self, series: Series) {
        self.figures.series.push((self.subject.clone(), series));
    }

    fn latest_name(&self) -> String {
        let latest = self.figures.measures.last();
        latest.map(|it| it.name.clone()).unwrap_or_default()
    }
}
