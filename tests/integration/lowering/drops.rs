//! Each value is dropped when, and only when, the plain function would drop it.

use desim_difftest::harness::values::*;

use super::twins::agrees;

fn job() -> Job {
    Job {
        item: token(1),
        size: 2,
    }
}

fn pair() -> Pair {
    Pair {
        left: token(1),
        right: token(2),
    }
}

agrees!(
    fn a_guard_that_is_never_mentioned_lasts_its_scope() {
        let _outer = guard();
        {
            let _inner = guard();
            yield_!(timeout(1.0));
        }
        yield_!(timeout(1.0));
    }
);

agrees!(
    fn a_local_that_is_only_borrowed_lasts_its_scope() {
        let (first, second) = (token(1), token(2));
        both(&first, &second);
        yield_!(timeout(1.0));
        let _third = token(3);
        yield_!(timeout(1.0));
    }
);

agrees!(
    fn an_underscore_keeps_nothing() {
        let kept = token(1);
        let _ = token(2);
        let _ = kept;
        yield_!(timeout(1.0));
    }
);

agrees!(
    fn a_local_that_is_passed_on_every_path_is_gone() {
        let lock = guard();
        if flip() {
            drop(lock);
        } else {
            yield_!(timeout(1.0));
            eat(lock);
        }
        yield_!(timeout(1.0));
    }
);

agrees!(
    fn a_local_that_is_moved_on_some_paths_has_a_drop_flag() {
        let (first, second) = (token(1), token(2));
        if flip() {
            eat(first);
        }
        yield_!(timeout(1.0));
        if flip() {
            yield_!(echo(second));
        }
        yield_!(timeout(1.0));
    }
);

agrees!(
    fn a_moved_local_can_be_assigned_again() {
        let mut item = token(1);
        while more() {
            eat(item);
            yield_!(timeout(1.0));
            item = token(2);
            yield_!(timeout(1.0));
        }
    }
);

agrees!(
    fn an_assignment_drops_the_old_value_after_the_yield() {
        let mut item = token(1);
        item.peek();
        item = yield_!(echo(token(2)));
        item.peek();
        yield_!(timeout(1.0));
    }
);

agrees!(
    fn a_deferred_local_is_dropped_in_the_order_of_its_let() {
        let (always, sometimes);
        let _between = token(1);
        yield_!(timeout(1.0));
        if flip() {
            always = token(2);
            sometimes = yield_!(echo(token(3)));
            sometimes.peek();
        } else {
            always = token(4);
        }
        yield_!(timeout(1.0));
        always.peek();
    }
);

agrees!(
    fn a_borrowing_method_leaves_its_receiver() {
        let (job, mut item) = (yield_!(echo(job())), token(3));
        item.bump(1);
        yield_!(timeout(f64::from(job.duration())));
    }
);

agrees!(
    fn a_consuming_method_takes_its_receiver() {
        let (job, lock) = (yield_!(echo(job())), guard());
        job.complete();
        yield_!(timeout(1.0));
        lock.unlock();
        yield_!(timeout(1.0));
    }
);

agrees!(
    fn the_consuming_methods_of_std_are_known() {
        let (list, option, text) = (vec![token(1)], maybe(token(2)), "text".to_owned());
        let (item, items) = (token(3), vec![token(4)].into_iter());
        yield_!(timeout(1.0));
        eat(list.into_iter().next());
        eat(option.map(Token::finish));
        eat(text.into_bytes());
        eat::<Option<Token>>(item.into());
        eat(items.last());
        yield_!(timeout(1.0));
    }
);

agrees!(
    fn a_copied_field_leaves_its_owner() {
        let job = job();
        see(job.size);
        yield_!(timeout(1.0));
    }
);

agrees!(
    fn a_field_may_be_moved_from_a_value_with_nothing_to_drop() {
        #[derive(Clone, Debug)]
        struct Ticket(u32);
        let tickets = (Ticket(1), Ticket(2));
        yield_!(timeout(1.0));
        see(std::convert::identity(tickets.0).0);
        yield_!(timeout(1.0));
    }
);

agrees!(
    fn a_partial_move_after_the_last_yield() {
        let pair = pair();
        yield_!(timeout(1.0));
        eat(pair.left);
        roll();
    }
);

agrees!(
    fn a_pattern_that_binds_every_field_leaves_nothing() {
        let pair = pair();
        yield_!(timeout(1.0));
        let Pair { right, left } = pair;
        yield_!(timeout(1.0));
        both(&left, &right);
    }
);

agrees!(
    fn a_match_on_a_message_may_be_followed_by_a_yield() {
        let received = yield_!(echo(message()));
        match received {
            Stop => {}
            Message::Count(count) => yield_!(timeout(f64::from(count + 1))),
            Message::One(item) => drop(yield_!(echo(item))),
            Message::Two { first, second } => drop((first, second.peek())),
        }
        yield_!(timeout(1.0));
    }
);

agrees!(
    fn a_match_that_moves_nothing_leaves_its_subject() {
        let received = message();
        if let Message::Two { .. } | Message::One(_) = received {
            yield_!(timeout(1.0));
        }
        yield_!(timeout(1.0));
    }
);

agrees!(
    fn values_inside_cloneable_containers_last_their_scope() {
        let (_job, _list) = (job(), vec![token(2), token(3)]);
        let shared = Arc::new(token(4));
        let _other = (Arc::clone(&shared), Some(token(5)));
        yield_!(timeout(1.0));
        drop(shared);
        yield_!(timeout(1.0));
    }
);

agrees!(
    fn a_temporary_lasts_to_the_end_of_its_statement() {
        see(token(1).peek() + yield_!(echo(1)) + token(2).peek());
        yield_!(timeout(1.0));
    }
);

agrees!(
    fn the_temporaries_of_a_scrutinee_last_through_its_arms() {
        match token(roll()).peek() {
            0 => yield_!(timeout(1.0)),
            1 => drop(token(1)),
            _ => drop(yield_!(echo(token(2)))),
        }
        for _ in 0..token(2).peek() {
            yield_!(timeout(1.0));
        }
    }
);

agrees!(
    fn the_temporaries_of_a_condition_end_before_its_branch() {
        if token(roll()).peek() > 1 {
            yield_!(timeout(1.0));
        }
    }
);

agrees!(
    fn a_let_extends_a_borrowed_temporary() {
        let _lock = &guard();
        yield_!(timeout(1.0));
        roll();
    }
);

agrees!(
    fn what_a_loop_has_not_reached_is_dropped_when_it_is_left() -> Option<Token> {
        let _outer = token(0);
        for item in [token(1), token(2), token(3)] {
            let _inner = token(4);
            yield_!(timeout(1.0));
            match roll() {
                0 => break,
                1 => return Some(item),
                _ => drop(maybe(item)?),
            }
        }
        yield_!(timeout(1.0));
        None
    }
);

agrees!(
    fn holds_end_on_every_way_out(env: &mut Env, world: World) -> Option<u32> {
        for _ in 0..3 {
            with_!(outer = world.pool.request(), {
                yield_!(outer);
                let _item = token(1);
                with_!(inner = world.pool.request(), {
                    yield_!(inner);
                    match yield_!(echo(roll())) {
                        0 => continue,
                        1 => break,
                        2 => return Some(held(env, world)),
                        _ => drop(maybe(token(2))?),
                    }
                });
                yield_!(timeout(1.0));
            });
        }
        Some(yield_!(echo(held(env, world))))
    }
);

agrees!(
    fn a_caught_interrupt_ends_only_what_is_inside(env: &mut Env, world: World) {
        let (_outside, taken) = (token(1), token(2));
        let outcome = try_!({
            let inside = taken;
            with_!(turn = world.pool.request(), {
                yield_!(turn);
                both(token(3), yield_!(echo(inside)))
            })
        });
        show(&outcome.ok());
        yield_!(echo(held(env, world)));
    }
);
