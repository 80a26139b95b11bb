//! A Gaussian or lognormal response that is independent of the others, under the default priors.
//! The statistics count its cells, and sum them and their squares, standardised. Given the level of
//! the sigmas, the stand-in for their prior is an inverse gamma; that for a mean's is flat.

use super::{Conjugate, Noise, ln_normal, normal_prior};
use crate::model::Model;
use crate::model::layout::{Place, Role};
use crate::model::spec::{DispersionForm, DispersionPrior, Pooling, ResponseSpec};
use crate::model::transform::Narrowing;
use crate::vector::math::HALF_LN_TAU;
use statrs::function::gamma::{digamma, ln_gamma};

const CELLS: usize = 1;
const SUM: usize = 2;
const SQUARES: usize = 3;
/// With this shape, the log of an inverse gamma varies about as much as that of a pooled variance.
const SHAPE: f64 = 0.45;

pub struct Normal<'a> {
    spec: &'a ResponseSpec,
    y: &'a [f64],
    k: usize,
    mean_prior: (f64, f64),
    pooling: Pooling,
    narrowing: Option<Narrowing>,
    mu: Place,
    sigma: Place,
    /// As last drawn, for standardised sigmas: their level, and the scale of their stand-in.
    level: f64,
    scale: f64,
}

impl<'a> Normal<'a> {
    pub fn new(spec: &'a ResponseSpec, model: &Model<'a>) -> Option<Self> {
        let dispersion = spec
            .dispersion
            .as_ref()
            .filter(|_| spec.family.dispersion_widens() && spec.nu.is_none())?;
        let DispersionForm::Plain { prior, shared: false, .. } = &dispersion.form else {
            return None;
        };
        let DispersionPrior::Pooled(pooling) = prior.common else { return None };
        Some(Self {
            spec,
            y: model.data.response(spec.index),
            k: model.k(),
            mean_prior: normal_prior(spec)?,
            pooling,
            narrowing: dispersion.rounding.map(|by| Narrowing::new(spec.family, &spec.mean, by)),
            mu: model.layout.place(Role::Mean(spec.index)),
            sigma: model.layout.place(Role::Dispersion(spec.index)),
            level: 0.0,
            scale: 1.0,
        })
    }

    /// The mean of some cells, and the shape and the scale of their variance's posterior.
    fn posterior(&self, statistics: &[f64]) -> (f64, f64, f64) {
        let mean = statistics[SUM] / statistics[CELLS];
        let scatter = (statistics[SQUARES] - mean * statistics[SUM]).max(0.0);
        (mean, SHAPE + 0.5 * (statistics[CELLS] - 1.0), self.scale + 0.5 * scatter)
    }
}

impl Conjugate for Normal<'_> {
    fn statistics(&self) -> usize {
        SQUARES + 1
    }

    fn add_row(&self, row: usize, frequency: f64, statistics: &mut [f64]) {
        let ResponseSpec { family, mean, .. } = self.spec;
        let z = (family.typical_eta(self.y[row], 1.0) - mean.location) / mean.spread;
        if !z.is_nan() {
            crate::vector::add_scaled(&mut statistics[CELLS..], frequency, &[1.0, z, z * z]);
        }
    }

    fn update_common(&mut self, _: &[f64], working: &mut [f64], noise: &mut Noise) {
        let Pooling { centre, level, within } = self.pooling;
        let precision = level.powi(-2) + self.k as f64 * within.powi(-2);
        let pull: f64 =
            self.sigma.starts(self.k).map(|at| (working[at] - centre) / within.powi(2)).sum();
        self.level = centre + pull / precision + noise.normal() / precision.sqrt()
            - self.spec.mean.spread.ln();
        self.scale = (2.0 * self.level + digamma(SHAPE)).exp();
    }

    fn propose(
        &self,
        c: usize,
        statistics: &[f64],
        working: &mut [f64],
        noise: &mut Noise,
    ) -> bool {
        let (mu, ln_sigma) = if statistics[CELLS] == 0.0 {
            let mu = self.mean_prior.0 + self.mean_prior.1 * noise.normal();
            (mu, self.level + self.pooling.within * noise.normal())
        } else {
            let (mean, shape, scale) = self.posterior(statistics);
            let variance = scale / noise.gamma(shape);
            (mean + (variance / statistics[CELLS]).sqrt() * noise.normal(), 0.5 * variance.ln())
        };
        working[self.mu.of(c).start] = mu;
        working[self.sigma.of(c).start] = ln_sigma + self.spec.mean.spread.ln();
        true
    }

    fn ln_marginal(&self, _: usize, statistics: &[f64]) -> f64 {
        if statistics[CELLS] == 0.0 {
            return 0.0;
        }
        let (mean, shape, scale) = self.posterior(statistics);
        let of_mean = ln_normal(mean, self.mean_prior) + HALF_LN_TAU - 0.5 * statistics[CELLS].ln();
        of_mean + ln_gamma(shape) - shape * scale.ln() - ln_gamma(SHAPE) + SHAPE * self.scale.ln()
    }

    fn ln_excess(&self, c: usize, statistics: &[f64], working: &[f64]) -> f64 {
        let (mu, ln_sigma) = (&working[self.mu.of(c)], working[self.sigma.of(c).start]);
        if self
            .narrowing
            .as_ref()
            .and_then(|own| own.cut(mu))
            .is_some_and(|(cut, _)| ln_sigma <= cut.ln)
        {
            return f64::NEG_INFINITY;
        } else if statistics[CELLS] == 0.0 {
            return 0.0;
        }
        let ln_sigma = ln_sigma - self.spec.mean.spread.ln();
        let scaled = self.scale * (-2.0 * ln_sigma).exp();
        let stand_in = std::f64::consts::LN_2 + SHAPE * scaled.ln() - scaled - ln_gamma(SHAPE);
        ln_normal(mu[0], self.mean_prior) - ln_normal(self.posterior(statistics).0, self.mean_prior)
            + (ln_normal(ln_sigma, (self.level, self.pooling.within)) - stand_in)
    }

    fn predictive(&self, _: usize, statistics: &[f64], weights: &mut [f64]) {
        let (mean, precision) = if statistics[CELLS] == 0.0 {
            (self.mean_prior.0, self.mean_prior.1.powi(-2))
        } else {
            // The mean is uncertain too.
            let (mean, shape, scale) = self.posterior(statistics);
            (
                mean,
                1.0 / ((scale / shape + (2.0 * self.level).exp() / statistics[CELLS])
                    * (1.0 + 1.0 / statistics[CELLS])),
            )
        };
        weights[CELLS] = 0.5 * (precision.ln() - precision * mean * mean);
        (weights[SUM], weights[SQUARES]) = (precision * mean, -0.5 * precision);
    }

    fn cost(&self) -> f64 {
        200.0
    }
}
