//! The squared distance of a point from the centre of every normal, each in its own coordinates.

use super::normal::Normal;
use crate::vector::{Buffer, LANES};

/// Up to `LANES` normals side by side, so that one vector operation serves them all. Many small
/// normals take several times longer one by one.
#[derive(Clone)]
pub struct NormalLanes {
    centres: Buffer,
    /// The lower triangle of the inverse factors, row by row.
    inverses: Buffer,
}

impl NormalLanes {
    pub fn new(normals: &[Normal]) -> Self {
        let size = normals[0].centre.len();
        let lane = |i: usize| i % LANES % normals.len();
        let inverses: Vec<_> = normals.iter().map(Normal::inverse_factor).collect();
        let entries: Vec<_> =
            (0..size).flat_map(|row| (0..=row).map(move |column| (row, column))).collect();
        Self {
            centres: Buffer::from_fn(size * LANES, |i| normals[lane(i)].centre[i / LANES]),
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
