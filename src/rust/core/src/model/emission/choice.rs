//! The conditional logit (McFadden 1974). Each row is an alternative, and the one that was chosen
//! carries the log density of its set:
//!
//! ```text
//! ln p(choice) = utility of the chosen - log_sum_exp(utilities in the set)
//! ```

use super::{Cells, Masses, Property, Rows};
use crate::error::Result;
use crate::family::Link;
use crate::model::Class;
use crate::model::data::{Block, Data};
use crate::model::layout::{Layout, Place, Role};
use crate::model::predictor::Predictor;
use crate::model::spec::ResponseSpec;
use crate::model::transform::Scaling;
use crate::random::{Rng, categorical};
use crate::vector::math::{exp, ln, select};
use crate::vector::{Buffer, add_scaled, columns};
use std::ops::Range;

/// The steps of gradient ascent that take a component towards one customer's choices.
const STARTING_STEPS: usize = 6;

pub struct Choice {
    utility: Predictor,
    place: Place,
    y: Buffer,
    sets: Vec<Range<usize>>,
    /// For each set, its chosen row; or its first, if there is no response.
    chosen: Vec<usize>,
    units: Vec<Range<usize>>,
}

kernel! {
    /// Leaves each utility less the largest of its set, and each set's total of their exponentials.
    fn softmax(own: &Choice, class: Class, eta: &mut [f64], p: &mut [f64], totals: &mut [f64]) {
        own.utility.predict(class, eta);
        for set in &own.sets {
            let eta = &mut eta[set.clone()];
            let largest = eta.iter().fold(f64::MIN, |most, &eta| select(eta > most, eta, most));
            eta.iter_mut().for_each(|eta| *eta -= largest);
        }
        eta[own.rows()..].fill(0.0);
        p.iter_mut().zip(&*eta).for_each(|(p, &eta)| *p = exp(eta));
        for (set, total) in own.sets.iter().zip(totals) {
            *total = p[set.clone()].iter().sum();
            let inverse = total.recip();
            p[set.clone()].iter_mut().for_each(|p| *p *= inverse);
        }
    }

    fn log_density(own: &Choice, class: Class, out: &mut [f64], p: &mut [f64], scratch: &mut [f64]) {
        let [eta, totals] = columns(scratch, own.y.len());
        softmax(own, class, eta, p, totals);
        totals[..own.sets.len()].iter_mut().for_each(|total| *total = ln(*total));
        out.fill(0.0);
        for (&row, ln_total) in own.chosen.iter().zip(&*totals) {
            out[row] = own.y[row] * (eta[row] - ln_total);
        }
    }

    fn add_gradient(own: &Choice, class: usize, by: (&[f64], &[f64]), by_eta: &mut [f64], slope: &mut [f64]) {
        let (weight, p) = by;
        by_eta[own.rows()..].fill(0.0);
        for (set, &row) in own.sets.iter().zip(&own.chosen) {
            let weight = weight[row] * own.y[row];
            by_eta[set.clone()].iter_mut().zip(&p[set.clone()]).for_each(|(by, p)| *by = -weight * p);
            by_eta[row] += weight;
        }
        own.utility.add_gradient(class, by_eta, slope);
    }
}

impl Choice {
    pub fn new(
        (spec, set): (&ResponseSpec, &[i32]),
        layout: &Layout,
        data: &Data,
        block: &Block,
    ) -> Result<Self> {
        let (rows, site) = (&block.rows, Role::Mean(0));
        let scaling = Scaling::new(&spec.mean, Link::Logit);
        let y = rows.gather(|row| data.response(0)[row]);
        let lengths = rows.sources.chunk_by(|&a, &b| set[a] == set[b]).map(<[_]>::len);
        let sets: Vec<_> = lengths
            .scan(0, |end, length| Some(std::mem::replace(end, *end + length)..*end))
            .collect();
        let chosen =
            |set: &Range<usize>| set.clone().find(|&row| y[row] > 0.0).unwrap_or(set.start);
        Ok(Self {
            utility: Predictor::standardised((layout, site, &scaling), data.mean, data, rows)?,
            place: layout.place(site),
            chosen: sets.iter().map(chosen).collect(),
            units: (0..block.units().sources.len()).map(|unit| block.rows_of(unit)).collect(),
            y,
            sets,
        })
    }

    #[inline(always)]
    fn rows(&self) -> usize {
        self.sets.last().map_or(0, |set| set.end)
    }

    fn probabilities<'a>(&self, class: Class, scratch: &'a mut [f64]) -> &'a [f64] {
        let [p, eta, totals] = columns(scratch, self.y.len());
        softmax(self, class, eta, p, totals);
        p
    }
}

impl Rows for Choice {
    fn kept(&self, rows: usize) -> usize {
        rows
    }

    fn cost(&self) -> f64 {
        4.0 + 0.2 * self.utility.varying_columns() as f64
    }

    fn log_density(&self, class: Class, out: &mut [f64], kept: &mut [f64], scratch: &mut [f64]) {
        log_density(self, class, out, &mut kept[..self.y.len()], scratch);
    }

    fn add_gradient(
        &self,
        class: Class,
        weight: &[f64],
        kept: &[f64],
        scratch: &mut [f64],
        slope: &mut [f64],
    ) {
        add_gradient(self, class.index, (weight, kept), &mut scratch[..self.y.len()], slope);
    }

    fn describe(
        &self,
        class: Class,
        _: usize,
        property: Property,
        out: &mut [f64],
        scratch: &mut [f64],
    ) {
        if property == Property::LinearPredictor {
            return self.utility.predict(class, &mut out[..self.y.len()]);
        }
        let p = self.probabilities(class, scratch);
        for ((out, &p), &y) in out.iter_mut().zip(p).zip(self.y.iter()) {
            *out = match property {
                Property::Location | Property::Mean | Property::FilledMean => p,
                Property::Zero => 1.0 - p,
                Property::AtMost => 1.0 - (1.0 - y) * p,
                Property::Below => y * (1.0 - p),
                _ => f64::NAN,
            };
        }
    }

    fn masses(&self, _: usize, values: Range<usize>) -> Option<Masses<'_>> {
        Some(Box::new(move |class, shares, scratch, totals| {
            let p = self.probabilities(class, scratch);
            for (value, totals) in values.clone().zip(totals.chunks_mut(p.len())) {
                for ((total, share), p) in totals.iter_mut().zip(shares).zip(p) {
                    *total += share * [1.0 - p, *p].get(value).unwrap_or(&0.0);
                }
            }
        }))
    }

    fn distance(&self, a: Class, b: Class) -> f64 {
        let [mut one, mut other] = [0; 2].map(|_| vec![0.0; 3 * self.y.len()]);
        let (a, b) = (self.probabilities(a, &mut one), self.probabilities(b, &mut other));
        let of_set =
            |set: &Range<usize>| set.clone().map(|i| (a[i] * b[i]).sqrt()).sum::<f64>().ln();
        -self.sets.iter().map(of_set).sum::<f64>() / self.rows() as f64
    }

    fn draw(
        &self,
        class: Class,
        (rows, _): (&[usize], Cells),
        out: &mut [f64],
        scratch: &mut [f64],
        rng: &mut Rng,
    ) {
        let p = self.probabilities(class, scratch);
        for set in self.sets.iter().filter(|set| rows.binary_search(&set.start).is_ok()) {
            out[set.clone()].fill(0.0);
            out[set.start + categorical(&p[set.clone()], rng)] = 1.0;
        }
    }

    fn centre_on(&self, row: usize, _: f64, component: usize, working: &mut [f64]) {
        let Some(unit) = self.units.iter().find(|unit| unit.contains(&row)) else { return };
        let choices: f64 = self.y[unit.clone()].iter().sum();
        let (len, own) = (self.y.len(), self.place.of(component));
        let weight = Buffer::from_fn(len, |i| f64::from(unit.contains(&i)) / choices.max(2.0));
        let (mut scratch, mut by_eta) = (vec![0.0; 3 * len], vec![0.0; len]);
        for _ in 0..STARTING_STEPS {
            let p = self.probabilities(Class::new(working, component), &mut scratch);
            let mut slope = vec![0.0; working.len()];
            add_gradient(self, component, (&weight, p), &mut by_eta, &mut slope);
            add_scaled(&mut working[own.clone()], 1.0, &slope[own.clone()]);
        }
    }
}
