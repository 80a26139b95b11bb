//! A run's draws as the user would see them, and how well they mix.

use super::plan::{Draw, Run};
use crate::assignment::inverse;
use crate::diagnostics::{Summary, summarise};
use crate::model::Model;
use crate::posterior::relabel::{Labelling, relabel};
use crate::posterior::report;
use crate::{Monitor, Result};

pub struct Labelled {
    pub free: Vec<Vec<f64>>,
    /// Iterations by chains by variables: the reported parameters, `lprior` and `lp__`.
    pub reported: Vec<f64>,
    pub summaries: Vec<Summary>,
}

impl Labelled {
    pub fn new(model: &Model, monitor: &Monitor, run: &Run, labelling: Labelling) -> Result<Self> {
        let restore = |draw: &Draw| {
            let mut free = draw.position.clone();
            if labelling == Labelling::None {
                model.layout.permute(&inverse(&draw.labels), &mut free);
            }
            (free, draw.log_density)
        };
        let (mut free, heights): (Vec<_>, Vec<_>) = run.draws.iter().map(restore).unzip();
        relabel(model, monitor, &mut free, labelling, !run.in_doubt)?;
        let reported = report(&model.layout, &free, &heights);
        let summaries = summarise(&reported, free.len() / run.chains, run.chains, monitor)?;
        let mut labelled = Self { free, reported, summaries };
        // Hidden parameters and `lprior` are not judged, here or by the user.
        model.layout.hidden().into_iter().for_each(|at| labelled.summaries[at].ess_bulk = f64::NAN);
        Ok(labelled)
    }

    /// Effective draws per draw, for the slowest variable.
    pub fn rate(&self) -> f64 {
        let lprior = self.summaries.len() - 2;
        let judged =
            self.summaries.iter().enumerate().filter(|(j, s)| *j != lprior && s.ess_bulk > 0.0);
        let sizes = judged.map(|(_, s)| s.ess_bulk.min(1.1 * s.ess_tail));
        sizes.fold(f64::INFINITY, f64::min) / self.free.len() as f64
    }
}
