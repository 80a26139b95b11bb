//! Proposes a new life for one light component, and leaves the others as they are.
//!
//! A spare component hops between small clumps of rows. A jump of all parameters at once rarely
//! lands in many dimensions, but one of this component alone does.

use super::atlas::{Atlas, Location};
use crate::diagnostics::quantile;
use crate::model::Model;
use crate::model::layout::Layout;
use crate::random::{Rng, categorical};

/// A slot is light if in a tenth of the draws it holds less than this share, or these few units.
const LIGHT_SHARE: f64 = 0.02;
const LIGHT_UNITS: f64 = 10.0;

#[derive(Clone)]
pub struct Nursery {
    slot: usize,
    atlas: Atlas,
    location: Location,
    component: Vec<f64>,
}

impl Nursery {
    /// A nursery for each light slot, learnt from the draws and from the modes.
    pub fn learn(model: &Model, draws: &[Vec<f64>], modes: &Atlas, rng: &mut Rng) -> Vec<Self> {
        let layout = &model.layout;
        let units: f64 =
            model.batches.iter().flat_map(|batch| batch.block.units().frequency.iter()).sum();
        let light = LIGHT_SHARE.max(LIGHT_UNITS / units).min(0.5 / model.k() as f64);
        let from_modes: Vec<Vec<f64>> = (0..draws.len() / 3)
            .map(|_| modes.charts[categorical(&modes.weights, rng)].draw(1.0, rng))
            .collect();
        let learn = |slot: usize| {
            let extract = |draw: &Vec<f64>| {
                let mut component = Vec::new();
                layout.read_component(draw, slot, &mut component);
                component
            };
            let mut components: Vec<Vec<f64>> = draws.iter().map(extract).collect();
            let mut log_odds: Vec<f64> =
                components.iter().filter_map(|c| c.last().copied()).collect();
            if quantile(&mut log_odds, 0.1) > light.ln() {
                return None;
            }
            components.extend(from_modes.iter().map(extract));
            let components: Vec<&[f64]> = components.iter().map(Vec::as_slice).collect();
            let count = Atlas::affordable_charts(components.len(), components[0].len());
            let atlas = Atlas::learn(&components, count, rng)?;
            Some(Self {
                slot,
                location: atlas.location(),
                component: components[0].to_vec(),
                atlas,
            })
        };
        (0..model.k()).filter(|_| layout.has_shares()).filter_map(learn).collect()
    }

    /// Replaces the slot's component in `position`, and returns the log of the Hastings ratio.
    pub fn propose(&mut self, layout: &Layout, position: &mut [f64], rng: &mut Rng) -> f64 {
        layout.read_component(position, self.slot, &mut self.component);
        self.atlas.locate(&self.component, &mut self.location);
        let back = self.location.ln_density;
        self.atlas.draw(&mut self.component, &mut self.location, rng);
        self.atlas.locate(&self.component, &mut self.location);
        layout.write_component(position, self.slot, &self.component);
        back - self.location.ln_density
    }
}
