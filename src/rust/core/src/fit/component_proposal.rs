//! An independence proposal for one light component, which leaves the others as they are.
//!
//! A spare component hops between small clumps of rows. A proposal for all parameters at once
//! rarely lands in many dimensions, but one for this component alone does.

use super::climber::light_size;
use super::target::Posterior;
use crate::diagnostics::quantile;
use crate::mcmc::{Location, Move, Proposal, State, Tally, Target};
use crate::model::Model;
use crate::random::{Rng, categorical};
use rand::Rng as _;

/// A proposal for each component that is light in a tenth of the draws, learnt from the draws and
/// from the modes.
pub fn learn(
    model: &Model,
    draws: &[Vec<f64>],
    modes: &Proposal,
    rng: &mut Rng,
) -> Vec<(usize, Proposal)> {
    let layout = &model.layout;
    let light = light_size(model) / model.units();
    let from_modes: Vec<Vec<f64>> = (0..draws.len() / 3)
        .map(|_| modes.normals[categorical(&modes.weights, rng)].draw(1.0, rng))
        .collect();
    let learn = |c: usize| {
        let extract = |draw: &Vec<f64>| {
            let mut component = Vec::new();
            layout.read_component(draw, c, &mut component);
            component
        };
        let mut components: Vec<Vec<f64>> = draws.iter().map(extract).collect();
        let log_odds: Vec<f64> = components.iter().filter_map(|c| c.last().copied()).collect();
        if quantile(&log_odds, 0.1) > light.ln() {
            return None;
        }
        components.extend(from_modes.iter().map(extract));
        let components: Vec<&[f64]> = components.iter().map(Vec::as_slice).collect();
        let count = Proposal::affordable_normals(components.len(), components[0].len());
        Some((c, Proposal::learn(&components, count, rng)?))
    };
    (0..model.k()).filter(|_| layout.has_shares()).filter_map(learn).collect()
}

pub struct ComponentProposal<'a> {
    proposals: &'a [(usize, Proposal)],
    locations: Vec<Location>,
    component: Vec<f64>,
    proposed: Vec<f64>,
}

impl<'a> ComponentProposal<'a> {
    pub fn new(proposals: &'a [(usize, Proposal)]) -> Self {
        let locations = proposals.iter().map(|(_, proposal)| proposal.location()).collect();
        Self { proposals, locations, component: Vec::new(), proposed: Vec::new() }
    }
}

impl Move<Posterior<'_>> for ComponentProposal<'_> {
    fn step(
        &mut self,
        state: &mut State,
        target: &mut Posterior,
        rng: &mut Rng,
        tally: &mut Tally,
    ) {
        let (layout, chosen) =
            (&target.evaluator.model.layout, rng.random_range(0..self.locations.len()));
        let ((c, proposal), location) = (&self.proposals[chosen], &mut self.locations[chosen]);
        let Self { component, proposed, .. } = self;
        proposed.clone_from(&state.point.position);
        layout.read_component(proposed, *c, component);
        proposal.locate(component, location);
        let back = location.ln_density;
        proposal.draw(component, location, rng);
        proposal.locate(component, location);
        layout.write_component(proposed, *c, component);
        let log_density = target.log_density(proposed, None);
        let accepted =
            state.consider((proposed, log_density), back - location.ln_density, target, rng);
        tally.accepted += usize::from(accepted);
        tally.cost += crate::mcmc::DENSITY_COST * target.cost() + 2.0 * proposal.cost();
    }
}
