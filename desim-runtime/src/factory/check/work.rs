//! Checking routes, jobs and sources.

use std::collections::HashMap;
use std::fmt::Display;
use std::sync::Arc;

use super::Checked;
use super::names::{check_name, find, number, unknown};
use crate::factory::job::{Job, Routing, Source, Step};
use crate::factory::layout::{Layout, Order};
use crate::factory::limits::MOST_AT_ONCE;
use crate::factory::origin::{Quoted, require};
use crate::factory::plant::Plant;
use crate::factory::route::{Route, Stage};
use crate::factory::time::Window;

impl Layout {
    pub(super) fn add_work(&mut self, plant: &Plant) -> Checked {
        number(plant.routes.iter().map(|it| &it.0), "route")?;
        for (name, steps) in &plant.routes {
            require!(name, !steps.is_empty(), "the route {name} has no steps");
            let route = self.route(steps, &format_args!("the route {name}"))?;
            self.routes.insert(name.value.clone(), route);
        }
        let jobs = number(plant.jobs.iter().map(|it| &it.name), "job")?;
        let sources = number(plant.sources.iter().map(|it| &it.job.name), "source")?;
        let is_from_source = |name: &str| {
            name.rsplit_once('#').is_some_and(|(stem, count)| {
                let last = (sources.get(stem))
                    .map_or(0, |&it| plant.sources[it].limit.unwrap_or(u64::MAX));
                (count.parse::<u64>())
                    .is_ok_and(|it| (1..=last).contains(&it) && it.to_string() == count)
            })
        };
        for job in &plant.jobs {
            let name = &job.name;
            require!(
                name,
                !is_from_source(name),
                "the job {name} has a name that a source gives"
            );
            self.jobs.push(self.order(job)?);
        }
        for source in &plant.sources {
            check_source(source)?;
            self.sources
                .push((self.order(&source.job)?, source.clone()));
        }
        for equipment in &plant.equipment {
            for job in &equipment.reserved_for {
                let is_known = jobs.contains_key(&job.value) || is_from_source(job);
                require!(
                    job,
                    is_known,
                    "{} is reserved for the unknown job {job}",
                    equipment.name
                );
            }
        }
        Ok(())
    }

    pub(in crate::factory) fn order(&self, job: &Job) -> Checked<Order> {
        let name = &job.name;
        check_name(name, "job")?;
        require!(
            job.quantity,
            *job.quantity > 0,
            "the job {name} needs a quantity of 1 or more"
        );
        let route = match &job.routing {
            Routing::Named(route) => {
                let found = self.routes.get(&route.value).cloned();
                found.ok_or_else(|| {
                    unknown(
                        self.routes.keys(),
                        route,
                        "route",
                        format_args!("the job {name}"),
                    )
                })?
            }
            Routing::Own(steps) => self.route(steps, &format_args!("the job {name}"))?,
        };
        require!(
            name,
            !route.is_empty(),
            "the job {name} has no route and no steps"
        );
        let mut entry = 0;
        if let Some(step) = &job.entry {
            let first = route.find(step, 0);
            let second = first.and_then(|it| route.find(step, it + 1));
            require!(
                step,
                first.is_some(),
                "the job {name} enters at {step}, which is not on its route"
            );
            require!(
                step,
                second.is_none(),
                "the job {name} enters at {step}, which is on its route twice; name the step"
            );
            entry = first.unwrap_or(0);
        }
        if let Some(time) = &job.release {
            require!(
                time,
                time.is_finite(),
                "the job {name} cannot be released at {}",
                time.value
            );
        }
        if let Some(time) = &job.due {
            require!(
                time,
                time.value > f64::NEG_INFINITY,
                "the job {name} cannot be due at {}",
                time.value
            );
        }
        Ok(Order {
            name: name.value.clone(),
            route,
            entry,
            quantity: job.quantity.value,
            priority: job.priority,
            release: job
                .release
                .as_ref()
                .map_or(f64::NEG_INFINITY, |it| it.value),
            due: job.due.as_ref().map_or(f64::INFINITY, |it| it.value),
            data: job.data.clone(),
        })
    }

    fn route(&self, steps: &[Step], owner: &dyn Display) -> Checked<Route> {
        let route: Route = steps
            .iter()
            .map(|it| self.stage(it, owner))
            .collect::<Checked<_>>()?;
        for (place, step) in steps.iter().enumerate() {
            for (target, _) in &step.gaps {
                let own = Quoted(step.name());
                require!(
                    target,
                    route.find(target, place + 1).is_some(),
                    "{owner} limits the time from {own} to {target}, which is not a later step"
                );
            }
        }
        Ok(route)
    }

    pub(in crate::factory) fn stage(
        &self,
        step: &Step,
        owner: &dyn Display,
    ) -> Checked<Arc<Stage>> {
        let operation = find(&self.operation_numbers, &step.operation, "operation", owner)?;
        let what = format_args!("the step {} of {owner}", Quoted(step.name()));
        if let Some(name) = &step.name {
            check_name(name, "step")?;
        }
        let (mut is_timed, mut pin) = (self.operations[operation].is_timed, None);
        if let Some(name) = &step.pin {
            let tool = &self.tools[find(&self.tool_numbers, name, "equipment", what)?];
            let Some(link) = tool.link_to(operation) else {
                let message = format!(
                    "{what} is pinned to {name}, which does not serve {}",
                    step.operation
                );
                return Err(name.origin.error(message));
            };
            (is_timed, pin) = (tool.timing.is_some(), Some(link.pinned));
        }
        if let Some(time) = &step.time {
            time.check(format_args!("the time of {what}"))?;
        } else {
            require!(step.operation, is_timed, "{what} has no time");
        }
        for (window, side) in step.windows.iter().zip(["in", "out"]) {
            let Window { from, to } = window.value;
            require!(
                window,
                !window.is_empty(),
                "{what} has an empty move-{side} window, from {from} to {to}"
            );
        }
        let [move_in, move_out] = &step.windows;
        require!(
            move_out,
            move_in.from <= move_out.to,
            "{what} must move out by {}, before it may move in at {}",
            move_out.to,
            move_in.from
        );
        let mut gaps = HashMap::new();
        for (target, gap) in &step.gaps {
            let both = gaps.entry(&target.value).or_insert(Window::OPEN);
            both.narrow(*gap);
            let is_possible = gap.from >= 0.0 && !gap.is_empty() && !both.is_empty();
            require!(
                target,
                is_possible,
                "{what} leaves an empty window for {target}: a minimum wait must be 0 or more, and a queue limit at least as long"
            );
        }
        Ok(Arc::new(Stage {
            step: step.clone(),
            operation,
            pin,
        }))
    }
}

fn check_source(source: &Source) -> Checked {
    let (name, every) = (&source.job.name, &source.every);
    every.check(format_args!("the time between jobs of the source {name}"))?;
    let is_bounded = every.can_be(f64::MIN_POSITIVE..)
        || source.limit.is_some_and(|it| it <= MOST_AT_ONCE as u64);
    require!(
        every,
        is_bounded,
        "the source {name} leaves no time between jobs, so it needs a limit of {MOST_AT_ONCE} or less"
    );
    if let Some(time) = &source.until {
        require!(time, !time.is_nan(), "the source {name} cannot end at NaN");
    }
    if let Some(time) = &source.due_after {
        require!(
            time,
            source.job.due.is_none(),
            "the source {name} has both `due` and `due_after`"
        );
        time.check(format_args!("`due_after` of the source {name}"))?;
    }
    Ok(())
}
