//! What an observer is told of stores and containers.

use std::io;

use desim_runtime::observe::{Kind, Observer};
use desim_runtime::prelude::*;

/// What has gone in less what has come out, which must always be the level.
#[derive(Default)]
struct Balance {
    level: f64,
    transfers: Vec<(f64, String, Option<char>)>,
}

impl Observer for Balance {
    fn observe(&mut self, env: &Env, happening: &Happening) -> io::Result<()> {
        let change = match (happening.kind, happening.value) {
            (Kind::Put, Some(amount)) => amount,
            (Kind::Get, Some(amount)) => -amount,
            (Kind::Counter("level"), level) => {
                assert_eq!(level, Some(self.level));
                return Ok(());
            }
            _ => return Ok(()),
        };
        self.level += change;
        let process = happening.process.map(|it| it.name(env));
        let item = happening.item_as().copied();
        (self.transfers).push((change, process.unwrap_or_default(), item));
        Ok(())
    }
}

#[test]
fn a_transfer_names_its_item_and_the_process_that_asked_for_it() {
    #[process]
    fn reader(env: &mut Env, tray: Store<char>) {
        _ = yield_!(tray.get() | timeout(9.0));
    }
    #[process]
    fn writer(env: &mut Env, tray: Store<char>) {
        yield_!(tray.put('a'));
        tray.try_put(env, 'b').unwrap();
    }
    let mut env = Env::new();
    let balance = env.observe(Balance::default());
    let tray = Store::new(&mut env);
    env.process(reader(tray));
    env.process(writer(tray));
    env.run().unwrap();
    let expected = [
        (1.0, "writer#0".into(), Some('a')),
        (-1.0, "reader#0".into(), Some('a')),
        (1.0, "writer#0".into(), Some('b')),
    ];
    assert_eq!(balance.get(&env).transfers, expected);
}

#[test]
fn the_amounts_of_a_container_add_up_even_when_a_get_is_given_back() {
    #[process]
    fn driver(env: &mut Env, tank: Container) {
        yield_!(tank.put(8.0));
        _ = yield_!((tank.get(2.5) & timeout(9.0)).interruptible());
        yield_!(tank.get(3.0));
    }
    let mut env = Env::new();
    let balance = env.observe(Balance::default());
    let tank = Container::new(&mut env, 10.0, 0.0);
    let driver = env.process(driver(tank));
    env.run_until(1.0).unwrap();
    driver.interrupt(&mut env);
    env.run().unwrap();
    let amounts: Vec<_> = balance.get(&env).transfers.iter().map(|it| it.0).collect();
    assert_eq!(amounts, [8.0, -2.5, 2.5, -3.0]);
}
