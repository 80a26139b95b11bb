//! Answers to several questions, independent within a class. A missing answer is summed out.

use super::{Cells, Class, Masses, Property, Rows};
use crate::model::data::{Block, Data};
use crate::model::layout::{Layout, Place, Role};
use crate::model::predictor::Predictor;
use crate::model::spec::ItemSpec;
use crate::model::term::Term;
use crate::random::{Rng, categorical};
use crate::vector::{Buffer, add_scaled, dot};
use std::ops::Range;

struct Item {
    index: usize,
    answers: Buffer,
    scores: Vec<f64>,
    /// Its log probabilities.
    levels: Place,
}

impl Item {
    fn probabilities(&self, class: Class) -> Vec<f64> {
        class.read(self.levels).iter().map(|ln_p| ln_p.exp()).collect()
    }
}

pub struct Categorical {
    items: Vec<Item>,
    /// An indicator for each level of each item, so that the log density is a linear predictor.
    indicators: Predictor,
}

impl Categorical {
    pub fn new(specs: &[ItemSpec], layout: &Layout, data: &Data, block: &Block) -> Self {
        let mut items: Vec<Item> = Vec::new();
        for spec in specs {
            let j = spec.index;
            items.push(Item {
                index: j,
                answers: block.rows.gather(|row| data.response(j)[row]),
                scores: spec.scores.clone(),
                levels: layout.place(Role::Mean(j)),
            });
        }
        let indicators = items.iter().flat_map(|Item { answers, levels, .. }| {
            (0..levels.len).map(|level| {
                Buffer::from_fn(answers.len(), |i| f64::from(answers[i] == level as f64))
            })
        });
        let all = Place { len: items.iter().map(|item| item.levels.len).sum(), ..items[0].levels };
        Self { indicators: Predictor::new(0.0, None, Term::new(all, indicators)), items }
    }

    fn item(&self, response: usize) -> &Item {
        &self.items[self.items.partition_point(|item| item.index < response)]
    }
}

kernel! {
    fn log_density(indicators: &Predictor, class: Class, out: &mut [f64]) {
        indicators.predict(class, out);
    }

    fn add_gradient(indicators: &Predictor, component: usize, weight: &[f64], slope: &mut [f64]) {
        indicators.add_gradient(component, weight, slope);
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
        log_density(&self.indicators, class, out);
    }

    fn add_gradient(
        &self,
        class: Class,
        weight: &[f64],
        _: &[f64],
        _: &mut [f64],
        slope: &mut [f64],
    ) {
        add_gradient(&self.indicators, class.index, weight, slope);
    }

    fn describe(&self, class: Class, j: usize, property: Property, out: &mut [f64], _: &mut [f64]) {
        let item = self.item(j);
        let p = item.probabilities(class);
        match property {
            Property::LinearPredictor
            | Property::Location
            | Property::Mean
            | Property::FilledMean => out.fill(dot(&p, &item.scores)),
            Property::Zero => {
                out.fill(item.scores.iter().position(|&score| score == 0.0).map_or(0.0, |l| p[l]));
            }
            Property::AtMost | Property::Below => {
                let own = usize::from(property == Property::AtMost);
                for (out, &answer) in out.iter_mut().zip(item.answers.iter()) {
                    *out = p.iter().take(answer as usize + own).sum();
                }
            }
            _ => out.fill(f64::NAN),
        }
    }

    fn masses(&self, j: usize, levels: Range<usize>) -> Option<Masses<'_>> {
        let item = self.items.iter().find(|item| item.index == j)?;
        Some(Box::new(move |class, shares, _, totals| {
            let p = item.probabilities(class).into_iter().skip(levels.start);
            totals.chunks_mut(shares.len()).zip(p).for_each(|(to, p)| add_scaled(to, p, shares));
        }))
    }

    fn distance(&self, a: Class, b: Class) -> f64 {
        let overlap = |item: &Item| {
            let pairs = a.read(item.levels).iter().zip(b.read(item.levels));
            pairs.map(|(a, b)| (0.5 * (a + b)).exp()).sum::<f64>()
        };
        self.items.iter().map(|item| -overlap(item).ln()).sum()
    }

    fn draw(
        &self,
        class: Class,
        (rows, _): (&[usize], Cells),
        out: &mut [f64],
        _: &mut [f64],
        rng: &mut Rng,
    ) {
        for item in &self.items {
            let (p, out) = (item.probabilities(class), &mut out[item.index * item.answers.len()..]);
            rows.iter().for_each(|&row| out[row] = item.scores[categorical(&p, rng)]);
        }
    }

    fn centre_on(&self, row: usize, narrowing: f64, component: usize, working: &mut [f64]) {
        for item in &self.items {
            for (level, ln_p) in working[item.levels.of(component)].iter_mut().enumerate() {
                let chosen = item.answers[row] == level as f64;
                *ln_p = (ln_p.exp() + 0.1 + (0.3 + narrowing) * f64::from(chosen)).ln();
            }
        }
    }
}
