//! Runs a plant file, and prints what became of each job and how each machine spent its time.
//!
//! `cargo run --release --example factory -- [FILE.toml] [--gantt CHART.svg] [--seed N] [--until TIME]`

use std::error::Error;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use desim_runtime::factory::{Factory, Fate, Gantt, Plant, State, Status};
use desim_runtime::prelude::*;

const SMALL_FACTORY: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/examples/data/small_factory.toml"
);

/// Runs a plant file.
#[derive(Parser)]
struct Options {
    /// The plant, in TOML.
    #[arg(default_value = SMALL_FACTORY)]
    file: PathBuf,
    /// Writes a Gantt chart, as SVG.
    #[arg(long, value_name = "FILE")]
    gantt: Option<PathBuf>,
    /// Where the random times come from.
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Stops at this time, in place of the file's `stop_at`.
    #[arg(long, value_name = "TIME")]
    until: Option<f64>,
}

fn run(options: &Options) -> Result<(), Box<dyn Error>> {
    let mut plant = Plant::read(&options.file)?.keep_outcomes();
    if let Some(time) = options.until {
        plant = plant.stop_at(time);
    }
    let mut env = Env::new().with_seed(options.seed);
    let factory = plant.build(&mut env)?;
    if plant.is_endless() {
        let advice = "give it `stop_at`, or limit its sources and give it `stop_when_empty`";
        return Err(format!("{} would run for ever; {advice}", options.file.display()).into());
    }
    let chart = options
        .gantt
        .as_ref()
        .map(|path| (path, env.observe(Gantt::new(&env, factory))));
    env.run()?;
    if let Some((path, gantt)) = chart {
        std::fs::write(path, gantt.get(&env).svg(&env))
            .map_err(|why| format!("cannot write {}: {why}", path.display()))?;
    }
    let mut out = BufWriter::new(io::stdout().lock());
    print_jobs(&mut out, &env, factory)?;
    print_equipment(&mut out, &env, factory)?;
    Ok(out.flush()?)
}

/// To three places at most.
fn short(time: f64) -> String {
    let text = format!("{time:.3}");
    text.trim_end_matches('0').trim_end_matches('.').to_owned()
}

fn print_jobs(out: &mut impl Write, env: &Env, factory: Factory) -> io::Result<()> {
    let when = |time| match factory.date(env, time) {
        Some(date) => format!("{} ({date})", short(time)),
        None => short(time),
    };
    let mut outcomes: Vec<_> = factory.outcomes(env).iter().collect();
    outcomes.sort_by_key(|it| it.number);
    for outcome in outcomes {
        writeln!(
            out,
            "{}: {} at {}",
            outcome.job,
            outcome.fate,
            when(outcome.ended)
        )?;
        for (number, step) in (1..).zip(&outcome.steps) {
            write!(out, "  {}: arrived {}", step.operation, short(step.arrived))?;
            let has_gone_on = number < outcome.steps.len() || outcome.fate == Fate::Done;
            if step.equipment.is_none() && has_gone_on {
                write!(out, ", forced on without it")?;
            }
            let times = [step.moved_in, step.started, step.ended, step.moved_out];
            if let (Some(name), [Some(on), Some(start), Some(end), Some(off)]) =
                (&step.equipment, times.map(|it| it.map(short)))
            {
                write!(out, ", on {name} {on} to {off}, processed {start} to {end}")?;
            }
            if step.overrun > 0.0 {
                write!(out, ", overran its window by {}", short(step.overrun))?;
            }
            writeln!(out)?;
        }
    }
    for lot in factory.lots(env) {
        let place = match lot.status(env) {
            Some(Status::OnBoard(machine)) => format!("on {} for", machine.name(env)),
            Some(Status::Queued) => "queued for".to_owned(),
            Some(Status::Pending) => "pending for".to_owned(),
            _ => "travelling to".to_owned(),
        };
        writeln!(
            out,
            "{}: in progress, {place} {}",
            lot.name(env),
            lot.operation(env)
        )?;
    }
    let counts = factory.counts(env);
    let (released, done, held, left) = (
        counts.released,
        counts.done,
        counts.held,
        counts.in_progress,
    );
    writeln!(
        out,
        "\nBy {}: {released} released, {done} done, {held} held, {left} in progress",
        when(env.now())
    )?;
    // A plant's name is put before its measures, and these come before its equipment's.
    let figures = env.figures();
    for name in ["makespan", "flow_time", "throughput", "wip"] {
        let found = figures.measures.iter().find(|it| it.name.ends_with(name));
        let value = found.and_then(|it| it.value);
        let text = value.map(|it| {
            if name == "throughput" {
                format!("{it:.6}")
            } else {
                short(it)
            }
        });
        writeln!(out, "{name:10}  {}", text.as_deref().unwrap_or("undefined"))?;
    }
    Ok(())
}

fn print_equipment(out: &mut impl Write, env: &Env, factory: Factory) -> io::Result<()> {
    let names = factory.machines(env).map(|it| it.name(env).chars().count());
    let width = names.max().unwrap_or(0).clamp(9, 40);
    let is_used = |&state: &State| factory.machines(env).any(|it| it.time_in(env, state) > 0.0);
    let states: Vec<_> = State::ALL.into_iter().filter(is_used).collect();
    write!(out, "\n{:width$}  utilisation", "equipment")?;
    states
        .iter()
        .try_for_each(|state| write!(out, "  {state:>16}"))?;
    for machine in factory.machines(env) {
        let share = (env.now() > 0.0).then(|| machine.time_in(env, State::Productive) / env.now());
        let share = share.map_or("undefined".to_owned(), |it| format!("{:.1}%", 100.0 * it));
        write!(out, "\n{:width$}  {share:>11}", machine.name(env))?;
        for &state in &states {
            write!(out, "  {:>16}", short(machine.time_in(env, state)))?;
        }
    }
    writeln!(out)
}

fn main() -> ExitCode {
    let Err(error) = run(&Options::parse()) else {
        return ExitCode::SUCCESS;
    };
    if error
        .downcast_ref::<io::Error>()
        .is_some_and(|it| it.kind() == io::ErrorKind::BrokenPipe)
    {
        return ExitCode::SUCCESS;
    }
    eprintln!("error: {error}");
    ExitCode::from(2)
}
