//! A soft ordering of the labels, which folds the k! copies of the posterior onto one.
//!
//! Each label has a normal that describes its typical component. The sampler targets the posterior
//! times the probability that its components have the right labels, among all their orders. Those
//! probabilities sum to 1 over the copies, so whatever does not depend on labels is exact. They are
//! smooth, so overlapping components can trade places without meeting a wall.

use crate::assignment::cheapest;
use crate::mcmc::{Normal, Proposal};
use crate::model::layout::Layout;
use crate::random::{Rng, categorical, fork};

/// Summing over all orders takes 2^k steps. Beyond this, the best order takes all.
const MOST_SUMMED: usize = 10;
/// Orders that cost this much more than the best are lost to rounding.
const DECISIVE: f64 = 40.0;

#[derive(Clone)]
pub struct SoftOrdering<'a> {
    layout: &'a Layout,
    means: Vec<f64>,
    /// Halved, as the normal density has them.
    precisions: Vec<f64>,
    features: Vec<f64>,
    /// `cost[label * k + component]`.
    cost: Vec<f64>,
    /// The total weight of the ways to give the first labels to each set of components.
    ways: Vec<f64>,
}

impl<'a> SoftOrdering<'a> {
    fn new(layout: &'a Layout, means: Vec<f64>, variances: &[f64]) -> Self {
        let precisions = variances.iter().map(|variance| 0.5 / variance.max(1e-30)).collect();
        Self { layout, means, precisions, features: Vec::new(), cost: Vec::new(), ways: Vec::new() }
    }

    /// For the components at one point, whose spread is not known.
    pub fn at(layout: &'a Layout, free: &[f64]) -> Self {
        let mut means = Vec::new();
        layout.features(free, &mut means);
        let variances = vec![0.01; means.len()];
        Self::new(layout, means, &variances)
    }

    /// For the components at the centre of a normal.
    pub fn around(layout: &'a Layout, normal: &Normal) -> Self {
        let (mut means, mut features) = (Vec::new(), Vec::new());
        layout.features(&normal.centre, &mut means);
        let mut variances = vec![0.0; means.len()];
        for column in normal.factor.as_slice().chunks(normal.centre.len()) {
            layout.features(column, &mut features);
            variances.iter_mut().zip(&features).for_each(|(variance, x)| *variance += x * x);
        }
        Self::new(layout, means, &variances)
    }

    /// One that fits `draws`, which are reordered by it.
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
        let (mut ordering, rng) = (describe(draws), &mut fork(rng));
        for round in 0..4 {
            if round > 0 {
                ordering = describe(draws);
            }
            for draw in draws.iter_mut() {
                layout.permute(&ordering.draw(draw, rng), draw);
            }
        }
        ordering
    }

    /// The number of components that can change their labels. Costs and weights are of those only.
    fn count(&self) -> usize {
        self.layout.k() - self.layout.known()
    }

    /// Prices every order; true if the present one is the only one that counts.
    fn price(&mut self, free: &[f64]) -> bool {
        let (k, width) = (self.count(), self.layout.component_dimension());
        if k <= 1 {
            return true;
        }
        self.layout.features(free, &mut self.features);
        self.cost.clear();
        let labels = self.means.chunks(width).zip(self.precisions.chunks(width));
        for (means, precisions) in labels.skip(self.layout.known()) {
            self.cost.extend(self.features.chunks(width).skip(self.layout.known()).map(
                |features| {
                    let terms = features.iter().zip(means).zip(precisions);
                    terms.map(|((x, mean), precision)| precision * (x - mean).powi(2)).sum::<f64>()
                },
            ));
        }
        let clear = |(label, costs): (usize, &[f64])| {
            (0..k).all(|other| other == label || costs[other] > costs[label] + DECISIVE)
        };
        self.cost.chunks(k).enumerate().all(clear)
    }

    /// Sums the weights of all orders; None where the best one takes all. Rescales the costs.
    fn sum_orders(&mut self) -> Option<f64> {
        let k = self.count();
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

    /// The log probability that the components have the labels that they do.
    pub fn ln_probability(&mut self, free: &[f64]) -> f64 {
        if self.price(free) {
            return 0.0;
        }
        let k = self.count();
        match self.sum_orders() {
            Some(total) => -(0..k).map(|c| self.cost[c * k + c]).sum::<f64>() - total.ln(),
            None if cheapest(&self.cost, k).is_sorted() => 0.0,
            None => f64::NEG_INFINITY,
        }
    }

    /// The likeliest order: the component for each label.
    pub fn best(&mut self, free: &[f64]) -> Vec<usize> {
        let k = self.count();
        let order = if self.price(free) { (0..k).collect() } else { cheapest(&self.cost, k) };
        self.layout.whole_order(order)
    }

    /// An order drawn by its probability.
    pub fn draw(&mut self, free: &[f64], rng: &mut Rng) -> Vec<usize> {
        let k = self.count();
        if self.price(free) || self.sum_orders().is_none() {
            return self.best(free);
        }
        let (mut order, mut set) = (vec![0; k], (1usize << k) - 1);
        for label in (0..k).rev() {
            let weight = |c: usize| {
                if set >> c & 1 == 1 {
                    self.features[label * k + c] * self.ways[set ^ (1 << c)]
                } else {
                    0.0
                }
            };
            let weights: [f64; MOST_SUMMED] = std::array::from_fn(weight);
            order[label] = categorical(&weights, rng);
            set ^= 1 << order[label];
        }
        self.layout.whole_order(order)
    }

    /// The normal, relabelled so that its centre is ordered best.
    pub fn aligned(&mut self, normal: &Normal) -> Normal {
        let order = self.best(&normal.centre);
        self.relabelled(normal, &order)
    }

    fn relabelled(&self, normal: &Normal, order: &[usize]) -> Normal {
        if order.is_sorted() {
            normal.clone()
        } else {
            normal.mapped(|x| self.layout.permute(order, x)).unwrap_or_else(|| normal.clone())
        }
    }

    /// A copy of each normal for every order that its draws often take. A mode unlike the
    /// ordering's straddles several, and a chain that met it in one without a normal could not
    /// leave.
    pub fn cover(&mut self, modes: &Proposal, rng: &mut Rng) -> Proposal {
        const TRIALS: usize = 60;
        let (mut normals, mut weights) = (Vec::new(), Vec::new());
        for (normal, weight) in modes.normals.iter().zip(&modes.weights) {
            let mut orders: Vec<_> =
                (0..TRIALS).map(|_| self.draw(&normal.draw(1.2, rng), rng)).collect();
            orders.sort_unstable();
            let mut alike: Vec<_> = orders.chunk_by(|a, b| a == b).collect();
            alike.sort_by_key(|order| std::cmp::Reverse(order.len()));
            for order in alike.into_iter().take(4) {
                normals.push(self.relabelled(normal, &order[0]));
                weights.push(weight * (order.len() as f64 / TRIALS as f64).sqrt());
            }
        }
        modes.replaced(normals, weights)
    }
}
