//! The log posterior and its gradient, with the working memory that one chain needs for them.

use super::Model;
use super::likelihood::{Batch, Evaluation};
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
    log_lik: f64,
    slope: Vec<f64>,
}

pub struct Evaluator<'a> {
    pub model: &'a Model<'a>,
    monitor: &'a Monitor,
    segments: Vec<Segment<'a>>,
    /// Whether to offer segments to other threads.
    shares_rows: bool,
    free: Vec<f64>,
    working: Vec<f64>,
    slope: Vec<f64>,
    unused_gradient: Vec<f64>,
}

impl<'a> Evaluator<'a> {
    /// `siblings` is how many evaluators run at once; threads beyond those help with the rows.
    pub fn new(model: &'a Model<'a>, monitor: &'a Monitor, siblings: usize) -> Self {
        let count = ((model.cost() / LEAST_SEGMENT_NANOSECONDS) as usize).clamp(1, MOST_SEGMENTS);
        let width = model.space.width();
        let segment = |batches| Segment {
            batches,
            evaluation: Evaluation::new(batches, model.k()),
            log_lik: 0.0,
            slope: vec![0.0; width],
        };
        let segments = model.batches.chunks(model.batches.len().div_ceil(count)).map(segment);
        Self {
            model,
            monitor,
            segments: segments.filter(|_| !model.spec.prior_only).collect(),
            shares_rows: count > 1 && rayon::current_num_threads() > siblings,
            free: vec![0.0; model.space.dimension()],
            working: vec![0.0; width],
            slope: vec![0.0; width],
            unused_gradient: vec![0.0; model.space.dimension()],
        }
    }

    fn sum_segments(&mut self, with_gradient: bool) -> f64 {
        let (space, monitor) = (&self.model.space, self.monitor);
        space.decode(&self.free, &mut self.working);
        let working = &self.working[..];
        let evaluate = |segment: &mut Segment| {
            segment.slope.fill(0.0);
            // NaN makes every caller wind up quickly.
            segment.log_lik = monitor.check().map_or(f64::NAN, |()| 0.0);
            for batch in segment.batches.iter().take_while(|_| monitor.check().is_ok()) {
                segment.log_lik += batch.evaluate(space, working, &mut segment.evaluation);
                if with_gradient {
                    batch.add_gradient(space, working, &mut segment.evaluation, &mut segment.slope);
                }
            }
        };
        if self.shares_rows {
            self.segments.par_iter_mut().for_each(evaluate);
        } else {
            self.segments.iter_mut().for_each(evaluate);
        }
        self.slope.fill(0.0);
        self.segments.iter().for_each(|segment| add_scaled(&mut self.slope, 1.0, &segment.slope));
        self.segments.iter().map(|segment| segment.log_lik).sum()
    }

    /// Takes the free parameters from `point`, and returns the log Jacobian of doing so.
    fn move_to(&mut self, point: &[f64]) -> f64 {
        self.free.copy_from_slice(point);
        self.model.unwhiten(&mut self.free)
    }

    pub fn log_likelihood(&mut self, point: &[f64]) -> f64 {
        self.move_to(point);
        self.sum_segments(false)
    }

    /// The log posterior density, with all its constants; minus infinity where it cannot be computed.
    pub fn log_density(&mut self, point: &[f64], gradient: Option<&mut [f64]>) -> f64 {
        let (jacobian, with_gradient) = (self.move_to(point), gradient.is_some());
        let log_lik = self.sum_segments(with_gradient);
        let gradient = gradient.unwrap_or(&mut self.unused_gradient);
        let prior = self.model.space.finish(&self.working, &mut self.slope, gradient);
        if let Some(whitening) = self.model.whitening.filter(|_| with_gradient) {
            whitening.pull_back(point, &self.free, gradient);
        }
        let value = log_lik + prior.density + prior.jacobian + jacobian;
        let usable = value.is_finite() && gradient.iter().all(|slope| slope.is_finite());
        if usable { value } else { f64::NEG_INFINITY }
    }
}
