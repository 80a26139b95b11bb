//! What one draw says about each row, or each unit, of a batch.

use crate::model::Model;
use crate::model::component::Property;
use crate::model::likelihood::{Batch, Evaluation, class};
use crate::model::spec::{SharesSpec, Spec, ZeroSpec};
use crate::model::zeros::Role;
use crate::random::{Rng, categorical};
use crate::vector::Buffer;
use rand::Rng as _;

/// Which class probabilities a prediction uses.
#[derive(Clone, Copy, PartialEq)]
pub enum Classes {
    /// The weights: a new unit.
    Fresh,
    /// The membership: the same unit again.
    Conditional,
    /// The unit's own weights, where the model gives each unit some.
    Individual,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Quantity {
    /// Per unit.
    LogLikelihood,
    /// Per unit: a column per component, and one for the structural zeros.
    Membership(Classes),
    /// Per row and response, for one component and without the zero part.
    OfComponent(usize, Property),
    /// Per row and response, for the whole model.
    Overall(Classes, Property),
    /// Per row: the probability of a zero from the zero part.
    Structural(Classes),
    /// Per row and response: a new observation.
    Replicate(Classes),
}

impl Quantity {
    pub fn is_per_unit(self) -> bool {
        matches!(self, Self::LogLikelihood | Self::Membership(_))
    }

    pub fn columns(self, spec: &Spec) -> usize {
        match self {
            Self::LogLikelihood | Self::Structural(_) => 1,
            Self::Membership(_) => spec.k + 1,
            _ => spec.components.responses(),
        }
    }
}

/// Evaluates quantities on one batch, draw after draw.
pub struct Reader<'a> {
    model: &'a Model<'a>,
    batch: &'a Batch,
    pub evaluation: Evaluation,
    /// Per unit: a column per component, then the chance that the whole unit is a structural zero.
    pub classes: Buffer,
    unit_of_row: Vec<usize>,
    column: Buffer,
    members: Vec<Vec<usize>>,
    /// Columns of the result, each as long as the batch's rows or units.
    pub values: Buffer,
}

impl<'a> Reader<'a> {
    pub fn new(model: &'a Model<'a>, batch: &'a Batch, quantity: Quantity) -> Self {
        let (block, len) = (&batch.block, batch.block.rows.padded());
        let units = 0..block.units().sources.len();
        let mut unit_of_row: Vec<usize> =
            units.flat_map(|u| block.rows_of(u).map(move |_| u)).collect();
        unit_of_row.resize(len, 0);
        Self {
            model,
            batch,
            evaluation: Evaluation::new(std::slice::from_ref(batch), model.k()),
            classes: Buffer::zeros((model.k() + 1) * block.units().padded()),
            unit_of_row,
            column: Buffer::zeros(len),
            members: vec![Vec::new(); model.k()],
            values: Buffer::zeros(quantity.columns(model.spec) * len),
        }
    }

    pub fn read(&mut self, quantity: Quantity, working: &[f64], rng: &mut Rng) {
        let (batch, space) = (self.batch, &self.model.space);
        let (len, units) = (batch.block.rows.padded(), batch.block.units().padded());
        match quantity {
            Quantity::LogLikelihood => {
                batch.evaluate(space, working, &mut self.evaluation);
                self.values[..units].copy_from_slice(&self.evaluation.log_lik[..units]);
            }
            Quantity::Membership(classes) => {
                self.classify(classes, working);
                self.values[..self.classes.len()].copy_from_slice(&self.classes);
            }
            Quantity::OfComponent(c, property) => {
                for (response, out) in self.values.chunks_mut(len).enumerate() {
                    let scratch = &mut self.evaluation.scratch;
                    batch.rows.describe(class(space, working, c), response, property, out, scratch);
                }
            }
            Quantity::Overall(classes, property) => {
                self.classify(classes, working);
                self.mix(property, working);
                self.add_zero_part(property);
            }
            Quantity::Structural(classes) => {
                self.classify(classes, working);
                for row in 0..len {
                    let (zero, _) = self.edges(row);
                    self.values[row] = zero + self.structural(self.unit_of_row[row]);
                }
            }
            Quantity::Replicate(classes) => {
                self.classify(classes, working);
                self.replicate(working, rng);
            }
        }
    }

    /// Fills `classes`.
    pub fn classify(&mut self, classes: Classes, working: &[f64]) {
        let Self { model, batch, evaluation: at, .. } = self;
        let (k, units) = (model.k(), batch.block.units().padded());
        match classes {
            Classes::Fresh => batch.evaluate_priors(&model.space, working, at),
            _ => _ = batch.evaluate(&model.space, working, at),
        }
        let inflated = batch.gate(Role::InflatesUnits).is_some();
        let (components, structural) = self.classes.split_at_mut(k * units);
        if inflated && classes == Classes::Conditional {
            structural
                .iter_mut()
                .zip(at.counted.iter())
                .for_each(|(p, counted)| *p = 1.0 - counted);
        } else if inflated {
            structural.copy_from_slice(&at.chances[0].p[..units]);
        }
        let shares = if classes == Classes::Conditional { &at.membership } else { &at.weight };
        for (out, shares) in components.chunks_mut(units).zip(shares.chunks(units)) {
            for ((out, share), structural) in out.iter_mut().zip(shares).zip(&*structural) {
                *out = share * (1.0 - structural);
            }
        }
        if classes == Classes::Individual {
            (0..units).for_each(|unit| self.use_own_weights(unit, inflated));
        }
    }

    /// A unit's own weights have seen one observation: its hidden class. This sums over that class.
    fn use_own_weights(&mut self, unit: usize, inflated: bool) {
        let (k, units, at) = (self.model.k(), self.batch.block.units().padded(), &self.evaluation);
        let counted = if inflated { at.counted[unit] } else { 1.0 };
        let (zi_if_zero, zi_if_counted) = match self.model.spec.zeros {
            ZeroSpec::Inflated { individual: Some([a, b]), .. } => {
                ((a + 1.0) / (a + b + 1.0), a / (a + b + 1.0))
            }
            _ => (self.structural(unit), self.structural(unit)),
        };
        self.classes[k * units + unit] = (1.0 - counted) * zi_if_zero + counted * zi_if_counted;
        for entry in (0..k).map(|c| c * units + unit) {
            let informed = match self.model.spec.shares {
                SharesSpec::Individual(alpha) => {
                    (alpha + at.membership[entry]) / (k as f64 * alpha + 1.0)
                }
                _ => at.weight[entry],
            };
            self.classes[entry] = (1.0 - counted) * (1.0 - zi_if_zero) * at.weight[entry]
                + counted * (1.0 - zi_if_counted) * informed;
        }
    }

    fn structural(&self, unit: usize) -> f64 {
        self.classes[self.model.k() * self.batch.block.units().padded() + unit]
    }

    /// The probabilities that a row's own gates make it a 0, and a 1.
    #[inline(always)]
    fn edges(&self, row: usize) -> (f64, f64) {
        match (self.batch.gates.first().map(|gate| gate.role), &self.evaluation.chances[..]) {
            (Some(Role::InflatesUnits), _) | (_, []) => (0.0, 0.0),
            (_, [zero]) => (zero.p[row], 0.0),
            (_, [edge, one, ..]) => (edge.p[row] * (1.0 - one.p[row]), edge.p[row] * one.p[row]),
        }
    }

    /// Averages a property over the components.
    fn mix(&mut self, property: Property, working: &[f64]) {
        let Self { model, batch, column, .. } = self;
        let (len, units) = (batch.block.rows.padded(), batch.block.units().padded());
        self.values.fill(0.0);
        for (response, out) in self.values.chunks_mut(len).enumerate() {
            for (c, shares) in self.classes.chunks(units).take(model.k()).enumerate() {
                let class = class(&model.space, working, c);
                batch.rows.describe(
                    class,
                    response,
                    property,
                    column,
                    &mut self.evaluation.scratch,
                );
                for ((out, value), &unit) in
                    out.iter_mut().zip(column.iter()).zip(&self.unit_of_row)
                {
                    *out += shares[unit] * value;
                }
            }
        }
    }

    fn add_zero_part(&mut self, property: Property) {
        if self.batch.gates.is_empty() {
            return;
        }
        let (data, rows) = (self.model.data, &self.batch.block.rows);
        let observed = data.response(0);
        for (row, &source) in rows.sources.iter().enumerate() {
            let y = || observed[source];
            // The property, for a response that is certain to be `value`.
            let certain = |value: f64| match property {
                Property::Mean | Property::LinearPredictor => value,
                Property::Zero => f64::from(value == 0.0),
                Property::AtMost => f64::from(value <= y()),
                Property::Below => f64::from(value < y()),
            };
            let (zero, one) = if data.trials(source) > 0.0 { self.edges(row) } else { (1.0, 0.0) };
            let structural = self.structural(self.unit_of_row[row]);
            let passed = 1.0 - zero - one;
            let components = if passed > 0.0 { passed * self.values[row] } else { 0.0 };
            self.values[row] =
                components + (zero + passed * structural) * certain(0.0) + one * certain(1.0);
        }
    }

    fn replicate(&mut self, working: &[f64], rng: &mut Rng) {
        let (block, k) = (&self.batch.block, self.model.k());
        self.values.fill(0.0);
        self.members.iter_mut().for_each(Vec::clear);
        let mut chances = vec![0.0; k + 1];
        for unit in 0..block.units().sources.len() {
            let columns = self.classes.chunks(block.units().padded());
            chances.iter_mut().zip(columns).for_each(|(chance, column)| *chance = column[unit]);
            let class = categorical(&chances, rng);
            for row in block.rows_of(unit).filter(|_| class < k) {
                let ((zero, one), luck) = (self.edges(row), rng.random::<f64>());
                if luck >= zero + one && self.model.data.trials(block.rows.source(row)) > 0.0 {
                    self.members[class].push(row);
                } else if luck < one {
                    self.values[row] = 1.0;
                }
            }
        }
        for (c, rows) in self.members.iter().enumerate() {
            let class = class(&self.model.space, working, c);
            self.batch.rows.draw(class, rows, &mut self.values, &mut self.evaluation.scratch, rng);
        }
    }
}
