//! The caller's table of distinct rows, and its division into the blocks that kernels work on.

use super::spec::Spec;
use crate::error::{Result, ensure};
use crate::vector::{Buffer, LANES};

/// Rows per block: few enough that a block's columns stay in the fastest cache.
const BLOCK: usize = 256;

/// A column-major model matrix.
#[derive(Clone, Copy, Default)]
pub struct Covariates<'a> {
    pub values: &'a [f64],
    pub offset: Option<&'a [f64]>,
}

/// The levels of a grouped term, and its column-major model matrix.
#[derive(Clone, Copy)]
pub struct Grouping<'a> {
    /// Equal for the terms of one factor.
    pub factor: usize,
    pub levels: usize,
    /// Each row's, from 1.
    pub level: &'a [i32],
    pub values: &'a [f64],
}

impl Grouping<'_> {
    #[inline(always)]
    pub fn level_of(&self, row: usize) -> usize {
        self.level[row] as usize - 1
    }
}

#[derive(Clone, Default)]
pub struct Data<'a> {
    /// How often each row occurs.
    pub frequency: &'a [f64],
    /// Column-major. A missing cell is NaN, and a categorical answer is its level from 0.
    pub responses: &'a [f64],
    pub trials: Option<&'a [f64]>,
    /// Rows with one group number share a class. Without groups, a unit is a row.
    pub group: Option<&'a [i32]>,
    /// If given, the rows are alternatives, and one of each set is chosen. A set's rows follow each
    /// other, within one group.
    pub set: Option<&'a [i32]>,
    /// Each row's class from 1, or 0 where it is not known.
    pub known: Option<&'a [i32]>,
    pub mean: Covariates<'a>,
    pub dispersion: Covariates<'a>,
    pub mixing: Covariates<'a>,
    pub gates: Vec<Covariates<'a>>,
    pub groupings: Vec<Grouping<'a>>,
}

impl<'a> Data<'a> {
    pub fn rows(&self) -> usize {
        self.frequency.len()
    }

    pub fn response(&self, index: usize) -> &'a [f64] {
        &self.responses[index * self.rows()..][..self.rows()]
    }

    pub fn trials(&self, row: usize) -> f64 {
        self.trials.map_or(1.0, |trials| trials[row])
    }

    pub fn check(&self, spec: &Spec) -> Result<()> {
        let rows = self.rows();
        let fits = self.responses.len() == rows * spec.responses()
            && self.trials.is_none_or(|trials| trials.len() == rows)
            && self.group.is_none_or(|group| group.len() == rows)
            && self.set.is_none_or(|set| set.len() == rows && self.group.is_some())
            && self.known.is_none_or(|known| {
                known.len() == rows && known.iter().all(|&c| (0..=spec.known as i32).contains(&c))
            })
            && self.gates.len() >= spec.zeros.gates().len()
            && spec.grouped.iter().all(|term| {
                self.groupings.get(term.source).is_some_and(|own| {
                    own.level.len() == rows
                        && own.values.len() == rows * term.columns.len()
                        && own.level.iter().all(|&l| (1..=own.levels as i32).contains(&l))
                })
            });
        ensure(fits && rows > 0, "The fit is damaged: its data do not match its model.")
    }

    /// Gathers `rows` into units, in the order of the group numbers.
    pub fn units(&self, rows: impl Iterator<Item = usize>) -> Units {
        let mut rows: Vec<usize> = rows.collect();
        let mut ends = Vec::new();
        if let Some(group) = self.group {
            rows.sort_by_key(|&row| group[row]);
            for unit in rows.chunk_by(|&a, &b| group[a] == group[b]) {
                ends.push(ends.last().unwrap_or(&0) + unit.len());
            }
        } else {
            ends.extend(1..=rows.len());
        }
        Units { rows, ends }
    }

    pub fn all_units(&self) -> Units {
        self.units(0..self.rows())
    }
}

/// Rows of the table, in runs that each make one unit. A row may be listed more than once.
pub struct Units {
    rows: Vec<usize>,
    ends: Vec<usize>,
}

impl Units {
    pub fn count(&self) -> usize {
        self.ends.len()
    }

    pub fn rows(&self) -> &[usize] {
        &self.rows
    }

    pub fn rows_of(&self, unit: usize) -> &[usize] {
        &self.rows[unit.checked_sub(1).map_or(0, |last| self.ends[last])..self.ends[unit]]
    }

    /// Blocks of whole units. Only a block with a single large group exceeds the usual size.
    pub fn blocks(&self, data: &Data) -> Vec<Block> {
        let mut blocks = Vec::new();
        let mut unit = 0;
        while unit < self.count() {
            let (mut rows, mut leaders, mut ends) = (Vec::new(), Vec::new(), Vec::new());
            // Groups are summed into fewer entries, so blocks of them can afford more rows.
            let capacity = if data.group.is_some() { 2 * BLOCK } else { BLOCK };
            while unit < self.count()
                && (rows.is_empty() || rows.len() + self.rows_of(unit).len() <= capacity)
            {
                leaders.push(self.rows_of(unit)[0]);
                rows.extend_from_slice(self.rows_of(unit));
                ends.push(rows.len());
                unit += 1;
            }
            let rows = Entries::new(rows, |row| data.frequency[row]);
            let groups = data.group.map(|_| Groups { units: Entries::new(leaders, |_| 1.0), ends });
            blocks.push(Block { rows, groups });
        }
        blocks
    }
}

/// The rows, or the units, of one block.
pub struct Entries {
    /// Each entry's row in the table; for a group, its first row.
    pub sources: Vec<usize>,
    /// Padded with zeros.
    pub frequency: Buffer,
}

impl Entries {
    pub fn new(sources: Vec<usize>, frequency: impl Fn(usize) -> f64) -> Self {
        let padded = sources.len().next_multiple_of(LANES);
        let frequency = Buffer::from_fn(padded, |i| sources.get(i).map_or(0.0, |&s| frequency(s)));
        Self { sources, frequency }
    }

    /// The length of this block's columns, padding included.
    #[inline(always)]
    pub fn padded(&self) -> usize {
        self.frequency.len()
    }

    /// The table's row behind entry `i`. Padding repeats the last entry.
    pub fn source(&self, i: usize) -> usize {
        self.sources[i.min(self.sources.len() - 1)]
    }

    pub fn gather(&self, value: impl Fn(usize) -> f64) -> Buffer {
        Buffer::from_fn(self.padded(), |i| value(self.source(i)))
    }
}

pub struct Groups {
    pub units: Entries,
    /// Where each group's rows end in the block.
    pub ends: Vec<usize>,
}

impl Groups {
    #[inline(always)]
    pub fn spans(&self) -> impl Iterator<Item = std::ops::Range<usize>> {
        self.ends.iter().scan(0, |start, &end| Some(std::mem::replace(start, end)..end))
    }
}

pub struct Block {
    pub rows: Entries,
    pub groups: Option<Groups>,
}

impl Block {
    #[inline(always)]
    pub fn units(&self) -> &Entries {
        self.groups.as_ref().map_or(&self.rows, |groups| &groups.units)
    }

    /// The block's rows that make up one of its units.
    pub fn rows_of(&self, unit: usize) -> std::ops::Range<usize> {
        match &self.groups {
            Some(groups) => unit.checked_sub(1).map_or(0, |u| groups.ends[u])..groups.ends[unit],
            None => unit..unit + 1,
        }
    }
}
