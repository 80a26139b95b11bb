//! A Poisson response among several. The statistics count its cells, and sum them. The stand-in for
//! the lognormal prior of a rate is Jeffreys's.

use super::{Conjugate, Noise, ln_normal, normal_prior};
use crate::model::Model;
use crate::model::layout::{Place, Role};
use crate::model::spec::ResponseSpec;
use statrs::function::gamma::ln_gamma;

const CELLS: usize = 1;
const SUM: usize = 2;
const SHAPE: f64 = 0.5;

pub struct Poisson<'a> {
    y: &'a [f64],
    /// The working parameter is the log rate less this.
    base: f64,
    prior: (f64, f64),
    place: Place,
}

impl<'a> Poisson<'a> {
    pub fn new(spec: &ResponseSpec, model: &Model<'a>) -> Option<Self> {
        // No other family of counts has only a rate, and only one of counts has a lognormal prior.
        let prior = normal_prior(spec).filter(|_| spec.dispersion.is_none())?;
        let (y, place) =
            (model.data.response(spec.index), model.layout.place(Role::Mean(spec.index)));
        Some(Self { y, base: spec.mean.location, prior, place })
    }

    /// The log rate that some cells suggest.
    fn estimate(&self, statistics: &[f64]) -> f64 {
        match statistics[CELLS] {
            0.0 => self.base + self.prior.0,
            cells => ((statistics[SUM] + SHAPE) / cells).ln(),
        }
    }

    /// The log of the prior over its stand-in.
    fn ln_ratio(&self, ln_rate: f64) -> f64 {
        ln_normal(ln_rate - self.base, self.prior) - SHAPE * ln_rate
    }
}

impl Conjugate for Poisson<'_> {
    fn statistics(&self) -> usize {
        SUM + 1
    }

    fn add_row(&self, row: usize, frequency: f64, statistics: &mut [f64]) {
        if !self.y[row].is_nan() {
            statistics[CELLS] += frequency;
            statistics[SUM] += frequency * self.y[row];
        }
    }

    fn propose(
        &self,
        c: usize,
        statistics: &[f64],
        working: &mut [f64],
        noise: &mut Noise,
    ) -> bool {
        working[self.place.of(c).start] = match statistics[CELLS] {
            0.0 => self.prior.0 + self.prior.1 * noise.normal(),
            cells => (noise.gamma(statistics[SUM] + SHAPE) / cells).ln() - self.base,
        };
        true
    }

    fn ln_marginal(&self, _: usize, statistics: &[f64]) -> f64 {
        let shape = statistics[SUM] + SHAPE;
        match statistics[CELLS] {
            0.0 => 0.0,
            cells => {
                ln_gamma(shape) - shape * cells.ln() + self.ln_ratio(self.estimate(statistics))
            }
        }
    }

    fn ln_excess(&self, c: usize, statistics: &[f64], working: &[f64]) -> f64 {
        let ln_rate = self.base + working[self.place.of(c).start];
        match statistics[CELLS] {
            0.0 => 0.0,
            _ => self.ln_ratio(ln_rate) - self.ln_ratio(self.estimate(statistics)),
        }
    }

    fn predictive(&self, _: usize, statistics: &[f64], weights: &mut [f64]) {
        weights[SUM] = self.estimate(statistics);
        weights[CELLS] = -weights[SUM].exp();
    }

    fn cost(&self) -> f64 {
        100.0
    }
}
