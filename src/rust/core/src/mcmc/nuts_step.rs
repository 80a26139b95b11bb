//! NUTS under a metric that is drawn from the proposal's normals, by their shares at the present
//! point. The metric must be as likely a choice at the end, which a Metropolis step sees to.

use super::nuts::Nuts;
use super::{Location, Move, Point, Proposal, State, Tally, Target};
use crate::random::{Rng, categorical};

pub struct NutsStep<'a> {
    proposal: &'a Proposal,
    max_depth: usize,
    nuts: Nuts,
    end: Point,
    here: Location,
    there: Location,
}

impl<'a> NutsStep<'a> {
    pub fn new(proposal: &'a Proposal, max_depth: usize) -> Self {
        let zeros = vec![0.0; proposal.dimension()];
        Self {
            proposal,
            max_depth,
            nuts: Nuts::default(),
            end: Point { position: zeros.clone(), gradient: zeros, log_density: 0.0 },
            here: proposal.location(),
            there: proposal.location(),
        }
    }
}

impl<T: Target> Move<T> for NutsStep<'_> {
    fn step(&mut self, state: &mut State, target: &mut T, rng: &mut Rng, tally: &mut Tally) {
        let Self { proposal, end, here, there, .. } = self;
        let refreshed = !std::mem::replace(&mut state.has_gradient, true);
        if refreshed {
            state.point.refresh(target);
        }
        proposal.locate_state(state, here);
        let index = categorical(&here.shares, rng);
        let metric = &proposal.normals[index];
        end.copy_from(&state.point);
        let mut trajectory =
            self.nuts.transition(end, target, metric, (metric.step, self.max_depth), rng);
        proposal.locate(&end.position, there);
        // NUTS has already weighed the densities. What is left is the choice of metric, and the
        // tilt.
        let ln_choice = (there.shares[index] / here.shares[index]).ln();
        let ln_hastings = ln_choice - (end.log_density - state.point.log_density);
        if state.consider((&mut end.position, end.log_density), ln_hastings, target, rng) {
            std::mem::swap(&mut state.point.gradient, &mut end.gradient);
            state.has_gradient = true;
            here.replace_with(there, state);
            tally.accepted += 1;
        }
        let gradients = (trajectory.leapfrogs + usize::from(refreshed)) as f64;
        tally.cost += gradients * (target.cost() + 2.0 * metric.cost()) + proposal.cost();
        tally.divergences += usize::from(trajectory.divergent);
        tally.saturations += usize::from(trajectory.depth == self.max_depth);
        trajectory.divergent |= tally.trajectory.is_some_and(|earlier| earlier.divergent);
        tally.trajectory = Some(trajectory);
    }
}
