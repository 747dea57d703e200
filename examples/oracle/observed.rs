//! Checks that being observed changes nothing in the recorded scenarios.

use std::collections::HashMap;
use std::io;

use desim_runtime::observe::{Happening, Kind, Observer};
use desim_runtime::prelude::*;

use crate::tests::recorded;
use crate::world::World;
use crate::{finish, start};

/// Reads all that it can, and checks that each process and hold goes through its states in order.
struct Auditor {
    world: Shared<World>,
    processes: HashMap<ProcessId, Kind>,
    holds: HashMap<u64, Kind>,
    told: usize,
}

impl Observer for Auditor {
    fn observe(&mut self, env: &Env, happening: &Happening) -> io::Result<()> {
        use Kind::{End, Evict, Grant, Release, Request, Resume, Spawn, Wait, Withdraw};
        self.told += 1;
        for slot in env[self.world].slots.values() {
            slot.state(env);
        }
        let kind = happening.kind;
        let before = match kind {
            Spawn | Resume | Wait | End => self.processes.insert(happening.process.unwrap(), kind),
            Request | Grant | Release | Withdraw | Evict => {
                self.holds.insert(happening.id.unwrap(), kind)
            }
            _ => return Ok(()),
        };
        // The first processes were started before it was attached.
        let is_in_order = matches!(
            (before, kind),
            (None, Spawn | Resume | Request)
                | (Some(Spawn | Wait), Resume)
                | (Some(Resume), Wait | End)
                | (Some(Request), Grant | Withdraw)
                | (Some(Grant), Release | Evict)
        );
        assert!(is_in_order, "{kind:?} came after {before:?}");
        Ok(())
    }
}

#[test]
fn an_observer_changes_no_trace_and_no_figure() {
    let mut told = 0;
    for (scenario, expected) in recorded() {
        let mut figures = Vec::new();
        for is_observed in [false, true] {
            let (mut env, world) = start(&scenario);
            let auditor = is_observed.then(|| {
                env.observe(Auditor {
                    world,
                    processes: HashMap::new(),
                    holds: HashMap::new(),
                    told: 0,
                })
            });
            let mut seen = Vec::new();
            let trace = finish(env, world, scenario.until, |env, stop| {
                env.run_until(stop)?;
                seen.push(format!("{:?}", env.figures()));
                told += auditor.map_or(0, |it| it.get(env).told);
                Ok(())
            });
            assert_eq!(trace.unwrap(), expected);
            figures.push(seen);
        }
        assert_eq!(figures[0], figures[1]);
    }
    assert!(told > 5_000, "{told}");
}
