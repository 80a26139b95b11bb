//! NUTS on the parameters and the innovations of the effects together. Alternating between the two
//! crawls where the stand-ins leave them dependent. The innovations have a unit metric.

use super::plan::Walker;
use super::target::Posterior;
use super::tuning::*;
use crate::diagnostics::variance;
use crate::mcmc::adaptation::{Stretch, Window, adapt_step, refit};
use crate::mcmc::{Move, Normal, Nuts, Point, State, Tally, Target};
use crate::model::effects::{Joint, Sweep};
use crate::model::{Evaluator, Model};
use crate::random::Rng;
use crate::{Monitor, Result};
use nalgebra::DVector;
use rand::Rng as _;
use rayon::prelude::*;

pub struct JointNuts<'a> {
    metric: &'a Normal,
    nuts: Nuts,
}

impl<'a> JointNuts<'a> {
    pub fn new(metric: &'a Normal) -> Self {
        Self { metric, nuts: Nuts::default() }
    }
}

/// In many dimensions only fresh momenta change the energy, so a turn by half a circle is wasted.
pub fn short_depth(metric: &Normal) -> usize {
    ((SHORT_LENGTH / metric.step).log2().ceil() as usize).clamp(2, JOINT_DEPTH)
}

impl Move<Posterior<'_>> for JointNuts<'_> {
    fn step(
        &mut self,
        state: &mut State,
        target: &mut Posterior,
        rng: &mut Rng,
        tally: &mut Tally,
    ) {
        let depth =
            if rng.random_bool(LONG_SHARE) { JOINT_DEPTH } else { short_depth(self.metric) };
        let joint = &mut Joint::new(&mut target.evaluator);
        let mut point = joint.point(&state.point.position);
        let (start, limits) = (point.position.clone(), (self.metric.step, depth));
        let mut trajectory = self.nuts.transition(&mut point, joint, self.metric, limits, rng);
        tally.cost += (trajectory.leapfrogs + 1) as f64 * (joint.cost() + 2.0 * self.metric.cost());
        let mut free = joint.take(&point.position).to_vec();
        // NUTS has already weighed the densities. What is left is the tilt.
        let ln_hastings = state.point.log_density - point.log_density;
        if state.consider((&mut free, point.log_density), ln_hastings, target, rng) {
            tally.accepted += 1;
        } else {
            Joint::new(&mut target.evaluator).take(&start);
        }
        tally.divergences += usize::from(trajectory.divergent);
        trajectory.divergent |= tally.trajectory.is_some_and(|earlier| earlier.divergent);
        tally.trajectory = Some(trajectory);
    }
}

/// How far a change of innovations moves the other parameters: the squared shift of their mode,
/// in the widths of `normal`.
pub fn coupling(evaluator: &mut Evaluator, normal: &Normal, rng: &mut Rng) -> f64 {
    let (mut sweep, mut gradient) = (Sweep::default(), DVector::zeros(normal.centre.len()));
    let mut pull = |_| {
        (0..2).for_each(|_| _ = sweep.run(evaluator, &normal.centre, rng));
        evaluator.log_density(&normal.centre, Some(gradient.as_mut_slice()));
        normal.factor.tr_mul(&gradient)
    };
    let pulls: Vec<_> = (0..COUPLING_SWEEPS).map(&mut pull).collect();
    let spread = |j: usize| variance(&pulls.iter().map(|pull| pull[j]).collect::<Vec<_>>());
    (0..normal.centre.len()).map(spread).sum()
}

/// Moves `free` and the evaluator's innovations by so many trajectories, with an adapting step. The
/// points that it returns have the free parameters only.
pub fn walk(
    (evaluator, free): (&mut Evaluator, &mut Vec<f64>),
    metric: &Normal,
    iterations: usize,
    rng: &mut Rng,
) -> Stretch {
    let joint = &mut Joint::new(evaluator);
    let resume = |joint: &mut Joint, last: Option<&Point>, _: &mut Rng| {
        last.cloned().unwrap_or_else(|| joint.point(free))
    };
    let window =
        Window { iterations, acceptance: JOINT_ACCEPTANCE, max_depth: short_depth(metric) + 1 };
    let mut stretch = adapt_step(joint, metric, window, resume, rng);
    *free = joint.take(&stretch.visited[iterations - 1].position).to_vec();
    for point in &mut stretch.visited {
        (point.position, point.gradient) =
            (point.position[..free.len()].to_vec(), point.gradient[..free.len()].to_vec());
    }
    stretch
}

/// `normal`, with the step that would suit it if the innovations were standard normal.
pub fn first_metric(model: &Model, normal: &Normal) -> Normal {
    let mut metric = normal.clone();
    metric.step = 0.7 * Normal::normal_step(model.layout.extent());
    metric
}

/// Tunes the metric and its step on the walkers, in three windows.
pub fn adapt(
    (model, monitor): (&Model, &Monitor),
    mut metric: Normal,
    walkers: &mut [Walker],
) -> Result<Normal> {
    let (chains, size) = (walkers.len(), metric.centre.len());
    for (window, iterations) in [8 + size / 8, 12 + size / 4, 8].into_iter().enumerate() {
        let of_walker = |Walker { position, innovations, rng, .. }: &mut Walker| {
            let evaluator = &mut Evaluator::new(model, monitor, chains);
            evaluator.innovations().copy_from_slice(innovations);
            let stretch = walk((evaluator, position), &metric, iterations, rng);
            innovations.copy_from_slice(evaluator.innovations());
            stretch
        };
        let stretches: Vec<Stretch> = walkers.par_iter_mut().map(of_walker).collect();
        monitor.check()?;
        if window < 2 {
            metric =
                refit(&metric, stretches.iter().flat_map(|own| &own.visited)).unwrap_or(metric);
        }
        if window == 1 {
            // The many innovations limit the step, so the few parameters can take longer ones.
            let ratio = model.layout.extent() as f64 / size as f64;
            let root =
                &metric.factor * (ratio / INNOVATIONS_PER_STRETCH).powf(0.25).clamp(1.0, 2.0);
            metric = Normal::from_root(metric.centre.clone(), &root).unwrap_or(metric);
        }
        metric.step =
            (stretches.iter().map(|own| own.step.ln()).sum::<f64>() / chains as f64).exp();
    }
    Ok(metric)
}
