//! One block of a model matrix: the linear predictor, and its gradient.

use super::data::{Covariates, Entries};
use super::parameters::Coefficients;
use crate::error::{Result, ensure};
use crate::vector::{Buffer, add_dots, add_scaled, sum};

/// Rows arrive sorted, so most factor columns are constant within a block and cost nothing.
pub struct Design {
    base: f64,
    constant: Vec<(usize, f64)>,
    /// The places of the other columns, and their values.
    varying: Vec<usize>,
    columns: Vec<Buffer>,
    offset: Option<Buffer>,
}

impl Design {
    pub fn new(base: f64, columns: impl Iterator<Item = Buffer>, offset: Option<Buffer>) -> Self {
        let mut design =
            Self { base, constant: Vec::new(), varying: Vec::new(), columns: Vec::new(), offset };
        for (index, column) in columns.enumerate() {
            if column.iter().any(|&value| value != column[0]) {
                design.varying.push(index);
                design.columns.push(column);
            } else if column[0] != 0.0 {
                design.constant.push((index, column[0]));
            }
        }
        design
    }

    /// The standardised covariates of `entries`, from a table with `rows` rows.
    pub fn standardised(
        coefficients: &Coefficients,
        covariates: Covariates,
        rows: usize,
        entries: &Entries,
    ) -> Result<Self> {
        let fits = covariates.values.len() == rows * coefficients.count()
            && covariates.offset.is_none_or(|offset| offset.len() == rows);
        ensure(fits, "The fit is damaged: its model matrix does not match its coefficients.")?;
        let columns = covariates.values.chunks(rows).enumerate();
        Ok(Self::new(
            coefficients.base(),
            columns.map(|(j, x)| entries.gather(|row| coefficients.standardise(j, x[row]))),
            covariates.offset.map(|offset| entries.gather(|row| offset[row])),
        ))
    }

    #[inline(always)]
    pub fn is_constant(&self) -> bool {
        self.varying.is_empty() && self.offset.is_none()
    }

    pub fn varying_columns(&self) -> usize {
        self.varying.len()
    }

    /// The part of the predictor that all rows share.
    #[inline(always)]
    pub fn level(&self, coefficients: &[f64]) -> f64 {
        self.constant.iter().fold(self.base, |level, &(j, x)| level + x * coefficients[j])
    }

    #[inline(always)]
    pub fn predict(&self, coefficients: &[f64], eta: &mut [f64]) {
        let level = self.level(coefficients);
        match &self.offset {
            Some(offset) => eta.iter_mut().zip(offset.iter()).for_each(|(e, o)| *e = level + o),
            None => eta.fill(level),
        }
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

    /// Like `predict`, but a predictor that all rows share comes back as a single number.
    #[inline(always)]
    pub fn predict_compact<'a>(&self, coefficients: &[f64], eta: &'a mut [f64]) -> &'a [f64] {
        let eta = if self.is_constant() { &mut eta[..1] } else { eta };
        self.predict(coefficients, eta);
        eta
    }

    /// Adds the gradient by the coefficients, given the derivative by each row's predictor.
    #[inline(always)]
    pub fn add_gradient(&self, by_eta: &[f64], gradient: &mut [f64]) {
        let total = sum(by_eta);
        for &(j, x) in &self.constant {
            gradient[j] += x * total;
        }
        for (places, columns) in self.varying.chunks(4).zip(self.columns.chunks(4)) {
            let mut dots = [0.0; 4];
            add_dots(&mut dots, by_eta, columns);
            places.iter().zip(dots).for_each(|(&j, dot)| gradient[j] += dot);
        }
    }
}
