//! `--observe`: one replication alone, with its logs and timeline.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::error::{Result, StudyError, StudyErrorKind, conflict};
use super::options::{Condition, Options};
use super::plan::{Plan, contained};
use crate::observe::{CsvLog, EventLog, Filter, Timeline};
use crate::stats::Figures;

pub(super) const FILES: [&str; 3] = ["events.log", "events.csv", "timeline.json"];

/// As [`Plan::replicate`]. The files are complete even if the replication fails.
pub(super) fn replicate(
    plan: &Plan,
    scenario: usize,
    replication: usize,
    folder: &Path,
    options: &Options,
) -> Result<Result<Vec<Figures>, String>> {
    let [log, csv, timeline] = FILES.map(|name| folder.join(name));
    // An earlier one has left its log, and more than that.
    let is_earlier = log.exists() && (csv.exists() || timeline.exists());
    let is_own = |it: &&PathBuf| it.is_file() && !is_earlier;
    if let Some(own) = [&log, &csv, &timeline].into_iter().find(is_own) {
        return Err(conflict(format!(
            "{} is not from an earlier --observe, and would be overwritten. Give another folder.",
            own.display()
        )));
    }
    fs::create_dir_all(folder).map_err(|why| {
        let message = format!("cannot make the folder {}: {why}", folder.display());
        StudyError::new(StudyErrorKind::Io, message)
    })?;
    let filter = options.only.iter().fold(Filter::new(), narrow);
    let unit = options.time_unit.unwrap_or(Duration::from_secs(1));
    let mut env = plan.empty(scenario, replication);
    let log = env.observe(EventLog::to_file(log).filter(filter.clone()));
    let csv = env.observe(CsvLog::to_file(csv).filter(filter.clone()));
    let timeline = env.observe(Timeline::to_file(timeline).filter(filter).unit(unit));
    let figures = contained(|| plan.run_in(&mut env, scenario));
    let faults = [
        log.detach(&mut env).err(),
        csv.detach(&mut env).err(),
        timeline.detach(&mut env).err(),
    ];
    let faults = faults.into_iter().flatten().map(|it| it.to_string());
    let errors: Vec<_> = figures.clone().err().into_iter().chain(faults).collect();
    Ok(if errors.is_empty() {
        figures
    } else {
        Err(errors.join("\nalso, "))
    })
}

fn narrow(filter: Filter, condition: &Condition) -> Filter {
    match condition {
        &Condition::Time(start, end) => filter.during(start..=end),
        Condition::Process(name) => filter.process(name.as_str()),
        Condition::Subject(name) => filter.subject(name.as_str()),
        Condition::Kind(name) => filter.kind(name),
    }
}
