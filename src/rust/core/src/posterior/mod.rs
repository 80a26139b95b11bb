//! What is computed from draws: labels, modes, predictions and the evidence.

pub mod array;
pub mod distinct;
pub mod effects;
pub mod evidence;
mod individual;
pub mod maximum;
pub mod modes;
pub mod ordering;
pub mod predict;
mod quantity;
mod reader;
pub mod reduce;
pub mod relabel;
pub mod sensitivity;

pub use quantity::{Classes, Quantity, Values};

use crate::error::{Result, ensure};
use crate::model::layout::Layout;
use crate::model::prior::{Slopes, State};
use crate::random::stream;

/// A column-major table of the reported parameters, `lprior` and `lp__`. `heights` holds the last.
pub fn report(layout: &Layout, points: &[Vec<f64>], heights: &[f64]) -> Vec<f64> {
    let (draws, width) = (points.len(), layout.width());
    let mut table = vec![0.0; draws * (width + 2)];
    let (mut working, mut row) = (vec![0.0; width], vec![0.0; width + 2]);
    let (mut by_working, mut by_free) = (vec![0.0; width], vec![0.0; layout.dimension()]);
    let slopes = &mut Slopes { by_free: &mut by_free, by_working: &mut by_working, wanted: false };
    for (draw, (free, &log_density)) in points.iter().zip(heights).enumerate() {
        layout.decode(free, &mut working);
        layout.report(&working, &mut row);
        let state = State { free, working: &working };
        row[width] = layout.log_prior(state, slopes).density;
        row[width + 1] = log_density;
        row.iter().enumerate().for_each(|(j, &value)| table[j * draws + draw] = value);
    }
    table
}

/// Draws as a fit stores them: the free parameters of one after another.
#[derive(Clone, Copy)]
pub struct Stored<'a> {
    pub values: &'a [f64],
    pub count: usize,
    /// Their effects, likewise; NaN for a level that is new. If there are none, all are 0.
    pub effects: &'a [f64],
    /// From which new levels are drawn.
    pub seed: u64,
}

impl<'a> Stored<'a> {
    pub fn free(self, layout: &Layout) -> Result<Vec<&'a [f64]>> {
        let (Self { values, count, .. }, size) = (self, layout.dimension());
        let whole =
            count > 0 && values.len() == count * size && values.iter().all(|x| x.is_finite());
        ensure(whole, "The fit is damaged: its draws do not match its model.")?;
        Ok((0..count).map(|draw| &values[draw * size..][..size]).collect())
    }

    pub fn working(self, layout: &Layout) -> Result<Vec<Vec<f64>>> {
        let size = layout.extent() - layout.width();
        let fits = [0, size * self.count].contains(&self.effects.len());
        ensure(fits, "The fit is damaged: its effects do not match its model.")?;
        let rng = &mut stream(self.seed, u64::MAX);
        let decode = |(draw, free): (usize, &[f64])| {
            let mut working = layout.decoded(free);
            if !self.effects.is_empty() {
                working[layout.width()..].copy_from_slice(&self.effects[draw * size..][..size]);
                effects::draw_new_levels(layout, &mut working, rng);
            }
            working
        };
        Ok(self.free(layout)?.into_iter().enumerate().map(decode).collect())
    }
}
