//! The vector kernel: plain loops that the compiler vectorises, dispatched at run time.
//!
//! Nothing here fuses a multiply with an add, and sums keep a fixed number of partial totals,
//! so every instruction set gives the same bits.

/// Compiles a function once per instruction set and picks the best at run time.
/// Whatever it calls must be `#[inline(always)]` to share that instruction set.
macro_rules! kernel {
    ($($function:item)*) => {$(
        #[rustversion::attr(since(1.89), multiversion::multiversion(
            targets("x86_64+avx512f+avx512dq+avx512vl+avx512bw", "x86_64+avx2")
        ))]
        #[rustversion::attr(before(1.89), multiversion::multiversion(targets("x86_64+avx2")))]
        $function
    )*};
}

mod buffer;
mod lanes;
pub mod math;
mod matrix;
pub mod square;

pub use buffer::Buffer;
pub use lanes::Lanes;
pub use matrix::PackedMatrix;
use std::ops::Deref;

/// Rows are padded to a multiple of this, so that loops have no scalar remainder.
pub const LANES: usize = 8;

#[inline(always)]
pub fn total(lanes: [f64; LANES]) -> f64 {
    // Hides the reduction from the vectoriser, which would otherwise narrow the loop to match it.
    let lanes = std::hint::black_box(lanes);
    let half: [f64; 4] = std::array::from_fn(|i| lanes[i] + lanes[i + 4]);
    (half[0] + half[2]) + (half[1] + half[3])
}

#[inline(always)]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    let (a, b) = (a.chunks_exact(LANES), b[..a.len()].chunks_exact(LANES));
    let rest: f64 = a.remainder().iter().zip(b.remainder()).map(|(a, b)| a * b).sum();
    if a.len() == 0 {
        return rest;
    }
    let mut lanes = [0.0; LANES];
    for (a, b) in a.zip(b) {
        for i in 0..LANES {
            lanes[i] += a[i] * b[i];
        }
    }
    total(lanes) + rest
}

/// Adds to each of `totals` the dot product of `weights` with its column. Padded columns only.
#[inline(always)]
pub fn add_dots(totals: &mut [f64], weights: &[f64], columns: &[impl Deref<Target = [f64]>]) {
    // One sum waits on its own additions, so several run side by side.
    for (totals, columns) in totals.chunks_mut(4).zip(columns.chunks(4)) {
        match columns.len() {
            1 => add_some_dots::<1>(totals, weights, columns),
            2 => add_some_dots::<2>(totals, weights, columns),
            3 => add_some_dots::<3>(totals, weights, columns),
            _ => add_some_dots::<4>(totals, weights, columns),
        }
    }
}

#[inline(always)]
fn add_some_dots<const N: usize>(
    totals: &mut [f64],
    weights: &[f64],
    buffers: &[impl Deref<Target = [f64]>],
) {
    let mut columns = [weights; N];
    for (column, buffer) in columns.iter_mut().zip(buffers) {
        *column = &buffer[..weights.len()];
    }
    let mut lanes = [[0.0; LANES]; N];
    for (run, weights) in weights.chunks_exact(LANES).enumerate() {
        for (lanes, column) in lanes.iter_mut().zip(columns) {
            let column = &column[run * LANES..][..LANES];
            for i in 0..LANES {
                lanes[i] += weights[i] * column[i];
            }
        }
    }
    totals.iter_mut().zip(lanes).for_each(|(sum, lanes)| *sum += total(lanes));
}

#[inline(always)]
pub fn sum(values: &[f64]) -> f64 {
    let chunks = values.chunks_exact(LANES);
    let rest: f64 = chunks.remainder().iter().sum();
    let mut lanes = [0.0; LANES];
    for chunk in chunks {
        for i in 0..LANES {
            lanes[i] += chunk[i];
        }
    }
    total(lanes) + rest
}

/// `target += factor * values`.
#[inline(always)]
pub fn add_scaled(target: &mut [f64], factor: f64, values: &[f64]) {
    for (target, value) in target.iter_mut().zip(values) {
        *target += factor * value;
    }
}

#[inline(always)]
pub fn multiply(target: &mut [f64], a: &[f64], b: &[f64]) {
    for ((target, a), b) in target.iter_mut().zip(a).zip(b) {
        *target = a * b;
    }
}

/// The first `N` columns, each `len` long, of a scratch area.
#[inline(always)]
pub fn columns<const N: usize>(scratch: &mut [f64], len: usize) -> [&mut [f64]; N] {
    let mut rest = scratch;
    std::array::from_fn(|_| {
        let (column, tail) = std::mem::take(&mut rest).split_at_mut(len);
        rest = tail;
        column
    })
}
