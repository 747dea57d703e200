//! Locals cross a yield with no annotation that plain Rust would not need.

use desim_difftest::harness::values::*;

use super::twins::agrees;

agrees!(
    fn an_empty_vec_gets_its_type_after_the_yield() {
        let mut items = Vec::new();
        yield_!(timeout(1.0));
        items.push(token(1));
        show(&items);
    }
);

agrees!(
    fn a_loop_body_settles_a_type_that_its_exit_needs() -> u32 {
        let mut queue = Vec::new();
        loop {
            if queue.len() == 2 {
                break;
            }
            queue.push(yield_!(echo(Job {
                item: token(1),
                size: 2
            })));
        }
        queue[0].size
    }
);

agrees!(
    fn a_bare_number_gets_its_type_after_the_yield() {
        let (small, default, fraction) = (200, 7, 0.1);
        yield_!(timeout(1.0));
        let (small, fraction): (u8, f32) = (small, fraction);
        show(&(small.wrapping_mul(2), size_of_val(&default), fraction));
    }
);

agrees!(
    fn an_option_is_filled_later() {
        let mut latest = None;
        while more() {
            yield_!(timeout(1.0));
            latest = Some(token(roll()));
        }
        show(&latest);
    }
);

agrees!(
    fn an_option_that_is_never_read_is_filled_later() {
        let mut latest = None;
        yield_!(timeout(1.0));
        latest.replace(token(1));
        yield_!(timeout(1.0));
    }
);

agrees!(
    fn a_map_gets_its_types_inside_a_loop() {
        let mut counts = std::collections::BTreeMap::new();
        for _ in 0..3 {
            let key = yield_!(echo(roll()));
            *counts.entry(key).or_insert(0) += 1;
        }
        show(&counts);
    }
);

agrees!(
    fn an_iterator_chain_crosses_yields() {
        let step = roll();
        let mut squares = (1..4)
            .map(move |it| see(it * it + step))
            .filter(|it| *it != 2);
        yield_!(timeout(1.0));
        show(&squares.next());
        for (position, square) in squares.enumerate() {
            yield_!(timeout(1.0));
            both(position, square);
        }
    }
);

agrees!(
    fn a_closure_gets_its_parameter_type_after_the_yield() -> u32 {
        let same = |it| it;
        yield_!(timeout(1.0));
        same(roll())
    }
);

agrees!(
    fn an_annotation_guides_the_branches() {
        let parsed: u8 = if flip() {
            yield_!(echo("1")).parse().unwrap()
        } else {
            Default::default()
        };
        let shown: Arc<dyn std::fmt::Debug + Send + Sync> = if yield_!(echo(flip())) {
            Arc::new(parsed)
        } else {
            Arc::new(token(1))
        };
        yield_!(timeout(1.0));
        show(&shown);
    }
);

agrees!(
    fn an_argument_is_coerced_though_a_yield_follows() {
        fn describe(text: &str, numbers: &[u32], function: fn(u32) -> u32, count: u32) {
            both((text, numbers), function(count));
        }
        let (text, numbers) = ("text".to_owned(), [1, 2]);
        describe(&text, &numbers, |it| it.pow(2), yield_!(echo(3)));
    }
);

agrees!(
    fn an_annotation_coerces_the_branches() {
        let slice: &[u32] = if yield_!(echo(flip())) { &[1] } else { &[1, 2] };
        let function: fn(u32) -> u32 = if flip() {
            yield_!(timeout(1.0));
            see
        } else {
            eat::<u32>
        };
        yield_!(timeout(1.0));
        function(slice[0]);
    }
);

agrees!(
    fn the_return_type_guides_the_result() -> Vec<u64> {
        if flip() {
            return Vec::new();
        }
        (0..yield_!(echo(3))).collect()
    }
);
