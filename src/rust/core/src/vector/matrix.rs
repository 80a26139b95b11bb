//! A matrix laid out for the products with a vector that a sampler needs at every step.

use super::{Buffer, LANES};
use nalgebra::DMatrix;
use std::ops::Range;

/// Bands of `LANES` rows, each without its leading and trailing columns of zeros.
#[derive(Clone, Debug)]
pub struct PackedMatrix {
    bands: Vec<Range<usize>>,
    values: Buffer,
}

impl PackedMatrix {
    pub fn new(matrix: &DMatrix<f64>) -> Self {
        let mut values = Vec::new();
        let mut bands = Vec::new();
        for top in (0..matrix.nrows()).step_by(LANES) {
            let entry = |i: usize, j: usize| matrix.get((top + i, j)).copied().unwrap_or(0.0);
            let used = |j: &usize| (0..LANES).any(|i| entry(i, *j) != 0.0);
            let first = (0..matrix.ncols()).find(used).unwrap_or(0);
            let end = (0..matrix.ncols()).rfind(used).map_or(0, |last| last + 1);
            values.extend((first..end).flat_map(|j| (0..LANES).map(move |i| entry(i, j))));
            bands.push(first..end);
        }
        Self { bands, values: Buffer::from_fn(values.len(), |i| values[i]) }
    }

    /// `target += factor * self * vector`.
    #[inline(always)]
    pub fn add_product(&self, factor: f64, vector: &[f64], target: &mut [f64]) {
        let mut values = &self.values[..];
        for (band, target) in self.bands.iter().zip(target.chunks_mut(LANES)) {
            let (band_values, rest) = values.split_at(band.len() * LANES);
            values = rest;
            let mut lanes = [0.0; LANES];
            for (column, entry) in band_values.chunks_exact(LANES).zip(&vector[band.clone()]) {
                for i in 0..LANES {
                    lanes[i] += column[i] * entry;
                }
            }
            super::add_scaled(target, factor, &std::hint::black_box(lanes));
        }
    }
}
