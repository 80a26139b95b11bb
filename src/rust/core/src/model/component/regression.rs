//! Responses that follow one family, each with its own linear predictor. Behind a hurdle, counts
//! are truncated at zero, and the rows that the zero part accounts for are left out.

use super::{Class, Property, Rows, Slope};
use crate::error::Result;
use crate::family::{Dispersion, Family, Observations, Setting, Terms};
use crate::model::data::{Block, Data};
use crate::model::design::Design;
use crate::model::parameters::Coefficients;
use crate::model::spec::{ResponseSpec, ZeroSpec};
use crate::random::Rng;
use crate::vector::math::{exp, exp_m1, ln, select};
use crate::vector::{Buffer, add_scaled, columns, dot, multiply};
use std::ops::Range;
use std::sync::OnceLock;

struct Response {
    y: Buffer,
    /// Made on first use, since predictions do without.
    observations: OnceLock<Observations>,
    design: Design,
    coefficients: Coefficients,
    /// Its stretch of a component's parameters: the coefficients, then any log dispersion.
    parameters: Range<usize>,
    dispersed: bool,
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
        data: &Data,
        Block { rows, .. }: &Block,
    ) -> Result<Self> {
        let trials = rows.gather(|row| data.trials(row));
        let included =
            rows.gather(|row| f64::from(zeros.reaches_components(data.response(0)[row])));
        let mut responses: Vec<Response> = Vec::new();
        for (index, spec) in specs.iter().enumerate() {
            let coefficients = Coefficients::new(&spec.mean, family.link())?;
            let y = rows.gather(|row| data.response(index)[row]);
            let start = responses.last().map_or(0, |response| response.parameters.end);
            let dispersed = spec.dispersion.is_some();
            responses.push(Response {
                observations: OnceLock::new(),
                design: Design::standardised(&coefficients, data.mean, data.rows(), rows)?,
                parameters: start..start + coefficients.count() + usize::from(dispersed),
                y,
                coefficients,
                dispersed,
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
    fn dispersion(&self, class: Class) -> Dispersion {
        if self.dispersed {
            Dispersion::from_ln(class.own[self.parameters.end - 1])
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
            let eta = response.design.predict_compact(&class.own[response.parameters.clone()], eta);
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
            response.design.add_gradient(weighted, &mut slope[response.parameters.clone()]);
            if response.dispersed {
                slope[response.parameters.end - 1] += dot(weight, by_dispersion);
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
        response.design.predict(&class.own[response.parameters.clone()], eta);
        let (family, dispersion) = (rows.family, response.dispersion(class));
        if property == Property::LinearPredictor {
            return out.copy_from_slice(eta);
        }
        if rows.truncated || (property == Property::Zero && family.is_discrete()) {
            rows.terms_at_zero(eta, dispersion, Terms { value: ln_zero, by_eta, by_dispersion });
        } else {
            ln_zero.fill(f64::NEG_INFINITY);
        }
        match property {
            Property::LinearPredictor => {}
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

    fn cost(&self) -> f64 {
        self.responses.iter().map(|r| 1.2 + 0.2 * r.design.varying_columns() as f64).sum()
    }

    fn log_density(&self, class: Class, out: &mut [f64], kept: &mut [f64], scratch: &mut [f64]) {
        log_density(self, class, out, kept, scratch);
    }

    fn add_gradient(
        &self,
        _: Class,
        weight: &[f64],
        kept: &[f64],
        scratch: &mut [f64],
        slope: Slope,
    ) {
        add_gradient(self, weight, kept, scratch, slope.own);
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

    fn centre_on(&self, row: usize, narrowing: f64, own: &mut [f64]) {
        let mut eta = vec![0.0; self.trials.len()];
        for response in &self.responses {
            let own = &mut own[response.parameters.clone()];
            response.design.predict(own, &mut eta);
            let change = self.family.typical_eta(response.y[row], self.trials[row]) - eta[row];
            if change.is_finite() {
                response.coefficients.shift(change, own);
            }
            if response.dispersed && !self.family.is_discrete() {
                let power = if self.family.dispersion_widens() { -1.0 } else { 2.0 };
                own[own.len() - 1] += power * narrowing;
            }
        }
    }
}
