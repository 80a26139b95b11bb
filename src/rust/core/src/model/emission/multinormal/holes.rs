//! Missing cells among correlated measurements. With precision P, the density of the observed cells
//! is that of the row whose missing cells M stand at their conditional means, over `sqrt |P_MM|`.
//! Those means maximise the whole row's density, so its gradient needs no further term for them.

use crate::vector::square::{self, Scratch};
use crate::vector::{add_scaled, sum};
use std::ops::Range;

/// The rows of a block that lack the same measurements.
pub struct Pattern {
    pub missing: Vec<usize>,
    pub observed: Vec<usize>,
    /// Rows arrive sorted by pattern, so these are few.
    pub runs: Vec<Range<usize>>,
}

pub fn patterns(y: &[&[f64]]) -> Vec<Pattern> {
    let mut patterns: Vec<Pattern> = Vec::new();
    let mut start = 0;
    for end in 1..=y[0].len() {
        if y.iter().all(|y| y.get(end).is_some_and(|next| next.is_nan() == y[start].is_nan())) {
            continue;
        }
        let (missing, observed) = (0..y.len()).partition(|&j| y[j][start].is_nan());
        let run = std::mem::replace(&mut start, end)..end;
        match patterns.iter_mut().find(|pattern| pattern.missing == missing) {
            Some(pattern) => pattern.runs.push(run),
            None => patterns.push(Pattern { missing, observed, runs: vec![run] }),
        }
    }
    patterns
}

/// The precision matrix of the measurements that `whitener` turns into standard normals.
pub fn precision(whitener: &[f64], size: usize) -> Scratch {
    let mut precision = smallvec::smallvec![0.0; size * size];
    square::add_gram(&mut precision, 1.0, whitener, size);
    precision
}

impl Pattern {
    fn size(&self) -> usize {
        self.missing.len() + self.observed.len()
    }

    /// The covariance of the missing cells given the others, and its log determinant.
    pub fn conditional(&self, precision: &[f64]) -> (Scratch, f64) {
        let (Self { missing, .. }, size) = (self, self.size());
        let pairs = missing.iter().flat_map(|a| missing.iter().map(move |b| a * size + b));
        let mut block: Scratch = pairs.map(|at| precision[at]).collect();
        let ln_determinant = square::cholesky(&mut block, missing.len()).unwrap_or(f64::NAN);
        (square::inverse_from_cholesky(&mut block, missing.len()), -ln_determinant)
    }

    /// Sets the missing cells in `columns` to their conditional means. Returns the log determinant
    /// of their conditional covariance.
    #[inline(always)]
    pub fn fill(&self, precision: &[f64], mu: &[f64], columns: &mut [f64]) -> f64 {
        let (size, (covariance, ln_determinant)) = (self.size(), self.conditional(precision));
        let len = columns.len() / size;
        for (&j, covariances) in self.missing.iter().zip(covariance.chunks(self.missing.len())) {
            let (before, rest) = columns.split_at_mut(j * len);
            let (own, after) = rest.split_at_mut(len);
            self.runs.iter().for_each(|run| own[run.clone()].fill(mu[j]));
            for &l in &self.observed {
                let terms = self.missing.iter().zip(covariances);
                let slope = -terms.map(|(m, c)| c * precision[m * size + l]).sum::<f64>();
                let other = if l < j { &before[l * len..] } else { &after[(l - j - 1) * len..] };
                for run in &self.runs {
                    let cells = own[run.clone()].iter_mut().zip(&other[run.clone()]);
                    cells.for_each(|(own, other)| *own += slope * (other - mu[l]));
                }
            }
        }
        ln_determinant
    }

    /// The total of its rows' weights.
    #[inline(always)]
    pub fn total(&self, weight: &[f64]) -> f64 {
        self.runs.iter().map(|run| sum(&weight[run.clone()])).sum()
    }
}

/// Adds the gradient of the weighted rows' `-ln |P_MM| / 2` by a covariance's working parameters.
pub fn add_determinant_gradient(
    patterns: &[Pattern],
    (whitener, size): (&[f64], usize),
    weight: &[f64],
    slope: &mut [f64],
) {
    let precision = precision(whitener, size);
    let mut spread: Scratch = smallvec::smallvec![0.0; size * size];
    for pattern @ Pattern { missing, .. } in patterns.iter().filter(|own| !own.missing.is_empty()) {
        let (total, (covariance, _)) = (pattern.total(weight), pattern.conditional(&precision));
        let pairs = missing.iter().flat_map(|a| missing.iter().map(move |b| a * size + b));
        pairs.zip(covariance).for_each(|(at, entry)| spread[at] += total * entry);
    }
    let (by_tau, mut by_slopes) = slope.split_at_mut(size);
    for (j, row) in whitener.chunks(size).enumerate() {
        let pulls: Scratch = spread.chunks(size).map(|own| square::short_dot(own, row)).collect();
        by_tau[j] += square::short_dot(&pulls, row);
        add_scaled(&mut by_slopes[..j], row[j], &pulls);
        by_slopes = &mut by_slopes[j..];
    }
}
