//! Mean-field variational Bayes, by coordinate ascent, so the ELBO never falls.

use super::align::{Average, by_size};
use super::corpus::Corpus;
use super::gibbs::Sweeper;
use super::{Counts, Priors, draw_dirichlet, transpose};
use crate::random::stream;
use crate::vector::math::{HALF_LN_TAU, exp, ln, stirling_rest};
use crate::vector::{Buffer, LANES, add_scaled, dot, sum};
use crate::{Monitor, Result};
use rayon::prelude::*;
use statrs::function::gamma::{digamma, ln_gamma};

/// Each start begins with this many Gibbs sweeps, which lead to far better optima than noise does.
const START_SWEEPS: usize = 100;
const MOST_ITERATIONS: usize = 2000;
/// Ascent stops when the ELBO rises by less than this fraction of itself.
const TOLERANCE: f64 = 1e-6;

pub struct Approximation {
    /// The ELBO at each iteration of the best start.
    pub elbo: Vec<f64>,
    /// The last ELBO of each start.
    pub starts: Vec<f64>,
    pub converged: bool,
    /// The means of `theta` and `phi`.
    pub means: Vec<f64>,
}

/// Expected counts, in rows padded to whole vectors. With the priors, they are the parameters of
/// the variational Dirichlet distributions.
struct Expected {
    by_customer: Buffer,
    by_item: Buffer,
    stride: usize,
}

impl Expected {
    fn counts(&self) -> Counts<'_, f64> {
        Counts { by_customer: &self.by_customer, by_item: &self.by_item, stride: self.stride }
    }
}

kernel! {
    /// Writes exp(E ln p) for Dirichlet parameters `prior + count`, given the digamma of each one's
    /// total, and returns their part of the ELBO: the sum of ln Gamma(parameter) - count E ln p.
    fn expect(counts: &[f64], prior: &[f64], digamma_total: &[f64], weights: &mut [f64], terms: &mut [f64]) -> f64 {
        let len = counts.len();
        let (prior, digamma_total) = (&prior[..len], &digamma_total[..len]);
        let (weights, terms) = (&mut weights[..len], &mut terms[..len]);
        for i in 0..len {
            let x = prior[i] + counts[i];
            let (ln_x, (rest, slope)) = (ln(x), stirling_rest(x));
            let expected_ln = ln_x - 0.5 / x + slope - digamma_total[i];
            weights[i] = exp(expected_ln);
            terms[i] = (x - 0.5) * ln_x - x + HALF_LN_TAU + rest - counts[i] * expected_ln;
        }
        sum(terms)
    }

    /// Shares each purchase among the topics, and returns the sum of the log normalisers.
    fn allocate(corpus: &Corpus, weights: &Expected, next: &mut Expected, normalisers: &mut [f64]) -> f64 {
        let stride = next.stride;
        next.by_customer.fill(0.0);
        next.by_item.fill(0.0);
        for ((pair, count), normaliser) in corpus.pairs.iter().zip(&corpus.counts).zip(&mut *normalisers) {
            let (customer, item) = (pair.customer as usize * stride, pair.item as usize * stride);
            let (theta, phi) = (&weights.by_customer[customer..][..stride], &weights.by_item[item..][..stride]);
            *normaliser = dot(theta, phi) + 1e-290;
            add_scaled(&mut next.by_customer[customer..][..stride], count / *normaliser, phi);
            add_scaled(&mut next.by_item[item..][..stride], count / *normaliser, theta);
        }
        next.by_customer.iter_mut().zip(weights.by_customer.iter()).for_each(|(count, w)| *count *= w);
        next.by_item.iter_mut().zip(weights.by_item.iter()).for_each(|(count, w)| *count *= w);
        normalisers.iter_mut().for_each(|normaliser| *normaliser = ln(*normaliser));
        dot(normalisers, &corpus.counts)
    }
}

/// Fills `weights`, and returns minus the divergence of the variational Dirichlets from the priors.
fn weigh(state: &Expected, priors: Priors, weights: &mut Expected) -> f64 {
    let (k, stride) = (priors.topics(), state.stride);
    // Padding has a prior of 1 and no count, so it adds nothing; its weight is then cleared.
    let padded =
        |values: &[f64]| Buffer::from_fn(stride, |i| values.get(i).copied().unwrap_or(1.0));
    let constant = |prior: &[f64]| {
        ln_gamma(prior.iter().sum()) - prior.iter().map(|&x| ln_gamma(x)).sum::<f64>()
    };
    let (alpha, mut common, mut terms) = (padded(priors.alpha), padded(&[]), padded(&[]));
    let mut elbo = k as f64 * constant(priors.beta);
    let (alpha_sum, alpha_constant) = (sum(priors.alpha), constant(priors.alpha));
    for (counts, weights) in
        state.by_customer.chunks(stride).zip(weights.by_customer.chunks_mut(stride))
    {
        let total = alpha_sum + sum(counts);
        common.fill(digamma(total));
        elbo +=
            expect(counts, &alpha, &common, weights, &mut terms) - ln_gamma(total) + alpha_constant;
        weights[k..].fill(0.0);
    }
    let beta_sum = sum(priors.beta);
    let totals: Vec<f64> =
        state.counts().topic_totals(k).iter().map(|total| total + beta_sum).collect();
    let digammas = padded(&totals.iter().map(|&total| digamma(total)).collect::<Vec<_>>());
    let items = state.by_item.chunks(stride).zip(weights.by_item.chunks_mut(stride));
    common.fill(1.0);
    for ((counts, weights), &beta) in items.zip(priors.beta) {
        common[..k].fill(beta);
        elbo += expect(counts, &common, &digammas, weights, &mut terms);
    }
    elbo - totals.iter().map(|&total| ln_gamma(total)).sum::<f64>()
}

fn ascend(
    corpus: &Corpus,
    priors: Priors,
    start: &Counts<f32>,
    monitor: &Monitor,
) -> Result<(Vec<f64>, Expected)> {
    let stride = priors.topics().next_multiple_of(LANES);
    let widen = |counts: &[f32]| {
        Buffer::from_fn(counts.len() / start.stride * stride, |i| {
            f64::from(counts[i / stride * start.stride + i % stride])
        })
    };
    let expected = || Expected {
        by_customer: widen(start.by_customer),
        by_item: widen(start.by_item),
        stride,
    };
    let (mut state, mut weights) = (expected(), expected());
    let (mut normalisers, mut trace) = (vec![0.0; corpus.pairs.len()], Vec::new());
    while trace.len() < MOST_ITERATIONS && !has_converged(&trace) {
        let divergence = weigh(&state, priors, &mut weights);
        trace.push(divergence + allocate(corpus, &weights, &mut state, &mut normalisers));
        monitor.advance(usize::from(trace.len() <= START_SWEEPS))?;
    }
    Ok((trace, state))
}

fn has_converged(trace: &[f64]) -> bool {
    matches!(trace, [.., before, last] if last - before <= TOLERANCE * last.abs() + 1e-12)
}

/// Fills a draws by variables array with independent draws of `theta` and `phi` from the best
/// start.
pub fn approximate(
    corpus: &Corpus,
    priors: Priors,
    (starts, seed): (usize, u64),
    monitor: &Monitor,
    out: &mut [f64],
) -> Result<Approximation> {
    let (sweeper, size) = (Sweeper::new(corpus, priors, monitor)?, corpus.layout.size());
    monitor.plan(2 * START_SWEEPS * starts);
    let mut states = sweeper.fresh(starts, seed);
    states
        .par_chunks_mut(Sweeper::team_size(starts))
        .try_for_each(|team| sweeper.advance(team, START_SWEEPS))?;
    let climb = |mut state: super::sweep::State| {
        state.with_counts(|counts, alpha, _| {
            let (trace, expected) = ascend(corpus, Priors { alpha, ..priors }, counts, monitor)?;
            let mut sorted = Average::new(corpus.layout);
            sorted.add(&expected.counts(), &by_size(&expected.counts(), alpha, priors.alpha));
            Ok((trace, sorted))
        })
    };
    let mut results: Vec<(Vec<f64>, Average)> =
        states.into_par_iter().map(climb).collect::<Result<_>>()?;
    let last: Vec<f64> = results.iter().map(|(trace, _)| trace[trace.len() - 1]).collect();
    let (elbo, best) = results.swap_remove(crate::assignment::ascending(&last)[starts - 1]);
    drop(results);

    let (mut draws, order) = (vec![0.0; out.len()], (0..priors.topics()).collect::<Vec<_>>());
    best.with_counts(|counts| {
        draws.par_chunks_mut(size).enumerate().try_for_each(|(draw, out)| {
            let rng = &mut stream(seed, (starts + draw) as u64);
            counts.posterior(priors, &order, |shapes| draw_dirichlet(shapes, rng), out);
            monitor.check()
        })
    })?;
    transpose(&draws.chunks(size).collect::<Vec<_>>(), out, monitor)?;
    Ok(Approximation {
        converged: has_converged(&elbo),
        elbo,
        starts: last,
        means: best.means(priors),
    })
}
