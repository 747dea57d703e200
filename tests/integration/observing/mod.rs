//! Observers, and the logs that are built on them. The oracle's tests check on random models that
//! an observer changes nothing, and `tools/study-check` tests a study's `--observe`.

mod faults;
mod happenings;
mod logs;
mod manual;
mod timeline;
mod transfers;

use std::io::{self, Write};
use std::sync::{Arc, Mutex};

use desim_runtime::observe::{Kind, Observer};
use desim_runtime::prelude::*;

/// Each happening but the counters, as `time kind process subject text`.
#[derive(Default)]
struct Notes(Vec<String>);

impl Observer for Notes {
    fn observe(&mut self, env: &Env, happening: &Happening) -> io::Result<()> {
        if !matches!(happening.kind, Kind::Counter(_)) {
            let words = [
                Some(format!("{} {}", env.now(), happening.kind.word())),
                happening.process.map(|it| it.name(env)),
                (happening.subject.as_ref()).map(|it| it.name(env).into_owned()),
                Some(happening.text.to_string()).filter(|it| !it.is_empty()),
            ];
            let words: Vec<_> = words.into_iter().flatten().collect();
            self.0.push(words.join(" "));
        }
        Ok(())
    }
}

/// A writer whose text can be read while a log has it.
#[derive(Clone, Default)]
struct Page(Arc<Mutex<Vec<u8>>>);

impl Page {
    fn text(&self) -> String {
        String::from_utf8(self.0.lock().unwrap().clone()).unwrap()
    }
}

impl Write for Page {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[process]
fn customer(env: &mut Env, desk: Resource, service: f64) {
    with_!(turn = desk.request(), {
        yield_!(turn);
        yield_!(timeout(service));
    });
}

/// Three customers, who have the desk from 0 to 2, 2 to 4 and 4 to 6.
fn queue(env: &mut Env) -> Resource {
    let desk = Resource::new(env, 1).named(env, "desk");
    for _ in 0..3 {
        env.process(customer(desk, 2.0));
    }
    desk
}
