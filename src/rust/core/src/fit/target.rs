//! Where a model meets the sampler: its posterior, folded by a soft ordering of the labels.

use crate::mcmc::{Point, State, Target};
use crate::model::Evaluator;
use crate::model::effects::Sweep;
use crate::posterior::ordering::SoftOrdering;
use crate::random::Rng;

pub struct Posterior<'a> {
    pub evaluator: Evaluator<'a>,
    pub ordering: SoftOrdering<'a>,
    /// The label that the component in each place would have, had nothing been reordered.
    pub labels: Vec<usize>,
    /// Whether another order was ever not negligible.
    pub in_doubt: bool,
    pub sweep: Sweep,
    features: Vec<f64>,
}

impl<'a> Posterior<'a> {
    pub fn new(evaluator: Evaluator<'a>, ordering: SoftOrdering<'a>, labels: Vec<usize>) -> Self {
        Self {
            evaluator,
            ordering,
            labels,
            in_doubt: false,
            sweep: Sweep::default(),
            features: Vec::new(),
        }
    }

    /// Effects go with their components. Stand-ins stay, so the innovations and their density change.
    fn permute(&mut self, order: &[usize], point: &mut Point) {
        let (model, evaluator) = (self.evaluator.model, &mut self.evaluator);
        if model.effects.is_none() {
            return model.layout.permute(order, &mut point.position);
        }
        let mut effects = evaluator.working_at(&point.position)[model.layout.width()..].to_vec();
        model.layout.permute(order, &mut point.position);
        model.layout.permute_effects(order, &mut effects);
        evaluator.set_effects(&point.position, &effects);
        point.log_density = evaluator.log_density(&point.position, None);
    }
}

impl Target for Posterior<'_> {
    fn log_density(&mut self, point: &[f64], gradient: Option<&mut [f64]>) -> f64 {
        self.evaluator.log_density(point, gradient)
    }

    fn log_densities(&mut self, points: &[&[f64]]) -> Vec<f64> {
        self.evaluator.log_densities(points)
    }

    fn ln_correction(&mut self, point: &Point) -> Option<f64> {
        self.evaluator.ln_correction(point)
    }

    fn ln_tilt(&mut self, point: &[f64]) -> f64 {
        self.ordering.ln_probability(point)
    }

    /// Draws the order of the labels. A move that ignored the ordering has left the tilt as NaN.
    fn settle(&mut self, state: &mut State, rng: &mut Rng) {
        let position = &mut state.point.position;
        if state.ln_tilt.is_nan() {
            state.ln_tilt = self.ordering.ln_probability(position);
        }
        if state.ln_tilt == 0.0 {
            return;
        }
        let order = self.ordering.draw(position, rng);
        if !order.is_sorted() {
            self.permute(&order, &mut state.point);
            self.labels = order.iter().map(|&from| self.labels[from]).collect();
            state.ln_tilt = self.ordering.ln_probability(&state.point.position);
            state.moved();
        }
        self.in_doubt |= state.ln_tilt < -1e-3;
    }

    /// Each parameter sorted over the components, so that a change of labels is no progress.
    fn probe(&mut self, point: &[f64], probes: &mut Vec<f64>) {
        let layout = &self.evaluator.model.layout;
        layout.features(point, &mut self.features);
        for feature in 0..layout.component_dimension() {
            let start = probes.len();
            probes.extend(self.features[feature..].iter().step_by(layout.component_dimension()));
            probes[start..].sort_unstable_by(f64::total_cmp);
        }
        probes.extend(layout.common_free().map(|at| point[at]));
    }

    fn cost(&self) -> f64 {
        self.evaluator.cost()
    }
}
