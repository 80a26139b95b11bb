//! Positive amounts with mean `mu = exp(eta)` and variance `mu^2 / shape`.

use super::tails::gamma_tails;
use super::{Dispersion, Family, Link, Narrowest, Observation, Setting, Term};
use crate::random::{Rng, gamma};
use crate::vector::math::{HALF_LN_TAU, exp_m1, stirling_rest};

pub struct Gamma;

impl Family for Gamma {
    fn link(&self) -> Link {
        Link::Log
    }

    fn narrowest(&self, eta: f64, ln_rounding: f64) -> Option<Narrowest> {
        Some(Narrowest { ln: 2.0 * (eta - ln_rounding), by_eta: 2.0 })
    }

    fn observe(&self, y: f64, _trials: f64) -> Observation {
        Observation { first: y.ln(), second: 0.0, constant: -y.ln() - HALF_LN_TAU }
    }

    #[inline(always)]
    fn term(&self, observation: Observation, eta: f64, shape: Dispersion) -> Term {
        let ln_ratio = observation.first - eta;
        let excess = exp_m1(ln_ratio);
        let misfit = shape.value * (ln_ratio - excess);
        let (rest, slope) = stirling_rest(shape.value);
        Term {
            value: misfit + (0.5 * shape.ln - rest),
            by_eta: shape.value * excess,
            by_dispersion: misfit + (0.5 - shape.value * slope),
        }
    }

    fn survival(&self, y: f64, at: Setting) -> f64 {
        gamma_tails(at.dispersion, at.dispersion * y / self.mean(at)).1
    }

    fn draw(&self, at: Setting, rng: &mut Rng) -> f64 {
        (self.mean(at) * (gamma(at.dispersion, rng) / at.dispersion)).max(f64::MIN_POSITIVE)
    }
}
