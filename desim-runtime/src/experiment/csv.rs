//! The CSV files. Numbers have as many digits as it takes to read back the same bits.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::ops::Range;

use rayon::prelude::*;

use super::error::Result;
use super::estimate::Estimate;
use super::folder::Folder;
use super::options::{LONGEST_COMMAND, shell_command};
use super::results::{MeasureResults, Results, ScenarioResults};
use super::value::Form;
use crate::spreadsheet::{cell, push_number};
use crate::stats::Figures;

pub(super) const RUNS_HEADER: &str = "scenario,replication,measure,value\n";
/// About how many lines a thread formats at a time, and how many such blocks are held at once.
const BLOCK: usize = 4_096;
const WAVE: usize = 32;

pub(super) fn write_all(folder: &Folder, results: &Results) -> Result<()> {
    folder.write("runs.csv", |out| runs(out, results))?;
    folder.write("scenarios.csv", |out| scenarios(out, results))?;
    folder.write("differences.csv", |out| {
        estimates(out, results, Some(results.base()), |it| it.difference)
    })?;
    folder.write("failures.csv", |out| failures(out, results))?;
    folder.write("summary.csv", |out| {
        estimates(out, results, None, |it| Some(it.summary))
    })
}

fn scenarios(out: &mut impl Write, results: &Results) -> io::Result<()> {
    const OWN: [&str; 3] = ["scenario", "replications", "failed"];
    let manifest = &results.manifest;
    write!(out, "{}", OWN.join(","))?;
    for name in manifest.parameters.iter().map(|it| &*it.name) {
        let prefix = if OWN.contains(&name) {
            "parameter "
        } else {
            ""
        };
        write!(out, ",{prefix}{}", cell(name))?;
    }
    writeln!(out)?;
    for it in &results.scenarios {
        write!(out, "{},{},{}", cell(&it.name), it.runs, it.failures.len())?;
        for (parameter, value) in manifest.values(it.index) {
            match parameter.form {
                Form::Number | Form::Truth => write!(out, ",{value}")?,
                Form::Text => write!(out, ",{}", cell(value))?,
            }
        }
        writeln!(out)?;
    }
    Ok(())
}

/// For short replications, this file costs as much as the runs, so it is made on every thread.
fn runs(out: &mut (impl Write + Send), results: &Results) -> io::Result<()> {
    let blocks = results.scenarios.iter().flat_map(|scenario| {
        let size = BLOCK.div_ceil(scenario.measures.len().max(1));
        let rows = move |first| (scenario, first..scenario.runs.min(first + size));
        (0..scenario.runs).step_by(size).map(rows)
    });
    let mut ready = vec![RUNS_HEADER.to_owned()];
    let mut write = |texts: &[String]| texts.iter().try_for_each(|it| out.write_all(it.as_bytes()));
    for wave in blocks.collect::<Vec<_>>().chunks(WAVE) {
        let format = || {
            wave.par_iter()
                .map(|(it, rows)| block(it, rows.clone()))
                .collect()
        };
        let (written, next) = rayon::join(|| write(&ready), format);
        written?;
        ready = next;
    }
    write(&ready)
}

fn block(scenario: &ScenarioResults, rows: Range<usize>) -> String {
    let names: Vec<_> = scenario.measures.iter().map(|it| cell(&it.name)).collect();
    let (name, failures) = (cell(&scenario.name), &scenario.failures);
    let has_values = |row: &usize| {
        failures
            .binary_search_by_key(&(row + 1), |it| it.replication)
            .is_err()
    };
    let mut text = String::new();
    for row in rows.filter(has_values) {
        let start = format!("{name},{},", row + 1);
        for (measure, name) in scenario.measures.iter().zip(&names) {
            push_line(&mut text, &start, name, Some(measure.values[row]));
        }
    }
    text
}

/// The lines of `runs.csv` for one run.
pub(super) fn lines(scenario: &str, replication: usize, figures: &Figures) -> String {
    let (mut text, start) = (String::new(), format!("{},{replication},", cell(scenario)));
    for measure in &figures.measures {
        push_line(&mut text, &start, &cell(&measure.name), measure.value);
    }
    text
}

fn push_line(text: &mut String, start: &str, measure: &str, value: Option<f64>) {
    text.push_str(start);
    text.push_str(measure);
    push_number(text, value);
    text.push('\n');
}

/// If any run has failed, every row says how many it lacks, counting those of any `base`.
fn estimates(
    out: &mut impl Write,
    results: &Results,
    base: Option<&ScenarioResults>,
    pick: impl Fn(&MeasureResults) -> Option<Estimate>,
) -> io::Result<()> {
    let has_failures = results.failures().next().is_some();
    let last = if has_failures { ",failed" } else { "" };
    writeln!(out, "scenario,measure,n,mean,sd,low,high{last}")?;
    for scenario in &results.scenarios[usize::from(base.is_some())..] {
        let failed = base
            .into_iter()
            .chain([scenario])
            .flat_map(|it| &it.failures);
        let failed = failed
            .map(|it| it.replication)
            .collect::<BTreeSet<_>>()
            .len();
        let last = if has_failures {
            format!(",{failed}")
        } else {
            String::new()
        };
        let name = cell(&scenario.name);
        if scenario.measures.is_empty() && failed > 0 {
            writeln!(out, "{name},,0,,,,{last}")?;
        }
        for measure in &scenario.measures {
            if let Some(it) = pick(measure) {
                let mut line = format!("{name},{},{}", cell(&measure.name), it.n);
                for number in [it.mean, it.sd].into_iter().chain(it.ends()) {
                    push_number(&mut line, number);
                }
                writeln!(out, "{line}{last}")?;
            }
        }
    }
    Ok(())
}

fn failures(out: &mut impl Write, results: &Results) -> io::Result<()> {
    writeln!(out, "scenario,replication,error,command")?;
    let manifest = &results.manifest;
    let mut study = shell_command([&manifest.program].into_iter().chain(&manifest.arguments));
    if study.len() > LONGEST_COMMAND {
        // The files do not depend on where they are.
        study = shell_command([&manifest.program]) + " --out DIR";
    }
    for it in results.failures() {
        let command = cell(&format!(
            "{study} {}",
            shell_command([&it.rerun_argument()])
        ));
        let (scenario, error) = (cell(&it.scenario), cell(&it.error));
        writeln!(out, "{scenario},{},{error},{command}", it.replication)?;
    }
    Ok(())
}
