//! Finds the peaks that hold the posterior's mass. Searches are added until enough independent ones
//! agree. Last, the neighbours of every rival peak are visited.

use super::climber::{Climber, Peak, isolated};
use super::local_search::{Search, pooled_peak, record};
use super::statistics::Statistics;
use super::tuning::*;
use crate::Monitor;
use crate::error::{Result, ensure};
use crate::mcmc::climb;
use crate::model::Model;
use crate::random::{Rng, fork, normal};
use rayon::prelude::*;

#[derive(Default)]
pub struct Found {
    /// The distinct peaks that may matter, by falling rough mass.
    pub peaks: Vec<Peak>,
    pub searches: usize,
    /// How many of them reached the best peak, or one about as good.
    pub agreeing: usize,
    /// Whether a peak about as good as the best is out of the chains' reach.
    pub rivals_are_apart: bool,
    /// How much the other parameters depend on the innovations of any effects.
    pub coupling: f64,
}

pub fn find_peaks(
    model: &Model,
    statistics: Option<&Statistics>,
    monitor: &Monitor,
    rng: &mut Rng,
) -> Result<Found> {
    let mut climber = Climber::new(model, statistics, monitor, 1);
    let pooled = pooled_peak(&mut climber);
    let mut found = Found { searches: 1, agreeing: 1, ..Found::default() };
    record(model, &mut found.peaks, pooled.clone(), 0.0);
    if model.k() > 1 && !model.spec.prior_only {
        let search = Search::new(model, statistics, monitor, pooled);
        search.until_agreed(&mut found, rng)?;
        search.visit_rivals(&mut found.peaks, rng)?;
    } else if !model.spec.prior_only && model.cost() < CHEAP {
        // Without classes, only a zero part or a heavy-tailed prior on few rows makes another mode.
        for _ in 0..AGREEING_SEARCHES {
            let start = pooled.point.position.iter().map(|x| x + normal(rng)).collect();
            let top = climb(&mut climber.evaluator, start, None, TOLERANCE);
            record(model, &mut found.peaks, climber.describe(top), 0.0);
        }
    }
    monitor.check()?;
    let cause =
        "The posterior density could not be computed: the priors are too far from the data.";
    ensure(!found.peaks.is_empty(), cause)?;
    Ok(found)
}

impl Search<'_> {
    fn until_agreed(&self, found: &mut Found, rng: &mut Rng) -> Result<()> {
        // The log density of draws from one mode varies by about this much.
        let tolerance = (0.5 * self.model.layout.dimension() as f64).sqrt().max(2.0);
        let mut bests = Vec::new();
        for round in 1..=MOST_SEARCHES / AGREEING_SEARCHES {
            let streams: Vec<Rng> = (0..AGREEING_SEARCHES).map(|_| fork(rng)).collect();
            let run = |(turn, mut rng): (usize, Rng)| self.run(round, turn, &mut rng);
            for peaks in streams.into_par_iter().enumerate().map(run).collect::<Vec<_>>() {
                bests.push(peaks[0].rough_mass);
                peaks.into_iter().for_each(|peak| record(self.model, &mut found.peaks, peak, 0.0));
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
                let count = if self.sample_size().is_some() { 0 } else { 2 * self.patience() };
                let numbers = (0..count).take_while(|_| self.monitor.check().is_ok());
                let starts = numbers.map(|n| self.neighbours.start(&partition, n, &mut rng));
                let starts = systematic.into_iter().chain(starts);
                let found = starts.map(|start| climber.climb(start, self.hopeless(best)));
                (found.collect::<Vec<_>>(), climber.spent())
            };
            for (found, spent) in next.into_par_iter().map(visit).collect::<Vec<_>>() {
                budget -= spent;
                found.into_iter().for_each(|peak| record(model, peaks, peak, 0.0));
            }
            self.monitor.check()?;
        }
        Ok(())
    }
}
