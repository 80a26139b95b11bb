//! Where the effects of each grouped term lie in a working vector.

use crate::error::Result;
use crate::model::data::{Data, Entries};
use crate::model::grouped_term::GroupedTerm;
use crate::model::layout::{Layout, Place, Role};
use crate::model::spec::{EffectSpec, Scope, Spec};
use std::ops::Range;

/// A copy holds one column after another, each with all levels. For units, a further column has the
/// log density of their effects in that class.
#[derive(Clone)]
pub struct Placed {
    pub site: Role,
    /// Its grouping among the data's. Without one, each row is a level with an intercept.
    pub source: Option<usize>,
    pub scope: Scope,
    pub columns: Vec<EffectSpec>,
    pub levels: usize,
    pub copies: usize,
    pub place: Place,
}

impl Placed {
    pub fn size(&self) -> usize {
        self.columns.len().max(1)
    }

    /// All its copies.
    pub fn range(&self) -> Range<usize> {
        self.place.start..self.place.start + self.copies * self.place.len
    }

    /// One copy's effects, without any density.
    pub fn effects(&self) -> Place {
        Place { len: self.size() * self.levels, ..self.place }
    }

    pub fn density(&self) -> Option<Place> {
        let start = self.effects().of(0).end;
        (self.scope == Scope::Unit).then_some(Place { start, len: self.levels, ..self.place })
    }

    #[inline(always)]
    pub fn level_of(&self, data: &Data, row: usize) -> usize {
        self.source.map_or(row, |source| data.groupings[source].level_of(row))
    }

    /// What the effect of a column is multiplied by.
    #[inline(always)]
    pub fn value(&self, data: &Data, column: usize, row: usize) -> f64 {
        self.source.map_or(1.0, |source| {
            let EffectSpec { centre, gain, .. } = self.columns[column];
            (data.groupings[source].values[column * data.rows() + row] - centre) * gain
        })
    }

    fn levels_on(&self, data: &Data, entries: &Entries) -> Vec<u32> {
        (0..entries.padded()).map(|i| self.level_of(data, entries.source(i)) as u32).collect()
    }

    pub fn on(&self, data: &Data, entries: &Entries) -> GroupedTerm {
        let columns = (0..self.size()).map(|j| entries.gather(|row| self.value(data, j, row)));
        GroupedTerm::new(self.effects(), self.levels_on(data, entries), columns)
    }

    pub fn density_on(&self, data: &Data, units: &Entries) -> Option<GroupedTerm> {
        let ones = std::iter::once_with(|| units.gather(|_| 1.0));
        self.density().map(|place| GroupedTerm::new(place, self.levels_on(data, units), ones))
    }
}

impl Layout {
    /// With room for the effects of these data's levels.
    pub fn for_data(spec: &Spec, data: &Data) -> Result<Self> {
        Self::with_levels(spec, |term| data.groupings[spec.grouped[term].source].levels)
    }

    pub fn with_levels(spec: &Spec, levels: impl Fn(usize) -> usize) -> Result<Self> {
        let mut layout = Self::new(spec)?;
        for (index, term) in spec.grouped.iter().enumerate() {
            let (source, columns) = (Some(term.source), term.columns.clone());
            layout.add_effects((term.site, term.scope), source, columns, levels(index));
        }
        Ok(layout)
    }

    pub(super) fn add_effects(
        &mut self,
        (site, scope): (Role, Scope),
        source: Option<usize>,
        columns: Vec<EffectSpec>,
        levels: usize,
    ) {
        let copies = if scope == Scope::Common { 1 } else { self.k() };
        let len = levels * (columns.len().max(1) + usize::from(scope == Scope::Unit));
        let place = Place { start: self.extent(), len, stride: if copies > 1 { len } else { 0 } };
        self.effects.push(Placed { site, source, scope, columns, levels, copies, place });
    }

    /// Relabels `effects`, the end of a working vector, as `permute` does free parameters.
    pub fn permute_effects(&self, order: &[usize], effects: &mut [f64]) {
        for term in self.effects.iter().filter(|term| term.copies > 1 && !order.is_sorted()) {
            let own = &mut effects[term.place.start - self.width()..][..term.range().len()];
            let old = own.to_vec();
            for (copy, &from) in own.chunks_mut(term.place.len).zip(order) {
                copy.copy_from_slice(&old[from * copy.len()..][..copy.len()]);
            }
        }
    }
}
