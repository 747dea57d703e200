//! A list whose memory goes back to its `Env` when it is dropped.

use std::collections::VecDeque;
use std::fmt;
use std::ops::Deref;
use std::sync::{Arc, Mutex};

use super::env::Env;

/// `Drop` cannot reach the `Env`, so each list has a way home of its own.
type Spares<T> = Arc<Mutex<Vec<VecDeque<T>>>>;

/// The values of [`any_of`](crate::any_of) or [`all_of`](crate::all_of), in the order of the arms,
/// or the items of a batch.
///
/// It reads as a slice. Its memory is reused once it is dropped.
pub struct List<T> {
    /// Filled once from empty and then only drained, so never wrapped around.
    values: VecDeque<T>,
    /// A clone has none: it took nothing from the pool, so it must add nothing.
    home: Option<Spares<T>>,
}

impl<T: Send + 'static> List<T> {
    pub(crate) fn new(env: &mut Env) -> Self {
        let home = env.pools.get::<Spares<T>>().clone();
        let spare = home.lock().ok().and_then(|mut spares| spares.pop());
        Self {
            values: spare.unwrap_or_default(),
            home: Some(home),
        }
    }

    pub(crate) fn push(&mut self, value: T) {
        self.values.push_back(value);
    }
}

impl<T: Clone> Clone for List<T> {
    fn clone(&self) -> Self {
        Self {
            values: self.iter().cloned().collect(),
            home: None,
        }
    }
}

impl<T> Drop for List<T> {
    fn drop(&mut self) {
        self.values.clear();
        if let Some(Ok(mut spares)) = self.home.as_deref().map(Mutex::lock) {
            spares.push(std::mem::take(&mut self.values));
        }
    }
}

impl<T> Deref for List<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        self.values.as_slices().0
    }
}

impl<T: fmt::Debug> fmt::Debug for List<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.values.fmt(f)
    }
}

impl<T: PartialEq, const N: usize> PartialEq<[T; N]> for List<T> {
    fn eq(&self, other: &[T; N]) -> bool {
        **self == *other
    }
}

/// The values of a [`List`], by value.
#[derive(Clone)]
pub struct IntoValues<T>(List<T>);

impl<T> Iterator for IntoValues<T> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        self.0.values.pop_front()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.0.len(), Some(self.0.len()))
    }
}

impl<T> DoubleEndedIterator for IntoValues<T> {
    fn next_back(&mut self) -> Option<T> {
        self.0.values.pop_back()
    }
}

impl<T> IntoIterator for List<T> {
    type Item = T;
    type IntoIter = IntoValues<T>;

    fn into_iter(self) -> IntoValues<T> {
        IntoValues(self)
    }
}

impl<'a, T> IntoIterator for &'a List<T> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}
