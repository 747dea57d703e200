//! Turning a panic in the model into an error.

use std::any::Any;
use std::cell::RefCell;
use std::panic::{set_hook, take_hook};
use std::sync::Once;

use super::env::Env;
use super::error::{ErrorKind, SimError};

thread_local! {
    /// A caught panic does not say where it was raised. Only a hook is told.
    static LAST_PANIC: RefCell<Option<(String, u32)>> = const { RefCell::new(None) };
}

/// Puts a hook in front of the present one, once, which notes where each panic is raised.
pub(super) fn watch_for_panics() {
    static HOOK: Once = Once::new();
    if std::thread::panicking() {
        return;
    }
    HOOK.call_once(|| {
        let earlier = take_hook();
        set_hook(Box::new(move |panic| {
            let place = panic.location().map(|at| (at.file().to_owned(), at.line()));
            // This fails only while the thread is being torn down, when no model runs.
            let _ = LAST_PANIC.try_with(|last| last.replace(place));
            earlier(panic);
        }));
    });
}

impl Env {
    #[cold]
    #[track_caller]
    pub(super) fn explain_unwind(&self, payload: &(dyn Any + Send)) -> SimError {
        if let Some(error) = payload.downcast_ref::<SimError>() {
            return error.clone();
        }
        let text = payload.downcast_ref::<&str>().copied();
        let text = text.or(payload.downcast_ref::<String>().map(String::as_str));
        let message = format!("panicked: {}", text.unwrap_or("with no message"));
        let mut error = self.error(ErrorKind::Panic, message);
        if let Some(place) = LAST_PANIC.take() {
            (error.0.file, error.0.line) = place;
        }
        error
    }
}
