//! Answers to several questions, independent within a class. A missing answer is summed out.

use super::{Class, Property, Rows, Slope};
use crate::model::data::{Block, Data};
use crate::model::design::Design;
use crate::model::spec::ItemSpec;
use crate::random::{Rng, categorical};
use crate::vector::{Buffer, dot};
use std::ops::Range;

struct Item {
    answers: Buffer,
    scores: Vec<f64>,
    /// Its stretch of a component's log probabilities.
    levels: Range<usize>,
}

impl Item {
    fn probabilities(&self, class: Class) -> Vec<f64> {
        class.own[self.levels.clone()].iter().map(|ln_p| ln_p.exp()).collect()
    }
}

pub struct Categorical {
    items: Vec<Item>,
    /// An indicator for each level of each item, so that the log density is a linear predictor.
    indicators: Design,
}

impl Categorical {
    pub fn new(specs: &[ItemSpec], data: &Data, block: &Block) -> Self {
        let mut items: Vec<Item> = Vec::new();
        for (j, spec) in specs.iter().enumerate() {
            let start = items.last().map_or(0, |item| item.levels.end);
            items.push(Item {
                answers: block.rows.gather(|row| data.response(j)[row]),
                scores: spec.scores.clone(),
                levels: start..start + spec.alpha.len(),
            });
        }
        let indicators = items.iter().flat_map(|Item { answers, levels, .. }| {
            (0..levels.len()).map(|level| {
                Buffer::from_fn(answers.len(), |i| f64::from(answers[i] == level as f64))
            })
        });
        Self { indicators: Design::new(0.0, indicators, None), items }
    }
}

kernel! {
    fn log_density(indicators: &Design, ln_p: &[f64], out: &mut [f64]) {
        indicators.predict(ln_p, out);
    }

    fn add_gradient(indicators: &Design, weight: &[f64], slope: &mut [f64]) {
        indicators.add_gradient(weight, slope);
    }
}

impl Rows for Categorical {
    fn kept(&self, _: usize) -> usize {
        0
    }

    fn cost(&self) -> f64 {
        0.5 + 0.2 * self.indicators.varying_columns() as f64
    }

    fn log_density(&self, class: Class, out: &mut [f64], _: &mut [f64], _: &mut [f64]) {
        log_density(&self.indicators, class.own, out);
    }

    fn add_gradient(&self, _: Class, weight: &[f64], _: &[f64], _: &mut [f64], slope: Slope) {
        add_gradient(&self.indicators, weight, slope.own);
    }

    fn describe(&self, class: Class, j: usize, property: Property, out: &mut [f64], _: &mut [f64]) {
        let item = &self.items[j];
        let p = item.probabilities(class);
        match property {
            Property::LinearPredictor | Property::Mean => out.fill(dot(&p, &item.scores)),
            Property::Zero => {
                out.fill(item.scores.iter().position(|&score| score == 0.0).map_or(0.0, |l| p[l]));
            }
            Property::AtMost | Property::Below => {
                let own = usize::from(property == Property::AtMost);
                for (out, &answer) in out.iter_mut().zip(item.answers.iter()) {
                    *out = p.iter().take(answer as usize + own).sum();
                }
            }
        }
    }

    fn draw(&self, class: Class, rows: &[usize], out: &mut [f64], _: &mut [f64], rng: &mut Rng) {
        for (item, out) in self.items.iter().zip(out.chunks_mut(self.items[0].answers.len())) {
            let p = item.probabilities(class);
            rows.iter().for_each(|&row| out[row] = item.scores[categorical(&p, rng)]);
        }
    }

    fn centre_on(&self, row: usize, narrowing: f64, own: &mut [f64]) {
        for item in &self.items {
            for (level, ln_p) in own[item.levels.clone()].iter_mut().enumerate() {
                let chosen = item.answers[row] == level as f64;
                *ln_p = (ln_p.exp() + 0.1 + (0.3 + narrowing) * f64::from(chosen)).ln();
            }
        }
    }
}
