//! Poisson counts with rate `lambda = exp(eta)`.

use super::tails::gamma_tails;
use super::{
    Description, Dispersion, Family, Link, Observation, Parameter, Setting, Support, Term,
};
use crate::random::Rng;
use crate::vector::math::{exp, select};
use rand::Rng as _;
use statrs::function::gamma::ln_gamma;

pub struct Poisson;

impl Family for Poisson {
    #[inline(always)]
    fn description(&self) -> Description {
        Description {
            title: "Poisson",
            support: Support::Count,
            parameters: &[Parameter { name: "lambda", link: Link::Log }],
            cut: "",
        }
    }

    fn observe(&self, y: f64, _trials: f64) -> Observation {
        Observation { first: y, second: 0.0, constant: -ln_factorial(y) }
    }

    #[inline(always)]
    fn term(&self, Observation { first: y, .. }: Observation, eta: f64, _: Dispersion) -> Term {
        let rate = exp(eta);
        Term { value: y * eta - rate, by_eta: y - rate, by_dispersion: 0.0, by_nu: 0.0 }
    }

    fn typical_eta(&self, y: f64, _trials: f64) -> f64 {
        (y + 0.5).ln()
    }

    fn distance(&self, a: Setting, b: Setting) -> f64 {
        0.5 * (self.mean(a).sqrt() - self.mean(b).sqrt()).powi(2)
    }

    fn survival(&self, y: f64, at: Setting) -> f64 {
        gamma_tails(y + 1.0, self.mean(at)).0
    }

    fn draw(&self, at: Setting, rng: &mut Rng) -> f64 {
        draw_poisson(self.mean(at), rng)
    }

    fn draw_all(&self, etas: &mut [f64], _: Dispersion, _: &[f64], rng: &mut Rng) {
        draw_poissons(etas, |_| 1.0, rng);
    }
}

/// Exactly 0 at 0, which a truncation at tiny rates relies on.
pub fn ln_factorial(y: f64) -> f64 {
    if y < 2.0 { 0.0 } else { ln_gamma(y + 1.0) }
}

pub fn draw_poisson(rate: f64, rng: &mut Rng) -> f64 {
    // The rates that the generator refuses, 0 and above 1e19, have no visible noise.
    rand_distr::Poisson::new(rate).map_or(rate, |poisson| rng.sample(poisson))
}

kernel! {
    /// Replaces each log rate by a count, after multiplying the rate by a random `factor`. Small
    /// rates climb their distribution functions side by side.
    pub fn draw_poissons<F: Fn(&mut Rng) -> f64>(values: &mut [f64], factor: F, rng: &mut Rng) {
        const TILE: usize = 32;
        const SMALL: f64 = 60.0;
        for values in values.chunks_mut(TILE) {
            let (mut rates, mut luck, mut chance) = ([0.0; TILE], [0.0; TILE], [0.0; TILE]);
            chance[..values.len()].copy_from_slice(values);
            for i in 0..values.len() {
                // Just short of 1, so that the rounded chances are sure to use it up.
                (rates[i], luck[i]) = (factor(rng), rng.random::<f64>() * (1.0 - 1e-13));
            }
            for i in 0..TILE {
                rates[i] *= exp(chance[i]);
                chance[i] = select(rates[i] < SMALL, exp(-rates[i]), 1.0);
            }
            let (mut counts, mut next, mut climbing) = ([0.0; TILE], 0.0, true);
            while climbing {
                (next, climbing) = (next + 1.0, false);
                let inverse = 1.0 / next;
                for i in 0..TILE {
                    luck[i] -= chance[i];
                    chance[i] = select(luck[i] > 0.0, chance[i] * (rates[i] * inverse), 0.0);
                    counts[i] += f64::from(luck[i] > 0.0);
                    climbing |= chance[i] > 0.0;
                }
            }
            for ((value, rate), count) in values.iter_mut().zip(rates).zip(counts) {
                *value = if rate < SMALL { count } else { draw_poisson(rate, rng) };
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::stream;

    #[test]
    fn counts_drawn_together_have_their_tails() {
        const DRAWS: usize = 200_001;
        let rates = [1e-3, 0.7, 9.0, 59.0, 61.0, 400.0];
        let mut values: Vec<f64> = rates.map(f64::ln).repeat(DRAWS);
        Poisson.draw_all(&mut values, Dispersion::from_ln(0.0), &[], &mut stream(1, 0));
        for (index, rate) in rates.into_iter().enumerate() {
            for y in [-3.0, -1.0, 0.0, 1.0, 3.0].map(|z| (rate + z * rate.sqrt()).max(0.0).floor())
            {
                let counts = values[index..].iter().step_by(rates.len());
                let beyond = counts.filter(|&&count| count > y).count() as f64;
                let p = gamma_tails(y + 1.0, rate).0;
                let error = (DRAWS as f64 * p * (1.0 - p)).sqrt();
                assert!((beyond - DRAWS as f64 * p).abs() < 4.0 * error, "{rate} beyond {y}");
            }
        }
    }
}
