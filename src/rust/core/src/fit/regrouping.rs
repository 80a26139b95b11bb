//! Starts for data with more clusters than components, where the peaks are the ways to share the
//! clusters out. The units are summarised as small cells, cells are merged for as long as that
//! raises the marginal likelihood, and the clusters that remain are dealt to the classes by a local
//! search that never reads a row.

use super::augmentation::Augmentation;
use super::views::{View, distances};
use crate::random::{Rng, categorical};
use crate::vector::add_scaled;
use rand::Rng as _;

/// Local searches over the clusters, and how many of their best results become starts.
const RESTARTS: usize = 40;
const STARTS: usize = 3;
/// Large data are thinned to about this many units while the cells' seeds are chosen.
const SEEDING_UNITS: usize = 2000;

/// Says how well some units would do as one class, from the sum of their statistics.
pub trait Score {
    fn statistics(&self) -> usize;
    fn add_unit(&self, unit: usize, frequency: f64, total: &mut [f64]);
    fn ln_marginal(&self, total: &[f64]) -> f64;
}

/// A conjugate model's own marginal likelihood, under the prior of its heaviest class.
pub struct Exact<'a>(pub &'a Augmentation<'a>, pub usize);

impl Score for Exact<'_> {
    fn statistics(&self) -> usize {
        self.0.statistics.len
    }

    fn add_unit(&self, unit: usize, frequency: f64, total: &mut [f64]) {
        add_scaled(total, frequency, self.0.statistics.of(unit));
    }

    fn ln_marginal(&self, total: &[f64]) -> f64 {
        self.0.ln_class(self.1, total)
    }
}

/// Any other model's stand-in: independent normals on standardised columns, with Schwarz's penalty.
impl Score for View {
    fn statistics(&self) -> usize {
        1 + 2 * self.len()
    }

    fn add_unit(&self, unit: usize, frequency: f64, total: &mut [f64]) {
        total[0] += frequency;
        for (column, sums) in self.iter().zip(total[1..].chunks_mut(2)) {
            add_scaled(sums, frequency * column[unit], &[1.0, column[unit]]);
        }
    }

    fn ln_marginal(&self, total: &[f64]) -> f64 {
        let count = total[0].max(1e-9);
        let ln_variance = |sums: &[f64]| {
            let scatter = (sums[1] - sums[0] * sums[0] / count).max(0.0);
            ((scatter + 1.0) / (count + 1.0) + 0.01).ln()
        };
        let widths: f64 = total[1..].chunks(2).map(ln_variance).sum();
        count * (count.ln() - 0.5 * widths) - 1.5 * self.len() as f64 * count.ln_1p()
    }
}

struct Cluster {
    cells: Vec<usize>,
    total: Vec<f64>,
    ln_marginal: f64,
}

/// Each unit's nearest among `count` seeds, which are spread out as k-means++ spreads them.
fn cells(view: &View, frequency: &[f64], count: usize, rng: &mut Rng) -> Vec<usize> {
    let stride = frequency.len().div_ceil(SEEDING_UNITS);
    let mut nearest = distances(view, categorical(frequency, rng));
    let mut cells = vec![0; frequency.len()];
    for cell in 1..count {
        let first = rng.random_range(0..stride);
        let chances = frequency.iter().zip(&nearest).skip(first).step_by(stride);
        let chances: Vec<f64> = chances.map(|(f, d)| f * d * d.sqrt()).collect();
        let further = distances(view, first + stride * categorical(&chances, rng));
        for ((own, nearest), further) in cells.iter_mut().zip(&mut nearest).zip(further) {
            *own = if further < *nearest { cell } else { *own };
            *nearest = nearest.min(further);
        }
    }
    cells
}

/// The score of `total` with `sign` times `other` added.
fn changed(score: &dyn Score, total: &[f64], sign: f64, other: &[f64]) -> f64 {
    let mut total = total.to_vec();
    add_scaled(&mut total, sign, other);
    score.ln_marginal(&total).max(f64::MIN / 1e6)
}

/// Merges the best pair for as long as that pays, and more than `k` clusters are left.
fn agglomerate(clusters: &mut Vec<Cluster>, score: &dyn Score, k: usize) {
    let empty = score.ln_marginal(&vec![0.0; score.statistics()]);
    let gain = |a: &Cluster, b: &Cluster| {
        changed(score, &a.total, 1.0, &b.total) + empty - a.ln_marginal - b.ln_marginal
    };
    let gains_of = |clusters: &[Cluster], b: usize| -> Vec<f64> {
        clusters[..b].iter().map(|a| gain(a, &clusters[b])).collect()
    };
    let mut gains: Vec<Vec<f64>> = (0..clusters.len()).map(|b| gains_of(clusters, b)).collect();
    while clusters.len() > k {
        let pairs = (0..clusters.len()).flat_map(|b| (0..b).map(move |a| (a, b)));
        let best = pairs.max_by(|x, y| gains[x.1][x.0].total_cmp(&gains[y.1][y.0]));
        let Some((a, b)) = best.filter(|&(a, b)| gains[b][a] > 0.0) else { break };
        let [mut merged, other] = [b, a].map(|gone| {
            gains.remove(gone);
            gains[gone..].iter_mut().for_each(|later| _ = later.remove(gone));
            clusters.remove(gone)
        });
        merged.cells.extend(other.cells);
        add_scaled(&mut merged.total, 1.0, &other.total);
        merged.ln_marginal = score.ln_marginal(&merged.total);
        clusters.push(merged);
        gains.push(gains_of(clusters, clusters.len() - 1));
    }
}

/// From a random deal, moves one cluster at a time until no move gains. Returns the height reached,
/// and each cluster's class.
fn deal(clusters: &[Cluster], score: &dyn Score, k: usize, rng: &mut Rng) -> (f64, Vec<usize>) {
    let mut classes: Vec<usize> = (0..clusters.len()).map(|cluster| cluster % k).collect();
    rand::seq::SliceRandom::shuffle(&mut classes[..], rng);
    let mut totals = vec![vec![0.0; score.statistics()]; k];
    clusters.iter().zip(&classes).for_each(|(own, &c)| add_scaled(&mut totals[c], 1.0, &own.total));
    let mut heights: Vec<f64> = totals.iter().map(|total| score.ln_marginal(total)).collect();
    for _ in 0..clusters.len() {
        let mut has_moved = false;
        for (Cluster { total, .. }, class) in clusters.iter().zip(&mut classes) {
            let left = changed(score, &totals[*class], -1.0, total);
            let joined = |c: usize| (c, changed(score, &totals[c], 1.0, total));
            let offers = (0..k).filter(|c| c != class).map(joined);
            let best = offers.max_by(|a, b| (a.1 - heights[a.0]).total_cmp(&(b.1 - heights[b.0])));
            let gains = |&(c, height): &(usize, f64)| height + left > heights[c] + heights[*class];
            if let Some((c, height)) = best.filter(gains) {
                add_scaled(&mut totals[*class], -1.0, total);
                add_scaled(&mut totals[c], 1.0, total);
                (heights[*class], heights[c], *class, has_moved) = (left, height, c, true);
            }
        }
        if !has_moved {
            break;
        }
    }
    (heights.iter().sum(), classes)
}

/// A few good ways to give each distinct unit one of `k` classes.
pub fn regroupings(
    (view, frequency): (&View, &[f64]),
    score: &dyn Score,
    k: usize,
    rng: &mut Rng,
) -> Vec<Vec<u8>> {
    let count = (24 + 3 * k).min(frequency.len() / 12).max(k);
    let cells = cells(view, frequency, count, rng);
    let mut totals = vec![vec![0.0; score.statistics()]; count];
    for (unit, (&cell, &frequency)) in cells.iter().zip(frequency).enumerate() {
        score.add_unit(unit, frequency, &mut totals[cell]);
    }
    let cluster = |(cell, total): (usize, Vec<f64>)| Cluster {
        cells: vec![cell],
        ln_marginal: score.ln_marginal(&total),
        total,
    };
    let mut clusters: Vec<Cluster> = totals.into_iter().enumerate().map(cluster).collect();
    agglomerate(&mut clusters, score, k);
    let restarts = RESTARTS.min(1 + 8 * (clusters.len() - k));
    let mut deals: Vec<_> = (0..restarts).map(|_| deal(&clusters, score, k, rng)).collect();
    deals.sort_by(|a, b| b.0.total_cmp(&a.0));
    deals.dedup_by(|a, b| b.0 - a.0 < 1e-3);
    let of_units = |(_, classes): &(f64, Vec<usize>)| {
        let mut of_cell = vec![0; count];
        for (cluster, &class) in clusters.iter().zip(classes) {
            cluster.cells.iter().for_each(|&cell| of_cell[cell] = class as u8);
        }
        cells.iter().map(|&cell| of_cell[cell]).collect()
    };
    deals.iter().take(STARTS).map(of_units).collect()
}
