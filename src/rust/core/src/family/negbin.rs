//! Negative binomial counts with mean `mu = exp(eta)` and variance `mu + mu^2 / shape`.

use super::poisson::{Poisson, draw_poisson, draw_poissons};
use super::tails::beta_below;
use super::{
    Description, Dispersion, Family, Link, Observation, Parameter, Setting, Support, Term,
};
use crate::random::{Rng, gamma};
use crate::vector::math::{exp, ln_1p, ln_rising, logistic};

pub struct NegativeBinomial;

impl Family for NegativeBinomial {
    #[inline(always)]
    fn description(&self) -> Description {
        Description {
            title: "negative binomial",
            support: Support::Count,
            parameters: &[
                Parameter { name: "mu", link: Link::Log },
                Parameter { name: "shape", link: Link::Log },
            ],
            cut: "",
        }
    }

    fn observe(&self, y: f64, trials: f64) -> Observation {
        Poisson.observe(y, trials)
    }

    #[inline(always)]
    fn term(&self, Observation { first: y, .. }: Observation, eta: f64, shape: Dispersion) -> Term {
        let ratio = exp(eta - shape.ln);
        let ln_spread = ln_1p(ratio);
        let pull = (y + shape.value) * (ratio / (1.0 + ratio));
        Term {
            value: y * eta - (y + shape.value) * ln_spread,
            by_eta: y - pull,
            by_dispersion: pull - shape.value * ln_spread,
            by_nu: 0.0,
        }
    }

    #[inline(always)]
    fn count_term(&self, y: f64, shape: Dispersion) -> Option<Term> {
        let (value, by_dispersion) = ln_rising(shape.value, y);
        Some(Term { value, by_eta: 0.0, by_dispersion, by_nu: 0.0 })
    }

    fn typical_eta(&self, y: f64, trials: f64) -> f64 {
        Poisson.typical_eta(y, trials)
    }

    /// Exact for equal shapes. Unequal ones add what their variances would for normals.
    fn distance(&self, a: Setting, b: Setting) -> f64 {
        let (means, shape) = ([a, b].map(|at| self.mean(at)), (a.dispersion * b.dispersion).sqrt());
        let [x, y] = means.map(|mean| (mean / shape).sqrt().asinh());
        let [v, w] = [a, b].map(|at| 1.0 + (means[0] * means[1]).sqrt() / at.dispersion);
        shape * (2.0 * (0.5 * (x - y)).sinh().powi(2)).ln_1p()
            + 0.5 * (0.5 * (v + w) / (v * w).sqrt()).ln()
    }

    fn survival(&self, y: f64, at: Setting) -> f64 {
        let chance = logistic(at.eta - at.dispersion.ln());
        beta_below(y + 1.0, at.dispersion, (chance.p, chance.q))
    }

    fn draw(&self, at: Setting, rng: &mut Rng) -> f64 {
        draw_poisson(self.mean(at) * (gamma(at.dispersion, rng) / at.dispersion), rng)
    }

    fn draw_all(&self, etas: &mut [f64], shape: Dispersion, _: &[f64], rng: &mut Rng) {
        draw_poissons(etas, |rng| gamma(shape.value, rng) / shape.value, rng);
    }
}
