//! How a factory's cost grows with its lots and its queues, on 100 machines.
//!
//! With no arguments it times each case at 10,000 and 100,000 lots, and prints the ratios. With
//! `CASE LOTS` it runs one, as for an instruction count.

use std::error::Error;
use std::time::Instant;

use desim_runtime::factory::{Equipment, Job, Plant, Rule, Source, Status, Step};
use desim_runtime::prelude::*;

const OPERATIONS: usize = 10;
const MACHINES_EACH: usize = 10;

/// In `flow`, lots come at 90% of the capacity. In the others, all are there at the start.
const CASES: [(&str, Rule); 7] = [
    ("flow", Rule::Fifo),
    ("fifo", Rule::Fifo),
    ("priority", Rule::Priority),
    ("shortest_time", Rule::ShortestTime),
    ("earliest_deadline", Rule::EarliestDeadline),
    ("pins", Rule::Priority),
    ("reservations", Rule::Fifo),
];

fn plant(case: &str, rule: Rule, lots: u32) -> Result<Plant, InputError> {
    let mut plant = Plant::new().rule(rule).move_time(1.0);
    let mut steps = Vec::new();
    for operation in 0..OPERATIONS {
        let names = (0..MACHINES_EACH).map(|it| format!("M{operation}.{it}"));
        plant = names
            .clone()
            .map(Equipment::new)
            .fold(plant, Plant::equipment);
        plant = plant.operation(format!("op{operation}"), names);
        steps.push(Step::new(format!("op{operation}")).time(Dist::exp(10.0)?));
    }
    plant = plant.route("free", steps.clone());
    if case == "flow" {
        let source = Source::new(Job::new("lot").route("free"), Dist::exp(1.0 / 0.9)?);
        return Ok(plant.source(source.limit(lots.into())));
    }
    for machine in 0..MACHINES_EACH {
        let pin = |(operation, step): (usize, &Step)| {
            step.clone().pinned_to(format!("M{operation}.{machine}"))
        };
        plant = plant.route(
            format!("pinned{machine}"),
            steps.iter().enumerate().map(pin),
        );
    }
    let mut dice = Env::new();
    for number in 0..lots {
        // In blocks, so that a machine's own lots stand behind thousands that are not for it.
        let block = u64::from(number) * MACHINES_EACH as u64 / u64::from(lots);
        let route = if case == "pins" {
            format!("pinned{block}")
        } else {
            "free".to_owned()
        };
        let job = Job::new(format!("lot{number}")).route(route);
        plant = plant.job(
            job.priority(dice.uniform(0..100))
                .due(dice.uniform(0.0..f64::from(lots))),
        );
    }
    Ok(plant)
}

/// Keeps half of the first operation's machines reserved for the lots at the back of its queue.
fn reserving(plant: Plant, lots: u32, next: Shared<u32>) -> Plant {
    plant.window_update(move |env, lot, _| {
        if let Some(Status::OnBoard(machine)) = lot.status(env)
            && ("M0.0".."M0.5").contains(&machine.name(env))
            && env[next] < lots / 3
            && machine.reserve(env, &format!("lot{}", lots - 1 - env[next]))
        {
            env[next] += 1;
        }
    })
}

/// Gives the seconds taken to describe, build, run and drop it.
fn run(case: &str, rule: Rule, lots: u32) -> Result<f64, Box<dyn Error>> {
    let began = Instant::now();
    let mut env = Env::new();
    let mut plant = plant(case, rule, lots)?;
    if case == "reservations" {
        plant = reserving(plant, lots, env.shared(0));
    }
    let factory = plant.build(&mut env)?;
    env.run()?;
    assert_eq!(factory.counts(&env).done, u64::from(lots));
    drop((env, plant));
    Ok(began.elapsed().as_secs_f64())
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    if !arguments.is_empty() {
        let names = CASES.map(|it| it.0).join("|");
        let case = CASES.iter().find(|it| it.0 == arguments[0]);
        let (Some(&(case, rule)), [_, lots]) = (case, &arguments[..]) else {
            return Err(format!("usage: factory_scaling [{names} LOTS]").into());
        };
        println!("{:.3} s", run(case, rule, lots.parse()?)?);
        return Ok(());
    }
    println!(
        "{:18}  {:>11}  {:>12}  ratio",
        "case", "10,000 lots", "100,000 lots"
    );
    for (case, rule) in CASES {
        let [mut small, mut large] = [f64::INFINITY; 2];
        for _ in 0..3 {
            small = small.min(run(case, rule, 10_000)?);
            large = large.min(run(case, rule, 100_000)?);
        }
        println!(
            "{case:18}  {small:9.3} s  {large:10.3} s  {:5.1}",
            large / small
        );
    }
    Ok(())
}
