use desim_runtime::prelude::*;

struct Rota {
    current: Tally,
    next: Tally,
}

impl Rota {
    fn hand_over(&mut self, env: &Env) -> f64 {
        self.current = self.next;
        env.now()
    }
}

#[process]
fn shift(env: &mut Env, mut rota: Rota) {
    rota.current.record(env, rota.hand_over(env));
}

fn main() {}
