use desim_runtime::prelude::*;

#[process]
fn car(env: &mut Env) {
    let trips = std::rc::Rc::new(0);
    yield_!(timeout(1.0));
    println!("{trips}");
}

fn main() {
    Env::new().process(car());
}
