//! Attributes inside a body. In this crate `test` holds and `not(test)` does not.

use desim_difftest::harness::values::*;

use super::twins::agrees;

agrees!(
    fn a_statement_that_yields_is_configured_in_or_out() {
        #[cfg(test)]
        yield_!(echo(see(1)));
        #[cfg(not(test))]
        yield_!(echo(missing()));
        #[cfg(any(unix, windows))]
        {
            yield_!(timeout(1.0));
        }
        see(2);
    }
);

agrees!(
    fn a_shadow_that_is_configured_out_hides_nothing() -> u32 {
        let item = token(1);
        #[cfg(not(test))]
        let item = token(2);
        #[cfg(not(test))]
        drop(item);
        yield_!(timeout(1.0));
        item.peek()
    }
);

agrees!(
    fn arms_and_elements_are_configured() {
        match roll() {
            #[cfg(not(test))]
            0 => yield_!(missing()),
            #[cfg(test)]
            1 => yield_!(timeout(1.0)),
            2 => drop(token(2)),
            _ => {}
        }
        show(&[
            #[cfg(not(test))]
            yield_!(echo(1)),
            yield_!(echo(2)),
        ]);
    }
);

agrees!(
    fn a_lint_attribute_stays_on_its_statement() {
        #[expect(unused_variables, reason = "the attribute is what is tested")]
        let unused = yield_!(echo(token(1)));
        #[allow(clippy::cast_possible_truncation)]
        let small = yield_!(echo(roll())) as u8;
        #[allow(clippy::cast_possible_truncation)]
        for _ in 0..2 {
            yield_!(timeout(1.0));
            both(small, roll() as u8);
        }
    }
);
