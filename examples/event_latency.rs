//! A cable delays what is sent down it, so that neither end needs to know the delay.
//!
//! It shows a component that wraps a store, and starts a process for each message.

use desim_runtime::prelude::*;

#[derive(Clone, Copy)]
struct Cable {
    delay: f64,
    far_end: Store<String>,
}

impl Cable {
    fn send(self, env: &mut Env, message: String) {
        env.process(self.carry(message));
    }

    #[process]
    fn carry(self, env: &mut Env, message: String) {
        yield_!(timeout(self.delay));
        self.far_end.put_now(env, message);
    }
}

#[process]
fn sender(env: &mut Env, cable: Cable) {
    loop {
        yield_!(timeout(5.0));
        cable.send(env, format!("it is {}", env.now()));
    }
}

#[process]
fn receiver(env: &mut Env, cable: Cable) {
    loop {
        let message = yield_!(cable.far_end.get());
        println!("{:>2} received \"{message}\"", env.now());
    }
}

fn main() -> Result<(), SimError> {
    let mut env = Env::new();
    let cable = Cable {
        delay: 10.0,
        far_end: Store::new(&mut env),
    };
    env.process(sender(cable));
    env.process(receiver(cable));
    env.run_until(100.0)
}
