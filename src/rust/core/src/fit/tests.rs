//! The moves that know of mixtures, each against an answer that it has no part in.

use super::augmentation::Augmentation;
use super::component_proposal::{self, ComponentProposal};
use super::gibbs::{Gibbs, Proposals};
use super::reallocation::Examples;
use super::statistics::Statistics;
use super::target::Posterior;
use crate::Monitor;
use crate::diagnostics::{effective_size, mean, variance};
use crate::mcmc::{Chain, Move, Normal, NutsStep, Proposal};
use crate::model::data::{Covariates, Data};
use crate::model::layout::Role;
use crate::model::spec::*;
use crate::model::{Evaluator, Law, Model};
use crate::posterior::ordering::SoftOrdering;
use crate::random::stream;
use nalgebra::DMatrix;
use statrs::function::gamma::ln_gamma;

const K: usize = 3;
const ALPHA: f64 = 0.7;

fn spec(emissions: Vec<EmissionSpec>) -> Spec {
    let shares = SharesSpec::Dirichlet(DirichletSpec { alpha: vec![ALPHA; K], stated: true });
    Spec {
        k: K,
        known: 0,
        emissions,
        shares,
        zeros: ZeroSpec::None,
        grouped: Vec::new(),
        prior_only: false,
    }
}

fn sample<'a>(
    model: &'a Model<'a>,
    monitor: &'a Monitor,
    moves: Vec<Box<dyn Move<Posterior<'a>> + 'a>>,
    count: usize,
) -> Vec<Vec<f64>> {
    let start: Vec<f64> = (0..model.layout.dimension()).map(|j| 0.1 * (j as f64).sin()).collect();
    let ordering = SoftOrdering::at(&model.layout, &start);
    let target = Posterior::new(Evaluator::new(model, monitor, 1), ordering, (0..K).collect());
    let rng = &mut stream(1, 0);
    let mut chain = Chain::new(target, start, moves.into_iter().map(|m| (m, 1.0)).collect(), rng);
    let mut draw = |_| {
        chain.advance(monitor, rng).unwrap();
        chain.state.point.position.clone()
    };
    (0..count).map(&mut draw).collect()
}

/// Draws by plain sweeps, by sweeps with split-merge proposals, and by sweeps with reallocation.
fn augmented_draws(model: &Model) -> Vec<Vec<Vec<f64>>> {
    let (monitor, statistics) = (Monitor::default(), Statistics::new(model).unwrap());
    let run = |proposals| {
        let gibbs = Gibbs::new(Augmentation::new(model, &statistics).unwrap(), proposals);
        sample(model, &monitor, vec![Box::new(gibbs)], 60_000)
    };
    let plain = run(Proposals::None);
    let examples = Examples::new(model, &[], &plain[..300], &mut stream(2, 0));
    vec![
        plain,
        run(Proposals::SplitMerge(Default::default())),
        run(Proposals::Reallocation(&examples)),
    ]
}

/// The mean of `of` over the draws, with its squared Monte Carlo error.
fn estimate(draws: &[Vec<f64>], of: impl FnMut(&Vec<f64>) -> f64) -> (f64, f64) {
    let values: Vec<f64> = draws.iter().map(of).collect();
    (mean(&values), variance(&values) / effective_size(&values, values.len()))
}

#[track_caller]
fn assert_agree(a: (f64, f64), b: (f64, f64)) {
    assert!((a.0 - b.0).abs() < 4.0 * (a.1 + b.1).sqrt(), "{a:?} against {b:?}");
}

/// The chance that two new units share a class.
fn concentration(model: &Model, free: &[f64]) -> f64 {
    let weights = model.layout.places(Role::Shares).1.of(0);
    model.layout.decoded(free)[weights].iter().map(|ln| (2.0 * ln).exp()).sum()
}

#[test]
fn latent_classes_have_the_posterior_that_enumeration_gives() {
    const ROWS: [[usize; 3]; 8] =
        [[0, 0, 0], [0, 0, 0], [0, 0, 1], [1, 1, 1], [1, 1, 1], [1, 1, 0], [0, 1, 0], [1, 0, 1]];
    let (mut exact, mut evidence) = (0.0, 0.0);
    for code in 0..K.pow(8) {
        let (mut ln_p, mut pairs) = (0.0, 0.0);
        for class in 0..K {
            let members = (0..8).filter(|&i| code / K.pow(i as u32) % K == class);
            let size = members.clone().count() as f64;
            for item in [0, 1, 2].map(|j| members.clone().map(|i| ROWS[i][j]).sum::<usize>() as f64)
            {
                ln_p += ln_gamma(0.5 + item) + ln_gamma(0.5 + size - item) - ln_gamma(1.0 + size);
            }
            ln_p += ln_gamma(ALPHA + size);
            pairs += (ALPHA + size) * (ALPHA + size + 1.0);
        }
        let total = K as f64 * ALPHA + 8.0;
        exact += ln_p.exp() * pairs / (total * (total + 1.0));
        evidence += ln_p.exp();
    }
    let prior = DirichletSpec { alpha: vec![0.5; 2], stated: true };
    let item = |index| ItemSpec { index, prior: prior.clone().into(), scores: vec![0.0, 1.0] };
    let spec = spec(vec![EmissionSpec::Categorical((0..3).map(item).collect())]);
    let responses: Vec<f64> =
        (0..3).flat_map(|j| [0, 2, 3, 5, 6, 7].map(|i| ROWS[i][j] as f64)).collect();
    let data = Data {
        frequency: &[2.0, 1.0, 2.0, 1.0, 1.0, 1.0],
        responses: &responses,
        ..Data::default()
    };
    let model = &Model::new(&spec, &data).unwrap();
    let mut all = augmented_draws(model);

    let (monitor, metric) = (Monitor::default(), unit_metric(model));
    let proposals = component_proposal::learn(model, &all[0][..3000], &metric, &mut stream(3, 0));
    assert!(!proposals.is_empty());
    let moves: Vec<Box<dyn Move<Posterior>>> =
        vec![Box::new(NutsStep::new(&metric, 3)), Box::new(ComponentProposal::new(&proposals))];
    all.push(sample(model, &monitor, moves, 60_000));
    for draws in all {
        assert_agree(estimate(&draws, |free| concentration(model, free)), (exact / evidence, 0.0));
    }
}

fn unit_metric(model: &Model) -> Proposal {
    let size = model.layout.dimension();
    let mut normal =
        Normal::from_covariance(vec![0.0; size], DMatrix::identity(size, size)).unwrap();
    normal.step = 0.12;
    Proposal::new(vec![normal], vec![1.0], 5.0)
}

fn intercept(law: Law) -> PredictorSpec {
    let prior = CoefficientLaw { law, orthogonal: false }.into();
    PredictorSpec {
        columns: vec![ColumnSpec { mean: 1.0, scale: 1.0, orthogonal_scale: 1.0, prior }],
        shared: 0,
        intercept: true,
        natural: true,
        projections: Vec::new(),
        location: 0.2,
        spread: 1.1,
        mean_offset: 0.0,
    }
}

fn multinormal(shared: bool) -> EmissionSpec {
    let measurement =
        |(index, rounding)| MeasurementSpec { index, mean: intercept(Law::FLAT), rounding };
    let wishart = WishartSpec { df: 5.0, size_shape: 3.0, scale_df: 4.0, fraction: 0.5 };
    EmissionSpec::Multinormal(Box::new(MultinormalSpec {
        measurements: [(0, Some(0.3)), (1, None)].map(measurement).to_vec(),
        nu: None,
        shared,
        overall: vec![1.0, 0.5, 0.5, 1.0],
        mean_width: Some(1.2),
        covariance: CovariancePrior::Wishart(wishart),
    }))
}

/// Holds the moves of data augmentation against NUTS on six rows: by the likelihood, the weights,
/// and the sum over the components of the last parameter in each of these `roles`.
fn assert_agrees_with_nuts(emissions: Vec<EmissionSpec>, responses: &[f64], roles: &[Role]) {
    let (spec, frequency) = (spec(emissions), &[1.0, 2.0, 1.0, 1.0, 1.0, 1.0]);
    let mean = Covariates { values: &[1.0; 6], offset: None };
    let data = Data { frequency, responses, mean, ..Data::default() };
    let (model, monitor) = (&Model::new(&spec, &data).unwrap(), Monitor::default());
    let (metric, evaluator) = (unit_metric(model), &mut Evaluator::new(model, &monitor, 1));
    let mut estimates = |draws: &[Vec<f64>]| {
        let of_role = |&role: &Role| {
            let place = model.layout.place(role);
            estimate(draws, |free| {
                let working = model.layout.decoded(free);
                place.starts(K).map(|at| working[at + place.len - 1]).sum()
            })
        };
        let mut all: Vec<_> = roles.iter().map(of_role).collect();
        all.push(estimate(draws, |free| evaluator.log_likelihood(free)));
        all.push(estimate(draws, |free| concentration(model, free)));
        all
    };
    let nuts = sample(model, &monitor, vec![Box::new(NutsStep::new(&metric, 5))], 60_000);
    let reference = estimates(&nuts);
    for draws in augmented_draws(model) {
        estimates(&draws).into_iter().zip(&reference).for_each(|(a, b)| assert_agree(a, *b));
    }
}

#[test]
fn multivariate_normals_have_the_posterior_that_nuts_gives() {
    let responses = [-1.3, -1.0, -0.6, 0.9, 1.4, 0.4, -0.9, -1.2, 0.1, 1.1, 0.6, 1.5];
    for shared in [false, true] {
        assert_agrees_with_nuts(vec![multinormal(shared)], &responses, &[Role::Covariance(0)]);
    }
}

#[test]
fn mixed_columns_with_holes_have_the_posterior_that_nuts_gives() {
    const HOLE: f64 = f64::NAN;
    let response = |index, family, law, dispersion| {
        let (family, law) =
            (crate::family::named(family).unwrap(), Law::new(law, &[0.4, 1.3], false));
        // A rate's predictor has no units.
        let mean =
            PredictorSpec { spread: if index == 2 { 1.0 } else { 1.1 }, ..intercept(law.unwrap()) };
        let zeros = ZeroSpec::None;
        EmissionSpec::Regression(Box::new(ResponseSpec {
            index,
            family,
            mean,
            dispersion,
            nu: None,
            zeros,
        }))
    };
    let prior = DispersionPrior::Pooled(Pooling { centre: -0.2, level: 0.6, within: 0.5 }).into();
    let form = DispersionForm::Plain { prior, typical: 0.8, shared: false };
    let emissions = vec![
        multinormal(false),
        response(2, "poisson", "lognormal", None),
        response(3, "lognormal", "normal", Some(DispersionSpec { form, rounding: Some(0.3) })),
    ];
    let responses = [
        [-1.3, HOLE, -0.6, 0.9, HOLE, 0.4],
        [-0.9, -1.2, HOLE, 1.1, HOLE, 1.5],
        [0.0, 1.0, HOLE, 4.0, 2.0, 3.0],
        [0.5, 1.0, 0.8, HOLE, 3.0, 2.0],
    ];
    let roles =
        [Role::Mean(0), Role::Covariance(0), Role::Mean(2), Role::Mean(3), Role::Dispersion(3)];
    assert_agrees_with_nuts(emissions, &responses.concat(), &roles);
}
