//! Responses that follow one family, each with its own linear predictor. Behind a hurdle, counts
//! are truncated at zero, and the rows that the zero part accounts for are left out.

use super::{Class, Masses, Property, Rows};
use crate::error::Result;
use crate::family::{Dispersion, Family, Observations, Setting, Support, Terms};
use crate::model::data::{Block, Data};
use crate::model::layout::{Layout, Place, Role};
use crate::model::predictor::Predictor;
use crate::model::spec::{ResponseSpec, ZeroSpec};
use crate::model::transform::Scaling;
use crate::random::Rng;
use crate::vector::math::{exp, exp_m1, ln, select};
use crate::vector::{Buffer, add_scaled, columns, dot, multiply};
use std::ops::Range;
use std::sync::OnceLock;

struct Response {
    y: Buffer,
    /// Made on first use, since predictions do without.
    observations: OnceLock<Observations>,
    mean: Predictor,
    /// On the log scale. It is 0 for a family that has none.
    dispersion: Predictor,
    scaling: Scaling,
    /// The coefficients of those two.
    places: [Place; 2],
}

pub struct Regression {
    family: &'static dyn Family,
    responses: Vec<Response>,
    trials: Buffer,
    truncated: bool,
    /// 1 for rows that reach the components, if any do not.
    included: Option<Buffer>,
    /// The same rows, had each been 0.
    zeros: OnceLock<Observations>,
}

impl Regression {
    pub fn new(
        family: &'static dyn Family,
        specs: &[ResponseSpec],
        zeros: &ZeroSpec,
        layout: &Layout,
        data: &Data,
        Block { rows, .. }: &Block,
    ) -> Result<Self> {
        let trials = rows.gather(|row| data.trials(row));
        let included =
            rows.gather(|row| f64::from(zeros.reaches_components(data.response(0)[row])));
        let mut responses: Vec<Response> = Vec::new();
        for (index, spec) in specs.iter().enumerate() {
            let scaling = Scaling::new(&spec.mean, family.link());
            let places =
                [Role::Mean(index), Role::Dispersion(index)].map(|role| layout.place(role));
            responses.push(Response {
                y: rows.gather(|row| data.response(index)[row]),
                observations: OnceLock::new(),
                mean: Predictor::standardised((places[0], &scaling), data.mean, data.rows(), rows)?,
                dispersion: Predictor::intercept(places[1]),
                scaling,
                places,
            });
        }
        Ok(Self {
            family,
            responses,
            trials,
            truncated: family.is_discrete() && !zeros.reaches_components(0.0),
            included: included.contains(&0.0).then_some(included),
            zeros: OnceLock::new(),
        })
    }

    #[inline(always)]
    fn terms_at_zero(&self, eta: &[f64], dispersion: Dispersion, out: Terms) {
        let zeros = || Observations::new(self.family, &vec![0.0; self.trials.len()], &self.trials);
        self.family.terms(self.zeros.get_or_init(zeros), eta, dispersion, out);
    }
}

impl Response {
    #[inline(always)]
    fn is_dispersed(&self) -> bool {
        self.places[1].len > 0
    }

    #[inline(always)]
    fn dispersion(&self, class: Class) -> Dispersion {
        if self.is_dispersed() {
            Dispersion::from_ln(self.dispersion.level(class))
        } else {
            Dispersion { value: 1.0, ln: 0.0 }
        }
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
        let [eta, further, value, by_eta, by_dispersion] = columns(scratch, len);
        let mut at_zero = Terms { value, by_eta, by_dispersion };
        for (index, response) in rows.responses.iter().enumerate() {
            let [by_eta, by_dispersion] = columns(&mut kept[2 * index * len..], len);
            let value = if index == 0 { &mut *out } else { &mut *further };
            let mut terms = Terms { value, by_eta, by_dispersion };
            let eta = response.mean.predict_compact(class, eta);
            let dispersion = response.dispersion(class);
            let observe = || Observations::new(rows.family, &response.y, &rows.trials);
            rows.family.terms(response.observations.get_or_init(observe), eta, dispersion, terms.reborrow());
            if rows.truncated {
                rows.terms_at_zero(eta, dispersion, at_zero.reborrow());
                truncate(&mut terms, &at_zero);
            }
            if let Some(included) = &rows.included {
                for column in [terms.value, terms.by_eta, terms.by_dispersion] {
                    for (term, &included) in column.iter_mut().zip(included.iter()) {
                        *term = select(included > 0.0, *term, 0.0);
                    }
                }
            }
            if index > 0 {
                add_scaled(out, 1.0, further);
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
        for (index, response) in rows.responses.iter().enumerate() {
            let (by_eta, by_dispersion) = kept[2 * index * len..].split_at(len);
            multiply(weighted, weight, by_eta);
            response.mean.add_gradient(component, weighted, slope);
            if response.is_dispersed() {
                response.dispersion.add_gradient(component, &[dot(weight, by_dispersion)], slope);
            }
        }
    }

    /// `values` holds each count, with the rows as if they had it.
    fn add_masses(
        rows: &Regression,
        class: Class,
        response: &Response,
        values: &[(f64, Observations)],
        shares: &[f64],
        scratch: &mut [f64],
        totals: &mut [f64],
    ) {
        let len = shares.len();
        let [eta, scale, value, by_eta, by_dispersion] = columns(scratch, len);
        let mut terms = Terms { value, by_eta, by_dispersion };
        let (eta, dispersion) = (response.mean.predict_compact(class, eta), response.dispersion(class));
        scale.copy_from_slice(shares);
        if rows.truncated {
            rows.terms_at_zero(eta, dispersion, terms.reborrow());
            scale.iter_mut().zip(&*terms.value).for_each(|(scale, ln)| *scale /= -exp_m1(*ln));
        }
        let (scale, trials) = (&scale[..len], &rows.trials[..len]);
        let bounded = rows.family.description().support == Support::Successes;
        for (&(y, ref observations), totals) in values.iter().zip(totals.chunks_mut(len)) {
            if rows.truncated && y == 0.0 {
                continue;
            }
            rows.family.terms(observations, eta, dispersion, terms.reborrow());
            for (i, (total, ln)) in totals.iter_mut().zip(&*terms.value).enumerate() {
                // As the rate vanishes, a truncated count tends to 1.
                let mass = select(scale[i].abs() < 1e200, scale[i] * exp(*ln), shares[i] * f64::from(y == 1.0));
                *total += select(bounded & (y > trials[i]), 0.0, mass);
            }
        }
    }

    fn describe(
        rows: &Regression,
        class: Class,
        response: &Response,
        property: Property,
        out: &mut [f64],
        scratch: &mut [f64],
    ) {
        let [eta, ln_zero, by_eta, by_dispersion] = columns(scratch, out.len());
        response.mean.predict(class, eta);
        let (family, dispersion) = (rows.family, response.dispersion(class));
        let truncated = matches!(property, Property::Mean | Property::AtMost | Property::Below);
        if (rows.truncated && truncated) || (property == Property::Zero && family.is_discrete()) {
            rows.terms_at_zero(eta, dispersion, Terms { value: ln_zero, by_eta, by_dispersion });
        } else {
            ln_zero.fill(f64::NEG_INFINITY);
        }
        match property {
            Property::LinearPredictor => out.copy_from_slice(eta),
            Property::Location => {
                let link = family.link();
                out.iter_mut().zip(eta).for_each(|(out, eta)| *out = link.invert(*eta));
            }
            Property::Dispersion => out.fill(dispersion.value),
            Property::LogDispersion => out.fill(dispersion.ln),
            Property::Zero if rows.truncated => out.fill(0.0),
            Property::Zero => {
                out.iter_mut().zip(ln_zero).for_each(|(p, ln)| *p = exp(*ln));
            }
            Property::Mean => {
                family.means(eta, dispersion.value, &rows.trials, out);
                for (mean, ln_zero) in out.iter_mut().zip(ln_zero).filter(|_| rows.truncated) {
                    // As the rate vanishes, a truncated count tends to 1.
                    *mean = select(*ln_zero < -1e-200, *mean / -exp_m1(*ln_zero), 1.0);
                }
            }
            Property::AtMost | Property::Below => {
                let step = f64::from(property == Property::Below && family.is_discrete());
                for (i, out) in out.iter_mut().enumerate() {
                    let at =
                        Setting { eta: eta[i], dispersion: dispersion.value, trials: rows.trials[i] };
                    let y = response.y[i] - step;
                    let beyond = if y < 0.0 && step > 0.0 { 1.0 } else { family.survival(y, at) };
                    *out = (1.0 - beyond / -exp_m1(ln_zero[i])).max(0.0);
                }
            }
        }
    }
}

impl Rows for Regression {
    fn kept(&self, rows: usize) -> usize {
        2 * self.responses.len() * rows
    }

    fn ln_width(&self, class: Class) -> f64 {
        let power = if self.family.dispersion_widens() { 1.0 } else { -0.5 };
        let widths =
            self.responses.iter().map(|r| r.scaling.count() as f64 * r.dispersion(class).ln);
        if self.family.is_discrete() { 0.0 } else { power * widths.sum::<f64>() }
    }

    fn cost(&self) -> f64 {
        self.responses.iter().map(|r| 1.2 + 0.2 * r.mean.varying_columns() as f64).sum()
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

    fn describe(
        &self,
        class: Class,
        response: usize,
        property: Property,
        out: &mut [f64],
        scratch: &mut [f64],
    ) {
        describe(self, class, &self.responses[response], property, out, scratch);
    }

    fn masses(&self, response: usize, values: Range<usize>) -> Option<Masses<'_>> {
        let response = self.responses.get(response).filter(|_| self.family.is_discrete())?;
        // More successes than trials have no density, so those rows get enough trials, and no mass.
        let observe = |y: f64| {
            let trials: Vec<f64> = self.trials.iter().map(|trials| trials.max(y)).collect();
            (y, Observations::new(self.family, &vec![y; trials.len()], &trials))
        };
        let values: Vec<_> = values.map(|y| observe(y as f64)).collect();
        Some(Box::new(move |class, shares, scratch, totals| {
            add_masses(self, class, response, &values, shares, scratch, totals);
        }))
    }

    fn distance(&self, a: Class, b: Class) -> f64 {
        let equal_trials = self.trials.iter().all(|&trials| trials == self.trials[0]);
        let of_response = |response: &Response| {
            let len =
                if equal_trials && response.mean.is_constant() { 1 } else { self.trials.len() };
            let [a, b] = [a, b].map(|class| {
                let (mut etas, dispersion) = (vec![0.0; len], response.dispersion(class).value);
                response.mean.predict(class, &mut etas);
                let rows = etas.into_iter().zip(self.trials.iter());
                rows.map(move |(eta, &trials)| Setting { eta, dispersion, trials })
            });
            a.zip(b).map(|(a, b)| self.family.distance(a, b)).sum::<f64>() / len as f64
        };
        self.responses.iter().map(of_response).sum()
    }

    fn draw(
        &self,
        class: Class,
        rows: &[usize],
        out: &mut [f64],
        scratch: &mut [f64],
        rng: &mut Rng,
    ) {
        let len = self.trials.len();
        for (index, (response, out)) in self.responses.iter().zip(out.chunks_mut(len)).enumerate() {
            let (eta, scratch) = scratch.split_at_mut(len);
            self.describe(class, index, Property::LinearPredictor, eta, scratch);
            let (dispersion, [drawn, trials]) =
                (response.dispersion(class).value, columns(scratch, rows.len()));
            for (i, &row) in rows.iter().enumerate() {
                (drawn[i], trials[i]) = (eta[row], self.trials[row]);
            }
            self.family.draw_all(drawn, dispersion, trials, rng);
            for (&row, &y) in rows.iter().zip(&*drawn) {
                let at = Setting { eta: eta[row], dispersion, trials: self.trials[row] };
                let again = self.truncated && y == 0.0;
                out[row] = if again { self.family.draw_positive(at, rng) } else { y };
            }
        }
    }

    fn centre_on(&self, row: usize, narrowing: f64, component: usize, working: &mut [f64]) {
        let mut eta = vec![0.0; self.trials.len()];
        for response in &self.responses {
            let [mean, dispersion] = response.places.map(|place| place.of(component));
            response.mean.predict(Class::new(working, component), &mut eta);
            let change = self.family.typical_eta(response.y[row], self.trials[row]) - eta[row];
            if change.is_finite() {
                response.scaling.shift(change, &mut working[mean]);
            }
            if !self.family.is_discrete() {
                let power = if self.family.dispersion_widens() { -1.0 } else { 2.0 };
                dispersion.for_each(|at| working[at] += power * narrowing);
            }
        }
    }
}
