//! Matches topics between draws, and between chains.

use super::Layout;
use super::counts::Counts;
use crate::assignment::{ascending, cheapest};
use crate::vector::add_scaled;
use crate::vector::math::ln;
use crate::{Monitor, Result};

/// Added to every average count, so that one purchase in an unusual topic cannot decide a match.
const SMOOTHING: f64 = 0.1;

/// The average counts of aligned draws.
#[derive(Clone)]
pub struct Average {
    layout: Layout,
    /// Single precision halves the largest thing that a chain holds.
    sums: Vec<f32>,
    draws: f64,
}

impl Average {
    pub fn new(layout: Layout) -> Self {
        Self { layout, sums: vec![0.0; layout.size()], draws: 0.0 }
    }

    /// From a row of expected counts after another.
    pub fn of(layout: Layout, counts: &[f64]) -> Self {
        Self { layout, sums: counts.iter().map(|&count| count as f32).collect(), draws: 1.0 }
    }

    /// Adds counts whose topic `order[k]` is this average's topic `k`.
    pub fn add(&mut self, counts: &Counts, order: &[usize]) {
        let places = crate::assignment::inverse(order);
        for (sums, row) in self.sums.chunks_mut(order.len()).zip(counts.rows()) {
            row.iter().for_each(|cell| sums[places[cell.topic as usize]] += cell.count as f32);
        }
        self.draws += 1.0;
    }

    pub fn absorb(&mut self, other: &Self, order: &[usize]) {
        for (sums, row) in self.sums.chunks_mut(order.len()).zip(other.sums.chunks(order.len())) {
            sums.iter_mut().zip(order).for_each(|(sum, &from)| *sum += row[from]);
        }
        self.draws += other.draws;
    }

    fn items(&self) -> impl Iterator<Item = &[f32]> {
        self.sums.chunks(self.layout.topics).skip(self.layout.customers)
    }

    /// What turns each topic's sums, with `prior` added to each, into probabilities.
    fn normalisers(&self, prior: f64) -> Vec<f64> {
        let mut totals = vec![prior * self.layout.items as f64; self.layout.topics];
        for row in self.items() {
            totals.iter_mut().zip(row).for_each(|(total, &sum)| *total += f64::from(sum));
        }
        totals.into_iter().map(f64::recip).collect()
    }

    pub fn reference(&self) -> Reference {
        let (layout, prior) = (self.layout, SMOOTHING * self.draws);
        let mut surprise: Vec<f64> = self.sums.iter().map(|&sum| f64::from(sum) + prior).collect();
        // A customer's total is the same for all topics, so it changes no match.
        let normalisers = self.normalisers(prior);
        for row in surprise.chunks_mut(layout.topics).skip(layout.customers) {
            row.iter_mut().zip(&normalisers).for_each(|(x, normaliser)| *x *= normaliser);
        }
        negative_logs(&mut surprise);
        Reference { surprise }
    }

    /// For each topic, the share of item probability that it has in common with `other`'s topic
    /// `order[k]`, under a prior of `beta`.
    pub fn overlap(&self, other: &Self, order: &[usize], beta: f64) -> Vec<f64> {
        let priors = [beta * self.draws, beta * other.draws];
        let (own, others) = (self.normalisers(priors[0]), other.normalisers(priors[1]));
        let mut overlap = vec![0.0; order.len()];
        for (a, b) in self.items().zip(other.items()) {
            for (topic, &from) in order.iter().enumerate() {
                overlap[topic] += ((f64::from(a[topic]) + priors[0]) * own[topic])
                    .min((f64::from(b[from]) + priors[1]) * others[from]);
            }
        }
        overlap
    }

    pub fn cells(&self) -> impl Iterator<Item = impl Iterator<Item = (usize, f64)>> {
        let rows = self.sums.chunks(self.layout.topics);
        rows.map(|row| row.iter().map(|&sum| f64::from(sum)).enumerate().filter(|x| x.1 > 0.0))
    }
}

kernel! {
    fn negative_logs(values: &mut [f64]) {
        values.iter_mut().for_each(|x| *x = -ln(*x));
    }

    fn add_costs(costs: &mut [f64], cells: &[(usize, f64)], surprise: &[f64]) {
        let k = surprise.len();
        for &(topic, count) in cells {
            add_scaled(&mut costs[topic * k..][..k], count, surprise);
        }
    }
}

/// Minus the log of `theta` and `phi`, row by row.
pub struct Reference {
    surprise: Vec<f64>,
}

impl Reference {
    /// For each topic of the reference, the one in `rows` of topics and counts that makes the
    /// purchases likeliest. Topics of different kinds are different variables, and never match.
    pub fn matching(
        &self,
        rows: impl Iterator<Item = impl Iterator<Item = (usize, f64)>>,
        own_kinds: &[usize],
        kinds: &[usize],
        monitor: &Monitor,
    ) -> Result<Vec<usize>> {
        let k = kinds.len();
        let (mut by_topic, mut cells) = (vec![0.0; k * k], Vec::new());
        for (surprise, row) in self.surprise.chunks(k).zip(rows) {
            cells.clear();
            cells.extend(row);
            add_costs(&mut by_topic, &cells, surprise);
            monitor.check()?;
        }
        let forbidden = 1.0 + 2.0 * by_topic.iter().map(|cost| cost.abs()).sum::<f64>();
        let cost = |i: usize| {
            if own_kinds[i % k] == kinds[i / k] { by_topic[i % k * k + i / k] } else { forbidden }
        };
        Ok(cheapest(&(0..k * k).map(cost).collect::<Vec<_>>(), k))
    }
}

/// An order that numbers the topics of each kind by falling size.
pub fn by_size(sizes: &[f64], kinds: &[usize]) -> Vec<usize> {
    let mut left = ascending(sizes);
    let mut take = |&kind: &usize| {
        let place = left.iter().rposition(|&topic| kinds[topic] == kind);
        left.remove(place.unwrap_or(0))
    };
    kinds.iter().map(&mut take).collect()
}
