//! Collapsing rows, sampling, and the evidence.

use crate::convert::{Fields, answer, damaged, numbers_of};
use crate::description::{self, Table};
use crate::summary::summary_columns;
use crate::supervise::supervise;
use extendr_api::prelude::*;
use mazeru_core::collapse::{Column, collapse};
use mazeru_core::fit::{Fit, Settings, sample};
use mazeru_core::mcmc::{Tally, Trajectory};
use mazeru_core::model::Model;
use mazeru_core::posterior::distinct::Distances;
use mazeru_core::posterior::evidence;
use mazeru_core::posterior::relabel::Labelling;

/// `columns` are integer, logical or double vectors or matrices with `rows` rows.
#[extendr]
fn core_collapse(columns: List, rows: f64, weights: Robj, run: Robj) -> Robj {
    answer(|| {
        let (rows, vectors): (usize, Vec<Robj>) = (rows as usize, columns.values().collect());
        let mut columns = Vec::new();
        for vector in vectors.iter().filter(|vector| vector.len() % rows == 0) {
            match (vector.as_integer_slice(), vector.as_real_slice()) {
                (Some(values), _) => columns.extend(values.chunks(rows).map(Column::Whole)),
                (_, Some(values)) => columns.extend(values.chunks(rows).map(Column::Real)),
                _ => return Err(damaged("data")),
            }
        }
        let mut index = std::iter::repeat_n(0i32, rows).collect_robj();
        let kinds = index.as_integer_slice_mut().ok_or_else(|| damaged("data"))?;
        let weights = weights.as_real_slice();
        let distinct = supervise(&run, |monitor| collapse(&columns, weights, kinds, monitor))?;
        Ok(list!(index = index, first = from_one(&distinct.first), frequency = distinct.frequency))
    })
}

fn settings(settings: &Robj) -> mazeru_core::Result<Settings> {
    let fields = Fields::new(settings)?;
    Ok(Settings {
        chains: fields.count("chains")?,
        iter_warmup: fields.optional("iter_warmup", Fields::count)?,
        iter_sampling: fields.count("iter_sampling")?,
        steps_per_draw: fields.optional("steps_per_draw", Fields::count)?,
        labelling: match fields.text("labelling")? {
            "sorted" => Labelling::Sorted,
            "aligned" => Labelling::Aligned,
            _ => Labelling::None,
        },
        kept_levels: fields.integers("kept_levels")?.iter().map(|&count| count as usize).collect(),
        seed: fields.seed()?,
    })
}

fn nuts_columns(fit: &Fit) -> List {
    let column = |value: fn(&Trajectory) -> f64| numbers_of(&fit.trajectories, value);
    list!(
        accept_stat__ = column(|t| t.acceptance),
        stepsize__ = column(|t| t.step),
        treedepth__ = column(|t| t.depth as f64),
        n_leapfrog__ = column(|t| t.leapfrogs as f64),
        divergent__ = column(|t| f64::from(t.divergent)),
        energy__ = column(|t| t.energy)
    )
}

fn move_columns(fit: &Fit) -> List {
    let column =
        |count: fn(&Tally) -> usize| numbers_of(&fit.moves, |(_, tally)| count(tally) as f64);
    list!(
        name = fit.moves.iter().map(|(kind, _)| format!("{kind:?}")).collect::<Vec<_>>(),
        steps = column(|tally| tally.calls),
        accepted = column(|tally| tally.accepted),
        divergent = column(|tally| tally.divergences),
        saturated = if fit.full_depth { column(|tally| tally.saturations) } else { column(|_| 0) }
    )
}

fn from_one(indices: &[usize]) -> Vec<i32> {
    indices.iter().map(|&index| index as i32 + 1).collect()
}

#[extendr]
fn core_sample(spec: Robj, table: Robj, sampling: Robj, run: Robj) -> Robj {
    answer(|| {
        let (spec, table, settings) =
            (description::spec(&spec)?, Table::new(&table)?, settings(&sampling)?);
        let data = table.data()?;
        let fit =
            supervise(&run, |monitor| sample(&Model::new(&spec, &data)?, &settings, monitor))?;
        let sampling = list!(
            iter_warmup = fit.iter_warmup as i32,
            steps_per_draw = fit.steps_per_draw as i32,
            discarded_runs = fit.discarded_runs as i32,
            extension = fit.extension,
            searches = fit.searches as i32,
            agreeing_searches = fit.agreeing_searches as i32,
            searches_agree = fit.searches_agree,
            rivals_are_apart = fit.rivals_are_apart
        );
        Ok(list!(
            summary = summary_columns(&fit.draws.summaries),
            nuts = nuts_columns(&fit),
            moves = move_columns(&fit),
            coordinates = fit.draws.free.iter().flatten().copied().collect::<Vec<_>>(),
            effects = fit.draws.effects.concat(),
            slowest_effects = summary_columns(&fit.draws.slowest_effects),
            draws = fit.draws.reported,
            peaks = fit.peaks.concat(),
            modes = from_one(&fit.modes),
            conflicts = from_one(&fit.conflicts),
            spare = fit.has_spare_component,
            sampling = sampling
        ))
    })
}

/// `request` holds the `draws`, any `peaks`, the `iterations` per chain and a `seed`.
#[extendr]
fn core_evidence(spec: Robj, table: Robj, request: Robj, run: Robj) -> Robj {
    answer(|| {
        let (spec, table, request) =
            (description::spec(&spec)?, Table::new(&table)?, Fields::new(&request)?);
        let (data, draws) = (table.data()?, request.draws()?);
        let peaks = request.optional("peaks", Fields::numbers)?.unwrap_or_default();
        let (iterations, seed) = (request.count("iterations")?, request.seed()?);
        let evidence = supervise(&run, |monitor| {
            let model = Model::new(&spec, &data)?;
            let peaks: Vec<_> = peaks.chunks_exact(model.layout.dimension().max(1)).collect();
            let draws = draws.free(&model.layout)?;
            evidence::log_evidence(&model, monitor, (&draws, &peaks), iterations, seed)
        })?;
        Ok(vec![evidence.estimate, evidence.standard_error])
    })
}

/// For each of the `draws` in `request`, the probability that all components count as distinct.
#[extendr]
fn core_distinct(spec: Robj, table: Robj, request: Robj, run: Robj) -> Robj {
    answer(|| {
        let (spec, table, request) =
            (description::spec(&spec)?, Table::new(&table)?, Fields::new(&request)?);
        let (data, draws) = (table.data()?, request.draws()?);
        supervise(&run, |monitor| {
            let model = Model::new(&spec, &data)?;
            let distances = Distances::new(&model)?;
            let chance = |free: &&[f64]| {
                monitor.check().map(|()| distances.all_distinct(&model.layout.decoded(free)))
            };
            draws.free(&model.layout)?.iter().map(chance).collect::<mazeru_core::Result<Vec<_>>>()
        })
    })
}

extendr_module! {
    mod fit;
    fn core_collapse;
    fn core_sample;
    fn core_evidence;
    fn core_distinct;
}
