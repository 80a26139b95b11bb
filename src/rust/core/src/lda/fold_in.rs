//! New customers, judged against topics that stay as they were fitted.

use super::corpus::Corpus;
use super::normalise;
use crate::random::{Rng, categorical, stream};
use crate::vector::{add_scaled, dot, multiply};
use crate::{Monitor, Result};
use rand::seq::SliceRandom;
use rayon::prelude::*;

pub struct Topics<'a> {
    /// One or more versions of `phi`, each a topics by items matrix.
    pub phi: &'a [f64],
    /// A row of topics for each customer, or one for all.
    pub alpha: &'a [f64],
    pub seed: u64,
}

fn baskets(corpus: &Corpus) -> Vec<Vec<usize>> {
    let mut baskets = vec![Vec::new(); corpus.layout.customers];
    corpus.purchases().for_each(|pair| baskets[pair.customer as usize].push(pair.item as usize));
    baskets.iter_mut().for_each(|basket| basket.sort_unstable());
    baskets
}

impl Topics<'_> {
    /// The posterior mean of one customer's `theta`, by Gibbs sampling under each version in turn.
    fn shares(
        &self,
        basket: &[usize],
        alpha: &[f64],
        items: usize,
        rng: &mut Rng,
        monitor: &Monitor,
    ) -> Result<Vec<f64>> {
        const UPDATES: usize = 10_000;
        let k = alpha.len();
        let versions = self.phi.chunks(k * items);
        let sweeps = ((UPDATES / basket.len().max(1)).clamp(60, 4000) / versions.len()).max(6);
        let (mut counts, mut weights, mut total) = (alpha.to_vec(), vec![0.0; k], vec![0.0; k]);
        let mut topics: Vec<Option<usize>> = vec![None; basket.len()];
        for phi in versions {
            for sweep in 0..sweeps {
                for (&item, topic) in basket.iter().zip(&mut topics) {
                    if let Some(old) = *topic {
                        counts[old] -= 1.0;
                    }
                    multiply(&mut weights, &counts, &phi[item * k..]);
                    counts[*topic.insert(categorical(&weights, rng))] += 1.0;
                }
                add_scaled(&mut total, f64::from(3 * sweep >= sweeps), &counts);
                monitor.check()?;
            }
        }
        normalise(&mut total);
        Ok(total)
    }

    /// Every customer gets the same random stream, so no result depends on the other customers.
    fn each_customer<T: Send>(
        &self,
        corpus: &Corpus,
        monitor: &Monitor,
        judge: impl Fn(Vec<usize>, &[f64], &mut Rng) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let (k, customers) = (corpus.layout.topics, corpus.layout.customers);
        let sound = !self.phi.is_empty()
            && self.phi.len() % (k * corpus.layout.items) == 0
            && [k, k * customers].contains(&self.alpha.len());
        crate::error::ensure(sound, "The fit is damaged: its topics do not match its items.")?;
        monitor.plan(corpus.layout.customers);
        let each = |(customer, basket): (usize, _)| {
            monitor.advance(1)?;
            judge(
                basket,
                &self.alpha[customer * k % self.alpha.len()..][..k],
                &mut stream(self.seed, 0),
            )
        };
        baskets(corpus).into_par_iter().enumerate().map(each).collect()
    }

    /// The topic shares of each customer in turn.
    pub fn predict(&self, corpus: &Corpus, monitor: &Monitor) -> Result<Vec<f64>> {
        let shares = |basket: Vec<usize>, alpha: &[f64], rng: &mut Rng| {
            self.shares(&basket, alpha, corpus.layout.items, rng, monitor)
        };
        Ok(self.each_customer(corpus, monitor, shares)?.concat())
    }

    /// Document completion: a random half of each basket sets `theta`, and the rest is scored under
    /// the first version of `phi`.
    pub fn perplexity(&self, corpus: &Corpus, monitor: &Monitor) -> Result<f64> {
        let k = corpus.layout.topics;
        let score = |mut basket: Vec<usize>, alpha: &[f64], _: &mut Rng| {
            // Baskets of one size must not all be split at the same places.
            let rng = &mut stream(
                0,
                basket.iter().fold(0, |hash: u64, &item| hash.rotate_left(7) ^ item as u64),
            );
            basket.shuffle(rng);
            let (seen, scored) = basket.split_at(basket.len() / 2);
            let theta = self.shares(seen, alpha, corpus.layout.items, rng, monitor)?;
            Ok((
                scored.iter().map(|&item| dot(&theta, &self.phi[item * k..]).ln()).sum::<f64>(),
                scored.len(),
            ))
        };
        let scores = self.each_customer(corpus, monitor, score)?;
        let (log_lik, count) = scores.iter().fold((0.0, 0), |(a, b), (x, n)| (a + x, b + n));
        Ok((-log_lik / count as f64).exp())
    }
}
