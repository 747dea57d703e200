//! The command line of the differential tester.

use std::collections::BTreeMap;
use std::io::Result;
use std::process::ExitCode;

use desim_difftest::batch::{Blame, judge};
use desim_difftest::generate::body;
use desim_difftest::shrink::shrink;
use desim_difftest::toolchain::Toolchain;
use desim_difftest::tree::Side;

const USAGE: &str = "\
usage: cargo run -p desim-difftest -- COMMAND [--daring]

  run SEEDS      compare processes with their twins, and list the faults by kind; as 0..100,217
  shrink SEED    cut a failing body down, and show it with its fault
  show SEED      print a body as a process and as its twin

With --daring, bodies go beyond the macro's limits: they may be refused, but must not differ.";

const BODIES_PER_CRATE: usize = 50;

fn main() -> Result<ExitCode> {
    let mut arguments: Vec<_> = std::env::args().skip(1).collect();
    let is_daring = arguments.extract_if(.., |it| it == "--daring").count() > 0;
    let arguments: Vec<_> = arguments.iter().map(String::as_str).collect();
    let has_passed = match arguments[..] {
        ["run", seeds] if let Some(seeds) = parse_seeds(seeds) => run(&seeds, is_daring)?,
        ["shrink", seed] if let Ok(seed) = seed.parse() => explain(seed, is_daring)?,
        ["show", seed] if let Ok(seed) = seed.parse() => {
            let function = body(seed, is_daring).function;
            print!(
                "{}\n{}",
                function.print(Side::Process),
                function.print(Side::Plain)
            );
            true
        }
        _ => {
            eprintln!("{USAGE}");
            false
        }
    };
    Ok(if has_passed {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

fn parse_seeds(list: &str) -> Option<Vec<u64>> {
    let mut seeds = Vec::new();
    for item in list.split(',') {
        match item.split_once("..") {
            Some((from, to)) => seeds.extend(from.parse::<u64>().ok()?..to.parse().ok()?),
            None => seeds.push(item.parse().ok()?),
        }
    }
    Some(seeds)
}

fn run(seeds: &[u64], is_daring: bool) -> Result<bool> {
    let toolchain = Toolchain::new("run")?;
    let (mut agreed, mut runs, mut faults) = (0, 0, BTreeMap::<_, Vec<_>>::new());
    for batch in seeds.chunks(BODIES_PER_CRATE) {
        let bodies: Vec<_> = batch.iter().map(|&seed| body(seed, is_daring)).collect();
        for ((seed, body), verdict) in batch.iter().zip(&bodies).zip(judge(&toolchain, &bodies)?) {
            match verdict {
                Ok(count) => (agreed, runs) = (agreed + 1, runs + count),
                Err(fault) => {
                    eprintln!("seed {seed}: {:?}: {}", fault.blame, fault.summary);
                    let size = body.function.print(Side::Process).len();
                    faults
                        .entry((fault.blame, fault.summary))
                        .or_default()
                        .push((size, seed));
                }
            }
        }
        eprintln!("{agreed} agree, up to seed {}", batch[batch.len() - 1]);
    }
    println!(
        "{agreed} of {} bodies agree with their twins, in {runs} runs",
        seeds.len()
    );
    for ((blame, summary), found) in &mut faults {
        found.sort_unstable();
        let smallest: Vec<_> = found.iter().take(6).map(|it| it.1).collect();
        println!(
            "{:5} {blame:?}: {summary}\n      smallest seeds: {smallest:?}",
            found.len()
        );
    }
    Ok(faults.keys().all(|it| is_daring && it.0 == Blame::Refused))
}

fn explain(seed: u64, is_daring: bool) -> Result<bool> {
    let (toolchain, body) = (Toolchain::new("shrink")?, body(seed, is_daring));
    let Some(Err(fault)) = judge(&toolchain, std::slice::from_ref(&body))?.pop() else {
        println!("seed {seed} agrees with its twin");
        return Ok(true);
    };
    let (body, fault) = shrink(&toolchain, body, fault)?;
    let side = if fault.blame == Blame::Invalid {
        Side::Plain
    } else {
        Side::Process
    };
    println!("{}\n{fault}", body.function.print(side));
    Ok(false)
}
