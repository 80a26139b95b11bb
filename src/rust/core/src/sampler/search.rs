//! Finds the modes that hold the posterior's mass, by climbing from many starts.

use super::chart::Chart;
use super::em;
use super::nuts::Point;
use super::optimise::{climb, laplace};
use super::slots::Slots;
use super::starts::{fresh_start, hop};
use crate::Monitor;
use crate::error::{Error, Result};
use crate::model::{Evaluator, Model};
use crate::random::{Rng, fork, normal};
use rand::Rng as _;
use rayon::iter::Either;
use rayon::prelude::*;

/// Starts climb in rounds of this many, whatever the number of threads.
const ROUND: usize = 4;
/// A mode with less log mass than the best by this much is dropped.
const NEGLIGIBLE: f64 = 9.0;
const MOST_MODES: usize = 12;
/// A climb ends when it expects to gain less log density than this.
const TOLERANCE: f64 = 1e-4;

#[derive(Clone)]
pub struct Mode {
    pub chart: Chart,
    pub height: f64,
}

impl Mode {
    /// Laplace's approximation, up to a constant.
    pub fn ln_mass(&self) -> f64 {
        self.height + self.chart.ln_volume
    }
}

/// The modes by falling mass, labelled like the first.
pub fn find_modes(model: &Model, monitor: &Monitor, rng: &mut Rng) -> Result<Vec<Mode>> {
    let mut evaluator = Evaluator::new(model, monitor, 1);
    // Equal components stay equal while they climb, so this fits the data as one population.
    let pooled = climb(&mut evaluator, vec![0.0; model.layout.dimension()], None, TOLERANCE);
    let mut search =
        Search { model, monitor, peaks: vec![pooled.clone()], rests: Vec::new(), pooled };
    let (k, cheap) = (model.k(), model.cost() < 2e5);
    let patience = match k {
        _ if model.spec.prior_only => 0,
        1 => usize::from(cheap),
        _ if cheap => (2 * k + 1).min(13),
        _ => k.min(8),
    };
    let (mut round, mut fruitless) = (0, 0);
    // Where there is a second mode there are often more.
    let thorough = if model.cost() < 1e4 { 4 } else { 1 };
    while fruitless < patience * if search.has_rival() { thorough } else { 1 }
        && round < 8 * patience
    {
        let found = search.climb_round(round > 0, rng);
        monitor.check()?;
        (round, fruitless) = (round + 1, if search.record(found) { 0 } else { fruitless + 1 });
    }
    let modes = weigh(model, monitor, search.peaks);
    monitor.check()?;
    if modes.is_empty() {
        let cause =
            "The posterior density could not be computed: the priors are too far from the data.";
        return Err(Error::Invalid(cause.into()));
    }
    Ok(modes)
}

struct Search<'a> {
    model: &'a Model<'a>,
    monitor: &'a Monitor,
    pooled: Point,
    /// The distinct peaks, highest first.
    peaks: Vec<Point>,
    /// Where EM has come to rest. A second climb from there would find nothing new.
    rests: Vec<Point>,
}

impl Search<'_> {
    fn has_rival(&self) -> bool {
        let near = self.peaks[0].log_density - 2.0 * NEGLIGIBLE;
        self.peaks.get(1).is_some_and(|second| second.log_density > near)
    }

    /// Whether the priors object to where EM, which ignores them, has led: they hold its best rest
    /// far less likely than the pooled fit, or move it far uphill.
    fn priors_object(&self) -> bool {
        let best = self.rests.iter().max_by(|a, b| a.log_density.total_cmp(&b.log_density));
        let Some(best) = best else { return false };
        let mut evaluator = Evaluator::new(self.model, self.monitor, 1);
        let mut lprior = |point: &Point| {
            evaluator.log_density(&point.position, None);
            evaluator.lprior
        };
        let far = self.model.layout.component_dimension() as f64;
        lprior(best) < lprior(&self.pooled) - far
            || best.log_density < self.peaks[0].log_density - far
    }

    fn start(&self, hopping: bool, rng: &mut Rng) -> Vec<f64> {
        let Self { model, pooled, peaks, .. } = self;
        let rank = (rng.random::<f64>().powi(3) * peaks.len().min(4) as f64) as usize;
        match model.k() {
            1 => pooled.position.iter().map(|x| x + normal(rng)).collect(),
            _ if hopping => hop(model, &peaks[rank].position, rng),
            _ => fresh_start(model, &pooled.position, rng),
        }
    }

    fn climb_round(&mut self, with_hops: bool, rng: &mut Rng) -> Vec<Point> {
        let (model, monitor) = (self.model, self.monitor);
        let evaluator = || Evaluator::new(model, monitor, ROUND);
        let by_em = em::applies(model) && !self.priors_object();
        let begin = |(index, mut rng): (usize, Rng)| {
            let start = self.start(with_hops && 2 * index >= ROUND, &mut rng);
            // EM passes by the modes that the priors shape, which matter once there are rivals.
            if by_em && (index % 2 == 0 || !self.has_rival()) {
                let rest = em::settle(model, monitor, &start, lowest(model, &self.rests));
                Either::Left(Point::at(rest, &mut evaluator()))
            } else {
                Either::Right(start)
            }
        };
        let streams: Vec<Rng> = (0..ROUND).map(|_| fork(rng)).collect();
        let (rests, mut starts): (Vec<Point>, Vec<Vec<f64>>) =
            streams.into_par_iter().enumerate().partition_map(begin);
        let floor = lowest(model, &self.rests).max(lowest(model, &rests));
        for rest in rests.into_iter().filter(|rest| rest.log_density > floor) {
            if self.rests.iter().all(|known| !same_peak(model, known, &rest)) {
                starts.push(rest.position.clone());
                self.rests.push(rest);
            }
        }
        starts
            .into_par_iter()
            .map(|start| climb(&mut evaluator(), start, None, TOLERANCE))
            .collect()
    }

    /// Keeps the new peaks, and returns whether any of them matters.
    fn record(&mut self, found: Vec<Point>) -> bool {
        let mut fruitful = false;
        for point in found.into_iter().filter(|point| point.log_density.is_finite()) {
            if self.peaks.iter().all(|peak| !same_peak(self.model, peak, &point)) {
                fruitful |= point.log_density > self.peaks[0].log_density - NEGLIGIBLE;
                self.peaks.push(point);
                self.peaks.sort_by(|a, b| b.log_density.total_cmp(&a.log_density));
            }
        }
        fruitful
    }
}

/// The height below which a peak cannot matter. A wide mode can hold more mass than a much higher,
/// narrow one.
fn lowest(model: &Model, peaks: &[Point]) -> f64 {
    let best = peaks.iter().map(|peak| peak.log_density).fold(f64::NEG_INFINITY, f64::max);
    best - 3.0 * NEGLIGIBLE - 2.0 * model.layout.component_dimension() as f64
}

/// Heights agree by chance, so the parameters' sizes are compared too.
fn same_peak(model: &Model, a: &Point, b: &Point) -> bool {
    let size = |point: &Point| {
        let mut features = Vec::new();
        model.layout.features(&point.position, &mut features);
        features.iter().map(|x| x.abs()).sum::<f64>()
    };
    (a.log_density - b.log_density).abs() < 0.01 && (size(a) - size(b)).abs() < 0.1
}

/// Polishes the highest peaks, and keeps the distinct ones with enough mass.
fn weigh(model: &Model, monitor: &Monitor, mut peaks: Vec<Point>) -> Vec<Mode> {
    let lowest = lowest(model, &peaks);
    peaks.retain(|peak| peak.log_density > lowest);
    peaks.truncate(3 * MOST_MODES);
    let siblings = peaks.len();
    let polish = |mut peak: Point| {
        let evaluator = &mut Evaluator::new(model, monitor, siblings);
        let mut chart = laplace(evaluator, &peak)?;
        for _ in 0..4 {
            let higher = climb(evaluator, peak.position.clone(), Some(&chart), TOLERANCE);
            if higher.log_density < peak.log_density + 0.01 {
                break;
            }
            (chart, peak) = (laplace(evaluator, &higher)?, higher);
        }
        Some(Mode { chart, height: peak.log_density })
    };
    let mut candidates: Vec<Mode> = peaks.into_par_iter().filter_map(polish).collect();
    candidates.sort_by(|a, b| b.ln_mass().total_cmp(&a.ln_mass()));
    let mut modes: Vec<Mode> = Vec::new();
    let mut z = vec![0.0; model.layout.dimension()];
    for mut mode in candidates {
        if modes.first().is_some_and(|best| mode.ln_mass() < best.ln_mass() - NEGLIGIBLE) {
            break;
        }
        let repeats = modes.iter().any(|known| {
            let mut centre = mode.chart.centre.clone();
            model
                .layout
                .permute(&Slots::around(&model.layout, &known.chart).best(&centre), &mut centre);
            known.chart.whiten(&centre, &mut z) < 1.0 && (known.height - mode.height).abs() < 1.0
        });
        if !repeats && modes.len() < MOST_MODES {
            if let Some(best) = modes.first() {
                mode.chart = Slots::around(&model.layout, &best.chart).aligned(&mode.chart);
            }
            modes.push(mode);
        }
    }
    modes
}
