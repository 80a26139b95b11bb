//! The coefficients of the shares' softmax: a set per component, of which the first is zero.

use super::{Coefficients, Transform, Values};
use std::sync::Arc;

pub struct LogOdds {
    pub coefficients: Arc<Coefficients>,
    pub k: usize,
}

impl LogOdds {
    fn count(&self) -> usize {
        self.coefficients.free()
    }

    fn sets<'a>(&self, all: Values<'a>) -> impl Iterator<Item = Values<'a>> {
        let sets = all.free.chunks(self.count()).zip(all.working.chunks(self.count()).skip(1));
        sets.map(|(free, working)| Values { free, working, parent: &[] })
    }
}

impl Transform for LogOdds {
    fn free(&self) -> usize {
        (self.k - 1) * self.count()
    }

    fn working(&self) -> usize {
        self.k * self.count()
    }

    fn decode(&self, free: &[f64], _: &[f64], working: &mut [f64]) {
        let (first, others) = working.split_at_mut(self.count());
        first.fill(0.0);
        for (free, working) in free.chunks(self.count()).zip(others.chunks_mut(self.count())) {
            self.coefficients.decode(free, &[], working);
        }
    }

    fn encode(&self, working: &[f64], _: &[f64], free: &mut [f64]) {
        for (own, free) in working.chunks(self.count()).skip(1).zip(free.chunks_mut(self.count())) {
            let odds: Vec<f64> = own.iter().zip(working).map(|(own, first)| own - first).collect();
            self.coefficients.encode(&odds, &[], free);
        }
    }

    fn ln_jacobian(&self, values: Values) -> f64 {
        self.sets(values).map(|set| self.coefficients.ln_jacobian(set)).sum()
    }

    fn pull_back(&self, values: Values, slope: &mut [f64], _: &mut [f64], by_free: &mut [f64]) {
        let slopes = slope.chunks_mut(self.count()).skip(1).zip(by_free.chunks_mut(self.count()));
        for (set, (slope, by_free)) in self.sets(values).zip(slopes) {
            self.coefficients.pull_back(set, slope, &mut [], by_free);
        }
    }

    fn report(&self, working: &[f64], reported: &mut [f64]) {
        for (working, reported) in
            working.chunks(self.count()).zip(reported.chunks_mut(self.count()))
        {
            self.coefficients.report(working, reported);
        }
    }

    fn recover(&self, reported: &[f64], working: &mut [f64]) {
        for (reported, working) in
            reported.chunks(self.count()).zip(working.chunks_mut(self.count()))
        {
            self.coefficients.recover(reported, working);
        }
    }
}
