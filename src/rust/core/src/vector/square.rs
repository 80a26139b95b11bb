//! Small square matrices, stored by rows in plain slices. A sampler factors millions of them, and
//! a general library's allocations would cost more than the arithmetic.

use smallvec::{SmallVec, smallvec};
use statrs::function::gamma::ln_gamma;

pub type Scratch = SmallVec<[f64; 128]>;

#[inline(always)]
pub fn short_dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// Replaces a symmetric matrix, of which the lower triangle is read, by its lower Cholesky factor.
/// Returns the matrix's log determinant; None unless it is positive definite.
pub fn cholesky(matrix: &mut [f64], size: usize) -> Option<f64> {
    let mut ln_determinant = 0.0;
    for j in 0..size {
        let (earlier, row) = matrix[..(j + 1) * size].split_at_mut(j * size);
        for (l, other) in earlier.chunks_exact(size).enumerate() {
            row[l] = (row[l] - short_dot(&row[..l], other)) / other[l];
        }
        let pivot = Some(row[j] - short_dot(&row[..j], row)).filter(|&pivot| pivot > 0.0)?;
        ln_determinant += pivot.ln();
        row[j] = pivot.sqrt();
        row[j + 1..].fill(0.0);
    }
    Some(ln_determinant)
}

pub fn invert_lower(lower: &mut [f64], size: usize) {
    for j in 0..size {
        let inverse = 1.0 / lower[j * size + j];
        for l in 0..j {
            let sum: f64 = (l..j).map(|m| lower[j * size + m] * lower[m * size + l]).sum();
            lower[j * size + l] = -sum * inverse;
        }
        lower[j * size + j] = inverse;
    }
}

/// Adds `factor * t(lower) * lower` to both triangles of `sum`.
pub fn add_gram(sum: &mut [f64], factor: f64, lower: &[f64], size: usize) {
    for (j, row) in lower.chunks_exact(size).enumerate() {
        for (x, sum) in row[..=j].iter().zip(sum.chunks_exact_mut(size)) {
            super::add_scaled(sum, factor * x, &row[..=j]);
        }
    }
}

/// The inverse of the matrix with this Cholesky factor, which is itself inverted in place.
pub fn inverse_from_cholesky(lower: &mut [f64], size: usize) -> Scratch {
    invert_lower(lower, size);
    let mut inverse = smallvec![0.0; size * size];
    add_gram(&mut inverse, 1.0, lower, size);
    inverse
}

pub fn ln_multivariate_gamma(x: f64, size: usize) -> f64 {
    let ln_pi = std::f64::consts::PI.ln();
    (0..size).map(|j| 0.5 * j as f64).map(|half| half * ln_pi + ln_gamma(x - half)).sum()
}
