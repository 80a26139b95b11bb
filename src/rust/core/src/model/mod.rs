//! Every model but LDA: components, shares and a zero part, combined over a table of rows.

mod assembly;
mod batch;
pub mod data;
pub mod emission;
mod evaluator;
mod exchange;
mod gradient;
pub mod layout;
mod likelihood;
mod predictor;
pub mod prior;
pub mod spec;
mod term;
#[cfg(test)]
mod tests;
pub mod transform;
mod weights;
mod whitening;
pub mod zeros;

pub use batch::{Batch, Evaluation};
pub use evaluator::Evaluator;
pub use predictor::Class;
pub use prior::Law;
pub use whitening::Whitening;

use crate::error::Result;
use data::{Data, Units};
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
    /// If set, evaluators take points in these coordinates, and not the free parameters.
    pub whitening: Option<Whitening>,
}

impl<'a> Model<'a> {
    pub fn new(spec: &'a Spec, data: &'a Data<'a>) -> Result<Self> {
        data.check(spec.components.responses(), spec.zeros.gates().len())?;
        Self::over(spec, data, &data.all_units())
    }

    /// The model of chosen units only, from data that have passed their check.
    pub fn over(spec: &'a Spec, data: &'a Data<'a>, units: &Units) -> Result<Self> {
        let layout = Layout::new(spec)?;
        let batches =
            units.blocks(data).into_par_iter().map(|block| Batch::new(spec, &layout, data, block));
        let batches = batches.collect::<Result<Vec<_>>>()?.into();
        Ok(Self { spec, data, layout, batches, whitening: None })
    }

    pub fn k(&self) -> usize {
        self.spec.k
    }

    /// The number of rows or, where they share a class, of groups.
    pub fn units(&self) -> f64 {
        self.batches.iter().map(|batch| crate::vector::sum(&batch.block.units().frequency)).sum()
    }

    /// For each component, the sum over units of their membership to some `power`.
    pub fn claimed(&self, working: &[f64], power: i32) -> Vec<f64> {
        let (mut at, mut totals) = (Evaluation::new(&self.batches, self.k()), vec![0.0; self.k()]);
        for batch in self.batches.iter() {
            batch.evaluate(&self.layout, working, &mut at);
            let frequency = &batch.block.units().frequency;
            for (total, claims) in totals.iter_mut().zip(at.membership.chunks(frequency.len())) {
                *total += claims
                    .iter()
                    .zip(frequency.iter())
                    .map(|(p, f)| f * p.powi(power))
                    .sum::<f64>();
            }
        }
        totals
    }

    /// Turns a point in this model's coordinates into free parameters, and returns the log Jacobian.
    pub fn unwhiten(&self, point: &mut [f64]) -> f64 {
        self.whitening.map_or(0.0, |whitening| whitening.undo(point))
    }

    /// Whether evaluations outweigh everything else that a sampler does.
    pub fn is_costly(&self) -> bool {
        self.cost() > 3000.0
    }

    /// Whether evaluations are so slow that none should be spent that can be done without.
    pub fn is_slow(&self) -> bool {
        self.cost() > 30_000.0
    }

    /// Rough nanoseconds per gradient. The sampler budgets with this and not with a clock, so that
    /// a seed always gives the same draws.
    pub fn cost(&self) -> f64 {
        let k = self.k() as f64;
        let batch_cost = |batch: &Batch| {
            let gates =
                batch.gates.iter().map(|gate| 1.5 + 0.2 * gate.predictor.varying_columns() as f64);
            let per_row = k * (batch.rows.cost() + 0.6) + gates.sum::<f64>();
            60.0 * k + per_row * batch.block.rows.padded() as f64
        };
        let dimension = self.layout.dimension() as f64;
        let likelihood: f64 = self.batches.iter().map(batch_cost).sum();
        100.0 + dimension * (20.0 + 0.1 * dimension) + f64::from(!self.spec.prior_only) * likelihood
    }
}
