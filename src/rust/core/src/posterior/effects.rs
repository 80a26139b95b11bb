//! Effects that a fit does not store: those of new levels, of levels with other rows, and of very
//! many levels. And the likelihood with effects integrated out.

use super::Stored;
use crate::Monitor;
use crate::error::{Error, Result};
use crate::mcmc::Target;
use crate::model::effects::{Fitter, Lattice, Quadrature, Sweep};
use crate::model::layout::{Layout, Role};
use crate::model::transform::read_factor;
use crate::model::{Evaluator, Model};
use crate::random::{Rng, normal, stream};
use nalgebra::DVector;
use rand::Rng as _;
use rayon::prelude::*;
use std::sync::Arc;

/// Draws are shared among so many chains. Each first makes so many sweeps, and then so many for
/// each draw and one more for each effect of a level.
const CHAINS: usize = 4;
const FIRST_SWEEPS: usize = 20;
const SWEEPS: usize = 2;
/// The sizes of lattices, which are primes.
const POINTS: [usize; 5] = [17, 37, 131, 521, 2053];
/// The most by which two lattices may differ in the log likelihood of all the data.
const TOLERANCE: f64 = 0.1;
/// The most that one such likelihood may cost, in rough nanoseconds.
const MOST_COST: f64 = 1e8;

/// Replaces the effects that are NaN by draws from their distribution.
pub(super) fn draw_new_levels(layout: &Layout, working: &mut [f64], rng: &mut Rng) {
    for (index, term) in layout.effects.iter().enumerate() {
        for class in 0..term.copies {
            let factor =
                read_factor(&working[layout.place(Role::Spread(index)).of(class)], term.size());
            let own = &mut working[term.place.of(class)];
            for level in 0..term.levels {
                if own[level].is_nan() {
                    let drawn = &factor * DVector::from_fn(term.size(), |_, _| normal(rng));
                    // A unit that is new has no density to add.
                    let values = drawn.iter().chain(&[0.0]);
                    own[level..]
                        .iter_mut()
                        .step_by(term.levels)
                        .zip(values)
                        .for_each(|(to, x)| *to = *x);
                }
            }
        }
    }
}

fn fitted_at<'a>(
    model: &Model<'a>,
    (free, held): (&[f64], (&[bool], &[f64])),
    monitor: &'a Monitor,
    rng: &mut Rng,
) -> Result<Model<'a>> {
    let (mut fitter, free) = (Fitter::new(model, held, monitor)?, &mut free.to_vec());
    fitter.approach(free, |_, _| ())?;
    fitter.refine(free, |_, _| (), rng)?;
    Ok(fitter.model)
}

/// Samples the effects of the terms that are not `held`, given each draw and the model's rows.
pub struct Resampler<'a> {
    model: Model<'a>,
    monitor: &'a Monitor,
    held: &'a [bool],
    free: Vec<&'a [f64]>,
    working: Vec<Vec<f64>>,
    seed: u64,
}

impl<'a> Resampler<'a> {
    pub fn new(
        model: &Model<'a>,
        draws: Stored<'a>,
        held: &'a [bool],
        monitor: &'a Monitor,
    ) -> Result<Self> {
        let (layout, seed) = (&model.layout, draws.seed);
        let free = draws.free(layout)?;
        let working = if held.contains(&true) { draws.working(layout)? } else { Vec::new() };
        let effects = working.get(free.len() / 2).map_or(&[][..], |own| &own[layout.width()..]);
        let model = fitted_at(
            model,
            (free[free.len() / 2], (held, effects)),
            monitor,
            &mut stream(seed, 0),
        )?;
        Ok(Self { model, monitor, held, free, working, seed })
    }

    /// Calls `visit` with each draw's sink and free parameters, and an evaluator with its effects.
    fn each<S: Send>(
        &self,
        sinks: &mut [S],
        visit: impl Fn(&mut S, &[f64], &mut Evaluator) + Sync,
    ) -> Result<()> {
        let (layout, length) = (&self.model.layout, self.free.len().div_ceil(CHAINS));
        let sweeps = SWEEPS + layout.effects.iter().map(|term| term.size()).max().unwrap_or(0);
        self.monitor.plan(self.free.len());
        sinks.par_chunks_mut(length).enumerate().try_for_each(|(chain, sinks)| {
            let (mut evaluator, rng) = (
                Evaluator::new(&self.model, self.monitor, CHAINS),
                &mut stream(self.seed, 1 + chain as u64),
            );
            for (step, sink) in sinks.iter_mut().enumerate() {
                let (draw, mut sweep) = (chain * length + step, Sweep::default());
                for (term, _) in layout.effects.iter().zip(self.held).filter(|(_, held)| **held) {
                    let given = &self.working[draw][term.range()];
                    evaluator.innovations()[term.place.start - layout.width()..][..given.len()]
                        .copy_from_slice(given);
                }
                for _ in 0..if step == 0 { FIRST_SWEEPS } else { sweeps } {
                    sweep.run(&mut evaluator, self.free[draw], rng);
                }
                visit(sink, self.free[draw], &mut evaluator);
                self.monitor.advance(1)?;
            }
            Ok(())
        })
    }

    /// Writes all effects, draw after draw.
    pub fn write_effects(&self, effects: &mut [f64]) -> Result<()> {
        let layout = &self.model.layout;
        let mut sinks: Vec<_> = effects.chunks_mut(layout.extent() - layout.width()).collect();
        self.each(&mut sinks, |sink, free, evaluator| {
            sink.copy_from_slice(&evaluator.working_at(free)[layout.width()..]);
        })
    }

    /// Each unit's draws of its log likelihood, given the other units of its level.
    pub fn log_likelihoods(&self) -> Result<Vec<f64>> {
        let dimension = dimension(&self.model)?;
        let lattice = Lattice::new(POINTS[usize::from(dimension > 1)], dimension);
        let mut draws = vec![Vec::new(); self.free.len()];
        self.each(&mut draws, |sink, free, evaluator| {
            *sink = Quadrature::through(&lattice, evaluator.innovations())
                .given_the_rest(evaluator, free);
        })?;
        let mut table = vec![0.0; draws.len() * draws[0].len()];
        // Eight units at a time, so that each read uses a whole cache line.
        table.par_chunks_mut(8 * draws.len()).enumerate().for_each(|(lot, table)| {
            for (draw, units) in draws.iter().enumerate() {
                let places = table[draw..].iter_mut().step_by(draws.len());
                places.zip(&units[8 * lot..]).for_each(|(to, x)| *to = *x);
            }
        });
        Ok(table)
    }
}

fn dimension(model: &Model) -> Result<usize> {
    model.effects.as_ref().and_then(|effects| effects.integrable(model)).ok_or(Error::OutOfReach)
}

/// The model with any effects integrated out, on the smallest lattice that is accurate at `draws`.
pub fn integrated<'a>(
    model: &Model<'a>,
    draws: &[&[f64]],
    monitor: &'a Monitor,
) -> Result<Model<'a>> {
    if model.spec.grouped.is_empty() {
        return Ok(model.clone());
    }
    let (rng, held) = (&mut stream(0, 0), vec![false; model.spec.grouped.len()]);
    let mut model = fitted_at(model, (draws[draws.len() / 2], (&held, &[])), monitor, rng)?;
    let (dimension, cost) = (dimension(&model)?, model.cost());
    for count in
        POINTS.into_iter().filter(|&count| count == POINTS[0] || count as f64 * cost < MOST_COST)
    {
        let lattice = Lattice::new(count, dimension);
        let [one, other] = [0; 2].map(|_| {
            let shifts = model.innovations.iter().map(|_| rng.random()).collect();
            model.quadrature = Some(Arc::new(Quadrature { lattice: lattice.clone(), shifts }));
            let evaluator = &mut Evaluator::new(&model, monitor, 1);
            let spaced = draws.iter().step_by(draws.len().div_ceil(8));
            spaced.map(|free| evaluator.log_density(free, None)).collect::<Vec<_>>()
        });
        monitor.check()?;
        if one.iter().zip(other).all(|(a, b)| (a - b).abs() < TOLERANCE) {
            return Ok(model);
        }
    }
    Err(Error::OutOfReach)
}
