//! Draws of a unit's own weights and `zi`, which the sampler integrated out, given the rest.

use crate::model::spec::{SharesSpec, Spec, ZeroSpec};
use crate::random::{Rng, categorical, log_gamma};
use crate::vector::math::log_sum_exp;

fn dirichlet(alpha: impl Iterator<Item = f64>, rng: &mut Rng) -> Vec<f64> {
    let logs: Vec<f64> = alpha.map(|alpha| log_gamma(alpha, rng)).collect();
    let total = log_sum_exp(&logs);
    logs.iter().map(|ln| (ln - total).exp()).collect()
}

/// Turns a unit's membership draws, a column per component and one for the structural zeros, into
/// draws of its weights and its `zi`. Columns that the model shares among units are left as they
/// are.
pub fn draw_own_weights(spec: &Spec, table: &mut [f64], rng: &mut Rng) {
    let (k, draws) = (spec.k, table.len() / (spec.k + 1));
    for draw in 0..draws {
        let membership: Vec<f64> = table[draw..].iter().step_by(draws).copied().collect();
        let class = categorical(&membership, rng);
        if let SharesSpec::Individual(alpha) = spec.shares {
            let weights = dirichlet((0..k).map(|c| alpha + f64::from(c == class)), rng);
            weights
                .into_iter()
                .enumerate()
                .for_each(|(c, weight)| table[c * draws + draw] = weight);
        }
        if let ZeroSpec::Inflated { individual: Some([a, b]), .. } = spec.zeros {
            let shapes = [a + f64::from(class == k), b + f64::from(class < k)];
            table[k * draws + draw] = dirichlet(shapes.into_iter(), rng)[0];
        }
    }
}
