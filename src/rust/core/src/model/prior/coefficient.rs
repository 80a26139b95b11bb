//! Independent priors on one coefficient of each component.

use super::{Law, LogPrior, Prior, Slopes, State};
use crate::error::Result;
use crate::model::layout::Place;
use crate::model::spec::ColumnSpec;
use crate::model::transform::Coefficients;
use std::sync::Arc;

/// The number, on the link's scale, that the prior of one column is about.
#[derive(Clone)]
pub(super) struct Subject {
    pub coefficients: Arc<Coefficients>,
    pub column: usize,
    pub orthogonal: bool,
    pub free: Place,
    pub working: Place,
    pub copies: usize,
}

impl Subject {
    pub fn new(
        coefficients: Arc<Coefficients>,
        (column, spec): (usize, &ColumnSpec),
        (free, working): (Place, Place),
        copies: usize,
    ) -> Self {
        Self { coefficients, column, orthogonal: spec.orthogonal_prior, free, working, copies }
    }

    pub fn value(&self, copy: usize, state: State) -> f64 {
        if self.orthogonal {
            let (shift, gain) = self.coefficients.orthogonal(self.column);
            shift + gain * state.free[self.free.of(copy).start + self.column]
        } else {
            self.coefficients.linear(self.column, &state.working[self.working.of(copy)])
        }
    }

    /// Adds `factor` times the gradient of `value`.
    pub fn add_gradient(&self, copy: usize, factor: f64, slopes: &mut Slopes) {
        if self.orthogonal {
            let gain = self.coefficients.orthogonal(self.column).1;
            slopes.by_free[self.free.of(copy).start + self.column] += factor * gain;
        } else {
            let slope = &mut slopes.by_working[self.working.of(copy)];
            self.coefficients.add_linear_gradient(self.column, factor, slope);
        }
    }

    pub fn places(&self) -> Vec<usize> {
        self.working.starts(self.copies).map(|start| start + self.column).collect()
    }
}

#[derive(Clone)]
pub struct Coefficient {
    subject: Subject,
    law: Law,
}

impl Coefficient {
    pub fn new(
        coefficients: Arc<Coefficients>,
        column: (usize, &ColumnSpec),
        places: (Place, Place),
        k: usize,
    ) -> Result<Self> {
        let law = column.1.prior.truncated(coefficients.link())?;
        let copies = places.1.starts(k).count();
        Ok(Self { subject: Subject::new(coefficients, column, places, copies), law })
    }
}

impl Prior for Coefficient {
    fn places(&self) -> Vec<usize> {
        self.subject.places()
    }

    fn add(&self, state: State, slopes: &mut Slopes) -> LogPrior {
        let (Self { subject, law }, mut total) = (self, LogPrior::default());
        for copy in 0..subject.copies {
            let (prior, slope) =
                law.through(subject.coefficients.link(), subject.value(copy, state));
            total += prior;
            subject.add_gradient(copy, slope, slopes);
        }
        total
    }

    fn flattened(&self) -> Option<Arc<dyn Prior>> {
        self.law.stated.then(|| Arc::new(Self { law: Law::FLAT, ..self.clone() }) as _)
    }

    fn surprise(&self, state: State) -> f64 {
        let value = |copy| self.subject.coefficients.link().invert(self.subject.value(copy, state));
        (0..self.subject.copies).map(|copy| self.law.surprise(value(copy))).sum()
    }
}
