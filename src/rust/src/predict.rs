//! Quantities over draws and rows: as a full array, or reduced to a few numbers per row.

use crate::convert::{Fields, answer, damaged, missing_numbers};
use crate::description::{self, Table};
use crate::supervise::supervise;
use extendr_api::prelude::*;
use mazeru_core::Result;
use mazeru_core::model::Model;
use mazeru_core::model::emission::{Cells, Property};
use mazeru_core::posterior::array::{self, ArrayRequest};
use mazeru_core::posterior::maximum::highest_likelihood;
use mazeru_core::posterior::predict::Prediction;
use mazeru_core::posterior::reduce::Reduction;
use mazeru_core::posterior::{Classes, Quantity, Values};

fn quantity(request: &Fields) -> Result<Quantity> {
    let classes = match request.text("classes") {
        Ok("conditional") => Classes::Conditional,
        Ok("individual") => Classes::Individual,
        Ok(_) => Classes::Fresh,
        Err(_) => Classes::Only(request.count("classes")? - 1),
    };
    let linear = request.optional("linear", Fields::flag)?.unwrap_or(false);
    let fills = request.optional("fill", Fields::flag)?.unwrap_or(false);
    let property = match request.text("quantity")? {
        "log_lik" => return Ok(Quantity::LogLikelihood),
        "membership" => return Ok(Quantity::Membership(classes)),
        "structural" => return Ok(Quantity::Structural(classes)),
        "replicate" => {
            return Ok(Quantity::Replicate(
                classes,
                if fills { Cells::Filled } else { Cells::Afresh },
            ));
        }
        "gate" => return Ok(Quantity::Gate { index: request.count("gate")? - 1, linear }),
        "weight" => return Ok(Quantity::Weight(request.count("component")? - 1)),
        "probabilities" => {
            let (response, first) = (request.count("response")? - 1, request.count("first")?);
            let values = Values { response, first, count: request.count("count")? };
            return Ok(Quantity::Probabilities(classes, values));
        }
        "location" if linear => Property::LinearPredictor,
        "location" => Property::Location,
        "dispersion" if linear => Property::LogDispersion,
        "dispersion" => Property::Dispersion,
        "nu" if linear => Property::LogNu,
        "nu" => Property::Nu,
        "own_gate" if linear => Property::GateLogit,
        "own_gate" => Property::Gate,
        "mean" if fills => Property::FilledMean,
        "mean" => Property::Mean,
        "zero" => Property::Zero,
        "at_most" => Property::AtMost,
        "below" => Property::Below,
        _ => return Err(damaged("quantity")),
    };
    Ok(match request.optional("component", Fields::count)? {
        Some(component) => Quantity::OfComponent(component - 1, property),
        None => Quantity::Overall(classes, property),
    })
}

pub fn reduction(request: &Fields) -> Result<Reduction> {
    Ok(match request.text("reduction")? {
        "interval" => Reduction::Interval(request.number("prob")?),
        "loo" => Reduction::Loo(request.count("iterations")?),
        "median" => Reduction::Median,
        "waic" => Reduction::Waic,
        _ => Reduction::Mean,
    })
}

#[extendr]
fn core_draws(spec: Robj, table: Robj, request: Robj, run: Robj) -> Robj {
    answer(|| {
        let (spec, table, fields) =
            (description::spec(&spec)?, Table::new(&table)?, Fields::new(&request)?);
        // R's `NA` is negative.
        let from_zero = |&row: &i32| usize::try_from(row).ok()?.checked_sub(1);
        let request = ArrayRequest {
            quantity: quantity(&fields)?,
            draws: fields.draws()?,
            rows: fields.integers("rows")?.iter().map(from_zero).collect(),
            own_weights: fields.optional("streams", Fields::integers)?,
            seed: fields.seed()?,
        };
        let (data, mut result) = (table.data()?, missing_numbers(fields.count("cells")?));
        let values = result.as_real_slice_mut().ok_or_else(|| damaged("draws"))?;
        supervise(&run, |monitor| array::fill(&spec, &data, &request, monitor, values))?;
        Ok(result)
    })
}

/// `values` holds a few numbers for each row of the table, or each group, and `rows` says which.
#[extendr]
fn core_reduce(spec: Robj, table: Robj, request: Robj, run: Robj) -> Robj {
    answer(|| {
        let (spec, table, request) =
            (description::spec(&spec)?, Table::new(&table)?, Fields::new(&request)?);
        let (data, quantity, seed) = (table.data()?, quantity(&request)?, request.seed()?);
        let stored = request.draws()?;
        let reduction = reduction(&request)?;
        let (values, rows) = supervise(&run, |monitor| {
            let model = &Model::new(&spec, &data)?;
            let draws = &stored.working(&model.layout)?;
            let prediction = Prediction { model, monitor, draws, quantity, seed };
            let rows: Vec<i32> = prediction.sources().map(|row| row as i32 + 1).collect();
            Ok((reduction.apply(&prediction)?, rows))
        })?;
        Ok(list!(values = values, rows = rows))
    })
}

#[extendr]
fn core_highest_likelihood(spec: Robj, table: Robj, request: Robj, run: Robj) -> Robj {
    answer(|| {
        let (spec, table, request) =
            (description::spec(&spec)?, Table::new(&table)?, Fields::new(&request)?);
        let (data, draws) = (table.data()?, request.draws()?);
        supervise(&run, |monitor| highest_likelihood(&Model::new(&spec, &data)?, draws, monitor))
    })
}

extendr_module! {
    mod predict;
    fn core_draws;
    fn core_reduce;
    fn core_highest_likelihood;
}
