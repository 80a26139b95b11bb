//! The independence sampler: a fresh draw from the proposal, accepted by Metropolis and Hastings.

use super::chain::DENSITY_COST;
use super::{Location, Move, Proposal, State, Tally, Target};
use crate::random::Rng;

pub struct Independence<'a> {
    pub(super) proposal: &'a Proposal,
    pub(super) here: Location,
    pub(super) there: Location,
    pub(super) proposed: Vec<f64>,
}

impl<'a> Independence<'a> {
    pub fn new(proposal: &'a Proposal) -> Self {
        let (here, there) = (proposal.location(), proposal.location());
        Self { proposal, here, there, proposed: vec![0.0; proposal.dimension()] }
    }

    /// Decides on `proposed`, which any kernel that is reversible for the proposal may have drawn.
    pub(super) fn decide(
        &mut self,
        log_density: f64,
        state: &mut State,
        target: &mut impl Target,
        rng: &mut Rng,
        tally: &mut Tally,
    ) -> bool {
        let Self { proposal, here, there, proposed } = self;
        proposal.locate_state(state, here);
        proposal.locate(proposed, there);
        let accepted = state.consider(
            (proposed, log_density),
            here.ln_density - there.ln_density,
            target,
            rng,
        );
        if accepted {
            here.replace_with(there, state);
        }
        tally.accepted += usize::from(accepted);
        tally.cost += DENSITY_COST * target.cost() + proposal.cost() + proposal.normals[0].cost();
        accepted
    }
}

impl<T: Target> Move<T> for Independence<'_> {
    fn step(&mut self, state: &mut State, target: &mut T, rng: &mut Rng, tally: &mut Tally) {
        self.proposal.draw(&mut self.proposed, &mut self.there, rng);
        self.decide(target.log_density(&self.proposed, None), state, target, rng, tally);
    }
}
