//! A normal prior on each component's means that has the shape of the data, so that it turns with
//! them.

use super::{LogPrior, Prior, Slopes, State};
use crate::error::Result;
use crate::model::layout::Place;
use crate::model::spec::MultinormalSpec;
use crate::vector::dot;
use crate::vector::math::HALF_LN_TAU;

pub struct JointNormal {
    precision: Vec<f64>,
    ln_normaliser: f64,
    place: Place,
    k: usize,
}

impl JointNormal {
    pub fn new(spec: &MultinormalSpec, width: f64, place: Place, k: usize) -> Result<Self> {
        let (precision, ln_determinant) = spec.inverse_of_overall(width * width)?;
        let ln_normaliser =
            place.len as f64 * HALF_LN_TAU - 0.5 * ln_determinant + spec.ln_spread();
        Ok(Self { precision, ln_normaliser, place, k })
    }
}

impl Prior for JointNormal {
    fn places(&self) -> Vec<usize> {
        self.place.indices(self.k)
    }

    fn add(&self, state: State, slopes: &mut Slopes) -> LogPrior {
        let mut density = -(self.k as f64) * self.ln_normaliser;
        for c in 0..self.k {
            let mu = &state.working[self.place.of(c)];
            for (row, at) in self.precision.chunks(mu.len()).zip(self.place.of(c)) {
                let pull = dot(row, mu);
                density -= 0.5 * state.working[at] * pull;
                slopes.by_working[at] -= pull;
            }
        }
        LogPrior { density, jacobian: 0.0 }
    }
}
