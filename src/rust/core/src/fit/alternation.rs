//! Follows each step of a move by sweeps over the innovations of the effects.

use super::target::Posterior;
use crate::mcmc::{DENSITY_COST, Move, State, Tally, Target};
use crate::random::Rng;

pub struct Alternation<'a, 'm> {
    pub kernel: Box<dyn Move<Posterior<'a>> + 'm>,
    pub sweeps: usize,
}

impl<'a> Move<Posterior<'a>> for Alternation<'a, '_> {
    fn step(
        &mut self,
        state: &mut State,
        target: &mut Posterior<'a>,
        rng: &mut Rng,
        tally: &mut Tally,
    ) {
        self.kernel.step(state, target, rng, tally);
        for _ in 0..self.sweeps {
            state.point.log_density =
                target.sweep.run(&mut target.evaluator, &state.point.position, rng);
        }
        state.moved();
        let model = target.evaluator.model;
        let passes = model.effects.as_ref().map_or(0.0, |effects| effects.passes(&model.layout));
        tally.cost += self.sweeps as f64 * (0.3 + DENSITY_COST * passes) * target.cost();
    }
}
