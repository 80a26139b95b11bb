//! Inverse Wishart covariances whose common scale matrix is learnt, and is integrated out:
//!
//! ```text
//! p(precisions | sizes) ∝ |A + sum of size_c precision_c|^-(scale_df + k df)/2
//!                         times the product of size_c^(df p/2) |precision_c|^(df - p - 1)/2
//! ```
//!
//! where `A` is the inverse of `fraction * overall`. The matrix pools the components' shapes
//! (Malsiner-Walli, Frühwirth-Schnatter and Grün 2016), and the sizes let one be far smaller.

use super::{LogPrior, Prior, Slopes, State};
use crate::error::{Error, Result};
use crate::model::layout::{Layout, Place, Role};
use crate::model::spec::{MultinormalSpec, WishartSpec};
use crate::model::transform::{lower_index, write_whitener};
use crate::vector::square::{self, Scratch, ln_multivariate_gamma};
use smallvec::smallvec;
use statrs::function::gamma::ln_gamma;
use std::f64::consts::LN_2;

impl MultinormalSpec {
    /// The inverse of `factor` times the overall covariance, with its log determinant.
    pub fn inverse_of_overall(&self, factor: f64) -> Result<(Vec<f64>, f64)> {
        let size = self.measurements.len();
        let mut matrix: Vec<f64> = self.overall.iter().map(|entry| factor * entry).collect();
        let singular = || Error::Invalid("The measurements have a singular covariance.".into());
        let ln_determinant =
            (matrix.len() == size * size).then(|| square::cholesky(&mut matrix, size));
        let ln_determinant = ln_determinant.flatten().ok_or_else(singular)?;
        Ok((square::inverse_from_cholesky(&mut matrix, size).to_vec(), -ln_determinant))
    }

    /// The log of the volume that standardising the measurements takes out.
    pub fn ln_spread(&self) -> f64 {
        self.measurements.iter().map(|measurement| measurement.mean.spread.ln()).sum()
    }
}

pub struct Wishart {
    spec: WishartSpec,
    size: usize,
    inverse_scale: Vec<f64>,
    covariances: Place,
    sizes: Place,
    copies: usize,
    constant: LogPrior,
}

impl Wishart {
    pub fn new(normal: &MultinormalSpec, spec: WishartSpec, layout: &Layout) -> Result<Self> {
        let (covariances, sizes) = (
            layout.place(Role::Covariance(normal.first())),
            layout.place(Role::Size(normal.first())),
        );
        let (size, copies) = (normal.measurements.len(), covariances.starts(layout.k()).count());
        let (inverse_scale, ln_determinant) = normal.inverse_of_overall(spec.fraction)?;
        let (count, shape) = (copies as f64, spec.size_shape);
        let ln_gamma_p = |df: f64| ln_multivariate_gamma(0.5 * df, size);
        let units = count * (size + 1) as f64 * normal.ln_spread();
        let constant = LogPrior {
            density: 0.5 * spec.scale_df * ln_determinant
                + ln_gamma_p(spec.scale_df + count * spec.df)
                - ln_gamma_p(spec.scale_df)
                - count * ln_gamma_p(spec.df)
                + count * sizes.len as f64 * (shape * shape.ln() - ln_gamma(shape))
                - units,
            jacobian: units + count * size as f64 * LN_2,
        };
        Ok(Self { spec, size, inverse_scale, covariances, sizes, copies, constant })
    }

    fn ln_size(&self, c: usize, working: &[f64]) -> f64 {
        working[self.sizes.of(c)].first().copied().unwrap_or(0.0)
    }
}

impl Prior for Wishart {
    fn places(&self) -> Vec<usize> {
        self.covariances.indices(self.copies)
    }

    /// The density is that of the covariance matrices and the sizes.
    fn add(&self, State { working, .. }: State, slopes: &mut Slopes) -> LogPrior {
        let (size, WishartSpec { df, size_shape, scale_df, .. }) = (self.size, self.spec);
        let (p, mut total) = (size as f64, self.constant);
        let mut sum = Scratch::from_slice(&self.inverse_scale);
        let mut whiteners: Scratch = smallvec![0.0; self.copies * size * size];
        for (c, whitener) in whiteners.chunks_mut(size * size).enumerate() {
            let (covariance, ln_size) = (self.covariances.of(c), self.ln_size(c, working));
            write_whitener(&working[covariance.clone()], size, whitener);
            square::add_gram(&mut sum, ln_size.exp(), whitener, size);
            for (j, at) in covariance.take(size).enumerate() {
                let (density, jacobian) = (-(df + p + 1.0), 2.0 * (size - j) as f64);
                total +=
                    LogPrior { density: density * working[at], jacobian: jacobian * working[at] };
                slopes.by_working[at] += density + jacobian;
            }
            for at in self.sizes.of(c) {
                let (power, decay) = (0.5 * df * p + size_shape, size_shape * ln_size.exp());
                total += LogPrior { density: (power - 1.0) * ln_size - decay, jacobian: ln_size };
                slopes.by_working[at] += power - decay;
            }
        }
        let pooled_df = scale_df + self.copies as f64 * df;
        total.density -= 0.5 * pooled_df * square::cholesky(&mut sum, size).unwrap_or(f64::NAN);
        if !slopes.wanted {
            return total;
        }
        let inverse = square::inverse_from_cholesky(&mut sum, size);
        for (c, whitener) in whiteners.chunks(size * size).enumerate() {
            let (factor, mut by_ln_size) = (pooled_df * self.ln_size(c, working).exp(), 0.0);
            let by_covariance = &mut slopes.by_working[self.covariances.of(c)];
            for (j, row) in whitener.chunks(size).enumerate() {
                for l in 0..=j {
                    let pull = factor * square::short_dot(&row[..=j], &inverse[l * size..]);
                    by_covariance[j] += pull * row[l];
                    by_ln_size -= 0.5 * pull * row[l];
                    if l < j {
                        by_covariance[size + lower_index(j, l)] += pull * row[j];
                    }
                }
            }
            self.sizes.of(c).for_each(|at| slopes.by_working[at] += by_ln_size);
        }
        total
    }
}
