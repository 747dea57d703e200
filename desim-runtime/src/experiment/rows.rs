//! The files of the model's own tables.
//!
//! Their lines are copied from the journals, in the order of scenarios and replications. Only where
//! each run's lines lie is kept in memory.

use std::collections::{BTreeMap, HashMap};
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;

use super::error::{Result, bad_input, cannot_write};
use super::folder::{Folder, Sink, TABLES, journals, open_journal};
use super::record::Part;
use super::results::Results;
use crate::spreadsheet::cell;

const OWN_COLUMNS: [&str; 2] = ["scenario", "replication"];

/// Where the lines of one run are.
struct Span {
    /// Its scenario's place, and its replication.
    run: (usize, usize),
    journal: usize,
    start: u64,
    bytes: u64,
}

struct Contents {
    headings: Vec<String>,
    spans: Vec<Span>,
}

pub(super) fn write_all(folder: &Folder, results: &Results) -> Result<()> {
    let journals = journals(&folder.path, &results.manifest)?.into_iter();
    let journals: Vec<_> = journals.map(|it| it.1).collect();
    for (name, mut table) in find_all(&journals, results)? {
        // A run may be in more than one journal.
        table.spans.sort_by_key(|it| it.run);
        table.spans.dedup_by_key(|it| it.run);
        let tables = folder.path.join(TABLES);
        fs::create_dir_all(&tables).map_err(cannot_write(&tables))?;
        folder.write(&format!("{TABLES}/{name}.csv"), |out| {
            write_headings(out, &name, &table.headings)?;
            copy_lines(out, &journals, &table.spans)
        })?;
    }
    Ok(())
}

fn find_all(journals: &[PathBuf], results: &Results) -> Result<BTreeMap<String, Contents>> {
    let keys = results.manifest.scenarios.iter().map(|it| it.key);
    let scenarios: HashMap<_, _> = keys.zip(&results.scenarios).collect();
    // A journal may have more runs than count, as when a precision was met.
    let run_of = |part: &Part| {
        let scenario = scenarios.get(&part.key)?;
        let failure =
            (scenario.failures).binary_search_by_key(&part.replication, |it| it.replication);
        let counts = part.replication <= scenario.runs && failure.is_err();
        counts.then_some((scenario.index, part.replication))
    };
    let mut tables = BTreeMap::new();
    for (journal, path) in journals.iter().enumerate() {
        let Some((_, mut reader)) = open_journal(path, &results.manifest)? else {
            continue;
        };
        while let Some((batch, end)) = reader.next_batch()? {
            let mut start = end - batch.rows.text.len() as u64;
            for part in &batch.rows.parts {
                let bytes = part.bytes as u64;
                if let Some(run) = run_of(part) {
                    let span = Span {
                        run,
                        journal,
                        start,
                        bytes,
                    };
                    contents_for(&mut tables, part)?.spans.push(span);
                }
                start += bytes;
            }
        }
    }
    Ok(tables)
}

fn contents_for<'a>(
    tables: &'a mut BTreeMap<String, Contents>,
    part: &Part,
) -> Result<&'a mut Contents> {
    let contents = tables
        .entry(part.table.clone())
        .or_insert_with(|| Contents {
            headings: part.headings.clone(),
            spans: Vec::new(),
        });
    if contents.headings != part.headings {
        return Err(bad_input(format!(
            "the table `{}` has the columns {:?} in one run and {:?} in another, so no file can \
             hold it; give each type of row a table of its own",
            part.table, contents.headings, part.headings
        )));
    }
    Ok(contents)
}

fn write_headings(out: &mut Sink, table: &str, headings: &[String]) -> io::Result<()> {
    write!(out, "{}", OWN_COLUMNS.join(","))?;
    for heading in headings {
        if OWN_COLUMNS.contains(&&**heading) {
            write!(out, ",{}", cell(&format!("{table} {heading}")))?;
        } else {
            write!(out, ",{}", cell(heading))?;
        }
    }
    writeln!(out)
}

fn copy_lines(out: &mut Sink, journals: &[PathBuf], spans: &[Span]) -> io::Result<()> {
    // There may be more shards than a program can have files open.
    for spans in spans.chunk_by(|a, b| a.journal == b.journal) {
        let mut journal = File::open(&journals[spans[0].journal])?;
        for span in spans {
            journal.seek(SeekFrom::Start(span.start))?;
            if io::copy(&mut (&journal).take(span.bytes), out)? < span.bytes {
                return Err(io::Error::other(
                    "a journal was cut short while it was read",
                ));
            }
        }
    }
    Ok(())
}
