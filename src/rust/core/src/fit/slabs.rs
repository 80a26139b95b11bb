//! Thin slabs of the data: units that crowd into a narrow range of one measurement, whatever their
//! others, as prices do at a round number. No start that is round in all directions finds them.

use super::views::View;
use crate::assignment::ascending;

const MOST_SLABS: usize = 3;
/// A slab is at least this many times as dense as the three times as many units on either side.
const PROMINENCE: f64 = 3.0;
const LEAST_UNITS: usize = 12;

/// The units of the most prominent slab in each of a few columns.
pub fn slabs(columns: &View) -> Vec<Vec<usize>> {
    let of_column = |column: &Vec<f64>| {
        let order = ascending(column);
        let sorted: Vec<f64> = order.iter().map(|&unit| column[unit]).collect();
        let gaps = sorted.windows(2).map(|pair| pair[1] - pair[0]);
        let step = gaps.filter(|&gap| gap > 1e-9).fold(f64::INFINITY, f64::min);
        let sizes = [16, 64].map(|parts| order.len() / parts).into_iter();
        let windows = sizes.filter(|&size| size >= LEAST_UNITS).flat_map(|size| {
            (3 * size..order.len() - 4 * size).step_by(size / 4).map(move |start| (start, size))
        });
        // The evidence for a slab grows with its size and with the log of its prominence.
        let gain = |(start, size): (usize, usize)| {
            let around = sorted[start + 4 * size] - sorted[start - 3 * size] + step;
            let prominence = around / 7.0 / (sorted[start + size] - sorted[start] + step);
            (size as f64 * (prominence / PROMINENCE).ln(), start, size)
        };
        let (gain, start, size) = windows.map(gain).max_by(|a, b| a.0.total_cmp(&b.0))?;
        (gain > 0.0).then(|| (gain, order[start..=start + size].to_vec()))
    };
    let mut slabs: Vec<_> = columns.iter().filter_map(of_column).collect();
    slabs.sort_by(|a, b| b.0.total_cmp(&a.0));
    slabs.into_iter().take(MOST_SLABS).map(|(_, units)| units).collect()
}
