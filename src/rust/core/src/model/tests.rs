//! Gradients against finite differences, and the transforms against each other, for every model.

use super::effects::{Fitter, Joint};
use super::prior::{Slopes, State};
use super::random_models::{Case, any_kind};
use super::spec::*;
use super::{Evaluator, Model};
use crate::Monitor;
use crate::mcmc::Target;
use crate::random::{Rng, normal, stream};
use crate::testing::seeded;
use nalgebra::DMatrix;
use proptest::prelude::*;
use rand::seq::SliceRandom;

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

fn assert_gradient(evaluator: &mut impl Target, point: &[f64]) {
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
    fn so_do_those_with_effects_and_of_choices(kind in any_kind(), seed: u64) {
        let (rng, monitor) = (&mut stream(seed, 0), Monitor::default());
        let case = match kind {
            "items" => Case::new("binomial", rng).with_choices(rng),
            _ => Case::new(kind, rng),
        };
        let case = case.with_effects(rng);
        let data = case.data();
        let model = Model::new(&case.spec, &data).unwrap();
        let mut free = (0..model.layout.dimension()).map(|_| 0.3 * normal(rng)).collect();
        let mut fitter = Fitter::of_all(&model, &monitor).unwrap();
        fitter.approach(&mut free, |_, _| ()).unwrap();
        let evaluator = &mut Evaluator::new(&fitter.model, &monitor, 1);
        evaluator.innovations().iter_mut().for_each(|z| *z = normal(rng));
        let joint = &mut Joint::new(evaluator);
        let point = joint.point(&free).position;
        assert_gradient(joint, &point);
    }

    #[test]
    fn no_label_is_special(kind in any_kind(), seed: u64) {
        with_model(kind, seed, |evaluator, mut free, rng| {
            let before = evaluator.log_density(&free, None);
            let mut order: Vec<usize> = (0..evaluator.model.k()).collect();
            order[evaluator.model.spec.known..].shuffle(rng);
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
            let (mut items, places) = (0, layout.variables().into_iter().map(|own| own.place));
            for emission in &spec.emissions {
                match emission {
                    EmissionSpec::Multinormal(own) if matches!(own.covariance, CovariancePrior::Wishart(_)) => return,
                    EmissionSpec::Categorical(own) => items += own.len() * spec.k,
                    _ => {}
                }
            }
            let places: std::collections::BTreeSet<usize> = places.collect();
            let shown = |reported: Vec<f64>| places.iter().map(|&at| reported[at]).collect();
            // A simplex of n probabilities has sqrt(n) times the volume of its first n - 1.
            let weights = if matches!(spec.shares, SharesSpec::Dirichlet(_)) { spec.k } else { 1 };
            let tilt = 0.5 * ((weights as f64).ln() + items as f64 * 3f64.ln());
            let numeric = ln_volume_ratio(&free, |free| shown(report(&free))) - tilt;
            let (mut slope, mut gradient) = (vec![0.0; layout.width()], free.clone());
            let slopes = &mut Slopes { by_free: &mut gradient, by_working: &mut slope, wanted: false };
            let stated = layout.log_prior(State { free: &free, working: &layout.decoded(&free) }, slopes).jacobian;
            assert!((stated - numeric).abs() < 1e-4, "{stated} against {numeric}");
        });
    }
}
