//! Every move, alone or with the least company that it needs, on targets with known answers.

use super::*;
use crate::Monitor;
use crate::diagnostics::{effective_size, mean, variance};
use crate::random::stream;
use nalgebra::DMatrix;

/// A log density and its gradient, in two dimensions, with a linear log tilt in the first.
pub struct Known(pub fn(&[f64], &mut [f64]) -> f64, pub f64);

impl Target for Known {
    fn log_density(&mut self, x: &[f64], gradient: Option<&mut [f64]>) -> f64 {
        self.0(x, gradient.unwrap_or(&mut [0.0; 2]))
    }

    fn ln_tilt(&mut self, x: &[f64]) -> f64 {
        self.1 * x[0]
    }
}

fn correlated(x: &[f64], gradient: &mut [f64]) -> f64 {
    let residual = (x[1] - 0.8 * x[0]) / 0.36;
    gradient.copy_from_slice(&[0.8 * residual - x[0], -residual]);
    -0.5 * x[0] * x[0] - 0.18 * residual * residual
}

/// The log of a gamma(2), beside a t with 8 degrees of freedom.
fn skewed(x: &[f64], gradient: &mut [f64]) -> f64 {
    gradient.copy_from_slice(&[2.0 - x[0].exp(), -9.0 * x[1] / (8.0 + x[1] * x[1])]);
    2.0 * x[0] - x[0].exp() - 4.5 * (x[1] * x[1] / 8.0).ln_1p()
}

fn half_normal(x: &[f64], gradient: &mut [f64]) -> f64 {
    gradient.copy_from_slice(&[-x[0], -x[1]]);
    if x[0] > 0.0 { -0.5 * (x[0] * x[0] + x[1] * x[1]) } else { f64::NEG_INFINITY }
}

/// 0.8 normal(0, 1) + 0.2 normal((GAP, 0), 0.25).
fn two_modes<const GAP: u8>(x: &[f64], gradient: &mut [f64]) -> f64 {
    let shifted = x[0] - f64::from(GAP);
    let wide = 0.8 * (-0.5 * (x[0] * x[0] + x[1] * x[1])).exp();
    let narrow = 0.2 * 16.0 * (-8.0 * (shifted * shifted + x[1] * x[1])).exp();
    let pulls = [wide * x[0] + 16.0 * narrow * shifted, (wide + 16.0 * narrow) * x[1]];
    gradient.copy_from_slice(&pulls.map(|pull| -pull / (wide + narrow)));
    (wide + narrow).ln()
}

/// It fits none of the targets, and its steps are so long that the weights matter.
fn proposal(places: &[(f64, f64)]) -> Proposal {
    let normal = |&(centre, width): &(f64, f64)| {
        let covariance = DMatrix::from_row_slice(2, 2, &[1.0, 0.3, 0.3, 0.8]) * width * width;
        Normal { step: 0.6, ..Normal::from_covariance(vec![centre, 0.0], covariance).unwrap() }
    };
    Proposal::new(places.iter().map(normal).collect(), vec![1.0; places.len()], 5.0)
}

type Moves<'a> = Vec<(Box<dyn Move<Known> + 'a>, f64)>;

fn sample(target: Known, moves: Moves) -> (Vec<[f64; 2]>, Chain<Known>) {
    let (rng, monitor) = (&mut stream(1, 0), Monitor::default());
    let mut chain = Chain::new(target, vec![0.5; 2], moves, rng);
    chain.probes = Some(Vec::new());
    let mut draw = |_| {
        chain.advance(&monitor, rng).unwrap();
        [chain.state.point.position[0], chain.state.point.position[1]]
    };
    ((0..300_000).map(&mut draw).collect(), chain)
}

#[track_caller]
fn assert_expectation(draws: &[[f64; 2]], of: impl Fn(f64, f64) -> f64, exact: f64) {
    let values: Vec<f64> = draws.iter().map(|&[x, y]| of(x, y)).collect();
    let size = effective_size(&values, values.len());
    assert!(size > 2000.0, "an effective size of {size}");
    let error = (variance(&values) / size).sqrt();
    assert!((mean(&values) - exact).abs() < 4.0 * error, "{} against {exact}", mean(&values));
}

/// The moves that can explore one mode by themselves.
fn lone_moves(one: &Proposal) -> impl Iterator<Item = Moves<'_>> {
    let moves: [Box<dyn Move<Known>>; 4] = [
        Box::new(NutsStep::new(one, MAX_DEPTH)),
        Box::new(Independence::new(one)),
        Box::new(Overrelaxation::new(one, 1)),
        Box::new(Overrelaxation::new(one, 4)),
    ];
    moves.into_iter().map(|kernel| vec![(kernel, 1.0)])
}

#[test]
fn a_tilted_correlated_normal_has_its_moments() {
    for moves in lone_moves(&proposal(&[(0.0, 1.0)])) {
        let (draws, chain) = sample(Known(correlated, 0.5), moves);
        assert_eq!(chain.tallies[0].divergences, 0);
        assert_expectation(&draws, |x, _| x, 0.5);
        assert_expectation(&draws, |_, y| y * y, 1.16);
        assert_expectation(&draws, |x, y| x * y, 1.0);
        assert_expectation(&draws, |x, _| (x - 0.5).powi(4), 3.0);
    }
}

#[test]
fn skewed_and_heavy_tails_have_their_moments() {
    for moves in lone_moves(&proposal(&[(0.0, 1.0)])) {
        let (draws, _) = sample(Known(skewed, 0.0), moves);
        assert_expectation(&draws, |x, _| x.exp(), 2.0);
        assert_expectation(&draws, |x, _| (2.0 * x).exp(), 6.0);
        assert_expectation(&draws, |_, y| y * y, 8.0 / 6.0);
    }
}

#[test]
fn a_wall_is_respected_and_nuts_reports_it() {
    for (index, moves) in lone_moves(&proposal(&[(0.0, 1.0)])).enumerate() {
        let (draws, chain) = sample(Known(half_normal, 0.0), moves);
        assert_eq!(chain.tallies[0].divergences > 0, index == 0);
        assert_expectation(&draws, |x, _| x, std::f64::consts::FRAC_2_PI.sqrt());
    }
}

#[test]
fn far_modes_get_their_masses_from_either_kind_of_jump() {
    let two = proposal(&[(0.3, 1.2), (20.0, 0.2)]);
    let jumps: [Box<dyn Move<Known>>; 2] =
        [Box::new(Independence::new(&two)), Box::new(ModeJump::new(&two))];
    for jump in jumps {
        let moves: Moves = vec![(Box::new(NutsStep::new(&two, 5)), 0.5), (jump, 1.5)];
        let (draws, chain) = sample(Known(two_modes::<20>, 0.0), moves);
        assert_expectation(&draws, |x, _| f64::from(x > 10.0), 0.2);
        assert_expectation(&draws, |_, y| y * y, 0.8 + 0.2 / 16.0);
        // Only the jump crosses the gap, which is the slowest direction.
        let efficiencies =
            effort::efficiencies(&chain.tallies, &chain.probes.unwrap(), (1, draws.len()));
        assert!(effort::shares(&efficiencies, [0.0; 2].into_iter())[1] > 0.8);
    }
}

#[test]
fn nuts_may_change_its_metric_between_touching_modes() {
    let two = proposal(&[(0.3, 1.2), (1.0, 0.2)]);
    let (draws, _) =
        sample(Known(two_modes::<1>, 0.0), vec![(Box::new(NutsStep::new(&two, 5)), 1.0)]);
    assert_expectation(&draws, |x, _| x, 0.2);
    assert_expectation(&draws, |_, y| y * y, 0.8 + 0.2 / 16.0);
}

/// Moves on `skewed`, for the sake of `correlated`.
struct Surrogate;

impl Target for Surrogate {
    fn log_density(&mut self, x: &[f64], gradient: Option<&mut [f64]>) -> f64 {
        Known(skewed, 0.0).log_density(x, gradient)
    }

    fn ln_correction(&mut self, point: &Point) -> Option<f64> {
        Some(correlated(&point.position, &mut [0.0; 2]) - point.log_density)
    }
}

#[test]
fn a_poor_surrogate_is_corrected_exactly() {
    let (one, rng, monitor) = (proposal(&[(0.0, 1.0)]), &mut stream(1, 0), Monitor::default());
    let moves: Vec<(Box<dyn Move<Surrogate>>, f64)> = vec![
        (Box::new(NutsStep::new(&one, 2)), 0.7),
        (Box::new(Overrelaxation::new(&one, 1)), 1.0),
    ];
    let mut chain = Chain::new(Surrogate, vec![0.5; 2], moves, rng);
    chain.correct_surrogate();
    let mut draw = |_| {
        chain.advance(&monitor, rng).unwrap();
        [chain.state.point.position[0], chain.state.point.position[1]]
    };
    let draws: Vec<[f64; 2]> = (0..600_000).map(&mut draw).collect();
    assert_expectation(&draws, |x, _| x, 0.0);
    assert_expectation(&draws, |x, y| x * y, 0.8);
}

#[test]
fn overrelaxed_draws_keep_the_t_distribution_and_alternate() {
    for size in [1, 2, 9] {
        let (rng, mut z) = (&mut stream(1, 0), vec![0.5; size]);
        let mut draw = |_| {
            overrelaxation::lean_away(&z.clone(), 12.0, &mut z, rng);
            [z[0], 0.0]
        };
        let draws: Vec<[f64; 2]> = (0..400_000).map(&mut draw).collect();
        let first: Vec<f64> = draws.iter().map(|draw| draw[0]).collect();
        assert!(effective_size(&first, first.len()) > 1.2 * first.len() as f64);
        for (power, exact) in [(1, 0.0), (2, 1.2), (4, 5.4)] {
            assert_expectation(&draws, |x, _| x.powi(power), exact);
        }
    }
}

#[test]
fn climbing_finds_a_mode_and_its_curvature() {
    let target = &mut Known(correlated, 0.0);
    let top = climb(target, vec![3.0, -2.0], None, 1e-10);
    assert!(top.position.iter().all(|x| x.abs() < 1e-4));
    let factor = laplace(target, &top).unwrap().factor;
    let exact = DMatrix::from_row_slice(2, 2, &[1.0, 0.8, 0.8, 1.0]);
    assert!((&factor * factor.transpose() - exact).amax() < 1e-4);
}
