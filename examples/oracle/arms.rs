//! Turning a scenario's arms into waits, and their values into a list.
//!
//! A model writes its conditions out, so their shape is in their type. Here the shape is chosen at
//! run time, so each is an `Either` of the forms that a model could have written.

use std::ops::{BitAnd, BitOr};

use desim_runtime::List;
use desim_runtime::extend::Wait;
use desim_runtime::prelude::Either::{Left, Right};
use desim_runtime::prelude::*;
use desim_runtime::waits::{All, Any, Condition, Flat, ListCondition, Pair, Timeout};

use crate::scenario::{Arm, Op};
use crate::world::{Slot, World};

pub type Leaf = Either<Either<Timeout, Timer>, Either<Event<u32>, ProcessHandle<u32>>>;

/// `a | b` or `a & b`.
pub type Two<M, A, B = A> = Condition<M, Pair, A, B>;

/// `a | b | c` or `a & b & c`, which is a condition inside a condition.
type Three<M, A> = Condition<M, Flat, Two<M, A>, A>;

type Forms<M, A> = Either<Either<Two<M, A>, Three<M, A>>, ListCondition<M, Vec<A>>>;

type Compound<A> = Either<Forms<Any, A>, Forms<All, A>>;

type Nested<A> = Either<Leaf, Compound<A>>;

/// Scenarios nest conditions three deep.
pub type Outermost = Compound<Nested<Nested<Leaf>>>;

pub trait FromArm: Wait {
    /// Also appends each of its leaves to `leaves`, left to right.
    fn build(arm: &Arm, world: &World, leaves: &mut Vec<Leaf>) -> Self;
}

pub fn leaf(arm: &Arm, world: &World) -> Leaf {
    match arm {
        Arm::Delay(delay) => Left(Left(timeout(*delay))),
        Arm::Slot(name) => match world.slots[name] {
            Slot::Timer(timer) => Left(Right(timer)),
            Slot::Event(event) => Right(Left(event)),
            Slot::Script(Some(process)) => Right(Right(process)),
            _ => panic!("{name} cannot be waited for"),
        },
        Arm::Condition(_) => panic!("conditions are nested too deep"),
    }
}

impl FromArm for Leaf {
    fn build(arm: &Arm, world: &World, leaves: &mut Vec<Leaf>) -> Self {
        leaves.push(leaf(arm, world));
        leaf(arm, world)
    }
}

impl<A: Operand> FromArm for Nested<A>
where
    Self: Wait,
{
    fn build(arm: &Arm, world: &World, leaves: &mut Vec<Leaf>) -> Self {
        match arm {
            Arm::Condition(op) => Right(condition(op, world, leaves)),
            _ => Left(Leaf::build(arm, world, leaves)),
        }
    }
}

pub trait Operand:
    FromArm + BitOr<Output = Two<Any, Self>> + BitAnd<Output = Two<All, Self>>
{
}

impl<A: FromArm + BitOr<Output = Two<Any, A>> + BitAnd<Output = Two<All, A>>> Operand for A {}

pub fn condition<A: Operand>(op: &Op, world: &World, leaves: &mut Vec<Leaf>) -> Compound<A> {
    let mut build = |arm| A::build(arm, world, leaves);
    let is_any = op.verb == "any";
    match &op.arms[..] {
        [Arm::Condition(inner), c] if inner.verb == op.verb && inner.arms.len() == 2 => {
            let (a, b, c) = (build(&inner.arms[0]), build(&inner.arms[1]), build(c));
            if is_any {
                Left(Left(Right(a | b | c)))
            } else {
                Right(Left(Right(a & b & c)))
            }
        }
        [a, b] if is_any => Left(Left(Left(build(a) | build(b)))),
        [a, b] => Right(Left(Left(build(a) & build(b)))),
        arms if is_any => Left(Right(any_of(arms.iter().map(build).collect()))),
        arms => Right(Right(all_of(arms.iter().map(build).collect()))),
    }
}

/// What a wait gives, as one value for each leaf.
pub trait Values {
    fn flatten(self) -> Vec<Option<u32>>;
}

impl Values for () {
    fn flatten(self) -> Vec<Option<u32>> {
        vec![Some(0)]
    }
}

impl Values for u32 {
    fn flatten(self) -> Vec<Option<u32>> {
        vec![Some(self)]
    }
}

impl<T: Values> Values for Option<T> {
    fn flatten(self) -> Vec<Option<u32>> {
        self.map_or(vec![None], T::flatten)
    }
}

impl<L: Values, R: Values> Values for Either<L, R> {
    fn flatten(self) -> Vec<Option<u32>> {
        match self {
            Left(values) => values.flatten(),
            Right(values) => values.flatten(),
        }
    }
}

impl<A: Values, B: Values> Values for (A, B) {
    fn flatten(self) -> Vec<Option<u32>> {
        [self.0.flatten(), self.1.flatten()].concat()
    }
}

impl<A: Values, B: Values, C: Values> Values for (A, B, C) {
    fn flatten(self) -> Vec<Option<u32>> {
        [self.0.flatten(), self.1.flatten(), self.2.flatten()].concat()
    }
}

impl<T: Values> Values for List<T> {
    fn flatten(self) -> Vec<Option<u32>> {
        self.into_iter().flat_map(T::flatten).collect()
    }
}
