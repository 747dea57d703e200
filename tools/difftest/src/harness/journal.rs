//! The log of one run, and the state that decides a body's branches.

use std::cell::RefCell;

use crate::dice::Dice;

/// How many rounds a run's loops get between them.
const FUEL: u32 = 7;

/// No generated body logs this much unless it has lost its way.
const LONGEST: usize = 20_000;

pub struct Journal {
    pub lines: Vec<String>,
    pub dice: Dice,
    pub fuel: u32,
    pub serial: u32,
    /// How many values that cannot be cloned are alive.
    pub guards: usize,
    pub is_muted: bool,
}

impl Journal {
    pub fn new(script: u64) -> Self {
        Self {
            lines: Vec::new(),
            dice: Dice::new(script),
            fuel: FUEL,
            serial: 0,
            guards: 0,
            is_muted: false,
        }
    }
}

thread_local!(static JOURNAL: RefCell<Journal> = RefCell::new(Journal::new(0)));

pub fn with<T>(work: impl FnOnce(&mut Journal) -> T) -> T {
    JOURNAL.with_borrow_mut(work)
}

pub fn log(line: String) {
    let length = with(|journal| {
        journal.lines.extend((!journal.is_muted).then_some(line));
        journal.lines.len()
    });
    assert!(length != LONGEST, "the body does not end");
}

/// Hides the clones and drops that the harness itself causes.
pub fn muted<T>(work: impl FnOnce() -> T) -> T {
    with(|journal| journal.is_muted = true);
    let result = work();
    with(|journal| journal.is_muted = false);
    result
}
