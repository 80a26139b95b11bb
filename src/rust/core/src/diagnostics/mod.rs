//! Summaries and convergence diagnostics, as the posterior package defines them.

mod ess;
pub mod psis;

pub use ess::effective_size;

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

/// The effective size of chains that are split in halves, without the middle draw of an odd one.
fn split_effective_size(draws: impl Iterator<Item = f64>, iterations: usize) -> f64 {
    let (mut draws, half): (Vec<f64>, _) = (draws.collect(), iterations / 2);
    if iterations % 2 == 1 {
        let mut places = (0..iterations).cycle();
        draws.retain(|_| places.next() != Some(half));
    }
    effective_size(&draws, half)
}

pub fn mean(values: &[f64]) -> f64 {
    crate::vector::sum(values) / values.len() as f64
}

pub fn variance(values: &[f64]) -> f64 {
    let centre = mean(values);
    let squares = values.chunks(8).map(|run| run.iter().map(|x| (x - centre).powi(2)).sum::<f64>());
    squares.sum::<f64>() / (values.len() as f64 - 1.0)
}

fn interpolate(count: usize, probability: f64, mut at: impl FnMut(usize) -> f64) -> f64 {
    let place = (count - 1) as f64 * probability;
    let (below, fraction) = (at(place as usize), place.fract());
    let above = if fraction > 0.0 { at(place as usize + 1) } else { below };
    if above == below { below } else { (1.0 - fraction) * below + fraction * above }
}

/// R's default quantile. Reorders `values`.
pub fn quantile(values: &mut [f64], probability: f64) -> f64 {
    let mut settled = 0;
    interpolate(values.len(), probability, |rank| {
        let value = *values[settled..].select_nth_unstable_by(rank - settled, f64::total_cmp).1;
        settled = rank + 1;
        value
    })
}

/// An integer that sorts as `x` does.
fn sort_key(x: f64) -> i64 {
    let bits = (x + 0.0).to_bits() as i64;
    bits ^ (((bits >> 63) as u64) >> 1) as i64
}

/// Rank normalisation for chains that are split in halves.
struct Ranks {
    iterations: usize,
    half: usize,
    /// Each draw's place among the split chains. The middle draw of an odd chain has none.
    places: Vec<Option<u32>>,
    /// The normal score of every whole and half rank.
    scores: Vec<f64>,
}

impl Ranks {
    fn new(iterations: usize, chains: usize) -> Self {
        let half = iterations / 2;
        let place = |draw: usize| {
            let (chain, i) = (draw / iterations, draw % iterations);
            let within = if i < half { i } else { i.checked_sub(iterations - half)? + half };
            Some((chain * 2 * half + within) as u32)
        };
        let count = 2 * half * chains;
        let score = |twice_rank: usize| {
            let p = (twice_rank as f64 / 2.0 + 0.625) / (count as f64 + 0.25);
            -std::f64::consts::SQRT_2 * erfc_inv(2.0 * p)
        };
        Self {
            iterations,
            half,
            places: (0..iterations * chains).map(place).collect(),
            scores: (0..(2 * count).saturating_sub(1)).map(score).collect(),
        }
    }

    /// The split chains' normal scores, from `(value, draw)` in ascending order.
    fn normalised(&self, sorted: &[(f64, u32)]) -> Vec<f64> {
        let mut scores = vec![0.0; self.scores.len().div_ceil(2)];
        let mut rank = 0;
        for ties in sorted.chunk_by(|a, b| a.0 == b.0) {
            let places = ties.iter().filter_map(|&(_, draw)| self.places[draw as usize]);
            let count = places.clone().count();
            places.for_each(|place| scores[place as usize] = self.scores[2 * rank + count - 1]);
            rank += count;
        }
        scores
    }

    fn summary(&self, draws: &[f64]) -> Summary {
        let mut keys: Vec<(i64, u32)> = draws.iter().map(|&x| sort_key(x)).zip(0..).collect();
        keys.sort_unstable_by_key(|key| key.0);
        let sorted: Vec<(f64, u32)> = keys.iter().map(|&(_, i)| (draws[i as usize], i)).collect();
        let quantile =
            |sorted: &[(f64, u32)], p| interpolate(draws.len(), p, |rank| sorted[rank].0);
        let (q5, median, q95) = [0.05, 0.5, 0.95].map(|p| quantile(&sorted, p)).into();
        // Two sorted runs, which the stable sort merges in one pass.
        let mut folded: Vec<_> = sorted.iter().map(|&(x, i)| ((x - median).abs(), i)).collect();
        folded[..sorted.partition_point(|&(x, _)| x < median)].reverse();
        folded.sort_by(|a, b| a.0.total_cmp(&b.0));

        let bulk = self.normalised(&sorted);
        let tail = |limit: f64| {
            split_effective_size(draws.iter().map(|&x| f64::from(x <= limit)), self.iterations)
        };
        let both = |a: f64, b: f64, pick: fn(f64, f64) -> f64| {
            if a.is_nan() || b.is_nan() { f64::NAN } else { pick(a, b) }
        };
        Summary {
            mean: mean(draws),
            median,
            sd: variance(draws).sqrt(),
            mad: 1.4826 * quantile(&folded, 0.5),
            q5,
            q95,
            rhat: both(self.rhat(&bulk), self.rhat(&self.normalised(&folded)), f64::max),
            ess_bulk: effective_size(&bulk, self.half),
            ess_tail: both(tail(q5), tail(q95), f64::min),
        }
    }

    fn rhat(&self, chains: &[f64]) -> f64 {
        if self.half < 2 {
            return f64::NAN;
        }
        let means: Vec<f64> = chains.chunks(self.half).map(mean).collect();
        let within = mean(&chains.chunks(self.half).map(variance).collect::<Vec<_>>());
        (variance(&means) / within + 1.0 - 1.0 / self.half as f64).sqrt()
    }
}
