//! The sampler. It finds the modes, charts each one, and runs chains that combine NUTS with jumps.
//! Where that does not mix, it learns a finer atlas from pilot runs and takes more steps per draw.
//! Nothing adapts while the returned draws are made.

pub mod atlas;
mod chain;
pub mod chart;
pub mod conflict;
mod distances;
pub mod em;
mod labelled;
mod nursery;
mod nuts;
mod optimise;
mod plan;
mod polish;
mod search;
pub mod slots;
mod starts;
mod warmup;

pub use nuts::Trajectory;
pub use optimise::climb;

use crate::diagnostics::Summary;
use crate::model::{Evaluator, Model};
use crate::posterior::modes;
use crate::posterior::relabel::Labelling;
use crate::random::{Rng, stream};
use crate::{Monitor, Result};
use labelled::Labelled;
use plan::{Plan, Run};
use polish::Terrain;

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
    /// The free parameters, draw after draw.
    pub coordinates: Vec<f64>,
    pub summaries: Vec<Summary>,
    pub trajectories: Vec<Trajectory>,
    /// The share of all trajectories that diverged.
    pub divergence_rate: f64,
    /// The distinct mode that each draw lies in, numbered by falling share.
    pub modes: Vec<usize>,
    /// The highest mode.
    pub peak: Vec<f64>,
    /// The free parameters of a few draws, evenly spaced.
    pub examples: Vec<Vec<f64>>,
    pub iter_warmup: usize,
    pub steps_per_draw: usize,
    pub jumps_per_step: usize,
}

/// Effective draws per draw that the sampler aims at, and that it settles for.
const WANTED_RATE: f64 = 0.4;
const ENOUGH_RATE: f64 = 0.25;
/// A pilot above this rate took more steps than it needed.
const AMPLE_RATE: f64 = 0.5;
/// From this rate, one more lesson will do, and needs no pilot to confirm it.
const PROMISING_RATE: f64 = 0.12;
const PILOT: usize = 400;
const MOST_PILOTS: usize = 5;
const MOST_RUNS: usize = 4;
const EXAMPLES: usize = 15;

/// Improves the plan with short runs, until they mix or no more effort is allowed.
fn rehearse(
    plan: &mut Plan,
    judge: impl Fn(&Run) -> Result<Labelled>,
    rng: &mut Rng,
) -> Result<()> {
    for round in 0..MOST_PILOTS {
        let run = plan.pilot(if round == 0 { PILOT / 2 } else { PILOT })?;
        let rate = judge(&run)?.rate();
        if rate > AMPLE_RATE {
            plan.scale_steps(AMPLE_RATE / rate);
        }
        if rate > WANTED_RATE && run.tally.divergences == 0 {
            break;
        }
        let last = round > 0 && (rate > PROMISING_RATE || plan.exhausted(&run));
        // The first pilot has no learnt atlas, so its rate says little about the next. Each lesson
        // helps too, so the steps need not make up the whole shortfall.
        plan.improve(run, if round == 0 { 1.0 } else { 0.8 * WANTED_RATE / rate }, rng)?;
        if last {
            break;
        }
    }
    Ok(())
}

/// The run to return. One that turns out poor becomes warm-up for another.
fn perform(
    plan: &mut Plan,
    judge: impl Fn(&Run) -> Result<Labelled>,
    rng: &mut Rng,
) -> Result<(Run, Labelled)> {
    let mut runs_left = MOST_RUNS;
    loop {
        let run = plan.full_run()?;
        let labelled = judge(&run)?;
        let slow =
            labelled.is_slow(if plan.was_costly(&run) { ENOUGH_RATE / 2.0 } else { ENOUGH_RATE });
        runs_left -= 1;
        if !(slow || plan.can_avoid_divergences(&run)) || runs_left == 0 || plan.exhausted(&run) {
            return Ok((run, labelled));
        }
        plan.count_as_warmup(&run);
        if !slow {
            plan.shorten_steps();
        } else if !plan.glide_more() {
            plan.improve(run, (WANTED_RATE / labelled.rate()).max(1.5), rng)?;
        }
    }
}

pub fn sample(model: &Model, settings: &Settings, monitor: &Monitor) -> Result<Fit> {
    let rng = &mut stream(settings.seed, 0);
    let modes = search::find_modes(model, monitor, rng)?;
    let terrain = Terrain::new(model, monitor, &modes, rng);
    let (mut plan, model) = (Plan::new(&terrain, monitor, settings, rng)?, &terrain.model);
    // Mixing is judged with aligned labels, even when the user wants to see them disagree.
    let judge = |run: &Run| Labelled::new(model, monitor, run, settings.labelling.or_aligned());
    if !plan.calm {
        rehearse(&mut plan, judge, rng)?;
    }
    let (run, labelled) = perform(&mut plan, judge, rng)?;
    let positions: Vec<&[f64]> = run.draws.iter().map(|draw| &draw.position[..]).collect();
    let mode_of_draw = modes::distinct(plan.seated_modes(), &positions, &labelled.free);
    let examples =
        labelled.free.iter().step_by(run.draws.len().div_ceil(EXAMPLES)).cloned().collect();
    let shown = match settings.labelling {
        Labelling::None => Labelled::new(model, monitor, &run, Labelling::None)?,
        _ => labelled,
    };
    Ok(Fit {
        coordinates: shown.free.concat(),
        draws: shown.reported,
        summaries: shown.summaries,
        trajectories: run.draws.iter().map(|draw| draw.trajectory).collect(),
        divergence_rate: run.tally.divergences as f64 / run.tally.trajectories as f64,
        modes: mode_of_draw,
        peak: modes
            .iter()
            .max_by(|a, b| a.height.total_cmp(&b.height))
            .map_or_else(Vec::new, |mode| mode.chart.centre.clone()),
        examples,
        iter_warmup: plan.iter_warmup,
        steps_per_draw: plan.recipe.steps,
        jumps_per_step: plan.recipe.jumps,
    })
}
