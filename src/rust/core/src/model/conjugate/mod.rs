//! Components whose parameters can be drawn directly once each unit's class is known. A class is
//! then told by the sum of its units' statistics, of which the first counts the units.

mod categorical;
mod multinormal;
mod normal;
mod poisson;
mod product;

use super::Model;
use super::spec::{EmissionSpec, ResponseSpec, SharesSpec, ZeroSpec};
use crate::random::{self, Rng};
use crate::vector::math::{HALF_LN_TAU, log_sum_exp};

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

    /// Whether the statistics of a row depend on cells that it lacks.
    fn has_holes(&self, _row: usize) -> bool {
        false
    }

    /// Readies `impute` for these parameters.
    fn prepare_imputation(&mut self, _working: &[f64]) {}

    /// Draws the holes of a unit in class `c`, and renews the `statistics` of its `rows`, which
    /// come with their frequencies.
    fn impute(&self, _rows: &[(usize, f64)], _c: usize, _statistics: &mut [f64], _rng: &mut Rng) {}

    /// Updates whatever the components have in common, given the `totals` of every class.
    fn update_common(&mut self, _totals: &[f64], _working: &mut [f64], _noise: &mut Noise) {}

    /// Overwrites component `c`. False if rounding has spoilt the statistics.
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

/// The centre and the width of the normal prior on a predictor that is only an intercept, in the
/// units of its working parameter.
fn normal_prior(ResponseSpec { mean, family, .. }: &ResponseSpec) -> Option<(f64, f64)> {
    let (centre, width) =
        mean.columns.first().filter(|_| mean.natural)?.prior.common.law.normal_on(family.link())?;
    Some(((centre - mean.location) / mean.spread, width / mean.spread))
}

fn ln_normal(x: f64, (centre, width): (f64, f64)) -> f64 {
    -0.5 * ((x - centre) / width).powi(2) - width.ln() - HALF_LN_TAU
}

/// The conjugate form of a mixture, and the concentration of its weights' prior, if it has one.
pub fn of<'a>(model: &Model<'a>) -> Option<(Box<dyn Conjugate + 'a>, f64)> {
    let (spec, offset) = (model.spec, model.data.mean.offset);
    let SharesSpec::Dirichlet(weights) = &spec.shares else { return None };
    // One response has few parameters, and the other moves serve it well.
    if spec.k == 1
        || spec.prior_only
        || spec.known > 0
        || !spec.grouped.is_empty()
        || offset.is_some()
        || spec.lone_response().is_some()
    {
        return None;
    }
    let form = |emission: &'a EmissionSpec| -> Option<Box<dyn Conjugate + 'a>> {
        Some(match emission {
            EmissionSpec::Multinormal(own) => Box::new(multinormal::Multinormal::new(own, model)?),
            EmissionSpec::Categorical(items) => {
                Box::new(categorical::Categorical::new(items, model))
            }
            EmissionSpec::Regression(own) if !matches!(own.zeros, ZeroSpec::None) => return None,
            EmissionSpec::Regression(own) if own.family.is_discrete() => {
                Box::new(poisson::Poisson::new(own, model)?)
            }
            EmissionSpec::Regression(own) => Box::new(normal::Normal::new(own, model)?),
        })
    };
    let mut forms = spec.emissions.iter().map(form).collect::<Option<Vec<_>>>()?;
    let form = if forms.len() == 1 { forms.pop()? } else { Box::new(product::Product::new(forms)) };
    Some((form, weights.alpha[0]))
}
