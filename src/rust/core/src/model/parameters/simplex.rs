//! Probabilities with a Dirichlet prior. Free: log odds against the first. Working: their logs.

use super::Parameters;
use crate::family::Link;
use crate::model::prior::LogPrior;
use crate::vector::math::log_sum_exp;
use statrs::function::gamma::ln_gamma;

pub struct Simplex {
    alpha: Vec<f64>,
    ln_normaliser: f64,
}

impl Simplex {
    pub fn new(alpha: Vec<f64>) -> Self {
        let parts: f64 = alpha.iter().map(|&alpha| ln_gamma(alpha)).sum();
        Self { ln_normaliser: parts - ln_gamma(alpha.iter().sum()), alpha }
    }
}

impl Parameters for Simplex {
    fn free(&self) -> usize {
        self.alpha.len() - 1
    }

    fn working(&self) -> usize {
        self.alpha.len()
    }

    fn decode(&self, free: &[f64], working: &mut [f64]) {
        working[0] = 0.0;
        working[1..].copy_from_slice(free);
        let total = log_sum_exp(working);
        working.iter_mut().for_each(|ln_p| *ln_p -= total);
    }

    fn encode(&self, working: &[f64], free: &mut [f64]) {
        free.iter_mut().zip(&working[1..]).for_each(|(free, ln_p)| *free = ln_p - working[0]);
    }

    fn finish(&self, working: &[f64], slope: &mut [f64], gradient: &mut [f64]) -> LogPrior {
        let mut prior = LogPrior { density: -self.ln_normaliser, jacobian: 0.0 };
        for ((alpha, &ln_p), slope) in self.alpha.iter().zip(working).zip(&mut *slope) {
            prior += LogPrior { density: (alpha - 1.0) * ln_p, jacobian: ln_p };
            *slope += alpha;
        }
        let total: f64 = slope.iter().sum();
        for (level, gradient) in (1..).zip(gradient) {
            *gradient = slope[level] - working[level].exp() * total;
        }
        prior
    }

    fn report(&self, working: &[f64], reported: &mut [f64]) {
        reported.iter_mut().zip(working).for_each(|(p, ln_p)| *p = ln_p.exp());
    }

    fn recover(&self, reported: &[f64], working: &mut [f64]) {
        working.iter_mut().zip(reported).for_each(|(ln_p, &p)| *ln_p = Link::Log.apply(p));
    }
}
