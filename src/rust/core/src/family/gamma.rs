//! Positive amounts with mean `mu = exp(eta)` and variance `mu^2 / shape`.

use super::tails::gamma_tails;
use super::{
    Description, Dispersion, Family, Link, Narrowest, Observation, Parameter, Setting, Support,
    Term,
};
use crate::random::{Rng, gamma};
use crate::vector::math::{HALF_LN_TAU, exp_m1, stirling_rest};
use statrs::function::gamma::ln_gamma;

pub struct Gamma;

impl Family for Gamma {
    #[inline(always)]
    fn description(&self) -> Description {
        Description {
            title: "gamma",
            support: Support::Positive,
            parameters: &[
                Parameter { name: "mu", link: Link::Log },
                Parameter { name: "shape", link: Link::Log },
            ],
            cut: "above at shape = (mu / %s)^2",
        }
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
            by_nu: 0.0,
        }
    }

    fn distance(&self, a: Setting, b: Setting) -> f64 {
        let ln_normaliser = |shape: f64, rate: f64| ln_gamma(shape) - shape * rate.ln();
        let [a, b] = [a, b].map(|at| (at.dispersion, at.dispersion / self.mean(at)));
        0.5 * (ln_normaliser(a.0, a.1) + ln_normaliser(b.0, b.1))
            - ln_normaliser(0.5 * (a.0 + b.0), 0.5 * (a.1 + b.1))
    }

    fn survival(&self, y: f64, at: Setting) -> f64 {
        gamma_tails(at.dispersion, at.dispersion * y / self.mean(at)).1
    }

    fn draw(&self, at: Setting, rng: &mut Rng) -> f64 {
        (self.mean(at) * (gamma(at.dispersion, rng) / at.dispersion)).max(f64::MIN_POSITIVE)
    }
}
