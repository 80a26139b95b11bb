//! Components whose parameters can be drawn directly once each unit's class is known. A class is
//! then told by the sum of its units' statistics, of which the first counts the units.

mod categorical;
mod multinormal;

use super::Model;
use super::spec::{EmissionSpec, SharesSpec};
use crate::random::{self, Rng};
use crate::vector::math::log_sum_exp;

/// The randomness of an update. Without it every draw is its mean, and Gibbs sampling becomes EM.
pub struct Noise<'a>(pub Option<&'a mut Rng>);

impl Noise<'_> {
    fn normal(&mut self) -> f64 {
        self.0.as_deref_mut().map_or(0.0, random::normal)
    }

    fn gamma(&mut self, shape: f64) -> f64 {
        self.0.as_deref_mut().map_or(shape, |rng| random::gamma(shape, rng))
    }

    /// Writes the logs of a Dirichlet draw.
    pub fn dirichlet(&mut self, shapes: impl Iterator<Item = f64>, logs: &mut [f64]) {
        for (ln, shape) in logs.iter_mut().zip(shapes) {
            *ln = match &mut self.0 {
                Some(rng) if shape < 1.0 => random::log_gamma(shape, rng),
                _ => self.gamma(shape).ln(),
            };
        }
        let total = log_sum_exp(logs);
        logs.iter_mut().for_each(|ln| *ln -= total);
    }
}

/// A component is proposed from its posterior under a conjugate stand-in for its prior. The true
/// joint density of its parameters and rows is then `ln_marginal + ln_excess` over that proposal's.
pub trait Conjugate: Send {
    /// The number of statistics, the count of units included.
    fn statistics(&self) -> usize;

    /// Adds what one row of the table contributes, `frequency` times.
    fn add_row(&self, row: usize, frequency: f64, statistics: &mut [f64]);

    /// Updates whatever the components have in common, given the `totals` of every class.
    fn update_common(&mut self, _totals: &[f64], _working: &mut [f64], _noise: &mut Noise) {}

    /// Overwrites component `c`. False, and nothing, if rounding has spoilt the statistics.
    fn propose(&self, c: usize, statistics: &[f64], working: &mut [f64], noise: &mut Noise)
    -> bool;

    /// The log probability of a class's rows, up to a factor for each row.
    fn ln_marginal(&self, c: usize, statistics: &[f64]) -> f64;

    fn ln_excess(&self, _c: usize, _statistics: &[f64], _working: &[f64]) -> f64 {
        0.0
    }

    /// Writes weights whose product with a further unit's statistics is about its log predictive
    /// density. They only guide proposals.
    fn predictive(&self, c: usize, statistics: &[f64], weights: &mut [f64]);

    /// Rough nanoseconds for `propose`.
    fn cost(&self) -> f64;
}

/// The conjugate form of a mixture, and the concentration of its weights' prior, if it has one.
pub fn of<'a>(model: &Model<'a>) -> Option<(Box<dyn Conjugate + 'a>, f64)> {
    let SharesSpec::Dirichlet(weights) = &model.spec.shares else { return None };
    let form: Box<dyn Conjugate> = match &model.spec.emissions[..] {
        _ if model.k() == 1 || model.spec.prior_only || model.spec.known > 0 => return None,
        [EmissionSpec::Multinormal(spec)] => Box::new(multinormal::Multinormal::new(spec, model)?),
        [EmissionSpec::Categorical(items)] => Box::new(categorical::Categorical::new(items, model)),
        _ => return None,
    };
    Some((form, weights.alpha[0]))
}
