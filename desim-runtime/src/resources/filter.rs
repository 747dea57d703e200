//! The closures of those who wait for an item or a condition, in boxes that are used again.

use std::any::{Any, TypeId};
use std::collections::HashMap;

pub trait Filter<T>: Any + Send {
    fn accepts(&self, item: &T) -> bool;

    fn duplicate(&self) -> Box<dyn Filter<T>>;
}

impl<T, F: Fn(&T) -> bool + Clone + Send + 'static> Filter<T> for F {
    fn accepts(&self, item: &T) -> bool {
        self(item)
    }

    fn duplicate(&self) -> Box<dyn Filter<T>> {
        Box::new(self.clone())
    }
}

impl<T: 'static> Clone for Box<dyn Filter<T>> {
    fn clone(&self) -> Self {
        (**self).duplicate()
    }
}

pub(super) struct SpareFilters<T>(HashMap<TypeId, Vec<Box<dyn Filter<T>>>>);

impl<T: 'static> SpareFilters<T> {
    pub(super) fn new() -> Self {
        Self(HashMap::new())
    }

    /// Puts a closure in a box that an earlier one of its type has left, if there is one.
    pub(super) fn fill<F>(&mut self, accepts: F) -> Box<dyn Filter<T>>
    where
        F: Fn(&T) -> bool + Clone + Send + 'static,
    {
        let spares = self.0.get_mut(&TypeId::of::<F>());
        let Some(mut spare) = spares.and_then(Vec::pop) else {
            return Box::new(accepts);
        };
        let old = (&mut *spare as &mut dyn Any).downcast_mut();
        *old.expect("spares are filed under their own type") = accepts;
        spare
    }

    pub(super) fn recycle(&mut self, filter: Box<dyn Filter<T>>) {
        let kind = (&*filter as &dyn Any).type_id();
        self.0.entry(kind).or_default().push(filter);
    }
}

/// A fork starts with no spares.
impl<T> Clone for SpareFilters<T> {
    fn clone(&self) -> Self {
        Self(HashMap::new())
    }
}
