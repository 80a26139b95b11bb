//! Emissions that are independent within a class, so that their log densities add up.

use super::{Cells, Class, Masses, Property, Rows};
use crate::model::spec::Spec;
use crate::random::Rng;
use crate::vector::add_scaled;
use std::ops::Range;

pub struct Product {
    factors: Vec<Box<dyn Rows>>,
    /// The factor that has each response.
    owners: Vec<usize>,
}

impl Product {
    pub fn new(spec: &Spec, factors: Vec<Box<dyn Rows>>) -> Self {
        let mut owners = vec![0; spec.responses()];
        for (owner, emission) in spec.emissions.iter().enumerate() {
            emission.responses().into_iter().for_each(|response| owners[response] = owner);
        }
        Self { factors, owners }
    }

    /// Each factor, with its stretch of what is kept from so many rows.
    fn with_kept(&self, rows: usize) -> impl Iterator<Item = (&dyn Rows, Range<usize>)> {
        self.factors.iter().scan(0, move |end, factor| {
            let start = std::mem::replace(end, *end + factor.kept(rows));
            Some((&**factor, start..*end))
        })
    }
}

kernel! {
    fn add(total: &mut [f64], term: &[f64]) {
        add_scaled(total, 1.0, term);
    }
}

impl Rows for Product {
    fn kept(&self, rows: usize) -> usize {
        self.factors.iter().map(|factor| factor.kept(rows)).sum()
    }

    fn ln_width(&self, class: Class) -> f64 {
        self.factors.iter().map(|factor| factor.ln_width(class)).sum()
    }

    fn cost(&self) -> f64 {
        self.factors.iter().map(|factor| factor.cost()).sum()
    }

    fn log_density(&self, class: Class, out: &mut [f64], kept: &mut [f64], scratch: &mut [f64]) {
        let (term, scratch) = scratch.split_at_mut(out.len());
        for (index, (factor, own)) in self.with_kept(out.len()).enumerate() {
            factor.log_density(class, if index == 0 { out } else { term }, &mut kept[own], scratch);
            if index > 0 {
                add(out, term);
            }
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
        for (factor, own) in self.with_kept(weight.len()) {
            factor.add_gradient(class, weight, &kept[own], scratch, slope);
        }
    }

    fn describe(&self, class: Class, j: usize, of: Property, out: &mut [f64], scratch: &mut [f64]) {
        self.factors[self.owners[j]].describe(class, j, of, out, scratch);
    }

    fn masses(&self, response: usize, values: Range<usize>) -> Option<Masses<'_>> {
        self.factors[*self.owners.get(response)?].masses(response, values)
    }

    fn distance(&self, a: Class, b: Class) -> f64 {
        self.factors.iter().map(|factor| factor.distance(a, b)).sum()
    }

    fn draw(
        &self,
        class: Class,
        rows: (&[usize], Cells),
        out: &mut [f64],
        scratch: &mut [f64],
        rng: &mut Rng,
    ) {
        self.factors.iter().for_each(|factor| factor.draw(class, rows, out, scratch, rng));
    }

    fn centre_on(&self, row: usize, narrowing: f64, component: usize, working: &mut [f64]) {
        self.factors.iter().for_each(|factor| factor.centre_on(row, narrowing, component, working));
    }
}
