//! Gradients against finite differences, and the transforms against each other, for every model.

use super::data::{Covariates, Data};
use super::prior::{Slopes, State};
use super::spec::*;
use super::{Evaluator, Law, Model};
use crate::mcmc::Target;
use crate::random::{Rng, normal, stream};
use crate::testing::seeded;
use crate::{Monitor, family};
use nalgebra::DMatrix;
use proptest::prelude::*;
use rand::Rng as _;
use rand::seq::{IndexedRandom, SliceRandom};

const ROWS: usize = 21;

fn any_kind() -> impl Strategy<Value = &'static str> {
    let families = family::FAMILIES.iter().map(|(name, _)| *name);
    proptest::sample::select(families.chain(["multi", "items"]).collect::<Vec<_>>())
}

fn any_prior(rng: &mut Rng) -> Law {
    let laws: [(&str, &[f64]); 7] = [
        ("normal", &[0.3, 2.0]),
        ("student_t", &[3.0, 0.1, 2.0]),
        ("cauchy", &[0.0, 2.0]),
        ("lognormal", &[0.2, 1.0]),
        ("gamma", &[2.0, 0.5]),
        ("inv_gamma", &[2.0, 1.5]),
        ("exponential", &[0.7]),
    ];
    let (name, arguments) = laws.choose(rng).unwrap();
    Law::new(name, arguments, true).unwrap()
}

fn predictor(columns: usize, rng: &mut Rng) -> PredictorSpec {
    let mut column = |j| {
        let prior = any_prior(rng);
        ColumnSpec {
            mean: if j == 0 { 1.0 } else { 0.4 },
            scale: if j == 0 { 1.0 } else { 1.7 },
            orthogonal_scale: if j == 0 { 1.0 } else { 1.3 },
            prior,
            orthogonal_prior: columns > 1 && !prior.is_positive() && rng.random(),
        }
    };
    PredictorSpec {
        columns: (0..columns).map(&mut column).collect(),
        intercept: true,
        natural: columns == 1,
        projections: (0..columns * columns).map(|_| 0.5 * normal(rng)).collect(),
        location: 0.3,
        spread: 1.2,
        mean_offset: 0.1,
    }
}

fn dispersion_law(rng: &mut Rng) -> DispersionLaw {
    DispersionLaw { law: any_prior(rng), squared: rng.random() }
}

fn response(columns: usize, dispersed: bool, rng: &mut Rng) -> ResponseSpec {
    let pooled = DispersionPrior::Pooled(Pooling { centre: 0.2, level: 2.0, within: 1.25 });
    let dispersion = dispersed.then(|| DispersionSpec {
        prior: if rng.random() {
            pooled
        } else {
            DispersionPrior::Independent(dispersion_law(rng))
        },
        typical: 1.5,
        rounding: rng.random::<bool>().then_some(0.3),
    });
    ResponseSpec { mean: predictor(columns, rng), dispersion }
}

fn multinormal(rng: &mut Rng) -> MultinormalSpec {
    let mut measurement = |_| MeasurementSpec {
        mean: predictor(1, rng),
        rounding: rng.random::<bool>().then_some(0.3),
    };
    let mut measurements: Vec<_> = (0..3).map(&mut measurement).collect();
    let mean_width = rng.random::<bool>().then_some(2.0);
    if mean_width.is_some() {
        measurements.iter_mut().for_each(|spec| spec.mean.columns[0].prior = Law::FLAT);
    }
    let sigma = (0..3).map(|_| dispersion_law(rng)).collect();
    let priors = [
        CovariancePrior::Separate { sigma, lkj: LkjSpec { eta: 1.7, stated: true } },
        CovariancePrior::Wishart(WishartSpec {
            df: 4.0,
            size_shape: 2.5,
            scale_df: 3.0,
            fraction: 0.1,
        }),
    ];
    MultinormalSpec {
        measurements,
        shared: rng.random(),
        overall: vec![1.0, 0.5, 0.2, 0.5, 1.0, -0.3, 0.2, -0.3, 1.0],
        mean_width,
        covariance: priors.choose(rng).unwrap().clone(),
    }
}

/// A random model of one kind, with random data.
struct Case {
    spec: Spec,
    columns: usize,
    y: Vec<f64>,
    x: Vec<f64>,
    frequency: Vec<f64>,
    trials: Vec<f64>,
    group: Option<Vec<i32>>,
}

impl Case {
    fn new(kind: &str, rng: &mut Rng) -> Self {
        let (k, columns) = (rng.random_range(1..=4), *[1, 3].choose(rng).unwrap());
        let family = family::named(kind);
        let components = match family {
            Some(family) => {
                let dispersed = family.description().parameters.len() > 1;
                ComponentSpec::Regression {
                    family,
                    responses: vec![response(columns, dispersed, rng)],
                }
            }
            None if kind == "multi" => ComponentSpec::Multinormal(multinormal(rng)),
            None => {
                let item = ItemSpec {
                    prior: DirichletSpec { alpha: vec![1.5, 0.7, 1.0], stated: true },
                    scores: vec![1.0, 2.0, 3.0],
                };
                ComponentSpec::Categorical { items: vec![item; 3] }
            }
        };
        let mut mixing = PredictorSpec { location: 0.0, natural: false, ..predictor(columns, rng) };
        let laws = [Law::new("normal", &[0.0, 2.0], true), Law::new("cauchy", &[0.0, 2.0], true)];
        let laws = laws.map(Result::unwrap);
        mixing.columns.iter_mut().for_each(|column| column.prior = *laws.choose(rng).unwrap());
        let weights = DirichletSpec { alpha: vec![1.5; k], stated: true };
        let shares = [
            SharesSpec::Dirichlet(weights),
            SharesSpec::Individual(1.0),
            SharesSpec::Softmax(mixing),
        ];
        let discrete = family.is_some_and(|family| family.is_discrete());
        let (gate, coi) = (predictor(columns, rng), predictor(columns, rng));
        let zeros = match rng.random_range(0..3) {
            1 if discrete => {
                ZeroSpec::Inflated { zi: gate, per_group: rng.random(), individual: None }
            }
            1 if kind == "beta" => ZeroSpec::ZeroOne { zoi: gate, coi },
            2 if family.is_some() && kind != "gaussian" => ZeroSpec::Hurdle { hu: gate },
            _ => ZeroSpec::None,
        };
        let y = (0..ROWS * components.responses()).map(|_| match zeros {
            _ if discrete || kind == "items" => f64::from(rng.random_range(0..4)),
            ZeroSpec::Hurdle { .. } if rng.random_bool(0.3) => 0.0,
            ZeroSpec::ZeroOne { .. } if rng.random_bool(0.3) => f64::from(rng.random::<bool>()),
            _ => rng.random_range(0.05..0.95),
        });
        let y = y.collect();
        let shares = shares.choose(rng).unwrap().clone();
        Self {
            spec: Spec { k, components, shares, zeros, prior_only: false },
            columns,
            y,
            x: (0..ROWS * 4).map(|i| if i < ROWS { 1.0 } else { 0.5 * normal(rng) }).collect(),
            frequency: (0..ROWS).map(|_| f64::from(rng.random_range(1..4))).collect(),
            trials: vec![5.0; ROWS],
            group: rng
                .random::<bool>()
                .then(|| (0..ROWS).map(|_| rng.random_range(0..12)).collect()),
        }
    }

    fn data(&self) -> Data<'_> {
        let plain = Covariates { values: &self.x[..ROWS * self.columns], offset: None };
        let offset = Covariates { offset: Some(&self.x[3 * ROWS..]), ..plain };
        Data {
            frequency: &self.frequency,
            responses: &self.y,
            trials: Some(&self.trials),
            group: self.group.as_deref(),
            mean: if self.columns > 1 { offset } else { plain },
            mixing: plain,
            gates: vec![plain; self.spec.zeros.gates().len()],
        }
    }
}

fn with_model(kind: &str, seed: u64, check: impl FnOnce(&mut Evaluator, Vec<f64>, &mut Rng)) {
    let rng = &mut stream(seed, 0);
    let case = Case::new(kind, rng);
    let (data, monitor) = (case.data(), Monitor::default());
    let model = Model::new(&case.spec, &data).unwrap();
    let free = (0..model.layout.dimension()).map(|_| 0.5 * normal(rng)).collect();
    check(&mut Evaluator::new(&model, &monitor, 1), free, rng);
}

const STEP: f64 = 1e-5;

fn nudged(free: &[f64], index: usize, change: f64) -> Vec<f64> {
    let mut moved = free.to_vec();
    moved[index] += change;
    moved
}

fn assert_gradient(evaluator: &mut Evaluator, point: &[f64]) {
    let mut gradient = vec![0.0; point.len()];
    let value = evaluator.log_density(point, Some(&mut gradient));
    assert!(value.is_finite());
    for (j, slope) in gradient.iter().enumerate() {
        let mut at = |change| evaluator.log_density(&nudged(point, j, change), None);
        let numeric = (at(STEP) - at(-STEP)) / (2.0 * STEP);
        let tolerance = 1e-5 * (1.0 + numeric.abs()) + 1e-9 * value.abs();
        assert!((slope - numeric).abs() < tolerance, "{j}: {slope} against {numeric}");
    }
}

/// The log of the factor by which `map` stretches volumes at `point`, by finite differences.
fn ln_volume_ratio(point: &[f64], map: impl Fn(Vec<f64>) -> Vec<f64>) -> f64 {
    let mut derivative = DMatrix::zeros(map(point.to_vec()).len(), point.len());
    for j in 0..point.len() {
        let (up, down) = (map(nudged(point, j, STEP)), map(nudged(point, j, -STEP)));
        (0..up.len()).for_each(|i| derivative[(i, j)] = (up[i] - down[i]) / (2.0 * STEP));
    }
    derivative.qr().r().diagonal().abs().map(f64::ln).sum()
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn gradients_match_finite_differences(kind in any_kind(), seed: u64) {
        with_model(kind, seed, |evaluator, free, _| assert_gradient(evaluator, &free));
    }

    #[test]
    fn no_label_is_special(kind in any_kind(), seed: u64) {
        with_model(kind, seed, |evaluator, mut free, rng| {
            let before = evaluator.log_density(&free, None);
            let mut order: Vec<usize> = (0..evaluator.model.k()).collect();
            order.shuffle(rng);
            evaluator.model.layout.permute(&order, &mut free);
            assert!((evaluator.log_density(&free, None) - before).abs() < 1e-10 * before.abs());
        });
    }

    #[test]
    fn reported_values_lead_back_with_the_stated_jacobian(kind in any_kind(), seed: u64) {
        with_model(kind, seed, |evaluator, free, _| {
            let (layout, spec) = (&evaluator.model.layout, evaluator.model.spec);
            let report = |free: &[f64]| {
                let mut reported = vec![0.0; layout.width()];
                layout.report(&layout.decoded(free), &mut reported);
                reported
            };
            let back = layout.recovered(&report(&free));
            assert!(free.iter().zip(back).all(|(a, b)| (a - b).abs() < 1e-6));

            // This prior's density is that of the covariances, which are not reported as such.
            if let ComponentSpec::Multinormal(normal) = &spec.components {
                if let CovariancePrior::Wishart(_) = normal.covariance {
                    return;
                }
            }
            // A simplex of n probabilities has sqrt(n) times the volume of its first n - 1.
            let weights = if matches!(spec.shares, SharesSpec::Dirichlet(_)) { spec.k } else { 1 };
            let items = if kind == "items" { 3 * spec.k } else { 0 };
            let tilt = 0.5 * ((weights as f64).ln() + items as f64 * 3f64.ln());
            let numeric = ln_volume_ratio(&free, |free| report(&free)) - tilt;
            let (mut slope, mut gradient) = (vec![0.0; layout.width()], free.clone());
            let slopes = &mut Slopes { by_free: &mut gradient, by_working: &mut slope, wanted: false };
            let stated = layout.log_prior(State { free: &free, working: &layout.decoded(&free) }, slopes).jacobian;
            assert!((stated - numeric).abs() < 1e-4, "{stated} against {numeric}");
        });
    }
}
