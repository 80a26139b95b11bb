//! How far the components differ from each other. A copy of a component costs the evidence almost
//! nothing, so k is chosen under a non-local prior (Fúquene, Steel and Rossell 2019), which only
//! reweights the draws.

use crate::Result;
use crate::model::{Class, Evaluation, Model};
use crate::vector::sum;

/// Rows over which a distance is averaged.
const ROWS: usize = 64;
/// A pair counts as distinct with probability `1 - exp(-SHARPNESS * distance)`. For two normals
/// that is 0.39 at a gap of one standard deviation, and 0.86 at two.
const SHARPNESS: f64 = 4.0;
/// A component counts as occupied with probability `1 - exp(-units / FEW_UNITS)`.
const FEW_UNITS: f64 = 3.0;

/// Measures Bhattacharyya distances between the components' distributions of a typical unit.
pub struct Distances<'a> {
    sample: Model<'a>,
    rows_per_unit: f64,
    units: f64,
}

impl<'a> Distances<'a> {
    pub fn new(model: &Model<'a>) -> Result<Self> {
        let (data, total) = (model.data, sum(model.data.frequency));
        let mut passed = 0.0;
        let rows = data.frequency.iter().enumerate().flat_map(|(row, frequency)| {
            let due = |passed: f64| (passed / total * ROWS as f64).round() as usize;
            let before = due(passed);
            passed += frequency;
            std::iter::repeat_n(row, due(passed) - before)
        });
        let sample = Model::over(model.spec, data, &data.units(rows))?;
        Ok(Self { sample, rows_per_unit: total / model.units(), units: model.units() })
    }

    /// That of each pair of components.
    fn of<'b>(&'b self, working: &'b [f64]) -> impl Iterator<Item = f64> + 'b {
        let pairs = (0..self.sample.k()).flat_map(|b| (0..b).map(move |a| (a, b)));
        pairs.map(|(a, b)| {
            let (a, b) = (Class::new(working, a), Class::new(working, b));
            // `max` also replaces NaN.
            (self.rows_per_unit * self.sample.batches[0].rows.distance(a, b)).max(0.0)
        })
    }

    /// Each component's average weight.
    pub fn weights(&self, working: &[f64]) -> Vec<f64> {
        let (Model { batches, layout, .. }, k) = (&self.sample, self.sample.k());
        let (mut at, units) = (Evaluation::new(batches, k), batches[0].block.units());
        batches[0].evaluate_priors(layout, working, &mut at);
        let count = units.sources.len();
        at.weight.chunks(units.padded()).take(k).map(|w| sum(&w[..count]) / count as f64).collect()
    }

    /// The probability that all components count as occupied, and as distinct from each other.
    pub fn all_distinct(&self, working: &[f64]) -> f64 {
        let weights = self.weights(working).into_iter().filter(|_| self.sample.k() > 1);
        let rates = weights.map(|weight| weight * self.units / FEW_UNITS);
        let rates = rates.chain(self.of(working).map(|distance| SHARPNESS * distance));
        rates.map(|rate| -(-rate).exp_m1()).product()
    }
}
