//! The Gibbs sweep of data augmentation as a move, with or without proposals for the classes. It
//! treats all labels alike, so it needs no correction for the soft ordering, which is drawn after
//! it.

use super::augmentation::Augmentation;
use super::reallocation::Examples;
use super::split_merge::SplitMerge;
use super::target::Posterior;
use super::tuning::{REALLOCATIONS, SPLIT_MERGES};
use crate::mcmc::{Move, State, Tally};
use crate::model::conjugate::Noise;
use crate::random::Rng;

pub enum Proposals<'a> {
    None,
    SplitMerge(SplitMerge),
    Reallocation(&'a Examples),
}

pub struct Gibbs<'a> {
    chain: Augmentation<'a>,
    proposals: Proposals<'a>,
    /// The state for which the classes were drawn, and its log likelihood.
    version: u64,
    log_lik: f64,
}

impl<'a> Gibbs<'a> {
    pub fn new(chain: Augmentation<'a>, proposals: Proposals<'a>) -> Self {
        Self { chain, proposals, version: 0, log_lik: 0.0 }
    }
}

impl Move<Posterior<'_>> for Gibbs<'_> {
    fn step(&mut self, state: &mut State, _: &mut Posterior, rng: &mut Rng, tally: &mut Tally) {
        let chain = &mut self.chain;
        if std::mem::replace(&mut self.version, state.version) != state.version {
            chain.model.layout.decode(&state.point.position, &mut chain.working);
            chain.allocate(rng);
            tally.cost += 0.8 * chain.cost();
        }
        chain.update_common(&mut Noise(Some(rng)));
        tally.cost += match &mut self.proposals {
            Proposals::None => 0.0,
            Proposals::SplitMerge(by) => (0..SPLIT_MERGES).map(|_| by.attempt(chain, rng)).sum(),
            Proposals::Reallocation(by) => (0..REALLOCATIONS).map(|_| by.attempt(chain, rng)).sum(),
        };
        chain.update_classes(&mut Noise(Some(rng)));
        self.log_lik = chain.allocate(rng);
        tally.accepted += 1;
        tally.cost += chain.cost();
    }

    fn finish(&mut self, state: &mut State, target: &mut Posterior) {
        let working = &self.chain.working;
        let free = self.chain.model.layout.encoded(working);
        let log_density = self.log_lik + target.evaluator.log_prior(&free, working);
        state.moved();
        // Only an absurd draw from an empty component's prior cannot be computed.
        if log_density.is_finite() {
            (state.point.position, state.point.log_density) = (free, log_density);
            (state.ln_tilt, self.version) = (f64::NAN, state.version);
        }
    }
}
