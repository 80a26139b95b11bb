//! Runs the collapsed Gibbs chains, and aligns their topics with a reference learnt in warm-up.

use super::align::{Average, Reference, by_size, overlap};
use super::corpus::{Corpus, Pair};
use super::sweep::{MOST_PER_ROW, State, sweep};
use super::{Layout, Priors, draw_dirichlet, transpose};
use crate::diagnostics::mean;
use crate::error::ensure;
use crate::random::{fork, stream};
use crate::{Monitor, Result};
use rayon::prelude::*;

pub struct Settings {
    pub chains: usize,
    /// Each chain keeps the best of this many short starts.
    pub starts: usize,
    pub iter_warmup: usize,
    pub iter_sampling: usize,
    pub sweeps_per_draw: usize,
    pub seed: u64,
}

pub struct Agreement {
    /// The chain with the highest mean log probability, from 0.
    pub best_chain: usize,
    /// For each topic, the least overlap of any chain's version with the best chain's.
    pub overlap: Vec<f64>,
    /// The posterior means of `theta` and `phi`: of all chains, and of the best.
    pub means: Vec<f64>,
    pub best_means: Vec<f64>,
}

const START_SWEEPS: usize = 100;
/// The most warm-up draws that a chain adds to the reference.
const REFERENCE_DRAWS: usize = 50;

pub(super) struct Sweeper<'a> {
    purchases: Vec<Pair>,
    beta: Vec<f32>,
    layout: Layout,
    priors: Priors<'a>,
    monitor: &'a Monitor,
}

impl<'a> Sweeper<'a> {
    pub fn new(corpus: &Corpus, priors: Priors<'a>, monitor: &'a Monitor) -> Result<Self> {
        let layout = corpus.layout;
        let mut totals = vec![0.0; layout.customers + layout.items];
        for (pair, count) in corpus.pairs.iter().zip(&corpus.counts) {
            totals[pair.customer as usize] += count;
            totals[layout.customers + pair.item as usize] += count;
        }
        let limit =
            "One customer or item has more than 16 million purchases: fit a sample of them.";
        ensure(totals.iter().all(|&total| total < MOST_PER_ROW), limit)?;
        let beta = priors.beta.iter().map(|&beta| beta as f32).collect();
        Ok(Self { purchases: corpus.sweep_order(), beta, layout, priors, monitor })
    }

    pub fn fresh(&self, count: usize, seed: u64) -> Vec<State> {
        let state = |chain| {
            State::new(&self.purchases, self.layout, self.priors, stream(seed, chain as u64))
        };
        (0..count).into_par_iter().map(state).collect()
    }

    /// How many chains share a thread. It does not change their draws.
    pub fn team_size(chains: usize) -> usize {
        chains.div_ceil(rayon::current_num_threads())
    }

    pub fn advance(&self, team: &mut [State], sweeps: usize) -> Result<()> {
        sweep(team, &self.purchases, &self.beta, sweeps, self.monitor)?;
        team.iter_mut().for_each(State::swap_priors);
        Ok(())
    }

    fn log_probability(&self, state: &mut State) -> f64 {
        state
            .with_counts(|counts, alpha, _| counts.log_probability(Priors { alpha, ..self.priors }))
    }

    /// A single start often merges two topics and splits a third, and never recovers.
    fn keep_best_start(&self, team: &mut [State], starts: usize) -> Result<()> {
        self.advance(team, START_SWEEPS)?;
        for _ in 1..starts {
            let rival = |state: &mut State| {
                State::new(&self.purchases, self.layout, self.priors, fork(&mut state.rng))
            };
            let mut rivals: Vec<State> = team.iter_mut().map(rival).collect();
            self.advance(&mut rivals, START_SWEEPS)?;
            for (state, mut rival) in team.iter_mut().zip(rivals) {
                if self.log_probability(&mut rival) > self.log_probability(state) {
                    *state = rival;
                }
            }
        }
        Ok(())
    }

    /// Warms up, and returns each chain's average counts over its last stretch.
    fn warm_up(&self, team: &mut [State], settings: &Settings) -> Result<Vec<Average>> {
        if settings.starts > 1 {
            self.keep_best_start(team, settings.starts)?;
        }
        // Aligning costs about as much as sweeping one purchase per variable.
        let affordable = self.purchases.len() * settings.sweeps_per_draw * settings.iter_warmup
            / self.layout.size()
            / 100;
        let recorded = (settings.iter_warmup / 2).min(REFERENCE_DRAWS).min(affordable.max(2));
        for _ in recorded..settings.iter_warmup {
            self.advance(team, settings.sweeps_per_draw)?;
        }
        let mut averages = vec![Average::new(self.layout); team.len()];
        for draw in 0..=recorded {
            self.advance(team, if draw > 0 { settings.sweeps_per_draw } else { 0 })?;
            for (state, average) in team.iter_mut().zip(&mut averages) {
                state.with_counts(|counts, own_alpha, _| {
                    let order = match draw {
                        0 => by_size(counts, own_alpha, self.priors.alpha),
                        _ => average.reference(self.priors).matching(
                            counts,
                            own_alpha,
                            self.priors.alpha,
                        ),
                    };
                    average.add(counts, &order);
                });
            }
        }
        Ok(averages)
    }

    /// The chains' averages, matched to the first and numbered by size.
    fn common_reference(&self, averages: &[Average]) -> Reference {
        let (alpha, first) = (self.priors.alpha, averages[0].reference(self.priors));
        let (mut pooled, mut sorted) = (Average::new(self.layout), Average::new(self.layout));
        for average in averages {
            average.with_counts(|counts| pooled.add(counts, &first.matching(counts, alpha, alpha)));
        }
        pooled.with_counts(|counts| sorted.add(counts, &by_size(counts, alpha, alpha)));
        sorted.reference(self.priors)
    }

    /// Returns each chain's draws, one after another, with its average counts.
    fn record(
        &self,
        team: &mut [State],
        reference: &Reference,
        settings: &Settings,
    ) -> Result<Vec<(Vec<f64>, Average)>> {
        let width = self.layout.size() + 1;
        let record =
            |_: &State| (vec![0.0; width * settings.iter_sampling], Average::new(self.layout));
        let mut records: Vec<_> = team.iter().map(record).collect();
        for draw in 0..settings.iter_sampling {
            self.advance(team, settings.sweeps_per_draw)?;
            for (state, (draws, average)) in team.iter_mut().zip(&mut records) {
                state.with_counts(|counts, alpha, rng| {
                    let (priors, out) =
                        (Priors { alpha, ..self.priors }, &mut draws[draw * width..][..width]);
                    let order = reference.matching(counts, alpha, self.priors.alpha);
                    average.add(counts, &order);
                    counts.posterior(priors, &order, |shapes| draw_dirichlet(shapes, rng), out);
                    out[width - 1] = counts.log_probability(priors);
                });
                self.monitor.check()?;
            }
        }
        Ok(records)
    }
}

/// Fills an iterations by chains by variables array with `theta`, `phi` and `lp__`.
pub fn sample(
    corpus: &Corpus,
    priors: Priors,
    settings: &Settings,
    monitor: &Monitor,
    out: &mut [f64],
) -> Result<Agreement> {
    let (sweeper, layout) = (Sweeper::new(corpus, priors, monitor)?, corpus.layout);
    let sweeps = (settings.iter_warmup + settings.iter_sampling) * settings.sweeps_per_draw;
    monitor.plan(
        settings.chains
            * (sweeps + if settings.starts > 1 { settings.starts * START_SWEEPS } else { 0 }),
    );
    let (mut states, team) =
        (sweeper.fresh(settings.chains, settings.seed), Sweeper::team_size(settings.chains));
    let averages = states.par_chunks_mut(team).map(|team| sweeper.warm_up(team, settings));
    let reference = sweeper.common_reference(&averages.collect::<Result<Vec<_>>>()?.concat());
    let records =
        states.par_chunks_mut(team).map(|team| sweeper.record(team, &reference, settings));
    let records: Vec<_> = records.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
    transpose(
        &records.iter().flat_map(|(draws, _)| draws.chunks(layout.size() + 1)).collect::<Vec<_>>(),
        out,
        monitor,
    )?;

    let log_probability = &out[out.len() - settings.chains * settings.iter_sampling..];
    let heights: Vec<f64> = log_probability.chunks(settings.iter_sampling).map(mean).collect();
    let best_chain = crate::assignment::ascending(&heights)[settings.chains - 1];
    let best_means = records[best_chain].1.means(priors);
    let (mut means, mut least) = (vec![0.0; layout.size()], vec![1.0f64; layout.topics]);
    for (_, average) in &records {
        let own = average.means(priors);
        least
            .iter_mut()
            .zip(overlap(layout, &own, &best_means))
            .for_each(|(least, x)| *least = least.min(x));
        crate::vector::add_scaled(&mut means, 1.0 / settings.chains as f64, &own);
    }
    Ok(Agreement { best_chain, overlap: least, means, best_means })
}
