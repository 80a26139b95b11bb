//! What either method finds, with the topics numbered by size.

use super::align::by_size;
use super::archive::Archive;
use super::chain::Sampler;
use super::left_out::Scores;
use crate::Result;
use crate::vector::add_scaled;

pub struct Findings {
    pub archive: Archive,
    /// Of `theta` and `phi`, row by row.
    pub means: Vec<f64>,
    /// For each topic, its mean overlap with the versions that independent chains found.
    pub stability: Vec<f64>,
    pub scores: Scores,
}

impl Findings {
    /// Numbers the topics of each kind by their falling average share.
    pub(super) fn number_by_size(&mut self, sampler: &Sampler) -> Result<()> {
        let layout = sampler.route.layout();
        let mut sizes = vec![0.0; layout.topics];
        for shares in self.means.chunks(layout.topics).take(layout.customers) {
            add_scaled(&mut sizes, 1.0, shares);
        }
        let order = by_size(&sizes, &sampler.kinds);
        for row in self.means.chunks_mut(layout.topics).chain([&mut self.stability[..]]) {
            sizes.copy_from_slice(row);
            row.iter_mut().zip(&order).for_each(|(x, &from)| *x = sizes[from]);
        }
        self.archive.reorder(&order, sampler.monitor)
    }
}
