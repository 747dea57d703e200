use desim_runtime::prelude::*;

#[process]
fn count(env: &mut Env, total: std::sync::Arc<std::sync::Mutex<u32>>) {
    let mut total = total.lock().unwrap();
    *total += 1;
    yield_!(timeout(1.0));
}

fn main() {
    Env::new().process(count(Default::default()));
}
