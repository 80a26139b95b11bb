//! Latent Dirichlet allocation: each customer has topic shares `theta`, and each topic has item
//! probabilities `phi`.
//!
//! Tables have a *row* of topics for each customer, and then one for each item.

mod align;
pub mod archive;
mod chain;
pub mod corpus;
mod counts;
mod dirichlet;
pub mod draws;
pub mod findings;
pub mod fold_in;
pub mod gibbs;
mod learn;
pub mod left_out;
pub mod predict;
pub mod priors;
mod record;
pub mod schedule;
mod split_merge;
mod sweep;
#[cfg(test)]
mod tests;
pub mod variational;
mod warm_up;

use statrs::function::gamma::ln_gamma;

/// Where `theta[d, k]` and `phi[k, v]` stand among the variables: each matrix by columns.
#[derive(Clone, Copy)]
pub struct Layout {
    pub customers: usize,
    pub topics: usize,
    pub items: usize,
}

impl Layout {
    pub fn rows(self) -> usize {
        self.customers + self.items
    }

    pub fn size(self) -> usize {
        self.rows() * self.topics
    }

    pub fn variable(self, row: usize, topic: usize) -> usize {
        if row < self.customers { topic * self.customers + row } else { row * self.topics + topic }
    }

    /// The row and the topic of a variable.
    pub fn cell(self, variable: usize) -> (usize, usize) {
        if variable < self.customers * self.topics {
            (variable % self.customers, variable / self.customers)
        } else {
            (variable / self.topics, variable % self.topics)
        }
    }
}

fn normalise(values: &mut [f64]) {
    let inverse = 1.0 / crate::vector::sum(values);
    values.iter_mut().for_each(|x| *x *= inverse);
}

/// ln(Gamma(prior + count) / Gamma(prior)), for a whole `count`.
fn ln_rising(prior: f64, count: f64) -> f64 {
    if count == 0.0 {
        0.0
    } else if count < 16.0 {
        (0..count as u32).map(|i| prior + f64::from(i)).product::<f64>().ln()
    } else {
        ln_gamma(prior + count) - ln_gamma(prior)
    }
}
