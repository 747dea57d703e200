//! A scenario, as it is read from JSON.

use serde::Deserialize;

#[derive(Deserialize)]
pub struct Scenario {
    pub objects: Vec<Object>,
    pub scripts: Vec<Script>,
    pub until: Option<f64>,
}

#[derive(Deserialize)]
pub struct Object {
    pub name: String,
    #[serde(flatten)]
    pub kind: Kind,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Kind {
    Event,
    Timer { delay: f64 },
    Resource { capacity: usize },
    PriorityResource { capacity: usize },
    PreemptiveResource { capacity: usize },
    Store { capacity: Option<usize> },
    PriorityStore { capacity: Option<usize> },
    FilterStore { capacity: Option<usize> },
    Container { capacity: Option<u32>, level: u32 },
}

#[derive(Deserialize)]
pub struct Script {
    pub name: String,
    pub start: bool,
    pub ops: Vec<Op>,
}

/// The fields that an op does not have take their defaults.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Op {
    #[serde(rename = "op")]
    pub verb: String,
    pub on: String,
    pub delay: f64,
    pub value: u32,
    pub cause: u32,
    pub arms: Vec<Arm>,
    pub priority: i32,
    pub preempt: bool,
    pub versus: Option<Box<Arm>>,
    pub catch: bool,
    pub body: Vec<Op>,
    pub key: Option<u32>,
    pub amount: u32,
    pub times: u32,
}

#[derive(Clone, Deserialize)]
#[serde(untagged)]
pub enum Arm {
    Delay(f64),
    Slot(String),
    Condition(Op),
}
