//! Folds the k! copies of the posterior onto one.
//!
//! Each slot describes a typical component. The sampler targets the posterior times the
//! probability that its components sit in the right slots, among all ways of seating them. Those
//! probabilities sum to 1 over the copies, so whatever does not depend on labels is exact. They
//! are smooth, so overlapping components can trade places without meeting a wall.

use super::atlas::Atlas;
use super::chart::Chart;
use crate::assignment::cheapest;
use crate::model::layout::Layout;
use crate::random::{Rng, categorical, fork};

/// Summing over all seatings takes 2^k steps. Beyond this, the best seating takes all.
const MOST_SUMMED: usize = 10;
/// Seatings that cost this much more than the best are lost to rounding.
const DECISIVE: f64 = 40.0;

#[derive(Clone)]
pub struct Slots<'a> {
    layout: &'a Layout,
    means: Vec<f64>,
    /// Halved, as the normal density has them.
    precisions: Vec<f64>,
    features: Vec<f64>,
    /// `cost[slot * k + component]`.
    cost: Vec<f64>,
    /// The total weight of the ways to seat each set of components in the first slots.
    ways: Vec<f64>,
}

impl<'a> Slots<'a> {
    fn new(layout: &'a Layout, means: Vec<f64>, variances: &[f64]) -> Self {
        let precisions = variances.iter().map(|variance| 0.5 / variance.max(1e-30)).collect();
        Self { layout, means, precisions, features: Vec::new(), cost: Vec::new(), ways: Vec::new() }
    }

    /// Slots for the components at the centre of a chart.
    pub fn around(layout: &'a Layout, chart: &Chart) -> Self {
        let (mut means, mut features) = (Vec::new(), Vec::new());
        layout.features(&chart.centre, &mut means);
        let mut variances = vec![0.0; means.len()];
        for column in chart.factor.as_slice().chunks(chart.centre.len()) {
            layout.features(column, &mut features);
            variances.iter_mut().zip(&features).for_each(|(variance, x)| *variance += x * x);
        }
        Self::new(layout, means, &variances)
    }

    /// Slots that fit `draws`, which are reseated in them.
    pub fn learn(layout: &'a Layout, draws: &mut [Vec<f64>], rng: &mut Rng) -> Self {
        let describe = |draws: &[Vec<f64>]| {
            let features = |draw: &Vec<f64>| {
                let mut features = Vec::new();
                layout.features(draw, &mut features);
                features
            };
            let table: Vec<Vec<f64>> = draws.iter().map(features).collect();
            let column = |j: usize| table.iter().map(|row| row[j]).collect::<Vec<_>>();
            let columns: Vec<_> = (0..table[0].len()).map(column).collect();
            let variances: Vec<_> =
                columns.iter().map(|x| crate::diagnostics::variance(x)).collect();
            Self::new(
                layout,
                columns.iter().map(|x| crate::diagnostics::mean(x)).collect(),
                &variances,
            )
        };
        let (mut slots, rng) = (describe(draws), &mut fork(rng));
        for round in 0..4 {
            if round > 0 {
                slots = describe(draws);
            }
            for draw in draws.iter_mut() {
                layout.permute(&slots.draw(draw, rng), draw);
            }
        }
        slots
    }

    /// Prices every seating; true if the present one is the only one that counts.
    fn price(&mut self, free: &[f64]) -> bool {
        let (k, width) = (self.layout.k(), self.layout.component_dimension());
        if k == 1 {
            return true;
        }
        self.layout.features(free, &mut self.features);
        self.cost.clear();
        for (means, precisions) in self.means.chunks(width).zip(self.precisions.chunks(width)) {
            self.cost.extend(self.features.chunks(width).map(|features| {
                let terms = features.iter().zip(means).zip(precisions);
                terms.map(|((x, mean), precision)| precision * (x - mean).powi(2)).sum::<f64>()
            }));
        }
        let clear = |(slot, costs): (usize, &[f64])| {
            (0..k).all(|other| other == slot || costs[other] > costs[slot] + DECISIVE)
        };
        self.cost.chunks(k).enumerate().all(clear)
    }

    /// Sums the weights of all seatings; None where the best one takes all. Rescales the costs.
    fn sum_seatings(&mut self) -> Option<f64> {
        let k = self.layout.k();
        if k > MOST_SUMMED {
            return None;
        }
        for (line_step, entry_step) in [(k, 1), (1, k)] {
            for line in 0..k {
                let entries = (0..k).map(|i| line * line_step + i * entry_step);
                let least = entries.clone().map(|i| self.cost[i]).fold(f64::INFINITY, f64::min);
                entries.for_each(|i| self.cost[i] -= least);
            }
        }
        self.features.clear();
        self.features.extend(self.cost.iter().map(|&cost| crate::vector::math::exp(-cost)));
        self.ways.resize(1 << k, 1.0);
        for set in 1..1usize << k {
            let weights = &self.features[(set.count_ones() as usize - 1) * k..];
            let (mut rest, mut total) = (set, 0.0);
            while rest > 0 {
                let component = rest.trailing_zeros() as usize;
                total += weights[component] * self.ways[set ^ (1 << component)];
                rest &= rest - 1;
            }
            self.ways[set] = total;
        }
        self.ways.last().copied().filter(|&total| total > 1e-200)
    }

    /// The log probability that the components sit where they do.
    pub fn ln_probability(&mut self, free: &[f64]) -> f64 {
        if self.price(free) {
            return 0.0;
        }
        let k = self.layout.k();
        match self.sum_seatings() {
            Some(total) => -(0..k).map(|c| self.cost[c * k + c]).sum::<f64>() - total.ln(),
            None if cheapest(&self.cost, k).is_sorted() => 0.0,
            None => f64::NEG_INFINITY,
        }
    }

    /// The likeliest seating: the component for each slot.
    pub fn best(&mut self, free: &[f64]) -> Vec<usize> {
        let k = self.layout.k();
        if self.price(free) { (0..k).collect() } else { cheapest(&self.cost, k) }
    }

    /// A seating drawn by its probability.
    pub fn draw(&mut self, free: &[f64], rng: &mut Rng) -> Vec<usize> {
        let k = self.layout.k();
        if self.price(free) || self.sum_seatings().is_none() {
            return self.best(free);
        }
        let (mut order, mut set) = (vec![0; k], (1usize << k) - 1);
        for slot in (0..k).rev() {
            let weight = |c: usize| {
                if set >> c & 1 == 1 {
                    self.features[slot * k + c] * self.ways[set ^ (1 << c)]
                } else {
                    0.0
                }
            };
            let weights: [f64; MOST_SUMMED] = std::array::from_fn(weight);
            order[slot] = categorical(&weights, rng);
            set ^= 1 << order[slot];
        }
        order
    }

    /// The chart, relabelled so that its centre is seated best.
    pub fn aligned(&mut self, chart: &Chart) -> Chart {
        let order = self.best(&chart.centre);
        self.relabelled(chart, &order)
    }

    fn relabelled(&self, chart: &Chart, order: &[usize]) -> Chart {
        if order.is_sorted() {
            chart.clone()
        } else {
            chart.mapped(|x| self.layout.permute(order, x)).unwrap_or_else(|| chart.clone())
        }
    }

    /// A copy of each chart for every seating that its draws often take. A mode unlike the slots
    /// straddles several, and a chain that met it in one without a chart could not leave.
    pub fn cover(&mut self, modes: &Atlas, rng: &mut Rng) -> Atlas {
        const TRIALS: usize = 60;
        let (mut charts, mut weights) = (Vec::new(), Vec::new());
        for (chart, weight) in modes.charts.iter().zip(&modes.weights) {
            let mut orders: Vec<_> =
                (0..TRIALS).map(|_| self.draw(&chart.draw(1.2, rng), rng)).collect();
            orders.sort_unstable();
            let mut seatings: Vec<_> = orders.chunk_by(|a, b| a == b).collect();
            seatings.sort_by_key(|seating| std::cmp::Reverse(seating.len()));
            for seating in seatings.into_iter().take(4) {
                charts.push(self.relabelled(chart, &seating[0]));
                weights.push(weight * (seating.len() as f64 / TRIALS as f64).sqrt());
            }
        }
        modes.replaced(charts, weights)
    }
}
