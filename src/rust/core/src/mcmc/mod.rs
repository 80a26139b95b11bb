//! Markov chain Monte Carlo for any density. It knows only a target, normal approximations to it,
//! and moves. `docs/sampler.md` gives each move in formulas, with its source.

pub mod adaptation;
mod chain;
mod distances;
pub mod effort;
mod independence;
mod mode_jump;
mod normal;
mod nuts;
mod nuts_step;
mod optimise;
mod overrelaxation;
mod proposal;
mod target;
#[cfg(test)]
mod tests;

pub use chain::{Chain, DENSITY_COST, Move, State, Tally};
pub use independence::Independence;
pub use mode_jump::ModeJump;
pub use normal::{Normal, scatter};
pub use nuts::{MAX_DEPTH, Nuts, Trajectory};
pub use nuts_step::NutsStep;
pub use optimise::{climb, laplace};
pub use overrelaxation::Overrelaxation;
pub use proposal::{Location, Proposal};
pub use target::{Point, Target};
