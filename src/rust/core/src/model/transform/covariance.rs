//! A covariance matrix, reported as standard deviations and correlations.
//!
//! The working form regresses each standardised measurement on the earlier ones: first the log
//! residual standard deviations `tau`, then the slopes row by row. The rounding cut applies to
//! `tau`, so that a component cannot collapse on a slanted plane of tied values either.
//!
//! Under an LKJ prior, free slopes are in units of the two `tau`. Otherwise that prior would be a
//! funnel, whose density rises without end as an empty component widens, and draws the search for
//! modes into its neck. A Wishart prior has no such neck, and plain slopes are nearer to normal.

use super::dispersion::Cut;
use super::{Transform, Values};
use crate::model::spec::MeasurementSpec;
use crate::vector::math::exp;
use crate::vector::square::{cholesky, invert_lower};
use smallvec::{SmallVec, smallvec};

/// The place of entry `(row, column)` among those below the diagonal.
#[inline(always)]
pub fn lower_index(row: usize, column: usize) -> usize {
    row * row.saturating_sub(1) / 2 + column
}

/// Writes the lower triangular matrix that turns deviations from the mean into standard normals.
pub fn write_whitener(working: &[f64], size: usize, whitener: &mut [f64]) {
    for (j, row) in whitener.chunks_exact_mut(size).enumerate() {
        let (precision, slopes) = (exp(-working[j]), &working[size + lower_index(j, 0)..][..j]);
        row.iter_mut().zip(slopes).for_each(|(entry, slope)| *entry = -slope * precision);
        row[j] = precision;
    }
}

/// The inverse of `write_whitener`.
pub fn read_whitener(whitener: &[f64], size: usize, working: &mut [f64]) {
    for (j, row) in whitener.chunks_exact(size).enumerate() {
        working[j] = -row[j].ln();
        (0..j).for_each(|l| working[size + lower_index(j, l)] = -row[l] / row[j]);
    }
}

/// Calls `visit` for each measurement in turn, with its loadings on the residuals, their
/// variances, and its covariances with the measurements so far: if not `all`, only with itself.
#[inline(always)]
pub fn expand(
    working: &[f64],
    size: usize,
    all: bool,
    mut visit: impl FnMut(usize, &[f64], &[f64], &[f64]),
) {
    // Rows of loadings are padded, so that their loops are short and have no remainder.
    const RUN: usize = 8;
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

pub struct Covariance {
    spreads: Vec<f64>,
    cuts: Vec<Option<Cut>>,
    scales_slopes: bool,
}

impl Covariance {
    pub fn new(measurements: &[MeasurementSpec], scales_slopes: bool) -> Self {
        let cut = |spec: &MeasurementSpec| {
            spec.rounding.map(|rounding| Cut { ln: (rounding / spec.mean.spread).ln(), side: 1.0 })
        };
        Self {
            spreads: measurements.iter().map(|spec| spec.mean.spread).collect(),
            cuts: measurements.iter().map(cut).collect(),
            scales_slopes,
        }
    }

    /// How often the scale of measurement `j` multiplies a slope, less how often it divides one.
    fn power(&self, j: usize) -> f64 {
        f64::from(self.scales_slopes) * (j as f64 - (self.cuts.len() - 1 - j) as f64)
    }

    /// Multiplies each slope by the ratio of its two measurements' `exp(sign * ln_tau)`.
    fn rescale(&self, mut slopes: &mut [f64], ln_tau: &[f64], sign: f64) {
        if !self.scales_slopes {
            return;
        }
        let scales: SmallVec<[f64; 16]> = ln_tau.iter().map(|&ln| exp(sign * ln)).collect();
        for (j, scale) in scales.iter().enumerate() {
            let (row, rest) = slopes.split_at_mut(j);
            row.iter_mut().zip(&scales).for_each(|(slope, earlier)| *slope *= scale / earlier);
            slopes = rest;
        }
    }
}

impl Transform for Covariance {
    fn free(&self) -> usize {
        lower_index(self.cuts.len() + 1, 0)
    }

    fn decode(&self, free: &[f64], _: &[f64], working: &mut [f64]) {
        working.copy_from_slice(free);
        let (ln_tau, slopes) = working.split_at_mut(self.cuts.len());
        self.rescale(slopes, ln_tau, 1.0);
        for (cut, ln_tau) in self.cuts.iter().zip(ln_tau) {
            *ln_tau = cut.map_or(*ln_tau, |cut| cut.decode(*ln_tau));
        }
    }

    fn encode(&self, working: &[f64], _: &[f64], free: &mut [f64]) {
        free.copy_from_slice(working);
        let (ln_tau, slopes) = free.split_at_mut(self.cuts.len());
        for (cut, ln_tau) in self.cuts.iter().zip(&mut *ln_tau) {
            *ln_tau = cut.map_or(*ln_tau, |cut| cut.encode(*ln_tau));
        }
        self.rescale(slopes, ln_tau, -1.0);
    }

    fn ln_jacobian(&self, Values { free, working, .. }: Values) -> f64 {
        (0..self.cuts.len()).map(|j| self.power(j) * free[j] + (free[j] - working[j])).sum()
    }

    fn pull_back(&self, values: Values, slope: &mut [f64], _: &mut [f64], by_free: &mut [f64]) {
        let size = self.cuts.len();
        let ((ln_tau, slopes), (by_tau, by_slopes)) =
            (values.working.split_at(size), slope.split_at_mut(size));
        for (j, cut) in self.cuts.iter().enumerate() {
            let stretch = cut.map_or(1.0, |cut| cut.slope(ln_tau[j]));
            by_free[j] += (by_tau[j] - 1.0) * stretch + 1.0 + self.power(j);
            for (l, at) in (lower_index(j, 0)..).take(j).enumerate().filter(|_| self.scales_slopes)
            {
                by_free[j] += by_slopes[at] * slopes[at];
                by_free[l] -= by_slopes[at] * slopes[at];
            }
        }
        self.rescale(by_slopes, &values.free[..size], 1.0);
        crate::vector::add_scaled(&mut by_free[size..], 1.0, by_slopes);
    }

    fn report(&self, working: &[f64], reported: &mut [f64]) {
        let (sd, rho) = reported.split_at_mut(self.cuts.len());
        expand(working, sd.len(), true, |j, _, _, covariances| {
            sd[j] = covariances[j].sqrt();
            (0..j).for_each(|l| rho[lower_index(j, l)] = covariances[l] / (sd[j] * sd[l]));
        });
        sd.iter_mut().zip(&self.spreads).for_each(|(sd, spread)| *sd *= spread);
    }

    fn recover(&self, reported: &[f64], working: &mut [f64]) {
        let size = self.cuts.len();
        let sd = |j: usize| reported[j] / self.spreads[j];
        let rho = |j: usize, l: usize| if l < j { reported[size + lower_index(j, l)] } else { 1.0 };
        let entry = |i: usize| sd(i / size) * sd(i % size) * rho(i / size, i % size);
        let mut matrix: Vec<f64> = (0..size * size).map(entry).collect();
        if cholesky(&mut matrix, size).is_none() {
            return working.fill(f64::NAN);
        }
        invert_lower(&mut matrix, size);
        read_whitener(&matrix, size, working);
    }
}
