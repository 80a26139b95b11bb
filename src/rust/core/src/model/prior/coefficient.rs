//! Independent priors on one coefficient of each component.

use super::{Law, LogPrior, Prior, Slopes, State};
use crate::error::Result;
use crate::model::layout::Place;
use crate::model::spec::CoefficientLaw;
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
        (column, law): (usize, CoefficientLaw),
        (free, working): (Place, Place),
        copies: usize,
    ) -> Self {
        Self { coefficients, column, orthogonal: law.orthogonal, free, working, copies }
    }

    /// Whether the orthogonalised coefficient is among the working parameters, and where. A cut can
    /// move an intercept away from its free value.
    fn orthogonal_place(&self, copy: usize) -> (bool, usize) {
        let is_working = self.coefficients.is_level(self.column);
        let place = if is_working { self.working } else { self.free };
        (is_working, place.of(copy).start + self.column)
    }

    pub fn value(&self, copy: usize, state: State) -> f64 {
        if self.orthogonal {
            let (shift, gain) = self.coefficients.orthogonal(self.column);
            let (is_working, at) = self.orthogonal_place(copy);
            shift + gain * if is_working { state.working[at] } else { state.free[at] }
        } else {
            self.coefficients.linear(self.column, &state.working[self.working.of(copy)])
        }
    }

    /// Adds `factor` times the gradient of `value`.
    pub fn add_gradient(&self, copy: usize, factor: f64, slopes: &mut Slopes) {
        if self.orthogonal {
            let gain = self.coefficients.orthogonal(self.column).1;
            let (is_working, at) = self.orthogonal_place(copy);
            let slope =
                if is_working { &mut slopes.by_working[at] } else { &mut slopes.by_free[at] };
            *slope += factor * gain;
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
        column: (usize, CoefficientLaw),
        places: (Place, Place),
        copies: usize,
    ) -> Result<Self> {
        let law = column.1.law.truncated(coefficients.link())?;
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
