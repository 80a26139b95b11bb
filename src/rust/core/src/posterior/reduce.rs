//! Reduces the draws of each row to a few numbers, without holding those of all rows.

use super::predict::Prediction;
use crate::Result;
use crate::diagnostics::{mean, psis, quantile};

#[derive(Clone, Copy)]
pub enum Reduction {
    Mean,
    /// The mean, and a central interval with this probability.
    Interval(f64),
    /// The fields of `psis::LeftOut`, for chains of this length.
    Loo(usize),
    Waic,
}

impl Reduction {
    /// Row after row: the reduction of each of its columns.
    pub fn apply(self, prediction: &Prediction) -> Result<Vec<f64>> {
        match self {
            Self::Mean => prediction.means(),
            Self::Interval(p) => each(prediction, |draws| {
                [mean(draws), quantile(draws, 0.5 - 0.5 * p), quantile(draws, 0.5 + 0.5 * p)]
            }),
            Self::Loo(iterations) => each(prediction, |draws| {
                let x = psis::leave_out(draws, iterations);
                [x.elpd, x.mcse, x.lpd, x.pareto_k, x.effective_size, x.relative_efficiency]
            }),
            Self::Waic => each(prediction, |draws| psis::waic(draws)),
        }
    }
}

fn each<const N: usize>(
    prediction: &Prediction,
    reduce: impl Fn(&mut [f64]) -> [f64; N] + Sync,
) -> Result<Vec<f64>> {
    let columns = prediction.quantity.columns(prediction.model);
    let mut values = vec![[0.0; N]; prediction.count() * columns];
    prediction.with_draws(&mut values.chunks_mut(columns).collect::<Vec<_>>(), |table, out| {
        let columns = table.chunks_mut(prediction.draws.len());
        out.iter_mut().zip(columns).for_each(|(out, draws)| *out = reduce(draws));
    })?;
    Ok(values.into_flattened())
}
