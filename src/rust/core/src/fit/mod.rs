//! Fits a model: a search for the modes, pilot runs that settle how the chains move, and the run
//! that is kept. `docs/sampler.md` describes the whole.

mod alternation;
mod approximation;
mod augmentation;
mod climber;
mod component_proposal;
mod conflict;
mod gibbs;
mod grouped_search;
mod joint_nuts;
mod kept;
mod kept_effects;
mod local_search;
mod modes;
mod neighbours;
mod pilots;
mod plan;
mod reallocation;
mod regrouping;
mod report;
mod schedule;
mod search;
mod slabs;
mod spare;
mod split_merge;
mod starts;
mod statistics;
mod target;
#[cfg(test)]
mod tests;
mod tuning;
mod views;
mod warmup;

pub use report::Labelled;
pub use schedule::Kind;

use crate::mcmc::{MAX_DEPTH, Tally, Trajectory};
use crate::model::Model;
use crate::posterior::relabel::Labelling;
use crate::random::{fork, stream};
use crate::{Monitor, Result, posterior};
use kept::{Kept, kept_run};
use pilots::Pilots;
use statistics::Statistics;
use tuning::AGREEING_SEARCHES;

pub struct Settings {
    pub chains: usize,
    pub iter_warmup: Option<usize>,
    pub iter_sampling: usize,
    pub steps_per_draw: Option<usize>,
    pub labelling: Labelling,
    /// For each grouped term, the number of levels whose effects are kept.
    pub kept_levels: Vec<usize>,
    pub seed: u64,
}

pub struct Fit {
    pub draws: Labelled,
    /// For each draw, the latest trajectory since the one before, or else one of no steps.
    pub trajectories: Vec<Trajectory>,
    /// What each move did in the run that was kept.
    pub moves: Vec<(Kind, Tally)>,
    /// Whether trajectories could be as long as NUTS allows, and were not kept short on purpose.
    pub full_depth: bool,
    /// The distinct mode that each draw lies in, numbered by falling share.
    pub modes: Vec<usize>,
    /// The free parameters at the modes that the search found, if there are several.
    pub peaks: Vec<Vec<f64>>,
    pub searches: usize,
    pub agreeing_searches: usize,
    pub searches_agree: bool,
    /// Whether a mode about as good as the best was out of the chains' reach.
    pub rivals_are_apart: bool,
    pub has_spare_component: bool,
    /// The working parameters whose stated priors the data contradict.
    pub conflicts: Vec<usize>,
    pub iter_warmup: usize,
    pub discarded_runs: usize,
    /// How many times longer the run became than the pilots had planned.
    pub extension: f64,
    pub steps_per_draw: usize,
}

pub fn sample(model: &Model, settings: &Settings, monitor: &Monitor) -> Result<Fit> {
    let &Settings { chains, iter_sampling, labelling, seed, .. } = settings;
    let model = model.with_surrogate()?;
    let (rng, statistics) = (&mut stream(seed, 0), Statistics::new(&model));
    monitor.plan(chains * iter_sampling);
    let (ref model, found) = if model.spec.grouped.is_empty() {
        let found = search::find_peaks(&model, statistics.as_ref(), monitor, rng)?;
        (model, found)
    } else {
        grouped_search::find_grouped_peaks(&model, monitor, rng)?
    };
    let mut pilots =
        Pilots::new((model, statistics.as_ref()), &found, settings, monitor, fork(rng))?;
    pilots.settle()?;
    let Kept { run, aligned, discarded_runs, extension } = kept_run(&mut pilots, settings)?;
    let Pilots { plan, iterations, .. } = &pilots;
    let positions: Vec<&[f64]> = run.draws.iter().map(|draw| &draw.position[..]).collect();
    let known_modes = plan.approximation.as_ref().filter(|known| known.peaks.len() > 1);
    let highest = found.peaks.iter().max_by(|a, b| a.log_lik.total_cmp(&b.log_lik));
    Ok(Fit {
        trajectories: run.draws.iter().map(|draw| draw.described(rng)).collect(),
        moves: plan.schedule.turns.iter().map(|turn| turn.kind).zip(run.tallies.clone()).collect(),
        full_depth: plan.max_depth() == MAX_DEPTH,
        modes: known_modes.map_or_else(
            || vec![0; positions.len()],
            |known| posterior::modes::distinct(&known.ordered_modes, &positions, &aligned.free),
        ),
        peaks: known_modes.map_or_else(Vec::new, |known| known.peaks.clone()),
        searches: found.searches,
        agreeing_searches: found.agreeing,
        searches_agree: found.agreeing >= found.searches.min(AGREEING_SEARCHES - 1),
        rivals_are_apart: found.rivals_are_apart,
        has_spare_component: spare::has_spare_component(model, monitor, &aligned.free, highest)?,
        conflicts: conflict::in_conflict(model, monitor, &found.peaks[0].point.position),
        iter_warmup: *iterations,
        discarded_runs,
        extension,
        steps_per_draw: plan.schedule.steps_per_draw(),
        draws: if labelling == Labelling::None {
            Labelled::new(plan, &run, labelling)?
        } else {
            aligned
        },
    })
}
