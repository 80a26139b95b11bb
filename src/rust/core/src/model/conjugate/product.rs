//! Conjugate forms that are independent within a class. Their statistics stand end to end.

use super::{Conjugate, Noise};
use crate::random::Rng;
use std::ops::Range;

pub struct Product<'a> {
    /// Each form with its stretch of the statistics. That begins one early, in the place of the
    /// count of units, which no form reads or writes.
    forms: Vec<(Box<dyn Conjugate + 'a>, Range<usize>)>,
}

impl<'a> Product<'a> {
    pub fn new(forms: Vec<Box<dyn Conjugate + 'a>>) -> Self {
        let mut end = 1;
        let place = |form: Box<dyn Conjugate + 'a>| {
            let start = end - 1;
            end = start + form.statistics();
            (form, start..end)
        };
        Self { forms: forms.into_iter().map(place).collect() }
    }

    fn each(&self) -> impl Iterator<Item = (&dyn Conjugate, Range<usize>)> {
        self.forms.iter().map(|(form, own)| (&**form as &dyn Conjugate, own.clone()))
    }
}

impl Conjugate for Product<'_> {
    fn statistics(&self) -> usize {
        self.forms.last().map_or(1, |(_, own)| own.end)
    }

    fn add_row(&self, row: usize, frequency: f64, statistics: &mut [f64]) {
        self.each().for_each(|(form, own)| form.add_row(row, frequency, &mut statistics[own]));
    }

    fn has_holes(&self, row: usize) -> bool {
        self.each().any(|(form, _)| form.has_holes(row))
    }

    fn prepare_imputation(&mut self, working: &[f64]) {
        self.forms.iter_mut().for_each(|(form, _)| form.prepare_imputation(working));
    }

    fn impute(&self, rows: &[(usize, f64)], c: usize, statistics: &mut [f64], rng: &mut Rng) {
        self.each().for_each(|(form, own)| form.impute(rows, c, &mut statistics[own], rng));
    }

    fn update_common(&mut self, totals: &[f64], working: &mut [f64], noise: &mut Noise) {
        let classes = totals.chunks(self.statistics());
        for (form, own) in &mut self.forms {
            let totals: Vec<f64> =
                classes.clone().flat_map(|all| &all[own.clone()]).copied().collect();
            form.update_common(&totals, working, noise);
        }
    }

    fn propose(
        &self,
        c: usize,
        statistics: &[f64],
        working: &mut [f64],
        noise: &mut Noise,
    ) -> bool {
        self.each().all(|(form, own)| form.propose(c, &statistics[own], working, noise))
    }

    fn ln_marginal(&self, c: usize, statistics: &[f64]) -> f64 {
        self.each().map(|(form, own)| form.ln_marginal(c, &statistics[own])).sum()
    }

    fn ln_excess(&self, c: usize, statistics: &[f64], working: &[f64]) -> f64 {
        self.each().map(|(form, own)| form.ln_excess(c, &statistics[own], working)).sum()
    }

    fn predictive(&self, c: usize, statistics: &[f64], weights: &mut [f64]) {
        for (form, own) in self.each() {
            form.predictive(c, &statistics[own.clone()], &mut weights[own]);
        }
    }

    fn cost(&self) -> f64 {
        self.each().map(|(form, _)| form.cost()).sum()
    }
}
