//! Lays a quantity out as a draws by rows by columns array.

use super::individual::draw_own_weights;
use super::predict::Prediction;
use super::{Classes, Quantity, Stored};
use crate::Monitor;
use crate::error::{Result, ensure};
use crate::model::Model;
use crate::model::data::{Data, Units};
use crate::model::layout::Layout;
use crate::model::spec::Spec;
use crate::random::stream;

/// Rows of the array that are prepared at a time, where each is evaluated on its own.
const LOT: usize = 1 << 15;

pub struct ArrayRequest<'a> {
    pub quantity: Quantity,
    pub draws: Stored<'a>,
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
    row: usize,
    column: usize,
    draws: &'a mut [f64],
}

pub fn fill(
    spec: &Spec,
    data: &Data,
    request: &ArrayRequest,
    monitor: &Monitor,
    array: &mut [f64],
) -> Result<()> {
    let &ArrayRequest { quantity, ref rows, .. } = request;
    data.check(spec)?;
    let draws = &request.draws.working(&Layout::for_data(spec, data)?)?;
    let (count, columns) = (draws.len(), quantity.columns(spec));
    let sound = array.len() == count * rows.len() * columns
        && rows.iter().flatten().all(|&row| row < data.rows());
    ensure(sound, "The fit is damaged: its parts disagree in size.")?;

    // Equal rows are evaluated once, but each has replicates of its own.
    let replicate = matches!(quantity, Quantity::Replicate(..));
    let lot = if data.group.is_none() && (replicate || data.rows() < LOT / 16) {
        LOT
    } else {
        rows.len().max(1)
    };
    let mut layers: Vec<_> = array
        .chunks_mut((count * rows.len()).max(1))
        .map(|layer| layer.chunks_mut(count))
        .collect();
    for (start, rows) in (0..).step_by(lot).zip(rows.chunks(lot)) {
        let mut slots = Vec::with_capacity(rows.len() * columns);
        for (place, row) in (start..).zip(rows) {
            for (column, layer) in layers.iter_mut().enumerate() {
                slots.extend(layer.next().zip(*row).map(|(draws, row)| Slot {
                    place,
                    row,
                    column,
                    draws,
                }));
            }
        }
        slots.sort_by_key(|slot| (data.group.map(|group| group[slot.row]), slot.row));
        let units =
            if replicate { replicated_units(data, quantity, &slots) } else { data.all_units() };
        let model = &Model::over(spec, data, &units)?;
        let seed = request.seed.wrapping_add((start as u64) << 32);
        fill_slots(&Prediction { model, monitor, draws, quantity, seed }, request, &mut slots)?;
    }
    Ok(())
}

fn replicated_units(data: &Data, quantity: Quantity, slots: &[Slot]) -> Units {
    let mut wanted: Vec<usize> =
        slots.iter().filter(|slot| slot.column == 0).map(|slot| slot.row).collect();
    // A group's class depends on its history: the rows that have a frequency.
    let informed =
        matches!(quantity, Quantity::Replicate(Classes::Conditional | Classes::Individual, _));
    if data.group.is_some() && informed {
        wanted.extend((0..data.rows()).filter(|&row| data.frequency[row] > 0.0));
        wanted.sort_unstable();
    }
    data.units(wanted.into_iter())
}

/// `slots` are in the order in which the model holds their rows.
fn fill_slots(
    prediction: &Prediction,
    request: &ArrayRequest,
    mut slots: &mut [Slot],
) -> Result<()> {
    let (spec, count) = (prediction.model.spec, prediction.draws.len());
    let columns = request.quantity.columns(spec);
    let most =
        if matches!(request.quantity, Quantity::Replicate(..)) { columns } else { usize::MAX };
    let mut sinks = Vec::new();
    for source in prediction.sources() {
        let taken = slots.iter().take(most).take_while(|slot| slot.row == source).count();
        let (own, others) = slots.split_at_mut(taken);
        sinks.push(own);
        slots = others;
    }
    prediction.with_draws(&mut sinks, |table, slots| {
        for slots in slots.chunks_mut(columns).take_while(|_| prediction.monitor.check().is_ok()) {
            let own = request.own_weights.map(|streams| {
                let mut own = table.to_vec();
                draw_own_weights(
                    spec,
                    &mut own,
                    &mut stream(request.seed, streams[slots[0].place] as u64),
                );
                own
            });
            for slot in slots {
                slot.draws.copy_from_slice(
                    &own.as_deref().unwrap_or(table)[slot.column * count..][..count],
                );
            }
        }
    })
}
