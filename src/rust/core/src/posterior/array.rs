//! Lays a quantity out as a draws by rows by columns array.

use super::{Classes, Quantity};
use super::individual::draw_own_weights;
use super::predict::Prediction;
use crate::error::{Result, ensure};
use crate::model::Model;
use crate::model::data::Data;
use crate::model::spec::Spec;
use crate::random::stream;
use crate::Monitor;

pub struct ArrayRequest<'a> {
    pub quantity: Quantity,
    /// A column-major table of reported parameters.
    pub draws: &'a [f64],
    /// The table's row behind each row of the array, which is left alone where there is none. For a
    /// quantity of groups, these are the groups' first rows.
    pub rows: Vec<Option<usize>>,
    /// Turns memberships into each unit's own weights, drawn from these random streams.
    pub own_weights: Option<&'a [i32]>,
    pub seed: u64,
}

/// Where the draws of one row and column go.
struct Slot<'a> {
    place: usize,
    column: usize,
    draws: &'a mut [f64],
}

pub fn fill(spec: &Spec, data: &Data, request: &ArrayRequest, monitor: &Monitor, array: &mut [f64]) -> Result<()> {
    let &ArrayRequest { quantity, ref rows, seed, .. } = request;
    data.check(spec.components.responses(), spec.zeros.gates().len())?;
    let mut places: Vec<(usize, usize)> =
        rows.iter().enumerate().filter_map(|(place, row)| Some((place, (*row)?))).collect();
    ensure(places.iter().all(|&(_, row)| row < data.rows()), "The fit is damaged: a row is out of range.")?;
    // Equal rows are evaluated once, but each has replicates of its own.
    let replicate = matches!(quantity, Quantity::Replicate(_));
    places.sort_by_key(|&(_, row)| (data.group.map(|group| group[row]), row));
    let units = if replicate {
        let mut wanted: Vec<usize> = places.iter().map(|&(_, row)| row).collect();
        // A group's class depends on its history: the rows that have a frequency.
        if data.group.is_some() && quantity != Quantity::Replicate(Classes::Fresh) {
            wanted.extend((0..data.rows()).filter(|&row| data.frequency[row] > 0.0));
            wanted.sort_unstable();
        }
        data.units(wanted.into_iter())
    } else {
        data.all_units()
    };
    let model = &Model::over(spec, data, &units)?;
    let draws = &super::recover(&model.space, request.draws)?;
    let (count, columns) = (draws.len(), quantity.columns(model));
    ensure(array.len() == count * rows.len() * columns, "The fit is damaged: its parts disagree in size.")?;

    let mut unclaimed: Vec<Option<&mut [f64]>> = array.chunks_mut(count).map(Some).collect();
    let mut slots = Vec::with_capacity(unclaimed.len());
    for &(place, _) in &places {
        let slot = |column| Some(Slot { place, column, draws: unclaimed[column * rows.len() + place].take()? });
        slots.extend((0..columns).filter_map(slot));
    }
    let prediction = Prediction { model, monitor, draws, quantity, seed };
    let (mut rest, mut sinks) = (&mut slots[..], Vec::new());
    for source in prediction.sources() {
        let equal = rest.iter().take_while(|slot| rows[slot.place] == Some(source));
        let taken = equal.take(if replicate { columns } else { usize::MAX }).count();
        let (own, others) = rest.split_at_mut(taken);
        sinks.push(own);
        rest = others;
    }
    prediction.with_draws(&mut sinks, |table, slots| {
        for slots in slots.chunks_mut(columns).take_while(|_| monitor.check().is_ok()) {
            let own = request.own_weights.map(|streams| {
                let mut own = table.to_vec();
                draw_own_weights(spec, &mut own, &mut stream(seed, streams[slots[0].place] as u64));
                own
            });
            for slot in slots {
                slot.draws.copy_from_slice(&own.as_deref().unwrap_or(table)[slot.column * count..][..count]);
            }
        }
    })
}
