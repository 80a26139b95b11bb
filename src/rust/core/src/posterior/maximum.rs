//! The highest likelihood near the draws, as the maximum-likelihood packages report it.

use super::Stored;
use crate::mcmc::{Normal, Target, climb, scatter};
use crate::model::prior::{Slopes, State};
use crate::model::{Evaluator, Model};
use crate::{Monitor, Result};
use rayon::prelude::*;

/// The best draws of a mixture can lie on several peaks, unless the data are ample.
const STARTS: usize = 8;
const AMPLE_NANOSECONDS: f64 = 1e6;
const TOLERANCE: f64 = 1e-8;
/// Where effects are integrated out, fewer draws are looked at and the climbs end sooner.
const COSTLY_DRAWS: usize = 100;
const COSTLY_TOLERANCE: f64 = 1e-4;

/// The log density of a model without priors, less the Jacobian of its coordinates.
struct Likelihood<'a> {
    evaluator: Evaluator<'a>,
}

impl Likelihood<'_> {
    /// A quadrature has no gradient of its own.
    fn by_differences(&mut self, free: &[f64], gradient: Option<&mut [f64]>) -> f64 {
        const STEP: f64 = 1e-6;
        let (height, mut moved) = (self.evaluator.log_likelihood(free), free.to_vec());
        for (j, slope) in gradient.into_iter().flatten().enumerate() {
            moved[j] += STEP;
            *slope = (self.evaluator.log_likelihood(&moved) - height) / STEP;
            moved[j] = free[j];
        }
        if height.is_finite() { height } else { f64::NEG_INFINITY }
    }
}

impl Target for Likelihood<'_> {
    fn log_density(&mut self, free: &[f64], mut gradient: Option<&mut [f64]>) -> f64 {
        if self.evaluator.model.quadrature.is_some() {
            return self.by_differences(free, gradient);
        }
        let density = self.evaluator.log_density(free, gradient.as_deref_mut());
        if !density.is_finite() {
            return density;
        }
        let layout = &self.evaluator.model.layout;
        let (by_free, by_working) = (&mut vec![0.0; free.len()], &mut vec![0.0; layout.width()]);
        let slopes = &mut Slopes { by_free, by_working, wanted: true };
        let jacobian = layout.log_prior(State { free, working: &layout.decoded(free) }, slopes);
        if let Some(gradient) = gradient {
            crate::vector::add_scaled(gradient, -1.0, by_free);
        }
        density - jacobian.total()
    }
}

/// Whether a continuous component has shrunk onto a few rows, where the likelihood has no bound.
fn has_collapsed(model: &Model, free: &[f64]) -> bool {
    if !model.spec.is_continuous() || model.k() == 1 || model.data.group.is_some() {
        return false;
    }
    let needed = model.layout.own_free(0).len() as f64 - 0.5;
    model.claimed(&model.decoded(free)).iter().any(|rows| (0.5..needed).contains(rows))
}

/// NaN if every climb ends in a collapse.
pub fn highest_likelihood(model: &Model, draws: Stored, monitor: &Monitor) -> Result<f64> {
    let mut draws = draws.free(&model.layout)?;
    let mut model = super::effects::integrated(model, &draws, monitor)?;
    let (mut shape, mut tolerance) = (None, TOLERANCE);
    if model.quadrature.is_some() {
        let (centre, squares) = scatter(&draws);
        shape = Normal::from_covariance(centre.as_slice().to_vec(), squares / draws.len() as f64);
        draws = draws.iter().step_by(draws.len().div_ceil(COSTLY_DRAWS)).copied().collect();
        tolerance = COSTLY_TOLERANCE;
    }
    model.layout.priors.clear();
    let mut evaluator = Evaluator::new(&model, monitor, 1);
    let mut draws: Vec<_> =
        draws.into_iter().map(|free| (evaluator.log_likelihood(free), free)).collect();
    draws.sort_by(|a, b| b.0.total_cmp(&a.0));
    draws.truncate(if model.k() == 1 || model.cost() > AMPLE_NANOSECONDS { 1 } else { STARTS });
    monitor.plan(draws.len());
    let height = |(_, start): &(f64, &[f64])| {
        let target = &mut Likelihood { evaluator: Evaluator::new(&model, monitor, draws.len()) };
        let peak = climb(target, start.to_vec(), shape.as_ref(), tolerance);
        monitor.advance(1)?;
        Ok(if has_collapsed(&model, &peak.position) { f64::NAN } else { peak.log_density })
    };
    let heights: Vec<f64> = draws.par_iter().map(height).collect::<Result<_>>()?;
    Ok(heights.into_iter().fold(f64::NAN, f64::max))
}
