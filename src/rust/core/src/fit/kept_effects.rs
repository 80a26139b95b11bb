//! The effects that a run keeps: all of a term's levels, or some that are spread over them.

use super::tuning::JUDGED_EFFECTS;
use crate::assignment::ascending;
use crate::diagnostics::{Summary, summarise};
use crate::model::Model;
use crate::model::layout::Layout;
use crate::{Monitor, Result};

pub struct KeptEffects {
    /// That of a model with only those levels.
    pub layout: Layout,
    /// Where each is in a working vector.
    places: Vec<usize>,
}

impl KeptEffects {
    pub fn new(model: &Model, counts: &[usize]) -> Result<Self> {
        let terms = &model.layout.effects;
        let count =
            |term: usize| counts.get(term).map_or(1, |&count| count.clamp(1, terms[term].levels));
        let mut places = Vec::new();
        for (index, term) in terms.iter().enumerate() {
            for column in term.range().step_by(term.levels) {
                places.extend(
                    (0..count(index)).map(|kept| column + kept * term.levels / count(index)),
                );
            }
        }
        Ok(Self { layout: Layout::with_levels(model.spec, count)?, places })
    }

    pub fn of(&self, working: &[f64]) -> Vec<f64> {
        self.places.iter().map(|&at| working[at]).collect()
    }

    /// The summaries of those that move least from one draw to the next, for how much they vary.
    pub fn slowest(
        &self,
        draws: &[Vec<f64>],
        chains: usize,
        monitor: &Monitor,
    ) -> Result<Vec<Summary>> {
        let [mut jumps, mut sums, mut squares] = [0; 3].map(|_| vec![0.0; self.places.len()]);
        for pair in draws.chunks(draws.len() / chains).flat_map(|chain| chain.windows(2)) {
            for (at, ((before, after), first)) in
                pair[0].iter().zip(&pair[1]).zip(&draws[0]).enumerate()
            {
                jumps[at] += (after - before) * (after - before);
                sums[at] += after - first;
                squares[at] += (after - first) * (after - first);
            }
        }
        let pairs = (draws.len() - chains) as f64;
        let speed = |&at: &usize| jumps[at] / (squares[at] - sums[at] * sums[at] / pairs);
        let terms = self.layout.effects.iter().flat_map(|term| term.effects().indices(term.copies));
        let effects: Vec<usize> = terms.map(|at| at - self.layout.width()).collect();
        let order = ascending(&effects.iter().map(speed).collect::<Vec<_>>());
        let chosen = order.into_iter().take(JUDGED_EFFECTS).map(|rank| effects[rank]);
        let table: Vec<f64> =
            chosen.flat_map(|at| draws.iter().map(move |draw| draw[at])).collect();
        summarise(&table, draws.len() / chains, chains, monitor)
    }
}
