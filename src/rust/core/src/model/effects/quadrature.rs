//! Integrates the effects of one factor out, level by level, on a shifted lattice of innovations
//! (Sloan and Joe 1994). Under a random shift each level's likelihood is estimated without bias.

use super::{Copy, Effects};
use crate::model::Evaluator;
use crate::vector::math::{HALF_LN_TAU, exp, ln, logistic, select};
use std::f64::consts::PI;

/// The points `n (1, a, a², …) / count`, modulo 1.
#[derive(Clone)]
pub struct Lattice {
    count: usize,
    steps: Vec<usize>,
}

impl Lattice {
    /// Korobov's, with the `a` of the least worst-case error. `count` must be prime.
    pub fn new(count: usize, dimension: usize) -> Self {
        let powers = |a: usize| {
            std::iter::successors(Some(1), move |step| Some(step * a % count)).take(dimension)
        };
        let error = |a: usize| -> f64 {
            let bernoulli = |x: f64| 1.0 + 0.5 * PI * PI * (x * x - x + 1.0 / 6.0);
            let at = |n: usize| {
                powers(a)
                    .map(|step| bernoulli((n * step % count) as f64 / count as f64))
                    .product::<f64>()
            };
            (0..count).map(at).sum()
        };
        let errors = (1..=(count / 2).min(200)).map(|a| (error(a), a));
        let best = errors.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(1, |(_, a)| a);
        Self { count, steps: powers(best).collect() }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// The scale of the logistic distribution that the points are mapped to. Few dimensions can
    /// afford wide tails.
    fn scale(&self) -> f64 {
        0.55 + 0.45 / self.steps.len() as f64
    }
}

/// The sum of exponentials, as its largest term and the rest of it.
#[derive(Clone, Copy)]
struct Sum {
    largest: f64,
    rest: f64,
}

impl Sum {
    const EMPTY: Self = Self { largest: f64::MIN, rest: 0.0 };

    #[inline(always)]
    fn add(&mut self, term: f64) {
        // NaN adds nothing.
        let term = select(term > f64::MIN, term, f64::NEG_INFINITY);
        let (is_larger, ratio) = (term > self.largest, exp(-(term - self.largest).abs()));
        self.rest = select(is_larger, self.rest * ratio + 1.0, self.rest + ratio);
        self.largest = select(is_larger, term, self.largest);
    }

    fn ln_mean(self, count: usize) -> f64 {
        self.largest + (self.rest / count as f64).ln()
    }
}

kernel! {
    /// Moves innovations to the point `step` further on, and adds the log of their normal density
    /// over their logistic one.
    fn place(shifts: &[f64], step: f64, scale: f64, z: &mut [f64], weights: &mut [f64]) {
        let constant = scale.ln() - HALF_LN_TAU;
        for ((z, shift), weight) in z.iter_mut().zip(shifts).zip(weights) {
            let p = shift + step;
            let p = select(p >= 1.0, p - 1.0, p).clamp(1e-15, 1.0 - 1e-15);
            let (ln_p, ln_q) = (ln(p), ln(1.0 - p));
            *z = scale * (ln_p - ln_q);
            *weight += constant - 0.5 * *z * *z - ln_p - ln_q;
        }
    }

    fn add_terms(sums: &mut [Sum], terms: &[f64]) {
        sums.iter_mut().zip(terms).for_each(|(sum, &term)| sum.add(term));
    }
}

/// For a model in which the terms that are not held have one factor, within which the units lie.
#[derive(Clone)]
pub struct Quadrature {
    pub lattice: Lattice,
    /// Laid out like the innovations, and between 0 and 1.
    pub shifts: Vec<f64>,
}

impl Effects {
    /// The dimension of a level's integral, if the model allows one.
    pub fn integrable(&self, model: &crate::model::Model) -> Option<usize> {
        let factor =
            |copy: &Copy| model.data.groupings[model.spec.grouped[copy.term].source].factor;
        let first = self.copies.first().filter(|own| !self.links.members[own.term].straddles)?;
        let sizes =
            self.blocks(&model.layout).map(|block| model.layout.effects[block[0].term].size());
        self.copies.iter().all(|copy| factor(copy) == factor(first)).then(|| sizes.sum())
    }
}

impl Quadrature {
    /// With `z` as one of its points. If that is a draw from the posterior, then the expectation of
    /// any weighted mean over the points is exact too.
    pub fn through(lattice: &Lattice, z: &[f64]) -> Self {
        let shifts = z.iter().map(|z| logistic(z / lattice.scale()).p).collect();
        Self { lattice: lattice.clone(), shifts }
    }

    /// Calls `visit` at each point with the levels' log weights, and the units' log likelihoods.
    fn each_point(
        &self,
        evaluator: &mut Evaluator,
        free: &[f64],
        mut visit: impl FnMut(&[f64], &[f64]),
    ) {
        let (layout, Some(effects)) = (&evaluator.model.layout, evaluator.model.effects.as_deref())
        else {
            return;
        };
        let (first, Lattice { count, steps }) = (effects.copies[0].term, &self.lattice);
        let (levels, saved) = (layout.effects[first].levels, evaluator.latent.z.clone());
        let (mut weights, mut units) = (vec![0.0; levels], Vec::new());
        for point in 0..*count {
            weights.fill(0.0);
            let columns = effects
                .blocks(layout)
                .flat_map(|block| block[0].innovations(layout).step_by(levels));
            for (start, step) in columns.zip(steps) {
                let (step, z) = (
                    (point * step % count) as f64 / *count as f64,
                    &mut evaluator.innovations()[start..],
                );
                place(&self.shifts[start..], step, self.lattice.scale(), z, &mut weights);
            }
            evaluator.take(&[free]);
            evaluator.write_units(true, &mut units);
            for copy in effects.copies.iter().filter(|copy| !copy.is_of_unit(layout)) {
                crate::vector::add_scaled(
                    &mut weights,
                    1.0,
                    &evaluator.latent.ratios[copy.ratios(layout)],
                );
            }
            effects.links.members[first].add_up(units.iter().copied(), &mut weights);
            visit(&weights, &units);
        }
        evaluator.innovations().copy_from_slice(&saved);
    }

    /// The log likelihood of all the data.
    pub fn log_likelihood(&self, evaluator: &mut Evaluator, free: &[f64]) -> f64 {
        let mut sums = Vec::new();
        self.each_point(evaluator, free, |weights, _| {
            sums.resize(weights.len(), Sum::EMPTY);
            add_terms(&mut sums, weights);
        });
        sums.iter().map(|sum| sum.ln_mean(self.lattice.count)).sum()
    }

    /// The log likelihood of each unit, given the others of its level.
    pub fn given_the_rest(&self, evaluator: &mut Evaluator, free: &[f64]) -> Vec<f64> {
        let Some(effects) = evaluator.model.effects.as_deref() else { return Vec::new() };
        let members = &effects.links.members[effects.copies[0].term];
        let mut sizes = vec![0.0; evaluator.model.layout.effects[effects.copies[0].term].levels];
        members.add_up(std::iter::repeat(1.0), &mut sizes);
        let (mut whole, mut rests) =
            (vec![Sum::EMPTY; sizes.len()], vec![Sum::EMPTY; members.levels.len()]);
        let mut terms = Vec::new();
        self.each_point(evaluator, free, |weights, units| {
            add_terms(&mut whole, weights);
            terms.clear();
            terms.extend(
                members.levels.iter().zip(units).map(|(&level, own)| weights[level as usize] - own),
            );
            add_terms(&mut rests, &terms);
        });
        let whole: Vec<f64> = whole.iter().map(|sum| sum.ln_mean(self.lattice.count)).collect();
        // What is left of a level with one unit is the prior, whose integral is 1.
        let of_unit = |(&level, rest): (&u32, &Sum)| match sizes[level as usize] > 1.0 {
            true => whole[level as usize] - rest.ln_mean(self.lattice.count),
            false => whole[level as usize],
        };
        members.levels.iter().zip(&rests).map(of_unit).collect()
    }
}
