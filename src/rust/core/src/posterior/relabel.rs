//! Gives the components the same labels in every draw.

use crate::model::layout::Role;
use crate::model::transform::Scaling;
use crate::model::{Evaluation, Model};
use crate::vector::{add_scaled, dot, sum};
use crate::{Monitor, Result};
use rayon::prelude::*;

#[derive(Clone, Copy, PartialEq)]
pub enum Labelling {
    /// Sorts each draw by the components' one parameter.
    Sorted,
    /// Matches each draw to a reference by what its components claim of the data.
    Aligned,
    None,
}

impl Labelling {
    pub fn or_aligned(self) -> Self {
        if self == Self::None { Self::Aligned } else { self }
    }
}

/// Units whose claims are compared, and draws from which the reference is learnt.
const WITNESSES: usize = 256;
const REFERENCE_DRAWS: usize = 400;

/// `consistent` says that the draws already agree, and need only be numbered.
pub fn relabel(
    model: &Model,
    monitor: &Monitor,
    draws: &mut [Vec<f64>],
    labelling: Labelling,
    consistent: bool,
) -> Result<()> {
    let (layout, k) = (&model.layout, model.k());
    match labelling {
        _ if k <= layout.known() + 1 => {}
        Labelling::None => {}
        Labelling::Sorted => {
            // The free parameter rises with the reported one.
            draws
                .iter_mut()
                .for_each(|draw| layout.permute(&layout.sorted_order(&draw[..k]), draw));
        }
        Labelling::Aligned => {
            if !consistent {
                align(model, monitor, draws)?;
            }
            let order = layout.sorted_order(&numbering_keys(model, draws)?);
            draws.iter_mut().for_each(|draw| layout.permute(&order, draw));
        }
    }
    Ok(())
}

/// The posterior mean of the average linear predictor or, with several responses or with choices,
/// minus the weight.
fn numbering_keys(model: &Model, draws: &[Vec<f64>]) -> Result<Vec<f64>> {
    let (layout, mut keys) = (&model.layout, vec![0.0; model.k()]);
    let mut working = vec![0.0; layout.extent()];
    if let Some(response) = model.spec.lone_response().filter(|_| model.data.set.is_none()) {
        let mean = Scaling::new(&response.mean, response.family.link());
        let place = layout.place(Role::Mean(0));
        for draw in draws {
            layout.decode(draw, &mut working);
            for (c, key) in keys.iter_mut().enumerate() {
                *key += mean.average(&working[place.of(c)]);
            }
        }
        return Ok(keys);
    }
    // Weights that vary over many rows are averaged over fewer draws; else one row stands for all.
    let varying = model.batches.iter().any(|batch| !batch.shares.is_constant());
    let thinning = draws.len().div_ceil(if varying {
        50.max(draws.len() / model.batches.len())
    } else {
        1000
    });
    let counted = (0..model.data.rows()).filter(|&row| model.data.frequency[row] > 0.0);
    let one_row = Model::over(model.spec, model.data, &model.data.units(counted.take(1)))?;
    let batches = if varying { &model.batches } else { &one_row.batches };
    let mut evaluation = Evaluation::new(batches, model.k());
    for draw in draws.iter().step_by(thinning) {
        layout.decode(draw, &mut working);
        for batch in batches.iter() {
            batch.evaluate_priors(layout, &working, &mut evaluation);
            let frequency = &batch.block.units().frequency;
            let weights = evaluation.weight.chunks(frequency.len());
            keys.iter_mut().zip(weights).for_each(|(key, weight)| *key -= dot(weight, frequency));
        }
    }
    Ok(keys)
}

/// Writes each component's membership probabilities for all units, a row per component.
fn claims(model: &Model, working: &[f64], evaluation: &mut Evaluation) -> Vec<f64> {
    let count: usize = model.batches.iter().map(|batch| batch.block.units().sources.len()).sum();
    let (mut claims, mut done) = (vec![0.0; model.k() * count], 0);
    for batch in model.batches.iter() {
        batch.evaluate(&model.layout, working, evaluation);
        let (units, padded) = (batch.block.units().sources.len(), batch.block.units().padded());
        for (claims, membership) in
            claims.chunks_mut(count).zip(evaluation.membership.chunks(padded))
        {
            claims[done..][..units].copy_from_slice(&membership[..units]);
        }
        done += units;
    }
    claims
}

/// The rows of a few units, chosen so that small components are as well represented as large.
fn witnesses(model: &Model, free: &[f64]) -> Vec<usize> {
    let units = model.data.all_units();
    if units.count() <= WITNESSES {
        return units.rows().to_vec();
    }
    let claims =
        claims(model, &model.decoded(free), &mut Evaluation::new(&model.batches, model.k()));
    let mut importance = vec![0.0; units.count()];
    for claims in claims.chunks(units.count()) {
        add_scaled(&mut importance, 1.0 / sum(claims).max(1.0), claims);
    }
    let (spacing, mut credit) = (sum(&importance) / WITNESSES as f64, 0.0);
    let chosen = (0..units.count()).filter(|&unit| {
        credit += importance[unit];
        let due = credit.is_nan() || credit >= spacing;
        credit %= spacing;
        due
    });
    chosen.flat_map(|unit| units.rows_of(unit)).copied().collect()
}

/// Stephens's method: each draw takes the labels that bring its claims closest to their average.
fn align(model: &Model, monitor: &Monitor, draws: &mut [Vec<f64>]) -> Result<()> {
    let k = model.k();
    let rows = witnesses(model, &draws[draws.len() / 2]);
    let sample = &Model::over(model.spec, model.data, &model.data.units(rows.into_iter()))?;
    let frequency = sample.frequencies();
    let count = frequency.len();
    let workspace = || Evaluation::new(&sample.batches, k);
    let surprise = |average: &[f64]| -> Vec<f64> {
        average.iter().zip(frequency.iter().cycle()).map(|(p, f)| -f * (p + 1e-6).ln()).collect()
    };
    let matching = |surprise: &[f64], claims: &[f64]| {
        let cost =
            |label: usize, c: usize| dot(&surprise[label * count..][..count], &claims[c * count..]);
        model.layout.cheapest_order(cost)
    };

    let thinned = draws.par_iter().step_by(draws.len().div_ceil(REFERENCE_DRAWS));
    let examples: Vec<_> =
        thinned.map_init(workspace, |at, draw| claims(sample, &model.decoded(draw), at)).collect();
    let mut reference = surprise(&examples[examples.len() / 2]);
    let mut orders = Vec::new();
    for _ in 0..20 {
        let revised: Vec<_> = examples.iter().map(|claims| matching(&reference, claims)).collect();
        if revised == orders {
            break;
        }
        let mut average = vec![0.0; k * count];
        for (claims, order) in examples.iter().zip(&revised) {
            for (slot, &from) in average.chunks_mut(count).zip(order) {
                add_scaled(slot, 1.0 / examples.len() as f64, &claims[from * count..]);
            }
        }
        (reference, orders) = (surprise(&average), revised);
        monitor.check()?;
    }
    draws.par_iter_mut().try_for_each_init(workspace, |at, draw| {
        model
            .layout
            .permute(&matching(&reference, &claims(sample, &model.decoded(draw), at)), draw);
        monitor.check()
    })
}
