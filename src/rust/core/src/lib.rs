//! Bayesian models with a hidden class. This crate knows nothing of R.

#[macro_use]
pub mod vector;

pub mod assignment;
pub mod collapse;
pub mod diagnostics;
pub mod error;
pub mod family;
pub mod fit;
pub mod lda;
pub mod mcmc;
pub mod model;
pub mod monitor;
pub mod posterior;
pub mod random;
#[cfg(test)]
mod testing;

pub use error::{Error, Result};
pub use monitor::Monitor;
