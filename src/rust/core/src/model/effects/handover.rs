//! Where each component has effects of its own, a level's rows can be explained by one component or
//! by another, and no small step leads between the two. So two components swap a level's effects, or
//! one draws them anew from their prior, as is right for a level that it does not explain.

use super::{Copy, Effects, Sweep};
use crate::model::Evaluator;
use crate::model::layout::{Layout, Role};
use crate::model::spec::Scope;
use crate::model::transform::read_factor;
use crate::random::{Rng, normal};
use nalgebra::DVector;
use rand::Rng as _;

impl Effects {
    /// The terms that this move serves.
    pub(super) fn rival_terms<'a>(
        &'a self,
        layout: &'a Layout,
    ) -> impl Iterator<Item = usize> + 'a {
        let firsts = self.copies.iter().filter(|copy| copy.class == 1).map(|copy| copy.term);
        firsts.filter(|&term| {
            let own = &layout.effects[term];
            own.scope == Scope::Component
                && own.site != Role::Shares
                && !self.links.members[term].straddles
        })
    }
}

/// Adds each level's log prior of a copy's effects to `gains`, times `sign`.
fn add_prior(layout: &Layout, copy: Copy, working: &[f64], sign: f64, gains: &mut [f64]) {
    let (term, effects) = (&layout.effects[copy.term], &working[copy.effects(layout)]);
    let factor =
        read_factor(&working[layout.place(Role::Spread(copy.term)).of(copy.class)], term.size());
    let mut v = DVector::zeros(term.size());
    for (level, gain) in gains.iter_mut().enumerate() {
        v.iter_mut().zip(effects[level..].iter().step_by(term.levels)).for_each(|(v, u)| *v = *u);
        factor.solve_lower_triangular_unchecked_mut(&mut v);
        *gain -= 0.5 * sign * v.norm_squared();
    }
}

impl Sweep {
    /// Leaves the innovations to be brought in line with the effects.
    pub(super) fn hand_over(
        &mut self,
        evaluator: &mut Evaluator,
        effects: &Effects,
        term: usize,
        rng: &mut Rng,
    ) {
        let layout = &evaluator.model.layout;
        let (placed, working) = (&layout.effects[term], &mut evaluator.working);
        let first = rng.random_range(0..placed.copies);
        let second = (first + rng.random_range(1..placed.copies)) % placed.copies;
        let pair = [first, second].map(|class| Copy { term, class });
        working[placed.range()].clone_into(&mut self.saved[0]);
        self.draw_thresholds(placed.levels, rng);
        if rng.random() {
            pair.iter().for_each(|&copy| add_prior(layout, copy, working, -1.0, &mut self.gains));
            // Each level keeps its intercepts, which are the components' plus its own.
            let [a, b] = pair.map(|copy| effects.stand_in(copy).intercept(copy.class, working));
            for (at, (i, j)) in pair[0].effects(layout).zip(pair[1].effects(layout)).enumerate() {
                let gap = if at < placed.levels { b - a } else { 0.0 };
                (working[i], working[j]) = (working[j] + gap, working[i] - gap);
            }
            pair.iter().for_each(|&copy| add_prior(layout, copy, working, 1.0, &mut self.gains));
        } else {
            let factor =
                read_factor(&working[layout.place(Role::Spread(term)).of(first)], placed.size());
            let own = &mut working[pair[0].effects(layout)];
            for level in 0..placed.levels {
                let drawn = &factor * DVector::from_fn(placed.size(), |_, _| normal(rng));
                own[level..]
                    .iter_mut()
                    .step_by(placed.levels)
                    .zip(&drawn)
                    .for_each(|(u, x)| *u = *x);
            }
        }
        evaluator.write_units(true, &mut self.proposed);
        self.decide(&effects.links.members[term]);
        self.restore(0, &mut evaluator.working[placed.range()]);
    }
}
