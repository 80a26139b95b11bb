//! Correlated normal measurements, as a chain of regressions on the earlier ones; or a multivariate
//! t, whose density depends on a row only through the same sum of squares.

use super::holes::{self, Pattern};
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
use crate::vector::{Buffer, LANES, add_dots, add_scaled, dot, multiply, sum, total};
use smallvec::{SmallVec, smallvec};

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

/// What `log_density` leaves for the gradient.
struct Kept<T> {
    residuals: T,
    /// The measurements, less any covariates' part and with their holes filled; or nothing.
    adjusted: T,
    /// For a t: each row's pull, and then its derivative by `ln nu`.
    tails: T,
    lines: T,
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
            let mean = Predictor::standardised((place, &scaling), data.mean, data.rows(), rows)?;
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

    /// The lengths of the first three fields of `Kept`.
    #[inline(always)]
    fn lengths(&self, rows: usize) -> [usize; 3] {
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

    /// Each standardised measurement's mean in every row.
    fn means(&self, class: Class) -> Vec<f64> {
        let len = self.measurements[0].y.len();
        let mut means = vec![0.0; self.size() * len];
        for (own, means) in self.measurements.iter().zip(means.chunks_mut(len)) {
            own.mean.predict(class, means);
        }
        means
    }

    /// Each row's deviations from its means, with the holes at their conditional means.
    fn deviations(&self, class: Class) -> Vec<f64> {
        let (mut adjusted, len) = (self.means(class), self.measurements[0].y.len());
        adjust(self, class, &mut adjusted, &mut vec![0.0; len]);
        for (column, mu) in adjusted.chunks_mut(len).zip(self.normal(class).mu) {
            column.iter_mut().for_each(|x| *x -= mu);
        }
        adjusted
    }

    /// Adds to the missing cells of some rows their deviations given the rest, in place of any
    /// others.
    fn draw_holes(&self, class: Class, rows: &[usize], drawn: &mut [f64], rng: &mut Rng) {
        let (size, whitener, deviations) =
            (self.size(), self.whitener(class), self.deviations(class));
        let (len, precision) = (deviations.len() / size, holes::precision(&whitener, size));
        for pattern @ Pattern { missing, .. } in
            self.patterns.iter().filter(|own| !own.missing.is_empty())
        {
            let (mut factor, _) = pattern.conditional(&precision);
            cholesky(&mut factor, missing.len());
            let is_chosen = |row: &usize| rows.binary_search(row).is_ok();
            for row in pattern.runs.iter().cloned().flatten().filter(is_chosen) {
                let own: Scratch = deviations[row..].iter().step_by(len).copied().collect();
                let stretch = self.normal(class).nu.map_or(1.0, |nu| {
                    let squares: f64 =
                        whitener.chunks(size).map(|w| short_dot(w, &own).powi(2)).sum();
                    let freedom = nu + pattern.observed.len() as f64;
                    ((nu + squares) / freedom).sqrt() * student::draw_stretch(freedom, rng)
                });
                let z: Scratch = missing.iter().map(|_| normal(rng)).collect();
                for (&j, loadings) in missing.iter().zip(factor.chunks(missing.len())) {
                    drawn[j * len + row] = own[j] + stretch * short_dot(loadings, &z);
                }
            }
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
    fn adjust(rows: &Multinormal, class: Class, adjusted: &mut [f64], out: &mut [f64]) {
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

    fn log_density(rows: &Multinormal, class: Class, out: &mut [f64], kept: &mut [f64]) {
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

    fn add_gradient(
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
