use desim_runtime::prelude::*;

#[process]
fn shopper(env: &mut Env, tills: Vec<Resource>) {
    let best = tills.iter().min_by_key(|it| it.queue_len(env)).unwrap();
    yield_!(timeout(1.0));
    println!("{}", best.queue_len(env));
}

fn main() {}
