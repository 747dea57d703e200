//! The list of a model's monitors, through which all are read or reset at once.

use std::any::Any;
use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::sheet::Sheet;
use crate::kernel::env::Env;
use crate::kernel::error::ErrorKind;
use crate::kernel::handle::{Handle, Key};
use crate::kernel::shared::Shared;
use crate::stats::{Figures, Kind};

/// The state of one of the model's own monitors.
pub(super) trait Monitor: Clone + Send + 'static {
    const NOUN: &'static str;

    /// Whether a study can tell its measures in a run that never made it: each is a count, and so 0,
    /// or else has no data.
    const MAY_COME_LATE: bool = false;

    fn new(now: f64) -> Self;

    fn restart(&mut self, now: f64);

    fn write(&self, now: f64, sheet: &mut Sheet);
}

type Formula = dyn Fn(&Env) -> Option<f64> + Send + Sync;

#[derive(Clone)]
enum Source {
    Monitor {
        key: Key,
        /// The typed handle, for whoever asks for the name again.
        handle: Arc<dyn Any + Send + Sync>,
        restart: fn(&mut Env, Key),
        write: fn(&Env, Key, &mut Sheet),
    },
    Formula(Arc<Formula>),
}

#[derive(Clone)]
struct Entry {
    name: String,
    noun: &'static str,
    source: Source,
    is_minor: bool,
}

#[derive(Clone, Default)]
struct Ledger {
    entries: Vec<Entry>,
    by_name: BTreeMap<String, usize>,
    last_reset: Option<f64>,
    /// Lets a formula read the other figures without calling itself.
    is_computing: Cell<bool>,
}

/// Ends a formula's turn, even if it panics.
struct Computing<'a>(&'a Cell<bool>);

impl Drop for Computing<'_> {
    fn drop(&mut self) {
        self.0.set(false);
    }
}

impl Env {
    /// Forgets all that has been recorded, by the model's monitors and the built-in ones alike.
    /// This ends a warm-up.
    ///
    /// The model itself does not change: levels keep their values, and a wait that is under way
    /// counts in full when it ends. Tables lose their rows.
    pub fn reset_statistics(&mut self) {
        self.singleton_mut::<Ledger>().last_reset = Some(self.now());
        self.restart_facilities();
        #[cfg(feature = "csv")]
        self.clear_tables();
        for index in 0..self.singleton_mut::<Ledger>().entries.len() {
            let entry = &self.singleton_mut::<Ledger>().entries[index];
            if let Source::Monitor { key, restart, .. } = entry.source {
                restart(self, key);
            }
        }
    }

    /// How long the statistics have been kept.
    pub(super) fn time_recorded(&self) -> f64 {
        let last_reset = self.singleton::<Ledger>().and_then(|it| it.last_reset);
        self.now() - last_reset.unwrap_or(self.start())
    }

    /// All the statistics as they stand now. Reading them changes nothing.
    #[must_use]
    pub fn figures(&self) -> Figures {
        let empty = Ledger::default();
        let ledger = self.singleton().unwrap_or(&empty);
        let mut sheet = Sheet::new(&ledger.by_name);
        for entry in &ledger.entries {
            sheet.turn_to(&entry.name, entry.noun, entry.is_minor);
            match &entry.source {
                Source::Monitor { key, write, .. } => write(self, *key, &mut sheet),
                Source::Formula(_) if ledger.is_computing.replace(true) => {}
                Source::Formula(formula) => {
                    let _turn = Computing(&ledger.is_computing);
                    let culprit = || format!("the measure `{}`", entry.name);
                    let value = self.attempt_for(culprit, || formula(self));
                    sheet.put("", Kind::Computed, value, true);
                }
            }
        }
        self.write_facilities(&mut sheet);
        sheet.finish()
    }

    /// Adds a measure that is computed whenever the [figures](Self::figures) are read.
    ///
    /// The formula gives an `f64` or an `Option<f64>`. A result that is not finite, such as
    /// `0.0 / 0.0`, is undefined. It may read the figures itself, which then lack the computed
    /// ones.
    #[track_caller]
    pub fn measure<V: Into<Option<f64>>>(
        &mut self,
        name: &str,
        formula: impl Fn(&Self) -> V + Send + Sync + 'static,
    ) {
        let formula = Arc::new(move |env: &Self| formula(env).into());
        self.enter(name, "measure", Source::Formula(formula));
    }

    /// Leaves the monitor or formula of this name out of the headline measures, and so out of
    /// short tables. Its measures are still in the [figures](Self::figures) and in a study's files.
    #[track_caller]
    pub fn exclude_from_headlines(&mut self, name: &str) {
        let ledger = self.singleton_mut::<Ledger>();
        match ledger.by_name.get(name) {
            Some(&index) => ledger.entries[index].is_minor = true,
            None => self.reject(
                ErrorKind::BadArgument,
                format!("no monitor is called `{name}`"),
            ),
        }
    }

    /// The monitor of this name, which is made if there is none.
    #[track_caller]
    pub(super) fn monitor<M: Monitor>(&mut self, name: &str) -> Shared<M> {
        let ledger = self.singleton_mut::<Ledger>();
        if let Some(&index) = ledger.by_name.get(name)
            && let Source::Monitor { handle, .. } = &ledger.entries[index].source
            && let Some(&monitor) = handle.downcast_ref()
        {
            return monitor;
        }
        if !M::MAY_COME_LATE && !self.is_setting_up() {
            let message = format!(
                "the {} `{name}` is new, and a run that never came here would lack it rather than \
                 show 0; ask for it during set-up as well",
                M::NOUN
            );
            self.raise(ErrorKind::Misuse, message);
        }
        let monitor = self.permanent(M::new(self.now()));
        let source = Source::Monitor {
            key: monitor.key(),
            handle: Arc::new(monitor),
            restart: |env, key| {
                let now = env.now();
                env.state_of_mut::<M>(key).restart(now);
            },
            write: |env, key, sheet| env.state_of::<M>(key).write(env.now(), sheet),
        };
        self.enter(name, M::NOUN, source);
        monitor.named(self, name)
    }

    #[track_caller]
    fn enter(&mut self, name: &str, noun: &'static str, source: Source) {
        if name.trim().is_empty() {
            return self.reject(ErrorKind::BadArgument, format!("a {noun} needs a name"));
        }
        let ledger = self.singleton_mut::<Ledger>();
        if let Some(&index) = ledger.by_name.get(name) {
            let other = ledger.entries[index].noun;
            let message = format!("cannot call this {noun} `{name}`: a {other} has that name");
            return self.reject(ErrorKind::BadArgument, message);
        }
        let name = name.to_owned();
        ledger.by_name.insert(name.clone(), ledger.entries.len());
        ledger.entries.push(Entry {
            name,
            noun,
            source,
            is_minor: false,
        });
    }

    /// Refuses a value that would spoil every figure made from it.
    #[inline]
    #[track_caller]
    pub(super) fn require_finite(&self, monitor: impl Handle, value: f64) {
        if !value.is_finite() {
            let message = format!("cannot record {value} in `{}`", monitor.name(self));
            self.raise(ErrorKind::BadArgument, message);
        }
    }
}
