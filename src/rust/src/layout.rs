//! What R learns of the families, and of a model's parameters.

use crate::convert::{Fields, answer, damaged};
use crate::description;
use extendr_api::prelude::*;
use mazeru_core::family::FAMILIES;
use mazeru_core::model::layout::{Layout, Variable};
use mazeru_core::posterior::sensitivity;

fn lowercase(name: impl std::fmt::Debug) -> String {
    format!("{name:?}").to_lowercase()
}

#[extendr]
fn core_families() -> List {
    let rows = FAMILIES.iter().map(|(name, family)| {
        let (per_mean, family) = (family.dispersion_is_per_mean(), family.description());
        let row = list!(
            title = family.title,
            support = lowercase(family.support),
            parameters = family.parameters.iter().map(|p| p.name).collect::<Vec<_>>(),
            links = family.parameters.iter().map(|p| lowercase(p.link)).collect::<Vec<_>>(),
            cut = family.cut,
            per_mean = per_mean
        );
        (*name, Robj::from(row))
    });
    List::from_pairs(rows.collect::<Vec<_>>())
}

fn brackets(Variable { name, component, .. }: &Variable) -> String {
    let numbers: Vec<_> =
        component.iter().chain(&name.indices).map(|index| (index + 1).to_string()).collect();
    if numbers.is_empty() { String::new() } else { format!("[{}]", numbers.join(",")) }
}

/// The `width` of the reported parameters and, unless it exceeds `most`, the variables. R adds the
/// names of the model matrices' columns, so that users' text never changes its encoding.
#[extendr]
fn core_layout(spec: Robj, most: f64) -> Robj {
    answer(|| {
        let layout = Layout::new(&description::spec(&spec)?)?;
        let variables = if layout.width() as f64 > most { Vec::new() } else { layout.variables() };
        let numbers = |number: fn(&Variable) -> Option<usize>| -> Vec<Option<i32>> {
            variables.iter().map(|variable| Some(number(variable)? as i32 + 1)).collect()
        };
        Ok(list!(
            width = layout.width() as f64,
            stem = variables.iter().map(|v| v.name.stem.as_str()).collect::<Vec<_>>(),
            part = variables.iter().map(|v| v.name.column.map_or("", |c| c.0)).collect::<Vec<_>>(),
            column = numbers(|variable| Some(variable.name.column?.1)),
            component = numbers(|variable| variable.component),
            brackets = variables.iter().map(brackets).collect::<Vec<_>>(),
            response = numbers(|variable| variable.name.indices.first().copied()),
            place = numbers(|variable| Some(variable.place))
        ))
    })
}

/// The free parameters behind reported ones, both draw after draw.
#[extendr]
fn core_recover(spec: Robj, reported: &[f64]) -> Robj {
    answer(|| {
        let layout = Layout::new(&description::spec(&spec)?)?;
        if reported.len() % layout.width() != 0 {
            return Err(damaged("draws"));
        }
        let free = reported.chunks(layout.width()).flat_map(|draw| layout.recovered(draw));
        Ok(free.collect::<Vec<_>>())
    })
}

#[extendr]
fn core_sensitivity(spec: Robj, request: Robj) -> Robj {
    answer(|| {
        let (layout, request) = (Layout::new(&description::spec(&spec)?)?, Fields::new(&request)?);
        Ok(sensitivity::to_priors(&layout, &request.draws()?.free(&layout)?))
    })
}

extendr_module! {
    mod layout;
    fn core_families;
    fn core_layout;
    fn core_recover;
    fn core_sensitivity;
}
