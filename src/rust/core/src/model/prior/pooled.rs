//! Lognormal dispersions about a level that is learnt from all components. The level is normal
//! too, so it is integrated out.

use super::{LogPrior, Prior, Slopes, State};
use crate::model::layout::Place;
use crate::model::spec::Pooling;
use crate::vector::math::HALF_LN_TAU;

pub struct Pooled {
    centre: f64,
    precision: f64,
    /// The level's posterior mean, per unit of the summed deviations from the centre.
    shrinkage: f64,
    ln_normaliser: f64,
    place: Place,
    k: usize,
}

impl Pooled {
    pub fn new(Pooling { centre, level, within }: Pooling, place: Place, k: usize) -> Self {
        let count = k as f64;
        let variance_of_sum = within * within + count * level * level;
        Self {
            centre,
            precision: within.powi(-2),
            shrinkage: level * level / variance_of_sum,
            ln_normaliser: count * HALF_LN_TAU
                + (count - 1.0) * within.ln()
                + 0.5 * variance_of_sum.ln(),
            place,
            k,
        }
    }
}

impl Prior for Pooled {
    fn places(&self) -> Vec<usize> {
        self.place.indices(self.k)
    }

    fn add(&self, state: State, slopes: &mut Slopes) -> LogPrior {
        let deviation = |at: usize| state.working[at] - self.centre;
        let level = self.shrinkage * self.place.starts(self.k).map(deviation).sum::<f64>();
        let mut total = LogPrior { density: -self.ln_normaliser, jacobian: 0.0 };
        for at in self.place.starts(self.k) {
            let (pull, ln) = ((deviation(at) - level) * self.precision, state.working[at]);
            total += LogPrior { density: -0.5 * deviation(at) * pull - ln, jacobian: ln };
            slopes.by_working[at] -= pull;
        }
        total
    }
}
