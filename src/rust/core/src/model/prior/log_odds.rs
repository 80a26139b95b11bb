//! The prior of one coefficient of the shares' softmax, which must treat all labels alike.
//!
//! Independent normal(0, s / sqrt(2)) effects per component make every log odds normal(0, s). With
//! one random factor on all of them, every log odds is student_t(df, 0, s).

use super::coefficient::Subject;
use super::{Law, LogPrior, Prior, Slopes, State};
use crate::error::{Error, Result};
use crate::model::layout::{Layout, Place, Role};
use crate::model::spec::CoefficientLaw;
use crate::model::transform::Coefficients;
use crate::vector::math::HALF_LN_TAU;
use statrs::function::gamma::ln_gamma;
use std::sync::Arc;

#[derive(Clone)]
pub struct LogOdds {
    subject: Subject,
    law: Law,
    df: f64,
    /// The variance of one component's effect.
    variance: f64,
    ln_normaliser: f64,
}

impl LogOdds {
    pub fn new(
        coefficients: Arc<Coefficients>,
        column: (usize, CoefficientLaw),
        layout: &Layout,
    ) -> Result<Self> {
        let (k, law) = (layout.k(), column.1.law);
        let asymmetric = || Error::Invalid("A prior on the shares favours a label.".into());
        let (df, scale) = law.as_student_t().ok_or_else(asymmetric)?;
        let (odds, variance) = (k as f64 - 1.0, 0.5 * scale * scale);
        let mut ln_normaliser = odds * (HALF_LN_TAU + 0.5 * variance.ln()) + 0.5 * (k as f64).ln();
        if df.is_finite() {
            ln_normaliser +=
                ln_gamma(0.5 * df) - ln_gamma(0.5 * (df + odds)) + 0.5 * odds * (0.5 * df).ln();
        }
        let working = Place { start: layout.share(1).start, ..layout.place(Role::Shares) };
        let subject = Subject::new(coefficients, column, (layout.shares_free, working), k - 1);
        Ok(Self { subject, law, df, variance, ln_normaliser })
    }
}

impl Prior for LogOdds {
    fn places(&self) -> Vec<usize> {
        self.subject.places()
    }

    fn add(&self, state: State, slopes: &mut Slopes) -> LogPrior {
        let Self { subject, df, variance, .. } = self;
        let odds = subject.copies as f64;
        let values = (0..subject.copies).map(|copy| subject.value(copy, state));
        let mean = values.clone().sum::<f64>() / (odds + 1.0);
        let squares = values.clone().map(|x| x * (x - mean)).sum::<f64>() / variance;
        let (density, pull) = match df.is_finite() {
            true => (-0.5 * (df + odds) * (squares / df).ln_1p(), (df + odds) / (df + squares)),
            false => (-0.5 * squares, 1.0),
        };
        for (copy, x) in values.enumerate() {
            subject.add_gradient(copy, -pull * (x - mean) / variance, slopes);
        }
        LogPrior { density: density - self.ln_normaliser, jacobian: 0.0 }
    }

    fn flattened(&self) -> Option<Arc<dyn Prior>> {
        self.law.stated.then(|| Arc::new(Self { variance: f64::INFINITY, ..self.clone() }) as _)
    }

    fn surprise(&self, state: State) -> f64 {
        (0..self.subject.copies)
            .map(|copy| self.law.surprise(self.subject.value(copy, state)))
            .sum()
    }
}
