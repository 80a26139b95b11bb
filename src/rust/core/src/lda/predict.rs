//! The likelihood and the replicates of single purchases, from draws of `theta` and `phi`.

use super::Layout;
use super::corpus::{Corpus, Pair};
use crate::Monitor;
use crate::error::{Result, ensure};
use crate::posterior::reduce::Reduction;
use crate::random::stream;
use crate::vector::math::ln;
use rand::Rng as _;
use rayon::prelude::*;

/// Chosen rows of a draws by variables matrix.
pub struct Draws<'a> {
    values: &'a [f64],
    count: usize,
    chosen: Vec<usize>,
    layout: Layout,
}

impl<'a> Draws<'a> {
    pub fn new(
        values: &'a [f64],
        count: usize,
        chosen: Vec<usize>,
        layout: Layout,
    ) -> Result<Self> {
        let sound =
            values.len() >= count * layout.size() && chosen.iter().all(|&draw| draw < count);
        ensure(sound, "The fit is damaged: its draws do not match its customers and items.")?;
        Ok(Self { values, count, chosen, layout })
    }

    #[inline(always)]
    fn variable(&self, index: usize) -> &[f64] {
        &self.values[index * self.count..][..self.count]
    }

    /// A column per pair.
    pub fn log_lik(&self, corpus: &Corpus, monitor: &Monitor, out: &mut [f64]) -> Result<()> {
        let columns = out.par_chunks_mut(self.chosen.len()).zip(&corpus.pairs);
        columns.try_for_each(|(out, &pair)| monitor.check().map(|()| log_lik(self, pair, out)))
    }

    /// The reduced log likelihood of each pair in turn.
    pub fn reduce(
        &self,
        corpus: &Corpus,
        reduction: Reduction,
        monitor: &Monitor,
    ) -> Result<Vec<f64>> {
        monitor.plan(corpus.pairs.len());
        let mut values = vec![0.0; corpus.pairs.len() * reduction.width()];
        let rows = values.par_chunks_mut(reduction.width()).zip(&corpus.pairs);
        rows.try_for_each_init(
            || vec![0.0; self.chosen.len()],
            |draws, (out, &pair)| {
                log_lik(self, pair, draws);
                reduction.of(draws, out);
                monitor.advance(1)
            },
        )?;
        Ok(values)
    }

    /// A column per pair: a new item for its customer, counted from 1.
    pub fn replicate(
        &self,
        corpus: &Corpus,
        seed: u64,
        monitor: &Monitor,
        out: &mut [f64],
    ) -> Result<()> {
        // Replicates are made a few draws at a time, since each needs its own cumulative tables.
        const LOT: usize = 64;
        let Layout { customers, topics, items } = self.layout;
        monitor.plan(self.chosen.len());
        let one = |(index, &draw): (usize, &usize)| {
            let cumulative = |rows: usize, length: usize, place: &dyn Fn(usize, usize) -> usize| {
                let row = |row| {
                    (0..length).scan(0.0, move |total, i| {
                        *total += self.variable(place(row, i))[draw];
                        Some(*total)
                    })
                };
                (0..rows).flat_map(row).collect::<Vec<f64>>()
            };
            let theta = cumulative(customers, topics, &|d, k| self.layout.theta(d, k));
            let phi = cumulative(topics, items, &|k, v| self.layout.phi(k, v));
            let rng = &mut stream(seed, index as u64);
            let mut pick = |totals: &[f64]| {
                let target = rng.random::<f64>() * totals[totals.len() - 1];
                totals.partition_point(|&total| total <= target).min(totals.len() - 1)
            };
            let buy = |pair: &Pair| {
                let topic = pick(&theta[pair.customer as usize * topics..][..topics]);
                pick(&phi[topic * items..][..items]) as u32 + 1
            };
            monitor.advance(1).map(|()| corpus.pairs.iter().map(buy).collect::<Vec<u32>>())
        };
        for start in (0..self.chosen.len()).step_by(LOT) {
            let lot: Vec<Vec<u32>> = self
                .chosen
                .par_iter()
                .enumerate()
                .skip(start)
                .take(LOT)
                .map(one)
                .collect::<Result<_>>()?;
            for (pair, column) in out.chunks_mut(self.chosen.len()).enumerate() {
                column[start..]
                    .iter_mut()
                    .zip(&lot)
                    .for_each(|(to, items)| *to = f64::from(items[pair]));
            }
        }
        Ok(())
    }
}

kernel! {
    /// ln of the sum over topics of theta[customer, topic] * phi[topic, item].
    fn log_lik(draws: &Draws, pair: Pair, out: &mut [f64]) {
        let all = draws.chosen.len() == draws.count && draws.chosen.is_sorted_by(|a, b| a < b);
        out.fill(f64::MIN_POSITIVE);
        for topic in 0..draws.layout.topics {
            let theta = draws.variable(draws.layout.theta(pair.customer as usize, topic));
            let phi = draws.variable(draws.layout.phi(topic, pair.item as usize));
            if all {
                out.iter_mut().zip(theta.iter().zip(phi)).for_each(|(p, (theta, phi))| *p += theta * phi);
            } else {
                out.iter_mut().zip(&draws.chosen).for_each(|(p, &draw)| *p += theta[draw] * phi[draw]);
            }
        }
        out.iter_mut().for_each(|p| *p = ln(*p));
    }
}
