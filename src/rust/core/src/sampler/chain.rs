//! One Markov chain: NUTS within a chart, jumps across the atlas, and reseating of the labels.
//! Each move leaves the posterior exactly invariant, however poor the atlas is.

use super::atlas::{Atlas, Location};
use super::nursery::Nursery;
use super::nuts::{Nuts, Point, Trajectory};
use super::slots::Slots;
use crate::model::Evaluator;
use crate::random::{Rng, accepts, categorical};
use crate::{Monitor, Result};
use rand::seq::IndexedMutRandom;

/// What one iteration does.
#[derive(Clone, Copy, Debug)]
pub struct Recipe {
    /// Steps per kept draw.
    pub steps: usize,
    /// Jumps per step.
    pub jumps: usize,
    /// With one chart, how many jumps are evaluated together, in the hope that all are accepted.
    pub foresight: usize,
    /// Rebirths of a light component per step.
    pub rebirths: usize,
    /// NUTS runs in one of this many steps.
    pub nuts_period: usize,
    pub max_depth: usize,
}

/// What a chain keeps between runs.
// Aligned so that walkers on different threads share no cache line.
#[derive(Clone)]
#[repr(align(128))]
pub struct Walker {
    pub position: Vec<f64>,
    /// The label that the component in each slot would have, had nothing been reseated.
    pub labels: Vec<usize>,
    pub rng: Rng,
}

pub struct Draw {
    pub position: Vec<f64>,
    pub labels: Vec<usize>,
    pub log_density: f64,
    /// Known if the latest move happened to leave it.
    pub lprior: Option<f64>,
    /// The latest trajectory; it is divergent if any was since the previous draw.
    pub trajectory: Trajectory,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub trajectories: usize,
    pub leapfrogs: usize,
    pub divergences: usize,
    pub jumps: usize,
    pub accepted_jumps: usize,
    /// Steps after which another seating was not negligible.
    pub doubts: usize,
}

impl std::iter::Sum for Tally {
    fn sum<I: Iterator<Item = Self>>(tallies: I) -> Self {
        tallies.fold(Self::default(), |a, b| Self {
            trajectories: a.trajectories + b.trajectories,
            leapfrogs: a.leapfrogs + b.leapfrogs,
            divergences: a.divergences + b.divergences,
            jumps: a.jumps + b.jumps,
            accepted_jumps: a.accepted_jumps + b.accepted_jumps,
            doubts: a.doubts + b.doubts,
        })
    }
}

#[derive(Clone)]
struct State {
    point: Point,
    has_gradient: bool,
    lprior: Option<f64>,
    ln_seating: f64,
    location: Location,
}

pub struct Chain<'a, 'm> {
    evaluator: Evaluator<'m>,
    atlas: &'a Atlas,
    slots: Slots<'m>,
    nurseries: Vec<Nursery>,
    recipe: Recipe,
    walker: &'a mut Walker,
    nuts: Nuts,
    current: State,
    proposed: State,
    /// Jumps that follow one from another, the first of them last. Void once the chain goes elsewhere.
    foreseen: Vec<State>,
    trajectory: Trajectory,
    tally: Tally,
}

impl<'a, 'm> Chain<'a, 'm> {
    pub fn new(
        mut evaluator: Evaluator<'m>,
        atlas: &'a Atlas,
        slots: Slots<'m>,
        nurseries: Vec<Nursery>,
        recipe: Recipe,
        walker: &'a mut Walker,
    ) -> Self {
        let point = Point::at(walker.position.clone(), &mut evaluator);
        let state = |point| State {
            point,
            has_gradient: true,
            lprior: None,
            ln_seating: 0.0,
            location: atlas.location(),
        };
        let mut chain = Self {
            nuts: Nuts::new(atlas.dimension()),
            proposed: state(point.clone()),
            current: state(point),
            foreseen: Vec::new(),
            trajectory: Trajectory::default(),
            tally: Tally::default(),
            evaluator,
            atlas,
            slots,
            nurseries,
            recipe,
            walker,
        };
        chain.atlas.locate(&chain.current.point.position, &mut chain.current.location);
        chain.current.ln_seating = chain.slots.ln_probability(&chain.current.point.position);
        chain.reseat();
        chain
    }

    pub fn run(mut self, iterations: usize, monitor: &Monitor) -> Result<(Vec<Draw>, Tally)> {
        let mut draws = Vec::with_capacity(iterations);
        for iteration in 0..iterations {
            let before = self.tally;
            for step in 0..self.recipe.steps {
                if (iteration * self.recipe.steps + step) % self.recipe.nuts_period == 0 {
                    self.glide();
                }
                for jump in 0..self.recipe.jumps {
                    self.jump(jump);
                }
                (0..self.recipe.rebirths).for_each(|_| self.rebirth());
                self.reseat();
                monitor.check()?;
            }
            monitor.advance(1)?;
            draws.push(Draw {
                position: self.current.point.position.clone(),
                labels: self.walker.labels.clone(),
                log_density: self.current.point.log_density,
                lprior: self.current.lprior,
                trajectory: Trajectory {
                    divergent: self.tally.divergences > before.divergences,
                    ..self.trajectory
                },
            });
        }
        self.walker.position = self.current.point.position;
        Ok((draws, self.tally))
    }

    /// NUTS in a chart drawn by its share here. The chart must be as likely a choice at the end.
    fn glide(&mut self) {
        self.foreseen.clear();
        let Self { current, proposed, evaluator, walker: Walker { rng, .. }, atlas, .. } = self;
        if !std::mem::replace(&mut current.has_gradient, true) {
            current.point.refresh(evaluator);
        }
        let index = categorical(&current.location.shares, rng);
        let chart = &atlas.charts[index];
        proposed.point.copy_from(&current.point);
        let settings = (chart.step, self.recipe.max_depth);
        self.trajectory =
            self.nuts.transition(&mut proposed.point, evaluator, chart, settings, rng);
        self.tally.trajectories += 1;
        self.tally.leapfrogs += self.trajectory.leapfrogs;
        self.tally.divergences += usize::from(self.trajectory.divergent);

        (proposed.has_gradient, proposed.lprior) = (true, None);
        proposed.ln_seating = self.slots.ln_probability(&proposed.point.position);
        if self.recipe.jumps > 0 || atlas.charts.len() > 1 {
            atlas.locate(&proposed.point.position, &mut proposed.location);
        }
        let choice = proposed.location.shares[index] / current.location.shares[index];
        if accepts(proposed.ln_seating - current.ln_seating + choice.ln(), rng) {
            std::mem::swap(current, proposed);
        }
    }

    /// Among several charts, every other `turn` is a transfer.
    fn jump(&mut self, turn: usize) {
        if self.recipe.foresight > 1 && self.foreseen.is_empty() {
            self.foresee();
        }
        let Self { current, proposed, walker: Walker { rng, .. }, atlas, .. } = self;
        if let Some(foreseen) = self.foreseen.pop() {
            *proposed = foreseen;
        } else {
            let position = &mut proposed.point.position;
            if atlas.charts.len() == 1 {
                atlas.mirror(&current.location, position, &mut proposed.location, rng);
            } else if turn % 2 == 0 {
                atlas.draw(position, &mut proposed.location, rng);
            } else if !atlas.transfer(&current.point.position, &mut current.location, position, rng)
            {
                return;
            }
            proposed.point.log_density = self.evaluator.log_density(position, None);
            proposed.lprior = Some(self.evaluator.lprior);
            atlas.locate(position, &mut proposed.location);
        }
        self.tally.jumps += 1;
        proposed.has_gradient = false;
        proposed.ln_seating = self.slots.ln_probability(&proposed.point.position);
        let excess =
            |state: &State| state.point.log_density + state.ln_seating - state.location.ln_density;
        if accepts(excess(proposed) - excess(current), rng) {
            self.tally.accepted_jumps += 1;
            std::mem::swap(current, proposed);
        } else {
            self.foreseen.clear();
        }
    }

    fn foresee(&mut self) {
        let Self { current, foreseen, walker: Walker { rng, .. }, atlas, .. } = self;
        for _ in 0..self.recipe.foresight {
            let from = foreseen.last().unwrap_or(current);
            let mut next = State { lprior: None, ..from.clone() };
            atlas.mirror(&from.location, &mut next.point.position, &mut next.location, rng);
            atlas.locate(&next.point.position, &mut next.location);
            foreseen.push(next);
        }
        foreseen.reverse();
        let densities =
            self.evaluator.log_densities(foreseen.iter().map(|state| &state.point.position[..]));
        foreseen.iter_mut().zip(densities).for_each(|(state, x)| state.point.log_density = x);
    }

    fn rebirth(&mut self) {
        let Self { current, proposed, walker: Walker { rng, .. }, nurseries, evaluator, .. } = self;
        let Some(nursery) = nurseries.choose_mut(rng) else { return };
        self.foreseen.clear();
        let position = &mut proposed.point.position;
        position.copy_from_slice(&current.point.position);
        let hastings = nursery.propose(&evaluator.model.layout, position, rng);
        proposed.has_gradient = false;
        proposed.ln_seating = self.slots.ln_probability(position);
        proposed.point.log_density = evaluator.log_density(position, None);
        proposed.lprior = Some(evaluator.lprior);
        let height = |state: &State| state.point.log_density + state.ln_seating;
        if accepts(height(proposed) - height(current) + hastings, rng) {
            self.atlas.locate(&proposed.point.position, &mut proposed.location);
            std::mem::swap(current, proposed);
        }
    }

    /// A Gibbs step on the seating.
    fn reseat(&mut self) {
        let Self { current, walker, .. } = self;
        if current.ln_seating == 0.0 {
            return;
        }
        self.tally.doubts += usize::from(current.ln_seating < -1e-3);
        let position = &mut current.point.position;
        let order = self.slots.draw(position, &mut walker.rng);
        if !order.is_sorted() {
            self.foreseen.clear();
            self.evaluator.model.layout.permute(&order, position);
            walker.labels = order.iter().map(|&from| walker.labels[from]).collect();
            current.has_gradient = false;
            current.ln_seating = self.slots.ln_probability(position);
            self.atlas.locate(position, &mut current.location);
        }
    }
}
