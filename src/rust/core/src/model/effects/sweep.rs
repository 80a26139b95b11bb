//! Moves all effects, given the other parameters. The levels of a term are then independent, so one
//! pass over the rows decides a Metropolis step for each of them.

use super::links::Members;
use super::{Copy, Effects};
use crate::model::zeros::Role;
use crate::model::{Evaluation, Evaluator, Model};
use crate::random::{Rng, categorical, normal};
use rand::Rng as _;

/// The working memory of one chain.
#[derive(Default)]
pub struct Sweep {
    /// The log likelihood of each unit, and the free parameters at which it holds.
    units: Vec<f64>,
    point: Vec<f64>,
    pub(super) proposed: Vec<f64>,
    /// A level's proposal is accepted if this ends above 0.
    pub(super) gains: Vec<f64>,
    pub(super) saved: [Vec<f64>; 3],
}

/// `z' = lean * z + width * noise`.
#[derive(Clone, Copy)]
struct Proposal {
    lean: f64,
    width: f64,
}

impl Proposal {
    /// Mostly a fresh draw from the stand-in. Wider draws and random walks get out of the tails that
    /// it lacks.
    fn choose(size: usize, rng: &mut Rng) -> Self {
        let (root, lean) = ((size as f64).sqrt(), if size > 3 { 0.4 } else { -0.2 });
        let leaning =
            |lean: f64, width: f64| Self { lean, width: width * (1.0 - lean * lean).sqrt() };
        match rng.random::<f64>() {
            ..0.65 => leaning(lean, 1.0 + 0.05 / root),
            ..0.85 => leaning(lean + 0.2, 1.0 + 0.5 / root),
            _ => Self { lean: 1.0, width: (0.3 + 1.7 * rng.random::<f64>()) / root },
        }
    }

    /// The precision of a standard normal, less that of the normal for which this is reversible.
    fn excess(self) -> f64 {
        1.0 - (1.0 - self.lean * self.lean) / (self.width * self.width)
    }
}

/// Each batch's classes, drawn given the data. Class `k` is that of the structural zeros.
fn draw_classes(
    model: &Model,
    working: &[f64],
    at: &mut Evaluation,
    rng: &mut Rng,
) -> Vec<Vec<u8>> {
    let mut classes = Vec::new();
    for batch in model.batches.iter() {
        let (units, inflated) = (batch.block.units(), batch.gate(Role::InflatesUnits).is_some());
        if model.k() == 1 && !inflated {
            classes.push(vec![0; units.sources.len()]);
            continue;
        }
        batch.evaluate(&model.layout, working, at);
        let draw = |unit: usize| {
            let claims = at.membership[unit..].iter().step_by(units.padded()).take(model.k());
            match inflated && rng.random::<f64>() >= at.counted[unit] {
                true => model.k() as u8,
                false => categorical(&claims.copied().collect::<Vec<_>>(), rng) as u8,
            }
        };
        classes.push((0..units.sources.len()).map(draw).collect());
    }
    classes
}

impl Sweep {
    /// Returns the new log density at `free`.
    pub fn run(&mut self, evaluator: &mut Evaluator, free: &[f64], rng: &mut Rng) -> f64 {
        let model = evaluator.model;
        let (layout, Some(effects)) = (&model.layout, model.effects.as_deref()) else {
            return f64::NAN;
        };
        let was_evaluated = evaluator.has_evaluated(free);
        evaluator.take(&[free]);
        if was_evaluated || self.point != free {
            evaluator.write_units(!was_evaluated, &mut self.units);
            free.clone_into(&mut self.point);
        }
        for (turn, block) in effects.blocks(layout).enumerate() {
            if turn > 0 && !block[0].is_of_unit(layout) {
                effects.encode_copy(
                    layout,
                    block[0],
                    &mut evaluator.working,
                    &mut evaluator.latent,
                );
            }
            if effects.links.members[block[0].term].straddles {
                self.step_given_classes(evaluator, effects, block, rng);
            } else {
                let evaluate = |evaluator: &mut Evaluator, out: &mut Vec<f64>| {
                    evaluator.write_units(true, out)
                };
                self.step(evaluator, (effects, block), evaluate, rng);
            }
        }
        let rivals =
            effects.rival_terms(layout).map(|term| self.hand_over(evaluator, effects, term, rng));
        if (rivals.count() > 0) | effects.exchange(layout, &mut evaluator.working, rng) {
            effects.encode(layout, &mut evaluator.working, &mut evaluator.latent);
        }
        evaluator.density_given(free, &self.units)
    }

    /// Levels that cut across groups are independent only given the groups' classes.
    fn step_given_classes(
        &mut self,
        evaluator: &mut Evaluator,
        effects: &Effects,
        block: &[Copy],
        rng: &mut Rng,
    ) {
        let model = evaluator.model;
        let mut at = Evaluation::new(&model.batches, model.k());
        let classes = draw_classes(model, &evaluator.working, &mut at, rng);
        let mut evaluate = |evaluator: &mut Evaluator, out: &mut Vec<f64>| {
            out.clear();
            for (batch, classes) in
                model.batches.iter().zip(&classes).filter(|_| !model.spec.prior_only)
            {
                batch.rows_given_classes((&evaluator.working, model.k()), classes, &mut at, out);
            }
        };
        evaluate(evaluator, &mut self.units);
        self.step(evaluator, (effects, block), evaluate, rng);
        evaluator.write_units(true, &mut self.units);
    }

    /// `evaluate` writes the log likelihood of the members of the block's levels.
    fn step(
        &mut self,
        evaluator: &mut Evaluator,
        (effects, block): (&Effects, &[Copy]),
        mut evaluate: impl FnMut(&mut Evaluator, &mut Vec<f64>),
        rng: &mut Rng,
    ) {
        let (layout, first) = (&evaluator.model.layout, block[0]);
        let (term, members) = (&layout.effects[first.term], &effects.links.members[first.term]);
        let proposal = Proposal::choose(term.size(), rng);
        let start = first.effects(layout).start;
        let spans = [
            first.innovations(layout),
            first.ratios(layout),
            start..start + block.len() * term.place.len,
        ];
        let Evaluator { working, latent, .. } = evaluator;
        for ((saved, all), span) in
            self.saved.iter_mut().zip([&latent.z, &latent.ratios, &*working]).zip(&spans)
        {
            all[span.clone()].clone_into(saved);
        }

        self.draw_thresholds(term.levels, rng);
        for column in latent.z[spans[0].clone()].chunks_mut(term.levels) {
            for (z, gain) in column.iter_mut().zip(&mut self.gains) {
                let new = proposal.lean * *z + proposal.width * normal(rng);
                *gain -= 0.5 * proposal.excess() * (new * new - *z * *z);
                *z = new;
            }
        }
        block.iter().for_each(|&copy| effects.decode_copy(layout, copy, working, latent));
        if !first.is_of_unit(layout) {
            let ratios = latent.ratios[spans[1].clone()].iter().zip(&self.saved[1]);
            self.gains.iter_mut().zip(ratios).for_each(|(gain, (new, old))| *gain += new - old);
        }
        evaluate(evaluator, &mut self.proposed);
        self.decide(members);
        let Evaluator { working, latent, .. } = evaluator;
        for (index, (all, span)) in
            [&mut latent.z, &mut latent.ratios, working].into_iter().zip(spans).enumerate()
        {
            self.restore(index, &mut all[span]);
        }
    }

    pub(super) fn draw_thresholds(&mut self, levels: usize, rng: &mut Rng) {
        self.gains.clear();
        self.gains.extend((0..levels).map(|_| rng.sample::<f64, _>(rand_distr::Exp1)));
    }

    /// Adds the change in likelihood to the gains, and keeps that of the levels that accept.
    pub(super) fn decide(&mut self, members: &Members) {
        let changes = self.proposed.iter().zip(&self.units).map(|(new, old)| new - old);
        members.add_up(changes, &mut self.gains);
        for ((old, &new), &level) in self.units.iter_mut().zip(&self.proposed).zip(&members.levels)
        {
            *old = if self.gains[level as usize] > 0.0 { new } else { *old };
        }
    }

    /// Puts back what was saved of the levels that reject. NaN rejects.
    pub(super) fn restore(&self, saved: usize, values: &mut [f64]) {
        let levels = self.gains.len();
        for (column, saved) in values.chunks_mut(levels).zip(self.saved[saved].chunks(levels)) {
            for ((new, &old), &gain) in column.iter_mut().zip(saved).zip(&self.gains) {
                *new = if gain > 0.0 { *new } else { old };
            }
        }
    }
}

impl Effects {
    /// About how many passes over the rows a sweep makes.
    pub fn passes(&self, layout: &crate::model::layout::Layout) -> f64 {
        let passes =
            |block: &[Copy]| if self.links.members[block[0].term].straddles { 4.0 } else { 1.0 };
        self.blocks(layout).map(passes).sum::<f64>() + self.rival_terms(layout).count() as f64
    }
}
