//! Leave-one-out cross-validation of one unit by Pareto smoothed importance sampling, and WAIC,
//! as the loo package defines them.

use super::ess::split_effective_size;
use super::variance;
use crate::vector::math::{exp, ln_1p};
use crate::vector::{dot, sum};

#[derive(Clone, Copy, Default)]
pub struct LeftOut {
    pub elpd: f64,
    pub mcse: f64,
    /// The log predictive density with the unit left in.
    pub lpd: f64,
    pub pareto_k: f64,
    pub effective_size: f64,
    pub relative_efficiency: f64,
}

/// The log predictive density of a unit, and WAIC's penalty.
pub fn waic(log_lik: &[f64]) -> [f64; 2] {
    let (likelihood, scale) = exponentiated(log_lik, 1.0);
    [scale + super::mean(&likelihood).ln(), variance(log_lik)]
}

pub fn leave_out(log_lik: &[f64], iterations: usize) -> LeftOut {
    let draws = log_lik.len() as f64;
    let (likelihood, scale) = exponentiated(log_lik, 1.0);
    let efficiency = split_effective_size(likelihood.iter().copied(), iterations) / draws;
    let efficiency = if efficiency.is_nan() { 1.0 } else { efficiency };
    let (mut weights, weight_scale) = exponentiated(log_lik, -1.0);
    let tail = (0.2 * draws).min(3.0 * (draws / efficiency).sqrt()).ceil() as usize;
    let (pareto_k, smoothed) = smooth_tail(&mut weights, tail);
    // A raw weight times its likelihood is the same for all draws; smoothing changes only a few.
    let ln_gains = smoothed.iter().map(|&i| weights[i].ln() + log_lik[i] + weight_scale);
    let ln_gains: Vec<f64> = ln_gains.collect();
    let gain_scale = ln_gains.iter().copied().fold(0.0, f64::max);
    let mut products = vec![exp(-gain_scale); log_lik.len()];
    smoothed.iter().zip(ln_gains).for_each(|(&i, ln_gain)| products[i] = exp(ln_gain - gain_scale));

    let total = sum(&weights);
    let expected = sum(&products) / total;
    let errors: Vec<f64> = products.iter().zip(&weights).map(|(p, w)| p - w * expected).collect();
    let relative_variance = dot(&errors, &errors) / (total * expected).powi(2) / efficiency;
    LeftOut {
        elpd: expected.ln() + gain_scale - weight_scale,
        mcse: relative_variance.ln_1p().sqrt(),
        lpd: scale + super::mean(&likelihood).ln(),
        pareto_k,
        effective_size: efficiency * total * total / dot(&weights, &weights),
        relative_efficiency: efficiency,
    }
}

/// Replaces the largest weights by the quantiles of a fitted Pareto tail. Returns its shape, and
/// which weights changed.
fn smooth_tail(weights: &mut [f64], tail: usize) -> (f64, Vec<usize>) {
    if tail < 5 || !sum(weights).is_finite() {
        return (f64::INFINITY, Vec::new());
    }
    let mut keys: Vec<u64> = weights.iter().map(|weight| weight.to_bits()).collect();
    let cutoff = f64::from_bits(*keys.select_nth_unstable(weights.len() - tail - 1).1);
    let mut largest: Vec<usize> = (0..weights.len()).filter(|&i| weights[i] >= cutoff).collect();
    largest.sort_unstable_by_key(|&i| weights[i].to_bits());
    let largest = &largest[largest.len() - tail..];
    let excess: Vec<f64> = largest.iter().map(|&i| weights[i] - cutoff).collect();
    // Equal weights need no smoothing, and are as reliable as weights can be.
    if excess[tail - 1] < 1e-12 {
        return (0.0, Vec::new());
    }
    let (k, sigma) = fit_pareto(&excess);
    if !(k.is_finite() && sigma.is_finite()) {
        return (f64::INFINITY, Vec::new());
    }
    for (rank, &i) in largest.iter().enumerate() {
        let p = (rank as f64 + 0.5) / tail as f64;
        weights[i] = (cutoff + sigma * (-k * (-p).ln_1p()).exp_m1() / k).min(1.0);
    }
    (k, largest.to_vec())
}

/// Zhang and Stephens's estimate of a generalised Pareto shape and scale, from a sorted sample.
fn fit_pareto(excess: &[f64]) -> (f64, f64) {
    let count = excess.len() as f64;
    let quartile = excess[(count / 4.0 + 0.5) as usize - 1];
    let points = 30 + count.sqrt() as usize;
    let theta = |j: usize| {
        let reach = 1.0 - (points as f64 / (j as f64 + 0.5)).sqrt();
        1.0 / excess[excess.len() - 1] + reach / (3.0 * quartile)
    };
    let mut scratch = vec![0.0; excess.len()];
    let mut shape = |theta: f64| mean_ln_1p(excess, -theta, &mut scratch);
    let grid: Vec<f64> = (0..points).map(theta).collect();
    let profile = grid.iter().map(|&theta| {
        let k = shape(theta);
        count * ((-theta / k).ln() - k - 1.0)
    });
    let (weights, _) = exponentiated(&profile.collect::<Vec<_>>(), 1.0);
    let theta = dot(&grid, &weights) / sum(&weights);
    let k = shape(theta);
    // The shape is pulled towards 0.5 with the weight of ten draws.
    ((k * count + 5.0) / (count + 10.0), -k / theta)
}

kernel! {
    /// `exp(sign * x - largest)`, and that largest exponent.
    fn exponentiated(logs: &[f64], sign: f64) -> (Vec<f64>, f64) {
        let largest = logs.iter().fold(f64::NEG_INFINITY, |largest, x| largest.max(sign * x));
        let mut values = logs.to_vec();
        for x in &mut values {
            *x = exp(sign * *x - largest);
        }
        (values, largest)
    }

    fn mean_ln_1p(values: &[f64], factor: f64, scratch: &mut [f64]) -> f64 {
        for (out, x) in scratch.iter_mut().zip(values) {
            *out = ln_1p(factor * x);
        }
        sum(scratch) / values.len() as f64
    }
}
