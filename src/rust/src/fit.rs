//! Collapsing rows, sampling, and the evidence.

use crate::convert::{Fields, answer, damaged, numbers_of};
use crate::description::{self, Table};
use crate::summary::summary_columns;
use crate::supervise::supervise;
use extendr_api::prelude::*;
use mazeru_core::collapse::{Column, collapse};
use mazeru_core::model::Model;
use mazeru_core::posterior::distinct::Distances;
use mazeru_core::posterior::relabel::Labelling;
use mazeru_core::posterior::{evidence, spare};
use mazeru_core::sampler::{Settings, conflict, sample};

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
        let first: Vec<i32> = distinct.first.iter().map(|&row| row as i32 + 1).collect();
        Ok(list!(index = index, first = first, frequency = distinct.frequency))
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
        seed: fields.seed()?,
    })
}

#[extendr]
fn core_sample(spec: Robj, table: Robj, sampling: Robj, run: Robj) -> Robj {
    answer(|| {
        let (spec, table, settings) =
            (description::spec(&spec)?, Table::new(&table)?, settings(&sampling)?);
        let data = table.data()?;
        let (fit, spare, conflicts) = supervise(&run, |monitor| {
            let model = Model::new(&spec, &data)?;
            let fit = sample(&model, &settings, monitor)?;
            let spare = spare::has_spare_component(&model, monitor, &fit)?;
            let conflicts = conflict::in_conflict(&model, monitor, &fit.peak);
            Ok((fit, spare, conflicts))
        })?;
        let nuts = list!(
            accept_stat__ = numbers_of(&fit.trajectories, |t| t.acceptance),
            stepsize__ = numbers_of(&fit.trajectories, |t| t.step),
            treedepth__ = numbers_of(&fit.trajectories, |t| t.depth as f64),
            n_leapfrog__ = numbers_of(&fit.trajectories, |t| t.leapfrogs as f64),
            divergent__ = numbers_of(&fit.trajectories, |t| f64::from(t.divergent)),
            energy__ = numbers_of(&fit.trajectories, |t| t.energy)
        );
        Ok(list!(
            draws = fit.draws,
            coordinates = fit.coordinates,
            conflicts = conflicts.iter().map(|&place| place as i32 + 1).collect::<Vec<_>>(),
            summary = summary_columns(&fit.summaries),
            nuts = nuts,
            divergence_rate = fit.divergence_rate,
            modes = fit.modes.iter().map(|&mode| mode as i32 + 1).collect::<Vec<_>>(),
            spare = spare,
            iter_warmup = fit.iter_warmup as i32,
            steps_per_draw = fit.steps_per_draw as i32,
            jumps_per_step = fit.jumps_per_step as i32
        ))
    })
}

/// `request` holds the `draws`, the `iterations` per chain and a `seed`.
#[extendr]
fn core_evidence(spec: Robj, table: Robj, request: Robj, run: Robj) -> Robj {
    answer(|| {
        let (spec, table, request) =
            (description::spec(&spec)?, Table::new(&table)?, Fields::new(&request)?);
        let (data, draws) = (table.data()?, request.draws()?);
        let (iterations, seed) = (request.count("iterations")?, request.seed()?);
        let evidence = supervise(&run, |monitor| {
            let model = Model::new(&spec, &data)?;
            evidence::log_evidence(&model, monitor, &draws.free(&model.layout)?, iterations, seed)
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
            let chance = |draw: &Vec<f64>| monitor.check().map(|()| distances.all_distinct(draw));
            draws
                .working(&model.layout)?
                .iter()
                .map(chance)
                .collect::<mazeru_core::Result<Vec<_>>>()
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
