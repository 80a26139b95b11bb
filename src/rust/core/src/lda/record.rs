//! Records a stretch of a chain, with its topics aligned, and compares such records.

use super::align::{Average, Reference};
use super::archive::Snapshot;
use super::chain::{Chain, Sampler, in_teams};
use super::left_out::LeftOut;
use crate::Result;
use crate::assignment::ascending;
use crate::diagnostics::mean;

/// The most states of a chain that go into its `LeftOut`.
const LEFT_OUT_STATES: usize = 100;

pub struct Record {
    pub snapshots: Vec<Snapshot>,
    pub log_probabilities: Vec<f64>,
    pub average: Average,
    pub left_out: LeftOut,
}

#[derive(Clone, Copy)]
pub enum Labels<'a> {
    /// As the chain numbers its topics.
    Own,
    /// Matched to the chain's earlier states in this record.
    Running,
    Matched(&'a Reference),
}

impl Sampler<'_> {
    /// Records `states` states of each chain, each after `sweeps` sweeps. If `scored`, they also
    /// predict left-out purchases.
    pub fn record(
        &self,
        chains: &mut [Chain],
        (states, sweeps): (usize, usize),
        labels: Labels,
        scored: bool,
    ) -> Result<Vec<Record>> {
        let empty = |_: &Chain| Record {
            snapshots: Vec::new(),
            log_probabilities: Vec::new(),
            average: Average::new(self.route.layout()),
            left_out: LeftOut::new(&self.route),
        };
        in_teams(chains, |team| {
            let mut records: Vec<Record> = team.iter().map(empty).collect();
            for state in 0..states {
                self.advance(team, sweeps)?;
                for (chain, record) in team.iter_mut().zip(&mut records) {
                    let judged = scored && state % states.div_ceil(LEFT_OUT_STATES) == 0;
                    self.add_state(chain, record, labels, judged)?;
                }
            }
            Ok(records)
        })
    }

    fn add_state(
        &self,
        chain: &mut Chain,
        record: &mut Record,
        labels: Labels,
        judged: bool,
    ) -> Result<()> {
        let counts = chain.counts(&self.route);
        let matched = |reference: &Reference| {
            let rows = counts.rows().map(|row| row.iter().map(|cell| cell.get()));
            reference.matching(rows, &chain.kinds(&self.kinds), &self.kinds, self.monitor)
        };
        let order = match labels {
            Labels::Matched(reference) => matched(reference)?,
            Labels::Running if !record.snapshots.is_empty() => {
                matched(&record.average.reference())?
            }
            _ => chain.holders.clone(),
        };
        record.average.add(&counts, &order);
        record.snapshots.push(Snapshot::new(&counts, &chain.at, &order));
        record.log_probabilities.push(chain.log_probability(&self.route, &counts));
        if judged {
            record.left_out.add(&self.route, chain, &counts);
        }
        self.monitor.check()
    }

    fn matching(&self, reference: &Reference, average: &Average) -> Result<Vec<usize>> {
        reference.matching(average.cells(), &self.kinds, &self.kinds, self.monitor)
    }

    /// The average of all records, with the labels of the best.
    pub fn pool(&self, records: &[Record]) -> Result<Average> {
        let reference = records[best(records)].average.reference();
        let mut pooled = Average::new(self.route.layout());
        for record in records {
            pooled.absorb(&record.average, &self.matching(&reference, &record.average)?);
        }
        Ok(pooled)
    }

    /// For each of `others`, how much of each topic of `average` it has found too.
    pub fn overlaps(&self, average: &Average, others: &[&Record]) -> Result<Vec<Vec<f64>>> {
        let (priors, reference) = (self.route.priors, average.reference());
        let overlap = |other: &&Record| {
            let scales: Vec<f64> = other.snapshots.iter().map(|state| state.at.scale).collect();
            let beta = mean(&scales) * priors.total_weight() / priors.layout.items as f64;
            let order = self.matching(&reference, &other.average)?;
            Ok(average.overlap(&other.average, &order, beta))
        };
        others.iter().map(overlap).collect()
    }

    /// For each topic, the mean of those; NaN without any others.
    pub fn stability(&self, average: &Average, others: &[&Record]) -> Result<Vec<f64>> {
        let overlaps = self.overlaps(average, others)?;
        let of = |topic: usize| mean(&overlaps.iter().map(|row| row[topic]).collect::<Vec<_>>());
        Ok((0..self.kinds.len()).map(of).collect())
    }
}

/// The records by rising mean log probability.
pub fn ranking(records: &[Record]) -> Vec<usize> {
    ascending(&records.iter().map(|record| mean(&record.log_probabilities)).collect::<Vec<_>>())
}

pub fn best(records: &[Record]) -> usize {
    ranking(records)[records.len() - 1]
}

pub fn all_but_best(records: &[Record]) -> Vec<&Record> {
    let best = best(records);
    records[..best].iter().chain(&records[best + 1..]).collect()
}
