//! Merges two topics and splits a third, which no run of single purchases would do.
//!
//! A move is judged as by Jain and Neal (2004), with Gibbs scans restricted to two topics. But the
//! best moves are picked, and not drawn, so this serves only in the warm-up.

use super::chain::{Chain, Sampler};
use super::corpus::Pair;
use super::counts::Counts;
use super::ln_rising;
use super::sweep::Route;
use crate::Result;
use crate::assignment::ascending;
use crate::random::{Rng, normal};
use rand::Rng as _;

const POWER_ITERATIONS: usize = 10;
const RESTRICTED_SCANS: usize = 3;

/// Some purchases, to be divided between two topics. Their rows are renumbered from 0.
struct Division {
    purchases: Vec<[u32; 2]>,
    sides: Vec<bool>,
    counts: Vec<[f64; 2]>,
    /// For each row, the prior of either side, and of the two as one topic.
    priors: Vec<[f64; 3]>,
    is_customer: Vec<bool>,
    totals: [f64; 2],
    beta_sum: f64,
}

impl Division {
    fn set_sides(&mut self, sides: Vec<bool>) {
        self.sides = sides;
        (0..self.purchases.len()).for_each(|place| self.count(place, 1.0));
    }

    fn count(&mut self, place: usize, sign: f64) {
        let side = usize::from(self.sides[place]);
        self.purchases[place].iter().for_each(|&row| self.counts[row as usize][side] += sign);
        self.totals[side] += sign;
    }

    /// The sides of the leading axis of a correspondence analysis. From random sides, a few scans
    /// would not break the symmetry.
    fn spectral_sides(&self, rng: &mut Rng) -> Vec<bool> {
        // The extra count keeps an isolated row from being an axis of its own.
        let mut sizes = vec![1.0; self.counts.len()];
        self.purchases.as_flattened().iter().for_each(|&row| sizes[row as usize] += 1.0);
        let mut scores: Vec<f64> = sizes.iter().map(|_| normal(rng)).collect();
        let mut sums = vec![0.0; scores.len()];
        for to in (0..2 * POWER_ITERATIONS).map(|pass| pass % 2) {
            let mut total = 0.0;
            for rows in &self.purchases {
                sums[rows[to] as usize] += scores[rows[1 - to] as usize];
                total += scores[rows[1 - to] as usize];
            }
            let centre = total / self.purchases.len() as f64;
            for row in (0..sums.len()).filter(|&row| self.is_customer[row] == (to == 0)) {
                scores[row] = (sums[row] - centre * (sizes[row] - 1.0)) / sizes[row];
                sums[row] = 0.0;
            }
        }
        self.purchases.iter().map(|&[a, b]| scores[a as usize] + scores[b as usize] > 0.0).collect()
    }

    /// Visits each purchase, and lets `choose` pick its side from the chance of the second and the
    /// present one.
    fn scan(&mut self, mut choose: impl FnMut(f64, bool) -> bool) {
        for place in 0..self.purchases.len() {
            self.count(place, -1.0);
            let weight = |side: usize| {
                let [a, b] = self.purchases[place].map(|row| row as usize);
                (self.counts[a][side] + self.priors[a][side])
                    * (self.counts[b][side] + self.priors[b][side])
                    * (self.totals[1 - side] + self.beta_sum)
            };
            let (first, second) = (weight(0), weight(1));
            self.sides[place] = choose(second / (first + second), self.sides[place]);
            self.count(place, 1.0);
        }
    }

    /// The log odds of two topics like these against one. The chance that a scan gives these very
    /// sides stands for how many divisions are as good.
    fn advantage(&mut self) -> f64 {
        let (mut surprise, mut product) = (0.0, 1.0f64);
        self.scan(|chance, side| {
            product *= if side { chance } else { 1.0 - chance }.max(1e-30);
            if product < 1e-200 {
                surprise -= std::mem::replace(&mut product, 1.0).ln();
            }
            side
        });
        let gain = |[a, b]: [f64; 2], prior: [f64; 3]| {
            ln_rising(prior[0], a) + ln_rising(prior[1], b) - ln_rising(prior[2], a + b)
        };
        let rows: f64 = self.counts.iter().zip(&self.priors).map(|(&n, &p)| gain(n, p)).sum();
        rows - gain(self.totals, [self.beta_sum; 3]) + surprise - product.ln()
    }
}

/// A chain's state, from which divisions are cut.
struct Source<'a> {
    route: &'a Route<'a>,
    /// The places of each topic's purchases.
    members: Vec<Vec<u32>>,
    alpha: Vec<f64>,
    scale: f64,
    /// Scratch: each row's number within a division.
    numbers: Vec<u32>,
}

impl Source<'_> {
    const UNSEEN: u32 = u32::MAX;

    /// The purchases of `topics`, in turn. `alphas` turns a customer's row of `alpha` into priors.
    fn division(&mut self, topics: &[usize], alphas: impl Fn(&[f64]) -> [f64; 3]) -> Division {
        let (priors, layout, mut rows) = (self.route.priors, self.route.layout(), Vec::new());
        let mut number = |row: usize| {
            if self.numbers[row] == Self::UNSEEN {
                self.numbers[row] = rows.len() as u32;
                rows.push(row);
            }
            self.numbers[row]
        };
        let places = topics.iter().flat_map(|&topic| &self.members[topic]);
        let purchases = places
            .map(|&place| {
                let Pair { customer, item } = self.route.purchases[place as usize];
                [number(customer as usize), number(layout.customers + item as usize)]
            })
            .collect();
        rows.iter().for_each(|&row| self.numbers[row] = Self::UNSEEN);
        let prior = |&row: &usize| match row.checked_sub(layout.customers) {
            Some(item) => [self.scale * priors.item_weight(item); 3],
            None => alphas(&self.alpha[priors.design.group[row] as usize * layout.topics..]),
        };
        Division {
            purchases,
            sides: Vec::new(),
            counts: vec![[0.0; 2]; rows.len()],
            priors: rows.iter().map(prior).collect(),
            is_customer: rows.iter().map(|&row| row < layout.customers).collect(),
            totals: [0.0; 2],
            beta_sum: self.scale * priors.total_weight(),
        }
    }

    /// A learnt `alpha` is divided and added up with the purchases; a fixed one stays.
    fn is_learnt(&self) -> bool {
        self.route.priors.alpha.is_none()
    }

    /// The gain from a good split of `topic`, and its purchases' sides.
    fn split(
        &mut self,
        topic: usize,
        sampler: &Sampler,
        rng: &mut Rng,
    ) -> Result<(f64, Vec<bool>)> {
        let part = if self.is_learnt() { 0.5 } else { 1.0 };
        let mut division = self.division(&[topic], |row| [part, part, 1.0].map(|x| x * row[topic]));
        division.set_sides(division.spectral_sides(rng));
        for _ in 0..RESTRICTED_SCANS {
            sampler.monitor.check()?;
            division.scan(|chance, _| rng.random::<f64>() < chance);
        }
        Ok((division.advantage(), division.sides))
    }

    fn merge_loss(&mut self, a: usize, b: usize) -> f64 {
        let added = f64::from(self.is_learnt());
        let mut division = self.division(&[a, b], |row| [row[a], row[b], row[a] + added * row[b]]);
        let first = self.members[a].len();
        division.set_sides((0..division.purchases.len()).map(|place| place >= first).collect());
        division.advantage()
    }
}

/// Pairs each topic with the one of its kind that has most of its items (Bhattacharyya's measure).
fn likely_merges(counts: &Counts, kinds: &[usize]) -> Vec<(usize, usize)> {
    let k = kinds.len();
    let (mut affinity, mut roots) = (vec![0.0f32; k * k], Vec::new());
    for row in counts.items() {
        roots.clear();
        roots.extend(row.iter().map(|c| c.get()).map(|(t, n)| (t, (n / counts.totals[t]).sqrt())));
        for &(a, x) in &roots {
            roots.iter().for_each(|&(b, y)| affinity[a * k + b] += (x * y) as f32);
        }
    }
    let partner = |a: usize| {
        let others = (0..k).filter(|&b| b != a && kinds[b] == kinds[a]);
        let b = others.max_by(|&b, &c| affinity[a * k + b].total_cmp(&affinity[a * k + c]))?;
        Some((a.min(b), a.max(b)))
    };
    let mut pairs: Vec<_> = (0..k).filter_map(partner).collect();
    pairs.sort_unstable();
    pairs.dedup();
    pairs
}

/// Makes every move in which the split gains more than the merge loses, and says how many.
pub fn split_and_merge(chain: &mut Chain, sampler: &Sampler) -> Result<usize> {
    let (route, kinds) = (&sampler.route, chain.kinds(&sampler.kinds));
    let k = kinds.len();
    if k < 3 {
        return Ok(0);
    }
    let mut members = vec![Vec::new(); k];
    (0u32..).zip(chain.topics()).for_each(|(place, &t)| members[usize::from(t)].push(place));
    let (alpha, numbers) =
        (route.priors.alpha_table(&chain.at), vec![Source::UNSEEN; route.layout().rows()]);
    let mut source = Source { route, members, alpha, scale: chain.at.scale, numbers };
    let merges = likely_merges(&chain.counts(route), &kinds);
    let loss = |&(a, b): &_| sampler.monitor.check().map(|()| source.merge_loss(a, b));
    let losses: Vec<f64> = merges.iter().map(loss).collect::<Result<_>>()?;
    let splits = (0..k).map(|topic| source.split(topic, sampler, &mut chain.rng));
    let (gains, sides): (Vec<f64>, Vec<Vec<bool>>) = splits.collect::<Result<_>>()?;

    let (mut topics, mut free, mut moves) = (chain.topics().to_vec(), vec![true; k], 0);
    let best_first: Vec<usize> = ascending(&gains).into_iter().rev().collect();
    for merge in ascending(&losses) {
        let (a, b) = merges[merge];
        let suits = |&&c: &&usize| free[c] && c != a && c != b && kinds[c] == kinds[a];
        let Some(&c) = best_first.iter().find(suits) else { continue };
        if !(free[a] && free[b] && gains[c] > losses[merge].max(0.0)) {
            continue;
        }
        source.members[b].iter().for_each(|&place| topics[place as usize] = a as u16);
        for (&place, _) in source.members[c].iter().zip(&sides[c]).filter(|(_, side)| **side) {
            topics[place as usize] = b as u16;
        }
        if source.is_learnt() {
            let coefficients = &mut chain.at.coefficients;
            coefficients[a] = (coefficients[a].exp() + coefficients[b].exp()).ln();
            coefficients[c] -= std::f64::consts::LN_2;
            coefficients.chunks_mut(k).for_each(|row| row[b] = row[c]);
        }
        [free[a], free[b], free[c]] = [false; 3];
        moves += 1;
    }
    if moves > 0 {
        chain.reassign(route, topics);
    }
    Ok(moves)
}
