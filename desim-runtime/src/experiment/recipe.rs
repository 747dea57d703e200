//! A scenario as it was asked for: a name, and values as text that have not been checked yet.

use super::error::{Result, bad_input, check_name};
use super::parameters::Parameters;
use super::wording::brief;

pub(super) const BASE: &str = "base";
/// Besides the base.
pub(super) const MOST_SCENARIOS: usize = 100_000;

#[derive(Clone)]
pub(super) struct Change {
    pub name: String,
    pub text: String,
    /// The option or the line that asked for it.
    pub origin: String,
}

impl Change {
    pub fn new(name: &str, text: &str, origin: &str) -> Self {
        let [name, text, origin] = [name, text, origin].map(str::to_owned);
        Self { name, text, origin }
    }
}

/// A scenario, as its differences from the base.
pub(super) struct Recipe {
    pub name: String,
    pub changes: Vec<Change>,
}

impl Recipe {
    pub fn new(name: &str, changes: Vec<Change>) -> Self {
        let name = name.to_owned();
        Self { name, changes }
    }

    /// Whether a file means it for the base.
    pub fn is_base(&self) -> bool {
        self.name.trim().eq_ignore_ascii_case(BASE)
    }
}

/// The defaults, with these changes.
pub(super) fn make<'a, P: Parameters>(changes: impl IntoIterator<Item = &'a Change>) -> Result<P> {
    let mut parameters = P::default();
    for Change { name, text, origin } in changes {
        if let Err(why) = parameters.set(name, text) {
            let known: Vec<_> = parameters.fields().iter().map(|it| it.name).collect();
            let why = check_name("parameter", name, &known)
                .err()
                .unwrap_or_else(|| format!("`{name}` cannot be `{}`: {why}", brief(text)));
            return Err(bad_input(format!("{origin}: {why}")));
        }
    }
    Ok(parameters)
}

/// The base does not count.
pub(super) fn check_count(scenarios: usize) -> Result<()> {
    if scenarios > MOST_SCENARIOS {
        let message = format!("that makes too many scenarios; the limit is {MOST_SCENARIOS}");
        return Err(bad_input(message));
    }
    Ok(())
}
