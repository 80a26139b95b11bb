//! The coefficients of the shares' softmax: a set per component, of which the first is zero.

use super::{Coefficients, Parameters};
use crate::model::prior::LogPrior;
use crate::vector::math::HALF_LN_TAU;

pub struct LogOdds {
    pub coefficients: Coefficients,
    pub k: usize,
}

impl Parameters for LogOdds {
    fn free(&self) -> usize {
        (self.k - 1) * self.coefficients.count()
    }

    fn working(&self) -> usize {
        self.k * self.coefficients.count()
    }

    fn decode(&self, free: &[f64], working: &mut [f64]) {
        let (first, others) = working.split_at_mut(self.coefficients.count());
        first.fill(0.0);
        others.copy_from_slice(free);
    }

    fn encode(&self, working: &[f64], free: &mut [f64]) {
        let count = self.coefficients.count();
        for (i, free) in free.iter_mut().enumerate() {
            *free = working[count + i] - working[i % count];
        }
    }

    fn finish(&self, working: &[f64], slope: &mut [f64], gradient: &mut [f64]) -> LogPrior {
        let count = self.coefficients.count();
        let (working, slope) = (&working[count..], &mut slope[count..]);
        if self.k == 2 {
            return self.coefficients.finish(working, slope, gradient);
        }
        // Independent normal(0, s / sqrt(2)) effects per component treat all labels alike, and make
        // every log odds normal(0, s).
        let (k, odds) = (self.k as f64, self.k as f64 - 1.0);
        let mut prior = LogPrior { density: 0.0, jacobian: odds * self.coefficients.ln_gain() };
        for j in 0..count {
            let scale = self.coefficients.prior(j).normal_scale().unwrap_or(f64::NAN);
            let variance = 0.5 * scale * scale;
            let subject = |working| self.coefficients.subject(j, working);
            let mean = working.chunks(count).map(subject).sum::<f64>() / k;
            prior.density -= odds * (HALF_LN_TAU + 0.5 * variance.ln()) + 0.5 * k.ln();
            for (working, slope) in working.chunks(count).zip(slope.chunks_mut(count)) {
                let pull = (subject(working) - mean) / variance;
                prior.density -= 0.5 * subject(working) * pull;
                self.coefficients.add_subject_gradient(j, -pull, slope);
            }
        }
        gradient.copy_from_slice(slope);
        prior
    }

    fn report(&self, working: &[f64], reported: &mut [f64]) {
        let count = self.coefficients.count();
        for (working, reported) in working.chunks(count).zip(reported.chunks_mut(count)) {
            self.coefficients.report(working, reported);
        }
    }

    fn recover(&self, reported: &[f64], working: &mut [f64]) {
        let count = self.coefficients.count();
        for (reported, working) in reported.chunks(count).zip(working.chunks_mut(count)) {
            self.coefficients.recover(reported, working);
        }
    }
}
