//! Shadowing, patterns, closures, nested items and macros.

use desim_difftest::harness::values::*;

use super::twins::agrees;

agrees!(
    fn a_shadowed_local_comes_back() {
        let item = token(1);
        {
            let item = token(item.peek() + 1);
            yield_!(timeout(1.0));
            item.peek();
        }
        yield_!(timeout(1.0));
        item.peek();
    }
);

agrees!(
    fn a_shadowed_local_lives_to_the_end_of_its_scope() {
        let item = token(1);
        let item = item.peek();
        yield_!(timeout(1.0));
        let item = token(item + yield_!(echo(item)));
        yield_!(timeout(1.0));
        item.peek();
    }
);

agrees!(
    fn a_loop_body_shadows_afresh_on_each_round() {
        let count = 1;
        for step in 0..2 {
            see(count);
            let count = count + step + 1;
            yield_!(timeout(1.0));
            see(count);
        }
    }
);

agrees!(
    fn constants_and_unit_variants_are_not_bindings() -> u32 {
        let first = match roll() {
            LIMIT => yield_!(echo(LIMIT)),
            other => yield_!(echo(other + 10)),
        };
        match message() {
            Stop => yield_!(echo(first)) + eat(Stop),
            other => yield_!(echo(first)) + eat(other),
        }
    }
);

agrees!(
    #[expect(non_upper_case_globals, reason = "the name gives no hint")]
    fn a_constant_in_lower_case_is_not_a_binding() -> u32 {
        const limit: u32 = 2;
        match roll() {
            limit => yield_!(echo(1)) + limit,
            0 => 0,
            _ => yield_!(echo(0)),
        }
    }
);

agrees!(
    #[expect(non_snake_case, reason = "models take their names from formulas")]
    fn a_local_in_upper_case_is_a_binding() -> u32 {
        let N = roll();
        let (K, L) = (roll(), token(1));
        for T in 0..2 {
            yield_!(timeout(1.0));
            see(T);
        }
        N + K + L.peek()
    }
);

agrees!(
    fn a_local_may_share_its_name_with_a_function_or_a_field() -> Job {
        let size = roll();
        let token = token(size);
        yield_!(timeout(1.0));
        let item = token;
        let r#type = yield_!(echo(size));
        yield_!(timeout(1.0));
        see(r#type);
        Job { item, size }
    }
);

agrees!(
    fn a_format_string_uses_what_it_captures() {
        let (item, width, precision) = (token(1), 8, 2);
        yield_!(timeout(1.0));
        eat(format!("{{item}} {item:?} {:width$.precision$}", 0.5));
    }
);

agrees!(
    fn a_closure_owns_its_jumps() -> Option<u32> {
        let halve = |number: u32| {
            if number == 0 {
                return Some(9);
            }
            Some(number.checked_sub(2)? / 2)
        };
        yield_!(timeout(1.0));
        show(&halve(roll()));
        yield_!(timeout(1.0));
        halve(roll())
    }
);

agrees!(
    fn a_closure_parameter_shadows_a_saved_local() -> u32 {
        let item = token(1);
        yield_!(timeout(1.0));
        let total = [token(2)]
            .into_iter()
            .map(|item| item.finish() + 1)
            .sum::<u32>();
        yield_!(timeout(1.0));
        total + item.peek()
    }
);

agrees!(
    fn a_move_closure_keeps_its_own_state() {
        let (mut count, item) = (0, token(1));
        let mut next = move || {
            count += item.peek();
            count
        };
        for _ in 0..2 {
            yield_!(timeout(1.0));
            see(next());
        }
        see(count);
    }
);

agrees!(
    #[allow(clippy::items_after_statements, reason = "that is what is tested")]
    fn nested_items_are_seen_on_both_sides_of_a_yield() -> u32 {
        let before = Local(halve(4).unwrap_or(STEP));
        yield_!(timeout(1.0));
        #[derive(Clone)]
        struct Local(u32);
        const STEP: u32 = 3;
        fn halve(before: u32) -> Option<u32> {
            if before == 0 {
                return None;
            }
            Some(before.checked_sub(1)? / 2)
        }
        yield_!(timeout(1.0));
        before.0 + STEP
    }
);

agrees!(
    fn an_import_holds_across_a_yield() {
        if flip() {
            use std::cmp::Ordering::{self, Less};
            let order: Ordering = roll().cmp(&2);
            yield_!(timeout(1.0));
            show(&(order == Less));
        }
    }
);

agrees!(
    fn a_nested_static_exists_once() -> bool {
        static ONLY: u8 = 0;
        let before = (&raw const ONLY).addr();
        yield_!(timeout(1.0));
        before == (&raw const ONLY).addr()
    }
);

agrees!(
    fn a_local_macro_sees_the_local_that_it_was_defined_with() {
        let item = token(1);
        macro_rules! first {
            () => {
                item.peek()
            };
        }
        let item = token(2);
        yield_!(timeout(1.0));
        both(first!(), item.peek());
    }
);

macro_rules! twice {
    ($value:expr) => {
        $value + $value
    };
}

agrees!(
    fn an_unknown_macro_uses_a_saved_local() -> u32 {
        let item = token(1);
        yield_!(timeout(1.0));
        let total = twice!(item.peek());
        yield_!(timeout(1.0));
        total + item.peek()
    }
);

agrees!(
    fn the_names_of_generated_code_are_free() -> u32 {
        #[derive(Clone)]
        struct State(u32);
        #[derive(Clone)]
        struct Frame(u32);
        #[derive(Clone)]
        struct Slot(u32);
        let (state, frame, wait) = (State(1), Frame(2), Slot(3));
        yield_!(timeout(1.0));
        state.0 + frame.0 + wait.0
    }
);

/// A model that imports by name, and has items that are named like std's.
#[deny(unused_imports)]
#[expect(dead_code, unused_macros, reason = "they only hide std's")]
mod without_the_prelude {
    use desim_runtime::{Env, timeout, try_, yield_};

    mod core {}
    struct Ok;
    struct Option;
    struct Result;
    trait Send {}
    macro_rules! panic {
        () => {};
    }

    #[desim_runtime::process]
    fn count(env: &mut Env) -> f64 {
        for _ in 0..2 {
            assert!(try_!(yield_!(timeout(1.0))).is_ok());
        }
        desim_runtime::yield_!(timeout(1.0));
        env.now()
    }

    #[test]
    fn a_process_needs_only_the_names_that_it_writes() {
        let mut env = Env::new();
        let counting = env.process(count());
        assert_eq!(env.run_until(counting).unwrap(), 3.0);
    }
}
