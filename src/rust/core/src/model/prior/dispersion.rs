//! Independent priors on the components' dispersions. On a tied response each is cut off at the
//! rounding, and normalised given the component's mean.

use super::{Law, LogPrior, Prior, Slopes, State};
use crate::error::Result;
use crate::family::Link;
use crate::model::layout::Place;
use crate::model::spec::DispersionLaw;
use crate::model::transform::Narrowing;
use std::sync::Arc;

impl DispersionLaw {
    pub(super) const FLAT: Self = Self { law: Law::FLAT, squared: false };

    pub(super) fn truncated(self) -> Result<Self> {
        Ok(Self { law: self.law.truncated(Link::Log)?, ..self })
    }

    fn power(&self) -> f64 {
        if self.squared { 2.0 } else { 1.0 }
    }

    /// The log density of the dispersion, and its derivative by the log dispersion.
    pub(super) fn at_ln(&self, ln: f64) -> (f64, f64) {
        let (value, slope) = self.law.at_ln(self.power() * ln);
        let jacobian = if self.squared { std::f64::consts::LN_2 + ln } else { 0.0 };
        (value + jacobian, self.power() * (slope + 1.0) - 1.0)
    }

    /// The prior mass above, or below, the dispersion `exp(ln)`.
    pub(super) fn mass(&self, ln: f64, above: bool) -> f64 {
        let (at_0, at_cut) = (self.law.tails(0.0), self.law.tails((self.power() * ln).exp()));
        (if above { at_cut.1 } else { at_cut.0 - at_0.0 }) / at_0.1
    }

    pub(super) fn surprise(&self, ln: f64) -> f64 {
        self.law.surprise((self.power() * ln).exp())
    }
}

#[derive(Clone)]
pub struct Dispersion {
    law: DispersionLaw,
    narrowing: Option<Narrowing>,
    /// One cut and the prior mass that it leaves, which serves wherever the cut is fixed.
    known_mass: Option<(f64, f64)>,
    mean: Place,
    place: Place,
    k: usize,
}

impl Dispersion {
    pub fn new(
        law: DispersionLaw,
        narrowing: Option<Narrowing>,
        (mean, place): (Place, Place),
        k: usize,
    ) -> Result<Self> {
        let law = law.truncated()?;
        let cut = narrowing.as_ref().and_then(|narrowing| narrowing.cut(&[]));
        let known_mass = cut.map(|(cut, _)| (cut.ln, law.mass(cut.ln, cut.side > 0.0)));
        Ok(Self { law, narrowing, known_mass, mean, place, k })
    }
}

impl Prior for Dispersion {
    fn places(&self) -> Vec<usize> {
        self.place.indices(self.k)
    }

    fn add(&self, state: State, slopes: &mut Slopes) -> LogPrior {
        let mut total = LogPrior::default();
        for (c, at) in self.place.starts(self.k).enumerate() {
            let (density, slope) = self.law.at_ln(state.working[at]);
            total += LogPrior { density, jacobian: state.working[at] };
            slopes.by_working[at] += slope + 1.0;
            let Some(narrowing) = &self.narrowing else { continue };
            let Some((cut, by_eta)) = narrowing.cut(&state.working[self.mean.of(c)]) else {
                continue;
            };
            let mass = match self.known_mass {
                Some((ln, mass)) if ln == cut.ln => mass,
                _ => self.law.mass(cut.ln, cut.side > 0.0),
            };
            total.density -= mass.ln();
            if by_eta != 0.0 {
                let hazard = (self.law.at_ln(cut.ln).0 + cut.ln).exp() / mass;
                let by_mean = &mut slopes.by_working[self.mean.of(c)];
                narrowing.mean.add_average_gradient(cut.side * hazard * by_eta, by_mean);
            }
        }
        total
    }

    fn flattened(&self) -> Option<Arc<dyn Prior>> {
        let flat = Self { law: DispersionLaw::FLAT, narrowing: None, ..*self };
        self.law.law.stated.then(|| Arc::new(flat) as _)
    }

    fn surprise(&self, state: State) -> f64 {
        self.place.starts(self.k).map(|at| self.law.surprise(state.working[at])).sum()
    }
}
