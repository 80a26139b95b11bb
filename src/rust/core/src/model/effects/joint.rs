//! The density of the free parameters and the innovations together, as one vector.

use crate::mcmc::{Point, Target};
use crate::model::Evaluator;
use std::ops::Range;

pub struct Joint<'e, 'a> {
    pub evaluator: &'e mut Evaluator<'a>,
    /// The innovations that are sampled.
    spans: Vec<Range<usize>>,
}

impl<'e, 'a> Joint<'e, 'a> {
    pub fn new(evaluator: &'e mut Evaluator<'a>) -> Self {
        let layout = &evaluator.model.layout;
        let blocks = evaluator.model.effects.iter().flat_map(|effects| effects.blocks(layout));
        Self { spans: blocks.map(|block| block[0].innovations(layout)).collect(), evaluator }
    }

    /// `free`, with the evaluator's innovations.
    pub fn point(&mut self, free: &[f64]) -> Point {
        let z = self.spans.iter().flat_map(|span| &self.evaluator.latent.z[span.clone()]);
        Point::at(free.iter().chain(z).copied().collect(), self)
    }

    /// Gives the evaluator the innovations of `point`, and returns its free parameters.
    pub fn take<'p>(&mut self, point: &'p [f64]) -> &'p [f64] {
        let (free, mut rest) = point.split_at(self.evaluator.model.layout.dimension());
        for span in &self.spans {
            let own;
            (own, rest) = rest.split_at(span.len());
            self.evaluator.innovations()[span.clone()].copy_from_slice(own);
        }
        free
    }
}

impl Target for Joint<'_, '_> {
    fn log_density(&mut self, point: &[f64], gradient: Option<&mut [f64]>) -> f64 {
        let free = self.take(point);
        let Some(gradient) = gradient else { return self.evaluator.log_density(free, None) };
        let (by_free, mut rest) = gradient.split_at_mut(free.len());
        let log_density = self.evaluator.log_density(free, Some(by_free));
        for span in &self.spans {
            let own;
            (own, rest) = rest.split_at_mut(span.len());
            own.copy_from_slice(&self.evaluator.latent.by_z[span.clone()]);
        }
        log_density
    }

    fn cost(&self) -> f64 {
        let innovations: usize = self.spans.iter().map(Range::len).sum();
        self.evaluator.cost() + 4.0 * innovations as f64
    }
}
