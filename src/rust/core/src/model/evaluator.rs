//! The log posterior and its gradient, with the working memory that one chain needs for them.

use super::prior::{Slopes, State};
use super::surrogate::Surrogate;
use super::{Batch, Evaluation, Model};
use crate::Monitor;
use crate::mcmc::{DENSITY_COST, Point, Target};
use crate::vector::add_scaled;
use rayon::prelude::*;

/// The rows are cut into segments that depend only on the data, and their sums are added in order,
/// so the result is the same on any number of threads.
const MOST_SEGMENTS: usize = 16;
const LEAST_SEGMENT_NANOSECONDS: f64 = 100_000.0;

struct Segment<'a> {
    batches: &'a [Batch],
    evaluation: Evaluation,
    /// For each batch, its units' classes; empty if they are not held.
    held: Vec<Vec<u8>>,
    /// One for each point.
    log_lik: Vec<f64>,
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
    working: Vec<f64>,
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
        let count = ((exact_cost / LEAST_SEGMENT_NANOSECONDS) as usize).clamp(1, MOST_SEGMENTS);
        let width = model.layout.width();
        let segment = |batches| Segment {
            batches,
            evaluation: Evaluation::new(batches, model.k()),
            held: Vec::new(),
            log_lik: Vec::new(),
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

    fn take(&mut self, points: &[&[f64]]) {
        let layout = &self.model.layout;
        self.working.resize(points.len() * layout.width(), 0.0);
        for (point, working) in points.iter().zip(self.working.chunks_mut(layout.width())) {
            layout.decode(point, working);
        }
    }

    /// One pass over the rows for all points taken. A gradient is for a single point.
    fn sum_segments(&mut self, with_gradient: bool) {
        let (layout, monitor) = (&self.model.layout, self.monitor);
        let points = self.working.chunks(layout.width());
        let evaluate = |Segment { batches, evaluation, held, log_lik, slope }: &mut Segment| {
            slope.fill(0.0);
            log_lik.clear();
            // NaN makes every caller wind up quickly.
            log_lik.resize(points.len(), monitor.check().map_or(f64::NAN, |()| 0.0));
            for (index, batch) in batches.iter().enumerate().take_while(|_| monitor.check().is_ok())
            {
                evaluation.held.clear();
                evaluation.held.extend(held.get(index).into_iter().flatten());
                for (working, log_lik) in points.clone().zip(&mut *log_lik) {
                    *log_lik += batch.evaluate(layout, working, evaluation);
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
        segments.iter().map(|segment| segment.log_lik[index]).sum()
    }

    /// Adds the prior of the point with this index to its likelihood.
    fn finish(&mut self, index: usize, free: &[f64], gradient: Option<&mut [f64]>) -> f64 {
        let (layout, log_lik) = (&self.model.layout, self.summed(index));
        self.slope.fill(0.0);
        let segments = if self.is_surrogate { self.surrogate.as_slice() } else { &self.segments };
        segments.iter().for_each(|segment| add_scaled(&mut self.slope, 1.0, &segment.slope));
        let wanted = gradient.is_some();
        let gradient = gradient.unwrap_or(&mut self.unused_gradient);
        let working = &self.working[index * layout.width()..][..layout.width()];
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

    pub fn log_likelihood(&mut self, point: &[f64]) -> f64 {
        self.take(&[point]);
        self.sum_segments(false);
        self.summed(0)
    }
}

/// The log posterior density of the free parameters, with all its constants.
impl Target for Evaluator<'_> {
    fn log_density(&mut self, point: &[f64], gradient: Option<&mut [f64]>) -> f64 {
        self.take(&[point]);
        self.sum_segments(gradient.is_some());
        self.finish(0, point, gradient)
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
        if self.surrogate.is_some() {
            return points.iter().map(|point| self.log_density(point, None)).collect();
        }
        self.take(points);
        self.sum_segments(false);
        points.iter().enumerate().map(|(index, point)| self.finish(index, point, None)).collect()
    }

    fn cost(&self) -> f64 {
        self.cost
    }
}
