//! One chain: its topics, what it has learnt of the priors, and the moves on both.

use super::counts::{Counts, ItemLikelihood};
use super::learn::{draw_alpha, draw_beta};
use super::ln_rising;
use super::priors::Concentrations;
use super::sweep::{Route, Tables, sweep};
use crate::assignment::inverse;
use crate::random::{Rng, accepts, fork};
use crate::{Monitor, Result};
use rand::Rng as _;
use rand::seq::SliceRandom;
use rayon::prelude::*;

/// The priors are redrawn after at most this many sweeps, which keeps their share of the time small.
const SWEEPS_PER_PRIOR_DRAW: usize = 5;

#[derive(Clone)]
pub struct Chain {
    tables: Tables,
    pub at: Concentrations,
    /// `holders[r]` is the topic that has the prior of topic `r`. Topics swap priors, which is far
    /// cheaper than swapping purchases.
    pub holders: Vec<usize>,
    /// How many times over the keywords count; above 1 only early in the warm-up.
    emphasis: i32,
    pub rng: Rng,
}

impl Chain {
    /// Random topics, but for keywords, which start in theirs.
    pub fn new(route: &Route, at: Concentrations, mut rng: Rng) -> Self {
        let k = route.layout().topics;
        let topics =
            route.purchases.iter().map(|pair| match route.priors.keywords_of(pair.item as usize) {
                [] => rng.random_range(0..k) as u16,
                words => words[rng.random_range(0..words.len())].topic as u16,
            });
        let tables = Tables::new(route, topics.collect(), fork(&mut rng));
        let mut chain = Self { tables, at, holders: (0..k).collect(), emphasis: 1, rng };
        chain.enter_priors(route);
        chain
    }

    pub fn topics(&self) -> &[u16] {
        self.tables.topics()
    }

    /// Takes up other topics, any change to `at`, and a new stream for its sweeps.
    pub fn reassign(&mut self, route: &Route, topics: Vec<u16>) {
        self.tables = Tables::new(route, topics, fork(&mut self.rng));
        self.enter_priors(route);
    }

    /// A chain that starts here, and goes its own way.
    pub fn offshoot(&mut self, route: &Route) -> Self {
        let mut other = Self { rng: fork(&mut self.rng), ..self.clone() };
        other.reassign(route, self.topics().to_vec());
        other
    }

    fn enter_priors(&mut self, route: &Route) {
        self.tables.set_priors(route, &self.at);
        self.imagine_keywords(route, self.emphasis);
    }

    fn imagine_keywords(&mut self, route: &Route, times: i32) {
        for word in &route.priors.keywords {
            self.tables.imagine(word.item, self.holders[word.topic], times * word.count as i32);
        }
    }

    pub fn emphasise_keywords(&mut self, route: &Route, emphasis: i32) {
        self.imagine_keywords(route, emphasis - self.emphasis);
        self.emphasis = emphasis;
    }

    pub fn counts(&mut self, route: &Route) -> Counts {
        self.imagine_keywords(route, -self.emphasis);
        let counts = self.tables.counts(route);
        self.imagine_keywords(route, self.emphasis);
        counts
    }

    /// The kind of prior that each topic now holds.
    pub fn kinds(&self, kinds: &[usize]) -> Vec<usize> {
        inverse(&self.holders).into_iter().map(|role| kinds[role]).collect()
    }

    /// Of the items and their topics, with `theta` and `phi` integrated out.
    pub fn log_probability(&self, route: &Route, counts: &Counts) -> f64 {
        let priors = route.priors;
        counts.log_probability_of_topics(priors, &priors.alpha_table(&self.at))
            + ItemLikelihood::new(counts, priors).at(self.at.scale, &self.holders)
    }

    fn redraw_priors(&mut self, route: &Route, kinds: &[usize], monitor: &Monitor) -> Result<()> {
        let (priors, unlike) = (route.priors, kinds.iter().any(|&kind| kind > 0));
        if priors.alpha.is_some() && priors.beta.is_some() && !unlike {
            return Ok(());
        }
        let counts = self.counts(route);
        if unlike {
            self.swap_priors(route, &counts, kinds);
        }
        if priors.alpha.is_none() {
            draw_alpha(&counts, priors, &mut self.at, &mut self.rng, monitor)?;
        }
        if priors.beta.is_none() {
            draw_beta(&counts, priors, &self.holders, &mut self.at, &mut self.rng);
        }
        self.tables.set_priors(route, &self.at);
        Ok(())
    }

    /// Metropolis swaps of unlike priors within random pairs of topics, which single purchases
    /// cannot bring about. A learnt `alpha` has the same prior everywhere, and stays with its topic.
    fn swap_priors(&mut self, route: &Route, counts: &Counts, kinds: &[usize]) {
        let (priors, items) = (route.priors, ItemLikelihood::new(counts, route.priors));
        let mut roles: Vec<usize> = (0..kinds.len()).collect();
        roles.shuffle(&mut self.rng);
        let mut columns = vec![Vec::new(); kinds.len()];
        for cell in counts.customers().flatten().filter(|_| priors.alpha.is_some()) {
            columns[cell.topic as usize].push(f64::from(cell.count));
        }
        let scale = self.at.scale;
        let fit = |role: usize, topic: usize| {
            let alpha = priors.alpha.as_ref().map_or(1.0, |alpha| alpha[role]);
            let customers: f64 = columns[topic].iter().map(|&count| ln_rising(alpha, count)).sum();
            customers + items.own(scale, role, topic)
        };
        self.imagine_keywords(route, -self.emphasis);
        for pair in roles.chunks_exact(2).filter(|pair| kinds[pair[0]] != kinds[pair[1]]) {
            let (r, s, a, b) = (pair[0], pair[1], self.holders[pair[0]], self.holders[pair[1]]);
            // Swapping only half the time keeps a move that is always accepted from alternating.
            let gain = fit(r, b) + fit(s, a) - fit(r, a) - fit(s, b);
            if self.rng.random() && accepts(gain, &mut self.rng) {
                self.holders.swap(r, s);
                if priors.alpha.is_some() {
                    self.at.coefficients.swap(a, b);
                }
            }
        }
        self.imagine_keywords(route, self.emphasis);
    }
}

/// What every stage of a fit works with.
pub struct Sampler<'a> {
    pub route: Route<'a>,
    pub kinds: Vec<usize>,
    pub monitor: &'a Monitor,
}

impl<'a> Sampler<'a> {
    pub fn new(route: Route<'a>, monitor: &'a Monitor) -> Self {
        Self { kinds: route.priors.kinds(), route, monitor }
    }

    /// Sweeps with the priors held as they are.
    pub fn sweep(&self, team: &mut [Chain], sweeps: usize) -> Result<()> {
        for _ in 0..sweeps {
            sweep(team.iter_mut().map(|chain| &mut chain.tables), &self.route, self.monitor)?;
            self.monitor.advance(team.len())?;
        }
        Ok(())
    }

    pub fn advance(&self, team: &mut [Chain], mut sweeps: usize) -> Result<()> {
        while sweeps > 0 {
            let now = sweeps.min(SWEEPS_PER_PRIOR_DRAW);
            self.sweep(team, now)?;
            for chain in team.iter_mut() {
                chain.redraw_priors(&self.route, &self.kinds, self.monitor)?;
            }
            sweeps -= now;
        }
        Ok(())
    }
}

/// Runs `work` on teams of chains that share a thread, and joins what it returns for each chain.
/// The size of the teams does not change any draw.
pub fn in_teams<T: Send>(
    chains: &mut [Chain],
    work: impl Fn(&mut [Chain]) -> Result<Vec<T>> + Sync + Send,
) -> Result<Vec<T>> {
    let size = chains.len().div_ceil(rayon::current_num_threads());
    let results: Vec<Vec<T>> = chains.par_chunks_mut(size).map(work).collect::<Result<_>>()?;
    Ok(results.into_iter().flatten().collect())
}
