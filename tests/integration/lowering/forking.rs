//! Which suspended processes can be copied, with no derive.

use desim_runtime::prelude::*;

struct Unique(u32);

/// Forks at time 0.5, and gives the result in the fork once the original has given the same.
fn fork<P: Process<Output = u32>>(process: P) -> Result<u32, SimError> {
    let mut env = Env::new();
    let handle = env.process(process);
    env.run_until(0.5).unwrap();
    let fork = env.fork();
    let original = env.run_until(handle).unwrap();
    let result = fork?.run_until(handle).unwrap();
    assert_eq!(result, original);
    Ok(result)
}

#[process]
fn count(env: &mut Env, to: u32) -> u32 {
    let mut seen = Vec::new();
    for step in 1..=to {
        seen.push(step);
        yield_!(timeout(1.0));
    }
    seen.iter().sum()
}

#[test]
fn a_child_in_progress_is_copied() {
    #[process]
    fn parent(env: &mut Env) -> u32 {
        let later = count(2);
        yield_from_!(count(3)) + yield_from_!(later)
    }
    assert_eq!(fork(parent()).unwrap(), 9);
}

#[test]
fn a_local_that_is_not_clone_is_named() {
    const DECLARED: u32 = line!() + 3;
    #[process]
    fn holder(env: &mut Env) -> u32 {
        let precious = Unique(1);
        yield_!(timeout(1.0));
        precious.0
    }
    let error = fork(holder()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unforkable);
    let text = error.to_string();
    let expected = format!("holder#0: `precious` at {}:{DECLARED}", file!());
    assert!(text.contains(&expected), "{text}");
}

#[test]
fn a_local_that_is_not_there_yet_or_any_more_does_not_matter() {
    #[process]
    fn holder(env: &mut Env, early: Unique, spends: bool) -> u32 {
        let mut spent = Vec::new();
        if spends {
            spent.push(std::convert::identity(early).0);
        }
        yield_!(timeout(1.0));
        let late = Unique(spent[..].iter().sum());
        yield_!(timeout(1.0));
        late.0
    }
    assert_eq!(fork(holder(Unique(4), true)).unwrap(), 4);
    assert_eq!(
        fork(holder(Unique(4), false)).unwrap_err().kind(),
        ErrorKind::Unforkable
    );
}

#[test]
fn a_generic_local_forks_only_with_a_declared_clone() {
    #[process]
    fn declared<T: Into<u32> + Clone>(env: &mut Env, value: T) -> u32 {
        yield_!(timeout(1.0));
        value.into()
    }
    #[process]
    fn undeclared<T: Into<u32>>(env: &mut Env, value: T) -> u32 {
        yield_!(timeout(1.0));
        value.into()
    }
    assert_eq!(fork(declared(3_u8)).unwrap(), 3);
    assert_eq!(
        fork(undeclared(3_u8)).unwrap_err().kind(),
        ErrorKind::Unforkable
    );
}

#[test]
fn no_fork_admits_a_closure_that_is_not_clone() {
    #[process(no_fork)]
    fn holder(env: &mut Env, unique: Unique) -> u32 {
        let read = move || std::convert::identity(unique).0;
        yield_!(timeout(1.0));
        read()
    }
    assert_eq!(
        fork(holder(Unique(1))).unwrap_err().kind(),
        ErrorKind::Unforkable
    );
}
