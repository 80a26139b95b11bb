//! Normal measurements with mean `mu = eta` and standard deviation `sigma`.

use super::tails::normal_tails;
use super::{
    Description, Dispersion, Family, Link, Narrowest, Observation, Parameter, Setting, Support,
    Term,
};
use crate::random::{Rng, normal};
use crate::vector::math::HALF_LN_TAU;

pub struct Gaussian;

impl Family for Gaussian {
    #[inline(always)]
    fn description(&self) -> Description {
        Description {
            title: "Gaussian",
            support: Support::Real,
            parameters: &[
                Parameter { name: "mu", link: Link::Identity },
                Parameter { name: "sigma", link: Link::Log },
            ],
            cut: "below at sigma = %s",
        }
    }

    fn dispersion_widens(&self) -> bool {
        true
    }

    fn narrowest(&self, _eta: f64, ln_rounding: f64) -> Option<Narrowest> {
        Some(Narrowest { ln: ln_rounding, by_eta: 0.0 })
    }

    fn observe(&self, y: f64, _trials: f64) -> Observation {
        Observation { first: y, second: 0.0, constant: -HALF_LN_TAU }
    }

    #[inline(always)]
    fn term(&self, Observation { first: y, .. }: Observation, mu: f64, sigma: Dispersion) -> Term {
        let inverse = 1.0 / sigma.value;
        let z = (y - mu) * inverse;
        Term {
            value: -0.5 * z * z - sigma.ln,
            by_eta: z * inverse,
            by_dispersion: z * z - 1.0,
            by_nu: 0.0,
        }
    }

    fn distance(&self, a: Setting, b: Setting) -> f64 {
        let variances = a.dispersion.powi(2) + b.dispersion.powi(2);
        0.25 * (a.eta - b.eta).powi(2) / variances
            + 0.5 * (0.5 * variances / (a.dispersion * b.dispersion)).ln()
    }

    fn survival(&self, y: f64, at: Setting) -> f64 {
        normal_tails((y - at.eta) / at.dispersion).1
    }

    fn draw(&self, at: Setting, rng: &mut Rng) -> f64 {
        at.eta + at.dispersion * normal(rng)
    }
}
