//! Actors who use three random resources in random ways, and a process that meddles with both.
//!
//! Times are small whole numbers, so that ties are common.

use desim_runtime::prelude::*;
use desim_runtime::waits::{Request, Wanted};

use super::sidelines::Sidelines;

pub const CLOSING: f64 = 40.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Discipline {
    Fifo,
    Lifo,
    Priority,
    Preemptive,
}

impl Discipline {
    pub fn has_priorities(self) -> bool {
        matches!(self, Self::Priority | Self::Preemptive)
    }
}

#[derive(Clone, Copy)]
pub struct Desk {
    pub resource: Resource,
    pub discipline: Discipline,
    /// The most that a request may ask for.
    most: usize,
    pub evicts: bool,
    pub is_numbered: bool,
    pub limit: usize,
    is_taken_down: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Recovery {
    Interrupt,
    Resume,
    Restart,
}

/// A request, as its maker knows it.
#[derive(Clone, Copy, Debug)]
#[expect(clippy::struct_excessive_bools, reason = "they are independent terms")]
pub struct Wish {
    /// By desk.
    pub units: [usize; 3],
    pub needs_all: bool,
    pub priority: i32,
    pub may_evict: bool,
    pub recovery: Recovery,
    pub requested: f64,
    pub serial: u64,
    pub is_loaded: bool,
    pub has_data: bool,
}

impl Wish {
    pub fn desks(self) -> impl Iterator<Item = usize> {
        (0..3).filter(move |&it| self.units[it] > 0)
    }
}

#[derive(Clone)]
pub struct Actor {
    pub process: ProcessHandle,
    pub wish: Option<Wish>,
    hold: Option<Hold>,
    /// How long the audit has seen its present work run.
    pub progress: Option<f64>,
}

#[derive(Clone)]
pub struct World {
    pub desks: [Desk; 3],
    pub actors: Vec<Actor>,
    pub sidelines: Shared<Sidelines>,
    pub requests: u64,
    pub is_audited: bool,
    closing: f64,
}

pub fn ticks(env: &mut Env, most: u32) -> f64 {
    env.uniform(0..=most).into()
}

fn desk(env: &mut Env) -> Desk {
    use Discipline::{Fifo, Lifo, Preemptive, Priority};
    let discipline = env.choose(&[Fifo, Lifo, Priority, Preemptive, Preemptive]);
    let mut most = env.uniform(1..=3);
    let resource = match discipline {
        Fifo => Resource::new(env, most),
        Lifo => Resource::lifo(env, most),
        Priority => Resource::priority(env, most),
        Preemptive => Resource::preemptive(env, most),
    };
    let [
        evicts,
        is_numbered,
        has_limit,
        has_shifts,
        is_cleaned,
        wears,
    ] = [0.3, 0.5, 0.3, 0.3, 0.3, 0.5].map(|it| env.chance(it));
    let limit = if has_limit {
        env.uniform(0..3)
    } else {
        usize::MAX
    };
    if has_limit {
        resource.with_queue_limit(env, limit);
    }
    if has_shifts {
        most = 3;
        let table = [(0.0, env.uniform(1..3)), (3.0, 3), (7.0, env.uniform(0..2))];
        resource.set_capacity(env, 0);
        resource.with_shifts(env, Shifts::new(table).unwrap().repeating(10.0).unwrap());
    }
    if is_cleaned {
        let times = DownTimes::listed([(2.0, 3.0), (9.0, 12.0)]).unwrap();
        resource.with_down_times(env, times.repeating(13.0).unwrap());
    }
    if wears {
        let times = DownTimes::random(Empirical::new([2.0, 5.0, 9.0]), Empirical::new([0.0, 2.0]));
        let times = if env.chance(0.5) {
            times.by_busy_time()
        } else {
            times
        };
        // The audit can follow units that break one by one only by their numbers.
        let is_by_unit = is_numbered && env.chance(0.8);
        resource.with_down_times(
            env,
            if is_by_unit {
                times
            } else {
                times.all_at_once()
            },
        );
    }
    if evicts {
        resource.evicting(env);
    }
    if is_numbered {
        resource.numbered(env);
    }
    Desk {
        resource,
        discipline,
        most,
        evicts,
        is_numbered,
        limit,
        is_taken_down: false,
    }
}

impl World {
    pub fn build(env: &mut Env, actors: usize, closing: f64) -> Shared<Self> {
        let world = Self {
            desks: std::array::from_fn(|_| desk(env)),
            actors: Vec::new(),
            sidelines: Sidelines::build(env),
            requests: 0,
            is_audited: false,
            closing,
        };
        let world = env.shared(world);
        for me in 0..actors {
            let process = env.process(actor(world, me));
            env[world].actors.push(Actor {
                process,
                wish: None,
                hold: None,
                progress: None,
            });
        }
        env.process(meddler(world));
        world
    }

    pub fn has_priorities(&self, wish: Wish) -> bool {
        (wish.desks()).any(|it| self.desks[it].discipline.has_priorities())
    }
}

#[process]
fn meddler(env: &mut Env, world: Shared<World>) {
    while env.now() < env[world].closing {
        yield_!(timeout(ticks(env, 3)));
        let (index, actors) = (env.uniform(0..3), env[world].actors.len());
        let (desk, who) = (env[world].desks[index], env.uniform(0..actors));
        let actor = env[world].actors[who].clone();
        match env.uniform(0..8) {
            _ if desk.is_taken_down => {
                desk.resource.bring_up(env);
                env[world].desks[index].is_taken_down = false;
            }
            0 => {
                desk.resource.take_down(env);
                env[world].desks[index].is_taken_down = true;
            }
            1 => desk.resource.set_capacity(env, env.uniform(0..=4)),
            2 | 3 if actor.process.is_alive(env) => actor.process.interrupt(env),
            4 => Sidelines::meddle(env, env[world].sidelines),
            _ => {
                if let Some((hold, wish)) = actor.hold.zip(actor.wish)
                    && hold.is_open(env)
                    && env[world].has_priorities(wish)
                {
                    let priority = env.uniform(0..3);
                    hold.set_priority(env, priority);
                    env[world].actors[who].wish = Some(Wish { priority, ..wish });
                }
            }
        }
    }
}

fn wish(env: &mut Env, world: Shared<World>) -> Wish {
    use Recovery::{Interrupt, Restart, Resume};
    // At first most are plain, so that resources take on more while they are in use.
    let fancy = if env.now() < 8.0 { 0.1 } else { 0.4 };
    let (first, mut units) = (env.uniform(0..3), [0; 3]);
    for (index, desk) in env[world].desks.into_iter().enumerate() {
        if index == first || env.chance(fancy) {
            units[index] = if env.chance(fancy) {
                env.uniform(1..=desk.most)
            } else {
                1
            };
        }
    }
    env[world].requests += 1;
    let recovers = env.chance(fancy * 1.5);
    Wish {
        units,
        needs_all: env.chance(0.5),
        priority: env.uniform(0..3),
        may_evict: env.chance(0.8),
        recovery: if recovers {
            env.choose(&[Resume, Resume, Restart])
        } else {
            Interrupt
        },
        requested: env.now(),
        serial: env[world].requests,
        is_loaded: env.chance(0.1),
        has_data: env.chance(fancy) || units.iter().filter(|&&it| it > 0).count() > 1,
    }
}

#[process]
fn actor(env: &mut Env, world: Shared<World>, me: usize) {
    while env.now() < env[world].closing {
        _ = try_!({
            yield_!(until(env.now().ceil() + ticks(env, 2)));
            let wish = wish(env, world);
            let mut parts = env[world].desks.map(|it| (it.resource, 0));
            for (part, units) in parts.iter_mut().zip(wish.units) {
                part.1 = units;
            }
            parts.rotate_left(env.uniform(0..3));
            let mut parts = parts.into_iter().filter(|it: &(Resource, usize)| it.1 > 0);
            if wish.has_data {
                let request = if wish.needs_all {
                    request_all(parts)
                } else {
                    request_any(parts)
                };
                yield_from_!(errand(world, me, wish, request.with_data(wish.serial)));
            } else if let Some((resource, units)) = parts.next() {
                yield_from_!(errand(world, me, wish, resource.request().units(units)));
            }
        });
        let actor = &mut env[world].actors[me];
        (actor.wish, actor.hold, actor.progress) = (None, None, None);
    }
}

/// Puts a wish's terms on its request, and notes the wish.
fn on_terms<W, D>(
    env: &mut Env,
    world: Shared<World>,
    me: usize,
    mut wish: Wish,
    mut request: Request<W, D>,
) -> Request<W, D> {
    if env[world].has_priorities(wish) {
        request = request.priority(wish.priority);
    } else {
        wish.priority = 0;
    }
    request = match wish.recovery {
        Recovery::Interrupt => request,
        Recovery::Resume => request.resuming(),
        Recovery::Restart => request.restarting(),
    };
    let fits = |desk: usize| {
        let resource = env[world].desks[desk].resource;
        let taken = resource.count(env)
            + resource.units_down(env).count() * usize::from(env[world].desks[desk].is_numbered);
        taken + wish.units[desk] <= resource.capacity(env)
    };
    if wish.is_loaded && wish.desks().all(fits) {
        request = request.in_service();
    } else if wish.is_loaded
        && wish
            .desks()
            .all(|it| env[world].desks[it].limit == usize::MAX)
    {
        let waited = ticks(env, 5);
        wish.requested -= waited;
        request = request.waited(waited);
    }
    env[world].actors[me].wish = Some(wish);
    request.preempt(wish.may_evict)
}

#[process]
fn errand<W, D>(env: &mut Env, world: Shared<World>, me: usize, wish: Wish, request: Request<W, D>)
where
    W: Wanted + Clone + Send + 'static,
    D: Clone + Send + 'static,
{
    let request = on_terms(env, world, me, wish, request);
    let (patience, time) = (ticks(env, 8), ticks(env, 4));
    if env.chance(0.3) && wish.recovery == Recovery::Interrupt {
        if let Ok((Some(hold), _)) = yield_!((request | timeout(patience)).fallible()) {
            env[world].actors[me].hold = Some(hold);
            _ = yield_!(timeout(time).interruptible());
            hold.release(env);
        }
    } else if env.chance(0.3) && wish.recovery != Recovery::Interrupt {
        env[world].actors[me].progress = Some(0.0);
        let work = request.work(time) | timeout(patience + time);
        if let Ok((Some(()), _)) = yield_!(work.fallible()) {
            check_progress(env, world, me, time);
        }
    } else {
        with_!(turn = request, {
            env[world].actors[me].hold = Some(turn);
            if turn.has_balked(env) || yield_!(turn | timeout(patience)).0.is_none() {
                return;
            }
            if env.chance(0.4) {
                yield_from_!(Sidelines::visit(env[world].sidelines));
                yield_!(until(env.now().ceil()));
            }
            if wish.recovery == Recovery::Interrupt {
                return yield_!(timeout(time));
            }
            env[world].actors[me].progress = Some(0.0);
            if yield_!(turn.work(time) | timeout(12.0)).0.is_some() {
                check_progress(env, world, me, time);
            }
        });
    }
}

/// Work is done when its units have been held and up for just that long.
fn check_progress(env: &Env, world: Shared<World>, me: usize, work: f64) {
    let Actor { wish, progress, .. } = env[world].actors[me];
    if env[world].is_audited {
        // The audit does not see a restart that takes no time.
        let may_be_more = wish.unwrap().recovery == Recovery::Restart;
        let excess = progress.unwrap() - work;
        assert!(excess > -1e-9 && (excess < 1e-9 || may_be_more), "{excess}");
    }
}
