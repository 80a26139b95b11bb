//! How often each topic goes with each customer and each item, without the zeros.

use super::priors::Priors;
use super::{Layout, ln_rising};
use crate::vector::sum;

#[derive(Clone, Copy, Default)]
pub struct Cell {
    pub topic: u32,
    pub count: u32,
}

impl Cell {
    pub fn get(self) -> (usize, f64) {
        (self.topic as usize, f64::from(self.count))
    }
}

pub struct Counts {
    pub layout: Layout,
    cells: Vec<Cell>,
    starts: Vec<usize>,
    /// The purchases of each topic.
    pub totals: Vec<f64>,
}

impl Counts {
    /// `fill` writes the cells of a row at the start of its slice, which has room for one more than
    /// all topics, and says how many there are.
    pub fn from_rows(layout: Layout, mut fill: impl FnMut(usize, &mut [Cell]) -> usize) -> Self {
        let (mut cells, mut starts) = (Vec::new(), Vec::with_capacity(layout.rows() + 1));
        let mut scratch = vec![Cell::default(); layout.topics + 1];
        starts.push(0);
        for row in 0..layout.rows() {
            let len = fill(row, &mut scratch);
            cells.extend_from_slice(&scratch[..len]);
            starts.push(cells.len());
        }
        let mut totals = vec![0.0; layout.topics];
        for cell in &cells[..starts[layout.customers]] {
            totals[cell.topic as usize] += f64::from(cell.count);
        }
        Self { layout, cells, starts, totals }
    }

    pub fn row(&self, row: usize) -> &[Cell] {
        &self.cells[self.starts[row]..self.starts[row + 1]]
    }

    pub fn rows(&self) -> impl Iterator<Item = &[Cell]> {
        (0..self.layout.rows()).map(|row| self.row(row))
    }

    pub fn customers(&self) -> impl Iterator<Item = &[Cell]> {
        self.rows().take(self.layout.customers)
    }

    pub fn items(&self) -> impl Iterator<Item = &[Cell]> {
        (self.layout.customers..self.layout.rows()).map(|row| self.row(row))
    }

    /// The log probability of the purchases' topics, with `theta` integrated out.
    pub fn log_probability_of_topics(&self, priors: &Priors, alpha_table: &[f64]) -> f64 {
        let k = self.layout.topics;
        let customer = |(row, &group): (&[Cell], &u32)| {
            let alpha = &alpha_table[group as usize * k..][..k];
            let terms = row.iter().map(|cell| cell.get()).map(|(t, n)| ln_rising(alpha[t], n));
            terms.sum::<f64>() - ln_rising(sum(alpha), size(row))
        };
        self.customers().zip(&priors.design.group).map(customer).sum()
    }
}

pub fn size(row: &[Cell]) -> f64 {
    row.iter().map(|cell| f64::from(cell.count)).sum()
}

/// The log probability of the items given their topics, with `phi` integrated out, in a form that
/// is quick to evaluate for many scales of `beta`.
pub struct ItemLikelihood<'a> {
    counts: &'a Counts,
    priors: &'a Priors,
    /// An item weight, a count, and how many cells have both.
    terms: Vec<[f64; 3]>,
    total_weight: f64,
    keyword_totals: Vec<f64>,
}

impl<'a> ItemLikelihood<'a> {
    pub fn new(counts: &'a Counts, priors: &'a Priors) -> Self {
        const COMMON: usize = 64;
        let (mut terms, mut histogram) = (Vec::new(), [0u32; COMMON]);
        let usual = priors.item_weight(0);
        for (item, row) in counts.items().enumerate() {
            let weight = priors.item_weight(item);
            for cell in row {
                match histogram.get_mut(cell.count as usize) {
                    Some(cells) if weight == usual => *cells += 1,
                    _ => terms.push([weight, f64::from(cell.count), 1.0]),
                }
            }
        }
        let seen = (0u32..).zip(histogram).filter(|&(_, cells)| cells > 0);
        terms.extend(seen.map(|(count, cells)| [usual, f64::from(count), f64::from(cells)]));
        let (total_weight, keyword_totals) = (priors.total_weight(), priors.keyword_totals());
        Self { counts, priors, terms, total_weight, keyword_totals }
    }

    /// `holders[r]` is the topic that has the prior of topic `r`.
    pub fn at(&self, scale: f64, holders: &[usize]) -> f64 {
        let cells =
            self.terms.iter().map(|[weight, n, cells]| cells * ln_rising(scale * weight, *n));
        let topics = holders.iter().enumerate().map(|(role, &topic)| self.own(scale, role, topic));
        cells.sum::<f64>() + topics.sum::<f64>()
    }

    /// The part that depends on `topic` having the prior of topic `role`.
    pub fn own(&self, scale: f64, role: usize, topic: usize) -> f64 {
        let prior = scale * self.total_weight + self.keyword_totals[role];
        let words = self.priors.keywords.iter().filter(|word| word.topic == role).map(|word| {
            let row = self.counts.row(self.counts.layout.customers + word.item);
            let count = row.iter().find(|cell| cell.get().0 == topic).map_or(0.0, |c| c.get().1);
            let beta = scale * self.priors.item_weight(word.item);
            ln_rising(beta + f64::from(word.count), count) - ln_rising(beta, count)
        });
        words.sum::<f64>() - ln_rising(prior, self.counts.totals[topic])
    }
}
