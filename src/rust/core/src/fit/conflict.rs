//! Finds the stated priors that the data contradict.

use crate::Monitor;
use crate::mcmc::climb;
use crate::model::prior::State;
use crate::model::{Evaluator, Model};

/// The gain in log likelihood that goes with a shift of half a posterior standard deviation.
const NOTICEABLE: f64 = 0.125;

/// Half the 99.99% point of a chi-square, by Wilson and Hilferty's formula.
fn by_chance(df: usize) -> f64 {
    let variance = 2.0 / (9.0 * df as f64);
    0.5 * df as f64 * (1.0 - variance + 3.72 * variance.sqrt()).powi(3)
}

/// The working parameters under priors in conflict. The mode `peak` is a compromise: a prior is in
/// conflict if what it and the likelihood give up there is more than chance would explain.
pub fn in_conflict(model: &Model, monitor: &Monitor, peak: &[f64]) -> Vec<usize> {
    let mut held = None;
    let mut places = Vec::new();
    for (index, prior) in model.layout.priors.iter().enumerate() {
        let Some(flat) = prior.flattened().filter(|_| !model.spec.prior_only) else { continue };
        let held =
            *held.get_or_insert_with(|| Evaluator::new(model, monitor, 1).log_likelihood(peak));
        let mut released = model.clone();
        released.layout.priors[index] = flat;
        let evaluator = &mut Evaluator::new(&released, monitor, 1);
        let top = climb(evaluator, peak.to_vec(), None, 1e-3);
        let gain = evaluator.log_likelihood(&top.position) - held;
        let surprise = prior.surprise(State { free: peak, working: &model.layout.decoded(peak) });
        if gain > NOTICEABLE && gain + surprise > by_chance(prior.places().len()) {
            places.extend(prior.places());
        }
    }
    places
}
