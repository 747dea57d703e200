//! A core and a cache at 2 GHz, and a memory at 500 MHz. Tracers measure the latency at each level.
//!
//! ```text
//! core ── link ── cache ── bus ── memory
//!      2 GHz               500 MHz
//! ```
//!
//! The core reads 64 words twice, one at a time. A line has 4 words, so 16 of the reads miss.

use std::collections::{HashSet, VecDeque};

use desim_runtime::prelude::*;
use desim_runtime::ticking::{
    Buffer, Component, Connection, Frequency, Message, MessageId, Pipeline, Port, Task, Tick,
    Tracer, picoseconds,
};

const FAST: Frequency = Frequency::ghz(2);
const SLOW: Frequency = Frequency::mhz(500);
const WORDS: u64 = 64;
const WORDS_PER_LINE: u64 = 4;
const MEMORY_CYCLES: u64 = 10;

/// A request and its response both carry the address.
type Address = u64;

#[derive(Clone)]
struct Core {
    port: Port<Address>,
    cache: Port<Address>,
    reads: u64,
    waiting_for: Option<Task>,
}

impl Tick for Core {
    fn tick(&mut self, env: &mut Env, _: Component<Self>) -> bool {
        let address = self.reads % WORDS;
        if let Some(read) = self
            .waiting_for
            .take_if(|_| self.port.retrieve(env).is_some())
        {
            read.end(env);
            self.reads += 1;
        } else if self.waiting_for.is_none()
            && self.reads < 2 * WORDS
            && let Ok(request) = self.port.try_send(env, self.cache, address)
        {
            self.waiting_for = Some(Task::req_out(request).start(env, address));
        } else {
            return false;
        }
        true
    }
}

/// It looks a tag up in two cycles, and stalls while it fetches a line.
#[derive(Clone)]
struct Cache {
    top: Port<Address>,
    bottom: Port<Address>,
    memory: Port<Address>,
    lines: HashSet<u64>,
    lookups: Pipeline<(MessageId, Address)>,
    looked_up: Buffer<(MessageId, Address)>,
    fetch: Option<Task>,
}

impl Tick for Cache {
    fn tick(&mut self, env: &mut Env, _: Component<Self>) -> bool {
        self.finish(env) | self.lookups.tick(env) | self.accept(env)
    }
}

impl Cache {
    fn finish(&mut self, env: &mut Env) -> bool {
        let Some(&(request, address)) = self.looked_up.peek(env) else {
            return false;
        };
        let (read, line) = (Task::req_in(request), address / WORDS_PER_LINE);
        if !self.top.can_send(env) {
            return false;
        } else if let Some(fetch) = self.fetch.take_if(|_| self.bottom.retrieve(env).is_some()) {
            fetch.end(env);
            read.milestone(env, "memory");
            self.lines.insert(line);
        } else if self.lines.contains(&line) {
            read.step(env, "hit");
        } else if self.fetch.is_none()
            && let Ok(fetch) = self.bottom.try_send(env, self.memory, address)
        {
            read.step(env, "miss");
            self.fetch = Some(Task::req_out(fetch).child_of(read).start(env, address));
            return true;
        } else {
            return false;
        }
        read.end(env);
        self.looked_up.pop(env);
        self.top.try_reply(env, request, address).is_ok()
    }

    fn accept(&mut self, env: &mut Env) -> bool {
        if self.lookups.can_accept(env)
            && let Some(Message { id, body, .. }) = self.top.retrieve(env)
        {
            Task::req_in(id).start(env, body);
            self.lookups.accept(env, (id, body));
            return true;
        }
        false
    }
}

/// It sleeps through its latency.
#[derive(Clone)]
struct Memory {
    port: Port<Address>,
    /// When each read will be done.
    reading: VecDeque<(u64, MessageId, Address)>,
}

impl Tick for Memory {
    fn tick(&mut self, env: &mut Env, me: Component<Self>) -> bool {
        let (now, mut has_progressed) = (picoseconds(env), false);
        if let Some(&(done, request, address)) = self.reading.front()
            && done <= now
            && self.port.try_reply(env, request, address).is_ok()
        {
            Task::req_in(request).end(env);
            self.reading.pop_front();
            has_progressed = true;
        }
        if let Some(Message { id, body, .. }) = self.port.retrieve(env) {
            Task::req_in(id).start(env, body);
            let done = SLOW.n_cycles_later(MEMORY_CYCLES, now);
            self.reading.push_back((done, id, body));
            me.tick_at(env, done);
            has_progressed = true;
        }
        has_progressed
    }
}

fn build(env: &mut Env) {
    let names = ["core.port", "cache.top", "cache.bottom", "memory.port"];
    let [port, top, bottom, memory] = names.map(|name| Port::new(env, 2).named(env, name));
    let link = Connection::new(env, FAST).named(env, "link");
    link.plug(env, port).plug(env, top);
    let bus = Connection::new(env, SLOW).named(env, "bus");
    bus.plug(env, bottom).plug(env, memory);

    let core = Core {
        port,
        cache: top,
        reads: 0,
        waiting_for: None,
    };
    let core = Component::new(env, FAST, core).named(env, "core");
    core.with_port(env, port).tick_later(env);

    let looked_up = Buffer::new(env, 1).named(env, "cache.looked_up");
    let cache = Cache {
        top,
        bottom,
        memory,
        lines: HashSet::new(),
        lookups: Pipeline::new(env, 1, 2, looked_up),
        looked_up,
        fetch: None,
    };
    let cache = Component::new(env, FAST, cache).named(env, "cache");
    cache.with_port(env, top).with_port(env, bottom);

    let (port, reading) = (memory, VecDeque::new());
    let memory = Component::new(env, SLOW, Memory { port, reading }).named(env, "memory");
    memory.with_port(env, port);
}

fn main() -> Result<(), SimError> {
    let mut env = Env::new();
    build(&mut env);
    let tracers = [
        ("core", "req_out", "the core's reads"),
        ("cache", "req_in", "in the cache"),
        ("cache", "req_out", "the cache's fetches"),
        ("memory", "req_in", "in the memory"),
    ]
    .map(|(location, kind, title)| {
        let tracer = Tracer::new(move |task| task.location == location && task.kind == kind);
        (title, env.observe(tracer))
    });
    env.run()?;

    println!("The run took {} ns.", env.now() / 1000.0);
    for (title, tracer) in tracers {
        let tracer = tracer.get(&env);
        let (count, busy) = (tracer.count(), 100.0 * tracer.busy_time(&env) / env.now());
        let mean = tracer.mean_time().unwrap_or(f64::NAN) / 1000.0;
        println!("{title:20} {count:4} took {mean:7.4} ns on average, busy {busy:2.0}%");
        for (step, count) in tracer.steps() {
            println!("  {step:18} {count:4}");
        }
    }
    Ok(())
}
