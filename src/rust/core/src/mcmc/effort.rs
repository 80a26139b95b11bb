//! The one rule that shares effort among moves: by the squared jump distance per unit of cost that
//! a pilot run measured, in the directions in which it mixed slowest.
//!
//! A jump counts only as far as it lasts. Otherwise a move that merely jiggles within a mode would
//! seem better than the one that now and then leaves it.

use super::Tally;
use crate::diagnostics::{effective_size, variance};
use crate::vector::{dot, sum};

/// Up to this many draws per effective draw, there is no slow direction, and every jump counts
/// whole.
const QUICK: f64 = 3.0;

/// For each draw of a chain: the mean over the next few, less that over the few before. The nearest
/// are left out, since they share the noise of the draw's own moves.
fn lasting_changes(chain: &[f64], window: usize) -> impl Iterator<Item = f64> {
    (0..chain.len()).map(move |t| {
        let before = &chain[t.saturating_sub(1 + window)..t.saturating_sub(1)];
        let after = &chain[t + 1..chain.len().min(t + 1 + window)];
        let change = sum(after) / after.len() as f64 - sum(before) / before.len() as f64;
        if change.is_finite() { change } else { 0.0 }
    })
}

/// Each move's squared jump per nanosecond, in units of the probes' variances. Lasting jumps are
/// noisy, and get the benefit of one standard error, so that a move with few turns gets more.
/// `probes` holds `chains` chains of `length` draws, end to end, with a row of probes for each
/// draw.
pub fn efficiencies(
    tallies: &[Tally],
    probes: &[f64],
    (chains, length): (usize, usize),
) -> Vec<f64> {
    let (draws, count) = (chains * length, probes.len() / (chains * length));
    let column =
        |table: &[f64], probe: usize| table[probe..].iter().step_by(count).copied().collect();
    let (mut gains, mut total) = (vec![vec![0.0; draws]; tallies.len()], f64::MIN_POSITIVE);
    let mut slow_weight = 0.0;
    for probe in 0..count {
        let values: Vec<f64> = column(probes, probe);
        let (slowness, spread) =
            (draws as f64 / effective_size(&values, length), variance(&values));
        if !(slowness.is_finite() && spread > 0.0) {
            continue;
        }
        let window = (0.25 * slowness.min(length as f64)).ceil() as usize;
        let lasting: Vec<f64> =
            values.chunks(length).flat_map(|x| lasting_changes(x, window)).collect();
        let weight = slowness.powi(2);
        total += weight;
        slow_weight += weight * f64::from(slowness > QUICK);
        for (gains, tally) in gains.iter_mut().zip(tallies) {
            let jumps: Vec<f64> = column(&tally.jumps, probe);
            let counted = if slowness > QUICK { &lasting } else { &jumps };
            for ((gain, jump), counted) in gains.iter_mut().zip(&jumps).zip(counted) {
                *gain += weight * jump * counted / spread;
            }
        }
    }
    let efficiency = |(gains, tally): (&Vec<f64>, &Tally)| {
        (sum(gains).max(0.0) + slow_weight / total * dot(gains, gains).sqrt())
            / total
            / tally.cost.max(1.0)
    };
    gains.iter().zip(tallies).map(efficiency).collect()
}

/// Shares of the effort, which sum to 1. Each is at least its `floor` times the largest, and
/// squaring leaves no more than that to a move that is clearly worse.
pub fn shares(efficiencies: &[f64], floors: impl Iterator<Item = f64>) -> Vec<f64> {
    let best = efficiencies.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    let weights = efficiencies.iter().zip(floors).map(|(x, floor)| (x / best).powi(2).max(floor));
    let weights: Vec<f64> = weights.collect();
    let total: f64 = weights.iter().sum();
    weights.iter().map(|weight| weight / total).collect()
}
