//! Draws `alpha`, with its coefficients, and `beta` from their posterior given the topics.

use super::counts::{Counts, ItemLikelihood, size};
use super::priors::{Concentrations, Priors};
use crate::random::{Rng, log_gamma};
use crate::vector::math::{exp, log_sum_exp};
use crate::vector::{dot, sum};
use crate::{Monitor, Result};
use rand::Rng as _;

/// The mean and standard deviation of the normal priors on `ln alpha` and `ln beta`. R states them.
const LOG_ALPHA: (f64, f64) = (-1.0, 1.5);
const LOG_BETA: (f64, f64) = (-2.0, 1.5);

fn log_normal(x: f64, (mean, sd): (f64, f64)) -> f64 {
    -0.5 * ((x - mean) / sd).powi(2)
}

/// Student's t with three degrees of freedom and a scale of 1.
fn log_slope_prior(x: f64) -> f64 {
    -2.0 * (x * x / 3.0).ln_1p()
}

/// Slice sampling with stepping out (Neal 2003). Returns the step from 0.
fn slice_step(mut log_density: impl FnMut(f64) -> f64, width: f64, rng: &mut Rng) -> f64 {
    const MOST_STEPS: usize = 64;
    let level = log_density(0.0) + (1.0 - rng.random::<f64>()).ln();
    let mut low = -width * rng.random::<f64>();
    let mut high = low + width;
    let down = rng.random_range(0..MOST_STEPS);
    for (end, step, steps) in [(&mut low, -width, down), (&mut high, width, MOST_STEPS - 1 - down)]
    {
        for _ in 0..steps {
            if log_density(*end) < level {
                break;
            }
            *end += step;
        }
    }
    while high - low > 1e-12 * width {
        let step = rng.random_range(low..high);
        if log_density(step) >= level {
            return step;
        }
        *(if step < 0.0 { &mut low } else { &mut high }) = step;
    }
    0.0
}

pub fn draw_beta(
    counts: &Counts,
    priors: &Priors,
    holders: &[usize],
    at: &mut Concentrations,
    rng: &mut Rng,
) {
    let (likelihood, now) = (ItemLikelihood::new(counts, priors), at.scale.ln());
    let density =
        |step: f64| likelihood.at((now + step).exp(), holders) + log_normal(now + step, LOG_BETA);
    let cells: usize = counts.items().map(<[_]>::len).sum();
    at.scale *= slice_step(density, 4.0 / (1.0 + cells as f64).sqrt(), rng).exp();
}

/// Auxiliary variables (Teh and others 2006), given which each topic's coefficients are those of a
/// Poisson regression: `tables ~ Poisson(exposure * alpha)`.
struct Augmented {
    /// A column of groups for each topic.
    tables: Vec<f64>,
    exposure: Vec<f64>,
}

impl Augmented {
    fn draw(counts: &Counts, priors: &Priors, alpha_table: &[f64], rng: &mut Rng) -> Self {
        let (k, groups) = (counts.layout.topics, priors.design.groups());
        let (mut tables, mut exposure) = (vec![0.0; groups * k], vec![0.0; groups]);
        for (row, &group) in counts.customers().zip(&priors.design.group) {
            let (group, alpha) = (group as usize, &alpha_table[group as usize * k..][..k]);
            for cell in row {
                let alpha = alpha[cell.topic as usize];
                let opens =
                    |seated: &u32| rng.random::<f64>() * (alpha + f64::from(*seated)) < alpha;
                tables[cell.topic as usize * groups + group] +=
                    (1 + (1..cell.count).filter(opens).count()) as f64;
            }
            if !row.is_empty() {
                // Minus the log of a beta draw.
                let gammas = [log_gamma(sum(alpha), rng), log_gamma(size(row), rng)];
                exposure[group] += log_sum_exp(&gammas) - gammas[0];
            }
        }
        Self { tables, exposure }
    }
}

kernel! {
    /// Writes `rates * exp(step * x)`, and returns its sum.
    fn stepped(rates: &[f64], x: &[f64], step: f64, out: &mut [f64]) -> f64 {
        for ((out, rate), x) in out.iter_mut().zip(rates).zip(x) {
            *out = rate * exp(step * x);
        }
        sum(out)
    }
}

pub fn draw_alpha(
    counts: &Counts,
    priors: &Priors,
    at: &mut Concentrations,
    rng: &mut Rng,
    monitor: &Monitor,
) -> Result<()> {
    let (k, groups) = (counts.layout.topics, priors.design.groups());
    let alpha_table = priors.alpha_table(at);
    let augmented = Augmented::draw(counts, priors, &alpha_table, rng);
    let (mut rates, mut trial) = (vec![0.0; groups], vec![0.0; groups]);
    for (topic, tables) in augmented.tables.chunks(groups).enumerate() {
        for (group, rate) in rates.iter_mut().enumerate() {
            *rate = augmented.exposure[group] * alpha_table[group * k + topic];
        }
        for (column, x) in priors.design.x.chunks(groups).enumerate() {
            let (b, score) = (&mut at.coefficients[column * k + topic], dot(tables, x));
            let information: f64 = tables.iter().zip(x).map(|(t, x)| t * x * x).sum();
            let prior = |b| if column == 0 { log_normal(b, LOG_ALPHA) } else { log_slope_prior(b) };
            if k == 1 {
                // A lone topic says nothing of its prior, but the auxiliary variables would pin it.
                *b += slice_step(|step| prior(*b + step), 3.0, rng);
                continue;
            }
            let density =
                |step: f64| score * step - stepped(&rates, x, step, &mut trial) + prior(*b + step);
            let step = slice_step(density, 3.0 / (1.0 + information).sqrt(), rng);
            *b += step;
            stepped(&rates, x, step, &mut trial);
            std::mem::swap(&mut rates, &mut trial);
            monitor.check()?;
        }
    }
    Ok(())
}
