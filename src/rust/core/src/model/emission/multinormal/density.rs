//! The log density of a block of rows, and its gradient.

use super::{Multinormal, holes};
use crate::family::student;
use crate::model::Class;
use crate::model::transform::lower_index;
use crate::vector::{LANES, add_dots, add_scaled, dot, multiply, sum, total};
use smallvec::{SmallVec, smallvec};

/// What `log_density` leaves for the gradient.
struct Kept<T> {
    residuals: T,
    /// The measurements, less any covariates' part and with their holes filled; or nothing.
    adjusted: T,
    /// For a t: each row's pull, and then its derivative by `ln nu`.
    tails: T,
    lines: T,
}

impl Multinormal {
    /// The lengths of the first three fields of `Kept`.
    #[inline(always)]
    pub(super) fn lengths(&self, rows: usize) -> [usize; 3] {
        let is_adjusted = self.has_holes || self.no_mu.is_some();
        [self.size(), self.size() * usize::from(is_adjusted), 2 * self.nu.len].map(|n| n * rows)
    }

    /// Splits what is kept, for either kind of slice.
    #[inline(always)]
    fn parts<T>(&self, kept: T, rows: usize, split: impl Fn(T, usize) -> (T, T)) -> Kept<T> {
        let lengths = self.lengths(rows);
        let (residuals, rest) = split(kept, lengths[0]);
        let (adjusted, rest) = split(rest, lengths[1]);
        let (tails, lines) = split(rest, lengths[2]);
        Kept { residuals, adjusted, tails, lines }
    }

    #[inline(always)]
    fn columns<'a>(&'a self, adjusted: &'a [f64]) -> SmallVec<[&'a [f64]; 16]> {
        match adjusted.len() / self.size() {
            0 => self.measurements.iter().map(|own| &own.y[..]).collect(),
            len => adjusted.chunks(len).collect(),
        }
    }
}

/// Rows that stay in registers while all their measurements are whitened.
const TILE: usize = 4 * LANES;

/// Keeps the residuals of `N` rows from `start`, and takes half their squares off `out`.
#[inline(always)]
fn whiten<const N: usize>(
    y: &[&[f64]],
    lines: &[f64],
    start: usize,
    out: &mut [f64],
    kept: &mut [f64],
) {
    let (mut squares, mut lines, len) = ([0.0; N], lines, out.len());
    for j in 0..y.len() {
        let mut z = [lines[0]; N];
        for (factor, y) in lines[1..=j + 1].iter().zip(y) {
            let y = &y[start..][..N];
            for i in 0..N {
                z[i] += factor * y[i];
            }
        }
        for i in 0..N {
            squares[i] += z[i] * z[i];
        }
        kept[j * len + start..][..N].copy_from_slice(&z);
        lines = &lines[j + 2..];
    }
    let out = &mut out[start..][..N];
    for i in 0..N {
        out[i] -= 0.5 * squares[i];
    }
}

kernel! {
    /// Writes the `adjusted` measurements, and adds to `out` what filling their holes calls for.
    pub(super) fn adjust(rows: &Multinormal, class: Class, adjusted: &mut [f64], out: &mut [f64]) {
        for (own, column) in rows.measurements.iter().zip(adjusted.chunks_mut(out.len())) {
            if rows.no_mu.is_some() {
                own.mean.predict(class, column);
                column.iter_mut().zip(own.y.iter()).for_each(|(mean, y)| *mean = y - *mean);
            } else {
                column.copy_from_slice(&own.y);
            }
        }
        if rows.has_holes {
            let precision = holes::precision(&rows.whitener(class), rows.size());
            for pattern in rows.patterns.iter().filter(|pattern| !pattern.missing.is_empty()) {
                let term = 0.5 * pattern.fill(&precision, rows.normal(class).mu, adjusted);
                pattern.runs.iter().for_each(|run| out[run.clone()].iter_mut().for_each(|x| *x += term));
            }
        }
    }

    pub(super) fn log_density(rows: &Multinormal, class: Class, out: &mut [f64], kept: &mut [f64]) {
        let (size, len, normal) = (rows.size(), out.len(), rows.normal(class));
        let Kept { residuals, adjusted, tails, lines } = rows.parts(kept, len, <[f64]>::split_at_mut);
        // Each residual is a constant plus multiples of the measurements so far.
        let mut rest = &mut *lines;
        for j in 0..size {
            let (line, later) = rest.split_at_mut(j + 2);
            let (slopes, precision) = (normal.slopes(j), (-normal.ln_tau[j]).exp());
            line[0] = (dot(slopes, normal.mu) - normal.mu[j]) * precision;
            line[1..].iter_mut().zip(slopes).for_each(|(factor, slope)| *factor = -slope * precision);
            line[j + 1] = precision;
            rest = later;
        }
        let ln_volume: f64 = normal.ln_tau.iter().sum();
        for (pattern, constant) in rows.patterns.iter().zip(&rows.constants) {
            pattern.runs.iter().for_each(|run| out[run.clone()].fill(constant - ln_volume));
        }
        if !adjusted.is_empty() {
            adjust(rows, class, adjusted, out);
        }
        // A t's sums of squares wait where its pulls will be.
        tails.fill(0.0);
        let (y, sums) = (rows.columns(adjusted), if tails.is_empty() { &mut *out } else { &mut tails[..len] });
        for start in (0..len - len % TILE).step_by(TILE) {
            whiten::<TILE>(&y, lines, start, sums, residuals);
        }
        for start in (len - len % TILE..len).step_by(LANES) {
            whiten::<LANES>(&y, lines, start, sums, residuals);
        }
        let Some(nu) = normal.nu else { return };
        let (pulls, by_nu) = tails.split_at_mut(len);
        for pattern in &rows.patterns {
            let dimensions = pattern.observed.len() as f64;
            let constant = student::ln_constant(dimensions, nu);
            for run in &pattern.runs {
                let tails = pulls[run.clone()].iter_mut().zip(&mut by_nu[run.clone()]);
                for (out, (pull, by_nu)) in out[run.clone()].iter_mut().zip(tails) {
                    let radial = student::radial(-2.0 * *pull, dimensions, nu);
                    *out += radial.value + constant.0;
                    (*pull, *by_nu) = (radial.pull, radial.by_ln_nu + constant.1);
                }
            }
        }
    }

    pub(super) fn add_gradient(
        rows: &Multinormal,
        class: Class,
        weight: &[f64],
        kept: &[f64],
        scratch: &mut [f64],
        slope: &mut [f64],
    ) {
        let (size, len, normal) = (rows.size(), weight.len(), rows.normal(class));
        let Kept { residuals, adjusted, tails, lines } = rows.parts(kept, len, <[f64]>::split_at);
        let ([weighted, pulls], y) = (crate::vector::columns(scratch, len), rows.columns(adjusted));
        let (count, mut by_mu): (f64, SmallVec<[f64; 16]>) = (sum(weight), smallvec![0.0; size]);
        for at in rows.nu.of(class.index) {
            multiply(pulls, weight, tails);
            slope[at] += dot(weight, &tails[len..]);
        }
        let pulls = if tails.is_empty() { weight } else { pulls };
        let by_covariance = &mut slope[rows.covariance.of(class.index)];
        let (by_tau, by_slopes) = by_covariance.split_at_mut(size);
        for (j, z) in residuals.chunks(len).enumerate() {
            let (pull, squares) = weigh(pulls, z, lines[lower_index(j + 2, j)], weighted);
            by_tau[j] += squares - count;
            by_mu[j] += pull;
            let by_slopes = &mut by_slopes[lower_index(j, 0)..][..j];
            add_dots(by_slopes, weighted, &y[..j]);
            for (l, slope) in normal.slopes(j).iter().enumerate() {
                by_slopes[l] -= normal.mu[l] * pull;
                by_mu[l] -= slope * pull;
            }
        }
        if rows.has_holes {
            let whitener = rows.whitener(class);
            holes::add_determinant_gradient(&rows.patterns, (&whitener, size), weight, by_covariance);
        }
        if rows.no_mu.is_none() {
            return add_scaled(&mut slope[rows.mu.of(class.index)], 1.0, &by_mu);
        }
        for (l, own) in rows.measurements.iter().enumerate() {
            weighted.fill(0.0);
            for (j, z) in residuals.chunks(len).enumerate().skip(l) {
                add_scaled(weighted, lines[lower_index(j + 2, l)], z);
            }
            weighted.iter_mut().zip(pulls).for_each(|(by_mean, pull)| *by_mean *= pull);
            own.mean.add_gradient(class.index, weighted, slope);
        }
    }
}

/// Writes `weight * z * precision`, and returns its sum and that of `weight * z^2`.
#[inline(always)]
fn weigh(weight: &[f64], z: &[f64], precision: f64, out: &mut [f64]) -> (f64, f64) {
    let (mut pulls, mut squares) = ([0.0; LANES], [0.0; LANES]);
    let runs = weight.chunks_exact(LANES).zip(z.chunks_exact(LANES));
    for ((weight, z), out) in runs.zip(out.chunks_exact_mut(LANES)) {
        let mut pull = [0.0; LANES];
        for i in 0..LANES {
            let weighted = weight[i] * z[i];
            pull[i] = weighted * precision;
            pulls[i] += pull[i];
            squares[i] += weighted * z[i];
        }
        out.copy_from_slice(&pull);
    }
    (total(pulls), total(squares))
}
