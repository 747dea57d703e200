//! The `?` operator, for a body whose closure does not return the function's own type.

use std::convert::Infallible;
use std::ops::ControlFlow;

#[diagnostic::on_unimplemented(
    message = "the `?` operator cannot be applied to `{Self}`",
    label = "this is neither a `Result` nor an `Option`"
)]
pub trait Unwrap {
    type Value;
    type Residue;

    fn unwrap_or_leave(self) -> Result<Self::Value, Self::Residue>;
}

#[diagnostic::on_unimplemented(
    message = "the `?` operator cannot be used here, in a function that returns `{Self}`",
    label = "give the function a return type that can hold this error, or handle the error"
)]
pub trait Leave<Residue> {
    fn leave(residue: Residue) -> Self;
}

#[diagnostic::do_not_recommend]
impl<T, E> Unwrap for Result<T, E> {
    type Value = T;
    type Residue = Result<Infallible, E>;

    #[inline]
    fn unwrap_or_leave(self) -> Result<T, Self::Residue> {
        self.map_err(Err)
    }
}

#[diagnostic::do_not_recommend]
impl<T, E, F: From<E>> Leave<Result<Infallible, E>> for Result<T, F> {
    #[inline]
    fn leave(Err(error): Result<Infallible, E>) -> Self {
        Err(error.into())
    }
}

#[diagnostic::do_not_recommend]
impl<T> Unwrap for Option<T> {
    type Value = T;
    type Residue = Option<Infallible>;

    #[inline]
    fn unwrap_or_leave(self) -> Result<T, Self::Residue> {
        self.ok_or(None)
    }
}

#[diagnostic::do_not_recommend]
impl<T> Leave<Option<Infallible>> for Option<T> {
    #[inline]
    fn leave(_: Option<Infallible>) -> Self {
        None
    }
}

#[diagnostic::do_not_recommend]
impl<B, C> Unwrap for ControlFlow<B, C> {
    type Value = C;
    type Residue = ControlFlow<B, Infallible>;

    #[inline]
    fn unwrap_or_leave(self) -> Result<C, Self::Residue> {
        match self {
            Self::Continue(value) => Ok(value),
            Self::Break(reason) => Err(ControlFlow::Break(reason)),
        }
    }
}

#[diagnostic::do_not_recommend]
impl<B, C> Leave<ControlFlow<B, Infallible>> for ControlFlow<B, C> {
    #[inline]
    fn leave(ControlFlow::Break(reason): ControlFlow<B, Infallible>) -> Self {
        Self::Break(reason)
    }
}
