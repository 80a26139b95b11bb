//! Summaries and convergence diagnostics, as the posterior package defines them.

mod ess;
mod order;
pub mod psis;
mod ranks;

pub use ess::effective_size;
pub use order::{Keys, quantile};
pub use ranks::Ranks;

use crate::vector::{LANES, sum, total};
use crate::{Monitor, Result};
use rayon::prelude::*;
use statrs::function::erf::erfc_inv;

#[derive(Clone, Copy, Debug)]
pub struct Summary {
    pub mean: f64,
    pub median: f64,
    pub sd: f64,
    pub mad: f64,
    pub q5: f64,
    pub q95: f64,
    /// Diagnostics are NaN for a constant variable, or too few draws.
    pub rhat: f64,
    pub ess_bulk: f64,
    pub ess_tail: f64,
}

/// Summarises each variable of an iterations by chains by variables array.
pub fn summarise(
    draws: &[f64],
    iterations: usize,
    chains: usize,
    monitor: &Monitor,
) -> Result<Vec<Summary>> {
    let ranks = Ranks::new(iterations, chains);
    let summary = |variable| monitor.check().map(|()| ranks.summary(variable));
    draws.par_chunks(iterations * chains).map(summary).collect()
}

pub fn mean(values: &[f64]) -> f64 {
    sum(values) / values.len() as f64
}

pub fn variance(values: &[f64]) -> f64 {
    let centre = mean(values);
    let runs = values.chunks_exact(LANES);
    let mut squares = [0.0; LANES];
    squares[0] = runs.remainder().iter().map(|x| (x - centre).powi(2)).sum();
    for run in runs {
        squares.iter_mut().zip(run).for_each(|(square, x)| *square += (x - centre).powi(2));
    }
    total(squares) / (values.len() as f64 - 1.0)
}

/// The normal quantile of each value's rank.
pub fn normal_scores(values: &[f64]) -> Vec<f64> {
    let ranks = crate::assignment::inverse(&crate::assignment::ascending(values));
    let score = |rank: usize| erfc_inv((2 * rank + 1) as f64 / values.len() as f64);
    ranks.into_iter().map(|rank| -std::f64::consts::SQRT_2 * score(rank)).collect()
}

fn interpolate(count: usize, probability: f64, mut at: impl FnMut(usize) -> f64) -> f64 {
    let place = (count - 1) as f64 * probability;
    let (below, fraction) = (at(place as usize), place.fract());
    let above = if fraction > 0.0 { at(place as usize + 1) } else { below };
    if above == below { below } else { (1.0 - fraction) * below + fraction * above }
}
