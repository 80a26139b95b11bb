//! Negative binomial counts whose variance, `mu + mu / shape`, is in proportion to the mean. Each
//! row is the usual negative binomial with a size of `mu * shape`.

use super::negbin::NegativeBinomial;
use super::{
    Description, Dispersion, Family, Link, Observation, Parameter, Setting, Support, Term,
};
use crate::random::Rng;
use crate::vector::math::{exp, ln_1p, ln_rising};

pub struct NegativeBinomial1;

fn with_size(at: Setting) -> Setting {
    Setting { dispersion: (at.dispersion * exp(at.eta)).clamp(1e-300, 1e300), ..at }
}

impl Family for NegativeBinomial1 {
    #[inline(always)]
    fn description(&self) -> Description {
        Description {
            title: "negative binomial 1",
            support: Support::Count,
            parameters: &[
                Parameter { name: "mu", link: Link::Log },
                Parameter { name: "shape", link: Link::Log },
            ],
            cut: "",
        }
    }

    fn dispersion_is_per_mean(&self) -> bool {
        true
    }

    fn observe(&self, y: f64, trials: f64) -> Observation {
        NegativeBinomial.observe(y, trials)
    }

    #[inline(always)]
    fn term(&self, Observation { first: y, .. }: Observation, eta: f64, shape: Dispersion) -> Term {
        // A size below this has lost its digits, and the density no longer changes with it.
        let size = exp(eta + shape.ln);
        let (rising, by_ln_size) = ln_rising(size.max(1e-280), y);
        let ln_spread = ln_1p(1.0 / shape.value);
        let by_size = by_ln_size - size * ln_spread;
        Term {
            value: y * eta - (y + size) * ln_spread + rising,
            by_eta: y + by_size,
            by_dispersion: by_size + (y + size) / (1.0 + shape.value),
            by_nu: 0.0,
        }
    }

    fn typical_eta(&self, y: f64, trials: f64) -> f64 {
        NegativeBinomial.typical_eta(y, trials)
    }

    fn distance(&self, a: Setting, b: Setting) -> f64 {
        NegativeBinomial.distance(with_size(a), with_size(b))
    }

    fn survival(&self, y: f64, at: Setting) -> f64 {
        NegativeBinomial.survival(y, with_size(at))
    }

    fn draw(&self, at: Setting, rng: &mut Rng) -> f64 {
        NegativeBinomial.draw(with_size(at), rng)
    }
}
