//! The marginal likelihood, by bridge sampling between the draws and a proposal fitted to them.

use super::ordering::SoftOrdering;
use crate::Monitor;
use crate::diagnostics::{effective_size, mean, variance};
use crate::error::{Error, Result, ensure};
use crate::mcmc::{Normal, Point, Proposal, Target, laplace};
use crate::model::{Evaluator, Model};
use crate::random::{Rng, fork, stream};
use crate::vector::math::{log_sum_exp, logistic};
use nalgebra::DMatrix;
use rayon::prelude::*;

pub struct Evidence {
    pub estimate: f64,
    pub standard_error: f64,
}

/// Points are evaluated in lots of this many, each with its own random stream.
const LOT: usize = 250;
/// How many of them share a pass over the rows.
const AT_ONCE: usize = 25;

struct Bridge<'a> {
    model: &'a Model<'a>,
    monitor: &'a Monitor,
    ordering: SoftOrdering<'a>,
}

/// `free` holds chains of `iterations` draws, end to end. `peaks` are the modes, if there are
/// several.
pub fn log_evidence(
    model: &Model,
    monitor: &Monitor,
    (free, peaks): (&[&[f64]], &[&[f64]]),
    iterations: usize,
    seed: u64,
) -> Result<Evidence> {
    let enough = iterations >= 10 && free.len() >= 100 && free.len() % iterations == 0;
    ensure(enough, "The evidence needs at least 100 draws: raise `iter_sampling`.")?;
    let (rng, model) = (&mut stream(seed, 1), &super::effects::integrated(model, free, monitor)?);
    let mut draws: Vec<Vec<f64>> = free.iter().map(|draw| draw.to_vec()).collect();
    let bridge =
        Bridge { model, monitor, ordering: SoftOrdering::learn(&model.layout, &mut draws, rng) };

    // A proposal flatters the draws that it was fitted to, so each half of every chain has one job.
    let half = iterations / 2;
    let part = |range: std::ops::Range<usize>| -> Vec<&[f64]> {
        draws
            .chunks(iterations)
            .flat_map(|chain| &chain[range.clone()])
            .map(Vec::as_slice)
            .collect()
    };
    let (training, held_out) = (part(0..iterations - half), part(iterations - half..iterations));
    let count = held_out.len() * if model.cost() < 1e4 && model.effects.is_none() { 8 } else { 1 };
    monitor.plan(held_out.len() + count);
    let heights = bridge.heights(&held_out)?;
    let candidates = bridge.proposals(&training, peaks, rng)?.into_iter().map(|proposal| {
        let mut location = proposal.location();
        let mut ratio = |(draw, height): (&&[f64], &f64)| {
            proposal.locate(draw, &mut location);
            height - location.ln_density
        };
        (held_out.iter().zip(&heights).map(&mut ratio).collect::<Vec<_>>(), proposal)
    });
    let (at_draws, proposal) = candidates
        .min_by(|a, b| mean(&a.0).total_cmp(&mean(&b.0)))
        .ok_or_else(|| Error::Invalid("The draws do not vary, so they give no evidence.".into()))?;
    let at_proposals = bridge.propose(&proposal, count, rng)?;
    let mut evidence = solve(&at_draws, half, &at_proposals);
    let found = evidence.estimate.is_finite() && evidence.standard_error.is_finite();
    ensure(found, "The evidence cannot be estimated from draws that have mixed so poorly.")?;
    // The ordering keeps one of the equal copies of the posterior that relabelling gives.
    evidence.estimate += (1..=model.k() - model.spec.known).map(|c| (c as f64).ln()).sum::<f64>();
    Ok(evidence)
}

impl Bridge<'_> {
    /// The log density of the one copy of the posterior that the ordering keeps.
    fn heights(&self, points: &[&[f64]]) -> Result<Vec<f64>> {
        let lot = |points: &[&[f64]]| {
            let mut evaluator = Evaluator::new(self.model, self.monitor, usize::MAX);
            let (mut ordering, mut heights) = (self.ordering.clone(), Vec::new());
            for points in points.chunks(AT_ONCE) {
                let densities = evaluator.log_densities(points);
                let height = |(point, density): (&&[f64], f64)| {
                    f64::MIN.max(density + ordering.ln_probability(point))
                };
                heights.extend(points.iter().zip(densities).map(height));
                self.monitor.advance(points.len())?;
            }
            Ok(heights)
        };
        Ok(points.par_chunks(LOT).map(lot).collect::<Result<Vec<_>>>()?.concat())
    }

    /// A mixture, for awkward shapes; one normal from gradients, for many dimensions; and Laplace's
    /// approximations, for many modes.
    fn proposals(
        &self,
        draws: &[&[f64]],
        peaks: &[&[f64]],
        rng: &mut Rng,
    ) -> Result<Vec<Proposal>> {
        let dimension = draws[0].len();
        let few: Vec<&[f64]> =
            draws.iter().step_by(draws.len().div_ceil(60 + 4 * dimension)).copied().collect();
        let workspace = || Evaluator::new(self.model, self.monitor, usize::MAX);
        let gradient = |evaluator: &mut Evaluator, draw: &&[f64]| {
            let mut gradient = vec![0.0; dimension];
            evaluator.log_density(draw, Some(&mut gradient));
            gradient
        };
        let gradients: Vec<Vec<f64>> = few.par_iter().map_init(workspace, gradient).collect();
        self.monitor.check()?;
        let gradients: Vec<&[f64]> = gradients.iter().map(Vec::as_slice).collect();
        let spread = |i: usize, j: usize| {
            if i == j { variance(&few.iter().map(|draw| draw[j]).collect::<Vec<_>>()) } else { 0.0 }
        };
        let rough = Normal::from_covariance(
            few[0].to_vec(),
            DMatrix::from_fn(dimension, dimension, spread),
        );
        let normal = (0..3).fold(rough, |normal, _| normal?.refitted(&few, &gradients));
        let some: Vec<&[f64]> = draws.iter().step_by(draws.len().div_ceil(6000)).copied().collect();
        let count = Proposal::affordable_normals(some.len(), dimension).max(2);
        let at_peak = |peak: &&[f64]| {
            let evaluator = &mut workspace();
            let peak = Point::at(peak.to_vec(), evaluator);
            laplace(evaluator, &peak).map(|normal| (peak.log_density + normal.ln_volume, normal))
        };
        let (masses, modes): (Vec<f64>, Vec<Normal>) = peaks.par_iter().filter_map(at_peak).unzip();
        let modes = (!modes.is_empty()).then(|| {
            let total = log_sum_exp(&masses);
            let weights = masses.iter().map(|mass| (mass - total).exp() + 1e-6).collect();
            self.ordering.clone().cover(&Proposal::of_modes(modes, weights, f64::INFINITY), rng)
        });
        let proposals = [
            modes.as_ref().map(|modes| Proposal::learn_beside(&some, modes, rng)),
            modes,
            normal.map(|normal| Proposal::of_modes(vec![normal], vec![1.0], f64::INFINITY)),
            Proposal::learn(&some, count, rng),
        ];
        Ok(proposals.into_iter().flatten().collect())
    }

    /// The log ratio of posterior to proposal at fresh draws from the proposal.
    fn propose(&self, proposal: &Proposal, count: usize, rng: &mut Rng) -> Result<Vec<f64>> {
        let lot = |mut rng: Rng| {
            let (mut points, mut location) =
                (vec![0.0; LOT * proposal.dimension()], proposal.location());
            points
                .chunks_mut(proposal.dimension())
                .for_each(|point| proposal.draw(point, &mut location, &mut rng));
            let points: Vec<&[f64]> = points.chunks(proposal.dimension()).collect();
            let mut ratios = self.heights(&points)?;
            for (ratio, point) in ratios.iter_mut().zip(points) {
                proposal.locate(point, &mut location);
                *ratio -= location.ln_density;
            }
            Ok(ratios)
        };
        let streams: Vec<Rng> = (0..count.div_ceil(LOT)).map(|_| fork(rng)).collect();
        Ok(streams.into_par_iter().map(lot).collect::<Result<Vec<_>>>()?.concat())
    }
}

/// Meng and Wong's optimal bridge, from the log ratios at the draws and at the proposals.
fn solve(at_draws: &[f64], chain_length: usize, at_proposals: &[f64]) -> Evidence {
    let size = |values: &[f64]| effective_size(values, chain_length).min(values.len() as f64);
    let ln_odds = (size(at_draws) / at_proposals.len() as f64).ln();
    // The chance that a point came from the other sample, if the evidence is `estimate`.
    let confusions = |estimate: f64| -> (Vec<f64>, Vec<f64>) {
        let chance = |ratio: &f64| logistic(ratio - estimate + ln_odds);
        (
            at_draws.iter().map(|r| chance(r).q).collect(),
            at_proposals.iter().map(|r| chance(r).p).collect(),
        )
    };
    let mut estimate = crate::diagnostics::quantile(at_draws, 0.5);
    for _ in 0..200 {
        let (draws, proposals) = confusions(estimate);
        let change = (mean(&proposals) / mean(&draws)).ln() - ln_odds;
        estimate += change.clamp(-20.0, 20.0);
        if change.abs() < 1e-6 {
            break;
        }
    }
    let (draws, proposals) = confusions(estimate);
    let relative = |values: &[f64], count: f64| variance(values) / mean(values).powi(2) / count;
    let error = relative(&draws, size(&draws)) + relative(&proposals, proposals.len() as f64);
    Evidence { estimate, standard_error: error.sqrt() }
}
