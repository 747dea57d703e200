//! What things are called.

use desim_runtime::prelude::*;

use crate::journal::answer;

#[test]
fn a_process_is_called_by_its_function_and_a_serial() {
    let mut env = Env::new();
    let processes = [(); 2].map(|()| env.process(answer(1.0, 0)));
    assert_eq!(processes.map(|it| it.name(&env)), ["answer#0", "answer#1"]);
}

#[test]
fn anything_else_is_called_by_the_line_that_made_it() {
    let mut env = Env::new();
    let made = |noun, line| format!("the {noun} made at {}:{line}", file!());
    let (event, line) = (env.event::<()>(), line!());
    assert_eq!(event.name(&env), made("event", line));
    let (timer, line) = (env.timer(1.0), line!());
    assert_eq!(timer.name(&env), made("timer", line));
    let (state, line) = (env.shared(0), line!());
    assert_eq!(state.name(&env), made("shared state", line));
    let (resource, line) = (Resource::new(&mut env, 1), line!());
    assert_eq!(resource.name(&env), made("resource", line));
}

#[test]
fn a_name_and_an_index_go_alone_or_together() {
    let mut env = Env::new();
    let ward = Resource::new(&mut env, 1).named(&mut env, "ward");
    assert_eq!(ward.name(&env), "ward");
    assert_eq!(ward.indexed(&mut env, 2).name(&env), "ward[2]");
    let process = env.process(answer(1.0, 0)).indexed(&mut env, 7);
    assert_eq!(process.name(&env), "answer[7]");
}

#[test]
fn a_name_does_not_pass_to_the_next_user_of_its_memory() {
    let mut env = Env::new();
    let first = env.process(answer(1.0, 0)).named(&mut env, "first");
    env.run().unwrap();
    first.discard(&mut env);
    let second = env.process(answer(1.0, 0));
    assert_eq!(second.name(&env), "answer#1");
    assert_eq!(first.name(&env), "a former answer");
}

#[test]
fn thousands_of_names_stay_apart() {
    let mut env = Env::new();
    let mut kept = Vec::new();
    for n in 0..10_000 {
        let state = env.shared(n).named(&mut env, &format!("no. {n}"));
        match n % 100 {
            0 => kept.push(state),
            _ => state.discard(&mut env),
        }
    }
    for state in kept {
        assert_eq!(state.name(&env), format!("no. {}", env[state]));
    }
}

#[test]
fn a_given_name_outlasts_its_process_and_never_passes_to_another() {
    #[process]
    fn worker(env: &mut Env) {
        yield_!(timeout(1.0));
    }

    let mut env = Env::new();
    let ada = env.process(worker()).named(&mut env, "Ada");
    env.run().unwrap();
    assert_eq!(ada.name(&env), "Ada");
    let next = env.process(worker()).indexed(&mut env, 4);
    env.run().unwrap();
    assert_eq!(ada.name(&env), "a former worker");
    next.interrupt(&mut env);
    let error = env.run().unwrap_err().to_string();
    assert!(error.contains("cannot interrupt worker[4],"), "{error}");
}

#[test]
fn the_processes_of_a_generic_function_are_numbered_together() {
    #[process]
    fn gate<T>(env: &mut Env, load: T) {
        yield_!(timeout(1.0));
        drop(load);
    }

    let mut env = Env::new();
    // It shares no numbers with the library's things of that name.
    _ = Gate::closed(&mut env);
    let all = [
        env.process(gate(1)),
        env.process(gate("a")),
        env.process(gate(2)),
    ];
    assert_eq!(all.map(|it| it.name(&env)), ["gate#0", "gate#1", "gate#2"]);
}
