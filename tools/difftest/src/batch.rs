//! Compiles many bodies as one crate, and gives a verdict on each.

use std::fmt::{self, Write};
use std::io::{Error, Result};
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::harness::twin::CHILDREN;
use crate::toolchain::Toolchain;
use crate::tree::{Body, Side};

/// Random arithmetic may overflow. The rest make the build quick.
const OPTIONS: &[&str] = &[
    "-Coverflow-checks=off",
    "-Cstrip=symbols",
    "-Ccodegen-units=1",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Blame {
    /// The process does something other than its twin.
    Differs,
    /// Only the twin compiles.
    Refused,
    /// The twin does not compile, which is a fault in the generator.
    Invalid,
}

#[derive(Clone, Debug)]
pub struct Fault {
    pub blame: Blame,
    /// The same for faults that probably have one cause.
    pub summary: String,
    pub details: String,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {}\n{}", self.blame, self.summary, self.details)
    }
}

/// How many runs of the process agreed with its twin, or what went wrong.
pub type Verdict = std::result::Result<u32, Fault>;

/// A body that does not compile is set aside, and the rest are compiled again.
///
/// # Errors
/// The tools fail, or rustc reports an error that is in no body.
pub fn judge(toolchain: &Toolchain, bodies: &[Body]) -> Result<Vec<Verdict>> {
    let mut verdicts: Vec<Option<Verdict>> = vec![None; bodies.len()];
    loop {
        let open: Vec<_> = (0..bodies.len())
            .filter(|&it| verdicts[it].is_none())
            .collect();
        if open.is_empty() {
            return Ok(verdicts.into_iter().flatten().collect());
        }
        let (source, owners) = assemble(bodies, &open);
        let complaints = match toolchain.compile(&source, OPTIONS)? {
            Ok(program) => {
                for (&body, verdict) in open.iter().zip(run(&program, open.len())?) {
                    verdicts[body] = Some(verdict);
                }
                continue;
            }
            Err(complaints) => complaints,
        };
        for complaint in &complaints {
            let owner = complaint
                .lines
                .iter()
                .find_map(|line| *owners.get(line - 1)?);
            let Some((body, blame)) = owner else { continue };
            if !matches!(&verdicts[body], Some(Err(fault)) if fault.blame >= blame) {
                let (summary, details) = (
                    without_names(&complaint.message),
                    complaint.rendered.clone(),
                );
                verdicts[body] = Some(Err(Fault {
                    blame,
                    summary,
                    details,
                }));
            }
        }
        if open.iter().all(|&it| verdicts[it].is_none()) {
            return Err(Error::other(complaints[0].rendered.clone()));
        }
    }
}

/// The crate, and for each of its lines the body to blame.
fn assemble(bodies: &[Body], chosen: &[usize]) -> (String, Vec<Option<(usize, Blame)>>) {
    let (mut source, mut owners, mut cases) = (String::new(), Vec::new(), String::new());
    let mut add = |text: &str, owner| {
        source.push_str(text);
        owners.extend(text.lines().map(|_| owner));
    };
    add(
        "use desim_difftest::harness::{self, lowered::*, values::*};\n",
        None,
    );
    add(CHILDREN, None);
    for &index in chosen {
        let Body {
            function,
            arguments,
            output,
        } = &bodies[index];
        let process = format!(
            "mod process_{index} {{\nuse super::*;\n{}\
             pub fn call(env: &mut Env, world: World) -> desim_runtime::Boxed<{output}> \
             {{ body(world{arguments}).boxed(env) }}\n}}\n",
            function.print(Side::Process)
        );
        add(&process, Some((index, Blame::Refused)));
        let plain = format!(
            "mod plain_{index} {{\nuse desim_difftest::harness::{{twin::*, values::*}};\n{}\
             pub fn call(env: &mut Env, world: World) -> {output} {{ body(env, world{arguments}) }}\n}}\n",
            function.print(Side::Plain),
        );
        add(&plain, Some((index, Blame::Invalid)));
        let _ = writeln!(
            cases,
            "|| harness::compare(process_{index}::call, plain_{index}::call),"
        );
    }
    add(
        &format!("fn main() {{ harness::serve(&[\n{cases}]); }}\n"),
        None,
    );
    (source, owners)
}

fn run(program: &Path, count: usize) -> Result<Vec<Verdict>> {
    let differs = |summary: &str, details: &str| {
        Err(Fault {
            blame: Blame::Differs,
            summary: summary.to_owned(),
            details: details.to_owned(),
        })
    };
    let mut verdicts = Vec::new();
    while verdicts.len() < count {
        let output = Command::new(program)
            .arg(verdicts.len().to_string())
            .output()?;
        for line in String::from_utf8_lossy(&output.stdout).lines() {
            verdicts.push(match serde_json::from_str(line)? {
                Value::String(text) => {
                    let (summary, details) = text.split_once('\n').unwrap_or((&text, ""));
                    differs(summary, details)
                }
                runs => Ok(serde_json::from_value(runs)?),
            });
        }
        if verdicts.len() < count {
            verdicts.push(differs(
                "it crashes or hangs",
                &String::from_utf8_lossy(&output.stderr),
            ));
        }
    }
    Ok(verdicts)
}

/// Blanks what a message quotes, which changes as a body shrinks.
fn without_names(message: &str) -> String {
    let outside: Vec<_> = message.split('`').step_by(2).collect();
    outside.join("_")
}
