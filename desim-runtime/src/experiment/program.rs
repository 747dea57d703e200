//! A study as a program: what it does for each option, and its exit status.

use std::path::Path;
use std::time::Duration;

use indicatif::ProgressBar;

use super::causes::{MOST_CAUSES, causes};
use super::error::{Result, StudyErrorKind};
use super::folder::MANIFEST;
use super::manifest::Manifest;
use super::options::{LONGEST_COMMAND, Options, Rerun, shell_command};
use super::parameters::Parameters;
use super::plan::Plan;
use super::ranking::MOST_LISTED;
use super::record::digest_text;
use super::rerun::{find_scenario, rerun};
use super::results::FailedRun;
use super::session::Session;
use super::study::Study;
use super::succession::{difference, difference_in_design};
use super::terminal::{progress_bar, say, warn, watching};
use super::{command_line, csv, observing, slurm};
use crate::input::digest_of;

const PATIENCE: Duration = Duration::from_secs(5);

impl<'a, P: Parameters + 'a> Study<'a, P> {
    /// Runs the study as the command line says, prints the results, and exits.
    ///
    /// The status is 0 if every replication ran, 2 if the options or the folder were refused, and
    /// otherwise 1.
    pub fn main(mut self) -> ! {
        let status = match self.obey() {
            Ok(succeeded) => i32::from(!succeeded),
            Err(error) => {
                warn(format_args!("error: {error}"));
                match error.kind() {
                    StudyErrorKind::BadInput | StudyErrorKind::Conflict => 2,
                    StudyErrorKind::Io | StudyErrorKind::Failed => 1,
                }
            }
        };
        // What the build function has captured may have output to flush.
        drop(self);
        std::process::exit(status)
    }

    /// Says whether every replication succeeded.
    fn obey(&mut self) -> Result<bool> {
        let given = command_line::read::<P>(&self.options)?;
        self.options.overlay(given);
        let (plan, bar) = (self.plan()?, progress_bar(self.options.out.is_some()));
        if plan.manifest.run_length.is_some() {
            return carry_out(plan, &self.options, &bar);
        }
        let hint = || {
            warn(
                "note: a run is taking long, and lasts until nothing is left to happen. If the \
                 model's arrivals never end, give --run-length TIME.",
            );
        };
        watching(&bar, PATIENCE, hint, || {
            carry_out(plan, &self.options, &bar)
        })
    }
}

fn carry_out(plan: Plan, options: &Options, bar: &ProgressBar) -> Result<bool> {
    if options.observe.is_some() || options.rerun.is_some() {
        warn_of_other_study(&plan, options);
    }
    if let Some(folder) = &options.observe {
        return observe(&plan, folder, options);
    }
    if let Some(Rerun {
        scenario,
        replication,
    }) = &options.rerun
    {
        let scenarios = match scenario {
            Some(name) => vec![find_scenario(&plan.manifest, name)?],
            None => (0..plan.manifest.scenarios.len()).collect(),
        };
        return rerun_alone(&plan, &scenarios, *replication, options, bar);
    }
    let session = Session::start(plan, options)?;
    if let Some(path) = options.repeat.as_ref().filter(|_| !options.resume)
        && let Some(why) = difference(&Manifest::read(path)?, &session.plan.manifest)
    {
        warn(format_args!(
            "warning: the results may not repeat, since {why}"
        ));
    }
    if let Some(shards) = options.slurm {
        let submit = slurm::write(&session, options, shards)?;
        say(format_args!(
            "The job scripts are written. To submit them:\n  {submit}\n"
        ))?;
        return Ok(true);
    }
    if let Some(shard) = options.shard {
        let failures = session.shard(shard, bar)?;
        name_failures(&failures, options);
        say(format_args!(
            "Shard {shard} is done. When all are, join them with --merge.\n"
        ))?;
        return Ok(failures.is_empty());
    }
    let results = if options.merge {
        bar.finish_and_clear();
        session.merge()
    } else {
        session.whole(bar)
    }?;
    say(&results)?;
    let failed = results.failures().count();
    match options.out.as_deref().map(Path::display) {
        Some(folder) if failed > 0 => say(format_args!(
            "\nThe results are in {folder}, and failures.csv there lists the {failed} that FAILED\n"
        ))?,
        Some(folder) => say(format_args!("\nEvery measure and run is in {folder}\n"))?,
        None if results.scenarios.len() > MOST_LISTED => {
            say("\nTo keep the figures of every scenario, give --out DIR.\n")?;
        }
        None => {}
    }
    name_failures(results.failures(), options);
    Ok(failed == 0)
}

/// A rerun that describes a study takes nothing from `--out`, though one might think so. Any rerun
/// reads the input files as they are now.
fn warn_of_other_study(plan: &Plan, options: &Options) {
    let in_folder = || Some(options.out.as_ref()?.join(MANIFEST));
    let path = options.repeat.clone().or_else(in_folder);
    let Some(Ok(stored)) = path.map(|it| Manifest::read(&it)) else {
        return;
    };
    let has_changed = |(path, digest): &(&String, &String)| {
        digest_of(path.as_ref()).is_ok_and(|it| digest_text(it) != **digest)
    };
    // The model may well have been rebuilt, to find out why a replication failed.
    if let Some(why) = difference_in_design(&stored, &plan.manifest) {
        warn(format_args!(
            "warning: this is not the stored study, since {why}; for that, give only --out and \
             --rerun"
        ));
    } else if let Some((path, _)) = stored.model.files.iter().find(has_changed) {
        warn(format_args!(
            "warning: the results may not repeat, since the input file {path} has changed"
        ));
    }
}

/// Reruns one replication of one scenario, which are the first unless `--rerun` says otherwise.
fn observe(plan: &Plan, folder: &Path, options: &Options) -> Result<bool> {
    let asked = options.rerun.as_ref();
    let replication = asked.map_or(1, |it| it.replication);
    let name = asked.and_then(|it| it.scenario.as_ref());
    let scenario = name.map_or(Ok(0), |it| find_scenario(&plan.manifest, it))?;
    let unseen = ProgressBar::hidden();
    let succeeded = rerun_alone(plan, &[scenario], replication, options, &unseen)?;
    let name = &plan.manifest.scenarios[scenario].name;
    let (folder, files) = (folder.display(), observing::FILES.join(", "));
    // What failed may be the logs themselves.
    let logs = if succeeded { "The logs" } else { "Any logs" };
    warn(format_args!(
        "{logs} of replication {replication} of {name:?} are in {folder}: {files}"
    ));
    Ok(succeeded)
}

fn rerun_alone(
    plan: &Plan,
    scenarios: &[usize],
    replication: usize,
    options: &Options,
    bar: &ProgressBar,
) -> Result<bool> {
    let (mut text, mut succeeded) = (csv::RUNS_HEADER.to_owned(), true);
    bar.set_length(scenarios.len() as u64);
    for &scenario in scenarios {
        match rerun(plan, scenario, replication, options) {
            Ok(slices) => {
                let name = &plan.manifest.scenarios[scenario].name;
                let lines = |(batch, it)| csv::lines(name, replication + batch, it);
                text.extend(slices.iter().enumerate().map(lines));
            }
            Err(error) if error.kind() == StudyErrorKind::Failed => {
                bar.suspend(|| warn(format_args!("error: {error}")));
                succeeded = false;
            }
            Err(error) => return Err(error),
        }
        bar.inc(1);
    }
    bar.finish_and_clear();
    say(text).map(|()| succeeded)
}

fn name_failures<'a>(failures: impl IntoIterator<Item = &'a FailedRun>, options: &Options) {
    let mut words = options.arguments();
    let is_long = shell_command(&words).len() > LONGEST_COMMAND;
    if let Some(folder) = options.out.as_ref().filter(|_| is_long || options.resume) {
        words = vec![format!("--out={}", folder.display())];
    }
    let program = std::env::args_os().next().unwrap_or_default();
    let study = shell_command([&program.display().to_string()].into_iter().chain(&words));
    let causes = causes(failures);
    for cause in causes.iter().take(MOST_CAUSES) {
        for failure in &cause.examples {
            let (replication, scenario) = (failure.replication, &failure.scenario);
            let (why, last) = (&failure.error, shell_command([&failure.rerun_argument()]));
            warn(format_args!(
                "\nerror: replication {replication} of {scenario:?} failed: {why}\n\
                 To repeat it: {study} {last}"
            ));
        }
        if let Some(extent) = cause.extent() {
            warn(format_args!("\n{extent}"));
        }
    }
    if let more @ 1.. = causes
        .iter()
        .skip(MOST_CAUSES)
        .map(|it| it.runs)
        .sum::<usize>()
    {
        warn(format_args!("\nerror: {more} more failed in other ways"));
    }
}
