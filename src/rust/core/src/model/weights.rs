//! The weights of the classes: the softmax of each unit's log odds.

use super::layout::Layout;
use super::likelihood::log_sum_exp;
use super::{Batch, Class, Evaluation};
use crate::vector::math::{exp, select};
use crate::vector::{add_scaled, columns};

kernel! {
    /// Computes the weights, and adds their logs to `membership`.
    pub(super) fn add_log_weights(batch: &Batch, layout: &Layout, working: &[f64], out: &mut Evaluation) {
        let (k, units) = (layout.k(), batch.block.units().padded());
        let (weight, terms) = (&mut out.weight[..k * units], &mut out.membership[..k * units]);
        if batch.shares.is_constant() {
            // One set of weights serves all units.
            let logits = &mut out.common_weights[..];
            let (logits, odds) = logits.split_at_mut(logits.len() / 2);
            (0..k).for_each(|c| logits[c] = batch.shares.level(Class::new(working, c)));
            let largest = logits[..k].iter().fold(f64::MIN, |largest, &x| select(x > largest, x, largest));
            odds.iter_mut().zip(&*logits).for_each(|(odds, logit)| *odds = exp(logit - largest));
            let total: f64 = odds[..k].iter().sum();
            let normaliser = largest + total.ln();
            for (c, (weight, term)) in weight.chunks_mut(units).zip(terms.chunks_mut(units)).enumerate() {
                let ln_weight = logits[c] - normaliser;
                weight.fill(odds[c] / total);
                term.iter_mut().for_each(|term| *term += ln_weight);
            }
        } else {
            for (c, logit) in weight.chunks_mut(units).enumerate() {
                batch.shares.predict(Class::new(working, c), logit);
            }
            add_scaled(terms, 1.0, weight);
            let [normaliser, sum] = columns(&mut out.scratch, units);
            log_sum_exp(weight, normaliser, sum);
            terms.chunks_mut(units).for_each(|term| add_scaled(term, -1.0, normaliser));
        }
    }
}
