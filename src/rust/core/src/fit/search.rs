//! Finds the peaks that hold the posterior's mass. Each of several independent searches climbs from
//! fresh starts, and then from the neighbours of its best peak until none is better. Searches are
//! added until enough of them agree. Last, the neighbours of every rival peak are visited.

use super::augmentation::Statistics;
use super::climber::{Climber, Peak, Start, isolated};
use super::neighbours::Neighbours;
use super::starts::fresh_start;
use super::tuning::*;
use crate::Monitor;
use crate::error::{Result, ensure};
use crate::mcmc::climb;
use crate::model::Model;
use crate::random::{Rng, fork, normal};
use rayon::prelude::*;

pub struct Found {
    /// The distinct peaks that may matter, by falling rough mass.
    pub peaks: Vec<Peak>,
    pub searches: usize,
    /// How many of them reached the best peak, or one about as good.
    pub agreeing: usize,
}

struct Search<'a> {
    model: &'a Model<'a>,
    statistics: Option<&'a Statistics>,
    monitor: &'a Monitor,
    neighbours: Neighbours<'a>,
    pooled: Peak,
}

/// Adds `peak` to the sorted `peaks` unless it is known or cannot matter.
fn record(model: &Model, peaks: &mut Vec<Peak>, peak: Peak) {
    let floor = peaks.first().map_or(f64::MIN, |best| best.floor(model));
    if peak.rough_mass > floor && !peaks.iter().any(|known| known.repeats(&peak, model)) {
        peaks.insert(peaks.partition_point(|known| known.rough_mass > peak.rough_mass), peak);
        let floor = peaks[0].floor(model);
        peaks.retain(|peak| peak.rough_mass > floor);
    }
}

pub fn find_peaks(
    model: &Model,
    statistics: Option<&Statistics>,
    monitor: &Monitor,
    rng: &mut Rng,
) -> Result<Found> {
    let mut climber = Climber::new(model, statistics, monitor, 1);
    // Equal components stay equal while they climb, so this fits the data as one population.
    let origin = Start { free: vec![0.0; model.layout.dimension()], classes: None };
    let pooled = climber.climb(origin, f64::NEG_INFINITY);
    let mut found = Found { peaks: Vec::new(), searches: 1, agreeing: 1 };
    record(model, &mut found.peaks, pooled.clone());
    if model.k() > 1 && !model.spec.prior_only {
        let search =
            Search { model, statistics, monitor, neighbours: Neighbours::new(model), pooled };
        search.until_agreed(&mut found, rng)?;
        search.visit_rivals(&mut found.peaks, rng)?;
    } else if !model.spec.prior_only && model.cost() < CHEAP {
        // Without classes, only a zero part or a heavy-tailed prior on few rows makes another mode.
        for _ in 0..AGREEING_SEARCHES {
            let start = pooled.point.position.iter().map(|x| x + normal(rng)).collect();
            let top = climb(&mut climber.evaluator, start, None, TOLERANCE);
            record(model, &mut found.peaks, climber.describe(top));
        }
    }
    monitor.check()?;
    let cause =
        "The posterior density could not be computed: the priors are too far from the data.";
    ensure(!found.peaks.is_empty(), cause)?;
    Ok(found)
}

impl Search<'_> {
    fn climber(&self) -> Climber<'_> {
        Climber::new(self.model, self.statistics, self.monitor, AGREEING_SEARCHES)
    }

    /// Neighbours tried in vain before a peak counts as the best about. Pairs of classes give the
    /// square, and every kind of neighbour gets a turn.
    fn patience(&self) -> usize {
        let k = self.model.k();
        (2 + k * k).min(5 * k)
    }

    /// The log likelihood below which no climb is worth finishing.
    fn hopeless(&self, best: &Peak) -> f64 {
        best.log_lik - 2.0 * (best.rough_mass - best.floor(self.model))
    }

    /// One independent search, the more patient the later its `round`. Its best peak comes first.
    fn run(&self, round: usize, rng: &mut Rng) -> Vec<Peak> {
        let (model, mut climber, mut peaks) =
            (self.model, self.climber(), vec![self.pooled.clone()]);
        for _ in 0..2 {
            let free = fresh_start(model, &self.pooled.point.position, rng);
            let peak = climber.climb(Start { free, classes: None }, self.hopeless(&peaks[0]));
            record(model, &mut peaks, peak);
        }
        for start in self.neighbours.regrouped(&peaks[0].point.position, &climber, rng) {
            let peak = climber.climb(start, self.hopeless(&peaks[0]));
            record(model, &mut peaks, peak);
        }
        let mut patience = self.patience();
        'improving: loop {
            let best = peaks[0].clone();
            let partition = self.neighbours.partition(&best.point.position);
            for start in self.neighbours.systematic(&partition, rng) {
                record(model, &mut peaks, climber.climb(start, self.hopeless(&best)));
            }
            for number in 0.. {
                if number >= round * patience || self.monitor.check().is_err() {
                    break 'improving peaks;
                }
                let start = self.neighbours.start(&partition, number, rng);
                let peak = climber.climb(start, self.hopeless(&best));
                if Neighbours::is_transfer(number)
                    && climber.has_converged
                    && peak.rough_mass < best.rough_mass - NEGLIGIBLE
                {
                    patience = patience.max(RUGGED_PATIENCE);
                }
                record(model, &mut peaks, peak);
                if peaks[0].rough_mass > best.rough_mass + 1.0 {
                    break;
                }
            }
        }
    }

    fn until_agreed(&self, found: &mut Found, rng: &mut Rng) -> Result<()> {
        // The log density of draws from one mode varies by about this much.
        let tolerance = (0.5 * self.model.layout.dimension() as f64).sqrt().max(2.0);
        let mut bests = Vec::new();
        for round in 1..=MOST_SEARCHES / AGREEING_SEARCHES {
            let streams: Vec<Rng> = (0..AGREEING_SEARCHES).map(|_| fork(rng)).collect();
            let run = |mut rng: Rng| self.run(round, &mut rng);
            for peaks in streams.into_par_iter().map(run).collect::<Vec<_>>() {
                bests.push(peaks[0].rough_mass);
                peaks.into_iter().for_each(|peak| record(self.model, &mut found.peaks, peak));
            }
            self.monitor.check()?;
            let best = bests.iter().copied().fold(f64::NEG_INFINITY, f64::max);
            let agreeing = bests.iter().filter(|&&mass| mass >= best - tolerance).count();
            (found.searches, found.agreeing) = (bests.len(), agreeing);
            // The more searches have failed, the likelier it is that a still better peak is hiding.
            if agreeing >= AGREEING_SEARCHES + usize::from(round > 1) {
                break;
            }
        }
        Ok(())
    }

    /// Where there is a second peak of some mass there are often more, and next to each other.
    fn visit_rivals(&self, peaks: &mut Vec<Peak>, rng: &mut Rng) -> Result<()> {
        let (model, mut visited) = (self.model, Vec::<Vec<f64>>::new());
        let mut budget = RIVALS_COST.max(RIVALS_GRADIENTS * model.cost());
        while budget > 0.0 && peaks.len() > 1 && visited.len() < MOST_MODES {
            let best = &peaks[0];
            let near = peaks.partition_point(|peak| peak.rough_mass > best.rough_mass - NEGLIGIBLE);
            let rivals = isolated(&peaks[..near], model, self.statistics.is_some());
            let unvisited = rivals.iter().filter(|peak| !visited.contains(&peak.point.position));
            let next: Vec<_> =
                unvisited.take(2).map(|peak| (&peak.point.position, fork(rng))).collect();
            if next.is_empty() || rivals.len() < 2 {
                break;
            }
            visited.extend(next.iter().map(|(free, _)| free.to_vec()));
            let visit = |(free, mut rng): (&Vec<f64>, Rng)| {
                let (mut climber, partition) = (self.climber(), self.neighbours.partition(free));
                let systematic = self.neighbours.systematic(&partition, &mut rng);
                let numbers = (0..2 * self.patience()).take_while(|_| self.monitor.check().is_ok());
                let starts = numbers.map(|n| self.neighbours.start(&partition, n, &mut rng));
                let starts = systematic.into_iter().chain(starts);
                let found = starts.map(|start| climber.climb(start, self.hopeless(best)));
                (found.collect::<Vec<_>>(), climber.spent())
            };
            for (found, spent) in next.into_par_iter().map(visit).collect::<Vec<_>>() {
                budget -= spent;
                found.into_iter().for_each(|peak| record(model, peaks, peak));
            }
            self.monitor.check()?;
        }
        Ok(())
    }
}
