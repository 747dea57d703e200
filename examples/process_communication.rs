//! A sender writes to one reader, and then to two. A reader that is busy finds its message late.
//!
//! It shows stores as mailboxes.

use desim_runtime::prelude::*;

const END: f64 = 100.0;

#[derive(Clone)]
struct Message {
    sent: f64,
}

#[process]
fn sender(env: &mut Env, mailboxes: Vec<Store<Message>>) {
    loop {
        yield_!(timeout(env.uniform(6..=10).into()));
        let message = Message { sent: env.now() };
        for mailbox in &mailboxes {
            mailbox.put_now(env, message.clone());
        }
    }
}

#[process]
fn reader(env: &mut Env, name: &'static str, mailbox: Store<Message>) {
    loop {
        let Message { sent } = yield_!(mailbox.get());
        let when = if sent < env.now() { "late" } else { "at once" };
        println!("{:>2} {name} reads the message of {sent} {when}", env.now());
        yield_!(timeout(env.uniform(4..=8).into()));
    }
}

fn simulate(readers: &[&'static str]) -> Result<(), SimError> {
    println!("To {}:", readers.join(" and "));
    let mut env = Env::new();
    let mailboxes: Vec<_> = readers.iter().map(|_| Store::new(&mut env)).collect();
    env.process(sender(mailboxes.clone()));
    for (name, mailbox) in readers.iter().zip(mailboxes) {
        env.process(reader(name, mailbox));
    }
    env.run_until(END)
}

fn main() -> Result<(), SimError> {
    simulate(&["Ada"])?;
    simulate(&["Ada", "Ben"])
}
