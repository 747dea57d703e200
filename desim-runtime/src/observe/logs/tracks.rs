//! The tracks of a timeline.
//!
//! A group stands for a subject, or for all the processes of one function. Its lanes are reused,
//! so a million customers need only as many as are present at once, in memory and on the screen.

use std::collections::{BTreeSet, HashMap};

use super::trace_file::{Lane, TraceFile};
use crate::Env;
use crate::extend::Key;
use crate::observe::Subject;

/// Groups are looked over when at least this many have been added.
const MANY_GROUPS: usize = 20_000;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Owner {
    Function(&'static str),
    Handle(Key),
    Named(String),
}

struct Group {
    name: String,
    /// The free lanes of each title.
    free: Vec<(&'static str, BTreeSet<u32>)>,
    busy: usize,
    /// Whether it has been used since the groups were last looked over.
    is_fresh: bool,
}

#[derive(Default)]
pub(super) struct Tracks {
    pids: HashMap<Owner, u32>,
    groups: HashMap<u32, Group>,
    /// Processes and threads are numbered together, since Perfetto takes a thread that has the
    /// number of a process to be part of it.
    numbers: u32,
    /// How many groups have been added since they were last looked over, and how many lasted then.
    added: usize,
    lasting: usize,
}

impl Owner {
    pub(super) fn of(subject: &Subject<'_>) -> Self {
        match subject {
            Subject::Handle(key) => Self::Handle(*key),
            Subject::Named(name) => Self::Named(name.to_string()),
        }
    }
}

impl Tracks {
    /// The number of an owner's group, and its name.
    pub(super) fn group(&mut self, env: &Env, file: &mut TraceFile, owner: Owner) -> (u32, &str) {
        let pid = match self.pids.get(&owner) {
            Some(&pid) => pid,
            None => self.add_group(env, file, owner),
        };
        let group = self.groups.get_mut(&pid).expect("each owner has one");
        group.is_fresh = true;
        (pid, &group.name)
    }

    pub(super) fn knows(&self, owner: &Owner) -> bool {
        self.pids.contains_key(owner)
    }

    fn add_group(&mut self, env: &Env, file: &mut TraceFile, owner: Owner) -> u32 {
        self.added += 1;
        if self.added > MANY_GROUPS.max(self.lasting) {
            self.forget_idle_groups(env);
        }
        let name = match &owner {
            Owner::Function(name) => (*name).to_owned(),
            Owner::Handle(key) => Subject::Handle(*key).name(env).into_owned(),
            Owner::Named(name) => name.clone(),
        };
        self.numbers += 1;
        let pid = self.numbers;
        file.name("process", Lane { pid, tid: pid }, &name);
        let group = Group {
            name,
            free: Vec::new(),
            busy: 0,
            is_fresh: true,
        };
        self.pids.insert(owner, pid);
        self.groups.insert(pid, group);
        pid
    }

    /// A model may make a subject for every customer. A name that is forgotten and then comes up
    /// again gets a second group.
    fn forget_idle_groups(&mut self, env: &Env) {
        (self.added, self.lasting) = (0, 0);
        self.pids.retain(|owner, pid| {
            let group = self.groups.get_mut(pid).expect("each owner has one");
            let is_fresh = std::mem::take(&mut group.is_fresh);
            let lasts = group.busy > 0
                || match owner {
                    Owner::Function(_) => true,
                    Owner::Handle(key) => env.still_has(*key),
                    Owner::Named(_) => false,
                };
            self.lasting += usize::from(lasts);
            let stays = lasts || is_fresh && matches!(owner, Owner::Named(_));
            if !stays {
                self.groups.remove(pid);
            }
            stays
        });
    }

    /// The first free lane with this title in an owner's group, or a new one.
    pub(super) fn take(
        &mut self,
        env: &Env,
        file: &mut TraceFile,
        owner: Owner,
        title: &'static str,
    ) -> Lane {
        let pid = self.group(env, file, owner).0;
        let group = self.groups.get_mut(&pid).expect("it has just been found");
        group.busy += 1;
        let tid = group.free_lanes(title).pop_first().unwrap_or_else(|| {
            self.numbers += 1;
            let tid = self.numbers;
            // Perfetto writes the number after the name, where it must not pass for the model's.
            file.name("thread", Lane { pid, tid }, &format!("{title} track"));
            tid
        });
        Lane { pid, tid }
    }

    pub(super) fn give_back(&mut self, lane: Lane, title: &'static str) {
        let group = self.groups.get_mut(&lane.pid).expect("a busy group stays");
        group.busy -= 1;
        group.free_lanes(title).insert(lane.tid);
    }
}

impl Group {
    fn free_lanes(&mut self, title: &'static str) -> &mut BTreeSet<u32> {
        let known = self.free.iter().position(|it| it.0 == title);
        let index = known.unwrap_or_else(|| {
            self.free.push((title, BTreeSet::new()));
            self.free.len() - 1
        });
        &mut self.free[index].1
    }
}

#[cfg(test)]
mod tests {
    use super::super::output::Output;
    use super::*;
    use crate::Handle;

    #[test]
    fn endless_subjects_take_bounded_memory_and_those_in_use_keep_their_groups() {
        let mut env = Env::new();
        let mut file = TraceFile::new(Output::Writer(Box::new(std::io::sink())));
        let mut tracks = Tracks::default();
        let lasting = Owner::Handle(env.shared(0).key());
        let pid = tracks.group(&env, &mut file, lasting.clone()).0;
        let busy = tracks.take(&env, &mut file, Owner::Named("busy".into()), "job");
        for number in 0..5 * MANY_GROUPS {
            let passing = env.shared(0);
            tracks.group(&env, &mut file, Owner::Handle(passing.key()));
            passing.discard(&mut env);
            tracks.group(&env, &mut file, Owner::Named(number.to_string()));
            file.write().unwrap();
            assert!(tracks.groups.len() < 3 * MANY_GROUPS);
        }
        assert_eq!(tracks.group(&env, &mut file, lasting).0, pid);
        tracks.give_back(busy, "job");
    }
}
