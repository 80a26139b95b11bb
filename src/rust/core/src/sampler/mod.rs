//! The sampler. It finds the modes, charts each one, and runs chains that combine NUTS with jumps.
//! Where that does not mix, it learns a finer atlas from pilot runs and takes more steps per draw.
//! Nothing adapts while the returned draws are made.

pub mod atlas;
mod chain;
pub mod chart;
mod distances;
mod nursery;
mod nuts;
mod optimise;
mod plan;
mod search;
pub mod slots;
mod warmup;

pub use nuts::Trajectory;
pub use optimise::climb;

use crate::diagnostics::{Summary, summarise};
use crate::model::{Evaluator, Model};
use crate::posterior::relabel::{Labelling, relabel};
use crate::posterior::{modes, report};
use crate::random::stream;
use crate::{Monitor, Result};
use chain::Draw;
use plan::{Plan, Run};

/// A log density that can be climbed and sampled.
pub trait Target {
    fn log_density(&mut self, point: &[f64], gradient: Option<&mut [f64]>) -> f64;
}

impl Target for Evaluator<'_> {
    fn log_density(&mut self, point: &[f64], gradient: Option<&mut [f64]>) -> f64 {
        Evaluator::log_density(self, point, gradient)
    }
}

pub struct Settings {
    pub chains: usize,
    pub iter_warmup: Option<usize>,
    pub iter_sampling: usize,
    pub steps_per_draw: Option<usize>,
    pub labelling: Labelling,
    pub seed: u64,
}

pub struct Fit {
    /// Iterations by chains by variables: the reported parameters, `lprior` and `lp__`.
    pub draws: Vec<f64>,
    pub summaries: Vec<Summary>,
    pub trajectories: Vec<Trajectory>,
    /// The share of all trajectories that diverged.
    pub divergence_rate: f64,
    /// The distinct mode that each draw lies in, numbered by falling share.
    pub modes: Vec<usize>,
    /// The highest mode.
    pub peak: Vec<f64>,
    pub iter_warmup: usize,
    pub steps_per_draw: usize,
    pub jumps_per_step: usize,
}

/// A run's draws with their labels aligned, as the user would see them.
struct Labelled {
    free: Vec<Vec<f64>>,
    reported: Vec<f64>,
    summaries: Vec<Summary>,
}

impl Labelled {
    fn new(model: &Model, monitor: &Monitor, run: &Run, labelling: Labelling) -> Result<Self> {
        let (space, iterations) = (&model.space, run.draws.len() / run.chains);
        let mut free: Vec<Vec<f64>> = run.draws.iter().map(|draw| draw.position.clone()).collect();
        if labelling == Labelling::None {
            for (draw, free) in run.draws.iter().zip(&mut free) {
                space.permute(&crate::assignment::inverse(&draw.labels), free);
            }
        }
        relabel(model, monitor, &mut free, labelling, run.seated_clearly)?;
        let log_density = run.draws.iter().map(|draw: &Draw| draw.log_density);
        let reported = report(space, &free, log_density);
        let summaries = summarise(&reported, iterations, run.chains, monitor)?;
        Ok(Self { free, reported, summaries })
    }

    /// Effective draws per draw for the slowest variable, and the largest R-hat.
    fn mixing(&self) -> (f64, f64) {
        let sizes = self.summaries.iter().map(|s| s.ess_bulk.min(1.5 * s.ess_tail));
        let rhat = self.summaries.iter().map(|s| s.rhat).fold(1.0, f64::max);
        (sizes.fold(f64::INFINITY, f64::min) / self.free.len() as f64, rhat)
    }
}

/// Effective draws per draw that the sampler aims at, and that it settles for.
const WANTED_RATE: f64 = 0.4;
const ENOUGH_RATE: f64 = 0.25;
const PILOT: usize = 400;
const MOST_PILOTS: usize = 5;
const MOST_RUNS: usize = 4;

pub fn sample(model: &Model, settings: &Settings, monitor: &Monitor) -> Result<Fit> {
    let rng = &mut stream(settings.seed, 0);
    let modes = search::find_modes(model, monitor, rng)?;
    monitor.plan(settings.iter_sampling * settings.chains);
    let mut plan = Plan::new(model, monitor, settings, &modes, rng)?;
    // Mixing is judged with aligned labels, even when the user wants to see them disagree.
    let judged = settings.labelling.or_aligned();

    for round in 0..if plan.calm { 0 } else { MOST_PILOTS } {
        let run = plan.pilot(if round == 0 { PILOT / 2 } else { PILOT })?;
        let (rate, _) = Labelled::new(model, monitor, &run, judged)?.mixing();
        if rate > WANTED_RATE && run.tally.divergences == 0 {
            break;
        }
        let last = round > 0 && (rate > 0.3 * WANTED_RATE || plan.exhausted(&run));
        // The first pilot has no learnt atlas, so its rate says little about the next.
        plan.improve(run, if round == 0 { 1.0 } else { 0.8 * WANTED_RATE / rate }, rng)?;
        if last {
            break;
        }
    }

    let mut attempt = 1;
    let (run, labelled) = loop {
        let run = plan.run(settings.chains, settings.iter_sampling)?;
        let labelled = Labelled::new(model, monitor, &run, judged)?;
        let (rate, rhat) = labelled.mixing();
        // Short runs cannot tell slow mixing from noise.
        let draws = run.draws.len();
        let enough = if plan.was_costly(&run) { 0.5 * ENOUGH_RATE } else { ENOUGH_RATE };
        let slow = (draws >= 400 && rate < enough) || (draws >= 2000 && rhat > 1.008);
        if !(slow || plan.can_avoid_divergences(&run))
            || attempt == MOST_RUNS
            || plan.exhausted(&run)
        {
            break (run, labelled);
        }
        attempt += 1;
        monitor.plan(draws);
        plan.count_as_warmup(settings.iter_sampling);
        if slow {
            plan.improve(run, (WANTED_RATE / rate).max(1.5), rng)?;
        } else {
            plan.shorten_steps();
        }
    };
    let positions: Vec<&[f64]> = run.draws.iter().map(|draw| &draw.position[..]).collect();
    let mode_of_draw = modes::distinct(plan.seated_modes(), &positions, &labelled.free);
    let shown = match settings.labelling {
        Labelling::None => Labelled::new(model, monitor, &run, Labelling::None)?,
        _ => labelled,
    };
    Ok(Fit {
        draws: shown.reported,
        summaries: shown.summaries,
        trajectories: run.draws.iter().map(|draw| draw.trajectory).collect(),
        divergence_rate: run.tally.divergences as f64 / run.tally.trajectories as f64,
        modes: mode_of_draw,
        peak: modes
            .iter()
            .max_by(|a, b| a.height.total_cmp(&b.height))
            .map_or_else(Vec::new, |mode| mode.chart.centre.clone()),
        iter_warmup: plan.iter_warmup,
        steps_per_draw: plan.recipe.steps,
        jumps_per_step: plan.recipe.jumps,
    })
}
