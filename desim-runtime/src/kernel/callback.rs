//! Closures that wait for an event.

use super::body::{Body, Progress};
use super::env::Env;
use super::node::Role;
use super::schedule::Id;
use crate::machine::copy::Uncopyable;

struct Callback<F>(Option<F>);

impl<F: FnOnce(&mut Env) + Clone + Send + 'static> Body for Callback<F> {
    fn clear(&mut self) {
        self.0 = None;
    }

    fn try_copy(&self) -> Result<Box<dyn Body>, Uncopyable> {
        Ok(Box::new(Self(self.0.clone())))
    }

    fn resume(&mut self, env: &mut Env) -> Progress {
        self.0.take().expect("a callback is called once")(env);
        Progress::Returned
    }
}

impl Env {
    /// A callback has no claim on its event, so the two go together if it never fires.
    #[track_caller]
    pub(super) fn add_callback<F>(&mut self, event: Id, callback: F)
    where
        F: FnOnce(&mut Self) + Clone + Send + 'static,
    {
        let kind = self.nodes.kind::<Callback<F>>("callback");
        let key = self.make(kind, Role::Callback, Callback(Some(callback)));
        self.nodes.enqueue(event, key.id);
    }

    pub(super) fn free_callback(&mut self, id: Id) {
        if let Some(body) = &mut self.nodes[id].body {
            body.clear();
        }
        self.nodes.free(id);
    }
}
