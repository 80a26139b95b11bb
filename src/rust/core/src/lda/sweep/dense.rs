//! A sweep that weighs all topics, sixteen at a time.
//!
//! It is bound by latency: each draw waits for the counts of the last. So counts change a
//! whole vector at a time, which the next load can pick up at once, and several chains advance
//! together.

use super::Route;
use crate::lda::Layout;
use crate::lda::corpus::Pair;
use crate::lda::counts::{Cell, Counts};
use crate::random::Rng;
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

    // `array::map` may not be inlined, which would cost two thirds of the speed.
    #[inline(always)]
    fn quad(&self, row: usize) -> f32x4 {
        let lanes = &self.0;
        f32x4::from([lanes[4 * row], lanes[4 * row + 1], lanes[4 * row + 2], lanes[4 * row + 3]])
    }
}

// Aligned so that chains on different threads share no cache line.
#[derive(Clone)]
#[repr(align(128))]
pub struct Dense {
    pub topics: Vec<u16>,
    by_customer: Vec<Lanes>,
    by_item: Vec<Lanes>,
    totals: Vec<Totals>,
    /// 1 / (each topic's total + the sum of beta).
    inverse: Vec<Lanes>,
    /// A row for each group of customers. Its padding is zero, and so is never drawn.
    alpha: Vec<Lanes>,
    running: Vec<Lanes>,
    scale: f32,
    beta_sum: f32,
    last_topic: usize,
    rng: Rng,
}

impl Dense {
    pub fn new(route: &Route, topics: Vec<u16>, rng: Rng) -> Self {
        let layout = route.layout();
        let chunks = layout.topics.div_ceil(WIDTH);
        let mut tables = Self {
            topics,
            by_customer: vec![ZERO; layout.customers * chunks],
            by_item: vec![ZERO; layout.items * chunks],
            totals: vec![Totals([0; WIDTH]); chunks],
            inverse: vec![ZERO; chunks],
            alpha: Vec::new(),
            running: vec![ZERO; chunks],
            scale: 0.0,
            beta_sum: 0.0,
            last_topic: layout.topics - 1,
            rng,
        };
        for (pair, &topic) in route.purchases.iter().zip(&tables.topics) {
            let (chunk, lane) = (usize::from(topic) / WIDTH, usize::from(topic) % WIDTH);
            tables.by_customer[pair.customer as usize * chunks + chunk].0[lane] += 1.0;
            tables.by_item[pair.item as usize * chunks + chunk].0[lane] += 1.0;
            tables.totals[chunk].0[lane] += 1;
        }
        tables
    }

    pub fn set_priors(&mut self, route: &Route, alpha: &[f64], scale: f64) {
        let pack =
            |alpha: &[f64]| Lanes::from_fn(|i| alpha.get(i).map_or(0.0, |&alpha| alpha as f32));
        let rows = alpha.chunks(self.last_topic + 1);
        self.alpha.clear();
        self.alpha.extend(rows.flat_map(|row| row.chunks(WIDTH).map(pack)));
        (self.scale, self.beta_sum) = (scale as f32, (scale * route.total_weight) as f32);
        (0..self.totals.len()).for_each(|chunk| self.set_totals(chunk, self.totals[chunk]));
    }

    pub fn imagine(&mut self, item: usize, topic: usize, count: i32) {
        let (chunk, lane) = (topic / WIDTH, topic % WIDTH);
        self.by_item[item * self.totals.len() + chunk].0[lane] += count as f32;
        let mut totals = self.totals[chunk];
        totals.0[lane] += count;
        self.set_totals(chunk, totals);
    }

    pub fn counts(&self, layout: Layout) -> Counts {
        let chunks = self.totals.len();
        let mut rows = self.by_customer.chunks(chunks).chain(self.by_item.chunks(chunks));
        Counts::from_rows(layout, |_, cells| {
            let mut len = 0;
            for (chunk, lanes) in rows.next().unwrap_or_default().iter().enumerate() {
                let quads = (0..4).map(|row| lanes.quad(row).cmp_gt(f32x4::ZERO).move_mask());
                let mut present = quads.rev().fold(0, |bits, quad| bits << 4 | quad);
                while present != 0 {
                    let lane = present.trailing_zeros() as usize;
                    let topic = (chunk * WIDTH + lane) as u32;
                    cells[len] = Cell { topic, count: lanes.0[lane] as u32 };
                    (len, present) = (len + 1, present & (present - 1));
                }
            }
            len
        })
    }
}

/// The stages of one draw. `chunks` is an argument so that a constant one unrolls their loops.
impl Dense {
    #[inline(always)]
    fn set_totals(&mut self, chunk: usize, totals: Totals) {
        self.totals[chunk] = totals;
        self.inverse[chunk] = Lanes::from_fn(|i| 1.0 / (totals.0[i] as f32 + self.beta_sum));
    }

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
        self.set_totals(chunk, totals);
    }

    /// Running sums, chunk by chunk, of each topic's weight:
    /// (customer's count + alpha) (item's count + beta) / (total + sum of beta).
    #[inline(always)]
    fn weigh(&mut self, pair: Pair, group: usize, item_weight: f32, chunks: usize) {
        let (alpha, beta) = (&self.alpha[group * chunks..][..chunks], self.scale * item_weight);
        let (inverse, running) = (&self.inverse[..chunks], &mut self.running[..chunks]);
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
        let (lanes, earlier) = (&self.running[chunks - 1], &self.running[..chunks - 1]);
        let quad = |row: usize| lanes.quad(row);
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
        (chunk * WIDTH + lane).min(self.last_topic)
    }
}

kernel! {
    fn redraw_team<const TEAM: usize>(team: &mut [&mut Dense; TEAM], purchases: &[Pair], start: usize, route: &Route) {
        match team[0].totals.len() {
            1 => redraw(team, purchases, start, route, 1),
            2 => redraw(team, purchases, start, route, 2),
            chunks => redraw(team, purchases, start, route, chunks),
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
    team: &mut [&mut Dense; TEAM],
    purchases: &[Pair],
    start: usize,
    route: &Route,
    chunks: usize,
) {
    let (groups, item_weights) = (&route.priors.design.group[..], &route.item_weights[..]);
    for chain in team.iter_mut() {
        chain.count(purchases[0], usize::from(chain.topics[start]), -1.0, chunks);
    }
    for (place, &pair) in purchases.iter().enumerate() {
        let (group, weight) = (groups[pair.customer as usize], item_weights[pair.item as usize]);
        for chain in team.iter_mut() {
            chain.weigh(pair, group as usize, weight, chunks);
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

pub fn sweep(team: &mut [&mut Dense], route: &Route, monitor: &Monitor) -> Result<()> {
    const STRETCH: usize = 1 << 15;
    for (stretch, purchases) in route.purchases.chunks(STRETCH).enumerate() {
        let (start, mut rest) = (stretch * STRETCH, &mut *team);
        while !rest.is_empty() {
            let done = if let Some(team) = rest.first_chunk_mut::<4>() {
                redraw_team(team, purchases, start, route);
                4
            } else if let Some(team) = rest.first_chunk_mut::<2>() {
                redraw_team(team, purchases, start, route);
                2
            } else {
                redraw_team(std::array::from_mut(&mut rest[0]), purchases, start, route);
                1
            };
            rest = &mut rest[done..];
        }
        monitor.check()?;
    }
    Ok(())
}
