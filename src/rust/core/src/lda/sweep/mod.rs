//! The collapsed Gibbs sweep, which redraws the topic of every purchase.

mod dense;
mod sparse;

use super::Layout;
use super::corpus::{Corpus, Pair};
use super::counts::Counts;
use super::priors::{Concentrations, OPENING_EMPHASIS, Priors};
use crate::error::ensure;
use crate::random::Rng;
use crate::{Monitor, Result};
use dense::Dense;
use sparse::Sparse;

pub use sparse::MOST_TOPICS;

/// From this many topics, visiting only those that an item has beats vectors over all.
pub const SPARSE_FROM: usize = 160;
const MOST_SCORED: usize = 10_000;

/// The purchases in the order of a sweep, with what all chains read beside them.
pub struct Route<'a> {
    pub purchases: Vec<Pair>,
    pub priors: &'a Priors,
    /// The purchases of each row.
    pub totals: Vec<f64>,
    /// The places of an even sample of the purchases, which is the same for any number of topics.
    pub scored: Vec<usize>,
    item_weights: Vec<f32>,
    total_weight: f64,
    sparse: bool,
}

impl<'a> Route<'a> {
    pub fn new(corpus: &Corpus, priors: &'a Priors, sparse_from: usize) -> Result<Self> {
        let (layout, totals) = (corpus.layout, corpus.totals());
        let imagined = priors.keywords.iter().map(|word| word.count).max().unwrap_or(0);
        let largest = totals.iter().copied().fold(0.0, f64::max)
            + f64::from(OPENING_EMPHASIS) * f64::from(imagined);
        let limit =
            "One customer or item has more than 16 million purchases: fit a sample of them.";
        ensure(largest < dense::MOST_PER_ROW, limit)?;
        let sparse = layout.topics >= sparse_from && largest < sparse::MOST_PER_CELL;
        // A dense sweep walks through the larger table in order, and jumps about in the smaller.
        let by_item = layout.items > layout.customers && !sparse;
        let key = |pair: &Pair| match by_item {
            true => (pair.item, pair.customer),
            false => (pair.customer, pair.item),
        };
        let mut purchases: Vec<Pair> = corpus.purchases().collect();
        let count = purchases.len().min(MOST_SCORED);
        let sample: Vec<Pair> =
            (0..count).map(|i| purchases[i * purchases.len() / count]).collect();
        purchases.sort_unstable_by_key(key);
        // Equal purchases are exchangeable, so the first stands for any.
        let place = |pair| purchases.partition_point(|other| key(other) < key(pair));
        let scored = sample.iter().map(place).collect();
        let item_weights = (0..layout.items).map(|item| priors.item_weight(item) as f32).collect();
        let total_weight = priors.total_weight();
        Ok(Self { purchases, priors, totals, scored, item_weights, total_weight, sparse })
    }

    pub fn layout(&self) -> Layout {
        self.priors.layout
    }
}

/// The topic of every purchase, and the counts that follow from them.
#[derive(Clone)]
pub enum Tables {
    Dense(Box<Dense>),
    Sparse(Box<Sparse>),
}

impl Tables {
    /// Needs `set_priors` before a sweep.
    pub fn new(route: &Route, topics: Vec<u16>, rng: Rng) -> Self {
        if route.sparse {
            Self::Sparse(Box::new(Sparse::new(route, topics, rng)))
        } else {
            Self::Dense(Box::new(Dense::new(route, topics, rng)))
        }
    }

    pub fn topics(&self) -> &[u16] {
        match self {
            Self::Dense(tables) => &tables.topics,
            Self::Sparse(tables) => &tables.topics,
        }
    }

    pub fn set_priors(&mut self, route: &Route, at: &Concentrations) {
        let alpha = route.priors.alpha_table(at);
        match self {
            Self::Dense(tables) => tables.set_priors(route, &alpha, at.scale),
            Self::Sparse(tables) => tables.set_priors(route, alpha, at.scale),
        }
    }

    /// Counts purchases that no customer made, which is how a keyword's prior enters a sweep.
    pub fn imagine(&mut self, item: usize, topic: usize, count: i32) {
        match self {
            Self::Dense(tables) => tables.imagine(item, topic, count),
            Self::Sparse(tables) => tables.imagine(item, topic, count),
        }
    }

    pub fn counts(&self, route: &Route) -> Counts {
        match self {
            Self::Dense(tables) => tables.counts(route.layout()),
            Self::Sparse(tables) => tables.counts(route),
        }
    }
}

/// Sweeps once through each of a team's tables.
pub fn sweep<'a>(
    team: impl Iterator<Item = &'a mut Tables>,
    route: &Route,
    monitor: &Monitor,
) -> Result<()> {
    let mut together = Vec::new();
    for tables in team {
        match tables {
            Tables::Dense(tables) => together.push(&mut **tables),
            Tables::Sparse(tables) => tables.sweep(route, monitor)?,
        }
    }
    dense::sweep(&mut together, route, monitor)
}
