//! The collapsed Gibbs sweep, which redraws the topic of every purchase.
//!
//! A sweep is bound by latency: each draw waits for the counts of the last. So counts change a whole
//! vector at a time, which the next load can pick up at once, and two chains advance together.

use super::corpus::Pair;
use super::{Counts, Layout, Priors, ln_rising};
use crate::random::{Rng, accepts};
use crate::{Monitor, Result};
use rand::Rng as _;

const WIDTH: usize = 16;

/// Sixteen topics. Floats hold counts exactly up to `MOST_PER_ROW`.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Lanes([f32; WIDTH]);

pub const MOST_PER_ROW: f64 = 16_777_216.0;

#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Totals([i32; WIDTH]);

const ZERO: Lanes = Lanes([0.0; WIDTH]);

static UNIT: [Lanes; WIDTH] = {
    let mut units = [ZERO; WIDTH];
    let mut lane = 0;
    while lane < WIDTH {
        units[lane].0[lane] = 1.0;
        lane += 1;
    }
    units
};

impl Lanes {
    #[inline(always)]
    fn from_fn(value: impl Fn(usize) -> f32) -> Self {
        let mut lanes = ZERO;
        for i in 0..WIDTH {
            lanes.0[i] = value(i);
        }
        lanes
    }

    /// Adds to each lane the one `BY` places before it.
    #[inline(always)]
    fn carry<const BY: usize>(self) -> Self {
        let moved = Self::from_fn(|i| self.0[(i + WIDTH - BY) % WIDTH]);
        Self::from_fn(|i| self.0[i] + moved.0[i] * if i < BY { 0.0 } else { 1.0 })
    }
}

/// One chain: the topic of every purchase, and the counts that follow from them.
#[derive(Clone)]
pub struct State {
    topics: Vec<u16>,
    by_customer: Vec<Lanes>,
    by_item: Vec<Lanes>,
    totals: Vec<Totals>,
    /// 1 / (each topic's total + the sum of beta).
    inverse: Vec<Lanes>,
    alpha_lanes: Vec<Lanes>,
    running: Vec<Lanes>,
    beta_sum: f32,
    /// Each topic's prior. Topics swap these in place of their counts.
    pub alpha: Vec<f64>,
    pub rng: Rng,
}

impl State {
    /// Random topics.
    pub fn new(purchases: &[Pair], layout: Layout, priors: Priors, mut rng: Rng) -> Self {
        let chunks = layout.topics.div_ceil(WIDTH);
        let beta_sum = priors.beta.iter().sum::<f64>() as f32;
        let mut state = Self {
            topics: purchases.iter().map(|_| rng.random_range(0..layout.topics) as u16).collect(),
            by_customer: vec![ZERO; layout.customers * chunks],
            by_item: vec![ZERO; layout.items * chunks],
            totals: vec![Totals([0; WIDTH]); chunks],
            inverse: vec![Lanes([1.0 / beta_sum; WIDTH]); chunks],
            alpha_lanes: Vec::new(),
            running: vec![ZERO; chunks],
            beta_sum,
            alpha: priors.alpha.to_vec(),
            rng,
        };
        state.pack_alpha();
        for (index, &pair) in purchases.iter().enumerate() {
            let topic = usize::from(state.topics[index]);
            state.rows(pair, chunks).count(topic, 1.0);
        }
        state
    }

    fn pack_alpha(&mut self) {
        let pack = |alpha: &[f64]| Lanes::from_fn(|i| alpha.get(i).map_or(0.0, |&alpha| alpha as f32));
        self.alpha_lanes = self.alpha.chunks(WIDTH).map(pack).collect();
    }

    #[inline(always)]
    fn rows(&mut self, pair: Pair, chunks: usize) -> Rows<'_> {
        Rows {
            customer: &mut self.by_customer[pair.customer as usize * chunks..][..chunks],
            item: &mut self.by_item[pair.item as usize * chunks..][..chunks],
            totals: &mut self.totals[..chunks],
            inverse: &mut self.inverse[..chunks],
            alpha: &self.alpha_lanes[..chunks],
            running: &mut self.running[..chunks],
            beta_sum: self.beta_sum,
        }
    }

    #[inline(always)]
    fn redraw(&mut self, index: usize, pair: Pair, beta: f32, chunks: usize) {
        let (old, last, luck) = (self.topics[index], self.alpha.len() - 1, self.rng.random::<f32>());
        let mut rows = self.rows(pair, chunks);
        rows.count(usize::from(old), -1.0);
        // Rounding could, once in millions of draws, point at the padding.
        let new = rows.draw(beta, luck).min(last);
        rows.count(new, 1.0);
        self.topics[index] = new as u16;
    }

    /// Runs `read` on the counts.
    pub fn with_counts<T>(&mut self, read: impl FnOnce(&Counts<f32>, &[f64], &mut Rng) -> T) -> T {
        let flat = |rows: &[Lanes]| rows.iter().flat_map(|lanes| lanes.0).collect::<Vec<f32>>();
        let (by_customer, by_item) = (&flat(&self.by_customer), &flat(&self.by_item));
        read(&Counts { by_customer, by_item, stride: self.totals.len() * WIDTH }, &self.alpha, &mut self.rng)
    }

    /// Metropolis swaps of unequal priors between topics, which single purchases cannot bring about.
    pub fn swap_priors(&mut self) {
        let (k, chunks) = (self.alpha.len(), self.totals.len());
        for a in 0..k {
            let b = self.rng.random_range(0..k);
            if self.alpha[a] != self.alpha[b] {
                let gain = |topic: usize, other: usize| {
                    let counts = self.by_customer[topic / WIDTH..].iter().step_by(chunks);
                    let counts = counts.map(|lanes| f64::from(lanes.0[topic % WIDTH]));
                    counts.map(|n| ln_rising(self.alpha[other], n) - ln_rising(self.alpha[topic], n)).sum::<f64>()
                };
                if accepts(gain(a, b) + gain(b, a), &mut self.rng) {
                    self.alpha.swap(a, b);
                    self.pack_alpha();
                }
            }
        }
    }
}

/// What the draw for one purchase touches.
struct Rows<'a> {
    customer: &'a mut [Lanes],
    item: &'a mut [Lanes],
    totals: &'a mut [Totals],
    inverse: &'a mut [Lanes],
    alpha: &'a [Lanes],
    running: &'a mut [Lanes],
    beta_sum: f32,
}

impl Rows<'_> {
    #[inline(always)]
    fn count(&mut self, topic: usize, sign: f32) {
        let (chunk, unit) = (topic / WIDTH, UNIT[topic % WIDTH]);
        let (customer, item, mut totals) = (self.customer[chunk], self.item[chunk], self.totals[chunk]);
        for i in 0..WIDTH {
            totals.0[i] += (unit.0[i].to_bits() >> 29) as i32 * sign as i32;
        }
        self.customer[chunk] = Lanes::from_fn(|i| customer.0[i] + sign * unit.0[i]);
        self.item[chunk] = Lanes::from_fn(|i| item.0[i] + sign * unit.0[i]);
        self.totals[chunk] = totals;
        self.inverse[chunk] = Lanes::from_fn(|i| 1.0 / (totals.0[i] as f32 + self.beta_sum));
    }

    /// A topic with weight (customer's count + alpha) (item's count + beta) / (total + sum of beta):
    /// first its lane, then its chunk within that lane.
    #[inline(always)]
    fn draw(&mut self, beta: f32, luck: f32) -> usize {
        let mut sum = ZERO;
        for chunk in 0..self.running.len() {
            let (customer, item) = (self.customer[chunk], self.item[chunk]);
            let (alpha, inverse) = (self.alpha[chunk], self.inverse[chunk]);
            sum = Lanes::from_fn(|i| sum.0[i] + (customer.0[i] + alpha.0[i]) * (item.0[i] + beta) * inverse.0[i]);
            self.running[chunk] = sum;
        }
        let cumulative = sum.carry::<1>().carry::<2>().carry::<4>().carry::<8>();
        let target = luck * cumulative.0[WIDTH - 1];
        let lane = cumulative.0.iter().map(|&x| u32::from(x <= target)).sum::<u32>() as usize % WIDTH;
        let within = sum.0[lane] - (cumulative.0[lane] - target);
        let passed = self.running[..self.running.len() - 1].iter().map(|sum| usize::from(sum.0[lane] <= within));
        passed.sum::<usize>() * WIDTH + lane
    }
}

kernel! {
    fn redraw_all(states: &mut [State], purchases: &[Pair], start: usize, beta: &[f32]) {
        // A constant number of chunks unrolls the loops over them.
        match states[0].totals.len() {
            1 => redraw_each(states, purchases, start, beta, 1),
            2 => redraw_each(states, purchases, start, beta, 2),
            chunks => redraw_each(states, purchases, start, beta, chunks),
        }
    }
}

#[inline(always)]
fn redraw_each(states: &mut [State], purchases: &[Pair], start: usize, beta: &[f32], chunks: usize) {
    for (index, &pair) in (start..).zip(purchases) {
        for state in &mut *states {
            state.redraw(index, pair, beta[pair.item as usize], chunks);
        }
    }
}

/// Advances each of `states` by `sweeps` sweeps.
pub fn sweep(states: &mut [State], purchases: &[Pair], beta: &[f32], sweeps: usize, monitor: &Monitor) -> Result<()> {
    const STRETCH: usize = 1 << 15;
    for _ in 0..sweeps {
        for (stretch, purchases) in purchases.chunks(STRETCH).enumerate() {
            redraw_all(states, purchases, stretch * STRETCH, beta);
            monitor.check()?;
        }
        monitor.advance(states.len())?;
    }
    Ok(())
}
