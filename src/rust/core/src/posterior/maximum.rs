//! The highest likelihood near the draws, as the maximum-likelihood packages report it.

use super::Stored;
use crate::mcmc::{Target, climb};
use crate::model::prior::{Slopes, State};
use crate::model::{Evaluator, Model};
use crate::{Monitor, Result};
use rayon::prelude::*;

/// The best draws of a mixture can lie on several peaks, unless the data are ample.
const STARTS: usize = 8;
const AMPLE_NANOSECONDS: f64 = 1e6;
const TOLERANCE: f64 = 1e-8;

/// The log density of a model without priors, less the Jacobian of its coordinates.
struct Likelihood<'a> {
    evaluator: Evaluator<'a>,
}

impl Target for Likelihood<'_> {
    fn log_density(&mut self, free: &[f64], mut gradient: Option<&mut [f64]>) -> f64 {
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
    model.claimed(&model.layout.decoded(free)).iter().any(|rows| (0.5..needed).contains(rows))
}

/// NaN if every climb ends in a collapse.
pub fn highest_likelihood(model: &Model, draws: Stored, monitor: &Monitor) -> Result<f64> {
    let mut model = model.clone();
    model.layout.priors.clear();
    let mut evaluator = Evaluator::new(&model, monitor, 1);
    let draws = draws.free(&model.layout)?.into_iter();
    let mut draws: Vec<_> = draws.map(|free| (evaluator.log_likelihood(free), free)).collect();
    draws.sort_by(|a, b| b.0.total_cmp(&a.0));
    draws.truncate(if model.k() == 1 || model.cost() > AMPLE_NANOSECONDS { 1 } else { STARTS });
    monitor.plan(draws.len());
    let height = |(_, start): &(f64, &[f64])| {
        let target = &mut Likelihood { evaluator: Evaluator::new(&model, monitor, draws.len()) };
        let peak = climb(target, start.to_vec(), None, TOLERANCE);
        monitor.advance(1)?;
        Ok(if has_collapsed(&model, &peak.position) { f64::NAN } else { peak.log_density })
    };
    let heights: Vec<f64> = draws.par_iter().map(height).collect::<Result<_>>()?;
    Ok(heights.into_iter().fold(f64::NAN, f64::max))
}
