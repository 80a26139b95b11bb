//! What the moves know of the posterior's shape: first the modes, and then what pilot runs teach.

use super::climber::Peak;
use super::modes::{Mode, weigh};
use super::tuning::*;
use super::warmup;
use crate::mcmc::adaptation::{Window, adapt_step};
use crate::mcmc::{Point, Proposal};
use crate::model::{Evaluator, Model};
use crate::posterior::ordering::SoftOrdering;
use crate::random::{Rng, categorical, fork};
use crate::{Monitor, Result};
use rand::seq::IndexedRandom;
use rayon::prelude::*;

pub struct Approximation {
    /// A normal for each mode. They stay in every proposal, so that a pilot's bad luck loses none.
    modes: Proposal,
    /// The same, with a copy for each order of the labels that its draws often take.
    pub ordered_modes: Proposal,
    /// Where Laplace's approximations stand.
    pub peaks: Vec<Vec<f64>>,
    pub proposal: Proposal,
    pub components: Vec<(usize, Proposal)>,
}

/// A first approximation, with where some chains may start and how long they were warmed up.
pub struct Warmed<'a> {
    pub approximation: Approximation,
    pub ordering: SoftOrdering<'a>,
    pub starts: Vec<Vec<f64>>,
    pub iterations: usize,
}

/// `rough_iterations` of NUTS are run at a mode that is far from normal, and `smooth_iterations` at
/// one that needs only a step and starts.
pub fn warm_up<'a>(
    model: &'a Model<'a>,
    monitor: &Monitor,
    peaks: &[&Peak],
    (chains, [rough_iterations, smooth_iterations]): (usize, [usize; 2]),
    rng: &mut Rng,
) -> Result<Warmed<'a>> {
    let modes = weigh(model, monitor, peaks)?;
    // Laplace's masses are rough, so they are flattened.
    let weight = |mode: &Mode| (0.5 * (mode.ln_mass() - modes[0].ln_mass())).exp();
    let (mut normals, mut weights, mut ends) = (Vec::new(), Vec::new(), Vec::new());
    let (mut worst_misfit, mut warmed) = (0.0f64, 0);
    for (index, mode) in modes.iter().enumerate() {
        let mut is_left = index >= REFINED_MODES;
        if !is_left {
            let mut refined = mode.clone();
            let misfit = warmup::refine_directly(model, monitor, &mut refined.normal, rng);
            let iterations =
                if misfit < 2.0 * SMOOTH { smooth_iterations } else { rough_iterations };
            let team = (if index == 0 { chains } else { 2 }, iterations);
            let (normal, reached) = warmup::explore(model, monitor, &refined, team, rng)?;
            // Chains can leave a mode for a wider neighbour, and take its approximation with them.
            is_left = modes.len() > 1 && !normal.resembles(&mode.normal);
            (worst_misfit, warmed) = (worst_misfit.max(misfit), warmed.max(iterations));
            normals.push(normal);
            ends.push(reached);
        }
        if is_left {
            let mut laplace = mode.normal.clone();
            laplace.step *= 0.5;
            normals.push(laplace);
        }
        weights.resize(normals.len(), weight(mode));
    }
    let chances: Vec<f64> = modes.iter().take(ends.len()).map(weight).collect();
    let start = |chain: usize| {
        let ends = &ends[if chain == 0 { 0 } else { categorical(&chances, rng) }];
        ends[chain % ends.len()].clone()
    };
    let starts = (0..chains).map(start).collect();
    let mut ordering = SoftOrdering::around(&model.layout, &normals[0]);
    let peaks = modes.into_iter().map(|mode| mode.normal.centre).collect();
    let modes = Proposal::of_modes(normals, weights, worst_misfit);
    let proposal = ordering.cover(&modes, rng);
    let approximation = Approximation {
        modes,
        ordered_modes: proposal.clone(),
        peaks,
        proposal,
        components: Vec::new(),
    };
    Ok(Warmed { approximation, ordering, starts, iterations: warmed })
}

impl Approximation {
    /// Learns from `draws`, which `ordering` has ordered. NUTS is tuned to this `acceptance` rate.
    pub fn learn(
        &mut self,
        (model, monitor): (&Model, &Monitor),
        (draws, ordering): (&[Vec<f64>], &mut SoftOrdering),
        acceptance: f64,
        rng: &mut Rng,
    ) {
        self.ordered_modes = ordering.cover(&self.modes, rng);
        let all: Vec<&[f64]> = draws.iter().map(Vec::as_slice).collect();
        self.proposal = Proposal::learn_beside(&all, &self.ordered_modes, rng);

        // Each step is tuned on the draws for which its normal would be chosen.
        let proposal = &mut self.proposal;
        let mut members: Vec<_> =
            proposal.normals.iter().map(|_| (Vec::new(), fork(rng))).collect();
        let mut location = proposal.location();
        for draw in draws.iter().step_by(draws.len().div_ceil(1500)) {
            proposal.locate(draw, &mut location);
            members[categorical(&location.shares, rng)].0.push(draw);
        }
        let siblings = members.len();
        proposal.normals.par_iter_mut().zip(members).for_each(|(normal, (members, mut rng))| {
            let start = |evaluator: &mut Evaluator, _: Option<&Point>, rng: &mut Rng| {
                Point::at(
                    members.choose(rng).map_or(&normal.centre, |draw| draw).clone(),
                    evaluator,
                )
            };
            let window = Window { iterations: members.len().min(30), acceptance, max_depth: 2 };
            let evaluator = &mut Evaluator::new(model, monitor, siblings);
            normal.step = adapt_step(evaluator, normal, window, start, &mut rng).step;
        });
    }
}
