//! One response that follows a family, with a predictor for each parameter. Behind a hurdle, counts
//! are truncated at zero. Missing cells, and the rows that a zero part accounts for, are left out.

use super::{Cells, Class, Masses, Property, Rows};
use crate::error::Result;
use crate::family::{Dispersions, Family, Link, Observations, Setting, Support, Terms};
use crate::model::data::{Block, Data};
use crate::model::layout::{Layout, Place, Role};
use crate::model::predictor::Predictor;
use crate::model::spec::{DispersionForm, ResponseSpec, ZeroSpec};
use crate::model::transform::Scaling;
use crate::random::Rng;
use crate::vector::math::{exp, exp_m1, ln, select};
use crate::vector::{Buffer, columns, dot, multiply};
use std::ops::Range;
use std::sync::OnceLock;

pub struct Regression {
    family: &'static dyn Family,
    index: usize,
    y: Buffer,
    trials: Buffer,
    /// Made on first use, since predictions do without.
    observations: OnceLock<Observations>,
    /// The same rows, had each been 0.
    zeros: OnceLock<Observations>,
    mean: Predictor,
    /// On the log scale. It is 0 for a family that has none.
    dispersion: Predictor,
    /// The coefficients of those two, and their scalings if they have covariates.
    places: [Place; 2],
    scalings: (Scaling, Option<Scaling>),
    nu: Place,
    truncated: bool,
    /// 1 for rows that reach the components, if any do not.
    included: Option<Buffer>,
}

/// One component's distribution of every row.
#[derive(Clone, Copy)]
struct Settings<'a> {
    eta: &'a [f64],
    dispersions: Dispersions<'a>,
    trials: &'a [f64],
}

impl Settings<'_> {
    #[inline(always)]
    fn of(self, row: usize) -> Setting {
        let (eta, dispersion) = (self.eta[row.min(self.eta.len() - 1)], self.dispersions.of(row));
        Setting { eta, dispersion: dispersion.value, nu: dispersion.nu, trials: self.trials[row] }
    }
}

impl Regression {
    pub fn new(
        spec: &ResponseSpec,
        zeros: &ZeroSpec,
        layout: &Layout,
        data: &Data,
        Block { rows, .. }: &Block,
    ) -> Result<Self> {
        let (family, index, y) = (spec.family, spec.index, data.response(spec.index));
        let included =
            rows.gather(|row| f64::from(!y[row].is_nan() && zeros.reaches_components(y[row])));
        let places = [Role::Mean(index), Role::Dispersion(index)].map(|role| layout.place(role));
        let of_dispersion = spec.dispersion.as_ref().and_then(|own| match &own.form {
            DispersionForm::Predicted { predictor, .. } => Some(Scaling::new(predictor, Link::Log)),
            DispersionForm::Plain { .. } => None,
        });
        let scalings = (Scaling::new(&spec.mean, family.link()), of_dispersion);
        let standardised = |site, scaling, covariates| {
            Predictor::standardised((layout, site, scaling), covariates, data, rows)
        };
        Ok(Self {
            family,
            index,
            y: rows.gather(|row| if y[row].is_nan() { 0.0 } else { y[row] }),
            trials: rows.gather(|row| data.trials(row)),
            observations: OnceLock::new(),
            zeros: OnceLock::new(),
            mean: standardised(Role::Mean(index), &scalings.0, data.mean)?,
            dispersion: match &scalings.1 {
                Some(scaling) => standardised(Role::Dispersion(index), scaling, data.dispersion)?,
                None => Predictor::intercept(places[1]),
            },
            places,
            scalings,
            nu: layout.place(Role::Nu(index)),
            truncated: family.is_discrete() && !zeros.reaches_components(0.0),
            included: included.contains(&0.0).then_some(included),
        })
    }

    /// The settings, and the scratch space that they leave. If `compact`, a linear predictor that
    /// all rows share may be a single number.
    #[inline(always)]
    fn settings<'a>(
        &'a self,
        class: Class,
        compact: bool,
        scratch: &'a mut [f64],
    ) -> (Settings<'a>, &'a mut [f64]) {
        let (own, scratch) = scratch.split_at_mut(2 * self.y.len());
        let [eta, ln] = columns(own, self.y.len());
        let ln = self.dispersion.predict_compact(class, ln);
        let eta = if compact && ln.len() == 1 {
            self.mean.predict_compact(class, eta)
        } else {
            self.mean.predict(class, eta);
            eta
        };
        let nu = class.read(self.nu).first().map_or(f64::INFINITY, |&ln| exp(ln));
        (Settings { eta, dispersions: Dispersions { ln, nu }, trials: &self.trials }, scratch)
    }

    #[inline(always)]
    fn terms_at_zero<'a>(&self, at: Settings, scratch: &'a mut [f64]) -> Terms<'a> {
        let zeros = || Observations::new(self.family, &vec![0.0; self.y.len()], &self.trials);
        let [value, by_eta, by_dispersion] = columns(scratch, self.y.len());
        let mut terms = Terms { value, by_eta, by_dispersion, by_nu: &mut [] };
        self.family.terms(self.zeros.get_or_init(zeros), at.eta, at.dispersions, terms.reborrow());
        terms
    }
}

/// Conditions each row on not being zero: ln p(y) - ln(1 - p(0)).
#[inline(always)]
fn truncate(terms: &mut Terms, at_zero: &Terms) {
    let len = terms.value.len();
    let (by_eta, by_dispersion) = (&mut terms.by_eta[..len], &mut terms.by_dispersion[..len]);
    let zero = (&at_zero.value[..len], &at_zero.by_eta[..len], &at_zero.by_dispersion[..len]);
    for (i, value) in terms.value.iter_mut().enumerate() {
        let positive = -exp_m1(zero.0[i]);
        let odds = (1.0 - positive) / positive;
        *value -= ln(positive);
        by_eta[i] += odds * zero.1[i];
        by_dispersion[i] += odds * zero.2[i];
    }
}

kernel! {
    fn log_density(
        rows: &Regression,
        class: Class,
        out: &mut [f64],
        kept: &mut [f64],
        scratch: &mut [f64],
    ) {
        let len = out.len();
        let (at, scratch) = rows.settings(class, true, scratch);
        let (kept, by_nu) = kept[..rows.kept(len)].split_at_mut(2 * len);
        let [by_eta, by_dispersion] = columns(kept, len);
        let mut terms = Terms { value: out, by_eta, by_dispersion, by_nu };
        let observe = || Observations::new(rows.family, &rows.y, &rows.trials);
        let observations = rows.observations.get_or_init(observe);
        rows.family.terms(observations, at.eta, at.dispersions, terms.reborrow());
        if rows.truncated {
            truncate(&mut terms, &rows.terms_at_zero(at, scratch));
        }
        if let Some(included) = &rows.included {
            for column in [terms.value, terms.by_eta, terms.by_dispersion, terms.by_nu] {
                for (term, &included) in column.iter_mut().zip(included.iter()) {
                    *term = select(included > 0.0, *term, 0.0);
                }
            }
        }
    }

    fn add_gradient(
        rows: &Regression,
        component: usize,
        weight: &[f64],
        kept: &[f64],
        scratch: &mut [f64],
        slope: &mut [f64],
    ) {
        let len = weight.len();
        let [weighted] = columns(scratch, len);
        for (i, predictor) in [&rows.mean, &rows.dispersion].into_iter().enumerate() {
            if predictor.varying_columns() > 0 {
                multiply(weighted, weight, &kept[i * len..]);
                predictor.add_gradient(component, weighted, slope);
            } else if rows.places[i].len > 0 {
                predictor.add_gradient(component, &[dot(weight, &kept[i * len..])], slope);
            }
        }
        for at in rows.nu.of(component) {
            slope[at] += dot(weight, &kept[2 * len..]);
        }
    }

    /// `values` holds each count, with the rows as if they had it.
    fn add_masses(
        rows: &Regression,
        class: Class,
        values: &[(f64, Observations)],
        shares: &[f64],
        scratch: &mut [f64],
        totals: &mut [f64],
    ) {
        let len = shares.len();
        let (at, scratch) = rows.settings(class, true, scratch);
        let (scale, scratch) = scratch.split_at_mut(len);
        scale.copy_from_slice(shares);
        if rows.truncated {
            let at_zero = rows.terms_at_zero(at, scratch);
            scale.iter_mut().zip(&*at_zero.value).for_each(|(scale, ln)| *scale /= -exp_m1(*ln));
        }
        let [value, by_eta, by_dispersion] = columns(scratch, len);
        let mut terms = Terms { value, by_eta, by_dispersion, by_nu: &mut [] };
        let (scale, trials) = (&scale[..len], &rows.trials[..len]);
        let bounded = rows.family.description().support == Support::Successes;
        for (&(y, ref observations), totals) in values.iter().zip(totals.chunks_mut(len)) {
            if rows.truncated && y == 0.0 {
                continue;
            }
            rows.family.terms(observations, at.eta, at.dispersions, terms.reborrow());
            for (i, (total, ln)) in totals.iter_mut().zip(&*terms.value).enumerate() {
                // As the rate vanishes, a truncated count tends to 1.
                let mass = select(scale[i].abs() < 1e200, scale[i] * exp(*ln), shares[i] * f64::from(y == 1.0));
                *total += select(bounded & (y > trials[i]), 0.0, mass);
            }
        }
    }

    fn describe(rows: &Regression, class: Class, of: Property, out: &mut [f64], scratch: &mut [f64]) {
        let (family, (at, scratch)) = (rows.family, rows.settings(class, false, scratch));
        let truncated = matches!(of, Property::Mean | Property::AtMost | Property::Below);
        let ln_zero = if (rows.truncated && truncated) || (of == Property::Zero && family.is_discrete()) {
            rows.terms_at_zero(at, scratch).value
        } else {
            scratch[..out.len()].fill(f64::NEG_INFINITY);
            scratch
        };
        match of {
            Property::LinearPredictor => out.copy_from_slice(at.eta),
            Property::Location => {
                let link = family.link();
                out.iter_mut().zip(at.eta).for_each(|(out, eta)| *out = link.invert(*eta));
            }
            Property::Dispersion | Property::LogDispersion if rows.places[1].len > 0 => {
                rows.dispersion.predict(class, out);
                out.iter_mut().filter(|_| of == Property::Dispersion).for_each(|x| *x = exp(*x));
            }
            Property::Nu if rows.nu.len > 0 => out.fill(at.dispersions.nu),
            Property::LogNu if rows.nu.len > 0 => out.fill(at.dispersions.nu.ln()),
            Property::Zero if rows.truncated => out.fill(0.0),
            Property::Zero => out.iter_mut().zip(ln_zero).for_each(|(p, ln)| *p = exp(*ln)),
            Property::Mean => {
                family.means(at.eta, at.dispersions, &rows.trials, out);
                for (mean, ln_zero) in out.iter_mut().zip(ln_zero).filter(|_| rows.truncated) {
                    // As the rate vanishes, a truncated count tends to 1.
                    *mean = select(*ln_zero < -1e-200, *mean / -exp_m1(*ln_zero), 1.0);
                }
            }
            Property::AtMost | Property::Below => {
                let step = f64::from(of == Property::Below && family.is_discrete());
                for (i, out) in out.iter_mut().enumerate() {
                    let y = rows.y[i] - step;
                    let beyond = if y < 0.0 && step > 0.0 { 1.0 } else { family.survival(y, at.of(i)) };
                    *out = (1.0 - beyond / -exp_m1(ln_zero[i])).max(0.0);
                }
            }
            _ => out.fill(f64::NAN),
        }
    }
}

impl Rows for Regression {
    #[inline(always)]
    fn kept(&self, rows: usize) -> usize {
        (2 + self.nu.len) * rows
    }

    fn ln_width(&self, class: Class) -> f64 {
        let power = if self.family.dispersion_widens() { 1.0 } else { -0.5 };
        let ln = match &self.scalings.1 {
            Some(scaling) => scaling.average(class.read(self.places[1])),
            None => self.dispersion.level(class),
        };
        if self.family.is_discrete() { 0.0 } else { power * self.scalings.0.count() as f64 * ln }
    }

    fn cost(&self) -> f64 {
        let columns = self.mean.varying_columns() + self.dispersion.varying_columns();
        1.2 + 0.2 * columns as f64 + f64::from(!self.dispersion.is_constant())
    }

    fn log_density(&self, class: Class, out: &mut [f64], kept: &mut [f64], scratch: &mut [f64]) {
        log_density(self, class, out, kept, scratch);
    }

    fn add_gradient(
        &self,
        class: Class,
        weight: &[f64],
        kept: &[f64],
        scratch: &mut [f64],
        slope: &mut [f64],
    ) {
        add_gradient(self, class.index, weight, kept, scratch, slope);
    }

    fn describe(&self, class: Class, _: usize, of: Property, out: &mut [f64], scratch: &mut [f64]) {
        let of = if of == Property::FilledMean { Property::Mean } else { of };
        describe(self, class, of, out, scratch);
    }

    fn masses(&self, _: usize, values: Range<usize>) -> Option<Masses<'_>> {
        // More successes than trials have no density, so those rows get enough trials, and no mass.
        let observe = |y: f64| {
            let trials: Vec<f64> = self.trials.iter().map(|trials| trials.max(y)).collect();
            (y, Observations::new(self.family, &vec![y; trials.len()], &trials))
        };
        let values = self.family.is_discrete().then_some(values)?;
        let values: Vec<_> = values.map(|y| observe(y as f64)).collect();
        Some(Box::new(move |class, shares, scratch, totals| {
            add_masses(self, class, &values, shares, scratch, totals);
        }))
    }

    fn distance(&self, a: Class, b: Class) -> f64 {
        let mut scratch = vec![0.0; 4 * self.y.len()];
        let (a, scratch) = self.settings(a, true, &mut scratch);
        let (b, _) = self.settings(b, true, scratch);
        let equal_trials = self.trials.iter().all(|&trials| trials == self.trials[0]);
        let len = if equal_trials { a.eta.len() } else { self.trials.len() };
        (0..len).map(|row| self.family.distance(a.of(row), b.of(row))).sum::<f64>() / len as f64
    }

    fn draw(
        &self,
        class: Class,
        (rows, _): (&[usize], Cells),
        out: &mut [f64],
        scratch: &mut [f64],
        rng: &mut Rng,
    ) {
        let (at, scratch) = self.settings(class, false, scratch);
        let [drawn, trials] = columns(scratch, rows.len());
        if let Some(dispersion) = at.dispersions.common() {
            for (i, &row) in rows.iter().enumerate() {
                (drawn[i], trials[i]) = (at.eta[row], self.trials[row]);
            }
            self.family.draw_all(drawn, dispersion, trials, rng);
        } else {
            drawn.iter_mut().zip(rows).for_each(|(y, &row)| *y = self.family.draw(at.of(row), rng));
        }
        let out = &mut out[self.index * self.y.len()..];
        for (&row, &y) in rows.iter().zip(&*drawn) {
            let again = self.truncated && y == 0.0;
            out[row] = if again { self.family.draw_positive(at.of(row), rng) } else { y };
        }
    }

    fn centre_on(&self, row: usize, narrowing: f64, component: usize, working: &mut [f64]) {
        let [mean, dispersion] = self.places.map(|place| place.of(component));
        let mut eta = vec![0.0; self.y.len()];
        self.mean.predict(Class::new(working, component), &mut eta);
        let change = self.family.typical_eta(self.y[row], self.trials[row]) - eta[row];
        let says_nothing = self.included.as_ref().is_some_and(|included| included[row] == 0.0);
        if change.is_finite() && (self.truncated || !says_nothing) {
            self.scalings.0.shift(change, &mut working[mean]);
        }
        let change = narrowing * if self.family.dispersion_widens() { -1.0 } else { 2.0 };
        match &self.scalings.1 {
            _ if self.family.is_discrete() || self.places[1].stride == 0 => {}
            Some(scaling) => scaling.shift(change, &mut working[dispersion]),
            None => working[dispersion.start] += change,
        }
    }
}
