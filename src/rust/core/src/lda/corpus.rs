//! Purchases, as counts of distinct pairs of a customer and an item.

use super::{Layout, Priors};
use crate::error::{Result, ensure};

#[derive(Clone, Copy)]
pub struct Pair {
    pub customer: u32,
    pub item: u32,
}

pub struct Corpus {
    pub pairs: Vec<Pair>,
    pub counts: Vec<f64>,
    pub layout: Layout,
}

impl Corpus {
    /// `customers` and `items` count from 1.
    pub fn new(
        customers: &[i32],
        items: &[i32],
        counts: &[f64],
        customer_count: usize,
        priors: Priors,
    ) -> Result<Self> {
        priors.check()?;
        let within = |ids: &[i32], count: usize| {
            ids.len() == counts.len() && ids.iter().all(|&id| id > 0 && id as usize <= count)
        };
        let total: f64 = counts.iter().map(|count| count.abs()).sum();
        let sound =
            within(customers, customer_count) && within(items, priors.items()) && total < 2e9;
        ensure(sound, "The fit is damaged: its purchases do not match its customers and items.")?;
        let pair = |(&customer, &item): (&i32, &i32)| Pair {
            customer: customer as u32 - 1,
            item: item as u32 - 1,
        };
        Ok(Self {
            pairs: customers.iter().zip(items).map(pair).collect(),
            counts: counts.to_vec(),
            layout: Layout {
                customers: customer_count,
                topics: priors.topics(),
                items: priors.items(),
            },
        })
    }

    /// One entry per purchase.
    pub fn purchases(&self) -> impl Iterator<Item = Pair> {
        self.pairs
            .iter()
            .zip(&self.counts)
            .flat_map(|(&pair, &count)| std::iter::repeat_n(pair, count as usize))
    }

    /// The purchases, sorted so that a sweep walks through the larger table of counts in order, and
    /// jumps about only in the smaller one.
    pub fn sweep_order(&self) -> Vec<Pair> {
        let mut purchases: Vec<Pair> = self.purchases().collect();
        if self.layout.items > self.layout.customers {
            purchases.sort_by_key(|pair| (pair.item, pair.customer));
        } else {
            purchases.sort_by_key(|pair| (pair.customer, pair.item));
        }
        purchases
    }
}
