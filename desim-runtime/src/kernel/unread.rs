//! Errors that nobody reads.
//!
//! After `let _ = env.run()`, the figures of half a run would pass for those of a whole one.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;

/// The text of a run's error, which is printed if it is dropped before it has been read.
pub(super) struct Unread(Mutex<Option<String>>);

impl Unread {
    pub(super) fn new(text: String) -> Self {
        Self(Mutex::new(Some(text)))
    }

    pub(super) fn clear(&self) -> Option<String> {
        self.0.lock().ok()?.take()
    }
}

impl Drop for Unread {
    fn drop(&mut self) {
        if let Some(text) = self.clear() {
            print_error(&format!("a run failed, and its error was ignored: {text}"));
        }
    }
}

/// For an error that there is nobody to return to.
pub(super) fn print_error(text: &str) {
    // There is nowhere else to turn if this fails too.
    _ = catch_unwind(AssertUnwindSafe(|| eprintln!("error: {text}")));
}
