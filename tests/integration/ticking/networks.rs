//! Random networks of components and processes, on mixed clocks and with small buffers.

use desim_runtime::extend::Kernel;
use std::collections::VecDeque;
use std::hash::{DefaultHasher, Hash, Hasher};

use proptest::collection::vec;
use proptest::prelude::*;

use super::*;

/// Their edges often coincide, and often do not.
const MEGAHERTZ: [u64; 6] = [1000, 1000, 2000, 500, 3000, 400];

#[derive(Clone, Copy, Debug)]
pub enum Style {
    /// A component that counts down after each message.
    Counting,
    /// A component that sleeps through its pause.
    Dozing,
    /// A component that takes messages only two at a time.
    Pairing,
    /// A process that relays at once.
    Relaying,
    /// A process that races its sends against its clock, and pauses until an edge.
    Impatient,
    /// A process that acts among the late entries of an edge.
    Late,
    /// A process whose helper takes messages during its pause, and then has to give them back.
    Hoarding,
}

#[derive(Clone, Debug)]
pub struct NodePlan {
    style: Style,
    clock: usize,
    /// The connection and the capacity of each port.
    ports: [(usize, usize); 2],
    /// How many messages it starts with.
    messages: u32,
    pause: u64,
}

#[derive(Clone, Debug)]
pub struct Plan {
    connections: Vec<usize>,
    nodes: Vec<NodePlan>,
}

pub fn plans() -> impl Strategy<Value = Plan> {
    use Style::{Counting, Dozing, Hoarding, Impatient, Late, Pairing, Relaying};
    let styles = [
        Counting, Counting, Dozing, Pairing, Relaying, Relaying, Impatient, Late, Hoarding,
    ];
    let (clock, port) = (0..MEGAHERTZ.len(), || (0..12_usize, 1..=3_usize));
    let style = proptest::sample::select(styles.to_vec());
    let node = (style, clock.clone(), [port(), port()], 0..4_u32, 0..4_u64);
    let node = node.prop_map(|(style, clock, ports, messages, pause)| NodePlan {
        style,
        clock,
        ports,
        messages,
        pause,
    });
    (vec(clock, 1..=4), vec(node, 2..=7))
        .prop_map(|(connections, nodes)| Plan { connections, nodes })
}

/// All that one node has done, and when.
#[derive(Clone, Default)]
pub struct Trace {
    pub count: usize,
    digest: DefaultHasher,
}

impl Trace {
    pub fn digest(&self) -> (usize, u64) {
        (self.count, self.digest.finish())
    }
}

/// A message's body is the number of hops that it has left.
#[derive(Clone)]
struct Node {
    plan: NodePlan,
    ports: [Port<u32>; 2],
    /// Each of its ports with each other port on that connection.
    routes: Vec<(Port<u32>, Port<u32>)>,
    trace: Shared<Trace>,
    unsent: VecDeque<u32>,
    /// A countdown, or the time at which a doze ends.
    busy: u64,
}

impl Node {
    fn clock(&self) -> Frequency {
        Frequency::mhz(MEGAHERTZ[self.plan.clock])
    }

    fn record(&self, env: &mut Env, what: impl Hash) {
        let now = picoseconds(env);
        let trace = &mut env[self.trace];
        (now, what).hash(&mut trace.digest);
        trace.count += 1;
    }

    /// The next message to send. Its route depends on the whole trace, so differences spread.
    fn next(&self, env: &Env) -> Option<(Port<u32>, Port<u32>, u32)> {
        let choice = usize::from(env[self.trace].digest().1.to_le_bytes()[0]);
        let (from, to) = self.routes[choice.checked_rem(self.routes.len())?];
        Some((from, to, *self.unsent.front()?))
    }

    fn try_send(&mut self, env: &mut Env) -> bool {
        let sent = self
            .next(env)
            .map(|(from, to, hops)| from.try_send(env, to, hops));
        let Some(Ok(id)) = sent else {
            return false;
        };
        self.unsent.pop_front();
        self.record(env, id);
        true
    }

    fn take(&mut self, env: &mut Env, message: Option<&Message<u32>>) -> bool {
        let Some(&Message { id, body, .. }) = message else {
            return false;
        };
        let task = Task::new(env, "hop").start(env, body);
        task.end(env);
        self.record(env, (id, body));
        self.unsent.extend(body.checked_sub(1));
        true
    }

    fn try_take(&mut self, env: &mut Env, at_least: usize) -> bool {
        let mut has_taken = false;
        for port in self.ports {
            if self.unsent.len() < 6 && port.incoming_len(env) >= at_least {
                for _ in 0..at_least {
                    let message = port.retrieve(env);
                    has_taken |= self.take(env, message.as_ref());
                }
            }
        }
        has_taken
    }
}

impl Tick for Node {
    fn tick(&mut self, env: &mut Env, me: Component<Self>) -> bool {
        let (has_sent, now) = (self.try_send(env), picoseconds(env));
        let style = self.plan.style;
        let has_worked = match style {
            Style::Pairing => self.try_take(env, self.plan.ports[0].1.min(2)),
            Style::Dozing if now < self.busy => false,
            Style::Dozing if self.try_take(env, 1) => {
                self.busy = now + 700 * self.plan.pause;
                me.tick_at(env, self.busy);
                true
            }
            Style::Counting if self.busy > 0 => {
                self.busy -= 1;
                true
            }
            Style::Counting if self.try_take(env, 1) => {
                self.busy = self.plan.pause;
                true
            }
            _ => false,
        };
        has_sent | has_worked
    }
}

#[process]
fn hoard(env: &mut Env, left: Port<u32>, right: Port<u32>) {
    yield_!(left.receive() & left.receive() & right.receive() & timeout(f64::INFINITY));
}

#[process]
fn run_node(env: &mut Env, mut node: Node) {
    let (clock, [left, right]) = (node.clock(), node.ports);
    let late = Notifier::new(env);
    loop {
        while let Some((from, to, hops)) = node.next(env) {
            let sent = if let Style::Impatient = node.plan.style {
                yield_!(from.send(to, hops) | clock.cycles(2)).0
            } else {
                Some(yield_!(from.send(to, hops)))
            };
            node.unsent.pop_front();
            node.record(env, sent);
        }
        let (first, second) = yield_!(left.receive() | right.receive());
        node.take(env, first.as_ref());
        node.take(env, second.as_ref());
        if let Style::Hoarding = node.plan.style {
            let helper = env.process(hoard(left, right));
            yield_!(timeout(500.0 * node.plan.pause as f64));
            helper.terminate(env);
            continue;
        }
        node.try_take(env, 1);
        if !matches!(node.plan.style, Style::Relaying) {
            yield_!(clock.cycles(node.plan.pause));
        }
        if let Style::Late = node.plan.style {
            env.schedule_call(env.now(), Class::Normal, move |env| late.notify(env, ()));
            yield_!(late.wait());
        }
    }
}

/// Builds a network whose messages each take `hops` hops.
pub fn build(env: &mut Env, plan: &Plan, hops: u32) -> Vec<Shared<Trace>> {
    allow_stranded(env, true);
    let clocks = plan
        .connections
        .iter()
        .map(|&it| Frequency::mhz(MEGAHERTZ[it]));
    let connections: Vec<_> = clocks.map(|clock| Connection::new(env, clock)).collect();
    let mut plug = |(choice, capacity): (usize, usize)| {
        let (port, connection) = (Port::new(env, capacity), choice % connections.len());
        connections[connection].plug(env, port);
        (port, connection)
    };
    let plugged: Vec<_> = plan
        .nodes
        .iter()
        .map(|it| it.ports.map(&mut plug))
        .collect();
    let start = |(plan, own): (&NodePlan, &[(Port<u32>, usize); 2])| {
        let pairs = own
            .iter()
            .flat_map(|from| plugged.iter().flatten().map(move |to| (from, to)));
        let joined = pairs.filter(|(from, to)| from.0 != to.0 && from.1 == to.1);
        let node = Node {
            plan: plan.clone(),
            ports: own.map(|it| it.0),
            routes: joined.map(|(from, to)| (from.0, to.0)).collect(),
            trace: env.shared(Trace::default()),
            unsent: (0..plan.messages).map(|_| hops).collect(),
            busy: 0,
        };
        let (trace, [left, right]) = (node.trace, node.ports);
        if matches!(plan.style, Style::Counting | Style::Dozing | Style::Pairing) {
            let component = Component::new(env, node.clock(), node).with_port(env, left);
            component.with_port(env, right).tick_later(env);
        } else {
            env.process(run_node(node));
        }
        trace
    };
    plan.nodes.iter().zip(&plugged).map(start).collect()
}
