//! Leave-one-out predictions of a sample of the purchases, from the states of the chains.
//!
//! The posterior mean of 1 / p(item | all other purchases and their topics) is
//! 1 / p(item | all other purchases), and `theta` and `phi` never need to be drawn.

use super::chain::Chain;
use super::counts::Counts;
use super::sweep::Route;
use crate::vector::{add_scaled, sum};

/// Sums over states, for each of `Route::scored`.
#[derive(Clone)]
pub struct LeftOut {
    inverse_chances: Vec<f64>,
    /// Of the chance for an average customer, over that for the purchase's own.
    ratios: Vec<f64>,
    states: f64,
}

pub struct Scores {
    /// Of each scored purchase's item, given all other purchases.
    pub log_chances: Vec<f64>,
    /// How much of that comes from knowing whose purchase it is. Without topics, nothing does.
    pub gains: Vec<f64>,
}

impl LeftOut {
    pub fn new(route: &Route) -> Self {
        let zeros = vec![0.0; route.scored.len()];
        Self { inverse_chances: zeros.clone(), ratios: zeros, states: 0.0 }
    }

    pub fn add(&mut self, route: &Route, chain: &Chain, counts: &Counts) {
        let (priors, k, scale) = (route.priors, route.layout().topics, chain.at.scale);
        let alpha = priors.alpha_table(&chain.at);
        let mut prior_totals = vec![scale * priors.total_weight(); k];
        for word in &priors.keywords {
            prior_totals[chain.holders[word.topic]] += f64::from(word.count);
        }
        let (mut shares, mut uses, mut totals) = (vec![0.0; k], vec![0.0; k], vec![0.0; k]);
        for (index, &place) in route.scored.iter().enumerate() {
            let (pair, own) = (route.purchases[place], usize::from(chain.topics()[place]));
            let (customer, item) = (pair.customer as usize, pair.item as usize);
            let alpha = &alpha[priors.design.group[customer] as usize * k..][..k];
            shares.copy_from_slice(alpha);
            uses.fill(scale * priors.item_weight(item));
            for word in priors.keywords_of(item) {
                uses[chain.holders[word.topic]] += f64::from(word.count);
            }
            let rows = [(customer, &mut shares), (counts.layout.customers + item, &mut uses)];
            for (row, sums) in rows {
                for (topic, count) in counts.row(row).iter().map(|cell| cell.get()) {
                    sums[topic] += count - f64::from(topic == own);
                }
            }
            totals.copy_from_slice(&counts.totals);
            totals[own] -= 1.0;
            let (mut personal, mut average) = (0.0, 0.0);
            for topic in 0..k {
                let phi = uses[topic] / (totals[topic] + prior_totals[topic]);
                personal += shares[topic] * phi;
                average += (totals[topic] + alpha[topic]) * phi;
            }
            let inverse = sum(&shares) / personal;
            self.inverse_chances[index] += inverse;
            self.ratios[index] += inverse * average / (sum(&totals) + sum(alpha));
        }
        self.states += 1.0;
    }

    pub fn pooled<'a>(route: &Route, parts: impl Iterator<Item = &'a Self>) -> Scores {
        let mut all = Self::new(route);
        for part in parts {
            add_scaled(&mut all.inverse_chances, 1.0, &part.inverse_chances);
            add_scaled(&mut all.ratios, 1.0, &part.ratios);
            all.states += part.states;
        }
        let logs = |sums: &[f64]| sums.iter().map(|sum| (all.states / sum).ln()).collect();
        Scores { log_chances: logs(&all.inverse_chances), gains: logs(&all.ratios) }
    }
}
