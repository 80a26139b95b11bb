//! The maps between the free, the working and the reported form of one block of parameters.

mod coefficients;
mod covariance;
mod dispersion;
mod log_odds;
mod predicted_dispersion;
mod scaling;
mod simplex;
mod spread;

pub use coefficients::Coefficients;
pub use covariance::{Covariance, expand, lower_index, read_whitener, write_whitener};
pub use dispersion::{Dispersion, Narrowing};
pub use log_odds::LogOdds;
pub use predicted_dispersion::PredictedDispersion;
pub use scaling::Scaling;
pub use simplex::Simplex;
pub use spread::{Spread, factor_index, read_factor};

/// One block's parameters, with the working ones of the block that it reads.
#[derive(Clone, Copy)]
pub struct Values<'a> {
    pub free: &'a [f64],
    pub working: &'a [f64],
    pub parent: &'a [f64],
}

/// The provided methods are those of one number that is the same in all three forms.
pub trait Transform: Send + Sync {
    fn free(&self) -> usize {
        1
    }

    fn working(&self) -> usize {
        self.free()
    }

    fn decode(&self, free: &[f64], _parent: &[f64], working: &mut [f64]) {
        working.copy_from_slice(free);
    }

    /// The inverse of `decode`. Values out of range move to just inside it.
    fn encode(&self, working: &[f64], _parent: &[f64], free: &mut [f64]) {
        free.copy_from_slice(working);
    }

    /// That of `decode`, with any constant of `report`.
    fn ln_jacobian(&self, _values: Values) -> f64 {
        0.0
    }

    /// Carries `slope`, which it may overwrite, back through `decode`, and adds the gradient of
    /// `ln_jacobian`.
    fn pull_back(&self, _: Values, slope: &mut [f64], _by_parent: &mut [f64], by_free: &mut [f64]) {
        by_free[0] += slope[0];
    }

    fn report(&self, working: &[f64], reported: &mut [f64]) {
        reported.copy_from_slice(working);
    }

    /// The inverse of `report`, for fits that stored only reported draws.
    fn recover(&self, reported: &[f64], working: &mut [f64]) {
        working.copy_from_slice(reported);
    }
}

pub struct Unchanged;

impl Transform for Unchanged {}
