//! The chains, and all that stays fixed while they run.

use super::alternation::Alternation;
use super::approximation::Approximation;
use super::augmentation::Augmentation;
use super::component_proposal::ComponentProposal;
use super::gibbs::{Gibbs, Proposals};
use super::joint_nuts::{JointNuts, short_depth};
use super::kept_effects::KeptEffects;
use super::reallocation::Examples;
use super::schedule::{Kind, Schedule, Turn};
use super::statistics::Statistics;
use super::target::Posterior;
use super::tuning::*;
use crate::mcmc::{self, Chain, Move, Normal, Tally, Trajectory};
use crate::model::{Evaluator, Model};
use crate::posterior::ordering::SoftOrdering;
use crate::random::{Rng, gamma};
use crate::{Monitor, Result};
use rayon::prelude::*;

/// What a chain keeps between runs.
// Aligned so that chains on different threads share no cache line.
#[repr(align(128))]
pub struct Walker {
    pub position: Vec<f64>,
    pub innovations: Vec<f64>,
    pub labels: Vec<usize>,
    pub rng: Rng,
}

pub struct Draw {
    pub position: Vec<f64>,
    pub effects: Vec<f64>,
    pub labels: Vec<usize>,
    pub log_density: f64,
    pub trajectory: Option<Trajectory>,
    /// The share of the steps since the last draw that were accepted.
    pub acceptance: f64,
}

impl Draw {
    /// Its trajectory. Without one, its energy is that under a fresh momentum, as NUTS would draw
    /// it.
    pub fn described(&self, rng: &mut Rng) -> Trajectory {
        self.trajectory.unwrap_or_else(|| Trajectory {
            acceptance: self.acceptance,
            energy: gamma(0.5 * self.position.len() as f64, rng) - self.log_density,
            ..Trajectory::default()
        })
    }
}

#[derive(Default)]
pub struct Run {
    pub chains: usize,
    pub draws: Vec<Draw>,
    /// One for each move.
    pub tallies: Vec<Tally>,
    pub probes: Vec<f64>,
    /// Whether the order of the labels was ever in doubt.
    pub in_doubt: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// Its moves are measured, and a surrogate is as good as the posterior.
    Pilot,
    /// It is meant to be kept, but is measured in case it has to serve as a pilot.
    Measured,
    Kept,
}

pub struct Plan<'a> {
    pub model: &'a Model<'a>,
    pub monitor: &'a Monitor,
    pub statistics: Option<&'a Statistics>,
    pub examples: Option<Examples>,
    pub approximation: Option<Approximation>,
    /// If set, NUTS moves the innovations of effects too, under this metric.
    pub joint_metric: Option<Normal>,
    pub ordering: SoftOrdering<'a>,
    pub schedule: Schedule,
    pub kept_effects: KeptEffects,
}

impl<'a> Plan<'a> {
    /// Schedules every move that the model and the approximation allow.
    pub fn use_all_moves(&mut self) {
        let mut kinds = Vec::new();
        if let Some(Approximation { proposal, components, .. }) = &self.approximation {
            kinds.push(Kind::Nuts);
            match proposal.normals.len() {
                1 => kinds.push(Kind::Overrelaxation),
                _ => kinds.extend([Kind::Independence, Kind::ModeJump]),
            }
            kinds.extend((!components.is_empty()).then_some(Kind::Component));
        }
        kinds.extend(self.examples.as_ref().map(|_| Kind::Reallocation));
        kinds.extend(self.statistics.into_iter().flat_map(|_| [Kind::SplitMerge, Kind::Gibbs]));
        self.schedule.use_moves(&kinds);
    }

    pub fn max_depth(&self) -> usize {
        let is_local =
            self.approximation.as_ref().is_some_and(|known| known.proposal.normals.len() > 1);
        if is_local { LOCAL_DEPTH } else { mcmc::MAX_DEPTH }
    }

    fn kernel(&self, turn: &Turn) -> Option<Box<dyn Move<Posterior<'a>> + '_>> {
        let gibbs = |proposals| {
            Some(Box::new(Gibbs::new(Augmentation::new(self.model, self.statistics?)?, proposals)))
        };
        let approximation = self.approximation.as_ref();
        let proposal = approximation.map(|known| &known.proposal);
        let kernel: Box<dyn Move<Posterior<'a>>> = match turn.kind {
            Kind::Nuts => match &self.joint_metric {
                Some(metric) => Box::new(JointNuts::new(metric)),
                None => Box::new(mcmc::NutsStep::new(proposal?, self.max_depth())),
            },
            Kind::Overrelaxation => {
                // A rejection wastes what was fetched after it.
                let worthwhile = (0.45 / (1.0 - turn.acceptance)) as usize;
                let pays = self.model.cost() > PREFETCH_COST && self.model.effects.is_none();
                let most = if pays { MOST_PREFETCHED } else { 1 };
                Box::new(mcmc::Overrelaxation::new(proposal?, worthwhile.clamp(1, most)))
            }
            Kind::Independence => Box::new(mcmc::Independence::new(proposal?)),
            Kind::ModeJump => Box::new(mcmc::ModeJump::new(proposal?)),
            Kind::Component => Box::new(ComponentProposal::new(&approximation?.components)),
            Kind::Gibbs => gibbs(Proposals::None)?,
            Kind::Reallocation => gibbs(Proposals::Reallocation(self.examples.as_ref()?))?,
            Kind::SplitMerge => gibbs(Proposals::SplitMerge(Default::default()))?,
        };
        let joint = self.joint_metric.as_ref().filter(|_| turn.kind == Kind::Nuts);
        let sweeps = joint.map_or(1, |metric| (1 << short_depth(metric)) / STEPS_PER_SWEEP);
        Some(if self.model.effects.is_some() {
            Box::new(Alternation { kernel, sweeps })
        } else {
            kernel
        })
    }

    /// Lets the chains of `run` go on until they are up to `factor` times as long, and thins them
    /// to as many draws as before. Returns the factor that the limit on effort allowed.
    pub fn extend(&mut self, run: &mut Run, walkers: &mut [Walker], factor: f64) -> Result<f64> {
        let (length, before) = (run.draws.len() / run.chains, self.schedule.effort());
        self.schedule.set_effort(before * factor);
        let factor = (self.schedule.effort() / before).max(1.0);
        let kept = ((length as f64 / factor) as usize).clamp(1, length - 1);
        self.monitor.plan((length - kept) * run.chains);
        let mut further = self.run(walkers, length - kept, Purpose::Kept)?;
        let (mut old, mut new) =
            (std::mem::take(&mut run.draws).into_iter(), further.draws.drain(..));
        for _ in 0..run.chains {
            let is_kept = |i: usize| (i + 1) * kept / length > i * kept / length;
            let mut divergent = false;
            for (i, mut draw) in old.by_ref().take(length).enumerate() {
                divergent |= draw.trajectory.is_some_and(|trajectory| trajectory.divergent);
                if is_kept(i) {
                    draw.trajectory
                        .iter_mut()
                        .for_each(|own| own.divergent = std::mem::take(&mut divergent));
                    run.draws.push(draw);
                }
            }
            run.draws.extend(new.by_ref().take(length - kept));
        }
        run.tallies.iter_mut().zip(&further.tallies).for_each(|(all, tally)| all.absorb(tally));
        run.in_doubt |= further.in_doubt;
        Ok(factor)
    }

    /// Runs a chain for each walker.
    pub fn run(&self, walkers: &mut [Walker], iterations: usize, purpose: Purpose) -> Result<Run> {
        let (chains, rates) = (walkers.len(), self.schedule.rates());
        let run_chain = |Walker { position, innovations, labels, rng }: &mut Walker| {
            let mut evaluator = Evaluator::new(self.model, self.monitor, chains);
            evaluator.innovations().copy_from_slice(innovations);
            let target = Posterior::new(evaluator, self.ordering.clone(), labels.clone());
            let kernels = self.schedule.turns.iter().filter_map(|turn| self.kernel(turn));
            let mut chain =
                Chain::new(target, position.clone(), kernels.zip(rates.clone()).collect(), rng);
            (chain.probes, chain.target.in_doubt) =
                ((purpose != Purpose::Kept).then(Vec::new), false);
            if purpose != Purpose::Pilot {
                chain.correct_surrogate();
            }
            let mut draws = Vec::with_capacity(iterations);
            for _ in 0..iterations {
                let before = chain.steps();
                let trajectory = chain.advance(self.monitor, rng)?;
                let [taken, accepted] = [0, 1].map(|i| (chain.steps()[i] - before[i]) as f64);
                let acceptance = accepted / taken.max(1.0);
                let (point, labels) = (&chain.state.point, chain.target.labels.clone());
                let (position, log_density) = (point.position.clone(), chain.log_density());
                let effects = match self.model.effects {
                    Some(_) => self.kept_effects.of(chain.target.evaluator.working_at(&position)),
                    None => Vec::new(),
                };
                draws.push(Draw { position, effects, labels, log_density, trajectory, acceptance });
                self.monitor.advance(1)?;
            }
            innovations.copy_from_slice(chain.target.evaluator.innovations());
            (*position, *labels) = (chain.state.point.position, chain.target.labels);
            let (probes, in_doubt) = (chain.probes.unwrap_or_default(), chain.target.in_doubt);
            Ok(Run { chains: 1, draws, tallies: chain.tallies, probes, in_doubt })
        };
        let mut all =
            Run { chains, tallies: vec![Tally::default(); rates.len()], ..Run::default() };
        for run in walkers.par_iter_mut().map(run_chain).collect::<Result<Vec<_>>>()? {
            all.draws.extend(run.draws);
            all.probes.extend(run.probes);
            all.tallies.iter_mut().zip(&run.tallies).for_each(|(all, tally)| all.absorb(tally));
            all.in_doubt |= run.in_doubt;
        }
        all.in_doubt |= self.approximation.as_ref().is_some_and(|known| known.peaks.len() > 1);
        Ok(all)
    }
}
