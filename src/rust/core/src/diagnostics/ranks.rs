//! One variable's summary, with the rank-normalised R-hat and effective sizes.

use super::ess::split_effective_size;
use super::{Summary, effective_size, interpolate, mean, variance};
use statrs::function::erf::erfc_inv;

/// The draws in ascending order, each with its place. They are dealt into narrow buckets first,
/// which leaves the sort almost nothing to do.
fn sorted_with_places(draws: &[f64], mean: f64, sd: f64) -> Vec<(f64, u32)> {
    const FEW: usize = 16;
    let buckets = 2 * draws.len();
    let (lowest, scale) = (mean - 3.0 * sd, buckets as f64 / (6.0 * sd));
    let bucket = |x: f64| (((x - lowest) * scale) as u32 as usize).min(buckets - 1);
    let mut starts = vec![0u32; buckets + 1];
    draws.iter().for_each(|&x| starts[bucket(x)] += 1);
    let (mut total, mut fullest) = (0, 0);
    for start in &mut starts {
        fullest = fullest.max(*start as usize);
        total += *start;
        *start = total;
    }
    let mut sorted = vec![(0.0, 0); draws.len()];
    for (place, &x) in draws.iter().enumerate() {
        let start = &mut starts[bucket(x)];
        *start -= 1;
        sorted[*start as usize] = (x, place as u32);
    }
    for ends in starts.windows(2).take_while(|_| fullest > FEW) {
        if (ends[1] - ends[0]) as usize > FEW {
            sorted[ends[0] as usize..ends[1] as usize].sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        }
    }
    for next in 1..sorted.len() {
        let (entry, mut at) = (sorted[next], next);
        while at > 0 && sorted[at - 1].0 > entry.0 {
            sorted[at] = sorted[at - 1];
            at -= 1;
        }
        sorted[at] = entry;
    }
    sorted
}

/// Rank normalisation for chains that are split in halves.
pub struct Ranks {
    iterations: usize,
    half: usize,
    /// Each draw's place among the split chains. The middle draw of an odd chain has none.
    /// Empty for even chains, where nothing moves.
    places: Vec<Option<u32>>,
    /// The normal score of every whole and half rank.
    scores: Vec<f64>,
}

impl Ranks {
    pub fn new(iterations: usize, chains: usize) -> Self {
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
            places: (0..iterations % 2 * iterations * chains).map(place).collect(),
            scores: (0..(2 * count).saturating_sub(1)).map(score).collect(),
        }
    }

    /// The split chains' normal scores, from `(value, draw)` in ascending order.
    fn normalised(&self, sorted: &[(f64, u32)]) -> Vec<f64> {
        let kept: Vec<(f64, u32)>;
        let sorted = if self.places.is_empty() {
            sorted
        } else {
            let place = |&(x, draw): &(f64, u32)| Some((x, self.places[draw as usize]?));
            kept = sorted.iter().filter_map(place).collect();
            &kept
        };
        // Rejected jumps leave many ties, so their ends are found without branches.
        let (mut firsts, mut first) = (vec![0u32; sorted.len()], 0);
        for (rank, pair) in (1..).zip(sorted.windows(2)) {
            first = first.max(rank * u32::from(pair[0].0 != pair[1].0));
            firsts[rank as usize] = first;
        }
        let (mut scores, mut last, mut later) = (vec![0.0; sorted.len()], 0, u32::MAX);
        for (rank, (&first, &(_, place))) in firsts.iter().zip(sorted).enumerate().rev() {
            last = if first == later { last } else { rank };
            scores[place as usize] = self.scores[first as usize + last];
            later = first;
        }
        scores
    }

    pub fn summary(&self, draws: &[f64]) -> Summary {
        let (mean, sd) = (mean(draws), variance(draws).sqrt());
        let sorted = sorted_with_places(draws, mean, sd);
        let quantile =
            |sorted: &[(f64, u32)], p| interpolate(draws.len(), p, |rank| sorted[rank].0);
        let (q5, median, q95) = [0.05, 0.5, 0.95].map(|p| quantile(&sorted, p)).into();
        // Two sorted runs, which the stable sort merges in one pass. Bits order as distances do.
        let mut folded: Vec<_> = sorted.iter().map(|&(x, i)| ((x - median).abs(), i)).collect();
        folded[..sorted.partition_point(|&(x, _)| x < median)].reverse();
        folded.sort_by_key(|entry| entry.0.to_bits());
        let bulk = self.normalised(&sorted);
        let tail = |limit: f64| {
            split_effective_size(draws.iter().map(|&x| f64::from(x <= limit)), self.iterations)
        };
        let both = |a: f64, b: f64, pick: fn(f64, f64) -> f64| {
            if a.is_nan() || b.is_nan() { f64::NAN } else { pick(a, b) }
        };
        Summary {
            mean,
            median,
            sd,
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
