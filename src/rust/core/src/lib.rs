//! Bayesian models with a hidden class. This crate knows nothing of R.

#[macro_use]
pub mod vector;

pub mod assignment;
pub mod collapse;
pub mod diagnostics;
pub mod error;
pub mod family;
pub mod lda;
pub mod model;
pub mod monitor;
pub mod posterior;
pub mod random;
pub mod sampler;
#[cfg(test)]
mod testing;

pub use error::{Error, Result};
pub use monitor::Monitor;
