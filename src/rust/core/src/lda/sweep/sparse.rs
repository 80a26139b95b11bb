//! A sweep that visits only the topics that an item has (Yao, Mimno and McCallum 2009).
//!
//! Within one customer, topic `k` weighs `(item's count + beta) * pull[k]`, where `pull` changes in
//! only two places per purchase. The part with `beta` has a running total, and is seldom drawn.

use super::Route;
use crate::lda::counts::{Cell, Counts};
use crate::random::Rng;
use crate::vector::sum;
use crate::{Monitor, Result};
use rand::Rng as _;

/// An entry is `count * MOST_TOPICS + topic`, so entries sort by their counts.
pub const MOST_TOPICS: usize = 1024;
const ONE: u32 = MOST_TOPICS as u32;
pub const MOST_PER_CELL: f64 = (u32::MAX / ONE) as f64;

fn topic_of(entry: u32) -> usize {
    (entry % ONE) as usize
}

/// Adds to a topic's count, and keeps the largest counts first, where searches end soonest.
#[inline(always)]
fn add(entries: &mut Vec<u32>, topic: usize, count: i32) {
    let mut place = entries.iter().position(|&x| topic_of(x) == topic).unwrap_or_else(|| {
        entries.push(topic as u32);
        entries.len() - 1
    });
    let entry = entries[place].wrapping_add((count as u32).wrapping_mul(ONE));
    if entry < ONE {
        entries.swap_remove(place);
        return;
    }
    if count > 0 {
        while place > 0 && entries[place - 1] / ONE < entry / ONE {
            entries[place] = entries[place - 1];
            place -= 1;
        }
    }
    entries[place] = entry;
}

#[derive(Clone)]
pub struct Sparse {
    pub topics: Vec<u16>,
    by_item: Vec<Vec<u32>>,
    totals: Vec<f64>,
    alpha: Vec<f64>,
    scale: f64,
    beta_sum: f64,
    rng: Rng,
}

/// What a sweep knows of its present customer.
struct Basket {
    /// The customer's count plus `alpha` would lose a tiny `alpha` to rounding, so it stays apart.
    counts: [f64; MOST_TOPICS],
    /// (customer's count + alpha) / (topic's total + sum of beta).
    pull: [f64; MOST_TOPICS],
    total_pull: f64,
}

impl Sparse {
    pub fn new(route: &Route, topics: Vec<u16>, rng: Rng) -> Self {
        let layout = route.layout();
        let (mut by_item, mut totals) = (vec![Vec::new(); layout.items], vec![0.0; layout.topics]);
        for (pair, &topic) in route.purchases.iter().zip(&topics) {
            add(&mut by_item[pair.item as usize], usize::from(topic), 1);
            totals[usize::from(topic)] += 1.0;
        }
        Self { topics, by_item, totals, alpha: Vec::new(), scale: 0.0, beta_sum: 0.0, rng }
    }

    pub fn set_priors(&mut self, route: &Route, alpha: Vec<f64>, scale: f64) {
        (self.alpha, self.scale, self.beta_sum) = (alpha, scale, scale * route.total_weight);
    }

    pub fn imagine(&mut self, item: usize, topic: usize, count: i32) {
        add(&mut self.by_item[item], topic, count);
        self.totals[topic] += f64::from(count);
    }

    pub fn counts(&self, route: &Route) -> Counts {
        let layout = route.layout();
        let (mut tally, mut rest) = (vec![0; layout.topics], self.topics.as_slice());
        Counts::from_rows(layout, |row, cells| {
            if let Some(item) = row.checked_sub(layout.customers) {
                for (cell, &entry) in cells.iter_mut().zip(&self.by_item[item]) {
                    *cell = Cell { topic: entry % ONE, count: entry / ONE };
                }
                return self.by_item[item].len();
            }
            let own;
            (own, rest) = rest.split_at(route.totals[row] as usize);
            own.iter().for_each(|&topic| tally[usize::from(topic)] += 1);
            own.iter().fold(0, |len, &topic| {
                let count = std::mem::take(&mut tally[usize::from(topic)]);
                cells[len] = Cell { topic: topic.into(), count };
                len + usize::from(count > 0)
            })
        })
    }

    pub fn sweep(&mut self, route: &Route, monitor: &Monitor) -> Result<()> {
        let zeros = [0.0; MOST_TOPICS];
        let (mut basket, mut start) = (Basket { counts: zeros, pull: zeros, total_pull: 0.0 }, 0);
        for (&group, &size) in route.priors.design.group.iter().zip(&route.totals) {
            let places = start..start + size as usize;
            start = places.end;
            redraw_basket(self, &mut basket, route, places, group as usize, monitor)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn count(&mut self, basket: &mut Basket, group: usize, topic: usize, sign: f64) {
        let alpha = self.alpha[group * self.totals.len() + topic];
        self.totals[topic] += sign;
        basket.counts[topic] += sign;
        let pull = (basket.counts[topic] + alpha) / (self.totals[topic] + self.beta_sum);
        basket.total_pull += pull - basket.pull[topic];
        basket.pull[topic] = pull;
    }
}

/// The sum of count times pull.
#[inline(always)]
fn mass(entries: &[u32], pull: &[f64; MOST_TOPICS]) -> f64 {
    let term = |entry: u32| f64::from((entry / ONE) as i32) * pull[topic_of(entry)];
    let (mut sums, fours) = ([0.0; 4], entries.chunks_exact(4));
    let rest: f64 = fours.remainder().iter().map(|&entry| term(entry)).sum();
    for four in fours {
        sums.iter_mut().zip(four).for_each(|(sum, &entry)| *sum += term(entry));
    }
    (sums[0] + sums[1]) + (sums[2] + sums[3]) + rest
}

/// The place at which the running sum of `weights` passes `target`.
#[inline(always)]
fn locate(weights: &[f64], mut target: f64) -> Option<usize> {
    const RUN: usize = 32;
    for (run, weights) in weights.chunks(RUN).enumerate() {
        let total = sum(weights);
        if target < total {
            let passed = |weight: &f64| {
                target -= weight;
                target < 0.0
            };
            return weights.iter().position(passed).map(|place| run * RUN + place);
        }
        target -= total;
    }
    None
}

kernel! {
    fn redraw_basket(
        tables: &mut Sparse,
        basket: &mut Basket,
        route: &Route,
        places: std::ops::Range<usize>,
        group: usize,
        monitor: &Monitor,
    ) -> Result<()> {
        let k = tables.totals.len();
        basket.counts[..k].fill(0.0);
        tables.topics[places.clone()].iter().for_each(|&t| basket.counts[usize::from(t)] += 1.0);
        let parts = basket.counts.iter().zip(&tables.alpha[group * k..]).zip(&tables.totals);
        for (pull, ((count, alpha), total)) in basket.pull.iter_mut().zip(parts) {
            *pull = (count + alpha) / (total + tables.beta_sum);
        }
        basket.total_pull = sum(&basket.pull[..k]);
        for place in places {
            let (item, old) = (route.purchases[place].item as usize, usize::from(tables.topics[place]));
            tables.count(basket, group, old, -1.0);
            // The item's entries still count this purchase: most often they need not change.
            let entries = &mut tables.by_item[item];
            let beta = tables.scale * f64::from(route.item_weights[item]);
            let own = mass(entries, &basket.pull) - basket.pull[old];
            let mut target = tables.rng.random::<f64>() * (own + beta * basket.total_pull);
            let found = if target < own {
                entries.iter().map(|&entry| (topic_of(entry), entry / ONE)).find_map(|(topic, count)| {
                    target -= f64::from(count - u32::from(topic == old)) * basket.pull[topic];
                    (target < 0.0).then_some(topic)
                })
            } else {
                locate(&basket.pull[..k], (target - own) / beta)
            };
            // Only rounding finds none.
            let new = found.unwrap_or(old);
            if new != old {
                add(entries, old, -1);
                add(entries, new, 1);
                tables.topics[place] = new as u16;
            }
            tables.count(basket, group, new, 1.0);
            if place % 4096 == 0 {
                monitor.check()?;
            }
        }
        Ok(())
    }
}
