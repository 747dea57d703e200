//! What must hold after each instant. The rule is written out from the manual, by brute force.

use desim_runtime::prelude::*;

use super::model::{Desk, Discipline, Recovery, Wish, World};
use super::sidelines::Sidelines;

pub struct Audit {
    world: Shared<World>,
    last_instant: f64,
    /// By desk: how fast its busy time, idle time, down time and overtime grow, and how far.
    rates: [[f64; 4]; 3],
    totals: [[f64; 4]; 3],
    /// The actors that have units, all of which are up.
    running: Vec<usize>,
}

#[derive(Clone, Copy, Debug)]
struct Party {
    hold: Hold,
    actor: usize,
    wish: Wish,
}

struct Seen {
    desk: Desk,
    index: usize,
    capacity: usize,
    is_down: bool,
    /// The units that are down while others are not, and the user of each.
    broken: Vec<(usize, Option<Party>)>,
    users: Vec<Party>,
    queue: Vec<Party>,
}

fn is_joint(wish: Wish) -> bool {
    wish.desks().count() > 1
}

fn place(discipline: Discipline, wish: Wish) -> (i32, f64, bool, f64) {
    let serial = wish.serial as f64;
    match discipline {
        Discipline::Fifo => (0, wish.requested, false, serial),
        Discipline::Lifo => (0, -wish.requested, false, -serial),
        _ => (wish.priority, wish.requested, !wish.may_evict, serial),
    }
}

impl Seen {
    fn of(env: &Env, world: &World, index: usize) -> Self {
        let party = |hold: Hold| {
            let mut actors = world.actors.iter();
            let actor = actors.position(|it| Some(it.process.id()) == hold.holder(env));
            let (actor, wish) = (actor.unwrap(), world.actors[actor.unwrap()].wish.unwrap());
            assert_eq!(hold.data(env), wish.has_data.then_some(&wish.serial));
            Party { hold, actor, wish }
        };
        let desk = world.desks[index];
        let is_down = desk.resource.is_down(env);
        let users: Vec<_> = desk.resource.users(env).into_iter().map(party).collect();
        let user_of = |unit| {
            let has_it = |user: &&Party| user.hold.units(env, desk.resource).any(|it| it == unit);
            (unit, users.iter().find(has_it).copied())
        };
        let broken = desk.resource.units_down(env).filter(|_| !is_down);
        Self {
            desk,
            index,
            capacity: desk.resource.capacity(env),
            is_down,
            broken: broken.map(user_of).collect(),
            users,
            queue: desk.resource.queue(env).into_iter().map(party).collect(),
        }
    }

    fn units(&self, mut keeps: impl FnMut(Wish) -> bool) -> usize {
        let wishes = self.users.iter().map(|it| it.wish);
        (wishes
            .filter(|&it| keeps(it))
            .map(|it| it.units[self.index]))
        .sum()
    }

    fn halts(&self, user: &Party) -> bool {
        let mut users = self.broken.iter().filter_map(|it| it.1);
        self.is_down || users.any(|it| it.hold == user.hold)
    }

    fn is_ahead(&self, one: Wish, other: Wish) -> bool {
        place(self.desk.discipline, one) < place(self.desk.discipline, other)
    }

    fn would_serve(&self, wish: Wish) -> bool {
        let blocks = |it: &Party| !is_joint(it.wish) && self.is_ahead(it.wish, wish);
        let evicts = self.desk.discipline == Discipline::Preemptive && wish.may_evict;
        let stays = |user: Wish| !evicts || user.priority <= wish.priority;
        let useless = (self.broken.iter()).filter(|(unit, user)| {
            *unit <= self.capacity && !user.is_some_and(|it| stays(it.wish))
        });
        let fits = self.units(stays) + useless.count() + wish.units[self.index] <= self.capacity;
        fits && !self.is_down && !self.queue.iter().any(blocks)
    }

    fn check(&self, env: &Env) {
        let (resource, in_use) = (self.desk.resource, self.units(|_| true));
        assert_eq!(resource.count(env), in_use);
        assert_eq!(resource.queue_len(env), self.queue.len());
        assert!(!self.desk.evicts || in_use <= self.capacity);
        assert!(self.queue.iter().all(|it| !it.hold.is_granted(env)));
        assert!((self.queue).is_sorted_by(|a, b| self.is_ahead(a.wish, b.wish)));
        // Only an evicted hold can come back to a full line.
        let newcomers = (self.queue.iter()).filter(|it| it.wish.recovery == Recovery::Interrupt);
        assert!(newcomers.clone().count() <= self.desk.limit);
        let mut numbers = Vec::new();
        for user in &self.users {
            assert!(user.hold.is_granted(env));
            assert!(!self.halts(user) || user.wish.recovery != Recovery::Interrupt);
            if self.desk.discipline == Discipline::Fifo && !user.wish.is_loaded {
                let mut blocking = (newcomers.clone().map(|it| it.wish))
                    .filter(|&it| !is_joint(it) && !it.is_loaded);
                assert!(!blocking.any(|it| self.is_ahead(it, user.wish)));
            }
            if self.desk.is_numbered {
                numbers.extend(user.hold.units(env, resource));
            }
        }
        numbers.sort_unstable();
        assert!(numbers.is_sorted_by(|a, b| a < b) && numbers.last() <= Some(&4));
        assert!(!self.desk.is_numbered || numbers.len() == in_use);
    }

    fn rates(&self) -> [f64; 4] {
        let (in_use, capacity) = (self.units(|_| true) as f64, self.capacity as f64);
        if self.is_down {
            return [0.0, 0.0, capacity, 0.0];
        }
        let busy = in_use - self.broken.iter().filter(|it| it.1.is_some()).count() as f64;
        let down = self
            .broken
            .iter()
            .filter(|it| it.0 <= self.capacity)
            .count() as f64;
        let idle = (capacity - down - busy).max(0.0);
        [busy, idle, down, (busy - capacity).max(0.0)]
    }
}

fn check_waiter(world: &World, seen: &[Seen; 3], waiter: Party) {
    let wish = waiter.wish;
    let has_it = |it: usize| seen[it].queue.iter().any(|it| it.hold == waiter.hold);
    assert!(wish.desks().all(has_it));
    let is_lifo = |it: usize| seen[it].desk.discipline == Discipline::Lifo;
    let discipline = match (world.has_priorities(wish), wish.desks().all(is_lifo)) {
        (true, _) => Discipline::Priority,
        (false, true) => Discipline::Lifo,
        (false, false) => Discipline::Fifo,
    };
    let mut others = seen.iter().flat_map(|it| &it.queue).map(|it| it.wish);
    let follows_its_like = others.any(|it| {
        (it.units, it.needs_all) == (wish.units, wish.needs_all)
            && place(discipline, it) < place(discipline, wish)
    });
    let would_serve = |it: usize| seen[it].would_serve(wish);
    let is_due = if wish.needs_all {
        wish.desks().all(would_serve)
    } else {
        wish.desks().any(would_serve)
    };
    assert!(follows_its_like || !is_due, "{wish:?} waits in vain");
}

impl Audit {
    pub fn new(env: &mut Env, world: Shared<World>) -> Self {
        env[world].is_audited = true;
        Self {
            world,
            last_instant: 0.0,
            rates: Default::default(),
            totals: Default::default(),
            running: Vec::new(),
        }
    }

    pub fn finish_instant(&mut self, env: &mut Env, instant: f64) {
        let span = instant - std::mem::replace(&mut self.last_instant, instant);
        for (index, actor) in env[self.world].actors.iter_mut().enumerate() {
            let restarts = actor
                .wish
                .is_some_and(|it| it.recovery == Recovery::Restart);
            match &mut actor.progress {
                Some(progress) if self.running.contains(&index) => *progress += span,
                Some(progress) if restarts && span > 0.0 => *progress = 0.0,
                _ => {}
            }
        }
        let totals = self.totals.as_flattened_mut().iter_mut();
        for (total, rate) in totals.zip(self.rates.as_flattened()) {
            *total += rate * span;
        }
        env.run_until(instant.next_up()).unwrap();

        let world = &env[self.world];
        let seen = [0, 1, 2].map(|index| Seen::of(env, world, index));
        self.rates = seen.each_ref().map(Seen::rates);
        self.running.clear();
        for desk in &seen {
            desk.check(env);
            for &waiter in &desk.queue {
                check_waiter(world, &seen, waiter);
            }
            for user in &desk.users {
                let mut used =
                    (seen.iter()).filter(|it| it.users.iter().any(|it| it.hold == user.hold));
                let wanted = if user.wish.needs_all {
                    user.wish.desks().count()
                } else {
                    1
                };
                assert_eq!(used.clone().count(), wanted);
                self.running
                    .extend(used.all(|it| !it.halts(user)).then_some(user.actor));
            }
        }
        let sidelines = world.sidelines;
        Sidelines::check(env, sidelines, span);
    }

    /// For when every actor has ended.
    pub fn close(&self, env: &Env) {
        for (desk, totals) in env[self.world].desks.iter().zip(self.totals) {
            let (resource, it) = (desk.resource, desk.resource.statistics(env));
            assert_eq!((resource.count(env), resource.queue_len(env)), (0, 0));
            let is_close = |a: f64, b: f64| (a - b).abs() < 1e-9;
            let times = [it.busy_time, it.idle_time, it.down_time, it.overtime];
            assert!(
                (0..4).all(|at| is_close(times[at], totals[at])),
                "{times:?}, {totals:?}"
            );
            // Each grant ends in one way, and those who began in service had none.
            assert!(
                it.finished + it.cut_short + it.evicted >= it.queue.wait.count(),
                "{it:?}"
            );
            if desk.is_numbered {
                let figures = env.figures();
                let name = format!("resource_{}_unit_", self.number_of(env, resource));
                let units = figures
                    .measures
                    .iter()
                    .filter(|it| it.name.starts_with(&name));
                assert!(is_close(
                    units.filter_map(|it| it.value).sum(),
                    it.busy_time
                ));
            }
        }
    }

    fn number_of(&self, env: &Env, resource: Resource) -> usize {
        let mut desks = env[self.world].desks.iter();
        1 + desks.position(|it| it.resource == resource).unwrap()
    }
}
