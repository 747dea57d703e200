//! A short day at a bank, as `docs/observing.md` shows it: a log on the screen and, if a folder is
//! given, a CSV log and a timeline in it.

use std::path::PathBuf;
use std::time::Duration;

use desim_runtime::prelude::*;

#[process]
fn customer(env: &mut Env, teller: Resource, arrival: f64, patience: f64) {
    yield_!(timeout(arrival));
    with_!(turn = teller.request(), {
        if let (Some(()), _) = yield_!(turn | timeout(patience)) {
            yield_!(timeout(5.0));
        } else {
            env.report(|| Happening::instant("complaint").field("waited", patience));
        }
    });
}

fn main() -> Result<(), SimError> {
    let mut env = Env::new();
    env.observe(EventLog::to(std::io::stdout()));
    if let Some(folder) = std::env::args_os().nth(1).map(PathBuf::from) {
        let minute = Duration::from_mins(1);
        env.observe(CsvLog::to_file(folder.join("events.csv")));
        env.observe(Timeline::to_file(folder.join("timeline.json")).unit(minute));
    }
    let teller = Resource::new(&mut env, 1).named(&mut env, "teller");
    env.process(customer(teller, 1.0, 2.0));
    env.process(customer(teller, 2.0, 2.0));
    env.run()
}
