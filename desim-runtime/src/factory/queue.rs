//! An operation's queue.
//!
//! A job that is pinned waits in a lane for its equipment. Any other waits in one lane for each
//! order that the operation's equipment wants, which is usually one. A pull so compares two heads
//! for each operation, and joining or leaving is O(1) under FIFO and O(log n) under other rules.

use super::floor::{Factory, Lot, Machine, Place, Queue, Status};
use super::layout::{Layout, Link, Operation};
use super::log::{Action, Log};
use super::policy::Rule;
use crate::Env;
use crate::extend::{Line, Rank};
use crate::observe::Happening;

impl Queue {
    pub(super) fn new(operation: &Operation, layout: &Layout) -> Self {
        let lane = |&tool: &usize| match layout.tools[tool].rule() {
            Rule::Fifo => Line::fifo(),
            _ => Line::ranked(),
        };
        Self {
            arrivals: Line::fifo(),
            lanes: operation.lanes.iter().map(lane).collect(),
            units: 0,
        }
    }
}

impl Lot {
    fn short_slot(self) -> u32 {
        u32::try_from(self.slot).expect("there are fewer jobs than processes")
    }

    pub(super) fn enqueue(self, env: &mut Env) {
        let (factory, now) = (self.factory, env.now());
        let (layout, stage) = (factory.layout(env), self.get(env).stage());
        let (index, operation) = (stage.operation, &layout.operations[stage.operation]);
        let shared = operation.tools.len()..operation.lanes.len();
        let lanes = stage.pin.map_or(shared, |lane| lane..lane + 1);
        // A policy may change the job, so its answers are taken before the job is ranked.
        for lane in lanes {
            let machine = factory.machine_at(operation.lanes[lane]);
            let is_by_work = machine.tool(env).rule() == Rule::ShortestTime;
            let work = if is_by_work {
                machine.work_for(env, self)
            } else {
                0.0
            };
            self.get_mut(env).tickets.push((lane, 0, work));
        }
        let zone = env[factory.0].measures.queues[index];
        let visit = zone.enter(env);
        visit.disown(env);
        let floor = &mut env[factory.0];
        let (queue, lot) = (&mut floor.queues[index], &mut floor.lots[self.slot]);
        floor.joinings += 1;
        queue.units += u64::from(lot.quantity);
        let ticket = queue.arrivals.join(Rank::default(), self.short_slot());
        lot.place = Some(Place {
            ticket,
            joining: floor.joinings,
            visit,
        });
        (lot.status, lot.progress.queued_at) = (Status::Queued, Some(now));
        self.join_lanes(env, false);
        self.log(env, Log::Operation, Action::Enqueued, None);
        factory.report_queue(env, index);
    }

    /// Follows a change of its priority or its windows.
    pub(super) fn rank_again(self, env: &mut Env) {
        if self.get(env).place.is_some() {
            self.join_lanes(env, true);
        }
    }

    fn join_lanes(self, env: &mut Env, is_in_them: bool) {
        let (deadline, joining) = (self.deadline(env), self.joining(env));
        let floor = &mut env[self.factory.0];
        let lot = &mut floor.lots[self.slot];
        let operation = lot.stage().operation;
        for (lane, ticket, key) in &mut lot.tickets {
            let tool = floor.layout.operations[operation].lanes[*lane];
            match floor.layout.tools[tool].rule() {
                Rule::Priority => *key = lot.priority.into(),
                Rule::EarliestDeadline => *key = deadline,
                Rule::Fifo | Rule::ShortestTime if is_in_them => continue,
                Rule::Fifo | Rule::ShortestTime => {}
            }
            let line = &mut floor.queues[operation].lanes[*lane];
            if is_in_them {
                line.leave(*ticket);
            }
            *ticket = line.join(Rank(*key, joining as f64, 0.0), self.short_slot());
        }
    }

    /// Takes it out of its queue. If it is in none, it counts as having waited no time.
    pub(super) fn dequeue(self, env: &mut Env) {
        let floor = &mut env[self.factory.0];
        let lot = &mut floor.lots[self.slot];
        let index = lot.stage().operation;
        let Some(place) = lot.place.take() else {
            let zone = floor.measures.queues[index];
            return zone.enter(env).leave(env);
        };
        let queue = &mut floor.queues[index];
        queue.arrivals.leave(place.ticket);
        queue.units -= u64::from(lot.quantity);
        for (lane, ticket, _) in lot.tickets.drain(..) {
            queue.lanes[lane].leave(ticket);
        }
        lot.status = Status::Travelling;
        place.visit.leave(env);
        self.factory.report_queue(env, index);
    }

    pub(super) fn joining(self, env: &Env) -> u64 {
        self.get(env).place.as_ref().map_or(0, |it| it.joining)
    }
}

impl Factory {
    fn report_queue(self, env: &Env, index: usize) {
        env.report(|| {
            let floor = &env[self.0];
            let length = floor.queues[index].arrivals.len() as f64;
            Happening::counter("queue", length).about(&*floor.layout.operations[index].name)
        });
    }
}

impl Machine {
    /// Visits the queued jobs that it could load, with the link to each. With `only_heads`, it
    /// leaves out some that its rule would not put first.
    pub(super) fn visit_loadable(
        self,
        env: &Env,
        only_heads: bool,
        mut visit: impl FnMut(Lot, Link),
    ) {
        let floor = &env[self.factory.0];
        if !self.has_unreserved_port(env) {
            let names = self.get(env).reserved_for.iter();
            for &lot in names.filter_map(|it| floor.lots_by_name.get(it)) {
                let state = lot.get(env);
                let link = floor.layout.link(self.index, state.stage());
                if let Some(link) = link.filter(|_| state.place.is_some()) {
                    visit(lot, link);
                }
            }
            return;
        }
        for &link in &self.tool(env).links {
            for lane in [link.shared, link.pinned] {
                let line = &floor.queues[link.operation].lanes[lane];
                if !only_heads {
                    for &slot in line.iter() {
                        visit(self.factory.lot_at(env, slot), link);
                    }
                } else if let Some(ticket) = line.head() {
                    visit(self.factory.lot_at(env, line[ticket]), link);
                }
            }
        }
    }

    /// The job that its rule puts first, of those that it could load.
    pub(super) fn first_in_line(self, env: &Env) -> Option<Lot> {
        let mut best = None;
        self.visit_loadable(env, true, |lot, link| {
            let mut tickets = lot.get(env).tickets.iter();
            let ticket = tickets.find(|it| it.0 == link.shared || it.0 == link.pinned);
            let rank = (ticket.map(|it| it.2), lot.joining(env));
            if best.is_none_or(|(least, _)| rank < least) {
                best = Some((rank, lot));
            }
        });
        best.map(|it| it.1)
    }
}
