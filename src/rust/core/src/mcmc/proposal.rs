//! A weighted sum of t distributions, one about each of some normals, that approximates the whole
//! target. It proposes jumps, picks the metric for NUTS, and is the bridge to the evidence.

use super::State;
use super::distances::NormalLanes;
use super::normal::{Normal, scatter};
use crate::random::{self, Rng, categorical, gamma};
use crate::vector::math::{exp, ln, select};
use crate::vector::{Buffer, LANES, sum};
use rand::Rng as _;
use statrs::function::gamma::ln_gamma;

#[derive(Clone)]
pub struct Proposal {
    pub normals: Vec<Normal>,
    pub weights: Vec<f64>,
    pub(super) degrees_of_freedom: f64,
    /// The log of each normal's weight times its density at its centre; padded with minus infinity.
    ln_peaks: Vec<f64>,
    /// Empty if there are too few normals to gain from it.
    lanes: Vec<NormalLanes>,
}

/// Where a point lies in a proposal.
#[derive(Clone)]
pub struct Location {
    pub ln_density: f64,
    /// How much of the density each normal gives; padded with zeros.
    pub shares: Buffer,
    /// With one normal, the point in its coordinates.
    pub(super) z: Vec<f64>,
    pub(super) scratch: Buffer,
    /// That of the chain's state, if this is where it lies.
    version: u64,
}

impl Proposal {
    pub fn new(normals: Vec<Normal>, mut weights: Vec<f64>, degrees_of_freedom: f64) -> Self {
        let total: f64 = weights.iter().sum();
        weights.iter_mut().for_each(|weight| *weight /= total);
        let (half_df, half_size) = (0.5 * degrees_of_freedom, 0.5 * normals[0].centre.len() as f64);
        let constant = ln_gamma(half_df + half_size)
            - ln_gamma(half_df)
            - half_size * (degrees_of_freedom * std::f64::consts::PI).ln();
        let peak = |(normal, weight): (&Normal, &f64)| constant + weight.ln() - normal.ln_volume;
        let mut ln_peaks: Vec<f64> = normals.iter().zip(&weights).map(peak).collect();
        ln_peaks.resize(normals.len().next_multiple_of(LANES), f64::NEG_INFINITY);
        let lanes =
            normals.chunks(LANES).filter(|_| normals.len() > 3).map(NormalLanes::new).collect();
        Self { normals, weights, degrees_of_freedom, ln_peaks, lanes }
    }

    /// For regions that are close to normal: tails just heavy enough to be safe. They cost fewer
    /// rejections than does the normals' `misfit`, the variance of their log error.
    pub fn of_modes(normals: Vec<Normal>, weights: Vec<f64>, misfit: f64) -> Self {
        let size = normals[0].centre.len() as f64;
        Self::new(normals, weights, 10.0 + size * (1.5 / misfit.sqrt()).clamp(4.0, 20.0))
    }

    /// Other normals, with the same tails.
    pub fn replaced(&self, normals: Vec<Normal>, weights: Vec<f64>) -> Self {
        Self::new(normals, weights, self.degrees_of_freedom)
    }

    /// Fits up to `count` normals to `draws` by stochastic EM.
    pub fn learn(draws: &[&[f64]], count: usize, rng: &mut Rng) -> Option<Self> {
        let size = draws[0].len();
        let (mean, sum) = scatter(draws);
        let overall = sum / draws.len() as f64;
        let whole = Normal::from_covariance(mean.as_slice().to_vec(), overall.clone())?;
        let seed = |_| Normal {
            centre: draws[rng.random_range(0..draws.len())].to_vec(),
            ..whole.clone()
        };
        let degrees_of_freedom = 4.0 + 0.5 * size as f64;
        let mut proposal = Self::new((0..count).map(seed).collect(), vec![1.0; count], 1e3);
        for round in 0..if count > 1 { 12 } else { 1 } {
            let mut members = vec![Vec::new(); proposal.normals.len()];
            let mut location = proposal.location();
            for &draw in draws {
                proposal.locate(draw, &mut location);
                let normal = if round == 0 {
                    location.likeliest()
                } else {
                    categorical(&location.shares, rng)
                };
                members[normal].push(draw);
            }
            let fit = |members: &Vec<&[f64]>| {
                let ((mean, sum), count) = (scatter(members), members.len() as f64);
                let covariance = (sum + &overall * 0.01) / count;
                Some((Normal::from_covariance(mean.as_slice().to_vec(), covariance)?, count))
            };
            let (normals, weights): (Vec<_>, _) = members
                .iter()
                .filter(|members| members.len() > 2 * size + 4)
                .filter_map(fit)
                .unzip();
            normals.first()?;
            proposal = Self::new(normals, weights, 3.0 * degrees_of_freedom);
        }
        // A wide one reaches the tails that the draws have not, and leads back from them.
        if count > 1 {
            proposal.normals.push(Normal::from_covariance(whole.centre, overall * 2.0)?);
            proposal.weights.push(0.05);
        }
        Some(Self::new(proposal.normals, proposal.weights, degrees_of_freedom))
    }

    /// How many normals `draws` draws can pin down.
    pub fn affordable_normals(draws: usize, dimension: usize) -> usize {
        (draws / (dimension * dimension / 2 + 10 * dimension + 20)).clamp(1, 24)
    }

    /// Normals learnt from `draws`, together with those of `known`. A normal flatters the draws
    /// that it was fitted to, so a quarter of them, in runs, is kept back to weigh them all.
    pub fn learn_beside(draws: &[&[f64]], known: &Self, rng: &mut Rng) -> Self {
        const RUN: usize = 25;
        // Every normal keeps this much of the weight that it came with.
        const KEPT: f64 = 0.25;
        let part = |kept_back: bool| -> Vec<&[f64]> {
            let runs = draws.chunks(RUN).enumerate().filter(|(i, _)| (i % 4 == 3) == kept_back);
            runs.flat_map(|(_, run)| run).copied().collect()
        };
        let (training, kept_back) = (part(false), part(true));
        let count = Self::affordable_normals(training.len(), known.dimension());
        let Some(learnt) = Self::learn(&training, count, rng) else { return known.clone() };
        let first = [&learnt.weights[..], &known.weights].concat();
        let normals = [&learnt.normals[..], &known.normals].concat();
        let both = learnt.replaced(normals, first);
        let (mut location, mut weights) = (both.location(), both.weights.clone());
        weights.iter_mut().for_each(|weight| *weight *= KEPT);
        for draw in &kept_back {
            both.locate(draw, &mut location);
            crate::vector::add_scaled(
                &mut weights,
                (1.0 - KEPT) / kept_back.len() as f64,
                &location.shares,
            );
        }
        Self::new(both.normals, weights, both.degrees_of_freedom)
    }

    pub fn dimension(&self) -> usize {
        self.normals[0].centre.len()
    }

    /// Rough nanoseconds to locate a point.
    pub fn cost(&self) -> f64 {
        let size = self.dimension() as f64;
        100.0 + self.normals.len() as f64 * (5.0 + 0.07 * size * size)
    }

    pub fn location(&self) -> Location {
        let mut shares = Buffer::zeros(self.ln_peaks.len());
        shares[0] = 1.0;
        let size = self.dimension();
        Location {
            ln_density: 0.0,
            shares,
            z: vec![0.0; size],
            scratch: Buffer::zeros(size * LANES),
            version: 0,
        }
    }

    pub fn locate(&self, point: &[f64], at: &mut Location) {
        locate(self, point, at);
        at.version = 0;
    }

    /// Does nothing if `at` is up to date.
    pub(super) fn locate_state(&self, state: &State, at: &mut Location) {
        if at.version != state.version {
            locate(self, &state.point.position, at);
            at.version = state.version;
        }
    }

    /// An independent draw.
    pub fn draw(&self, point: &mut [f64], at: &mut Location, rng: &mut Rng) {
        let half_df = 0.5 * self.degrees_of_freedom;
        let stretch = (half_df / gamma(half_df, rng)).sqrt();
        at.z.fill_with(|| stretch * random::normal(rng));
        self.normals[categorical(&self.weights, rng)].colour(&at.z, point);
    }
}

impl Location {
    /// Takes over from `other`, to which the chain has just moved.
    pub(super) fn replace_with(&mut self, other: &mut Self, state: &State) {
        std::mem::swap(self, other);
        self.version = state.version;
    }

    pub fn likeliest(&self) -> usize {
        (0..self.shares.len())
            .rev()
            .max_by(|&a, &b| self.shares[a].total_cmp(&self.shares[b]))
            .unwrap_or(0)
    }
}

kernel! {
    fn locate(proposal: &Proposal, point: &[f64], at: &mut Location) {
        let shares = &mut at.shares[..];
        for (lanes, distances) in proposal.lanes.iter().zip(shares.chunks_mut(LANES)) {
            lanes.distances(point, &mut at.scratch, distances);
        }
        if proposal.lanes.is_empty() {
            for (normal, distance) in proposal.normals.iter().zip(&mut *shares) {
                *distance = normal.whiten_with(point, &mut at.z, &mut at.scratch);
            }
        }
        let power = -0.5 * (proposal.degrees_of_freedom + point.len() as f64);
        let inverse_df = 1.0 / proposal.degrees_of_freedom;
        for (share, peak) in shares.iter_mut().zip(&proposal.ln_peaks) {
            *share = peak + power * ln(1.0 + *share * inverse_df);
        }
        let largest = shares.iter().fold(f64::MIN, |largest, &x| select(x > largest, x, largest));
        shares.iter_mut().for_each(|share| *share = exp(*share - largest));
        let total = sum(shares);
        shares.iter_mut().for_each(|share| *share *= 1.0 / total);
        at.ln_density = largest + total.ln();
    }
}
