//! The distribution of a row within one class.

mod categorical;
mod choice;
mod gated;
mod multinormal;
mod product;
mod regression;

use super::Class;
use super::data::{Block, Data};
use super::layout::Layout;
use super::spec::{EmissionSpec, Spec, ZeroSpec};
use crate::error::Result;
use crate::random::Rng;
use std::ops::Range;

/// Something that is true of each row, given its class.
#[derive(Clone, Copy, PartialEq)]
pub enum Property {
    LinearPredictor,
    /// The linear predictor, through the inverse link.
    Location,
    Dispersion,
    LogDispersion,
    Nu,
    LogNu,
    /// The probability at the gate of one among several responses, and its log odds.
    Gate,
    GateLogit,
    Mean,
    /// The same, but that of a missing cell is given the rest of its row.
    FilledMean,
    /// P(Y = 0).
    Zero,
    /// P(Y <= y) at the observed y.
    AtMost,
    /// P(Y < y) at the observed y.
    Below,
}

/// How missing cells are drawn.
#[derive(Clone, Copy, PartialEq)]
pub enum Cells {
    Afresh,
    /// Given the rest of their rows.
    Filled,
}

/// Given a class, each row's share in it and scratch space, adds the rows' probabilities of some
/// values to `totals`, which has a column for each: `(class, shares, scratch, totals)`.
pub type Masses<'a> = Box<dyn Fn(Class, &[f64], &mut [f64], &mut [f64]) + 'a>;

/// Columns of scratch space that any method may overwrite.
pub const TEMPORARY_COLUMNS: usize = 12;

/// A block of rows, ready to be evaluated under any component.
pub trait Rows: Send + Sync {
    /// How many numbers `log_density` leaves for `add_gradient`, from a block of `rows` rows.
    fn kept(&self, rows: usize) -> usize;

    /// The log of the factor by which a component's dispersion widens the posterior of its mean.
    fn ln_width(&self, _class: Class) -> f64 {
        0.0
    }

    /// Rough nanoseconds per row and component, for the sampler's budget.
    fn cost(&self) -> f64;

    fn log_density(&self, class: Class, out: &mut [f64], kept: &mut [f64], scratch: &mut [f64]);

    /// Adds the gradient of the sum of the rows' log densities, each times its `weight`.
    fn add_gradient(
        &self,
        class: Class,
        weight: &[f64],
        kept: &[f64],
        scratch: &mut [f64],
        slope: &mut [f64],
    );

    fn describe(
        &self,
        class: Class,
        response: usize,
        property: Property,
        out: &mut [f64],
        scratch: &mut [f64],
    );

    /// Prepares for these values of a response, if it is discrete.
    fn masses(&self, _response: usize, _values: Range<usize>) -> Option<Masses<'_>> {
        None
    }

    /// The Bhattacharyya distance between two components, averaged over the rows.
    fn distance(&self, a: Class, b: Class) -> f64;

    /// Draws its responses in the chosen rows into `out`, which has a column for every response.
    fn draw(
        &self,
        class: Class,
        rows: (&[usize], Cells),
        out: &mut [f64],
        scratch: &mut [f64],
        rng: &mut Rng,
    );

    /// Moves a component onto one row, and narrows it by a factor of `exp(-narrowing)`.
    fn centre_on(&self, row: usize, narrowing: f64, component: usize, working: &mut [f64]);
}

pub fn prepare(spec: &Spec, layout: &Layout, data: &Data, block: &Block) -> Result<Box<dyn Rows>> {
    let prepare = |emission: &EmissionSpec| -> Result<Box<dyn Rows>> {
        Ok(match emission {
            EmissionSpec::Regression(response) if matches!(response.zeros, ZeroSpec::None) => {
                Box::new(regression::Regression::new(response, &spec.zeros, layout, data, block)?)
            }
            EmissionSpec::Regression(response) => {
                Box::new(gated::Gated::new(response, layout, data, block)?)
            }
            EmissionSpec::Multinormal(spec) => {
                Box::new(multinormal::Multinormal::new(spec, layout, data, block)?)
            }
            EmissionSpec::Categorical(items) => {
                Box::new(categorical::Categorical::new(items, layout, data, block))
            }
        })
    };
    match (&spec.emissions[..], data.set) {
        ([EmissionSpec::Regression(own)], Some(set)) => {
            Ok(Box::new(choice::Choice::new((own, set), layout, data, block)?))
        }
        ([only], _) => prepare(only),
        (all, _) => {
            let factors = all.iter().map(prepare).collect::<Result<_>>()?;
            Ok(Box::new(product::Product::new(spec, factors)))
        }
    }
}
