//! What can be climbed and sampled.

use super::State;
use crate::random::Rng;

pub trait Target {
    /// Minus infinity where it cannot be computed.
    fn log_density(&mut self, point: &[f64], gradient: Option<&mut [f64]>) -> f64;

    /// Several densities, for a target that gains from taking them together.
    fn log_densities(&mut self, points: &[&[f64]]) -> Vec<f64> {
        points.iter().map(|point| self.log_density(point, None)).collect()
    }

    /// If `log_density` is only a surrogate's: the exact one at `point`, less that.
    fn ln_correction(&mut self, _point: &Point) -> Option<f64> {
        None
    }

    /// The log of a further factor, which has no gradient. Chains sample the product.
    fn ln_tilt(&mut self, _point: &[f64]) -> f64 {
        0.0
    }

    /// A Gibbs step on whatever the tilt is about. Chains take it after every move.
    fn settle(&mut self, _state: &mut State, _rng: &mut Rng) {}

    /// Appends the numbers by whose change a move is judged.
    fn probe(&mut self, point: &[f64], probes: &mut Vec<f64>) {
        probes.extend_from_slice(point);
    }

    /// Rough nanoseconds per gradient. Effort is budgeted with this and not with a clock, so that a
    /// seed always gives the same draws.
    fn cost(&self) -> f64 {
        1.0
    }
}

#[derive(Clone, Default)]
pub struct Point {
    pub position: Vec<f64>,
    pub gradient: Vec<f64>,
    pub log_density: f64,
}

impl Point {
    pub fn at(position: Vec<f64>, target: &mut impl Target) -> Self {
        let mut point = Self { gradient: position.clone(), position, log_density: 0.0 };
        point.refresh(target);
        point
    }

    pub fn refresh(&mut self, target: &mut impl Target) {
        self.log_density = target.log_density(&self.position, Some(&mut self.gradient));
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.position.copy_from_slice(&other.position);
        self.gradient.copy_from_slice(&other.gradient);
        self.log_density = other.log_density;
    }
}
