//! The mixture likelihood of one block of units, with the class summed out:
//!
//! ```text
//! ln p(unit) = log_sum_exp over k of ( ln weight_k + sum over its rows of ln p(y | class k) )
//! ```

use super::component::{Class, Rows, Slope, TEMPORARY_COLUMNS};
use super::data::{Block, Groups};
use super::design::Design;
use super::parameters::Space;
use super::zeros::{Chances, Gate, Role};
use crate::vector::math::{exp, ln, select};
use crate::vector::{Buffer, LANES, add_scaled, columns, dot, multiply};

/// A block of data with all that the likelihood needs of it.
pub struct Batch {
    pub block: Block,
    pub rows: Box<dyn Rows>,
    /// The covariates of the units' log weights.
    pub shares: Design,
    pub gates: Vec<Gate>,
}

/// What evaluating a batch leaves behind. Fields with a column per class are packed end to end.
pub struct Evaluation {
    /// Each unit's log likelihood.
    pub log_lik: Buffer,
    /// Per class: its probability before the response is seen.
    pub weight: Buffer,
    /// Per class: its probability given the response, and given no structural zero for the unit.
    pub membership: Buffer,
    /// The probability that a unit is no structural zero or, per class, that a row is none.
    pub counted: Buffer,
    pub chances: Vec<Chances>,
    pub scratch: Buffer,
    by_row: Buffer,
    kept: Buffer,
    common_weights: Buffer,
}

impl Evaluation {
    /// Room for any of `batches`.
    pub fn new(batches: &[Batch], k: usize) -> Self {
        let len = batches.iter().map(|batch| batch.block.rows.padded()).max().unwrap_or(0);
        let columns = |count: usize| Buffer::zeros(count * len);
        Self {
            log_lik: columns(1),
            weight: columns(k),
            membership: columns(k),
            counted: columns(k),
            chances: batches[0].gates.iter().map(|_| Chances::new(len)).collect(),
            scratch: columns(TEMPORARY_COLUMNS),
            by_row: columns(2),
            common_weights: Buffer::zeros(2 * k.next_multiple_of(LANES)),
            kept: Buffer::zeros(k * batches[0].rows.kept(len)),
        }
    }
}

#[inline(always)]
pub fn class<'a>(space: &Space, working: &'a [f64], component: usize) -> Class<'a> {
    Class { own: &working[space.own(component)], shared: &working[space.shared()] }
}

impl Batch {
    /// The gate with this role, if there is one: it is always the first.
    #[inline(always)]
    pub fn gate(&self, role: Role) -> Option<&Gate> {
        self.gates.first().filter(|gate| gate.role == role)
    }

    /// Fills in the weights and the gates' chances, which need no response.
    pub fn evaluate_priors(&self, space: &Space, working: &[f64], out: &mut Evaluation) {
        out.membership.fill(0.0);
        add_log_weights(self, space, working, out);
        self.evaluate_gates(space, working, out);
    }

    #[inline(always)]
    fn evaluate_gates(&self, space: &Space, working: &[f64], out: &mut Evaluation) {
        for (index, (gate, chances)) in self.gates.iter().zip(&mut out.chances).enumerate() {
            gate.chances(&working[space.gate(index)], chances);
        }
    }

    /// The log likelihood of the whole batch.
    pub fn evaluate(&self, space: &Space, working: &[f64], out: &mut Evaluation) -> f64 {
        evaluate(self, space, working, out)
    }

    /// Adds the gradient by the working parameters, using up the evaluation.
    pub fn add_gradient(
        &self,
        space: &Space,
        working: &[f64],
        at: &mut Evaluation,
        slope: &mut [f64],
    ) {
        add_gradient(self, space, working, at, slope);
    }
}

/// Adds each group's rows, times their frequencies, to its entry of `totals`.
#[inline(always)]
fn add_by_group(groups: &Groups, frequency: &[f64], values: &[f64], totals: &mut [f64]) {
    for (total, rows) in totals.iter_mut().zip(groups.spans()) {
        *total += dot(&frequency[rows.clone()], &values[rows]);
    }
}

kernel! {
    /// For each unit, `total = ln(sum over k of exp(term_k))`, and the terms become their shares of
    /// that sum. Taking out the largest term first keeps the sum from underflowing.
    fn log_sum_exp(terms: &mut [f64], total: &mut [f64], sum: &mut [f64]) {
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

    /// Computes the weights, and adds their logs to `membership`.
    fn add_log_weights(batch: &Batch, space: &Space, working: &[f64], out: &mut Evaluation) {
        let (k, units) = (space.k(), batch.block.units().padded());
        let (weight, terms) = (&mut out.weight[..k * units], &mut out.membership[..k * units]);
        if batch.shares.is_constant() {
            // One set of weights serves all units.
            let logits = &mut out.common_weights[..];
            let (logits, odds) = logits.split_at_mut(logits.len() / 2);
            (0..k).for_each(|c| logits[c] = batch.shares.level(&working[space.share(c)]));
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
                batch.shares.predict(&working[space.share(c)], logit);
            }
            add_scaled(terms, 1.0, weight);
            let [normaliser, sum] = columns(&mut out.scratch, units);
            log_sum_exp(weight, normaliser, sum);
            terms.chunks_mut(units).for_each(|term| add_scaled(term, -1.0, normaliser));
        }
    }

    fn evaluate(batch: &Batch, space: &Space, working: &[f64], out: &mut Evaluation) -> f64 {
        let Block { rows, groups } = &batch.block;
        let (k, len, units) = (space.k(), rows.padded(), batch.block.units().padded());
        let kept_size = batch.rows.kept(len);
        batch.evaluate_gates(space, working, out);

        // ln p(unit | class), a column per class.
        for c in 0..k {
            let term = &mut out.membership[c * units..][..units];
            let (class, kept) = (class(space, working, c), &mut out.kept[c * kept_size..]);
            if let Some(groups) = groups {
                let density = &mut out.by_row[..len];
                batch.rows.log_density(class, density, kept, &mut out.scratch);
                if let Some(gate) = batch.gate(Role::InflatesRows) {
                    gate.inflate(&out.chances[0], density, &mut out.counted[c * len..]);
                }
                term.fill(0.0);
                add_by_group(groups, &rows.frequency, density, term);
            } else {
                batch.rows.log_density(class, term, kept, &mut out.scratch);
            }
        }

        if k == 1 {
            out.log_lik[..units].copy_from_slice(&out.membership[..units]);
            out.membership[..units].fill(1.0);
            out.weight[..units].fill(1.0);
        } else {
            add_log_weights(batch, space, working, out);
            let [sum] = columns(&mut out.scratch, units);
            log_sum_exp(&mut out.membership[..k * units], &mut out.log_lik[..units], sum);
        }

        // All components share the zero part, so it stands outside the sum.
        let log_lik = &mut out.log_lik[..units];
        for (gate, chances) in batch.gates.iter().zip(&out.chances) {
            match gate.role {
                Role::InflatesUnits => gate.inflate(chances, log_lik, &mut out.counted),
                Role::InflatesRows => {}
                Role::Observed => {
                    let outcome = &mut out.by_row[..len];
                    gate.log_probability(chances, outcome);
                    match groups {
                        Some(groups) => add_by_group(groups, &rows.frequency, outcome, log_lik),
                        None => add_scaled(log_lik, 1.0, outcome),
                    }
                }
            }
        }
        dot(log_lik, &batch.block.units().frequency)
    }

    fn add_gradient(
        batch: &Batch,
        space: &Space,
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
        for c in 0..space.k() {
            let claim = &mut at.membership[c * units..][..units];
            claim.iter_mut().zip(&*mass).for_each(|(claim, mass)| *claim *= mass);
            if space.k() > 1 {
                let surplus = &mut at.weight[c * units..][..units];
                for ((weight, claim), mass) in surplus.iter_mut().zip(&*claim).zip(&*mass) {
                    *weight = claim - *weight * mass;
                }
                batch.shares.add_gradient(surplus, &mut slope[space.share(c)]);
            }
            if let Some(groups) = groups {
                for (&claim, span) in claim.iter().zip(groups.spans()) {
                    let frequency = &rows.frequency[span.clone()];
                    row_claim[span].iter_mut().zip(frequency).for_each(|(r, f)| *r = claim * f);
                }
                if inflates_rows {
                    row_claim.iter_mut().zip(&at.counted[c * len..]).for_each(|(r, p)| *r *= p);
                    add_scaled(rows_counted, 1.0, row_claim);
                }
            }
            let (own, shared) = slope.split_at_mut(space.shared().start);
            batch.rows.add_gradient(
                class(space, working, c),
                if groups.is_some() { row_claim } else { claim },
                &at.kept[c * kept_size..],
                &mut at.scratch,
                Slope { own: &mut own[space.own(c)], shared },
            );
        }

        for (index, (gate, chances)) in batch.gates.iter().zip(&at.chances).enumerate() {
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
            gate.design.add_gradient(by_logit, &mut slope[space.gate(index)]);
        }
    }
}
