//! The macro's graph of a function, as data in the program.

/// A lowered function's states, in the order of its enum. The first is the start.
pub struct Blueprint {
    pub name: &'static str,
    pub file: &'static str,
    pub states: &'static [State],
}

pub struct State {
    pub line: u32,
    /// The yield as it was written. It is empty for the start, and where paths meet.
    pub text: &'static str,
    /// The states that can come next. The number after the last state stands for returning.
    pub next: &'static [usize],
}
