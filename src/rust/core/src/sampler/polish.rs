//! Finds out whether the posterior is nearly normal around every mode, and in which coordinates.
//! Draws from a chart itself then refine it as well as NUTS's would, at one gradient each.

use super::chart::Chart;
use super::nuts::Point;
use super::optimise::climb;
use super::search::Mode;
use super::warmup::refit;
use crate::Monitor;
use crate::diagnostics::variance;
use crate::model::{Evaluator, Model, Whitening};
use crate::random::Rng;
use rayon::prelude::*;

/// Misfit is the variance of the log of posterior over chart. Above the first of these, a chart's
/// draws teach nothing; below the second, most jumps from it are accepted.
const ROUGH: f64 = 1.0;
const SMOOTH: f64 = 0.15;

/// The modes, in the coordinates that the chains will use.
pub struct Terrain<'a> {
    pub model: Model<'a>,
    pub modes: Vec<Mode>,
    /// That of the worst mode; infinite if the charts were not polished.
    pub misfit: f64,
}

impl<'a> Terrain<'a> {
    pub fn new(model: &Model<'a>, monitor: &Monitor, modes: &[Mode], rng: &mut Rng) -> Self {
        let mut polished = |model: Model<'a>, modes: &[Mode]| {
            let each = modes.iter().map(|mode| polish(&model, monitor, mode, rng));
            let (modes, misfits): (Vec<Mode>, Vec<f64>) = each.collect::<Option<_>>()?;
            Some(Self { model, modes, misfit: misfits.into_iter().fold(0.0, f64::max) })
        };
        let whitened = Whitening::of(model).and_then(|whitening| {
            let model = Model { whitening: Some(whitening), ..model.clone() };
            let carried = modes.iter().map(|mode| carry(&model, monitor, mode, whitening));
            let modes: Vec<Mode> = carried.collect::<Option<_>>()?;
            polished(model, &modes)
        });
        // Where gradients are cheap, an ordinary warm-up costs next to nothing.
        let usual = || {
            let terrain = model.is_costly().then(|| polished(model.clone(), modes))??;
            (terrain.misfit < SMOOTH).then_some(terrain)
        };
        let rough = || Self { model: model.clone(), modes: modes.to_vec(), misfit: f64::INFINITY };
        whitened.or_else(usual).unwrap_or_else(rough)
    }
}

/// The same mode in whitened coordinates.
fn carry(model: &Model, monitor: &Monitor, mode: &Mode, whitening: Whitening) -> Option<Mode> {
    let chart = mode.chart.mapped(|point| whitening.apply(point))?;
    let evaluator = &mut Evaluator::new(model, monitor, 1);
    let top = climb(evaluator, chart.centre.clone(), Some(&chart), 1e-2);
    Some(Mode { chart: Chart { centre: top.position, ..chart }, height: top.log_density })
}

/// The mode with a refitted chart, and the misfit that was last measured.
fn polish(model: &Model, monitor: &Monitor, mode: &Mode, rng: &mut Rng) -> Option<(Mode, f64)> {
    let (mut chart, mut misfit) = (mode.chart.clone(), f64::INFINITY);
    for _ in 0..2 {
        if misfit < SMOOTH && model.is_slow() {
            break;
        }
        let draws: Vec<Vec<f64>> =
            (0..40 + 3 * chart.centre.len()).map(|_| chart.draw(1.0, rng)).collect();
        let lot = |draws: &[Vec<f64>]| {
            let evaluator = &mut Evaluator::new(model, monitor, usize::MAX);
            draws.iter().map(|draw| Point::at(draw.clone(), evaluator)).collect::<Vec<_>>()
        };
        let points: Vec<Point> = draws.par_chunks(16).flat_map_iter(lot).collect();
        let mut z = chart.centre.clone();
        let excess =
            |point: &Point| point.log_density + 0.5 * chart.whiten(&point.position, &mut z);
        misfit = variance(&points.iter().map(excess).collect::<Vec<_>>());
        chart = (misfit < ROUGH).then(|| refit(&chart, points.iter()))??;
    }
    Some((Mode { chart, height: mode.height }, misfit))
}
