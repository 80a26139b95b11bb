//! Runs a quantity over all draws, batch by batch, so that only what is asked for is ever held.

use super::Quantity;
use super::reader::Reader;
use crate::model::data::Entries;
use crate::model::{Batch, Model};
use crate::random::stream;
use crate::vector::add_scaled;
use crate::{Monitor, Result};
use rayon::prelude::*;

pub struct Prediction<'a> {
    pub model: &'a Model<'a>,
    pub monitor: &'a Monitor,
    /// The working parameters of each draw.
    pub draws: &'a [Vec<f64>],
    pub quantity: Quantity,
    pub seed: u64,
}

impl Prediction<'_> {
    fn entries<'b>(&self, batch: &'b Batch) -> &'b Entries {
        if self.quantity.is_per_unit() { batch.block.units() } else { &batch.block.rows }
    }

    /// The number of rows, or of units, in the order in which the model holds them.
    pub fn count(&self) -> usize {
        self.model.batches.iter().map(|batch| self.entries(batch).sources.len()).sum()
    }

    /// Each entry's row of the table.
    pub fn sources(&self) -> impl Iterator<Item = usize> {
        self.model.batches.iter().flat_map(|batch| self.entries(batch).sources.iter().copied())
    }

    /// Shares out one sink per entry among the batches, and runs `fill` on them in parallel.
    fn each_batch<S: Send>(
        &self,
        mut sinks: &mut [S],
        fill: impl Fn(usize, &mut [S]) -> Result<()> + Sync,
    ) -> Result<()> {
        self.monitor.plan(self.model.batches.len() * self.draws.len());
        let share = |batch| {
            let (own, rest) =
                std::mem::take(&mut sinks).split_at_mut(self.entries(batch).sources.len());
            sinks = rest;
            own
        };
        let shares: Vec<&mut [S]> = self.model.batches.iter().map(share).collect();
        shares.into_par_iter().enumerate().try_for_each(|(index, sinks)| fill(index, sinks))
    }

    /// Calls `take(draw, values)` for each draw, with the batch's padded columns end to end.
    fn each_draw(&self, index: usize, mut take: impl FnMut(usize, &[f64])) -> Result<()> {
        const REPORT_EVERY: usize = 16;
        let mut reader = Reader::new(self.model, &self.model.batches[index], self.quantity);
        let rng = &mut stream(self.seed, index as u64);
        for (lot, draws) in self.draws.chunks(REPORT_EVERY).enumerate() {
            for (draw, working) in (lot * REPORT_EVERY..).zip(draws) {
                reader.read(self.quantity, working, rng);
                take(draw, &reader.values);
            }
            self.monitor.advance(draws.len())?;
        }
        Ok(())
    }

    /// Hands `take` all draws of each entry, column after column, with that entry's sink.
    pub fn with_draws<S: Send>(
        &self,
        sinks: &mut [S],
        take: impl Fn(&mut [f64], &mut S) + Sync,
    ) -> Result<()> {
        // Draws are turned around in tiles, so that each write fills a cache line.
        const TILE: usize = 8;
        let (count, columns) = (self.draws.len(), self.quantity.columns(self.model.spec));
        self.each_batch(sinks, |index, sinks| {
            let padded = self.entries(&self.model.batches[index]).padded();
            let mut table = vec![0.0; sinks.len() * columns * count];
            let mut tile = vec![0.0; TILE * columns * padded];
            self.each_draw(index, |draw, values| {
                let (size, within) = (columns * padded, draw % TILE);
                tile[within * size..][..size].copy_from_slice(&values[..size]);
                if within + 1 == TILE || draw + 1 == count {
                    for (entry, table) in table.chunks_mut(columns * count).enumerate() {
                        for (column, table) in table.chunks_mut(count).enumerate() {
                            let values = tile[column * padded + entry..].iter().step_by(size);
                            table[draw - within..=draw]
                                .iter_mut()
                                .zip(values)
                                .for_each(|(to, x)| *to = *x);
                        }
                    }
                }
            })?;
            let mut entries = table.chunks_mut(columns * count).zip(sinks);
            entries.try_for_each(|(draws, sink)| self.monitor.check().map(|()| take(draws, sink)))
        })
    }

    /// The posterior means: a row of columns for each entry.
    pub fn means(&self) -> Result<Vec<f64>> {
        let columns = self.quantity.columns(self.model.spec);
        let mut means = vec![0.0; self.count() * columns];
        self.each_batch(&mut means.chunks_mut(columns).collect::<Vec<_>>(), |index, sinks| {
            let padded = self.entries(&self.model.batches[index]).padded();
            let (mut totals, share) = (vec![0.0; columns * padded], 1.0 / self.draws.len() as f64);
            self.each_draw(index, |_, values| add_scaled(&mut totals, share, values))?;
            for (entry, sink) in sinks.iter_mut().enumerate() {
                sink.iter_mut()
                    .zip(totals[entry..].iter().step_by(padded))
                    .for_each(|(to, x)| *to = *x);
            }
            Ok(())
        })?;
        Ok(means)
    }
}
