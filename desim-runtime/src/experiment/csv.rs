//! The CSV files. Numbers have as many digits as it takes to read back the same bits.

use std::io::{self, Write};
use std::ops::Range;

use rayon::prelude::*;

use super::error::Result;
use super::folder::Folder;
use super::options::shell_command;
use super::results::{Estimate, MeasureResults, Results, ScenarioResults};
use crate::spreadsheet::{cell, push_number};
use crate::stats::Figures;

pub(super) const RUNS_HEADER: &str = "scenario,replication,measure,value\n";
const SUMMARY_HEADER: &str = "scenario,measure,n,mean,sd,low,high\n";
/// About how many lines a thread formats at a time, and how many such blocks are held at once.
const BLOCK: usize = 4_096;
const WAVE: usize = 32;

pub(super) fn write_all(folder: &Folder, results: &Results) -> Result<()> {
    folder.write("runs.csv", |out| runs(out, results))?;
    folder.write("differences.csv", |out| {
        out.write_all(SUMMARY_HEADER.as_bytes())?;
        let mut scenarios = results.scenarios.iter();
        scenarios.try_for_each(|scenario| estimates(out, scenario, |it| it.difference))
    })?;
    folder.write("failures.csv", |out| failures(out, results))?;
    folder.write("summary.csv", |out| {
        out.write_all(SUMMARY_HEADER.as_bytes())?;
        for scenario in &results.scenarios {
            estimates(out, scenario, |it| Some(it.summary))?;
            if let count @ 1.. = scenario.failures.len() {
                writeln!(
                    out,
                    "{},failed_replications,{count},,,,",
                    cell(&scenario.name)
                )?;
            }
        }
        Ok(())
    })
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

fn estimates(
    out: &mut impl Write,
    scenario: &ScenarioResults,
    pick: impl Fn(&MeasureResults) -> Option<Estimate>,
) -> io::Result<()> {
    for measure in &scenario.measures {
        if let Some(it) = pick(measure) {
            let mut line = format!("{},{},{}", cell(&scenario.name), cell(&measure.name), it.n);
            for number in [it.mean, it.sd, it.low, it.high] {
                push_number(&mut line, number);
            }
            writeln!(out, "{line}")?;
        }
    }
    Ok(())
}

fn failures(out: &mut impl Write, results: &Results) -> io::Result<()> {
    writeln!(out, "scenario,replication,error,command")?;
    let manifest = &results.manifest;
    let study = shell_command([&manifest.program].into_iter().chain(&manifest.arguments));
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
