//! A study as a program: its command line, what it prints, and its exit status.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;

use clap::{Arg, Args, Command, FromArgMatches};
use indicatif::{ProgressBar, ProgressStyle};

use super::error::{Result, StudyError, StudyErrorKind};
use super::folder::MANIFEST;
use super::manifest::{Manifest, USUAL_CAP, USUAL_REPLICATIONS};
use super::options::{Options, Rerun, shell_command};
use super::parameters::{Field, Parameters};
use super::plan::Plan;
use super::results::FailedRun;
use super::session::Session;
use super::study::{Study, rerun};
use super::{csv, observing, slurm};

/// The rest are in `failures.csv`, when there is one.
const MOST_FAILURES_SHOWN: usize = 50;

impl<'a, P: Parameters + 'a> Study<'a, P> {
    /// Runs the study as the command line says, prints the results, and exits.
    ///
    /// The status is 0 if every replication ran, 2 for bad input, and otherwise 1.
    pub fn main(mut self) -> ! {
        let mut defaults = P::default();
        for (name, text) in &self.options.set {
            // A bad one is refused below, with the others.
            let _ = defaults.set(name, text);
        }
        let matches = command(P::ABOUT, &defaults.fields(), &self.options).get_matches();
        let given = Options::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
        self.options.overlay(given);
        let status = match self.plan().and_then(|plan| carry_out(plan, &self.options)) {
            Ok(true) => 0,
            Ok(false) => 1,
            Err(error) => {
                warn(format_args!("error: {error}"));
                1 + i32::from(error.kind() == StudyErrorKind::BadInput)
            }
        };
        // What the build function has captured may have output to flush.
        drop(self);
        std::process::exit(status)
    }
}

fn command(about: &'static str, fields: &[Field], presets: &Options) -> Command {
    let count = presets.replications.or_else(|| {
        (presets.precision.is_empty() && presets.batches.is_none()).then_some(USUAL_REPLICATIONS)
    });
    let length = presets.run_length.map(|it| it.to_string());
    let defaults = [
        ("replications", count.map(|it| it.to_string())),
        (
            "max_replications",
            Some(presets.max_replications.unwrap_or(USUAL_CAP).to_string()),
        ),
        ("batches", presets.batches.map(|it| it.to_string())),
        ("warm_up", Some(presets.warm_up.unwrap_or(0.0).to_string())),
        (
            "run_length",
            length.or(Some("until nothing is left to happen".to_owned())),
        ),
        ("seed", Some(presets.seed.unwrap_or(0).to_string())),
        (
            "out",
            presets.out.as_ref().map(|it| it.display().to_string()),
        ),
    ];
    let complete = |arg: Arg| {
        let default = defaults.iter().find(|(id, _)| arg.get_id() == id);
        let default = default.and_then(|(_, value)| value.as_ref());
        let help = arg
            .get_help()
            .zip(default)
            .map(|(help, it)| format!("{help} [default: {it}]"));
        // So that `--warm-up -1` is refused for its value, and not as an unknown option.
        let takes_values = arg.get_action().takes_values();
        let arg = arg.allow_negative_numbers(takes_values);
        help.into_iter().fold(arg, Arg::help)
    };
    // The last of a repeated option wins, so that one can be added to a saved command.
    let command = Options::augment_args(Command::new("study")).args_override_self(true);
    command
        .mut_args(complete)
        .about(about)
        .after_help(parameter_help(fields))
}

fn parameter_help(fields: &[Field]) -> String {
    let setting = |field: &Field| format!("{}={}", field.name, field.value);
    let widths = fields.iter().map(|it| setting(it).chars().count());
    let width = widths.filter(|&it| it <= 48).max().unwrap_or(0);
    let line = |field: &Field| {
        let allowed = Some(&field.allowed).filter(|it| !it.is_empty());
        let allowed = allowed.map(|it| format!("({it})")).unwrap_or_default();
        let about = format!("{} {allowed}", field.about);
        format!("\n  {:width$}  {}", setting(field), about.trim())
            .trim_end()
            .to_owned()
    };
    let lines: String = fields.iter().map(line).collect();
    if lines.is_empty() {
        return "The model has no parameters.".to_owned();
    }
    format!("Parameters, with their defaults:{lines}")
}

/// Says whether every replication succeeded.
fn carry_out(plan: Plan, options: &Options) -> Result<bool> {
    if let Some(folder) = &options.observe {
        return observe(&plan, folder, options);
    }
    if let Some(wanted) = &options.rerun {
        return rerun_alone(&plan, wanted, options);
    }
    let earlier = options.repeat.as_deref().map(Manifest::read).transpose()?;
    let session = Session::start(plan, options)?;
    if let Some(why) = earlier.and_then(|it| session.plan.manifest.difference_from(&it)) {
        warn(format_args!(
            "warning: the results may not repeat, since {why}"
        ));
    }
    if let Some(shares) = options.slurm {
        let submit = slurm::write(&session, options, shares)?;
        say(format_args!(
            "The job scripts are written. To submit them:\n  {submit}\n"
        ))?;
        return Ok(true);
    }
    if let Some(shard) = options.shard {
        let failures = session.share(shard, &progress_bar())?;
        name_failures(&failures.iter().collect::<Vec<_>>(), options, usize::MAX);
        say(format_args!(
            "Share {shard} is done. When all are, join them with --merge.\n"
        ))?;
        return Ok(failures.is_empty());
    }
    let results = if options.merge {
        session.merge()
    } else {
        session.whole(&progress_bar())
    }?;
    say(&results)?;
    let mut most = usize::MAX;
    if let Some(folder) = &options.out {
        say(format_args!(
            "\nEvery measure and run is in {}\n",
            folder.display()
        ))?;
        most = MOST_FAILURES_SHOWN;
    }
    let failures: Vec<_> = results.failures().collect();
    name_failures(&failures, options, most);
    Ok(failures.is_empty())
}

/// A rerun takes nothing from `--out`, though one might think so.
fn warn_of_other_study(plan: &Plan, options: &Options) {
    let Some(path) = options.out.as_ref().map(|it| it.join(MANIFEST)) else {
        return;
    };
    let Ok(mut stored) = Manifest::read(&path) else {
        return;
    };
    // The model may well have been rebuilt, to find out why a replication failed.
    stored.model.clone_from(&plan.manifest.model);
    if let Some(why) = plan.manifest.difference_from(&stored) {
        let path = path.display();
        warn(format_args!(
            "warning: this is not the stored study, since {why}; for that, give --repeat {path}"
        ));
    }
}

/// Reruns one replication of one scenario, which are the first unless `--rerun` says otherwise.
fn observe(plan: &Plan, folder: &Path, options: &Options) -> Result<bool> {
    let asked = options.rerun.as_ref();
    let replication = asked.map_or(1, |it| it.replication);
    let scenario = asked.and_then(|it| it.scenario.as_ref());
    let scenario = scenario.unwrap_or(&plan.manifest.scenarios[0].name);
    let wanted = Rerun {
        scenario: Some(scenario.clone()),
        replication,
    };
    let succeeded = rerun_alone(plan, &wanted, options)?;
    let (folder, files) = (folder.display(), observing::FILES.join(", "));
    warn(format_args!(
        "The logs of replication {replication} of {scenario:?} are in {folder}: {files}"
    ));
    Ok(succeeded)
}

fn rerun_alone(plan: &Plan, wanted: &Rerun, options: &Options) -> Result<bool> {
    warn_of_other_study(plan, options);
    let all = plan.manifest.scenarios.iter().map(|it| &it.name);
    let names: Vec<_> = wanted
        .scenario
        .as_ref()
        .map_or_else(|| all.collect(), |it| vec![it]);
    let (mut text, mut succeeded) = (csv::RUNS_HEADER.to_owned(), true);
    for name in names {
        match rerun(plan, name, wanted.replication, options) {
            Ok(slices) => {
                let lines = |(batch, it)| csv::lines(name, wanted.replication + batch, it);
                text.extend(slices.iter().enumerate().map(lines));
            }
            Err(error) if error.kind() == StudyErrorKind::Failed => {
                warn(format_args!("error: {error}"));
                succeeded = false;
            }
            Err(error) => return Err(error),
        }
    }
    say(text).map(|()| succeeded)
}

fn name_failures(failures: &[&FailedRun], options: &Options, most: usize) {
    let program = std::env::args_os()
        .take(1)
        .map(|it| it.display().to_string());
    let study = shell_command(&program.chain(options.arguments()).collect::<Vec<_>>());
    for failure in failures.iter().take(most) {
        let (replication, scenario, why) = (failure.replication, &failure.scenario, &failure.error);
        let last = shell_command([&failure.rerun_argument()]);
        warn(format_args!(
            "\nerror: replication {replication} of {scenario:?} failed: {why}"
        ));
        warn(format_args!("To repeat it: {study} {last}"));
    }
    if let more @ 1.. = failures.len().saturating_sub(most) {
        warn(format_args!(
            "\nerror: {more} more failed; see failures.csv"
        ));
    }
}

/// It draws on standard error, and only if that is a terminal.
fn progress_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {human_pos}/{human_len} runs, {eta} left");
    ProgressBar::new(0).with_style(style.expect("the template is valid"))
}

/// A reader that has gone away, as `head` does, is no error.
fn say(text: impl Display) -> Result<()> {
    let mut out = io::stdout().lock();
    match write!(out, "{text}").and_then(|()| out.flush()) {
        Err(why) if why.kind() != io::ErrorKind::BrokenPipe => Err(StudyError::new(
            StudyErrorKind::Io,
            format!("cannot print the results: {why}"),
        )),
        _ => Ok(()),
    }
}

/// Unlike `eprintln!`, it does not panic when the disk that takes the log is full.
fn warn(text: impl Display) {
    let _ = writeln!(io::stderr(), "{text}");
}
