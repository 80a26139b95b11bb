//! One Markov chain, which gives each of its moves a turn in every draw.

use super::{Point, Target, Trajectory};
use crate::random::{Rng, accepts};
use crate::{Monitor, Result};
use rand::Rng as _;

/// A density alone costs about this much of a gradient.
pub const DENSITY_COST: f64 = 0.7;

#[derive(Clone)]
pub struct State {
    pub point: Point,
    pub has_gradient: bool,
    pub ln_tilt: f64,
    /// Rises whenever the position changes, so that moves know when their caches are stale.
    pub version: u64,
}

impl State {
    pub fn at(position: Vec<f64>, target: &mut impl Target) -> Self {
        let ln_tilt = target.ln_tilt(&position);
        Self { point: Point::at(position, target), has_gradient: true, ln_tilt, version: 1 }
    }

    /// Records that the position has changed, and its gradient with it.
    pub fn moved(&mut self) {
        (self.version, self.has_gradient) = (self.version + 1, false);
    }

    /// The Metropolis-Hastings decision on `proposed`, which is swapped in if it is accepted.
    /// `ln_hastings` is the log of the reverse proposal's density over the forward one's.
    pub fn consider(
        &mut self,
        (proposed, log_density): (&mut Vec<f64>, f64),
        ln_hastings: f64,
        target: &mut impl Target,
        rng: &mut Rng,
    ) -> bool {
        let ln_tilt = target.ln_tilt(proposed);
        let gain = (log_density - self.point.log_density) + (ln_tilt - self.ln_tilt);
        let accepted = accepts(gain + ln_hastings, rng);
        if accepted {
            std::mem::swap(&mut self.point.position, proposed);
            (self.point.log_density, self.ln_tilt) = (log_density, ln_tilt);
            self.moved();
        }
        accepted
    }
}

/// What a move has done.
#[derive(Clone, Default)]
pub struct Tally {
    pub calls: usize,
    pub accepted: usize,
    /// Rough nanoseconds.
    pub cost: f64,
    pub divergences: usize,
    /// Trajectories that were cut short at the largest depth.
    pub saturations: usize,
    /// If the move is measured: draw after draw, how much its turn changed each probe.
    pub jumps: Vec<f64>,
    /// The latest trajectory of this draw; it is divergent if any was.
    pub trajectory: Option<Trajectory>,
}

impl Tally {
    pub fn absorb(&mut self, other: &Self) {
        self.calls += other.calls;
        self.accepted += other.accepted;
        self.cost += other.cost;
        self.divergences += other.divergences;
        self.saturations += other.saturations;
        self.jumps.extend_from_slice(&other.jumps);
    }
}

/// A transition that leaves the target exactly invariant, once `Target::settle` has followed it.
pub trait Move<T: Target> {
    fn step(&mut self, state: &mut State, target: &mut T, rng: &mut Rng, tally: &mut Tally);

    /// Ends a turn of steps. A move that works on a form of its own writes the state here.
    fn finish(&mut self, _state: &mut State, _target: &mut T) {}
}

pub struct Chain<'a, T> {
    pub target: T,
    pub state: State,
    /// Each move, with its steps per draw and the fraction of a step that it is owed.
    moves: Vec<(Box<dyn Move<T> + 'a>, f64, f64)>,
    pub tallies: Vec<Tally>,
    /// If set, the probes of every draw so far, end to end. Moves are then measured.
    pub probes: Option<Vec<f64>>,
    /// If set, that of the state, and every draw is corrected for the target's surrogate.
    ln_correction: Option<f64>,
}

impl<'a, T: Target> Chain<'a, T> {
    /// Each move comes with its steps per draw, which need not be a whole number.
    pub fn new(
        mut target: T,
        position: Vec<f64>,
        moves: Vec<(Box<dyn Move<T> + 'a>, f64)>,
        rng: &mut Rng,
    ) -> Self {
        let mut state = State::at(position, &mut target);
        target.settle(&mut state, rng);
        let tallies = vec![Tally::default(); moves.len()];
        // Every move steps in the first draw, so that none goes unmeasured.
        let moves = moves.into_iter().map(|(kernel, rate)| (kernel, rate, (1.0 - rate).max(0.0)));
        Self { target, state, moves: moves.collect(), tallies, probes: None, ln_correction: None }
    }

    /// From now on the chain samples the exact density, where the target moves on a surrogate.
    pub fn correct_surrogate(&mut self) {
        self.ln_correction = self.target.ln_correction(&self.state.point);
    }

    pub fn log_density(&self) -> f64 {
        self.state.point.log_density + self.ln_correction.unwrap_or(0.0)
    }

    /// How many steps have been taken, and accepted.
    pub fn steps(&self) -> [usize; 2] {
        self.tallies.iter().fold([0; 2], |[all, good], own| [all + own.calls, good + own.accepted])
    }

    fn probe(state: &State, target: &mut T) -> Vec<f64> {
        let mut probes = vec![state.point.log_density];
        target.probe(&state.point.position, &mut probes);
        probes
    }

    /// Moves on to the next draw, and returns the latest trajectory on the way, if there was one.
    pub fn advance(&mut self, monitor: &Monitor, rng: &mut Rng) -> Result<Option<Trajectory>> {
        if let Some(before) = self.ln_correction {
            // The surrogate transition needs a reversible kernel. Reversible moves make one if
            // their order is as often reversed as not.
            self.target.settle(&mut self.state, rng);
            let start = self.state.clone();
            self.take_turns(rng.random(), monitor, rng)?;
            let after = self.target.ln_correction(&self.state.point).unwrap_or(0.0);
            if accepts(after - before, rng) {
                self.ln_correction = Some(after);
            } else {
                self.state = State { version: self.state.version + 1, ..start };
            }
        } else {
            self.take_turns(false, monitor, rng)?;
        }
        Ok(self.tallies.iter_mut().find_map(|tally| tally.trajectory.take()))
    }

    fn take_turns(&mut self, reversed: bool, monitor: &Monitor, rng: &mut Rng) -> Result<()> {
        let Self { target, state, .. } = self;
        let mut probes = self.probes.is_some().then(|| Self::probe(state, target));
        for turn in 0..self.moves.len() {
            let index = if reversed { self.moves.len() - 1 - turn } else { turn };
            let ((kernel, rate, owed), tally) = (&mut self.moves[index], &mut self.tallies[index]);
            *owed += *rate + 1e-9;
            let steps = *owed as usize;
            if steps == 0 {
                tally.jumps.extend(probes.iter().flatten().map(|_| 0.0));
                continue;
            }
            (*owed, tally.calls) = (*owed - steps as f64, tally.calls + steps);
            for _ in 0..steps {
                kernel.step(state, target, rng, tally);
                monitor.check()?;
            }
            kernel.finish(state, target);
            target.settle(state, rng);
            if let Some(before) = &mut probes {
                let after = Self::probe(state, target);
                tally
                    .jumps
                    .extend(after.iter().zip(&*before).map(|(after, before)| after - before));
                *before = after;
            }
        }
        self.probes.iter_mut().zip(probes).for_each(|(all, probes)| all.extend(probes));
        Ok(())
    }
}
