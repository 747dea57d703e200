//! State of which an `Env` has at most one, for the layers above the kernel.
//!
//! A model has a handful at most, so a search of their types is quicker than a hash.

use std::any::{Any, TypeId};

use super::env::Env;

trait Singleton: Any + Send {
    fn copy(&self) -> Box<dyn Singleton>;
}

impl<T: Any + Send + Clone> Singleton for T {
    fn copy(&self) -> Box<dyn Singleton> {
        Box::new(self.clone())
    }
}

#[derive(Default)]
pub(super) struct Singletons(Vec<(TypeId, Box<dyn Singleton>)>);

impl Clone for Singletons {
    fn clone(&self) -> Self {
        Self(self.0.iter().map(|it| (it.0, (*it.1).copy())).collect())
    }
}

impl Singletons {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline(always)]
    fn place_of<T: 'static>(&self) -> Option<usize> {
        self.0.iter().position(|it| it.0 == TypeId::of::<T>())
    }

    #[cold]
    #[inline(never)]
    fn add<T: Singleton + Default>(&mut self) -> usize {
        self.0.push((TypeId::of::<T>(), Box::new(T::default())));
        self.0.len() - 1
    }
}

impl Env {
    #[inline(always)]
    pub(crate) fn singleton<T: 'static>(&self) -> Option<&T> {
        let place = self.singletons.place_of::<T>()?;
        (&*self.singletons.0[place].1 as &dyn Any).downcast_ref()
    }

    #[inline(always)]
    pub(crate) fn singleton_mut<T: Clone + Default + Send + 'static>(&mut self) -> &mut T {
        let all = &mut self.singletons;
        let place = all.place_of::<T>().unwrap_or_else(|| all.add::<T>());
        let found = (&mut *all.0[place].1 as &mut dyn Any).downcast_mut();
        found.expect("it is filed under its own type")
    }
}
