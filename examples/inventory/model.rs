//! The shop, and what a policy costs it. Times are in months.

use desim_runtime::prelude::*;

use super::lcg::Lcg;

const MONTHS: u32 = 120;

/// Each is (s, S): below s, order up to S.
pub const POLICIES: [(i32, i32); 9] = [
    (20, 40),
    (20, 60),
    (20, 80),
    (20, 100),
    (40, 60),
    (40, 80),
    (40, 100),
    (60, 80),
    (60, 100),
];

#[derive(Clone, Copy)]
struct Shop {
    random: Shared<Lcg>,
    stock: Shared<i32>,
    on_hand: Level,
    backlog: Level,
    paid: Counter,
}

impl Shop {
    fn add(self, env: &mut Env, items: i32) {
        env[self.stock] += items;
        let stock = f64::from(env[self.stock]);
        self.on_hand.set(env, stock.max(0.0));
        self.backlog.set(env, (-stock).max(0.0));
    }
}

#[process]
fn demands(env: &mut Env, shop: Shop) {
    loop {
        yield_!(timeout(env[shop.random].exp(0.1)));
        let size = match env[shop.random].uniform() {
            ..0.167 => 1,
            ..0.5 => 2,
            ..0.833 => 3,
            _ => 4,
        };
        shop.add(env, -size);
    }
}

#[process]
fn reviews(env: &mut Env, shop: Shop, low: i32, high: i32) {
    loop {
        if env[shop.stock] < low {
            let order = high - env[shop.stock];
            shop.paid.add(env, 32 + 3 * u64::from(order.unsigned_abs()));
            let lag = 0.5 + 0.5 * env[shop.random].uniform();
            env.call_after(lag, move |env| shop.add(env, order));
        }
        yield_!(timeout(1.0));
    }
}

/// The total, ordering, holding and shortage costs per month. The generator runs on.
pub fn costs((low, high): (i32, i32), random: &mut Lcg) -> Result<[f64; 4], SimError> {
    let mut env = Env::new();
    let shop = Shop {
        random: env.shared(*random),
        stock: env.shared(0),
        on_hand: env.level("on_hand"),
        backlog: env.level("backlog"),
        paid: env.counter("paid"),
    };
    shop.add(&mut env, 60);
    env.process(demands(shop));
    env.process(reviews(shop, low, high));
    env.run_until(f64::from(MONTHS))?;
    *random = env[shop.random];

    let mean = |level: Level| level.statistics(&env).mean().expect("time has passed");
    let ordering = shop.paid.get(&env) as f64 / f64::from(MONTHS);
    let (holding, shortage) = (mean(shop.on_hand), 5.0 * mean(shop.backlog));
    Ok([ordering + holding + shortage, ordering, holding, shortage])
}
