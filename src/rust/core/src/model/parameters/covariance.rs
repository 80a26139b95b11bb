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
use crate::vector::math::exp;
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

    /// The log prior. If `gradient` is given, it is turned from the likelihood's by the working
    /// parameters into the posterior's by the free ones.
    #[inline(always)]
    fn log_prior(&self, working: &[f64], gradient: Option<&mut [f64]>) -> LogPrior {
        let size = self.measurements.len();
        let (ln_tau, slopes) = working.split_at(size);
        let mut prior = LogPrior { density: -self.ln_normaliser, jacobian: 0.0 };
        let mut gradient = gradient.map(|gradient| gradient.split_at_mut(size));
        let mut uncut: SmallVec<[f64; 16]> = smallvec![0.0; size];
        self.expand(working, gradient.is_some(), |j, row, residual, covariances| {
            let measurement = &self.measurements[j];
            let ln_sd = 0.5 * covariances[j].ln();
            let (density, by_ln_sd) = measurement.prior.at_ln(ln_sd + measurement.ln_spread);
            let (power, determinant) = (2.0 * (size - j) as f64, 2.0 * (self.lkj - 1.0));
            prior += LogPrior {
                density: density + determinant * (ln_tau[j] - ln_sd),
                jacobian: measurement.ln_spread + power * ln_tau[j] - size as f64 * ln_sd,
            };
            let Some((by_tau, by_slopes)) = &mut gradient else { return };
            uncut[j] = residual[j].sqrt();
            by_tau[j] += determinant + power;
            let pull = (by_ln_sd - determinant - size as f64) / covariances[j];
            for m in 0..=j {
                by_tau[m] += pull * row[m] * row[m] * residual[m];
                let by_slopes = &mut by_slopes[lower_index(m, 0)..][..m];
                by_slopes.iter_mut().zip(covariances).for_each(|(g, c)| *g += pull * row[m] * c);
            }
        });
        for (j, measurement) in self.measurements.iter().enumerate() {
            // How often this scale multiplies a slope, less how often it divides one.
            let power = j as f64 - (size - 1 - j) as f64;
            let stretch = measurement.cut.map(|cut| cut.slope(ln_tau[j]));
            prior.jacobian += power * ln_tau[j] + (1.0 + power) * stretch.map_or(0.0, f64::ln);
            let Some((by_tau, by_slopes)) = &mut gradient else { continue };
            let stretch = stretch.unwrap_or(1.0);
            uncut[j] *= stretch;
            by_tau[j] = (by_tau[j] - 1.0) * stretch + 1.0 + power;
            for (l, at) in (lower_index(j, 0)..).take(j).enumerate() {
                by_tau[j] += by_slopes[at] * slopes[at];
                by_tau[l] -= by_slopes[at] * slopes[at];
            }
        }
        gradient.into_iter().for_each(|(_, by_slopes)| rescale(by_slopes, &uncut));
        prior
    }

    /// Calls `visit` for each measurement in turn, with its loadings on the residuals, their
    /// variances, and its covariances with the measurements so far: if not `all`, only with itself.
    #[inline(always)]
    fn expand(
        &self,
        working: &[f64],
        all: bool,
        mut visit: impl FnMut(usize, &[f64], &[f64], &[f64]),
    ) {
        // Rows of loadings are padded, so that their loops are short and have no remainder.
        const RUN: usize = 8;
        let size = self.measurements.len();
        let stride = size.next_multiple_of(RUN);
        let mut scratch: SmallVec<[f64; 96]> = smallvec![0.0; (size + 2) * stride];
        let (loadings, rest) = scratch.split_at_mut(size * stride);
        let (residual, covariances) = rest.split_at_mut(stride);
        for j in 0..size {
            let (earlier, row) = loadings[..(j + 1) * stride].split_at_mut(j * stride);
            let slopes = &working[size + lower_index(j, 0)..][..j];
            for (start, run) in (0..j).step_by(RUN).zip(row.chunks_exact_mut(RUN)) {
                let mut sums = [0.0; RUN];
                for (l, slope) in slopes.iter().enumerate().skip(start) {
                    let other = &earlier[l * stride + start..][..RUN];
                    (0..RUN).for_each(|i| sums[i] += slope * other[i]);
                }
                run.copy_from_slice(&sums);
            }
            (row[j], residual[j]) = (1.0, exp(2.0 * working[j]));
            let row = &loadings[j * stride..][..=j];
            for l in if all { 0 } else { j }..=j {
                let terms = loadings[l * stride..][..=l].iter().zip(row).zip(&*residual);
                covariances[l] = terms.map(|((a, b), variance)| a * b * variance).sum();
            }
            visit(j, row, residual, covariances);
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
        rescale(slopes, &ln_tau.iter().map(|&ln| exp(ln)).collect::<SmallVec<[f64; 16]>>());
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
        gradient.copy_from_slice(slope);
        self.log_prior(working, Some(gradient))
    }

    fn prior(&self, working: &[f64], _: &mut [f64], _: &mut [f64]) -> LogPrior {
        self.log_prior(working, None)
    }

    fn report(&self, working: &[f64], reported: &mut [f64]) {
        let size = self.measurements.len();
        let (sd, rho) = reported.split_at_mut(size);
        self.expand(working, true, |j, _, _, covariances| {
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
