//! What a request, a renege, a change of priority and a grant cost in a long line, under each
//! discipline. It compares lines of 10,000 and 100,000, or of the two lengths that it is given.
//!
//! Each request is a `with_!` that races a timeout. A renege is an interrupt of a random waiter, and
//! a grant is a release that serves the next. The figures include starting or resuming the process.

use std::error::Error;
use std::time::Instant;

use desim_runtime::prelude::*;
use desim_runtime::waits::{Request, Wanted};

/// The line grows and shrinks by this many in each round.
const STEP: usize = 1_000;
const ROUNDS: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Line {
    Fifo,
    Lifo,
    Priority,
    /// A pair of numbers.
    Key,
    Preemptive,
    /// Two units each.
    Units,
    /// A resource that is busy and one that is idle.
    All,
    Any,
}

#[derive(Clone, Default)]
struct Crowd {
    /// Those who have come, some of whom have left since.
    members: Vec<(ProcessId, Hold)>,
    user: Option<ProcessId>,
}

#[process]
fn customer<W>(env: &mut Env, crowd: Shared<Crowd>, request: Request<W>)
where
    W: Wanted + Clone + Send + 'static,
{
    with_!(turn = request.preempt(false), {
        let me = env.active_process().expect("it is running");
        env[crowd].members.push((me, turn));
        if yield_!((turn | timeout(f64::INFINITY)).interruptible()).is_ok() {
            env[crowd].user = Some(me);
            _ = yield_!(timeout(f64::INFINITY).interruptible());
        }
    });
}

struct Bench {
    env: Env,
    line: Line,
    desks: [Resource; 2],
    crowd: Shared<Crowd>,
}

impl Bench {
    fn new(line: Line) -> Self {
        let mut env = Env::new();
        let make = match line {
            Line::Fifo => Resource::new,
            Line::Lifo => Resource::lifo,
            Line::Preemptive => Resource::preemptive,
            _ => Resource::priority,
        };
        let desks = [1, 2].map(|capacity| make(&mut env, capacity));
        match line {
            Line::Units => desks[0].set_capacity(&mut env, 3),
            Line::Any => desks[1].set_capacity(&mut env, 0),
            _ => {}
        }
        let crowd = env.shared(Crowd::default());
        Self {
            env,
            line,
            desks,
            crowd,
        }
    }

    fn request(&mut self) {
        let (env, desks, crowd) = (&mut self.env, self.desks, self.crowd);
        let (one, priority) = (desks[0].request(), env.uniform(0.0..1.0));
        match self.line {
            Line::All => _ = env.process(customer(crowd, request_all(desks).priority(priority))),
            Line::Any => _ = env.process(customer(crowd, request_any(desks).priority(priority))),
            Line::Fifo | Line::Lifo => _ = env.process(customer(crowd, one)),
            Line::Key => _ = env.process(customer(crowd, one.priority((priority < 0.5, priority)))),
            Line::Units => _ = env.process(customer(crowd, one.units(2).priority(priority))),
            _ => _ = env.process(customer(crowd, one.priority(priority))),
        }
    }

    /// The place in the crowd of a random waiter. It forgets those whom it finds to have left.
    fn pick(&mut self) -> usize {
        loop {
            let size = self.env[self.crowd].members.len();
            let index = self.env.uniform(0..size);
            let hold = self.env[self.crowd].members[index].1;
            if hold.is_open(&self.env) && !hold.is_granted(&self.env) {
                return index;
            }
            _ = self.env[self.crowd].members.swap_remove(index);
        }
    }

    fn renege(&mut self) {
        let index = self.pick();
        let (process, _) = self.env[self.crowd].members.swap_remove(index);
        process.interrupt(&mut self.env);
    }

    fn reprioritise(&mut self) {
        let (index, priority) = (self.pick(), self.env.uniform(0.0..1.0));
        let hold = self.env[self.crowd].members[index].1;
        hold.set_priority(&mut self.env, priority);
    }

    fn grant(&mut self) {
        let user = self.env[self.crowd].user.take().expect("one is served");
        user.interrupt(&mut self.env);
    }

    /// The mean nanoseconds of an operation and of all that it sets off.
    fn time(&mut self, count: usize, operation: fn(&mut Self)) -> Result<f64, SimError> {
        let began = Instant::now();
        for _ in 0..count {
            operation(self);
            while self.env.step()? {}
        }
        Ok(began.elapsed().as_nanos() as f64 / count as f64)
    }

    /// The cost of a request, a renege, a change of priority and a grant.
    #[inline(never)] // Callgrind finds this and `measure` by name.
    fn round(&mut self) -> Result<[f64; 4], SimError> {
        let request = self.time(2 * STEP, Self::request)?;
        let renege = self.time(STEP, Self::renege)?;
        let change = match self.line {
            Line::Fifo | Line::Lifo => f64::NAN,
            _ => self.time(STEP, Self::reprioritise)?,
        };
        Ok([request, renege, change, self.time(STEP, Self::grant)?])
    }

    /// The least cost of each in several rounds.
    #[inline(never)]
    fn measure(line: Line, length: usize) -> Result<[f64; 4], SimError> {
        let mut bench = Self::new(line);
        bench.time(length + 1, Self::request)?;
        let mut best = [f64::NAN; 4];
        for _ in 0..ROUNDS {
            let costs = bench.round()?;
            best = std::array::from_fn(|it| best[it].min(costs[it]));
            assert_eq!(bench.desks[0].queue_len(&bench.env), length);
        }
        Ok(best)
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    use Line::{All, Any, Fifo, Key, Lifo, Preemptive, Priority, Units};

    let lengths: Result<Vec<usize>, _> = std::env::args().skip(1).map(|it| it.parse()).collect();
    let [short, long] = match lengths.as_deref() {
        Ok(&[]) => [10_000, 100_000],
        Ok(&[short, long]) => [short, long],
        _ => return Err("usage: long_lines [SHORT LONG]".into()),
    };
    println!("nanoseconds with {short} waiters, with {long}, and their ratio");
    println!(
        "{:12}{:>20}{:>20}{:>20}{:>20}",
        "", "request", "renege", "priority", "grant"
    );
    for line in [Fifo, Lifo, Priority, Key, Preemptive, Units, All, Any] {
        let (few, many) = (Bench::measure(line, short)?, Bench::measure(line, long)?);
        print!("{:12}", format!("{line:?}"));
        for (few, many) in few.into_iter().zip(many) {
            if few.is_nan() {
                print!("{:>20}", "-");
            } else {
                print!("{few:8.0}{many:6.0}{:6.2}", many / few);
            }
        }
        println!();
    }
    Ok(())
}
