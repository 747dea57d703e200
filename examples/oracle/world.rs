//! What the processes of a scenario share: the named objects, and the trace.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::sync::Arc;

use desim_runtime::prelude::*;

use crate::scenario::{Kind, Op, Scenario};

#[derive(Clone, Copy)]
pub struct Item {
    pub key: u32,
    pub serial: u32,
}

impl Display for Item {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.key, self.serial)
    }
}

/// What a name stands for.
#[derive(Clone, Copy)]
pub enum Slot {
    Event(Event<u32>),
    Timer(Timer),
    Script(Option<ProcessHandle<u32>>),
    Resource { resource: Resource, is_ranked: bool },
    Store(Store<Item>),
    Container(Container<u32>),
}

#[derive(Clone, Default)]
pub struct World {
    pub slots: BTreeMap<String, Slot>,
    pub scripts: Arc<BTreeMap<String, Vec<Op>>>,
    /// The names of the objects, in the order of a report.
    objects: Vec<String>,
    /// Every process so far, with its label.
    pub labels: Vec<(ProcessId, String)>,
    pub items_made: u32,
    pub trace: String,
}

impl World {
    pub fn build(env: &mut Env, scenario: &Scenario) -> Shared<Self> {
        let mut world = Self::default();
        for object in &scenario.objects {
            world.objects.push(object.name.clone());
            let slot = Slot::build(env, object.kind, &object.name);
            world.slots.insert(object.name.clone(), slot);
        }
        let mut scripts = BTreeMap::new();
        for script in &scenario.scripts {
            world.slots.insert(script.name.clone(), Slot::Script(None));
            scripts.insert(script.name.clone(), script.ops.clone());
        }
        world.scripts = Arc::new(scripts);
        env.shared(world)
    }

    pub fn label(&self, process: Option<ProcessId>) -> &str {
        let found = self.labels.iter().find(|(id, _)| Some(*id) == process);
        found.map_or("main", |(_, label)| label)
    }

    /// Adds a line to the trace, on behalf of the active process.
    pub fn say(env: &mut Env, world: Shared<Self>, verb: &str, outcome: &str) {
        let who = env[world].label(env.active_process());
        let line = format!("{} {who} {verb} {outcome}\n", env.now());
        env[world].trace.push_str(&line);
    }

    pub fn report(env: &mut Env, world: Shared<Self>) {
        Self::say(env, world, "run", "ok");
        for name in env[world].objects.clone() {
            let state = env[world].slots[&name].state(env);
            Self::say(env, world, "log", &format!("{name} {state}"));
        }
    }
}

/// An event whose failure the scenario may ignore, and that outlives the process that makes it.
pub fn new_event(env: &mut Env) -> Slot {
    Slot::Event(env.event().defuse(env).keep(env))
}

impl Slot {
    fn build(env: &mut Env, kind: Kind, name: &str) -> Self {
        let resource = |resource: Resource, env: &mut Env| Self::Resource {
            resource: resource.named(env, name),
            is_ranked: !matches!(kind, Kind::Resource { .. }),
        };
        let store = |store: Store<Item>, env: &mut Env, capacity: Option<usize>| {
            Self::Store(capacity.map_or(store, |capacity| store.with_capacity(env, capacity)))
        };
        match kind {
            Kind::Event => new_event(env),
            Kind::Timer { delay } => Self::Timer(env.timer(delay)),
            Kind::Resource { capacity } => resource(Resource::new(env, capacity), env),
            Kind::PriorityResource { capacity } => resource(Resource::priority(env, capacity), env),
            Kind::PreemptiveResource { capacity } => {
                resource(Resource::preemptive(env, capacity), env)
            }
            Kind::Store { capacity } => store(Store::new(env), env, capacity),
            Kind::PriorityStore { capacity } => {
                let by_key = Store::<Item>::priority_by(env, |a, b| a.key.cmp(&b.key));
                store(by_key, env, capacity)
            }
            Kind::FilterStore { capacity } => store(Store::filter(env), env, capacity),
            Kind::Container { capacity, level } => Self::Container(match capacity {
                Some(capacity) => Container::new(env, capacity, level),
                None => Container::unbounded(env, level),
            }),
        }
    }

    pub fn state(self, env: &Env) -> String {
        match self {
            Self::Event(event) if event.is_processed(env) => "processed".into(),
            Self::Event(event) if event.is_triggered(env) => "triggered".into(),
            Self::Timer(timer) if timer.is_processed(env) => "processed".into(),
            Self::Event(_) | Self::Timer(_) => "pending".into(),
            Self::Script(None) => "absent".into(),
            Self::Script(Some(process)) if process.is_alive(env) => "alive".into(),
            Self::Script(Some(_)) => "dead".into(),
            Self::Resource { resource, .. } => {
                let (count, queue) = (resource.count(env), resource.queue_len(env));
                format!("count={count} queue={queue}")
            }
            Self::Store(store) => {
                let items: Vec<_> = store.items(env).map(Item::to_string).collect();
                let (puts, gets) = (store.put_queue_len(env), store.get_queue_len(env));
                format!("items=[{}] puts={puts} gets={gets}", items.join(","))
            }
            Self::Container(tank) => {
                let (puts, gets) = (tank.put_queue_len(env), tank.get_queue_len(env));
                format!("level={} puts={puts} gets={gets}", tank.level(env))
            }
        }
    }
}
