//! Follows each step of a move, which holds the innovations of any effects, by a sweep over those.

use super::target::Posterior;
use crate::mcmc::{DENSITY_COST, Move, State, Tally, Target};
use crate::random::Rng;

pub struct Alternation<'a, 'm>(pub Box<dyn Move<Posterior<'a>> + 'm>);

impl<'a> Move<Posterior<'a>> for Alternation<'a, '_> {
    fn step(
        &mut self,
        state: &mut State,
        target: &mut Posterior<'a>,
        rng: &mut Rng,
        tally: &mut Tally,
    ) {
        self.0.step(state, target, rng, tally);
        state.point.log_density =
            target.sweep.run(&mut target.evaluator, &state.point.position, rng);
        state.moved();
        let model = target.evaluator.model;
        let passes = model.effects.as_ref().map_or(0.0, |effects| effects.passes(&model.layout));
        tally.cost += (0.3 + DENSITY_COST * passes) * target.cost();
    }
}
