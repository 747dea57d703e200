//! Stops a small bank in mid-run and prints it. With `mermaid` or `graphviz` as the argument, it
//! prints a customer's state diagram instead.

use desim_runtime::prelude::*;

#[process]
fn customer(env: &mut Env, counter: Resource, errands: Vec<&'static str>) -> f64 {
    let arrived = env.now();
    with_!(turn = counter.request(), {
        if let (Some(()), _) = yield_!(turn | timeout(6.0)) {
            for errand in errands {
                yield_from_!(serve(errand));
            }
        }
    });
    env.now() - arrived
}

#[process]
fn serve(env: &mut Env, errand: &'static str) {
    yield_!(timeout(2.0));
    eprintln!("{}: {errand} done", env.now());
}

fn main() -> Result<(), SimError> {
    let mut env = Env::new();
    let teller = Resource::new(&mut env, 1).named(&mut env, "teller");
    let ada = env.process(customer(teller, vec!["deposit", "loan"]));
    env.run_until(1.0)?;
    env.process(customer(teller, vec!["cheque"]));
    env.run_until(1.5)?;

    let diagram = ada.inspect(&env).expect("she is being served").diagram();
    match (std::env::args().nth(1).as_deref(), diagram) {
        (Some("mermaid"), Some(diagram)) => print!("{}", diagram.mermaid()),
        (Some("graphviz"), Some(diagram)) => print!("{}", diagram.graphviz()),
        _ => println!("{env}"),
    }
    Ok(())
}
