//! The expressions and statements that have no control flow, as templates.
//!
//! Holes are filled from left to right, so a template must be evaluated in that order too.
//!
//! | Hole | Is filled with |
//! |---|---|
//! | `$Type` | a value; `$Any` is of any type |
//! | `$ref:Type` | a place or a temporary, which is borrowed to the end of the template |
//! | `$see:Type` | a local, borrowed likewise |
//! | `$mut:Type` | a mutable local, which the later holes may still read |
//! | `$own:Type` | a mutable local, which they may not |
//! | `$move:Type` | a local, which is moved |
//! | `$part:Type` | a local with no yield in its scope, since the macro cannot see what is left of it |
//! | `$split:Type` | a local, of which a part is moved, and which only `$same` may then name |
//! | `$same:Type` | the local that was split |
//! | `$calm:Type` | part of a closure that returns a number, and only reads what it captures |
//! | `$new:Type` | the name of a new local, which comes into scope after the template |

use super::Type::{
    self, Bool, Boxed, Caught, Counted, Guard, Items, Job, List, Maybe, Message, Num, Order,
    Outcome, Pair, Text, Token, Tuple, Unit,
};

/// A template that starts with `?` is used only by daring bodies, since the macro may refuse it.
pub const VALUES: &[(Type, &[&str])] = &[
    (
        Num,
        &[
            "see($Num)",
            "roll()",
            "$Num + $Num",
            "$Num ^ $Num",
            "u32::from($Bool)",
            "eat($Any)",
            "eat($move:Token)",
            "show(&$ref:Any)",
            "both($Any, $Any)",
            "both(&$ref:Token, $Num)",
            "poke(&mut $own:Token, $Num)",
            "$ref:Token.peek()",
            "$ref:Token.plus($Num)",
            "$mut:Token.bump($Num)",
            "$Token.finish()",
            "$move:Token.finish()",
            "$Token.finish_with($Num)",
            "{ $see:Token.watch().0.peek() }",
            "?$see:Token.watch().0.plus($Num)",
            "$ref:Guard.level()",
            "$ref:Job.size",
            "$ref:Job.duration()",
            "$ref:Job.item.plus($Num)",
            "$mut:Job.item.bump($Num)",
            "$ref:Pair.right.peek()",
            "both($split:Order.parts, $Num) + $same:Order.item.peek()",
            "eat($split:Order.spare) + $Num + eat($same:Order.parts)",
            "$move:Order.name.into_bytes().len() as u32",
            "$ref:Tuple.0.peek()",
            "$ref:Counted.plus($Num)",
            "$ref:Boxed.peek()",
            "$ref:List.len() as u32",
            "$ref:List.iter().map(Token::peek).sum::<u32>()",
            "$ref:List.first().map_or(0, |it| it.plus($calm:Num))",
            "$List.into_iter().map(Token::finish).sum::<u32>()",
            "$Items.count() as u32",
            "$Maybe.map_or($Num, Token::finish)",
            "$ref:Maybe.as_ref().map_or(0, Token::peek)",
            "$Outcome.unwrap_or($Num)",
            "$ref:Text.len() as u32",
            "[$Num, $Num][$Num as usize % 2]",
            "($Token, $Num).1",
            "$see:Function($Num)",
            "$part:Once()",
            "$see:Borrow.peek()",
            "$see:Lent(roll())",
            "apply(|it| it + $calm:Num, roll())",
            "apply(|it| { if it > 1 { return it; } see(it) }, $Num)",
            "apply(move |it| $move:Token.plus(it), $Num)",
            "held(env, world)",
            "env[world.total]",
        ],
    ),
    (
        Bool,
        &[
            "flip()",
            "!$Bool",
            "$Num < $Num",
            "$Num == $Num",
            "$ref:Token == $ref:Token",
            "$ref:Maybe.is_some()",
            "$ref:Caught.is_ok()",
            "$ref:List.is_empty()",
            "$Maybe.is_some_and(|it| it.peek() > 1)",
            "matches!($ref:Message, Stop | Message::One(_))",
        ],
    ),
    (
        Token,
        &[
            "token($Num)",
            "$ref:Token.clone()",
            "$Token.merge($Token)",
            "$Token + $Token",
            "$Job.complete()",
            "?$Job.item",
            "$part:Job.item",
            "$part:Pair.left",
            "$part:Tuple.1",
            "?$Pair.right",
            "*$Boxed",
            "$Maybe.unwrap_or($Token)",
            "$Caught.unwrap_or_else(|_| token(0))",
            "$mut:List.pop().unwrap_or_else(|| token(0))",
            "std::mem::replace(&mut $own:Token, $Token)",
            "std::mem::replace(&mut $own:Pair.left, $Token)",
        ],
    ),
    (Guard, &["guard()"]),
    (
        Job,
        &[
            "Job { item: $Token, size: $Num }",
            "Job { size: $Num, item: $Token }",
            "Job { size: $Num, ..$part:Job }",
            "Job { item: $Token, ..$ref:Job }",
            "$ref:Job.clone()",
        ],
    ),
    (
        Pair,
        &[
            "Pair { left: $Token, right: $Token }",
            "Pair { right: $Token, left: $Token }",
            "Pair { left: $Token, ..$part:Pair }",
        ],
    ),
    (
        Order,
        &[
            "order()",
            "Order { item: $Token, parts: $List, spare: $Maybe, name: $Text }",
            "$ref:Order.clone()",
        ],
    ),
    (Tuple, &["($Token, $Token)", "$ref:Tuple.clone()"]),
    (
        Maybe,
        &[
            "maybe($Token)",
            "Some($Token)",
            "None::<Token>",
            "$mut:Maybe.take()",
            "$mut:Maybe.replace($Token)",
            "$mut:List.pop()",
            "$mut:Items.next()",
            "$Caught.ok()",
            "$move:Order.spare",
            "$Order.spare",
            "$Outcome.err()",
            "$Bool.then_some($Token)",
            "$Maybe.or($Maybe)",
        ],
    ),
    (Outcome, &["attempt($Token)", "Ok::<u32, Token>($Num)"]),
    (Caught, &["Ok::<_, Interrupt>($Token)"]),
    (
        Message,
        &[
            "message()",
            "Message::Count($Num)",
            "Message::One($Token)",
            "Message::Two { second: $Token, first: $Token }",
        ],
    ),
    (
        List,
        &[
            "vec![$Token, $Token]",
            "vec![$Token; $Num as usize % 3]",
            "Vec::from([$Token, $Token])",
            "$Items.collect::<Vec<_>>()",
            "$ref:List.clone()",
            "$move:Order.parts",
            "std::mem::take(&mut $own:List)",
        ],
    ),
    (Items, &["$List.into_iter()"]),
    (
        Counted,
        &[
            "Arc::new($Token)",
            "Arc::clone(&$ref:Counted)",
            "$ref:Counted.clone()",
        ],
    ),
    (Boxed, &["Box::new($Token)"]),
    (
        Text,
        &[
            "format!(\"{} {:?}\", $ref:Num, $ref:Any)",
            "format!(\"{$see:Token:?} {}\", $ref:Num)",
            "format!(\"{$see:Num} {it:?}\", it = $ref:Token)",
            "$move:Order.name",
            "$Text + \"!\"",
        ],
    ),
    (
        Unit,
        &[
            "drop($Any)",
            "drop($move:Any)",
            "$Guard.unlock()",
            "$mut:List.push($Token)",
            "$mut:List.clear()",
            "write!(Console, \"{:?} {}\", $ref:Any, $ref:Num).unwrap()",
            "write!(Console, \"{$see:Any:?}\").unwrap()",
            "write!($own:Text, \"{}\", $ref:Num).unwrap()",
            "assert!($Num < u32::MAX)",
            "assert!($Bool | true, \"{}\", roll())",
            "assert_eq!($Num * 0, $Num * 0)",
            "env[world.list].push(roll())",
        ],
    ),
];

pub const STATEMENTS: &[&str] = &[
    "let _ = $ref:Any;",
    "let _ = $Any;",
    "$Any;",
    "let ($new:Token, $new:Num) = ($Token, $Num);",
    "let [$new:Token, $new:Token] = [$Token, $Token];",
    "let ($new:Token, _) = ($Token, $Token);",
    "let $new:Borrow = &$see:Token;",
    "let $new:Borrow = &$see:Job.item;",
    "?let $new:Borrow = &$Token;",
    "let $new:Lent = |it: u32| $see:Token.plus(it);",
    "let $new:Function = move |it: u32| $move:Token.plus(it);",
    "let $new:Function = move |it: u32| it + $see:Num;",
    "let $new:Function = move |it: u32| $part:Pair.left.plus(it);",
    "let $new:Once = move || eat($move:Token);",
    "?let $new:Once = || eat($move:List);",
    "let $new:Once = || $part:Token.finish();",
    "let lent = &mut $own:Token; lent.bump(1);",
    "(|| $own:Token.bump(1))();",
    "for it in &$see:List { it.peek(); }",
    "for it in $own:List.iter_mut() { it.bump(1); }",
    "if let Some(it) = &$see:Maybe { it.peek(); }",
    "if let Some(ref mut it) = $own:Maybe { it.bump(1); }",
    "std::mem::swap(&mut $own:Token, &mut $own:Token);",
];

/// What can be assigned to in a local of a type, and what is assigned. The right side is
/// evaluated first.
pub const UPDATES: &[(Type, &str, Type)] = &[
    (Num, " += ", Num),
    (Num, " ^= ", Num),
    (Job, ".size += ", Num),
    (Job, ".item = ", Token),
    (Pair, ".right = ", Token),
    (Order, ".parts = ", List),
    (Tuple, ".0 = ", Token),
];
