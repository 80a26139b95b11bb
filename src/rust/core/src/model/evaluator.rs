//! The log posterior and its gradient, with the working memory that one chain needs for them.

use super::prior::{Slopes, State};
use super::{Batch, Evaluation, Model};
use crate::Monitor;
use crate::vector::add_scaled;
use rayon::prelude::*;

/// The rows are cut into segments that depend only on the data, and their sums are added in order,
/// so the result is the same on any number of threads.
const MOST_SEGMENTS: usize = 16;
const LEAST_SEGMENT_NANOSECONDS: f64 = 100_000.0;

struct Segment<'a> {
    batches: &'a [Batch],
    evaluation: Evaluation,
    /// One for each point.
    log_lik: Vec<f64>,
    slope: Vec<f64>,
}

pub struct Evaluator<'a> {
    pub model: &'a Model<'a>,
    monitor: &'a Monitor,
    segments: Vec<Segment<'a>>,
    /// Whether to offer segments to other threads.
    shares_rows: bool,
    /// The free and the working parameters of the points, end to end.
    free: Vec<f64>,
    working: Vec<f64>,
    slope: Vec<f64>,
    unused_gradient: Vec<f64>,
    /// The log prior density of the reported parameters, at the latest point.
    pub lprior: f64,
}

impl<'a> Evaluator<'a> {
    /// `siblings` is how many evaluators run at once; threads beyond those help with the rows.
    pub fn new(model: &'a Model<'a>, monitor: &'a Monitor, siblings: usize) -> Self {
        let count = ((model.cost() / LEAST_SEGMENT_NANOSECONDS) as usize).clamp(1, MOST_SEGMENTS);
        let width = model.layout.width();
        let segment = |batches| Segment {
            batches,
            evaluation: Evaluation::new(batches, model.k()),
            log_lik: Vec::new(),
            slope: vec![0.0; width],
        };
        let segments = model.batches.chunks(model.batches.len().div_ceil(count)).map(segment);
        Self {
            model,
            monitor,
            segments: segments.filter(|_| !model.spec.prior_only).collect(),
            shares_rows: count > 1 && rayon::current_num_threads() > siblings,
            free: Vec::new(),
            working: Vec::new(),
            slope: vec![0.0; width],
            lprior: f64::NAN,
            unused_gradient: vec![0.0; model.layout.dimension()],
        }
    }

    /// Adds a point to `working`, and returns the log Jacobian of its free parameters.
    fn take(&mut self, point: &[f64]) -> f64 {
        let (layout, start) = (&self.model.layout, self.working.len());
        self.free.truncate(start / layout.width() * point.len());
        self.free.extend_from_slice(point);
        let free = self.free.rchunks_mut(point.len().max(1)).next().unwrap_or_default();
        let jacobian = self.model.unwhiten(free);
        self.working.resize(start + layout.width(), 0.0);
        layout.decode(free, &mut self.working[start..]);
        jacobian
    }

    /// One pass over the rows for all points taken. A gradient is for a single point.
    fn sum_segments(&mut self, with_gradient: bool) {
        let (layout, monitor) = (&self.model.layout, self.monitor);
        let points = self.working.chunks(layout.width());
        let evaluate = |Segment { batches, evaluation, log_lik, slope }: &mut Segment| {
            slope.fill(0.0);
            log_lik.clear();
            // NaN makes every caller wind up quickly.
            log_lik.resize(points.len(), monitor.check().map_or(f64::NAN, |()| 0.0));
            for batch in batches.iter().take_while(|_| monitor.check().is_ok()) {
                for (working, log_lik) in points.clone().zip(&mut *log_lik) {
                    *log_lik += batch.evaluate(layout, working, evaluation);
                    if with_gradient {
                        batch.add_gradient(layout, working, evaluation, slope);
                    }
                }
            }
        };
        if self.shares_rows {
            self.segments.par_iter_mut().for_each(evaluate);
        } else {
            self.segments.iter_mut().for_each(evaluate);
        }
    }

    fn summed(&self, index: usize) -> f64 {
        self.segments.iter().map(|segment| segment.log_lik[index]).sum()
    }

    /// Adds the prior of the point with this index to its likelihood.
    fn finish(&mut self, index: usize, gradient: Option<&mut [f64]>) -> f64 {
        let (layout, log_lik) = (&self.model.layout, self.summed(index));
        self.slope.fill(0.0);
        self.segments.iter().for_each(|segment| add_scaled(&mut self.slope, 1.0, &segment.slope));
        let wanted = gradient.is_some();
        let gradient = gradient.unwrap_or(&mut self.unused_gradient);
        let working = &self.working[index * layout.width()..][..layout.width()];
        let free = &self.free[index * layout.dimension()..][..layout.dimension()];
        let slopes = &mut Slopes { by_free: gradient, by_working: &mut self.slope, wanted };
        let prior = layout.log_prior(State { free, working }, slopes);
        self.lprior = prior.density;
        let value = log_lik + prior.total();
        let usable =
            value.is_finite() && (!wanted || gradient.iter().all(|slope| slope.is_finite()));
        if usable { value } else { f64::NEG_INFINITY }
    }

    pub fn log_likelihood(&mut self, point: &[f64]) -> f64 {
        self.working.clear();
        self.take(point);
        self.sum_segments(false);
        self.summed(0)
    }

    /// The log posterior density, with all its constants; minus infinity where it cannot be computed.
    pub fn log_density(&mut self, point: &[f64], mut gradient: Option<&mut [f64]>) -> f64 {
        self.working.clear();
        let jacobian = self.take(point);
        self.sum_segments(gradient.is_some());
        let density = self.finish(0, gradient.as_deref_mut());
        if let Some((whitening, gradient)) = self.model.whitening.zip(gradient) {
            whitening.pull_back(point, &self.free, gradient);
        }
        // `max` also replaces NaN.
        f64::NEG_INFINITY.max(density + jacobian)
    }

    /// Several densities at once. Rows that overflow the caches are then fetched only once.
    pub fn log_densities<'p>(&mut self, points: impl Iterator<Item = &'p [f64]>) -> Vec<f64> {
        self.working.clear();
        let jacobians: Vec<f64> = points.map(|point| self.take(point)).collect();
        self.sum_segments(false);
        let density =
            |(index, jacobian)| f64::NEG_INFINITY.max(self.finish(index, None) + jacobian);
        jacobians.into_iter().enumerate().map(density).collect()
    }
}
