//! A covariance matrix, reported as standard deviations and correlations with an LKJ prior.
//!
//! The working form regresses each standardised measurement on the earlier ones: first the log
//! residual standard deviations `tau`, then the slopes row by row. Its posterior is close to normal
//! however strong the correlations. The rounding cut applies to `tau`, so that a component cannot
//! collapse on a slanted plane of tied values either.

use super::Parameters;
use super::dispersed::{Cut, DispersionPrior};
use crate::error::{Error, Result};
use crate::model::prior::LogPrior;
use crate::model::spec::ResponseSpec;
use nalgebra::DMatrix;
use statrs::function::beta::ln_beta;
use std::f64::consts::LN_2;

/// The place of entry `(row, column)` among those below the diagonal.
#[inline(always)]
pub fn lower_index(row: usize, column: usize) -> usize {
    row * row.saturating_sub(1) / 2 + column
}

struct Measurement {
    prior: DispersionPrior,
    ln_spread: f64,
    cut: Option<Cut>,
}

pub struct Covariance {
    measurements: Vec<Measurement>,
    lkj: f64,
    ln_normaliser: f64,
}

impl Covariance {
    pub fn new(responses: &[ResponseSpec], lkj: f64) -> Result<Self> {
        let mut ln_normaliser = 0.0;
        let mut measurements = Vec::new();
        for (j, response) in responses.iter().enumerate() {
            let missing = || Error::Invalid("The fit is damaged: `sigma` has no prior.".into());
            let spec = response.dispersion.as_ref().ok_or_else(missing)?;
            let prior = DispersionPrior::new(spec)?;
            let (earlier, later) = (j as f64, (responses.len() - 1 - j) as f64);
            // Under LKJ, the share of variance that earlier measurements leave is beta distributed.
            let shapes = (lkj + 0.5 * later, 0.5 * earlier);
            if j > 0 {
                let shape = lkj + 0.5 * (earlier - 1.0);
                ln_normaliser +=
                    earlier * ((2.0 * lkj - 2.0 + earlier) * LN_2 + ln_beta(shape, shape));
            }
            if let Some(rounding) = spec.rounding {
                ln_normaliser += mass_above_cut(&prior, rounding.ln(), shapes).ln();
            }
            let ln_spread = response.mean.spread.ln();
            let cut =
                spec.rounding.map(|rounding| Cut { ln: rounding.ln() - ln_spread, side: 1.0 });
            measurements.push(Measurement { prior, ln_spread, cut });
        }
        Ok(Self { measurements, lkj, ln_normaliser })
    }

    /// The row-major lower triangular matrix that turns residuals into measurements.
    fn loadings(&self, slopes: &[f64]) -> Vec<f64> {
        let size = self.measurements.len();
        let mut loadings = vec![0.0; size * size];
        for j in 0..size {
            let (earlier, row) = loadings.split_at_mut(j * size);
            row[j] = 1.0;
            for l in 0..j {
                let slope = slopes[lower_index(j, l)];
                (0..=l).for_each(|m| row[m] += slope * earlier[l * size + m]);
            }
        }
        loadings
    }
}

/// P(sigma * sqrt(B) > cut) for B ~ beta(a, b), by the midpoint rule in B = sin^2(angle).
fn mass_above_cut(prior: &DispersionPrior, ln_cut: f64, (a, b): (f64, f64)) -> f64 {
    const POINTS: usize = 100;
    if b == 0.0 {
        return prior.mass(ln_cut, true);
    }
    let (mut mass, mut total) = (0.0, 0.0);
    for point in 0..POINTS {
        let angle = (point as f64 + 0.5) / POINTS as f64 * std::f64::consts::FRAC_PI_2;
        let weight = angle.sin().powf(2.0 * a - 1.0) * angle.cos().powf(2.0 * b - 1.0);
        mass += weight * prior.mass(ln_cut - angle.sin().ln(), true);
        total += weight;
    }
    mass / total
}

impl Parameters for Covariance {
    fn free(&self) -> usize {
        lower_index(self.measurements.len() + 1, 0)
    }

    fn decode(&self, free: &[f64], working: &mut [f64]) {
        working.copy_from_slice(free);
        for (measurement, ln_tau) in self.measurements.iter().zip(working) {
            *ln_tau = measurement.cut.map_or(*ln_tau, |cut| cut.decode(*ln_tau));
        }
    }

    fn encode(&self, working: &[f64], free: &mut [f64]) {
        free.copy_from_slice(working);
        for (measurement, ln_tau) in self.measurements.iter().zip(free) {
            *ln_tau = measurement.cut.map_or(*ln_tau, |cut| cut.encode(*ln_tau));
        }
    }

    fn finish(&self, working: &[f64], slope: &mut [f64], gradient: &mut [f64]) -> LogPrior {
        let size = self.measurements.len();
        let (ln_tau, slopes) = working.split_at(size);
        let loadings = self.loadings(slopes);
        let residual: Vec<f64> = ln_tau.iter().map(|ln_tau| (2.0 * ln_tau).exp()).collect();
        let mut prior = LogPrior { density: -self.ln_normaliser, jacobian: 0.0 };
        let mut covariances = vec![0.0; size];
        gradient.copy_from_slice(slope);
        for (j, measurement) in self.measurements.iter().enumerate() {
            let row = &loadings[j * size..][..=j];
            for (l, other) in loadings.chunks(size).enumerate().take(j + 1) {
                covariances[l] = (0..=l).map(|m| row[m] * residual[m] * other[m]).sum();
            }
            let ln_sd = 0.5 * covariances[j].ln();
            let (density, by_ln_sd) = measurement.prior.at_ln(ln_sd + measurement.ln_spread);
            let (power, determinant) = (2.0 * (size - j) as f64, 2.0 * (self.lkj - 1.0));
            prior += LogPrior {
                density: density + determinant * (ln_tau[j] - ln_sd),
                jacobian: measurement.ln_spread + power * ln_tau[j] - size as f64 * ln_sd,
            };
            gradient[j] += determinant + power;
            let pull = (by_ln_sd - determinant - size as f64) / covariances[j];
            for m in 0..=j {
                gradient[m] += pull * row[m] * row[m] * residual[m];
                let by_slopes = &mut gradient[size + lower_index(m, 0)..][..m];
                by_slopes.iter_mut().zip(&covariances).for_each(|(g, c)| *g += pull * row[m] * c);
            }
        }
        for (j, measurement) in self.measurements.iter().enumerate() {
            if let Some(stretch) = measurement.cut.map(|cut| cut.slope(ln_tau[j])) {
                prior.jacobian += stretch.ln();
                gradient[j] = gradient[j] * stretch + 1.0 - stretch;
            }
        }
        prior
    }

    fn report(&self, working: &[f64], reported: &mut [f64]) {
        let size = self.measurements.len();
        let mut factor = DMatrix::from_row_slice(size, size, &self.loadings(&working[size..]));
        factor.column_iter_mut().zip(working).for_each(|(mut column, ln)| column *= ln.exp());
        let covariance = &factor * factor.transpose();
        for (j, measurement) in self.measurements.iter().enumerate() {
            reported[j] = covariance[(j, j)].sqrt() * measurement.ln_spread.exp();
            for l in 0..j {
                let scale = (covariance[(j, j)] * covariance[(l, l)]).sqrt();
                reported[size + lower_index(j, l)] = covariance[(j, l)] / scale;
            }
        }
    }

    fn recover(&self, reported: &[f64], working: &mut [f64]) {
        let size = self.measurements.len();
        let sd = |j: usize| reported[j] / self.measurements[j].ln_spread.exp();
        let rho = |j: usize, l: usize| reported[size + lower_index(j.max(l), j.min(l))];
        let covariance = DMatrix::from_fn(size, size, |j, l| {
            sd(j) * sd(l) * if j == l { 1.0 } else { rho(j, l) }
        });
        let identity = DMatrix::identity(size, size);
        let Some(whitener) =
            covariance.cholesky().and_then(|c| c.l().solve_lower_triangular(&identity))
        else {
            return working.fill(f64::NAN);
        };
        for j in 0..size {
            working[j] = -whitener[(j, j)].ln();
            for l in 0..j {
                working[size + lower_index(j, l)] = -whitener[(j, l)] / whitener[(j, j)];
            }
        }
    }
}
