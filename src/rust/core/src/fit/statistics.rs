//! The sufficient statistics of a conjugate model's units.

use super::tuning::{MOST_IMPUTED, MOST_REPEATS, MOST_STATISTICS};
use crate::model::spec::EmissionSpec;
use crate::model::{Model, conjugate};

/// Those of every distinct unit, in the order of the batches.
pub struct Statistics {
    values: Vec<f64>,
    pub len: usize,
    pub frequency: Vec<f64>,
    /// The distinct unit behind each unit.
    pub copies: Vec<u32>,
    /// The units whose statistics depend on missing cells, each with its rows and their
    /// frequencies.
    pub holed: Vec<(usize, Vec<(usize, f64)>)>,
    /// Whether EM on them leads to the posterior's peaks.
    pub suits_em: bool,
}

impl Statistics {
    /// None unless the model is conjugate, and augmenting its data is affordable.
    pub fn new(model: &Model) -> Option<Self> {
        let (form, _) = conjugate::of(model)?;
        let (len, frequency) = (form.statistics(), model.frequencies());
        let affordable = len * frequency.len() <= MOST_STATISTICS
            && model.units() <= MOST_REPEATS * (frequency.len() as f64 + 100.0);
        let mut values = vec![0.0; affordable.then_some(len * frequency.len())?];
        let (mut copies, mut holed) = (Vec::new(), Vec::new());
        let blocks = model.batches.iter().map(|batch| &batch.block);
        let units =
            blocks.flat_map(|block| (0..block.units().sources.len()).map(move |u| (block, u)));
        for (distinct, ((block, unit), statistics)) in units.zip(values.chunks_mut(len)).enumerate()
        {
            let times = |row| if block.groups.is_some() { block.rows.frequency[row] } else { 1.0 };
            let rows = block.rows_of(unit).map(|row| (block.rows.source(row), times(row)));
            statistics[0] = 1.0;
            rows.clone().for_each(|(row, times)| form.add_row(row, times, statistics));
            let own = copies.len()..copies.len() + frequency[distinct] as usize;
            copies.resize(own.end, distinct as u32);
            if rows.clone().any(|(row, _)| form.has_holes(row)) {
                holed.extend(own.map(|unit| (unit, rows.clone().collect())));
            }
        }
        let rows: f64 = model.data.frequency.iter().sum();
        let suits_em = holed.is_empty()
            && matches!(&model.spec.emissions[..], [only] if !matches!(only, EmissionSpec::Regression(_)));
        (holed.is_empty() || rows * len as f64 <= MOST_IMPUTED).then_some(Self {
            values,
            len,
            copies,
            frequency,
            holed,
            suits_em,
        })
    }

    #[inline(always)]
    pub fn of(&self, distinct: usize) -> &[f64] {
        &self.values[distinct * self.len..][..self.len]
    }
}

/// One chain's statistics of every unit, with its own draws for the holes.
pub struct Completed<'a> {
    shared: &'a Statistics,
    /// Empty if there are no holes.
    values: Vec<f64>,
}

impl<'a> Completed<'a> {
    pub fn new(shared: &'a Statistics) -> Self {
        let copies = shared.copies.iter().take_while(|_| !shared.holed.is_empty());
        Self { shared, values: copies.flat_map(|&own| shared.of(own as usize)).copied().collect() }
    }

    #[inline(always)]
    pub fn of(&self, unit: usize) -> &[f64] {
        match self.values.is_empty() {
            true => self.shared.of(self.shared.copies[unit] as usize),
            false => &self.values[unit * self.shared.len..][..self.shared.len],
        }
    }

    /// Only for a unit with holes.
    pub fn of_mut(&mut self, unit: usize) -> &mut [f64] {
        &mut self.values[unit * self.shared.len..][..self.shared.len]
    }
}
