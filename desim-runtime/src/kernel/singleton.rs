//! State of which an `Env` has at most one, for the layers above the kernel.
//!
//! A model has a handful at most, and a layer may reach its own several times in one step. So the
//! one that was changed last is found with no search.

use std::any::{Any, TypeId};
use std::mem::swap;

use super::env::Env;

trait Singleton: Any + Send {
    fn copy(&self) -> Box<dyn Singleton>;
}

impl<T: Any + Send + Clone> Singleton for T {
    fn copy(&self) -> Box<dyn Singleton> {
        Box::new(self.clone())
    }
}

/// With its type at hand, which saves asking the box.
struct Filed(TypeId, Box<dyn Singleton>);

impl Filed {
    fn new<T: Singleton + Default>() -> Self {
        Self(TypeId::of::<T>(), Box::new(T::default()))
    }

    #[inline(always)]
    fn is<T: 'static>(&self) -> bool {
        self.0 == TypeId::of::<T>()
    }
}

impl Default for Filed {
    fn default() -> Self {
        Self::new::<()>()
    }
}

impl Clone for Filed {
    fn clone(&self) -> Self {
        Self(self.0, (*self.1).copy())
    }
}

#[derive(Clone, Default)]
pub(super) struct Singletons {
    latest: Filed,
    others: Vec<Filed>,
}

impl Singletons {
    pub(super) fn is_empty(&self) -> bool {
        self.others.is_empty()
    }

    #[cold]
    #[inline(never)]
    fn find_other<T: 'static>(&self) -> Option<&Filed> {
        self.others.iter().find(|it| it.is::<T>())
    }

    #[cold]
    #[inline(never)]
    fn make_latest<T: Singleton + Default>(&mut self) {
        let place = self.others.iter().position(Filed::is::<T>);
        let place = place.unwrap_or_else(|| {
            self.others.push(Filed::new::<T>());
            self.others.len() - 1
        });
        swap(&mut self.latest, &mut self.others[place]);
    }
}

impl Env {
    #[inline(always)]
    pub(crate) fn singleton<T: 'static>(&self) -> Option<&T> {
        let all = &self.singletons;
        let latest = (&*all.latest.1 as &dyn Any).downcast_ref();
        latest.or_else(|| (&*all.find_other::<T>()?.1 as &dyn Any).downcast_ref())
    }

    #[inline(always)]
    pub(crate) fn singleton_mut<T: Clone + Default + Send + 'static>(&mut self) -> &mut T {
        let all = &mut self.singletons;
        if !all.latest.is::<T>() {
            all.make_latest::<T>();
        }
        let found = (&mut *all.latest.1 as &mut dyn Any).downcast_mut();
        found.expect("it is filed under its own type")
    }
}
