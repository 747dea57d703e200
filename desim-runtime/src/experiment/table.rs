//! The results so far, by scenario, measure and replication.
//!
//! Batches arrive in any order and perhaps twice, and what is drawn from the table depends on
//! neither. A value takes 8 bytes, and a replication one more.

use std::collections::{BTreeMap, HashMap};

use super::record::{Batch, Detail, Outcome};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum State {
    Missing,
    Failed,
    Done,
}

pub(super) struct Column {
    pub name: String,
    /// The first row in which it was worth a place in a short table.
    pub headline_from: usize,
    /// The first row to have this measure, and its place there, which together order the columns.
    pub first: (usize, usize),
    /// Whether it is a count in that row. A run that never made its subject has then counted 0.
    pub is_count: bool,
    /// NaN where undefined or absent. It may end early.
    pub values: Vec<f64>,
}

/// One scenario's results. Rows count from 0.
#[derive(Default)]
pub(super) struct Sheet {
    states: Vec<State>,
    by_name: HashMap<String, usize>,
    pub columns: Vec<Column>,
    pub failures: BTreeMap<usize, String>,
    pub details: BTreeMap<usize, Detail>,
}

impl Sheet {
    pub fn state(&self, row: usize) -> State {
        self.states.get(row).copied().unwrap_or(State::Missing)
    }

    pub fn find(&self, measure: &str) -> Option<&Column> {
        Some(&self.columns[*self.by_name.get(measure)?])
    }

    pub fn value(&self, column: &Column, row: usize) -> Option<f64> {
        let stored = column.values.get(row).copied().filter(|it| !it.is_nan());
        stored.or_else(|| (column.is_count && self.state(row) == State::Done).then_some(0.0))
    }

    fn column(&mut self, name: &str) -> usize {
        self.by_name.get(name).copied().unwrap_or_else(|| {
            self.by_name.insert(name.to_owned(), self.columns.len());
            self.columns.push(Column {
                name: name.to_owned(),
                headline_from: usize::MAX,
                first: (usize::MAX, 0),
                is_count: false,
                values: Vec::new(),
            });
            self.columns.len() - 1
        })
    }
}

pub(super) struct Table {
    pub sheets: Vec<Sheet>,
    /// Whether the journals have rows of the model's own tables, which are not kept here.
    pub has_rows: bool,
    /// A shard only needs to know which replications it has done.
    keeps_values: bool,
}

impl Table {
    pub fn new(scenarios: usize, keeps_values: bool) -> Self {
        let sheets = (0..scenarios).map(|_| Sheet::default()).collect();
        Self {
            sheets,
            has_rows: false,
            keeps_values,
        }
    }

    pub fn absorb(&mut self, batch: &mut Batch) {
        self.has_rows |= !batch.rows.parts.is_empty();
        let mut known = HashMap::new();
        for run in &mut batch.runs {
            let (sheet, row) = (&mut self.sheets[run.scenario], run.replication - 1);
            match &mut run.outcome {
                _ if sheet.state(row) == State::Done => {}
                Outcome::Failed(why) => {
                    put(&mut sheet.states, row, State::Failed, State::Missing);
                    sheet.failures.insert(row, std::mem::take(why));
                }
                Outcome::Done {
                    names,
                    values,
                    marks,
                    detail,
                } => {
                    put(&mut sheet.states, row, State::Done, State::Missing);
                    sheet.failures.remove(&row);
                    if !self.keeps_values {
                        continue;
                    }
                    let find = || {
                        batch.names[*names]
                            .iter()
                            .map(|it| sheet.column(it))
                            .collect()
                    };
                    let columns: &Vec<_> = known.entry((run.scenario, *names)).or_insert_with(find);
                    for (place, (&column, &value)) in columns.iter().zip(&*values).enumerate() {
                        let column = &mut sheet.columns[column];
                        if (row, place) < column.first {
                            (column.first, column.is_count) =
                                ((row, place), marks[place].is_count());
                        }
                        if marks[place].is_headline() {
                            column.headline_from = column.headline_from.min(row);
                        }
                        put(&mut column.values, row, value, f64::NAN);
                    }
                    sheet.details.extend(detail.take().map(|it| (row, *it)));
                }
            }
        }
    }
}

fn put<T: Copy>(list: &mut Vec<T>, index: usize, value: T, blank: T) {
    if list.len() <= index {
        list.resize(index + 1, blank);
    }
    list[index] = value;
}
