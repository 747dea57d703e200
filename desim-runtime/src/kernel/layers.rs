//! State that a layer reaches so often that even a handle's checks would slow it down.

use std::any::Any;

use super::env::Env;

trait Layer: Any + Send {
    fn copy(&self) -> Box<dyn Layer>;
}

impl<T: Any + Send + Clone> Layer for T {
    fn copy(&self) -> Box<dyn Layer> {
        Box::new(self.clone())
    }
}

/// A model seldom has more than one, so the first is found with no search.
#[derive(Default)]
pub(super) struct Layers {
    first: Option<Box<dyn Layer>>,
    rest: Vec<Box<dyn Layer>>,
}

impl Clone for Layers {
    fn clone(&self) -> Self {
        Self {
            first: self.first.as_deref().map(Layer::copy),
            rest: self.rest.iter().map(|it| (**it).copy()).collect(),
        }
    }
}

#[inline]
fn cast<T: Any>(layer: &dyn Layer) -> Option<&T> {
    (layer as &dyn Any).downcast_ref()
}

#[inline]
fn cast_mut<T: Any>(layer: &mut dyn Layer) -> Option<&mut T> {
    (layer as &mut dyn Any).downcast_mut()
}

#[cold]
#[inline(never)]
fn make<T: Layer + Default>() -> Box<dyn Layer> {
    Box::new(T::default())
}

#[cold]
#[inline(never)]
fn find<T: Any>(layers: &[Box<dyn Layer>]) -> Option<&T> {
    layers.iter().find_map(|it| cast(&**it))
}

#[cold]
#[inline(never)]
fn find_or_make<T: Layer + Default>(layers: &mut Vec<Box<dyn Layer>>) -> &mut T {
    if find::<T>(layers).is_none() {
        layers.push(make::<T>());
    }
    let found = layers.iter_mut().find_map(|it| cast_mut(&mut **it));
    found.expect("it has been made")
}

impl Env {
    /// The `Env`'s own `T`, if [`layer_mut`](Self::layer_mut) has made it.
    #[inline(always)]
    #[must_use]
    pub fn layer<T: 'static>(&self) -> Option<&T> {
        cast(self.layers.first.as_deref()?).or_else(|| find(&self.layers.rest))
    }

    /// The `Env`'s own `T`, which is made on first use, stays for good and is copied by a fork.
    /// It has no handle, and is quicker to reach than `env[handle]`.
    #[inline(always)]
    pub fn layer_mut<T: Clone + Default + Send + 'static>(&mut self) -> &mut T {
        let Layers { first, rest } = &mut self.layers;
        cast_mut(&mut **first.get_or_insert_with(make::<T>)).unwrap_or_else(|| find_or_make(rest))
    }
}
