//! Code that models are full of, and that the macro must not refuse.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Mutex;

use desim_difftest::harness::values::*;

use super::twins::agrees;

/// Its methods have the names of std's, and other meanings.
#[derive(Clone, Debug)]
struct Route(Token);

impl Route {
    fn first(&self) -> u32 {
        self.0.peek()
    }

    fn count(&self) -> u32 {
        self.0.peek()
    }

    fn keys(&self) -> Vec<u32> {
        vec![self.0.peek(), 2]
    }

    fn push(&self, stop: u32) {
        self.0.plus(stop);
    }
}

agrees!(
    fn the_name_of_a_method_is_only_a_hint() {
        let route = Route(token(1));
        let first = route.first();
        for stop in route.keys() {
            route.push(yield_!(echo(stop + first)));
        }
        route.count();
        yield_!(timeout(1.0));
    }
);

agrees!(
    fn a_batch_is_filled_and_sent_on() {
        let mut batch = Vec::new();
        for _ in 0..5 {
            batch.push(yield_!(echo(token(roll()))));
            if batch.len() == 2 {
                for item in batch {
                    yield_!(echo(item));
                }
                batch = Vec::new();
            }
        }
    }
);

agrees!(
    fn the_job_in_hand_is_replaced() {
        let mut current: Option<Token> = None;
        while more() {
            if let Some(item) = &current {
                yield_!(echo(item.peek()));
            }
            current = Some(yield_!(echo(token(1))));
        }
    }
);

agrees!(
    fn a_queue_is_read_and_then_served() {
        let mut queue = VecDeque::from([token(1), token(2)]);
        let mut served = BTreeMap::new();
        while let Some(head) = queue.front() {
            let size = yield_!(echo(head.peek()));
            served.insert(size, queue.pop_front());
        }
        if let Some(&size) = served.keys().next() {
            yield_!(timeout(1.0));
            see(size);
        }
    }
);

agrees!(
    fn text_is_split_and_matched() {
        let line = format!("lathe,{}", roll());
        let parts: Vec<&str> = line.split(',').collect();
        let size: u32 = parts[1].parse().unwrap();
        yield_!(echo(size));
        match line.as_str() {
            "lathe,0" => yield_!(timeout(1.0)),
            "lathe,1" | "lathe,2" => drop(yield_!(echo(token(size)))),
            _ => {}
        }
    }
);

agrees!(
    fn a_loop_takes_one_field_and_reads_another() {
        let order = yield_!(echo(order()));
        for part in order.parts {
            yield_!(echo(part));
            show(&order.name);
        }
    }
);

agrees!(
    fn a_pattern_takes_some_fields_and_leaves_the_rest() {
        let Order { name, .. } = yield_!(echo(order()));
        let whole = order();
        let Order { spare, .. } = whole;
        yield_!(timeout(1.0));
        both(name, spare);
    }
);

agrees!(
    fn a_lock_is_taken_between_yields() {
        let log = Arc::new(Mutex::new(Vec::new()));
        log.lock().unwrap().push(roll());
        yield_!(timeout(1.0));
        show(&*log.lock().unwrap());
        yield_!(timeout(1.0));
    }
);
