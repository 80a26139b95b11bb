//! Latent classes: the statistics count each answer to each item, and the Dirichlet prior is exact.

use super::{Conjugate, Noise};
use crate::model::Model;
use crate::model::data::Data;
use crate::model::layout::{Place, Role};
use crate::model::spec::ItemSpec;
use statrs::function::gamma::ln_gamma;

struct Item<'a> {
    index: usize,
    alpha: &'a [f64],
    place: Place,
    /// Where its counts begin among the statistics.
    start: usize,
}

impl Item<'_> {
    fn shapes(&self, statistics: &[f64]) -> impl Iterator<Item = f64> + Clone {
        self.alpha.iter().zip(&statistics[self.start..]).map(|(alpha, count)| alpha + count)
    }
}

pub struct Categorical<'a> {
    items: Vec<Item<'a>>,
    data: &'a Data<'a>,
}

impl<'a> Categorical<'a> {
    pub fn new(specs: &'a [ItemSpec], model: &Model<'a>) -> Self {
        let first = model.layout.place(Role::Mean(specs[0].index)).start;
        let item = |spec: &'a ItemSpec| {
            let place = model.layout.place(Role::Mean(spec.index));
            Item {
                index: spec.index,
                alpha: &spec.prior.common.alpha,
                place,
                start: 1 + place.start - first,
            }
        };
        Self { items: specs.iter().map(item).collect(), data: model.data }
    }
}

impl Conjugate for Categorical<'_> {
    fn statistics(&self) -> usize {
        self.items.last().map_or(1, |item| item.start + item.alpha.len())
    }

    fn add_row(&self, row: usize, frequency: f64, statistics: &mut [f64]) {
        for item in &self.items {
            let answer = self.data.response(item.index)[row];
            if answer < item.alpha.len() as f64 {
                statistics[item.start + answer as usize] += frequency;
            }
        }
    }

    fn propose(
        &self,
        c: usize,
        statistics: &[f64],
        working: &mut [f64],
        noise: &mut Noise,
    ) -> bool {
        for item in &self.items {
            noise.dirichlet(item.shapes(statistics), &mut working[item.place.of(c)]);
        }
        true
    }

    fn ln_marginal(&self, _: usize, statistics: &[f64]) -> f64 {
        // The prior's normaliser is left out: every component has it, whatever its rows.
        let of_item = |item: &Item| {
            item.shapes(statistics).map(ln_gamma).sum::<f64>()
                - ln_gamma(item.shapes(statistics).sum())
        };
        self.items.iter().map(of_item).sum()
    }

    fn predictive(&self, _: usize, statistics: &[f64], weights: &mut [f64]) {
        for item in &self.items {
            let total: f64 = item.shapes(statistics).sum();
            let weights = weights[item.start..].iter_mut();
            weights
                .zip(item.shapes(statistics))
                .for_each(|(ln_p, shape)| *ln_p = (shape / total).ln());
        }
    }

    fn cost(&self) -> f64 {
        35.0 * self.statistics() as f64
    }
}
