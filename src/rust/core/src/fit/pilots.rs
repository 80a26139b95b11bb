//! Settles the plan with short runs that are thrown away. Nothing adapts in the run that is kept.

use super::approximation::warm_up;
use super::climber::{Peak, isolated};
use super::kept_effects::KeptEffects;
use super::plan::{Plan, Purpose, Run, Walker};
use super::reallocation::Examples;
use super::report::Labelled;
use super::schedule::Schedule;
use super::search::Found;
use super::statistics::Statistics;
use super::tuning::*;
use super::{Settings, component_proposal, joint_nuts, modes};
use crate::mcmc::Tally;
use crate::model::Model;
use crate::posterior::ordering::SoftOrdering;
use crate::random::{Rng, fork};
use crate::{Monitor, Result};

pub struct Pilots<'a> {
    pub plan: Plan<'a>,
    pub walkers: Vec<Walker>,
    /// Iterations of each chain so far.
    pub iterations: usize,
    settings: &'a Settings,
    peaks: &'a [Peak],
    isolated: Vec<&'a Peak>,
    coupling: f64,
    /// Statistics whose moves are used only if the others do not suffice.
    reserve: Option<&'a Statistics>,
    memory: Vec<Vec<f64>>,
    /// The acceptance rate that NUTS's steps aim at under learnt metrics.
    acceptance: f64,
    rng: Rng,
}

/// The share of a pilot's effort that would still give the `wanted` rate, were autocorrelations to
/// fall geometrically with effort. The slowest of many variables looks too slow in a short pilot.
fn saving(rate: f64, wanted: f64, is_short: bool) -> f64 {
    let rate = (rate * if is_short { 1.3 } else { 1.1 }).min(0.95);
    (wanted.atanh() / rate.atanh()).clamp(0.2, 1.0)
}

impl<'a> Pilots<'a> {
    pub fn new(
        (model, statistics): (&'a Model<'a>, Option<&'a Statistics>),
        Found { peaks, coupling, .. }: &'a Found,
        settings: &'a Settings,
        monitor: &'a Monitor,
        mut rng: Rng,
    ) -> Result<Self> {
        let is_reserve = |own: &&Statistics| !own.suits_em && !peaks[0].has_light_class(model);
        let reserve = statistics.filter(is_reserve);
        let statistics = statistics.filter(|_| reserve.is_none());
        let (k, best) = (model.k() - model.spec.known, &peaks[0].point.position);
        // Rotations, so that unaligned chains are sure to disagree.
        let labels =
            |chain: usize| model.layout.whole_order((0..k).map(|place| (place + chain) % k));
        let walker = |chain| Walker {
            position: best.clone(),
            innovations: model.innovations.to_vec(),
            labels: labels(chain),
            rng: fork(&mut rng),
        };
        let walkers = (0..settings.chains.max(LEAST_CHAINS)).map(walker).collect();
        let plan = Plan {
            model,
            monitor,
            statistics,
            examples: None,
            approximation: None,
            joint_metric: None,
            ordering: SoftOrdering::at(&model.layout, best),
            schedule: Schedule::new(model, settings.steps_per_draw),
            kept_effects: KeptEffects::new(model, &settings.kept_levels)?,
        };
        let (memory, acceptance) = (Vec::new(), 0.85);
        let isolated = isolated(peaks, model, statistics.is_some());
        let mut pilots = Self {
            plan,
            walkers,
            iterations: 0,
            settings,
            peaks,
            isolated,
            coupling: *coupling,
            reserve,
            memory,
            acceptance,
            rng,
        };
        // Gibbs sampling needs no approximation within one mode, and in many dimensions one is
        // dear.
        if statistics.is_none() || pilots.isolated.len() > 1 {
            pilots.approximate()?;
        }
        pilots.renew_examples_of_peaks();
        pilots.plan.use_all_moves();
        if let (Some(iterations), Some(_)) = (settings.iter_warmup, statistics) {
            pilots.run(iterations)?;
        }
        Ok(pilots)
    }

    /// Whether an approximation would pay for itself, were it to bring a draw down to one
    /// evaluation. A light class is far from normal, so none would serve that better than sweeps
    /// do.
    fn could_gain(&self) -> bool {
        let Plan { model, schedule, approximation, .. } = &self.plan;
        let draws = (self.settings.chains * self.settings.iter_sampling) as f64;
        let saving = draws * (schedule.effort() - model.cost() - schedule.least_effort());
        approximation.is_none()
            && saving > 6.0 * modes::cost(model)
            && !self.peaks[0].has_light_class(model)
    }

    fn renew_examples_of_peaks(&mut self) {
        if self.peaks.iter().any(|peak| peak.has_light_class(self.plan.model)) {
            self.renew_examples();
        }
    }

    fn renew_examples(&mut self) {
        let peaks: Vec<&[f64]> = self.peaks.iter().map(|peak| &peak.point.position[..]).collect();
        let Self { plan, memory, rng, .. } = self;
        plan.examples = plan.statistics.map(|_| Examples::new(plan.model, &peaks, memory, rng));
    }

    fn approximate(&mut self) -> Result<()> {
        let is_coupled = self.coupling > STRONG_COUPLING;
        let Plan { model, monitor, statistics, .. } = self.plan;
        let iterations = match self.settings.iter_warmup {
            _ if statistics.is_some() || is_coupled => [6; 2],
            Some(iterations) => [iterations; 2],
            None => [80 + model.layout.dimension().min(300), 10],
        };
        let warmed = warm_up(
            model,
            monitor,
            &self.isolated,
            (self.walkers.len(), iterations),
            &mut self.rng,
        )?;
        (self.plan.approximation, self.plan.ordering) =
            (Some(warmed.approximation), warmed.ordering);
        self.walkers
            .iter_mut()
            .zip(warmed.starts)
            .for_each(|(walker, start)| walker.position = start);
        self.iterations += warmed.iterations;
        if is_coupled { self.move_jointly() } else { Ok(()) }
    }

    /// Lets NUTS move the innovations of any effects too.
    fn move_jointly(&mut self) -> Result<()> {
        let Plan { model, monitor, approximation, joint_metric, .. } = &mut self.plan;
        if let Some(known) = approximation {
            let metric = joint_nuts::first_metric(model, &known.ordered_modes.normals[0]);
            *joint_metric = Some(joint_nuts::adapt((model, monitor), metric, &mut self.walkers)?);
        }
        Ok(())
    }

    fn run(&mut self, iterations: usize) -> Result<Run> {
        self.iterations += iterations;
        self.plan.monitor.plan(iterations * self.walkers.len());
        self.plan.run(&mut self.walkers, iterations, Purpose::Pilot)
    }

    /// Effective draws per draw. Labels are aligned even when the user wants to see them disagree.
    pub fn judge(&self, run: &Run) -> Result<Labelled> {
        Labelled::new(&self.plan, run, self.settings.labelling.or_aligned())
    }

    /// The first pilot sets the effort by the jumps that it measured. Returns whether that will do:
    /// there is one clear mode, which about a step crosses.
    fn try_moves(&mut self) -> Result<bool> {
        let mut run = self.run(FIRST_PILOT)?;
        let progress = self.plan.schedule.reshare(&run, false);
        let needed = WANTED_JUMP / progress;
        let Plan { model, approximation, ordering, schedule, .. } = &mut self.plan;
        let step = STEP_GRADIENTS * model.cost();
        // Moves that have yet to learn would waste most of a dear pilot.
        schedule.set_effort(needed.min((2.0 * step).min(DEAR_DRAW.max(0.5 * step))));
        let mut enough = 2.0 * step;
        if approximation.is_none() {
            let mut draws: Vec<_> = run.draws.iter().map(|draw| draw.position.clone()).collect();
            *ordering = SoftOrdering::learn(&model.layout, &mut draws, &mut self.rng);
            run.in_doubt = draws.iter().any(|draw| ordering.ln_probability(draw) < -1e-3);
            // Sweeps crawl where components touch, and short pilots underrate by how much.
            enough = 1.5 * run.tallies.last().map_or(0.0, |gibbs| gibbs.cost / gibbs.calls as f64);
        }
        let diverged = run.tallies.iter().any(|tally| tally.divergences > 0);
        // Given the innovations of effects, NUTS jumps well even where the two together crawl.
        let is_accepted = schedule.main_acceptance(model.effects.is_none()) > SAFE_ACCEPTANCE;
        let will_do = needed < enough && is_accepted && !run.in_doubt && !diverged;
        if !will_do {
            schedule.reshare(&run, run.in_doubt || diverged || needed > enough);
        }
        Ok(will_do)
    }

    pub fn settle(&mut self) -> Result<()> {
        if self.try_moves()? {
            return Ok(());
        }
        if self.could_gain() || self.reserve.is_some() {
            if let Some(statistics) = self.reserve.take() {
                self.plan.statistics = Some(statistics);
                self.renew_examples_of_peaks();
            } else {
                self.approximate()?;
            }
            self.plan.use_all_moves();
            if self.try_moves()? {
                return Ok(());
            }
        }
        // Pilots need be no longer than the run that they prepare.
        let length = PILOT.min(self.settings.iter_sampling.max(PILOT / 3));
        for _ in 0..MOST_PILOTS {
            let is_costly = self.plan.schedule.effort() > COSTLY;
            let run = self.run(if is_costly { length / 2 } else { length })?;
            let (rate, schedule) = (self.judge(&run)?.rate(), &self.plan.schedule);
            let wanted = WANTED_RATES[usize::from(schedule.effort() > CHEAP)];
            let is_learnt = self.has_learnt();
            let Tally { calls, divergences, .. } = run.tallies[0];
            if (rate > wanted && (divergences == 0 || is_learnt))
                || (is_learnt && schedule.is_at_limit())
            {
                if is_learnt {
                    let schedule = &mut self.plan.schedule;
                    schedule.reshare(&run, true);
                    schedule.set_effort(schedule.effort() * saving(rate, 1.3 * wanted, is_costly));
                }
                return Ok(());
            }
            if 50 * divergences > calls {
                self.acceptance = 0.95;
            }
            // Each lesson helps too, so the effort need not make up the whole shortfall.
            let shortfall = wanted / rate;
            self.improve(
                run,
                if is_learnt { 0.9 * shortfall } else { (0.6 * shortfall).min(2.0) },
            )?;
            if is_learnt && (rate > 0.6 * wanted || is_costly) {
                break;
            }
        }
        Ok(())
    }

    /// Learns from `run`, and aims at `shortfall` times its effective draws.
    pub fn improve(&mut self, run: Run, shortfall: f64) -> Result<()> {
        let Plan { model, monitor, schedule, .. } = &mut self.plan;
        let (model, monitor, effort) = (*model, *monitor, schedule.effort());
        let is_first_lesson = self.memory.is_empty();
        if !run.probes.is_empty() {
            schedule.reshare(&run, true);
        }
        // `max` also replaces NaN.
        schedule.set_effort(effort * shortfall.clamp(0.0, 3.0).max(0.7));
        let thinning = run.draws.len().div_ceil(MEMORY);
        self.memory.extend(run.draws.into_iter().step_by(thinning).map(|draw| draw.position));
        self.memory.drain(..self.memory.len().saturating_sub(MEMORY));
        self.renew_examples();
        if self.could_gain() {
            self.approximate()?;
        }
        if self.plan.joint_metric.is_none() && shortfall > 1.0 && self.coupling > WEAK_COUPLING {
            self.move_jointly()?;
        }
        let Self { plan, memory, rng, .. } = self;
        plan.ordering = SoftOrdering::learn(&model.layout, memory, rng);
        if let Some(known) = &mut plan.approximation {
            known.learn((model, monitor), (memory, &mut plan.ordering), self.acceptance, rng);
            if plan.statistics.is_none() {
                known.components =
                    component_proposal::learn(model, memory, &known.ordered_modes, rng);
            }
        }
        plan.use_all_moves();
        if is_first_lesson && self.coupling < STRONG_COUPLING {
            plan.schedule.level_shares();
        }
        monitor.check()
    }

    pub fn has_learnt(&self) -> bool {
        !self.memory.is_empty()
    }
}
