//! Successes in a known number of trials, with `logit(prob) = eta`.

use super::poisson::ln_factorial;
use super::tails::beta_below;
use super::{
    Description, Dispersion, Family, Link, Observation, Parameter, Setting, Support, Term,
};
use crate::random::{Rng, gamma};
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
            by_nu: 0.0,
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
        let chance = logistic(at.eta);
        let rarer = draw_binomial(at.trials, chance.p.min(chance.q), rng);
        if chance.p > 0.5 { at.trials - rarer } else { rarer }
    }
}

/// rand_distr's method for a mean of 10 or more gives too many zeros, so this only leaves it
/// smaller means. Each trial is a uniform that may fall below `p`, and the one of a given rank is a
/// beta draw, which settles all the trials on one side of it.
pub fn draw_binomial(trials: f64, p: f64, rng: &mut Rng) -> f64 {
    if p > 0.5 {
        return trials - draw_binomial(trials, 1.0 - p, rng);
    }
    let rank = (trials * p).floor();
    if rank < 10.0 || rank.is_nan() {
        let binomial = rand_distr::Binomial::new(trials as u64, p);
        return binomial.map_or(f64::NAN, |binomial| rng.sample(binomial) as f64);
    }
    let below = gamma(rank, rng);
    let uniform = below / (below + gamma(trials + 1.0 - rank, rng));
    if uniform <= p {
        rank + draw_binomial(trials - rank, (p - uniform) / (1.0 - uniform), rng)
    } else {
        draw_binomial(rank - 1.0, p / uniform, rng)
    }
}
