//! The normal distribution that a level's effects u would have, were its likelihood the stand-in
//! `exp(s (b'u - u'Hu / 2))`. With the prior's covariance `LL'`, and `RR' = I + s L'HL`:
//!
//! ```text
//! t = R⁻¹ s L'b      v = R'⁻¹ (t + z)      u = L v
//! ln ratio = -v'v / 2 - ln |R| + z'z / 2
//! ```
//!
//! The ratio is that of the prior of u to its density where z is standard normal. Nothing is divided
//! by L, so a vanishing standard deviation does no harm. Eight levels are taken at once.

use crate::vector::math::{ln, select};
use crate::vector::{LANES, Lanes, total};

/// Vectors and matrices hold one entry after another, each with all levels.
#[derive(Clone, Copy)]
pub struct Conditional<'a> {
    pub size: usize,
    pub levels: usize,
    /// L, by columns.
    pub factor: &'a [f64],
    pub scale: f64,
    pub precision: &'a [f64],
    pub shift: &'a [f64],
}

pub struct Slopes<'a> {
    pub by_effects: &'a [f64],
    pub by_ratio: &'a [f64],
    /// This is added to.
    pub by_z: &'a mut [f64],
    /// These three are overwritten.
    pub by_shift: &'a mut [f64],
    pub by_factor: &'a mut [f64],
    pub by_ln_scale: &'a mut f64,
}

/// Eight levels' worth of everything.
struct Levels<'a> {
    given: Conditional<'a>,
    at: usize,
    /// `sHL`, and R with its diagonal inverted.
    product: &'a mut [Lanes],
    root: &'a mut [Lanes],
    t: &'a mut [Lanes],
    v: &'a mut [Lanes],
}

const fn room(size: usize) -> usize {
    4 * size * size + 4 * size
}

/// Small sizes get code of their own, in which all stays in registers.
macro_rules! by_size {
    ($function:ident($given:ident, $($argument:ident),*)) => {
        match $given.size {
            1 => $function(Conditional { size: 1, ..$given }, &mut [Lanes::ZERO; room(1)], $($argument),*),
            2 => $function(Conditional { size: 2, ..$given }, &mut [Lanes::ZERO; room(2)], $($argument),*),
            size => $function($given, &mut vec![Lanes::ZERO; room(size)], $($argument),*),
        }
    };
}

impl<'a> Levels<'a> {
    #[inline(always)]
    fn new(given: Conditional<'a>, room: &'a mut [Lanes]) -> (Self, &'a mut [Lanes]) {
        let (product, room) = room.split_at_mut(given.size * given.size);
        let (root, room) = room.split_at_mut(given.size * given.size);
        let (t, room) = room.split_at_mut(given.size);
        let (v, room) = room.split_at_mut(given.size);
        (Self { given, at: 0, product, root, t, v }, room)
    }

    #[inline(always)]
    fn span(&self, entry: usize) -> std::ops::Range<usize> {
        entry * self.given.levels + self.at..(entry + 1) * self.given.levels
    }

    #[inline(always)]
    fn load(&self, values: &[f64], entry: usize) -> Lanes {
        Lanes::load(&values[self.span(entry)])
    }

    #[inline(always)]
    fn factor(&self, i: usize, j: usize) -> f64 {
        self.given.factor[i + j * self.given.size]
    }

    /// Moves on to the levels from `at`, and finds their R and t.
    #[inline(always)]
    fn factorise(&mut self, at: usize) {
        let Conditional { size: q, scale, precision, shift, .. } = self.given;
        self.at = at;
        for i in 0..q {
            for j in 0..q {
                let mut sum = Lanes::ZERO;
                for m in j..q {
                    sum += self.load(precision, i * q + m) * self.factor(m, j);
                }
                self.product[i * q + j] = sum * scale;
            }
        }
        for i in 0..q {
            for j in 0..=i {
                let mut sum = Lanes::splat(f64::from(i == j));
                for m in i..q {
                    sum += self.product[m * q + j] * self.factor(m, i);
                }
                for m in 0..j {
                    sum -= self.root[i * q + m] * self.root[j * q + m];
                }
                self.root[i * q + j] = match i == j {
                    true => sum.map(|pivot| 1.0 / select(pivot < 1.0, 1.0, pivot).sqrt()),
                    false => sum * self.root[j * q + j],
                };
            }
            self.t[i] = Lanes::ZERO;
            for m in i..q {
                self.t[i] += self.load(shift, m) * (scale * self.factor(m, i));
            }
        }
        solve(self.root, q, self.t, (0, 1));
    }

    #[inline(always)]
    fn find_v(&mut self, z: &[f64]) {
        for i in 0..self.given.size {
            self.v[i] = self.t[i] + self.load(z, i);
        }
        solve_transposed(self.root, self.given.size, self.v, (0, 1));
    }

    #[inline(always)]
    fn write_ratio(&self, z: &[f64], ratio: &mut [f64]) {
        let (mut squares, mut volume) = (Lanes::ZERO, Lanes::splat(1.0));
        for i in 0..self.given.size {
            squares += self.load(z, i) * self.load(z, i) - self.v[i] * self.v[i];
            volume = volume * self.root[i * self.given.size + i];
        }
        (squares * 0.5 + volume.map(ln)).store(&mut ratio[self.span(0)]);
    }
}

/// Multiplies by R⁻¹ the vector that begins at `first` in `x`, with entries `step` apart.
#[inline(always)]
fn solve(root: &[Lanes], q: usize, x: &mut [Lanes], (first, step): (usize, usize)) {
    for i in 0..q {
        let mut sum = x[first + i * step];
        for m in 0..i {
            sum -= root[i * q + m] * x[first + m * step];
        }
        x[first + i * step] = sum * root[i * q + i];
    }
}

#[inline(always)]
fn solve_transposed(root: &[Lanes], q: usize, x: &mut [Lanes], (first, step): (usize, usize)) {
    for i in (0..q).rev() {
        let mut sum = x[first + i * step];
        for m in i + 1..q {
            sum -= root[m * q + i] * x[first + m * step];
        }
        x[first + i * step] = sum * root[i * q + i];
    }
}

#[inline(always)]
fn decode_in(given: Conditional, room: &mut [Lanes], z: &[f64], u: &mut [f64], ratio: &mut [f64]) {
    let (mut levels, _) = Levels::new(given, room);
    for at in (0..given.levels).step_by(LANES) {
        levels.factorise(at);
        levels.find_v(z);
        for i in 0..given.size {
            let mut sum = Lanes::ZERO;
            for j in 0..=i {
                sum += levels.v[j] * levels.factor(i, j);
            }
            sum.store(&mut u[levels.span(i)]);
        }
        levels.write_ratio(z, ratio);
    }
}

#[inline(always)]
fn encode_in(given: Conditional, room: &mut [Lanes], u: &[f64], z: &mut [f64], ratio: &mut [f64]) {
    let ((mut levels, _), q) = (Levels::new(given, room), given.size);
    for at in (0..given.levels).step_by(LANES) {
        levels.factorise(at);
        for i in 0..q {
            let mut sum = levels.load(u, i);
            for j in 0..i {
                sum -= levels.v[j] * levels.factor(i, j);
            }
            levels.v[i] = sum * levels.factor(i, i).recip();
        }
        for i in 0..q {
            let mut sum = levels.v[i] * levels.root[i * q + i].map(f64::recip) - levels.t[i];
            for m in i + 1..q {
                sum += levels.root[m * q + i] * levels.v[m];
            }
            sum.store(&mut z[levels.span(i)]);
        }
        levels.write_ratio(z, ratio);
    }
}

#[inline(always)]
fn pull_back_in(given: Conditional, room: &mut [Lanes], z: &[f64], slopes: Slopes) {
    let ((mut levels, room), q) = (Levels::new(given, room), given.size);
    let (by_factor, room) = room.split_at_mut(q * q);
    let (by_matrix, room) = room.split_at_mut(q * q);
    let (by_t, by_right) = room.split_at_mut(q);
    let mut by_ln_scale = Lanes::ZERO;
    for at in (0..given.levels).step_by(LANES) {
        levels.factorise(at);
        levels.find_v(z);
        let by_ratio = levels.load(slopes.by_ratio, 0);
        for (j, by_t) in by_t.iter_mut().enumerate() {
            *by_t = Lanes::ZERO - by_ratio * levels.v[j];
            for i in j..q {
                *by_t += levels.load(slopes.by_effects, i) * levels.factor(i, j);
            }
        }
        solve(levels.root, q, by_t, (0, 1));
        for (i, &by_t) in by_t.iter().enumerate() {
            let by_z = levels.load(slopes.by_z, i) + by_t + by_ratio * levels.load(z, i);
            by_z.store(&mut slopes.by_z[levels.span(i)]);
        }
        by_right[..q].copy_from_slice(by_t);
        solve_transposed(levels.root, q, by_right, (0, 1));

        // Back through Cholesky's factorisation (Murray 2016), to the slope by RR'.
        for i in 0..q {
            for j in 0..=i {
                let mut sum = (levels.t[i] + levels.load(z, i)) * by_t[j] + by_t[i] * levels.t[j];
                if i == j {
                    sum += by_ratio;
                    by_ln_scale += by_t[i] * levels.t[i] - sum * 0.5;
                }
                (by_matrix[i * q + j], by_matrix[j * q + i]) = (sum * -0.5, sum * -0.5);
            }
        }
        for j in 0..q {
            solve_transposed(levels.root, q, by_matrix, (j, q));
        }
        for i in 0..q {
            solve_transposed(levels.root, q, by_matrix, (i * q, 1));
        }

        for i in 0..q {
            by_ln_scale -= by_matrix[i * q + i];
            let mut by_shift = Lanes::ZERO;
            for j in 0..=i {
                by_shift += by_right[j] * (given.scale * levels.factor(i, j));
                let mut sum = Lanes::ZERO;
                for m in 0..q {
                    sum += levels.product[i * q + m] * by_matrix[m * q + j];
                }
                by_factor[i + j * q] += sum * 2.0
                    + levels.load(slopes.by_effects, i) * levels.v[j]
                    + levels.load(given.shift, i) * by_right[j] * given.scale;
            }
            by_shift.store(&mut slopes.by_shift[levels.span(i)]);
        }
    }
    slopes.by_factor.iter_mut().zip(by_factor).for_each(|(slope, lanes)| *slope = total(lanes.0));
    *slopes.by_ln_scale = total(by_ln_scale.0);
}

kernel! {
    pub fn decode(given: Conditional, z: &[f64], u: &mut [f64], ratio: &mut [f64]) {
        by_size!(decode_in(given, z, u, ratio));
    }

    pub fn encode(given: Conditional, u: &[f64], z: &mut [f64], ratio: &mut [f64]) {
        by_size!(encode_in(given, u, z, ratio));
    }

    /// Carries slopes back through `decode`.
    pub fn pull_back(given: Conditional, z: &[f64], slopes: Slopes) {
        by_size!(pull_back_in(given, z, slopes));
    }
}
