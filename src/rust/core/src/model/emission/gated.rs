//! One of several responses, behind a zero part of its own. The other responses tell the class even
//! where this one is a structural zero, so the gate stands inside the sum over classes.

use super::regression::Regression;
use super::{Cells, Class, Masses, Property, Rows};
use crate::error::{Error, Result};
use crate::family::Link;
use crate::model::data::{Block, Data};
use crate::model::layout::{Layout, Role};
use crate::model::predictor::Predictor;
use crate::model::spec::ResponseSpec;
use crate::model::transform::Scaling;
use crate::model::zeros::{chances, inflate};
use crate::random::Rng;
use crate::vector::math::select;
use crate::vector::{Buffer, add_scaled, columns, multiply};
use rand::Rng as _;
use std::ops::Range;

pub struct Gated {
    inner: Regression,
    index: usize,
    logit: Predictor,
    /// 1 where the response is 0, and where it is not missing.
    zero: Buffer,
    observed: Buffer,
    is_hurdle: bool,
}

impl Gated {
    pub fn new(spec: &ResponseSpec, layout: &Layout, data: &Data, block: &Block) -> Result<Self> {
        let (y, rows, gates) = (data.response(spec.index), &block.rows, spec.zeros.gates());
        let ([(_, gate)], Some(&covariates)) = (&gates[..], data.gates.first()) else {
            return Err(Error::Invalid("The fit is damaged: a response has no gate.".into()));
        };
        let term = (layout, Role::OwnGate(spec.index), &Scaling::new(gate, Link::Logit));
        Ok(Self {
            inner: Regression::new(spec, &spec.zeros, layout, data, block)?,
            index: spec.index,
            logit: Predictor::standardised(term, covariates, data, rows)?,
            zero: rows.gather(|row| f64::from(y[row] == 0.0)),
            observed: rows.gather(|row| f64::from(!y[row].is_nan())),
            is_hurdle: !spec.zeros.reaches_components(0.0),
        })
    }

    /// The gate's probability in each row, and the scratch space that is left.
    fn chance<'a>(&self, class: Class, scratch: &'a mut [f64]) -> (&'a mut [f64], &'a mut [f64]) {
        let (p, scratch) = scratch.split_at_mut(self.zero.len());
        let [ln_p, ln_q] = columns(scratch, p.len());
        chances(&self.logit, class, p, ln_p, ln_q);
        (p, scratch)
    }
}

kernel! {
    fn add_gate(rows: &Gated, class: Class, out: &mut [f64], kept: &mut [f64], scratch: &mut [f64]) {
        let ([p, counted], [ln_p, ln_q]) = (columns(kept, out.len()), columns(scratch, out.len()));
        chances(&rows.logit, class, p, ln_p, ln_q);
        for (density, &zero) in out.iter_mut().zip(rows.zero.iter()) {
            *density = select(rows.is_hurdle & (zero > 0.0), f64::MIN, *density);
        }
        inflate(&rows.zero, ln_p, ln_q, out, counted);
        out.iter_mut().zip(rows.observed.iter()).for_each(|(density, seen)| *density *= seen);
    }

    /// Adds the gate's gradient, and writes the weight that is left for the components.
    fn pass_gate(rows: &Gated, weight: &[f64], kept: &[f64], left: &mut [f64], slope: &mut [f64]) {
        let (p, counted) = kept.split_at(weight.len());
        let entries = p.iter().zip(counted).zip(weight.iter().zip(rows.observed.iter()));
        for (by_logit, ((p, counted), (weight, seen))) in left.iter_mut().zip(entries) {
            *by_logit = weight * seen * (1.0 - p - counted);
        }
        rows.logit.add_gradient(0, left, slope);
        multiply(left, weight, counted);
    }
}

impl Rows for Gated {
    fn kept(&self, rows: usize) -> usize {
        2 * rows + self.inner.kept(rows)
    }

    fn ln_width(&self, class: Class) -> f64 {
        self.inner.ln_width(class)
    }

    fn cost(&self) -> f64 {
        self.inner.cost() + 2.0 + 0.2 * self.logit.varying_columns() as f64
    }

    fn log_density(&self, class: Class, out: &mut [f64], kept: &mut [f64], scratch: &mut [f64]) {
        self.inner.log_density(class, out, &mut kept[2 * out.len()..], scratch);
        add_gate(self, class, out, kept, scratch);
    }

    fn add_gradient(
        &self,
        class: Class,
        weight: &[f64],
        kept: &[f64],
        scratch: &mut [f64],
        slope: &mut [f64],
    ) {
        let (left, scratch) = scratch.split_at_mut(weight.len());
        pass_gate(self, weight, kept, left, slope);
        self.inner.add_gradient(class, left, &kept[2 * weight.len()..], scratch, slope);
    }

    fn describe(&self, class: Class, j: usize, of: Property, out: &mut [f64], scratch: &mut [f64]) {
        if of == Property::GateLogit {
            return self.logit.predict(class, out);
        }
        let (p, scratch) = self.chance(class, scratch);
        self.inner.describe(class, j, of, out, scratch);
        for ((out, &p), zero) in out.iter_mut().zip(&*p).zip(self.zero.iter()) {
            *out = match of {
                Property::Gate => p,
                Property::Mean | Property::FilledMean => (1.0 - p) * *out,
                Property::Zero | Property::AtMost => p + (1.0 - p) * *out,
                Property::Below => p * (1.0 - zero) + (1.0 - p) * *out,
                _ => *out,
            };
        }
    }

    fn masses(&self, response: usize, values: Range<usize>) -> Option<Masses<'_>> {
        let (has_zero, inner) = (values.contains(&0), self.inner.masses(response, values)?);
        Some(Box::new(move |class, shares, scratch, totals| {
            let (passed, scratch) = self.chance(class, scratch);
            passed.iter_mut().zip(shares).for_each(|(p, share)| *p = share * (1.0 - *p));
            inner(class, passed, scratch, totals);
            if has_zero {
                add_scaled(totals, 1.0, shares);
                add_scaled(totals, -1.0, passed);
            }
        }))
    }

    fn distance(&self, a: Class, b: Class) -> f64 {
        self.inner.distance(a, b)
    }

    fn draw(
        &self,
        class: Class,
        rows: (&[usize], Cells),
        out: &mut [f64],
        scratch: &mut [f64],
        rng: &mut Rng,
    ) {
        self.inner.draw(class, rows, out, scratch, rng);
        let (p, _) = self.chance(class, scratch);
        for &row in rows.0.iter().filter(|&&row| rng.random::<f64>() < p[row]) {
            out[self.index * p.len() + row] = 0.0;
        }
    }

    fn centre_on(&self, row: usize, narrowing: f64, component: usize, working: &mut [f64]) {
        self.inner.centre_on(row, narrowing, component, working);
    }
}
