//! Climbs to a mode by BFGS, and measures the curvature there.

use super::normal::Normal;
use super::{Point, Target};
use crate::vector::{add_scaled, dot};
use nalgebra::DMatrix;

/// A longer move in one coordinate could leave a component with no data to pull it back.
const LONGEST_MOVE: f64 = 1.0;

/// Climbs until the log density is expected to rise by less than `tolerance`. `normal`, if given,
/// is a guess at the posterior's shape.
pub fn climb(
    target: &mut impl Target,
    start: Vec<f64>,
    normal: Option<&Normal>,
    tolerance: f64,
) -> Point {
    let size = start.len();
    let mut point = Point::at(start, target);
    let mut next = point.clone();
    let steepest = |point: &Point| {
        let scale = 0.3 / dot(&point.gradient, &point.gradient).sqrt().max(1.0);
        DMatrix::identity(size, size) * scale
    };
    let mut inverse = normal.map_or_else(|| steepest(&point), |c| &c.factor * c.factor.transpose());
    let (mut direction, mut change, mut mapped) =
        (vec![0.0; size], vec![0.0; size], vec![0.0; size]);
    let mut quiet_steps = 0;
    for _ in 0..300 + 10 * size {
        product(inverse.as_slice(), &point.gradient, &mut direction);
        let rise = dot(&direction, &point.gradient);
        quiet_steps = if rise < tolerance { quiet_steps + 1 } else { 0 };
        if quiet_steps > 2 || !point.log_density.is_finite() || rise.is_nan() || rise <= 0.0 {
            break;
        }
        let Some(length) = search_line(target, &point, &direction, rise, &mut next) else { break };
        direction.iter_mut().for_each(|step| *step *= length);
        change.copy_from_slice(&point.gradient);
        add_scaled(&mut change, -1.0, &next.gradient);
        std::mem::swap(&mut point, &mut next);
        let curvature = dot(&direction, &change);
        if curvature > 1e-10 * rise * length {
            product(inverse.as_slice(), &change, &mut mapped);
            // BFGS is slow to widen a guess that is too narrow, so all of it is widened at once.
            let widening = (curvature / dot(&change, &mapped)).clamp(1.0, 10.0);
            if widening > 1.0 {
                inverse *= widening;
                mapped.iter_mut().for_each(|x| *x *= widening);
            }
            update(inverse.as_mut_slice(), &direction, &mapped, curvature, dot(&change, &mapped));
        }
    }
    point
}

/// Backtracks from a full step, or extends one that leaves the slope almost as steep.
fn search_line(
    target: &mut impl Target,
    from: &Point,
    direction: &[f64],
    rise: f64,
    next: &mut Point,
) -> Option<f64> {
    let longest = LONGEST_MOVE / direction.iter().fold(0.0f64, |largest, x| largest.max(x.abs()));
    let (mut length, mut overshot) = (longest.min(1.0), false);
    for _ in 0..40 {
        next.position.copy_from_slice(&from.position);
        add_scaled(&mut next.position, length, direction);
        next.refresh(target);
        let gain = next.log_density - from.log_density;
        if gain < 1e-4 * length * rise {
            // Rounding hides any smaller gain.
            if length * rise < 1e-13 * from.log_density.abs() {
                return None;
            }
            overshot = true;
            length *= (0.5 * length * rise / (length * rise - gain)).clamp(0.1, 0.5);
        } else if !overshot && length < longest && dot(&next.gradient, direction) > 0.9 * rise {
            length = longest.min(4.0 * length);
        } else {
            return Some(length);
        }
    }
    None
}

kernel! {
    fn product(symmetric: &[f64], vector: &[f64], out: &mut [f64]) {
        for (out, column) in out.iter_mut().zip(symmetric.chunks_exact(vector.len())) {
            *out = dot(column, vector);
        }
    }

    fn update(inverse: &mut [f64], step: &[f64], mapped: &[f64], curvature: f64, expected: f64) {
        for (j, column) in inverse.chunks_exact_mut(step.len()).enumerate() {
            add_scaled(column, ((1.0 + expected / curvature) * step[j] - mapped[j]) / curvature, step);
            add_scaled(column, -step[j] / curvature, mapped);
        }
    }
}

/// Laplace's approximation at `point`, from differences of the gradient.
pub fn laplace(target: &mut impl Target, point: &Point) -> Option<Normal> {
    let size = point.position.len();
    let mut curvature = DMatrix::zeros(size, size);
    let mut moved = point.clone();
    for j in 0..size {
        let mut step = 1e-6;
        for _ in 0..2 {
            moved.position.copy_from_slice(&point.position);
            moved.position[j] += step;
            moved.refresh(target);
            (0..size)
                .for_each(|i| curvature[(i, j)] = (point.gradient[i] - moved.gradient[i]) / step);
            // A very narrow posterior needs a second, shorter step.
            let short = 1e-3 / curvature[(j, j)].abs().sqrt();
            if short > step {
                break;
            }
            step = short;
        }
    }
    Normal::from_curvature(point.position.clone(), &curvature)
}
