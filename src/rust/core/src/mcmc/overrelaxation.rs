//! For a proposal of one t distribution: a draw that leans away from the present point, in
//! direction and in distance, so that the errors of successive draws cancel.
//!
//! With prefetching, several are drawn one from another and evaluated together, in the hope that
//! all are accepted. That changes only the cost.

use super::{Independence, Move, Proposal, State, Tally, Target};
use crate::random::{self, Rng, gamma};
use crate::vector::{add_scaled, dot};

/// More would sharpen means further, but blur variances.
const LEAN: f64 = 0.4;

pub struct Overrelaxation<'a> {
    sampler: Independence<'a>,
    prefetch: usize,
    /// Points with their log densities, the next one last, and the state that it follows from.
    fetched: Vec<(Vec<f64>, f64)>,
    version: u64,
}

/// Both parts are reversible for the t distribution: a turn's chance depends only on its angle, and
/// the distance takes the opposite rank among itself and two fresh ones.
pub(super) fn lean_away(from: &[f64], df: f64, to: &mut [f64], rng: &mut Rng) {
    let (size, old) = (to.len() as f64, dot(from, from));
    to.fill_with(|| random::normal(rng));
    if old > 0.0 {
        add_scaled(to, -LEAN * (size / old).sqrt(), from);
    }
    let mut fresh = || df * gamma(0.5 * size, rng) / gamma(0.5 * df, rng);
    let (a, b) = (fresh(), fresh());
    let squared_distance = match (old < a, old < b) {
        (true, true) => a.max(b),
        (false, false) => a.min(b),
        _ => old,
    };
    let stretch = (squared_distance / dot(to, to)).sqrt();
    to.iter_mut().for_each(|z| *z *= stretch);
}

impl<'a> Overrelaxation<'a> {
    pub fn new(proposal: &'a Proposal, prefetch: usize) -> Self {
        Self { sampler: Independence::new(proposal), prefetch, fetched: Vec::new(), version: 0 }
    }

    fn fetch(&mut self, target: &mut impl Target, rng: &mut Rng) {
        let Independence { proposal, here, .. } = &self.sampler;
        let mut z = here.z.clone();
        let next = |_| {
            let mut point = z.clone();
            lean_away(&point, proposal.degrees_of_freedom, &mut z, rng);
            proposal.normals[0].colour(&z, &mut point);
            point
        };
        let points: Vec<Vec<f64>> = (0..self.prefetch).map(next).collect();
        let densities = target.log_densities(&points.iter().map(Vec::as_slice).collect::<Vec<_>>());
        self.fetched = points.into_iter().zip(densities).rev().collect();
    }
}

impl<T: Target> Move<T> for Overrelaxation<'_> {
    fn step(&mut self, state: &mut State, target: &mut T, rng: &mut Rng, tally: &mut Tally) {
        self.sampler.proposal.locate_state(state, &mut self.sampler.here);
        if self.prefetch > 1 && (self.fetched.is_empty() || self.version != state.version) {
            self.fetch(target, rng);
        }
        let Independence { proposal, here, there, proposed } = &mut self.sampler;
        let log_density = if let Some((point, log_density)) = self.fetched.pop() {
            *proposed = point;
            log_density
        } else {
            lean_away(&here.z, proposal.degrees_of_freedom, &mut there.z, rng);
            proposal.normals[0].colour(&there.z, proposed);
            target.log_density(proposed, None)
        };
        if !self.sampler.decide(log_density, state, target, rng, tally) {
            self.fetched.clear();
        }
        self.version = state.version;
    }
}
