//! The types and functions that bodies are made of. Whatever happens to them is logged.

#![expect(
    clippy::must_use_candidate,
    clippy::return_self_not_must_use,
    clippy::needless_pass_by_value,
    reason = "they are called for what they log, and take values in order to drop them"
)]

pub use std::fmt::Write as _;
use std::fmt::{self, Debug};
use std::ops::{Add, AddAssign};
pub use std::sync::Arc;

use desim_runtime::{Env, Resource, Shared};

pub use self::Message::Stop;
use super::journal::{self, log};

/// A pattern that looks like a binding and is not.
pub const LIMIT: u32 = 2;

/// The handles that every body is given.
#[derive(Clone, Copy)]
pub struct World {
    pub pool: Resource,
    pub total: Shared<u32>,
    pub list: Shared<Vec<u32>>,
}

impl World {
    pub(super) fn new(env: &mut Env) -> Self {
        Self {
            pool: Resource::new(env, 1000),
            total: env.shared(0),
            list: env.shared(Vec::new()),
        }
    }
}

#[derive(Debug)]
pub struct Token {
    serial: u32,
    value: u32,
}

pub fn token(value: u32) -> Token {
    let serial = journal::with(|journal| {
        journal.serial += 1;
        journal.serial
    });
    log(format!("new #{serial} of {value}"));
    Token { serial, value }
}

impl Token {
    pub fn peek(&self) -> u32 {
        log(format!("peek {self:?}"));
        self.value % 4
    }

    pub fn plus(&self, more: u32) -> u32 {
        self.peek() + see(more)
    }

    pub fn bump(&mut self, more: u32) -> u32 {
        self.value = self.plus(more);
        self.value
    }

    pub fn finish(self) -> u32 {
        self.peek()
    }

    pub fn finish_with(self, more: u32) -> u32 {
        self.plus(more)
    }

    pub fn merge(self, other: Self) -> Self {
        other.peek();
        self
    }

    pub fn watch(&self) -> Watch<'_> {
        Watch(self)
    }
}

impl Clone for Token {
    fn clone(&self) -> Self {
        // A fork's copy stands in for the original.
        if journal::with(|journal| journal.is_muted) {
            return Self { ..*self };
        }
        token(self.peek())
    }
}

impl Drop for Token {
    fn drop(&mut self) {
        log(format!("drop #{}", self.serial));
    }
}

impl PartialEq for Token {
    fn eq(&self, other: &Self) -> bool {
        self.peek() == other.peek()
    }
}

impl Add for Token {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.merge(other)
    }
}

impl AddAssign<u32> for Token {
    fn add_assign(&mut self, more: u32) {
        self.bump(more);
    }
}

/// A borrow with a destructor.
pub struct Watch<'a>(pub &'a Token);

impl Drop for Watch<'_> {
    fn drop(&mut self) {
        log(format!("unwatch #{}", self.0.serial));
    }
}

/// Cannot be cloned, so a process that has one cannot be forked.
#[derive(Debug)]
pub struct Guard(Token);

pub fn guard() -> Guard {
    journal::with(|journal| journal.guards += 1);
    Guard(token(0))
}

impl Guard {
    pub fn level(&self) -> u32 {
        self.0.peek()
    }

    pub fn unlock(self) {
        self.level();
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        journal::with(|journal| journal.guards -= 1);
    }
}

/// Has nothing left to drop once its item has moved.
#[derive(Clone, Debug)]
pub struct Job {
    pub item: Token,
    pub size: u32,
}

impl Job {
    pub fn duration(&self) -> u32 {
        self.item.plus(self.size)
    }

    pub fn complete(self) -> Token {
        self.item
    }
}

#[derive(Clone, Debug)]
pub struct Pair {
    pub left: Token,
    pub right: Token,
}

/// The macro can move its collections out, and keep the rest across a yield.
#[derive(Clone, Debug)]
pub struct Order {
    pub name: String,
    pub parts: Vec<Token>,
    pub item: Token,
    pub spare: Option<Token>,
}

pub fn order() -> Order {
    Order {
        name: "order".to_owned(),
        parts: vec![token(1)],
        item: token(2),
        spare: maybe(token(3)),
    }
}

#[derive(Clone, Debug)]
pub enum Message {
    Stop,
    Count(u32),
    One(Token),
    Two { first: Token, second: Token },
}

pub fn see(number: u32) -> u32 {
    log(format!("see {number}"));
    number % 4
}

pub fn show<T: Debug>(value: &T) -> u32 {
    log(format!("show {value:?}"));
    1
}

pub fn eat<T: Debug>(value: T) -> u32 {
    show(&value)
}

pub fn both<A: Debug, B: Debug>(first: A, second: B) -> u32 {
    show(&first) + show(&second)
}

pub fn poke(token: &mut Token, more: u32) -> u32 {
    token.bump(more)
}

pub fn apply(function: impl FnOnce(u32) -> u32, argument: u32) -> u32 {
    function(argument)
}

pub fn roll() -> u32 {
    let rolled = journal::with(|journal| journal.dice.pick(&[0, 1, 2, 3]));
    see(rolled.unwrap_or(0))
}

pub fn flip() -> bool {
    roll() < 2
}

/// Whether a loop may have another round.
pub fn more() -> bool {
    let fuel = journal::with(|journal| {
        journal.fuel = journal.fuel.saturating_sub(1);
        journal.fuel
    });
    fuel > 0 && roll() > 0
}

pub fn maybe(token: Token) -> Option<Token> {
    (roll() > 0).then_some(token)
}

/// # Errors
/// At random.
pub fn attempt(token: Token) -> Result<u32, Token> {
    if roll() > 0 { Ok(1) } else { Err(token) }
}

pub fn message() -> Message {
    match roll() {
        0 => Stop,
        1 => Message::Count(roll()),
        2 => Message::One(token(2)),
        _ => Message::Two {
            first: token(0),
            second: token(1),
        },
    }
}

/// A destination for `write!`.
pub struct Console;

impl fmt::Write for Console {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        log(format!("write {text:?}"));
        Ok(())
    }

    fn write_fmt(&mut self, arguments: fmt::Arguments<'_>) -> fmt::Result {
        self.write_str(&fmt::format(arguments))
    }
}
