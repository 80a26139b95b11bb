//! Numbers that start on a cache line, so that no vector load straddles two.

use super::LANES;
use std::ops::{Deref, DerefMut};

#[derive(Debug, Default)]
pub struct Buffer {
    storage: Vec<f64>,
    start: usize,
}

impl Buffer {
    pub fn zeros(len: usize) -> Self {
        let mut storage = vec![0.0; len + LANES];
        let start = storage.as_ptr().align_offset(LANES * size_of::<f64>()) % LANES;
        storage.truncate(start + len);
        Self { storage, start }
    }

    pub fn from_fn(len: usize, mut value: impl FnMut(usize) -> f64) -> Self {
        let mut buffer = Self::zeros(len);
        buffer.iter_mut().enumerate().for_each(|(i, slot)| *slot = value(i));
        buffer
    }
}

impl Clone for Buffer {
    fn clone(&self) -> Self {
        Self::from_fn(self.len(), |i| self[i])
    }
}

impl Deref for Buffer {
    type Target = [f64];

    #[inline(always)]
    fn deref(&self) -> &[f64] {
        &self.storage[self.start..]
    }
}

impl DerefMut for Buffer {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [f64] {
        &mut self.storage[self.start..]
    }
}
