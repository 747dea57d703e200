//! Runs a process and its twin through every scenario, and compares their logs.

use std::fmt::Debug;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc;
use std::time::Duration;

use desim_runtime::{Boxed, Env, ErrorKind, EventLike, Failure, SimError};

use super::journal::{self, Journal, log, muted};
use super::twin::{self, Dropped, Interrupt};
use super::values::World;

/// How many sets of coin flips each body is run with.
const SCRIPTS: u64 = 6;

/// Yields after this many are not disturbed.
const DEEPEST: u32 = 16;

/// What is done to a body, at a yield that is counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Scenario {
    Finish,
    InterruptAt(u32),
    InterruptEvery(u32),
    DropAt(u32),
    ForkAt(u32),
}

impl Scenario {
    pub(super) fn interrupts(self, at: u32) -> bool {
        match self {
            Self::InterruptAt(chosen) => at == chosen,
            Self::InterruptEvery(period) => at.is_multiple_of(period),
            _ => false,
        }
    }
}

type Lowered<T> = fn(&mut Env, World) -> Boxed<T>;
type Plain<T> = fn(&mut Env, World) -> T;

/// Gives how many runs agreed, or describes the first that did not.
pub type Case = fn() -> Result<u32, String>;

/// Counts the runs in which a process agrees with its twin.
///
/// # Errors
/// The first line says what kind of difference was found, and the rest show it.
pub fn compare<T: Debug + Send + 'static>(
    lowered: Lowered<T>,
    plain: Plain<T>,
) -> Result<u32, String> {
    let mut runs = 0;
    for script in 0..SCRIPTS {
        record(script, || run_twin(plain, Scenario::Finish));
        let yields = twin::yields().min(DEEPEST);
        let scenarios = [Scenario::Finish]
            .into_iter()
            .chain((1..=yields).map(Scenario::InterruptAt))
            .chain((1..=yields.min(2)).map(Scenario::InterruptEvery))
            .chain((0..=yields).map(Scenario::DropAt))
            .chain((0..=yields).map(Scenario::ForkAt));
        for scenario in scenarios {
            let expected = record(script, || run_twin(plain, scenario));
            let actual = record(script, || {
                if let Err(error) = run_process(lowered, scenario) {
                    log(format!("error {error}"));
                }
            });
            if actual != expected {
                return Err(describe(scenario, &expected, &actual));
            }
            runs += 1;
        }
    }
    Ok(runs)
}

fn record(script: u64, run: impl FnOnce()) -> Vec<String> {
    journal::with(|journal| *journal = Journal::new(script));
    run();
    journal::with(|journal| std::mem::take(&mut journal.lines))
}

fn log_end(env: &Env, world: World, ending: &str, held: usize) {
    let (total, list) = (env[world.total], &env[world.list]);
    log(format!("{ending} with {held} held, {total} and {list:?}"));
}

fn run_twin<T: Debug>(plain: Plain<T>, scenario: Scenario) {
    let mut env = Env::new();
    let world = World::new(&mut env);
    twin::prepare(scenario);
    match catch_unwind(AssertUnwindSafe(|| plain(&mut env, world))) {
        Ok(result) => {
            log_end(&env, world, &format!("returned {result:?}"), 0);
            muted(|| drop(result));
        }
        Err(reason) if reason.is::<Interrupt>() => log_end(&env, world, "interrupted", 0),
        Err(reason) if reason.is::<Dropped>() => {}
        Err(reason) => std::panic::resume_unwind(reason),
    }
}

fn run_process<T: Debug + Send + 'static>(
    lowered: Lowered<T>,
    scenario: Scenario,
) -> Result<(), SimError> {
    let mut env = Env::new();
    let world = World::new(&mut env);
    let body = lowered(&mut env, world);
    let process = env.process(body).defuse(&mut env);
    for at in 0.. {
        if scenario == Scenario::DropAt(at) {
            return Ok(());
        } else if scenario == Scenario::ForkAt(at) {
            muted(|| replace_by_fork(&mut env))?;
        }
        // The wait in hand is at least half a unit from its end, and so is the next one.
        if at > 0 && scenario.interrupts(at) {
            process.interrupt(&mut env);
        } else {
            env.run_until(env.peek().unwrap_or(env.now()))?;
        }
        env.run_until(env.now() + 0.5)?;
        if !process.is_alive(&env) {
            break;
        }
        log(format!("suspended with {} held", world.pool.count(&env)));
    }
    let ending = match muted(|| env.run_until(process).map(|it| format!("returned {it:?}"))) {
        Err(error) if error.failure().is_some_and(Failure::is_interrupt) => "interrupted".into(),
        other => other?,
    };
    log_end(&env, world, &ending, world.pool.count(&env));
    muted(|| drop(env));
    Ok(())
}

fn replace_by_fork(env: &mut Env) -> Result<(), SimError> {
    let has_guard = journal::with(|journal| journal.guards > 0);
    match env.fork() {
        Ok(fork) => *env = fork,
        Err(error) if has_guard && error.kind() == ErrorKind::Unforkable => {}
        Err(error) => return Err(error),
    }
    Ok(())
}

fn describe(scenario: Scenario, expected: &[String], actual: &[String]) -> String {
    let same = expected.iter().zip(actual).take_while(|(a, b)| a == b);
    let same = same.count();
    let kind = match scenario {
        _ if actual.iter().any(|line| line.starts_with("error")) => "the run fails",
        Scenario::Finish => "on the way to its return",
        Scenario::InterruptAt(_) | Scenario::InterruptEvery(_) => "after an interrupt",
        Scenario::DropAt(_) => "when the Env is dropped",
        Scenario::ForkAt(_) => "after a fork",
    };
    let rest = |lines: &[String]| lines[same..lines.len().min(same + 10)].join("; ");
    format!(
        "{kind}\nscenario: {scenario:?}\nboth:     {}\nplain:    {}\nprocess:  {}",
        expected[same.saturating_sub(10)..same].join("; "),
        rest(expected),
        rest(actual)
    )
}

/// The `main` of a generated crate. It prints a line of JSON for each case, from the one that its
/// argument counts to, so that the cases after a crash can still be run.
pub fn serve(cases: &[Case]) {
    let first = std::env::args().nth(1).and_then(|it| it.parse().ok());
    let (progress, watched) = mpsc::channel();
    std::thread::spawn(move || {
        while watched.recv_timeout(Duration::from_secs(15)).is_ok() {}
        std::process::exit(0);
    });
    for case in cases.iter().skip(first.unwrap_or(0)) {
        match case() {
            Ok(runs) => println!("{runs}"),
            Err(difference) => println!("{}", serde_json::Value::from(difference)),
        }
        if progress.send(()).is_err() {
            break;
        }
    }
}
