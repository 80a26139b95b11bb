//! Missing cells given the rest of their rows: their means, and draws.

use super::Multinormal;
use super::density::adjust;
use super::holes::{self, Pattern};
use crate::family::student;
use crate::model::Class;
use crate::random::{Rng, normal};
use crate::vector::square::{Scratch, cholesky, short_dot};

impl Multinormal {
    /// Each row's deviations from its means, with the holes at their conditional means.
    pub(super) fn deviations(&self, class: Class) -> Vec<f64> {
        let (mut adjusted, len) = (self.means(class), self.measurements[0].y.len());
        adjust(self, class, &mut adjusted, &mut vec![0.0; len]);
        for (column, mu) in adjusted.chunks_mut(len).zip(self.normal(class).mu) {
            column.iter_mut().for_each(|x| *x -= mu);
        }
        adjusted
    }

    /// Overwrites the deviations that were `drawn` for the missing cells of some rows.
    pub(super) fn draw_holes(
        &self,
        class: Class,
        rows: &[usize],
        drawn: &mut [f64],
        rng: &mut Rng,
    ) {
        let (size, whitener, deviations) =
            (self.size(), self.whitener(class), self.deviations(class));
        let (len, precision) = (deviations.len() / size, holes::precision(&whitener, size));
        for pattern @ Pattern { missing, .. } in
            self.patterns.iter().filter(|own| !own.missing.is_empty())
        {
            let (mut factor, _) = pattern.conditional(&precision);
            cholesky(&mut factor, missing.len());
            let is_chosen = |row: &usize| rows.binary_search(row).is_ok();
            for row in pattern.runs.iter().cloned().flatten().filter(is_chosen) {
                let own: Scratch = deviations[row..].iter().step_by(len).copied().collect();
                let stretch = self.normal(class).nu.map_or(1.0, |nu| {
                    let squares: f64 =
                        whitener.chunks(size).map(|w| short_dot(w, &own).powi(2)).sum();
                    let freedom = nu + pattern.observed.len() as f64;
                    ((nu + squares) / freedom).sqrt() * student::draw_stretch(freedom, rng)
                });
                let z: Scratch = missing.iter().map(|_| normal(rng)).collect();
                for (&j, loadings) in missing.iter().zip(factor.chunks(missing.len())) {
                    drawn[j * len + row] = own[j] + stretch * short_dot(loadings, &z);
                }
            }
        }
    }
}
