//! A value of any of the model's types, carried by an interrupt or a failure.

use std::any::Any;
use std::collections::VecDeque;
use std::fmt::{self, Debug};
use std::sync::Arc;

use super::env::Env;

/// What an interrupt or a failure can carry: nearly anything that derives `Debug`.
pub trait Cause: Any + Debug + Send + Sync {}

impl<T: Any + Debug + Send + Sync> Cause for T {}

/// It is never changed while it is shared, so waiters and forks can all have the same one.
#[derive(Clone, Default)]
pub(super) struct AnyCause(Option<Arc<dyn Cause>>);

/// Empty only while it is a spare.
struct Envelope<T>(Option<T>);

impl<T: Debug> Debug for Envelope<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.as_ref().map_or(Ok(()), |cause| cause.fmt(f))
    }
}

impl AnyCause {
    pub(super) fn new<T: Cause>(env: &mut Env, cause: T) -> Self {
        let pool = env.pools.get::<VecDeque<Arc<Envelope<T>>>>();
        let mut tried = 0;
        loop {
            // Growing well before the pool is full keeps this search short.
            if tried * 2 >= pool.len() {
                for _ in 0..=pool.len() {
                    pool.push_front(Arc::new(Envelope(None)));
                }
            }
            pool.rotate_left(1);
            let envelope = pool.back_mut().expect("the pool has just been filled");
            if let Some(spare) = Arc::get_mut(envelope) {
                spare.0 = Some(cause);
                return Self(Some(envelope.clone()));
            }
            tried += 1;
        }
    }

    pub(super) fn get<T: Cause>(&self) -> Option<&T> {
        let envelope: &dyn Any = self.0.as_deref()?;
        envelope.downcast_ref::<Envelope<T>>()?.0.as_ref()
    }
}

/// Writes `: cause`, or nothing if there is none.
impl fmt::Display for AnyCause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = self.get::<&str>().copied();
        match (text.or(self.get::<String>().map(String::as_str)), &self.0) {
            (Some(text), _) => write!(f, ": {text}"),
            (None, Some(cause)) => write!(f, ": {cause:?}"),
            (None, None) => Ok(()),
        }
    }
}
