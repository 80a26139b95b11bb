//! Refines the normal approximation at a mode, and tunes the step that NUTS takes under it.

use super::modes::Mode;
use super::tuning::{ROUGH, SMOOTH};
use crate::mcmc::adaptation::{Stretch, Window, adapt_step, misfit, refit};
use crate::mcmc::{MAX_DEPTH, Normal, Point, Target};
use crate::model::{Evaluator, Model};
use crate::random::{Rng, fork};
use crate::{Monitor, Result};
use rayon::prelude::*;

/// Where the posterior is nearly normal, draws from the approximation itself refine it as well as
/// NUTS's would, at one gradient each. Returns the misfit that was last measured.
pub fn refine_directly(
    model: &Model,
    monitor: &Monitor,
    normal: &mut Normal,
    rng: &mut Rng,
) -> f64 {
    let mut measured = f64::INFINITY;
    for _ in 0..2 {
        let draws: Vec<Vec<f64>> =
            (0..40 + 3 * normal.centre.len()).map(|_| normal.draw(1.0, rng)).collect();
        let lot = |draws: &[Vec<f64>]| {
            let evaluator = &mut Evaluator::new(model, monitor, usize::MAX);
            draws.iter().map(|draw| Point::at(draw.clone(), evaluator)).collect::<Vec<_>>()
        };
        let points: Vec<Point> = draws.par_chunks(16).flat_map_iter(lot).collect();
        measured = misfit(normal, &points);
        match (measured < ROUGH).then(|| refit(normal, points.iter())).flatten() {
            Some(better) => *normal = better,
            None => return f64::INFINITY,
        }
        if measured < SMOOTH {
            break;
        }
    }
    measured
}

/// Twice as wide as the mode, so that chains start apart, unless that falls off a cliff.
fn dispersed_start(evaluator: &mut Evaluator, mode: &Mode, rng: &mut Rng) -> Point {
    let lowest = mode.height - 4.0 * mode.normal.centre.len() as f64 - 10.0;
    let mut candidates = (0..20).map(|attempt| mode.normal.draw(2.0 * 0.7f64.powi(attempt), rng));
    let usable = candidates.find(|position| evaluator.log_density(position, None) > lowest);
    Point::at(usable.unwrap_or_else(|| mode.normal.centre.clone()), evaluator)
}

/// Runs NUTS from dispersed starts, in three windows. Returns the tuned approximation, and where
/// the chains ended.
pub fn explore(
    model: &Model,
    monitor: &Monitor,
    mode: &Mode,
    (chains, iterations): (usize, usize),
    rng: &mut Rng,
) -> Result<(Normal, Vec<Vec<f64>>)> {
    let start = |mut rng: Rng| {
        let mut evaluator = Evaluator::new(model, monitor, chains);
        (dispersed_start(&mut evaluator, mode, &mut rng), evaluator, rng)
    };
    let streams: Vec<Rng> = (0..chains).map(|_| fork(rng)).collect();
    let mut team: Vec<_> = streams.into_par_iter().map(start).collect();
    let (mut normal, mut divergences) = (mode.normal.clone(), 0);
    let lengths = [iterations / 4, iterations - iterations / 4 - iterations / 3, iterations / 3];
    for (index, length) in lengths.into_iter().enumerate().filter(|&(_, length)| length > 0) {
        let acceptance = if divergences > 0 { 0.9 } else { 0.8 };
        let window = Window { iterations: length, acceptance, max_depth: MAX_DEPTH - 3 };
        let walk = |(point, evaluator, rng): &mut (Point, Evaluator, Rng)| {
            let resume = |_: &mut Evaluator, last: Option<&Point>, _: &mut Rng| {
                last.unwrap_or(point).clone()
            };
            let stretch = adapt_step(evaluator, &normal, window, resume, rng);
            *point = stretch.visited[length - 1].clone();
            stretch
        };
        let stretches: Vec<Stretch> = team.par_iter_mut().map(walk).collect();
        monitor.check()?;
        divergences += stretches.iter().map(|stretch| stretch.divergences).sum::<usize>();
        let step = (stretches.iter().map(|s| s.step.ln()).sum::<f64>() / chains as f64).exp();
        let settled =
            stretches.iter().flat_map(|s| &s.visited[if index == 0 { length / 3 } else { 0 }..]);
        if index < 2 && iterations >= 40 {
            normal = refit(&normal, settled).unwrap_or(normal);
        }
        normal.step = step;
    }
    Ok((normal, team.into_iter().map(|(point, ..)| point.position).collect()))
}
