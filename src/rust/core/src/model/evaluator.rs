//! The log posterior and its gradient, with the working memory that one chain needs for them.

use super::effects::Latent;
use super::prior::{Slopes, State};
use super::surrogate::Surrogate;
use super::{Batch, Evaluation, Model};
use crate::Monitor;
use crate::mcmc::{DENSITY_COST, Point, Target};
use crate::vector::{add_scaled, dot};
use rayon::prelude::*;

/// The rows are cut into segments that depend only on the data, and their sums are added in order,
/// so the result is the same on any number of threads.
const MOST_SEGMENTS: usize = 16;
/// Each segment has a gradient by all effects to clear and to add.
const MOST_SEGMENTS_WITH_EFFECTS: usize = 4;
const LEAST_SEGMENT_NANOSECONDS: f64 = 100_000.0;

struct Segment<'a> {
    batches: &'a [Batch],
    evaluation: Evaluation,
    /// For each batch, its units' classes; empty if they are not held.
    held: Vec<Vec<u8>>,
    /// One for each point.
    log_lik: Vec<f64>,
    /// With effects: that of each unit.
    units: Vec<f64>,
    slope: Vec<f64>,
}

pub struct Evaluator<'a> {
    pub model: &'a Model<'a>,
    monitor: &'a Monitor,
    segments: Vec<Segment<'a>>,
    surrogate: Option<Segment<'a>>,
    /// Whether the latest sums are the surrogate's, and whether they may be.
    is_surrogate: bool,
    wants_exact: bool,
    /// Whether to offer segments to other threads.
    shares_rows: bool,
    /// The working parameters of the points, end to end.
    pub(super) working: Vec<f64>,
    pub(super) latent: Latent,
    /// With effects: the point that `working` holds, and whether the segments' units are its.
    taken: Vec<f64>,
    is_evaluated: bool,
    slope: Vec<f64>,
    unused_gradient: Vec<f64>,
    cost: f64,
    exact_cost: f64,
    /// Rough nanoseconds so far.
    pub spent: f64,
}

impl<'a> Evaluator<'a> {
    /// `siblings` is how many evaluators run at once; threads beyond those help with the rows.
    pub fn new(model: &'a Model<'a>, monitor: &'a Monitor, siblings: usize) -> Self {
        let (cost, exact_cost) = (model.cost(), model.exact_cost());
        let most = if model.effects.is_some() { MOST_SEGMENTS_WITH_EFFECTS } else { MOST_SEGMENTS };
        let count = ((exact_cost / LEAST_SEGMENT_NANOSECONDS) as usize).clamp(1, most);
        let width = model.layout.extent();
        let segment = |batches| Segment {
            batches,
            evaluation: Evaluation::new(batches, model.k()),
            held: Vec::new(),
            log_lik: Vec::new(),
            units: Vec::new(),
            slope: vec![0.0; width],
        };
        let segments = model.batches.chunks(model.batches.len().div_ceil(count)).map(segment);
        Self {
            model,
            monitor,
            surrogate: model.surrogate.as_ref().map(|small| segment(&small.batches)),
            is_surrogate: false,
            wants_exact: false,
            segments: segments.filter(|_| !model.spec.prior_only).collect(),
            shares_rows: count > 1 && rayon::current_num_threads() > siblings,
            working: Vec::new(),
            latent: Latent::new(model.innovations.to_vec()),
            taken: Vec::new(),
            is_evaluated: false,
            slope: vec![0.0; width],
            cost,
            exact_cost,
            spent: 0.0,
            unused_gradient: vec![0.0; model.layout.dimension()],
        }
    }

    /// Holds each distinct unit to a class, until this is called with `None`.
    pub fn hold_classes(&mut self, classes: Option<&[u8]>) {
        self.wants_exact = classes.is_some();
        let mut classes = classes.map(|classes| classes.iter().copied());
        for segment in &mut self.segments {
            let of_batch = |batch: &Batch| {
                let mut held: Vec<u8> =
                    classes.as_mut()?.take(batch.block.units().sources.len()).collect();
                batch.known.iter().for_each(|&(unit, class)| held[unit] = class as u8);
                Some(held)
            };
            segment.held = segment.batches.iter().filter_map(of_batch).collect();
        }
    }

    pub(super) fn take(&mut self, points: &[&[f64]]) {
        let layout = &self.model.layout;
        if self.model.effects.is_some() && self.taken == points[0] {
            return;
        }
        self.working.resize(points.len() * layout.extent(), 0.0);
        for (point, working) in points.iter().zip(self.working.chunks_mut(layout.extent())) {
            layout.decode(point, working);
        }
        if let Some(effects) = &self.model.effects {
            effects.decode(layout, &mut self.working, &mut self.latent);
            points[0].clone_into(&mut self.taken);
            self.is_evaluated = false;
        }
    }

    /// The working parameters at `free`, with their effects.
    pub fn working_at(&mut self, free: &[f64]) -> &[f64] {
        self.take(&[free]);
        &self.working
    }

    /// The innovations, for the caller to read or to change.
    pub fn innovations(&mut self) -> &mut [f64] {
        self.taken.clear();
        &mut self.latent.z
    }

    /// Takes the innovations that give `effects` at `free`, but for those of units.
    pub fn set_effects(&mut self, free: &[f64], effects: &[f64]) {
        self.take(&[free]);
        self.working[self.model.layout.width()..].copy_from_slice(effects);
        if let Some(own) = &self.model.effects {
            own.encode(&self.model.layout, &mut self.working, &mut self.latent);
        }
        self.is_evaluated = false;
    }

    pub(super) fn has_evaluated(&self, free: &[f64]) -> bool {
        self.is_evaluated && self.taken == free
    }

    /// Each unit's log likelihood: under `working` if `afresh`, or else as it was last evaluated.
    pub(super) fn write_units(&mut self, afresh: bool, units: &mut Vec<f64>) {
        if afresh {
            self.sum_segments(false);
        }
        units.clear();
        self.segments.iter().for_each(|segment| units.extend_from_slice(&segment.units));
    }

    /// The log density, once the effects in `working` have been changed and their `units` are known.
    pub(super) fn density_given(&mut self, free: &[f64], mut units: &[f64]) -> f64 {
        let mut log_lik = self.effects_prior();
        for entries in self.model.batches.iter().map(|batch| batch.block.units()) {
            let Some((own, rest)) = units.split_at_checked(entries.sources.len()) else { break };
            (log_lik, units) = (log_lik + dot(own, &entries.frequency), rest);
        }
        self.is_evaluated = false;
        self.finish((0, log_lik), free, None)
    }

    fn effects_prior(&self) -> f64 {
        self.model
            .effects
            .as_ref()
            .map_or(0.0, |own| own.log_prior(&self.model.layout, &self.latent))
    }

    /// One pass over the rows for all points taken. A gradient is for a single point.
    fn sum_segments(&mut self, with_gradient: bool) {
        let (layout, monitor) = (&self.model.layout, self.monitor);
        let points = self.working.chunks(layout.extent());
        let keeps_units = self.model.effects.is_some();
        let evaluate =
            |Segment { batches, evaluation, held, log_lik, units, slope }: &mut Segment| {
                if with_gradient {
                    slope.fill(0.0);
                }
                units.clear();
                log_lik.clear();
                // NaN makes every caller wind up quickly.
                log_lik.resize(points.len(), monitor.check().map_or(f64::NAN, |()| 0.0));
                for (index, batch) in
                    batches.iter().enumerate().take_while(|_| monitor.check().is_ok())
                {
                    evaluation.held.clear();
                    evaluation.held.extend(held.get(index).into_iter().flatten());
                    for (working, log_lik) in points.clone().zip(&mut *log_lik) {
                        *log_lik += batch.evaluate(layout, working, evaluation);
                        if keeps_units {
                            units.extend_from_slice(
                                &evaluation.log_lik[..batch.block.units().sources.len()],
                            );
                        }
                        if with_gradient {
                            batch.add_gradient(layout, working, evaluation, slope);
                        }
                    }
                }
            };
        let serves =
            |small: &Surrogate| points.clone().all(|working| small.serves(working, layout.k()));
        self.is_surrogate =
            !self.wants_exact && self.model.surrogate.as_deref().is_some_and(serves);
        let cost = if self.is_surrogate { self.cost } else { self.exact_cost };
        self.spent += cost * if with_gradient { 1.0 } else { DENSITY_COST * points.len() as f64 };
        self.is_evaluated = true;
        if self.is_surrogate {
            self.surrogate.iter_mut().for_each(evaluate);
        } else if self.shares_rows {
            self.segments.par_iter_mut().for_each(evaluate);
        } else {
            self.segments.iter_mut().for_each(evaluate);
        }
    }

    fn summed(&self, index: usize) -> f64 {
        let segments = if self.is_surrogate { self.surrogate.as_slice() } else { &self.segments };
        segments.iter().map(|segment| segment.log_lik[index]).sum::<f64>() + self.effects_prior()
    }

    /// Adds the prior of the point with this index to its likelihood.
    fn finish(
        &mut self,
        (index, log_lik): (usize, f64),
        free: &[f64],
        gradient: Option<&mut [f64]>,
    ) -> f64 {
        let (layout, wanted) = (&self.model.layout, gradient.is_some());
        let working = &self.working[index * layout.extent()..][..layout.extent()];
        if wanted {
            self.slope.fill(0.0);
            let segments =
                if self.is_surrogate { self.surrogate.as_slice() } else { &self.segments };
            segments.iter().for_each(|segment| add_scaled(&mut self.slope, 1.0, &segment.slope));
            if let Some(effects) = &self.model.effects {
                effects.pull_back(layout, working, &mut self.latent, &mut self.slope);
            }
        }
        let gradient = gradient.unwrap_or(&mut self.unused_gradient);
        let slopes = &mut Slopes { by_free: gradient, by_working: &mut self.slope, wanted };
        let prior = layout.log_prior(State { free, working }, slopes);
        let value = log_lik + prior.total();
        let usable =
            value.is_finite() && (!wanted || gradient.iter().all(|slope| slope.is_finite()));
        if usable { value } else { f64::NEG_INFINITY }
    }

    /// The log prior of the free parameters, given their working form.
    pub fn log_prior(&mut self, free: &[f64], working: &[f64]) -> f64 {
        let (by_free, by_working) = (&mut self.unused_gradient[..], &mut self.slope[..]);
        let slopes = &mut Slopes { by_free, by_working, wanted: false };
        self.model.layout.log_prior(State { free, working }, slopes).total()
    }

    /// With effects, it includes their prior, and so is about the marginal likelihood.
    pub fn log_likelihood(&mut self, point: &[f64]) -> f64 {
        if let Some(quadrature) = &self.model.quadrature {
            return quadrature.log_likelihood(self, point);
        }
        self.take(&[point]);
        self.sum_segments(false);
        self.summed(0)
    }
}

/// The log posterior density of the free parameters, with all its constants.
impl Target for Evaluator<'_> {
    fn log_density(&mut self, point: &[f64], gradient: Option<&mut [f64]>) -> f64 {
        if gradient.is_none() {
            let log_lik = self.log_likelihood(point);
            return self.finish((0, log_lik), point, None);
        }
        self.take(&[point]);
        self.sum_segments(true);
        self.finish((0, self.summed(0)), point, gradient)
    }

    fn ln_correction(&mut self, point: &Point) -> Option<f64> {
        self.wants_exact = self.surrogate.as_ref().map(|_| true)?;
        let exact = self.log_density(&point.position, None);
        self.wants_exact = false;
        Some(exact - point.log_density)
    }

    /// Rows that overflow the caches are fetched only once.
    fn log_densities(&mut self, points: &[&[f64]]) -> Vec<f64> {
        // A point's density must not depend on its company.
        if self.surrogate.is_some() || self.model.effects.is_some() {
            return points.iter().map(|point| self.log_density(point, None)).collect();
        }
        self.take(points);
        self.sum_segments(false);
        points
            .iter()
            .enumerate()
            .map(|(index, point)| self.finish((index, self.summed(index)), point, None))
            .collect()
    }

    fn cost(&self) -> f64 {
        self.cost
    }
}
