//! `#[generator]`, which needs no simulation.

use std::sync::{Arc, Mutex};

use desim_runtime::Unasked;
use desim_runtime::prelude::*;

#[derive(Clone, Default)]
struct Log(Arc<Mutex<Vec<String>>>);

impl Log {
    fn add(&self, line: impl Into<String>) {
        self.0.lock().unwrap().push(line.into());
    }

    /// What has been added since the last call.
    fn take(&self) -> Vec<String> {
        std::mem::take(&mut self.0.lock().unwrap())
    }

    fn on_drop(&self, name: &'static str) -> Cleanup {
        Cleanup(self.clone(), name)
    }
}

struct Cleanup(Log, &'static str);

impl Drop for Cleanup {
    fn drop(&mut self) {
        self.0.add(format!("drop {}", self.1));
    }
}

#[generator(yield = u32)]
fn count(to: u32) {
    for value in 0..to {
        yield_!(value);
    }
}

/// Yields 1, 2 and 3, and returns the replies.
#[generator(yield = u32, reply = u32, error = &'static str)]
fn ask(argument: Cleanup) -> Vec<Option<u32>> {
    argument.0.add("start");
    let _local = argument.0.on_drop("local");
    let mut replies = Vec::new();
    for question in 1..=3 {
        replies.push(yield_!(question));
        argument.0.add("resumed");
    }
    replies
}

#[generator(yield = i32, error = &'static str)]
fn recover() {
    if try_!({ yield_!(1) }).is_err() {
        yield_!(-1);
    }
    yield_!(2);
}

#[test]
fn counting_gives_ten_values_and_then_ends() {
    let (mut counting, mut lines) = (count(10), Vec::new());
    while counting.advance() == Ok(true) {
        lines.push(format!("value={}", counting.value().unwrap()));
    }
    let expected: Vec<_> = (0..10).map(|it| format!("value={it}")).collect();
    assert_eq!(lines, expected);
    assert!(counting.is_finished());
}

#[test]
fn the_sum_of_squares_is_printed_inside_the_last_advance() {
    #[generator(yield = u32, reply = u32)]
    fn sum(log: Log) {
        let mut sum = 0;
        for value in 1..=10 {
            sum += yield_!(value).unwrap();
        }
        log.add(format!("  sum={sum}"));
    }
    let log = Log::default();
    let mut summing = sum(log.clone());
    for expected in 1..=10 {
        assert_eq!(summing.advance(), Ok(true));
        assert_eq!(summing.value(), Some(&expected));
        summing.send(expected * expected).unwrap();
    }
    assert!(log.take().is_empty());
    assert_eq!(summing.advance(), Ok(false));
    assert_eq!(log.take(), ["  sum=385"]);
}

#[test]
fn a_body_that_catches_an_error_yields_again() {
    let mut it = recover();
    assert_eq!((it.advance(), it.value()), (Ok(true), Some(&1)));
    it.throw("fault");
    assert_eq!((it.advance(), it.value()), (Ok(true), Some(&-1)));
    assert_eq!((it.advance(), it.value()), (Ok(true), Some(&2)));
    assert_eq!(it.advance(), Ok(false));
}

#[test]
fn there_is_no_value_before_the_start() {
    let log = Log::default();
    let asking = ask(log.on_drop("argument"));
    assert_eq!(asking.value(), None);
    assert!(log.take().is_empty());
}

#[test]
fn a_value_can_be_read_twice_and_is_gone_after_the_end() {
    let mut it = count(1);
    assert_eq!(it.advance(), Ok(true));
    assert_eq!((it.value(), it.value()), (Some(&0), Some(&0)));
    assert_eq!((it.advance(), it.value()), (Ok(false), None));
}

#[test]
fn nothing_happens_after_the_end() {
    let mut it = ask(Log::default().on_drop("argument"));
    while it.advance() == Ok(true) {}
    assert_eq!(it.advance(), Ok(false));
    it.throw("late");
    assert_eq!(it.advance(), Ok(false));
    assert_eq!(it.send(1), Err(Unasked(1)));
    assert_eq!(it.into_result(), Some(vec![None; 3]));
}

#[test]
fn the_later_of_two_replies_wins_and_is_used_once() {
    let log = Log::default();
    let mut it = ask(log.on_drop("argument"));
    it.advance().unwrap();
    it.send(10).unwrap();
    it.send(20).unwrap();
    assert_eq!(log.take(), ["start"]);
    while it.advance() == Ok(true) {}
    assert_eq!(it.into_result(), Some(vec![Some(20), None, None]));
}

#[test]
fn a_reply_before_the_start_is_handed_back() {
    let mut it = ask(Log::default().on_drop("argument"));
    assert_eq!(it.send(5), Err(Unasked(5)));
    while it.advance() == Ok(true) {}
    assert_eq!(it.into_result(), Some(vec![None; 3]));
}

#[test]
fn a_body_that_catches_an_error_may_return() {
    #[generator(yield = u32, error = String)]
    fn give_up(log: Log) -> Option<String> {
        let _outer = log.on_drop("outer");
        let outcome = try_!({
            let _inner = log.on_drop("inner");
            yield_!(1);
        });
        log.add("caught");
        outcome.err()
    }
    let log = Log::default();
    let mut it = give_up(log.clone());
    it.advance().unwrap();
    it.throw("fault".to_owned());
    assert!(log.take().is_empty());
    assert_eq!(it.advance(), Ok(false));
    assert_eq!(log.take(), ["drop inner", "caught", "drop outer"]);
    assert_eq!(it.result(), Some(&Some("fault".to_owned())));
}

#[test]
fn an_uncaught_error_ends_the_body_and_comes_back() {
    let log = Log::default();
    let mut it = ask(log.on_drop("argument"));
    it.advance().unwrap();
    it.throw("fault");
    assert_eq!(it.advance(), Err("fault"));
    assert_eq!(log.take(), ["start", "drop local", "drop argument"]);
    assert!(it.is_finished());
    assert_eq!((it.advance(), it.result()), (Ok(false), None));
}

#[test]
fn an_error_beats_a_reply_which_is_then_lost() {
    #[generator(yield = (), reply = u32, error = char)]
    fn twice() -> (Result<Option<u32>, char>, Option<u32>) {
        (try_!({ yield_!(()) }), yield_!(()))
    }
    let mut it = twice();
    it.advance().unwrap();
    it.throw('!');
    it.send(1).unwrap();
    while it.advance() == Ok(true) {}
    assert_eq!(it.into_result(), Some((Err('!'), None)));
}

#[test]
fn an_error_before_the_start_runs_nothing() {
    let log = Log::default();
    let mut it = ask(log.on_drop("argument"));
    it.throw("early");
    assert_eq!(it.advance(), Err("early"));
    assert!(it.is_finished());
    assert_eq!(log.take(), ["drop argument"]);
}

#[test]
fn closing_drops_the_locals_once_and_runs_nothing() {
    let log = Log::default();
    let mut it = ask(log.on_drop("argument"));
    it.advance().unwrap();
    it.close();
    assert_eq!(log.take(), ["start", "drop local", "drop argument"]);
    it.close();
    assert_eq!((it.advance(), it.value()), (Ok(false), None));
    drop(it);
    assert!(log.take().is_empty());
}

#[test]
fn closing_before_the_start_drops_the_arguments() {
    let log = Log::default();
    let mut it = ask(log.on_drop("argument"));
    it.close();
    assert_eq!(log.take(), ["drop argument"]);
    assert_eq!(it.advance(), Ok(false));
}

#[test]
fn dropping_is_closing() {
    let log = Log::default();
    let mut it = ask(log.on_drop("argument"));
    it.advance().unwrap();
    drop(it);
    assert_eq!(log.take(), ["start", "drop local", "drop argument"]);
}

#[generator(yield = u32, reply = u32, error = &'static str)]
fn delegate(log: Log) -> Result<Vec<Option<u32>>, &'static str> {
    let _outer = log.on_drop("outer");
    yield_!(0);
    let outcome = try_!({ yield_from_!(ask(log.on_drop("argument"))) });
    yield_!(9);
    outcome
}

#[test]
fn delegation_passes_values_replies_and_the_result() {
    let (mut it, mut values) = (delegate(Log::default()), Vec::new());
    while it.advance() == Ok(true) {
        let value = *it.value().unwrap();
        values.push(value);
        it.send(value * 10).unwrap();
    }
    assert_eq!(values, [0, 1, 2, 3, 9]);
    assert_eq!(
        it.into_result(),
        Some(Ok(vec![Some(10), Some(20), Some(30)]))
    );
}

#[test]
fn an_error_goes_to_the_delegate_first() {
    #[generator(yield = i32, error = &'static str)]
    fn outer() {
        yield_from_!(recover());
    }
    let mut it = outer();
    it.advance().unwrap();
    it.throw("caught");
    assert_eq!((it.advance(), it.value()), (Ok(true), Some(&-1)));
    it.throw("uncaught");
    assert_eq!(it.advance(), Err("uncaught"));
}

#[test]
fn an_error_that_ends_the_delegate_can_be_caught_outside() {
    let log = Log::default();
    let mut it = delegate(log.clone());
    it.advance().unwrap();
    it.advance().unwrap();
    it.throw("fault");
    assert_eq!((it.advance(), it.value()), (Ok(true), Some(&9)));
    assert_eq!(log.take(), ["start", "drop local", "drop argument"]);
    assert_eq!(
        (it.advance(), it.result()),
        (Ok(false), Some(&Err("fault")))
    );
}

#[test]
fn closing_ends_the_delegate_first() {
    let log = Log::default();
    let mut it = delegate(log.clone());
    it.advance().unwrap();
    it.advance().unwrap();
    it.close();
    assert_eq!(
        log.take(),
        ["start", "drop local", "drop argument", "drop outer"]
    );
}

#[test]
fn a_generator_recurses_through_a_boxed_iterator() {
    #[generator(yield = u32)]
    fn ruler(height: u32) {
        if height > 0 {
            for mark in boxed(height - 1) {
                yield_!(mark);
            }
            yield_!(height);
            for mark in boxed(height - 1) {
                yield_!(mark);
            }
        }
    }
    fn boxed(height: u32) -> Box<dyn Iterator<Item = u32>> {
        Box::new(ruler(height))
    }
    assert!(ruler(3).eq([1, 2, 1, 3, 1, 2, 1]));
}

#[test]
fn a_generator_may_borrow_its_arguments_and_need_not_be_send() {
    #[generator(yield = &'a T)]
    fn repeat<'a, T>(items: &'a [T], times: std::rc::Rc<usize>) {
        for item in items {
            for _ in 0..*times {
                yield_!(item);
            }
        }
    }
    #[generator(yield = usize)]
    fn lengths(text: &str) {
        for word in text.split_whitespace() {
            yield_!(word.len());
        }
    }
    let items = ['a', 'b'];
    assert_eq!(repeat(&items, 2.into()).collect::<String>(), "aabb");
    assert!(lengths(&String::from("to the end")).eq([2, 3, 3]));
}

#[test]
fn a_method_generates_from_a_borrowed_self() {
    struct Route(Vec<u32>);
    impl Route {
        #[generator(yield = u32)]
        fn legs(&self) {
            for pair in self.0.windows(2) {
                yield_!(pair[1] - pair[0]);
            }
        }
    }
    assert!(Route(vec![1, 4, 9]).legs().eq([3, 5]));
}

#[test]
fn a_generator_allocates_nothing() {
    #[generator(yield = u32)]
    fn triangle(rows: u32) {
        for row in 1..=rows {
            yield_from_!(count(row));
        }
    }
    let mut sums = (0, 0);
    let counted = allocation_counter::measure(|| {
        let mut it = triangle(100);
        it.nth(3);
        sums = (it.clone().sum(), it.sum());
    });
    let expected = (1..=100).flat_map(|row| 0..row).skip(4).sum::<u32>();
    assert_eq!(sums, (expected, expected));
    assert_eq!(counted.count_total, 0);
}

#[test]
fn a_large_local_stays_in_place_between_resumes() {
    #[generator(yield = usize)]
    fn addresses() {
        let mut block = [0_u8; 512];
        loop {
            block[0] += 1;
            yield_!(block.as_ptr().addr());
        }
    }
    let mut it = addresses();
    let start = (&raw const it).addr();
    let inside = start..start + size_of_val(&it);
    assert!(inside.len() < 2 * 512);
    assert!(
        it.by_ref()
            .skip(1)
            .take(3)
            .all(|address| inside.contains(&address))
    );
}

#[test]
fn a_clone_goes_its_own_way() {
    #[generator(yield = u32, reply = u32)]
    fn total() {
        let mut total = 0;
        loop {
            total += yield_!(total).unwrap_or(1);
        }
    }
    let mut original = total();
    original.advance().unwrap();
    original.send(5).unwrap();
    let mut copy = original.clone();
    original.send(7).unwrap();
    assert_eq!(copy.value(), Some(&0));
    assert_eq!((copy.advance(), copy.value()), (Ok(true), Some(&5)));
    assert_eq!((original.advance(), original.value()), (Ok(true), Some(&7)));
}

#[test]
fn a_local_that_is_not_clone_is_named() {
    let it = ask(Log::default().on_drop("argument"));
    let reason = it.try_clone().err().unwrap().to_string();
    assert!(reason.contains("`argument`"), "{reason}");
}

#[test]
fn a_generator_feeds_a_process_and_is_forked_with_it() {
    #[generator(yield = f64)]
    fn gaps() {
        let mut gap = 1.0;
        while gap < 10.0 {
            yield_!(gap);
            gap *= 2.0;
        }
    }
    #[process]
    fn source(env: &mut Env) -> Vec<f64> {
        let mut arrivals = Vec::new();
        for gap in gaps() {
            yield_!(timeout(gap));
            arrivals.push(env.now());
        }
        arrivals
    }
    let mut env = Env::new();
    let source = env.process(source());
    env.run_until(4.0).unwrap();
    let mut fork = env.fork().unwrap();
    assert_eq!(env.run_until(source).unwrap(), [1.0, 3.0, 7.0, 15.0]);
    assert_eq!(fork.run_until(source).unwrap(), [1.0, 3.0, 7.0, 15.0]);
}

#[test]
fn a_generator_that_cannot_be_copied_makes_a_fork_an_error() {
    #[generator(yield = f64)]
    fn gaps(_cleanup: Cleanup) {
        yield_!(1.0);
    }
    #[process]
    fn source(env: &mut Env) {
        for gap in gaps(Log::default().on_drop("argument")) {
            yield_!(timeout(gap));
        }
    }
    let mut env = Env::new();
    env.process(source());
    env.run_until(0.5).unwrap();
    assert_eq!(env.fork().unwrap_err().kind(), ErrorKind::Unforkable);
}
