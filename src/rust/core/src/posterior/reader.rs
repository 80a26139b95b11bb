//! What one draw says about each row, or each unit, of a batch.

use super::{Classes, Quantity, Values};
use crate::model::emission::{Cells, Masses, Property};
use crate::model::spec::{SharesSpec, ZeroSpec};
use crate::model::zeros::Role;
use crate::model::{Batch, Class, Evaluation, Model};
use crate::random::Rng;
use crate::vector::math::select;
use crate::vector::{Buffer, add_scaled};
use rand::Rng as _;

/// Evaluates quantities on one batch, draw after draw.
pub struct Reader<'a> {
    model: &'a Model<'a>,
    batch: &'a Batch,
    evaluation: Evaluation,
    /// Per unit: a column per component, then the chance that the whole unit is a structural zero.
    classes: Buffer,
    /// Per row: the chances that its own gates make it a 0, and a 1.
    edges: [Buffer; 2],
    /// 1 for a row with no trials, which is certain to be 0.
    untried: Buffer,
    column: Buffer,
    spread: Buffer,
    members: Vec<usize>,
    masses: Option<Masses<'a>>,
    /// Columns of the result, each as long as the batch's rows or units.
    pub values: Buffer,
}

/// Each row's copy of a column over units. `scratch` is needed only for groups.
fn by_row<'v>(batch: &Batch, by_unit: &'v [f64], scratch: &'v mut [f64]) -> &'v [f64] {
    let Some(groups) = &batch.block.groups else { return by_unit };
    groups.spans().zip(by_unit).for_each(|(rows, &value)| scratch[rows].fill(value));
    scratch
}

impl<'a> Reader<'a> {
    pub fn new(model: &'a Model<'a>, batch: &'a Batch, quantity: Quantity) -> Self {
        let (block, len) = (&batch.block, batch.block.rows.padded());
        Self {
            model,
            batch,
            evaluation: Evaluation::new(std::slice::from_ref(batch), model.k()),
            classes: Buffer::zeros((model.k() + 1) * block.units().padded()),
            edges: [Buffer::zeros(len), Buffer::zeros(len)],
            untried: block.rows.gather(|row| f64::from(model.data.trials(row) == 0.0)),
            column: Buffer::zeros(len),
            spread: Buffer::zeros(len),
            members: vec![0; len],
            masses: match quantity {
                Quantity::Probabilities(_, Values { response, first, count }) => {
                    batch.rows.masses(response, first..first + count)
                }
                _ => None,
            },
            values: Buffer::zeros(quantity.columns(model.spec) * len),
        }
    }

    pub fn read(&mut self, quantity: Quantity, working: &[f64], rng: &mut Rng) {
        let (batch, layout) = (self.batch, &self.model.layout);
        let (len, units) = (batch.block.rows.padded(), batch.block.units().padded());
        match quantity {
            Quantity::LogLikelihood => {
                batch.evaluate(layout, working, &mut self.evaluation);
                self.values[..units].copy_from_slice(&self.evaluation.log_lik[..units]);
            }
            Quantity::Membership(classes) => {
                self.classify(classes, working);
                self.values[..self.classes.len()].copy_from_slice(&self.classes);
            }
            Quantity::OfComponent(c, property) => {
                for (response, out) in self.values.chunks_mut(len).enumerate() {
                    let scratch = &mut self.evaluation.scratch;
                    batch.rows.describe(Class::new(working, c), response, property, out, scratch);
                }
            }
            Quantity::Overall(classes, property) => {
                self.classify(classes, working);
                self.mix(property, working);
                let (rows, observed) = (&batch.block.rows, self.model.data.response(0));
                let y = |row: usize| observed[rows.source(row)];
                match property {
                    Property::Zero => self.add_zero_part(|_, value, _| 1.0 - value),
                    Property::AtMost => self.add_zero_part(|_, value, i| f64::from(value <= y(i))),
                    Property::Below => self.add_zero_part(|_, value, i| f64::from(value < y(i))),
                    _ => self.add_zero_part(|_, value, _| value),
                }
            }
            Quantity::Probabilities(classes, Values { first, .. }) => {
                self.classify(classes, working);
                self.mix_masses(working);
                self.add_zero_part(|column, value, _| f64::from(value == (first + column) as f64));
            }
            Quantity::Gate { index, linear } => self.read_gate(index, linear, working),
            Quantity::Weight(c) => {
                batch.evaluate_priors(layout, working, &mut self.evaluation);
                let weight = &self.evaluation.weight[c * units..][..units];
                let weight = by_row(batch, weight, &mut self.spread);
                self.values.chunks_mut(len).for_each(|out| out.copy_from_slice(weight));
            }
            Quantity::Structural(classes) => {
                self.classify(classes, working);
                self.find_edges();
                let structural =
                    by_row(batch, &self.classes[layout.k() * units..], &mut self.spread);
                self.values.copy_from_slice(structural);
                add_scaled(&mut self.values, 1.0, &self.edges[0]);
            }
            Quantity::Replicate(classes, cells) => {
                self.classify(classes, working);
                self.replicate(cells, working, rng);
            }
        }
    }

    fn read_gate(&mut self, index: usize, linear: bool, working: &[f64]) {
        let (gate, chances) = (&self.batch.gates[index], &mut self.evaluation.chances[index]);
        gate.chances(working, chances);
        let own = &mut self.column[..gate.yes.len()];
        own.copy_from_slice(&(if linear { &chances.ln_p } else { &chances.p })[..own.len()]);
        if linear {
            add_scaled(own, -1.0, &chances.ln_q);
        }
        let per_unit = gate.role == Role::InflatesUnits;
        let own = if per_unit { by_row(self.batch, own, &mut self.spread) } else { own };
        self.values.copy_from_slice(own);
    }

    /// Fills `classes`.
    fn classify(&mut self, classes: Classes, working: &[f64]) {
        let Self { model, batch, evaluation: at, .. } = self;
        let (k, units) = (model.k(), batch.block.units().padded());
        match classes {
            Classes::Fresh => batch.evaluate_priors(&model.layout, working, at),
            Classes::Only(only) => {
                batch.evaluate_priors(&model.layout, working, at);
                let weights = at.weight.chunks_mut(units).enumerate();
                weights.for_each(|(c, weight)| weight.fill(f64::from(c == only)));
            }
            _ => _ = batch.evaluate(&model.layout, working, at),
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

    /// Fills `edges`.
    fn find_edges(&mut self) {
        let [zeros, ones] = &mut self.edges;
        let len = zeros.len();
        match (self.batch.gates.first().map(|gate| gate.role), &self.evaluation.chances[..]) {
            (Some(Role::InflatesUnits), _) | (_, []) => {}
            (_, [zero]) => zeros.copy_from_slice(&zero.p[..len]),
            (_, [edge, one, ..]) => {
                let chances = edge.p.iter().zip(one.p.iter());
                for ((zero, one), (edge, p)) in zeros.iter_mut().zip(ones.iter_mut()).zip(chances) {
                    (*zero, *one) = (edge * (1.0 - p), edge * p);
                }
            }
        }
    }

    /// Averages a property over the components.
    fn mix(&mut self, property: Property, working: &[f64]) {
        let Self { model, batch, column, evaluation: Evaluation { scratch, .. }, .. } = self;
        let (len, units) = (batch.block.rows.padded(), batch.block.units().padded());
        self.values.fill(0.0);
        for (c, shares) in self.classes.chunks(units).take(model.k()).enumerate() {
            let class = Class::new(working, c);
            let shares = by_row(batch, shares, &mut self.spread);
            for (response, out) in self.values.chunks_mut(len).enumerate() {
                batch.rows.describe(class, response, property, column, scratch);
                add_products(out, shares, column);
            }
        }
    }

    /// Averages the probabilities of the values over the components.
    fn mix_masses(&mut self, working: &[f64]) {
        let Some(masses) = &self.masses else { return self.values.fill(f64::NAN) };
        self.values.fill(0.0);
        let classes = self.classes.chunks(self.batch.block.units().padded());
        for (c, shares) in classes.take(self.model.k()).enumerate() {
            let shares = by_row(self.batch, shares, &mut self.spread);
            masses(Class::new(working, c), shares, &mut self.evaluation.scratch, &mut self.values);
        }
    }

    /// `certain(column, value, row)` gives an entry, were its row sure to have the value 0 or 1.
    fn add_zero_part(&mut self, certain: impl Fn(usize, f64, usize) -> f64) {
        if self.batch.gates.is_empty() {
            return;
        }
        self.find_edges();
        let block = &self.batch.block;
        let structural = &self.classes[self.model.k() * block.units().padded()..];
        let structural = by_row(self.batch, structural, &mut self.spread);
        let chances = [&self.edges[0], &self.edges[1], structural, &self.untried];
        for (column, values) in self.values.chunks_mut(block.rows.padded()).enumerate() {
            blend(values, chances, |value, row| certain(column, value, row));
        }
    }

    /// Draws a column of `classes` for each unit, and leaves its number in `column`.
    fn draw_classes(&mut self, rng: &mut Rng) {
        let units = self.batch.block.units().padded();
        let (drawn, luck) = (&mut self.column[..units], &mut self.spread[..units]);
        luck.fill_with(|| rng.random());
        count_passed(&self.classes, luck, drawn);
    }

    fn replicate(&mut self, cells: Cells, working: &[f64], rng: &mut Rng) {
        self.draw_classes(rng);
        self.find_edges();
        let Self { model, batch, values, members, untried, edges: [zero, one], .. } = self;
        let drawn = by_row(batch, &self.column, &mut self.spread);
        values.fill(0.0);
        // Rows that no component will draw are marked by a class that does not exist.
        let (classes, scratch) = self.evaluation.scratch.split_at_mut(drawn.len());
        let gated = batch.gates.iter().any(|gate| gate.role != Role::InflatesUnits);
        for (row, class) in classes.iter_mut().enumerate() {
            let luck: f64 = if gated { rng.random() } else { 1.0 };
            values[row] = f64::from(luck < one[row]);
            *class = select((luck < zero[row] + one[row]) | (untried[row] > 0.0), -1.0, drawn[row]);
        }
        for c in 0..model.k() {
            let mut count = 0;
            for (row, &class) in classes[..batch.block.rows.sources.len()].iter().enumerate() {
                members[count] = row;
                count += usize::from(class == c as f64);
            }
            batch.rows.draw(
                Class::new(working, c),
                (&members[..count], cells),
                values,
                scratch,
                rng,
            );
        }
    }
}

kernel! {
    fn add_products(totals: &mut [f64], a: &[f64], b: &[f64]) {
        // A class with no share adds nothing, even if its mean overflows.
        for (total, (a, b)) in totals.iter_mut().zip(a.iter().zip(b)) {
            *total += select(*a == 0.0, 0.0, a * b);
        }
    }

    /// How many columns of `chances` it takes to use up each entry's `luck`, less one.
    fn count_passed(chances: &[f64], luck: &mut [f64], passed: &mut [f64]) {
        passed.fill(0.0);
        // Rounding must not leave luck over for a last class that has no chance.
        luck.iter_mut().for_each(|luck| *luck *= 1.0 - 1e-13);
        for chances in chances.chunks(luck.len()) {
            for ((luck, passed), chance) in luck.iter_mut().zip(&mut *passed).zip(chances) {
                *luck -= chance;
                *passed += f64::from(*luck >= 0.0);
            }
        }
    }

    /// Mixes the zero part into `values`. `certain` gives a row's value, were it sure to be 0 or 1.
    fn blend<F: Fn(f64, usize) -> f64>(values: &mut [f64], chances: [&[f64]; 4], certain: F) {
        let [zero, one, structural, untried] = chances;
        let len = values.len();
        let (zero, one, structural, untried) =
            (&zero[..len], &one[..len], &structural[..len], &untried[..len]);
        for (row, value) in values.iter_mut().enumerate() {
            let (zero, one) = (zero[row].max(untried[row]), one[row]);
            let passed = 1.0 - zero - one;
            *value = select(passed > 0.0, passed * *value, 0.0)
                + (zero + passed * structural[row]) * certain(0.0, row)
                + one * certain(1.0, row);
        }
    }
}
