use desim_runtime::prelude::*;

#[process]
fn car(env: &mut Env, trips: std::rc::Rc<std::cell::RefCell<u32>>) {
    yield_!(timeout(1.0));
    *trips.borrow_mut() += 1;
}

fn main() {}
