//! The mistakes that show once it is known which locals cross a yield.

use std::collections::BTreeSet;

use syn::{Error, Result};

use super::LocalPlan;
use crate::graph::{Entry, Segment};
use crate::liveness::Facts;
use crate::resolve::locals::{Locals, Origin, Use};
use crate::syntax::errors::Errors;

/// Refuses what cannot cross a yield, and returns the borrows that only types can acquit.
pub fn check(
    locals: &Locals,
    segments: &[Segment],
    facts: &Facts,
    plans: &[LocalPlan],
) -> Result<BTreeSet<usize>> {
    let (mut errors, mut long_loans) = (Errors::default(), BTreeSet::new());
    for (number, local) in locals.all.iter().enumerate() {
        let entered = segments.iter().zip(&facts.live);
        let mut crossings = entered.filter(|it| it.1.has(number)).map(|it| it.0.entry);
        let name = &local.name;
        match local.origin {
            Origin::Timeout
                if !local.is_generated() && crossings.any(|it| matches!(it, Entry::Resume(_))) =>
            {
                let message = format!(
                    "`{name}` is kept across a yield, but a `timeout` starts only when it is \
                     yielded; for one that starts here, write `env.timer(delay)`"
                );
                errors.at(name, message);
            }
            Origin::Closure {
                borrow: Some(span), ..
            } if crossings.next().is_some() => {
                let message = "this closure borrows, and is used after a yield; write `move` before \
                               it, and give it `env` as a parameter if it needs that";
                errors.add(Error::new(span, message));
            }
            Origin::Lent(Some(loan)) if crossings.next().is_some() => _ = long_loans.insert(loan),
            _ => {}
        }
    }
    check_reassignments(locals, facts, plans, &mut errors);
    errors.finish().map(|()| long_loans)
}

/// rustc sees these for itself, unless a later segment declares the local again.
fn check_reassignments(locals: &Locals, facts: &Facts, plans: &[LocalPlan], errors: &mut Errors) {
    let is_hidden = |it: usize| {
        let local = &locals.all[it];
        plans[it].has_witness && local.mutability.is_none() && !local.is_generated()
    };
    for Use { name, local, .. } in facts.reassignments.iter().map(|&it| &locals.uses[it]) {
        if local.is_some_and(is_hidden) {
            let message = format!(
                "cannot assign twice to immutable variable `{name}`; declare it with `let mut`"
            );
            errors.at(name, message);
        }
    }
}
