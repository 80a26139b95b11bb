//! Latent Dirichlet allocation: each customer has topic shares `theta`, and each topic has item
//! probabilities `phi`.

mod align;
pub mod corpus;
pub mod fold_in;
pub mod gibbs;
pub mod predict;
mod sweep;
pub mod variational;

use crate::error::{Result, ensure};
use crate::random::{Rng, gamma, log_gamma};
use crate::vector::math::log_sum_exp;
use statrs::function::gamma::ln_gamma;

/// The Dirichlet priors: `alpha` has an entry per topic, and `beta` one per item.
#[derive(Clone, Copy)]
pub struct Priors<'a> {
    pub alpha: &'a [f64],
    pub beta: &'a [f64],
}

impl Priors<'_> {
    pub fn check(&self) -> Result<()> {
        let positive =
            |values: &[f64]| !values.is_empty() && values.iter().all(|&x| x > 0.0 && x.is_finite());
        ensure(positive(self.alpha) && positive(self.beta), "`alpha` and `beta` must be positive.")
    }

    pub fn topics(&self) -> usize {
        self.alpha.len()
    }

    pub fn items(&self) -> usize {
        self.beta.len()
    }
}

/// Where `theta[d, k]` and `phi[k, v]` stand among the variables: each matrix by columns.
#[derive(Clone, Copy)]
pub struct Layout {
    pub customers: usize,
    pub topics: usize,
    pub items: usize,
}

impl Layout {
    pub fn theta(self, customer: usize, topic: usize) -> usize {
        topic * self.customers + customer
    }

    pub fn phi(self, topic: usize, item: usize) -> usize {
        (self.customers + item) * self.topics + topic
    }

    /// The number of variables without `lp__`, which follows them.
    pub fn size(self) -> usize {
        (self.customers + self.items) * self.topics
    }
}

/// Replaces Dirichlet parameters by a draw.
fn draw_dirichlet(values: &mut [f64], rng: &mut Rng) {
    // If all shapes are tiny, every gamma draw can underflow.
    if values.iter().sum::<f64>() < 1.0 {
        values.iter_mut().for_each(|x| *x = log_gamma(*x, rng));
        let total = log_sum_exp(values);
        return values.iter_mut().for_each(|x| *x = (*x - total).exp());
    }
    values.iter_mut().for_each(|x| *x = gamma(*x, rng));
    normalise(values);
}

fn normalise(values: &mut [f64]) {
    let inverse = 1.0 / crate::vector::sum(values);
    values.iter_mut().for_each(|x| *x *= inverse);
}

/// ln(Gamma(prior + count) / Gamma(prior)).
fn ln_rising(prior: f64, count: f64) -> f64 {
    if count == 0.0 {
        0.0
    } else if count < 8.0 && count.fract() == 0.0 {
        (0..count as u32).map(|i| prior + f64::from(i)).product::<f64>().ln()
    } else {
        ln_gamma(prior + count) - ln_gamma(prior)
    }
}

/// How often each topic goes with each customer and each item; a row of topics for each.
pub struct Counts<'a, T> {
    pub by_customer: &'a [T],
    pub by_item: &'a [T],
    /// The length of a row, padding included.
    pub stride: usize,
}

impl<T: Copy + Into<f64>> Counts<'_, T> {
    /// The customers' rows, then the items'.
    fn rows(&self) -> impl Iterator<Item = &[T]> {
        self.by_customer.chunks(self.stride).chain(self.by_item.chunks(self.stride))
    }

    fn topic_totals(&self, topics: usize) -> Vec<f64> {
        let mut totals = vec![0.0; topics];
        for row in self.by_item.chunks(self.stride) {
            totals.iter_mut().zip(row).for_each(|(total, &count)| *total += count.into());
        }
        totals
    }

    /// The log probability of the items and their topics, with `theta` and `phi` integrated out.
    fn log_probability(&self, priors: Priors) -> f64 {
        let (k, alpha, beta) =
            (priors.topics(), priors.alpha.iter().sum(), priors.beta.iter().sum());
        let customers = self.by_customer.chunks(self.stride).map(|row| {
            let terms =
                row.iter().zip(priors.alpha).map(|(&count, &alpha)| ln_rising(alpha, count.into()));
            terms.sum::<f64>() - ln_rising(alpha, row[..k].iter().map(|&count| count.into()).sum())
        });
        let items = self.by_item.chunks(self.stride).zip(priors.beta);
        let items = items.map(|(row, &beta)| {
            row[..k].iter().map(|&count| ln_rising(beta, count.into())).sum::<f64>()
        });
        let topics = self.topic_totals(k).into_iter().map(|total| ln_rising(beta, total));
        customers.sum::<f64>() + items.sum::<f64>() - topics.sum::<f64>()
    }

    /// Writes `theta` and `phi`, with topic `order[k]` as topic `k`. `settle` turns the parameters
    /// of each Dirichlet posterior into a draw, or into its mean.
    fn posterior(
        &self,
        priors: Priors,
        order: &[usize],
        mut settle: impl FnMut(&mut [f64]),
        out: &mut [f64],
    ) {
        let customers = self.by_customer.len() / self.stride;
        let layout = Layout { customers, topics: priors.topics(), items: priors.items() };
        let mut shares = vec![0.0; layout.topics];
        for (customer, row) in self.by_customer.chunks(self.stride).enumerate() {
            shares
                .iter_mut()
                .zip(order)
                .for_each(|(share, &from)| *share = row[from].into() + priors.alpha[from]);
            settle(&mut shares);
            shares
                .iter()
                .enumerate()
                .for_each(|(topic, &share)| out[layout.theta(customer, topic)] = share);
        }
        let mut chances = vec![0.0; layout.items];
        for (topic, &from) in order.iter().enumerate() {
            let counts = self.by_item[from..].iter().step_by(self.stride);
            chances
                .iter_mut()
                .zip(counts.zip(priors.beta))
                .for_each(|(p, (&count, beta))| *p = count.into() + beta);
            settle(&mut chances);
            chances.iter().enumerate().for_each(|(item, &p)| out[layout.phi(topic, item)] = p);
        }
    }
}

/// Turns draws, one after another, into an array with a column per variable.
fn transpose(draws: &[&[f64]], out: &mut [f64], monitor: &crate::Monitor) -> Result<()> {
    use rayon::prelude::*;
    const TILE: usize = 64;
    out.par_chunks_mut(TILE * draws.len()).enumerate().try_for_each(|(tile, columns)| {
        for (index, draw) in draws.iter().enumerate() {
            let column = columns[index..].iter_mut().step_by(draws.len());
            column.zip(&draw[tile * TILE..]).for_each(|(to, &x)| *to = x);
        }
        monitor.check()
    })
}
