//! A fit by collapsed Gibbs sampling. Chains search on their own. If they end on different topics,
//! all go on from the best, so that the draws describe one set of topics.

use super::align::Average;
use super::archive::{Archive, Snapshot};
use super::chain::{Chain, Sampler};
use super::corpus::Corpus;
use super::draws::{Draws, Source};
use super::findings::Findings;
use super::left_out::LeftOut;
use super::priors::Priors;
use super::record::{Labels, Record, all_but_best, best, ranking};
use super::schedule::{Schedule, Settings};
use super::sweep::{Route, SPARSE_FROM};
use crate::diagnostics::{Ranks, Summary};
use crate::{Monitor, Result};

/// The least overlap at which two chains have found the same topic.
const SAME_TOPIC: f64 = 0.75;
/// The ESS at which R-hat is below 1.01 for thousands of variables.
const AMPLE_ESS: f64 = 1000.0;

pub struct Fit {
    pub findings: Findings,
    /// Of each state.
    pub log_probabilities: Vec<f64>,
    /// Whether the chains disagreed, and so went on from the best.
    pub regrouped: bool,
    /// The largest R-hat and the least bulk and tail ESS of `theta` and `phi`, where independent
    /// chains agree on a small corpus.
    pub worst: Option<[f64; 3]>,
    pub schedule: Schedule,
    pub warmup_sweeps: usize,
}

struct Run<'a> {
    sampler: Sampler<'a>,
    settings: &'a Settings,
    schedule: Schedule,
    chains: Vec<Chain>,
    /// Of the latest stretch.
    records: Vec<Record>,
    /// What the chains that lost had found on their own, if all were regrouped.
    rivals: Option<Vec<Record>>,
    /// The sweeps so far of one chain, with those of any that it came from.
    sweeps: usize,
}

impl Run<'_> {
    fn disagree(&self) -> Result<bool> {
        if !self.settings.relabel || self.rivals.is_some() {
            return Ok(false);
        }
        let leader = &self.records[best(&self.records)].average;
        let overlaps = self.sampler.overlaps(leader, &all_but_best(&self.records))?;
        Ok(overlaps.iter().flatten().any(|&overlap| overlap < SAME_TOPIC))
    }

    /// Lets the chains settle. If they disagree, only the best two do: the winner is where all then
    /// start again, and the other shows what another search would have found.
    fn settle(&mut self) -> Result<()> {
        let regroup = self.disagree()?;
        while regroup && self.chains.len() > 2 {
            let last = ranking(&self.records)[0];
            self.chains.remove(last);
            self.records.remove(last);
        }
        self.records.clear();
        let sweeps;
        (self.records, sweeps) = self.sampler.settle(&mut self.chains, self.schedule.settling)?;
        self.sweeps += sweeps;
        if regroup || self.disagree()? {
            let winner = best(&self.records);
            self.chains = vec![self.chains.swap_remove(winner)];
            let own = self.records.swap_remove(winner);
            self.rivals = Some(std::mem::replace(&mut self.records, vec![own]));
        }
        while self.chains.len() < self.settings.chains {
            let offshoot = self.chains[0].offshoot(&self.sampler.route);
            self.chains.push(offshoot);
        }
        Ok(())
    }

    fn sample(&mut self) -> Result<Fit> {
        let Sampler { route, monitor, .. } = &self.sampler;
        self.schedule.economise(self.records[0].snapshots[0].size(), self.settings);
        let (states, spacing) = self.schedule.states();
        monitor.plan(self.chains.len() * states * spacing);
        let reference = self.sampler.pool(&std::mem::take(&mut self.records))?.reference();
        let labels = if self.settings.relabel { Labels::Matched(&reference) } else { Labels::Own };
        self.records = self.sampler.record(&mut self.chains, (states, spacing), labels, true)?;
        drop(reference);
        let records = &self.records;
        let snapshots: Vec<&Snapshot> = records.iter().flat_map(|r| &r.snapshots).collect();
        let noise = (self.schedule.draws_per_state, self.settings.seed);
        let archive = Archive::new(&snapshots, route.layout().rows(), noise, monitor)?;
        let mut findings = Findings {
            means: archive.means(route.priors, monitor)?,
            archive,
            stability: self.stability()?,
            scores: LeftOut::pooled(route, records.iter().map(|record| &record.left_out)),
        };
        if self.settings.relabel {
            findings.number_by_size(&self.sampler)?;
        }
        let regrouped = self.rivals.is_some();
        let judged = self.schedule.small && !regrouped;
        let fit = Fit {
            worst: judged.then(|| self.diagnose(&findings.archive)).transpose()?,
            findings,
            log_probabilities: records.iter().flat_map(|r| &r.log_probabilities).copied().collect(),
            regrouped,
            schedule: self.schedule,
            warmup_sweeps: self.sweeps,
        };
        self.sweeps += states * spacing;
        Ok(fit)
    }

    fn diagnose(&self, archive: &Archive) -> Result<[f64; 3]> {
        let priors = self.sampler.route.priors;
        let draws = Draws::new(Source::Counts(archive), priors, (0..archive.draws()).collect())?;
        let variables: Vec<usize> = (0..priors.layout.size()).collect();
        Ok(worst(&draws.summaries(&variables, self.settings.chains, self.sampler.monitor)?))
    }

    fn stability(&self) -> Result<Vec<f64>> {
        let Some(rivals) = &self.rivals else {
            let leader = &self.records[best(&self.records)].average;
            return self.sampler.stability(leader, &all_but_best(&self.records));
        };
        let layout = self.sampler.route.layout();
        let (mut reported, same): (_, Vec<_>) =
            (Average::new(layout), (0..layout.topics).collect());
        self.records.iter().for_each(|record| reported.absorb(&record.average, &same));
        self.sampler.stability(&reported, &rivals.iter().collect::<Vec<_>>())
    }

    /// The factor on its sweeps that a fit needs to pass the checks of R-hat and ESS, if it fails.
    fn shortfall(&self, fit: &Fit) -> Option<f64> {
        let [rhat, bulk, tail] = fit.worst?;
        let ranks = Ranks::new(self.schedule.iter_sampling, self.settings.chains);
        let states = &fit.findings.archive.states;
        let trace = |value: &dyn Fn(usize) -> f64| {
            ranks.summary(&(0..states.len()).map(value).collect::<Vec<_>>())
        };
        let mut others = vec![trace(&|i| fit.log_probabilities[i]), trace(&|i| states[i].scale)];
        others.extend(
            (0..states[0].coefficients.len()).map(|j| trace(&|i| states[i].coefficients[j])),
        );
        let others = worst(&others);
        let (ess, wanted) =
            (bulk.min(tail).min(others[1]).min(others[2]), self.settings.chains.min(4));
        // R judges these others on another scale, where their R-hat is a little different.
        let fails = rhat > 1.01 || others[0] > 1.008 || ess < 100.0 * wanted as f64;
        fails.then(|| (1.25 * AMPLE_ESS * wanted as f64 / 4.0 / ess).max(2.0))
    }
}

/// The largest R-hat, and the least bulk and tail ESS, among the variables that vary.
fn worst(summaries: &[Summary]) -> [f64; 3] {
    let varying = summaries.iter().filter(|x| x.sd > 1e-13 * x.mean.abs());
    varying.fold([f64::NAN; 3], |[rhat, bulk, tail], x| {
        [rhat.max(x.rhat), bulk.min(x.ess_bulk), tail.min(x.ess_tail)]
    })
}

pub fn sample(
    corpus: &Corpus,
    priors: &Priors,
    settings: &Settings,
    monitor: &Monitor,
) -> Result<Fit> {
    let sampler = Sampler::new(Route::new(corpus, priors, SPARSE_FROM)?, monitor);
    let schedule = Schedule::new(&sampler.route, settings);
    let (chains, records) = sampler.search(settings.chains, schedule.search, settings.seed)?;
    let sweeps = schedule.search;
    let mut run = Run { sampler, settings, schedule, chains, records, rivals: None, sweeps };
    if !schedule.small {
        run.settle()?;
        return run.sample();
    }
    // In a small corpus chains wander between sets of topics, and only long runs can be compared.
    loop {
        let fit = run.sample()?;
        let (disagree, now) = (run.disagree()?, run.schedule.sweeps_per_draw);
        let room = (schedule.most_sweeps_per_draw / now) as f64;
        match run.shortfall(&fit) {
            Some(factor) if !disagree && room >= 2.0 => {
                run.schedule.sweeps_per_draw = (now as f64 * factor.min(room).min(25.0)) as usize;
            }
            _ if disagree && room >= 4.0 && now == schedule.sweeps_per_draw => {
                run.schedule.sweeps_per_draw *= 4
            }
            _ if disagree => {
                run.schedule.sweeps_per_draw = schedule.sweeps_per_draw;
                run.settle()?;
            }
            _ => return Ok(fit),
        }
    }
}
