//! Random traders who move tokens among a store, a batcher and their own hands, with races,
//! interrupts, unfinished joint waits and changes of capacity.

use desim_runtime::prelude::*;
use proptest::prelude::{ProptestConfig, any, proptest};
use proptest::test_runner::RngSeed;

const TOKENS: usize = 12;
const FUEL: u32 = 12;
const BATCH: usize = 3;
const LIMIT: f64 = 4.0;
const TRADERS: usize = 6;

#[derive(Clone, Copy)]
struct Market {
    store: Store<usize>,
    tank: Container<u32>,
    rack: Batcher<usize>,
    gate: Gate,
    cpu: Processor,
    coins: Watched<u32>,
    books: Shared<Books>,
}

#[derive(Clone, Default)]
struct Books {
    /// The tokens that nothing has been given.
    loose: Vec<usize>,
    /// When each token last went to the batcher.
    racked: [f64; TOKENS],
    loose_fuel: u32,
    /// By trader: how many coins it is waiting for.
    wishes: [Option<u32>; TRADERS],
    /// The work that was asked of the processor and not given back.
    work: f64,
    /// How many traders are in an `&`, which may have taken something that no book shows.
    undecided: usize,
    /// By kind of deal: how many were made.
    deals: [u32; 10],
    is_closing: bool,
}

/// Whole times make ties common.
fn pause(env: &mut Env) -> desim_runtime::waits::Timeout {
    timeout(env.uniform(0..4).into())
}

#[process]
fn deal(env: &mut Env, market: Market, me: usize, kind: usize) -> Option<()> {
    let Market {
        store,
        tank,
        rack,
        gate,
        cpu,
        coins,
        books,
    } = market;
    let (patience, priority, amount) = (pause(env), env.uniform(-1..=1), env.uniform(1..=4));
    match kind {
        0 => {
            let put = store.put(env[books].loose.pop()?).priority(priority);
            let outcome = yield_!((put | patience).fallible().interruptible());
            let kept = store.take_back(env);
            assert_eq!(kept.is_none(), matches!(outcome, Ok(Ok((Some(()), _)))));
            env[books].loose.extend(kept);
            outcome.ok()?.ok()?.0
        }
        1 => {
            let outcome = yield_!((store.get() | patience).fallible().interruptible());
            env[books].loose.push(outcome.ok()?.ok()?.0?);
            Some(())
        }
        2 => {
            let token = env[books].loose.pop()?;
            env[books].racked[token] = env.now();
            if amount > 2 {
                rack.put_now(env, token);
                return Some(());
            }
            let outcome = yield_!((rack.join(token) | patience).interruptible());
            let kept = rack.take_back(env);
            assert_eq!(kept.is_none(), matches!(outcome, Ok((Some(()), _))));
            env[books].loose.extend(kept);
            outcome.ok()?.0
        }
        3 => {
            let batch = yield_!((rack.get() | patience).interruptible()).ok()?.0?;
            let is_ripe = batch.len() == BATCH || env[books].racked[batch[0]] + LIMIT <= env.now();
            assert!(is_ripe && batch.len() <= BATCH);
            env[books].loose.extend(batch);
            Some(())
        }
        4 => {
            env[books].undecided += 1;
            let all = store.get() & rack.get() & tank.get(amount) & gate.pass();
            let outcome = yield_!(all.fallible().interruptible());
            env[books].undecided -= 1;
            let (token, batch, ..) = outcome.ok()?.ok()?;
            env[books].loose.extend(batch.into_iter().chain([token]));
            env[books].loose_fuel += amount;
            Some(())
        }
        5 => {
            let get = tank.get(amount).priority(priority);
            yield_!((get | patience).interruptible()).ok()?.0?;
            env[books].loose_fuel += amount;
            Some(())
        }
        6 => {
            env[books].loose_fuel = env[books].loose_fuel.checked_sub(amount)?;
            let outcome = yield_!((tank.put(amount) | patience).interruptible());
            let done = outcome.ok().and_then(|it| it.0);
            env[books].loose_fuel += if done.is_some() { 0 } else { amount };
            done
        }
        7 => {
            env[books].wishes[me] = Some(amount);
            let enough = coins.wait_until(move |&coins| coins >= amount);
            let outcome = yield_!((enough | patience).interruptible());
            env[books].wishes[me] = None;
            outcome.ok()?.0?;
            env[coins] = env[coins].checked_sub(amount).expect("the condition holds");
            Some(())
        }
        8 => {
            let outcome = yield_!((cpu.work(amount.into()) | patience).interruptible());
            let left = cpu.take_back(env).unwrap_or(0.0);
            env[books].work += f64::from(amount) - left;
            outcome.ok()?.0
        }
        _ => yield_!((gate.pass() | patience).interruptible()).ok()?.0,
    }
}

#[process]
fn trader(env: &mut Env, market: Market, me: usize) {
    while !env[market.books].is_closing {
        let kind = env.uniform(0..10);
        let made = yield_from_!(deal(market, me, kind));
        env[market.books].deals[kind] += u32::from(made.is_some());
        let _ = yield_!(pause(env).interruptible());
    }
}

#[process]
fn meddler(env: &mut Env, market: Market, traders: [ProcessHandle<()>; TRADERS]) {
    while traders.iter().any(|it| it.is_alive(env)) {
        let (target, number) = (env.choose(&traders), env.uniform(0..4_u32));
        match env.uniform(0..9) {
            0 => market.gate.open(env),
            1 => market.gate.close(env),
            2 => market.store.set_capacity(env, number as usize),
            3 => market.tank.set_capacity(env, 3 + number),
            4 => env[market.coins] += number,
            5 => _ = market.store.set_priority(env, target.id(), -1),
            6 => _ = market.tank.set_priority(env, target.id(), number),
            _ if target.is_alive(env) => target.interrupt(env),
            _ => {}
        }
        yield_!(timeout(env.uniform(0..2).into()));
    }
}

fn open(seed: u64) -> (Env, Market) {
    let mut env = Env::new().with_seed(seed);
    let kinds: [fn(&mut Env) -> Store<usize>; 4] =
        [Store::new, Store::lifo, Store::priority, Store::filter];
    let store = env.choose(&kinds)(&mut env).with_capacity(&mut env, 2);
    let market = Market {
        store: store.with_queue_limit(&mut env, 2),
        tank: Container::new(&mut env, 6, 0),
        rack: Batcher::new(&mut env, BATCH, LIMIT),
        gate: Gate::closed(&mut env),
        cpu: Processor::new(&mut env, 1.0),
        coins: Watched::new(&mut env, 0),
        books: env.shared(Books {
            loose: (0..TOKENS).collect(),
            loose_fuel: FUEL,
            ..Books::default()
        }),
    };
    let traders = std::array::from_fn(|me| env.process(trader(market, me)));
    env.process(meddler(market, traders));
    (env, market)
}

fn assert_nobody_waits_in_vain(env: &Env, market: Market) {
    let Market {
        store,
        tank,
        rack,
        gate,
        coins,
        books,
        ..
    } = market;
    assert!(store.get_queue_len(env) == 0 || store.is_empty(env));
    assert!(store.put_queue_len(env) == 0 || Some(store.len(env)) >= store.capacity(env));
    assert!(
        tank.get_queue(env)
            .first()
            .is_none_or(|it| it.goods > tank.level(env))
    );
    let is_too_large = |amount| tank.level(env) + amount > tank.capacity(env);
    assert!(
        tank.put_queue(env)
            .first()
            .is_none_or(|it| is_too_large(it.goods))
    );
    let is_early = |&token: &usize| env[books].racked[token] + LIMIT > env.now();
    assert!(rack.get_queue_len(env) == 0 || rack.len(env) < BATCH && rack.items(env).all(is_early));
    assert!(!gate.is_open(env) || gate.queue_len(env) == 0);
    assert!(
        env[books]
            .wishes
            .iter()
            .flatten()
            .all(|&it| it > env[coins])
    );
}

fn assert_all_is_accounted_for(env: &Env, market: Market) {
    let (
        Market {
            store, tank, rack, ..
        },
        books,
    ) = (market, &env[market.books]);
    let sent = store.put_queue(env).into_iter().map(|it| it.goods);
    let all = store
        .items(env)
        .chain(sent)
        .chain(rack.items(env))
        .chain(&books.loose);
    let mut all: Vec<_> = all.copied().collect();
    all.sort_unstable();
    assert!(all.is_sorted_by(|a, b| a < b), "doubled: {all:?}");
    let sent: u32 = tank.put_queue(env).iter().map(|it| it.goods).sum();
    let found = (all.len(), tank.level(env) + sent + books.loose_fuel);
    assert!(
        found == (TOKENS, FUEL) || books.undecided > 0 && found.1 <= FUEL,
        "{found:?}"
    );
}

fn close(env: &mut Env, market: Market) -> String {
    env.run_until(200.0).unwrap();
    env[market.books].is_closing = true;
    env.run().unwrap();
    format!("{:?} {:#}", env[market.books].loose, env.figures())
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(6),
        failure_persistence: None,
        ..ProptestConfig::with_cases(60)
    })]

    #[test]
    fn nothing_is_lost_or_doubled_and_nobody_waits_in_vain(seed in any::<u64>(), fork_at in 0..900) {
        let (mut env, market) = open(seed);
        let (mut fork, mut steps, mut level) = (env.fork().unwrap(), 0, (0, 0));
        while env.peek() < Some(200.0) {
            env.step().unwrap();
            steps += 1;
            if steps == fork_at {
                fork = env.fork().unwrap();
            }
            // Only a fall in capacity can leave more inside than fits.
            let before = std::mem::replace(&mut level, (market.store.len(&env), market.tank.level(&env)));
            assert!(level.0 <= before.0.max(market.store.capacity(&env).unwrap()));
            assert!(level.1 <= before.1.max(market.tank.capacity(&env)));
            if env.peek() > Some(env.now()) {
                assert_nobody_waits_in_vain(&env, market);
                assert_all_is_accounted_for(&env, market);
            }
        }
        assert_eq!(close(&mut env, market), close(&mut fork, market));
        assert_eq!(env[market.books].undecided, 0);
        assert_all_is_accounted_for(&env, market);
        let busy = market.cpu.statistics(&env).utilisation.unwrap() * env.now();
        assert!((busy - env[market.books].work).abs() < 1e-9);
    }
}

#[test]
fn a_warm_market_makes_every_kind_of_deal_and_allocates_nothing() {
    for seed in 0..2 {
        let (mut env, market) = open(seed);
        env.run_until(20_000.0).unwrap();
        env[market.books].deals = [0; 10];
        let used = allocation_counter::measure(|| env.run_until(21_000.0).unwrap());
        let deals = env[market.books].deals;
        assert!(deals.iter().all(|&it| it > 0), "{deals:?}");
        assert_eq!(used.count_total, 0, "seed {seed}");
    }
}
