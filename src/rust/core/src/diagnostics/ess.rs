//! The effective sample size, by Geyer's initial monotone sequence.

use super::variance;
use crate::vector::{dot, sum};

kernel! {
    /// `draws` holds chains of `length` draws, end to end.
    pub fn effective_size(draws: &[f64], length: usize) -> f64 {
        if length < 3 || draws.iter().all(|&x| x == draws[0]) {
            return f64::NAN;
        }
        let mut centred = draws.to_vec();
        let mut means = Vec::new();
        for chain in centred.chunks_mut(length) {
            let centre = sum(chain) / length as f64;
            chain.iter_mut().for_each(|x| *x -= centre);
            means.push(centre);
        }
        // Chains that mix need only a few lags, so direct sums beat a Fourier transform.
        let autocovariance = |lag: usize| {
            let mut total = 0.0;
            for chain in centred.chunks(length) {
                total += dot(&chain[lag..], chain);
            }
            total / draws.len() as f64
        };
        let at_zero = autocovariance(0);
        let within = at_zero * length as f64 / (length as f64 - 1.0);
        let overall = at_zero + if means.len() > 1 { variance(&means) } else { 0.0 };
        let correlation = |lag| 1.0 - (within - autocovariance(lag)) / overall;

        let (mut even, mut pair) = (1.0, 1.0 + correlation(1));
        let (mut lag, mut total, mut ceiling) = (0, 0.0, f64::INFINITY);
        while lag + 5 < length && pair > 0.0 {
            ceiling = ceiling.min(pair);
            total += ceiling;
            lag += 2;
            even = correlation(lag);
            pair = even + correlation(lag + 1);
        }
        let last = if even > 0.0 || pair >= 0.0 { even } else { 0.0 };
        let time = 2.0 * if lag == 0 { 1.0 } else { total } - 1.0 + last;
        draws.len() as f64 / time.max(1.0 / (draws.len() as f64).log10())
    }
}

/// The effective size of chains that are split in halves, without the middle draw of an odd one.
pub fn split_effective_size(draws: impl Iterator<Item = f64>, iterations: usize) -> f64 {
    let (mut draws, half): (Vec<f64>, _) = (draws.collect(), iterations / 2);
    if iterations % 2 == 1 {
        let mut places = (0..iterations).cycle();
        draws.retain(|_| places.next() != Some(half));
    }
    effective_size(&draws, half)
}
