//! A block of data made ready for the likelihood, and the memory that evaluating it needs.

use super::data::{Block, Data};
use super::emission::{self, Rows, TEMPORARY_COLUMNS};
use super::layout::{self, Layout};
use super::predictor::Predictor;
use super::spec::{SharesSpec, Spec};
use super::transform::Scaling;
use super::zeros::{self, Chances, Gate, Role};
use crate::error::Result;
use crate::family::Link;
use crate::vector::{Buffer, LANES};

pub struct Batch {
    pub block: Block,
    pub rows: Box<dyn Rows>,
    /// The covariates of the units' log weights.
    pub shares: Predictor,
    /// For units with effects of their own: what those add to the log density in each class.
    pub effects: Predictor,
    pub gates: Vec<Gate>,
    /// The units whose class the data give, with that class.
    pub known: Vec<(usize, usize)>,
}

impl Batch {
    pub fn new(spec: &Spec, layout: &Layout, data: &Data, block: Block) -> Result<Self> {
        let place = layout.place(layout::Role::Shares);
        let shares = match &spec.shares {
            SharesSpec::Softmax(mixing) if spec.k > 1 => {
                let scaling = Scaling::new(mixing, Link::Logit);
                let site = (layout, layout::Role::Shares, &scaling);
                Predictor::standardised(site, data.mixing, data, block.units())?
            }
            _ => Predictor::intercept(place),
        };
        let class_of = |unit: usize| {
            let labels = data.known?;
            // In a group, a row with no frequency is there only to be predicted.
            let counts = |row: &usize| block.groups.is_none() || block.rows.frequency[*row] > 0.0;
            let rows = block.rows_of(unit).filter(counts);
            let label = rows.map(|row| labels[block.rows.source(row)]).max()?;
            Some((unit, usize::try_from(label - 1).ok()?))
        };
        let effects = layout.effects.iter().filter_map(|term| term.density_on(data, block.units()));
        Ok(Self {
            effects: Predictor::intercept(layout::Place::default()).with(effects),
            known: (0..block.units().sources.len()).filter_map(class_of).collect(),
            rows: emission::prepare(spec, layout, data, &block)?,
            gates: zeros::gates(&spec.zeros, layout, data, &block)?,
            shares,
            block,
        })
    }

    /// The gate with this role, if there is one: it is always the first.
    #[inline(always)]
    pub fn gate(&self, role: Role) -> Option<&Gate> {
        self.gates.first().filter(|gate| gate.role == role)
    }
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
    /// The class of each unit, where the search holds them fixed.
    pub(super) held: Vec<u8>,
    pub(super) by_row: Buffer,
    pub(super) kept: Buffer,
    pub(super) common_weights: Buffer,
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
            held: Vec::new(),
            by_row: columns(2),
            common_weights: Buffer::zeros(2 * k.next_multiple_of(LANES)),
            kept: Buffer::zeros(
                k * batches.iter().map(|batch| batch.rows.kept(len)).max().unwrap_or(0),
            ),
        }
    }
}
