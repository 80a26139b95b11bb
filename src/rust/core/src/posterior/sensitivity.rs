//! How much each variable depends on its prior, by power-scaling (Kallioinen, Paananen, Bürkner and
//! Vehtari 2024). Raising a prior to a power reweights the draws, so the derivative of any
//! expectation by that power is a covariance with the log prior.

use crate::diagnostics::{mean, normal_scores};
use crate::model::layout::Layout;
use crate::model::prior::{Slopes, State};

/// For each reported parameter: how fast its posterior moves and narrows, in standard deviations,
/// as its prior gains weight. The prior is taken on the working scale, where a vague one is flat.
pub fn to_priors(layout: &Layout, draws: &[&[f64]]) -> Vec<f64> {
    let (mut by_free, mut by_working) = (vec![0.0; layout.dimension()], vec![0.0; layout.width()]);
    let slopes = &mut Slopes { by_free: &mut by_free, by_working: &mut by_working, wanted: false };
    let (mut log_priors, mut reported) = (vec![Vec::new(); layout.priors.len()], Vec::new());
    for free in draws {
        let mut row = layout.decoded(free);
        let working = &row.clone();
        for (prior, log_prior) in layout.priors.iter().zip(&mut log_priors) {
            log_prior.push(prior.add(State { free, working }, slopes).total());
        }
        layout.report(working, &mut row);
        reported.push(row);
    }
    let mut sensitivities = vec![0.0; layout.width()];
    for (prior, log_prior) in layout.priors.iter().zip(log_priors) {
        let centre = mean(&log_prior);
        for place in prior.places() {
            let scores = normal_scores(&reported.iter().map(|row| row[place]).collect::<Vec<_>>());
            let covariance = |power: i32| {
                let terms =
                    scores.iter().zip(&log_prior).map(|(z, x)| z.powi(power) * (x - centre));
                terms.sum::<f64>() / draws.len() as f64
            };
            sensitivities[place] = covariance(1).hypot(0.5 * covariance(2));
        }
    }
    sensitivities
}
