//! Leave-one-out cross-validation of one unit by Pareto smoothed importance sampling, and WAIC,
//! as the loo package defines them.

use super::ess::split_effective_size;
use super::{Keys, variance};
use crate::vector::math::{exp, exp_m1, ln, ln_1p, select};
use crate::vector::{LANES, add_scaled, dot, sum};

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
    let tail = (0.2 * draws).min(3.0 * (draws / efficiency).sqrt()).ceil() as usize;
    // From here on, the draws with the largest weights come first.
    let log_lik = Keys::new(log_lik).smallest_first(log_lik.len().min(tail + 1));
    let (mut weights, weight_scale) = exponentiated(&log_lik, -1.0);
    let (pareto_k, smoothed) = smooth_tail(&mut weights, tail);
    let (mut products, gain_scale) = products(&weights[..smoothed], &log_lik, weight_scale);

    let total = sum(&weights);
    let expected = sum(&products) / total;
    add_scaled(&mut products, -expected, &weights);
    let relative_variance = dot(&products, &products) / (total * expected).powi(2) / efficiency;
    LeftOut {
        elpd: expected.ln() + gain_scale - weight_scale,
        mcse: relative_variance.ln_1p().sqrt(),
        lpd: scale + super::mean(&likelihood).ln(),
        pareto_k,
        effective_size: efficiency * total * total / dot(&weights, &weights),
        relative_efficiency: efficiency,
    }
}

/// Replaces the first `tail` weights, which are the largest, by the quantiles of a fitted Pareto
/// tail. Returns its shape, and how many weights changed.
fn smooth_tail(weights: &mut [f64], tail: usize) -> (f64, usize) {
    if tail < 5 || !sum(weights).is_finite() {
        return (f64::INFINITY, 0);
    }
    let cutoff = weights[tail];
    let excess: Vec<f64> = weights[..tail].iter().rev().map(|weight| weight - cutoff).collect();
    // Equal weights need no smoothing, and are as reliable as weights can be.
    if excess[tail - 1] < 1e-12 {
        return (0.0, 0);
    }
    let (k, sigma) = fit_pareto(&excess);
    if !(k.is_finite() && sigma.is_finite()) {
        return (f64::INFINITY, 0);
    }
    write_pareto_quantiles(cutoff, k, sigma, &mut weights[..tail]);
    (k, tail)
}

kernel! {
    /// Zhang and Stephens's estimate of a generalised Pareto shape and scale, from a sorted sample.
    fn fit_pareto(excess: &[f64]) -> (f64, f64) {
        let count = excess.len() as f64;
        let quartile = excess[(count / 4.0 + 0.5) as usize - 1];
        let points = 30 + count.sqrt() as usize;
        let mut grid = vec![0.0; points.next_multiple_of(LANES)];
        for (j, theta) in (0..).zip(&mut grid) {
            let reach = 1.0 - (points as f64 / (f64::from(j) + 0.5)).sqrt();
            *theta = 1.0 / excess[excess.len() - 1] + reach / (3.0 * quartile);
        }
        let mut profile = vec![0.0; grid.len()];
        // The log of a product saves three logs in four, unless it could overflow.
        for run in excess.chunks(if excess[excess.len() - 1] < 1e70 * quartile { 4 } else { 1 }) {
            let x: [f64; 4] = std::array::from_fn(|i| run.get(i).copied().unwrap_or(0.0));
            for (total, t) in profile.iter_mut().zip(&grid) {
                *total += ln((1.0 - t * x[0]) * (1.0 - t * x[1]) * (1.0 - t * x[2]) * (1.0 - t * x[3]));
            }
        }
        for (height, theta) in profile.iter_mut().zip(&grid) {
            let k = *height / count;
            *height = count * (ln(-theta / k) - k - 1.0);
        }
        let (weights, _) = exponentiated(&profile[..points], 1.0);
        let theta = dot(&weights, &grid) / sum(&weights);
        let mut logs = excess.to_vec();
        for x in &mut logs {
            *x = ln_1p(-theta * *x);
        }
        let k = sum(&logs) / count;
        // The shape is pulled towards 0.5 with the weight of ten draws.
        ((k * count + 5.0) / (count + 10.0), -k / theta)
    }

    /// From the largest down, and none above the largest raw weight.
    fn write_pareto_quantiles(cutoff: f64, k: f64, sigma: f64, weights: &mut [f64]) {
        let step = 1.0 / weights.len() as f64;
        for (rank, weight) in (0..).zip(weights) {
            let quantile = cutoff + sigma * exp_m1(-k * ln((f64::from(rank) + 0.5) * step)) / k;
            *weight = select(quantile < 1.0, quantile, 1.0);
        }
    }

    /// Each weight times its likelihood, over `exp` of the second result. A raw weight's product is
    /// the same for all draws, so only the first, `smoothed` ones differ.
    fn products(smoothed: &[f64], log_lik: &[f64], weight_scale: f64) -> (Vec<f64>, f64) {
        let mut products = smoothed.to_vec();
        for (product, log_lik) in products.iter_mut().zip(log_lik) {
            *product = select(*product > 0.0, ln(*product), f64::MIN) + log_lik + weight_scale;
        }
        let scale = largest(&products, 1.0).max(0.0);
        for product in &mut products {
            *product = exp(*product - scale);
        }
        products.resize(log_lik.len(), exp(-scale));
        (products, scale)
    }

    /// `exp(sign * x - largest)`, and that largest exponent.
    fn exponentiated(logs: &[f64], sign: f64) -> (Vec<f64>, f64) {
        let largest = largest(logs, sign);
        let mut values = logs.to_vec();
        for x in &mut values {
            *x = exp(sign * *x - largest);
        }
        (values, largest)
    }
}

/// The largest of `sign * x`.
#[inline(always)]
fn largest(values: &[f64], sign: f64) -> f64 {
    let larger = |a: f64, b: f64| select(b > a, b, a);
    let (runs, mut lanes) = (values.chunks_exact(LANES), [f64::NEG_INFINITY; LANES]);
    let rest = runs.remainder().iter().map(|x| sign * x);
    for run in runs {
        lanes.iter_mut().zip(run).for_each(|(lane, x)| *lane = larger(*lane, sign * x));
    }
    rest.chain(std::hint::black_box(lanes)).fold(f64::NEG_INFINITY, larger)
}
