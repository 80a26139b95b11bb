//! What a fit keeps in place of draws: the counts of some states of its chains. Given them, `theta`
//! and `phi` are Dirichlet.

use super::counts::{Cell, Counts};
use super::priors::{Concentrations, Priors, alpha_of};
use crate::Monitor;
use crate::assignment::inverse;
use crate::error::{Result, ensure};
use crate::vector::{add_scaled, sum};
use rayon::prelude::*;

/// Seven bits to a byte, the lowest first; the eighth says that more follow.
fn write_number(mut number: u64, bytes: &mut Vec<u8>) {
    while number >= 128 {
        bytes.push(number as u8 | 128);
        number >>= 7;
    }
    bytes.push(number as u8);
}

fn read_number(bytes: &mut std::slice::Iter<u8>) -> u64 {
    let mut number = 0;
    for (shift, &byte) in (0..64).step_by(7).zip(bytes) {
        number |= u64::from(byte & 127) << shift;
        if byte < 128 {
            break;
        }
    }
    number
}

/// A row is its number of cells, and then `(count - 1) * topics + topic` for each.
fn write_row(cells: &[Cell], places: &[usize], bytes: &mut Vec<u8>) {
    write_number(cells.len() as u64, bytes);
    for cell in cells {
        let topic = places[cell.topic as usize] as u64;
        write_number(u64::from(cell.count - 1) * places.len() as u64 + topic, bytes);
    }
}

fn read_row(bytes: &mut std::slice::Iter<u8>, topics: usize, cells: &mut Vec<Cell>) {
    let (k, len) = (topics as u64, read_number(bytes));
    cells.clear();
    cells.extend((0..len.min(k)).map(|_| {
        let number = read_number(bytes);
        Cell { topic: (number % k) as u32, count: (number / k + 1) as u32 }
    }));
}

/// One state of a chain, packed.
pub struct Snapshot {
    bytes: Vec<u8>,
    pub at: Concentrations,
    totals: Vec<f64>,
}

impl Snapshot {
    /// With topic `order[k]` as topic `k`.
    pub fn new(counts: &Counts, at: &Concentrations, order: &[usize]) -> Self {
        let (mut bytes, places) = (Vec::new(), inverse(order));
        counts.rows().for_each(|row| write_row(row, &places, &mut bytes));
        bytes.shrink_to_fit();
        let totals = order.iter().map(|&from| counts.totals[from]).collect();
        Self { bytes, at: at.reordered(order), totals }
    }

    pub fn size(&self) -> usize {
        self.bytes.len()
    }
}

pub enum Rows {
    /// Row after row, and within each, state after state. `ends` are in bytes.
    Packed { bytes: Vec<u8>, ends: Vec<usize> },
    /// The expected counts of an approximation, which has one state.
    Expected(Vec<f64>),
}

pub struct Archive {
    pub rows: Rows,
    pub states: Vec<Concentrations>,
    /// The purchases of each topic, state after state.
    pub totals: Vec<f64>,
    pub draws_per_state: usize,
    /// Of the noise that turns counts into draws.
    pub seed: u64,
}

impl Archive {
    pub fn new(
        snapshots: &[&Snapshot],
        rows: usize,
        (draws_per_state, seed): (usize, u64),
        monitor: &Monitor,
    ) -> Result<Self> {
        let mut readers: Vec<_> = snapshots.iter().map(|state| state.bytes.iter()).collect();
        let mut bytes = Vec::with_capacity(snapshots.iter().map(|state| state.size()).sum());
        let mut ends = Vec::with_capacity(rows);
        for _ in 0..rows {
            for reader in &mut readers {
                let rest = reader.as_slice();
                (0..read_number(reader)).for_each(|_| _ = read_number(reader));
                bytes.extend_from_slice(&rest[..rest.len() - reader.len()]);
            }
            ends.push(bytes.len());
            monitor.check()?;
        }
        Ok(Self {
            rows: Rows::Packed { bytes, ends },
            states: snapshots.iter().map(|state| state.at.clone()).collect(),
            totals: snapshots.iter().flat_map(|state| &state.totals).copied().collect(),
            draws_per_state,
            seed,
        })
    }

    pub fn checked(self, priors: &Priors) -> Result<Self> {
        let (layout, width) = (priors.layout, priors.layout.topics * priors.design.columns);
        let rows = match &self.rows {
            Rows::Packed { bytes, ends } => {
                ends.len() == layout.rows() && ends.is_sorted() && ends.last() == Some(&bytes.len())
            }
            Rows::Expected(counts) => {
                let sound = counts.iter().all(|count| (0.0..f64::MAX).contains(count));
                sound && counts.len() == layout.size() && self.states.len() == 1
            }
        };
        let sound = rows
            && self.draws_per_state > 0
            && self.totals.len() == self.states.len() * layout.topics
            && self.totals.iter().all(|total| total.is_finite())
            && self.states.iter().all(|at| {
                at.coefficients.len() == width
                    && at.coefficients.iter().chain([&at.scale.ln()]).all(|x| x.is_finite())
            });
        ensure(sound, "The fit is damaged: its counts do not match its customers and items.")?;
        Ok(self)
    }

    pub fn draws(&self) -> usize {
        self.states.len() * self.draws_per_state
    }

    /// Makes topic `order[k]` topic `k`.
    pub fn reorder(&mut self, order: &[usize], monitor: &Monitor) -> Result<()> {
        let shuffle = |values: &[f64]| -> Vec<f64> {
            values.chunks(order.len()).flat_map(|row| order.iter().map(|&from| row[from])).collect()
        };
        self.states.iter_mut().for_each(|at| *at = at.reordered(order));
        self.totals = shuffle(&self.totals);
        match &mut self.rows {
            Rows::Expected(counts) => *counts = shuffle(counts),
            Rows::Packed { bytes, ends } => {
                let (old, places, mut cells) = (std::mem::take(bytes), inverse(order), Vec::new());
                let mut reader = old.iter();
                bytes.reserve(old.len());
                for end in ends {
                    for _ in &self.states {
                        read_row(&mut reader, order.len(), &mut cells);
                        write_row(&cells, &places, bytes);
                    }
                    *end = bytes.len();
                    monitor.check()?;
                }
            }
        }
        Ok(())
    }

    /// Hands `visit` each `wanted` state in turn, with the parameters of its Dirichlet posterior
    /// that lie in `row`.
    pub fn shapes(
        &self,
        priors: &Priors,
        row: usize,
        wanted: impl Fn(usize) -> bool,
        mut visit: impl FnMut(usize, &[f64]),
    ) {
        let (layout, item) = (priors.layout, row.checked_sub(priors.layout.customers));
        let (mut shapes, mut cells) = (vec![0.0; layout.topics], Vec::new());
        let keywords = item.map_or(&[][..], |item| priors.keywords_of(item));
        let mut reader = match &self.rows {
            Rows::Packed { bytes, ends } => {
                bytes[if row == 0 { 0 } else { ends[row - 1] }..ends[row]].iter()
            }
            Rows::Expected(_) => [].iter(),
        };
        for (state, at) in self.states.iter().enumerate() {
            read_row(&mut reader, layout.topics, &mut cells);
            if !wanted(state) {
                continue;
            }
            match item {
                Some(item) => shapes.fill(at.scale * priors.item_weight(item)),
                None => {
                    let group = priors.design.group[row] as usize;
                    alpha_of(&priors.design, group, &at.coefficients, &mut shapes);
                }
            }
            keywords.iter().for_each(|word| shapes[word.topic] += f64::from(word.count));
            cells.iter().for_each(|cell| shapes[cell.topic as usize] += f64::from(cell.count));
            if let Rows::Expected(counts) = &self.rows {
                add_scaled(&mut shapes, 1.0, &counts[row * layout.topics..]);
            }
            visit(state, &shapes);
        }
    }

    /// For each state and topic, the sum of the parameters of `phi`.
    pub fn topic_shapes(&self, priors: &Priors) -> Vec<f64> {
        let (weight, keywords) = (priors.total_weight(), &priors.keyword_totals());
        let states = self.states.iter().zip(self.totals.chunks(keywords.len()));
        let sums = states.flat_map(|(at, totals)| {
            totals.iter().zip(keywords).map(move |(total, extra)| total + extra + at.scale * weight)
        });
        sums.collect()
    }

    /// The posterior means of `theta` and `phi`, row by row, free of the noise of drawing them.
    pub fn means(&self, priors: &Priors, monitor: &Monitor) -> Result<Vec<f64>> {
        let (layout, share) = (priors.layout, 1.0 / self.states.len() as f64);
        let factors: Vec<f64> = self.topic_shapes(priors).iter().map(|sum| share / sum).collect();
        let mut means = vec![0.0; layout.size()];
        means.par_chunks_mut(layout.topics).enumerate().try_for_each(|(row, means)| {
            let add = |state: usize, shapes: &[f64]| {
                if row < layout.customers {
                    return add_scaled(means, share / sum(shapes), shapes);
                }
                let parts = shapes.iter().zip(&factors[state * layout.topics..]);
                means.iter_mut().zip(parts).for_each(|(mean, (x, factor))| *mean += x * factor);
            };
            self.shapes(priors, row, |_| true, add);
            monitor.check()
        })?;
        Ok(means)
    }
}
