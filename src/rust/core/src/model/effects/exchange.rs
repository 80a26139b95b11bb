//! A Gibbs step along the ridges of the likelihood. Where two terms have a column in common, one can
//! gain what the other loses throughout a cluster of connected levels: within each level of the
//! outer one if they are nested, and mostly everywhere if they are crossed (Papaspiliopoulos, Roberts
//! and Zanella 2020). Only the priors notice, and they are normal.

use super::Effects;
use super::links::Crossing;
use crate::model::layout::{Layout, Role};
use crate::model::spec::Scope;
use crate::model::transform::read_factor;
use crate::random::{Rng, normal};
use nalgebra::DMatrix;

impl Effects {
    /// Returns whether there was anything to move.
    pub(super) fn exchange(&self, layout: &Layout, working: &mut [f64], rng: &mut Rng) -> bool {
        let mut moved = false;
        for crossing in &self.links.crossings {
            let [first, second] = crossing.terms.map(|term| &layout.effects[term]);
            if !self.links.held[crossing.terms[0]]
                && first.scope != Scope::Unit
                && first.copies == second.copies
            {
                for (class, &columns) in (0..first.copies)
                    .flat_map(|c| crossing.common_columns.iter().map(move |own| (c, own)))
                {
                    exchange(layout, crossing, (class, columns), working, rng);
                    moved = true;
                }
            }
        }
        moved
    }
}

fn exchange(
    layout: &Layout,
    Crossing { terms, clusters, .. }: &Crossing,
    (class, columns): (usize, [usize; 2]),
    working: &mut [f64],
    rng: &mut Rng,
) {
    const SIGNS: [f64; 2] = [1.0, -1.0];
    // The precision and the slope of each cluster's change. Each has a level of the first term, or
    // else no rows.
    let mut sums = vec![[0.0; 2]; clusters[0].len()];
    for side in 0..2 {
        let (term, column) = (&layout.effects[terms[side]], columns[side]);
        let (size, spread) = (term.size(), layout.place(Role::Spread(terms[side])).of(class));
        let inverse = read_factor(&working[spread], size)
            .solve_lower_triangular(&DMatrix::identity(size, size));
        let Some(precision) = inverse.map(|inverse| inverse.tr_mul(&inverse)) else { return };
        let effects = &working[term.effects().of(class)];
        for (level, &cluster) in clusters[side].iter().enumerate() {
            let Some([total, slope]) = sums.get_mut(cluster as usize) else { continue };
            let pulls =
                (0..size).map(|j| precision[(column, j)] * effects[j * term.levels + level]);
            *total += precision[(column, column)];
            *slope -= SIGNS[side] * pulls.sum::<f64>();
        }
    }
    let draw = |&[precision, slope]: &[f64; 2]| match precision > 0.0 {
        true => slope / precision + normal(rng) / precision.sqrt(),
        false => 0.0,
    };
    let changes: Vec<f64> = sums.iter().map(draw).collect();
    for side in 0..2 {
        let term = &layout.effects[terms[side]];
        let effects = &mut working[term.effects().of(class)][columns[side] * term.levels..];
        for (effect, &cluster) in effects.iter_mut().zip(&clusters[side]) {
            *effect += SIGNS[side] * changes.get(cluster as usize).unwrap_or(&0.0);
        }
    }
}
