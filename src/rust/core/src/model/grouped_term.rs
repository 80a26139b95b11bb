//! A grouped term of a predictor on one block of rows: each row looks up the effects of its level.

use super::layout::Place;
use crate::vector::{Buffer, add_scaled, dot, sum};
use std::ops::Range;

/// Rows of one level are taken together where they come in runs of this mean length.
const LEAST_RUN: usize = 12;

pub struct GroupedTerm {
    /// Each column's effects, level by level.
    pub place: Place,
    levels: Vec<u32>,
    /// The rows of each run with its level, or none if the runs are short.
    runs: Vec<(Range<usize>, usize)>,
    /// None for a column of ones.
    columns: Vec<Option<Buffer>>,
}

impl GroupedTerm {
    pub fn new(place: Place, levels: Vec<u32>, columns: impl Iterator<Item = Buffer>) -> Self {
        let columns = columns.map(|column| column.iter().any(|&x| x != 1.0).then_some(column));
        let run = |end: &mut usize, run: &[u32]| {
            Some((std::mem::replace(end, *end + run.len())..*end, run[0] as usize))
        };
        let mut runs: Vec<_> = levels.chunk_by(|a, b| a == b).scan(0, run).collect();
        if runs.len() * LEAST_RUN > levels.len() {
            runs = Vec::new();
        }
        Self { place, levels, runs, columns: columns.collect() }
    }

    /// How many plain columns would cost as much.
    pub fn cost_in_columns(&self) -> usize {
        self.columns.len() * if self.runs.is_empty() { 5 } else { 2 }
    }

    pub fn divide(&mut self, divisor: f64) {
        for column in &mut self.columns {
            let value = |i: usize| column.as_ref().map_or(1.0, |column| column[i]) / divisor;
            *column = Some(Buffer::from_fn(self.levels.len(), value));
        }
    }

    #[inline(always)]
    pub fn add(&self, effects: &[f64], eta: &mut [f64]) {
        let each = effects.chunks_exact(effects.len() / self.columns.len());
        for (column, effects) in self.columns.iter().zip(each) {
            for (rows, level) in &self.runs {
                let eta = &mut eta[rows.clone()];
                match column {
                    Some(x) => add_scaled(eta, effects[*level], &x[rows.clone()]),
                    None => eta.iter_mut().for_each(|eta| *eta += effects[*level]),
                }
            }
            if !self.runs.is_empty() {
                continue;
            }
            // The bound lets the compiler gather, where a check of each index would not.
            let last = effects.len() - 1;
            let rows = eta.iter_mut().zip(&self.levels);
            let rows = rows.map(|(eta, &level)| (eta, effects[last.min(level as usize)]));
            match column {
                Some(x) => rows.zip(x.iter()).for_each(|((eta, effect), x)| *eta += effect * x),
                None => rows.for_each(|(eta, effect)| *eta += effect),
            }
        }
    }

    #[inline(always)]
    pub fn add_gradient(&self, by_eta: &[f64], gradient: &mut [f64]) {
        let each = gradient.chunks_exact_mut(gradient.len() / self.columns.len());
        for (column, gradient) in self.columns.iter().zip(each) {
            for (rows, level) in &self.runs {
                let by_eta = &by_eta[rows.clone()];
                gradient[*level] += match column {
                    Some(x) => dot(by_eta, &x[rows.clone()]),
                    None => sum(by_eta),
                };
            }
            if !self.runs.is_empty() {
                continue;
            }
            let rows = by_eta.iter().zip(&self.levels);
            match column {
                Some(x) => {
                    rows.zip(x.iter()).for_each(|((by, &l), x)| gradient[l as usize] += by * x);
                }
                None => rows.for_each(|(by, &level)| gradient[level as usize] += by),
            }
        }
    }
}
