//! How many steps of each move a draw gets.

use super::plan::Run;
use super::tuning::*;
use crate::mcmc::{Tally, effort};
use crate::model::Model;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Nuts,
    Overrelaxation,
    Independence,
    ModeJump,
    Component,
    Gibbs,
    SplitMerge,
    Reallocation,
}

#[derive(Clone, Copy, Debug)]
pub struct Turn {
    pub kind: Kind,
    /// Its share of the effort, and the cost of one of its steps.
    share: f64,
    cost: f64,
    pub acceptance: f64,
}

#[derive(Debug)]
pub struct Schedule {
    pub turns: Vec<Turn>,
    /// The cost of a draw, and the range in which it is kept.
    effort: f64,
    range: [f64; 2],
    gradient: f64,
}

impl Schedule {
    pub fn new(model: &Model, steps_per_draw: Option<usize>) -> Self {
        let gradient = model.cost();
        let range = match steps_per_draw {
            Some(steps) => [steps as f64 * STEP_GRADIENTS * gradient; 2],
            None => {
                let correction = (model.exact_cost() - gradient).max(0.0);
                let least = SUMMARY_COST * model.layout.width() as f64 + 0.1 * correction;
                [least, MOST_COST.max(MOST_GRADIENTS * gradient)]
            }
        };
        Self {
            turns: Vec::new(),
            effort: (2.0 * gradient).clamp(range[0], range[1]),
            range,
            gradient,
        }
    }

    /// Changes the moves. If any is new, all get equal shares, so that the next pilot can measure
    /// them.
    pub fn use_moves(&mut self, kinds: &[Kind]) {
        let turn = |&kind: &Kind| {
            let gradients = if matches!(kind, Kind::Nuts | Kind::SplitMerge | Kind::Reallocation) {
                8.0
            } else {
                1.0
            };
            let new = Turn { kind, share: 0.0, cost: gradients * self.gradient, acceptance: 0.0 };
            self.turns.iter().find(|turn| turn.kind == kind).map_or(new, |turn| *turn)
        };
        if !self.turns.iter().map(|turn| &turn.kind).eq(kinds) {
            self.turns = kinds.iter().map(turn).collect();
            self.level_shares();
        }
    }

    pub fn level_shares(&mut self) {
        let share = 1.0 / self.turns.len() as f64;
        self.turns.iter_mut().for_each(|turn| turn.share = share);
    }

    /// Steps per draw. The move with the most gets at least one, so that no draw merely repeats.
    pub fn rates(&self) -> Vec<f64> {
        let rates: Vec<f64> =
            self.turns.iter().map(|turn| self.effort * turn.share / turn.cost).collect();
        let most = rates.iter().copied().fold(0.0, f64::max);
        rates.iter().map(|rate| rate / most.min(1.0)).collect()
    }

    /// What a draw costs at those rates.
    pub fn effort(&self) -> f64 {
        self.rates().iter().zip(&self.turns).map(|(rate, turn)| rate * turn.cost).sum()
    }

    pub fn steps_per_draw(&self) -> usize {
        ((self.effort / (STEP_GRADIENTS * self.gradient)).round() as usize).max(1)
    }

    pub fn least_effort(&self) -> f64 {
        self.range[0]
    }

    /// That of the move with the largest share, among all or among those but NUTS.
    pub fn main_acceptance(&self, with_nuts: bool) -> f64 {
        self.turns
            .iter()
            .filter(|turn| with_nuts || turn.kind != Kind::Nuts)
            .max_by(|a, b| a.share.total_cmp(&b.share))
            .map_or(0.0, |turn| turn.acceptance)
    }

    pub fn is_at_limit(&self) -> bool {
        self.effort >= self.range[1]
    }

    pub fn set_effort(&mut self, effort: f64) {
        self.effort = effort.clamp(self.range[0], self.range[1]);
    }

    /// Shares the effort out anew. Returns the squared jump per nanosecond that it expects.
    pub fn reshare(
        &mut self,
        Run { tallies, probes, chains, draws, .. }: &Run,
        is_hard: bool,
    ) -> f64 {
        let efficiencies = effort::efficiencies(tallies, probes, (*chains, draws.len() / chains));
        let is_augmented = self.turns.iter().any(|turn| turn.kind == Kind::Gibbs);
        let floor = |(turn, tally): (&Turn, &Tally)| match turn.kind {
            _ if !is_hard => LEAST_SHARE,
            Kind::Nuts if is_augmented => LEAST_SHARE,
            Kind::Nuts => LOCAL_SHARE,
            _ if tally.accepted as f64 > USEFUL_ACCEPTANCE * tally.calls as f64 => USEFUL_SHARE,
            _ => LEAST_SHARE,
        };
        let shares = effort::shares(&efficiencies, self.turns.iter().zip(tallies).map(floor));
        let mut progress = 0.0;
        for (i, (turn, share)) in self.turns.iter_mut().zip(shares).enumerate() {
            let Tally { calls, accepted, cost, .. } = tallies[i];
            progress += efficiencies[i] * share;
            (turn.share, turn.cost) = (share, (cost / calls as f64).max(0.05 * self.gradient));
            turn.acceptance = accepted as f64 / calls as f64;
        }
        progress
    }
}
