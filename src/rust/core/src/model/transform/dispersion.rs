//! A family's dispersion, whose working value is its log. On a tied response no component may be
//! narrower than the rounding. Where the width depends on the mean, so does the cut.

use super::{Scaling, Transform, Values};
use crate::family::{Family, Gaussian, Link};
use crate::model::spec::PredictorSpec;
use crate::vector::math::logistic;

/// Keeps a log dispersion on the wide side of a cut, by adding widths.
#[derive(Clone, Copy)]
pub struct Cut {
    pub ln: f64,
    /// 1 if wider means larger, else -1.
    pub side: f64,
}

impl Cut {
    pub fn decode(self, uncut: f64) -> f64 {
        uncut - self.side * logistic(self.side * (uncut - self.ln)).ln_p
    }

    /// The derivative of `decode`, given its result.
    pub fn slope(self, ln: f64) -> f64 {
        -(self.side * (self.ln - ln)).exp_m1()
    }

    pub fn encode(self, ln: f64) -> f64 {
        let slope = self.slope(ln);
        if slope > 0.0 { ln + self.side * slope.ln() } else { self.ln }
    }
}

/// Where a tied response's cut lies.
#[derive(Clone)]
pub struct Narrowing {
    family: &'static dyn Family,
    pub mean: Scaling,
    ln_rounding: f64,
}

impl Narrowing {
    pub fn new(family: &'static dyn Family, mean: &PredictorSpec, rounding: f64) -> Self {
        Self { family, mean: Scaling::new(mean, family.link()), ln_rounding: rounding.ln() }
    }

    /// A plain lower bound, as a Gaussian's `sigma` has.
    pub fn above(least: f64) -> Self {
        Self { family: &Gaussian, mean: Scaling::default(), ln_rounding: least.ln() }
    }

    /// The cut for a mean with these coefficients, and its derivative by the average predictor.
    pub fn cut(&self, coefficients: &[f64]) -> Option<(Cut, f64)> {
        let narrowest = self.family.narrowest(self.mean.average(coefficients), self.ln_rounding)?;
        let side = if self.family.dispersion_widens() { 1.0 } else { -1.0 };
        Some((Cut { ln: narrowest.ln, side }, narrowest.by_eta))
    }
}

pub struct Dispersion {
    ln_typical: f64,
    narrowing: Option<Narrowing>,
}

impl Dispersion {
    pub fn new(typical: f64, narrowing: Option<Narrowing>) -> Self {
        Self { ln_typical: typical.ln(), narrowing }
    }

    fn cut(&self, mean: &[f64]) -> Option<Cut> {
        Some(self.narrowing.as_ref()?.cut(mean)?.0)
    }
}

impl Transform for Dispersion {
    fn decode(&self, free: &[f64], mean: &[f64], working: &mut [f64]) {
        let uncut = self.ln_typical + free[0];
        working[0] = self.cut(mean).map_or(uncut, |cut| cut.decode(uncut));
    }

    fn encode(&self, working: &[f64], mean: &[f64], free: &mut [f64]) {
        free[0] = self.cut(mean).map_or(working[0], |cut| cut.encode(working[0])) - self.ln_typical;
    }

    fn ln_jacobian(&self, Values { free, working, parent }: Values) -> f64 {
        // Only a very vague prior reaches so far, and the densities would overflow there.
        if working[0].abs() > 200.0 {
            return f64::NEG_INFINITY;
        }
        self.cut(parent).map_or(0.0, |cut| cut.side * (self.ln_typical + free[0] - working[0]))
    }

    fn pull_back(&self, at: Values, slope: &mut [f64], by_mean: &mut [f64], by_free: &mut [f64]) {
        let cut = self.narrowing.as_ref().and_then(|narrowing| narrowing.cut(at.parent));
        let (Some(narrowing), Some((cut, by_eta))) = (&self.narrowing, cut) else {
            return by_free[0] += slope[0];
        };
        let stretch = cut.slope(at.working[0]);
        let by_cut = (slope[0] - cut.side) * (1.0 - stretch);
        by_free[0] += slope[0] - by_cut;
        narrowing.mean.add_average_gradient(by_cut * by_eta, by_mean);
    }

    fn report(&self, working: &[f64], reported: &mut [f64]) {
        reported[0] = Link::Log.invert(working[0]);
    }

    fn recover(&self, reported: &[f64], working: &mut [f64]) {
        working[0] = Link::Log.apply(reported[0]);
    }
}
