//! Correlated normal measurements, as a chain of regressions on the earlier ones.

use super::{Class, Property, Rows};
use crate::family::{Family, Gaussian, Link, Setting};
use crate::model::data::{Block, Data};
use crate::model::layout::{Layout, Place, Role};
use crate::model::spec::MeasurementSpec;
use crate::model::transform::{Scaling, expand, lower_index};
use crate::random::{Rng, normal};
use crate::vector::math::HALF_LN_TAU;
use crate::vector::square::{cholesky, invert_lower, short_dot};
use crate::vector::{Buffer, LANES, add_dots, dot, sum, total};

pub struct Multinormal {
    /// The standardised measurements.
    y: Vec<Buffer>,
    /// The location and spread that standardised each.
    scales: Vec<(f64, f64)>,
    constant: f64,
    mu: Place,
    covariance: Place,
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
    pub fn new(responses: &[MeasurementSpec], layout: &Layout, data: &Data, block: &Block) -> Self {
        let (mut y, mut scales) = (Vec::new(), Vec::new());
        for (j, response) in responses.iter().enumerate() {
            let location = Scaling::new(&response.mean, Link::Identity).base;
            let spread = response.mean.spread;
            y.push(block.rows.gather(|row| (data.response(j)[row] - location) / spread));
            scales.push((location, spread));
        }
        let constant = scales.iter().map(|(_, spread)| -HALF_LN_TAU - spread.ln()).sum();
        let mu = Place { len: y.len(), ..layout.place(Role::Mean(0)) };
        Self { y, scales, constant, mu, covariance: layout.place(Role::Covariance) }
    }

    #[inline(always)]
    fn normal<'a>(&self, class: Class<'a>) -> Normal<'a> {
        let (ln_tau, slopes) = class.read(self.covariance).split_at(self.y.len());
        Normal { mu: class.read(self.mu), ln_tau, slopes }
    }
}

/// Rows that stay in registers while all their measurements are whitened.
const TILE: usize = 4 * LANES;

/// Keeps the residuals of `N` rows from `start`, and takes half their squares off `out`.
#[inline(always)]
fn whiten<const N: usize>(
    y: &[Buffer],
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
    fn log_density(rows: &Multinormal, normal: &Normal, out: &mut [f64], kept: &mut [f64]) {
        let (size, len) = (rows.y.len(), out.len());
        let (kept, lines) = kept.split_at_mut(size * len);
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
        out.fill(rows.constant - normal.ln_tau.iter().sum::<f64>());
        for start in (0..len - len % TILE).step_by(TILE) {
            whiten::<TILE>(&rows.y, lines, start, out, kept);
        }
        for start in (len - len % TILE..len).step_by(LANES) {
            whiten::<LANES>(&rows.y, lines, start, out, kept);
        }
    }

    fn add_gradient(
        rows: &Multinormal,
        class: Class,
        weight: &[f64],
        kept: &[f64],
        scratch: &mut [f64],
        slope: &mut [f64],
    ) {
        let (size, len) = (rows.y.len(), weight.len());
        let (normal, covariance) = (rows.normal(class), rows.covariance.of(class.index));
        let (earlier, by_covariance) = slope.split_at_mut(covariance.start);
        let (by_mu, (by_tau, by_slopes)) =
            (&mut earlier[rows.mu.of(class.index)], by_covariance.split_at_mut(size));
        let (weighted, (kept, lines)) = (&mut scratch[..len], kept.split_at(size * len));
        let count = sum(weight);
        for (j, z) in kept.chunks(len).enumerate() {
            let precision = lines[lower_index(j + 2, j)];
            let (pull, squares) = weigh(weight, z, precision, weighted);
            by_tau[j] += squares - count;
            by_mu[j] += pull;
            let by_slopes = &mut by_slopes[lower_index(j, 0)..][..j];
            add_dots(by_slopes, weighted, &rows.y[..j]);
            for (l, slope) in normal.slopes(j).iter().enumerate() {
                by_slopes[l] -= normal.mu[l] * pull;
                by_mu[l] -= slope * pull;
            }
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

impl Rows for Multinormal {
    fn kept(&self, rows: usize) -> usize {
        (self.y.len() * rows + lower_index(self.y.len() + 2, 0)).next_multiple_of(LANES)
    }

    fn ln_width(&self, class: Class) -> f64 {
        sum(self.normal(class).ln_tau)
    }

    fn cost(&self) -> f64 {
        let size = self.y.len() as f64;
        0.25 * size + 0.035 * size * size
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
        slope: &mut [f64],
    ) {
        add_gradient(self, class, weight, kept, scratch, slope);
    }

    fn describe(&self, class: Class, j: usize, property: Property, out: &mut [f64], _: &mut [f64]) {
        let (normal, (location, spread)) = (self.normal(class), self.scales[j]);
        match property {
            Property::LinearPredictor | Property::Location | Property::Mean => {
                out.fill(location + spread * normal.mu[j])
            }
            Property::Dispersion => out.fill(spread * normal.standard_deviation(j)),
            Property::LogDispersion => out.fill((spread * normal.standard_deviation(j)).ln()),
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

    fn distance(&self, a: Class, b: Class) -> f64 {
        let size = self.y.len();
        let mut average = vec![0.0; size * size];
        for class in [a, b] {
            expand(class.read(self.covariance), size, true, |j, _, _, covariances| {
                crate::vector::add_scaled(&mut average[j * size..], 0.5, &covariances[..=j]);
            });
        }
        let ln_determinant = cholesky(&mut average, size).unwrap_or(f64::NAN);
        invert_lower(&mut average, size);
        let (a, b) = (self.normal(a), self.normal(b));
        let gap: Vec<f64> = a.mu.iter().zip(b.mu).map(|(a, b)| a - b).collect();
        let squares: f64 = average.chunks(size).map(|row| short_dot(row, &gap).powi(2)).sum();
        0.125 * squares + 0.5 * (ln_determinant - sum(a.ln_tau) - sum(b.ln_tau))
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

    fn centre_on(&self, row: usize, narrowing: f64, component: usize, working: &mut [f64]) {
        self.mu.of(component).zip(&self.y).for_each(|(mu, y)| working[mu] = y[row]);
        // In several dimensions a narrow component would claim no other row.
        let own = self.covariance.of(component).take(self.y.len().min(self.covariance.stride));
        own.for_each(|ln_tau| working[ln_tau] -= 0.3 * narrowing);
    }
}
