//! Reduces the draws of each row to a few numbers, without holding those of all rows.

use super::predict::Prediction;
use crate::diagnostics::{Keys, mean, psis, quantile};
use crate::{Monitor, Result};
use rayon::prelude::*;

#[derive(Clone, Copy)]
pub enum Reduction {
    Mean,
    Median,
    /// The median, and a central interval with this probability.
    Interval(f64),
    /// The fields of `psis::LeftOut`, for chains of this length.
    Loo(usize),
    Waic,
}

impl Reduction {
    pub fn width(self) -> usize {
        match self {
            Self::Mean | Self::Median => 1,
            Self::Interval(_) => 3,
            Self::Loo(_) => 6,
            Self::Waic => 2,
        }
    }

    /// Writes `width` numbers.
    pub fn of(self, draws: &[f64], out: &mut [f64]) {
        match self {
            Self::Mean => out[0] = mean(draws),
            Self::Median => out[0] = quantile(draws, 0.5),
            Self::Interval(p) => {
                let (lower, upper) = (0.5 - 0.5 * p, 0.5 + 0.5 * p);
                out.copy_from_slice(&Keys::new(draws).median_and_ends(lower, upper));
            }
            Self::Loo(iterations) => {
                let x = psis::leave_out(draws, iterations);
                out.copy_from_slice(&[
                    x.elpd,
                    x.mcse,
                    x.lpd,
                    x.pareto_k,
                    x.effective_size,
                    x.relative_efficiency,
                ]);
            }
            Self::Waic => out.copy_from_slice(&psis::waic(draws)),
        }
    }

    /// The reduction of each column of a matrix with `count` rows.
    pub fn of_columns(self, draws: &[f64], count: usize, monitor: &Monitor) -> Result<Vec<f64>> {
        let mut values = vec![0.0; draws.len() / count * self.width()];
        let columns = draws.par_chunks(count).zip(values.par_chunks_mut(self.width()));
        columns.try_for_each(|(draws, out)| monitor.check().map(|()| self.of(draws, out)))?;
        Ok(values)
    }

    /// Row after row: the reduction of each of its columns.
    pub fn apply(self, prediction: &Prediction) -> Result<Vec<f64>> {
        if let Self::Mean = self {
            return prediction.means();
        }
        let width = self.width() * prediction.quantity.columns(prediction.model.spec);
        let mut values = vec![0.0; prediction.count() * width];
        prediction.with_draws(
            &mut values.chunks_mut(width).collect::<Vec<_>>(),
            |table, out| {
                let columns =
                    table.chunks_mut(prediction.draws.len()).zip(out.chunks_mut(self.width()));
                columns.for_each(|(draws, out)| self.of(draws, out));
            },
        )?;
        Ok(values)
    }
}
