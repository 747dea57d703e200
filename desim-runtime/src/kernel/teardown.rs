//! Dropping an `Env`.
//!
//! A `Drop` of the model's that panics during another's unwinding would abort the program. So each
//! process and each piece of state is dropped by itself, and the first panic is raised at the end.

use std::mem::{replace, take};

use super::boxed::Recursion;
use super::env::Env;
use super::panic::watch_for_panics;
use super::unread::print_error;

impl Drop for Env {
    fn drop(&mut self) {
        watch_for_panics();
        // Only an assignment to `*env` can drop it there.
        let mut first = self.is_in_its_run().then(|| self.replacement_error());
        while let Some(outcome) = self.dismiss_first_observer() {
            match outcome {
                Ok(observer) => first = first.or(self.attempt(|| drop(observer)).err()),
                Err(fault) => print_error(&fault.to_string()),
            }
        }
        for id in self.nodes.ids() {
            if let Some(body) = self.nodes[id].body.take()
                && let Err(error) = self.attempt(|| drop(body))
            {
                first.get_or_insert_with(|| error.blaming(self.describe(id)));
            }
        }
        let singletons = take(&mut self.singletons);
        let frame = replace(&mut self.turn.recursion, Recursion::NONE);
        let causes = (take(&mut self.failures), take(&mut self.interrupts));
        let rest = (frame, causes, take(&mut self.pools));
        first = first.or(self.attempt(|| drop(singletons)).err());
        first = first.or(self.attempt(|| drop(rest)).err());
        match first {
            Some(error) if std::thread::panicking() => print_error(&error.to_string()),
            Some(error) => self.unwind(error),
            None => {}
        }
    }
}
