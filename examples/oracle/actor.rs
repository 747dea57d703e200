//! The processes that work through a scenario's scripts.

use std::ops::BitOr;

use desim_runtime::extend::{Armed, Wait};
use desim_runtime::prelude::*;
use desim_runtime::waits::Any;

use crate::arms::{Leaf, Outermost, Two, Values, condition, leaf};
use crate::scenario::{Arm, Op};
use crate::world::{Item, Slot, World, new_event};

const MAX_PROCESSES: usize = 16;

/// How an op ends if it has no usual outcome. Interrupts take the library's own way out.
#[derive(Clone)]
enum Exit {
    Skipped,
    Lost,
    Failed(u32),
    Return(u32),
}

impl From<Failure> for Exit {
    fn from(failure: Failure) -> Self {
        Self::Failed(*failure.cause().expect("events fail with a number"))
    }
}

type Outcome = Result<String, Exit>;

/// Starts a script, and returns the new process's label.
pub fn spawn(env: &mut Env, world: Shared<World>, script: &str) -> String {
    let ops = env[world].scripts[script].clone();
    let process = env.process(actor(world, ops)).keep(env);
    let world = &mut env[world];
    let label = format!("{script}#{}", world.labels.len());
    world.labels.push((process.id(), label.clone()));
    world
        .slots
        .insert(script.into(), Slot::Script(Some(process)));
    label
}

#[process]
fn actor(env: &mut Env, world: Shared<World>, ops: Vec<Op>) -> u32 {
    World::say(env, world, "start", "ok");
    let value = match yield_from_!(block(world, ops, true)) {
        Err(Exit::Return(value)) => value,
        _ => 0,
    };
    World::say(env, world, "end", &format!("ok {value}"));
    value
}

#[process]
fn block(env: &mut Env, world: Shared<World>, ops: Vec<Op>, catch: bool) -> Result<(), Exit> {
    for op in ops {
        let verb = op.verb.clone();
        let step = perform(world, op).boxed(env);
        let outcome = if catch {
            let caught = try_!({ yield_from_!(step) });
            caught.unwrap_or_else(|interrupt| Ok(explain(env, world, &interrupt)))
        } else {
            yield_from_!(step)
        };
        let text = match outcome {
            Ok(text) => text,
            Err(Exit::Skipped) => "skipped".into(),
            Err(Exit::Lost) => "lost".into(),
            Err(Exit::Failed(value)) => format!("failed {value}"),
            Err(Exit::Return(value)) => return Err(Exit::Return(value)),
        };
        World::say(env, world, &verb, &text);
    }
    Ok(())
}

fn explain(env: &Env, world: Shared<World>, interrupt: &Interrupt) -> String {
    if let Some(cause) = interrupt.cause::<u32>() {
        return format!("interrupted {cause}");
    }
    let eviction: &Preempted = interrupt.cause().expect("there is no other cause");
    let (by, on) = (env[world].label(eviction.by), eviction.resource.name(env));
    format!("interrupted by={by} since={} on={on}", eviction.since)
}

/// Whether an arm names a script that has no process yet, or the active process.
fn is_unusable(env: &Env, world: Shared<World>, arm: &Arm) -> bool {
    match arm {
        Arm::Delay(_) => false,
        Arm::Slot(name) => matches!(env[world].slots[name], Slot::Script(process)
            if process.is_none_or(|it| Some(it.id()) == env.active_process())),
        Arm::Condition(op) => op.arms.iter().any(|arm| is_unusable(env, world, arm)),
    }
}

#[process]
fn perform(env: &mut Env, world: Shared<World>, op: Op) -> Outcome {
    let target = Arm::Slot(op.on.clone());
    let needs_target = op.verb == "wait" || op.verb == "interrupt";
    if (op.arms.iter().chain(op.versus.as_deref()))
        .chain(needs_target.then_some(&target))
        .any(|arm| is_unusable(env, world, arm))
    {
        return Err(Exit::Skipped);
    }
    let slot = env[world].slots.get(&op.on).copied();
    let rival = op.versus.as_deref().map(|arm| leaf(arm, &env[world]));
    match (op.verb.as_str(), slot) {
        ("timeout", _) => yield_!(timeout(op.delay)),
        ("wait", _) => {
            let values = yield_!(leaf(&target, &env[world]).fallible())?.flatten();
            return Ok(format!("ok {}", values[0].expect("it has happened")));
        }
        ("any" | "all", _) => return yield_from_!(await_condition(world, op.clone())),
        (
            "hold",
            Some(Slot::Resource {
                resource,
                is_ranked,
            }),
        ) => {
            let mut request = resource.request();
            if is_ranked {
                request = request.priority(op.priority).preempt(op.preempt);
            }
            with_!(turn = request, {
                yield_from_!(race(turn, rival))?;
                World::say(env, world, "hold", "granted");
                yield_from_!(block(world, op.body.clone(), op.catch))?;
            });
        }
        ("put", Some(Slot::Store(store))) => {
            let (key, serial) = (op.key.expect("a put has a key"), env[world].items_made);
            env[world].items_made += 1;
            let item = Item { key, serial };
            yield_from_!(race(store.put(item), rival))?;
            return Ok(format!("ok {item}"));
        }
        ("get", Some(Slot::Store(store))) => {
            let item = match op.key {
                Some(key) => yield_from_!(race(store.get_if(move |it| it.key == key), rival))?,
                None => yield_from_!(race(store.get(), rival))?,
            };
            return Ok(format!("ok {item}"));
        }
        ("add", Some(Slot::Container(tank))) => yield_from_!(race(tank.put(op.amount), rival))?,
        ("take", Some(Slot::Container(tank))) => yield_from_!(race(tank.get(op.amount), rival))?,
        ("repeat", _) => {
            for _ in 0..op.times {
                yield_from_!(block(world, op.body.clone(), op.catch))?;
            }
        }
        _ => return perform_at_once(env, world, &op, slot),
    }
    Ok("ok".into())
}

/// The ops that never wait.
fn perform_at_once(env: &mut Env, world: Shared<World>, op: &Op, slot: Option<Slot>) -> Outcome {
    match (op.verb.as_str(), slot) {
        ("timer", _) => {
            let timer = env.timer(op.delay).keep(env);
            env[world].slots.insert(op.on.clone(), Slot::Timer(timer));
        }
        ("succeed", Some(Slot::Event(it))) if !it.is_triggered(env) => it.succeed(env, op.value),
        ("fail", Some(Slot::Event(it))) if !it.is_triggered(env) => it.fail(env, op.value),
        ("renew", Some(Slot::Event(it))) if it.is_triggered(env) => {
            let event = new_event(env);
            env[world].slots.insert(op.on.clone(), event);
        }
        ("spawn", _) if env[world].labels.len() < MAX_PROCESSES => {
            return Ok(format!("ok {}", spawn(env, world, &op.on)));
        }
        ("interrupt", Some(Slot::Script(Some(process)))) if process.is_alive(env) => {
            process.interrupt_with(env, op.cause);
        }
        ("succeed" | "fail" | "renew" | "spawn" | "interrupt", _) => return Err(Exit::Skipped),
        ("log", Some(slot)) => return Ok(format!("{} {}", op.on, slot.state(env))),
        ("return", _) => return Err(Exit::Return(op.value)),
        (verb, _) => panic!("cannot {verb} on {:?}", op.on),
    }
    Ok("ok".into())
}

#[process]
fn await_condition(env: &mut Env, world: Shared<World>, op: Op) -> Outcome {
    let mut leaves = Vec::new();
    let wait: Outermost = condition(&op, &env[world], &mut leaves);
    let values = yield_!(wait.fallible())?.flatten();
    let mut listed = Vec::new();
    for (index, (value, leaf)) in values.into_iter().zip(leaves).enumerate() {
        if let Some(value) = value.or_else(|| late_failure(env, &leaf)) {
            listed.push(format!("{index}={value}"));
        }
    }
    Ok(format!("ok [{}]", listed.join(",")))
}

/// An arm that failed too late to be counted has no value of its type. SimPy lists its failure.
fn late_failure(env: &mut Env, leaf: &Leaf) -> Option<u32> {
    match *leaf {
        Either::Right(Either::Left(event)) if event.is_processed(env) => {
            event.outcome(env)?.err()?.cause().copied()
        }
        _ => None,
    }
}

/// Waits for a request, get or put, alone or against a rival.
#[process]
fn race<W, T>(env: &mut Env, request: W, rival: Option<Leaf>) -> Result<T, Exit>
where
    W: Wait<Armed: Armed<Output = T, Partial = Option<T>>> + Clone + Send + 'static,
    W: BitOr<Leaf, Output = Two<Any, W, Leaf>>,
    T: Clone + Send + 'static,
{
    match rival {
        None => Ok(yield_!(request)),
        Some(rival) => yield_!((request | rival).fallible())?.0.ok_or(Exit::Lost),
    }
}
