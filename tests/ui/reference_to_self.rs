use desim_runtime::prelude::*;

struct Machine {
    made: u32,
}

impl Machine {
    #[process]
    fn working(&mut self, env: &mut Env) {
        yield_!(timeout(1.0));
        self.made += 1;
    }
}

fn main() {
    Env::new().process(Machine { made: 0 }.working());
}
