//! Measures how build time grows with the source. Ten times the source may take at most twelve
//! times as long.

use std::io::{Error, Result};
use std::process::ExitCode;
use std::time::Instant;

use desim_difftest::toolchain::Toolchain;

const LIMIT: f64 = 12.0;
const REPEATS: usize = 5;

type Shape = fn(usize) -> String;

const SHAPES: [(&str, usize, Shape); 3] = [
    ("yields, in nested control flow", 20, nested),
    ("yields, each with a local kept to the end", 20, straight),
    ("processes, of four yields each", 10, many),
];

fn main() -> Result<ExitCode> {
    let is_optimised = std::env::args().any(|it| it == "--optimised");
    let option = if is_optimised {
        "-Copt-level=3"
    } else {
        "-Cdebuginfo=2"
    };
    let toolchain = Toolchain::new("build-time")?;
    // Whatever else the machine is doing can only add to a time.
    let seconds = |source: &str| {
        (0..REPEATS).try_fold(f64::INFINITY, |least, _| {
            let start = Instant::now();
            match toolchain.compile(source, &[option, "-Ccodegen-units=1"])? {
                Ok(_) => Ok(least.min(start.elapsed().as_secs_f64())),
                Err(complaints) => Err(Error::other(complaints[0].rendered.clone())),
            }
        })
    };
    let fixed = seconds(&model(&[String::new()]))?;
    println!("rustc {option}, best of {REPEATS}; one empty process takes {fixed:.2} s\n");
    println!("| Source | Small | Ten times as much | Ratio | Ratio, less the empty process |");
    println!("|---|---|---|---|---|");
    let mut holds = true;
    for (name, size, shape) in SHAPES {
        let (small, large) = (seconds(&shape(size))?, seconds(&shape(10 * size))?);
        let (ratio, net) = (large / small, (large - fixed) / (small - fixed));
        println!("| {size} {name} | {small:.2} s | {large:.2} s | {ratio:.1} | {net:.1} |");
        holds &= ratio <= LIMIT;
    }
    Ok(if holds {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

/// A program that runs a process for each body.
fn model(bodies: &[String]) -> String {
    let define = |(index, body)| {
        format!(
            "#[process]
            fn process_{index}(env: &mut Env, desk: Resource, mut log: Vec<f64>) -> usize {{
                {body}
                log.len()
            }}\n"
        )
    };
    let start = |index| format!("env.process(process_{index}(desk, Vec::new()));\n");
    let processes: String = bodies.iter().enumerate().map(define).collect();
    let starts: String = (0..bodies.len()).map(start).collect();
    format!(
        "use desim_runtime::prelude::*;
        {processes}
        fn main() -> Result<(), SimError> {{
            let mut env = Env::new();
            let desk = Resource::new(&mut env, 1);
            {starts}
            env.run()
        }}"
    )
}

/// Four yields. The number keeps the optimiser from merging the copies.
fn visit(number: usize) -> String {
    format!(
        "let arrived = env.now();
        with_!(turn = desk.request(), {{
            if let (Some(()), _) = yield_!(turn | timeout({number}.5)) {{
                yield_!(timeout(env.exp(2.0)));
            }}
        }});
        for step in 0..3 {{
            match yield_!(timeout(f64::from(step)).interruptible()) {{
                Ok(()) => log.push(env.now() - arrived),
                Err(interrupt) => yield_!(timeout(interrupt.remaining())),
            }}
        }}\n"
    )
}

fn nested(yields: usize) -> String {
    model(&[(0..yields / 4).map(visit).collect()])
}

/// The worst case for a state machine, since every local is in scope at every later yield.
fn straight(yields: usize) -> String {
    let step = |number| {
        format!(
            "let name_{number} = env.now().to_string();
            yield_!(timeout({number}.5));
            log.push(name_{number}.len() as f64);\n"
        )
    };
    model(&[(0..yields).map(step).collect()])
}

fn many(processes: usize) -> String {
    model(&(0..processes).map(visit).collect::<Vec<_>>())
}
