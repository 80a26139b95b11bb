//! Collapses equal rows of a table in one pass.

use crate::{Monitor, Result};
use foldhash::HashMap;
use std::hash::{Hash, Hasher};

#[derive(Clone, Copy)]
pub enum Column<'a> {
    Whole(&'a [i32]),
    Real(&'a [f64]),
}

impl Column<'_> {
    #[inline(always)]
    fn bits(self, row: usize) -> u64 {
        match self {
            Column::Whole(values) => values[row] as u64,
            Column::Real(values) => (values[row] + 0.0).to_bits(),
        }
    }

    fn value(self, row: usize) -> f64 {
        match self {
            Column::Whole(values) => f64::from(values[row]),
            Column::Real(values) => values[row] + 0.0,
        }
    }
}

/// A row's identity. The first column is held inline, since often it is the only one.
struct Key<'a> {
    head: u64,
    row: usize,
    others: &'a [Column<'a>],
}

impl PartialEq for Key<'_> {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        self.head == other.head && self.others.iter().all(|c| c.bits(self.row) == c.bits(other.row))
    }
}

impl Eq for Key<'_> {}

impl Hash for Key<'_> {
    #[inline(always)]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.head);
        self.others.iter().for_each(|column| state.write_u64(column.bits(self.row)));
    }
}

pub struct Distinct {
    /// The first row of each kind.
    pub first: Vec<usize>,
    pub frequency: Vec<f64>,
}

/// Writes each row's kind, counted from 1, to `kinds`. Kinds are sorted by the columns in turn, so
/// the order of the rows does not matter.
pub fn collapse(
    columns: &[Column],
    weights: Option<&[f64]>,
    kinds: &mut [i32],
    monitor: &Monitor,
) -> Result<Distinct> {
    const LOT: usize = 1 << 14;
    monitor.plan(kinds.len());
    let mut seen: HashMap<Key, u32> = HashMap::default();
    let mut found: Vec<(usize, f64)> = Vec::new();
    for (row, kind) in kinds.iter_mut().enumerate() {
        if row % LOT == LOT - 1 {
            monitor.advance(LOT)?;
        }
        let key = Key { head: columns[0].bits(row), row, others: &columns[1..] };
        let index = *seen.entry(key).or_insert_with(|| {
            found.push((row, 0.0));
            found.len() as u32 - 1
        });
        found[index as usize].1 += weights.map_or(1.0, |weights| weights[row]);
        *kind = index as i32;
    }
    drop(seen);
    let mut order: Vec<(f64, usize)> =
        found.iter().map(|&(row, _)| columns[0].value(row)).zip(0..).collect();
    order.sort_unstable_by(|a, b| {
        a.0.total_cmp(&b.0).then_with(|| {
            let (a, b) = (found[a.1].0, found[b.1].0);
            let orders =
                columns[1..].iter().map(|column| column.value(a).total_cmp(&column.value(b)));
            orders.into_iter().find(|order| order.is_ne()).unwrap_or(std::cmp::Ordering::Equal)
        })
    });
    monitor.check()?;
    let mut rank = vec![0; order.len()];
    order.iter().zip(1..).for_each(|(&(_, index), place)| rank[index] = place);
    kinds.iter_mut().for_each(|kind| *kind = rank[*kind as usize]);
    let (first, frequency) = order.iter().map(|&(_, index)| found[index]).unzip();
    Ok(Distinct { first, frequency })
}
