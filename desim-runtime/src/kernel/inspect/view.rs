//! What can be seen of a live process.

use std::fmt::{self, Display, Write};

use super::parts::{Inspector, Part, Show};
use crate::kernel::body::Body;
use crate::kernel::env::Env;
use crate::kernel::handle::Handle;
use crate::kernel::process::{ProcessHandle, ProcessId};
use crate::kernel::schedule::Id;
use crate::kernel::wait::Waiter;
use crate::machine::diagram::Diagram;

/// A printed local is cut short at this many characters.
const LONGEST_VALUE: usize = 200;

/// A look at a live process, from [`ProcessHandle::inspect`] or [`Env::processes`]. It prints all
/// that it knows.
///
/// ```
/// use desim_runtime::prelude::*;
///
/// #[process]
/// fn car(env: &mut Env) {
///     let mut trips = 0;
///     loop {
///         yield_!(timeout(2.0));
///         trips += 1;
///         println!("{trips}");
///     }
/// }
///
/// let mut env = Env::new();
/// let car = env.process(car());
/// env.run_until(5.0)?;
/// let view = car.inspect(&env).unwrap();
/// assert_eq!(view.waits_for().to_string(), "time 6");
/// assert_eq!(view.local("trips").unwrap(), "2");
/// # Ok::<(), SimError>(())
/// ```
#[derive(Clone, Copy)]
pub struct ProcessView<'a> {
    env: &'a Env,
    id: Id,
}

impl<T> ProcessHandle<T> {
    /// A look at it, unless it has ended.
    #[must_use]
    #[track_caller]
    pub fn inspect(self, env: &Env) -> Option<ProcessView<'_>> {
        let key = self.key();
        if !env.is_own(key) {
            env.raise_gone(key);
        }
        (env.is_live(key) && env.is_live_process(key.id)).then(|| env.view(key.id))
    }
}

impl Env {
    /// A look at every live process, oldest first.
    #[must_use]
    pub fn processes(&self) -> Vec<ProcessView<'_>> {
        let ids = self.nodes.ids().filter(|&id| self.is_live_process(id));
        let mut views: Vec<_> = ids.map(|id| self.view(id)).collect();
        views.sort_unstable_by_key(|view| self.nodes[view.id].stamp);
        views
    }

    pub(in crate::kernel) fn view(&self, id: Id) -> ProcessView<'_> {
        ProcessView { env: self, id }
    }
}

impl<'a> ProcessView<'a> {
    /// Its handle.
    #[must_use]
    pub fn id(self) -> ProcessId {
        ProcessId::from_key(self.env.nodes.key(self.id))
    }

    /// What messages call it.
    #[must_use]
    pub fn name(self) -> String {
        self.env.describe(self.id)
    }

    /// The file and line of the yield at which it is suspended, inside any `yield_from_!`. Before
    /// it has started that is its `fn`, and while it runs there is none.
    #[must_use]
    pub fn location(self) -> Option<(&'static str, u32)> {
        location_of(self.env.nodes[self.id].body.as_deref()?)
    }

    /// What it waits for, in words, such as `counter or time 12.5`.
    #[must_use]
    pub fn waits_for(self) -> impl Display + 'a {
        fmt::from_fn(move |f| {
            let mut outcome = None;
            self.visit_innermost(|part| {
                if let Part::Wait(wait) = part {
                    outcome = Some(wait.describe(self.env, Waiter(self.id), f));
                }
            });
            let otherwise = if self.is_running() {
                "nothing"
            } else {
                "its start"
            };
            outcome.unwrap_or_else(|| f.write_str(otherwise))
        })
    }

    /// The names of what it holds, in the order of its requests.
    #[must_use]
    pub fn holds(self) -> Vec<String> {
        let (env, _look) = (self.env, self.env.observers.look());
        let ring = env.nodes.ring_backwards(env.nodes[self.id].holds);
        let granted = ring.filter(|&id| env.is_granted_hold(id));
        let mut names: Vec<_> = granted.map(|id| env.describe_hold(id)).collect();
        names.reverse();
        names
    }

    /// The names and values of the locals that it keeps, in the order of their declaration. Those
    /// of a function that it runs with `yield_from_!` follow its own.
    ///
    /// A value is shown with `Debug`, or as `..` if it has none; a handle by its name, and
    /// [`Shared`](crate::Shared) state by its value. A local that is `Copy` and is not used again
    /// may not have been kept.
    #[must_use]
    pub fn locals(self) -> Vec<(&'static str, String)> {
        let mut locals = Vec::new();
        self.visit(|part| {
            if let Part::Local(name, show) = part {
                locals.push((name, self.text(show, usize::MAX)));
            }
        });
        locals
    }

    /// The value of the last of its [`locals`](Self::locals) that has this name.
    #[must_use]
    pub fn local(self, name: &str) -> Option<String> {
        let mut value = None;
        self.visit(|part| match part {
            Part::Local(found, show) if found == name => value = Some(self.text(show, usize::MAX)),
            _ => {}
        });
        value
    }

    /// The state diagram of its own function, with its present state marked. There is none while
    /// it runs.
    #[must_use]
    pub fn diagram(self) -> Option<Diagram> {
        let mut diagram = None;
        self.visit(|part| {
            if let Part::Function(blueprint, state) = part {
                diagram.get_or_insert(Diagram::new(blueprint, Some(state)));
            }
        });
        diagram
    }

    /// It is also so for the process that ended a run with a mistake or a panic.
    pub(super) fn is_running(self) -> bool {
        self.env.nodes[self.id].body.is_none()
    }

    fn visit(self, mut visit: impl FnMut(Part<'_>)) {
        self.show_to(Inspector::new(&mut visit));
    }

    /// As `visit`, in a time that does not grow with the depth of a recursion.
    pub(in crate::kernel) fn visit_innermost(self, mut visit: impl FnMut(Part<'_>)) {
        let mut inspector = Inspector::new(&mut visit);
        inspector.skips_callers = true;
        self.show_to(inspector);
    }

    fn show_to(self, mut inspector: Inspector<'_>) {
        let _look = self.env.observers.look();
        if let Some(body) = &self.env.nodes[self.id].body {
            body.inspect(&mut inspector);
        }
    }

    fn text(self, show: Show<'_>, room: usize) -> String {
        let mut text = Bounded(String::new(), room);
        let write = || write!(text, "{}", fmt::from_fn(|f| show(self.env, f)));
        if self.env.attempt_for(|| self.name(), write).is_err() {
            text.0.push_str("..");
        }
        text.0
    }
}

/// The last line that a process is known to have reached.
pub(in crate::kernel) fn location_of(body: &dyn Body) -> Option<(&'static str, u32)> {
    let mut location = None;
    let mut visit = |part: Part<'_>| {
        if let Part::Function(blueprint, state) = part {
            location = Some((blueprint.file, blueprint.states[state].line));
        }
    };
    let mut inspector = Inspector::new(&mut visit);
    inspector.skips_callers = true;
    body.inspect(&mut inspector);
    location
}

/// Text, and how many more characters it takes. Failing stops a long value from being formatted.
struct Bounded(String, usize);

impl Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for character in text.chars() {
            self.1 = self.1.checked_sub(1).ok_or(fmt::Error)?;
            self.0.push(character);
        }
        Ok(())
    }
}

impl Display for ProcessView<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.env.identity(self.id))?;
        if self.is_running() {
            f.write_str(" is running")?;
        } else {
            write!(f, " waits for {}", self.waits_for())?;
        }
        let holds = self.holds();
        if !holds.is_empty() {
            write!(f, "\n    holds {}", holds.join(", "))?;
        }
        let mut outcome = Ok(());
        self.visit(|part| {
            outcome = outcome.and_then(|()| match part {
                Part::Function(blueprint, state) => {
                    let line = blueprint.states[state].line;
                    write!(
                        f,
                        "\n    in {} at {}:{line}",
                        blueprint.name, blueprint.file
                    )
                }
                Part::Local(name, show) => {
                    write!(f, "\n        {name} = {}", self.text(show, LONGEST_VALUE))
                }
                Part::Wait(_) => Ok(()),
            });
        });
        outcome
    }
}

impl fmt::Debug for ProcessView<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}
