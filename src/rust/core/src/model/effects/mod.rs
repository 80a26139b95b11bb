//! The effects of grouped terms. The sampler holds each level's *innovation* z, and the effects
//! follow from it and from the other parameters, as if the level's likelihood were a Gaussian
//! stand-in. z is then about standard normal and independent of those parameters, whether the data
//! say much about the level or little. The Jacobian keeps the posterior exact.

mod conditional;
mod curvature;
mod exchange;
mod fitter;
mod handover;
mod joint;
mod links;
mod placed;
mod quadrature;
mod stand_in;
mod sweep;

pub use fitter::Fitter;
pub use joint::Joint;
pub use placed::Placed;
pub use quadrature::{Lattice, Quadrature};
pub use sweep::Sweep;

use super::Model;
use super::layout::{Layout, Role};
use super::spec::Scope;
use super::transform::{factor_index, read_factor};
use crate::vector::{dot, sum};
use conditional::{Conditional, Slopes};
use curvature::Curvature;
use links::Links;
use stand_in::{Among, StandIn};
use std::ops::Range;
use std::sync::Arc;

pub struct Effects {
    links: Arc<Links>,
    /// For each term that is not held.
    stand_ins: Vec<Vec<StandIn>>,
    /// The copies of those terms, in order.
    copies: Vec<Copy>,
}

/// One class's copy of a term, or the only one.
#[derive(Clone, Copy)]
struct Copy {
    term: usize,
    class: usize,
}

/// One chain's innovations, and what it last made of them. Each vector is laid out like the end of a
/// working one.
#[derive(Clone, Default)]
pub struct Latent {
    /// A unit's are in its first copy. For a held term, these are the effects themselves.
    pub z: Vec<f64>,
    by_z: Vec<f64>,
    shifts: Vec<f64>,
    /// Each level's log ratio of prior to stand-in, at its first column.
    ratios: Vec<f64>,
}

impl Latent {
    pub fn new(z: Vec<f64>) -> Self {
        let [by_z, shifts, ratios] = [0; 3].map(|_| vec![0.0; z.len()]);
        Self { z, by_z, shifts, ratios }
    }
}

impl Copy {
    /// Its effects among the working parameters.
    fn effects(self, layout: &Layout) -> Range<usize> {
        layout.effects[self.term].effects().of(self.class)
    }

    /// The same in a `Latent`.
    fn own(self, layout: &Layout) -> Range<usize> {
        let effects = self.effects(layout);
        effects.start - layout.width()..effects.end - layout.width()
    }

    fn is_of_unit(self, layout: &Layout) -> bool {
        layout.effects[self.term].scope == Scope::Unit
    }

    fn innovations(self, layout: &Layout) -> Range<usize> {
        Self { class: if self.is_of_unit(layout) { 0 } else { self.class }, ..self }.own(layout)
    }

    fn ratios(self, layout: &Layout) -> Range<usize> {
        let start = self.own(layout).start;
        start..start + layout.effects[self.term].levels
    }
}

impl Effects {
    fn new(model: &Model, links: Arc<Links>, curvature: &Curvature) -> Self {
        let terms = &model.layout.effects;
        let fit = |term: usize| match links.held[term] {
            true => Vec::new(),
            false => StandIn::fit(model, &links, curvature, term),
        };
        let sampled = links.order.iter().filter(|&&term| !links.held[term]);
        let copies = sampled
            .flat_map(|&term| (0..terms[term].copies).map(move |class| Copy { term, class }));
        Self { stand_ins: (0..terms.len()).map(fit).collect(), copies: copies.collect(), links }
    }

    fn stand_in(&self, copy: Copy) -> &StandIn {
        self.stand_ins[copy.term].get(copy.class).unwrap_or(&self.stand_ins[copy.term][0])
    }

    /// The copies with innovations of their own, each of which a sweep moves in turn.
    fn blocks<'a>(&'a self, layout: &'a Layout) -> impl Iterator<Item = &'a [Copy]> {
        self.copies.chunk_by(|a, b| a.term == b.term && a.is_of_unit(layout))
    }

    /// Calls `with` on the distribution of a copy's effects, given its present `shifts`.
    fn conditional<T>(
        &self,
        (layout, copy): (&Layout, Copy),
        (parameters, shifts): (&[f64], &[f64]),
        with: impl FnOnce(Conditional) -> T,
    ) -> T {
        let (term, stand_in) = (&layout.effects[copy.term], self.stand_in(copy));
        let spread = layout.place(Role::Spread(copy.term)).of(copy.class);
        with(Conditional {
            size: term.size(),
            levels: term.levels,
            factor: read_factor(&parameters[spread], term.size()).as_slice(),
            scale: stand_in.scale(copy.class, parameters),
            precision: &stand_in.precision,
            shift: &shifts[copy.own(layout)],
        })
    }

    fn follow(&self, layout: &Layout, copy: Copy, working: &[f64], latent: &mut Latent) {
        let among = Among { terms: &layout.effects, links: &self.links };
        self.stand_in(copy).write_shift(
            among,
            copy.class,
            working,
            &mut latent.shifts[copy.own(layout)],
        );
    }

    /// Writes a copy's effects from its innovations, under its present shifts.
    fn decode_copy(&self, layout: &Layout, copy: Copy, working: &mut [f64], latent: &mut Latent) {
        let (parameters, effects) = working.split_at_mut(layout.width());
        let (z, ratios) =
            (&latent.z[copy.innovations(layout)], &mut latent.ratios[copy.ratios(layout)]);
        self.conditional((layout, copy), (parameters, &latent.shifts), |given| {
            conditional::decode(given, z, &mut effects[copy.own(layout)], ratios);
        });
        if let Some(density) = layout.effects[copy.term].density() {
            working[density.of(copy.class)].copy_from_slice(ratios);
        }
    }

    /// Brings a copy's innovations in line with its effects. Those of units are so already, since
    /// they follow no other term.
    fn encode_copy(&self, layout: &Layout, copy: Copy, working: &mut [f64], latent: &mut Latent) {
        self.follow(layout, copy, working, latent);
        if copy.is_of_unit(layout) {
            return self.decode_copy(layout, copy, working, latent);
        }
        let (z, ratios) =
            (&mut latent.z[copy.own(layout)], &mut latent.ratios[copy.ratios(layout)]);
        self.conditional((layout, copy), (working, &latent.shifts), |given| {
            conditional::encode(given, &working[copy.effects(layout)], z, ratios);
        });
    }

    /// Completes a working vector that has its other parameters.
    pub fn decode(&self, layout: &Layout, working: &mut [f64], latent: &mut Latent) {
        for (term, _) in layout.effects.iter().zip(&self.links.held).filter(|(_, held)| **held) {
            let range = term.range();
            working[range.clone()]
                .copy_from_slice(&latent.z[range.start - layout.width()..][..range.len()]);
        }
        for &copy in &self.copies {
            self.follow(layout, copy, working, latent);
            self.decode_copy(layout, copy, working, latent);
        }
    }

    pub fn encode(&self, layout: &Layout, working: &mut [f64], latent: &mut Latent) {
        self.copies.iter().for_each(|&copy| self.encode_copy(layout, copy, working, latent));
    }

    /// The log prior of the innovations as last decoded, less a constant, and less what the
    /// likelihood already has of those of units.
    pub fn log_prior(&self, layout: &Layout, latent: &Latent) -> f64 {
        let of_block = |block: &[Copy]| {
            let z = &latent.z[block[0].innovations(layout)];
            let is_outside = !block[0].is_of_unit(layout);
            f64::from(is_outside) * sum(&latent.ratios[block[0].ratios(layout)]) - 0.5 * dot(z, z)
        };
        self.blocks(layout).map(of_block).sum()
    }

    /// Carries the `slope` by the effects back to the other parameters and to the innovations, and
    /// adds that of `log_prior`.
    pub fn pull_back(
        &self,
        layout: &Layout,
        working: &[f64],
        latent: &mut Latent,
        slope: &mut [f64],
    ) {
        latent.by_z.iter_mut().zip(&latent.z).for_each(|(by_z, z)| *by_z = -z);
        for &copy in self.copies.iter().rev() {
            let (term, size) = (&layout.effects[copy.term], layout.effects[copy.term].size());
            let by_ratio = term
                .density()
                .map_or_else(|| vec![1.0; term.levels], |at| slope[at.of(copy.class)].to_vec());
            let (mut by_shift, mut by_factor) =
                (vec![0.0; size * term.levels], vec![0.0; size * size]);
            let mut by_ln_scale = 0.0;
            let slopes = Slopes {
                by_effects: &slope[copy.effects(layout)],
                by_ratio: &by_ratio,
                by_z: &mut latent.by_z[copy.innovations(layout)],
                by_shift: &mut by_shift,
                by_factor: &mut by_factor,
                by_ln_scale: &mut by_ln_scale,
            };
            self.conditional((layout, copy), (working, &latent.shifts), |given| {
                conditional::pull_back(given, &latent.z[copy.innovations(layout)], slopes);
            });
            let spread = &mut slope[layout.place(Role::Spread(copy.term)).of(copy.class)];
            for (i, j) in (0..size).flat_map(|i| (0..=i).map(move |j| (i, j))) {
                if let Some(slope) = spread.get_mut(factor_index(size, i, j)) {
                    *slope += by_factor[i + j * size];
                }
            }
            let among = Among { terms: &layout.effects, links: &self.links };
            self.stand_in(copy).pull_back(among, copy.class, (&by_shift, by_ln_scale), slope);
        }
    }

    /// Rough nanoseconds to decode, and to pull back.
    pub fn cost(&self, layout: &Layout) -> f64 {
        let cost = |&copy: &Copy| {
            let (term, size) =
                (&layout.effects[copy.term], layout.effects[copy.term].size() as f64);
            200.0
                + term.levels as f64 * (3.0 + size * (2.0 + 0.3 * size * size))
                + 2.0 * self.stand_in(copy).cost()
        };
        self.copies.iter().map(cost).sum()
    }
}
