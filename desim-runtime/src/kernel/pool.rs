//! Spare memory, kept by type so that a steady run allocates nothing.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

pub(super) type TypeMap<V> = HashMap<TypeId, V, BuildHasherDefault<TypeIdHasher>>;

/// A `TypeId` is a hash already.
#[derive(Clone, Copy, Default)]
pub(super) struct TypeIdHasher(u64);

impl Hasher for TypeIdHasher {
    #[inline]
    fn finish(&self) -> u64 {
        self.0
    }

    fn write(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            self.0 = self.0.rotate_left(8) ^ u64::from(byte);
        }
    }

    #[inline]
    fn write_u64(&mut self, hash: u64) {
        self.0 ^= hash;
    }
}

/// Holds nothing that a model can see, so a fork starts with none.
#[derive(Default)]
pub(super) struct Pools(TypeMap<Box<dyn Any + Send>>);

impl Pools {
    pub(super) fn get<P: Default + Send + 'static>(&mut self) -> &mut P {
        self.0
            .entry(TypeId::of::<P>())
            .or_insert_with(|| Box::new(P::default()))
            .downcast_mut()
            .expect("pools are filed under their own type")
    }
}
