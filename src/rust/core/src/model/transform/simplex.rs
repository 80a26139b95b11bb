//! So many probabilities that sum to 1. Free: log odds against the first. Working: their logs.

use super::{Transform, Values};
use crate::family::Link;
use crate::vector::math::log_sum_exp;

pub struct Simplex(pub usize);

impl Transform for Simplex {
    fn free(&self) -> usize {
        self.0 - 1
    }

    fn working(&self) -> usize {
        self.0
    }

    fn decode(&self, free: &[f64], _: &[f64], working: &mut [f64]) {
        working[0] = 0.0;
        working[1..].copy_from_slice(free);
        let total = log_sum_exp(working);
        working.iter_mut().for_each(|ln_p| *ln_p -= total);
    }

    fn encode(&self, working: &[f64], _: &[f64], free: &mut [f64]) {
        free.iter_mut().zip(&working[1..]).for_each(|(free, ln_p)| *free = ln_p - working[0]);
    }

    fn pull_back(&self, values: Values, slope: &mut [f64], _: &mut [f64], by_free: &mut [f64]) {
        let total: f64 = slope.iter().sum();
        for (level, by_free) in (1..).zip(by_free) {
            *by_free += slope[level] - values.working[level].exp() * total;
        }
    }

    fn report(&self, working: &[f64], reported: &mut [f64]) {
        reported.iter_mut().zip(working).for_each(|(p, ln_p)| *p = ln_p.exp());
    }

    fn recover(&self, reported: &[f64], working: &mut [f64]) {
        working.iter_mut().zip(reported).for_each(|(ln_p, &p)| *ln_p = Link::Log.apply(p));
    }
}
