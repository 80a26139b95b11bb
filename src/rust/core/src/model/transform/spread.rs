//! The covariance of a grouped term's effects. The free parameters are log standard deviations and
//! then the inverse tanh of partial correlations. The working ones are Cholesky's factor: its
//! diagonal, and then the rows below it.

use super::{Transform, Values, lower_index};
use crate::model::spec::GroupedSpec;
use nalgebra::DMatrix;

pub struct Spread {
    size: usize,
    correlated: bool,
    /// The reported effects per working ones.
    reported: DMatrix<f64>,
}

/// Where entry `(i, j)` of the factor is among the working parameters.
pub fn factor_index(size: usize, i: usize, j: usize) -> usize {
    if i == j { i } else { size + lower_index(i, j) }
}

/// The lower triangular factor of `size` effects.
pub fn read_factor(working: &[f64], size: usize) -> DMatrix<f64> {
    let entry = |i, j| working.get(factor_index(size, i, j)).filter(|_| j <= i).copied();
    DMatrix::from_fn(size, size, |i, j| entry(i, j).unwrap_or(0.0))
}

impl Spread {
    pub fn new(spec: &GroupedSpec) -> Self {
        let size = spec.columns.len();
        let entry = |i: usize, j: usize| {
            let column = &spec.columns[j];
            column.gain * (f64::from(i == j) - f64::from(i == 0) * column.centre)
        };
        Self { size, correlated: spec.lkj.is_some(), reported: DMatrix::from_fn(size, size, entry) }
    }

    /// The places of row `i` before its diagonal.
    fn row(&self, i: usize) -> std::ops::Range<usize> {
        let start = self.size + lower_index(i, 0);
        if self.correlated { start..start + i } else { 0..0 }
    }
}

impl Transform for Spread {
    fn free(&self) -> usize {
        if self.correlated { self.size * (self.size + 1) / 2 } else { self.size }
    }

    fn decode(&self, free: &[f64], _: &[f64], working: &mut [f64]) {
        for i in 0..self.size {
            let mut left = free[i].exp();
            for at in self.row(i) {
                working[at] = left * free[at].tanh();
                left /= free[at].cosh();
            }
            working[i] = left;
        }
    }

    fn encode(&self, working: &[f64], _: &[f64], free: &mut [f64]) {
        for i in 0..self.size {
            let mut left = working[i].max(1e-100);
            for at in self.row(i).rev() {
                free[at] = (working[at] / left).asinh();
                left = left.hypot(working[at]);
            }
            free[i] = left.ln();
        }
    }

    fn pull_back(&self, values: Values, slope: &mut [f64], _: &mut [f64], by_free: &mut [f64]) {
        let Values { free, working, .. } = values;
        for i in 0..self.size {
            let (mut later, mut left) = (slope[i] * working[i], working[i]);
            for at in self.row(i).rev() {
                by_free[at] += slope[at] * left / free[at].cosh() - free[at].tanh() * later;
                later += slope[at] * working[at];
                left *= free[at].cosh();
            }
            by_free[i] += later;
        }
    }

    fn report(&self, working: &[f64], reported: &mut [f64]) {
        let root = &self.reported * read_factor(working, self.size);
        for i in 0..self.size {
            reported[i] = root.row(i).norm();
            for (j, at) in self.row(i).enumerate() {
                reported[at] = root.row(i).dot(&root.row(j)) / (reported[i] * reported[j]);
            }
        }
    }
}
