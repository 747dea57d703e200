//! Jumps out of `try_!`, and interrupts that pass through `yield_from_!`.

use desim_runtime::prelude::*;

fn run<P: Process>(process: P, interrupts: &[f64]) -> (P::Output, f64) {
    let mut env = Env::new();
    let handle = env.process(process);
    for &time in interrupts {
        env.run_until(time).unwrap();
        handle.interrupt(&mut env);
    }
    (env.run_until(handle).unwrap(), env.now())
}

#[test]
fn jumps_mean_what_they_mean_outside() {
    #[process]
    fn worker(env: &mut Env, last: Option<u32>) -> Option<Vec<&'static str>> {
        let mut log = Vec::new();
        for round in 0.. {
            let outcome = try_!({
                yield_!(timeout(1.0));
                match round {
                    0 => continue,
                    1 | 2 => {}
                    _ if last? == 0 => return Some(log),
                    _ => break,
                }
            });
            log.push(if outcome.is_ok() { "done" } else { "caught" });
        }
        log.push("left");
        Some(log)
    }
    assert_eq!(run(worker(None), &[]), (None, 4.0));
    assert_eq!(run(worker(Some(0)), &[]), (Some(vec!["done", "done"]), 4.0));
    assert_eq!(
        run(worker(Some(1)), &[1.5]),
        (Some(vec!["caught", "done", "left"]), 3.5)
    );
}

#[test]
fn the_innermost_catcher_wins() {
    #[process]
    fn worker(env: &mut Env) -> Option<(bool, bool)> {
        let outcome = try_!({
            let at_wait = yield_!(timeout(1.0).interruptible()).is_err();
            let inner = try_!({ yield_!(timeout(1.0)) }).is_err();
            yield_!(timeout(1.0));
            (at_wait, inner)
        });
        outcome.ok()
    }
    assert_eq!(run(worker(), &[0.5]), (Some((true, false)), 2.5));
    assert_eq!(run(worker(), &[1.5]), (Some((false, true)), 2.5));
    assert_eq!(run(worker(), &[2.5]), (None, 2.5));
}

#[test]
fn an_interrupt_leaves_a_child_and_only_its_holds() {
    #[process]
    fn child(env: &mut Env, tools: Resource) {
        with_!(tool = tools.request(), {
            yield_!(tool);
            yield_!(timeout(10.0));
        });
    }
    #[process]
    fn parent(env: &mut Env) -> (f64, usize) {
        let tools = Resource::new(env, 2);
        with_!(tool = tools.request(), {
            yield_!(tool);
            let interrupt = try_!({ yield_from_!(child(tools)) }).unwrap_err();
            (interrupt.remaining(), tools.count(env))
        })
    }
    assert_eq!(run(parent(), &[4.0]), ((6.0, 1), 4.0));
}
