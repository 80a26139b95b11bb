//! A run's draws as the user would see them, and how well they mix.

use super::chain::Draw;
use super::plan::Run;
use crate::assignment::inverse;
use crate::diagnostics::{Summary, summarise};
use crate::model::Model;
use crate::posterior::relabel::{Labelling, relabel};
use crate::posterior::report;
use crate::{Monitor, Result};

pub struct Labelled {
    pub free: Vec<Vec<f64>>,
    pub reported: Vec<f64>,
    pub summaries: Vec<Summary>,
}

impl Labelled {
    pub fn new(model: &Model, monitor: &Monitor, run: &Run, labelling: Labelling) -> Result<Self> {
        let restore = |draw: &Draw| {
            let mut free = draw.position.clone();
            let jacobian = model.unwhiten(&mut free);
            if labelling == Labelling::None {
                model.layout.permute(&inverse(&draw.labels), &mut free);
            }
            (free, (draw.lprior, draw.log_density - jacobian))
        };
        let (mut free, heights): (Vec<_>, Vec<_>) = run.draws.iter().map(restore).unzip();
        relabel(model, monitor, &mut free, labelling, run.seated_clearly)?;
        let reported = report(&model.layout, &free, &heights);
        let summaries = summarise(&reported, free.len() / run.chains, run.chains, monitor)?;
        Ok(Self { free, reported, summaries })
    }

    /// Effective draws per draw, for the slowest variable.
    pub fn rate(&self) -> f64 {
        let sizes = self.summaries.iter().map(|s| s.ess_bulk.min(1.5 * s.ess_tail));
        sizes.fold(f64::INFINITY, f64::min) / self.free.len() as f64
    }

    /// Whether the rate is below `enough`, or the chains disagree. Short runs cannot tell either
    /// from noise.
    pub fn is_slow(&self, enough: f64) -> bool {
        const DRAWS_FOR_RATE: usize = 400;
        const DRAWS_FOR_RHAT: usize = 2000;
        /// A margin below the 1.01 that users are warned at.
        const LARGEST_RHAT: f64 = 1.008;
        let disagree = self.summaries.iter().any(|summary| summary.rhat > LARGEST_RHAT);
        (self.free.len() >= DRAWS_FOR_RATE && self.rate() < enough)
            || (self.free.len() >= DRAWS_FOR_RHAT && disagree)
    }
}
