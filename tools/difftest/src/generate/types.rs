//! The types of a body's values, and the patterns that take them apart.

use crate::tree::{Grip, Kind, Node};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Unit,
    Num,
    Bool,
    Token,
    Guard,
    Job,
    Pair,
    Order,
    Tuple,
    Maybe,
    Outcome,
    Caught,
    Message,
    List,
    Items,
    Counted,
    Boxed,
    Text,
    /// A `move` closure that can be called often.
    Function,
    /// A closure that can be called once.
    Once,
    /// A reference to a token.
    Borrow,
    /// A closure that borrows.
    Lent,
}

use Type::{
    Bool, Borrow, Boxed, Caught, Counted, Function, Guard, Items, Job, Lent, List, Maybe, Message,
    Num, Once, Order, Outcome, Pair, Text, Token, Tuple, Unit,
};

/// Each type's weight, spelling and simplest value. Those with no weight are made only by rules
/// of their own.
const TYPES: &[(Type, usize, &str, &str)] = &[
    (Unit, 0, "()", "()"),
    (Num, 10, "u32", "1"),
    (Bool, 2, "bool", "flip()"),
    (Token, 16, "Token", "token(1)"),
    (Guard, 2, "Guard", "guard()"),
    (Job, 5, "Job", "(Job { item: token(1), size: 2 })"),
    (
        Pair,
        3,
        "Pair",
        "(Pair { left: token(1), right: token(2) })",
    ),
    (Order, 4, "Order", "order()"),
    (Tuple, 3, "(Token, Token)", "(token(1), token(2))"),
    (Maybe, 5, "Option<Token>", "maybe(token(1))"),
    (Outcome, 1, "Result<u32, Token>", "attempt(token(1))"),
    (
        Caught,
        2,
        "Result<Token, Interrupt>",
        "Ok::<_, Interrupt>(token(1))",
    ),
    (Message, 4, "Message", "message()"),
    (List, 4, "Vec<Token>", "vec![token(1), token(2)]"),
    (
        Items,
        1,
        "std::vec::IntoIter<Token>",
        "vec![token(1), token(2)].into_iter()",
    ),
    (Counted, 2, "Arc<Token>", "Arc::new(token(1))"),
    (Boxed, 1, "Box<Token>", "Box::new(token(1))"),
    (Text, 2, "String", "String::new()"),
    (Function, 0, "", ""),
    (Once, 0, "", ""),
    (Borrow, 0, "", ""),
    (Lent, 0, "", ""),
];

/// Sets of arms that cover a type, the first of which can fail if there are several. `#Type` is a
/// binding, and `~` marks a set that moves part of a value and leaves a part to be dropped.
const PATTERNS: &[(Type, &[&str])] = &[
    (Num, &["0", "LIMIT", "#Num"]),
    (Num, &["0 | 1", "_"]),
    (Num, &["#Num @ 1..=2", "_"]),
    (Bool, &["true", "false"]),
    (Token, &["#Token"]),
    (Token, &["_"]),
    (Job, &["Job { item: #Token, size: #Num }"]),
    (Job, &["Job { size: 1 | 2, .. }", "#Job"]),
    (Job, &["Job { size: #Num, .. }"]),
    (Job, &["Job { item: #Token, size: _ }"]),
    (Pair, &["Pair { right: #Token, left: #Token }"]),
    (Pair, &["~Pair { left: #Token, .. }"]),
    (Order, &["Order { parts: #List, .. }"]),
    (
        Order,
        &["Order { spare: #Maybe, name: #Text, item: _, parts: _ }"],
    ),
    (
        Order,
        &[
            "~Order { spare: Some(#Token), .. }",
            "Order { spare: None, .. }",
        ],
    ),
    (Tuple, &["(#Token, #Token)"]),
    (Tuple, &["~(_, #Token)"]),
    (Maybe, &["Some(#Token)", "None"]),
    (Maybe, &["Some(#Token)", "_"]),
    (Maybe, &["Some(_)", "None"]),
    (Maybe, &["None", "#Maybe"]),
    (Outcome, &["Ok(#Num)", "Err(#Token)"]),
    (Outcome, &["Err(_)", "Ok(LIMIT)", "Ok(_)"]),
    (Caught, &["Ok(#Token)", "Err(_)"]),
    (Caught, &["Err(_)", "Ok(#Token)"]),
    (Message, &["Message::One(#Token)", "Stop", "_"]),
    (Message, &["Stop", "Message::Count(#Num)", "#Message"]),
    (
        Message,
        &[
            "Message::Count(LIMIT) | Message::Stop",
            "Message::One(_)",
            "_",
        ],
    ),
    (
        Message,
        &[
            "Message::Two { first: #Token, second: #Token }",
            "Message::One(#Token)",
            "Message::Count(_) | Stop",
        ],
    ),
    (Message, &["~Message::Two { second: #Token, .. }", "_"]),
];

impl Type {
    fn row(self) -> &'static (Type, usize, &'static str, &'static str) {
        &TYPES[self as usize]
    }

    pub(super) fn named(name: &str) -> Self {
        let row = TYPES.iter().find(|it| format!("{:?}", it.0) == name);
        row.unwrap_or_else(|| panic!("a rule names the type `{name}`"))
            .0
    }

    pub(super) fn weighted() -> Vec<(usize, Self)> {
        TYPES.iter().map(|it| (it.1, it.0)).collect()
    }

    pub(super) fn spelling(self) -> &'static str {
        self.row().2
    }

    pub(crate) fn simplest(self) -> Node {
        Node::new(Kind::Value(self), Grip::Tight).text(self.row().3)
    }

    pub(super) fn is_copy(self) -> bool {
        matches!(self, Unit | Num | Bool | Borrow)
    }

    /// Whether a second value of the type can be written.
    pub(super) fn is_nameable(self) -> bool {
        !self.spelling().is_empty()
    }

    pub(super) fn borrows(self) -> bool {
        matches!(self, Borrow | Lent)
    }

    pub(super) fn patterns(self) -> impl Iterator<Item = &'static [&'static str]> {
        PATTERNS
            .iter()
            .filter(move |it| it.0 == self)
            .map(|it| it.1)
    }
}
