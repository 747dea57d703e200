//! Which of the suspects are stuck.
//!
//! Every suspect that waits for a hold or a process is first taken to be stuck. One whose wait
//! could end even so is cleared, and its units then count as available, until no more can be. The
//! memory for this grows with the arena, so that the end of a run allocates nothing.

use std::collections::VecDeque;

use super::{Needs, Outlook, Stake};
use crate::kernel::env::Env;
use crate::kernel::node::Role;
use crate::kernel::schedule::{Id, NONE};

/// A process that waits for more things than this is judged again only when no other is left to
/// judge, or it would be after each of them.
const MANY: usize = 8;

#[derive(Clone, Copy, Default)]
#[expect(clippy::struct_excessive_bools, reason = "they are independent facts")]
struct Mark {
    is_suspect: bool,
    is_stuck: bool,
    is_queued: bool,
    joins: bool,
    awaits_many: bool,
}

#[derive(Clone, Default)]
pub(super) struct Search {
    suspects: Vec<Id>,
    /// By id.
    marks: Vec<Mark>,
    /// By a facility's id: how many of its units are with stuck processes.
    kept: Vec<usize>,
    /// A process or a facility, and a suspect that depends on it. Sorted.
    dependants: Vec<(Id, Id)>,
    /// Processes to judge again.
    soon: Vec<Id>,
    /// Facilities whose waiters are to be judged again, then processes that await many things.
    later: VecDeque<Id>,
}

impl Search {
    pub(super) fn is_empty(&self) -> bool {
        self.suspects.is_empty()
    }

    #[inline]
    pub(super) fn add(&mut self, process: Id, nodes: usize) {
        if self.marks.len() < nodes {
            self.make_room(nodes);
        }
        if !std::mem::replace(&mut self.marks[process as usize].is_suspect, true) {
            self.suspects.push(process);
        }
    }

    #[cold]
    fn make_room(&mut self, nodes: usize) {
        self.marks
            .resize(nodes.max(self.marks.len()), Mark::default());
        self.kept.resize(self.marks.len(), 0);
        self.suspects
            .reserve(nodes.saturating_sub(self.suspects.len()));
        self.dependants
            .reserve(nodes.saturating_sub(self.dependants.len()));
        self.soon.reserve(nodes);
        self.later.reserve(nodes);
    }

    pub(super) fn stuck(&self) -> impl Iterator<Item = Id> {
        self.suspects
            .iter()
            .copied()
            .filter(|&id| self.is_stuck(id))
    }

    fn is_stuck(&self, process: Id) -> bool {
        self.marks
            .get(process as usize)
            .is_some_and(|it| it.is_stuck)
    }

    pub(super) fn run(&mut self, env: &Env) {
        self.make_room(env.nodes.capacity());
        let mut next = 0;
        while let Some(&process) = self.suspects.get(next) {
            self.assume_stuck(env, process);
            next += 1;
        }
        self.dependants.sort_unstable();
        for (target, _) in &env.interrupts {
            if env.is_live(*target) && self.is_stuck(target.id) {
                self.clear(env, target.id);
            }
        }
        while let Some(id) = self.soon.pop().or_else(|| self.later.pop_front()) {
            self.marks[id as usize].is_queued = false;
            if env.nodes[id].role != Role::Process {
                self.queue_dependants(id);
            } else if self.is_stuck(id) && self.obstacle(env, id, |_, _| {}).is_none() {
                self.clear(env, id);
            }
        }
    }

    /// Those whom it waits for become suspects too.
    fn assume_stuck(&mut self, env: &Env, process: Id) {
        let (known, mut joins) = (self.dependants.len(), false);
        let outlook = env.outlook_of(process, &mut |awaited| {
            if env.nodes[awaited].role == Role::Process {
                joins = true;
                self.depend(process, awaited);
            } else {
                env.stakes(awaited, |stake| {
                    self.dependants.push((stake.facility.id, process));
                    let owner = stake.behind.map_or(NONE, |head| env.nodes[head.0.id].owner);
                    if owner != NONE {
                        self.depend(process, owner);
                    }
                });
            }
            Outlook::Stuck(awaited)
        });
        let mark = &mut self.marks[process as usize];
        (mark.joins, mark.awaits_many) = (joins, self.dependants.len() - known > MANY);
        if let Outlook::Stuck(_) = outlook {
            mark.is_stuck = true;
            env.possessions(process, |it| self.kept[it.facility.id as usize] += it.units);
            self.queue(process);
        }
    }

    fn depend(&mut self, process: Id, other: Id) {
        self.add(other, 0);
        self.dependants.push((other, process));
    }

    fn queue(&mut self, process: Id) {
        let mark = &mut self.marks[process as usize];
        if mark.is_stuck && !std::mem::replace(&mut mark.is_queued, true) {
            if mark.awaits_many {
                self.later.push_back(process);
            } else {
                self.soon.push(process);
            }
        }
    }

    fn queue_dependants(&mut self, id: Id) {
        let mut next = self.dependants.partition_point(|it| it.0 < id);
        while let Some(&(_, dependant)) = self.dependants.get(next).filter(|it| it.0 == id) {
            self.queue(dependant);
            next += 1;
        }
    }

    fn clear(&mut self, env: &Env, process: Id) {
        self.marks[process as usize].is_stuck = false;
        self.queue_dependants(process);
        env.possessions(process, |stake| {
            let facility = stake.facility.id;
            self.kept[facility as usize] -= stake.units;
            if !std::mem::replace(&mut self.marks[facility as usize].is_queued, true) {
                self.later.push_front(facility);
            }
        });
    }

    /// A stuck process, or a facility with too many units kept, that holds a process up. `each` is
    /// told of all such, and of whether each is a process that stands ahead of it in a line.
    pub(super) fn obstacle(
        &self,
        env: &Env,
        process: Id,
        mut each: impl FnMut(Id, bool),
    ) -> Option<Id> {
        let outlook = env.outlook_of(process, &mut |awaited| match env.nodes[awaited].role {
            Role::Process if self.is_stuck(awaited) => {
                each(awaited, false);
                Outlook::Stuck(awaited)
            }
            Role::Process => Outlook::Open,
            _ => judge_stakes(env, awaited, |stake| {
                let outlook = self.judge_stake(env, stake);
                if let Outlook::Stuck(id) = outlook {
                    each(id, id != stake.facility.id);
                }
                outlook
            }),
        });
        match outlook {
            Outlook::Stuck(id) => Some(id),
            Outlook::Open | Outlook::Never => None,
        }
    }

    fn judge_stake(&self, env: &Env, stake: Stake) -> Outlook {
        if self.is_short(stake) {
            return Outlook::Stuck(stake.facility.id);
        }
        let Some(head) = stake.behind else {
            return Outlook::Open;
        };
        let owner = env.nodes[head.0.id].owner;
        let blocks = owner != NONE
            && self.is_stuck(owner)
            && judge_stakes(env, head.0.id, |it| {
                if self.is_short(it) {
                    Outlook::Stuck(owner)
                } else {
                    Outlook::Open
                }
            }) != Outlook::Open;
        if blocks {
            Outlook::Stuck(owner)
        } else {
            Outlook::Open
        }
    }

    /// A request for more than the capacity waits for that to rise, and not for any holder.
    fn is_short(&self, stake: Stake) -> bool {
        let spare = stake.capacity.checked_sub(stake.units);
        spare.is_some_and(|spare| self.kept[stake.facility.id as usize] > spare)
    }

    /// Forgets the search, and the suspects that will be noted again before they can matter.
    pub(super) fn reset(&mut self, env: &Env) {
        self.dependants.clear();
        self.suspects.retain(|&id| {
            let mark = std::mem::take(&mut self.marks[id as usize]);
            if mark.is_stuck {
                env.possessions(id, |it| self.kept[it.facility.id as usize] = 0);
            }
            let holds = env
                .nodes
                .ring_backwards(env.nodes[id].holds)
                .take(2)
                .count();
            let stays = mark.is_stuck || holds + usize::from(mark.joins) >= 2;
            self.marks[id as usize].is_suspect = stays;
            stays
        });
    }
}

fn judge_stakes(env: &Env, hold: Id, mut judge: impl FnMut(Stake) -> Outlook) -> Outlook {
    let (mut all, mut any) = (Outlook::Open, Outlook::Never);
    let needs = env.stakes(hold, |stake| {
        let outlook = judge(stake);
        (all, any) = (Needs::All.join(all, outlook), Needs::Any.join(any, outlook));
    });
    if needs == Needs::Any && any != Outlook::Never {
        any
    } else {
        all
    }
}
