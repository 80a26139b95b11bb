//! Finds the modes that hold the posterior's mass, by climbing from many starts.
//!
//! Fresh starts put every component on a row of the data. Hops take a good mode and move one
//! component, mostly to rows that it explains badly, which finds small and distant clusters.

use super::chart::Chart;
use super::nuts::Point;
use super::optimise::{climb, laplace};
use super::slots::Slots;
use crate::Monitor;
use crate::error::{Error, Result};
use crate::model::likelihood::Evaluation;
use crate::model::{Evaluator, Model};
use crate::random::{Rng, categorical, fork, normal};
use rand::Rng as _;
use rayon::prelude::*;

/// Starts climb in rounds of this many, whatever the number of threads.
const ROUND: usize = 4;
/// A mode with less log mass than the best by this much is dropped.
const NEGLIGIBLE: f64 = 9.0;
const MOST_MODES: usize = 12;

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
    let pooled = climb(&mut evaluator, vec![0.0; model.space.dimension()], None, 1e-4);
    let mut peaks = vec![pooled.clone()];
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
    while fruitless < patience * if has_rival(&peaks) { thorough } else { 1 }
        && round < 8 * patience
    {
        let streams: Vec<Rng> = (0..ROUND).map(|_| fork(rng)).collect();
        let climb_from = |(index, mut rng): (usize, Rng)| {
            let rank = (rng.random::<f64>().powi(3) * peaks.len().min(4) as f64) as usize;
            let start = match k {
                1 => pooled.position.iter().map(|x| x + normal(&mut rng)).collect(),
                _ if round == 0 || index < 2 => fresh_start(model, &pooled.position, &mut rng),
                _ => hop(model, &peaks[rank].position, &mut rng),
            };
            climb(&mut Evaluator::new(model, monitor, ROUND), start, None, 1e-4)
        };
        let found: Vec<Point> = streams.into_par_iter().enumerate().map(climb_from).collect();
        monitor.check()?;
        (round, fruitless) = (round + 1, fruitless + 1);
        for point in found {
            if peaks.iter().all(|peak| !same_peak(model, peak, &point))
                && point.log_density.is_finite()
            {
                if point.log_density > peaks[0].log_density - NEGLIGIBLE {
                    fruitless = 0;
                }
                peaks.push(point);
                peaks.sort_by(|a, b| b.log_density.total_cmp(&a.log_density));
            }
        }
    }
    let modes = weigh(model, monitor, peaks);
    monitor.check()?;
    if modes.is_empty() {
        let cause =
            "The posterior density could not be computed: the priors are too far from the data.";
        return Err(Error::Invalid(cause.into()));
    }
    Ok(modes)
}

fn has_rival(peaks: &[Point]) -> bool {
    peaks.get(1).is_some_and(|second| second.log_density > peaks[0].log_density - 2.0 * NEGLIGIBLE)
}

/// Heights agree by chance, so the parameters' sizes are compared too.
fn same_peak(model: &Model, a: &Point, b: &Point) -> bool {
    let size = |point: &Point| {
        let mut features = Vec::new();
        model.space.features(&point.position, &mut features);
        features.iter().map(|x| x.abs()).sum::<f64>()
    };
    (a.log_density - b.log_density).abs() < 0.01 && (size(a) - size(b)).abs() < 0.1
}

/// Polishes the highest peaks, and keeps the distinct ones with enough mass.
fn weigh(model: &Model, monitor: &Monitor, mut peaks: Vec<Point>) -> Vec<Mode> {
    // A wide mode can hold more mass than a much higher, narrow one.
    let lowest =
        peaks[0].log_density - 3.0 * NEGLIGIBLE - 2.0 * model.space.component_dimension() as f64;
    peaks.retain(|peak| peak.log_density > lowest);
    peaks.truncate(3 * MOST_MODES);
    let siblings = peaks.len();
    let polish = |mut peak: Point| {
        let evaluator = &mut Evaluator::new(model, monitor, siblings);
        let mut chart = laplace(evaluator, &peak)?;
        for _ in 0..4 {
            let higher = climb(evaluator, peak.position.clone(), Some(&chart), 1e-4);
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
    let mut z = vec![0.0; model.space.dimension()];
    for mut mode in candidates {
        if modes.first().is_some_and(|best| mode.ln_mass() < best.ln_mass() - NEGLIGIBLE) {
            break;
        }
        let repeats = modes.iter().any(|known| {
            let mut centre = mode.chart.centre.clone();
            model
                .space
                .permute(&Slots::around(&model.space, &known.chart).best(&centre), &mut centre);
            known.chart.whiten(&centre, &mut z) < 1.0 && (known.height - mode.height).abs() < 1.0
        });
        if !repeats && modes.len() < MOST_MODES {
            if let Some(best) = modes.first() {
                mode.chart = Slots::around(&model.space, &best.chart).aligned(&mode.chart);
            }
            modes.push(mode);
        }
    }
    modes
}

/// A row of the data, and the component that explains it best.
struct Seed {
    batch: usize,
    row: usize,
    owner: usize,
}

/// Draws a unit, the likelier the worse it is explained if `misfit` is set.
fn draw_seed(model: &Model, working: &[f64], misfit: bool, rng: &mut Rng) -> Seed {
    let mut evaluation = Evaluation::new(&model.batches, model.k());
    let mut log_lik = Vec::new();
    let mut units = Vec::new();
    let only = (!misfit).then(|| rng.random_range(0..model.batches.len()));
    for (index, batch) in
        model.batches.iter().enumerate().filter(|(i, _)| only.is_none_or(|only| only == *i))
    {
        batch.evaluate(&model.space, working, &mut evaluation);
        for unit in 0..batch.block.units().sources.len() {
            log_lik.push(evaluation.log_lik[unit] / batch.block.rows_of(unit).len() as f64);
            units.push((index, unit));
        }
    }
    // The more units are already well explained, the more the others must stand out.
    let power = 2 + model.k() as i32 / 2;
    let best = log_lik.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let weights = units.iter().zip(&log_lik).map(|(&(batch, unit), log_lik)| {
        let frequency = model.batches[batch].block.units().frequency[unit];
        frequency * if misfit { (1e-3 + best - log_lik).min(1e15).powi(power) } else { 1.0 }
    });
    let (index, unit) = units[categorical(&weights.collect::<Vec<_>>(), rng)];
    let batch = &model.batches[index];
    batch.evaluate(&model.space, working, &mut evaluation);
    let claims = evaluation.membership.chunks(batch.block.units().padded()).take(model.k());
    let owner = categorical(&claims.map(|claim| claim[unit]).collect::<Vec<_>>(), rng);
    Seed { batch: index, row: rng.random_range(batch.block.rows_of(unit)), owner }
}

fn place(
    model: &Model,
    working: &mut [f64],
    component: usize,
    seed: &Seed,
    narrowing: f64,
    rng: &mut Rng,
) {
    let own = &mut working[model.space.own(component)];
    // Noise in the slopes lets lines cross, and in the dispersions lets equal means part.
    let noise = if rng.random() { 0.6 * rng.random::<f64>() / model.k() as f64 } else { 0.01 };
    own.iter_mut().for_each(|x| *x += noise * normal(rng));
    model.batches[seed.batch].rows.centre_on(seed.row, narrowing, own);
}

fn fresh_start(model: &Model, pooled: &[f64], rng: &mut Rng) -> Vec<f64> {
    let space = &model.space;
    let pooled = space.decoded(pooled);
    let mut working = pooled.clone();
    let spread_out = rng.random();
    // The more components share the data, the narrower each must start.
    let narrowing = (model.k() as f64 / 2.0).ln() + 2.0 * rng.random::<f64>();
    for component in 0..model.k() {
        let seed = draw_seed(model, &working, spread_out && component > 0, rng);
        working[space.own(component)].copy_from_slice(&pooled[space.own(0)]);
        place(model, &mut working, component, &seed, narrowing, rng);
        for later in component + 1..model.k() {
            working.copy_within(space.own(0), space.own(later).start);
        }
    }
    space.encoded(&working)
}

fn hop(model: &Model, from: &[f64], rng: &mut Rng) -> Vec<f64> {
    let space = &model.space;
    let mut working = space.decoded(from);
    // A component that is light, or that copies another, is the likeliest to be misplaced.
    let power = 2.0 * rng.random::<f64>();
    let chances: Vec<f64> =
        own_claims(model, &working).iter().map(|own| (1.0 + own).powf(-power)).collect();
    let component = categorical(&chances, rng);
    let seed = draw_seed(model, &working, rng.random(), rng);
    working.copy_within(space.own(seed.owner), space.own(component).start);
    working.copy_within(space.share(seed.owner), space.share(component).start);
    if let Some(ln_weight) = working[space.share(component)].first_mut() {
        *ln_weight -= 3.0 * rng.random::<f64>();
    }
    place(model, &mut working, component, &seed, 1.5 * rng.random::<f64>(), rng);
    space.encoded(&working)
}

/// How many units each component explains that no other would.
fn own_claims(model: &Model, working: &[f64]) -> Vec<f64> {
    let (mut evaluation, mut own) =
        (Evaluation::new(&model.batches, model.k()), vec![0.0; model.k()]);
    for batch in &model.batches {
        batch.evaluate(&model.space, working, &mut evaluation);
        let frequency = &batch.block.units().frequency;
        for (own, claims) in own.iter_mut().zip(evaluation.membership.chunks(frequency.len())) {
            *own += claims.iter().zip(frequency.iter()).map(|(p, f)| f * p.powi(16)).sum::<f64>();
        }
    }
    own
}
