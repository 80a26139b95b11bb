//! The zero parts: logistic regressions, or *gates*, that stand before the components.

use super::data::{Block, Data, Entries};
use super::layout::{self, Layout};
use super::predictor::{Class, Predictor};
use super::spec::ZeroSpec;
use super::transform::Scaling;
use crate::error::Result;
use crate::family::Link;
use crate::vector::Buffer;
use crate::vector::math::{exp, ln_1p, logistic, select};

/// What passing a gate means.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// The unit is a structural zero, whatever the components would have given.
    InflatesUnits,
    /// One row of a group is a structural zero.
    InflatesRows,
    /// The outcome is seen, as behind a hurdle.
    Observed,
}

pub struct Gate {
    pub role: Role,
    pub predictor: Predictor,
    /// 1 where the gate was passed or, if that is hidden, could have been.
    pub yes: Buffer,
    /// 1 where it was not passed.
    pub no: Buffer,
}

/// A gate's probability at each entry, with its log and that of its complement.
pub struct Chances {
    pub p: Buffer,
    pub ln_p: Buffer,
    pub ln_q: Buffer,
}

impl Chances {
    pub fn new(len: usize) -> Self {
        Self { p: Buffer::zeros(len), ln_p: Buffer::zeros(len), ln_q: Buffer::zeros(len) }
    }
}

pub fn gates(spec: &ZeroSpec, layout: &Layout, data: &Data, block: &Block) -> Result<Vec<Gate>> {
    let y = data.response(0);
    let rows_where = |test: &dyn Fn(usize) -> bool| block.rows.gather(|row| f64::from(test(row)));
    let (zero, not_zero) = (rows_where(&|row| y[row] == 0.0), rows_where(&|row| y[row] != 0.0));
    let outcomes = match spec {
        ZeroSpec::None => vec![],
        ZeroSpec::Inflated { per_group: false, .. } if block.groups.is_some() => {
            vec![(Role::InflatesRows, zero, not_zero)]
        }
        ZeroSpec::Inflated { .. } => {
            let units = block.units();
            let all_zero = |unit: usize| {
                // In a group, a row with no frequency is there only to be predicted.
                let ignored =
                    |row: usize| block.groups.is_some() && block.rows.frequency[row] == 0.0;
                unit < units.sources.len()
                    && block.rows_of(unit).all(|row| zero[row] > 0.0 || ignored(row))
            };
            let column = |yes| Buffer::from_fn(units.padded(), |u| f64::from(all_zero(u) == yes));
            vec![(Role::InflatesUnits, column(true), column(false))]
        }
        // With no trials, a zero is certain and says nothing about the hurdle.
        ZeroSpec::Hurdle { .. } => {
            vec![(Role::Observed, rows_where(&|r| y[r] == 0.0 && data.trials(r) > 0.0), not_zero)]
        }
        ZeroSpec::ZeroOne { .. } => {
            let inside = |row: usize| spec.reaches_components(y[row]);
            vec![
                (Role::Observed, rows_where(&|row| !inside(row)), rows_where(&inside)),
                (Role::Observed, rows_where(&|row| y[row] == 1.0), zero),
            ]
        }
    };
    let parts = outcomes.into_iter().zip(spec.gates()).zip(&data.gates).enumerate();
    parts
        .map(|(index, (((role, yes, no), (_, gate)), &covariates))| {
            let entries: &Entries =
                if role == Role::InflatesUnits { block.units() } else { &block.rows };
            let term = (layout, layout::Role::Gate(index), &Scaling::new(gate, Link::Logit));
            let predictor = Predictor::standardised(term, covariates, data, entries)?;
            Ok(Gate { role, predictor, yes, no })
        })
        .collect()
}

kernel! {
    pub(super) fn chances(logit: &Predictor, all: Class, p: &mut [f64], ln_p: &mut [f64], ln_q: &mut [f64]) {
        if logit.is_constant() {
            let chance = logistic(logit.level(all));
            p.fill(chance.p);
            ln_p.fill(chance.ln_p);
            ln_q.fill(chance.ln_q);
            return;
        }
        logit.predict(all, p);
        for ((p, ln_p), ln_q) in p.iter_mut().zip(ln_p).zip(ln_q) {
            let chance = logistic(*p);
            (*p, *ln_p, *ln_q) = (chance.p, chance.ln_p, chance.ln_q);
        }
    }

    pub(super) fn inflate(zero: &[f64], ln_p: &[f64], ln_q: &[f64], density: &mut [f64], counted: &mut [f64]) {
        let len = zero.len();
        let (ln_p, ln_q, counted) = (&ln_p[..len], &ln_q[..len], &mut counted[..len]);
        for (i, density) in density[..len].iter_mut().enumerate() {
            let by_count = ln_q[i] + *density;
            let by_gate = select(zero[i] > 0.0, ln_p[i], f64::NEG_INFINITY);
            let count_wins = by_count > by_gate;
            let ratio = exp(-(by_count - by_gate).abs());
            *density = select(count_wins, by_count, by_gate) + ln_1p(ratio);
            counted[i] = select(count_wins, 1.0, ratio) / (1.0 + ratio);
        }
    }
}

impl Gate {
    pub fn chances(&self, working: &[f64], out: &mut Chances) {
        let len = self.yes.len();
        let Chances { p, ln_p, ln_q } = out;
        chances(
            &self.predictor,
            Class::new(working, 0),
            &mut p[..len],
            &mut ln_p[..len],
            &mut ln_q[..len],
        );
    }

    /// Turns ln p(y) into ln(zi [y = 0] + (1 - zi) p(y)). `counted` receives the probability that
    /// each entry came from the counts and is not a structural zero.
    #[inline(always)]
    pub fn inflate(&self, chances: &Chances, density: &mut [f64], counted: &mut [f64]) {
        if self.yes.iter().fold(false, |any, &zero| any | (zero > 0.0)) {
            inflate(&self.yes, &chances.ln_p, &chances.ln_q, density, counted);
        } else {
            crate::vector::add_scaled(&mut density[..self.yes.len()], 1.0, &chances.ln_q);
            counted[..self.yes.len()].fill(1.0);
        }
    }

    /// The log probability of each observed outcome.
    #[inline(always)]
    pub fn log_probability(&self, chances: &Chances, out: &mut [f64]) {
        let logs = chances.ln_p.iter().zip(chances.ln_q.iter());
        let outcomes = self.yes.iter().zip(self.no.iter());
        for ((out, (yes, no)), (ln_p, ln_q)) in out.iter_mut().zip(outcomes).zip(logs) {
            *out = yes * ln_p + no * ln_q;
        }
    }
}
