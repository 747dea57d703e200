use desim_runtime::prelude::*;

struct Model(Vec<f64>);

impl Model {
    fn finish(&mut self, env: &mut Env, arrived: f64) {
        self.0.push(env.now() - arrived);
    }
}

#[process]
fn patient(env: &mut Env, me: Shared<Model>) {
    env[me].finish(env, 0.0);
}

fn main() {}
