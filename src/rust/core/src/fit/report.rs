//! A run's draws as the user would see them, and how well they mix.

use super::plan::{Draw, Plan, Run};
use super::tuning::POOR_RATE;
use crate::Result;
use crate::assignment::inverse;
use crate::diagnostics::{Summary, summarise};
use crate::family::tails::gamma_tails;
use crate::posterior::relabel::{Labelling, relabel};
use crate::posterior::report;

pub struct Labelled {
    pub free: Vec<Vec<f64>>,
    /// Iterations by chains by variables: the reported parameters, `lprior` and `lp__`.
    pub reported: Vec<f64>,
    pub summaries: Vec<Summary>,
    /// Each draw's kept effects, and the summaries of the slowest.
    pub effects: Vec<Vec<f64>>,
    pub slowest_effects: Vec<Summary>,
}

impl Labelled {
    pub fn new(plan: &Plan, run: &Run, labelling: Labelling) -> Result<Self> {
        let Plan { model, monitor, kept_effects, .. } = plan;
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
        let follow = |(draw, free): (&Draw, &Vec<f64>)| {
            let mut effects = draw.effects.clone();
            if !effects.is_empty() {
                kept_effects.layout.permute_effects(
                    &model.layout.order_between(&draw.position, free),
                    &mut effects,
                );
            }
            effects
        };
        let effects: Vec<_> = run.draws.iter().zip(&free).map(follow).collect();
        let slowest_effects = kept_effects.slowest(&effects, run.chains, monitor)?;
        let mut labelled = Self { free, reported, summaries, effects, slowest_effects };
        // Hidden parameters and `lprior` are not judged, here or by the user.
        model.layout.hidden().into_iter().for_each(|at| labelled.summaries[at].ess_bulk = f64::NAN);
        Ok(labelled)
    }

    /// Each judged variable's effective draws per draw.
    fn rates(&self) -> impl Iterator<Item = f64> + Clone {
        let lprior = self.summaries.len() - 2;
        let judged = self.summaries.iter().chain(&self.slowest_effects).enumerate();
        let judged = judged.filter(move |(j, s)| *j != lprior && s.ess_bulk > 0.0);
        judged.map(|(_, s)| s.ess_bulk.min(1.1 * s.ess_tail) / self.free.len() as f64)
    }

    /// That of the slowest variable.
    pub fn rate(&self) -> f64 {
        self.rates().fold(f64::INFINITY, f64::min)
    }

    /// The rate of one variable whose R-hat would pass 1.01 by chance as often as any of these
    /// would, in a run of the default length. There, (R-hat^2 - 1) ESS is about a chi-square with 7
    /// df.
    pub fn joint_rate(&self) -> f64 {
        let (rates, slowest) = (self.rates(), self.rate());
        let risk = |rate: f64| gamma_tails(3.5, 40.0 * rate).1;
        let mut stretches = (0..40).map(|step| 1.03f64.powi(step) * POOR_RATE / slowest);
        let is_safe = |stretch: &f64| {
            rates.clone().map(|rate| risk(stretch * rate)).sum::<f64>() < 1.01 * risk(POOR_RATE)
        };
        stretches.find(is_safe).map_or(slowest, |stretch| POOR_RATE / stretch)
    }
}
