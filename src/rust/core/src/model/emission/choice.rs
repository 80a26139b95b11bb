//! The conditional logit (McFadden 1974). Each row is an alternative, and the one that was chosen
//! carries the log density of its set:
//!
//! ```text
//! ln p(choice) = utility of the chosen - log_sum_exp(utilities in the set)
//! ```
//!
//! The kernels work on all sets at once: on their first alternatives, then on their second, and so on.

use super::{Cells, Masses, Property, Rows};
use crate::error::Result;
use crate::family::Link;
use crate::model::Class;
use crate::model::data::{Block, Data, Entries};
use crate::model::layout::{Layout, Place, Role};
use crate::model::predictor::Predictor;
use crate::model::spec::ResponseSpec;
use crate::model::transform::Scaling;
use crate::random::{Rng, categorical};
use crate::vector::math::{exp, ln, select};
use crate::vector::{Buffer, LANES, add_scaled, columns};
use std::ops::Range;

/// The steps of gradient ascent that take a component towards one customer's choices.
const STARTING_STEPS: usize = 6;

/// The alternatives that have one place in their sets, with an entry for each set.
struct Position {
    utility: Predictor,
    /// 0, or hugely negative where the set is too small.
    absent: Buffer,
    y: Buffer,
}

pub struct Choice {
    positions: Vec<Position>,
    place: Place,
    sets: Vec<Range<usize>>,
    /// For each set, its chosen row, if there is a response.
    chosen: Vec<Option<usize>>,
    units: Vec<Range<usize>>,
}

kernel! {
    /// Writes the probabilities, position after position, and the log of each set's chosen one.
    fn softmax(own: &Choice, class: Class, p: &mut [f64], ln_chosen: &mut [f64], scratch: &mut [f64]) {
        let [largest, total] = columns(scratch, own.width());
        largest.fill(f64::MIN);
        ln_chosen.fill(0.0);
        for (position, eta) in own.positions.iter().zip(p.chunks_exact_mut(own.width())) {
            position.utility.predict(class, eta);
            for ((eta, absent), largest) in eta.iter_mut().zip(position.absent.iter()).zip(&mut *largest) {
                *eta += absent;
                *largest = select(*eta > *largest, *eta, *largest);
            }
            ln_chosen.iter_mut().zip(&*eta).zip(position.y.iter()).for_each(|((ln, eta), y)| *ln += y * eta);
        }
        total.fill(0.0);
        for p in p.chunks_exact_mut(own.width()) {
            for ((p, largest), total) in p.iter_mut().zip(&*largest).zip(&mut *total) {
                *p = exp(*p - largest);
                *total += *p;
            }
        }
        for ((ln_chosen, largest), total) in ln_chosen.iter_mut().zip(&*largest).zip(&mut *total) {
            (*ln_chosen, *total) = (*ln_chosen - largest - ln(*total), total.recip());
        }
        for p in p.chunks_exact_mut(own.width()) {
            p.iter_mut().zip(&*total).for_each(|(p, inverse)| *p *= inverse);
        }
    }

    fn add_gradient(own: &Choice, class: usize, by: (&[f64], &[f64]), scratch: &mut [f64], slope: &mut [f64]) {
        let ((weight, p), [of_sets, by_eta]) = (by, columns(scratch, own.width()));
        of_sets.fill(0.0);
        of_sets.iter_mut().zip(&own.chosen).for_each(|(own, row)| *own = row.map_or(0.0, |row| weight[row]));
        for (position, p) in own.positions.iter().zip(p.chunks_exact(own.width())) {
            for (((by_eta, y), p), weight) in by_eta.iter_mut().zip(position.y.iter()).zip(p).zip(&*of_sets) {
                *by_eta = weight * (y - p);
            }
            position.utility.add_gradient(class, by_eta, slope);
        }
    }
}

impl Choice {
    pub fn new(
        (spec, set): (&ResponseSpec, &[i32]),
        layout: &Layout,
        data: &Data,
        block: &Block,
    ) -> Result<Self> {
        let (sources, site, y) = (&block.rows.sources, Role::Mean(0), data.response(0));
        let scaling = Scaling::new(&spec.mean, Link::Logit);
        let lengths = sources.chunk_by(|&a, &b| set[a] == set[b]).map(<[_]>::len);
        let sets: Vec<_> = lengths
            .scan(0, |end, length| Some(std::mem::replace(end, *end + length)..*end))
            .collect();
        let position = |j: usize| {
            let rows = sets.iter().map(|set| sources[(set.start + j).min(set.end - 1)]);
            let entries = Entries::new(rows.collect(), |_| 1.0);
            let has = |i: usize| sets.get(i).is_some_and(|set| j < set.len());
            Ok(Position {
                utility: Predictor::standardised(
                    (layout, site, &scaling),
                    data.mean,
                    data,
                    &entries,
                )?,
                absent: Buffer::from_fn(entries.padded(), |i| select(has(i), 0.0, -1e300)),
                y: Buffer::from_fn(entries.padded(), |i| f64::from(has(i)) * y[entries.source(i)]),
            })
        };
        let largest = sets.iter().map(Range::len).max().unwrap_or(0);
        Ok(Self {
            positions: (0..largest).map(position).collect::<Result<_>>()?,
            place: layout.place(site),
            chosen: sets.iter().map(|set| set.clone().find(|&row| y[sources[row]] > 0.0)).collect(),
            units: (0..block.units().sources.len()).map(|unit| block.rows_of(unit)).collect(),
            sets,
        })
    }

    /// The entries of a position, padding included.
    #[inline(always)]
    fn width(&self) -> usize {
        self.sets.len().next_multiple_of(LANES)
    }

    fn probabilities(&self, class: Class) -> Vec<f64> {
        let (mut p, mut scratch) = (vec![0.0; self.kept(0)], vec![0.0; 3 * self.width()]);
        let (ln_chosen, scratch) = scratch.split_at_mut(self.width());
        softmax(self, class, &mut p, ln_chosen, scratch);
        p
    }

    /// The entries of all positions, in the order of the rows.
    fn by_row<'a>(&'a self, values: &'a [f64]) -> impl Iterator<Item = f64> + 'a {
        let of_set = |(i, set): (usize, &Range<usize>)| {
            values[i..].iter().step_by(self.width()).take(set.len())
        };
        self.sets.iter().enumerate().flat_map(of_set).copied()
    }
}

impl Rows for Choice {
    fn kept(&self, _: usize) -> usize {
        self.positions.len() * self.width()
    }

    fn cost(&self) -> f64 {
        2.5 + 0.2 * self.positions[0].utility.varying_columns() as f64
    }

    fn log_density(&self, class: Class, out: &mut [f64], kept: &mut [f64], scratch: &mut [f64]) {
        let (ln_chosen, scratch) = scratch.split_at_mut(self.width());
        softmax(self, class, &mut kept[..self.kept(0)], ln_chosen, scratch);
        out.fill(0.0);
        for (row, &ln_chosen) in self.chosen.iter().zip(&*ln_chosen) {
            row.iter().for_each(|&row| out[row] = ln_chosen);
        }
    }

    fn add_gradient(
        &self,
        class: Class,
        weight: &[f64],
        kept: &[f64],
        scratch: &mut [f64],
        slope: &mut [f64],
    ) {
        add_gradient(self, class.index, (weight, kept), scratch, slope);
    }

    fn describe(&self, class: Class, _: usize, property: Property, out: &mut [f64], _: &mut [f64]) {
        let mut values = self.probabilities(class);
        for (position, values) in self.positions.iter().zip(values.chunks_mut(self.width())) {
            let cells = values.iter_mut().zip(position.y.iter());
            match property {
                Property::LinearPredictor => position.utility.predict(class, values),
                Property::Location | Property::Mean | Property::FilledMean => {}
                Property::Zero => cells.for_each(|(p, _)| *p = 1.0 - *p),
                Property::AtMost => cells.for_each(|(p, y)| *p = 1.0 - (1.0 - y) * *p),
                Property::Below => cells.for_each(|(p, y)| *p = y * (1.0 - *p)),
                _ => values.fill(f64::NAN),
            }
        }
        out.iter_mut().zip(self.by_row(&values)).for_each(|(out, value)| *out = value);
    }

    fn masses(&self, _: usize, values: Range<usize>) -> Option<Masses<'_>> {
        let rows = self.sets.last()?.end.next_multiple_of(LANES);
        Some(Box::new(move |class, shares, _, totals| {
            let p = self.probabilities(class);
            for (value, totals) in values.clone().zip(totals.chunks_mut(rows)) {
                for ((total, share), p) in totals.iter_mut().zip(shares).zip(self.by_row(&p)) {
                    *total += share * [1.0 - p, p].get(value).unwrap_or(&0.0);
                }
            }
        }))
    }

    fn distance(&self, a: Class, b: Class) -> f64 {
        let [a, b] = [a, b].map(|class| self.probabilities(class));
        let roots: Vec<f64> =
            self.by_row(&a).zip(self.by_row(&b)).map(|(a, b)| (a * b).sqrt()).collect();
        let of_set = |set: &Range<usize>| roots[set.clone()].iter().sum::<f64>().ln();
        -self.sets.iter().map(of_set).sum::<f64>() / roots.len() as f64
    }

    fn draw(
        &self,
        class: Class,
        (rows, _): (&[usize], Cells),
        out: &mut [f64],
        _: &mut [f64],
        rng: &mut Rng,
    ) {
        let p: Vec<f64> = self.by_row(&self.probabilities(class)).collect();
        for set in self.sets.iter().filter(|set| rows.binary_search(&set.start).is_ok()) {
            out[set.clone()].fill(0.0);
            out[set.start + categorical(&p[set.clone()], rng)] = 1.0;
        }
    }

    fn centre_on(&self, row: usize, _: f64, component: usize, working: &mut [f64]) {
        let Some(unit) = self.units.iter().find(|unit| unit.contains(&row)) else { return };
        let sets = self.sets.iter().filter(|set| unit.contains(&set.start)).count();
        let mut weight = vec![0.0; self.sets[self.sets.len() - 1].end];
        weight[unit.clone()].fill(1.0 / sets.max(2) as f64);
        let (own, mut scratch) = (self.place.of(component), vec![0.0; 2 * self.width()]);
        for _ in 0..STARTING_STEPS {
            let p = self.probabilities(Class::new(working, component));
            let mut slope = vec![0.0; working.len()];
            add_gradient(self, component, (&weight, &p), &mut scratch, &mut slope);
            add_scaled(&mut working[own.clone()], 1.0, &slope[own.clone()]);
        }
    }
}
