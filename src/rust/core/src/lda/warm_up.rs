//! Takes chains from random topics to settled ones.

use super::chain::{Chain, Sampler, in_teams};
use super::priors::OPENING_EMPHASIS;
use super::record::{Labels, Record};
use super::split_merge::split_and_merge;
use crate::Result;
use crate::random::stream;
use rayon::prelude::*;

/// `alpha` and `beta` while the topics take shape. Random topics look like customers who are all
/// alike, so priors learnt from them would be too flat for any topic to form.
const OPENING_PRIORS: (f64, f64) = (0.1, 0.05);
/// A chain has settled when a round adds less than this to its log probability per purchase.
const SETTLED_RISE: f64 = 0.005;
const ROUND: usize = 50;
const MOST_SETTLING_SWEEPS: usize = 2000;

impl Sampler<'_> {
    /// Runs independent chains for `sweeps`, and returns them with a record of their last stretch.
    pub fn search(
        &self,
        count: usize,
        sweeps: usize,
        seed: u64,
    ) -> Result<(Vec<Chain>, Vec<Record>)> {
        let route = &self.route;
        let at = route.priors.starting_at(OPENING_PRIORS.0, OPENING_PRIORS.1);
        let start = |chain: usize| Chain::new(route, at.clone(), stream(seed, chain as u64));
        let mut chains: Vec<Chain> = (0..count).into_par_iter().map(start).collect();
        self.monitor.plan(count * sweeps);
        let (opening, stage) = (sweeps / 4, sweeps / 6);
        in_teams(&mut chains, |team| {
            team.iter_mut().for_each(|chain| chain.emphasise_keywords(route, OPENING_EMPHASIS));
            self.sweep(team, opening)?;
            team.iter_mut().for_each(|chain| chain.emphasise_keywords(route, 1));
            for round in 0..3 {
                self.advance(team, stage)?;
                // A move needs some sweeps before it, and after.
                for chain in team.iter_mut().filter(|_| stage >= 5 && round > 0) {
                    split_and_merge(chain, self)?;
                }
            }
            Ok(Vec::<()>::new())
        })?;
        let records = self.survey(&mut chains, sweeps - opening - 3 * stage)?;
        Ok((chains, records))
    }

    /// Advances by `sweeps`, and records the second half.
    pub fn survey(&self, chains: &mut [Chain], sweeps: usize) -> Result<Vec<Record>> {
        let states = (sweeps / 10).clamp(1, 50);
        let spacing = sweeps / 2 / states;
        in_teams(chains, |team| self.advance(team, sweeps - states * spacing).map(|()| vec![()]))?;
        self.record(chains, (states, spacing), Labels::Running, false)
    }

    /// Runs on, for `sweeps` or else until the log probability has all but stopped rising. Returns
    /// the last records, and the sweeps taken.
    pub fn settle(
        &self,
        chains: &mut [Chain],
        sweeps: Option<usize>,
    ) -> Result<(Vec<Record>, usize)> {
        if let Some(sweeps) = sweeps {
            self.monitor.plan(chains.len() * sweeps);
            return Ok((self.survey(chains, sweeps)?, sweeps));
        }
        let (mut height, mut taken, mut moving) = (f64::NEG_INFINITY, 0, true);
        loop {
            self.monitor.plan(chains.len() * ROUND);
            if moving {
                let moves = chains.par_iter_mut().map(|chain| split_and_merge(chain, self));
                moving = moves.sum::<Result<usize>>()? > 0;
            }
            let records = self.survey(chains, ROUND)?;
            let heights: Vec<f64> =
                records.iter().flat_map(|r| &r.log_probabilities).copied().collect();
            let before = std::mem::replace(&mut height, crate::diagnostics::mean(&heights));
            taken += ROUND;
            let rise = (height - before) / self.route.purchases.len() as f64;
            if rise < SETTLED_RISE || taken >= MOST_SETTLING_SWEEPS {
                return Ok((records, taken));
            }
        }
    }
}
