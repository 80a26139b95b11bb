//! Positive amounts whose log is normal, with `mu = eta` and `sigma` on the log scale.

use super::gaussian::Gaussian;
use super::{
    Description, Dispersion, Family, Link, Narrowest, Observation, Parameter, Setting, Support,
    Term,
};
use crate::random::Rng;

pub struct LogNormal;

impl Family for LogNormal {
    #[inline(always)]
    fn description(&self) -> Description {
        Description {
            title: "lognormal",
            support: Support::Positive,
            parameters: &[
                Parameter { name: "mu", link: Link::Identity },
                Parameter { name: "sigma", link: Link::Log },
            ],
            cut: "below at sigma = %s / exp(mu)",
        }
    }

    fn dispersion_widens(&self) -> bool {
        true
    }

    /// A narrow component has a standard deviation of about `sigma * exp(mu)`.
    fn narrowest(&self, eta: f64, ln_rounding: f64) -> Option<Narrowest> {
        Some(Narrowest { ln: ln_rounding - eta, by_eta: -1.0 })
    }

    fn observe(&self, y: f64, trials: f64) -> Observation {
        let of_log = Gaussian.observe(y.ln(), trials);
        Observation { constant: of_log.constant - y.ln(), ..of_log }
    }

    #[inline(always)]
    fn term(&self, observation: Observation, mu: f64, sigma: Dispersion) -> Term {
        Gaussian.term(observation, mu, sigma)
    }

    fn typical_eta(&self, y: f64, _trials: f64) -> f64 {
        y.ln()
    }

    #[inline(always)]
    fn mean(&self, at: Setting) -> f64 {
        Link::Log.invert(at.eta + 0.5 * at.dispersion * at.dispersion)
    }

    fn distance(&self, a: Setting, b: Setting) -> f64 {
        Gaussian.distance(a, b)
    }

    fn survival(&self, y: f64, at: Setting) -> f64 {
        Gaussian.survival(y.ln(), at)
    }

    fn draw(&self, at: Setting, rng: &mut Rng) -> f64 {
        Link::Log.invert(Gaussian.draw(at, rng)).max(f64::MIN_POSITIVE)
    }
}
