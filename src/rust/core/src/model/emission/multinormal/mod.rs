//! Correlated normal measurements, as a chain of regressions on the earlier ones; or a multivariate
//! t, whose density depends on a row only through the same sum of squares.

mod density;
mod filling;
mod holes;

use super::{Cells, Class, Property, Rows};
use crate::error::Result;
use crate::family::student::{self, Student};
use crate::family::{Family, Gaussian, Link, Setting};
use crate::model::data::{Block, Data};
use crate::model::layout::{Layout, Place, Role};
use crate::model::predictor::Predictor;
use crate::model::spec::MultinormalSpec;
use crate::model::transform::{Scaling, expand, lower_index, write_whitener};
use crate::random::{Rng, normal};
use crate::vector::math::HALF_LN_TAU;
use crate::vector::square::{Scratch, cholesky, invert_lower, short_dot};
use crate::vector::{Buffer, LANES, add_scaled, dot, sum};
use density::{add_gradient, log_density};
use holes::Pattern;
use smallvec::smallvec;

struct Measurement {
    index: usize,
    /// Standardised by these two. A missing cell is NaN.
    y: Buffer,
    location: f64,
    spread: f64,
    /// On the same scale.
    mean: Predictor,
    scaling: Scaling,
    place: Place,
}

pub struct Multinormal {
    measurements: Vec<Measurement>,
    /// Each with the part of its log density that no parameter touches.
    patterns: Vec<Pattern>,
    constants: Vec<f64>,
    has_holes: bool,
    /// If set, the means are taken off the rows first, and `mu` is these zeros.
    no_mu: Option<Vec<f64>>,
    mu: Place,
    covariance: Place,
    nu: Place,
}

/// A component's parameters, taken apart.
struct Normal<'a> {
    mu: &'a [f64],
    ln_tau: &'a [f64],
    slopes: &'a [f64],
    nu: Option<f64>,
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
    pub fn new(
        spec: &MultinormalSpec,
        layout: &Layout,
        data: &Data,
        block: &Block,
    ) -> Result<Self> {
        let (rows, mut measurements) = (&block.rows, Vec::new());
        for own in &spec.measurements {
            let (scaling, place) =
                (Scaling::new(&own.mean, Link::Identity), layout.place(Role::Mean(own.index)));
            let (index, location, spread) = (own.index, scaling.base, own.mean.spread);
            let scaling = scaling.in_units(spread);
            let site = (layout, Role::Mean(index), &scaling);
            let mean = Predictor::standardised(site, data.mean, data, rows)?;
            let y = rows.gather(|row| (data.response(index)[row] - location) / spread);
            let mean = mean.in_units(spread);
            measurements.push(Measurement { index, y, location, spread, mean, scaling, place });
        }
        let size = measurements.len();
        let patterns =
            holes::patterns(&measurements.iter().map(|own| &own.y[..]).collect::<Vec<_>>());
        let constant = |Pattern { observed, .. }: &Pattern| {
            observed.iter().map(|&j| -HALF_LN_TAU - measurements[j].spread.ln()).sum()
        };
        let is_plain = spec.measurements[0].mean.natural && data.mean.offset.is_none();
        Ok(Self {
            constants: patterns.iter().map(constant).collect(),
            has_holes: patterns.iter().any(|pattern| !pattern.missing.is_empty()),
            patterns,
            no_mu: (!is_plain).then(|| vec![0.0; size]),
            mu: Place { len: size, ..measurements[0].place },
            covariance: layout.place(Role::Covariance(spec.first())),
            nu: layout.place(Role::Nu(spec.first())),
            measurements,
        })
    }

    #[inline(always)]
    fn size(&self) -> usize {
        self.measurements.len()
    }

    #[inline(always)]
    fn normal<'a>(&'a self, class: Class<'a>) -> Normal<'a> {
        let (ln_tau, slopes) = class.read(self.covariance).split_at(self.size());
        let mu = self.no_mu.as_deref().unwrap_or_else(|| class.read(self.mu));
        Normal { mu, ln_tau, slopes, nu: class.read(self.nu).first().map(|ln| ln.exp()) }
    }

    fn whitener(&self, class: Class) -> Scratch {
        let mut whitener = smallvec![0.0; self.size() * self.size()];
        write_whitener(class.read(self.covariance), self.size(), &mut whitener);
        whitener
    }

    /// Each standardised measurement's mean in every row.
    fn means(&self, class: Class) -> Vec<f64> {
        let len = self.measurements[0].y.len();
        let mut means = vec![0.0; self.size() * len];
        for (own, means) in self.measurements.iter().zip(means.chunks_mut(len)) {
            own.mean.predict(class, means);
        }
        means
    }
}

impl Rows for Multinormal {
    fn kept(&self, rows: usize) -> usize {
        let columns: usize = self.lengths(rows).iter().sum();
        (columns + lower_index(self.size() + 2, 0)).next_multiple_of(LANES)
    }

    fn ln_width(&self, class: Class) -> f64 {
        self.measurements[0].scaling.count() as f64 * sum(self.normal(class).ln_tau)
    }

    fn cost(&self) -> f64 {
        let (size, first) = (self.size() as f64, &self.measurements[0]);
        let holes = 300.0 * (self.patterns.len() - 1) as f64 / first.y.len() as f64;
        let passes = if self.lengths(1)[1] > 0 { 1.6 } else { 1.0 };
        let covariates = 0.2 * size * first.mean.varying_columns() as f64;
        passes * (0.25 * size + 0.035 * size * size) + covariates + holes + self.nu.len as f64
    }

    fn log_density(&self, class: Class, out: &mut [f64], kept: &mut [f64], _: &mut [f64]) {
        log_density(self, class, out, kept);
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

    fn describe(
        &self,
        class: Class,
        response: usize,
        of: Property,
        out: &mut [f64],
        _: &mut [f64],
    ) {
        let j = self.measurements.partition_point(|own| own.index < response);
        let (own, normal, len) = (&self.measurements[j], self.normal(class), out.len());
        own.mean.predict(class, out);
        let is_missing = |pattern: &&Pattern| pattern.missing.contains(&j);
        if of == Property::FilledMean && self.patterns.iter().any(|own| is_missing(&own)) {
            let deviations = &self.deviations(class)[j * len..];
            for run in self.patterns.iter().filter(is_missing).flat_map(|pattern| &pattern.runs) {
                add_scaled(&mut out[run.clone()], 1.0, &deviations[run.clone()]);
            }
        }
        match (of, normal.nu) {
            (
                Property::LinearPredictor
                | Property::Location
                | Property::Mean
                | Property::FilledMean,
                _,
            ) => {
                out.iter_mut().for_each(|mean| *mean = own.location + own.spread * *mean);
            }
            (Property::Dispersion, _) => out.fill(own.spread * normal.standard_deviation(j)),
            (Property::LogDispersion, _) => {
                out.fill((own.spread * normal.standard_deviation(j)).ln())
            }
            (Property::Nu, Some(nu)) => out.fill(nu),
            (Property::LogNu, Some(nu)) => out.fill(nu.ln()),
            (Property::Zero, _) => out.fill(0.0),
            (Property::AtMost | Property::Below, nu) => {
                let family: &dyn Family = if nu.is_some() { &Student } else { &Gaussian };
                let (dispersion, nu) = (normal.standard_deviation(j), nu.unwrap_or(f64::INFINITY));
                for (out, &y) in out.iter_mut().zip(own.y.iter()).filter(|(_, y)| !y.is_nan()) {
                    *out = 1.0
                        - family.survival(y, Setting { eta: *out, dispersion, nu, trials: 1.0 });
                }
            }
            _ => out.fill(f64::NAN),
        }
    }

    fn distance(&self, a: Class, b: Class) -> f64 {
        let size = self.size();
        let mut average = vec![0.0; size * size];
        for class in [a, b] {
            expand(class.read(self.covariance), size, true, |j, _, _, covariances| {
                add_scaled(&mut average[j * size..], 0.5, &covariances[..=j]);
            });
        }
        let ln_determinant = cholesky(&mut average, size).unwrap_or(f64::NAN);
        invert_lower(&mut average, size);
        let mut gaps = self.means(a);
        add_scaled(&mut gaps, -1.0, &self.means(b));
        let len = gaps.len() / size;
        let squares = |row: usize| {
            let gap: Scratch = gaps[row..].iter().step_by(len).copied().collect();
            average.chunks(size).map(|whitener| short_dot(whitener, &gap).powi(2)).sum::<f64>()
        };
        let rows = if self.no_mu.is_some() { len } else { 1 };
        let (a, b) = (self.normal(a), self.normal(b));
        let distance = 0.125 * (0..rows).map(squares).sum::<f64>() / rows as f64
            + 0.5 * (ln_determinant - sum(a.ln_tau) - sum(b.ln_tau));
        a.nu.zip(b.nu).map_or(distance, |nu| student::soften(distance, nu.into()))
    }

    fn draw(
        &self,
        class: Class,
        (rows, cells): (&[usize], Cells),
        out: &mut [f64],
        _: &mut [f64],
        rng: &mut Rng,
    ) {
        let (parameters, means) = (self.normal(class), self.means(class));
        let (mut z, mut drawn) = (vec![0.0; self.size()], vec![0.0; means.len()]);
        let len = means.len() / self.size();
        for &row in rows {
            let stretch = parameters.nu.map_or(1.0, |nu| student::draw_stretch(nu, rng));
            z.fill_with(|| stretch * normal(rng));
            parameters.colour(&mut z);
            drawn[row..].iter_mut().step_by(len).zip(&z).for_each(|(drawn, z)| *drawn = *z);
        }
        if cells == Cells::Filled && self.has_holes {
            self.draw_holes(class, rows, &mut drawn, rng);
        }
        for (j, Measurement { index, location, spread, .. }) in self.measurements.iter().enumerate()
        {
            for &row in rows {
                let at = j * len + row;
                out[index * len + row] = location + spread * (means[at] + drawn[at]);
            }
        }
    }

    fn centre_on(&self, row: usize, narrowing: f64, component: usize, working: &mut [f64]) {
        let deviations = self.deviations(Class::new(working, component));
        let changes = deviations[row..].iter().step_by(deviations.len() / self.size());
        for (own, change) in self.measurements.iter().zip(changes).filter(|(_, x)| x.is_finite()) {
            own.scaling.shift(*change, &mut working[own.place.of(component)]);
        }
        // In several dimensions a narrow component would claim no other row.
        let own = self.covariance.of(component).take(self.size().min(self.covariance.stride));
        own.for_each(|ln_tau| working[ln_tau] -= 0.3 * narrowing);
    }
}
