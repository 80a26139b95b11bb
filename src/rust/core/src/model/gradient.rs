//! The gradient of the likelihood: each class's own, weighted by its claim on each unit.

use super::data::Block;
use super::layout::Layout;
use super::zeros::Role;
use super::{Batch, Class, Evaluation};
use crate::vector::{add_scaled, columns, multiply};

impl Batch {
    /// Adds the gradient by the working parameters, using up the evaluation.
    pub fn add_gradient(
        &self,
        layout: &Layout,
        working: &[f64],
        at: &mut Evaluation,
        slope: &mut [f64],
    ) {
        add_gradient(self, layout, working, at, slope);
    }
}

kernel! {
    fn add_gradient(
        batch: &Batch,
        layout: &Layout,
        working: &[f64],
        at: &mut Evaluation,
        slope: &mut [f64],
    ) {
        let Block { rows, groups } = &batch.block;
        let (len, units) = (rows.padded(), batch.block.units().padded());
        let kept_size = batch.rows.kept(len);
        let [row_claim, rows_counted] = columns(&mut at.by_row, len);

        // How much of each unit the components must explain.
        let mass = &mut at.log_lik[..units];
        match batch.gate(Role::InflatesUnits) {
            Some(_) => multiply(mass, &batch.block.units().frequency, &at.counted),
            None => mass.copy_from_slice(&batch.block.units().frequency),
        }
        let inflates_rows = batch.gate(Role::InflatesRows).is_some();
        if groups.is_some() {
            row_claim.fill(0.0);
            rows_counted.fill(0.0);
        }

        // Each class answers for its claim on each unit.
        for c in 0..layout.k() {
            let claim = &mut at.membership[c * units..][..units];
            claim.iter_mut().zip(&*mass).for_each(|(claim, mass)| *claim *= mass);
            if layout.k() > 1 {
                let surplus = &mut at.weight[c * units..][..units];
                let frequency = &batch.block.units().frequency;
                let told = &mut at.scratch[..batch.known.len()];
                for (told, &(unit, class)) in told.iter_mut().zip(&batch.known) {
                    *told = frequency[unit] * (f64::from(class == c) - surplus[unit]);
                }
                for ((weight, claim), mass) in surplus.iter_mut().zip(&*claim).zip(&*mass) {
                    *weight = claim - *weight * mass;
                }
                batch.known.iter().zip(told).for_each(|(&(unit, _), told)| surplus[unit] = *told);
                batch.shares.add_gradient(c, surplus, slope);
            }
            if let Some(groups) = groups {
                batch.effects.add_grouped_gradient(c, claim, slope);
                for (&claim, span) in claim.iter().zip(groups.spans()) {
                    let frequency = &rows.frequency[span.clone()];
                    row_claim[span].iter_mut().zip(frequency).for_each(|(r, f)| *r = claim * f);
                }
                if inflates_rows {
                    row_claim.iter_mut().zip(&at.counted[c * len..]).for_each(|(r, p)| *r *= p);
                    add_scaled(rows_counted, 1.0, row_claim);
                }
            }
            batch.rows.add_gradient(
                Class::new(working, c),
                if groups.is_some() { row_claim } else { claim },
                &at.kept[c * kept_size..],
                &mut at.scratch,
                slope,
            );
        }

        for (gate, chances) in batch.gates.iter().zip(&at.chances) {
            let by_logit = &mut at.scratch[..gate.yes.len()];
            let (frequency, counted) = match gate.role {
                Role::InflatesUnits => (&batch.block.units().frequency, &*mass),
                _ => (&rows.frequency, &*rows_counted),
            };
            let entries = by_logit.iter_mut().zip(frequency.iter().zip(chances.p.iter()));
            if gate.role == Role::Observed {
                for ((slope, (f, p)), (yes, no)) in entries.zip(gate.yes.iter().zip(gate.no.iter())) {
                    *slope = f * (yes * (1.0 - p) - no * p);
                }
            } else {
                entries.zip(counted).for_each(|((slope, (f, p)), n)| *slope = f * (1.0 - p) - n);
            }
            gate.predictor.add_gradient(0, by_logit, slope);
        }
    }
}
