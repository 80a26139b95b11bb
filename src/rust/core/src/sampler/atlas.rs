//! An atlas: a mixture of t distributions, one per chart, that approximates the whole posterior.
//! It proposes jumps, picks the chart for NUTS, and is the bridge to the evidence.

use super::chart::{Chart, scatter};
use super::distances::ChartLanes;
use crate::random::{Rng, categorical, gamma, normal};
use crate::vector::math::{exp, ln, select};
use crate::vector::{Buffer, LANES, add_scaled, dot, sum};
use rand::Rng as _;
use statrs::function::gamma::ln_gamma;

#[derive(Clone)]
pub struct Atlas {
    pub charts: Vec<Chart>,
    pub weights: Vec<f64>,
    degrees_of_freedom: f64,
    /// The log of each chart's weight times its density at its centre; padded with minus infinity.
    ln_peaks: Vec<f64>,
    /// Empty if there are too few charts to gain from it.
    lanes: Vec<ChartLanes>,
}

/// Where a point lies in an atlas.
#[derive(Clone)]
pub struct Location {
    pub ln_density: f64,
    /// How much of the density each chart gives; padded with zeros.
    pub shares: Buffer,
    /// With one chart, the point in its coordinates.
    z: Vec<f64>,
    scratch: Buffer,
}

impl Atlas {
    pub fn new(charts: Vec<Chart>, mut weights: Vec<f64>, degrees_of_freedom: f64) -> Self {
        let total: f64 = weights.iter().sum();
        weights.iter_mut().for_each(|weight| *weight /= total);
        let (half_df, half_size) = (0.5 * degrees_of_freedom, 0.5 * charts[0].centre.len() as f64);
        let constant = ln_gamma(half_df + half_size)
            - ln_gamma(half_df)
            - half_size * (degrees_of_freedom * std::f64::consts::PI).ln();
        let peak = |(chart, weight): (&Chart, &f64)| constant + weight.ln() - chart.ln_volume;
        let mut ln_peaks: Vec<f64> = charts.iter().zip(&weights).map(peak).collect();
        ln_peaks.resize(charts.len().next_multiple_of(LANES), f64::NEG_INFINITY);
        let lanes =
            charts.chunks(LANES).filter(|_| charts.len() > 3).map(ChartLanes::new).collect();
        Self { charts, weights, degrees_of_freedom, ln_peaks, lanes }
    }

    /// For regions that are close to normal: tails just heavy enough to be safe. They cost fewer
    /// rejections than does the charts' `misfit`, the variance of their log error.
    pub fn of_modes(charts: Vec<Chart>, weights: Vec<f64>, misfit: f64) -> Self {
        let size = charts[0].centre.len() as f64;
        Self::new(charts, weights, 10.0 + size * (1.5 / misfit.sqrt()).clamp(4.0, 20.0))
    }

    /// Other charts, with the same tails.
    pub fn replaced(&self, charts: Vec<Chart>, weights: Vec<f64>) -> Self {
        Self::new(charts, weights, self.degrees_of_freedom)
    }

    /// Fits up to `count` charts to `draws` by stochastic EM.
    pub fn learn(draws: &[&[f64]], count: usize, rng: &mut Rng) -> Option<Self> {
        let size = draws[0].len();
        let (mean, sum) = scatter(draws);
        let overall = sum / draws.len() as f64;
        let whole = Chart::from_covariance(mean.as_slice().to_vec(), overall.clone())?;
        let seed =
            |_| Chart { centre: draws[rng.random_range(0..draws.len())].to_vec(), ..whole.clone() };
        let degrees_of_freedom = 4.0 + 0.5 * size as f64;
        let mut atlas = Self::new((0..count).map(seed).collect(), vec![1.0; count], 1e3);
        for round in 0..if count > 1 { 12 } else { 1 } {
            let mut members = vec![Vec::new(); atlas.charts.len()];
            let mut location = atlas.location();
            for &draw in draws {
                atlas.locate(draw, &mut location);
                let chart = if round == 0 {
                    location.likeliest()
                } else {
                    categorical(&location.shares, rng)
                };
                members[chart].push(draw);
            }
            let fit = |members: &Vec<&[f64]>| {
                let ((mean, sum), count) = (scatter(members), members.len() as f64);
                let covariance = (sum + &overall * 0.01) / count;
                Some((Chart::from_covariance(mean.as_slice().to_vec(), covariance)?, count))
            };
            let (charts, weights): (Vec<_>, _) = members
                .iter()
                .filter(|members| members.len() > 2 * size + 4)
                .filter_map(fit)
                .unzip();
            charts.first()?;
            atlas = Self::new(charts, weights, 3.0 * degrees_of_freedom);
        }
        Some(Self::new(atlas.charts, atlas.weights, degrees_of_freedom))
    }

    /// How many charts `draws` draws can pin down.
    pub fn affordable_charts(draws: usize, dimension: usize) -> usize {
        (draws / (dimension * dimension / 2 + 10 * dimension + 20)).clamp(1, 24)
    }

    /// Adds charts that together take `share` of the weight.
    pub fn including(mut self, other: &Atlas, share: f64) -> Self {
        self.charts.extend_from_slice(&other.charts);
        self.weights.extend(other.weights.iter().map(|weight| weight * share / (1.0 - share)));
        Self::new(self.charts, self.weights, self.degrees_of_freedom)
    }

    pub fn dimension(&self) -> usize {
        self.charts[0].centre.len()
    }

    /// Rough nanoseconds to locate a point.
    pub fn cost(&self) -> f64 {
        let size = self.dimension() as f64;
        100.0 + self.charts.len() as f64 * (5.0 + 0.04 * size * size)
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
        }
    }

    pub fn locate(&self, point: &[f64], at: &mut Location) {
        locate(self, point, at);
    }

    /// An independent draw.
    pub fn draw(&self, point: &mut [f64], at: &mut Location, rng: &mut Rng) {
        let half_df = 0.5 * self.degrees_of_freedom;
        let stretch = (half_df / gamma(half_df, rng)).sqrt();
        at.z.fill_with(|| stretch * normal(rng));
        self.charts[categorical(&self.weights, rng)].colour(&at.z, point);
    }

    /// For an atlas of one chart: a draw that leans away from `from`, in direction and in distance,
    /// so that the errors of successive draws cancel. Both parts are reversible with respect to the
    /// atlas: a turn's chance depends only on its angle, and the distance takes the opposite rank
    /// among itself and two fresh ones (Neal's ordered overrelaxation).
    pub fn mirror(&self, from: &Location, to: &mut [f64], at: &mut Location, rng: &mut Rng) {
        // More would sharpen means further, but blur variances.
        const LEAN: f64 = 0.4;
        let (size, df, old) = (to.len() as f64, self.degrees_of_freedom, dot(&from.z, &from.z));
        at.z.fill_with(|| normal(rng));
        add_scaled(&mut at.z, -LEAN * (size / old).sqrt(), &from.z);
        let mut fresh = || df * gamma(0.5 * size, rng) / gamma(0.5 * df, rng);
        let (a, b) = (fresh(), fresh());
        let squared_distance = match (old < a, old < b) {
            (true, true) => a.max(b),
            (false, false) => a.min(b),
            _ => old,
        };
        let stretch = (squared_distance / dot(&at.z, &at.z)).sqrt();
        at.z.iter_mut().for_each(|z| *z *= stretch);
        self.charts[0].colour(&at.z, to);
    }

    /// The point that lies in another chart as `from` lies in its own; false if the chart is the
    /// same. Modes often share their skew, so this is accepted where a fresh draw is not. Like
    /// `draw`, it is reversible with respect to the atlas.
    pub fn transfer(&self, from: &[f64], at: &mut Location, to: &mut [f64], rng: &mut Rng) -> bool {
        let (own, other) = (categorical(&at.shares, rng), categorical(&self.weights, rng));
        self.charts[own].whiten_with(from, &mut at.z, &mut at.scratch);
        self.charts[other].colour(&at.z, to);
        own != other
    }
}

impl Location {
    pub fn likeliest(&self) -> usize {
        (0..self.shares.len())
            .rev()
            .max_by(|&a, &b| self.shares[a].total_cmp(&self.shares[b]))
            .unwrap_or(0)
    }
}

kernel! {
    fn locate(atlas: &Atlas, point: &[f64], at: &mut Location) {
        let shares = &mut at.shares[..];
        for (lanes, distances) in atlas.lanes.iter().zip(shares.chunks_mut(LANES)) {
            lanes.distances(point, &mut at.scratch, distances);
        }
        if atlas.lanes.is_empty() {
            for (chart, distance) in atlas.charts.iter().zip(&mut *shares) {
                *distance = chart.whiten_with(point, &mut at.z, &mut at.scratch);
            }
        }
        let power = -0.5 * (atlas.degrees_of_freedom + point.len() as f64);
        let inverse_df = 1.0 / atlas.degrees_of_freedom;
        for (share, peak) in shares.iter_mut().zip(&atlas.ln_peaks) {
            *share = peak + power * ln(1.0 + *share * inverse_df);
        }
        let largest = shares.iter().fold(f64::MIN, |largest, &x| select(x > largest, x, largest));
        shares.iter_mut().for_each(|share| *share = exp(*share - largest));
        let total = sum(shares);
        shares.iter_mut().for_each(|share| *share *= 1.0 / total);
        at.ln_density = largest + total.ln();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnostics::{effective_size, mean, variance};
    use crate::random::stream;
    use nalgebra::DMatrix;

    #[test]
    fn mirrored_draws_keep_the_t_distribution_and_alternate() {
        for size in [1, 2, 9] {
            let chart = Chart::from_covariance(vec![0.0; size], DMatrix::identity(size, size));
            let atlas = Atlas::new(vec![chart.unwrap()], vec![1.0], 12.0);
            let (mut point, mut from, mut at) =
                (vec![0.5; size], atlas.location(), atlas.location());
            let (rng, mut draws) = (&mut stream(1, 0), Vec::new());
            for _ in 0..400_000 {
                atlas.locate(&point, &mut from);
                atlas.mirror(&from, &mut point, &mut at, rng);
                draws.push(point[0]);
            }
            assert!(effective_size(&draws, draws.len()) > 1.2 * draws.len() as f64);
            for (power, exact) in [(1, 0.0), (2, 1.2), (4, 5.4)] {
                let powers: Vec<f64> = draws.iter().map(|x| x.powi(power)).collect();
                let error = (variance(&powers) / effective_size(&powers, powers.len())).sqrt();
                assert!((mean(&powers) - exact).abs() < 4.0 * error, "{size}, {power}");
            }
        }
    }
}
