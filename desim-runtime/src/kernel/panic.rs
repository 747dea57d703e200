//! Turning a panic in the model's code into an error that names its culprit.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind, set_hook, take_hook};
use std::sync::Once;

use super::body::Body;
use super::env::Env;
use super::error::{ErrorKind, SimError, is_in_model};
use super::inspect::view::location_of;
use super::node::BARE;
use super::schedule::{Id, NONE};

type Payload = dyn Any + Send;

thread_local! {
    /// The text, file and line of the latest panic. A caught one does not say where it was raised,
    /// and only a hook is told.
    static LAST_PANIC: RefCell<Option<(String, String, u32)>> = const { RefCell::new(None) };
    static IS_QUIET: Cell<bool> = const { Cell::new(false) };
}

/// Puts a hook in front of the present one, once, which notes where each panic is raised.
///
/// A hook belongs to the whole program, so this is tested in one of its own:
///
/// ```
/// use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
///
/// static HEARD: AtomicU32 = AtomicU32::new(0);
/// let listen = || std::panic::set_hook(Box::new(|_| _ = HEARD.fetch_add(1, Relaxed)));
/// let fail = || {
///     let mut env = desim_runtime::Env::new();
///     env.call_after(1.0, |_| panic!("slipped"));
///     env.run().unwrap_err().message().to_owned()
/// };
/// for heard in [2, 4] {
///     listen();
///     assert_eq!(fail(), "panicked: slipped");
///     assert!(std::thread::spawn(|| panic!()).join().is_err());
///     assert_eq!(HEARD.load(Relaxed), heard);
/// }
/// ```
pub(super) fn watch_for_panics() {
    static HOOK: Once = Once::new();
    if HOOK.is_completed() || std::thread::panicking() {
        return;
    }
    HOOK.call_once(|| {
        let earlier = take_hook();
        set_hook(Box::new(move |panic| {
            let text = panic_text(panic.payload());
            let note = (panic.location()).map(|at| (text, at.file().to_owned(), at.line()));
            // This fails only while the thread is being torn down.
            let _ = LAST_PANIC.try_with(|last| last.replace(note));
            if !IS_QUIET.get() {
                earlier(panic);
            }
        }));
    });
}

/// Does work that catches and reports its own panics, without the usual message for each.
#[cfg(feature = "experiment")]
pub(crate) fn quietly<T>(work: impl FnOnce() -> T) -> T {
    watch_for_panics();
    let was_quiet = IS_QUIET.replace(cfg!(panic = "unwind"));
    let outcome = work();
    IS_QUIET.set(was_quiet);
    outcome
}

pub(crate) fn panic_text(payload: &Payload) -> String {
    let text = payload.downcast_ref::<&str>().copied();
    let text = text.or(payload.downcast_ref::<String>().map(String::as_str));
    format!("panicked: {}", text.unwrap_or("with no message"))
}

impl Env {
    #[cold]
    #[track_caller]
    pub(super) fn explain_unwind(&self, payload: &Payload) -> SimError {
        if let Some(error) = payload.downcast_ref::<SimError>() {
            return error.clone();
        }
        let mut error = self.error(ErrorKind::Panic, panic_text(payload));
        // The note is of another panic if this one came from another thread, or if the model has
        // replaced the hook.
        if let Ok(Some((text, file, line))) = LAST_PANIC.try_with(RefCell::take)
            && text == error.0.message
        {
            (error.0.file, error.0.line) = (file, line);
        }
        error
    }

    /// Calls code of the model's that can leave nothing half done, since it can only read.
    #[inline]
    #[track_caller]
    pub(super) fn attempt<T>(&self, work: impl FnOnce() -> T) -> Result<T, SimError> {
        match catch_unwind(AssertUnwindSafe(work)) {
            Ok(value) => Ok(value),
            Err(payload) => Err(self.explain_unwind(&*payload)),
        }
    }

    /// As `attempt`, for a call with no `Result` to return. The error names `culprit`.
    #[track_caller]
    pub(crate) fn attempt_for<T>(
        &self,
        culprit: impl Fn() -> String,
        work: impl FnOnce() -> T,
    ) -> T {
        watch_for_panics();
        match self.attempt(work) {
            Ok(value) => value,
            Err(error) => self.unwind(error.blaming(culprit())),
        }
    }

    /// Does a node's work in a run. A panic that no process answers for names that node.
    #[inline(always)]
    pub(super) fn on_behalf_of(&mut self, id: Id, work: impl FnOnce(&mut Self)) {
        if let Err(payload) = catch_unwind(AssertUnwindSafe(|| work(self))) {
            self.blame_node(id, payload);
        }
    }

    #[cold]
    #[inline(never)]
    fn blame_node(&self, id: Id, payload: Box<Payload>) -> ! {
        let has_name = self.nodes.get(id).is_some_and(|it| it.kind != BARE);
        if payload.is::<SimError>() || !has_name {
            resume_unwind(payload);
        }
        self.unwind(self.explain_unwind(&*payload).blaming(self.describe(id)))
    }

    /// Carries on an unwinding that has come out of a process or a callback.
    ///
    /// Its body is dropped only here, since a second panic during the unwinding would abort.
    #[cold]
    #[inline(never)]
    pub(super) fn wreck(&mut self, body: Box<dyn Body>, payload: Box<Payload>) -> ! {
        let mut error = self.explain_unwind(&*payload);
        let report = &mut *error.0;
        match location_of(&*body).filter(|it| is_in_model(it.0)) {
            Some((file, line)) if !is_in_model(&report.file) => {
                (report.file, report.line) = (file.to_owned(), line);
            }
            // It may be a library's line, which does not say what the model was doing.
            Some((file, line)) if file != report.file && !payload.is::<SimError>() => {
                report.message = format!("{}; it had passed {file}:{line}", report.message);
            }
            _ => {}
        }
        if let Err(second) = self.attempt(|| drop(body)) {
            error = error.followed_by(&second);
        }
        if self.turn.running {
            self.unwind(error);
        }
        // It was being terminated between runs.
        self.broken.get_or_insert(error);
        self.turn.active = NONE;
        resume_unwind(payload)
    }
}
