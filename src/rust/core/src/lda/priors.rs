//! The Dirichlet priors, and the values that a chain holds for what is learnt of them.

use super::Layout;
use crate::error::{Result, ensure};
use crate::vector::add_scaled;
use crate::vector::math::exp;

/// Imagined purchases of `item`, which draw `topic` towards it.
#[derive(Clone, Copy)]
pub struct Keyword {
    pub topic: usize,
    pub item: usize,
    pub count: u32,
}

/// How many times over keywords count while the topics take shape.
pub const OPENING_EMPHASIS: i32 = 20;

/// `alpha[d, k] = exp(x_d . b_k)`. Without covariates, `x` is a lone 1.
pub struct Design {
    /// The distinct rows of covariates, by columns. The first column is all ones.
    pub x: Vec<f64>,
    pub columns: usize,
    /// Each customer's row of `x`.
    pub group: Vec<u32>,
}

impl Design {
    pub fn plain(customers: usize) -> Self {
        Self { x: vec![1.0], columns: 1, group: vec![0; customers] }
    }

    pub fn groups(&self) -> usize {
        self.x.len() / self.columns
    }
}

pub struct Priors {
    pub layout: Layout,
    pub design: Design,
    /// One per topic; or `None`, if it is learnt.
    pub alpha: Option<Vec<f64>>,
    /// One per item; or `None`, if one value for all is learnt.
    pub beta: Option<Vec<f64>>,
    /// Sorted by item.
    pub keywords: Vec<Keyword>,
}

#[derive(Clone)]
pub struct Concentrations {
    /// The `b` of the design: a row of topics for each of its columns.
    pub coefficients: Vec<f64>,
    /// The factor on `Priors::item_weight`, which is `beta` itself where that is learnt.
    pub scale: f64,
}

impl Priors {
    pub fn checked(mut self) -> Result<Self> {
        let Layout { customers, topics, items } = self.layout;
        let positive = |values: &Option<Vec<f64>>, len: usize| {
            values.iter().all(|x| x.len() == len && x.iter().all(|&x| x > 0.0 && x.is_finite()))
        };
        let design = &self.design;
        let sound = (1..=super::sweep::MOST_TOPICS).contains(&topics)
            && items > 0
            && positive(&self.alpha, topics)
            && positive(&self.beta, items)
            && self.keywords.iter().all(|word| word.topic < topics && word.item < items)
            && design.columns > 0
            && design.group.len() == customers
            && design.group.iter().all(|&group| (group as usize) < design.groups());
        ensure(sound, "The fit is damaged: its priors do not match its topics and items.")?;
        self.keywords.sort_by_key(|word| word.item);
        Ok(self)
    }

    /// The fixed values, with these for whichever are learnt.
    pub fn starting_at(&self, alpha: f64, beta: f64) -> Concentrations {
        let mut coefficients = vec![0.0; self.layout.topics * self.design.columns];
        for (topic, intercept) in coefficients[..self.layout.topics].iter_mut().enumerate() {
            *intercept = self.alpha.as_ref().map_or(alpha, |fixed| fixed[topic]).ln();
        }
        Concentrations { coefficients, scale: if self.beta.is_some() { 1.0 } else { beta } }
    }

    pub fn item_weight(&self, item: usize) -> f64 {
        self.beta.as_ref().map_or(1.0, |beta| beta[item])
    }

    pub fn total_weight(&self) -> f64 {
        self.beta.as_ref().map_or(self.layout.items as f64, |beta| beta.iter().sum())
    }

    pub fn keywords_of(&self, item: usize) -> &[Keyword] {
        let rest = &self.keywords[self.keywords.partition_point(|word| word.item < item)..];
        &rest[..rest.partition_point(|word| word.item == item)]
    }

    /// The imagined purchases of each topic.
    pub fn keyword_totals(&self) -> Vec<f64> {
        let mut totals = vec![0.0; self.layout.topics];
        self.keywords.iter().for_each(|word| totals[word.topic] += f64::from(word.count));
        totals
    }

    /// Topics of one kind have the same prior, and so may trade places.
    pub fn kinds(&self) -> Vec<usize> {
        let seeded = self.keyword_totals();
        let alike = |a: usize, b: usize| {
            seeded[a] + seeded[b] == 0.0 && self.alpha.iter().all(|alpha| alpha[a] == alpha[b])
        };
        (0..self.layout.topics).map(|a| (0..a).find(|&b| alike(a, b)).unwrap_or(a)).collect()
    }

    /// A row of topics for each group of the design.
    pub fn alpha_table(&self, at: &Concentrations) -> Vec<f64> {
        let mut table = vec![0.0; self.design.groups() * self.layout.topics];
        for (group, row) in table.chunks_mut(self.layout.topics).enumerate() {
            alpha_of(&self.design, group, &at.coefficients, row);
        }
        table
    }
}

kernel! {
    pub fn alpha_of(design: &Design, group: usize, coefficients: &[f64], out: &mut [f64]) {
        out.fill(0.0);
        for (column, b) in design.x.chunks(design.groups()).zip(coefficients.chunks(out.len())) {
            add_scaled(out, column[group], b);
        }
        // The bounds keep a sweep's single-precision weights finite and above zero.
        out.iter_mut().for_each(|x| *x = exp(x.clamp(-30.0, 30.0)));
    }
}

impl Concentrations {
    /// With topic `order[k]` as topic `k`.
    pub fn reordered(&self, order: &[usize]) -> Self {
        let rows = self.coefficients.chunks(order.len());
        let coefficients = rows.flat_map(|row| order.iter().map(|&from| row[from])).collect();
        Self { coefficients, scale: self.scale }
    }
}
