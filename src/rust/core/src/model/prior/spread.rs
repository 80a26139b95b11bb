//! The priors of a grouped term: one on each standard deviation, and LKJ on the correlations.

use super::{Law, LogPrior, Prior, Slopes, State};
use crate::error::Result;
use crate::family::Link;
use crate::model::layout::Place;
use crate::model::transform::factor_index;
use statrs::function::beta::ln_beta;
use std::f64::consts::LN_2;
use std::sync::Arc;

#[derive(Clone)]
pub struct Deviation {
    law: Law,
    ln_gain: f64,
    /// In each component: the free parameter and the working one.
    places: Vec<(usize, usize)>,
}

impl Deviation {
    pub fn new(law: Law, gain: f64, places: Vec<(usize, usize)>) -> Result<Self> {
        Ok(Self { law: law.truncated(Link::Log)?, ln_gain: gain.ln(), places })
    }
}

impl Prior for Deviation {
    fn places(&self) -> Vec<usize> {
        self.places.iter().map(|&(_, working)| working).collect()
    }

    fn add(&self, state: State, slopes: &mut Slopes) -> LogPrior {
        let mut total = LogPrior::default();
        for &(at, _) in &self.places {
            let (prior, slope) = self.law.through(Link::Log, self.ln_gain + state.free[at]);
            total += prior;
            slopes.by_free[at] += slope;
        }
        total
    }

    fn flattened(&self) -> Option<Arc<dyn Prior>> {
        self.law.stated.then(|| Arc::new(Self { law: Law::FLAT, ..self.clone() }) as _)
    }

    fn surprise(&self, state: State) -> f64 {
        let deviations = self.places.iter().map(|&(at, _)| (self.ln_gain + state.free[at]).exp());
        deviations.map(|deviation| self.law.surprise(deviation)).sum()
    }
}

/// Under LKJ the partial correlations are independent, each with a symmetric beta distribution.
pub struct Correlations {
    eta: f64,
    ln_normaliser: f64,
    /// Each one's free and working place, and its beta's shape.
    entries: Vec<(usize, usize, f64)>,
}

impl Correlations {
    pub fn new(eta: f64, size: usize, (free, working): (Place, Place), k: usize) -> Self {
        let mut entries = Vec::new();
        for (free, working) in free.starts(k).zip(working.starts(k)) {
            for (i, j) in (0..size).flat_map(|i| (0..i).map(move |j| (i, j))) {
                let at = factor_index(size, i, j);
                entries.push((free + at, working + at, eta + 0.5 * (size - 2 - j) as f64));
            }
        }
        let normaliser =
            |&(.., shape): &(_, _, f64)| (2.0 * shape - 1.0) * LN_2 + ln_beta(shape, shape);
        Self { eta, ln_normaliser: entries.iter().map(normaliser).sum(), entries }
    }
}

impl Prior for Correlations {
    fn places(&self) -> Vec<usize> {
        self.entries.iter().map(|&(_, working, _)| working).collect()
    }

    fn add(&self, state: State, slopes: &mut Slopes) -> LogPrior {
        let mut total = LogPrior { density: -self.ln_normaliser, jacobian: 0.0 };
        for &(at, _, shape) in &self.entries {
            let ln_rest = -2.0 * state.free[at].cosh().ln();
            total.density += (self.eta - 1.0) * ln_rest;
            total.jacobian += (shape - self.eta + 1.0) * ln_rest;
            slopes.by_free[at] -= 2.0 * shape * state.free[at].tanh();
        }
        total
    }
}
