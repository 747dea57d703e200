//! The list of a model's resources, stores and other facilities, and the names of their measures.
//!
//! Each keeps its own statistics, where they are cheapest to reach. Those of one name are reported
//! together, and one that is reclaimed leaves its statistics with that name. So a model that makes
//! one for each customer has few measures and flat memory.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::layouts::Layout;
use super::sheet::Sheet;
use super::usage::Usage;
use crate::kernel::env::Env;
use crate::kernel::facility::Facility;
use crate::kernel::handle::{Handle, Key};
use crate::kernel::shared::Shared;
use crate::machine::Site;

/// How many of one family, or unnamed ones of one kind, can have measures of their own.
const INDIVIDUALS: usize = 100;

/// With this many pools, a name that a run brings up later goes under `other`.
const POOLS: usize = 1_000;

/// A facility with built-in statistics.
pub(crate) trait Measured: Facility {
    const LAYOUT: Layout = Usage::write;

    fn read(&self, now: f64) -> Usage;

    fn restart(&mut self, now: f64);

    /// Where it keeps its place in the census.
    fn place(&mut self) -> &mut usize;
}

#[derive(Clone, Copy)]
struct Member {
    key: Key,
    noun: &'static str,
    /// Its number among those of its noun that were made during set-up, if it is one of them.
    number: Option<usize>,
    read: fn(&Env, Key) -> Usage,
    restart: fn(&mut Env, Key),
    layout: Layout,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Title {
    Named(Arc<str>),
    Numbered(usize),
    MadeAt(Site),
    Other,
}

#[derive(Clone)]
struct Pool {
    /// The serial of its oldest member, which orders the figures.
    first: u64,
    usage: Usage,
    layout: Layout,
}

#[derive(Clone, Default)]
struct Pools(BTreeMap<(&'static str, Title), Pool>);

#[derive(Clone, Default)]
struct Census {
    members: Vec<Option<Member>>,
    free: Vec<usize>,
    set_up: BTreeMap<&'static str, usize>,
    reclaimed: Pools,
}

impl Pools {
    fn add(&mut self, member: &Member, title: Title, usage: Usage) {
        let mut key = (member.noun, title);
        if self.0.len() >= POOLS && member.number.is_none() && !self.0.contains_key(&key) {
            key.1 = Title::Other;
        }
        let first = member.key.serial();
        if let Some(pool) = self.0.get_mut(&key) {
            pool.first = pool.first.min(first);
            pool.usage.prolong(usage.time);
            pool.usage.pool(&usage);
        } else {
            let layout = member.layout;
            self.0.insert(
                key,
                Pool {
                    first,
                    usage,
                    layout,
                },
            );
        }
    }
}

impl Member {
    /// The title of its pool, and its index if it may have measures of its own as well.
    fn title(&self, env: &Env) -> (Title, Option<u64>) {
        let (name, index, site) = env.naming(self.key);
        match (name.filter(|it| !it.trim().is_empty()), self.number) {
            (Some(name), number) => (Title::Named(name), number.and(index)),
            (None, Some(number @ ..=INDIVIDUALS)) => (Title::Numbered(number), None),
            (None, _) => (Title::MadeAt(site), None),
        }
    }
}

impl Title {
    fn spell(&self, noun: &str) -> String {
        match self {
            Self::Named(name) => name.to_string(),
            Self::Numbered(number) => format!("{noun}_{number}"),
            Self::MadeAt(site) => {
                let file = Path::new(site.file()).file_stem().unwrap_or_default();
                format!("{noun}_at_{}_{}", file.display(), site.line())
            }
            Self::Other => format!("other_{noun}"),
        }
    }
}

impl Env {
    /// Moves a facility into the `Env`, and includes it in the figures.
    #[track_caller]
    pub(crate) fn measured<F: Measured>(
        &mut self,
        state: F,
        clone: Option<fn(&F) -> F>,
    ) -> Shared<F> {
        let (facility, is_setting_up) = (self.facility(state, clone), self.is_setting_up());
        let census = self.singleton_mut::<Census>();
        let number = is_setting_up.then(|| {
            let count = census.set_up.entry(F::NOUN).or_default();
            *count += 1;
            *count
        });
        let place = census.free.pop().unwrap_or_else(|| {
            census.members.push(None);
            census.free.reserve(census.members.len());
            census.members.len() - 1
        });
        census.members[place] = Some(Member {
            key: facility.key(),
            noun: F::NOUN,
            number,
            layout: F::LAYOUT,
            read: |env, key| env.state_of::<F>(key).read(env.now()),
            restart: |env, key| {
                let now = env.now();
                env.state_of_mut::<F>(key).restart(now);
            },
        });
        *self.state_of_mut::<F>(facility.key()).place() = place;
        facility
    }

    /// Keeps the statistics of a facility that is being reclaimed.
    pub(crate) fn file_away<F: Measured>(&mut self, facility: Shared<F>) {
        let place = *self.state_of_mut::<F>(facility.key()).place();
        if let Some(member) = self.singleton_mut::<Census>().members[place].take() {
            let (title, usage) = (member.title(self).0, (member.read)(self, member.key));
            let census = self.singleton_mut::<Census>();
            census.free.push(place);
            census.reclaimed.add(&member, title, usage);
        }
    }

    pub(super) fn restart_facilities(&mut self) {
        let now = self.now();
        for place in 0..self.singleton_mut::<Census>().members.len() {
            if let Some(member) = self.singleton_mut::<Census>().members[place] {
                (member.restart)(self, member.key);
            }
        }
        for pool in self.singleton_mut::<Census>().reclaimed.0.values_mut() {
            pool.usage.restart(now);
        }
    }

    pub(super) fn write_facilities(&self, sheet: &mut Sheet) {
        let Some(census) = self.singleton::<Census>() else {
            return;
        };
        let mut members: Vec<_> = census.members.iter().flatten().collect();
        members.sort_unstable_by_key(|it| it.key.serial());
        let mut pools = census.reclaimed.clone();
        let mut families = BTreeMap::<_, Vec<_>>::new();
        for member in members {
            let (title, index) = member.title(self);
            if let Some(index) = index {
                let family = families.entry((member.noun, title.clone())).or_default();
                family.push((index, member));
            }
            pools.add(member, title, (member.read)(self, member.key));
        }
        let mut pools: Vec<_> = pools.0.into_iter().collect();
        pools.sort_unstable_by_key(|it| it.1.first);
        for (
            key,
            Pool {
                mut usage, layout, ..
            },
        ) in pools
        {
            let (noun, name) = (key.0, key.1.spell(key.0));
            usage.prolong(self.now());
            sheet.turn_to(&name, noun, false);
            layout(usage, sheet);
            let family = families.get(&key).filter(|it| it.len() <= INDIVIDUALS);
            for (index, member) in family.into_iter().flatten() {
                sheet.turn_to(&format!("{name}_{index}"), noun, true);
                layout((member.read)(self, member.key), sheet);
            }
        }
    }
}
