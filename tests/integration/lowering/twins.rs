//! Tests whose expected behaviour is that of the same body as a plain function.
//!
//! A file that uses [`agrees`] must not import the prelude, whose forms would clash with the twin's.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use desim_difftest::harness::twin::{Interrupt, Wait};

/// A test that compiles a body both ways. Their logs must agree when they run to the end, and
/// when they are interrupted, dropped or forked at any yield.
macro_rules! agrees {
    ($(#[$attribute:meta])* fn $name:ident() $(-> $output:ty)? { $($body:tt)* }) => {
        agrees!($(#[$attribute])* fn $name(env: &mut Env, _world: World) $(-> $output)? { $($body)* });
    };
    (
        $(#[$attribute:meta])*
        fn $name:ident($env:ident: &mut Env, $world:ident: World $(,)?) $(-> $output:ty)? { $($body:tt)* }
    ) => {
        #[test]
        $(#[$attribute])*
        fn $name() {
            use desim_difftest::harness::values::World;

            let lowered = {
                #[allow(unused_imports)]
                use desim_difftest::harness::lowered::*;

                #[process]
                fn body($env: &mut Env, $world: World) $(-> $output)? { $($body)* }
                |env: &mut Env, world| body(world).boxed(env)
            };
            let plain = {
                #[allow(unused_imports)]
                use {
                    desim_difftest::harness::twin::{wait as yield_, *},
                    $crate::lowering::twins::{plain_try as try_, plain_with as with_},
                };

                fn body(#[allow(unused_variables)] $env: &mut Env, $world: World) $(-> $output)? {
                    start();
                    { $($body)* }
                }
                body
            };
            if let Err(difference) = desim_difftest::harness::compare(lowered, plain) {
                panic!("the process differs from the plain function {difference}");
            }
        }
    };
}

/// Its block is a closure, so cannot be left with a jump.
macro_rules! plain_try {
    ($block:block) => {
        $crate::lowering::twins::catch(|| $block)
    };
}

macro_rules! plain_with {
    ($turn:ident = $request:expr, $block:block) => {{
        let (_, _hold) = ($request, desim_difftest::harness::twin::holding());
        let $turn = $crate::lowering::twins::Granted;
        $block
    }};
}

pub(super) use {agrees, plain_try, plain_with};

pub fn catch<T>(block: impl FnOnce() -> T) -> Result<T, Interrupt> {
    catch_unwind(AssertUnwindSafe(block)).map_err(|reason| {
        *reason
            .downcast()
            .unwrap_or_else(|other| resume_unwind(other))
    })
}

pub struct Granted;

impl Wait for Granted {
    type Output = ();

    fn wait(self) -> Result<(), Interrupt> {
        Ok(())
    }
}
