//! Warm-up within one chart: NUTS refines the chart, and tunes its step.

use super::chart::Chart;
use super::nuts::{MAX_DEPTH, Nuts, Point};
use super::search::Mode;
use crate::model::{Evaluator, Model};
use crate::random::{Rng, fork};
use crate::{Monitor, Result};
use rayon::prelude::*;

/// What a stretch of NUTS with an adapting step saw.
pub struct Stretch {
    pub visited: Vec<Point>,
    pub step: f64,
    pub divergences: usize,
}

/// Steers the step towards an `acceptance` rate by stochastic approximation.
pub fn adapt(
    evaluator: &mut Evaluator,
    chart: &Chart,
    (iterations, acceptance, max_depth): (usize, f64, usize),
    mut next_start: impl FnMut(&mut Evaluator, Option<&Point>, &mut Rng) -> Point,
    rng: &mut Rng,
) -> Stretch {
    let mut nuts = Nuts::new(chart.centre.len());
    let (mut ln_step, mut average) = (chart.step.ln(), chart.step.ln());
    let (mut visited, mut divergences) = (Vec::<Point>::new(), 0);
    for iteration in 0..iterations {
        let mut point = next_start(evaluator, visited.last(), rng);
        let trajectory =
            nuts.transition(&mut point, evaluator, chart, (ln_step.exp(), max_depth), rng);
        let age = iteration as f64 + 1.0;
        ln_step += 1.5 * (trajectory.acceptance - acceptance) / (age + 2.0).sqrt();
        average += (ln_step - average) * 3.0 / (age + 2.0);
        divergences += usize::from(trajectory.divergent && 2 * iteration >= iterations);
        visited.push(point);
    }
    Stretch { visited, step: average.exp(), divergences }
}

/// None if there are too few points to improve on the chart.
pub fn refit<'a>(chart: &Chart, points: impl Iterator<Item = &'a Point>) -> Option<Chart> {
    let (points, gradients): (Vec<_>, Vec<_>) =
        points.map(|point| (&point.position[..], &point.gradient[..])).unzip();
    (points.len() >= 20 + chart.centre.len() / 2).then(|| chart.refitted(&points, &gradients))?
}

/// A mode after warm-up.
pub struct Explored {
    pub chart: Chart,
    /// Where the walkers ended.
    pub ends: Vec<Vec<f64>>,
    /// Whether NUTS moves here almost as it would on a normal distribution.
    pub calm: bool,
}

/// Twice as wide as the mode, so that chains start apart, unless that falls off a cliff.
fn dispersed_start(evaluator: &mut Evaluator, mode: &Mode, rng: &mut Rng) -> Point {
    let lowest = mode.height - 4.0 * mode.chart.centre.len() as f64 - 10.0;
    let mut candidates = (0..20).map(|attempt| mode.chart.draw(2.0 * 0.7f64.powi(attempt), rng));
    let usable = candidates.find(|position| evaluator.log_density(position, None) > lowest);
    Point::at(usable.unwrap_or_else(|| mode.chart.centre.clone()), evaluator)
}

pub fn explore(
    model: &Model,
    monitor: &Monitor,
    mode: &Mode,
    (walkers, iterations): (usize, usize),
    rng: &mut Rng,
) -> Result<Explored> {
    let start = |mut rng: Rng| {
        let mut evaluator = Evaluator::new(model, monitor, walkers);
        (dispersed_start(&mut evaluator, mode, &mut rng), evaluator, rng)
    };
    let streams: Vec<Rng> = (0..walkers).map(|_| fork(rng)).collect();
    let mut team: Vec<_> = streams.into_par_iter().map(start).collect();
    let (mut chart, mut divergences) = (mode.chart.clone(), 0);
    let windows = [iterations / 4, iterations - iterations / 4 - iterations / 3, iterations / 3];
    for (window, length) in windows.into_iter().enumerate().filter(|&(_, length)| length > 0) {
        let acceptance = if divergences > 0 { 0.9 } else { 0.8 };
        let walk = |(point, evaluator, rng): &mut (Point, Evaluator, Rng)| {
            let resume = |_: &mut Evaluator, last: Option<&Point>, _: &mut Rng| {
                last.unwrap_or(point).clone()
            };
            let stretch =
                adapt(evaluator, &chart, (length, acceptance, MAX_DEPTH - 2), resume, rng);
            *point = stretch.visited[length - 1].clone();
            stretch
        };
        let stretches: Vec<Stretch> = team.par_iter_mut().map(walk).collect();
        monitor.advance(length)?;
        divergences += stretches.iter().map(|stretch| stretch.divergences).sum::<usize>();
        let step = (stretches.iter().map(|s| s.step.ln()).sum::<f64>() / walkers as f64).exp();
        let settled =
            stretches.iter().flat_map(|s| &s.visited[if window == 0 { length / 3 } else { 0 }..]);
        if window < 2 && iterations >= 40 {
            chart = refit(&chart, settled).unwrap_or(chart);
        }
        chart.step = step;
    }
    Ok(Explored {
        calm: chart.step > 0.45 * Chart::normal_step(chart.centre.len()),
        ends: team.into_iter().map(|(point, ..)| point.position).collect(),
        chart,
    })
}
