//! A sequentially allocated merge-split move (Dahl and Newcomb 2022), for a fixed number of
//! classes.
//!
//! One class, the donor, is merged into another. It then stays empty, or takes part of any class's
//! units. Both the old and the new allocation are weighed against the one in between, with the
//! parameters and the weights integrated out.

use super::augmentation::Augmentation;
use crate::random::{Rng, categorical};
use crate::vector::math::logistic;
use crate::vector::{add_scaled, dot};
use rand::Rng as _;
use rand::seq::SliceRandom;

#[derive(Default)]
pub struct SplitMerge {
    /// The totals of every class in the proposed allocation.
    totals: Vec<f64>,
    /// The units that are shared out, each with whether it is the donor's.
    units: Vec<(u32, bool)>,
    cost: f64,
}

/// For each class: how much likelier the allocation is than with the donor merged into that class,
/// as a log, and the chance of choosing it for that. Empty classes cannot be chosen.
fn partners(chain: &Augmentation, totals: &[f64], donor: usize) -> (Vec<f64>, Vec<f64>) {
    let len = chain.statistics.len;
    let (own, mut merged) = (&totals[donor * len..][..len], vec![0.0; len]);
    let of_donor = chain.ln_class(donor, own) - chain.ln_class(donor, &merged);
    let weigh = |(c, total): (usize, &[f64])| {
        if c == donor || total[0] == 0.0 {
            return (f64::NAN, 0.0);
        }
        merged.iter_mut().zip(own.iter().zip(total)).for_each(|(sum, (a, b))| *sum = a + b);
        let ln_ratio = of_donor + chain.ln_class(c, total) - chain.ln_class(c, &merged);
        // `max` also replaces NaN.
        (ln_ratio, (1.0 + ln_ratio.max(0.0) / 3.0).powi(-2))
    };
    let (ratios, mut chances): (Vec<f64>, Vec<f64>) =
        totals.chunks(len).enumerate().map(weigh).unzip();
    let total: f64 = chances.iter().sum();
    chances.iter_mut().for_each(|chance| *chance /= total);
    (ratios, chances)
}

impl SplitMerge {
    /// The log weight of an allocation in which the donor shares units with `partner`, but for the
    /// probability of sharing them out just so.
    fn ln_weight(
        &mut self,
        chain: &Augmentation,
        totals: &[f64],
        (ratios, chances): &(Vec<f64>, Vec<f64>),
        [partner, donor]: [usize; 2],
    ) -> f64 {
        self.cost += 1.2 * chain.form.cost() * ratios.len() as f64;
        let [a, b] = [partner, donor].map(|c| totals[c * chain.statistics.len]);
        let choices = (ratios.len() - 1) as f64 * (a + b) * (a + b - 1.0);
        ratios[partner] + (chances[partner] * choices / (a * b)).ln()
    }

    /// Lists the units of some classes in random order.
    fn gather(&mut self, chain: &Augmentation, classes: [usize; 2], donor: usize, rng: &mut Rng) {
        self.units.clear();
        for (unit, &class) in (0..).zip(&chain.classes) {
            if classes.contains(&usize::from(class)) {
                self.units.push((unit, usize::from(class) == donor));
            }
        }
        self.units.shuffle(rng);
        self.cost += chain.classes.len() as f64 + 30.0 * self.units.len() as f64;
    }

    /// Shares the listed units out between `classes`, of which the second is the donor, given the
    /// first two, one for each. With an `rng` it draws their sides; without, it follows those
    /// listed. Returns the log probability, and the two totals.
    fn share_out(
        &mut self,
        chain: &Augmentation,
        classes: [usize; 2],
        mut rng: Option<&mut Rng>,
    ) -> (f64, [Vec<f64>; 2]) {
        let of = |unit: u32| chain.units.of(unit as usize);
        let mut totals = [0, 1].map(|side| of(self.units[side].0).to_vec());
        let mut weights = [0; 2].map(|_| vec![0.0; chain.statistics.len]);
        let (mut ln_probability, mut done) = (0.0, 2);
        // The predictive densities are renewed ever more rarely, as they settle.
        while done < self.units.len() {
            for side in 0..2 {
                chain.form.predictive(classes[side], &totals[side], &mut weights[side]);
                weights[side][0] = (chain.alpha + totals[side][0]).ln();
            }
            let [partner, odds] = &mut weights;
            add_scaled(odds, -1.0, partner);
            let end = (done + done / 3 + 1).min(self.units.len());
            for (unit, is_donors) in &mut self.units[done..end] {
                let chance = logistic(dot(odds, of(*unit)));
                if let Some(rng) = &mut rng {
                    *is_donors = rng.random::<f64>() < chance.p;
                }
                ln_probability += if *is_donors { chance.ln_p } else { chance.ln_q };
                add_scaled(&mut totals[usize::from(*is_donors)], 1.0, of(*unit));
            }
            self.cost += 0.7 * chain.form.cost() + 0.4 * ((end - done) * odds.len()) as f64;
            done = end;
        }
        (ln_probability, totals)
    }

    /// One proposal. Returns its cost.
    pub fn attempt(&mut self, chain: &mut Augmentation, rng: &mut Rng) -> f64 {
        self.cost = 50.0;
        self.propose(chain, rng);
        self.cost
    }

    fn propose(&mut self, chain: &mut Augmentation, rng: &mut Rng) -> Option<()> {
        let (k, len) = (chain.model.k(), chain.statistics.len);
        let donor = rng.random_range(0..k);
        let split = rng.random::<bool>().then(|| (donor + rng.random_range(1..k)) % k);
        let mut totals = std::mem::take(&mut self.totals);
        totals.clone_from(&chain.totals);
        let (mut partner, mut ln_ratio) = (None, 0.0);
        if chain.total(donor)[0] > 0.0 {
            let choices = partners(chain, &totals, donor);
            let chosen = *partner.insert(categorical(&choices.1, rng));
            ln_ratio -= self.ln_weight(chain, &totals, &choices, [chosen, donor]);
            add_scaled(&mut totals[chosen * len..], 1.0, chain.total(donor));
            totals[donor * len..][..len].fill(0.0);
        }
        // The units that the donor is to have.
        let mut taken = Vec::new();
        if let Some(class) = split {
            (totals[class * len] >= 2.0).then_some(())?;
            self.gather(chain, [class, if partner == split { donor } else { class }], donor, rng);
            (self.units[0].1, self.units[1].1) = (false, true);
            let (ln_probability, sides) = self.share_out(chain, [class, donor], Some(rng));
            for (c, side) in [class, donor].into_iter().zip(sides) {
                totals[c * len..][..len].copy_from_slice(&side);
            }
            let choices = partners(chain, &totals, donor);
            ln_ratio += self.ln_weight(chain, &totals, &choices, [class, donor]) - ln_probability;
            taken.extend(self.units.iter().filter(|unit| unit.1).map(|unit| unit.0));
        }
        self.totals = totals;
        // The way back has a probability of at most 1, so most proposals fail without it.
        let ln_luck = rng.random::<f64>().ln();
        (ln_luck < ln_ratio && partner.or(split).is_some()).then_some(())?;
        if let Some(partner) = partner {
            self.gather(chain, [partner, donor], donor, rng);
            for (place, side) in [false, true].into_iter().enumerate() {
                // A uniform choice of each anchor leaves the others' order uniform too.
                let own = (0..self.units.len()).filter(|&i| self.units[i].1 == side);
                let chosen = own.clone().nth(rng.random_range(0..own.count()))?;
                self.units.swap(place, chosen);
            }
            ln_ratio += self.share_out(chain, [partner, donor], None).0;
        }
        (ln_luck < ln_ratio).then_some(())?;
        let changed: Vec<usize> =
            (0..k).filter(|&c| [Some(donor), partner, split].contains(&Some(c))).collect();
        chain.adopt(&mut self.totals, &changed, rng).then_some(())?;
        let merged = chain.classes.iter_mut().filter(|class| usize::from(**class) == donor);
        merged.for_each(|class| *class = partner.unwrap_or(donor) as u8);
        taken.into_iter().for_each(|unit| chain.classes[unit as usize] = donor as u8);
        Some(())
    }
}
