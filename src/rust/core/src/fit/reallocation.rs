//! An independence proposal for the members of one light class, with the parameters and the weights
//! integrated out. A spare class rests on an outlier, or on one of several clumps of rows, and
//! sweeps seldom take it from one to another.
//!
//! The proposal is a mixture over examples: light components of peaks and of pilot draws. Under an
//! example, each unit joins with its responsibility. Units that leave go by their predictive
//! densities.

use super::augmentation::Augmentation;
use super::tuning::{EXAMPLES, MOST_STATISTICS};
use crate::model::{Evaluation, Model};
use crate::random::{Rng, accepts, categorical};
use crate::vector::math::{exp, log_sum_exp};
use crate::vector::{add_scaled, dot};
use rand::Rng as _;

/// The chance of choosing each class, given its number of units.
fn lightness(sizes: impl Iterator<Item = f64>) -> Vec<f64> {
    let weights: Vec<f64> = sizes.map(|units| (units + 10.0).powi(-2)).collect();
    let total: f64 = weights.iter().sum();
    weights.iter().map(|weight| weight / total).collect()
}

pub struct Examples {
    /// For each example, every distinct unit's chance of joining.
    chances: Vec<Vec<f64>>,
    /// The same as log odds, unit after unit.
    log_odds: Vec<f64>,
    /// For each example, the log chance that no unit joins.
    ln_empty: Vec<f64>,
}

impl Examples {
    /// From the free parameters of `peaks` and `draws`. The peaks get a quarter of the examples.
    pub fn new(model: &Model, peaks: &[&[f64]], draws: &[Vec<f64>], rng: &mut Rng) -> Self {
        let (frequency, k) = (model.frequencies(), model.k());
        let count = EXAMPLES.min(MOST_STATISTICS / 10 / frequency.len()).max(4);
        let of_peaks = peaks.iter().cycle().take((count / 4).min(2 * peaks.len())).copied();
        let of_draws = draws.iter().step_by(draws.len().div_ceil(count - count / 4).max(1));
        let (least, mut at) = (0.02 / model.units(), Evaluation::new(&model.batches, k));
        let example = |free: &[f64]| {
            let (working, mut claims) = (model.layout.decoded(free), vec![Vec::new(); k]);
            for batch in model.batches.iter() {
                batch.evaluate(&model.layout, &working, &mut at);
                let units = batch.block.units();
                for (claims, shares) in claims.iter_mut().zip(at.membership.chunks(units.padded()))
                {
                    // `max` also replaces NaN.
                    claims.extend(
                        shares[..units.sources.len()].iter().map(|p| p.min(0.995).max(least)),
                    );
                }
            }
            let chances = lightness(claims.iter().map(|claims| dot(claims, &frequency)));
            claims.swap_remove(categorical(&chances, rng))
        };
        let chances: Vec<Vec<f64>> =
            of_peaks.chain(of_draws.map(Vec::as_slice)).map(example).collect();
        let of_unit = |unit: usize| chances.iter().map(move |p| (p[unit] / (1.0 - p[unit])).ln());
        let ln_empty = |p: &Vec<f64>| p.iter().zip(&frequency).map(|(p, f)| f * (-p).ln_1p()).sum();
        Self {
            log_odds: (0..frequency.len()).flat_map(of_unit).collect(),
            ln_empty: chances.iter().map(ln_empty).collect(),
            chances,
        }
    }

    /// One proposal. Returns its cost.
    pub fn attempt(&self, chain: &mut Augmentation, rng: &mut Rng) -> f64 {
        let (k, len, copies) = (chain.model.k(), chain.statistics.len, &chain.statistics.copies);
        let choices = |totals: &[f64]| lightness(totals.iter().step_by(len).copied());
        let chances = choices(&chain.totals);
        let (class, example) =
            (categorical(&chances, rng), rng.random_range(0..self.chances.len()));
        // The distinct units behind the old and the new members, and the units that come or go.
        let (mut members, mut moving) = ([Vec::new(), Vec::new()], Vec::new());
        let mut totals = chain.totals.clone();
        for (unit, (&distinct, &old)) in copies.iter().zip(&chain.classes).enumerate() {
            let joins = rng.random::<f64>() < self.chances[example][distinct as usize];
            let is_member = [usize::from(old) == class, joins];
            if is_member != [false; 2] {
                (0..2).filter(|&i| is_member[i]).for_each(|i| members[i].push(distinct as usize));
            }
            if is_member[0] != joins {
                add_scaled(&mut totals[usize::from(old) * len..], -1.0, chain.units.of(unit));
                moving.push((unit, old));
            }
        }
        let listed = (members[0].len() + members[1].len()) as f64;
        let cost = 2.5 * copies.len() as f64 + self.chances.len() as f64 * (3.0 + 0.15 * listed);
        if moving.is_empty() {
            return cost;
        }
        let mut ln_ratio = ln_proposal(self, &members[0]) - ln_proposal(self, &members[1]);
        ln_ratio += rehouse(chain, class, &mut moving, &mut totals, rng);
        ln_ratio += (choices(&totals)[class] / chances[class]).ln();
        let changed: Vec<usize> =
            (0..k).filter(|&c| totals[c * len..][..len] != *chain.total(c)).collect();
        for &c in &changed {
            ln_ratio +=
                chain.ln_class(c, &totals[c * len..][..len]) - chain.ln_class(c, chain.total(c));
        }
        if accepts(ln_ratio, rng) && chain.adopt(&mut totals, &changed, rng) {
            moving.iter().for_each(|&(unit, class)| chain.classes[unit] = class);
        }
        cost + chain.form.cost() * (0.5 * k as f64 + 1.5 * changed.len() as f64)
            + moving.len() as f64 * k as f64 * (15.0 + 0.2 * len as f64)
    }
}

/// Gives the `moving` units their new classes, and adds them to `totals`, which is without any of
/// them. Returns the log chance of the joiners' old classes, less that of the leavers' new ones.
fn rehouse(
    chain: &Augmentation,
    class: usize,
    moving: &mut [(usize, u8)],
    totals: &mut [f64],
    rng: &mut Rng,
) -> f64 {
    let len = chain.statistics.len;
    let mut weights = vec![0.0; totals.len()];
    for (c, (total, weights)) in totals.chunks(len).zip(weights.chunks_mut(len)).enumerate() {
        let is_open = c != class && total[0] > 0.0;
        if is_open {
            chain.form.predictive(c, total, weights);
        }
        weights[0] = if is_open { total[0].ln() } else { f64::MIN };
    }
    let (mut ln_ratio, mut chances) = (0.0, Vec::new());
    for (unit, home) in moving {
        let statistics = chain.units.of(*unit);
        chances.clear();
        chances.extend(weights.chunks(len).map(|weights| dot(weights, statistics)));
        let total = log_sum_exp(&chances);
        chances.iter_mut().for_each(|chance| *chance = exp(*chance - total));
        // With every other class empty, a unit has nowhere to go or to have come from.
        if total < 0.5 * f64::MIN {
            return f64::NAN;
        } else if usize::from(*home) == class {
            *home = categorical(&chances, rng) as u8;
            ln_ratio -= chances[usize::from(*home)].ln();
        } else {
            ln_ratio += chances[usize::from(*home)].ln();
            *home = class as u8;
        }
        add_scaled(&mut totals[usize::from(*home) * len..], 1.0, statistics);
    }
    ln_ratio
}

kernel! {
    /// The log chance that just these units are proposed, but for a constant.
    fn ln_proposal(examples: &Examples, members: &[usize]) -> f64 {
        let mut terms = examples.ln_empty.clone();
        for &distinct in members {
            let log_odds = &examples.log_odds[distinct * terms.len()..];
            add_scaled(&mut terms, 1.0, log_odds);
        }
        let largest = terms.iter().copied().fold(f64::MIN, f64::max);
        terms.iter_mut().for_each(|term| *term = exp(*term - largest));
        largest + crate::vector::sum(&terms).ln()
    }
}
