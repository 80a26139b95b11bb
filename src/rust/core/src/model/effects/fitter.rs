//! Fits the stand-ins: first by Newton's steps to the effects' mode, and then by averaging over a
//! short chain. The caller may move the other parameters in between.

use super::curvature::Curvature;
use super::links::Links;
use super::{Effects, Sweep};
use crate::model::{Evaluator, Model};
use crate::random::Rng;
use crate::{Monitor, Result};
use std::sync::Arc;

/// The other parameters move so often. Before each move, Newton's steps go on until none is longer
/// than the first of these lengths. They are cut to the second, and there are at most so many.
const MOVES: usize = 4;
const NEWTON_LENGTHS: [f64; 2] = [0.3, 1.0];
const NEWTON_STEPS: usize = 15;
/// The states that each of two stand-ins is averaged over, and those between moves.
const STATES: [usize; 2] = [8, 24];
const STATES_PER_MOVE: usize = 4;

pub struct Fitter<'a> {
    pub model: Model<'a>,
    monitor: &'a Monitor,
    links: Arc<Links>,
    curvature: Curvature<'a>,
}

impl<'a> Fitter<'a> {
    /// The terms that are `held` keep their part of `effects`.
    pub fn new(
        model: &Model<'a>,
        (held, effects): (&[bool], &[f64]),
        monitor: &'a Monitor,
    ) -> Result<Self> {
        let (mut model, width) = (model.clone(), model.layout.width());
        let mut innovations = vec![0.0; model.layout.extent() - width];
        for (term, _) in model.layout.effects.iter().zip(held).filter(|(_, held)| **held) {
            let range = term.range().start - width..term.range().end - width;
            innovations[range.clone()].copy_from_slice(&effects[range]);
        }
        (model.effects, model.innovations) = (None, innovations.into());
        let links = Arc::new(Links::new(&model, held.to_vec()));
        Ok(Self { curvature: Curvature::new(&model)?, model, monitor, links })
    }

    /// With no term held.
    pub fn of_all(model: &Model<'a>, monitor: &'a Monitor) -> Result<Self> {
        Self::new(model, (&vec![false; model.layout.effects.len()], &[]), monitor)
    }

    fn refit(&mut self) -> Result<()> {
        self.model.effects =
            Some(Arc::new(Effects::new(&self.model, self.links.clone(), &self.curvature)));
        self.curvature.clear();
        self.monitor.check()
    }

    /// Leaves the innovations at 0, where the density is about Laplace's approximation.
    pub fn approach(
        &mut self,
        free: &mut Vec<f64>,
        mut improve: impl FnMut(&mut Evaluator, &mut Vec<f64>),
    ) -> Result<()> {
        let mut working = self.model.layout.decoded(free);
        working[self.model.layout.width()..].copy_from_slice(&self.model.innovations);
        for _ in 0..MOVES {
            for _ in 0..NEWTON_STEPS {
                self.curvature.observe(&working, true);
                self.refit()?;
                if self.step_towards_mode(free, &mut working) < NEWTON_LENGTHS[0] {
                    break;
                }
            }
            improve(&mut Evaluator::new(&self.model, self.monitor, 1), free);
            self.step_towards_mode(free, &mut working);
        }
        Ok(())
    }

    /// Returns the longest step that any effect was asked to take.
    fn step_towards_mode(&self, free: &[f64], working: &mut Vec<f64>) -> f64 {
        let (mut target, mut longest) = (self.model.decoded(free), 0.0f64);
        let sampled =
            self.model.layout.effects.iter().zip(&self.links.held).filter(|(_, held)| !**held);
        for at in sampled.flat_map(|(term, _)| term.effects().indices(term.copies)) {
            let step = target[at] - working[at];
            longest = longest.max(step.abs());
            target[at] = working[at] + step.clamp(-NEWTON_LENGTHS[1], NEWTON_LENGTHS[1]);
        }
        *working = target;
        longest
    }

    /// Follows `approach`, and leaves the innovations at a draw from about their posterior.
    pub fn refine(
        &mut self,
        free: &mut Vec<f64>,
        mut improve: impl FnMut(&mut Evaluator, &mut Vec<f64>),
        rng: &mut Rng,
    ) -> Result<()> {
        for states in STATES {
            let (mut evaluator, mut sweep) =
                (Evaluator::new(&self.model, self.monitor, 1), Sweep::default());
            for state in 0..states + STATES_PER_MOVE {
                sweep.run(&mut evaluator, free, rng);
                if state % STATES_PER_MOVE == STATES_PER_MOVE - 1 {
                    improve(&mut evaluator, free);
                    sweep = Sweep::default();
                }
                if state >= STATES_PER_MOVE {
                    self.curvature.observe(evaluator.working_at(free), false);
                }
            }
            let effects = evaluator.working_at(free)[self.model.layout.width()..].to_vec();
            self.model.innovations = Arc::from(&*evaluator.innovations());
            self.refit()?;
            let mut evaluator = Evaluator::new(&self.model, self.monitor, 1);
            evaluator.set_effects(free, &effects);
            self.model.innovations = Arc::from(&*evaluator.innovations());
        }
        Ok(())
    }
}
