//! Yields inside every kind of control flow.

use desim_difftest::harness::values::*;

use super::twins::agrees;

agrees!(
    fn else_if_chains() -> u32 {
        if yield_!(echo(flip())) {
            yield_!(echo(1))
        } else if yield_!(echo(flip())) {
            see(2)
        } else {
            yield_!(timeout(1.0));
            3
        }
    }
);

agrees!(
    fn a_let_chain_drops_its_bindings_before_the_else() {
        if let Some(first) = maybe(token(1))
            && yield_!(echo(flip()))
            && let Some(second) = yield_!(echo(maybe(token(2))))
        {
            yield_!(timeout(1.0));
            both(&first, &second);
        } else {
            yield_!(timeout(1.0));
        }
    }
);

agrees!(
    fn a_guard_that_yields_falls_through_to_later_arms() -> u32 {
        match roll() {
            0 => yield_!(echo(10)),
            n if yield_!(echo(n)) == 1 => 11,
            n if yield_!(echo(flip())) => n,
            _ => yield_!(echo(13)),
        }
    }
);

agrees!(
    fn a_while_condition_is_evaluated_on_every_round() {
        while yield_!(echo(more())) {
            if flip() {
                continue;
            }
            yield_!(timeout(1.0));
        }
    }
);

agrees!(
    fn while_let_pops_until_empty() {
        let mut stack = vec![token(1), token(2), token(3)];
        while let Some(top) = stack.pop() {
            yield_!(timeout(1.0));
            top.peek();
        }
    }
);

agrees!(
    fn labels_reach_outer_loops() -> u32 {
        let mut total = 0;
        'rows: for row in 0..3 {
            let _row = token(row);
            for column in 0..3 {
                let _cell = token(column);
                total += yield_!(echo(column));
                match roll() {
                    0 => continue 'rows,
                    1 if row > 0 => break 'rows,
                    2 => break,
                    _ => {}
                }
            }
        }
        total
    }
);

agrees!(
    fn a_loop_breaks_with_a_value() -> Token {
        loop {
            let candidate = token(roll());
            let _other = token(0);
            if !yield_!(echo(more())) {
                break yield_!(echo(candidate));
            }
        }
    }
);

agrees!(
    fn a_labelled_block_breaks_with_a_value() {
        let chosen = 'choice: {
            let early = token(1);
            if yield_!(echo(flip())) {
                break 'choice early;
            }
            yield_!(echo(token(2)))
        };
        yield_!(timeout(1.0));
        chosen.peek();
    }
);

agrees!(
    fn the_else_of_a_let_may_yield() -> u32 {
        let Some(mut item) = yield_!(echo(maybe(token(1)))) else {
            yield_!(timeout(1.0));
            return 0;
        };
        item.bump(yield_!(echo(2)))
    }
);

agrees!(
    fn nothing_falls_through_a_return() -> Token {
        let item = token(1);
        if flip() {
            yield_!(timeout(1.0));
            return item;
        }
        yield_!(timeout(1.0));
        item
    }
);

agrees!(
    fn a_question_mark_inside_a_return() -> Result<u32, Token> {
        let _kept = token(0);
        if flip() {
            return Ok(yield_!(echo(attempt(token(1))))? + attempt(token(2))?);
        }
        attempt(yield_!(echo(token(attempt(token(3))?))))
    }
);

agrees!(
    fn a_question_mark_converts_its_error() -> Result<u32, Option<Token>> {
        let count = yield_!(echo(attempt(token(1))))?;
        Ok(count + attempt(token(2))?)
    }
);

agrees!(
    fn a_question_mark_on_an_option() -> Option<u32> {
        let item = maybe(token(1))?;
        Some(item.plus(yield_!(echo(maybe(token(2))))?.peek()))
    }
);

agrees!(
    fn a_branch_that_panics_needs_no_value() -> u32 {
        let count = if roll() < 4 {
            yield_!(echo(1))
        } else {
            yield_!(timeout(1.0));
            unreachable!("a roll is below 4");
        };
        yield_!(echo(count))
    }
);

agrees!(
    fn a_yield_inside_a_yield() -> u32 {
        yield_!(echo(yield_!(echo(see(1))) + yield_!(echo(see(2)))))
    }
);

agrees!(
    fn a_body_need_not_yield(env: &mut Env, world: World) -> u32 {
        token(env[world.total]).peek()
    }
);

agrees!(
    fn slice_patterns_bind_across_a_yield() {
        match [roll(), roll(), roll()] {
            [0 | 1, rest @ ..] => {
                yield_!(timeout(1.0));
                show(&rest);
            }
            [first, .., last] => {
                see(first + yield_!(echo(last)));
            }
        }
    }
);
