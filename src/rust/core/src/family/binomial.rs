//! Successes in a known number of trials, with `logit(prob) = eta`.

use super::poisson::ln_factorial;
use super::tails::beta_below;
use super::{
    Description, Dispersion, Family, Link, Observation, Parameter, Setting, Support, Term,
};
use crate::random::Rng;
use crate::vector::math::logistic;
use rand::Rng as _;

pub struct Binomial;

impl Family for Binomial {
    #[inline(always)]
    fn description(&self) -> Description {
        Description {
            title: "binomial",
            support: Support::Successes,
            parameters: &[Parameter { name: "prob", link: Link::Logit }],
            cut: "",
        }
    }

    fn observe(&self, y: f64, trials: f64) -> Observation {
        let constant = ln_factorial(trials) - ln_factorial(y) - ln_factorial(trials - y);
        Observation { first: y, second: trials - y, constant }
    }

    #[inline(always)]
    fn term(&self, observation: Observation, eta: f64, _: Dispersion) -> Term {
        let Observation { first: successes, second: failures, .. } = observation;
        let chance = logistic(eta);
        Term {
            value: successes * chance.ln_p + failures * chance.ln_q,
            by_eta: successes * chance.q - failures * chance.p,
            by_dispersion: 0.0,
        }
    }

    fn typical_eta(&self, y: f64, trials: f64) -> f64 {
        ((y + 0.5) / (trials - y + 0.5)).ln()
    }

    #[inline(always)]
    fn mean(&self, at: Setting) -> f64 {
        at.trials * logistic(at.eta).p
    }

    fn distance(&self, a: Setting, b: Setting) -> f64 {
        let (one, other) = (logistic(a.eta), logistic(b.eta));
        -a.trials * ((one.p * other.p).sqrt() + (one.q * other.q).sqrt()).ln()
    }

    fn survival(&self, y: f64, at: Setting) -> f64 {
        let chance = logistic(at.eta);
        if y < at.trials { beta_below(y + 1.0, at.trials - y, (chance.p, chance.q)) } else { 0.0 }
    }

    fn draw(&self, at: Setting, rng: &mut Rng) -> f64 {
        rand_distr::Binomial::new(at.trials as u64, logistic(at.eta).p)
            .map_or(f64::NAN, |binomial| rng.sample(binomial) as f64)
    }
}
