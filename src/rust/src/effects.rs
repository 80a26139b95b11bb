//! Effects that are sampled again, given the draws. `request` says which terms are `held`.

use crate::convert::{Fields, answer, damaged, missing_numbers};
use crate::description::{self, Table};
use crate::predict::reduction;
use crate::supervise::supervise;
use extendr_api::prelude::*;
use mazeru_core::Result;
use mazeru_core::model::Model;
use mazeru_core::model::layout::Layout;
use mazeru_core::model::spec::Spec;
use mazeru_core::posterior::effects::Resampler;

fn held(request: &Fields, spec: &Spec) -> Result<Vec<bool>> {
    let held: Vec<bool> = request.integers("held")?.iter().map(|&flag| flag > 0).collect();
    if held.len() == spec.grouped.len() { Ok(held) } else { Err(damaged("effects")) }
}

#[extendr]
fn core_effects(spec: Robj, table: Robj, request: Robj, run: Robj) -> Robj {
    answer(|| {
        let (spec, table, request) =
            (description::spec(&spec)?, Table::new(&table)?, Fields::new(&request)?);
        let (data, draws, held) = (table.data()?, request.draws()?, held(&request, &spec)?);
        data.check(&spec)?;
        let layout = Layout::for_data(&spec, &data)?;
        let mut result = missing_numbers(draws.count * (layout.extent() - layout.width()));
        let effects = result.as_real_slice_mut().ok_or_else(|| damaged("effects"))?;
        supervise(&run, |monitor| {
            Resampler::new(&Model::new(&spec, &data)?, draws, &held, monitor)?
                .write_effects(effects)
        })?;
        Ok(result)
    })
}

/// `values` holds each unit's draws of its log likelihood, or their `reduction`, and `rows` says
/// which unit that is.
#[extendr]
fn core_integrated(spec: Robj, table: Robj, request: Robj, run: Robj) -> Robj {
    answer(|| {
        let (spec, table, request) =
            (description::spec(&spec)?, Table::new(&table)?, Fields::new(&request)?);
        let (data, draws, held) = (table.data()?, request.draws()?, held(&request, &spec)?);
        let reduction = request.optional("reduction", |own, _| reduction(own))?;
        let (values, rows) = supervise(&run, |monitor| {
            let model = Model::new(&spec, &data)?;
            let units = model.batches.iter().flat_map(|batch| &batch.block.units().sources);
            let rows: Vec<i32> = units.map(|&row| row as i32 + 1).collect();
            let values = Resampler::new(&model, draws, &held, monitor)?.log_likelihoods()?;
            match reduction {
                Some(reduction) => Ok((reduction.of_columns(&values, draws.count, monitor)?, rows)),
                None => Ok((values, rows)),
            }
        })?;
        Ok(list!(values = values, rows = rows))
    })
}

extendr_module! {
    mod effects;
    fn core_effects;
    fn core_integrated;
}
