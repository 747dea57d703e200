//! A borrow that crosses no yield is allowed, even while its name is in scope at one.

use desim_difftest::harness::values::*;

use super::twins::agrees;

agrees!(
    fn a_reference_that_is_not_used_again() {
        let mut item = token(1);
        let shared = &item;
        shared.peek();
        yield_!(timeout(1.0));
        let unique = &mut item;
        unique.bump(1);
        yield_!(timeout(1.0));
        item.peek();
    }
);

agrees!(
    fn a_reference_is_used_in_a_branch_before_its_yield() {
        let item = token(1);
        let borrowed = &item;
        if flip() {
            borrowed.peek();
            yield_!(timeout(1.0));
        } else {
            yield_!(timeout(f64::from(borrowed.peek())));
        }
    }
);

agrees!(
    fn a_reference_is_used_after_a_branch_that_yields_and_leaves() -> u32 {
        let item = token(1);
        let borrowed = &item;
        if flip() {
            yield_!(timeout(1.0));
            return 0;
        }
        borrowed.peek()
    }
);

agrees!(
    fn a_reference_is_used_after_a_loop_that_it_was_made_in() -> u32 {
        let items = [token(1), token(2)];
        let found = loop {
            yield_!(timeout(1.0));
            if !more() {
                break &items[1];
            }
        };
        found.peek()
    }
);

agrees!(
    fn a_borrowing_loop_between_yields() {
        let mut items = vec![token(1), token(2)];
        yield_!(timeout(1.0));
        for item in &mut items {
            item.bump(1);
        }
        let total: u32 = items.iter().map(Token::peek).sum();
        yield_!(timeout(f64::from(total + 1)));
    }
);

agrees!(
    fn a_match_on_a_reference_copies_before_it_yields() {
        let received = message();
        match &received {
            Message::One(item) => yield_!(timeout(f64::from(item.peek()))),
            Message::Count(count) => drop(yield_!(echo(token(*count)))),
            _ => {}
        }
        show(&received);
    }
);

agrees!(
    fn the_first_item_is_read_before_a_yield() {
        let items = vec![token(1)];
        if let Some(first) = items.first() {
            let delay = f64::from(first.peek());
            yield_!(timeout(delay));
        }
        eat(items);
    }
);

agrees!(
    fn a_borrowing_closure_ends_before_the_yield() {
        let mut item = token(1);
        let mut bump = || item.bump(1);
        bump();
        bump();
        yield_!(timeout(1.0));
        item.peek();
    }
);

agrees!(
    fn a_borrow_with_a_destructor_ends_in_the_argument() {
        let item = token(1);
        yield_!(timeout(f64::from(item.watch().0.peek())));
    }
);

agrees!(
    fn static_references_cross_yields() {
        const NAMES: &[&str] = &["lathe", "mill"];
        let (greeting, numbers) = ("hello", &[1, 2]);
        for name in NAMES {
            yield_!(timeout(1.0));
            both(greeting, name);
        }
        for letter in "ab".chars() {
            both(letter, yield_!(echo(numbers[0])));
        }
        for (position, name) in NAMES.iter().enumerate() {
            yield_!(timeout(1.0));
            both(position, name);
        }
    }
);

agrees!(
    fn shared_state_is_borrowed_between_yields(env: &mut Env, world: World) {
        let list = &mut env[world.list];
        list.push(roll());
        yield_!(timeout(1.0));
        let list = &env[world.list];
        show(list);
        env[world.total] += yield_!(echo(2));
    }
);

agrees!(
    fn what_cannot_be_sent_may_live_between_yields() {
        yield_!(timeout(1.0));
        {
            let local = std::rc::Rc::new(token(1));
            local.peek();
        }
        let dropped = std::rc::Rc::new(token(2));
        drop(dropped);
        yield_!(timeout(1.0));
    }
);
