//! How a call is made from its `try_` form.

use crate::{Env, SimError};

pub(super) trait OrReject {
    /// Makes a refusal the error of the run.
    #[track_caller]
    fn or_reject(self, env: &mut Env);
}

impl OrReject for Result<(), SimError> {
    #[inline]
    fn or_reject(self, env: &mut Env) {
        if let Err(refusal) = self {
            env.reject(refusal.kind(), refusal.message());
        }
    }
}
