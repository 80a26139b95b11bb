//! A term of a predictor on one block of rows: columns of a model matrix, times their coefficients.

use super::layout::Place;
use crate::vector::{Buffer, add_dots, add_scaled, dot};

/// Rows arrive sorted, so most factor columns are constant within a block and cost nothing.
pub struct Term {
    /// The coefficients. Components share the term if they find them in the same place.
    pub place: Place,
    /// Each column's value if it is constant, and otherwise 0.
    constant: Vec<f64>,
    /// The numbers of the other columns, and their values.
    varying: Vec<usize>,
    columns: Vec<Buffer>,
}

impl Term {
    pub fn new(place: Place, columns: impl Iterator<Item = Buffer>) -> Self {
        let mut term =
            Self { place, constant: Vec::new(), varying: Vec::new(), columns: Vec::new() };
        for (index, column) in columns.enumerate() {
            let varies = column.iter().any(|&value| value != column[0]);
            term.constant.push(if varies { 0.0 } else { column[0] });
            if varies {
                term.varying.push(index);
                term.columns.push(column);
            }
        }
        term
    }

    #[inline(always)]
    pub fn varying_columns(&self) -> usize {
        self.varying.len()
    }

    /// The part that all rows share.
    #[inline(always)]
    pub fn level(&self, coefficients: &[f64]) -> f64 {
        dot(&self.constant, coefficients)
    }

    #[inline(always)]
    pub fn add_varying(&self, coefficients: &[f64], eta: &mut [f64]) {
        // Two columns a pass halves the stores, which are the limit here.
        for (places, columns) in self.varying.chunks(2).zip(self.columns.chunks(2)) {
            if let ([j, l], [x, z]) = (places, columns) {
                let (a, b) = (coefficients[*j], coefficients[*l]);
                for ((eta, x), z) in eta.iter_mut().zip(x.iter()).zip(z.iter()) {
                    *eta += a * x + b * z;
                }
            } else {
                add_scaled(eta, coefficients[places[0]], &columns[0]);
            }
        }
    }

    /// Adds the gradient by the coefficients, given the derivative by each row and their `total`.
    #[inline(always)]
    pub fn add_gradient(&self, by_eta: &[f64], total: f64, gradient: &mut [f64]) {
        add_scaled(gradient, total, &self.constant);
        for (places, columns) in self.varying.chunks(4).zip(self.columns.chunks(4)) {
            let mut dots = [0.0; 4];
            add_dots(&mut dots, by_eta, columns);
            places.iter().zip(dots).for_each(|(&j, dot)| gradient[j] += dot);
        }
    }
}
