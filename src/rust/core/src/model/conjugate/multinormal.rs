//! Multivariate normals under the default priors. The statistics count the rows, and sum the
//! standardised measurements and their products. The stand-in for the prior of a mean is flat.

use super::{Conjugate, Noise};
use crate::model::Model;
use crate::model::data::Data;
use crate::model::layout::{Place, Role};
use crate::model::spec::{CovariancePrior, MeasurementSpec, MultinormalSpec, WishartSpec};
use crate::model::transform::{lower_index, read_whitener, write_whitener};
use crate::random::{Rng, normal};
use crate::vector::math::HALF_LN_TAU;
use crate::vector::square::{self, Scratch, ln_multivariate_gamma, short_dot};
use crate::vector::{add_scaled, sum};
use smallvec::{SmallVec, smallvec};

/// Sums of squares are exact to about 1e-15 for each row, and a scatter must stand well above that.
const RESOLUTION: f64 = 1e-11;
/// The places of the count of rows, and of the first sum, among the statistics.
const ROWS: usize = 1;
const SUMS: usize = 2;

type Vector = SmallVec<[f64; 16]>;

pub struct Multinormal<'a> {
    spec: &'a MultinormalSpec,
    data: &'a Data<'a>,
    prior: WishartSpec,
    size: usize,
    k: usize,
    mu: Place,
    covariance: Place,
    sizes: Place,
    least_pivot: f64,
    ln_cuts: Vec<f64>,
    /// The matrix that whitens the prior of a mean, and the log of that prior's peak.
    mean_prior: (Scratch, f64),
    inverse_scale: Vec<f64>,
    /// As last drawn: the scale matrix, its log determinant, and each component's factor on it.
    scale: Scratch,
    ln_scale: f64,
    factors: Vec<f64>,
    /// For a shared covariance, as last drawn: the precision, and its log determinant.
    shared: Option<(Scratch, f64)>,
    /// Each component's means and precision, for drawing holes.
    moments: Vec<(Vector, Scratch)>,
}

impl<'a> Multinormal<'a> {
    pub fn new(spec: &'a MultinormalSpec, model: &Model<'a>) -> Option<Self> {
        let CovariancePrior::Wishart(prior) = spec.covariance else { return None };
        let (size, width, layout) = (spec.measurements.len(), spec.mean_width?, &model.layout);
        if spec.nu.is_some() {
            return None;
        }
        let mut whitener: Scratch =
            spec.overall.iter().map(|entry| width * width * entry).collect();
        let ln_peak = -0.5 * square::cholesky(&mut whitener, size)? - size as f64 * HALF_LN_TAU;
        square::invert_lower(&mut whitener, size);
        let cuts =
            spec.measurements.iter().map(|m| (m.rounding.unwrap_or(0.0) / m.mean.spread).ln());
        Some(Self {
            spec,
            data: model.data,
            prior,
            size,
            k: model.k(),
            mu: Place { len: size, ..layout.place(Role::Mean(spec.first())) },
            covariance: layout.place(Role::Covariance(spec.first())),
            sizes: layout.place(Role::Size(spec.first())),
            least_pivot: (RESOLUTION * sum(model.data.frequency)).sqrt(),
            ln_cuts: cuts.collect(),
            mean_prior: (whitener, ln_peak),
            inverse_scale: spec.inverse_of_overall(prior.fraction).ok()?.0,
            scale: smallvec![0.0; size * size],
            ln_scale: 0.0,
            factors: vec![1.0; model.k()],
            shared: None,
            moments: Vec::new(),
        })
    }

    /// A row's standardised measurements.
    fn row(&self, row: usize) -> Vector {
        let standardised = |own: &MeasurementSpec| {
            (self.data.response(own.index)[row] - own.mean.location) / own.mean.spread
        };
        self.spec.measurements.iter().map(standardised).collect()
    }

    fn add(&self, y: &[f64], frequency: f64, statistics: &mut [f64]) {
        statistics[ROWS] += frequency;
        add_scaled(&mut statistics[SUMS..], frequency, y);
        for j in 0..self.size {
            let products = &mut statistics[SUMS + self.size + lower_index(j + 1, 0)..];
            add_scaled(products, frequency * y[j], &y[..=j]);
        }
    }

    /// `y` with its holes drawn given the rest, in class `c`.
    fn completed(&self, y: &[f64], c: usize, rng: &mut Rng) -> Vector {
        let ((mu, precision), size) = (&self.moments[c], self.size);
        let missing: SmallVec<[usize; 16]> = (0..size).filter(|&j| y[j].is_nan()).collect();
        let gap = |(y, mu): (&f64, &f64)| if y.is_nan() { 0.0 } else { y - mu };
        let mut gaps: Vector = y.iter().zip(mu).map(gap).collect();
        let pairs = missing.iter().flat_map(|a| missing.iter().map(move |b| a * size + b));
        let (mut root, count): (Scratch, _) =
            (pairs.map(|at| precision[at]).collect(), missing.len());
        square::cholesky(&mut root, count);
        square::invert_lower(&mut root, count);
        let pulls: Vector =
            missing.iter().map(|j| short_dot(&precision[j * size..], &gaps)).collect();
        for row in root.chunks(count.max(1)) {
            let z = normal(rng) - short_dot(row, &pulls);
            missing.iter().zip(row).for_each(|(&j, loading)| gaps[j] += loading * z);
        }
        add_scaled(&mut gaps, 1.0, mu);
        gaps
    }

    fn mean(&self, statistics: &[f64]) -> Vector {
        statistics[SUMS..][..self.size].iter().map(|sum| sum / statistics[ROWS]).collect()
    }

    /// Adds the scatter about the mean to the lower triangle of `matrix`.
    fn add_scatter(&self, statistics: &[f64], matrix: &mut [f64]) {
        if statistics[ROWS] > 1.0 {
            let (sums, products) = statistics[SUMS..].split_at(self.size);
            for (j, row) in matrix.chunks_exact_mut(self.size).enumerate() {
                let (mean, products) =
                    (sums[j] / statistics[ROWS], &products[lower_index(j + 1, 0)..]);
                (0..=j).for_each(|l| row[l] += products[l] - mean * sums[l]);
            }
        }
    }

    /// The Cholesky factor of a scale matrix with scatter in it, and its log determinant.
    fn resolved(&self, mut matrix: Scratch, rows: f64) -> Option<(Scratch, f64)> {
        let ln_determinant = square::cholesky(&mut matrix, self.size)?;
        let sound =
            rows <= 1.0 || matrix.iter().step_by(self.size + 1).all(|&x| x > self.least_pivot);
        sound.then_some((matrix, ln_determinant))
    }

    /// The inverse Wishart posterior of a component's own covariance: `resolved`, and its freedom.
    fn posterior(&self, c: usize, statistics: &[f64]) -> Option<(Scratch, f64, f64)> {
        let mut matrix: Scratch = self.scale.iter().map(|entry| self.factors[c] * entry).collect();
        self.add_scatter(statistics, &mut matrix);
        let (factor, ln_determinant) = self.resolved(matrix, statistics[ROWS])?;
        Some((factor, ln_determinant, self.prior.df + (statistics[ROWS] - 1.0).max(0.0)))
    }

    /// Bartlett's construction: turns the Cholesky factor of M into a lower triangular L for which
    /// `t(L) L` is Wishart with the inverse of M for its scale.
    fn draw_wishart(&self, matrix: &mut [f64], df: f64, noise: &mut Noise) {
        square::invert_lower(matrix, self.size);
        for j in (0..self.size).rev() {
            let (earlier, row) = matrix[..(j + 1) * self.size].split_at_mut(j * self.size);
            let root = (2.0 * noise.gamma(0.5 * (df - (self.size - 1 - j) as f64))).sqrt();
            row.iter_mut().for_each(|entry| *entry *= root);
            for (l, other) in earlier.chunks_exact(self.size).enumerate() {
                add_scaled(row, noise.normal(), &other[..=l]);
            }
        }
    }

    fn whitener(&self, c: usize, working: &[f64]) -> Scratch {
        let mut whitener = smallvec![0.0; self.size * self.size];
        write_whitener(&working[self.covariance.of(c)], self.size, &mut whitener);
        whitener
    }

    /// Stores a covariance. EM stops short of the rounding cut; a sampler must reject beyond it.
    fn store(&self, c: usize, whitener: &[f64], working: &mut [f64], noise: &Noise) {
        let covariance = &mut working[self.covariance.of(c)];
        read_whitener(whitener, self.size, covariance);
        for (ln_tau, cut) in covariance.iter_mut().zip(&self.ln_cuts).filter(|_| noise.0.is_none())
        {
            *ln_tau = ln_tau.max(cut + 0.05);
        }
    }

    fn is_above_cut(&self, c: usize, working: &[f64]) -> bool {
        working[self.covariance.of(c)].iter().zip(&self.ln_cuts).all(|(ln_tau, cut)| ln_tau > cut)
    }

    fn ln_mean_prior(&self, mu: &[f64]) -> f64 {
        let (whitener, ln_peak) = &self.mean_prior;
        ln_peak
            - 0.5 * whitener.chunks(self.size).map(|row| short_dot(row, mu).powi(2)).sum::<f64>()
    }

    fn update_shared(&mut self, totals: &[f64], working: &mut [f64], noise: &mut Noise) {
        let (size, mut matrix, mut rows) = (self.size, self.scale.clone(), 0.0);
        for (c, statistics) in
            totals.chunks(self.statistics()).enumerate().filter(|(_, s)| s[ROWS] > 0.0)
        {
            self.add_scatter(statistics, &mut matrix);
            let mut gap = self.mean(statistics);
            // EM is about to move the mean to its rows.
            gap.iter_mut().zip(&working[self.mu.of(c)]).for_each(|(gap, mu)| *gap -= mu);
            for (row, x) in matrix.chunks_mut(size).zip(&gap).filter(|_| noise.0.is_some()) {
                add_scaled(row, statistics[ROWS] * x, &gap);
            }
            rows += statistics[ROWS];
        }
        if let Some((mut whitener, _)) = self.resolved(matrix, rows) {
            let old = Scratch::from_slice(&working[self.covariance.of(0)]);
            self.draw_wishart(&mut whitener, self.prior.df + rows, noise);
            self.store(0, &whitener, working, noise);
            if !self.is_above_cut(0, working) {
                working[self.covariance.of(0)].copy_from_slice(&old);
            }
        }
        let mut precision = smallvec![0.0; size * size];
        square::add_gram(&mut precision, 1.0, &self.whitener(0, working), size);
        self.shared = Some((precision, -2.0 * sum(&working[self.covariance.of(0)][..size])));
    }
}

impl Conjugate for Multinormal<'_> {
    fn statistics(&self) -> usize {
        SUMS + self.size + lower_index(self.size + 1, 0)
    }

    /// Until they are drawn, holes stand at the mean.
    fn add_row(&self, row: usize, frequency: f64, statistics: &mut [f64]) {
        let y: Vector =
            self.row(row).into_iter().map(|y| if y.is_nan() { 0.0 } else { y }).collect();
        self.add(&y, frequency, statistics);
    }

    fn has_holes(&self, row: usize) -> bool {
        self.row(row).iter().any(|y| y.is_nan())
    }

    fn prepare_imputation(&mut self, working: &[f64]) {
        let moments = |c: usize| {
            let mut precision = smallvec![0.0; self.size * self.size];
            square::add_gram(&mut precision, 1.0, &self.whitener(c, working), self.size);
            (Vector::from_slice(&working[self.mu.of(c)]), precision)
        };
        self.moments = (0..self.k).map(moments).collect();
    }

    fn impute(&self, rows: &[(usize, f64)], c: usize, statistics: &mut [f64], rng: &mut Rng) {
        statistics[ROWS..self.statistics()].fill(0.0);
        for &(row, frequency) in rows {
            let y = self.row(row);
            (0..frequency as usize)
                .for_each(|_| self.add(&self.completed(&y, c, rng), 1.0, statistics));
        }
    }

    fn update_common(&mut self, totals: &[f64], working: &mut [f64], noise: &mut Noise) {
        let (size, WishartSpec { df, size_shape, scale_df, .. }) = (self.size, self.prior);
        let copies = self.covariance.starts(self.k).count();
        let mut matrix = Scratch::from_slice(&self.inverse_scale);
        let mut precisions = vec![0.0; copies * size * size];
        for (c, precision) in precisions.chunks_mut(size * size).enumerate() {
            square::add_gram(precision, 1.0, &self.whitener(c, working), size);
            self.factors[c] = working[self.sizes.of(c)].first().map_or(1.0, |ln| ln.exp());
            add_scaled(&mut matrix, self.factors[c], precision);
        }
        square::cholesky(&mut matrix, size);
        self.draw_wishart(&mut matrix, scale_df + copies as f64 * df, noise);
        self.scale.fill(0.0);
        square::add_gram(&mut self.scale, 1.0, &matrix, size);
        self.ln_scale = 2.0 * matrix.iter().step_by(size + 1).map(|x| x.ln()).sum::<f64>();
        if self.spec.shared {
            return self.update_shared(totals, working, noise);
        }
        for (c, precision) in precisions.chunks(size * size).enumerate() {
            let rate = size_shape + 0.5 * crate::vector::dot(&self.scale, precision);
            self.factors[c] = noise.gamma(size_shape + 0.5 * df * size as f64) / rate;
            working[self.sizes.of(c)].fill(self.factors[c].ln());
        }
    }

    fn propose(
        &self,
        c: usize,
        statistics: &[f64],
        working: &mut [f64],
        noise: &mut Noise,
    ) -> bool {
        let whitener = if self.spec.shared {
            self.whitener(0, working)
        } else {
            let Some((mut whitener, _, df)) = self.posterior(c, statistics) else { return false };
            self.draw_wishart(&mut whitener, df, noise);
            self.store(c, &whitener, working, noise);
            whitener
        };
        let (rows, mu) = (statistics[ROWS], &mut working[self.mu.of(c)]);
        let (whitener, width) =
            if rows > 0.0 { (&whitener, rows.sqrt().recip()) } else { (&self.mean_prior.0, 1.0) };
        for (j, row) in whitener.chunks_exact(self.size).enumerate() {
            mu[j] = (width * noise.normal() - short_dot(&row[..j], mu)) / row[j];
        }
        if rows > 0.0 {
            add_scaled(mu, 1.0 / rows, &statistics[SUMS..]);
        }
        true
    }

    fn ln_marginal(&self, c: usize, statistics: &[f64]) -> f64 {
        let (rows, p, prior_df) = (statistics[ROWS], self.size as f64, self.prior.df);
        if rows == 0.0 {
            return 0.0;
        }
        let of_mean =
            self.ln_mean_prior(&self.mean(statistics)) + p * (HALF_LN_TAU - 0.5 * rows.ln());
        if let Some((precision, ln_determinant)) = &self.shared {
            let mut scatter: Scratch = smallvec![0.0; precision.len()];
            self.add_scatter(statistics, &mut scatter);
            scatter.iter_mut().step_by(self.size + 1).for_each(|diagonal| *diagonal *= 0.5);
            return of_mean + 0.5 * (rows - 1.0) * ln_determinant - short_dot(&scatter, precision);
        }
        self.posterior(c, statistics).map_or(f64::NAN, |(_, ln_determinant, df)| {
            let [after, before] =
                [df, prior_df].map(|df| ln_multivariate_gamma(0.5 * df, self.size));
            let ln_prior_scale = self.ln_scale + p * self.factors[c].ln();
            let powers = prior_df * ln_prior_scale - df * ln_determinant;
            of_mean + after - before + 0.5 * (powers + (rows - 1.0) * p * std::f64::consts::LN_2)
        })
    }

    fn ln_excess(&self, c: usize, statistics: &[f64], working: &[f64]) -> f64 {
        match statistics[ROWS] {
            _ if !self.is_above_cut(c, working) => f64::NEG_INFINITY,
            0.0 => 0.0,
            _ => {
                self.ln_mean_prior(&working[self.mu.of(c)])
                    - self.ln_mean_prior(&self.mean(statistics))
            }
        }
    }

    fn predictive(&self, c: usize, statistics: &[f64], weights: &mut [f64]) {
        let own = || {
            let (mut factor, ln_determinant, df) = self.posterior(c, statistics)?;
            let precision = square::inverse_from_cholesky(&mut factor, self.size);
            Some((precision, -ln_determinant, df - 0.5 * self.size as f64))
        };
        let shared = self.shared.clone().map(|(precision, ln)| (precision, ln, 1.0));
        let Some((precision, ln_determinant, gain)) = shared.or_else(own) else { return };
        // The mean is uncertain too.
        let (gain, mean) = (gain / (1.0 + 1.0 / statistics[ROWS]), self.mean(statistics));
        weights[ROWS] = 0.5 * (ln_determinant + self.size as f64 * gain.ln());
        for (j, row) in precision.chunks_exact(self.size).enumerate() {
            weights[SUMS + j] = gain * short_dot(row, &mean);
            weights[ROWS] -= 0.5 * mean[j] * weights[SUMS + j];
            let products = &mut weights[SUMS + self.size + lower_index(j + 1, 0)..][..=j];
            products.iter_mut().zip(row).for_each(|(weight, entry)| *weight = -gain * entry);
            products[j] *= 0.5;
        }
    }

    fn cost(&self) -> f64 {
        let size = self.size as f64;
        150.0 + size * (90.0 + size * (12.0 + 0.5 * size))
    }
}
