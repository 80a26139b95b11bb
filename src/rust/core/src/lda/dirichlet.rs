//! The gamma draws behind Dirichlet draws, quick for the small shapes that most cells have.

use crate::random::{Rng, gamma, log_gamma};
use crate::vector::math::{exp, ln, log_sum_exp};
use rand::Rng as _;
use std::f64::consts::E;

/// If the shapes of a Dirichlet distribution add up to less, all its gamma draws could underflow.
pub const FAINT: f64 = 0.1;

kernel! {
    /// Turns uniform draws into the proposals of Ahrens and Dieter's (1974) method GS. One of 1 or
    /// more stands for the tail.
    fn propose(shapes: &[f64], values: &mut [f64]) {
        for (x, shape) in values.iter_mut().zip(shapes) {
            *x = exp(ln(*x * (1.0 + shape / E)) / shape);
        }
    }
}

pub fn draw_gammas(shapes: &[f64], out: &mut [f64], rng: &mut Rng) {
    out.iter_mut().for_each(|x| *x = 1.0 - rng.random::<f64>());
    propose(shapes, out);
    for (x, &shape) in out.iter_mut().zip(shapes) {
        let u = rng.random::<f64>();
        let accepted = if shape >= 1.0 {
            false
        } else if *x < 1.0 {
            u <= 1.0 - *x || u <= (-*x).exp()
        } else {
            *x = 1.0 - (1.0 - rng.random::<f64>()).ln();
            u <= x.powf(shape - 1.0)
        };
        if !accepted {
            *x = gamma(shape, rng);
        }
    }
}

pub fn draw_log_gammas(shapes: &[f64], out: &mut [f64], rng: &mut Rng) {
    out.iter_mut().zip(shapes).for_each(|(x, &shape)| *x = log_gamma(shape, rng));
}

pub fn draw_dirichlet(shapes: &[f64], out: &mut [f64], rng: &mut Rng) {
    if crate::vector::sum(shapes) < FAINT {
        draw_log_gammas(shapes, out, rng);
        let total = log_sum_exp(out);
        return out.iter_mut().for_each(|x| *x = (*x - total).exp());
    }
    draw_gammas(shapes, out, rng);
    super::normalise(out);
}

#[cfg(test)]
mod tests {
    use super::*;
    use statrs::function::gamma::gamma_lr;

    #[test]
    fn gamma_draws_have_their_distribution() {
        let (shapes, count) = ([0.02, 0.3, 0.9, 1.0, 4.5], 200_000);
        let (rng, mut draw) = (&mut crate::random::stream(1, 0), [0.0; 5]);
        let limits = [1e-12, 0.01, 0.5, 1.0, 1.5, 4.0];
        let mut below = [[0.0; 6]; 5];
        for _ in 0..count {
            draw_gammas(&shapes, &mut draw, rng);
            for (below, x) in below.iter_mut().zip(draw) {
                below.iter_mut().zip(limits).for_each(|(n, limit)| *n += f64::from(x < limit));
            }
        }
        for (below, shape) in below.iter().zip(shapes) {
            for (n, limit) in below.iter().zip(limits) {
                let (p, count) = (gamma_lr(shape, limit), f64::from(count));
                assert!((n - count * p).abs() < 4.0 * (count * p * (1.0 - p)).sqrt() + 0.5);
            }
        }
    }
}
