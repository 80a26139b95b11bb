//! A predictor together with its family's dispersion, whose working value is its log.
//!
//! On a tied response no component may be narrower than the rounding. Where the width depends on
//! the mean, so does the cut, and the dispersion's prior is normalised given the mean.

use super::{Coefficients, Parameters};
use crate::error::Result;
use crate::family::{Family, Link, Narrowest};
use crate::model::prior::{LogPrior, Prior};
use crate::model::spec::DispersionSpec;
use crate::vector::math::logistic;

/// The prior of a dispersion, which the user may have put on its square.
#[derive(Clone)]
pub struct DispersionPrior {
    prior: Prior,
    power: f64,
}

impl DispersionPrior {
    pub fn new(spec: &DispersionSpec) -> Result<Self> {
        let power = if spec.squared { 2.0 } else { 1.0 };
        Ok(Self { prior: spec.prior.truncated(Link::Log)?, power })
    }

    /// The log density of the dispersion, and its derivative by the log dispersion.
    pub fn at_ln(&self, ln: f64) -> (f64, f64) {
        let (value, slope) = self.prior.at_ln(self.power * ln);
        let jacobian = if self.power == 2.0 { std::f64::consts::LN_2 + ln } else { 0.0 };
        (value + jacobian, self.power * slope + self.power - 1.0)
    }

    /// The prior mass above, or below, the dispersion `exp(ln)`.
    pub fn mass(&self, ln: f64, above: bool) -> f64 {
        let (at_0, at_cut) = (self.prior.tails(0.0), self.prior.tails((self.power * ln).exp()));
        (if above { at_cut.1 } else { at_cut.0 - at_0.0 }) / at_0.1
    }
}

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

pub struct Dispersed {
    mean: Coefficients,
    family: &'static dyn Family,
    prior: DispersionPrior,
    ln_typical: f64,
    ln_rounding: Option<f64>,
    /// The cut at eta = 0 and the prior mass that it leaves, which serves wherever the cut is fixed.
    fixed_cut: Option<(f64, f64)>,
}

impl Dispersed {
    pub fn new(
        mean: Coefficients,
        family: &'static dyn Family,
        spec: &DispersionSpec,
    ) -> Result<Self> {
        let prior = DispersionPrior::new(spec)?;
        let ln_rounding = spec.rounding.map(f64::ln);
        let fixed_cut = ln_rounding
            .and_then(|rounding| family.narrowest(0.0, rounding))
            .map(|cut| (cut.ln, prior.mass(cut.ln, family.dispersion_widens())));
        Ok(Self { mean, family, prior, ln_typical: spec.typical.ln(), ln_rounding, fixed_cut })
    }

    fn cut(&self, working: &[f64]) -> Option<(Cut, Narrowest)> {
        let narrowest = self.family.narrowest(self.mean.average(working), self.ln_rounding?)?;
        let side = if self.family.dispersion_widens() { 1.0 } else { -1.0 };
        Some((Cut { ln: narrowest.ln, side }, narrowest))
    }
}

impl Parameters for Dispersed {
    fn free(&self) -> usize {
        self.mean.count() + 1
    }

    fn decode(&self, free: &[f64], working: &mut [f64]) {
        let last = self.mean.count();
        self.mean.decode(free, working);
        let uncut = self.ln_typical + free[last];
        working[last] = self.cut(working).map_or(uncut, |(cut, _)| cut.decode(uncut));
    }

    fn encode(&self, working: &[f64], free: &mut [f64]) {
        let last = self.mean.count();
        self.mean.encode(working, free);
        let uncut = self.cut(working).map_or(working[last], |(cut, _)| cut.encode(working[last]));
        free[last] = uncut - self.ln_typical;
    }

    fn finish(&self, working: &[f64], slope: &mut [f64], gradient: &mut [f64]) -> LogPrior {
        let last = self.mean.count();
        let ln = working[last];
        let (density, prior_slope) = self.prior.at_ln(ln);
        // Only a very vague prior reaches so far, and the densities would overflow there.
        let density = if ln.abs() < 200.0 { density } else { f64::NEG_INFINITY };
        let mut total = LogPrior { density, jacobian: ln };
        let by_ln = slope[last] + prior_slope + 1.0;
        gradient[last] = by_ln;
        if let Some((cut, narrowest)) = self.cut(working) {
            let stretch = cut.slope(ln);
            let mass = match self.fixed_cut {
                Some((ln, mass)) if ln == cut.ln => mass,
                _ => self.prior.mass(cut.ln, cut.side > 0.0),
            };
            total += LogPrior { density: -mass.ln(), jacobian: stretch.ln() };
            gradient[last] = by_ln * stretch + cut.side * (1.0 - stretch);
            if narrowest.by_eta != 0.0 {
                let hazard = (self.prior.at_ln(cut.ln).0 + cut.ln).exp() / mass;
                let by_cut = (by_ln - cut.side) * (1.0 - stretch) + cut.side * hazard;
                self.mean.add_average_gradient(by_cut * narrowest.by_eta, slope);
            }
        }
        total += self.mean.finish(working, slope, gradient);
        total
    }

    fn report(&self, working: &[f64], reported: &mut [f64]) {
        self.mean.report(working, reported);
        reported[self.mean.count()] = Link::Log.invert(working[self.mean.count()]);
    }

    fn recover(&self, reported: &[f64], working: &mut [f64]) {
        self.mean.recover(reported, working);
        working[self.mean.count()] = Link::Log.apply(reported[self.mean.count()]);
    }
}
