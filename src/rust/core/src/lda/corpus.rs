//! Purchases, as counts of distinct pairs of a customer and an item.

use super::Layout;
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
    pub fn new(customers: &[i32], items: &[i32], counts: &[f64], layout: Layout) -> Result<Self> {
        let within = |ids: &[i32], count: usize| {
            ids.len() == counts.len() && ids.iter().all(|&id| id > 0 && id as usize <= count)
        };
        let total: f64 = counts.iter().map(|count| count.abs()).sum();
        let sound =
            within(customers, layout.customers) && within(items, layout.items) && total < 2e9;
        ensure(sound, "The fit is damaged: its purchases do not match its customers and items.")?;
        let pair = |(&customer, &item): (&i32, &i32)| Pair {
            customer: customer as u32 - 1,
            item: item as u32 - 1,
        };
        let pairs = customers.iter().zip(items).map(pair).collect();
        Ok(Self { pairs, counts: counts.to_vec(), layout })
    }

    /// One entry per purchase.
    pub fn purchases(&self) -> impl Iterator<Item = Pair> {
        self.pairs
            .iter()
            .zip(&self.counts)
            .flat_map(|(&pair, &count)| std::iter::repeat_n(pair, count as usize))
    }

    /// The purchases of each row.
    pub fn totals(&self) -> Vec<f64> {
        let mut totals = vec![0.0; self.layout.rows()];
        for (pair, count) in self.pairs.iter().zip(&self.counts) {
            totals[pair.customer as usize] += count;
            totals[self.layout.customers + pair.item as usize] += count;
        }
        totals
    }
}
