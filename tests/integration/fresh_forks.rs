//! Forks whose streams start afresh.

use std::collections::HashSet;

use desim_runtime::prelude::*;
use desim_runtime::rand::SeedableRng;
use desim_runtime::rand::rngs::SmallRng;
use desim_runtime::stats::Summary;

/// Keeps two streams from the start, and asks for a third only after time 5.
#[process]
fn gambler(env: &mut Env, draws: Shared<Vec<u64>>) {
    let (kept, other) = (env.stream("kept"), env.stream_of::<SmallRng>("other"));
    loop {
        let late = (env.now() > 5.0).then(|| env.stream("late").uniform(env, 0..u64::MAX));
        let usual = [
            env.uniform(0..u64::MAX),
            kept.uniform(env, 0..u64::MAX),
            other.uniform(env, 0..u64::MAX),
        ];
        env[draws].extend(usual.into_iter().chain(late));
        yield_!(timeout(1.0));
    }
}

fn casino(replication: u64) -> (Env, Shared<Vec<u64>>) {
    let mut env = Env::new().with_replication(replication);
    let draws = env.shared(Vec::new());
    env.process(gambler(draws));
    (env, draws)
}

fn draws_until(env: &mut Env, draws: Shared<Vec<u64>>, time: f64) -> Vec<u64> {
    env.run_until(time).unwrap();
    std::mem::take(&mut env[draws])
}

/// All that a model draws, with its forks, theirs, and forks from a later moment.
fn family(replication: u64) -> Vec<u64> {
    let (mut env, draws) = casino(replication);
    let mut all = draws_until(&mut env, draws, 2.0);
    let mut members = vec![env.fork_fresh().unwrap(), env.fork_fresh().unwrap()];
    for index in [0, 0, 1, 2] {
        let grandchild = members[index].fork_fresh().unwrap();
        members.push(grandchild);
    }
    all.extend(draws_until(&mut env, draws, 7.0));
    members.extend([env.fork_fresh().unwrap(), env]);
    all.extend(
        members
            .iter_mut()
            .flat_map(|it| draws_until(it, draws, 20.0)),
    );
    all
}

#[test]
fn no_stream_of_any_fork_repeats_another_and_the_whole_is_repeatable() {
    let all = [family(0), family(1), family(2)].concat();
    assert!(all.len() > 1_500);
    assert_eq!(all.iter().collect::<HashSet<_>>().len(), all.len());
    assert_eq!(family(1), family(1));
}

#[test]
fn the_original_goes_on_as_if_it_had_not_been_forked() {
    let ((mut env, draws), (mut alone, own)) = (casino(0), casino(0));
    env.run_until(2.0).unwrap();
    let mut fresh = env.fork_fresh().unwrap();
    assert_eq!((fresh.seed(), fresh.replication()), (0, 0));
    assert_eq!(
        draws_until(&mut env, draws, 9.0),
        draws_until(&mut alone, own, 9.0)
    );
    let mut twin = fresh.fork().unwrap();
    assert_eq!(
        draws_until(&mut twin, draws, 9.0),
        draws_until(&mut fresh, draws, 9.0)
    );
}

#[test]
fn the_first_draws_of_successive_forks_are_uncorrelated() {
    let mut env = Env::new();
    let first = |_| env.fork_fresh().unwrap().normal(0.0, 1.0);
    let values: Vec<_> = (0..10_001).map(first).collect();
    let products: Summary = values.windows(2).map(|it| it[0] * it[1]).collect();
    // Each mean has a standard error of 0.01.
    assert!(products.mean().unwrap().abs() < 0.04);
    assert!(Summary::from_iter(values).mean().unwrap().abs() < 0.04);
}

#[test]
fn a_stream_that_could_not_start_afresh_is_named() {
    let mut env = Env::new();
    let dice = env
        .stream_from(SmallRng::seed_from_u64(1))
        .named(&mut env, "dice");
    let error = env.fork_fresh().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unforkable);
    assert!(
        error.to_string().contains("cannot start dice afresh"),
        "{error}"
    );
    dice.discard(&mut env);
    assert!(env.fork_fresh().is_ok());
}

#[test]
fn a_name_has_one_kind_of_generator() {
    let mut env = Env::new();
    env.stream("dice");
    env.call_after(0.0, |env| _ = env.stream_of::<SmallRng>("dice"));
    let error = env.run().unwrap_err().to_string();
    assert!(
        error.contains("`dice` has been made with another kind"),
        "{error}"
    );
}

#[test]
fn a_second_server_for_the_copy_leaves_the_original_alone() {
    #[process]
    fn job(env: &mut Env, server: Resource) -> f64 {
        with_!(turn = server.request(), {
            yield_!(turn);
            yield_!(timeout(4.0));
        });
        env.now()
    }

    let mut env = Env::new();
    let server = Resource::new(&mut env, 1);
    let jobs = [(); 3].map(|()| env.process(job(server)));
    env.run_until(5.0).unwrap();
    let mut copy = env.fork().unwrap();
    server.set_capacity(&mut copy, 2);
    assert_eq!(jobs.map(|it| copy.run_until(it).unwrap()), [4.0, 8.0, 9.0]);
    assert_eq!(jobs.map(|it| env.run_until(it).unwrap()), [4.0, 8.0, 12.0]);
}

#[test]
fn a_plain_fork_repeats_the_fresh_forks_that_the_original_makes_next() {
    let mut env = Env::new();
    let draw = |env: &mut Env| env.fork_fresh().unwrap().exp(1.0);
    let first = draw(&mut env);
    let of_copy = draw(&mut env.fork().unwrap());
    assert_ne!(of_copy, first);
    assert_eq!(of_copy, draw(&mut env));
}
