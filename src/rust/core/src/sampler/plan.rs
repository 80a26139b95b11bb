//! Decides how the chains move, and revises that between runs.

use super::Settings;
use super::atlas::Atlas;
use super::chain::{Chain, Draw, Recipe, Tally, Walker};
use super::chart::Chart;
use super::nursery::Nursery;
use super::nuts::{MAX_DEPTH, Point};
use super::polish::Terrain;
use super::slots::Slots;
use super::warmup::{Explored, adapt, explore};
use crate::model::{Evaluator, Model};
use crate::random::{Rng, categorical, fork};
use crate::{Monitor, Result};
use rand::seq::IndexedRandom;
use rayon::prelude::*;

/// Warm-up uses this many walkers even when fewer chains are wanted.
const LEAST_WALKERS: usize = 4;
/// Longer trajectories would leave a learnt chart, and be rejected for it.
const LOCAL_DEPTH: usize = 5;
/// The most draws that an atlas is learnt from.
const MEMORY: usize = 6000;

pub struct Run {
    pub chains: usize,
    pub steps: usize,
    pub draws: Vec<Draw>,
    pub tally: Tally,
    /// Whether there is one mode, and no component ever came near another's slot.
    pub seated_clearly: bool,
}

pub struct Plan<'a> {
    model: &'a Model<'a>,
    monitor: &'a Monitor,
    settings: &'a Settings,
    /// A chart per mode. They stay in every atlas, so that a pilot's bad luck cannot lose a mode.
    modes: Atlas,
    seated_modes: Atlas,
    pub atlas: Atlas,
    slots: Slots<'a>,
    nurseries: Vec<Nursery>,
    walkers: Vec<Walker>,
    memory: Vec<Vec<f64>>,
    /// The acceptance rate that the learnt charts' steps aim at.
    acceptance: f64,
    pub recipe: Recipe,
    /// Whether warm-up found every mode close to normal, so that no pilot is needed.
    pub calm: bool,
    pub iter_warmup: usize,
}

impl<'a> Plan<'a> {
    pub fn new(
        terrain: &'a Terrain<'a>,
        monitor: &'a Monitor,
        settings: &'a Settings,
        rng: &mut Rng,
    ) -> Result<Self> {
        let Terrain { model, modes, misfit } = terrain;
        let (k, dimension) = (model.k(), model.layout.dimension());
        let count = settings.chains.max(LEAST_WALKERS);
        let usual = if model.is_slow() { 60 } else { 120 } + dimension.min(300);
        // A polished chart needs only a step, and starts.
        let iter_warmup =
            settings.iter_warmup.unwrap_or(if misfit.is_finite() { 10 } else { usual });
        monitor.plan(iter_warmup * modes.len() + settings.iter_sampling * settings.chains);
        // Laplace's masses are rough, so they are flattened.
        let weights: Vec<f64> =
            modes.iter().map(|m| (0.5 * (m.ln_mass() - modes[0].ln_mass())).exp()).collect();
        let visit = |(index, mode)| {
            explore(model, monitor, mode, (if index == 0 { count } else { 2 }, iter_warmup), rng)
        };
        let explored: Vec<Explored> = modes.iter().enumerate().map(visit).collect::<Result<_>>()?;
        let mut slots = Slots::around(&model.layout, &explored[0].chart);
        let walker = |chain: usize| {
            let ends = &explored[if chain == 0 { 0 } else { categorical(&weights, rng) }].ends;
            // Rotations, so that unaligned chains are sure to disagree.
            let labels = (0..k).map(|slot| (slot + chain) % k).collect();
            Walker { position: ends[chain % ends.len()].clone(), labels, rng: fork(rng) }
        };
        let walkers: Vec<Walker> = (0..count).map(walker).collect();
        let clear = explored[0].ends.iter().all(|end| slots.ln_probability(end) > -0.01);
        // Cheap pilots cost less than a run that turns out to mix slowly between modes.
        let calm = clear
            && explored.iter().all(|mode| mode.calm)
            && (modes.len() <= 2 || model.is_costly());
        // Walkers can leave a mode for a wider neighbour, and its chart with them.
        let charts =
            explored.into_iter().zip(modes).zip(weights).flat_map(|((explored, mode), weight)| {
                let left = modes.len() > 1 && !explored.chart.resembles(&mode.chart);
                let laplace =
                    left.then(|| Chart { step: 0.5 * mode.chart.step, ..mode.chart.clone() });
                [Some(explored.chart), laplace]
                    .into_iter()
                    .flatten()
                    .map(move |chart| (chart, weight))
            });
        let (charts, weights) = charts.unzip();
        let modes = Atlas::of_modes(charts, weights, *misfit);
        let atlas = slots.cover(&modes, rng);
        let recipe = Recipe {
            steps: settings.steps_per_draw.unwrap_or(1),
            jumps: 4,
            foresight: 1,
            rebirths: 0,
            nuts_period: 1,
            max_depth: if calm { MAX_DEPTH } else { 8 },
        };
        let (seated_modes, memory) = (atlas.clone(), Vec::new());
        let mut plan = Self {
            model,
            monitor,
            settings,
            modes,
            seated_modes,
            atlas,
            slots,
            nurseries: Vec::new(),
            walkers,
            memory,
            acceptance: 0.85,
            recipe,
            calm,
            iter_warmup,
        };
        if calm {
            plan.try_jumps(model.is_costly() || misfit.is_finite())?;
        }
        Ok(plan)
    }

    pub fn seated_modes(&self) -> &Atlas {
        &self.seated_modes
    }

    /// A jump costs one evaluation and no gradient, so the more are accepted, the less NUTS is needed.
    /// It never stops altogether: it is what brings a chain back from a tail that the atlas underrates.
    /// A `thrifty` plan is one whose evaluations cost more than its draws' summaries.
    fn try_jumps(&mut self, thrifty: bool) -> Result<()> {
        let usual = self.recipe;
        self.recipe = Recipe { steps: 1, jumps: 2, nuts_period: 12, ..usual };
        let tally = self.pilot(24)?.tally;
        let acceptance = tally.accepted_jumps as f64 / tally.jumps as f64;
        let (jumps, nuts_period) = match acceptance {
            0.92.. if thrifty => (1, 128),
            0.8.. if thrifty => (1, 64),
            0.8.. => (1, 4),
            0.7.. => (2, 4),
            0.2.. => (2, 1),
            _ => (0, 1),
        };
        let jumps = if self.atlas.charts.len() > 1 { (2 * jumps).max(4) } else { jumps };
        let foresight = match acceptance {
            _ if self.atlas.charts.len() > 1 || !self.model.is_slow() => 1,
            0.94.. => 8,
            0.85.. => 3,
            _ => 1,
        };
        self.recipe = Recipe { jumps, foresight, nuts_period, ..usual };
        Ok(())
    }

    /// Books a full run as warm-up, since another is to follow.
    pub fn count_as_warmup(&mut self, run: &Run) {
        self.iter_warmup += self.settings.iter_sampling;
        self.monitor.plan(run.draws.len());
    }

    pub fn pilot(&mut self, iterations: usize) -> Result<Run> {
        self.iter_warmup += iterations;
        self.monitor.plan(iterations * self.walkers.len());
        self.run(self.walkers.len(), iterations)
    }

    pub fn full_run(&mut self) -> Result<Run> {
        self.run(self.settings.chains, self.settings.iter_sampling)
    }

    fn run(&mut self, chains: usize, iterations: usize) -> Result<Run> {
        let Self { model, monitor, atlas, slots, nurseries, recipe, .. } = self;
        let run_chain = |walker: &mut Walker| {
            let evaluator = Evaluator::new(model, monitor, chains);
            Chain::new(evaluator, atlas, slots.clone(), nurseries.clone(), *recipe, walker)
                .run(iterations, monitor)
        };
        let results: Vec<_> =
            self.walkers[..chains].par_iter_mut().map(run_chain).collect::<Result<_>>()?;
        let tally: Tally = results.iter().map(|(_, tally)| *tally).sum();
        let draws = results.into_iter().flat_map(|(draws, _)| draws).collect();
        Ok(Run {
            chains,
            steps: recipe.steps,
            draws,
            tally,
            seated_clearly: atlas.charts.len() == 1 && tally.doubts == 0,
        })
    }

    /// Rough nanoseconds that a step took in `run`.
    fn step_cost(&self, run: &Run) -> f64 {
        let evaluations = (run.tally.leapfrogs
            + run.tally.jumps
            + run.tally.trajectories * self.recipe.rebirths) as f64;
        let work = evaluations * self.model.cost() + run.tally.jumps as f64 * self.atlas.cost();
        work / (run.draws.len() * run.steps) as f64
    }

    /// The most steps per draw: a few milliseconds' worth, or 60 gradients if those are slow.
    fn most_steps(&self, run: &Run) -> usize {
        (f64::max(3e6, 60.0 * self.model.cost()) / self.step_cost(run)).ceil() as usize
    }

    /// Whether a run was so slow that it should stand if it has converged at all.
    pub fn was_costly(&self, run: &Run) -> bool {
        self.step_cost(run) * self.recipe.steps as f64 > 1e5
    }

    /// Whether another run could not be given more steps.
    pub fn exhausted(&self, run: &Run) -> bool {
        let fixed = self.settings.steps_per_draw.is_some();
        !self.memory.is_empty() && (fixed || self.recipe.steps >= self.most_steps(run))
    }

    /// With one chart, a few divergences mean only that the step is a little long.
    pub fn can_avoid_divergences(&self, run: &Run) -> bool {
        run.tally.divergences > 0 && self.atlas.charts.len() == 1 && !self.model.is_slow()
    }

    /// The cheapest cure for slow mixing: NUTS in every step. False if that is so already.
    pub fn glide_more(&mut self) -> bool {
        self.recipe.foresight = 1;
        std::mem::replace(&mut self.recipe.nuts_period, 1) > 1
    }

    pub fn shorten_steps(&mut self) {
        self.atlas.charts.iter_mut().for_each(|chart| chart.step *= 0.6);
    }

    /// Changes the steps per draw, unless the user fixed them.
    pub fn scale_steps(&mut self, factor: f64) {
        if self.settings.steps_per_draw.is_none() {
            self.recipe.steps = ((self.recipe.steps as f64 * factor).round() as usize).max(1);
        }
    }

    /// Learns slots and an atlas from `run`, and multiplies the steps per draw by about `effort`.
    pub fn improve(&mut self, run: Run, effort: f64, rng: &mut Rng) -> Result<()> {
        let room = self.most_steps(&run) as f64 / self.recipe.steps as f64;
        self.scale_steps(effort.clamp(1.0, 4.0).min(room));
        if run.tally.divergences * 50 > run.tally.trajectories {
            self.acceptance = 0.95;
        }
        let leapfrogs = run.tally.leapfrogs as f64 / run.tally.trajectories as f64;
        let thinning = run.draws.len().div_ceil(MEMORY);
        self.memory.extend(run.draws.into_iter().step_by(thinning).map(|draw| draw.position));
        self.memory.drain(..self.memory.len().saturating_sub(MEMORY));
        self.slots = Slots::learn(&self.model.layout, &mut self.memory, rng);
        self.seated_modes = self.slots.cover(&self.modes, rng);

        let draws: Vec<&[f64]> = self.memory.iter().map(Vec::as_slice).collect();
        let count = Atlas::affordable_charts(draws.len(), self.atlas.dimension());
        self.atlas = match Atlas::learn(&draws, count, rng) {
            Some(learnt) => learnt.including(&self.seated_modes, 0.2),
            None => self.seated_modes.clone(),
        };
        self.tune_steps(rng);
        self.nurseries = Nursery::learn(self.model, &self.memory, &self.seated_modes, rng);
        // Jumps and rebirths together get about as much time as NUTS.
        let jump_cost = 0.7 + self.atlas.cost() / self.model.cost();
        let proposals = ((0.8 * leapfrogs.min(40.0) / jump_cost) as usize).max(4);
        let rebirths = if self.nurseries.is_empty() { 0 } else { proposals / 2 };
        self.recipe = Recipe {
            jumps: proposals - rebirths,
            foresight: 1,
            rebirths,
            nuts_period: 1,
            max_depth: LOCAL_DEPTH,
            ..self.recipe
        };
        self.monitor.check()
    }

    /// Tunes each chart's step on the remembered draws for which it would be chosen.
    fn tune_steps(&mut self, rng: &mut Rng) {
        let Self { model, monitor, atlas, .. } = self;
        let acceptance = self.acceptance;
        let mut members: Vec<(Vec<&Vec<f64>>, Rng)> =
            atlas.charts.iter().map(|_| (Vec::new(), fork(rng))).collect();
        let mut location = atlas.location();
        for draw in &self.memory {
            atlas.locate(draw, &mut location);
            members[categorical(&location.shares, rng)].0.push(draw);
        }
        let siblings = members.len();
        atlas.charts.par_iter_mut().zip(members).for_each(|(chart, (members, mut rng))| {
            let start = |evaluator: &mut Evaluator, _: Option<&Point>, rng: &mut Rng| {
                Point::at(members.choose(rng).map_or(&chart.centre, |draw| draw).clone(), evaluator)
            };
            let evaluator = &mut Evaluator::new(model, monitor, siblings);
            let schedule = (40, acceptance, 3);
            chart.step = adapt(evaluator, chart, schedule, start, &mut rng).step;
        });
    }
}
