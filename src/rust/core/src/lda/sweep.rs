//! The collapsed Gibbs sweep, which redraws the topic of every purchase.
//!
//! A sweep is bound by latency: each draw waits for the counts of the last. So counts change a
//! whole vector at a time, which the next load can pick up at once, and several chains advance
//! together.

use super::corpus::Pair;
use super::{Counts, Layout, Priors, ln_rising};
use crate::random::{Rng, accepts};
use crate::{Monitor, Result};
use rand::Rng as _;
use std::hint::black_box;
use wide::{CmpGt, f32x4};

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
}

/// One chain: the topic of every purchase, and the counts that follow from them.
// Aligned so that chains on different threads share no cache line.
#[derive(Clone)]
#[repr(align(128))]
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
            state.count(pair, usize::from(state.topics[index]), 1.0, chunks);
        }
        state
    }

    fn pack_alpha(&mut self) {
        let pack =
            |alpha: &[f64]| Lanes::from_fn(|i| alpha.get(i).map_or(0.0, |&alpha| alpha as f32));
        self.alpha_lanes = self.alpha.chunks(WIDTH).map(pack).collect();
    }

    /// Runs `read` on the counts.
    pub fn with_counts<T>(&mut self, read: impl FnOnce(&Counts<f32>, &[f64], &mut Rng) -> T) -> T {
        let flat = |rows: &[Lanes]| rows.iter().flat_map(|lanes| lanes.0).collect::<Vec<f32>>();
        let (by_customer, by_item) = (&flat(&self.by_customer), &flat(&self.by_item));
        read(
            &Counts { by_customer, by_item, stride: self.totals.len() * WIDTH },
            &self.alpha,
            &mut self.rng,
        )
    }

    /// Metropolis swaps of unequal priors between topics, which single purchases cannot bring
    /// about.
    pub fn swap_priors(&mut self) {
        let (k, chunks) = (self.alpha.len(), self.totals.len());
        for a in 0..k {
            let b = self.rng.random_range(0..k);
            if self.alpha[a] != self.alpha[b] {
                let gain = |topic: usize, other: usize| {
                    let counts = self.by_customer[topic / WIDTH..].iter().step_by(chunks);
                    let counts = counts.map(|lanes| f64::from(lanes.0[topic % WIDTH]));
                    counts
                        .map(|n| ln_rising(self.alpha[other], n) - ln_rising(self.alpha[topic], n))
                        .sum::<f64>()
                };
                if accepts(gain(a, b) + gain(b, a), &mut self.rng) {
                    self.alpha.swap(a, b);
                    self.pack_alpha();
                }
            }
        }
    }
}

/// The stages of one draw. `chunks` is an argument so that a constant one unrolls their loops.
impl State {
    #[inline(always)]
    fn count(&mut self, pair: Pair, topic: usize, sign: f32, chunks: usize) {
        let (chunk, unit) = (topic / WIDTH, UNIT[topic % WIDTH]);
        let customer = &mut self.by_customer[pair.customer as usize * chunks + chunk];
        *customer = Lanes::from_fn(|i| customer.0[i] + sign * unit.0[i]);
        let item = &mut self.by_item[pair.item as usize * chunks + chunk];
        *item = Lanes::from_fn(|i| item.0[i] + sign * unit.0[i]);
        let mut totals = self.totals[chunk];
        for i in 0..WIDTH {
            totals.0[i] += i32::from(unit.0[i] != 0.0) * sign as i32;
        }
        self.totals[chunk] = totals;
        self.inverse[chunk] = Lanes::from_fn(|i| 1.0 / (totals.0[i] as f32 + self.beta_sum));
    }

    /// Running sums, chunk by chunk, of each topic's weight:
    /// (customer's count + alpha) (item's count + beta) / (total + sum of beta).
    #[inline(always)]
    fn weigh(&mut self, pair: Pair, beta: f32, chunks: usize) {
        let (alpha, inverse, running) =
            (&self.alpha_lanes[..chunks], &self.inverse[..chunks], &mut self.running[..chunks]);
        let customer = &self.by_customer[pair.customer as usize * chunks..][..chunks];
        let item = &self.by_item[pair.item as usize * chunks..][..chunks];
        let mut sum = ZERO;
        for chunk in 0..chunks {
            let (customer, item, alpha, inverse) =
                (customer[chunk], item[chunk], alpha[chunk], inverse[chunk]);
            sum = Lanes::from_fn(|i| {
                sum.0[i] + (customer.0[i] + alpha.0[i]) * (item.0[i] + beta) * inverse.0[i]
            });
            running[chunk] = sum;
            // Without this the compiler shuffles lanes to suit the scalar code that follows.
            black_box(());
        }
    }

    /// Draws a topic by its weight: a column of a 4 by 4 grid of lanes, a row, and then a chunk.
    #[inline(always)]
    fn pick(&mut self, chunks: usize) -> usize {
        let (lanes, earlier) = (&self.running[chunks - 1].0, &self.running[..chunks - 1]);
        // `array::map` may not be inlined, which would cost two thirds of the speed.
        let quad = |row: usize| {
            f32x4::from([
                lanes[4 * row],
                lanes[4 * row + 1],
                lanes[4 * row + 2],
                lanes[4 * row + 3],
            ])
        };
        let upper = quad(0) + quad(1);
        let rows = [quad(0), upper, upper + quad(2), upper + (quad(2) + quad(3))];
        let [a, b, c, d] = rows[3].to_array();
        let before = f32x4::from([0.0, a, a + b, (a + b) + c]);
        let targets = f32x4::splat(self.rng.random::<f32>() * ((a + b) + (c + d))) - before;
        // A bit for each lane that ends beyond the target.
        let beyond = |row: usize| (rows[row].cmp_gt(targets).move_mask() as u32) << (4 * row);
        let column = (beyond(3) >> 12 | 8).trailing_zeros();
        let lane = ((beyond(0) | beyond(1) | beyond(2) | 0xF000) & (0x1111 << column))
            .trailing_zeros() as usize
            % WIDTH;
        let rest = |passed: f32x4| (targets - passed).to_array();
        let rests = [targets.to_array(), rest(rows[0]), rest(rows[1]), rest(rows[2])];
        let target = rests.as_flattened()[lane];
        let chunk: usize = earlier.iter().map(|sum| usize::from(sum.0[lane] <= target)).sum();
        // Rounding could, once in millions of draws, point at the padding.
        (chunk * WIDTH + lane).min(self.alpha.len() - 1)
    }
}

kernel! {
    fn redraw_team<const TEAM: usize>(team: &mut [State; TEAM], purchases: &[Pair], start: usize, beta: &[f32]) {
        match team[0].totals.len() {
            1 => redraw(team, purchases, start, beta, 1),
            2 => redraw(team, purchases, start, beta, 2),
            chunks => redraw(team, purchases, start, beta, chunks),
        }
    }
}

/// Asks for rows that a later purchase will need.
#[inline(always)]
fn prefetch(_row: &[Lanes]) {
    #[cfg(target_arch = "x86_64")]
    for lanes in _row {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // SAFETY: a prefetch is only a hint, and every x86-64 processor has it.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(lanes).cast()) };
    }
}

/// Each stage runs for all chains before the next, so that their waits overlap.
#[inline(always)]
fn redraw<const TEAM: usize>(
    team: &mut [State; TEAM],
    purchases: &[Pair],
    start: usize,
    beta: &[f32],
    chunks: usize,
) {
    for chain in team.iter_mut() {
        chain.count(purchases[0], usize::from(chain.topics[start]), -1.0, chunks);
    }
    for (place, &pair) in purchases.iter().enumerate() {
        for chain in team.iter_mut() {
            chain.weigh(pair, beta[pair.item as usize], chunks);
        }
        if let Some(&later) = purchases.get(place + 3) {
            for chain in team.iter() {
                prefetch(&chain.by_customer[later.customer as usize * chunks..][..chunks]);
                prefetch(&chain.by_item[later.item as usize * chunks..][..chunks]);
            }
        }
        // Taking out the next purchase need not wait for this one's draw.
        if let Some(&next) = purchases.get(place + 1) {
            for chain in team.iter_mut() {
                chain.count(next, usize::from(chain.topics[start + place + 1]), -1.0, chunks);
            }
        }
        let mut topics = [0; TEAM];
        for (chain, topic) in team.iter_mut().zip(&mut topics) {
            *topic = chain.pick(chunks);
        }
        for (chain, topic) in team.iter_mut().zip(topics) {
            chain.count(pair, topic, 1.0, chunks);
            chain.topics[start + place] = topic as u16;
        }
    }
}

/// Advances each of `states` by `sweeps` sweeps.
pub fn sweep(
    states: &mut [State],
    purchases: &[Pair],
    beta: &[f32],
    sweeps: usize,
    monitor: &Monitor,
) -> Result<()> {
    const STRETCH: usize = 1 << 15;
    for _ in 0..sweeps {
        for (stretch, purchases) in purchases.chunks(STRETCH).enumerate() {
            let (start, mut rest) = (stretch * STRETCH, &mut *states);
            while !rest.is_empty() {
                let done = if let Some(team) = rest.first_chunk_mut::<4>() {
                    redraw_team(team, purchases, start, beta);
                    4
                } else if let Some(team) = rest.first_chunk_mut::<2>() {
                    redraw_team(team, purchases, start, beta);
                    2
                } else {
                    redraw_team(std::array::from_mut(&mut rest[0]), purchases, start, beta);
                    1
                };
                rest = &mut rest[done..];
            }
            monitor.check()?;
        }
        monitor.advance(states.len())?;
    }
    Ok(())
}
