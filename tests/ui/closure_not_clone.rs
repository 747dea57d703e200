use desim_runtime::prelude::*;

struct Key;

#[process]
fn car(env: &mut Env, key: Key) {
    let hand_back = move || drop(key);
    yield_!(timeout(1.0));
    hand_back();
}

fn main() {}
