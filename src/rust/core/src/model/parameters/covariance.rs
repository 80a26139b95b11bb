//! A covariance matrix, reported as standard deviations and correlations with an LKJ prior.
//!
//! The working form regresses each standardised measurement on the earlier ones: first the log
//! residual standard deviations `tau`, then the slopes row by row. The rounding cut applies to `tau`,
//! so that a component cannot collapse on a slanted plane of tied values either.
//!
//! Free slopes are in units of the two `tau`. Otherwise the prior would be a funnel, whose density
//! rises without end as an empty component widens, and draws the search for modes into its neck.

use super::Parameters;
use super::dispersed::{Cut, DispersionPrior};
use crate::error::{Error, Result};
use crate::model::prior::LogPrior;
use crate::model::spec::ResponseSpec;
use nalgebra::DMatrix;
use smallvec::{SmallVec, smallvec};
use statrs::function::beta::ln_beta;
use std::f64::consts::LN_2;

/// The place of entry `(row, column)` among those below the diagonal.
#[inline(always)]
pub fn lower_index(row: usize, column: usize) -> usize {
    row * row.saturating_sub(1) / 2 + column
}

/// Multiplies the slope of each measurement on an earlier one by the ratio of their `scales`.
fn rescale(mut slopes: &mut [f64], scales: &[f64]) {
    for (j, scale) in scales.iter().enumerate() {
        let (row, rest) = slopes.split_at_mut(j);
        row.iter_mut().zip(scales).for_each(|(slope, earlier)| *slope *= scale / earlier);
        slopes = rest;
    }
}

struct Measurement {
    prior: DispersionPrior,
    spread: f64,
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
            let (spread, ln_spread) = (response.mean.spread, response.mean.spread.ln());
            let cut =
                spec.rounding.map(|rounding| Cut { ln: rounding.ln() - ln_spread, side: 1.0 });
            measurements.push(Measurement { prior, spread, ln_spread, cut });
        }
        Ok(Self { measurements, lkj, ln_normaliser })
    }

    /// Each residual standard deviation before its cut.
    fn uncut(&self, working: &[f64]) -> SmallVec<[f64; 16]> {
        let each = self.measurements.iter().zip(working);
        each.map(|(m, &ln_tau)| ln_tau.exp() * m.cut.map_or(1.0, |cut| cut.slope(ln_tau))).collect()
    }

    /// Fills zeros with the row-major lower triangular matrix that turns residuals into measurements.
    fn loadings(&self, slopes: &[f64], loadings: &mut [f64]) {
        let size = self.measurements.len();
        for j in 0..size {
            let (earlier, row) = loadings.split_at_mut(j * size);
            row[j] = 1.0;
            for (l, slope) in slopes[lower_index(j, 0)..][..j].iter().enumerate() {
                (0..=l).for_each(|m| row[m] += slope * earlier[l * size + m]);
            }
        }
    }

    /// Calls `visit` for each measurement in turn, with its loadings, the residual variances, and
    /// its covariances with the measurements so far.
    #[inline(always)]
    fn expand(&self, working: &[f64], mut visit: impl FnMut(usize, &[f64], &[f64], &[f64])) {
        let size = self.measurements.len();
        let mut scratch: SmallVec<[f64; 64]> = smallvec![0.0; (size + 2) * size];
        let (loadings, rest) = scratch.split_at_mut(size * size);
        let (residual, covariances) = rest.split_at_mut(size);
        self.loadings(&working[size..], loadings);
        residual.iter_mut().zip(working).for_each(|(variance, ln)| *variance = (2.0 * ln).exp());
        for (j, row) in loadings.chunks(size).enumerate() {
            for (l, other) in loadings.chunks(size).enumerate().take(j + 1) {
                covariances[l] = (0..=l).map(|m| row[m] * residual[m] * other[m]).sum();
            }
            visit(j, &row[..=j], residual, covariances);
        }
    }
}

/// Writes the working form of a covariance of standardised measurements; None, and nothing, if singular.
pub fn regress_on_earlier(covariance: DMatrix<f64>, working: &mut [f64]) -> Option<()> {
    let size = covariance.nrows();
    let identity = DMatrix::identity(size, size);
    let whitener = covariance.cholesky()?.l_dirty().solve_lower_triangular(&identity)?;
    for j in 0..size {
        working[j] = -whitener[(j, j)].ln();
        for l in 0..j {
            working[size + lower_index(j, l)] = -whitener[(j, l)] / whitener[(j, j)];
        }
    }
    Some(())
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
        let (ln_tau, slopes) = working.split_at_mut(self.measurements.len());
        rescale(slopes, &ln_tau.iter().map(|ln| ln.exp()).collect::<SmallVec<[f64; 16]>>());
        for (measurement, ln_tau) in self.measurements.iter().zip(ln_tau) {
            *ln_tau = measurement.cut.map_or(*ln_tau, |cut| cut.decode(*ln_tau));
        }
    }

    fn encode(&self, working: &[f64], free: &mut [f64]) {
        free.copy_from_slice(working);
        let (ln_tau, slopes) = free.split_at_mut(self.measurements.len());
        for (measurement, ln_tau) in self.measurements.iter().zip(&mut *ln_tau) {
            *ln_tau = measurement.cut.map_or(*ln_tau, |cut| cut.encode(*ln_tau));
        }
        rescale(slopes, &ln_tau.iter().map(|ln| (-ln).exp()).collect::<Vec<_>>());
    }

    fn finish(&self, working: &[f64], slope: &mut [f64], gradient: &mut [f64]) -> LogPrior {
        let size = self.measurements.len();
        let (ln_tau, slopes) = working.split_at(size);
        let mut prior = LogPrior { density: -self.ln_normaliser, jacobian: 0.0 };
        gradient.copy_from_slice(slope);
        let (by_tau, by_slopes) = gradient.split_at_mut(size);
        self.expand(working, |j, row, residual, covariances| {
            let measurement = &self.measurements[j];
            let ln_sd = 0.5 * covariances[j].ln();
            let (density, by_ln_sd) = measurement.prior.at_ln(ln_sd + measurement.ln_spread);
            let (power, determinant) = (2.0 * (size - j) as f64, 2.0 * (self.lkj - 1.0));
            prior += LogPrior {
                density: density + determinant * (ln_tau[j] - ln_sd),
                jacobian: measurement.ln_spread + power * ln_tau[j] - size as f64 * ln_sd,
            };
            by_tau[j] += determinant + power;
            let pull = (by_ln_sd - determinant - size as f64) / covariances[j];
            for m in 0..=j {
                by_tau[m] += pull * row[m] * row[m] * residual[m];
                let by_slopes = &mut by_slopes[lower_index(m, 0)..][..m];
                by_slopes.iter_mut().zip(covariances).for_each(|(g, c)| *g += pull * row[m] * c);
            }
        });
        for (j, measurement) in self.measurements.iter().enumerate() {
            let power = j as f64 - (size - 1 - j) as f64;
            if let Some(stretch) = measurement.cut.map(|cut| cut.slope(ln_tau[j])) {
                prior.jacobian += (1.0 + power) * stretch.ln();
                by_tau[j] = by_tau[j] * stretch + 1.0 - stretch;
            }
            prior.jacobian += power * ln_tau[j];
            by_tau[j] += power;
            for (l, at) in (lower_index(j, 0)..).take(j).enumerate() {
                by_tau[j] += by_slopes[at] * slopes[at];
                by_tau[l] -= by_slopes[at] * slopes[at];
            }
        }
        rescale(by_slopes, &self.uncut(working));
        prior
    }

    fn report(&self, working: &[f64], reported: &mut [f64]) {
        let size = self.measurements.len();
        let (sd, rho) = reported.split_at_mut(size);
        self.expand(working, |j, _, _, covariances| {
            sd[j] = covariances[j].sqrt();
            (0..j).for_each(|l| rho[lower_index(j, l)] = covariances[l] / (sd[j] * sd[l]));
        });
        sd.iter_mut().zip(&self.measurements).for_each(|(sd, m)| *sd *= m.spread);
    }

    fn recover(&self, reported: &[f64], working: &mut [f64]) {
        let size = self.measurements.len();
        let sd = |j: usize| reported[j] / self.measurements[j].spread;
        let rho = |j: usize, l: usize| reported[size + lower_index(j.max(l), j.min(l))];
        let covariance = DMatrix::from_fn(size, size, |j, l| {
            sd(j) * sd(l) * if j == l { 1.0 } else { rho(j, l) }
        });
        regress_on_earlier(covariance, working).unwrap_or_else(|| working.fill(f64::NAN));
    }
}
