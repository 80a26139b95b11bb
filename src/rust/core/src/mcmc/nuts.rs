//! The No-U-Turn sampler with multinomial sampling, under the metric of a normal approximation. Any
//! coordinates after the normal's have a unit metric.

use super::normal::Normal;
use super::{Point, Target};
use crate::random::{self, Rng, accepts};
use crate::vector::{add_scaled, dot};
use rand::Rng as _;

pub const MAX_DEPTH: usize = 10;
const DIVERGENT_ENERGY: f64 = 1000.0;

#[derive(Clone, Copy, Debug, Default)]
pub struct Trajectory {
    pub acceptance: f64,
    pub step: f64,
    pub depth: usize,
    pub leapfrogs: usize,
    pub divergent: bool,
    pub energy: f64,
}

/// One end of the trajectory. The momentum and the force are in the metric's coordinates.
#[derive(Clone, Default)]
struct End {
    point: Point,
    momentum: Vec<f64>,
    force: Vec<f64>,
}

/// A run of leapfrog steps, in the order in which they were taken.
#[derive(Clone)]
struct Tree {
    sample: Point,
    energy: f64,
    ln_weight: f64,
    first: Vec<f64>,
    last: Vec<f64>,
    /// The sum of the momenta.
    total: Vec<f64>,
}

impl Tree {
    fn start_at(&mut self, end: &End, energy: f64, ln_weight: f64) {
        self.sample.copy_from(&end.point);
        (self.energy, self.ln_weight) = (energy, ln_weight);
        for momenta in [&mut self.first, &mut self.last, &mut self.total] {
            momenta.copy_from_slice(&end.momentum);
        }
    }

    /// Appends `next`, and returns whether the whole still moves apart. `eager` favours the new
    /// half, which is valid only at the top of the tree.
    fn absorb(&mut self, next: &mut Tree, eager: bool, rng: &mut Rng) -> bool {
        let gap = next.ln_weight - self.ln_weight;
        let ln_weight = self.ln_weight.max(next.ln_weight) + (-gap.abs()).exp().ln_1p();
        if accepts(if eager { gap } else { next.ln_weight - ln_weight }, rng) {
            std::mem::swap(&mut self.sample, &mut next.sample);
            self.energy = next.energy;
        }
        self.ln_weight = ln_weight;
        let apart = moves_apart(self, next);
        add_scaled(&mut self.total, 1.0, &next.total);
        std::mem::swap(&mut self.last, &mut next.last);
        apart
    }
}

kernel! {
    /// Checks the joined trees, and each with the nearest step of the other: without those two,
    /// a U-turn that falls on the joint goes unseen on nearly normal targets.
    fn moves_apart(a: &Tree, b: &Tree) -> bool {
        let mut apart = true;
        for (start, end, one, other) in [
            (&a.first, &b.last, &a.total, &b.total),
            (&a.first, &b.first, &a.total, &b.first),
            (&a.last, &b.last, &a.last, &b.total),
        ] {
            apart = apart
                && dot(start, one) + dot(start, other) > 0.0
                && dot(end, one) + dot(end, other) > 0.0;
        }
        apart
    }

    fn kick_and_drift(end: &mut End, metric: &Normal, step: f64) {
        add_scaled(&mut end.momentum, 0.5 * step, &end.force);
        let (momentum, further) = end.momentum.split_at(metric.centre.len());
        let (position, rest) = end.point.position.split_at_mut(momentum.len());
        metric.forward.add_product(step, momentum, position);
        add_scaled(rest, step, further);
    }

    /// Returns the energy.
    fn kick(end: &mut End, metric: &Normal, step: f64) -> f64 {
        let (gradient, further) = end.point.gradient.split_at(metric.centre.len());
        let (force, rest) = end.force.split_at_mut(gradient.len());
        force.fill(0.0);
        metric.transposed.add_product(1.0, gradient, force);
        rest.iter_mut().zip(further).for_each(|(force, slope)| *force = *slope);
        add_scaled(&mut end.momentum, 0.5 * step, &end.force);
        0.5 * dot(&end.momentum, &end.momentum) - end.point.log_density
    }
}

/// The buffers of one chain, so that transitions do not allocate.
#[derive(Default)]
pub struct Nuts {
    ends: [End; 2],
    trees: Vec<Tree>,
}

struct Builder<'a, T> {
    target: &'a mut T,
    metric: &'a Normal,
    rng: &'a mut Rng,
    report: Trajectory,
}

impl<T: Target> Builder<'_, T> {
    /// Takes `2^depth` steps from `end` into `trees[0]`; false if they diverge or turn back.
    fn grow(&mut self, end: &mut End, step: f64, depth: usize, trees: &mut [Tree]) -> bool {
        if depth == 0 {
            kick_and_drift(end, self.metric, step);
            end.point.refresh(self.target);
            let energy = kick(end, self.metric, step);
            let ln_weight = self.report.energy - energy;
            self.report.leapfrogs += 1;
            self.report.divergent = ln_weight.is_nan() || ln_weight < -DIVERGENT_ENERGY;
            if !self.report.divergent {
                self.report.acceptance += ln_weight.min(0.0).exp();
                trees[0].start_at(end, energy, ln_weight);
            }
            return !self.report.divergent;
        }
        if !self.grow(end, step, depth - 1, trees) {
            return false;
        }
        let (tree, rest) = trees.split_at_mut(1);
        self.grow(end, step, depth - 1, rest) && tree[0].absorb(&mut rest[0], false, self.rng)
    }
}

impl Nuts {
    fn new(dimension: usize, max_depth: usize) -> Self {
        let zeros = || vec![0.0; dimension];
        let point = Point { position: zeros(), gradient: zeros(), log_density: 0.0 };
        let end = End { point: point.clone(), momentum: zeros(), force: zeros() };
        let (first, last, total) = (zeros(), zeros(), zeros());
        let tree = Tree { sample: point, energy: 0.0, ln_weight: 0.0, first, last, total };
        Self { ends: [end.clone(), end], trees: vec![tree; max_depth + 2] }
    }

    /// Moves `point` by one transition, which is reversible for any fixed metric and step.
    pub fn transition(
        &mut self,
        point: &mut Point,
        target: &mut impl Target,
        metric: &Normal,
        (step, max_depth): (f64, usize),
        rng: &mut Rng,
    ) -> Trajectory {
        if self.trees.len() < max_depth + 2 {
            *self = Self::new(point.position.len(), max_depth);
        }
        let [backward, forward] = &mut self.ends;
        forward.point.copy_from(point);
        forward.momentum.fill_with(|| random::normal(rng));
        let energy = kick(forward, metric, 0.0);
        backward.point.copy_from(point);
        backward.momentum.copy_from_slice(&forward.momentum);
        backward.force.copy_from_slice(&forward.force);
        let (whole, trees) = self.trees.split_at_mut(1);
        let whole = &mut whole[0];
        whole.start_at(forward, energy, 0.0);

        let report = Trajectory { step, energy, ..Trajectory::default() };
        let mut builder = Builder { target, metric, rng, report };
        let mut heads_forward = true;
        while builder.report.depth < max_depth {
            if builder.rng.random() {
                heads_forward = !heads_forward;
                std::mem::swap(&mut whole.first, &mut whole.last);
            }
            let (end, step) =
                if heads_forward { (&mut *forward, step) } else { (&mut *backward, -step) };
            if !builder.grow(end, step, builder.report.depth, trees) {
                break;
            }
            builder.report.depth += 1;
            if !whole.absorb(&mut trees[0], true, builder.rng) {
                break;
            }
        }
        std::mem::swap(point, &mut whole.sample);
        let acceptance = builder.report.acceptance / builder.report.leapfrogs as f64;
        Trajectory { acceptance, energy: whole.energy, ..builder.report }
    }
}
