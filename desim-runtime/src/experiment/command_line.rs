//! Reading a study's command line, and writing its `--help`.

use clap::{Arg, Args, Command, FromArgMatches};

use super::error::{Result, bad_input};
use super::folder::{MANIFEST, latest_manifest};
use super::manifest::{USUAL_CAP, USUAL_REPLICATIONS};
use super::options::Options;
use super::parameters::{Field, Parameters};

/// The options that were given. It exits after `--help`, or if one is malformed.
pub(super) fn read<P: Parameters>(presets: &Options) -> Result<Options> {
    let mut defaults = P::default();
    for (name, text) in &presets.set {
        // A bad one is refused later, with the others.
        let _ = defaults.set(name, text);
    }
    let matches = command(P::ABOUT, &defaults.fields(), presets).get_matches();
    let mut given = Options::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let folder = given.out.as_ref().or(presets.out.as_ref());
    let folder = folder.filter(|it| it.join(MANIFEST).exists());
    let looks_back = given.merge || given.rerun.is_some() || given.observe.is_some();
    given.resume |= looks_back && folder.is_some() && !given.describes_study();
    if given.resume {
        let none = || bad_input("--resume needs an --out DIR that holds a study");
        given.repeat = Some(latest_manifest(folder.ok_or_else(none)?));
    }
    Ok(given)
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
