//! One small body for each kind of fault that the differential tester has found.

use desim_difftest::harness::values::*;

use super::twins::agrees;

fn job() -> Job {
    Job {
        item: token(1),
        size: 2,
    }
}

agrees!(
    fn a_consumed_receiver_moves_before_its_arguments() {
        let (receiver, _later) = (token(1), token(2));
        receiver.merge(yield_!(echo(token(3))));
    }
);

agrees!(
    fn a_consumed_field_moves_before_the_arguments() {
        let order = order();
        order.spare.unwrap_or(yield_!(echo(token(4))));
    }
);

agrees!(
    fn a_scrutinee_lasts_to_the_end_of_the_enclosing_statement() {
        (match token(roll()).peek() {
            0 => token(1),
            1 => token(2),
            _ => yield_!(echo(token(3))),
        })
        .peek();
    }
);

agrees!(
    fn a_scrutinee_lasts_through_a_later_yield_of_its_statement() {
        see(match maybe(token(1)) {
            Some(_) => 1,
            None => 2,
        } + yield_!(echo(1)));
    }
);

agrees!(
    fn the_temporaries_of_a_scrutinee_last_through_a_guard_that_yields() {
        match job().duration() {
            0 => see(0),
            _ if yield_!(echo(flip())) => see(1),
            _ => see(2),
        };
    }
);

agrees!(
    fn a_pending_operand_is_dropped_before_the_temporaries_of_its_statement() {
        both(token(1), token(2).plus(yield_!(echo(1))));
    }
);

agrees!(
    fn the_operands_and_temporaries_of_a_tail_are_dropped_together() -> u32 {
        both(token(1), (token(2).peek(), yield_!(echo(1))))
    }
);

agrees!(
    fn a_temporary_inside_vec_belongs_to_the_statement() {
        for _ in 0..vec![token(1).clone(); roll() as usize].len() {
            yield_!(timeout(1.0));
        }
    }
);

agrees!(
    fn what_a_let_leaves_is_dropped_before_its_temporaries() {
        let (kept, _) = (token(token(1).peek()), yield_!(echo(token(2))));
        kept.peek();
    }
);

agrees!(
    fn a_dead_borrow_does_not_stop_a_move() {
        let (first, second) = (token(1), token(2));
        let (borrow, closure) = (&first, |more| second.plus(more));
        closure(borrow.peek());
        both(first, second);
        yield_!(timeout(1.0));
    }
);

agrees!(
    fn a_struct_literal_in_matches() {
        show(&matches!(
            Job {
                item: token(1),
                size: roll()
            },
            Job { size: 1, .. }
        ));
        yield_!(timeout(1.0));
    }
);

agrees!(
    fn a_guard_may_borrow_what_its_arm_moves() {
        let option = maybe(token(roll()));
        match option {
            Some(item) if item == token(1) => yield_!(timeout(1.0)),
            Some(item) => drop(item),
            None => {}
        }
    }
);

agrees!(
    fn a_format_string_in_a_guard_sees_the_bindings_of_its_arm() {
        let item = token(1);
        match maybe(token(2)) {
            Some(item) if eat(format!("{item:?}")) == roll() => {}
            _ => yield_!(timeout(1.0)),
        }
        item.peek();
    }
);

agrees!(
    fn a_local_is_rebuilt_from_itself() {
        let mut job = job();
        job = Job { size: 1, ..job };
        yield_!(timeout(1.0));
        job.duration();
    }
);

agrees!(
    fn a_local_is_matched_again_after_an_arm_has_replaced_it() {
        let mut received = message();
        if let Message::One(item) = received {
            item.peek();
            received = message();
        }
        if let Message::Two { first, second } = received {
            both(first, second);
        }
        yield_!(timeout(1.0));
    }
);

agrees!(
    fn the_right_of_an_and_initialises_a_local_for_its_branch() {
        let item;
        if flip() && {
            item = yield_!(echo(token(1)));
            flip()
        } {
            item.peek();
        }
    }
);

agrees!(
    fn collections_move_out_of_a_struct_one_by_one() {
        let order = order();
        eat(order.parts);
        yield_!(timeout(1.0));
        show(&order.spare.is_some_and(|it| it.peek() > 1));
        eat(order.name.into_bytes());
        yield_!(timeout(1.0));
        order.item.peek();
    }
);

agrees!(
    fn a_let_else_that_binds_nothing_may_yield_on_either_side() {
        let (0 | 1) = yield_!(echo(roll())) else {
            return;
        };
        let 0 = roll() else {
            yield_!(timeout(1.0));
            return;
        };
        roll();
    }
);

agrees!(
    fn a_move_closure_takes_the_whole_of_an_arc() {
        let shared = Arc::new(job());
        apply(move |more| shared.item.plus(more), 1);
        yield_!(timeout(1.0));
    }
);

agrees!(
    fn the_value_of_a_match_statement_is_dropped_before_its_scrutinee() {
        match order() {
            Order { parts, .. } if parts.is_empty() => token(4),
            Order { spare: _spare, .. } => yield_!(echo(token(5))),
        };
        match maybe(token(6)) {
            Some(_) => yield_!(echo(token(7))),
            None => token(8),
        };
    }
);

agrees!(
    fn matches_may_begin_an_expression() -> bool {
        yield_!(timeout(1.0));
        matches!(message(), Stop | Message::One(_)) && flip()
    }
);

agrees!(
    fn a_move_closure_takes_its_captures_before_a_later_argument() {
        let (captured, _later) = (token(1), token(2));
        apply(move |more| captured.plus(more), yield_!(echo(1)));
    }
);

agrees!(
    fn an_ignored_value_is_dropped_before_the_scrutinee() {
        let _ = match maybe(token(1)) {
            Some(_) => yield_!(echo(token(2))),
            None => token(3),
        };
    }
);

agrees!(
    fn the_element_of_a_repeating_vec_is_an_operand() -> Vec<Token> {
        vec![token(1); token(2).plus(yield_!(echo(1))) as usize]
    }
);

agrees!(
    fn an_owning_iterator_outlasts_a_yield_that_leaves_its_loop() {
        for (position, item) in vec![token(1), token(2)].into_iter().enumerate() {
            if flip() {
                yield_!(echo((position, item)));
                break;
            }
        }
    }
);

agrees!(
    fn the_operands_of_an_arm_are_dropped_before_its_temporaries() -> u32 {
        match roll() {
            0 => 0,
            1 => 1,
            _ => both(token(1), token(2).plus(yield_!(echo(1)))),
        }
    }
);

agrees!(
    fn a_guard_reads_a_binding_that_is_saved() {
        let kept = token(3);
        match Some(job()) {
            Some(kept) if kept.duration() > 1 => _ = yield_!(echo(kept.size)),
            Some(other) if other.size > 0 => _ = yield_!(echo(0)),
            _ => {}
        }
        let message = maybe(token(1));
        match message {
            Some(item) if item.plus(1) > 1 => _ = yield_!(echo(item.plus(2))),
            _ => {}
        }
        kept.finish();
    }
);

agrees!(
    fn a_guard_follows_alternatives_that_move() {
        let outcome = attempt(token(1));
        match outcome {
            Ok(count) if count > 1 => {}
            other => {
                let either = other.map(token);
                match either {
                    Ok(item) | Err(item) if item.plus(1) > 1 => _ = yield_!(echo(item)),
                    _ => {}
                }
            }
        }
        yield_!(timeout(1.0));
    }
);

agrees!(
    fn a_closure_ahead_of_a_yield_borrows_and_copies() -> u32 {
        let (read, mut written, copied) = (token(1), token(2), roll());
        apply(
            |more| written.bump(read.plus(more + copied)),
            yield_!(echo(1)),
        );
        apply(|more| read.plus(more), yield_!(echo(2))) + written.finish()
    }
);

agrees!(
    fn an_operand_is_dropped_when_a_later_one_reads_env_and_leaves(
        env: &mut Env,
        _world: World,
    ) -> Option<u32> {
        fn spend(_: &mut Env, item: Token, more: u32) -> u32 {
            item.finish_with(more)
        }
        fn price(_: &Env) -> Option<u32> {
            flip().then_some(1)
        }
        let (first, _second) = (token(1), token(2));
        Some(spend(env, first, price(env)?))
    }
);

#[derive(Clone, Debug)]
struct Noisy;

impl Noisy {
    #[expect(clippy::unused_self, reason = "it is there to be borrowed")]
    fn pass(&self, number: u32) -> u32 {
        see(number)
    }
}

impl Drop for Noisy {
    fn drop(&mut self) {
        see(7);
    }
}

agrees!(
    fn a_unit_struct_with_a_destructor_is_made_where_it_is_written() {
        let _extended = &Noisy;
        both(Noisy, yield_!(echo(1)));
        Noisy.pass(yield_!(echo(2)));
    }
);
