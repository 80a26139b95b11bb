//! Independent priors on a covariance's standard deviations, and an LKJ prior on its correlations.

use super::{LogPrior, Prior, Slopes, State};
use crate::error::{Result, ensure};
use crate::model::layout::Place;
use crate::model::spec::{DispersionLaw, LkjSpec, MeasurementSpec};
use crate::model::transform::{expand, lower_index};
use statrs::function::beta::ln_beta;
use std::f64::consts::LN_2;
use std::sync::Arc;

#[derive(Clone)]
pub struct Lkj {
    /// Each measurement's prior, and the log of the spread that standardised it.
    sigmas: Vec<(DispersionLaw, f64)>,
    lkj: LkjSpec,
    ln_normaliser: f64,
    place: Place,
    k: usize,
}

impl Lkj {
    pub fn new(
        measurements: &[MeasurementSpec],
        laws: &[DispersionLaw],
        lkj: LkjSpec,
        place: Place,
        k: usize,
    ) -> Result<Self> {
        ensure(laws.len() == measurements.len(), "The fit is damaged: `sigma` has no prior.")?;
        let (mut sigmas, mut ln_normaliser, eta) = (Vec::new(), 0.0, lkj.eta);
        for (j, (measurement, law)) in measurements.iter().zip(laws).enumerate() {
            let law = law.truncated()?;
            let (earlier, later) = (j as f64, (laws.len() - 1 - j) as f64);
            if j > 0 {
                let shape = eta + 0.5 * (earlier - 1.0);
                ln_normaliser +=
                    earlier * ((2.0 * eta - 2.0 + earlier) * LN_2 + ln_beta(shape, shape));
            }
            if let Some(rounding) = measurement.rounding {
                // Under LKJ, the share of variance that earlier measurements leave has this beta
                // law.
                let shapes = (eta + 0.5 * later, 0.5 * earlier);
                ln_normaliser += mass_above_cut(&law, rounding.ln(), shapes).ln();
            }
            sigmas.push((law, measurement.mean.spread.ln()));
        }
        Ok(Self { sigmas, lkj, ln_normaliser, place, k })
    }
}

/// P(sigma * sqrt(B) > cut) for B ~ beta(a, b), by the midpoint rule in B = sin^2(angle).
fn mass_above_cut(prior: &DispersionLaw, ln_cut: f64, (a, b): (f64, f64)) -> f64 {
    const POINTS: usize = 100;
    if b == 0.0 {
        return prior.mass(ln_cut, true);
    }
    let (mut mass, mut total) = (0.0, 0.0);
    for point in 0..POINTS {
        let angle = (point as f64 + 0.5) / POINTS as f64 * std::f64::consts::FRAC_PI_2;
        let weight = angle.sin().powf(2.0 * a - 1.0) * angle.cos().powf(2.0 * b - 1.0);
        mass += weight * prior.mass(ln_cut - angle.sin().ln(), true);
        total += weight;
    }
    mass / total
}

impl Prior for Lkj {
    fn places(&self) -> Vec<usize> {
        self.place.indices(self.k)
    }

    fn add(&self, state: State, slopes: &mut Slopes) -> LogPrior {
        let (size, wanted, mut total) = (self.sigmas.len(), slopes.wanted, LogPrior::default());
        let determinant = 2.0 * (self.lkj.eta - 1.0);
        for start in self.place.starts(self.k) {
            total.density -= self.ln_normaliser;
            let working = &state.working[start..];
            let (by_tau, by_slopes) = slopes.by_working[start..].split_at_mut(size);
            expand(working, size, wanted, |j, row, residual, covariances| {
                let ((law, ln_spread), ln_sd) = (&self.sigmas[j], 0.5 * covariances[j].ln());
                let (density, by_ln_sd) = law.at_ln(ln_sd + ln_spread);
                let power = 2.0 * (size - j) as f64;
                total += LogPrior {
                    density: density + determinant * (working[j] - ln_sd),
                    jacobian: ln_spread + power * working[j] - size as f64 * ln_sd,
                };
                by_tau[j] += determinant + power;
                let pull = (by_ln_sd - determinant - size as f64) / covariances[j];
                for m in (0..=j).filter(|_| wanted) {
                    by_tau[m] += pull * row[m] * row[m] * residual[m];
                    let by_slopes = &mut by_slopes[lower_index(m, 0)..][..m];
                    by_slopes
                        .iter_mut()
                        .zip(covariances)
                        .for_each(|(g, c)| *g += pull * row[m] * c);
                }
            });
        }
        total
    }

    fn flattened(&self) -> Option<Arc<dyn Prior>> {
        let mut flat = self.clone();
        flat.lkj.eta = 1.0;
        let stated = flat.sigmas.iter_mut().filter(|(sigma, _)| sigma.law.stated);
        let changed = stated.map(|(sigma, _)| *sigma = DispersionLaw::FLAT).count();
        (changed > 0 || self.lkj.stated).then(|| Arc::new(flat) as _)
    }

    fn surprise(&self, state: State) -> f64 {
        let mut total = 0.0;
        for start in self.place.starts(self.k) {
            expand(&state.working[start..], self.sigmas.len(), false, |j, _, _, covariances| {
                let (law, ln_spread) = &self.sigmas[j];
                total += law.surprise(0.5 * covariances[j].ln() + ln_spread);
            });
        }
        total
    }
}
