//! The search where there are grouped terms. Their joint mode with the other parameters means
//! nothing, so those climb with the innovations fixed, while the stand-ins are fitted in between.

use super::climber::{Climber, Peak, Start};
use super::joint_nuts::{coupling, first_metric, walk};
use super::local_search::record;
use super::search::{Found, find_peaks};
use super::tuning::*;
use crate::mcmc::{Point, climb, laplace};
use crate::model::effects::Fitter;
use crate::model::spec::Scope;
use crate::model::{Evaluator, Model};
use crate::posterior::ordering::SoftOrdering;
use crate::random::{Rng, fork};
use crate::{Monitor, Result};
use rayon::prelude::*;

fn improve(evaluator: &mut Evaluator, free: &mut Vec<f64>) {
    *free = climb(evaluator, std::mem::take(free), None, 0.02).position;
}

fn climb_from(model: &Model, free: Vec<f64>, monitor: &Monitor) -> Peak {
    Climber::new(model, None, monitor, 1).climb(Start { free, classes: None }, f64::NEG_INFINITY)
}

/// The peak of Laplace's approximation above `free`, with the stand-ins that suit it.
pub fn laplace_peak<'a>(
    model: &Model<'a>,
    mut free: Vec<f64>,
    monitor: &'a Monitor,
) -> Result<(Peak, Fitter<'a>)> {
    let mut fitter = Fitter::of_all(model, monitor)?;
    fitter.approach(&mut free, improve)?;
    Ok((climb_from(&fitter.model, free, monitor), fitter))
}

/// The model with its stand-ins, and its peaks.
pub fn find_grouped_peaks<'a>(
    model: &Model<'a>,
    monitor: &'a Monitor,
    rng: &mut Rng,
) -> Result<(Model<'a>, Found)> {
    let (pooled, mut fitter) = laplace_peak(model, vec![0.0; model.layout.dimension()], monitor)?;
    let mut found = Found { peaks: vec![pooled], searches: 1, agreeing: 1, ..Found::default() };
    if model.k() > 1 && !model.spec.prior_only {
        found = search_classes(&fitter.model, &found.peaks[0], monitor, rng)?;
        fitter = laplace_peak(model, found.peaks[0].point.position.clone(), monitor)?.1;
    }
    let mut best = found.peaks[0].point.position.clone();
    found.coupling = settle_stand_ins(&mut fitter, &mut best, monitor, rng)?;
    let (model, rivals) = (fitter.model, std::mem::take(&mut found.peaks));
    found.peaks.push(climb_from(&model, best.clone(), monitor));
    let least = rivals[0].rough_mass - SERIOUS_RIVAL;
    for rival in rivals.into_iter().skip(1) {
        let mut free = rival.point.position;
        model.layout.permute(&SoftOrdering::at(&model.layout, &best).best(&free), &mut free);
        let peak = climb_from(&model, free, monitor);
        // The effects that suit the best peak would never let a chain get there.
        if rival.rough_mass > least && peak.rough_mass < found.peaks[0].floor(&model) {
            found.rivals_are_apart = true;
        }
        record(&model, &mut found.peaks, peak, 0.0);
    }
    monitor.check()?;
    Ok((model, found))
}

/// Fits the stand-ins to the posterior around `free`. Returns the coupling. If that is strong,
/// climbing given a draw of the innovations would creep, and NUTS takes its place.
fn settle_stand_ins(
    fitter: &mut Fitter,
    free: &mut Vec<f64>,
    monitor: &Monitor,
    rng: &mut Rng,
) -> Result<f64> {
    fitter.refine(free, improve, rng)?;
    let evaluator = &mut Evaluator::new(&fitter.model, monitor, 1);
    let peak = Point::at(free.clone(), evaluator);
    let Some(normal) = laplace(evaluator, &peak) else { return Ok(0.0) };
    let coupling = coupling(evaluator, &normal, rng);
    if coupling < STRONG_COUPLING {
        return Ok(coupling);
    }
    let (mut metric, own_rng) = (first_metric(&fitter.model, &normal), &mut fork(rng));
    for _ in 0..JOINT_REFITS {
        let trajectories = |evaluator: &mut Evaluator, free: &mut Vec<f64>| {
            metric.step = walk((evaluator, free), &metric, JOINT_STEPS, own_rng).step;
        };
        fitter.refine(free, trajectories, rng)?;
    }
    Ok(coupling)
}

/// The stand-ins of units serve any classes. Other terms' would favour the classes that they were
/// fitted to, so searches hold those effects: once at 0, and once where one population has them.
fn search_classes(
    fitted: &Model,
    pooled: &Peak,
    monitor: &Monitor,
    rng: &mut Rng,
) -> Result<Found> {
    let (layout, centre) = (&fitted.layout, &pooled.point.position);
    let held: Vec<bool> = layout.effects.iter().map(|term| term.scope != Scope::Unit).collect();
    let effects = fitted.decoded(centre).split_off(layout.width());
    let mut choices = vec![vec![0.0; effects.len()]];
    choices.extend(held.contains(&true).then_some(effects));
    let (mut found, mut starts) = (Found::default(), Vec::new());
    for effects in &choices {
        let mut fitter = Fitter::new(fitted, (&held, effects), monitor)?;
        fitter.approach(&mut centre.clone(), improve)?;
        let own = find_peaks(&fitter.model, None, monitor, rng)?;
        if own.agreeing > found.agreeing {
            (found.searches, found.agreeing) = (own.searches, own.agreeing);
        }
        starts.extend(
            own.peaks.into_iter().take(RIVAL_FITS / choices.len()).map(|peak| peak.point.position),
        );
    }
    let peaks = starts.into_par_iter().map(|free| Ok(laplace_peak(fitted, free, monitor)?.0));
    for peak in peaks.collect::<Result<Vec<_>>>()?.into_iter().chain([pooled.clone()]) {
        record(fitted, &mut found.peaks, peak, 0.0);
    }
    found.peaks.extend(found.peaks.is_empty().then(|| pooled.clone()));
    Ok(found)
}
