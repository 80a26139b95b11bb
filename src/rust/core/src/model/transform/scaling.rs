//! How a predictor's covariates are standardised. Working coefficients multiply the result.

use crate::family::Link;
use crate::model::spec::PredictorSpec;

#[derive(Clone)]
pub(super) struct Column {
    pub centre: f64,
    /// The reported coefficient per working one.
    pub gain: f64,
    /// The standardised covariate's mean.
    mean: f64,
    /// Whether the prior allows only positive values, so that the sampler moves the log.
    pub positive: bool,
}

#[derive(Clone, Default)]
pub struct Scaling {
    pub(super) columns: Vec<Column>,
    /// The predictor when every working coefficient is 0.
    pub base: f64,
    mean_offset: f64,
}

impl Scaling {
    pub fn new(spec: &PredictorSpec, link: Link) -> Self {
        let unbounded = !spec.natural || link == Link::Identity;
        let positive = |j: usize| unbounded && spec.columns[j].prior.common.law.is_positive();
        // An intercept that must stay positive cannot absorb the centring.
        let centred = spec.intercept && !spec.columns.is_empty() && !positive(0);
        let columns = spec.columns.iter().enumerate().map(|(j, column)| {
            let centre = if centred && j > 0 { column.mean } else { 0.0 };
            let gain = spec.spread / column.scale;
            Column { centre, gain, mean: (column.mean - centre) * gain, positive: positive(j) }
        });
        Self {
            columns: columns.collect(),
            base: if centred || spec.columns.is_empty() { spec.location } else { 0.0 },
            mean_offset: spec.mean_offset,
        }
    }

    /// That of the predictor less its base, in units of `spread`.
    pub fn in_units(mut self, spread: f64) -> Self {
        for column in &mut self.columns {
            (column.gain, column.mean) = (column.gain / spread, column.mean / spread);
        }
        Self { base: 0.0, ..self }
    }

    pub fn count(&self) -> usize {
        self.columns.len()
    }

    pub fn standardise(&self, column: usize, x: f64) -> f64 {
        (x - self.columns[column].centre) * self.columns[column].gain
    }

    /// The linear predictor, averaged over the fitted rows.
    pub fn average(&self, working: &[f64]) -> f64 {
        let terms = self.columns.iter().zip(working).map(|(column, w)| column.mean * w);
        self.base + self.mean_offset + terms.sum::<f64>()
    }

    /// Adds `factor` times the gradient of `average`.
    pub fn add_average_gradient(&self, factor: f64, gradient: &mut [f64]) {
        self.columns.iter().zip(gradient).for_each(|(column, g)| *g += factor * column.mean);
    }

    /// Moves the average predictor by `change`, with the least change of coefficients.
    pub fn shift(&self, change: f64, working: &mut [f64]) {
        let norm: f64 = self.columns.iter().map(|column| column.mean * column.mean).sum();
        self.add_average_gradient(change / norm.max(1e-8), working);
    }
}
