//! The CSV files. Numbers have as many digits as it takes to read back the same bits.

use std::io::{self, Write};
use std::ops::Range;

use rayon::prelude::*;

use super::error::Result;
use super::folder::Folder;
use super::options::shell_command;
use super::results::{Estimate, MeasureResults, Results, ScenarioResults};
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

/// A comma, and then nothing if the number is undefined.
fn push_number(text: &mut String, number: Option<f64>) {
    text.push(',');
    if let Some(number) = number.filter(|it| it.is_finite()) {
        let mut buffer = zmij::Buffer::new();
        let digits = buffer.format_finite(number);
        text.push_str(digits.strip_suffix(".0").unwrap_or(digits));
    }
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

/// Text as a field. An apostrophe goes before what a spreadsheet would take for a formula, a
/// number, a date or a truth value, and before an apostrophe, so that no two texts become one.
fn cell(text: &str) -> String {
    let bare = text.trim_start();
    let is_formula = bare.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    let is_number = bare.contains(|it: char| it.is_ascii_digit())
        && !bare.contains(|it: char| it.is_alphabetic() && !it.eq_ignore_ascii_case(&'e'))
        && !bare.starts_with(char::is_alphabetic);
    let is_truth = ["true", "false"]
        .iter()
        .any(|it| bare.eq_ignore_ascii_case(it));
    let needs_mark = is_formula || is_number || is_truth || text.starts_with(['\'', '\t', '\r']);
    let text = format!("{}{text}", if needs_mark { "'" } else { "" });
    if text.contains([',', ';', '"', '\t', '\r', '\n']) {
        format!("\"{}\"", text.replace('"', "\"\""))
    } else {
        text
    }
}
