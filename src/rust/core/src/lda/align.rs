//! Matches topics between draws, and between chains.

use super::{Counts, Layout, Priors};
use crate::assignment::cheapest;
use crate::vector::add_scaled;

/// The average counts of aligned draws.
#[derive(Clone)]
pub struct Average {
    layout: Layout,
    /// The customers' rows of topics, then the items'.
    totals: Vec<f64>,
    draws: f64,
}

impl Average {
    pub fn new(layout: Layout) -> Self {
        Self { layout, totals: vec![0.0; layout.size()], draws: 0.0 }
    }

    /// Adds counts whose topic `order[k]` is this average's topic `k`.
    pub fn add<T: Copy + Into<f64>>(&mut self, counts: &Counts<T>, order: &[usize]) {
        for (totals, row) in self.totals.chunks_mut(self.layout.topics).zip(counts.rows()) {
            totals.iter_mut().zip(order).for_each(|(total, &from)| *total += row[from].into());
        }
        self.draws += 1.0;
    }

    pub fn with_counts<T>(&self, read: impl FnOnce(&Counts<f64>) -> T) -> T {
        let means: Vec<f64> = self.totals.iter().map(|total| total / self.draws.max(1.0)).collect();
        let (by_customer, by_item) = means.split_at(self.layout.customers * self.layout.topics);
        read(&Counts { by_customer, by_item, stride: self.layout.topics })
    }

    /// The posterior means of `theta` and `phi`, free of the noise of drawing them.
    pub fn means(&self, priors: Priors) -> Vec<f64> {
        let (mut means, order) =
            (vec![0.0; self.layout.size()], (0..self.layout.topics).collect::<Vec<_>>());
        self.with_counts(|counts| counts.posterior(priors, &order, super::normalise, &mut means));
        means
    }

    pub fn reference(&self, priors: Priors) -> Reference {
        let (layout, means) = (self.layout, self.means(priors));
        let (k, first_item) = (layout.topics, layout.phi(0, 0));
        let place = |i: usize| if i < first_item { layout.theta(i / k, i % k) } else { i };
        Reference { surprise: (0..means.len()).map(|i| -means[place(i)].ln()).collect() }
    }
}

/// Minus the log of `theta` and `phi`, laid out as the counts of an `Average`.
pub struct Reference {
    surprise: Vec<f64>,
}

impl Reference {
    /// For each topic of the reference, the one in `counts` that makes the purchases likeliest.
    /// Topics with different priors are different variables, and never trade places.
    pub fn matching<T: Copy + Into<f64>>(
        &self,
        counts: &Counts<T>,
        own_alpha: &[f64],
        alpha: &[f64],
    ) -> Vec<usize> {
        let k = alpha.len();
        let mut by_topic = vec![0.0; k * k];
        for (surprise, row) in self.surprise.chunks(k).zip(counts.rows()) {
            for (costs, &count) in
                by_topic.chunks_mut(k).zip(row).filter(|(_, count)| (**count).into() > 0.0)
            {
                add_scaled(costs, count.into(), surprise);
            }
        }
        let forbidden = 1.0 + by_topic.iter().sum::<f64>();
        let cost = |i: usize| {
            if own_alpha[i % k] == alpha[i / k] { by_topic[i % k * k + i / k] } else { forbidden }
        };
        cheapest(&(0..k * k).map(cost).collect::<Vec<_>>(), k)
    }
}

/// An order that numbers topics with the same prior by falling size.
pub fn by_size<T: Copy + Into<f64>>(
    counts: &Counts<T>,
    own_alpha: &[f64],
    alpha: &[f64],
) -> Vec<usize> {
    let mut left = crate::assignment::ascending(&counts.topic_totals(alpha.len()));
    let mut take = |alpha: &f64| {
        let place = left.iter().rposition(|&topic| own_alpha[topic] == *alpha);
        left.remove(place.unwrap_or(0))
    };
    alpha.iter().map(&mut take).collect()
}

/// For each topic, the share of item probability that two sets of means have in common.
pub fn overlap(layout: Layout, a: &[f64], b: &[f64]) -> Vec<f64> {
    let mut overlap = vec![0.0; layout.topics];
    for (a, b) in a.chunks(layout.topics).zip(b.chunks(layout.topics)).skip(layout.customers) {
        overlap.iter_mut().zip(a.iter().zip(b)).for_each(|(total, (a, b))| *total += a.min(*b));
    }
    overlap
}
