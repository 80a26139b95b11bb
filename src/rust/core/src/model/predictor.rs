//! A linear predictor on one block of rows: an offset plus terms. Every parameter of a family has
//! one, and so have the shares and each gate.

use super::data::{Covariates, Data, Entries};
use super::grouped_term::GroupedTerm;
use super::layout::{Layout, Place, Role};
use super::term::Term;
use super::transform::Scaling;
use crate::error::{Result, ensure};
use crate::vector::{Buffer, sum};
use smallvec::{SmallVec, smallvec};

/// One component, among all working parameters.
#[derive(Clone, Copy)]
pub struct Class<'a> {
    pub working: &'a [f64],
    pub index: usize,
}

impl<'a> Class<'a> {
    #[inline(always)]
    pub fn new(working: &'a [f64], index: usize) -> Self {
        Self { working, index }
    }

    #[inline(always)]
    pub fn read(self, place: Place) -> &'a [f64] {
        &self.working[place.of(self.index)]
    }
}

pub struct Predictor {
    base: f64,
    offset: Option<Buffer>,
    terms: SmallVec<[Term; 1]>,
    grouped: Vec<GroupedTerm>,
    is_constant: bool,
}

impl Predictor {
    pub fn new(base: f64, offset: Option<Buffer>, term: Term) -> Self {
        let is_constant = offset.is_none() && term.varying_columns() == 0;
        Self { base, offset, terms: smallvec![term], grouped: Vec::new(), is_constant }
    }

    /// The one number at `place`, or 0 if there is none.
    pub fn intercept(place: Place) -> Self {
        Self::new(0.0, None, Term::new(place, (0..place.len).map(|_| Buffer::from_fn(1, |_| 1.0))))
    }

    /// The standardised covariates of `entries`, and their grouped terms.
    pub fn standardised(
        (layout, site, scaling): (&Layout, Role, &Scaling),
        covariates: Covariates,
        data: &Data,
        entries: &Entries,
    ) -> Result<Self> {
        let (place, rows) = (layout.place(site), data.rows());
        let fits = covariates.values.len() == rows * scaling.count()
            && covariates.offset.is_none_or(|offset| offset.len() == rows);
        ensure(fits, "The fit is damaged: its model matrix does not match its coefficients.")?;
        let columns = covariates.values.chunks(rows).enumerate();
        let columns = columns.map(|(j, x)| entries.gather(|row| scaling.standardise(j, x[row])));
        let offset = covariates.offset.map(|offset| entries.gather(|row| offset[row]));
        let terms = layout.effects.iter().filter(|term| term.site == site);
        let fixed = Self::new(scaling.base, offset, Term::new(place, columns));
        Ok(fixed.with(terms.map(|term| term.on(data, entries))))
    }

    pub fn with(mut self, grouped: impl Iterator<Item = GroupedTerm>) -> Self {
        self.grouped.extend(grouped);
        self.is_constant &= self.grouped.is_empty();
        self
    }

    /// Divides the offset and the grouped terms by `spread`.
    pub fn in_units(mut self, spread: f64) -> Self {
        self.grouped.iter_mut().for_each(|term| term.divide(spread));
        self.offset.iter_mut().for_each(|offset| offset.iter_mut().for_each(|x| *x /= spread));
        self
    }

    #[inline(always)]
    pub fn is_constant(&self) -> bool {
        self.is_constant
    }

    pub fn varying_columns(&self) -> usize {
        let grouped = self.grouped.iter().map(GroupedTerm::cost_in_columns);
        self.terms.iter().map(Term::varying_columns).chain(grouped).sum()
    }

    /// The part of the predictor that all rows share.
    #[inline(always)]
    pub fn level(&self, class: Class) -> f64 {
        self.terms.iter().fold(self.base, |level, term| level + term.level(class.read(term.place)))
    }

    #[inline(always)]
    pub fn predict(&self, class: Class, eta: &mut [f64]) {
        let level = self.level(class);
        match &self.offset {
            Some(offset) => eta.iter_mut().zip(offset.iter()).for_each(|(e, o)| *e = level + o),
            None => eta.fill(level),
        }
        for term in &self.terms {
            term.add_varying(class.read(term.place), eta);
        }
        self.add_grouped(class, eta);
    }

    #[inline(always)]
    pub fn add_grouped(&self, class: Class, eta: &mut [f64]) {
        for term in &self.grouped {
            term.add(class.read(term.place), eta);
        }
    }

    /// Like `predict`, but a predictor that all rows share comes back as a single number.
    #[inline(always)]
    pub fn predict_compact<'a>(&self, class: Class, eta: &'a mut [f64]) -> &'a [f64] {
        let eta = if self.is_constant { &mut eta[..1] } else { eta };
        self.predict(class, eta);
        eta
    }

    /// Adds the gradient by the working parameters, given the derivative by each row's predictor.
    #[inline(always)]
    pub fn add_gradient(&self, component: usize, by_eta: &[f64], slope: &mut [f64]) {
        let total = sum(by_eta);
        for term in &self.terms {
            term.add_gradient(by_eta, total, &mut slope[term.place.of(component)]);
        }
        self.add_grouped_gradient(component, by_eta, slope);
    }

    #[inline(always)]
    pub fn add_grouped_gradient(&self, component: usize, by_eta: &[f64], slope: &mut [f64]) {
        for term in &self.grouped {
            term.add_gradient(by_eta, &mut slope[term.place.of(component)]);
        }
    }
}
