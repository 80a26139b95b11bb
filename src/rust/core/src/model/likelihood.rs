//! The mixture likelihood of one block of units, with the class summed out:
//!
//! ```text
//! ln p(unit) = log_sum_exp over k of ( ln weight_k + sum over its rows of ln p(y | class k) )
//! ```

use super::data::{Block, Groups};
use super::layout::Layout;
use super::weights::add_log_weights;
use super::zeros::Role;
use super::{Batch, Class, Evaluation};
use crate::vector::math::{exp, ln, select};
use crate::vector::{add_scaled, columns, dot};

kernel! {
    /// Each step works on all units at once. `membership` holds the terms, a column per class.
    fn log_likelihood(batch: &Batch, layout: &Layout, working: &[f64], out: &mut Evaluation) -> f64 {
        let (k, units) = (layout.k(), batch.block.units().padded());
        batch.evaluate_gates(working, out);

        // term_k = ln p(unit | class k)
        for class in 0..k {
            batch.log_density_in_class(working, class, out);
        }
        if k == 1 {
            out.log_lik[..units].copy_from_slice(&out.membership[..units]);
            out.membership[..units].fill(1.0);
            out.weight[..units].fill(1.0);
        } else {
            // term_k += ln weight_k
            add_log_weights(batch, layout, working, out);
            out.rule_out_other_classes(&batch.known, k, units);
            // ln p(unit) = log_sum_exp(term_1, ..., term_k)
            let [sum] = columns(&mut out.scratch, units);
            log_sum_exp(&mut out.membership[..k * units], &mut out.log_lik[..units], sum);
        }

        batch.add_zero_part(out);
        dot(&out.log_lik[..units], &batch.block.units().frequency)
    }

    /// For each unit, `total = ln(sum over k of exp(term_k))`, and the terms become their shares of
    /// that sum. Taking out the largest term first keeps the sum from underflowing.
    pub(super) fn log_sum_exp(terms: &mut [f64], total: &mut [f64], sum: &mut [f64]) {
        let len = total.len();
        total.copy_from_slice(&terms[..len]);
        for term in terms.chunks_exact(len).skip(1) {
            for (largest, &term) in total.iter_mut().zip(term) {
                *largest = select(term > *largest, term, *largest);
            }
        }
        sum.fill(0.0);
        for term in terms.chunks_exact_mut(len) {
            for ((term, largest), sum) in term.iter_mut().zip(&*total).zip(&mut *sum) {
                *term = exp(*term - largest);
                *sum += *term;
            }
        }
        for (total, sum) in total.iter_mut().zip(&mut *sum) {
            *total += ln(*sum);
            *sum = 1.0 / *sum;
        }
        for term in terms.chunks_exact_mut(len) {
            term.iter_mut().zip(&*sum).for_each(|(term, inverse)| *term *= inverse);
        }
    }
}

impl Evaluation {
    /// A unit whose class is known, or held, keeps only that term.
    #[inline(always)]
    fn rule_out_other_classes(&mut self, known: &[(usize, usize)], k: usize, units: usize) {
        for (c, terms) in (0..k as u8).zip(self.membership.chunks_mut(units)) {
            for (term, &class) in terms.iter_mut().zip(&self.held) {
                *term = select(class == c, *term, f64::MIN);
            }
            for &(unit, class) in known {
                terms[unit] = select(class == usize::from(c), terms[unit], f64::MIN);
            }
        }
    }
}

impl Batch {
    /// The log likelihood of the whole batch.
    pub fn evaluate(&self, layout: &Layout, working: &[f64], out: &mut Evaluation) -> f64 {
        log_likelihood(self, layout, working, out)
    }

    /// Fills in the weights and the gates' chances, which need no response.
    pub fn evaluate_priors(&self, layout: &Layout, working: &[f64], out: &mut Evaluation) {
        out.membership.fill(0.0);
        add_log_weights(self, layout, working, out);
        self.evaluate_gates(working, out);
    }

    #[inline(always)]
    fn evaluate_gates(&self, working: &[f64], out: &mut Evaluation) {
        for (gate, chances) in self.gates.iter().zip(&mut out.chances) {
            gate.chances(working, chances);
        }
    }

    #[inline(always)]
    fn log_density_in_class(&self, working: &[f64], c: usize, out: &mut Evaluation) {
        let Block { rows, groups } = &self.block;
        let (len, units) = (rows.padded(), self.block.units().padded());
        let term = &mut out.membership[c * units..][..units];
        let class = Class::new(working, c);
        let Some(groups) = groups else {
            let kept = &mut out.kept[c * self.rows.kept(len)..];
            return self.rows.log_density(class, term, kept, &mut out.scratch);
        };
        self.rows_in_class(class, out);
        let term = &mut out.membership[c * units..][..units];
        term.fill(0.0);
        add_by_group(groups, &rows.frequency, &out.by_row, term);
        self.effects.add_grouped(class, term);
    }

    /// Leaves the log density of each of the groups' rows in `by_row`.
    #[inline(always)]
    fn rows_in_class(&self, class: Class, out: &mut Evaluation) {
        let (len, c) = (self.block.rows.padded(), class.index);
        let (density, kept) = (&mut out.by_row[..len], &mut out.kept[c * self.rows.kept(len)..]);
        self.rows.log_density(class, density, kept, &mut out.scratch);
        if let Some(gate) = self.gate(Role::InflatesRows) {
            gate.inflate(&out.chances[0], density, &mut out.counted[c * len..]);
        }
    }

    /// Appends the log likelihood of each of the groups' rows, given the groups' `classes`. Class
    /// `k` is that of the structural zeros.
    pub fn rows_given_classes(
        &self,
        (working, k): (&[f64], usize),
        classes: &[u8],
        out: &mut Evaluation,
        log_lik: &mut Vec<f64>,
    ) {
        let (first, rows) = (log_lik.len(), &self.block.rows);
        log_lik.resize(first + rows.sources.len(), 0.0);
        let log_lik = &mut log_lik[first..];
        self.evaluate_gates(working, out);
        for c in 0..k {
            self.rows_in_class(Class::new(working, c), out);
            for unit in (0..classes.len()).filter(|&unit| usize::from(classes[unit]) == c) {
                let rows = self.block.rows_of(unit);
                log_lik[rows.clone()].copy_from_slice(&out.by_row[rows]);
            }
        }
        for (gate, chances) in self.gates.iter().zip(&out.chances) {
            if gate.role == Role::Observed {
                gate.log_probability(chances, &mut out.by_row[..rows.padded()]);
                add_scaled(log_lik, 1.0, &out.by_row);
            }
        }
    }

    /// All components share the zero part, so it stands outside the sum.
    #[inline(always)]
    fn add_zero_part(&self, out: &mut Evaluation) {
        let Block { rows, groups } = &self.block;
        let units = self.block.units().padded();
        let log_lik = &mut out.log_lik[..units];
        for (gate, chances) in self.gates.iter().zip(&out.chances) {
            match gate.role {
                Role::InflatesUnits => {
                    // A unit of known class has that class's weight even as a structural zero.
                    let weights =
                        self.known.iter().map(|&(u, c)| (u, ln(out.weight[c * units + u])));
                    weights.clone().for_each(|(unit, ln_weight)| log_lik[unit] -= ln_weight);
                    gate.inflate(chances, log_lik, &mut out.counted);
                    weights.for_each(|(unit, ln_weight)| log_lik[unit] += ln_weight);
                }
                Role::InflatesRows => {}
                Role::Observed => {
                    let outcome = &mut out.by_row[..rows.padded()];
                    gate.log_probability(chances, outcome);
                    match groups {
                        Some(groups) => add_by_group(groups, &rows.frequency, outcome, log_lik),
                        None => add_scaled(log_lik, 1.0, outcome),
                    }
                }
            }
        }
    }
}

/// Adds each group's rows, times their frequencies, to its entry of `totals`.
#[inline(always)]
fn add_by_group(groups: &Groups, frequency: &[f64], values: &[f64], totals: &mut [f64]) {
    for (total, rows) in totals.iter_mut().zip(groups.spans()) {
        *total += dot(&frequency[rows.clone()], &values[rows]);
    }
}
