//! The priors. Each lies on some parameters of all components, and may read any others.

mod coefficient;
mod dirichlet;
mod dispersion;
mod joint_normal;
mod law;
mod lkj;
mod log_odds;
mod pooled;
mod spread;
mod wishart;

pub use coefficient::Coefficient;
pub use dirichlet::Dirichlet;
pub use dispersion::Dispersion;
pub use joint_normal::JointNormal;
pub use law::Law;
pub use lkj::Lkj;
pub use log_odds::LogOdds;
pub use pooled::Pooled;
pub use spread::{Correlations, Deviation};
pub use wishart::Wishart;

use std::sync::Arc;

/// All parameters, in two of their forms.
#[derive(Clone, Copy)]
pub struct State<'a> {
    pub free: &'a [f64],
    pub working: &'a [f64],
}

/// Where gradients are added up. Unless they are `wanted`, it is only scratch.
pub struct Slopes<'a> {
    pub by_free: &'a mut [f64],
    pub by_working: &'a mut [f64],
    pub wanted: bool,
}

pub trait Prior: Send + Sync {
    /// The working parameters that it lies on.
    fn places(&self) -> Vec<usize>;

    /// The log density, with the Jacobian from the working parameters. Adds the gradient of their
    /// sum.
    fn add(&self, state: State, slopes: &mut Slopes) -> LogPrior;

    /// For a prior that the user stated: a flat one on the same variables.
    fn flattened(&self) -> Option<Arc<dyn Prior>> {
        None
    }

    /// How far out in its tails the parameters lie, as half a chi-square; 0 where that is not
    /// known.
    fn surprise(&self, _state: State) -> f64 {
        0.0
    }
}

/// The log prior density of the reported variables, and the log Jacobian of the map to them.
#[derive(Clone, Copy, Debug, Default)]
pub struct LogPrior {
    pub density: f64,
    pub jacobian: f64,
}

impl LogPrior {
    pub fn total(self) -> f64 {
        self.density + self.jacobian
    }
}

impl std::ops::AddAssign for LogPrior {
    fn add_assign(&mut self, other: Self) {
        self.density += other.density;
        self.jacobian += other.jacobian;
    }
}
