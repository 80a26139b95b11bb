//! Poisson counts with rate `lambda = exp(eta)`.

use super::tails::gamma_tails;
use super::{Dispersion, Family, Link, Observation, Setting, Term};
use crate::random::Rng;
use crate::vector::math::exp;
use rand::Rng as _;
use statrs::function::gamma::ln_gamma;

pub struct Poisson;

impl Family for Poisson {
    fn link(&self) -> Link {
        Link::Log
    }

    fn is_discrete(&self) -> bool {
        true
    }

    fn observe(&self, y: f64, _trials: f64) -> Observation {
        Observation { first: y, second: 0.0, constant: -ln_factorial(y) }
    }

    #[inline(always)]
    fn term(&self, Observation { first: y, .. }: Observation, eta: f64, _: Dispersion) -> Term {
        let rate = exp(eta);
        Term { value: y * eta - rate, by_eta: y - rate, by_dispersion: 0.0 }
    }

    fn typical_eta(&self, y: f64, _trials: f64) -> f64 {
        (y + 0.5).ln()
    }

    fn survival(&self, y: f64, at: Setting) -> f64 {
        gamma_tails(y + 1.0, self.mean(at)).0
    }

    fn draw(&self, at: Setting, rng: &mut Rng) -> f64 {
        draw_poisson(self.mean(at), rng)
    }
}

/// Exactly 0 at 0, which a truncation at tiny rates relies on.
pub fn ln_factorial(y: f64) -> f64 {
    if y < 2.0 { 0.0 } else { ln_gamma(y + 1.0) }
}

pub fn draw_poisson(rate: f64, rng: &mut Rng) -> f64 {
    // The rates that the generator refuses, 0 and above 1e19, have no visible noise.
    rand_distr::Poisson::new(rate).map_or(rate, |poisson| rng.sample(poisson))
}
