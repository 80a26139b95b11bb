//! The parameters in their three forms, and the priors on them.
//!
//! - *Free*: the sampler's coordinates, unconstrained and of about unit scale.
//! - *Working*: what the likelihood reads, such as a log standard deviation or log weights.
//! - *Reported*: what the user sees and sets priors on. It has one number per working one.

mod coefficients;
mod covariance;
mod dispersed;
mod log_odds;
mod simplex;
mod space;

pub use coefficients::Coefficients;
pub use covariance::{lower_index, regress_on_earlier};
pub use space::Space;

use super::prior::LogPrior;

/// A set of parameters that is transformed as one.
trait Parameters: Send + Sync {
    fn free(&self) -> usize;

    fn working(&self) -> usize {
        self.free()
    }

    fn decode(&self, free: &[f64], working: &mut [f64]);

    /// The inverse of `decode`. Values out of range move to just inside it.
    fn encode(&self, working: &[f64], free: &mut [f64]);

    /// The log prior. `slope` holds the likelihood's gradient by the working parameters, and may be
    /// overwritten; `gradient` receives the posterior's by the free ones.
    fn finish(&self, working: &[f64], slope: &mut [f64], gradient: &mut [f64]) -> LogPrior;

    /// Like `finish`, for a caller that will not read the gradient.
    fn prior(&self, working: &[f64], slope: &mut [f64], gradient: &mut [f64]) -> LogPrior {
        self.finish(working, slope, gradient)
    }

    fn report(&self, working: &[f64], reported: &mut [f64]);

    fn recover(&self, reported: &[f64], working: &mut [f64]);
}
