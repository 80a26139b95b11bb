//! Correlated normal measurements, as a chain of regressions on the earlier ones.

use super::{Class, Property, Rows, Slope};
use crate::error::Result;
use crate::family::{Family, Gaussian, Link, Setting};
use crate::model::data::{Block, Data};
use crate::model::parameters::{Coefficients, lower_index};
use crate::model::spec::ResponseSpec;
use crate::random::{Rng, normal};
use crate::vector::math::{HALF_LN_TAU, exp};
use crate::vector::{Buffer, add_scaled, columns, dot, multiply, sum};

pub struct Multinormal {
    /// The standardised measurements.
    y: Vec<Buffer>,
    /// The location and spread that standardised each.
    scales: Vec<(f64, f64)>,
    constant: f64,
}

/// A component's parameters, taken apart.
struct Normal<'a> {
    mu: &'a [f64],
    ln_tau: &'a [f64],
    slopes: &'a [f64],
}

impl Normal<'_> {
    /// The slopes of measurement `j` on the earlier ones.
    #[inline(always)]
    fn slopes(&self, j: usize) -> &[f64] {
        &self.slopes[lower_index(j, 0)..][..j]
    }

    /// Turns independent standard normals into deviations from the mean.
    fn colour(&self, z: &mut [f64]) {
        for j in 0..z.len() {
            z[j] = z[j] * self.ln_tau[j].exp() + dot(self.slopes(j), z);
        }
    }

    fn standard_deviation(&self, j: usize) -> f64 {
        let loading = |source: usize| {
            let mut z: Vec<f64> = (0..=j).map(|l| f64::from(l == source)).collect();
            self.colour(&mut z);
            z[j] * z[j]
        };
        (0..=j).map(loading).sum::<f64>().sqrt()
    }
}

impl Multinormal {
    pub fn new(responses: &[ResponseSpec], data: &Data, block: &Block) -> Result<Self> {
        let (mut y, mut scales) = (Vec::new(), Vec::new());
        for (j, response) in responses.iter().enumerate() {
            let location = Coefficients::new(&response.mean, Link::Identity)?.base();
            let spread = response.mean.spread;
            y.push(block.rows.gather(|row| (data.response(j)[row] - location) / spread));
            scales.push((location, spread));
        }
        let constant = scales.iter().map(|(_, spread)| -HALF_LN_TAU - spread.ln()).sum();
        Ok(Self { y, scales, constant })
    }

    #[inline(always)]
    fn normal<'a>(&self, class: Class<'a>) -> Normal<'a> {
        let (mu, own) = class.own.split_at(self.y.len());
        let (ln_tau, slopes) = if own.is_empty() { class.shared } else { own }.split_at(mu.len());
        Normal { mu, ln_tau, slopes }
    }
}

kernel! {
    fn log_density(rows: &Multinormal, normal: &Normal, out: &mut [f64], kept: &mut [f64]) {
        out.fill(rows.constant - normal.ln_tau.iter().sum::<f64>());
        for (j, z) in kept.chunks_mut(out.len()).take(rows.y.len()).enumerate() {
            let slopes = normal.slopes(j);
            let intercept = normal.mu[j] - dot(slopes, normal.mu);
            let precision = exp(-normal.ln_tau[j]);
            z.iter_mut().zip(rows.y[j].iter()).for_each(|(z, y)| *z = y - intercept);
            for (slope, earlier) in slopes.iter().zip(&rows.y) {
                add_scaled(z, -slope, earlier);
            }
            for (z, out) in z.iter_mut().zip(out.iter_mut()) {
                *z *= precision;
                *out -= 0.5 * *z * *z;
            }
        }
    }

    fn add_gradient(
        rows: &Multinormal,
        normal: &Normal,
        weight: &[f64],
        kept: &[f64],
        scratch: &mut [f64],
        slope: Slope,
    ) {
        let size = rows.y.len();
        let (by_mu, own) = slope.own.split_at_mut(size);
        let (by_tau, by_slopes) = if own.is_empty() { slope.shared } else { own }.split_at_mut(size);
        let [weighted] = columns(scratch, weight.len());
        let total = sum(weight);
        for (j, z) in kept.chunks(weight.len()).take(size).enumerate() {
            multiply(weighted, weight, z);
            let precision = exp(-normal.ln_tau[j]);
            let pull = sum(weighted) * precision;
            by_tau[j] += dot(weighted, z) - total;
            by_mu[j] += pull;
            for (l, slope) in normal.slopes(j).iter().enumerate() {
                by_slopes[lower_index(j, l)] +=
                    dot(weighted, &rows.y[l]) * precision - normal.mu[l] * pull;
                by_mu[l] -= slope * pull;
            }
        }
    }
}

impl Rows for Multinormal {
    fn kept_columns(&self) -> usize {
        self.y.len()
    }

    fn cost(&self) -> f64 {
        let size = self.y.len() as f64;
        0.5 * size + 0.07 * size * size
    }

    fn log_density(&self, class: Class, out: &mut [f64], kept: &mut [f64], _: &mut [f64]) {
        log_density(self, &self.normal(class), out, kept);
    }

    fn add_gradient(
        &self,
        class: Class,
        weight: &[f64],
        kept: &[f64],
        scratch: &mut [f64],
        slope: Slope,
    ) {
        add_gradient(self, &self.normal(class), weight, kept, scratch, slope);
    }

    fn describe(&self, class: Class, j: usize, property: Property, out: &mut [f64], _: &mut [f64]) {
        let (normal, (location, spread)) = (self.normal(class), self.scales[j]);
        match property {
            Property::LinearPredictor | Property::Mean => {
                out.fill(location + spread * normal.mu[j])
            }
            Property::Zero => out.fill(0.0),
            Property::AtMost | Property::Below => {
                let dispersion = normal.standard_deviation(j);
                let at = Setting { eta: normal.mu[j], dispersion, trials: 1.0 };
                for (out, &y) in out.iter_mut().zip(self.y[j].iter()) {
                    *out = 1.0 - Gaussian.survival(y, at);
                }
            }
        }
    }

    fn draw(&self, class: Class, rows: &[usize], out: &mut [f64], _: &mut [f64], rng: &mut Rng) {
        let (parameters, len) = (self.normal(class), self.y[0].len());
        let mut z = vec![0.0; self.y.len()];
        for &row in rows {
            z.fill_with(|| normal(rng));
            parameters.colour(&mut z);
            for (j, (location, spread)) in self.scales.iter().enumerate() {
                out[j * len + row] = location + spread * (parameters.mu[j] + z[j]);
            }
        }
    }

    fn centre_on(&self, row: usize, narrowing: f64, own: &mut [f64]) {
        let (mu, covariance) = own.split_at_mut(self.y.len());
        mu.iter_mut().zip(&self.y).for_each(|(mu, y)| *mu = y[row]);
        // In several dimensions a narrow component would claim no other row.
        covariance.iter_mut().take(mu.len()).for_each(|ln_tau| *ln_tau -= 0.3 * narrowing);
    }
}
