//! A jump to the point that lies in another of the proposal's normals as the present one lies in
//! its own. Modes often share their skew, so this is accepted where a fresh draw is not.

use super::{Independence, Move, Proposal, State, Tally, Target};
use crate::random::{Rng, categorical};

pub struct ModeJump<'a>(Independence<'a>);

impl<'a> ModeJump<'a> {
    pub fn new(proposal: &'a Proposal) -> Self {
        Self(Independence::new(proposal))
    }
}

impl<T: Target> Move<T> for ModeJump<'_> {
    fn step(&mut self, state: &mut State, target: &mut T, rng: &mut Rng, tally: &mut Tally) {
        let Independence { proposal, here, there, proposed } = &mut self.0;
        proposal.locate_state(state, here);
        let (own, other) = (categorical(&here.shares, rng), categorical(&proposal.weights, rng));
        tally.cost += 30.0 + proposal.weights.len() as f64;
        if own != other {
            proposal.normals[own].whiten_with(
                &state.point.position,
                &mut there.z,
                &mut there.scratch,
            );
            proposal.normals[other].colour(&there.z, proposed);
            let log_density = target.log_density(proposed, None);
            self.0.decide(log_density, state, target, rng, tally);
        }
    }
}
