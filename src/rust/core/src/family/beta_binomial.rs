//! Successes in a known number of trials, whose chance has a beta distribution with
//! `logit(prob) = eta` and precision `phi`.

use super::beta::Beta;
use super::binomial::{Binomial, draw_binomial};
use super::{
    Description, Dispersion, Family, Link, Observation, Parameter, Setting, Support, Term,
};
use crate::random::Rng;
use crate::vector::math::{exp, ln_rising, logistic};

pub struct BetaBinomial;

/// A tail is summed if it has no more terms than this.
const MOST_TERMS: f64 = 2000.0;

/// The factor by which the variance exceeds the binomial's.
fn inflation(at: Setting) -> f64 {
    1.0 + (at.trials - 1.0).max(0.0) / (at.dispersion + 1.0)
}

impl BetaBinomial {
    /// P(Y <= y), by the ratios of successive probabilities.
    fn summed(&self, y: f64, at: Setting) -> f64 {
        let (chance, n) = (logistic(at.eta), at.trials);
        let (a, b) = (chance.p * at.dispersion, chance.q * at.dispersion);
        let none = self.observe(0.0, n);
        let mut ln_mass = self.term(none, at.eta, Dispersion::from_ln(at.dispersion.ln())).value;
        let mut total = exp(ln_mass);
        for i in (0..y as usize).map(|i| i as f64) {
            ln_mass += ((n - i) * (a + i) / ((i + 1.0) * (b + n - i - 1.0))).ln();
            total += exp(ln_mass);
        }
        total.min(1.0)
    }
}

impl Family for BetaBinomial {
    #[inline(always)]
    fn description(&self) -> Description {
        Description {
            title: "beta-binomial",
            support: Support::Successes,
            parameters: &[
                Parameter { name: "prob", link: Link::Logit },
                Parameter { name: "phi", link: Link::Log },
            ],
            cut: "",
        }
    }

    fn observe(&self, y: f64, trials: f64) -> Observation {
        Binomial.observe(y, trials)
    }

    /// The binomial's, times three rising factorials that cancel as `phi` grows.
    #[inline(always)]
    fn term(&self, observation: Observation, eta: f64, phi: Dispersion) -> Term {
        let Observation { first: successes, second: failures, .. } = observation;
        let (binomial, chance) = (Binomial.term(observation, eta, phi), logistic(eta));
        let up = ln_rising((chance.p * phi.value).max(1e-280), successes);
        let down = ln_rising((chance.q * phi.value).max(1e-280), failures);
        let all = ln_rising(phi.value, successes + failures);
        Term {
            value: binomial.value + (up.0 + down.0 - all.0),
            by_eta: binomial.by_eta + up.1 * chance.q - down.1 * chance.p,
            by_dispersion: up.1 + down.1 - all.1,
            by_nu: 0.0,
        }
    }

    fn typical_eta(&self, y: f64, trials: f64) -> f64 {
        Binomial.typical_eta(y, trials)
    }

    #[inline(always)]
    fn mean(&self, at: Setting) -> f64 {
        Binomial.mean(at)
    }

    /// That of binomials with as much information, plus what unequal variances add for normals.
    fn distance(&self, a: Setting, b: Setting) -> f64 {
        let (v, w) = (inflation(a), inflation(b));
        Binomial.distance(a, b) / (0.5 * (v + w)) + 0.5 * (0.5 * (v + w) / (v * w).sqrt()).ln()
    }

    fn survival(&self, y: f64, at: Setting) -> f64 {
        let above = at.trials - y - 1.0;
        if above < 0.0 {
            0.0
        } else if above <= y.min(MOST_TERMS) {
            self.summed(above, Setting { eta: -at.eta, ..at })
        } else if y <= MOST_TERMS {
            1.0 - self.summed(y, at)
        } else {
            // So many trials are as good as continuous: this beta has the same mean and variance.
            let dispersion = at.trials / inflation(at) - 1.0;
            Beta.survival((y + 0.5) / at.trials, Setting { dispersion, ..at })
        }
    }

    fn draw(&self, at: Setting, rng: &mut Rng) -> f64 {
        draw_binomial(at.trials, Beta.draw(at, rng), rng)
    }
}
