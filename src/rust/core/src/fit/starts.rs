//! Starting points for the search. Fresh starts put every component on a row of the data. Hops take
//! a good mode and move one component, mostly to rows that it explains badly, which finds small and
//! distant clusters.

use crate::model::{Evaluation, Model};
use crate::random::{Rng, categorical, normal};
use rand::Rng as _;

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
        batch.evaluate(&model.layout, working, &mut evaluation);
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
    batch.evaluate(&model.layout, working, &mut evaluation);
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
    // Noise in the slopes lets lines cross, and in the dispersions lets equal means part.
    let noise = if rng.random() { 0.6 * rng.random::<f64>() / model.k() as f64 } else { 0.01 };
    let mut free = model.layout.encoded(working);
    model.layout.own_free(component).for_each(|at| free[at] += noise * normal(rng));
    model.layout.decode(&free, working);
    model.batches[seed.batch].rows.centre_on(seed.row, narrowing, component, working);
}

pub fn fresh_start(model: &Model, pooled: &[f64], rng: &mut Rng) -> Vec<f64> {
    let layout = &model.layout;
    let pooled = model.decoded(pooled);
    let mut working = pooled.clone();
    let spread_out = rng.random();
    // The more components share the data, the narrower each must start.
    let narrowing = (model.k() as f64 / 2.0).ln() + 2.0 * rng.random::<f64>();
    for component in 0..model.k() {
        let seed = draw_seed(model, &working, spread_out && component > 0, rng);
        working[layout.own(component)].copy_from_slice(&pooled[layout.own(0)]);
        place(model, &mut working, component, &seed, narrowing, rng);
        for later in component + 1..model.k() {
            working.copy_within(layout.own(0), layout.own(later).start);
        }
    }
    layout.encoded(&working)
}

pub fn hop(model: &Model, from: &[f64], component: usize, rng: &mut Rng) -> Vec<f64> {
    let layout = &model.layout;
    let mut working = model.decoded(from);
    let seed = draw_seed(model, &working, rng.random(), rng);
    working.copy_within(layout.own(seed.owner), layout.own(component).start);
    working.copy_within(layout.share(seed.owner), layout.share(component).start);
    if let Some(ln_weight) = working[layout.share(component)].first_mut() {
        *ln_weight -= 3.0 * rng.random::<f64>();
    }
    place(model, &mut working, component, &seed, 1.5 * rng.random::<f64>(), rng);
    layout.encoded(&working)
}
