//! Random streams, and the draws that several modules need.

use rand::{Rng as _, SeedableRng};
use rand_distr::{Distribution, Gamma, StandardNormal};

pub type Rng = rand_xoshiro::Xoshiro256PlusPlus;

/// The stream of one task. Tasks own their streams, so results never depend on the threads.
pub fn stream(seed: u64, task: u64) -> Rng {
    Rng::seed_from_u64(Rng::seed_from_u64(seed).random::<u64>() ^ task)
}

/// A new stream, seeded from `rng`.
pub fn fork(rng: &mut Rng) -> Rng {
    Rng::seed_from_u64(rng.random())
}

pub fn normal(rng: &mut Rng) -> f64 {
    rng.sample(StandardNormal)
}

/// A gamma draw with scale 1; NaN if `shape` is not positive.
pub fn gamma(shape: f64, rng: &mut Rng) -> f64 {
    Gamma::new(shape, 1.0).map_or(f64::NAN, |gamma| gamma.sample(rng))
}

/// The log of a gamma draw, which stays finite at shapes where the draw itself underflows.
pub fn log_gamma(shape: f64, rng: &mut Rng) -> f64 {
    gamma(shape + 1.0, rng).ln() + (1.0 - rng.random::<f64>()).ln() / shape
}

/// An index drawn in proportion to `weights`.
pub fn categorical(weights: &[f64], rng: &mut Rng) -> usize {
    let mut remaining = rng.random::<f64>() * weights.iter().sum::<f64>();
    for (index, weight) in weights.iter().enumerate() {
        remaining -= weight;
        if remaining < 0.0 {
            return index;
        }
    }
    weights.iter().rposition(|&weight| weight > 0.0).unwrap_or(0)
}

/// A Metropolis decision. NaN rejects.
pub fn accepts(log_ratio: f64, rng: &mut Rng) -> bool {
    log_ratio >= 0.0 || rng.random::<f64>() < log_ratio.exp()
}
