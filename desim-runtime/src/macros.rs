//! The forms that `#[process]` and `#[generator]` replace. They are defined only to be documented,
//! and to explain themselves when they are written anywhere else.

/// Suspends a process until a wait is over, and gives the wait's value.
///
/// In a generator it hands a value to the consumer. The argument is evaluated, and its
/// temporaries are dropped, before the function suspends.
#[macro_export]
macro_rules! yield_ {
    ($($wait:tt)*) => {
        $crate::__misplaced!("yield_!" $($wait)*)
    };
}

/// Runs another process inside this one, and gives its result. This is Python's `yield from`.
///
/// Nothing is scheduled for its start or its end, and an interrupt goes to whatever it waits for.
/// In a generator it delegates to another generator.
#[macro_export]
macro_rules! yield_from_ {
    ($($process:tt)*) => {
        $crate::__misplaced!("yield_from_!" $($process)*)
    };
}

/// Makes a request, and releases it on every way out of a block:
/// `with_!(turn = counter.request(), { yield_!(turn); .. })`.
///
/// It evaluates to the block's value. Yield the variable to wait for the grant. Given a
/// [zone's visit](crate::Zone), it leaves on every way out.
#[macro_export]
macro_rules! with_ {
    ($($request_and_block:tt)*) => {
        $crate::__misplaced!("with_!" $($request_and_block)*)
    };
}

/// Catches an interrupt at any yield in a block: `try_!({ .. })` is `Ok` with the block's value,
/// or `Err` with the [`Interrupt`](crate::Interrupt).
///
/// The holds and locals inside the block have ended by then. `?`, `return` and `break` mean what
/// they mean outside it. In a generator it catches an error that is thrown in.
#[macro_export]
macro_rules! try_ {
    ($($block:tt)*) => {
        $crate::__misplaced!("try_!" $($block)*)
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __misplaced {
    // A lowered function calls each form that it has replaced, so that an import counts as used.
    ($name:literal __imported) => {};
    ($name:literal $($arguments:tt)*) => {
        ::core::compile_error!(::core::concat!(
            "`",
            $name,
            "` must be written in the body of a `#[process]` or `#[generator]` function, and not \
             by way of another macro; put `#[process]` on this function, and run it with \
             `yield_from_!` or `env.process(..)`"
        ))
    };
}
