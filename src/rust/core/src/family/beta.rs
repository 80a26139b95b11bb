//! Proportions strictly between 0 and 1, with `logit(mu) = eta` and precision `phi`.

use super::tails::beta_below;
use super::{
    Description, Dispersion, Family, Link, Narrowest, Observation, Parameter, Setting, Support,
    Term,
};
use crate::random::{Rng, log_gamma};
use crate::vector::math::{HALF_LN_TAU, logistic, stirling_rest};
use statrs::function::beta::ln_beta;

pub struct Beta;

impl Family for Beta {
    #[inline(always)]
    fn description(&self) -> Description {
        Description {
            title: "beta",
            support: Support::Proportion,
            parameters: &[
                Parameter { name: "mu", link: Link::Logit },
                Parameter { name: "phi", link: Link::Log },
            ],
            cut: "above at phi = mu (1 - mu) / %s^2",
        }
    }

    /// A narrow component has a variance of about `mu (1 - mu) / phi`.
    fn narrowest(&self, eta: f64, ln_rounding: f64) -> Option<Narrowest> {
        let mu = logistic(eta);
        Some(Narrowest { ln: mu.ln_p + mu.ln_q - 2.0 * ln_rounding, by_eta: mu.q - mu.p })
    }

    fn observe(&self, y: f64, _trials: f64) -> Observation {
        let (first, second) = (y.ln(), (-y).ln_1p());
        Observation { first, second, constant: -first - second - HALF_LN_TAU }
    }

    #[inline(always)]
    fn term(&self, observation: Observation, eta: f64, phi: Dispersion) -> Term {
        let mu = logistic(eta);
        let (a, b) = (mu.p * phi.value, mu.q * phi.value);
        let (above, below) = (observation.first - mu.ln_p, observation.second - mu.ln_q);
        let ((rest_a, slope_a), (rest_b, slope_b)) = (stirling_rest(a), stirling_rest(b));
        let (rest, slope) = stirling_rest(phi.value);
        let (by_a, by_b) = (above - slope_a, below - slope_b);
        Term {
            value: a * above + b * below + 0.5 * (mu.ln_p + mu.ln_q + phi.ln) + rest
                - (rest_a + rest_b),
            by_eta: a * mu.q * (by_a - by_b) + 0.5 * (mu.q - mu.p),
            by_dispersion: a * by_a + b * by_b + (0.5 + phi.value * slope),
            by_nu: 0.0,
        }
    }

    fn distance(&self, a: Setting, b: Setting) -> f64 {
        let (a, b) = (shapes(a), shapes(b));
        0.5 * (ln_beta(a.0, a.1) + ln_beta(b.0, b.1))
            - ln_beta(0.5 * (a.0 + b.0), 0.5 * (a.1 + b.1))
    }

    fn survival(&self, y: f64, at: Setting) -> f64 {
        let (a, b) = shapes(at);
        beta_below(b, a, (1.0 - y, y))
    }

    fn draw(&self, at: Setting, rng: &mut Rng) -> f64 {
        let (a, b) = shapes(at);
        let log_odds = log_gamma(a, rng) - log_gamma(b, rng);
        // Exact zeros and ones belong to the zero part.
        logistic(log_odds).p.clamp(f64::MIN_POSITIVE, 1.0 - f64::EPSILON / 2.0)
    }
}

fn shapes(at: Setting) -> (f64, f64) {
    let mu = logistic(at.eta);
    ((mu.p * at.dispersion).max(1e-300), (mu.q * at.dispersion).max(1e-300))
}
