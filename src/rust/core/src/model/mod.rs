//! Every model but LDA: components, shares and a zero part, combined over a table of rows.

mod assembly;
mod batch;
pub mod conjugate;
pub mod data;
pub mod effects;
pub mod emission;
mod evaluator;
mod exchange;
mod gradient;
mod grouped_term;
pub mod layout;
mod likelihood;
mod predictor;
pub mod prior;
#[cfg(test)]
mod random_models;
pub mod spec;
mod surrogate;
mod term;
#[cfg(test)]
mod tests;
pub mod transform;
mod weights;
pub mod zeros;

pub use batch::{Batch, Evaluation};
pub use evaluator::Evaluator;
pub use predictor::Class;
pub use prior::Law;

use crate::error::Result;
use data::{Data, Units};
use effects::{Effects, Latent, Quadrature};
use layout::Layout;
use rayon::prelude::*;
use spec::Spec;
use std::sync::Arc;

#[derive(Clone)]
pub struct Model<'a> {
    pub spec: &'a Spec,
    pub data: &'a Data<'a>,
    pub layout: Layout,
    pub batches: Arc<[Batch]>,
    /// If set, evaluators give its density wherever it serves, and not the exact one.
    surrogate: Option<Arc<surrogate::Surrogate>>,
    /// How any effects follow from the other parameters, and the innovations that evaluators start
    /// with. Without it the effects are 0, or come with the draws.
    pub effects: Option<Arc<Effects>>,
    pub innovations: Arc<[f64]>,
    /// If set, densities without a gradient have the effects integrated out.
    pub quadrature: Option<Arc<Quadrature>>,
}

impl<'a> Model<'a> {
    pub fn new(spec: &'a Spec, data: &'a Data<'a>) -> Result<Self> {
        data.check(spec)?;
        Self::over(spec, data, &data.all_units())
    }

    /// The model of chosen units only, from data that have passed their check.
    pub fn over(spec: &'a Spec, data: &'a Data<'a>, units: &Units) -> Result<Self> {
        Self::laid_out(spec, data, Layout::for_data(spec, data)?, units)
    }

    fn laid_out(spec: &'a Spec, data: &'a Data<'a>, layout: Layout, units: &Units) -> Result<Self> {
        let batches =
            units.blocks(data).into_par_iter().map(|block| Batch::new(spec, &layout, data, block));
        let batches = batches.collect::<Result<Vec<_>>>()?.into();
        let (effects, innovations, quadrature) = Default::default();
        Ok(Self { spec, data, layout, batches, surrogate: None, effects, innovations, quadrature })
    }

    /// The working parameters, with the effects that the model's own innovations give.
    pub fn decoded(&self, free: &[f64]) -> Vec<f64> {
        let mut working = self.layout.decoded(free);
        if let Some(effects) = &self.effects {
            effects.decode(&self.layout, &mut working, &mut Latent::new(self.innovations.to_vec()));
        }
        working
    }

    pub fn k(&self) -> usize {
        self.spec.k
    }

    /// The number of rows or, where they share a class, of groups.
    pub fn units(&self) -> f64 {
        self.batches.iter().map(|batch| crate::vector::sum(&batch.block.units().frequency)).sum()
    }

    /// How often each distinct unit occurs, in the order of the batches.
    pub fn frequencies(&self) -> Vec<f64> {
        let units = self.batches.iter().map(|batch| batch.block.units());
        units.flat_map(|units| &units.frequency[..units.sources.len()]).copied().collect()
    }

    /// For each distinct unit: its likeliest class, and the probability of that.
    pub fn classify(&self, working: &[f64]) -> Vec<(u8, f64)> {
        let (mut at, mut classes) = (Evaluation::new(&self.batches, self.k()), Vec::new());
        for batch in self.batches.iter() {
            batch.evaluate(&self.layout, working, &mut at);
            let (units, first) = (batch.block.units(), classes.len());
            classes.resize(first + units.sources.len(), (0, 0.0));
            for (c, shares) in (0..self.k() as u8).zip(at.membership.chunks(units.padded())) {
                for (best, &share) in classes[first..].iter_mut().zip(shares) {
                    *best = if share > best.1 { (c, share) } else { *best };
                }
            }
        }
        classes
    }

    /// For each component, the sum of the units' responsibilities.
    pub fn claimed(&self, working: &[f64]) -> Vec<f64> {
        let (mut at, mut totals) = (Evaluation::new(&self.batches, self.k()), vec![0.0; self.k()]);
        for batch in self.batches.iter() {
            batch.evaluate(&self.layout, working, &mut at);
            let frequency = &batch.block.units().frequency;
            for (total, claims) in totals.iter_mut().zip(at.membership.chunks(frequency.len())) {
                *total += crate::vector::dot(claims, frequency);
            }
        }
        totals
    }

    /// Rough nanoseconds per gradient. The sampler budgets with this and not with a clock, so that
    /// a seed always gives the same draws.
    pub fn cost(&self) -> f64 {
        // About so many of a surrogate's evaluations are left to the rows themselves.
        const EXACT_SHARE: f64 = 0.02;
        let exact = self.exact_cost();
        self.surrogate
            .as_ref()
            .map_or(exact, |small| self.cost_of(&small.batches) + EXACT_SHARE * exact)
    }

    pub fn exact_cost(&self) -> f64 {
        self.cost_of(&self.batches)
            + self.effects.as_ref().map_or(0.0, |own| own.cost(&self.layout))
    }

    fn cost_of(&self, batches: &[Batch]) -> f64 {
        let k = self.k() as f64;
        let batch_cost = |batch: &Batch| {
            let gates =
                batch.gates.iter().map(|gate| 1.5 + 0.2 * gate.predictor.varying_columns() as f64);
            let per_row = k * (batch.rows.cost() + 0.6) + gates.sum::<f64>();
            60.0 * k + per_row * batch.block.rows.padded() as f64
        };
        let dimension = self.layout.dimension() as f64;
        let likelihood: f64 = batches.iter().map(batch_cost).sum();
        100.0 + 25.0 * dimension + f64::from(!self.spec.prior_only) * likelihood
    }
}
