//! Checking a description, which turns it into a layout.

mod equipment;
mod names;
mod work;

use std::collections::HashMap;

use chrono::{NaiveDate, NaiveDateTime, NaiveTime};

use self::equipment::{queue_order, tool};
use self::names::{check_name, find, number};
use super::draw::key_of;
use super::layout::{Layout, Link, Operation, Order};
use super::limits::{MOST_AT_ONCE, MOST_CHANNELS};
use super::measures;
use super::origin::{Name, require};
use super::plant::{Drain, Plant};
use crate::InputError;

type Checked<T = ()> = Result<T, InputError>;

impl Layout {
    pub(super) fn of(plant: &Plant, start: f64) -> Checked<Self> {
        let mut layout = Self {
            policies: plant.policies.clone(),
            keeps_outcomes: plant.keeps_outcomes,
            end: plant.end(),
            ..Self::default()
        };
        if let Some(name) = &plant.name {
            check_name(name, "plant")?;
            layout.prefix = format!("{}_", name.value);
            layout.first_span = key_of(name, 0) >> 12;
        }
        require!(
            plant,
            !plant.operations.is_empty(),
            "the plant has no operations"
        );
        layout.tool_numbers = number(plant.equipment.iter().map(|it| &it.name), "equipment")?;
        layout.operation_numbers = number(plant.operations.iter().map(|it| &it.0), "operation")?;
        measures::check_names(plant)?;
        let mut room = MOST_CHANNELS;
        for equipment in &plant.equipment {
            layout.tools.push(tool(plant, equipment, &mut room)?);
        }
        for (name, equipment) in &plant.operations {
            layout.add_operation(name, equipment)?;
        }
        layout.add_moves(plant)?;
        layout.add_work(plant)?;
        let release = |job: &Order| job.release.max(start) + 0.0;
        layout
            .jobs
            .sort_by(|a, b| release(a).total_cmp(&release(b)));
        require!(
            plant,
            (layout.jobs.get(MOST_AT_ONCE)).is_none_or(|it| it.release > start),
            "the plant starts with more than {MOST_AT_ONCE} jobs"
        );
        layout.add_times(plant, start)?;
        Ok(layout)
    }

    fn add_operation(&mut self, name: &Name, equipment: &[Name]) -> Checked {
        require!(
            name,
            !equipment.is_empty(),
            "the operation {name} has no equipment"
        );
        let (operation, mut tools) = (self.operations.len(), Vec::new());
        let (mut orders, mut shared_lanes) = (HashMap::new(), Vec::new());
        for (pinned, member) in equipment.iter().enumerate() {
            let index = find(
                &self.tool_numbers,
                member,
                "equipment",
                format_args!("the operation {name}"),
            )?;
            let tool = &mut self.tools[index];
            let is_new = tool.links.last().is_none_or(|it| it.operation != operation);
            require!(member, is_new, "the operation {name} lists {member} twice");
            let shared = *orders.entry(queue_order(tool, index)).or_insert_with(|| {
                shared_lanes.push(index);
                equipment.len() + shared_lanes.len() - 1
            });
            tool.links.push(Link {
                operation,
                shared,
                pinned,
            });
            tools.push(index);
        }
        let lanes = [&tools[..], &shared_lanes].concat();
        self.operations.push(Operation {
            name: name.value.clone(),
            is_timed: tools.iter().all(|&it| self.tools[it].timing.is_some()),
            tools,
            lanes,
        });
        Ok(())
    }

    fn add_moves(&mut self, plant: &Plant) -> Checked {
        plant.move_time.check("the move time")?;
        self.move_time = Some(plant.move_time.value.clone());
        for (from, to, time) in &plant.moves {
            let end = |name| find(&self.operation_numbers, name, "operation", "a move time");
            time.check(format_args!("the move time from {from} to {to}"))?;
            let older = self
                .moves
                .insert((end(from)?, end(to)?), time.value.clone());
            require!(
                from,
                older.is_none(),
                "the move time from {from} to {to} is given twice"
            );
        }
        Ok(())
    }

    fn add_times(&mut self, plant: &Plant, start: f64) -> Checked {
        if let Some(time) = &plant.stop_at {
            require!(
                time,
                time.is_finite() && time.value >= start,
                "a run that starts at {start} cannot stop at {}",
                time.value
            );
        }
        if let Some(period) = &plant.stop_when_empty {
            period.check("the time between checks for an empty plant")?;
            self.stop_when_empty = Some(period.value);
        }
        if let Some(drain) = &plant.drain {
            let Drain {
                from,
                every,
                max_queue_time,
                deadline,
            } = drain.value;
            require!(
                drain,
                every > 0.0 && every.is_finite(),
                "a drain cannot check every {every}"
            );
            require!(
                drain,
                from <= deadline && (deadline - from).is_finite(),
                "a drain cannot last from {from} to {deadline}"
            );
            drain
                .origin
                .of(max_queue_time)
                .check("a drain's longest queue time")?;
        }
        if let Some((start, unit)) = &plant.dates {
            require!(
                unit,
                unit.value > 0.0 && unit.is_finite(),
                "a unit of time cannot last {} seconds",
                unit.value
            );
            self.dates = Some((date(start)?, unit.value));
        }
        Ok(())
    }
}

fn date(text: &Name) -> Checked<NaiveDateTime> {
    let read = |form| NaiveDateTime::parse_from_str(&text.replacen(' ', "T", 1), form);
    let day = |_| {
        text.parse()
            .map(|it: NaiveDate| it.and_time(NaiveTime::MIN))
    };
    let date = read("%FT%T%.f").or_else(|_| read("%FT%R")).or_else(day);
    date.map_err(|_| {
        text.origin.error(format!(
            "{text} is not a date such as 2025-03-01T06:00:00, with no time zone"
        ))
    })
}
