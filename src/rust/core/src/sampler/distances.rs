//! The squared distance of a point from the centre of every chart, each in its own coordinates.

use super::chart::Chart;
use crate::vector::{Buffer, LANES};

/// Up to `LANES` charts side by side, so that one vector operation serves them all. Many small
/// charts take several times longer one by one.
#[derive(Clone)]
pub struct ChartLanes {
    centres: Buffer,
    /// The lower triangle of the inverse factors, row by row.
    inverses: Buffer,
}

impl ChartLanes {
    pub fn new(charts: &[Chart]) -> Self {
        let size = charts[0].centre.len();
        let lane = |i: usize| i % LANES % charts.len();
        let inverses: Vec<_> = charts.iter().map(Chart::inverse_factor).collect();
        let entries: Vec<_> =
            (0..size).flat_map(|row| (0..=row).map(move |column| (row, column))).collect();
        Self {
            centres: Buffer::from_fn(size * LANES, |i| charts[lane(i)].centre[i / LANES]),
            inverses: Buffer::from_fn(entries.len() * LANES, |i| {
                inverses[lane(i)][entries[i / LANES]]
            }),
        }
    }

    /// `scratch` needs `LANES` numbers per coordinate.
    #[inline(always)]
    pub fn distances(&self, point: &[f64], scratch: &mut [f64], out: &mut [f64]) {
        let centres = self.centres.chunks_exact(LANES);
        for ((deviation, centre), x) in scratch.chunks_exact_mut(LANES).zip(centres).zip(point) {
            let lanes: [f64; LANES] = std::array::from_fn(|i| x - centre[i]);
            deviation.copy_from_slice(std::hint::black_box(&lanes));
        }
        let (mut inverses, mut total) = (&self.inverses[..], [0.0; LANES]);
        for length in 1..=point.len() {
            let (row, rest) = inverses.split_at(length * LANES);
            inverses = rest;
            let mut z = [0.0; LANES];
            for (entry, deviation) in row.chunks_exact(LANES).zip(scratch.chunks_exact(LANES)) {
                for i in 0..LANES {
                    z[i] += entry[i] * deviation[i];
                }
            }
            for i in 0..LANES {
                total[i] += z[i] * z[i];
            }
        }
        out.copy_from_slice(&std::hint::black_box(total));
    }
}
