//! How the grouped terms lie to each other and to the units. It depends only on the data.

use crate::model::Model;
use crate::model::data::Entries;
use crate::model::spec::Scope;

/// The pairs of levels that two terms of one predictor have in some row.
pub struct Crossing {
    pub terms: [usize; 2],
    pub pairs: Vec<[u32; 2]>,
    pub pair_of_row: Vec<u32>,
    /// The columns that are the same in both.
    pub common_columns: Vec<[usize; 2]>,
    /// For each term's levels: the cluster of levels that rows connect them to.
    pub clusters: [Vec<u32>; 2],
}

/// The entries that the likelihood of a term's levels is summed over.
pub struct Members {
    /// Whether some group has several levels. The entries are then rows, and otherwise units.
    pub straddles: bool,
    pub levels: Vec<u32>,
    pub frequency: Vec<f64>,
}

pub struct Links {
    /// The terms whose effects are given, and not sampled.
    pub held: Vec<bool>,
    /// Each term's effects follow those before it: the held ones, then those of units, and then
    /// from the fewest levels to the most.
    pub order: Vec<usize>,
    pub crossings: Vec<Crossing>,
    pub members: Vec<Members>,
}

impl Links {
    pub fn new(model: &Model, held: Vec<bool>) -> Self {
        let terms = &model.layout.effects;
        let mut order: Vec<usize> = (0..terms.len()).collect();
        order.sort_by_key(|&t| (!held[t], terms[t].scope != Scope::Unit, terms[t].levels));
        let pairs = (0..order.len()).flat_map(|b| (0..b).map(move |a| [a, b]));
        let pairs = pairs.map(|pair| pair.map(|place| order[place])).filter(|&[a, b]| {
            terms[a].site == terms[b].site && !held[b] && terms[b].scope != Scope::Unit
        });
        Self {
            crossings: pairs.map(|pair| Crossing::new(model, pair)).collect(),
            members: (0..terms.len()).map(|term| Members::new(model, term)).collect(),
            held,
            order,
        }
    }
}

impl Members {
    fn new(model: &Model, term: usize) -> Self {
        let level = |&row: &usize| model.layout.effects[term].level_of(model.data, row) as u32;
        let blocks = model.batches.iter().map(|batch| &batch.block);
        let straddles = blocks.clone().any(|block| {
            let mut groups = block.groups.iter().flat_map(|groups| groups.spans());
            groups.any(|rows| {
                block.rows.sources[rows].windows(2).any(|w| level(&w[0]) != level(&w[1]))
            })
        });
        let entries = blocks.map(|block| if straddles { &block.rows } else { block.units() });
        let frequency = |own: &Entries| own.frequency[..own.sources.len()].to_vec();
        Self {
            straddles,
            levels: entries.clone().flat_map(|own| &own.sources).map(level).collect(),
            frequency: entries.flat_map(frequency).collect(),
        }
    }

    /// Adds each entry's value, times its frequency, to its level's total.
    pub fn add_up(&self, values: impl Iterator<Item = f64>, totals: &mut [f64]) {
        for ((&level, frequency), value) in self.levels.iter().zip(&self.frequency).zip(values) {
            totals[level as usize] += frequency * value;
        }
    }
}

impl Crossing {
    fn new(model: &Model, terms: [usize; 2]) -> Self {
        let (data, [a, b]) = (model.data, terms.map(|term| &model.layout.effects[term]));
        let (mut numbers, mut pairs) = (foldhash::HashMap::default(), Vec::new());
        let number = |row: usize| {
            let pair = [a, b].map(|term| term.level_of(data, row) as u32);
            *numbers.entry(pair).or_insert_with(|| {
                pairs.push(pair);
                pairs.len() as u32 - 1
            })
        };
        let pair_of_row = (0..data.rows()).map(number).collect();
        let is_common = |&[j, l]: &[usize; 2]| {
            (0..data.rows()).all(|row| a.value(data, j, row) == b.value(data, l, row))
        };
        let columns = (0..a.size()).flat_map(|j| (0..b.size()).map(move |l| [j, l]));
        let mut clusters =
            clusters(a.levels + b.levels, pairs.iter().map(|&[i, j]| [i, j + a.levels as u32]));
        let later = clusters.split_off(a.levels);
        let common_columns = columns.filter(is_common).collect();
        Self { terms, pairs, pair_of_row, common_columns, clusters: [clusters, later] }
    }
}

/// The connected components of a graph, each numbered by its first node.
fn clusters(nodes: usize, edges: impl Iterator<Item = [u32; 2]>) -> Vec<u32> {
    let mut parents: Vec<u32> = (0..nodes as u32).collect();
    for edge in edges {
        let [a, b] = edge.map(|mut node| {
            while parents[node as usize] != node {
                parents[node as usize] = parents[parents[node as usize] as usize];
                node = parents[node as usize];
            }
            node
        });
        parents[a.max(b) as usize] = a.min(b);
    }
    (0..nodes).for_each(|node| parents[node] = parents[parents[node] as usize]);
    parents
}
