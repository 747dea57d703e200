//! JavaSim's machine shop: one machine, a queue of jobs and, with `-breaks`, breakdowns. It prints
//! the figures that JavaSim prints.
//!
//! It shows processes that hold, passivate, and activate and cancel each other, and a stream that
//! draws from the model's own generator.

mod generator;
mod model;
mod settings;

use std::process::ExitCode;

use desim_runtime::prelude::*;

use crate::generator::JavaSimRng;
use crate::model::{FIGURES, Plan, Setting, shop};
use crate::settings::Streams;

const USAGE: &str = "\
Usage: javasim_shop [-breaks] [--seed N] [-help]

  -breaks   the machine breaks down now and then
  --seed N  draw from desim's streams with this seed, and not from JavaSim's generator
  -help     print this

Options may be in any letter case.";

#[derive(Default)]
struct Options {
    has_breaks: bool,
    wants_help: bool,
    seed: Option<u64>,
}

fn parse(mut arguments: impl Iterator<Item = String>) -> Result<Options, String> {
    let mut options = Options::default();
    while let Some(argument) = arguments.next() {
        match argument.to_lowercase().as_str() {
            "-breaks" | "--breaks" => options.has_breaks = true,
            "-help" | "--help" | "-h" => options.wants_help = true,
            "--seed" => options.seed = Some(seed(&arguments.next().unwrap_or_default())?),
            other => match other.strip_prefix("--seed=") {
                Some(text) => options.seed = Some(seed(text)?),
                None => return Err(format!("there is no option `{argument}`")),
            },
        }
    }
    Ok(options)
}

fn seed(text: &str) -> Result<u64, String> {
    let complaint = |_| format!("--seed needs a whole number from 0 to 2^64 - 1, not `{text}`");
    text.parse().map_err(complaint)
}

fn run(mut env: Env, has_breaks: bool, setting: impl Setting) -> Result<[f64; 8], SimError> {
    let plan = Plan {
        has_breaks,
        jobs: 1000,
        time_between_looks: 1000.0,
    };
    let shop = env.process(shop(plan, setting));
    env.run_until(shop)
}

fn main() -> Result<ExitCode, SimError> {
    let arguments = std::env::args_os().skip(1);
    let options = match parse(arguments.map(|it| it.to_string_lossy().into_owned())) {
        Ok(options) => options,
        Err(complaint) => {
            eprintln!("error: {complaint}\n\n{USAGE}");
            return Ok(ExitCode::from(2));
        }
    };
    if options.wants_help {
        println!("{USAGE}");
        return Ok(ExitCode::SUCCESS);
    }
    let mut env = Env::new().with_seed(options.seed.unwrap_or(0));
    let figures = if options.seed.is_some() {
        let streams = Streams::new(&mut env);
        run(env, options.has_breaks, streams)?
    } else {
        let stream = env.stream_from(JavaSimRng::default());
        run(env, options.has_breaks, stream)?
    };
    for (name, figure) in FIGURES.into_iter().zip(figures) {
        println!("{name:40} {figure}");
    }
    Ok(ExitCode::SUCCESS)
}
