//! Operands are evaluated once, in Rust's order, on their own side of a yield.

use desim_difftest::harness::values::*;

use super::twins::agrees;

agrees!(
    fn an_operand_is_read_before_a_later_yield_changes_it() -> u32 {
        let mut count = 1;
        count * 10
            + yield_!(echo({
                count += 1;
                count
            }))
            + count
    }
);

agrees!(
    fn a_second_resume_does_not_overwrite_the_first() {
        show(&[yield_!(echo(1)), yield_!(echo(2)), yield_!(echo(3))]);
        both(yield_!(echo(token(1))), yield_!(echo(token(2))));
    }
);

agrees!(
    fn fields_are_evaluated_as_written() -> Pair {
        Pair {
            right: token(see(1)),
            left: yield_!(echo(token(see(2)))),
        }
    }
);

agrees!(
    fn the_base_of_a_struct_comes_last() -> Job {
        let old = Job {
            item: token(1),
            size: 1,
        };
        Job {
            size: yield_!(echo(2)),
            ..old
        }
    }
);

agrees!(
    fn short_circuits_skip_their_yields() {
        show(&(flip() && yield_!(echo(flip()))));
        show(&(yield_!(echo(flip())) || yield_!(echo(flip())) && flip()));
        show(&(token(roll()).peek() > 1 || yield_!(echo(flip()))));
    }
);

agrees!(
    fn the_right_of_an_assignment_comes_first() {
        let mut cells = [0; 4];
        cells[roll() as usize] = yield_!(echo(roll()));
        cells[roll() as usize] += yield_!(echo(roll()));
        cells[yield_!(echo(roll())) as usize] = roll();
        show(&cells);
    }
);

agrees!(
    fn an_overloaded_compound_assignment() -> Token {
        let mut item = token(1);
        item += yield_!(echo(2));
        item
    }
);

agrees!(
    fn a_destructuring_assignment() {
        let (mut first, mut second) = (token(1), token(2));
        both(&first, &second);
        (second, first) = (first, yield_!(echo(token(3))));
        yield_!(timeout(1.0));
        both(first, second);
    }
);

agrees!(
    fn a_local_receiver_waits_for_its_argument() -> Vec<Token> {
        let mut items = vec![token(1)];
        items.push(yield_!(echo(token(2))));
        items.insert(items.len() - 1, yield_!(echo(token(3))));
        items
    }
);

agrees!(
    fn a_computed_receiver_comes_before_its_argument() -> u32 {
        token(see(1)).plus(yield_!(echo(see(2)))) + token(3).finish_with(yield_!(echo(1)))
    }
);

agrees!(
    fn a_copied_receiver_is_read_before_its_argument_changes_it() -> u32 {
        let mut base = 2_u32;
        base.pow(yield_!(echo({
            base += 1;
            base
        })))
    }
);

agrees!(
    fn the_index_of_a_receiver_is_fixed_before_the_argument() {
        let mut rows = [Vec::new(), Vec::new()];
        rows[roll() as usize % 2].push(yield_!(echo(roll())));
        show(&rows);
    }
);

agrees!(
    fn the_callee_comes_before_its_arguments() -> u32 {
        fn choose() -> fn(u32) -> u32 {
            roll();
            see
        }
        choose()(yield_!(echo(roll())))
    }
);

agrees!(
    fn ranges_casts_and_negation() {
        show(&(roll()..yield_!(echo(roll()))));
        show(&-i64::from(yield_!(echo(roll()))));
        show(&(yield_!(echo(roll())) as usize));
    }
);

agrees!(
    fn yields_in_format_arguments() {
        let (name, width) = ("pump", 6);
        println!("{name} {} {}", roll(), yield_!(echo(roll())));
        eat(format!(
            "{name:>width$} {} {last}",
            roll(),
            last = yield_!(echo(roll()))
        ));
        writeln!(Console, "{:?} {:?}", token(1), yield_!(echo(token(2)))).unwrap();
    }
);

agrees!(
    fn yields_in_vec() {
        eat(vec![token(1), yield_!(echo(token(2))), token(3)]);
        eat(vec![token(4); yield_!(echo(2))]);
    }
);

agrees!(
    fn yields_in_assertions() {
        assert!(yield_!(echo(roll())) < 4);
        assert!(roll() < 4, "never evaluated: {}", yield_!(echo(roll())));
        assert_eq!(token(1), yield_!(echo(token(1))));
        debug_assert_ne!(yield_!(echo(1)), see(2));
        show(&matches!(yield_!(echo(message())), Stop | Message::One(_)));
    }
);
