//! One search. It climbs from fresh starts, and then from the neighbours of its best peak until
//! none is better. On large data most of that is done on a sample of the units.

use super::climber::{Climber, Peak, Start};
use super::neighbours::{KINDS, Neighbours};
use super::starts::fresh_start;
use super::statistics::Statistics;
use super::tuning::*;
use crate::Monitor;
use crate::mcmc::Target;
use crate::model::Model;
use crate::random::Rng;
use std::ops::Range;

pub struct Search<'a> {
    pub model: &'a Model<'a>,
    pub statistics: Option<&'a Statistics>,
    pub monitor: &'a Monitor,
    pub neighbours: Neighbours<'a>,
    pooled: Peak,
    /// How much further below the best a peak may lie, and still be kept.
    slack: f64,
}

/// Adds `peak` to the sorted `peaks` unless it is known or cannot matter.
pub fn record(model: &Model, peaks: &mut Vec<Peak>, peak: Peak, slack: f64) {
    let floor = peaks.first().map_or(f64::MIN, |best| best.floor(model) - slack);
    if peak.rough_mass > floor && !peaks.iter().any(|known| known.repeats(&peak, model)) {
        peaks.insert(peaks.partition_point(|known| known.rough_mass > peak.rough_mass), peak);
        let floor = peaks[0].floor(model) - slack;
        peaks.retain(|peak| peak.rough_mass >= floor);
    }
}

/// Equal components stay equal while they climb, so this fits the data as one population.
pub fn pooled_peak(climber: &mut Climber) -> Peak {
    let free = vec![0.0; climber.evaluator.model.layout.dimension()];
    climber.climb(Start { free, classes: None }, f64::NEG_INFINITY)
}

impl<'a> Search<'a> {
    pub fn new(
        model: &'a Model<'a>,
        statistics: Option<&'a Statistics>,
        monitor: &'a Monitor,
        pooled: Peak,
    ) -> Self {
        Self { model, statistics, monitor, neighbours: Neighbours::new(model), pooled, slack: 0.0 }
    }

    pub fn climber(&self) -> Climber<'_> {
        let siblings = if self.sample_size().is_some() { 1 } else { AGREEING_SEARCHES };
        Climber::new(self.model, self.statistics, self.monitor, siblings)
    }

    /// Neighbours tried in vain before a peak counts as the best about. Pairs of classes give the
    /// square, and every kind of neighbour gets a turn.
    pub fn patience(&self) -> usize {
        let k = self.model.k();
        (2 + k * k).min(5 * k)
    }

    /// The log likelihood below which no climb is worth finishing.
    pub fn hopeless(&self, best: &Peak) -> f64 {
        best.log_lik - 2.0 * (best.rough_mass - best.floor(self.model)) - self.slack
    }

    /// How many distinct units a sample has, where the data call for one. Rows of very unequal
    /// frequency are not fairly sampled.
    pub fn sample_size(&self) -> Option<usize> {
        let model = self.model;
        let size = SAMPLE_UNITS.max(SAMPLE_UNITS_EACH * model.layout.dimension());
        let distinct = model.batches.iter().map(|batch| batch.block.units().sources.len());
        let distinct = distinct.sum::<usize>() as f64;
        let is_large = model.cost() > SAMPLE_COST && distinct > 4.0 * size as f64;
        // A sample would have levels of its own.
        (is_large && model.effects.is_none() && model.units() < MOST_REPEATS * distinct)
            .then_some(size)
    }

    fn try_start(&self, start: Start, climber: &mut Climber, peaks: &mut Vec<Peak>) -> f64 {
        let peak = climber.climb(start, self.hopeless(&peaks[0]));
        let mass = peak.rough_mass;
        record(self.model, peaks, peak, self.slack);
        mass
    }

    /// The search that takes this `turn` in a `round`, the more patient the later that is. Its best
    /// peak comes first.
    pub fn run(&self, round: usize, turn: usize, rng: &mut Rng) -> Vec<Peak> {
        let (mut climber, mut peaks) = (self.climber(), vec![self.pooled.clone()]);
        if let Some(size) = self.sample_size() {
            for free in self.best_of_sample(size, round, rng) {
                self.try_start(Start { free, classes: None }, &mut climber, &mut peaks);
            }
            // A sample can miss a rare class. Between them, a round's searches try every kind.
            let count = round * KINDS / AGREEING_SEARCHES;
            self.improve(&mut climber, &mut peaks, |_| turn * count..(turn + 1) * count, rng);
            return peaks;
        }
        for _ in 0..2 {
            let free = fresh_start(self.model, &self.pooled.point.position, rng);
            self.try_start(Start { free, classes: None }, &mut climber, &mut peaks);
        }
        for start in self.neighbours.regrouped(&peaks[0].point.position, &climber, rng) {
            self.try_start(start, &mut climber, &mut peaks);
        }
        let patience = |is_rugged| self.patience().max(usize::from(is_rugged) * RUGGED_PATIENCE);
        self.improve(&mut climber, &mut peaks, |is_rugged| 0..round * patience(is_rugged), rng);
        peaks
    }

    /// Climbs from the best peak's neighbours with these `numbers`, anew whenever one is better.
    /// They may depend on whether the peaks have proved rugged: whether units that are moved to
    /// another class stay there.
    fn improve(
        &self,
        climber: &mut Climber,
        peaks: &mut Vec<Peak>,
        numbers: impl Fn(bool) -> Range<usize>,
        rng: &mut Rng,
    ) {
        let mut is_rugged = false;
        loop {
            let best = peaks[0].clone();
            let partition = self.neighbours.partition(&best.point.position);
            for start in self.neighbours.systematic(&partition, rng) {
                self.try_start(start, climber, peaks);
            }
            let mut number = numbers(is_rugged).start;
            while peaks[0].rough_mass <= best.rough_mass + 1.0 {
                if number >= numbers(is_rugged).end || self.monitor.check().is_err() {
                    return;
                }
                let start = self.neighbours.start(&partition, number, rng);
                let mass = self.try_start(start, climber, peaks);
                is_rugged |= Neighbours::is_transfer(number)
                    && climber.has_converged
                    && mass < best.rough_mass - NEGLIGIBLE;
                number += 1;
            }
        }
    }

    /// The peaks of a sample that do best on all the data.
    fn best_of_sample(&self, size: usize, round: usize, rng: &mut Rng) -> Vec<Vec<f64>> {
        let (&Model { spec, data, .. }, units) = (self.model, self.model.data.all_units());
        let mut chosen = rand::seq::index::sample(rng, units.count(), size).into_vec();
        chosen.sort_unstable();
        let rows = chosen.into_iter().flat_map(|unit| units.rows_of(unit)).copied();
        let Ok(sample) = Model::over(spec, data, &data.units(rows)) else { return Vec::new() };
        let statistics = Statistics::new(&sample);
        let pooled = pooled_peak(&mut Climber::new(&sample, statistics.as_ref(), self.monitor, 1));
        let mut search = Search::new(&sample, statistics.as_ref(), self.monitor, pooled);
        // By about this much, chance changes the gap between two peaks of a sample.
        search.slack = 2.0 * sample.units().sqrt();
        let evaluator = &mut self.climber().evaluator;
        let peaks = search.run(round, 0, rng).into_iter().take(SAMPLE_PEAKS[0]);
        let judged =
            |peak: Peak| (evaluator.log_density(&peak.point.position, None), peak.point.position);
        let mut peaks: Vec<_> = peaks.map(judged).collect();
        peaks.sort_by(|a, b| b.0.total_cmp(&a.0));
        peaks.into_iter().take(SAMPLE_PEAKS[1]).map(|(_, free)| free).collect()
    }
}
