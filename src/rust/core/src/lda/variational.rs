//! Mean-field variational Bayes, by coordinate ascent, so the ELBO never falls.

use super::align::Average;
use super::archive::{Archive, Rows};
use super::chain::{Chain, Sampler};
use super::corpus::Corpus;
use super::counts::Counts;
use super::findings::Findings;
use super::left_out::LeftOut;
use super::priors::Priors;
use super::record::Labels;
use super::sweep::{Route, SPARSE_FROM};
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
    /// Its scores are those of the Gibbs states that the starts began from.
    pub findings: Findings,
}

/// The priors, with whatever is learnt held at the value that a start had.
#[derive(Clone, Copy)]
struct Held<'a> {
    alpha: &'a [f64],
    beta: &'a [f64],
}

/// Expected counts, in rows padded to whole vectors. With the priors, they are the parameters of
/// the variational Dirichlet distributions.
struct Expected {
    by_customer: Buffer,
    by_item: Buffer,
    stride: usize,
}

impl Expected {
    fn new(counts: &Counts) -> Self {
        let (layout, stride) = (counts.layout, counts.layout.topics.next_multiple_of(LANES));
        let [mut by_customer, mut by_item] =
            [layout.customers, layout.items].map(|rows| Buffer::zeros(rows * stride));
        let rows = by_customer.chunks_mut(stride).chain(by_item.chunks_mut(stride));
        for (row, cells) in rows.zip(counts.rows()) {
            cells.iter().for_each(|cell| row[cell.topic as usize] = f64::from(cell.count));
        }
        Self { by_customer, by_item, stride }
    }

    fn topic_totals(&self, topics: usize) -> Vec<f64> {
        let mut totals = vec![0.0; topics];
        self.by_item.chunks(self.stride).for_each(|row| add_scaled(&mut totals, 1.0, row));
        totals
    }

    /// All rows without their padding, and with topic `order[k]` as topic `k`.
    fn reordered(&self, order: &[usize]) -> Vec<f64> {
        let rows = self.by_customer.chunks(self.stride).chain(self.by_item.chunks(self.stride));
        rows.flat_map(|row| order.iter().map(|&from| row[from])).collect()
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
fn weigh(state: &Expected, priors: Held, weights: &mut Expected) -> f64 {
    let (k, stride) = (priors.alpha.len(), state.stride);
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
    let totals: Vec<f64> = state.topic_totals(k).iter().map(|total| total + beta_sum).collect();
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
    priors: Held,
    start: &Counts,
    monitor: &Monitor,
) -> Result<(Vec<f64>, Expected)> {
    let (mut state, mut weights) = (Expected::new(start), Expected::new(start));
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

/// Climbs from several starts, and keeps the best. `priors` have no keywords and no covariates.
pub fn approximate(
    corpus: &Corpus,
    priors: &Priors,
    (starts, draws, seed): (usize, usize, u64),
    monitor: &Monitor,
) -> Result<Approximation> {
    let sampler = Sampler::new(Route::new(corpus, priors, SPARSE_FROM)?, monitor);
    monitor.plan(START_SWEEPS * starts);
    let (mut chains, _) = sampler.search(starts, START_SWEEPS - 20, seed)?;
    let mut records = sampler.record(&mut chains, (10, 2), Labels::Running, true)?;
    let scores = LeftOut::pooled(&sampler.route, records.iter().map(|record| &record.left_out));
    let climb = |chain: &mut Chain| {
        let alpha = priors.alpha_table(&chain.at);
        let beta = (0..priors.layout.items).map(|item| chain.at.scale * priors.item_weight(item));
        let held = Held { alpha: &alpha, beta: &beta.collect::<Vec<_>>() };
        ascend(corpus, held, &chain.counts(&sampler.route), monitor)
    };
    let mut results: Vec<_> = chains.par_iter_mut().map(climb).collect::<Result<_>>()?;
    let last: Vec<f64> = results.iter().map(|(trace, _)| trace[trace.len() - 1]).collect();
    let best = crate::assignment::ascending(&last)[starts - 1];
    let ((elbo, expected), chain) = (results.swap_remove(best), &chains[best]);
    drop(results);

    let (totals, counts) =
        (expected.topic_totals(chain.holders.len()), expected.reordered(&chain.holders));
    records.swap_remove(best);
    let average = Average::of(priors.layout, &counts);
    let stability = sampler.stability(&average, &records.iter().collect::<Vec<_>>())?;
    let archive = Archive {
        rows: Rows::Expected(counts),
        states: vec![chain.at.reordered(&chain.holders)],
        totals: chain.holders.iter().map(|&from| totals[from]).collect(),
        draws_per_state: draws,
        seed,
    };
    let means = archive.means(priors, monitor)?;
    let mut findings = Findings { archive, means, stability, scores };
    findings.number_by_size(&sampler)?;
    Ok(Approximation { converged: has_converged(&elbo), elbo, starts: last, findings })
}
