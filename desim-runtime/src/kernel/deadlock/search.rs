//! Which of the suspects are stuck.
//!
//! Every suspect that waits for a hold or a process is first taken to be stuck. One whose wait
//! could end even so is cleared, and its units then count as available, until no more can be. The
//! memory for this grows with the arena, so that the end of a run allocates nothing.
//!
//! A suspect stays one only while it leads to a cycle, which a fall in capacity or the like could
//! turn into a deadlock, or while a grant could give it a new link unnoticed.

use std::collections::VecDeque;

use super::dormant::Dormant;
use super::{Needs, Outlook, Stake};
use crate::kernel::env::Env;
use crate::kernel::node::{Phase, Role};
use crate::kernel::schedule::{Id, NONE};

/// A process that waits for more things than this is judged again only when no other is left to
/// judge, or it would be after each of them.
const MANY: usize = 8;

/// When more than this many may gain a hold, hearing of each grant costs less than looking at them
/// all after every run.
const CROWD: usize = 100;

#[derive(Clone, Copy, Default)]
#[expect(clippy::struct_excessive_bools, reason = "they are independent facts")]
struct Mark {
    is_suspect: bool,
    is_stuck: bool,
    is_queued: bool,
    awaits_many: bool,
    /// It cannot go on by itself.
    is_blocked: bool,
    /// It can be granted a hold and still be blocked.
    may_gain: bool,
    /// How many things a blocked process waits for, or how many blocked ones hold a facility.
    links: usize,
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
    dormant: Dormant,
}

impl Search {
    pub(super) fn is_empty(&self) -> bool {
        self.suspects.is_empty()
    }

    #[inline]
    pub(super) fn has_had_suspects(&self) -> bool {
        !self.marks.is_empty()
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
        self.dormant.make_room(self.marks.len());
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
        if self.dormant.is_overgrown() {
            while let Some(process) = self.dormant.take_any() {
                self.add(process, 0);
            }
        }
        // Nobody can be waiting for one that has neither holds nor joiners.
        self.retain(|_, id| env.nodes[id].holds != NONE || env.nodes[id].waiters != NONE);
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
                self.each_dependant(id, Self::queue);
            } else if self.is_stuck(id) && self.obstacle(env, id, |_, _| {}).is_none() {
                self.clear(env, id);
            }
        }
    }

    /// Those whom it waits for become suspects too.
    fn assume_stuck(&mut self, env: &Env, process: Id) {
        let (known, mut awaits, mut latest) = (self.dependants.len(), 0, NONE);
        let outlook = env.outlook_of(process, &mut |awaited| {
            (awaits, latest) = (awaits + 1, awaited);
            if env.nodes[awaited].role == Role::Process {
                self.dependants.push((awaited, process));
            } else {
                env.stakes(awaited, |stake| {
                    self.dependants.push((stake.facility.id, process));
                    let owner = stake.behind.map_or(NONE, |head| env.nodes[head.0.id].owner);
                    if owner != NONE {
                        self.dependants.push((owner, process));
                    }
                });
            }
            Outlook::Stuck(awaited)
        });
        if !matches!(outlook, Outlook::Stuck(_)) {
            return self.dependants.truncate(known);
        }
        for link in known..self.dependants.len() {
            self.suspect_those_at(env, self.dependants[link].0);
        }
        let mut holds = env.nodes.ring_backwards(env.nodes[process].holds);
        let is_pending =
            |id| (env.nodes[id].role, env.nodes[id].phase) == (Role::Hold, Phase::Pending);
        let mark = &mut self.marks[process as usize];
        mark.may_gain = holds.any(|id| is_pending(id) && (awaits, latest) != (1, id));
        mark.links = self.dependants.len() - known;
        (mark.is_stuck, mark.is_blocked, mark.awaits_many) = (true, true, mark.links > MANY);
        env.holdings(process, |it| self.marks[it.facility.id as usize].links += 1);
        env.possessions(process, |it| self.kept[it.facility.id as usize] += it.units);
        self.queue(process);
    }

    /// A process, or the dormant holders of a facility.
    fn suspect_those_at(&mut self, env: &Env, id: Id) {
        if env.nodes[id].role == Role::Process {
            return self.add(id, 0);
        }
        while let Some(holder) = self.dormant.take(id) {
            self.add(holder, 0);
        }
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

    fn each_dependant(&mut self, id: Id, mut visit: impl FnMut(&mut Self, Id)) {
        let mut next = self.dependants.partition_point(|it| it.0 < id);
        while let Some(&(_, dependant)) = self.dependants.get(next).filter(|it| it.0 == id) {
            visit(self, dependant);
            next += 1;
        }
    }

    fn clear(&mut self, env: &Env, process: Id) {
        self.marks[process as usize].is_stuck = false;
        self.each_dependant(process, Self::queue);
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
        self.cut_loose_ends(env);
        self.dependants.clear();
        if self
            .suspects
            .iter()
            .filter(|&&id| self.marks[id as usize].may_gain)
            .count()
            > CROWD
        {
            env.register_grants();
        }
        let hears_of_grants = env.registers_grants();
        self.retain(|search, id| {
            let mark = std::mem::take(&mut search.marks[id as usize]);
            let stays = mark.links > 0 || mark.may_gain && !hears_of_grants;
            if mark.is_blocked {
                env.holdings(id, |stake| {
                    let facility = stake.facility.id;
                    search.kept[facility as usize] = 0;
                    search.marks[facility as usize].links = 0;
                    if !stays {
                        search.dormant.add(facility, id);
                    }
                });
            }
            stays
        });
    }

    fn retain(&mut self, mut stays: impl FnMut(&mut Self, Id) -> bool) {
        let mut suspects = std::mem::take(&mut self.suspects);
        suspects.retain(|&id| {
            let stays = stays(self, id);
            self.marks[id as usize].is_suspect = stays;
            stays
        });
        self.suspects = suspects;
    }

    /// Takes away the links to whatever has none of its own, until only those that lead to a cycle
    /// are left.
    fn cut_loose_ends(&mut self, env: &Env) {
        let targets = self
            .dependants
            .chunk_by(|a, b| a.0 == b.0)
            .map(|it| it[0].0);
        (self.soon).extend(targets.filter(|&id| self.marks[id as usize].links == 0));
        while let Some(loose) = self.soon.pop() {
            self.each_dependant(loose, |search, process| {
                if search.cut_link(process) {
                    env.holdings(process, |it| _ = search.cut_link(it.facility.id));
                }
            });
        }
    }

    /// Says whether that was its last.
    fn cut_link(&mut self, id: Id) -> bool {
        let links = &mut self.marks[id as usize].links;
        *links -= 1;
        self.soon.extend((*links == 0).then_some(id));
        *links == 0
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
