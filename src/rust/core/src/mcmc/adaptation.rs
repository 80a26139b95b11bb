//! Tuning a normal approximation, and the step size that NUTS takes under it.

use super::nuts::Nuts;
use super::{Normal, Point, Target};
use crate::diagnostics::variance;
use crate::random::Rng;

/// What a stretch of NUTS with an adapting step saw.
pub struct Stretch {
    pub visited: Vec<Point>,
    pub step: f64,
    pub divergences: usize,
}

#[derive(Clone, Copy)]
pub struct Window {
    pub iterations: usize,
    pub acceptance: f64,
    pub max_depth: usize,
}

/// Steers the step towards an acceptance rate by stochastic approximation. `next_start` is given
/// the end of the previous trajectory.
pub fn adapt_step<T: Target>(
    target: &mut T,
    metric: &Normal,
    Window { iterations, acceptance, max_depth }: Window,
    mut next_start: impl FnMut(&mut T, Option<&Point>, &mut Rng) -> Point,
    rng: &mut Rng,
) -> Stretch {
    let mut nuts = Nuts::default();
    let (mut ln_step, mut average) = (metric.step.ln(), metric.step.ln());
    let (mut visited, mut divergences) = (Vec::<Point>::new(), 0);
    for iteration in 0..iterations {
        let mut point = next_start(target, visited.last(), rng);
        let trajectory =
            nuts.transition(&mut point, target, metric, (ln_step.exp(), max_depth), rng);
        let age = iteration as f64 + 1.0;
        ln_step += 1.5 * (trajectory.acceptance - acceptance) / (age + 2.0).sqrt();
        average += (ln_step - average) * 3.0 / (age + 2.0);
        divergences += usize::from(trajectory.divergent && 2 * iteration >= iterations);
        visited.push(point);
    }
    Stretch { visited, step: average.exp(), divergences }
}

/// None if there are too few points to improve on `normal`.
pub fn refit<'a>(normal: &Normal, points: impl Iterator<Item = &'a Point>) -> Option<Normal> {
    let (points, gradients): (Vec<_>, Vec<_>) =
        points.map(|point| (&point.position[..], &point.gradient[..])).unzip();
    (points.len() >= 20 + normal.centre.len() / 2).then(|| normal.refitted(&points, &gradients))?
}

/// The variance over `points` of the log of target over `normal`: 0 if the target is that normal.
pub fn misfit(normal: &Normal, points: &[Point]) -> f64 {
    let mut z = normal.centre.clone();
    let excess = |point: &Point| point.log_density + 0.5 * normal.whiten(&point.position, &mut z);
    variance(&points.iter().map(excess).collect::<Vec<_>>())
}
