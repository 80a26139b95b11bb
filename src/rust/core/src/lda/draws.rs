//! Makes draws of `theta` and `phi` when they are asked for. Each row of each draw has a random
//! stream of its own, so a variable has the same draws whatever else is asked for.

use super::Layout;
use super::archive::Archive;
use super::dirichlet::{FAINT, draw_dirichlet, draw_gammas, draw_log_gammas};
use super::priors::Priors;
use crate::Monitor;
use crate::diagnostics::{Ranks, Summary};
use crate::error::{Result, ensure};
use crate::random::stream;
use crate::vector::math::log_sum_exp;
use rayon::prelude::*;

#[derive(Clone, Copy)]
pub enum Source<'a> {
    Counts(&'a Archive),
    /// A matrix of `count` draws by variables, as the first release stored them.
    Stored {
        values: &'a [f64],
        count: usize,
    },
}

pub struct Draws<'a> {
    source: Source<'a>,
    priors: &'a Priors,
    chosen: Vec<usize>,
    /// For each state, the places in `chosen` of its draws.
    by_state: Vec<Vec<usize>>,
    /// For each state, whether the gamma draws of `phi` must stay on the log scale.
    in_logs: Vec<bool>,
    /// For each chosen draw and topic, the sum of those gamma draws.
    normalisers: Vec<f64>,
}

impl<'a> Draws<'a> {
    /// Only for the rows of customers, until `with_items`.
    pub fn new(source: Source<'a>, priors: &'a Priors, chosen: Vec<usize>) -> Result<Self> {
        let count = match source {
            Source::Counts(archive) => archive.draws(),
            Source::Stored { values, count } => count.min(values.len() / priors.layout.size()),
        };
        let sound = !chosen.is_empty()
            && chosen.iter().all(|&draw| draw < count)
            && !matches!(source, Source::Stored { count: stated, .. } if stated != count);
        ensure(sound, "The fit is damaged: its draws do not match its customers and items.")?;
        let (mut by_state, mut in_logs) = (Vec::new(), Vec::new());
        if let Source::Counts(archive) = source {
            by_state.resize(archive.states.len(), Vec::new());
            for (place, draw) in chosen.iter().enumerate() {
                by_state[draw / archive.draws_per_state].push(place);
            }
            let faint = |sums: &[f64]| sums.iter().any(|&sum| sum < FAINT);
            in_logs =
                archive.topic_shapes(priors).chunks(priors.layout.topics).map(faint).collect();
        }
        Ok(Self { source, priors, chosen, by_state, in_logs, normalisers: Vec::new() })
    }

    /// Makes the pass over all items that any draw of `phi` needs.
    pub fn with_items(mut self, monitor: &Monitor) -> Result<Self> {
        // A fixed number, so that the sums do not depend on the threads.
        const PARTS: usize = 16;
        let Source::Counts(archive) = self.source else { return Ok(self) };
        let (layout, k) = (self.layout(), self.layout().topics);
        let in_logs = |place: usize| self.in_logs[self.chosen[place] / archive.draws_per_state];
        let add = |sums: &mut [f64], place: usize, values: &[f64]| {
            let pairs = sums[place * k..].iter_mut().zip(values);
            if in_logs(place) {
                pairs.for_each(|(sum, &x)| *sum = log_sum_exp(&[*sum, x]));
            } else {
                pairs.for_each(|(sum, x)| *sum += x);
            }
        };
        let nothing = |i: usize| if in_logs(i / k) { f64::NEG_INFINITY } else { 0.0 };
        let mut total: Vec<f64> = (0..self.count() * k).map(nothing).collect();
        monitor.plan(layout.items);
        let part = |part: usize| {
            let mut sums = total.clone();
            for row in (layout.customers + part..layout.rows()).step_by(PARTS) {
                self.unnormalised(archive, row, |place, _, values| add(&mut sums, place, values));
                monitor.advance(1)?;
            }
            Ok(sums)
        };
        for sums in (0..PARTS).into_par_iter().map(part).collect::<Result<Vec<_>>>()? {
            sums.chunks(k).enumerate().for_each(|(place, sums)| add(&mut total, place, sums));
        }
        self.normalisers = total;
        Ok(self)
    }

    /// Some of these draws, by their places.
    pub fn part(&self, places: std::ops::Range<usize>) -> Result<Self> {
        let k = self.layout().topics;
        let normalisers = self.normalisers.get(places.start * k..places.end * k);
        let part = Self::new(self.source, self.priors, self.chosen[places].to_vec())?;
        Ok(Self { normalisers: normalisers.unwrap_or_default().to_vec(), ..part })
    }

    pub fn layout(&self) -> Layout {
        self.priors.layout
    }

    pub fn count(&self) -> usize {
        self.chosen.len()
    }

    /// Hands `visit` each draw's place and state, with a customer's shares or an item's gammas.
    fn unnormalised(
        &self,
        archive: &Archive,
        row: usize,
        mut visit: impl FnMut(usize, usize, &[f64]),
    ) {
        let (layout, mut values) = (self.layout(), vec![0.0; self.layout().topics]);
        let draw = |state: usize, shapes: &[f64]| {
            for &place in &self.by_state[state] {
                let task = self.chosen[place] * layout.rows() + row;
                let rng = &mut stream(archive.seed, !(task as u64));
                if row < layout.customers {
                    draw_dirichlet(shapes, &mut values, rng);
                } else if self.in_logs[state] {
                    draw_log_gammas(shapes, &mut values, rng);
                } else {
                    draw_gammas(shapes, &mut values, rng);
                }
                visit(place, state, &values);
            }
        };
        archive.shapes(self.priors, row, |state| !self.by_state[state].is_empty(), draw);
    }

    /// Writes a row's draws, topic after topic.
    pub fn row(&self, row: usize, out: &mut [f64]) {
        let (layout, count) = (self.layout(), self.count());
        match self.source {
            Source::Stored { values, count: stored } => {
                for (topic, out) in out.chunks_mut(count).enumerate() {
                    let column = &values[layout.variable(row, topic) * stored..];
                    out.iter_mut().zip(&self.chosen).for_each(|(x, &draw)| *x = column[draw]);
                }
            }
            Source::Counts(archive) => self.unnormalised(archive, row, |place, state, values| {
                let cells = out[place..].iter_mut().step_by(count).zip(values);
                if row < layout.customers {
                    return cells.for_each(|(out, x)| *out = *x);
                }
                for ((out, x), sum) in cells.zip(&self.normalisers[place * layout.topics..]) {
                    *out = if self.in_logs[state] { (x - sum).exp() } else { x / sum };
                }
            }),
        }
    }

    pub fn summaries(
        self,
        variables: &[usize],
        chains: usize,
        monitor: &Monitor,
    ) -> Result<Vec<Summary>> {
        let ranks = Ranks::new(self.count() / chains, chains);
        let mut summaries = vec![None; variables.len()];
        let summarise = |draws: &mut [f64], out: &mut _| *out = Some(ranks.summary(draws));
        self.each_variable(variables, summaries.iter_mut(), summarise, monitor)?;
        Ok(summaries.into_iter().flatten().collect())
    }

    /// Has `fill` make each variable's entry of `out` from its draws, which it may reorder.
    pub fn each_variable<T: Send>(
        self,
        variables: &[usize],
        out: impl Iterator<Item = T>,
        fill: impl Fn(&mut [f64], T) + Sync,
        monitor: &Monitor,
    ) -> Result<()> {
        let (layout, count) = (self.layout(), self.count());
        ensure(variables.iter().all(|&x| x < layout.size()), "The fit has no such variable.")?;
        let mut by_row: Vec<Vec<(usize, T)>> = (0..layout.rows()).map(|_| Vec::new()).collect();
        for (&variable, out) in variables.iter().zip(out) {
            let (row, topic) = layout.cell(variable);
            by_row[row].push((topic, out));
        }
        monitor.plan(layout.rows());
        let needs_items = by_row[layout.customers..].iter().any(|wanted| !wanted.is_empty());
        let draws = if needs_items { self.with_items(monitor)? } else { self };
        by_row.into_par_iter().enumerate().try_for_each_init(
            || (vec![0.0; layout.topics * count], vec![0.0; count]),
            |(table, own), (row, wanted)| {
                if !wanted.is_empty() {
                    draws.row(row, table);
                }
                for (topic, out) in wanted {
                    own.copy_from_slice(&table[topic * count..][..count]);
                    fill(own, out);
                }
                monitor.advance(1)
            },
        )
    }
}
